//! Goals, senses, crowds and determinism.

use gardariki_core::{
    agents::{Activity, Goal, Mind, MindSettings},
    bodies::Character,
    collision::Id,
    formats::GameFiles,
    glam::{Vec3, vec3},
    level::Spawn,
    scene::Stage,
    simulation::{Command, Event, Simulation},
};

use super::{yard, yard_text};

const SCREEN: &str = "(shape: Box(1, 4, 16), at: (0, 0, 0)),";

/// The yard, with a character named "it".
fn with_one(solids: &str, character: &str) -> (Simulation, Id) {
    let simulation = Simulation::new(&yard(solids, &format!(r#"characters: [(name: "it", {character})]"#)));
    let id = simulation.find("it").unwrap();
    (simulation, id)
}

fn place(simulation: &Simulation, id: Id) -> Vec3 {
    simulation.get::<Character>(id).unwrap().centre.with_y(0.0)
}

/// Each event of some seconds, with where its tick left `id`.
fn run(simulation: &mut Simulation, id: Id, seconds: u32) -> Vec<(Event, Vec3)> {
    let mut events = Vec::new();
    for _ in 0..seconds * 60 {
        simulation.step(&[]);
        events.extend(simulation.events().iter().map(|event| (event.clone(), place(simulation, id))));
    }
    events
}

fn arrivals(simulation: &mut Simulation, id: Id, seconds: u32) -> Vec<Vec3> {
    let events = run(simulation, id, seconds).into_iter();
    events.filter(|(event, _)| *event == Event::Arrived { id }).map(|(_, at)| at).collect()
}

#[test]
fn it_arrives_once_and_stays() {
    let (mut simulation, id) = with_one(SCREEN, "at: (8, 0, 1), mind: (goal: GoTo(-6.3, 2, 2.2))");
    assert_eq!(arrivals(&mut simulation, id, 15).len(), 1);
    assert!(place(&simulation, id).distance(vec3(-6.3, 0.0, 2.2)) < 0.3);
    assert_eq!(simulation.get::<Mind>(id).unwrap().activity(), Activity::Arrived);
}

#[test]
fn a_patrol_visits_its_points_in_turn_at_its_pace() {
    let points = [vec3(4.0, 0.0, 0.0), vec3(10.0, 0.0, 0.0), vec3(10.0, 0.0, 8.0)];
    let mind = "mind: (goal: Patrol([(4, 0, 0), (10, 0, 0), (10, 0, 8)]), pace: 0.4, wait: 1)";
    let (mut simulation, id) = with_one("", &format!("at: (4, 0, 0), {mind}"));
    let visits = arrivals(&mut simulation, id, 32);
    // A round is 24 m at 2 m/s, and three pauses.
    assert_eq!(visits.len(), 7, "{visits:?}");
    assert!(visits.iter().zip(points.iter().cycle()).all(|(visit, point)| visit.distance(*point) < 0.3), "{visits:?}");
}

#[test]
fn a_roamer_gets_to_every_quarter() {
    let (mut simulation, id) = with_one(SCREEN, "at: (8, 0, 1), mind: (goal: Roam)");
    let mut quarters: Vec<_> = arrivals(&mut simulation, id, 120).iter().map(|at| (at.x > 0.0, at.z > 0.0)).collect();
    quarters.sort_unstable();
    quarters.dedup();
    assert_eq!(quarters.len(), 4);
}

#[test]
fn a_follower_keeps_its_distance_wherever_the_other_goes() {
    let (mut simulation, id) = with_one(SCREEN, r#"at: (8, 0, 1), mind: (goal: Follow("player"), distance: 3)"#);
    for at in [vec3(-10.0, 0.0, 0.0), vec3(6.0, 0.0, -3.0)] {
        simulation.step(&[Command::Teleport { id: Simulation::PLAYER, to: Spawn::new(at, 0.0) }]);
        run(&mut simulation, id, 10);
        let distance = place(&simulation, id).distance(at);
        assert!((2.0..3.0).contains(&distance), "{distance}");
    }
}

#[test]
fn a_chaser_sees_only_what_is_in_front_near_and_in_the_open() {
    for (solids, yaw, sight, sees) in
        [("", 90, 30, true), ("", -90, 30, false), ("", 90, 10, false), (SCREEN, 90, 30, false)]
    {
        let mind = format!(r#"mind: (goal: Stay, on_sight: Chase("player"), sight: {sight})"#);
        let (mut simulation, id) = with_one(solids, &format!("at: (8, 0, 0), yaw: {yaw}, {mind}"));
        let saw =
            run(&mut simulation, id, 6).iter().any(|(event, _)| *event == Event::Saw { id, other: Simulation::PLAYER });
        let came = place(&simulation, id).distance(place(&simulation, Simulation::PLAYER)) < 2.1;
        assert_eq!((saw, came), (sees, sees), "yaw {yaw}, sight {sight}, {solids}");
    }
}

#[test]
fn one_who_flees_gets_far_away_and_calms_down() {
    let (mut simulation, id) =
        with_one("", r#"at: (-7, 0, 0), yaw: 90, mind: (goal: Stay, on_sight: Flee("player"), sight: 8)"#);
    run(&mut simulation, id, 10);
    assert!(place(&simulation, id).distance(place(&simulation, Simulation::PLAYER)) > 15.0);
    assert!(!simulation.get::<Mind>(id).unwrap().is_alert());
}

#[test]
fn two_who_meet_head_on_pass_without_touching() {
    let pair = r#"characters: [(name: "it", at: (0, 0, 9), mind: (goal: GoTo(0, 0, -9))), (at: (0, 0, -9), mind: (goal: GoTo(0, 0, 9)))]"#;
    let mut simulation = Simulation::new(&yard("", pair));
    let id = simulation.find("it").unwrap();
    let events: Vec<Event> = run(&mut simulation, id, 5).into_iter().map(|(event, _)| event).collect();
    assert_eq!(events.iter().filter(|event| matches!(event, Event::Arrived { .. })).count(), 2, "{events:?}");
    assert!(!events.iter().any(|event| matches!(event, Event::HitWall { .. })), "{events:?}");
}

#[test]
fn it_notices_a_new_obstacle_and_gets_round_it() {
    let (mut simulation, id) = with_one("", "at: (8, 0, 0), mind: (goal: GoTo(-6, 0, 0))");
    let solids = yard("(shape: Box(1, 3, 3)),", "").scene().solids[3..].to_vec();
    simulation.step(&[Command::AddSolid { solids, pose: Default::default() }]);
    assert_eq!(arrivals(&mut simulation, id, 30).len(), 1);
}

#[test]
fn a_run_goes_on_the_same_from_copies_of_its_minds_on_any_number_of_threads() {
    let stage = || yard(SCREEN, "bots: 20");
    let (mut left, mut right) = (Simulation::new(&stage()), Simulation::new(&stage()));
    right.set_threads(3);
    for tick in 0..900 {
        left.step(&[]);
        right.step(&[]);
        for mind in right.world_mut().query_mut::<&mut Mind>().into_iter().filter(|_| tick % 50 == 0) {
            *mind = serde_json::from_str(&serde_json::to_string(mind).unwrap()).unwrap();
        }
        assert_eq!(left.hash(), right.hash(), "diverged at tick {tick}");
    }
}

#[test]
fn senseless_minds_are_refused() {
    let mut simulation = Simulation::new(&yard("", ""));
    for goal in
        [Goal::GoTo(Vec3::NAN), Goal::Patrol([].into()), Goal::Follow(Id(99)), Goal::Follow(Simulation::PLAYER_CAMERA)]
    {
        let mind = Some(Box::new(MindSettings::new(goal)));
        assert!(simulation.apply(&Command::Mind { id: Simulation::PLAYER, mind }).is_err());
    }
    for (characters, cause) in [
        (r#"(mind: (goal: Follow("playr")))"#, r#"did you mean "player""#),
        ("(mind: (pace: 3))", "`pace` is 3"),
        ("(mind: (), wander: 1)", "both"),
        ("(mind: (on_sight: ChaseNearest([])))", "ChaseNearest"),
    ] {
        let text = yard_text("", &format!("characters: [{characters}]"));
        let error = Stage::from_ron("yard", text.as_bytes(), GameFiles::default()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
