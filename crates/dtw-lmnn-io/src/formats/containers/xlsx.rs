//! Excel's workbooks. Each sheet becomes comma-separated text, which is then read like any table.

use std::borrow::Cow;
use std::io::Cursor;

use calamine::{Cell, DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use crate::error::{Fault, Parsed, Place, refuse};
use crate::{frames, packed, source::Source, text};

/// Excel's number for the year 10000.
const END_OF_DATES: f64 = 2_958_466.0;

/// So many numbers make a sheet one of data, however much text it has.
const FEWEST_NUMBERS: usize = 16;

/// Each sheet that holds anything, with its text. There is none for a sheet that is hidden, or that holds few numbers
/// when another holds data.
pub(crate) fn sheets(source: Source, bytes: &[u8]) -> Parsed<Vec<(String, Option<Vec<u8>>)>> {
    packed::check_zip(source, bytes)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(invalid)?;
    let mut sheets = Vec::new();
    for sheet in book.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        let within = |fault: Fault| fault.within(format_args!("the sheet {}", text::show(&sheet.name)));
        let read = |book: &mut Xlsx<_>| {
            // The library's own `Range` would fill the whole rectangle, however few cells it holds.
            let (mut reader, mut cells) = (book.worksheet_cells_reader(&sheet.name).map_err(invalid)?, Vec::new());
            let mut count = 0;
            while let Some(cell) = reader.next_cell().map_err(invalid)? {
                cells.extend((*cell.get_value() != DataRef::Empty).then_some(cell));
                count += 1;
            }
            // Many sheets may share one part of the archive, which is then unpacked for each.
            packed::charge(source, 1024 + 8 * count)?;
            let is_number =
                |cell: &Cell<DataRef>| text::parse_spaced(&spell(cell.get_value())).is_some_and(f64::is_finite);
            // A sheet of notes has a number or two, each beside its name.
            let numbers = cells.iter().filter(|cell| is_number(cell)).count();
            Ok((write(source, &cells)?, numbers >= FEWEST_NUMBERS || 2 * numbers > cells.len()))
        };
        match sheet.visible {
            SheetVisible::Visible => sheets.push((sheet.name.clone(), Some(read(&mut book).map_err(within)?))),
            _ => sheets.push((sheet.name, None)),
        }
    }
    sheets.retain(|(_, sheet)| sheet.as_ref().is_none_or(|(text, _)| !text.is_empty()));
    let wants_numbers = sheets.iter().any(|(_, sheet)| matches!(sheet, Some((_, true))));
    let text = |(text, has_numbers): (_, bool)| (has_numbers || !wants_numbers).then_some(text);
    Ok(sheets.into_iter().map(|(name, sheet)| (name, sheet.and_then(text))).collect())
}

fn invalid(cause: XlsxError) -> Fault {
    Fault::new(format!("it is not a valid workbook: {cause}"))
}

/// The cells as text, with a line for each row of the sheet, so that a message's line is the row's number.
fn write(source: Source, cells: &[Cell<DataRef>]) -> Parsed<Vec<u8>> {
    let place = |cell: &Cell<DataRef>| Place::Line(cell.get_position().0 as usize + 1);
    let column = |cell: &Cell<DataRef>| cell.get_position().1 as usize;
    let (Some(left), Some(right)) = (cells.iter().map(column).min(), cells.iter().max_by_key(|cell| column(cell)))
    else {
        return Ok(Vec::new());
    };
    frames::check_channels(column(right)).map_err(|fault| fault.place(place(right)))?;
    if let Some(pair) = cells.windows(2).find(|pair| pair[0].get_position() >= pair[1].get_position()) {
        refuse!(at place(&pair[1]), "its cells are out of order");
    }
    // Empty cells take no room in the workbook, and a shared text takes it once.
    let (rows, width) = (cells.chunk_by(|a, b| place(a) == place(b)), column(right) + 1 - left);
    let letters =
        cells.iter().map(|cell| if let DataRef::SharedString(text) = cell.get_value() { text.len() as u64 } else { 0 });
    let lines = cells.last().map_or(0, |last| last.get_position().0);
    packed::charge(source, rows.clone().count() as u64 * width as u64 + letters.sum::<u64>() + u64::from(lines))?;

    let (mut text, mut line) = (String::new(), 0);
    for row in rows {
        let number = row[0].get_position().0 as usize;
        text.extend(std::iter::repeat_n('\n', number - std::mem::replace(&mut line, number)));
        let mut at = left;
        for cell in row {
            text.extend(std::iter::repeat_n(',', column(cell) - std::mem::replace(&mut at, column(cell))));
            match spell(cell.get_value()) {
                cell if cell.contains([',', ';', '\t', '|', ' ', '"', '\n', '\r']) => {
                    text += &format!("\"{}\"", cell.replace('"', "\"\"").replace(['\n', '\r'], " "));
                }
                cell => text += &cell,
            }
        }
        text.extend(std::iter::repeat_n(',', left + width - 1 - at));
    }
    Ok((text + "\n").into())
}

/// A duration or a time of day becomes seconds, and a formula's error a gap.
fn spell<'a>(value: &'a DataRef) -> Cow<'a, str> {
    match value {
        DataRef::Int(number) => number.to_string().into(),
        DataRef::Float(number) => number.to_string().into(),
        DataRef::Bool(truth) => u8::from(*truth).to_string().into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.into(),
        DataRef::DateTime(time) if time.is_datetime() && (1.0..END_OF_DATES).contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}").into()
        }
        DataRef::DateTime(time) => format!("{:.6}", time.as_f64() * 86_400.0).into(),
        DataRef::Error(_) | DataRef::Empty => "NaN".into(),
    }
}
