//! C3D, as c3d.org specifies it: a header block, a section of parameters, then frames of points and analog samples.

mod parameters;

use std::collections::HashMap;

use dtw_lmnn_core::{Recording, Unit};

use super::points::{self, Point, Quantity};
use crate::error::{Fault, Parsed, Place, refuse};
use crate::{frames, source::Source};
use parameters::{Parameters, Processor};

const BLOCK: usize = 512;
/// The largest count that a word holds. It stands for "this many or more".
const FULL: usize = u16::MAX as usize;

/// The first block, which repeats the main parameters.
struct Header {
    points: usize,
    /// The analog samples of all channels in one frame.
    analog_values: usize,
    first_frame: usize,
    last_frame: usize,
    scale: f64,
    data_block: usize,
    rate: f64,
}

impl Header {
    fn parse(block: &[u8; BLOCK], processor: Processor) -> Self {
        // The specification counts words from 1.
        let word = |number: usize| usize::from(processor.word(std::array::from_fn(|i| block[2 * number - 2 + i])));
        let float = |number: usize| processor.float(std::array::from_fn(|i| block[2 * number - 2 + i]));
        Self {
            points: word(2),
            analog_values: word(3),
            first_frame: word(4),
            last_frame: word(5),
            scale: float(7),
            data_block: word(9),
            rate: float(11),
        }
    }
}

pub(super) fn parse(source: Source, bytes: &[u8]) -> Parsed<Recording> {
    let (header, parameters) = parse_head(bytes)?;
    let stated = |name| parameters.number("POINT", name).filter(|number| number.is_normal());
    let count = stated("USED").map_or(header.points, |used| used as usize);
    if !(1..=FULL).contains(&count) {
        refuse!(at Place::Byte(2), "the file claims {count} points; analog channels alone are not read");
    }
    let scale = stated("SCALE").unwrap_or(header.scale);
    if !scale.is_normal() {
        refuse!(at Place::Byte(12), "the scale of the points is {scale}");
    }
    let data_block =
        stated("DATA_START").filter(|_| header.data_block == 0).map_or(header.data_block, |at| at as usize);
    if !(2..=FULL).contains(&data_block) {
        refuse!(at Place::Byte(16), "the data cannot begin at block {data_block}");
    }

    let value_size = if scale < 0.0 { 4 } else { 2 };
    let data = bytes.get((data_block - 1) * BLOCK..).unwrap_or_default();
    let size_with = |analog_values: usize| (4 * count + analog_values) * value_size;
    let frame_size = size_with(analog_values(source, &header, &parameters, data, size_with));
    let (claimed, found) = (frame_count(source, &header, &parameters, data.len(), frame_size), data.len() / frame_size);
    if found < claimed {
        return Err(Fault::Truncated { place: Place::Byte(bytes.len()), claimed, found });
    }
    frames::check_frames(claimed)?;

    let points = describe_points(&parameters, count);
    let (chosen, channels) = points::select(source, &points)?;
    let mut values = Vec::with_capacity(claimed * channels.len());
    for frame in data.chunks_exact(frame_size).take(claimed) {
        for point in &chosen {
            values.extend(coordinates(&frame[4 * value_size * point..], parameters.processor, scale));
        }
    }
    // A rate is stored in single precision: 59.94 should not come out as 59.939998.
    let rate = (stated("RATE").unwrap_or(header.rate) as f32).to_string().parse().ok();
    let recording = frames::by_frame(source.name(), channels.into(), values)?;
    points::warn_of_zeros(source, &recording);
    Ok(frames::with_rate(recording, rate))
}

fn parse_head(bytes: &[u8]) -> Parsed<(Header, Parameters<'_>)> {
    let end = Place::Byte(bytes.len());
    let &[first_block @ 2..=255, 0x50, ..] = bytes else {
        refuse!(at Place::Byte(0), "this is not a C3D file: it does not begin with a block number and the key 0x50");
    };
    let start = (usize::from(first_block) - 1) * BLOCK;
    let (Some(block), Some(code)) = (bytes.first_chunk(), bytes.get(start + 3)) else {
        refuse!(at end, "the file is cut short: it ends before its parameters, at byte {start}");
    };
    let processor = match code {
        84 => Processor::Intel,
        85 => Processor::Dec,
        86 => Processor::Mips,
        _ => refuse!(at Place::Byte(start + 3), "the processor type {code} is not 84 (Intel), 85 (DEC) or 86 (MIPS)"),
    };
    let header = Header::parse(block, processor);
    // The section's own count of blocks is often wrong, so the data bounds it.
    let data_start = header.data_block.saturating_sub(1) * BLOCK;
    let section = bytes.get(..data_start).filter(|_| data_start > start).unwrap_or(bytes);
    Ok((header, Parameters::parse(section, start, processor)?))
}

/// The analog samples in a frame. The header and the parameters both say; where they differ, the file's size decides.
fn analog_values(
    source: Source,
    header: &Header,
    parameters: &Parameters,
    data: &[u8],
    frame_size: impl Fn(usize) -> usize,
) -> usize {
    let stated = || {
        let per_frame =
            parameters.number("ANALOG", "RATE")? / parameters.number("POINT", "RATE").unwrap_or(header.rate);
        Some(((parameters.number("ANALOG", "USED")? * per_frame.round()) as usize).min(FULL * FULL / 16))
    };
    let frames = parameters.number("POINT", "FRAMES").map(|frames| frames as usize);
    let frames = frames.unwrap_or((header.last_frame + 1).saturating_sub(header.first_frame));
    let rest = |values: usize| data.get(frames.saturating_mul(frame_size(values))..).filter(|rest| rest.len() <= BLOCK);
    let header_fits = rest(header.analog_values).is_some_and(|padding| padding.iter().all(|&byte| byte == 0));
    let is_tighter = |stated: &usize| {
        rest(*stated).is_some_and(|own| {
            rest(header.analog_values)
                .is_none_or(|theirs| own.len() < theirs.len() && own.iter().all(|&byte| byte == 0))
        })
    };
    let Some(stated) = stated().filter(|stated| !header_fits && is_tighter(stated)) else {
        return header.analog_values;
    };
    source.warn(format_args!(
        "its header claims {} analog values a frame; ANALOG:USED and its size show {stated}",
        header.analog_values
    ));
    stated
}

/// The frames that the file claims. It may say so in four places; where they differ, its size decides.
fn frame_count(source: Source, header: &Header, parameters: &Parameters, size: usize, frame_size: usize) -> usize {
    let trial = parameters.long("TRIAL", "ACTUAL_END_FIELD").zip(parameters.long("TRIAL", "ACTUAL_START_FIELD"));
    let trial = trial.map(|(end, start)| (end - start + 1.0) as usize);
    let [short, long] = ["FRAMES", "LONG_FRAMES"].map(|name| parameters.number("POINT", name).map(|n| n as usize));
    let range = (header.last_frame + 1).checked_sub(header.first_frame);
    let (short_is_full, range_is_full) = (short == Some(FULL), header.last_frame == FULL);
    let claims = [long, short.filter(|_| !short_is_full), trial, range.filter(|_| !range_is_full)];
    let claims: Vec<usize> = claims.into_iter().flatten().filter(|&claim| claim > 0).collect();

    // The last block is padded.
    let fills = |frames: usize| size.checked_sub(frames.saturating_mul(frame_size)).is_some_and(|rest| rest <= BLOCK);
    let held = size / frame_size;
    if let Some(&claim) = claims.iter().find(|&&claim| fills(claim)) {
        if claims[0] > claim {
            source.warn(format_args!("it claims both {} and {claim} frames, and holds {claim}", claims[0]));
        }
        return claim;
    }
    let Some(&claim) = claims.first() else {
        let least = if short_is_full { FULL } else { range.unwrap_or(0) };
        if least < held && !fills(least) {
            source.warn(format_args!("it does not state its number of frames; all {held} that it holds are read"));
            return held;
        }
        return least;
    };
    // A writer that lets the count overflow leaves only its last 16 bits.
    let unwrapped = claim + held.saturating_sub(claim) / (FULL + 1) * (FULL + 1);
    if fills(unwrapped) {
        return unwrapped;
    }
    if claim < held && !parameters.has_group("ROTATION") {
        source.warn(format_args!("it claims {claim} frames, and has room for {held}; the rest is not read"));
    }
    claim
}

/// Angles, forces and the like are stored as points, and are told apart only by lists of their labels.
fn describe_points(parameters: &Parameters, count: usize) -> Vec<Point> {
    let strings = |name: &str| parameters.strings("POINT", name);
    let unit = |name: &str| strings(name).first().and_then(|name| points::unit(name));
    let standard = ["ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_MARKERS"];
    let mut lists: Vec<String> = strings("TYPE_GROUPS").iter().map(|list| list.to_ascii_uppercase()).collect();
    lists.extend(standard.map(String::from));
    lists.sort();
    lists.dedup();

    let (length_unit, mut listed) = (unit("UNITS"), HashMap::new());
    for list in lists.iter().filter(|list| *list != "MARKERS" && *list != "LABELS") {
        let own_unit = unit(&format!("{}_UNITS", list.trim_end_matches('S')));
        let meaning = match list.as_str() {
            "ANGLES" => (Quantity::Angles, own_unit.or(Some(Unit::Degrees))),
            _ if list.contains("MARKER") => (Quantity::Virtual, length_unit.clone()),
            _ => (Quantity::Other, own_unit),
        };
        listed.extend(strings(list).into_iter().map(|label| (label, meaning.clone())));
    }
    let point = |label: String| match listed.get(&label).cloned() {
        Some((quantity, unit)) => Point { label, quantity, unit },
        None => Point::marker(&label, length_unit.clone()),
    };
    strings("LABELS").into_iter().chain(std::iter::repeat(String::new())).take(count).map(point).collect()
}

/// The first point in `bytes`: x, y, z and a residual, which is negative where the point was not seen.
fn coordinates(bytes: &[u8], processor: Processor, scale: f64) -> [f64; 3] {
    let value = |at: usize| match scale < 0.0 {
        true => processor.float(std::array::from_fn(|i| bytes[4 * at + i])),
        false => f64::from(processor.word(std::array::from_fn(|i| bytes[2 * at + i])) as i16) * scale,
    };
    if value(3) < 0.0 { [f64::NAN; 3] } else { [0, 1, 2].map(value) }
}
