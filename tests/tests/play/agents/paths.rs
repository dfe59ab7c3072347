//! Paths without a mind, from Rust and from `gardariki route`.

use std::{io::Write, process::Stdio};

use gardariki_core::{
    agents::Way,
    bodies::CharacterSettings,
    collision::{Layers, Query, Shape, Sweep},
    glam::{Vec3, vec3},
    math::Random,
};

use super::{yard, yard_text};

const SCREEN: &str = "(shape: Box(1, 4, 16)),";

#[test]
fn a_path_is_straight_in_the_open_and_taut_round_a_wall() {
    let mut routes = yard(SCREEN, "").routes(&CharacterSettings::modern());
    let open = routes.path([3.0, 0.0, -13.0], [12.3, 2.0, 11.0]).unwrap();
    assert!(open.corners.len() == 2 && (open.length - 25.74).abs() < 0.05, "{open:?}");
    let round = routes.path([6.0, 0.0, 1.0], [-6.0, 0.0, 1.0]).unwrap();
    assert!((19.0..20.2).contains(&round.length) && round.corners.iter().all(|it| it.way == Way::Walk), "{round:?}");
    assert!(!routes.reaches([6.0, 0.0, 1.0], [0.0, 4.0, 0.0]) && routes.reaches([0.0, 4.0, 0.0], [6.0, 0.0, 1.0]));
    assert_eq!(routes.path(Vec3::NAN, Vec3::ZERO), None);
}

#[test]
fn a_ledge_is_walked_onto_only_if_it_is_within_a_step_wherever_its_edge_lies() {
    let mut settings = CharacterSettings::modern();
    settings.jump_speed = 0.0;
    for (height, shift) in [0.38, 0.44, 0.55].into_iter().flat_map(|height| (0..16).map(move |shift| (height, shift))) {
        let ledge = format!("(shape: Box(4, {height}, 4), at: ({}, 0, 0)),", 0.04 * shift as f32);
        let reaches = yard(&ledge, "").routes(&settings).reaches([6.0, 0.0, 0.0], [0.0, height, 0.0]);
        assert_eq!(reaches, height < 0.4, "{ledge}");
    }
}

#[test]
fn no_path_among_random_walls_passes_through_one() {
    let mut random = Random::new(3);
    let mut wall = |_| {
        let [x, z, yaw] = [13.0, 13.0, 180.0].map(|most| random.between(-most, most));
        format!("(shape: Box({}, 3, 0.3), at: ({x}, 0, {z}), yaw: {yaw}),", random.between(0.3, 6.0))
    };
    let stage = yard(&(0..25).map(&mut wall).collect::<String>(), "");
    let (mut routes, slim) = (stage.routes(stage.usual_character()), Shape::Capsule { radius: 0.03, half_height: 0.7 });
    let start = routes.nearest([0.0, 0.0, 0.0], 3.0).unwrap();
    for seed in 0..150 {
        let [from, to] = [0, 1000].map(|more| routes.random_near(start, 25.0, seed + more).unwrap());
        let path = routes.path(from, to).unwrap();
        assert!(path.corners[0].at.distance(from) < 0.01 && path.corners.last().unwrap().at.distance(to) < 0.01);
        for ends in path.corners.windows(2) {
            let sweep =
                stage.level().solids().sweep(slim, ends[0].at + Vec3::Y, ends[1].at - ends[0].at, Layers::SOLID.into());
            assert_eq!(sweep, Sweep::Clear, "{path:?}");
        }
    }
}

#[test]
fn the_nearest_place_is_outside_a_wall_and_random_ones_are_within_reach() {
    let mut routes = yard("(shape: Box(1, 4, 30)),", "").routes(&CharacterSettings::modern());
    let nearest = routes.nearest([0.2, 0.5, 3.0], 2.0).unwrap();
    assert!((0.8..1.5).contains(&nearest.x) && nearest.y < 0.02, "{nearest}");
    assert_eq!(routes.nearest([5.0, 9.0, 3.0], 2.0), None);
    let middle = vec3(3.0, 0.0, 0.0);
    let places = Vec::from_iter((0..100).map(|seed| routes.random_near(middle, 6.0, seed).unwrap()));
    assert!(places.iter().all(|place| place.x > 0.7 && place.distance(middle) < 6.01));
    assert!(places.iter().any(|place| place.z > 4.0) && places.iter().any(|place| place.z < -4.0));
}

#[test]
fn the_route_command_answers_each_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("yard.ron"), yard_text(SCREEN, "")).unwrap();
    let ask = |input: &str| {
        let mut command = std::process::Command::new(gardariki_tests::binary("gardariki"));
        let command = command.current_dir(&folder).args(["route", "yard.ron"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let text = ask("3 0 0 6 0 4 # open\n\n3 0 0 0 4 0\n");
    let (first, rest) = text.strip_prefix("path ").unwrap().split_once('\n').unwrap();
    let numbers = Vec::from_iter(first.split(' ').map(|word| word.parse::<f32>().unwrap().round()));
    assert_eq!((&numbers[..], rest), (&[5.0, 3.0, 0.0, 0.0, 6.0, 0.0, 4.0][..], "none\n"));
    assert!(ask("1 2 3\n").contains("line 1: expected six numbers"));
}
