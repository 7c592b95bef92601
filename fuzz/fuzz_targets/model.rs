#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| dtw_lmnn_fuzz::model(bytes));
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    dtw_lmnn_fuzz::mutate_model(bytes, size, most, seed)
});
