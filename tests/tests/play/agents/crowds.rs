//! Manners: passing, giving way, queueing and coming to rest.

use gardariki_core::{
    agents::Activity,
    bodies::Character,
    glam::Vec3,
    simulation::{Event, Simulation},
};

use super::{Play, yard_text};

/// Two from each end, who swap sides along Z.
fn swappers(apart: f32) -> String {
    let one = |x: f32, z: f32| format!("(at: ({x}, 0, {z}), mind: (goal: GoTo({x}, 0, {}))),", -z * 1.1);
    [(-apart, 8.0), (apart, 8.0), (-apart, -8.0), (apart, -8.0)].map(|(x, z)| one(x, z)).concat()
}

#[track_caller]
fn comes_to_rest(play: &mut Play, seconds: u32) {
    play.until_arrived(seconds, |_| {});
    play.run(90);
    let before = play.feet();
    let events = play.run(240);
    assert_eq!((play.feet(), &events[..]), (before, &[][..]));
}

#[test]
fn nobody_falls_off_a_bridge() {
    for width in [0.9, 1.5, 2.2] {
        let mut play = Play::new(&format!(
            "(spawns: [(at: (4, 0, 11.5))], characters: [{}],
              solids: [(shape: Box({width}, 1, 12), at: (0, -1, 0)), (shape: Box(9, 1, 6), at: (0, -1, -9), copies: 2, spacing: (0, 0, 18))])",
            swappers(0.75)
        ));
        play.until_arrived(25, |feet| assert!(feet.iter().all(|feet| feet.y > -0.1), "{width}: {feet:?}"));
    }
}

#[test]
fn they_give_way_in_a_corridor_with_no_room_to_pass() {
    for width in [0.8, 1.1, 1.3] {
        let walls = format!(
            "(shape: Box(15, 3, 12), at: ({}, 0, 0), copies: 2, spacing: ({}, 0, 0)),",
            -7.5 - width / 2.0,
            15.0 + width
        );
        let mut play =
            Play::new(&yard_text(&walls, &format!("player: (at: (9, 0, 12)), characters: [{}]", swappers(1.0))));
        play.until_arrived(20, |_| {});
    }
}

fn block(count: u32, mind: &str) -> String {
    let one =
        |n: u32| format!("(at: ({}, 0, {}), mind: ({mind})),", 4.0 + (n % 5) as f32 * 1.2, (n / 5) as f32 * 1.2 - 3.0);
    (0..count).map(one).collect()
}

#[test]
fn they_queue_at_a_doorway_and_spread_round_one_goal() {
    let wall = "(shape: Box(0.5, 4, 14.5), at: (0, 0, -7.85), copies: 2, spacing: (0, 0, 15.7)),";
    let mut play = Play::new(&yard_text(
        wall,
        &format!("player: (at: (12, 0, 12)), characters: [{}]", block(20, "goal: GoTo(-8, 0.5, 0)")),
    ));
    comes_to_rest(&mut play, 25);
    assert!(play.feet().iter().all(|feet| feet.distance(Vec3::X * -8.0) < 3.6), "{:?}", play.feet());
}

#[test]
fn thirty_followers_of_one_at_an_edge_all_come_to_rest_on_the_floor() {
    let mut play = Play::new(&format!(
        r#"(spawns: [(at: (-9, 0, 0))], solids: [(shape: Box(20, 1, 20), at: (0, -1, 0))], characters: [{}])"#,
        block(30, r#"goal: Follow("player")"#)
    ));
    comes_to_rest(&mut play, 20);
    assert!(play.feet().iter().all(|feet| feet.y > -0.05 && feet.distance(Vec3::X * -9.0) < 6.0), "{:?}", play.feet());
}

#[test]
fn one_who_rests_in_a_doorway_lets_another_by() {
    let wall = "(shape: Box(2, 4, 14.5), at: (0, 0, -7.75), copies: 2, spacing: (0, 0, 15.5)),";
    let pair =
        "characters: [(at: (9, 0, 0), mind: (goal: GoTo(-6, 0, 3))), (at: (0, 0, 0), mind: (goal: GoTo(0, 0, 0)))]";
    let mut play = Play::new(&yard_text(wall, pair));
    comes_to_rest(&mut play, 12);
    assert!(play.feet()[0].x < -5.0 && play.feet()[1].length() < 2.0, "{:?}", play.feet());
}

#[test]
fn it_chases_the_nearest_of_several() {
    let mind = r#"mind: (goal: Stay, on_sight: ChaseNearest(["player", "hare"]), fov: 360)"#;
    let mut play =
        Play::new(&yard_text("", &format!(r#"characters: [(at: (4, 0, 0), {mind}), (name: "hare", at: (9, 0, 9))]"#)));
    let (id, other) = (play.ids[0], play.simulation.find("hare").unwrap());
    assert!(play.run(240).contains(&Event::Saw { id, other }));
    assert!(play.feet()[0].distance(Vec3::new(9.0, 0.0, 9.0)) < 2.1);
    play.order(&format!("Remove(id: ({}))", other.0));
    assert!(play.run(360).contains(&Event::Saw { id, other: Simulation::PLAYER }));
    let player = play.simulation.get::<Character>(Simulation::PLAYER).unwrap().centre.with_y(0.0);
    assert!(play.feet()[0].distance(player) < 2.1 && play.mind(0).activity() == Activity::Arrived);
}
