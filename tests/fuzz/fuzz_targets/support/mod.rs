//! What the targets for text, saves, replays and sockets share.

#![allow(dead_code, reason = "each target uses a part")]

use std::sync::LazyLock;

use gardariki_core::{
    bodies::Intent,
    formats::GameFiles,
    scene::Stage,
    simulation::{Command, Simulation},
    view::{ViewInput, Viewer},
};

/// It has one of every kind of component.
pub static YARD: LazyLock<Stage> = LazyLock::new(|| {
    Stage::from_ron("yard", include_bytes!("../../../tests/embedding/kept/yard.ron"), GameFiles::default()).unwrap()
});

/// One of every command that adds or changes something in the yard.
pub fn commands() -> impl Iterator<Item = Command> {
    [
        "Intent(id: (0), intent: (forward: 1, right: 0.5, jump: true, crouch: false))",
        "Look(id: (0), gaze: (yaw: 20, pitch: -5))",
        "Mode(id: (0), mode: Fly)",
        "Teleport(id: (0), to: (at: (1, 0, 4), yaw: 9))",
        "NextSpawn(id: (0))",
        "Launch(id: (0), velocity: (1, 6, 2))",
        "Tune(id: (0), settings: (speed: 7, width: 0.5, probes: Classic))",
        "Camera(id: (1), command: Switch(to: (rig: Free(), lag: Inertia()), seconds: 0.2))",
        "Camera(id: (1), command: Fly(1, 0, 1))",
        "Camera(id: (1), command: Shake(0.5))",
        "Camera(id: (1), command: Zoom(0.5))",
        "Follow(id: (1), target: (6))",
        "Fire(id: (2))",
        "AddSolid(solids: [(shape: Ramp(1, 1, 2), yaw: 5)], pose: (position: (0, 0, 4), rotation: (0, 0, 0, 1)))",
        "MoveSolid(id: (11), pose: (position: (0, 0.1, 4), rotation: (0, 0, 0, 1)))",
        "AddCharacter(name: \"a\", at: (1, 0, 1), mind: (goal: Follow(\"player\")))",
        "AddWanderers(count: 2, seed: 1)",
        "AddBots(count: 1, seed: 1)",
        "Mind(id: (6), mind: (goal: GoTo(3, 0, 3), on_sight: Flee(0)))",
        "AddCamera(target: (0), settings: (rig: Rail(points: [(0, 3, 0), (4, 3, 0)])))",
        "AddBody(at: (0, 2, 3), shape: Outline(rings: [[(0, 0), (1, 1), (1, 0), (0, 1)]], thickness: 0.2))",
        "Strike(id: (9), impulse: (9, 9, 0), at: (0, 1, 3))",
        "PickUp(id: (0))",
        "Throw(id: (0), speed: 5)",
        "PlaceCharacter(id: (0), feet: (1, 0, 3))",
        "Play(id: (0), play: (clip: \"a\", from: \"b\", speed: 2, looped: true, seconds: 1))",
        "Group(id: (1), members: [((6), 2)])",
        "Camera(id: (1), command: Zones([(region: (size: (30, 9, 30)), settings: (thin: 0.1, by_speed: [(at: 1)]))]))",
        "AddMark(Closed(min: (0, 0, 0), max: (1, 1, 1)))",
        "AddMark(Costly(min: (2, 0, 0), max: (4, 1, 4), times: 3))",
        "AddMark(Link(from: (1, 0, 1), to: (3, 0, 3), cost: 1))",
        "GroundChanged(min: (0, 0, 0), max: (5, 1, 5))",
        "Survey",
        "Remove(id: (10))",
        "TickRate(30)",
    ]
    .into_iter()
    .map(|text| text.parse().unwrap())
}

/// Runs a few ticks, and looks at the result as a viewer does.
pub fn play(simulation: &mut Simulation) {
    for _ in 0..3 {
        simulation.step(&[Command::Intent { id: Simulation::PLAYER, intent: Intent::moving(1.0, 0.0) }]);
    }
    let frame = simulation.frame();
    assert!(frame.characters.iter().all(|seen| seen.character.centre.is_finite()), "a character is at NaN");
    assert!(frame.solids.iter().all(|solid| solid.pose.position.is_finite()), "a solid is at NaN");
    Viewer::new(simulation.stage().clone(), frame).update(0.01, &ViewInput::new(1.5));
}

/// Where the body of a save or a replay starts.
pub const HEADER: usize = 36;

/// A file with a true header, so that the fuzzer gets past the checksum.
pub fn sealed(magic: &[u8; 16], body: &[u8]) -> Vec<u8> {
    let mix = |sum: u64, &byte: &u8| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let numbers = [body.len() as u64, body.iter().fold(0xcbf2_9ce4_8422_2325, mix)].map(u64::to_le_bytes);
    [magic, &1_u32.to_le_bytes()[..], numbers.as_flattened(), body].concat()
}

/// Writes inputs to start from into the folder `$FUZZ_SEEDS`, if that is set.
pub fn write_seeds(seeds: impl Iterator<Item = Vec<u8>>) {
    let Some(folder) = std::env::var_os("FUZZ_SEEDS").map(std::path::PathBuf::from) else { return };
    seeds.enumerate().for_each(|(number, seed)| std::fs::write(folder.join(format!("seed-{number}")), seed).unwrap());
}
