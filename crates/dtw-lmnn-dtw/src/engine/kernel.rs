//! The recurrence, written once for every vector type, cost and coupling.
//!
//! ```text
//!              j − 1      j
//!     i − 1   diagonal    up        sum(i, j) = cost(i, j) + min(diagonal, left, up)
//!     i       left        sum
//! ```
//!
//! Each lane holds a problem of its own. A sweep carries a strip of `R` rows across the columns in registers, so memory
//! sees only the strip's bottom line, and the processor overlaps neighbouring columns to hide the chain through `up`.
//! A row carries only min(diagonal, left), which takes one register and no moves.

use fearless_simd::prelude::*;

use super::trace::Step;

/// `R` rows on their way across the matrix.
pub(super) struct Strip<'a, V, const R: usize> {
    /// The rows' values, for each channel.
    pub rows: &'a [[V; R]],
    /// For each row, min(diagonal, left) of the next column.
    pub behind: [V; R],
    /// For each row, `left` less `diagonal` as bits. Kept if `TRACED`.
    pub leans: [V; R],
    /// As bits, 1 in the lanes where `up` wins a tie with `left`, and 0 elsewhere.
    pub bias: V,
}

/// The columns of one sweep.
pub(super) struct Stretch<'a, V> {
    /// The columns' values: columns × channels.
    pub columns: &'a [V],
    /// The sums above the strip, which become the sums of its last row.
    pub line: &'a mut [V],
    /// For each diagonal that the sweep meets, zero inside a lane's band and infinity outside. Read if `WALLED`.
    pub walls: &'a [V],
    /// Where each cell's sum came from: columns × `R`. Written if `TRACED`.
    pub steps: &'a mut [Step],
}

pub(super) type Sweep<S, V, const R: usize> = fn(S, &mut Strip<'_, V, R>, Stretch<'_, V>);

/// The sweep inside the band, and the one that checks walls.
pub(super) fn sweeps<S: Simd, V: SimdFloat<S>, const R: usize, const SQUARED: bool>(
    joint: bool,
    traced: bool,
) -> [Sweep<S, V, R>; 2] {
    match (joint, traced) {
        (_, true) => [sweep::<S, V, R, SQUARED, true, true, false>, sweep::<S, V, R, SQUARED, true, true, true>],
        (true, _) => [sweep::<S, V, R, SQUARED, true, false, false>, sweep::<S, V, R, SQUARED, true, false, true>],
        _ => [sweep::<S, V, R, SQUARED, false, false, false>, sweep::<S, V, R, SQUARED, false, false, true>],
    }
}

fn sweep<
    S: Simd,
    V: SimdFloat<S>,
    const R: usize,
    const SQUARED: bool,
    const JOINT: bool,
    const TRACED: bool,
    const WALLED: bool,
>(
    simd: S,
    strip: &mut Strip<'_, V, R>,
    stretch: Stretch<'_, V>,
) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let Strip { rows, mut behind, mut leans, bias } = *strip;
            let Stretch { columns, line, walls, steps } = stretch;
            let (first, channels) = (&rows[0], if JOINT { rows.len() } else { 1 });
            for (j, (top, column)) in line.iter_mut().zip(columns.chunks_exact(channels)).enumerate() {
                let mut costs = [V::splat(simd, Default::default()); R];
                if WALLED {
                    costs.copy_from_slice(&walls[j..][..R]);
                    costs.reverse();
                }
                if JOINT {
                    for (&y, xs) in column.iter().zip(rows) {
                        for r in 0..R {
                            costs[r] = plus_cost::<S, V, SQUARED>(costs[r], y - xs[r]);
                        }
                    }
                }
                let (mut up, steps) = (*top, if TRACED { &mut steps[j * R..][..R] } else { &mut [] });
                for r in 0..R {
                    let best = behind[r].min(up);
                    let sum = match (JOINT, WALLED) {
                        (true, _) => best + costs[r],
                        // The wall goes into the difference, off the chain through `up`.
                        (false, true) => plus_cost::<S, V, SQUARED>(best, column[0] - first[r] + costs[r]),
                        (false, false) => plus_cost::<S, V, SQUARED>(best, column[0] - first[r]),
                    };
                    if TRACED {
                        // Sums are never negative, so their bits order as they do, and a tie is one step from a win.
                        let lead = up.to_bits() - behind[r].to_bits();
                        let straight = negative::<S, V>(lead | leans[r].to_bits());
                        steps[r] = Step { straight, up: negative::<S, V>(lead - bias.to_bits()) };
                        leans[r] = V::from_bits(sum.to_bits() - up.to_bits());
                    }
                    (behind[r], up) = (least::<S, V>(up, sum), sum);
                }
                *top = up;
            }
            (strip.behind, strip.leans) = (behind, leans);
        },
    );
}

#[inline(always)]
fn plus_cost<S: Simd, V: SimdFloat<S>, const SQUARED: bool>(sum: V, difference: V) -> V {
    if SQUARED { difference.mul_add(difference, sum) } else { sum + difference.abs() }
}

/// The lanes whose top bit is set.
#[inline(always)]
fn negative<S: Simd, V: SimdFloat<S>>(bits: V::Bits) -> u16 {
    V::from_bits(bits).is_sign_negative().to_bitmask() as u16
}

/// The lesser of two sums, whose bits order as they do. AVX-512 has an integer minimum for every width, and some
/// processors run it on units that floats leave idle.
#[inline(always)]
fn least<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    if const { S::f64s::LEN == 8 } { V::from_bits(a.to_bits().min(b.to_bits())) } else { a.min(b) }
}
