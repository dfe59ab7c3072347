//! Rules, a host's input and commands, and systems between ours.

use gardariki_core::{
    bodies::{Character, Intent, Mover},
    collision::{Id, Velocity},
    formats::GameFiles,
    glam::{Vec3, vec3},
    level::Spawn,
    link::{Hub, Request},
    math::Pose,
    save::{Replay, Save},
    scene::{Rules, Stage},
    simulation::{Command, Event, Input, Life, Phase, Refusal, Simulation},
};

const PLAYER: Id = Simulation::PLAYER;

fn stage(fields: &str) -> Stage {
    let scene = format!("(spawns: [(at: (0, 0, 0))], solids: [(shape: Box(40, 1, 40), at: (0, -1, 0)){fields})");
    Stage::from_ron("yard", scene.as_bytes(), GameFiles::default()).unwrap()
}

fn with_rules(rules: &str) -> Simulation {
    Simulation::new(&stage(&format!("], rules: ({rules})")))
}

fn order(simulation: &mut Simulation, command: &str) -> Option<Id> {
    simulation.apply(&command.parse().unwrap()).unwrap()
}

fn run(simulation: &mut Simulation, ticks: u32) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..ticks {
        simulation.step(&[]);
        events.extend_from_slice(simulation.events());
    }
    events
}

fn centre(simulation: &Simulation) -> Vec3 {
    simulation.get::<Character>(PLAYER).unwrap().centre
}

fn health(simulation: &Simulation) -> f32 {
    simulation.get::<Life>(PLAYER).unwrap().health
}

fn step_off(simulation: &mut Simulation) -> Vec<Event> {
    simulation.apply(&Command::Teleport { id: PLAYER, to: Spawn::new([30.0, 0.0, 0.0], 0.0) }).unwrap();
    let mut events = run(simulation, 150);
    assert_eq!(events.remove(0), Event::Teleported { id: PLAYER });
    events
}

#[test]
fn falling_out_respawns_tells_once_or_does_nothing() {
    assert!(step_off(&mut with_rules("")).contains(&Event::Respawned { id: PLAYER }));
    assert_eq!(step_off(&mut with_rules("fall_depth: None")), []);
    assert_eq!(step_off(&mut with_rules("fall_depth: 500")), []);

    let mut simulation = with_rules("respawn: false");
    assert_eq!(step_off(&mut simulation), [Event::Died { id: PLAYER, fell: true }]);
    order(&mut simulation, "Respawn(id: (0))");
    run(&mut simulation, 5);
    assert!(centre(&simulation).length() < 1.0);
    assert_eq!(step_off(&mut simulation), [Event::Died { id: PLAYER, fell: true }]);
}

#[test]
fn one_who_falls_for_ever_can_still_be_saved() {
    let mut simulation = with_rules("respawn: false, fall_depth: None");
    order(&mut simulation, "TickRate(1)");
    step_off(&mut simulation);
    run(&mut simulation, 3000);
    Save::of(&simulation).unwrap().load(&mut with_rules("")).unwrap();
}

#[test]
fn ground_that_is_added_far_below_the_level_counts() {
    let mut simulation = with_rules("");
    let pit = "AddSolid(solids: [(shape: Box(99, 1, 99))], pose: (position: (0, -41, 0), rotation: (0, 0, 0, 1)))";
    let pit = order(&mut simulation, pit).unwrap();
    let ball = order(&mut simulation, "AddBody(shape: Sphere(0.5), at: (-30, -25, 0))").unwrap();
    assert!(!step_off(&mut simulation).contains(&Event::Respawned { id: PLAYER }));
    assert!((centre(&simulation).y + 39.1).abs() < 0.1 && simulation.entity(ball).is_some());
    simulation.apply(&Command::Remove { id: pit }).unwrap();
    assert!(run(&mut simulation, 5).contains(&Event::Respawned { id: PLAYER }));
}

#[test]
fn health_and_harm_follow_the_rules() {
    let after_a_second = |rules: &str| {
        let lava = format!(r#", (shape: Box(4, 0.3, 4), layers: ["lava"])], rules: ({rules})"#);
        let mut simulation = Simulation::new(&stage(&lava));
        let events = run(&mut simulation, 60);
        (health(&simulation).round(), events.iter().filter(|event| matches!(event, Event::Died { .. })).count())
    };
    assert_eq!(after_a_second(""), (60.0, 0));
    assert_eq!(after_a_second("health: 500, lava: 10"), (490.0, 0));
    assert_eq!(after_a_second("harm: false"), (100.0, 0));
    assert_eq!(after_a_second("health: 5, respawn: false"), (0.0, 1));

    let mut simulation = with_rules("harm: false");
    order(&mut simulation, "AddTrigger(size: (2, 2, 2), effect: Hurt(30))");
    run(&mut simulation, 2);
    assert_eq!(health(&simulation), 100.0);
    order(&mut simulation, "Rules(harm: true)");
    order(&mut simulation, "Health(id: (0), health: 70)");
    run(&mut simulation, 2);
    assert_eq!(health(&simulation), 10.0);
}

#[test]
fn the_player_cameras_seed_and_gravity_are_rules() {
    let mut empty = Simulation::with_rules(&stage("]"), Rules::none()).unwrap();
    run(&mut empty, 2);
    assert_eq!(empty.world().len(), 0);
    assert_eq!(order(&mut empty, "AddCharacter(name: \"a\")"), Some(Id(2)));
    let frame = with_rules("cameras: false").frame();
    assert_eq!((frame.characters.len(), frame.cameras.len()), (1, 0));

    let picks = |seed: u64| {
        let mut simulation = with_rules(&format!("seed: {seed}"));
        let places: Vec<_> = (2..19).map(|x| format!("(at: ({x}, 0, 0))")).collect();
        order(&mut simulation, &format!("AddTrigger(size: (1, 1, 1), effect: Teleport(to: [{}]))", places.join(",")));
        run(&mut simulation, 2);
        centre(&simulation).x
    };
    assert!(picks(1) == picks(1) && (2..6).any(|seed| picks(seed) != picks(1)));

    let mut moon = with_rules("body_gravity: 2");
    let ball = order(&mut moon, "AddBody(shape: Sphere(0.5), at: (5, 9, 0))").unwrap();
    run(&mut moon, 60);
    assert!((moon.get::<Velocity>(ball).unwrap().linear.y + 2.0).abs() < 0.01);
}

#[test]
fn a_scene_without_a_player_or_cameras_runs_from_the_command_line() {
    let folder = tempfile::tempdir().unwrap();
    for (rule, characters) in [("player", 2), ("cameras", 3)] {
        let path = folder.path().join("bare.ron");
        std::fs::write(&path, format!("(rules: ({rule}: false), solids: [(shape: Box(9, 1, 9))])")).unwrap();
        let mut run = std::process::Command::new(gardariki_tests::binary("gardariki"));
        let output = run.arg("run").arg(path).args(["--ticks", "3", "--wander", "2", "--chase"]).output().unwrap();
        assert!(
            String::from_utf8_lossy(&output.stdout).contains(&format!("\"characters\":{characters},")),
            "{output:?}"
        );
    }
}

#[test]
fn a_rule_that_makes_no_sense_is_refused_by_name() {
    let error = Stage::from_ron("yard", b"(\nrules: (lava: -1))", GameFiles::default()).unwrap_err().to_string();
    assert!(error.starts_with("yard:2:") && error.contains("`lava` is -1"), "{error}");
    let refusal = with_rules("").apply(&"Rules(health: NaN)".parse().unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("`health`"));
}

#[test]
fn a_missing_component_is_given_back_with_an_event() {
    let mut simulation = with_rules("");
    let entity = simulation.entity(PLAYER).unwrap();
    simulation.world_mut().remove::<(Life, Intent)>(entity).unwrap();
    let lacked = |component: &str| Event::Lacked { id: PLAYER, component: component.to_owned() };
    assert_eq!(run(&mut simulation, 1)[..2], [lacked("intent"), lacked("life")]);
    simulation.step(&[Command::Intent { id: PLAYER, intent: Intent::moving(1.0, 0.0) }]);
    run(&mut simulation, 60);
    assert!(centre(&simulation).z < -3.0);

    let bare = simulation.add_entity((Character::standing([5.0, 3.0, 0.0], &Default::default()),)).unwrap();
    run(&mut simulation, 60);
    assert!(simulation.get::<Character>(bare).unwrap().floor.is_some());
    Save::of(&simulation).unwrap().load(&mut with_rules("")).unwrap();
}

#[test]
fn systems_run_just_before_and_after_characters_move() {
    let mut simulation = with_rules("");
    order(&mut simulation, "Mind(id: (0), mind: (goal: Stay))");
    simulation.add_system(Phase::BeforeCharacters, |simulation| {
        simulation.apply(&Command::Intent { id: PLAYER, intent: Intent::moving(1.0, 0.0) }).unwrap();
    });
    simulation.add_system(Phase::AfterCharacters, |simulation| {
        for character in simulation.world_mut().query_mut::<&mut Character>() {
            character.centre.z = character.centre.z.max(-2.0);
        }
    });
    run(&mut simulation, 60);
    assert_eq!(centre(&simulation).z, -2.0);
    let camera = simulation.frame().cameras[0].camera.shot().anchor;
    assert_eq!(camera.z, -2.0, "the camera follows the corrected place");
}

const HOP: u32 = 40;

/// A button that throws the player as high as an axis says, and a command that drops a ball.
fn game() -> Simulation {
    let mut simulation = with_rules("");
    simulation.add_system(Phase::Start, |simulation| {
        if let Some(input) = simulation.get::<Input>(PLAYER).filter(|input| input.pressed(HOP)) {
            simulation.apply(&Command::Launch { id: PLAYER, velocity: Vec3::Y * input.axes[7] }).unwrap();
        }
    });
    let drop = |simulation: &mut Simulation, x: f32| {
        simulation.apply(&format!("AddBody(shape: Sphere(0.3), at: ({x}, 2, 0))").parse()?)
    };
    simulation.add_command("drop", drop).unwrap();
    simulation
}

fn hop(held: bool) -> Command {
    let mut input = Input::default().with_button(HOP, held);
    input.axes[7] = 4.0;
    Command::Input { id: PLAYER, input }
}

#[test]
fn a_hosts_buttons_and_commands_cross_the_link_and_are_replayed() {
    let (mut simulation, mut hub) = (game(), Hub::new());
    let client = hub.handle().client();
    run(&mut simulation, 5);
    simulation.start_recording();
    let mut landings = 0;
    for tick in 0..200 {
        let commands = match tick {
            // A tap that is shorter than a tick, and then a long press: one hop each.
            5 => vec![hop(true), hop(false), Command::host("drop", &3.0).unwrap()],
            80 => vec![hop(true)],
            _ => Vec::new(),
        };
        commands.into_iter().for_each(|command| client.send(Request::Command(command)).unwrap());
        hub.step(&mut simulation, &[]);
        landings += simulation.events().iter().filter(|event| matches!(event, Event::Landed { .. })).count();
    }
    assert_eq!((landings, simulation.frame().solids.len()), (2, 1));

    let (bytes, mut other) = (Replay::of(&simulation).unwrap().to_bytes().unwrap(), game());
    let mut playback = Replay::from_bytes(&bytes).unwrap().play(&mut other).unwrap();
    while playback.step(&mut other) {}
    assert_eq!((playback.divergence(), other.first_difference(&simulation)), (None, None));
}

#[test]
fn a_hosts_command_that_cannot_be_carried_out_is_refused() {
    let mut simulation = game();
    let mut refusal = |command: Result<Command, Refusal>| simulation.apply(&command.unwrap()).unwrap_err().to_string();
    assert!(refusal(Command::host("drip", &1.0)).contains("no command `drip`"));
    assert!(refusal(Command::host("drop", "text")).contains("`drop` cannot be read"));
    assert!(refusal(Command::host("drop", &f32::NAN)).contains("NaN"));
    assert!(refusal("Input(id: (0), input: (axes: (inf, 0, 0, 0, 0, 0, 0, 0)))".parse()).contains("finite"));
    assert!(simulation.add_command("drop", |_, ()| Ok(None)).is_err());
}

#[test]
fn commands_add_movers_and_the_triggers_that_fire_them() {
    let mut simulation = with_rules("");
    let before = simulation.world().len();
    let slide = "solids: [(shape: Box(2, 3, 0.2))], motion: Slide(travel: (0, 3, 0), wait: -1)";
    let gate = order(&mut simulation, &format!("AddMover(name: \"Gate\", at: (9, 0, 0), {slide})")).unwrap();
    let door = order(&mut simulation, &format!("AddMover(at: (0, 0, -1.5), starts: WhenNear(2), {slide})")).unwrap();
    let pad = order(&mut simulation, "AddTrigger(size: (2, 2, 2), targets: [\"gate\"])").unwrap();
    assert!(run(&mut simulation, 90).contains(&Event::EnteredTrigger { id: PLAYER, trigger: pad }));
    assert_eq!(simulation.get::<Pose>(gate).unwrap().position, vec3(9.0, 3.0, 0.0));
    assert!(simulation.get::<Mover>(door).unwrap().is_out());
    Save::of(&simulation).unwrap().load(&mut with_rules("")).unwrap();

    let refusal = simulation.apply(&"AddTrigger(targets: [\"hatch\"])".parse().unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("`hatch`"));
    simulation.step(&[gate, door, pad].map(|id| Command::Remove { id }));
    assert_eq!(simulation.world().len(), before, "a door takes its starting volume with it");
}

#[test]
fn an_id_in_a_command_may_have_brackets_or_none() {
    use gardariki_core::simulation::Command;
    let forms = [
        "Fire(id: #)",
        "LockOn(id: 1, other: #)",
        "Group(id: 1, members: [(#, 0.5)])",
        "Mind(id: #, mind: (goal: Follow(#), on_sight: Flee(#)))",
        "AddJoint(kind: Fixed, body: #, to: #)",
    ];
    for form in forms {
        let [bare, bracketed, named] =
            ["2", "(2)", "Id(2)"].map(|id| form.replace('#', id).parse::<Command>().unwrap());
        assert!(bare == bracketed && bare == named && format!("{bare:?}").contains("Id(2)"), "{form}");
        for wrong in ["-1", "2.5", "(2, 3)", "()", "4294967296", "\"door\""] {
            assert!(form.replace('#', wrong).parse::<Command>().is_err(), "{form} took {wrong}");
        }
    }
}
