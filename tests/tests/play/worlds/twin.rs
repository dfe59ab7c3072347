//! A twin that plays a world's replay on other threads, and keeps being rolled back, or loaded afresh from a save.

use gardariki_core::{
    math::Random,
    save::{Replay, Save},
    simulation::{Command, Simulation},
};

use super::{
    judge::{self, Fault, Original, Played, commands, happenings, orders},
    recipe::Recipe,
};

pub fn follow(
    recipe: &Recipe,
    Original { simulation: mut original, events, mut played }: Original,
) -> Result<Played, Fault> {
    let (stage, replay) = (original.stage().clone(), Replay::of(&original).unwrap());
    let start = |threads| judge::start(recipe, &stage, threads);
    let (mut twin, mut random) = (start(recipe.threads), Random::new(recipe.seed));
    let mut playback = Replay::from_bytes(&replay.to_bytes().unwrap()).unwrap().play(&mut twin).unwrap();
    for (tick, (events, with_replies)) in (1..).zip(events) {
        let chance = random.below(60);
        match chance {
            0 | 1 => {
                let checkpoint = twin.checkpoint();
                twin.step(&[
                    Command::NextSpawn { id: Simulation::PLAYER },
                    Command::AddWanderers { count: 1, seed: tick },
                ]);
                (0..random.below(4)).for_each(|_| twin.step(&commands(recipe, &twin)));
                twin.restore(&checkpoint).unwrap();
                played.twins += 1;
            }
            2 => {
                let bytes = Save::of(&twin).unwrap().to_bytes().unwrap();
                twin = start(recipe.threads);
                let loaded = Save::from_bytes(&bytes).and_then(|save| save.trusted().load(&mut twin));
                loaded.map_err(|error| Fault { kind: "a save is refused", tick, text: error.to_string() })?;
                played.twins += 1;
            }
            _ => {}
        }
        // A replay holds only the commands that were accepted.
        if chance <= 2 {
            let checkpoint = twin.checkpoint();
            twin.step(&commands(recipe, &twin));
            if twin.events() != with_replies {
                let text = format!("{:?}, not {with_replies:?}", twin.events());
                return Err(Fault { kind: "a twin replies otherwise", tick, text });
            }
            twin.restore(&checkpoint).unwrap();
        }
        // A playback compares the hash after each tick.
        if !playback.step(&mut twin) || playback.divergence().is_some() || happenings(&twin) != events {
            let mut original = start(1);
            (0..tick).for_each(|_| original.step(&commands(recipe, &original)));
            let text = original.first_difference(&twin).map_or("in its events".to_owned(), |found| found.to_string());
            return Err(Fault { kind: "a twin differs", tick, text });
        }
    }
    // All the orders at once, and twice, so that many are refused.
    twin.restore(&twin.checkpoint()).unwrap();
    let all = orders(recipe, &original, |_| true);
    for command in all.iter().chain(&all) {
        let [ours, theirs] = [&mut original, &mut twin].map(|simulation| simulation.apply(command));
        if ours != theirs {
            let text = format!("{command:?}: {theirs:?}, not {ours:?}");
            return Err(Fault { kind: "a twin replies otherwise", tick: recipe.ticks, text });
        }
    }
    Ok(played)
}
