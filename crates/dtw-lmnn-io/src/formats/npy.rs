//! NumPy's array format: a magic string, a Python dictionary that describes the array, then its elements.

use dtw_lmnn_core::{Channel, Recording, Setting, hint};

use crate::collection::pattern::Tags;
use crate::error::{Fault, Parsed, Place, refuse};
use crate::text::show;
use crate::{frames, source::Source};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

pub(crate) struct Array<'a> {
    pub(crate) shape: Vec<usize>,
    /// NumPy's letter for the type, such as `f` or `U`.
    kind: u8,
    /// The bytes in one element.
    size: usize,
    big_endian: bool,
    fortran_order: bool,
    data: &'a [u8],
}

impl<'a> Array<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Parsed<Self> {
        let (length, rest) = match bytes.strip_prefix(MAGIC) {
            Some(&[1, _, a, b, ref rest @ ..]) => (u16::from_le_bytes([a, b]).into(), rest),
            Some(&[2 | 3, _, a, b, c, d, ref rest @ ..]) => (u32::from_le_bytes([a, b, c, d]) as usize, rest),
            _ => refuse!(at Place::Byte(0), "this is not a .npy file of version 1, 2 or 3"),
        };
        let end = Place::Byte(bytes.len());
        let Some((header, data)) = rest.split_at_checked(length) else {
            refuse!(at end, "the file is cut short in its header");
        };
        let header = String::from_utf8_lossy(header).replace('"', "'").replace(' ', "");
        let array =
            Self::describe(&header, data).map_err(|fault| fault.place(Place::Byte(bytes.len() - rest.len())))?;

        let Some(size) = array.shape.iter().try_fold(array.size, |size, &extent| size.checked_mul(extent)) else {
            refuse!("the shape {:?} is impossibly large", array.shape);
        };
        if size == 0 {
            refuse!("the array is empty: its shape is {:?}", array.shape);
        }
        if size > data.len() {
            // What one frame holds: an element of each channel. A stack of recordings has its frames counted together.
            let frame = array.size * array.shape.get(1).copied().unwrap_or(1);
            return Err(Fault::Truncated { place: end, claimed: size / frame, found: data.len() / frame });
        }
        Ok(Self { data: &data[..size], ..array })
    }

    /// Reads `{'descr':'<f8','fortran_order':False,'shape':(3,4),}`.
    fn describe(header: &str, data: &'a [u8]) -> Parsed<Self> {
        let between = |start: &str, end: char| Some(header.split_once(start)?.1.split_once(end)?.0);
        let (Some(descr), Some(shape)) = (between("'descr':'", '\''), between("'shape':(", ')')) else {
            refuse!("the header does not describe a plain array; arrays with named fields are not read");
        };
        let extents = shape.split(',').filter(|extent| !extent.is_empty());
        let Ok(shape) = extents.map(|extent| extent.trim_end_matches('L').parse()).collect() else {
            refuse!("{} is not a shape", show(shape));
        };
        let code = descr.trim_start_matches(['<', '>', '|', '=']);
        let (kind, size) = match (code.bytes().next(), code.get(1..).and_then(|count| count.parse::<u16>().ok())) {
            (Some(kind @ b'f'), Some(size @ (4 | 8))) => (kind, size.into()),
            (Some(kind @ (b'i' | b'u' | b'b')), Some(size @ (1 | 2 | 4 | 8))) => (kind, size.into()),
            (Some(kind @ b'S'), Some(letters)) => (kind, letters.into()),
            (Some(kind @ b'U'), Some(letters)) => (kind, 4 * usize::from(letters)),
            _ => refuse!(
                "the type {} is not read; save the array with astype(float), or labels with astype(str)",
                show(descr)
            ),
        };
        let (big_endian, fortran_order) = (descr.starts_with('>'), header.contains("'fortran_order':True"));
        Ok(Self { shape, kind, size, big_endian, fortran_order, data })
    }

    /// Up to eight bytes as an unsigned number.
    fn bits(&self, bytes: &[u8]) -> u64 {
        let shift = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, shift) } else { bytes.iter().rfold(0, shift) }
    }

    fn number(&self, index: usize) -> f64 {
        let (bits, unused) = (self.bits(&self.data[index * self.size..][..self.size]), 64 - 8 * self.size);
        match (self.kind, self.size) {
            (b'f', 4) => f32::from_bits(bits as u32).into(),
            (b'f', _) => f64::from_bits(bits),
            (b'i', _) => ((bits << unused) as i64 >> unused) as f64,
            _ => bits as f64,
        }
    }

    /// The elements of a list of labels, as text.
    pub(crate) fn labels(&self) -> Parsed<Vec<String>> {
        if self.shape.iter().skip(1).any(|&extent| extent != 1) {
            refuse!("labels must be a list, and the shape is {:?}", self.shape);
        }
        let letter = |bytes| char::from_u32(self.bits(bytes) as u32).unwrap_or(char::REPLACEMENT_CHARACTER);
        let label = |(index, bytes): (usize, &'a [u8])| match self.kind {
            b'S' => String::from_utf8_lossy(bytes).replace('\0', ""),
            b'U' => bytes.chunks(4).map(letter).filter(|&letter| letter != '\0').collect(),
            _ => self.number(index).to_string(),
        };
        Ok(self.data.chunks(self.size).enumerate().map(label).collect())
    }

    /// The length of the first axis, if there are more.
    pub(crate) fn samples(&self) -> usize {
        if self.shape.len() > 1 { self.shape[0] } else { 1 }
    }

    /// The recordings, with these labels and groups if there are any.
    pub(crate) fn recordings(&self, source: Source, tags: &[Tags]) -> Parsed<Vec<Recording>> {
        if !tags.is_empty() && tags.len() != self.samples() {
            refuse!("it has {} samples, and there are {} labels", self.samples(), tags.len());
        }
        Ok(Tags::apply_each(tags, self.untagged(source, !tags.is_empty())?))
    }

    /// The array's axes that run over samples, channels and frames.
    fn axes(&self, source: Source, labelled: bool) -> Parsed<[Option<usize>; 3]> {
        let reader = source.reader;
        let shape = self.shape.iter().map(usize::to_string).collect::<Vec<_>>().join(" × ");
        Ok(match self.shape[..] {
            [_] => [None, None, Some(0)],
            [rows, columns] => {
                source.uses(&[Setting::SeriesRows, Setting::FramesFirst]);
                if labelled || reader.series_rows || source.expects_series(rows, columns) {
                    return Ok([Some(0), None, Some(1)]);
                }
                if columns > rows && !reader.frames_first {
                    let hint = hint!["if each row is a series, use ", Setting::SeriesRows];
                    source.advise(format_args!("{shape} is read as one recording of {columns} channels"), hint);
                }
                [None, Some(1), Some(0)]
            }
            [_, middle, last] => {
                source.uses(&[Setting::FramesFirst]);
                if reader.frames_first {
                    return Ok([Some(0), Some(2), Some(1)]);
                }
                if middle > last {
                    let oddity = format_args!(
                        "{shape} is read as {middle} channels of {last} frames, but looks like frames before channels"
                    );
                    source.advise(oddity, hint!["if it is, use ", Setting::FramesFirst]);
                }
                [Some(0), Some(1), Some(2)]
            }
            _ => refuse!("expected samples × channels × frames, found the shape {:?}", self.shape),
        })
    }

    fn untagged(&self, source: Source, labelled: bool) -> Parsed<Vec<Recording>> {
        if matches!(self.kind, b'S' | b'U') {
            refuse!([
                "the array holds text; give it to ",
                Setting::Labels,
                ", and name the array of values as the data"
            ]);
        }
        let stride = |axis: usize| -> usize {
            if self.fortran_order { &self.shape[..axis] } else { &self.shape[axis + 1..] }.iter().product()
        };
        let holds_samples = labelled || source.reader.frames_first || source.expects("dim_0");
        if let (&[length @ (4..), points, dims @ (2 | 3)], false) = (&self.shape[..], holds_samples) {
            if source.reader.expected.is_empty() && source.reader.names.len() != points {
                let oddity = format_args!("{length} × {points} × {dims} is read as one recording of {points} points");
                source.advise(oddity, hint!["if it is samples × frames × channels, use ", Setting::FramesFirst]);
            }
            // Pose estimators write frames × points × coordinates. No set of recordings is so short.
            frames::check_frames(length).and_then(|()| frames::check_channels(points * dims))?;
            let each = || (0..points).flat_map(|point| (0..dims).map(move |axis| (point, axis)));
            let channels = each().map(|(point, axis)| Channel::new(format!("point_{point}.{}", ["x", "y", "z"][axis])));
            let starts = each().map(|(point, axis)| point * stride(1) + axis * stride(2));
            let values = starts.flat_map(|start| (0..length).map(move |frame| self.number(start + frame * stride(0))));
            return Ok(vec![frames::by_channel(source.name(), channels.collect(), values.collect())?]);
        }
        let axes = self.axes(source, labelled)?;
        let [samples, width, length] = axes.map(|axis| axis.map_or(1, |axis| self.shape[axis]));
        let [sample_step, channel_step, frame_step] = axes.map(|axis| axis.map_or(0, stride));
        frames::check_frames(length)?;
        let channels = frames::numbered_channels(width)?;

        let recording = |sample: usize| {
            let starts = (0..width).map(|channel| sample * sample_step + channel * channel_step);
            let values = starts.flat_map(|start| (0..length).map(move |frame| self.number(start + frame * frame_step)));
            match axes[0] {
                None => frames::by_channel(source.name(), channels.clone(), values.collect()),
                Some(_) => frames::unpadded(source.name_of(sample + 1), channels.clone(), values.collect())
                    .map_err(|fault| fault.within(format_args!("sample {}", sample + 1))),
            }
        };
        (0..samples).map(recording).collect()
    }
}
