//! Holds the window against the game itself: its pictures, its frame rate, and the wait for the first frame.
//!
//!     cargo bench --bench window [-- PART... MAP...]
//!
//! The parts are `pictures`, `shot` (the same test of `gardariki shot`) and `speed`; with none, `pictures` and `speed`.
//! Naming maps replaces the usual ten, and `all` takes the first spawn point of every map.

mod game;
mod pictures;
mod speed;

use std::process::ExitCode;

use gardariki_core::formats::GameFiles;
use gardariki_tests::{Xvfb, openarena};

/// Dark and bright, indoors and out, with lava, water, clouds, sky boxes, curves, and the largest file.
#[rustfmt::skip]
const VARIED_MAPS: [&str; 10] = [
    "oa_dm1", "ctf_compromise", "oa_thor", "islandctf", "wrackdm17",
    "am_lavaarena", "oasago2", "hydronex2", "kaos2", "oa_shine",
];

fn main() -> ExitCode {
    let files = GameFiles::open(openarena()).expect("OpenArena's files open");
    let words = std::env::args().skip(1).filter(|word| !word.starts_with('-'));
    let (parts, mut maps): (Vec<_>, Vec<_>) =
        words.partition(|word| ["pictures", "shot", "speed"].contains(&word.as_str()));
    let wanted = |part: &str| parts.iter().any(|word| word == part) || (parts.is_empty() && part != "shot");
    let mut spawns = 3;
    if maps.is_empty() {
        maps = VARIED_MAPS.map(String::from).to_vec();
    } else if maps == ["all"] {
        (maps, spawns) = (files.maps(), 1);
    }
    let views =
        |maps: &[String], spawns| -> Vec<_> { maps.iter().flat_map(|map| game::views(&files, map, spawns)).collect() };

    let display = Xvfb::start(1024, 768);
    if wanted("pictures") {
        pictures::compare(&display, &views(&maps, spawns), "gardariki-demo", &["--screenshot"]);
    }
    if wanted("shot") {
        pictures::compare(&display, &views(&maps, spawns), "gardariki", &["shot", "--out"]);
    }
    let slower = wanted("speed") && !speed::compare(&display, &views(&maps[..maps.len().min(5)], 1));
    if slower { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
