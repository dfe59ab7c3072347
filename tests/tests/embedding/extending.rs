//! A host's own components, systems and axes.

use gardariki_core::{
    axes::Axes,
    glam::{Quat, Vec3},
    math::{Gaze, from_map},
    save::{Replay, Save},
    simulation::{Command, Event, Phase, Simulation},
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
            let ((count, hardest), entity) =
                (simulation.get::<Landings>(id).unwrap_or_default(), simulation.entity(id));
            simulation.world_mut().insert_one(entity.unwrap(), (count + 1, hardest.max(speed))).unwrap();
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
