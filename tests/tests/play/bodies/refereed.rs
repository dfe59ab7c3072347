//! Our collision and characters, judged by ioquake3. `MAPS=all` runs them on every map.

use std::process::Command;

use gardariki_tests::{
    binary,
    maps::{self, json_lines, output_of, referee},
    openarena,
};

#[test]
#[ignore = "needs the OpenArena maps"]
fn every_map_loads() {
    let all = maps::all();
    assert_eq!(all.len(), 72);
    for map in all {
        let stage = maps::stage(&map);
        assert!(stage.level().solids().convexes().len() > 10 && stage.level().leaves().len() > 10, "{map}");
    }
}

#[test]
#[ignore = "needs the OpenArena maps and ioquake3-server"]
fn sweeps_agree_with_the_engine() {
    let (mut through_curves, mut ours, mut engines) = (0, 0, 0);
    for map in maps::chosen(&["oa_dm1", "oa_dm4", "am_thornish", "wrackdm17", "kaos2"]) {
        for counts in json_lines(&referee("compare", &map, &["--count", "6000"], b"")) {
            println!("{map} {counts}");
            let count = |key: &str| counts[key].as_u64().unwrap();
            assert_eq!((count("through"), count("early")), (0, 0), "{map}");
            through_curves += count("through_curve");
            (ours, engines) = (ours + count("curve_hits"), engines + count("engine_curve_hits"));
        }
    }
    println!("curve hits: {ours} ours, {engines} the engine's, {through_curves} through");
    assert!(100 * through_curves <= engines && (9 * engines..=15 * engines).contains(&(10 * ours)));
}

#[test]
#[ignore = "needs the OpenArena maps and ioquake3-server"]
fn wanderers_are_never_in_a_brush() {
    for map in maps::chosen(&["oa_dm1", "am_thornish", "delta"]) {
        let mut run = Command::new(binary("gardariki"));
        run.arg("run").arg(openarena()).args(["--map", &map, "--wander", "50", "--ticks", "1200", "--trace"]);
        let counts = json_lines(&referee("audit", &map, &[], output_of(&mut run, b"").as_bytes())).remove(0);
        println!("{map} {counts}");
        let count = |key: &str| counts[key].as_u64().unwrap();
        assert_eq!((count("inside"), count("tunnelled"), count("clipped")), (0, 0, 0), "{map}");
        assert!(count("metres_walked") > 2000, "{map}");
    }
}
