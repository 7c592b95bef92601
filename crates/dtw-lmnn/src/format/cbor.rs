//! Reads the CBOR (RFC 8949) that ciborium writes.
//!
//! ciborium's own reader is compiled afresh for each saved type, which made up a fifth of the browser's download. Here
//! the work is in a few functions that are not generic, and a type is offered only the kind of item that it asks for.

use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

use crate::Error;

/// No saved type is nested nearly so deep.
const DEEPEST: usize = 64;
/// It ends a list or a map that did not state its length.
const END: u8 = 0xff;
const NULL: u8 = 0xf6;

pub(crate) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let value = T::deserialize(&mut Reader { bytes, depth: 0 });
    value.map_err(|Fault(cause)| Error::Damaged(format!("{cause}; a newer dtw-lmnn may have saved it")))
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
#[expect(clippy::box_collection, reason = "an error of one word keeps every caller small")]
struct Fault(Box<String>);

impl de::Error for Fault {
    fn custom<T: std::fmt::Display>(cause: T) -> Self {
        Self(cause.to_string().into())
    }
}

fn expected(what: &str) -> Fault {
    de::Error::custom(format!("its body lacks {what} where one belongs"))
}

enum Item<'a> {
    Null,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    Float(f64),
    Bytes(&'a [u8]),
    Text(&'a str),
    /// Each with its length, if that is stated.
    List(Option<u64>),
    Map(Option<u64>),
}

struct Reader<'a> {
    bytes: &'a [u8],
    depth: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: u64) -> Option<&'a [u8]> {
        self.bytes.split_off(..usize::try_from(count).ok()?)
    }

    fn skips(&mut self, byte: u8) -> bool {
        self.bytes.first() == Some(&byte) && self.take(1).is_some()
    }

    /// The first byte has the item's type in three bits. The other five hold a number, or say how many bytes do.
    fn item(&mut self) -> Option<Item<'a>> {
        let first = self.take(1)?[0];
        let (kind, short) = (first >> 5, first & 31);
        let number = match short {
            ..24 => Some(short.into()),
            24..28 => Some(self.take(1 << (short - 24))?.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte))),
            31 => None,
            _ => return None,
        };
        Some(match (kind, short) {
            (0, _) => Item::Unsigned(number?),
            (1, _) => Item::Negative(-1 - i64::try_from(number?).ok()?),
            (2, _) => Item::Bytes(self.take(number?)?),
            (3, _) => Item::Text(str::from_utf8(self.take(number?)?).ok()?),
            (4, _) => Item::List(number),
            (5, _) => Item::Map(number),
            (7, 20 | 21) => Item::Bool(short == 21),
            (7, 22) => Item::Null,
            (7, 25) => Item::Float(half(number?)),
            (7, 26) => Item::Float(f32::from_bits(number? as u32).into()),
            (7, 27) => Item::Float(f64::from_bits(number?)),
            _ => return None,
        })
    }

    fn text(&mut self) -> Result<&'a str, Fault> {
        if let Some(Item::Text(text)) = self.item() { Ok(text) } else { Err(expected("a name")) }
    }

    fn unsigned(&mut self) -> Result<u64, Fault> {
        if let Some(Item::Unsigned(number)) = self.item() { Ok(number) } else { Err(expected("a count")) }
    }

    fn float(&mut self) -> Result<f64, Fault> {
        if let Some(Item::Float(number)) = self.item() { Ok(number) } else { Err(expected("a number")) }
    }

    fn enter<'r>(&'r mut self, is_map: bool) -> Result<Items<'r, 'a>, Fault> {
        match (self.item(), is_map) {
            (Some(Item::List(left)), false) | (Some(Item::Map(left)), true) if self.depth < DEEPEST => {
                self.depth += 1;
                Ok(Items { reader: self, left })
            }
            _ => Err(expected(if is_map { "a map" } else { "a list" })),
        }
    }
}

/// A float of 16 bits has a sign, an exponent of five, and a fraction of ten.
fn half(bits: u64) -> f64 {
    let (exponent, fraction) = (bits >> 10 & 31, bits & 1023);
    let size = match exponent {
        0 => fraction as f64 / f64::from(1 << 24),
        31 => f64::from_bits(2047 << 52 | fraction << 42),
        _ => f64::from_bits((exponent + 1023 - 15) << 52 | fraction << 42),
    };
    if bits >> 15 == 0 { size } else { -size }
}

/// The items of a list, or the pairs of a map.
struct Items<'r, 'a> {
    reader: &'r mut Reader<'a>,
    left: Option<u64>,
}

impl Items<'_, '_> {
    fn has_next(&mut self) -> bool {
        if self.left.is_none() && self.reader.skips(END) {
            self.left = Some(0);
        }
        let has_next = self.left != Some(0);
        self.left = self.left.map(|left| left.saturating_sub(1));
        has_next
    }

    fn leave(mut self) -> Result<(), Fault> {
        self.reader.depth -= 1;
        if self.has_next() { Err(expected("an end")) } else { Ok(()) }
    }
}

impl<'a> de::SeqAccess<'a> for Items<'_, 'a> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>, Fault> {
        if self.has_next() { seed.deserialize(&mut *self.reader).map(Some) } else { Ok(None) }
    }
}

impl<'a> de::MapAccess<'a> for Items<'_, 'a> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Fault> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        seed.deserialize(&mut *self.reader)
    }
}

/// A variant is its name alone, or a map from its name to its content.
struct Variant<'r, 'a> {
    name: &'a str,
    content: Option<&'r mut Reader<'a>>,
}

impl<'r, 'a> Variant<'r, 'a> {
    fn content(self) -> Result<&'r mut Reader<'a>, Fault> {
        self.content.ok_or_else(|| expected("a variant's content"))
    }
}

impl<'a> de::EnumAccess<'a> for Variant<'_, 'a> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'a>>(self, seed: V) -> Result<(V::Value, Self), Fault> {
        Ok((seed.deserialize(IntoDeserializer::<Fault>::into_deserializer(self.name))?, self))
    }
}

impl<'a> de::VariantAccess<'a> for Variant<'_, 'a> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        self.content.map_or(Ok(()), |_| Err(expected("a name")))
    }

    fn newtype_variant_seed<T: DeserializeSeed<'a>>(self, seed: T) -> Result<T::Value, Fault> {
        seed.deserialize(self.content()?)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        de::Deserializer::deserialize_seq(self.content()?, visitor)
    }

    fn struct_variant<V: Visitor<'a>>(self, _: &'static [&'static str], visitor: V) -> Result<V::Value, Fault> {
        de::Deserializer::deserialize_map(self.content()?, visitor)
    }
}

/// Gives each of the `methods` this body. What a method is told of its type, in the brackets, is not needed.
macro_rules! methods {
    ($($($method:ident ($($told:ty),*))+ => |$reader:ident, $visitor:ident| $body:expr;)+) => {$($(
        fn $method<V: Visitor<'a>>(self, $(_: $told,)* $visitor: V) -> Result<V::Value, Fault> {
            let $reader = self;
            $body
        }
    )+)+};
}

type Names = &'static [&'static str];

impl<'a> de::Deserializer<'a> for &mut Reader<'a> {
    type Error = Fault;

    methods! {
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64()
            => |reader, visitor| visitor.visit_u64(reader.unsigned()?);
        deserialize_f32() deserialize_f64() => |reader, visitor| visitor.visit_f64(reader.float()?);
        deserialize_char() deserialize_str() deserialize_string() deserialize_identifier()
            => |reader, visitor| visitor.visit_str(reader.text()?);
        deserialize_bytes() deserialize_byte_buf() => |reader, visitor| match reader.item() {
            Some(Item::Bytes(bytes)) => visitor.visit_bytes(bytes),
            _ => Err(expected("an array")),
        };
        deserialize_option() => |reader, visitor| {
            if reader.skips(NULL) { visitor.visit_none() } else { visitor.visit_some(reader) }
        };
        deserialize_newtype_struct(&str) => |reader, visitor| visitor.visit_newtype_struct(reader);
        deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&str, usize) => |reader, visitor| {
            let mut items = reader.enter(false)?;
            visitor.visit_seq(&mut items).and_then(|value| items.leave().map(|()| value))
        };
        deserialize_map() deserialize_struct(&str, Names) => |reader, visitor| {
            let mut items = reader.enter(true)?;
            visitor.visit_map(&mut items).and_then(|value| items.leave().map(|()| value))
        };
        deserialize_enum(&str, Names) => |reader, visitor| {
            let has_content = reader.skips(5 << 5 | 1);
            visitor.visit_enum(Variant { name: reader.text()?, content: has_content.then_some(reader) })
        };
        deserialize_any() => |reader, visitor| {
            let start = reader.bytes;
            match reader.item().ok_or_else(|| expected("a value"))? {
                Item::Null => visitor.visit_unit(),
                Item::Bool(value) => visitor.visit_bool(value),
                Item::Unsigned(value) => visitor.visit_u64(value),
                Item::Negative(value) => visitor.visit_i64(value),
                Item::Float(value) => visitor.visit_f64(value),
                Item::Bytes(value) => visitor.visit_bytes(value),
                Item::Text(value) => visitor.visit_str(value),
                nested => {
                    reader.bytes = start;
                    let is_map = matches!(nested, Item::Map(_));
                    if is_map { reader.deserialize_map(visitor) } else { reader.deserialize_seq(visitor) }
                }
            }
        };
    }

    serde::forward_to_deserialize_any! { <V: Visitor<'a>> bool i8 i16 i32 i64 unit unit_struct ignored_any }

    fn is_human_readable(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Serialize, de::IgnoredAny};

    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Shape {
        Plain,
        Wrapped(Option<i32>),
        Pair(f32, String),
        Named { flags: [bool; 2], counts: BTreeMap<String, u64> },
    }

    fn written(value: &impl Serialize) -> Vec<u8> {
        let mut bytes = Vec::new();
        ciborium::into_writer(value, &mut bytes).unwrap();
        bytes
    }

    #[test]
    fn it_reads_what_ciborium_writes_and_refuses_every_shorter_part() {
        let counts = [0, 23, 24, 256, 65_536, u64::MAX].map(|count| (format!("é{count}"), count)).into();
        let named = Shape::Named { flags: [true, false], counts };
        let all =
            vec![Shape::Plain, Shape::Wrapped(None), Shape::Wrapped(Some(-300)), Shape::Pair(0.1, "".into()), named];
        let bytes = written(&all);
        assert_eq!(read::<Vec<Shape>>(&bytes).unwrap(), all);
        assert!((0..bytes.len()).all(|end| read::<Vec<Shape>>(&bytes[..end]).is_err()));
    }

    #[test]
    fn every_short_float_is_read_as_ciborium_reads_it() {
        for [high, low] in (0..=u16::MAX).map(u16::to_be_bytes) {
            let bytes = [0xf9, high, low];
            let (ours, theirs): (f64, f64) = (read(&bytes).unwrap(), ciborium::from_reader(&bytes[..]).unwrap());
            assert!(ours.to_bits() == theirs.to_bits() || ours.is_nan() && theirs.is_nan(), "{ours} {theirs}");
        }
    }

    #[test]
    fn a_list_needs_no_length_but_must_end_and_not_nest_for_ever() {
        assert_eq!(read::<(u8, u8)>(&[0x9f, 1, 2, END]).unwrap(), (1, 2));
        assert!(read::<(u8, u8)>(&[0x83, 1, 2, 3]).is_err() && read::<Vec<u8>>(&[0x9f, 1]).is_err());
        assert!(read::<IgnoredAny>(&[0x81, 0x81, 0]).is_ok() && read::<IgnoredAny>(&vec![0x81; 1 << 20]).is_err());
    }
}
