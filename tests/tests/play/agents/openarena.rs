//! A sample of the real maps. `cargo bench --bench agents` runs them all.

use gardariki_core::scene::Source;

use super::journey::travel;

#[test]
#[ignore = "needs the OpenArena data"]
fn bots_go_from_spawn_to_spawn_by_pads_teleporters_doors_and_lifts() {
    for map in ["aggressor", "oa_dm1", "oa_dm4", "wrackdm17"] {
        let stage = Source::new(gardariki_tests::openarena(), Some(map)).open(&[]).unwrap();
        for pair in stage.spawns().windows(2) {
            travel(&stage, pair[0], pair[1].at).unwrap_or_else(|failure| panic!("{map}, {pair:?}: {failure}"));
        }
    }
}
