//! Seeded worlds that mix every feature, judged on each tick. docs/testing.md has the long run.

mod bodies;
mod judge;
mod recipe;
mod shaking;
mod twin;

use std::{
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
};

use judge::{Fault, Original, Played};
use recipe::Recipe;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse::<f64>().expect(name) as u64)
}

fn play(recipe: &Recipe, has_twin: bool) -> Result<Played, Fault> {
    let follow = |original: Original| if has_twin { twin::follow(recipe, original) } else { Ok(original.played) };
    catch_unwind(AssertUnwindSafe(|| judge::play(recipe, None).and_then(follow))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().cloned().unwrap_or_default();
        Err(Fault { kind: "a panic", tick: recipe.ticks, text })
    })
}

/// Leaves out ever smaller runs of entries, for as long as the same kind of fault remains.
fn shrink(mut recipe: Recipe, mut fault: Fault, play: impl Fn(&Recipe) -> Option<Fault>) -> (Recipe, Fault) {
    let mut run = recipe.entries.len().div_ceil(2).max(1);
    loop {
        let (mut start, before) = (0, recipe.entries.len());
        while start < recipe.entries.len() {
            let mut smaller = recipe.clone();
            smaller.ticks = fault.tick;
            smaller.entries.drain(start..(start + run).min(recipe.entries.len()));
            match play(&smaller).filter(|found| found.kind == fault.kind) {
                Some(found) => (recipe, fault) = (smaller, found),
                None => start += run,
            }
        }
        if run == 1 && recipe.entries.len() == before {
            recipe.ticks = fault.tick;
            return (recipe, fault);
        }
        run = run.div_ceil(2);
    }
}

/// Shrinks a world, and leaves it where `gardariki` can show it.
fn report(seed: u64, recipe: Recipe, fault: Fault) -> String {
    println!("world {seed}, tick {}: {}: {}; shrinking it", fault.tick, fault.kind, fault.text);
    let needs_twin = play(&recipe, false).is_ok();
    let (recipe, Fault { kind, tick, text }) = shrink(recipe, fault, |recipe| play(recipe, needs_twin).err());
    let stem = format!("{}/world-{seed}", env!("CARGO_TARGET_TMPDIR"));
    fs::write(format!("{stem}.ron"), recipe.scene()).unwrap();
    _ = catch_unwind(AssertUnwindSafe(|| judge::play(&recipe, Some(&format!("{stem}.replay")))));
    format!(
        "world {seed}, tick {tick}: {kind}: {text}\n{recipe}\nTo watch it: gardariki {stem}.ron --replay {stem}.replay"
    )
}

#[test]
fn nothing_passes_through_and_no_twin_differs() {
    let (first, wanted) = (setting("WORLD_SEED").unwrap_or(0), setting("WORLD_TICKS").unwrap_or(40_000));
    let (mut seed, mut total, mut faults) = (first, Played::default(), Vec::new());
    while total.character_ticks < wanted && faults.len() < 10 {
        let recipe = Recipe::new(seed);
        match play(&recipe, setting("WORLD_TWINS") != Some(0)) {
            Ok(played) => total.add(&played),
            Err(fault) => {
                // Said at once, since a long run may be stopped.
                println!("{}\n", report(seed, recipe, fault));
                faults.push(seed);
                total.character_ticks += 1;
            }
        }
        seed += 1;
    }
    assert!(faults.is_empty(), "these worlds failed: {faults:?}");
    let Played { character_ticks, judged, body_ticks, crushes, twins, hash } = total;
    println!(
        "worlds {first} to {}: {character_ticks} character ticks, {judged} of them judged, {crushes} crushes, \
        {body_ticks} body ticks, {twins} twins, hash {hash:016x}",
        seed - 1
    );
    assert!(judged > character_ticks / 2);
}

#[test]
fn a_fault_shrinks_to_what_causes_it() {
    let recipe = Recipe::new(1);
    let culprits = [2, recipe.entries.len() - 3].map(|index| recipe.entries[index].clone());
    let fault = || Fault { kind: "made up", tick: 7, text: String::new() };
    let needs_both = |recipe: &Recipe| culprits.iter().all(|entry| recipe.entries.contains(entry)).then(fault);
    let (small, _) = shrink(recipe, fault(), needs_both);
    assert_eq!((&small.entries[..], small.ticks), (&culprits[..], 7));
}

#[test]
fn worlds_that_once_failed_pass() {
    let twinned = [
        &[142, 1134, 1200, 6126, 1226, 2082, 4075, 11160][..], // Tilted capsules, rounding far out, and squeezed bodies.
        &[38, 61, 243],                                        // Characters are put in solids, or solids over them.
        &[400060],                                             // Two charts of a planet differ in the sign of a zero.
        &[500007],                                             // An edge leads to a pruned node.
        &[20000765], // One is flung out of its place in the index, and into another's way.
    ];
    let alone = [
        &[500134][..],                            // A wall goes out and back in a tick.
        &[700060],                                // A body grazes a slanted face.
        &[800030, 2100799, 13001645],             // Someone is put where there is no room.
        &[17001772, 18002536],                    // Gravity turns on one whose spawn point wedged it.
        &[2100192, 12005119, 13000501, 13001825], // A step ends beside a wall, or at the foot of a slope.
        &[2101108],                               // A rolling ball is lifted.
        &[3000989, 5000636, 13002486],            // One stops in a corner of a ledge, or follows a cliff.
        &[5001825, 13001834],                     // A moving wall is between a body's two pieces.
        &[23003533],                              // One that is astride a still wall is squeezed by another.
        &[6001281],                               // A capsule presses on a thin slab.
        &[20001863],                              // A leaning wall stands across the foot of a slope.
        &[7001243],                               // A probe is caught behind a corner.
        &[9000922, 10000517, 14001242],           // A mover turns fast beside a body.
        &[11001144],                              // A rig's centre creeps up to a wall far out.
        &[11001202],                              // A capsule turns until no gap is left.
    ];
    let twinned = twinned.concat().into_iter().map(|seed| (seed, true));
    for (seed, has_twin) in twinned.chain(alone.concat().into_iter().map(|seed| (seed, false))) {
        let fault = play(&Recipe::new(seed), has_twin).err();
        assert_eq!(fault.map(|fault| fault.text), None, "world {seed}");
    }
}
