//! The parameter section of a C3D file, and the three ways in which the format stores numbers.

use std::collections::{HashMap, HashSet};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use crate::error::{Parsed, Place, refuse};

/// The processor that wrote a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Processor {
    Intel,
    Dec,
    Mips,
}

impl Processor {
    pub(super) fn word(self, bytes: [u8; 2]) -> u16 {
        if self == Self::Mips { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) }
    }

    pub(super) fn float(self, bytes: [u8; 4]) -> f64 {
        match self {
            Self::Intel => f32::from_le_bytes(bytes).into(),
            Self::Mips => f32::from_be_bytes(bytes).into(),
            // VAX F: IEEE's fields with the two words swapped, a bias of 129, and no infinities or subnormals.
            Self::Dec => {
                let bits = u64::from(u32::from_le_bytes(bytes).rotate_left(16));
                let (sign, exponent, fraction) = (bits >> 31, bits >> 23 & 0xff, bits & 0x7f_ffff);
                if exponent == 0 {
                    0.0
                } else {
                    f64::from_bits(sign << 63 | (exponent + 1023 - 129) << 52 | fraction << 29)
                }
            }
        }
    }
}

struct Parameter<'a> {
    /// The size of an element in bytes; −1 for text.
    kind: i8,
    dimensions: &'a [u8],
    data: &'a [u8],
}

pub(super) struct Parameters<'a> {
    pub(super) processor: Processor,
    groups: HashMap<String, u8>,
    entries: HashMap<(u8, String), Parameter<'a>>,
}

impl<'a> Parameters<'a> {
    /// Reads the section that begins at byte `start`, and ends at the latest with `bytes`.
    pub(super) fn parse(bytes: &'a [u8], start: usize, processor: Processor) -> Parsed<Self> {
        let mut parameters = Self { processor, groups: HashMap::new(), entries: HashMap::new() };
        let mut at = start + 4;
        // The length of the name, which is negative if the record is locked, then the group.
        while let Some(&[length @ 1..=255, group @ 1..=255]) = bytes.get(at..at + 2) {
            let link = at + 2 + usize::from((length as i8).unsigned_abs());
            let Some(&[low, high]) = bytes.get(link..link + 2) else { break };
            let name = String::from_utf8_lossy(&bytes[at + 2..link]).trim().to_ascii_uppercase();
            if (group as i8) < 0 {
                parameters.groups.entry(name).or_insert((group as i8).unsigned_abs());
            } else if let Some(parameter) = Parameter::parse(&bytes[link + 2..]) {
                parameters.entries.entry((group, name)).or_insert(parameter);
            } else if parameters.get("POINT", "LABELS").is_none() {
                // Some writers leave rubbish after the last record, which does no harm once the labels are known.
                refuse!(at Place::Byte(at), "the parameter {} is damaged or cut short", crate::text::show(&name));
            } else {
                break;
            }
            match processor.word([low, high]) {
                0 => break,
                step => at = link + usize::from(step),
            }
        }
        Ok(parameters)
    }

    fn get(&self, group: &str, name: &str) -> Option<&Parameter<'a>> {
        self.entries.get(&(*self.groups.get(group)?, name.into()))
    }

    pub(super) fn has_group(&self, group: &str) -> bool {
        self.groups.contains_key(group)
    }

    /// The first element. Integers are unsigned, as counts are.
    pub(super) fn number(&self, group: &str, name: &str) -> Option<f64> {
        let parameter = self.get(group, name)?;
        match parameter.kind {
            1 => parameter.data.first().map(|&byte| byte.into()),
            2 => parameter.data.first_chunk().map(|&bytes| self.processor.word(bytes).into()),
            4 => parameter.data.first_chunk().map(|&bytes| self.processor.float(bytes)),
            _ => None,
        }
    }

    /// A count that may be stored as two words, the low one first.
    pub(super) fn long(&self, group: &str, name: &str) -> Option<f64> {
        let word = |bytes| f64::from(self.processor.word(bytes));
        match *self.get(group, name)? {
            Parameter { kind: 2, data: &[a, b, c, d], .. } => Some(word([a, b]) + word([c, d]) * 65536.0),
            _ => self.number(group, name),
        }
    }

    /// A list of strings. One of more than 255 goes on in `NAME2`, `NAME3` and so on.
    pub(super) fn strings(&self, group: &str, name: &str) -> Vec<String> {
        let names = std::iter::once(name.into()).chain((2..).map(|part| format!("{name}{part}")));
        let parts = names.map_while(|name: String| self.get(group, &name).filter(|parameter| parameter.kind == -1));
        let split = |part: &Parameter<'a>| part.data.chunks(part.dimensions.first().map_or(1, |&n| n.max(1)).into());
        let raw: Vec<&[u8]> = parts
            .flat_map(split)
            .map(|bytes| bytes.split(|&byte| byte == 0).next().unwrap_or_default().trim_ascii())
            .collect();
        let decode = |encoding: &'static Encoding| -> Vec<String> {
            raw.iter().map(|bytes| encoding.decode_without_bom_handling(bytes).0.trim().into()).collect()
        };
        // The format names no encoding. Where UTF-8 would make two labels one, they are in the older one of Windows.
        let strings = decode(UTF_8);
        let stay_apart = strings.iter().collect::<HashSet<_>>().len() == raw.iter().collect::<HashSet<_>>().len();
        if stay_apart { strings } else { decode(WINDOWS_1252) }
    }
}

impl<'a> Parameter<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&[kind @ (0xff | 1 | 2 | 4), rank], rest) = bytes.split_first_chunk()? else { return None };
        let (dimensions, rest) = rest.split_at_checked(rank.into())?;
        let element = usize::from((kind as i8).unsigned_abs());
        let size = dimensions.iter().try_fold(element, |size, &extent| size.checked_mul(extent.into()))?;
        Some(Self { kind: kind as i8, dimensions, data: rest.get(..size)? })
    }
}
