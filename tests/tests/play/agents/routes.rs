//! Each way of travelling, in a yard whose far side can be reached in no other way.

use gardariki_core::{
    agents::Way,
    glam::{Vec3, vec3},
    scene::Stage,
};

use super::{Play, journey::travel, yard};

/// Fills the yard from X = 5 onwards.
fn terrace(height: f32) -> String {
    format!("(shape: Box(10, {height}, 30), at: (10, 0, 0)),")
}

/// Across the yard at X = 0, with a gap 2 m wide in the middle and `lintel` metres high.
fn wall(lintel: f32) -> String {
    format!(
        "(shape: Box(1, 8, 14), at: (0, 0, -8), copies: 2, spacing: (0, 0, 16)),
         (shape: Box(1, 5, 2), at: (0, {lintel}, 0)),"
    )
}

#[track_caller]
fn arrives(stage: &Stage, goal: Vec3, by: Way) {
    let body = stage.scene().player.settings.settings(stage.usual_character());
    let path = stage.routes(&body).path(stage.spawns()[0].at, goal).expect("a path");
    assert!(path.corners.iter().any(|corner| corner.way == by), "no {by:?} in {path:?}");
    let seconds = travel(stage, stage.spawns()[0], goal).unwrap_or_else(|failure| panic!("{failure}"));
    assert!(seconds < 25.0, "it took {seconds} s");
}

#[track_caller]
fn has_no_route(stage: &Stage, goal: Vec3) {
    let failure = travel(stage, stage.spawns()[0], goal).unwrap_err();
    assert!(failure.ends_with("NoRoute"), "{failure}");
}

#[test]
fn it_finds_the_stairs() {
    let stairs = "(shape: Box(10, 3, 10), at: (10, 0, -10)), (shape: Stairs(size: (2, 3, 6)), at: (10, 0, -2)),";
    arrives(&yard(stairs, ""), vec3(8.0, 3.0, -12.0), Way::Walk);
}

#[test]
fn it_jumps_onto_a_low_ledge_but_knows_a_high_one_is_out_of_reach() {
    arrives(&yard(&terrace(0.9), ""), vec3(10.0, 0.9, 0.0), Way::Jump);
    has_no_route(&yard(&terrace(2.0), ""), vec3(10.0, 2.0, 0.0));
}

#[test]
fn it_jumps_a_deadly_strip_and_goes_round_a_wide_one() {
    let hurt = |size: &str| format!("triggers: [(size: {size}, effect: Hurt(1000))]");
    arrives(&yard("", &hurt("(0.8, 0.1, 30)")), vec3(10.0, 0.0, 0.0), Way::Jump);
    arrives(&yard("", &hurt("(8, 3, 24)")), vec3(10.0, 0.0, 0.0), Way::Walk);
    has_no_route(&yard("", &hurt("(8, 3, 30)")), vec3(10.0, 0.0, 0.0));
}

#[test]
fn it_goes_round_lava() {
    let lava = r#"(shape: Box(8, 1.5, 24), layers: ["lava"]),"#;
    arrives(&yard(lava, ""), vec3(10.0, 0.0, 0.0), Way::Walk);
}

#[test]
fn it_drops_off_a_tower() {
    let stage = yard("(shape: Box(4, 6, 4), at: (0, 0, 0)),", "characters: [(at: (0, 6, 0))]");
    let mut top = stage.spawns()[0];
    top.at = vec3(1.0, 6.0, 1.0);
    assert!(travel(&stage, top, vec3(10.0, 0.0, 0.0)).unwrap() < 6.0);
}

#[test]
fn it_crouches_under_a_low_lintel() {
    arrives(&yard(&wall(1.3), ""), vec3(10.0, 0.0, 5.0), Way::Crouch);
}

#[test]
fn it_swims_up_to_a_bank_and_climbs_out() {
    let water = r#"(shape: Box(10, 3.7, 30), at: (0, 0, 0), layers: ["water"]),"#;
    arrives(&yard(&(terrace(4.0) + water), ""), vec3(10.0, 4.0, 0.0), Way::Swim);
}

fn door(starts: &str) -> String {
    format!(
        r#"(name: "door", solids: [(shape: Box(0.3, 3, 2))], motion: Slide(travel: (0, 2.9, 0), wait: 8), starts: {starts})"#
    )
}

#[test]
fn it_waits_for_a_door_but_not_for_one_that_never_opens() {
    let goal = vec3(10.0, 0.0, 5.0);
    arrives(&yard(&wall(3.0), &format!("movers: [{}]", door("WhenNear(1)"))), goal, Way::Walk);
    has_no_route(&yard(&wall(3.0), &format!("movers: [{}]", door("WhenFired"))), goal);
}

#[test]
fn it_presses_the_button_that_opens_a_gate() {
    let button = r#"(at: (-0.6, 1, 9), solids: [(shape: Box(0.2, 0.5, 0.5))], motion: Slide(travel: (0.1, 0, 0)),
                     starts: WhenTouched, targets: ["door"])"#;
    arrives(&yard(&wall(3.0), &format!("movers: [{}, {button}]", door("WhenFired"))), vec3(10.0, 0.0, 5.0), Way::Walk);
}

#[test]
fn it_rides_a_lift_and_a_platform_that_runs_by_itself() {
    for motion in [
        "Slide(travel: (0, 4.8, 0)), starts: WhenRidden",
        "Path(stops: [(at: (0, 0, 0), wait: 2), (at: (0, 4.8, 0), wait: 2)])",
    ] {
        let lift = format!("movers: [(at: (3.5, 0, 6), solids: [(shape: Box(3, 0.2, 3))], motion: {motion})]");
        arrives(&yard(&terrace(5.0), &lift), vec3(10.0, 5.0, 0.0), Way::Ride);
    }
}

#[test]
fn it_takes_a_pad_and_steers_off_one_that_throws_straight_up() {
    for (x, apex) in [(-2.0, 4.0), (3.5, 3.5)] {
        let pad = format!("triggers: [(at: ({x}, 0, 8), size: (2, 0.3, 2), effect: Throw(to: [({apex}, 9, 8)]))]");
        arrives(&yard(&terrace(5.0), &pad), vec3(10.0, 5.0, 0.0), Way::Pad);
    }
}

#[test]
fn it_takes_a_teleporter() {
    let gate = "triggers: [(at: (-5, 0, 8), size: (1, 2, 1), effect: Teleport(to: [(at: (10, 5, -8))], speed: 3))]";
    arrives(&yard(&terrace(5.0), gate), vec3(10.0, 5.0, 0.0), Way::Teleport);
}

#[test]
fn routes_belong_to_a_body_size() {
    let stage = yard(&wall(3.0), "");
    let mut body = stage.usual_character().clone();
    assert!(stage.routes(&body).reaches([-9.0, 0.0, 5.0], [9.0, 0.0, 5.0]));
    body.width = 2.2;
    assert!(!stage.routes(&body).reaches([-9.0, 0.0, 5.0], [9.0, 0.0, 5.0]), "it is wider than the gap");
}

#[test]
fn it_finds_every_doorway_that_it_fits() {
    for (shift, yaw) in [(0.0, 0.0), (0.17, 0.0), (0.33, 0.0), (0.5, 0.0), (0.1, 20.0), (0.3, 45.0), (0.45, 33.0_f32)] {
        let (sin, cos) = yaw.to_radians().sin_cos();
        let half = |side: f32| {
            format!(
                "(shape: Box(0.4, 4, 30), at: ({}, 0, {}), yaw: {yaw}),",
                side * 15.38 * sin,
                side * 15.38 * cos + shift
            )
        };
        arrives(&yard(&(half(1.0) + &half(-1.0)), ""), vec3(10.0, 0.0, -2.0), Way::Walk);
    }
}

#[test]
fn it_crosses_a_bridge_of_slats() {
    let solids = "(shape: Box(8, 1, 8), at: (-10, -1, 0), copies: 2, spacing: (20, 0, 0)),
                  (shape: Box(0.3, 0.1, 2), at: (-5.7, -0.1, 0), copies: 24, spacing: (0.5, 0, 0))";
    let characters = "characters: [(at: (-9, 0, 1), mind: (goal: GoTo(10, 0, 0)))]";
    Play::new(&format!("(spawns: [(at: (-13, 0, 3))], solids: [{solids}], {characters})")).until_arrived(15, |_| {});
}

#[test]
fn it_climbs_a_ladder() {
    let ladder = "(shape: Box(0.2, 5, 1), at: (4.95, 0, 3), ladder: true),";
    arrives(&yard(&(terrace(5.0) + ladder), ""), vec3(10.0, 5.0, 0.0), Way::Climb);
}

#[test]
fn it_uses_the_moves_that_its_body_has() {
    let with = |settings: &str| format!("player: (settings: ({settings})),");
    arrives(&yard(&terrace(2.0), &with("mantle_height: 2.2")), vec3(10.0, 2.0, 0.0), Way::Climb);
    arrives(&yard(&terrace(2.0), &with("air_jumps: 1, jump_cut: 0.5")), vec3(10.0, 2.0, 0.0), Way::Jump);
    let pit = "triggers: [(size: (4.4, 0.1, 30), effect: Hurt(1000))]";
    has_no_route(&yard("", pit), vec3(10.0, 0.0, 0.0));
    for settings in ["air_jumps: 1", "dash_speed: 18"] {
        arrives(&yard("", &(with(settings) + pit)), vec3(10.0, 0.0, 0.0), Way::Jump);
    }
}

#[test]
fn it_goes_up_and_down_through_one_way_floors() {
    let sheets =
        r#"(shape: Box(30, 0.05, 30), at: (0, 0.85, 0), copies: 3, spacing: (0, 0.9, 0), layers: ["one_way"]),"#;
    arrives(&yard(sheets, ""), vec3(10.0, 2.7, 0.0), Way::Jump);
    let mut play = Play::new(&super::yard_text(sheets, "characters: [(at: (0, 2.7, 0), mind: (goal: GoTo(8, 0, 0)))]"));
    play.until_arrived(15, |_| {});
    assert!(play.feet()[0].y < 0.1);
}

#[test]
fn one_that_keeps_to_a_plane_jumps_along_it() {
    let side = "player: (at: (-10, 0, 0), settings: (plane_normal: (0, 0, 1)))";
    arrives(&yard("(shape: Box(1, 0.8, 3)),", side), vec3(10.0, 0.0, 0.0), Way::Jump);
}

#[test]
fn it_walks_round_a_planet_and_along_a_wall() {
    let point = |n: u32| {
        let (height, angle) = (1.0 - (n as f32 + 0.5) / 125.0, n as f32 * 2.4);
        let point = vec3(angle.cos(), 0.0, angle.sin()) * (1.0 - height * height).sqrt() + Vec3::Y * height;
        format!("{:?},", (point * 12.1).to_array()).replace('[', "(").replace(']', ")")
    };
    let planet = format!(
        "gravity: Towards(0, 0, 0), spawns: [(at: (0, 0, 12.2))],
         solids: [(shape: Hull([{}])), (shape: Box(26, 1, 8), at: (3, -0.5, 0))]",
        (0..250).map(point).collect::<String>()
    );
    let mut play = Play::new(&format!("({planet}, characters: [(at: (0, 12.2, 0), mind: (goal: GoTo(1, -12, 0)))])"));
    let path = play.simulation.routes(&Default::default()).path([0.0, 12.0, 0.0], [1.0, -12.0, 0.0]).unwrap();
    assert!((34.0..50.0).contains(&path.length), "{path:?}");
    play.until_arrived(20, |feet| assert!(feet[0].length() < 13.0));
    assert!(play.feet()[0].distance(vec3(1.0, -12.0, 0.0)) < 0.5);

    let sideways = "gravity: Along(1, 0, 0), characters: [(at: (15, 6, -10), mind: (goal: GoTo(15, 6, 10)))]";
    let mut play = Play::new(&super::yard_text("(shape: Box(4, 8, 1), at: (13, 2, 0)),", sideways));
    play.until_arrived(12, |_| {});
}

#[test]
fn bots_roam_all_round_the_built_in_planet_and_none_dies() {
    let stage = gardariki_core::scene::Source::new("planet", None).open(gardariki_scenes::ALL).unwrap();
    let mut play = Play::of(&stage.with_bots(8).unwrap());
    let mut lowest = 0.0_f32;
    for _ in 0..30 {
        play.run(60);
        lowest = play.feet().iter().fold(lowest, |lowest, feet| lowest.min(feet.y));
    }
    assert!(lowest < -10.0, "{lowest}");
}

#[test]
fn it_drops_into_a_shaft_that_is_little_wider_than_itself() {
    let shaft = "(shape: Box(17, 5, 30), at: (-6.5, 0, 0)), (shape: Box(11.9, 12, 30), at: (9.05, 0, 0)),";
    let stage = yard(shaft, "");
    let path = stage.routes(stage.usual_character()).path([-5.0, 5.0, 0.0], [2.55, 0.0, 0.0]).expect("a path");
    assert!(path.corners.iter().any(|corner| corner.way == Way::Drop), "{path:?}");
}

#[test]
fn it_does_not_wait_to_cross_by_a_lift_that_is_down() {
    // The lift's far stop would bridge a trench between two terraces. The other way is by their far end.
    let terraces = "(shape: Box(13, 3, 30), at: (-8.5, 0, 0), copies: 2, spacing: (17, 0, 0)),
                    (shape: Box(4, 3, 3), at: (0, 0, 13.5)),";
    let lift = "movers: [(solids: [(shape: Box(4, 0.2, 3))], motion: Slide(travel: (0, 2.8, 0)), starts: WhenRidden)]";
    let from = gardariki_core::level::Spawn::new(vec3(-6.0, 3.0, 0.0), 0.0);
    let seconds = travel(&yard(terraces, lift), from, vec3(6.0, 3.0, 0.0)).unwrap();
    assert!(seconds < 10.0, "it took {seconds} s");
}
