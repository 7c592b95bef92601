#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| dtw_lmnn_fuzz::params(bytes));
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    dtw_lmnn_fuzz::mutate_json(bytes, size, most, seed)
});
