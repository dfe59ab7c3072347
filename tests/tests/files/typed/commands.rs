//! Commands with numbers that are none, and ids of what has gone.

use gardariki_core::{
    collision::Id,
    simulation::{Command, Refusal, Simulation},
};

use super::shell::{FLOOR, open};

/// Every command that has a number or an id. `#` is a number, `@` any id, and `$` a body's.
const COMMANDS: [&str; 24] = [
    "Intent(id: (@), intent: (forward: #, right: #, jump: false, crouch: false))",
    "Look(id: (@), gaze: (yaw: #, pitch: #))",
    "Mode(id: (@), mode: Fly)",
    "Teleport(id: (@), to: (at: (#, #, #), yaw: #))",
    "NextSpawn(id: (@))",
    "Launch(id: (@), velocity: (#, #, #))",
    "Tune(id: (@), settings: (speed: #, width: #, gravity: #))",
    "Camera(id: (1), command: Shake(#))",
    "Camera(id: (1), command: Zoom(#))",
    "Camera(id: (1), command: Fly(#, #, #))",
    "Camera(id: (1), command: Turn(yaw: #, pitch: #))",
    "Camera(id: (1), command: Switch(to: (smoothing: #), seconds: #))",
    "Follow(id: (1), target: (@))",
    "Fire(id: (@))",
    "AddCharacter(at: (#, #, #), yaw: #, settings: (jump_speed: #), mind: (sight: #))",
    "Mind(id: (@), mind: (goal: GoTo(#, #, #), distance: #))",
    "Mind(id: (0), mind: (goal: Follow(@)))",
    "AddCamera(target: (@), settings: (rig: Orbit(distance: #)))",
    "AddSolid(solids: [(shape: Box(#, #, #), yaw: #)], pose: (position: (#, #, #), rotation: (0, 0, 0, #)))",
    "MoveSolid(id: ($), pose: (position: (#, #, #), rotation: (0, 0, 0, #)))",
    "Remove(id: (@))",
    "TickRate(#)",
    "AddBody(shape: Sphere(#), at: (#, #, #), velocity: (#, #, #), spin: (#, #, #), mass: #)",
    "Strike(id: ($), impulse: (#, #, #), at: (#, #, #))",
];

fn yard() -> Simulation {
    let scene =
        format!("(solids: [{FLOOR}], bodies: [(shape: Sphere(0.5), at: (3, 1, 0))], characters: [(at: (-3, 0, 0))])");
    Simulation::new(&open(scene).unwrap())
}

/// With `number` for one of its numbers and 1 for the rest, in each way.
fn filled(form: &str, number: &str) -> Vec<Command> {
    let text = |at: usize| {
        [&form[..at], number, &form[at + 1..]].concat().replace('#', "1").replace('@', "0").replace('$', "3")
    };
    form.match_indices('#').map(|(at, _)| text(at).parse().unwrap()).collect()
}

#[test]
fn a_number_that_is_none_is_refused_and_changes_nothing() {
    let mut simulation = yard();
    let before = simulation.hash();
    for command in COMMANDS.iter().flat_map(|form| ["NaN", "inf", "-inf"].map(|number| filled(form, number))).flatten()
    {
        assert!(matches!(simulation.apply(&command), Err(Refusal::BadValue(_))), "{command:?}");
        assert_eq!(simulation.hash(), before, "{command:?}");
    }
}

#[test]
fn no_extreme_number_spoils_the_state() {
    let mut simulation = yard();
    let start = simulation.checkpoint();
    let extremes = ["3e38", "-1e19", "1e9", "99999", "1e-40", "0"];
    for command in COMMANDS.iter().flat_map(|form| extremes.map(|number| filled(form, number))).flatten() {
        simulation.restore(&start).unwrap();
        if simulation.apply(&command).is_ok() {
            (0..3).for_each(|_| simulation.step(&[]));
            // A load vets every number.
            let bytes = gardariki_core::save::Save::of(&simulation).unwrap().to_bytes().unwrap();
            let loaded = gardariki_core::save::Save::from_bytes(&bytes).and_then(|save| save.load(&mut simulation));
            assert_eq!(loaded, Ok(()), "{command:?}");
        }
    }
}

#[test]
fn a_stale_id_is_refused_and_changes_nothing() {
    let mut simulation = yard();
    simulation.step(&[Command::Remove { id: Id(2) }, Command::Remove { id: Id(3) }]);
    let before = simulation.hash();
    for form in COMMANDS.iter().filter(|form| form.contains(['@', '$'])) {
        for id in [2, 3, u32::MAX] {
            let command: Command = form.replace('#', "1").replace(['@', '$'], &id.to_string()).parse().unwrap();
            assert_eq!(simulation.apply(&command), Err(Refusal::NoSuchEntity(Id(id))), "{command:?}");
            assert_eq!(simulation.hash(), before, "{command:?}");
        }
    }
}

#[test]
fn commands_cannot_multiply_past_the_limits() {
    let mut simulation = yard();
    let refusal = simulation.apply(&Command::AddBots { count: 400_000, seed: 0 }).unwrap_err();
    assert!(refusal.to_string().contains("bots at most"), "{refusal}");
    let round = "(shape: Cylinder(radius: 9, height: 1, sides: 256), copies: 100)";
    let add =
        format!("AddSolid(solids: [{round}], pose: (position: (0, 9, 0), rotation: (0, 0, 0, 1)))").parse().unwrap();
    assert_eq!([(); 3].map(|()| simulation.apply(&add).is_ok()), [true, true, false]);
}
