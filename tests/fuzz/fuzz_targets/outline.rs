#![no_main]

mod support;

use gardariki_core::outline;

const SEEDS: [&str; 4] = [
    "x,y\n0,0\n2,2\n2,0\n0,2\n\n0.1,1\n0.3,0.9\n0.3,1.1",
    "0 0\n2 0\n2 1\n1 1\n1 2\n0 2",
    r#"[[[0,0],[2,0],[2,1],[1,1]],[{"x":3,"y":0},{"x":4,"y":0},{"x":4,"y":1}]]"#,
    r#"<svg xmlns="http://www.w3.org/2000/svg"><path transform="scale(2)" d="M0 0C1 0 2 1 2 2A1 1 0 0 1 0 2z"/></svg>"#,
];

libfuzzer_sys::fuzz_target!(init: support::write_seeds(SEEDS.into_iter().map(Vec::from)), |bytes: &[u8]| {
    if let Ok(rings) = outline::read(bytes, 1.0, 0.005)
        && let Ok(body) = outline::decompose(&rings, &Default::default())
    {
        assert!(body.pieces.iter().flatten().all(|corner| corner.is_finite()));
        outline::picture(&rings, &body);
    }
});
