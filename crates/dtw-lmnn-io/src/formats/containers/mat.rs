//! MATLAB's files of versions 5 to 7. After a header come elements, each a type, a size and data:
//!
//! ```text
//! variable = matrix, or compressed(matrix)
//! matrix   = flags, dimensions, name, then by its class: numbers | letters | a matrix for each cell
//!                                                      | the length of a field's name, the names, a matrix for each field
//! ```

use std::borrow::Cow;
use std::io::Read;

use dtw_lmnn_core::Recording;
use flate2::bufread::ZlibDecoder;

use crate::collection::pattern::Tags;
use crate::error::{Fault, Parsed, refuse};
use crate::formats::arrays::named::{self, Value};
use crate::formats::arrays::{Array, Element};
use crate::{packed, source::Source, text};

// Types of elements.
const MATRIX: u64 = 14;
const COMPRESSED: u64 = 15;
const UTF8: u64 = 16;
// Classes of matrices, and a flag beside the class.
const CELL: u64 = 1;
const STRUCT: u64 = 2;
const CHAR: u64 = 4;
const SPARSE: u64 = 5;
const OPAQUE: u64 = 17;
const COMPLEX: u64 = 0x800;

/// How deep cells and structs may lie in each other.
const DEEPEST: usize = 16;
/// About what a matrix or a line of text takes in memory beside its data. An empty one takes 8 bytes in the file.
const OVERHEAD: u64 = 512;

/// Labels from `outside` take the place of the file's own.
pub(crate) fn parse(source: Source, bytes: &[u8], outside: &[Tags]) -> Parsed<Vec<Recording>> {
    let big_endian = match bytes.get(124..128) {
        Some(b"\x00\x01IM") => false,
        Some(b"\x01\x00MI") => true,
        Some(b"\x00\x02IM" | b"\x02\x00MI") => {
            refuse!(
                "version 7.3 of MATLAB's format is not read; load it, and save it again with save('NAME.mat', '-v7')"
            )
        }
        _ => refuse!("it is not a MATLAB file of version 5, 6 or 7; save it again with save('NAME.mat', '-v7')"),
    };
    let mut file = Elements { source, big_endian, rest: &bytes[128..] };
    let mut stored = Vec::new();
    while !file.rest.is_empty() {
        let (kind, data) = file.next()?;
        stored.push((data, (kind == COMPRESSED).then(|| file.unpacked_size(data)).transpose()?));
        packed::charge(source, OVERHEAD + stored.last().and_then(|&(_, size)| size).unwrap_or(0))?;
    }
    let unpack = |(data, size): (_, Option<u64>)| match size {
        Some(size) => Ok((Cow::Owned(packed::unpack(ZlibDecoder::new(data), size)?), 8)),
        None => Ok((Cow::Borrowed(data), 0)),
    };
    let unpacked: Vec<(Cow<[u8]>, usize)> = stored.into_iter().map(unpack).collect::<Parsed<_>>()?;

    let mut variables = std::collections::HashMap::new();
    for (data, start) in &unpacked {
        // What MATLAB keeps for its objects has no name.
        variables.extend(
            Elements { rest: &data[*start..], ..file }.matrix(0)?.into_iter().filter(|(name, _)| !name.is_empty()),
        );
    }
    let get = |name: &str| variables.get(name).cloned().ok_or_else(|| Fault::new("there is no such variable"));
    named::read(source, variables.keys().cloned().collect(), get, outside)
}

/// A cursor over elements that follow each other.
#[derive(Clone, Copy)]
struct Elements<'s, 'a> {
    source: Source<'s>,
    big_endian: bool,
    rest: &'a [u8],
}

impl<'a> Elements<'_, 'a> {
    fn element(self, kind: u8, size: usize) -> Element {
        Element { kind, size, big_endian: self.big_endian }
    }

    fn words(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        let word = self.element(b'u', 4);
        bytes.chunks_exact(4).map(move |bytes| word.bits(bytes))
    }

    /// The next element's type and data.
    fn next(&mut self) -> Parsed<(u64, &'a [u8])> {
        let mut tag = self.words(self.rest);
        let (kind, start, size, end) = match (tag.next(), tag.next().map(|size| size as usize)) {
            // Up to four bytes fit into the tag, whose first word then holds their number too.
            (Some(small @ 0x1_0000..0x5_0000), Some(_)) => (small & 0xffff, 4, small as usize >> 16, 8),
            (Some(COMPRESSED), Some(size)) => (COMPRESSED, 8, size, size.saturating_add(8)),
            (Some(kind), Some(size)) => (kind, 8, size, size.saturating_add(15) & !7),
            _ => refuse!("the file is cut short"),
        };
        let Some(data) = self.rest[start..].get(..size) else { refuse!("the file is cut short") };
        self.rest = self.rest.get(end..).unwrap_or_default();
        Ok((kind, data))
    }

    /// The bytes in a compressed element, as its own tag states them.
    fn unpacked_size(self, compressed: &[u8]) -> Parsed<u64> {
        let mut tag = [0; 8];
        ZlibDecoder::new(compressed).read_exact(&mut tag).map_err(packed::damaged)?;
        match self.words(&tag).collect::<Vec<_>>()[..] {
            [MATRIX, size] => Ok(size + 8),
            _ => refuse!("a compressed variable is not a matrix"),
        }
    }

    fn name(bytes: &[u8]) -> Parsed<String> {
        let name = String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default());
        text::check_name(&name).map(|()| name.into())
    }

    /// The matrix that these elements make up, under its name. A struct gives its fields, as `name.field`.
    fn matrix(mut self, depth: usize) -> Parsed<Vec<(String, Value<'a>)>> {
        const EMPTY: Value = Value::Other("it is empty");
        packed::charge(self.source, OVERHEAD)?;
        if self.rest.is_empty() {
            return Ok(vec![(String::new(), EMPTY)]);
        }
        let flags = self.next().map(|(_, flags)| self.words(flags).next().unwrap_or(0))?;
        let class = flags & 0xff;
        let shape = if class == OPAQUE { &[][..] } else { self.next()?.1 };
        let shape: Vec<usize> = self.words(shape).take(100).map(|extent| extent as usize).collect();
        let name = Self::name(self.next()?.1)?;
        let value = match class {
            _ if shape.contains(&0) => EMPTY,
            CELL | STRUCT if depth == DEEPEST => Value::Other("it is nested too deeply"),
            CELL => Value::Cells(self.members(depth)?.into_iter().map(only).collect()),
            STRUCT => return self.fields(&name, depth),
            CHAR => self.lines(shape.first().copied().unwrap_or(1))?,
            6..=15 if flags & COMPLEX == 0 => Value::Array(self.numbers(shape)?),
            SPARSE..=15 => Value::Other("sparse and complex arrays are not read; convert it with full or real"),
            _ => Value::Other(
                "objects, such as tables and strings, are not read; convert it with table2array or cellstr",
            ),
        };
        Ok(vec![(name, value)])
    }

    fn members(mut self, depth: usize) -> Parsed<Vec<Vec<(String, Value<'a>)>>> {
        let mut members = Vec::new();
        while !self.rest.is_empty() {
            members.push(Self { rest: self.next()?.1, ..self }.matrix(depth + 1)?);
        }
        Ok(members)
    }

    /// In an array of structs, each field is read as a cell array.
    fn fields(mut self, name: &str, depth: usize) -> Parsed<Vec<(String, Value<'a>)>> {
        let length = self.next().map(|(_, length)| self.words(length).next().unwrap_or(0).max(1))?;
        let fields = self.next()?.1.chunks(length as usize);
        let (count, mut members) = (fields.len(), self.members(depth)?);
        if members.len() < count {
            refuse!("the struct {} is cut short", text::show(name));
        }
        let (is_array, mut found) = (members.len() > count, Vec::new());
        for (at, field) in fields.enumerate() {
            let path = format!("{name}.{}", Self::name(field)?);
            let own = members.iter_mut().skip(at).step_by(count).map(std::mem::take);
            match is_array {
                true => found.push((path, Value::Cells(own.map(only).collect()))),
                false => found.extend(own.flatten().map(|(inner, value)| (format!("{path}{inner}"), value))),
            }
        }
        found.iter().try_for_each(|(name, _)| text::check_name(name)).map(|()| found)
    }

    /// MATLAB stores numbers in the smallest type that holds them, whatever their class.
    fn numbers(mut self, shape: Vec<usize>) -> Parsed<Array<'a>> {
        let (kind, data) = self.next()?;
        let element = match kind {
            1..=6 => self.element(if kind % 2 == 1 { b'i' } else { b'u' }, 1 << ((kind - 1) / 2)),
            7 => self.element(b'f', 4),
            9 => self.element(b'f', 8),
            12 => self.element(b'i', 8),
            13 => self.element(b'u', 8),
            _ => refuse!("{kind} is not a type of number"),
        };
        if element.bytes_in(&shape)? != data.len() {
            refuse!("an array of the shape {shape:?} has {} bytes", data.len());
        }
        Array::new(shape, element, true, data)
    }

    /// The rows of a matrix of letters, which are stored column by column and padded with spaces.
    fn lines(mut self, rows: usize) -> Parsed<Value<'a>> {
        let (kind, data) = self.next()?;
        packed::charge(self.source, OVERHEAD * rows as u64 + 4 * data.len() as u64)?;
        let units = |size| data.chunks_exact(size).map(move |unit| self.element(b'u', size).bits(unit) as u32);
        let letter = |unit| char::from_u32(unit).unwrap_or(char::REPLACEMENT_CHARACTER);
        let letters: Vec<char> = match kind {
            UTF8 => String::from_utf8_lossy(data).chars().collect(),
            1 | 2 => units(1).map(letter).collect(),
            4 | 17 => String::from_utf16_lossy(&units(2).map(|unit| unit as u16).collect::<Vec<_>>()).chars().collect(),
            _ => units(4).map(letter).collect(),
        };
        let line = |row| text::composed(letters.iter().skip(row).step_by(rows).collect::<String>().trim_end());
        Ok(Value::Lines((0..rows).map(line).collect()))
    }
}

/// The value in a cell.
fn only(mut member: Vec<(String, Value)>) -> Value {
    member.pop().filter(|(name, _)| name.is_empty()).map_or(Value::Other("it holds structs"), |(_, value)| value)
}
