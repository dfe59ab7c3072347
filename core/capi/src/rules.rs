//! The rules of a simulation, and the health of its characters.

use std::mem::MaybeUninit;

use gardariki_core::{
    collision::Id,
    formats::GameFiles,
    scene::{Rules, Scene, Stage},
    simulation::{Command, Life, Simulation},
};

use crate::{
    GkSimulation, GkStatus,
    boundary::{fill, sized},
    entities::{apply, component},
    handles::Handle,
    simulation::{answer, host},
    status::{Outcome, bad_value, guarded},
};

/// What a simulation does of its own accord.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkRules {
    /// Set by gk_rules_default.
    pub size: usize,
    /// Varies the picks among spawn points and triggers' destinations, and the scene's bots.
    pub seed: u64,
    /// What a character starts with.
    pub health: f32,
    /// Health lost in a second with the feet in lava: twice that at the waist, and three times at the eyes.
    pub lava: f32,
    /// The same for slime.
    pub slime: f32,
    /// Health lost in a second by one who is stuck in a solid for good.
    pub suffocation: f32,
    /// Metres below all the ground at which something has fallen out. Negative, it never has.
    pub fall_depth: f32,
    /// Metres a second squared, for rigid bodies. Negative, the gravity of the level's usual character.
    pub body_gravity: f32,
    /// Whether anything takes health away.
    pub harm: bool,
    /// Whether one who dies or falls out starts again. Otherwise there is only GK_EVENT_DIED or GK_EVENT_FELL.
    pub respawn: bool,
    /// Whether a simulation starts with the scene's player.
    pub player: bool,
    /// Whether it starts with the scene's cameras, or the usual one.
    pub cameras: bool,
}

/// C has no `None`, so a negative amount stands for it. A NaN is kept, to be refused by name.
pub(crate) fn unless_negative(amount: f32) -> Option<f32> {
    if amount < 0.0 { None } else { Some(amount) }
}

impl GkRules {
    fn of(rules: &Rules) -> Self {
        let Rules { seed, health, lava, slime, suffocation, harm, respawn, player, cameras, .. } = *rules;
        let [fall_depth, body_gravity] = [rules.fall_depth, rules.body_gravity].map(|amount| amount.unwrap_or(-1.0));
        let size = size_of::<Self>();
        Self { size, seed, health, lava, slime, suffocation, fall_depth, body_gravity, harm, respawn, player, cameras }
    }

    /// `rules` must be null or valid. The numbers are not checked here.
    unsafe fn read(rules: *const Self) -> Outcome<Rules> {
        // SAFETY: the caller vouches for it.
        let (theirs, mut ours) = (unsafe { sized(rules, "rules") }?, Rules::default());
        Self { seed: ours.seed, health: ours.health, lava: ours.lava, slime: ours.slime, .. } = theirs;
        Self { harm: ours.harm, respawn: ours.respawn, player: ours.player, cameras: ours.cameras, .. } = theirs;
        [ours.fall_depth, ours.body_gravity] = [theirs.fall_depth, theirs.body_gravity].map(unless_negative);
        ours.suffocation = theirs.suffocation;
        Ok(ours)
    }
}

/// Fills `rules`, which has `size` bytes, with those of a game like Quake.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_rules_default(rules: *mut GkRules, size: usize) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(rules, size, GkRules::of(&Rules::default())) })
}

/// Starts a simulation with an empty level, for ground that comes in chunks or from your callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_create(
    rules: *const GkRules,
    simulation: Option<&mut MaybeUninit<GkSimulation>>,
) -> GkStatus {
    // The rules are the host's and not a scene's, so a save that has others does not take them for a patch.
    host(simulation, || {
        let stage = Stage::from_scene("empty", Scene::default(), GameFiles::default()).map_err(bad_value)?;
        // SAFETY: the caller vouches for the pointer.
        Ok(Simulation::with_rules(&stage, unsafe { GkRules::read(rules) }?)?)
    })
}

/// Goes back to tick 0, under these rules. Your systems, handlers and callbacks stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_restart(simulation: GkSimulation, rules: *const GkRules) -> GkStatus {
    simulation.call(|hosted| {
        // SAFETY: the caller vouches for the pointer.
        let rules = unsafe { GkRules::read(rules) }?;
        let start = Simulation::with_rules(hosted.simulation.stage(), rules)?.checkpoint();
        Ok(hosted.simulation.restore(&start).map(|()| hosted.note_events())?)
    })
}

/// Fills `rules`, which has `size` bytes, with those in force.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_rules(simulation: GkSimulation, rules: *mut GkRules, size: usize) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    simulation.call(|hosted| unsafe { fill(rules, size, GkRules::of(hosted.simulation.rules())) })
}

/// Changes the rules from now on. `player` and `cameras` count only at a start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_simulation_set_rules(simulation: GkSimulation, rules: *const GkRules) -> GkStatus {
    // SAFETY: the caller vouches for the pointer.
    apply(simulation, None, || Ok(Command::Rules(unsafe { GkRules::read(rules) }?)))
}

/// Sets the ticks in a second, from 1 to 10,000.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_set_tick_rate(simulation: GkSimulation, rate: f32) -> GkStatus {
    apply(simulation, None, || Ok(Command::TickRate(rate)))
}

/// Gives a character's health.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_health(
    simulation: GkSimulation,
    id: u32,
    health: Option<&mut MaybeUninit<f32>>,
) -> GkStatus {
    answer(simulation, (health, "health"), |simulation| Ok(component::<Life>(simulation, id)?.health))
}

/// Sets a character's health.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_set_health(simulation: GkSimulation, id: u32, health: f32) -> GkStatus {
    apply(simulation, None, || Ok(Command::Health { id: Id(id), health }))
}

/// Puts a character at any spawn point, with full health.
#[unsafe(no_mangle)]
pub extern "C" fn gk_simulation_respawn(simulation: GkSimulation, id: u32) -> GkStatus {
    apply(simulation, None, || Ok(Command::Respawn { id: Id(id) }))
}
