//! Files that are damaged, or are whole but make no sense.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gardariki_core::{
    math::Random,
    save::{Replay, Save},
    simulation::Simulation,
};

use crate::play::{YARD, play, played, yard};

const HEADER: usize = 36;

fn save_of(simulation: &Simulation) -> Vec<u8> {
    Save::of(simulation).unwrap().without_solver().to_bytes().unwrap()
}

/// Makes the header agree with the body again.
pub fn sealed(mut file: Vec<u8>) -> Vec<u8> {
    let body = &file[HEADER..];
    let sum = body
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |sum: u64, &byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    let numbers = [body.len() as u64, sum].map(u64::to_le_bytes);
    file[20..HEADER].copy_from_slice(numbers.as_flattened());
    file
}

/// Where the value of the first field of this name starts.
pub fn value_of(file: &[u8], field: &str) -> usize {
    let key = [&[0xa0 + field.len() as u8], field.as_bytes()].concat();
    file.windows(key.len()).position(|window| window == key).expect(field) + key.len()
}

fn with(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..at], bytes, &file[at + bytes.len()..]].concat()
}

#[test]
fn a_damaged_file_is_refused_with_the_reason() {
    let mut simulation = played(&yard(), 3);
    let good = save_of(&simulation);
    simulation.start_recording();
    let cases = [
        (Vec::new(), "it is empty"),
        (YARD.as_bytes().to_vec(), "not a Gardariki save"),
        (Replay::of(&simulation).unwrap().to_bytes().unwrap(), "it is a replay, not a save"),
        (good[..20].to_vec(), "cut short"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        ([&good[..], b"xy"].concat(), "2 bytes follow its end"),
        ([&good[..14], &good[15..]].concat(), "line endings"),
        (with(&good, 16, &[2]), "format version 2"),
        (with(&good, 500, &[good[500] ^ 1]), "checksum"),
        (sealed([&good[..HEADER], &[0xdd, 0xff, 0xff, 0xff, 0xff]].concat()), "ends too soon"),
        (sealed([&good[..HEADER], &[0x81, 0xa1, b'x'], &[0x91; 100_000], &[0]].concat()), "depth limit"),
        (sealed([&good[..HEADER], &vec![0x91; 5_000_000], &[0]].concat()), "lists and structs"),
    ];
    for (file, reason) in cases {
        let error = Save::from_bytes(&file).unwrap_err().to_string();
        assert!(error.contains(reason), "`{error}` lacks `{reason}`");
    }
    assert!(Replay::from_bytes(&good).unwrap_err().to_string().contains("it is a save, not a replay"));
}

#[test]
fn a_state_that_makes_no_sense_is_refused_and_changes_nothing() {
    let mut simulation = played(&yard(), 3);
    let good = save_of(&simulation);
    play(&mut simulation, 3);
    let before = simulation.hash();
    let float = |field, skip, value: f32| with(&good, value_of(&good, field) + skip, &value.to_be_bytes());
    let cases = [
        (float("centre", 2, f32::NAN), "a `character` component: a number is NaN"),
        (float("centre", 2, 1e30), "entity 0: a place is too far"),
        (float("tick_seconds", 1, 0.0), "tick rate"),
        (float("width", 1, -1.0), "`width` is -1"),
        (float("density", 1, 0.0), "`density` is 0"),
        (with(&good, value_of(&good, "next_id"), &[1]), "ids are out of order"),
        (with(&good, value_of(&good, "Model"), &[99]), "no such model"),
    ];
    for (file, reason) in cases {
        let error =
            Save::from_bytes(&sealed(file)).and_then(|save| save.load(&mut simulation)).unwrap_err().to_string();
        assert!(error.contains(reason), "`{error}` lacks `{reason}`");
        assert_eq!(simulation.hash(), before);
    }
}

/// Each float becomes an extreme, and each small integer a larger one. Whatever still loads must run.
#[test]
fn no_number_in_a_save_panics_a_later_tick() {
    let stage = yard();
    let good = save_of(&played(&stage, 130));
    let (mut simulation, mut random) = (Simulation::new(&stage), Random::new(1));
    // Other settings for a steered body would have the level surveyed again, which is slow and is tested elsewhere.
    let settings = value_of(&good, "hull")..value_of(&good, "forward");
    let (mut loaded, mut refused, mut panics) = (0, 0, Vec::new());
    for at in (HEADER..good.len() - 5).filter(|at| !settings.contains(at)) {
        let change = match good[at] {
            0xca => [&[0xca], &[3e38, -3e38, 9e6, -1.0, 0.0, 1e-40_f32][random.below(6)].to_be_bytes()[..]].concat(),
            0xcc..=0xcf => vec![good[at], 0xff],
            0..0x20 if good[at - 1] > 0x40 && random.below(3) == 0 => vec![[0, 1, 7, 0x7f][random.below(4)]],
            _ => continue,
        };
        let file = sealed(with(&good, at, &change));
        let ran = catch_unwind(AssertUnwindSafe(|| {
            let loads = Save::from_bytes(&file).and_then(|save| save.load(&mut simulation)).is_ok();
            loads.then(|| (play(&mut simulation, 3), simulation.frame()))
        }));
        match ran {
            Ok(Some(_)) => loaded += 1,
            Ok(None) => refused += 1,
            Err(_) => {
                panics.push(format!("{} became {change:x?}", good[at - 40..at].escape_ascii()));
                simulation = Simulation::new(&stage);
            }
        }
    }
    assert!(panics.is_empty(), "{panics:#?}");
    assert!(loaded > 500 && refused > 200, "{loaded} loaded and {refused} were refused");
}

#[test]
fn a_forged_solver_is_never_run() {
    let stage = yard();
    let save = Save::of(&played(&stage, 130)).unwrap();
    let (mut simulation, good) = (Simulation::new(&stage), save.to_bytes().unwrap());
    let mut outcome = |save: Save| {
        save.load(&mut simulation).unwrap();
        play(&mut simulation, 3);
        simulation.hash()
    };
    let (rebuilt, mut random, start) = (outcome(save.without_solver()), Random::new(2), value_of(&good, "solver") + 20);
    for _ in 0..100 {
        let file = sealed(with(&good, start + random.below(good.len() - start), &[random.bits() as u8]));
        assert_eq!(outcome(Save::from_bytes(&file).unwrap()), rebuilt);
    }
}
