//! What the lines above a table's values say of its frame rate.

use super::{Row, roles};
use crate::text;

/// What a frame rate is called. A heart rate, a baud rate or a filter's frequency is none of these.
const RATES: &str = "rate samplerate samplingrate samplefrequency samplingfrequency samplefreq samplingfreq frequency \
                     framerate fps fs updaterate outputrate datarate outputdatarate acquisitionrate recordingrate \
                     abtastrate";

/// The rate in `// Sample rate: 120.0Hz` or `Rate,50`, or under a heading such as `frequency`, if all such agree.
pub(super) fn stated_rate(titles: &[Row]) -> Option<f64> {
    let is_rate = |name: &str| roles::is_one_of(roles::plain(name).trim_end_matches("hz"), RATES);
    let mut rates = Vec::new();
    for (at, row) in titles.iter().enumerate() {
        // The comma in `1,000 Hz` may have been taken for a separator.
        let is_thousands = |cell: &str| cell.get(3..).is_some_and(|unit| unit.trim().eq_ignore_ascii_case("hz"));
        let mut line = String::new();
        for (at, cell) in row.cells().enumerate() {
            let continues = line.ends_with(|c: char| c.is_ascii_digit())
                && is_thousands(cell)
                && hertz(&format!("1{cell}")).is_some();
            line.extend([if at == 0 || continues { "" } else { "\t" }, cell]);
        }
        for (start, _) in line.match_indices(|c: char| c.is_ascii_digit()).take(200) {
            let before = line[..start].trim_end_matches([' ', '\t', ':', '=']);
            // Spaces may have been taken for separators, so the name may be in several cells.
            let names = [&['\t', ',', ';', '|'][..], &[',', ';', '|']].map(|marks| before.rsplit(marks).next());
            let is_whole_name = !before.contains('\t') || before.contains(|c: char| c.is_ascii_digit() || c == ':');
            if names[1].is_some_and(is_rate) || is_whole_name && names[0].is_some_and(is_rate) {
                rates.extend(hertz(line[start..].split(['\t', ';', '|', '"']).next().unwrap_or_default()));
            }
        }
        let below = titles.get(at + 1).filter(|below| below.width() == row.width() && row.width() > 1);
        let is_headings = row.cells().all(|cell| hertz(cell).is_none());
        let values = below.filter(|_| is_headings).into_iter().flat_map(|below| row.cells().zip(below.cells()));
        rates.extend(values.filter(|(name, _)| is_rate(name)).filter_map(|(_, value)| hertz(value)));
    }
    rates.first().copied().filter(|first| rates.iter().all(|rate| rate == first))
}

/// The positive number in `120`, `120.0Hz`, `2 kHz` or `30 fps`.
pub(super) fn hertz(cell: &str) -> Option<f64> {
    let (number, unit) =
        cell.split_at(cell.find(|c: char| !c.is_ascii_digit() && !".,".contains(c)).unwrap_or(cell.len()));
    let scale = match roles::words(unit).collect::<String>().to_lowercase() {
        unit if unit.starts_with("khz") => 1e3,
        unit if unit.is_empty() || ["hz", "fps", "s"].iter().any(|known| unit.starts_with(known)) => 1.0,
        _ => return None,
    };
    let number = number.trim_end_matches([',', '.']);
    // `1,000` is likelier a thousand than one.
    let number = if number.ends_with(",000") { number.replace(',', "") } else { number.into() };
    text::parse_spaced(&number).map(|rate| rate * scale).filter(|rate| *rate > 0.0 && rate.is_finite())
}
