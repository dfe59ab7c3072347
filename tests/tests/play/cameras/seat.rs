//! What a person at a front-end gets for each key, on a hub that the test itself steps.

use gardariki_core::{
    bodies::{Character, Mode},
    cameras::{Camera, Clearance, Lag, Status},
    collision::Id,
    controls::{Action, Bindings, Key},
    glam::Vec3,
    link::{Changes, Hub, Role, Seat},
    simulation::{Command, Simulation},
    view::Viewer,
};

use super::world::{TICK, boom_length, yard};

struct Table {
    hub: Hub,
    simulation: Simulation,
    seat: Seat,
}

impl Table {
    fn new(role: Role) -> Self {
        let hub = Hub::new();
        let seat = Seat::new(hub.handle().client(), Bindings::default(), role);
        let mut table = Self { hub, simulation: Simulation::new(&yard()), seat };
        assert!(table.run(1).stage);
        table.run(10);
        table
    }

    fn run(&mut self, ticks: usize) -> Changes {
        let each = (0..ticks).map(|_| {
            self.hub.step(&mut self.simulation, &[]);
            self.seat.update(TICK, 1.5).unwrap()
        });
        each.last().unwrap()
    }

    /// Holds a key for some ticks, and lets things settle.
    fn hold(&mut self, letter: char, ticks: usize) {
        assert_eq!(self.seat.key(Key::Char(letter), true), None);
        self.run(ticks);
        self.seat.key(Key::Char(letter), false);
        self.run(60);
    }

    fn viewer(&self) -> &Viewer {
        self.seat.viewer().unwrap()
    }

    fn player(&self) -> Character {
        self.simulation.get(Simulation::PLAYER).unwrap()
    }

    fn camera(&self) -> Camera {
        self.simulation.get(Simulation::PLAYER_CAMERA).unwrap()
    }

    fn yaw(&self) -> f32 {
        (self.viewer().pose().gaze().yaw * 100.0).round() / 100.0
    }
}

#[test]
fn keys_walk_fly_and_respawn_and_the_front_ends_own_come_back() {
    let mut table = Table::new(Role::Play);
    table.hold('W', 60);
    assert!((table.player().centre.z + 5.0).abs() < 0.5 && table.player().velocity == Vec3::ZERO);
    table.hold('f', 1);
    assert!(table.player().mode == Mode::Fly && table.seat.hud() == ["yard  follow  flying"]);
    assert_eq!([true, false].map(|down| table.seat.key(Key::Char('q'), down)), [Some(Action::Quit), None]);
    table.seat.send(Command::Fire { id: Id(999) });
    table.run(1);
    assert!(table.seat.hud()[1].starts_with("refused: entity 999"));
    table.run(600);
    assert_eq!(table.seat.hud().len(), 1);
}

#[test]
fn mouse_look_shows_before_any_tick_and_is_counted_once() {
    let mut table = Table::new(Role::Play);
    for pictures in 1..=3 {
        table.seat.look(10.0, 0.0);
        table.seat.update(0.001, 1.5).unwrap();
        assert_eq!((table.yaw(), table.player().gaze.yaw), (10.0 * pictures as f32, 0.0));
    }
    for _ in 0..10 {
        table.run(1);
        assert_eq!((table.yaw(), table.player().gaze.yaw), (30.0, 30.0));
    }
    table.seat.mouse(250.0, -9000.0);
    table.run(1);
    table.seat.look(0.0, -10.0);
    table.run(2);
    assert_eq!((table.yaw(), table.player().gaze.pitch), (0.0, 80.0));
}

#[test]
fn a_turn_on_its_way_does_not_undo_a_teleports_heading() {
    let mut table = Table::new(Role::Play);
    table.seat.look(-50.0, 0.0);
    table.seat.press(Action::NextSpawn);
    table.seat.update(0.0, 1.5).unwrap();
    table.hub.step(&mut table.simulation, &[]);
    table.seat.look(2.0, 0.0);
    table.run(10);
    assert_eq!((table.yaw(), table.viewer().focus().x), (92.0, 10.0));
}

#[test]
fn keys_cycle_rig_lag_and_clearance_and_the_wheel_zooms() {
    let mut table = Table::new(Role::Play);
    let names: Vec<_> = (0..6).map(|_| (table.hold('v', 1), table.camera().settings.rig.name()).1).collect();
    assert_eq!(names, ["shoulder", "first person", "orbit", "overhead", "free", "follow"]);
    // Within one tick, and each must count.
    for action in [Action::NextLag, Action::NextLag, Action::NextClearance] {
        table.seat.press(action);
    }
    table.seat.zoom(4.0);
    table.run(90);
    let settings = table.camera().settings;
    assert!(matches!(settings.lag, Lag::Inertia(_)) && settings.clearance == Clearance::CornerRays);
    assert!((boom_length(table.viewer().shot()) - 4.0 * 0.85_f32.powi(4)).abs() < 1e-3);
    assert_eq!(table.seat.hud(), ["yard  follow, inertia, corner rays"]);
}

#[test]
fn an_orbit_turns_alone_and_a_free_camera_flies_alone() {
    let mut table = Table::new(Role::Play);
    (0..3).for_each(|_| table.hold('v', 1));
    table.seat.look(-90.0, 0.0);
    table.run(10);
    assert_eq!((table.yaw(), table.player().gaze.yaw), (-90.0, 0.0));
    table.hold('w', 30);
    let walked = table.player().centre;
    assert!(walked.x > 2.0 && walked.z.abs() < 0.01, "forward is away from the camera: {walked}");
    (0..2).for_each(|_| table.hold('v', 1));
    let start = table.viewer().pose().eye;
    table.hold('s', 30);
    assert!((table.viewer().pose().eye.distance(start) - 5.0).abs() < 0.3 && table.player().centre == walked);
}

#[test]
fn a_watcher_looks_around_and_visits_without_changing_the_simulation() {
    let (mut table, mut twin) = (Table::new(Role::Watch), Simulation::new(&yard()));
    table.seat.look(90.0, 0.0);
    table.seat.zoom(-2.0);
    table.hold('w', 10);
    assert!(table.yaw() == 90.0 && boom_length(table.viewer().shot()) > 5.0);
    let visited: Vec<_> = (0..3).map(|_| (table.hold('e', 1), table.seat.hud().remove(0)).1).collect();
    assert_eq!(visited.iter().map(|line| &line[23..]).collect::<Vec<_>>()[..2], ["#4 olga?[2J", "#2"]);
    assert_eq!(table.viewer().subject(), Some(Simulation::PLAYER));
    table.seat.update(0.0, 0.2).unwrap();
    (0..table.simulation.tick()).for_each(|_| twin.step(&[]));
    assert_eq!(table.simulation.frame(), twin.frame());
    table.hold('g', 1);
    assert_eq!((table.seat.player(), table.yaw()), (Some(Simulation::PLAYER), 0.0));
}

#[test]
fn a_pause_comes_to_rest_yet_still_looks_and_zooms_and_steps() {
    let mut table = Table::new(Role::Play);
    table.hold('p', 1);
    let tick = table.simulation.tick();
    assert!(!table.run(1).picture && table.seat.hud() == ["yard  follow  paused"]);
    table.seat.look(120.0, 0.0);
    table.seat.zoom(5.0);
    assert!(table.run(1).picture && !table.run(90).picture);
    assert!(table.yaw() == 120.0 && boom_length(table.viewer().shot()) < 1.8 && table.simulation.tick() == tick);
    table.hold('.', 1);
    assert_eq!((table.simulation.tick(), table.yaw(), table.player().gaze.yaw), (tick + 1, 120.0, 120.0));
    for action in [Action::Slower, Action::Slower, Action::Pause] {
        table.seat.press(action);
    }
    table.run(2);
    assert_eq!((table.hub.speed(), table.seat.hud()), (0.25, vec!["yard  follow  speed 1/4".to_owned()]));
}

#[test]
fn the_draw_list_holds_the_mover_and_the_figures_but_not_the_one_looked_out_of() {
    let mut table = Table::new(Role::Play);
    let counts = |table: &Table| (table.viewer().draw_list().models.len(), table.viewer().draw_list().meshes.len());
    let (models, meshes) = counts(&table);
    (0..2).for_each(|_| table.hold('v', 1));
    assert!(models == 1 && meshes > 0 && counts(&table) == (1, meshes / 2));
}

#[test]
fn each_overlay_draws_what_is_there() {
    let mut table = Table::new(Role::Play);
    let mut drawn = |key| {
        table.hold('0', 1);
        table.hold(key, 1);
        table.viewer().draw_list().clone()
    };
    let probes = drawn('1');
    assert_eq!((probes.points.len(), probes.lines.len()), (16, 2), "only the two feet touch");
    assert!(drawn('2').lines.len() >= 12);
    assert_eq!([drawn('3').lines.len(), drawn('4').lines.len()], [24, 24], "floor and wall; clip and trigger");
    assert_eq!(drawn('5').lines.len(), 12 + 2 * 68, "a box and two capsules");
    assert!(drawn('6').points.iter().map(|point| point.at.y.abs() < 0.01).eq([true; 2]));
    assert!(drawn('0').lines.is_empty());
}

#[test]
fn a_detached_view_shows_the_blocked_camera_and_takes_the_keys_until_it_is_parked() {
    let mut table = Table::new(Role::Play);
    table.run(120);
    let (eye, feet) = (table.viewer().pose().eye, table.player().centre);
    let wanted = table.viewer().shot().wanted;
    table.hold('x', 1);
    let outside = table.viewer().pose();
    let seen = outside.view_projection_gl().project_point3(eye);
    assert!(outside.eye.distance(eye) > 3.0 && seen.abs().max_element() < 1.0, "the camera is in the picture");
    assert!(
        table.viewer().draw_list().lines.iter().any(|line| line.from == eye && line.to == wanted),
        "the denied boom"
    );
    table.hold('a', 20);
    assert!(table.viewer().pose().eye.distance(outside.eye) > 3.0 && table.player().centre == feet);
    table.hold('x', 1);
    let parked = table.viewer().pose().eye;
    table.hold('w', 20);
    assert!(table.viewer().pose().eye == parked && table.player().centre.z < -1.0);
    table.hold('x', 1);
    assert_eq!(table.viewer().pose(), table.viewer().shot().pose);
}

#[test]
fn the_inspector_tells_where_the_player_is_and_what_blocks_the_camera() {
    let table = Table::new(Role::Play);
    let facts = table.seat.facts();
    let fact = |name: &str| &facts.iter().find(|(key, _)| key == name).unwrap().1;
    assert_eq!(["metres", "map units", "ground"].map(fact), ["0.00 0.90 0.00", "0 0 29", "ground on brush 0"]);
    assert_eq!(["status", "boom"].map(fact), ["clear, at brush 1", "3.00 of 4.00 m"]);
    assert_eq!(table.viewer().shot().status, Status::Clear);
    let entities = table.seat.entities();
    assert!(
        entities.len() == 5 && entities[0].starts_with(">#0") && !entities.concat().contains('\x1b'),
        "{entities:?}"
    );
}

#[test]
fn the_manual_names_every_key_and_its_examples_are_valid() {
    let page = |name: &str| std::fs::read_to_string(gardariki_tests::repository().join("docs").join(name)).unwrap();
    let example = |page: &str| page.split("```ron").nth(1).unwrap().split("```").next().unwrap().to_owned();
    let keys = page("keys.md");
    for key in Bindings::default().help().iter().flat_map(|(keys, _)| keys.split(' ')) {
        let action = Bindings::default().action(key.parse().unwrap()).unwrap();
        let row = |line: &str| line.contains(&format!("`{key}`")) && line.contains(&format!("`{action:?}`"));
        assert!(keys.lines().any(row), "{key} and {action:?}");
    }
    let bindings = Bindings::from_ron("keys.md", example(&keys).as_bytes()).unwrap();
    assert_eq!(bindings.action(Key::Char('q')), Some(Action::StrafeLeft));
    let scene = format!("(solids: [(shape: Box(9, 1, 9))], {})", example(&page("cameras.md")));
    assert_eq!(super::world::stage(&scene).scene().cameras[0].settings.rig.name(), "shoulder");
}
