#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    gardariki_fuzz::exercise::figure(bytes);
});
