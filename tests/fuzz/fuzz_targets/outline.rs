#![no_main]

use gardariki_core::outline;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(rings) = outline::read(bytes, 1.0, 0.005)
        && let Ok(body) = outline::decompose(&rings, &Default::default())
    {
        assert!(body.pieces.iter().flatten().all(|corner| corner.is_finite()));
        outline::picture(&rings, &body);
    }
});
