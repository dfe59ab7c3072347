//! A host's own components, systems and axes.

use gardariki_core::{
    axes::Axes,
    bodies::Character,
    collision::{Id, Layers, Query, Shape, SolidId},
    glam::{Quat, Vec3},
    math::{Gaze, from_map},
    save::{Replay, Save},
    scene::Stage,
    simulation::{Command, Event, Phase, Refusal, Simulation},
};

use crate::play::{play, yard};

/// Any serde type serves as a component: here, how often a character has landed, and how hard at most.
type Landings = (u32, f32);

fn hosted() -> Simulation {
    let mut simulation = Simulation::new(&yard());
    simulation.register::<Landings>("landings").unwrap();
    simulation.add_system(Phase::End, |simulation| {
        for event in simulation.events().to_vec() {
            let Event::Landed { id, speed } = event else { continue };
            let (count, hardest) = simulation.get::<Landings>(id).unwrap_or_default();
            simulation.set(id, (count + 1, hardest.max(speed))).unwrap();
            if count == 1 {
                simulation.apply(&Command::Launch { id, velocity: Vec3::Y * 5.0 }).unwrap();
            }
        }
    });
    simulation
}

#[test]
fn a_registered_component_is_saved_rolled_back_hashed_and_replayed() {
    let mut simulation = hosted();
    let start = simulation.checkpoint();
    simulation.start_recording();
    play(&mut simulation, 600);
    let (landings, hash) = (simulation.get::<Landings>(Simulation::PLAYER).unwrap(), simulation.hash());
    assert!(landings.0 > 2);

    let (save, mut other) =
        (Save::from_bytes(&Save::of(&simulation).unwrap().to_bytes().unwrap()).unwrap().trusted(), hosted());
    save.load(&mut other).unwrap();
    assert_eq!((other.get(Simulation::PLAYER), other.hash()), (Some(landings), hash));
    other.world_mut().query_mut::<&mut Landings>().into_iter().for_each(|landings| landings.0 += 1);
    assert_ne!(other.hash(), hash);
    let error = save.load(&mut Simulation::new(&yard())).unwrap_err().to_string();
    assert!(error.contains("`landings`, which is not registered"), "{error}");

    let mut playback = Replay::of(&simulation).unwrap().play(&mut other).unwrap();
    while playback.step(&mut other) {}
    assert_eq!((playback.divergence(), other.hash()), (None, hash));

    simulation.restore(&start).unwrap();
    assert_eq!(simulation.get::<Landings>(Simulation::PLAYER), None);
}

#[test]
fn an_unregistered_component_is_never_left_out_in_silence() {
    let mut simulation = hosted();
    let id = simulation.find("stray").unwrap();
    let entity = simulation.entity(id).unwrap();
    simulation.world_mut().insert_one(entity, 7_u16).unwrap();
    let error = Save::of(&simulation).unwrap_err().to_string();
    assert!(error.contains(&format!("entity {} (`stray`)", id.0)), "{error}");
    simulation.checkpoint();
    for is_told in [true, false] {
        simulation.step(&[]);
        assert_eq!(simulation.events().contains(&Event::Unsaved { id }), is_told);
    }
}

#[test]
fn a_component_that_is_set_counts_at_once_and_an_id_cannot_be() {
    let (mut simulation, id) = (hosted(), Simulation::PLAYER);
    let mut character = simulation.get::<Character>(id).unwrap();
    character.centre.y += 50.0;
    simulation.set(id, character).unwrap();
    simulation.step_solids(0.01).unwrap();
    let met = simulation.space().overlap(Shape::POINT, character.centre, Layers::CHARACTER.into());
    assert_eq!(met.map(|overlap| overlap.solid), Some(SolidId::Entity(id)));

    assert_eq!(simulation.set(Id(999), 1_u8), Err(Refusal::NoSuchEntity(Id(999))));
    assert!(simulation.set(id, Id(5)).is_err() && simulation.get(id) == Some(id));
}

#[test]
fn the_player_answers_to_player_while_there_is_one() {
    let mut simulation = hosted();
    assert_eq!((simulation.find("player"), simulation.find("nobody")), (Some(Simulation::PLAYER), None));
    simulation.apply(&Command::Remove { id: Simulation::PLAYER }).unwrap();
    assert_eq!(simulation.find("player"), None);

    let mut bare = Simulation::bare(&yard());
    assert_eq!(bare.apply(&Command::AddCharacter(Box::default())), Ok(Some(Simulation::PLAYER)));
    assert_eq!(bare.find("player"), None);
}

#[test]
fn a_mover_tells_each_stop_that_it_comes_to() {
    let stops = |at: &str, motion: &str, in_parts: bool| {
        let scene = format!(
            "(solids: [(shape: Box(40, 1, 40), at: (0, -1, 0))], spawns: [(at: (0, 0, 0))],
              movers: [(name: \"it\", at: {at}, solids: [(shape: Box(2, 1, 2))], motion: {motion})])"
        );
        let mut simulation = Simulation::new(&Stage::from_ron("test", scene.as_bytes(), Default::default()).unwrap());
        let (id, mut stops) = (simulation.find("it").unwrap(), Vec::new());
        simulation.apply(&Command::Fire { id }).unwrap();
        for _ in 0..150 {
            if in_parts {
                simulation.step_solids(1.0 / 60.0).unwrap()
            } else {
                simulation.step(&[])
            }
            stops.extend(simulation.events().iter().filter_map(|event| match *event {
                Event::MoverArrived { mover, stop } if mover == id => Some(stop),
                _ => None,
            }));
        }
        stops
    };
    let slide = "Slide(travel: (0, -3, 0), speed: 6, wait: 0.5)";
    let path = "Path(stops: [(at: (0, 0, 0), speed: 2), (at: (2, 0, 0), speed: 2), (at: (2, 0, 2), speed: 2)])";
    for in_parts in [false, true] {
        assert_eq!(stops("(9, 3, 0)", slide, in_parts), [1, 0]);
        assert_eq!(stops("(9, 3, 0)", "Turn(angle: 90, speed: 180, wait: -1)", in_parts), [1]);
        assert_eq!(stops("(9, 3, 0)", path, in_parts), [1, 2]);
        assert_eq!(stops("(9, 3, 0)", "Spin(speed: 360)", in_parts), [0; 0]);
    }
    // It comes down on the player, and turns back.
    assert_eq!(stops("(0, 3, 0)", slide, false), [0]);
}

#[test]
fn a_cue_stands_where_the_character_does_and_faces_its_way() {
    let (mut simulation, id) = (hosted(), Simulation::PLAYER);
    simulation.step(&[Command::Look { id, gaze: Gaze { yaw: 90.0, pitch: -30.0 } }]);
    (0..60).for_each(|_| simulation.step(&[]));
    let frame = simulation.frame();
    let cue = frame.character(id).unwrap().cue();
    assert!(cue.grounded && cue.root.position.abs_diff_eq(simulation.feet(id).unwrap(), 1e-4));
    assert!((cue.root.rotation * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_X, 1e-4));
}

#[test]
fn one_who_is_placed_within_two_volumes_sets_off_both_in_a_replay_too() {
    let scene = b"(solids: [(shape: Box(40, 1, 40), at: (0, -1, 0))], spawns: [(at: (0, 0, 0))],
        triggers: [(size: (9, 3, 9), effect: Hurt(1)), (size: (9, 3, 9), effect: Hurt(1))])";
    let stage = Stage::from_ron("test", scene, Default::default()).unwrap();
    let (mut simulation, mut other, id) = (Simulation::new(&stage), Simulation::new(&stage), Simulation::PLAYER);
    simulation.start_recording();
    (0..9).for_each(|_| simulation.step(&[]));
    simulation.apply(&Command::PlaceCharacter { id, feet: simulation.feet(id).unwrap() }).unwrap();
    simulation.step(&[]);
    let mut playback = Replay::of(&simulation).unwrap().play(&mut other).unwrap();
    while playback.step(&mut other) {}
    assert_eq!(playback.divergence(), None);
}

#[test]
fn a_local_component_survives_a_rollback() {
    let mut simulation = hosted();
    let id = simulation.add_entity(("a handle of the renderer's",)).unwrap();
    assert_eq!(simulation.first_unsaved(), Some(id));
    simulation.register_local::<&str>();
    assert!(simulation.first_unsaved().is_none() && Save::of(&simulation).is_ok());
    let (checkpoint, entity) = (simulation.checkpoint(), simulation.entity(id));
    play(&mut simulation, 30);
    simulation.restore(&checkpoint).unwrap();
    assert_eq!((simulation.entity(id), simulation.get(id)), (entity, Some("a handle of the renderer's")));
}

#[test]
fn a_name_or_a_type_is_registered_once() {
    let mut simulation = hosted();
    assert!(simulation.register::<u8>("landings").is_err() && simulation.register::<Landings>("other").is_err());
    assert_eq!(simulation.register::<u8>("pose"), Ok(()), "a host's names are apart from ours");
}

#[test]
fn axes_keep_what_a_turn_does_to_a_point() {
    let (turn, point) = (Gaze { yaw: 70.0, pitch: 25.0 }.rotation(), Vec3::new(1.0, 2.0, -3.0));
    for axes in [Axes::Y_UP, Axes::Y_UP_LEFT_HANDED, Axes::Z_UP, Axes::UNREAL, Axes::MAP] {
        let turned_there = Quat::from_array(axes.rotation_out(turn)) * Vec3::from(axes.point_out(point));
        assert!(axes.point_in(turned_there).abs_diff_eq(turn * point, 1e-5), "{axes:?}");
        assert!(axes.rotation_in(axes.rotation_out(turn)).abs_diff_eq(turn, 1e-6), "{axes:?}");
    }
    assert_eq!(Axes::MAP.point_in([32.0, 64.0, 96.0]), from_map([32.0, 64.0, 96.0]));
    assert_eq!(Axes::Y_UP_LEFT_HANDED.direction_out(Gaze::default().forward()), [0.0, 0.0, 1.0]);
    assert_eq!(Axes::UNREAL.size_in([100.0, 200.0, 300.0]), Vec3::new(2.0, 3.0, 1.0));
    assert_eq!(Axes::new(Vec3::X, Vec3::Z, Vec3::Y), Some(Axes::Z_UP));
    assert_eq!(Axes::new(Vec3::X, Vec3::X, Vec3::Y), None);
}
