//! Rayon's iterators; or in WebAssembly or without the feature `parallel`, plain ones under the same names.
//!
//! A crate that a predictor needs imports `parallel::*` in place of rayon's prelude, and so builds without threads.

#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
pub use rayon::{current_num_threads, prelude::*};
#[cfg(not(all(feature = "parallel", not(target_family = "wasm"))))]
pub use serial::*;

#[cfg(not(all(feature = "parallel", not(target_family = "wasm"))))]
#[expect(missing_docs, reason = "each item stands in for rayon's of the same name")]
mod serial {
    use std::{iter::FlatMap, slice};

    pub fn current_num_threads() -> usize {
        1
    }

    pub trait IntoParallelIterator: IntoIterator + Sized {
        fn into_par_iter(self) -> Self::IntoIter {
            self.into_iter()
        }
    }

    pub trait ParallelIterator: Iterator + Sized {
        fn with_min_len(self, _: usize) -> Self {
            self
        }

        fn par_bridge(self) -> Self {
            self
        }

        fn flat_map_iter<U: IntoIterator, F: FnMut(Self::Item) -> U>(self, each: F) -> FlatMap<Self, U, F> {
            self.flat_map(each)
        }
    }

    pub trait ParallelSlice<T>: AsRef<[T]> + AsMut<[T]> {
        fn par_iter(&self) -> slice::Iter<'_, T> {
            self.as_ref().iter()
        }

        fn par_chunks(&self, len: usize) -> slice::Chunks<'_, T> {
            self.as_ref().chunks(len)
        }

        fn par_chunks_mut(&mut self, len: usize) -> slice::ChunksMut<'_, T> {
            self.as_mut().chunks_mut(len)
        }
    }

    impl<I: IntoIterator> IntoParallelIterator for I {}
    impl<I: Iterator> ParallelIterator for I {}
    impl<T> ParallelSlice<T> for [T] {}
}
