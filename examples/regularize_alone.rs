//! The regulariser beside another learner: it needs only nalgebra matrices.
//!
//!     cargo run --release --example regularize_alone

use dtw_lmnn_regularize::{EffectiveDims, Error, Scatter, nalgebra::DMatrix, relevance};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// Fits `|l · d| = 1` for pairs of different classes by gradient descent, from a random start. Like most learners, it
/// leaves whatever the data cannot see as it began.
fn learn(differences: &DMatrix<f64>, rng: &mut Xoshiro256PlusPlus) -> DMatrix<f64> {
    let mut l = DMatrix::from_fn(1, differences.nrows(), |_, _| rng.random_range(-3.0..3.0));
    for _ in 0..2000 {
        l -= (&l * differences).add_scalar(-1.0) * differences.transpose() * (0.3 / differences.ncols() as f64);
    }
    l
}

fn main() -> Result<(), Error> {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    // Only the first feature tells the classes apart. The second is noise, and the third a copy of it.
    let mut differences = DMatrix::from_fn(3, 200, |_, _| rng.random_range(-1.0..1.0));
    differences.row_mut(0).apply(|value| *value = 1.0 + 0.1 * *value);
    differences.set_row(2, &differences.row(1).into_owned());

    let scatter = Scatter::from_vectors(3, differences.as_slice().chunks(3))?;
    let projector = scatter.projector(EffectiveDims::All)?;
    println!("C has the eigenvalues {:.1?}", scatter.spectrum()?.eigenvalues());
    for run in 1..=3 {
        let l = learn(&differences, rng);
        let regularized = projector.apply(&l)?;
        let same = scatter.equivalent(&l, &regularized, 1e-9)?;
        println!("Run {run}: {:.2?} becomes {:.2?}; same distances: {same}", relevance(&l), relevance(&regularized));
    }
    Ok(())
}
