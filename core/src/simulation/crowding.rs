//! Characters that press the same way give way a little, so that they do not lock in an arch at a doorway.
//!
//! One who is held up by others, but has nobody straight ahead, is the keystone of such an arch. It shoulders through,
//! and those whom it displaces displace others. The lowest id goes first and is not pushed back, so each tick gains
//! ground. A crowd at a blank wall has no keystone, and stays still.

use std::sync::Arc;

use glam::Vec3;

use super::{
    Simulation,
    components::Outcome,
    moves::{ContactFilter, Overrides},
};
use crate::{
    bodies::{Character, CharacterSettings, Intent, Mode, Refusing, level_wish},
    collision::{Filter, GAP, Hit, Id, Query, Shape, SolidId, Space, Sweep},
    math::Bounds,
};

/// The part of its speed below which a walker is held up, and at which a keystone shoulders through.
const SLOW: f32 = 0.25;
/// Its widths that a keystone looks ahead.
const ROOM: f32 = 2.0;
/// The cosine of the angle beyond which two walk against each other. Neither then gives way.
const OPPOSED: f32 = -0.5;
/// The most characters that one keystone displaces in a tick, which bounds the work in a crush.
const MOST_DISPLACED: usize = 24;

#[derive(Default)]
pub(super) struct Scratch {
    /// Those who may be held up, in order.
    pub stuck: Vec<(Id, hecs::Entity)>,
    /// The keystones of this tick so far, and then those whom the last has displaced.
    firm: Vec<Id>,
}

#[inline]
pub(super) fn is_held_up(character: &Character, settings: &CharacterSettings) -> bool {
    character.wall.is_some() && character.velocity.length_squared() < (SLOW * settings.speed).powi(2)
}

/// One who stands, and means to go somewhere.
struct Walker {
    id: Id,
    shape: Shape,
    centre: Vec3,
    up: Vec3,
    /// A unit direction.
    wish: Vec3,
    settings: Arc<CharacterSettings>,
    refuses: Option<ContactFilter>,
}

fn walker(simulation: &mut Simulation, id: Id) -> Option<Walker> {
    let refuses = if crate::LEAN { None } else { simulation.sets.contact_filter.clone() };
    let (character, settings, intent, overrides) =
        simulation.components::<(&Character, &Arc<CharacterSettings>, &Intent, Option<&Overrides>)>(id)?;
    let up = character.floor.filter(|_| character.mode == Mode::Walk).map(|_| character.up())?;
    let driven = overrides.and_then(|own| Some(own.drive.velocity? + own.drive.displacement));
    let wish = driven.unwrap_or_else(|| character.orientation() * level_wish(character, intent));
    let wish = wish.reject_from_normalized(up).try_normalize()?;
    Some(Walker {
        id,
        shape: character.shape(settings),
        centre: character.centre,
        up,
        wish,
        settings: settings.clone(),
        refuses,
    })
}

impl Walker {
    fn sweep(&self, space: &Space, shape: Shape, from: Vec3, motion: Vec3) -> Sweep {
        let filter = Filter::from(self.settings.collides_with).ignoring(SolidId::Entity(self.id));
        self.ask(space, |space| space.sweep(shape, from, motion, filter))
    }

    /// Asks a space without what the host lets it pass through.
    #[inline]
    fn ask(&self, space: &dyn Query, question: impl FnOnce(&dyn Query) -> Sweep) -> Sweep {
        match self.refuses.as_ref().filter(|_| !crate::LEAN) {
            Some(refuses) => question(&Refusing::new(space, |hit| refuses(self.id, hit))),
            None => question(space),
        }
    }

    /// Where a level motion leads, along whatever `sweep` meets.
    fn slide(&self, mut at: Vec3, mut motion: Vec3, sweep: &mut dyn FnMut(Vec3, Vec3) -> Sweep) -> Vec3 {
        for _ in 0..4 {
            let met = sweep(at, motion);
            at += motion * met.fraction();
            let Sweep::Hit(hit) = met else { break };
            let (wall, left) = (self.level(hit.normal), motion * (1.0 - hit.fraction));
            motion = left.reject_from_normalized(wall) + wall * (0.01 * left.length());
        }
        at
    }

    fn level(&self, way: Vec3) -> Vec3 {
        way.reject_from_normalized(self.up).normalize_or_zero()
    }

    /// Whether it touches others, but has nobody straight ahead, and could go on if it were alone.
    fn is_keystone(&self, Simulation { sets, stage, .. }: &Simulation) -> bool {
        let (width, mut is_crowded) = (self.settings.width, false);
        let near = Bounds::around(self.centre, self.shape.half() + 4.0 * GAP);
        sets.characters.each_touching(near, self.settings.collides_with, |other| is_crowded |= other != self.id);
        let (ball, way) = (|radius| Shape::Capsule { radius, half_height: radius }, self.wish * (ROOM * width));
        let mut past_walls = |at, motion| self.sweep(&sets.solid_space(stage), ball(width / 2.0), at, motion);
        // In short steps, each aimed anew, it rounds a doorpost.
        let mut alone = || (0..6).fold(self.centre, |at, _| self.slide(at, way / 4.0, &mut past_walls));
        is_crowded
            && self.sweep(&sets.space(stage), ball(width / 16.0), self.centre, way) == Sweep::Clear
            && (alone() - self.centre).dot(way) > 0.7 * way.length_squared()
    }
}

/// Gives whether anyone has been moved. The set of characters must then be filled again.
pub(super) fn give_way(simulation: &mut Simulation) -> bool {
    simulation.scratch.crowding.firm.clear();
    for index in 0..simulation.scratch.crowding.stuck.len() {
        let (id, _) = simulation.scratch.crowding.stuck[index];
        let Some(own) = walker(simulation, id) else { continue };
        if own.is_keystone(simulation) {
            let step = (SLOW * own.settings.speed * simulation.state.tick_seconds).min(own.settings.width / 8.0);
            let keystones = simulation.scratch.crowding.firm.len();
            displace(simulation, id, own.wish * step, own.wish, keystones + MOST_DISPLACED);
            let firm = &mut simulation.scratch.crowding.firm;
            firm.truncate(keystones + usize::from(firm.len() > keystones + 1));
        }
    }
    !simulation.scratch.crowding.firm.is_empty()
}

/// Moves a walker by up to `motion`, after displacing those in its way. It gives nothing to one who goes against `flow`.
fn displace(simulation: &mut Simulation, id: Id, motion: Vec3, flow: Vec3, most_firm: usize) {
    let firm = &simulation.scratch.crowding.firm;
    if firm.len() >= most_firm || firm.contains(&id) {
        return;
    }
    let Some(own) = walker(simulation, id).filter(|own| own.wish.dot(flow) > OPPOSED) else { return };
    let place = simulation.scratch.crowding.firm.len();
    simulation.scratch.crowding.firm.push(id);
    let at = own.slide(own.centre, motion, &mut |at, left| {
        loop {
            let (sweep, firm) =
                (own.sweep(&simulation.space(), own.shape, at, left), simulation.scratch.crowding.firm.len());
            if let Sweep::Hit(Hit { solid: SolidId::Entity(other), normal, .. }) = sweep {
                displace(simulation, other, own.level(-normal) * motion.length(), flow, most_firm);
            }
            if simulation.scratch.crowding.firm.len() == firm {
                return sweep;
            }
        }
    });
    // A keystone that displaces nobody is left to walk, and nobody is shouldered off a ledge.
    let is_alone = place + MOST_DISPLACED == most_firm && simulation.scratch.crowding.firm.len() == place + 1;
    let down = own.up * -(own.shape.reach(own.up) + own.settings.step_height);
    let filter = own.settings.met().into();
    if !is_alone
        && own.ask(&simulation.sets.solid_space(&simulation.stage), |space| space.ray(at, down, filter)) != Sweep::Clear
        && let Some((character, &Outcome { member: Some(member), .. })) =
            simulation.components::<(&mut Character, &Outcome)>(id)
    {
        character.centre = at;
        simulation.sets.characters.shift(member as usize, own.settings.layers, own.shape, at);
    }
}
