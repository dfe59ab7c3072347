//! Each way of travelling, in a yard whose far side can be reached in no other way.

use gardariki_core::{
    agents::Way,
    glam::{Vec3, vec3},
    scene::Stage,
};

use super::{journey::travel, yard};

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
    assert!(stage.routes(stage.usual_character()).links().any(|(.., way)| way == by), "no {by:?} link");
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
fn routes_are_the_same_each_time_and_belong_to_a_body_size() {
    let (stage, again) = (yard(&wall(3.0), ""), yard(&wall(3.0), ""));
    let mut body = stage.usual_character().clone();
    assert!(stage.routes(&body) == again.routes(&body));
    assert!(stage.routes(&body).links().any(|(_, to, _)| to.x > 1.0));
    body.width = 2.2;
    assert!(stage.routes(&body).links().all(|(_, to, _)| to.x < 1.0), "it is wider than the gap");
}
