//! Reloading, tuning and the other things that a seat does for both front-ends.

use std::{fs, sync::mpsc, time::Duration};

use gardariki_core::{
    agents::Mark,
    bodies::{Character, CharacterSettings},
    cameras::{Camera, Lag, Rig},
    controls::{Action, Bindings, Button, Gamepad, Key},
    formats::GameFiles,
    glam::{Vec2, vec3},
    link::{Hub, Role, Seat},
    scene::{Reloader, Source, Stage},
    simulation::{Command, Simulation},
    view::{Overlay, Visuals},
};

use super::fixture::*;

struct Table {
    hub: Hub,
    simulation: Simulation,
    seat: Seat,
}

fn scene(name: &str, fields: &str) -> Stage {
    let text = format!("(solids: [(shape: Box(99, 1, 99), at: (0, -1, 0))], spawns: [(at: (0, 0, 0))], {fields})");
    Stage::from_ron(name, text.as_bytes(), GameFiles::default()).unwrap()
}

impl Table {
    fn new(stage: &Stage, keys: &str) -> Self {
        let hub = Hub::new();
        let seat =
            Seat::new(hub.handle().client(), Bindings::from_ron("keys.ron", keys.as_bytes()).unwrap(), Role::Play);
        let mut table = Self { hub, simulation: Simulation::new(stage), seat };
        table.run(3);
        table
    }

    fn run(&mut self, ticks: usize) -> Character {
        for _ in 0..ticks {
            self.hub.step(&mut self.simulation, &[]);
            self.seat.update(1.0 / 60.0, 1.5).unwrap();
        }
        self.simulation.get(Simulation::PLAYER).unwrap()
    }

    fn settings(&self) -> (CharacterSettings, Camera) {
        let own = self.simulation.get::<std::sync::Arc<CharacterSettings>>(Simulation::PLAYER).unwrap();
        (CharacterSettings::clone(&own), self.simulation.get(Simulation::PLAYER_CAMERA).unwrap())
    }

    /// Chooses the setting of a name in the tuning panel, presses keys on it, and gives its line.
    fn tune(&mut self, name: &str, keys: &[Key]) -> String {
        let is_it = |line: &str| line[3..].strip_prefix(name).is_some_and(|rest| rest.starts_with(' '));
        if !is_it(&self.chosen()) {
            self.seat.tuning_key(Key::Home);
            assert!((0..200).any(|_| is_it(&self.chosen()) || !self.seat.tuning_key(Key::Down)), "no {name}");
        }
        assert!(keys.iter().all(|&key| self.seat.tuning_key(key)));
        self.run(3);
        self.chosen().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn chosen(&self) -> String {
        let (mut lines, chosen) = self.seat.tuning_lines(20).unwrap();
        lines.swap_remove(chosen)
    }

    fn reload(&mut self, stage: &Stage) -> Character {
        self.hub.handle().reload(Simulation::new(stage));
        self.run(3)
    }
}

#[test]
fn reloading_keeps_the_place_the_gaze_the_camera_and_what_was_tuned() {
    let mut table = Table::new(&scene("a.ron", ""), "");
    table.seat.look(40.0, -20.0);
    for action in [Action::Forward, Action::NextRig, Action::NextRig, Action::ShowBrushes, Action::Tune] {
        table.seat.press(action);
    }
    table.run(40);
    table.seat.release_all();
    table.tune("gravity", &[Key::Right]);
    let (before, settings) = (table.run(60), table.settings());
    assert!(before.centre.x < -1.0 && settings.1.settings.rig == Rig::FirstPerson);

    let after = table.reload(&scene("a.ron", "bots: 0, characters: [(at: (9, 0, 9))]"));
    assert!(after.centre.distance(before.centre) < 0.01 && after.gaze == before.gaze, "{after:?}");
    assert_eq!((table.settings().0, table.settings().1.settings), (settings.0, settings.1.settings));
    assert!(
        table
            .seat
            .viewer()
            .is_some_and(|viewer| viewer.shows(Overlay::Brushes) && viewer.frame().characters.len() == 2)
    );

    table.reload(&scene("a.ron", "player: (settings: (speed: 9)), cameras: [(settings: (smoothing: 1))]"));
    assert_eq!((table.settings().0.gravity, table.settings().1.settings.smoothing), (22.0, 1.0));
    assert_eq!(table.settings().1.settings.rig, Rig::FirstPerson);
    assert_eq!(table.tune("speed", &[]), "> speed 9 m/s");
    assert!(table.tune("gravity", &[]).contains("gravity 22 ") && table.seat.tuning_text().unwrap().contains("22"));
    table.tune("crouch_speed", &[Key::Right]);
    assert_eq!(table.settings().0.gravity, 22.0);
    assert_eq!(table.reload(&scene("b.ron", "")).centre.x, 0.0);
}

#[test]
fn reloading_on_a_planet_keeps_the_heading() {
    let planet =
        "(gravity: Towards(0, 0, 0), solids: [(shape: Box(8, 8, 8), at: (0, -4, 0))], spawns: [(at: (0, 4, 0))])";
    let stage = Stage::from_ron("a.ron", planet.as_bytes(), GameFiles::default()).unwrap();
    let mut table = Table::new(&stage, "");
    for action in [Action::Forward, Action::StrafeRight] {
        table.seat.press(action);
        table.run(30);
        table.seat.release_all();
    }
    let (before, after) = (table.run(120), table.reload(&stage));
    let [was, is] = [before, after].map(|own| own.orientation() * own.gaze.forward());
    assert!(was.distance(is) < 0.01 && before.up().y < 0.99, "{was} {is}");
}

#[test]
fn the_routes_overlay_follows_the_world_and_changes_nothing() {
    let stage = scene("a.ron", "characters: [(at: (-4, 0, 4), mind: (goal: GoTo(4, 0, -4)))]");
    let [mut shown, mut plain] = [0, 1].map(|_| Table::new(&stage, ""));
    let links = |table: &Table| {
        let lines = &table.seat.viewer().unwrap().draw_list().lines;
        assert!(lines.iter().any(|line| !line.through_walls), "no routes are drawn");
        lines.iter().filter(|line| line.colour == [215, 90, 255, 255]).count()
    };
    shown.seat.press(Action::ShowRoutes);
    assert_eq!(shown.run(8), plain.run(8));
    assert_eq!(links(&shown), 0);
    for table in [&mut shown, &mut plain] {
        table.seat.send(Command::AddMark(Mark::Link {
            from: vec3(2.0, 0.0, 3.0),
            to: vec3(-3.0, 0.0, -3.0),
            cost: 9.0,
        }));
        table.run(12);
    }
    assert!(links(&shown) > 0);
    assert_eq!(shown.simulation.hash(), plain.simulation.hash());
}

#[test]
fn the_routes_overlay_is_surveyed_a_little_at_a_time() {
    let blocks = (0..64).map(|n| format!("(shape: Box(1, 1, 1), at: ({}, 0, {})),", n % 8 * 2 - 7, n / 8 * 2 - 7));
    let mut table = Table::new(&scene("a.ron", &format!("movers: [(solids: [{}])]", String::from_iter(blocks))), "");
    table.seat.press(Action::ShowRoutes);
    let counts = Vec::from_iter((0..100).map(|_| {
        table.run(6);
        table.seat.viewer().unwrap().draw_list().lines.len()
    }));
    let whole = Simulation::new(table.simulation.stage()).routes(&table.settings().0).links_near([0.0; 3], 8.0).len();
    assert!(counts.is_sorted() && (1..whole / 2).contains(&counts[0]) && counts[99] >= whole, "{counts:?} of {whole}");
}

#[test]
fn tuning_takes_effect_and_is_written_as_a_scene() {
    let mut table = Table::new(&scene("a.ron", ""), "");
    assert!(!table.seat.tuning_key(Key::Down));
    table.seat.press(Action::Tune);
    assert_eq!(table.tune("speed", &[Key::Right, Key::Right, Key::Left]), "> speed 5.5 m/s *");
    assert_eq!(
        table.tune("gravity", &[Key::Char('9'), Key::Char(','), Key::Char('8'), Key::Enter]),
        "> gravity 9.8 m/s2 *"
    );
    assert_eq!(table.tune("hull", &[Key::Right]), "> hull Box *");
    assert_eq!(table.tune("friction", &[Key::Right, Key::Backspace]), "> friction 8 /s");
    assert_eq!(table.tune("rig.distance", &[Key::Left]), "> rig.distance 3.8 m *");
    assert_eq!(table.tune("lag", &[Key::Left]), "> lag Inertia *");
    assert_eq!(table.tune("eye_height", &[Key::Char('7'), Key::Enter]), "> eye_height 1.62 m");
    assert!(table.seat.hud().iter().any(|line| line.contains("eye_height")) && !table.seat.tuning_key(Key::Char('w')));

    let (character, camera) = table.settings();
    assert!((character.speed, character.gravity) == (5.5, 9.8) && matches!(camera.settings.lag, Lag::Inertia(_)));
    let text = table.seat.tuning_text().unwrap();
    let pasted =
        Table::new(&scene("b.ron", text.trim().strip_prefix('(').unwrap().strip_suffix(')').unwrap()), "").settings();
    assert!(!text.contains("friction"), "{text}");
    assert_eq!((pasted.0, pasted.1.settings), (character, camera.settings));
}

#[test]
fn every_setting_can_be_changed_and_has_a_plain_label_a_meaning_and_a_unit() {
    let mut table = Table::new(&scene("a.ron", ""), "");
    table.seat.press(Action::Tune);
    let plain = ["jump_cut", "air_jumps", "air_dashes", "plane_normal", "framing.s", "framing.dead_zone"];
    let mut names = Vec::<String>::new();
    loop {
        let (line, (lines, _)) = (table.chosen(), table.seat.tuning_lines(20).unwrap());
        let (name, value) = line[3..39].rsplit_once(' ').map(|(name, value)| (name.trim(), value)).unwrap();
        if names.last().is_some_and(|last| last == name) {
            break;
        }
        assert!(!line.contains('#') && !name.contains(|letter: char| letter.is_ascii_digit()), "{line}");
        let has_unit = !line[39..].trim().is_empty() || plain.iter().any(|plain| name.starts_with(plain));
        assert!(has_unit || value.parse::<f32>().is_err(), "{line}");
        let help = lines[lines.len() - 4..].concat();
        assert!(lines.len() <= 20 && help.trim().ends_with('.'), "{name}: {help}");
        assert!(lines.iter().any(|line| line.starts_with("- ")), "{name} is under no heading");
        let moved = [Key::Right, Key::Left].map(|key| [table.tune(name, &[key]), table.tune(name, &[Key::Backspace])]);
        // The normal of a side-scroller's plane must stay level.
        let changes = moved.iter().any(|[changed, _]| changed.ends_with('*')) || name == "plane_normal, y";
        assert!(changes && !moved[1][1].ends_with('*'), "{moved:?}");
        names.push(name.to_owned());
        table.seat.tuning_key(Key::Down);
    }
    assert!(names.len() > 80 && names.contains(&"rig.pitch, least".to_owned()), "{names:?}");
    assert_eq!([table.tune("lag", &[]), table.tune("comfort", &[])], ["> lag None", "> comfort on"]);
    table.tune("lag", &[Key::Left]);
    table.tune("lag.max_distance", &[Key::Right]);
    assert_eq!(table.tune("lag.max_distance, value", &[]), "> lag.max_distance, value 1 m *");
}

#[test]
fn groups_of_settings_open_by_page_keys_and_by_a_click() {
    let mut table = Table::new(&scene("a.ron", ""), "");
    table.seat.press(Action::Tune);
    table.seat.tuning_key(Key::PageDown);
    assert!(table.seat.tuning_lines(40).unwrap().0[1].starts_with("- Jumping"));
    assert!(table.seat.choose_tuning_line(40, 3, false) && table.chosen().contains("gravity"));
    assert!(!table.seat.choose_tuning_line(40, 0, false) && table.chosen().contains("gravity"));
    assert!(!table.seat.choose_tuning_line(40, 0, true) && table.chosen().contains("handling"));
    table.seat.tuning_key(Key::End);
    for rows in 0..30 {
        let (lines, chosen) = table.seat.tuning_lines(rows).unwrap();
        assert!(lines.len() <= rows.max(1) && lines[chosen].contains("lock.reach"));
    }
}

#[test]
fn shift_sprints_until_every_key_for_that_is_up() {
    let mut table = Table::new(&scene("a.ron", "player: (settings: (sprint_speed: 8))"), "");
    let mut speed_after = |keys: &[(Key, bool)]| {
        keys.iter().for_each(|&(key, down)| _ = table.seat.key(key, down));
        table.run(20).velocity.length().round()
    };
    assert_eq!(speed_after(&[(Key::Char('w'), true), (Key::Shift, true)]), 8.0);
    assert_eq!(speed_after(&[(Key::Char('r'), true), (Key::Char('r'), false)]), 8.0);
    assert_eq!(speed_after(&[(Key::Shift, false)]), 5.0);
}

#[test]
fn a_gamepad_walks_by_degrees_outside_its_dead_zone() {
    let mut table = Table::new(
        &scene("a.ron", ""),
        "(gamepad: (dead_zone: 0.15, turn_speed: 90, buttons: {Quit: [South], Jump: [North]}))",
    );
    let mut hold = |sticks: [Vec2; 2], down: &[Button], ticks| {
        let mut pad = Gamepad::default();
        (pad.sticks, pad.down) = (sticks, down.to_vec());
        (table.seat.gamepad(&pad), table.run(ticks))
    };
    let (_, resting) = hold([Vec2::splat(0.1); 2], &[], 30);
    assert_eq!((resting.velocity.length(), resting.gaze.yaw), (0.0, 0.0));
    assert!((hold([Vec2::Y * 0.55, Vec2::ZERO], &[], 60).1.velocity.z + 2.5).abs() < 0.05);
    assert!((hold([Vec2::ZERO, Vec2::X], &[], 30).1.gaze.yaw + 45.0).abs() < 2.0);
    let (actions, jumping) = hold([Vec2::ZERO; 2], &[Button::South, Button::North], 4);
    assert!(actions == [Action::Quit] && jumping.velocity.y > 4.0);
    let twice = Bindings::from_ron("keys.ron", b"(gamepad: (buttons: {Jump: [Up], Quit: [Up]}))").unwrap_err();
    assert!(twice.to_string().contains("`Up` is given to both"));
}

#[test]
fn moving_goes_by_a_keys_place_and_commands_by_its_character() {
    let does = |keys: &str, place, typed| {
        let bindings = Bindings::from_ron("keys.ron", keys.as_bytes()).unwrap();
        bindings.action(bindings.key_for(Key::Char(place), Some(typed)))
    };
    let usual =
        [('w', 'ц', Action::Forward), ('q', 'й', Action::Quit), (']', '+', Action::ZoomIn), ('/', '?', Action::Help)];
    let french = [
        ('w', 'z', Action::Forward),
        ('a', 'q', Action::StrafeLeft),
        (';', 'm', Action::Maps),
        ('1', '&', Action::ShowProbes),
    ];
    usual.into_iter().chain(french).for_each(|(place, typed, action)| assert_eq!(does("", place, typed), Some(action)));
    assert_eq!(does("", 'z', 'w'), Some(Action::Dash));
    assert_eq!(does(r#"(keys: {Forward: ["z"], StrafeLeft: ["q"]})"#, 'a', 'q'), Some(Action::StrafeLeft));
}

#[test]
fn a_sign_names_the_seats_own_keys_and_a_second_player_has_a_name() {
    let stage = scene(
        "a.ron",
        r#"signs: [(text: "{Jump} \u{1b}up"), (at: (0, 0, 3), text: "no")], player: (at: (0, 0, -4), yaw: 180)"#,
    );
    let mut table = Table::new(&stage, r#"(keys: {Jump: ["j"]})"#);
    let mut other = Seat::new(table.hub.handle().client(), Bindings::default(), Role::Play);
    table.run(5);
    other.update(0.1, 1.5).unwrap();
    assert_eq!(table.seat.sign().as_deref(), Some("J ?up"));
    assert!(other.hud()[0].contains("player 2"));
    assert!(
        matches!(&table.seat.viewer().unwrap().name_tags()[..], [(at, name)] if at.x.abs() < 0.01 && name == "player 2")
    );
    assert!(
        table.seat.facts().contains(&("feet".to_owned(), "at: (0, 0, -4), yaw: -180".to_owned())),
        "{:?}",
        table.seat.facts()
    );
}

#[test]
fn the_routes_overlay_is_drawn_and_escape_ends_drawing() {
    let mut table = Table::new(&open(&yard("", "")), "");
    for action in [Action::ShowRoutes, Action::DrawMode, Action::ReleaseMouse] {
        table.seat.press(action);
    }
    table.run(2);
    assert!(!table.seat.viewer().unwrap().draw_list().lines.is_empty() && !table.seat.is_drawing());
    assert!(table.seat.hud().last().unwrap().contains("green walk"));
}

const PATIENCE: Duration = Duration::from_secs(30);

#[test]
fn every_file_of_a_level_is_watched_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        gardariki_core::formats::write_atomically(folder.path().join(name), bytes).unwrap();
    };
    write("a.ron", br#"(map: "maps/a.map")"#);
    write("maps/a.map", yard(&brush([64, 0, 0], [96, 32, 32], "late"), "").as_bytes());
    write("textures/stone.tga", &tga(2, 2, 9));
    let source = Source::new(folder.path().join("a.ron"), None);
    let (first, (deliver, stages)) = (source.open(&[]).unwrap(), mpsc::channel());
    let reloader = Reloader::start(source, &[("lawn", "()")], move |stage| drop(deliver.send(stage))).watching(&first);
    let has_width = |stage: &Stage, width| {
        Visuals::unlit(stage, &|_, _| ()).unwrap().textures().iter().any(|it| it.mips[0].width == width)
    };

    write("textures/stone.tga", &tga(5, 2, 9));
    assert!(has_width(&stages.recv_timeout(PATIENCE).unwrap(), 5));
    write("textures/late.tga", &tga(7, 2, 9));
    assert!(has_width(&stages.recv_timeout(PATIENCE).unwrap(), 7));
    write("maps/a.map", yard("", &entity("info_null", "", "")).as_bytes());
    assert_eq!(stages.recv_timeout(PATIENCE).unwrap().level().entities().len(), 3);
    ["maps/autosave/a.1.map", "notes.txt", "textures/unused.tga"].iter().for_each(|name| write(name, b"x"));
    assert!(stages.recv_timeout(Duration::from_millis(500)).is_err());

    let choices = reloader.choices(first.files());
    for (choice, name) in [(&choices[1], "lawn"), (&choices[0], first.name())] {
        reloader.open_map(choice, first.files());
        assert_eq!(stages.recv_timeout(PATIENCE).unwrap().name(), name);
    }
}
