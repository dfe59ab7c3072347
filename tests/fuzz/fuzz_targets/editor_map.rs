#![no_main]

mod support;

use gardariki_core::{formats::GameFiles, scene::Stage, simulation::Simulation, view::Visuals};

const SEED: &str = r#"{
"classname" "worldspawn"
"wad" "a.wad"
{
( 0 0 0 ) ( 0 1 0 ) ( 0 0 1 ) a 0 0 0 1 1
( 0 0 0 ) ( 0 0 1 ) ( 1 0 0 ) *a [ 1 0 0 0 ] [ 0 1 0 0 ] 0 1 1
( 0 0 0 ) ( 1 0 0 ) ( 0 1 0 ) sky 0 0 0 1 1 0 1 99
( 64 0 0 ) ( 0 0 64 ) ( 0 64 0 ) {a 0 0 0 1 1
}
}
{
"classname" "func_door_rotating"
{
patchDef2 { a ( 3 3 0 0 0 ) (
( ( 0 0 0 0 0 ) ( 0 9 0 0 1 ) ( 0 99 0 0 2 ) )
( ( 9 0 9 1 0 ) ( 9 9 9 1 1 ) ( 9 99 9 1 2 ) )
( ( 99 0 0 2 0 ) ( 99 9 0 2 1 ) ( 99 99 0 2 2 ) ) ) }
}
}
{ "classname" "light" "origin" "50 50 50" }
"#;

libfuzzer_sys::fuzz_target!(
    init: support::write_seeds([SEED].into_iter().map(Vec::from)),
    |bytes: &[u8]| {
        // What follows a zero is its WAD.
        let (map, wad) = bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
        let files = GameFiles::in_memory([("a.map", map), ("a.wad", wad.get(1..).unwrap_or_default())]);
        if let Ok(stage) = Stage::from_ron("a", br#"(map: "a.map")"#, files) {
            Simulation::new(&stage).step(&[]);
            Visuals::load(&stage, &|_, _| ());
        }
    }
);
