#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| dtw_lmnn_fuzz::xlsx(bytes));
