//! Changes one value in a tree of CBOR or JSON. Changing bytes blindly would nearly always break the syntax instead.

use ciborium::Value;
use libfuzzer_sys::fuzzer_mutate;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Random};

use crate::models::CHECKSUM_BYTES;

/// The magic and the version.
const HEAD_BYTES: usize = 12;
const INTEGERS: [u64; 10] = [0, 1, 2, 3, 4, 255, 4096, 1_000_000, 1 << 32, u64::MAX];
const FLOATS: [f64; 12] = [0.0, -1.0, 0.5, 1.0, 1e-6, 1e6, 1e-300, 5e-324, 1e300, f64::MAX, f64::INFINITY, f64::NAN];

/// A mutator for model files. Those of format 1 are not CBOR, and are left to libFuzzer.
pub fn mutate_model(bytes: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    rewrite(bytes, size, most, seed, |old, random| {
        let (head, body) = old.split_at_checked(HEAD_BYTES)?;
        let (mut tree, mut new) = (ciborium::from_reader(body).ok().filter(Value::is_map)?, head.to_vec());
        change(&mut tree, random);
        ciborium::into_writer(&tree, &mut new).ok()?;
        new.extend([0; CHECKSUM_BYTES]);
        Some(new)
    })
}

/// A mutator for JSON.
pub fn mutate_json(bytes: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    rewrite(bytes, size, most, seed, |old, random| {
        let mut tree = serde_json::from_slice(old).ok()?;
        change(&mut tree, random);
        serde_json::to_vec(&tree).ok()
    })
}

/// Uses `edit` seven times in eight, if it can be used, and else libFuzzer's own mutations.
fn rewrite(
    bytes: &mut [u8],
    size: usize,
    most: usize,
    seed: u32,
    edit: impl FnOnce(&[u8], &mut Random) -> Option<Vec<u8>>,
) -> usize {
    let mut random = Random::seed_from_u64(seed.into());
    match random.random_ratio(7, 8).then(|| edit(&bytes[..size], &mut random)).flatten() {
        Some(new) if new.len() <= most => {
            bytes[..new.len()].copy_from_slice(&new);
            new.len()
        }
        _ => fuzzer_mutate(bytes, size, most),
    }
}

/// Walks down from the root, so that a long array is no likelier to be changed than a lone number beside it.
fn change(value: &mut Value, random: &mut Random) {
    let stops_here = random.random_ratio(1, 8);
    match value {
        Value::Map(fields) if !fields.is_empty() => {
            // Fields that are trees hold more to change, and get a second chance.
            let [first, second] = [(); 2].map(|()| random.random_range(0..fields.len()));
            let at = if fields[first].1.is_map() || fields[first].1.is_array() { first } else { second };
            if stops_here && random.random_ratio(1, 4) {
                fields[at].1 = Value::Null;
            } else {
                change(&mut fields[at].1, random);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            let [at, other] = [(); 2].map(|()| random.random_range(0..items.len()));
            match random.random_range(0..12) {
                0 => items.truncate(at),
                1 => drop(items.remove(at)),
                2 => items.insert(at, items[other].clone()),
                3 => items[at] = items[other].clone(),
                _ => change(&mut items[at], random),
            }
        }
        Value::Bytes(bytes) if bytes.len() >= 8 && random.random() => {
            // Arrays of f64, and the states that end in them, are aligned from their ends.
            let end = bytes.len() - 8 * random.random_range(0..bytes.len() / 8);
            if stops_here {
                bytes.truncate(end - 8);
            } else {
                bytes[end - 8..end].copy_from_slice(&pick(&FLOATS, random).to_le_bytes());
            }
        }
        Value::Bytes(bytes) => change_bytes(bytes),
        Value::Text(text) => {
            let mut bytes = text.clone().into_bytes();
            change_bytes(&mut bytes);
            *text = String::from_utf8_lossy(&bytes).into();
        }
        Value::Bool(flag) => *flag = !*flag,
        Value::Integer(_) if random.random() => *value = random.random_range(0..24).into(),
        Value::Float(_) => *value = pick(&FLOATS, random).into(),
        Value::Null if random.random() => *value = pick(&FLOATS, random).into(),
        _ => *value = pick(&INTEGERS, random).into(),
    }
}

fn change_bytes(bytes: &mut Vec<u8>) {
    let size = bytes.len();
    bytes.resize(size + 16, 0);
    let size = fuzzer_mutate(bytes, size, size + 16);
    bytes.truncate(size);
}

fn pick<T: Copy>(all: &[T], random: &mut Random) -> T {
    all[random.random_range(0..all.len())]
}
