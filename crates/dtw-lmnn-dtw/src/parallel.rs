//! Rayon's iterators; or in WebAssembly or without the feature `parallel`, plain ones under the same names.

#[cfg(all(feature = "parallel", not(target_family = "wasm")))]
pub(crate) use rayon::{current_num_threads, prelude::*};
#[cfg(not(all(feature = "parallel", not(target_family = "wasm"))))]
pub(crate) use serial::*;

#[cfg(not(all(feature = "parallel", not(target_family = "wasm"))))]
mod serial {
    pub(crate) fn current_num_threads() -> usize {
        1
    }

    pub(crate) trait Serial: IntoIterator + Sized {
        fn into_par_iter(self) -> Self::IntoIter {
            self.into_iter()
        }

        fn with_min_len(self, _: usize) -> Self {
            self
        }

        fn with_max_len(self, _: usize) -> Self {
            self
        }

        fn map_init<S, T>(
            self,
            init: impl Fn() -> S,
            each: impl Fn(&mut S, Self::Item) -> T,
        ) -> impl Iterator<Item = T> {
            self.into_iter().scan(init(), move |scratch, item| Some(each(scratch, item)))
        }
    }

    pub(crate) trait SerialSlice<T>: AsMut<[T]> {
        fn par_chunks_mut(&mut self, len: usize) -> std::slice::ChunksMut<'_, T> {
            self.as_mut().chunks_mut(len)
        }
    }

    impl<I: IntoIterator> Serial for I {}
    impl<T> SerialSlice<T> for [T] {}
}
