//! NumPy's array format: a magic string, a Python dictionary that describes the array, then its elements.

use super::{Array, Element};
use crate::error::{Fault, Parsed, Place, refuse};
use crate::text::show;

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

pub(crate) fn parse(bytes: &[u8]) -> Parsed<Array<'_>> {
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
    let (shape, element) = describe(&header).map_err(|fault| fault.place(Place::Byte(bytes.len() - rest.len())))?;

    let size = element.bytes_in(&shape)?;
    if size > data.len() {
        // What one frame holds: an element of each channel. A stack of recordings has its frames counted together.
        let frame = element.size * shape.get(1).copied().unwrap_or(1);
        return Err(Fault::Truncated { place: end, claimed: size / frame, found: data.len() / frame });
    }
    Array::new(shape, element, header.contains("'fortran_order':True"), &data[..size])
}

/// Reads `{'descr':'<f8','fortran_order':False,'shape':(3,4),}`.
fn describe(header: &str) -> Parsed<(Vec<usize>, Element)> {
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
    Ok((shape, Element { kind, size, big_endian: descr.starts_with('>') }))
}
