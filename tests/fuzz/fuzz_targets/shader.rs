#![no_main]

#[allow(dead_code, reason = "the other targets use the rest")]
#[path = "../../tests/maps/exercise.rs"]
mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = exercise::shader(bytes));
