#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = gardariki_fuzz::exercise::md3(bytes));
