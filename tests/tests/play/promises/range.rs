use gardariki_core::{bodies::Intent, simulation::Event};

use super::{PLAYER, player, press, run, start};

fn stairs(far: f32, hull: &str) -> String {
    format!(
        "spawns: [(at: ({far}, 0, {far}))], player: (settings: (hull: {hull})), solids: [
        (shape: Box(60, 1, 60), at: ({far}, -1, {far})), (shape: Stairs(size: (20, 1, 2)), at: ({far}, 0, {})),
        (shape: Box(40, 1, 20), at: ({far}, 0, {}))]",
        far - 1.31,
        far - 12.31
    )
}

#[test]
fn stairs_are_climbed_from_rest_at_the_edge_of_the_range() {
    for (rate, least) in [(10.0, 16_000.0), (60.0, 16_000.0), (240.0, 4000.0), (1000.0, 1000.0), (10_000.0, 100.0)] {
        for hull in ["Capsule", "Box"] {
            let mut simulation = start(rate, &stairs(least, hull));
            assert!(simulation.range() > least);
            run(&mut simulation, 0.1);
            press(&mut simulation, Intent::moving(1.0, 0.0));
            let events = run(&mut simulation, 0.8);
            assert!((player(&simulation).y - 1.9).abs() < 0.01, "{hull} at {rate} Hz: {}", player(&simulation));
            assert!(!events.iter().any(|event| matches!(event, Event::OutOfRange { .. })));
        }
    }
}

#[test]
fn beyond_it_the_cause_and_the_cure_are_told() {
    for (rate, far, cure) in [(60.0, 70_000.0, "nearer to the origin"), (240.0, 9000.0, "lower the tick rate")] {
        let mut simulation = start(rate, &stairs(far, "Capsule"));
        simulation.step(&[]);
        let warning = simulation.range_warning().unwrap();
        assert!(warning.contains("too coarse") && warning.ends_with(cure), "{warning}");
        let told = Event::OutOfRange { id: PLAYER, range: simulation.range() };
        assert_eq!(run(&mut simulation, 2.5).iter().filter(|&event| *event == told).count(), 2);
    }
}
