//! How long a saved `.map` takes to be played, shown and lit, beside its compiled map.
//!
//! `cargo bench --bench editors`. It needs the OpenArena packages, and `openarena-oacmp1` unpacked: see docs/testing.md.

use std::time::Instant;

use gardariki_core::{formats::GameFiles, scene::Source, view::Visuals};
use gardariki_tests::{maps, openarena};

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

fn main() {
    println!("| Map | Played, s | Shown, s | Lit, s | Its .bsp shown, s |\n|---|---|---|---|---|");
    for name in GameFiles::open(maps::with_sources()).expect("the archive opens").maps() {
        let open = |map: &str| {
            let mut source = Source::new(maps::with_sources(), Some(map));
            source.assets.push(openarena());
            source.open(&[]).expect("the map opens")
        };
        let (stage, played) = timed(|| open(&format!("sources/maps/{name}.map")));
        let shown = played + timed(|| Visuals::unlit(&stage, &|_, _| ())).1;
        let lit = shown + timed(|| Visuals::load(&stage, &|_, _| ())).1;
        let compiled = timed(|| Visuals::load(&open(&name), &|_, _| ())).1;
        println!("| `{name}` | {played:.2} | {shown:.2} | {lit:.2} | {compiled:.2} |");
    }
}
