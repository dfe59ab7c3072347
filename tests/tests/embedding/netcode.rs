//! What netcode needs: a hash of the game alone, late joining, finding a desync, and prediction.

use std::{collections::VecDeque, sync::Arc};

use gardariki_core::{
    bodies::{Character, CharacterSettings, Intent},
    cameras::{Camera, CameraCommand, CameraSettings},
    collision::Id,
    formats::GameFiles,
    glam::Vec3,
    math::{Gaze, Random},
    prediction::{Prediction, pack, unpack},
    save::{Replay, Save},
    scene::Stage,
    simulation::{Command, Simulation},
};

use crate::play::{commands, play, played, yard};

const PLAYER: Id = Simulation::PLAYER;

#[test]
fn cameras_change_neither_the_hash_nor_the_ids() {
    let stage = yard();
    let (mut plain, mut peer) = (Simulation::new(&stage), Simulation::new(&stage));
    peer.start_recording();
    let id = peer.add_local_camera(PLAYER, CameraSettings::default()).unwrap();
    for id in [id, Simulation::PLAYER_CAMERA] {
        peer.apply(&Command::Camera { id, command: CameraCommand::Zoom(2.0) }).unwrap();
    }
    for id in [id, Simulation::PLAYER_CAMERA] {
        peer.apply(&Command::LockOn { id, other: peer.find("stray") }).unwrap();
    }
    [&mut plain, &mut peer].into_iter().for_each(|own| play(own, 200));
    assert_eq!((peer.hash(), peer.next_id(), peer.first_difference(&plain)), (plain.hash(), plain.next_id(), None));
    let shown = peer.frame().cameras.pop().unwrap();
    assert!(shown.id == id && shown.camera.shot().anchor.distance(peer.get::<Character>(PLAYER).unwrap().centre) < 1.0);

    let mut playback = Replay::of(&peer).unwrap().play(&mut plain).unwrap();
    while playback.step(&mut plain) {}
    assert_eq!(playback.divergence(), None);
    Save::of(&plain).unwrap().load(&mut peer).unwrap();
    assert_eq!(peer.get::<Camera>(id), Some(shown.camera));
    assert!(peer.apply(&Command::Fire { id }).is_err());
    peer.apply(&Command::Remove { id }).unwrap();
    assert_eq!((peer.entity(id), peer.hash(), peer.world().len()), (None, plain.hash(), plain.world().len()));
}

#[test]
fn a_local_camera_moves_once_for_each_tick_however_often_it_is_run() {
    let stage = yard();
    let [steady, rolled] = [false, true].map(|rolls_back| {
        let mut simulation = Simulation::new(&stage);
        let id = simulation.add_local_camera(PLAYER, CameraSettings::default()).unwrap();
        simulation.apply(&Command::Camera { id, command: CameraCommand::Zoom(3.0) }).unwrap();
        for _ in 0..3 {
            let checkpoint = simulation.checkpoint();
            play(&mut simulation, 4);
            if rolls_back {
                simulation.restore(&checkpoint).unwrap();
                play(&mut simulation, 4);
            }
        }
        simulation.get::<Camera>(id).unwrap()
    });
    assert_eq!(steady, rolled);
}

#[test]
fn a_peer_that_joins_late_stays_bit_for_bit_without_trusting_anyone() {
    let stage = yard();
    for tick in [5, 110, 155, 333] {
        let (mut first, mut late) = (played(&stage, tick), Simulation::new(&stage));
        let bytes = Save::of(&first).unwrap().without_solver().to_bytes().unwrap();
        Save::from_bytes(&bytes).unwrap().load(&mut late).unwrap();
        for peer in [&mut first, &mut late] {
            peer.step(&[vec![Command::RebuildSolver], commands(peer)].concat());
            play(peer, 300);
        }
        assert_eq!((late.first_difference(&first), late.hash()), (None, first.hash()), "from tick {tick}");
    }
}

#[test]
fn the_first_difference_is_named() {
    let stage = yard();
    let difference = |change: &dyn Fn(&mut Simulation)| {
        let (mut one, mut other) = (played(&stage, 3), played(&stage, 3));
        [&mut one, &mut other].into_iter().for_each(|own| own.register::<(u8, f32)>("score").unwrap());
        for own in [&mut one, &mut other] {
            let entity = own.entity(PLAYER).unwrap();
            own.world_mut().insert_one(entity, (1_u8, 0.0_f32)).unwrap();
        }
        change(&mut other);
        assert_ne!(one.hash(), other.hash());
        one.first_difference(&other).unwrap().to_string()
    };
    let order = |command: &'static str| move |other: &mut Simulation| drop(other.apply(&command.parse().unwrap()));
    let nudge = |other: &mut Simulation| {
        let entity = other.entity(PLAYER).unwrap();
        let mut character = other.world().get::<&mut Character>(entity).unwrap();
        character.centre.y = character.centre.y.next_up();
    };
    let negate = |other: &mut Simulation| {
        other.world_mut().query_mut::<&mut (u8, f32)>().into_iter().for_each(|score| score.1 = -0.0);
    };
    assert!(difference(&nudge).starts_with("entity 0: `character.centre[1]` is "));
    assert_eq!(difference(&negate), "entity 0: `host/score[1]` is 0.0 here, and -0.0 there");
    assert_eq!(
        difference(&order("Health(id: (0), health: 5)")),
        "entity 0: `life.health` is 100.0 here, and 5.0 there"
    );
    assert_eq!(difference(&order("Remove(id: (3))")), "entity 3: `id` is 3 here, and missing there");
    assert_eq!(difference(&order("Rules(lava: 1)")), "`rules.lava` is 40.0 here, and 1.0 there");
    assert_eq!(difference(&|other| other.step(&[])), "`tick` is 3 here, and 4 there");
}

#[test]
fn a_client_predicts_its_character_exactly_until_the_server_surprises_it() {
    const LAG: usize = 6;
    let scene = b"(spawns: [(at: (0, 0, 0))], solids: [(shape: Box(200, 1, 200), at: (0, -1, 0)), (shape: Stairs(size: (6, 1, 3)), at: (0, 0, -3))])";
    let stage = Stage::from_ron("yard", scene, GameFiles::default()).unwrap();
    let (mut server, world) = (Simulation::new(&stage), stage.level().solids());
    let settings = CharacterSettings::clone(&server.get::<Arc<_>>(PLAYER).unwrap());
    let mut client = Prediction::new(server.get(PLAYER).unwrap(), settings, server.tick_seconds());
    let (mut snapshots, mut corrected) = (VecDeque::new(), Vec::new());
    for number in 0..400 {
        let mut random = Random::new(number / 20);
        let intent = Intent::moving(1.0, 0.0).with_jump(random.below(3) == 0).with_crouch(random.below(5) == 0);
        let gaze = Gaze { yaw: random.between(-180.0, 180.0) * f32::from(number > 60), pitch: 0.0 };
        client.advance(number, intent, gaze, world);
        let blast = (number == 200).then_some(Command::Launch { id: PLAYER, velocity: Vec3::Y * 6.0 });
        let input = [Command::Look { id: PLAYER, gaze }, Command::Intent { id: PLAYER, intent }];
        server.step(&input.into_iter().chain(blast).collect::<Vec<_>>());
        snapshots.push_back((number, pack(&server.get(PLAYER).unwrap())));
        // Two snapshots in three are lost.
        if let Some((answered, bytes)) = (snapshots.len() > LAG).then(|| snapshots.pop_front().unwrap())
            && answered % 3 == 0
        {
            assert!(bytes.len() < 256, "{}", bytes.len());
            let jump = client.correct(answered, unpack(&bytes).unwrap(), world);
            corrected.extend((jump != Vec3::ZERO).then_some(answered));
            assert_eq!(client.correct(answered.saturating_sub(3), Character::default(), world), Vec3::ZERO);
        }
    }
    assert_eq!((corrected, Some(client.character)), (vec![201], server.get(PLAYER)));
}

/// Fields are stored by position, so new ones go at the end of their struct, with `#[serde(default)]`.
#[test]
fn a_character_that_was_packed_in_the_first_form_is_read() {
    const HEX: &str = "\
        01dc001293cabf9c20baca3f676666ca40ab137b93ca40922fe0ca00000000ca4002112892cac312d089cac0d6c730a457616c\
        6ba647726f756e649893ca00000000ca3f800000ca0000000081a54272757368000093ca00000000ca00000000ca0000000093\
        cabf9c20baca00000000ca40ab137bc000ca00000000c0c20000ca3b2abfc1c2ca00000000ca3ddddddeca0000000094ca0000\
        0000ca00000000ca00000000ca3f800000c09bc200c2c2c2000093ca00000000ca00000000ca00000000ca00000000c0c0";
    let bytes: Vec<u8> =
        (0..HEX.len()).step_by(2).map(|at| u8::from_str_radix(&HEX[at..at + 2], 16).unwrap()).collect();
    let character = unpack(&bytes).unwrap();
    assert_eq!((character.centre.z, character.gaze.yaw, character.up()), (5.346128, -146.81459, Vec3::Y));
    assert_eq!((character.floor.unwrap().point.x, character.step_offset), (-1.2197487, 0.0026054236));
}

#[test]
fn any_bytes_are_safe_to_unpack_and_to_play_on() {
    let mut simulation = played(&yard(), 60);
    let character: Character = simulation.get(PLAYER).unwrap();
    let (bytes, mut random) = (pack(&character), Random::new(1));
    assert_eq!(unpack(&bytes), Ok(character));
    assert!((0..bytes.len()).all(|length| unpack(&bytes[..length]).is_err()));
    for _ in 0..2000 {
        let mut damaged = bytes.clone();
        damaged[random.below(bytes.len())] = random.bits() as u8;
        if let Ok(character) = unpack(&damaged) {
            simulation.step(&[Command::SetCharacter { id: PLAYER, character: Box::new(character) }]);
        }
    }
    let mut nonsense = Box::new(character);
    nonsense.step_offset = f32::NAN;
    assert!(simulation.apply(&Command::SetCharacter { id: PLAYER, character: nonsense }).is_err());
}
