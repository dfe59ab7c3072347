//! What worlds do with rigid bodies, and what must hold of those: the middle of no piece goes through the level, a mover or
//! an added solid, unless it is squeezed between one that moves and something else.

use std::{collections::BTreeMap, sync::Arc};

use gardariki_core::{
    bodies::{Body, Mover, RigidBody},
    collision::{Collider, Id, Layers, Member, Piece, Query, Shape, Sweep, Velocity},
    glam::{Vec3, vec3},
    hecs::{Satisfies, Without},
    math::{Pose, Random, rounding},
    simulation::{Event, Obstacle, Simulation},
};

use super::{
    judge::Fault,
    recipe::{Entry, Recipe, ron},
};

/// Adds carrying, throwing, piles and triggers for bodies. It has its own random numbers, so the rest of a seed's world stays.
pub fn add_play(recipe: &mut Recipe) {
    if !recipe.entries.iter().any(|entry| matches!(entry, Entry::Listed("bodies", _))) {
        return;
    }
    let (mut random, room) = (Random::new(!recipe.seed), recipe.room);
    for _ in 0..random.below(6) {
        let half = room.size().x / 2.0 - 1.5;
        let [at, to] = [0.0, 4.0]
            .map(|y| room.centre().with_y(y) + vec3(random.between(-half, half), 0.0, random.between(-half, half)));
        let (tick, pick) = (random.below(recipe.ticks as usize) as u64, random.below(1000));
        let feet = at.with_y(0.01 + recipe.lift);
        let mut order =
            |ticks, text: String| recipe.entries.push(Entry::Order { ticks, text, pick, velocity: Vec3::ZERO });
        match random.below(4) {
            0 => {
                let effect = [
                    format!("Push(9, {}, 0)", random.below(40)),
                    format!("Throw(to: [{}])", ron(to)),
                    format!("Teleport(to: [(at: {})], speed: 9)", ron(to)),
                    "OwnGravity(Along(1, 0.3, 0))".to_owned(),
                ];
                let (at, effect) = (ron(at), &effect[random.below(4)]);
                order(
                    tick..tick + 1,
                    format!("AddTrigger(at: {at}, size: (4, 1, 4), effect: {effect}, layers: [\"body\"])"),
                );
            }
            1 => {
                let layers = ["[\"body\"]", "[\"user0\"]"][random.below(2)];
                let body = format!("AddBody(shape: Box(0.5, 0.3, 0.4), at: {}, layers: {layers})", ron(to));
                (0..5).for_each(|_| order(tick..tick + 1, body.clone()));
            }
            _ => {
                let (body, later) = (ron(at + vec3(0.0, 0.6, -1.0)), tick + 2 + random.below(90) as u64);
                order(tick..tick + 1, format!("Teleport(id: $character, to: (at: {}))", ron(feet)));
                order(tick..tick + 1, format!("AddBody(shape: Box(0.4, 0.4, 0.4), at: {body})"));
                order(tick..tick + 3, "PickUp(id: $character)".to_owned());
                order(tick..later, "Intent(id: $character, intent: $keys)".to_owned());
                let end = ["Drop(id: $character)", "Throw(id: $character)", "Throw(id: $character, speed: 150)"];
                order(later..later + 1, end[random.below(3)].to_owned());
            }
        }
    }
}

/// A mover or an added solid over a tick.
struct Passage {
    solid: Member,
    poses: [Pose; 2],
    may_move: bool,
}

impl Passage {
    /// A point's way through the tick, as this sees it.
    fn ray(&self, from: Vec3, to: Vec3) -> (Vec3, Sweep) {
        let [before, after] = self.poses;
        let ray = |from: Vec3, to: Vec3| self.solid.ray(from, to - from, Body::OBSTACLES.into());
        if before == after {
            return (from, ray(from, to));
        }
        let seen = |moment: f32| after.to_world(before.blend(&after, moment).to_local(from.lerp(to, moment)));
        // To one that turns, the way is an arc, which may go round what its chord goes through.
        let arc = (0..16).map(|part| [part, part + 1].map(|end| seen(end as f32 / 16.0)));
        let goes_round = || arc.into_iter().all(|[from, to]| ray(from, to) == Sweep::Clear);
        match ray(seen(0.0), to) {
            Sweep::Hit(_) if before.rotation != after.rotation && goes_round() => (seen(0.0), Sweep::Clear),
            sweep => (seen(0.0), sweep),
        }
    }
}

fn middles(collider: &Collider, pose: Pose) -> Vec<Vec3> {
    let middle = |(piece, _): (&Piece, Layers)| match piece {
        Piece::Convex(convex) => convex.vertices().iter().sum::<Vec3>() / convex.vertices().len() as f32,
        round => round.bounds().centre(),
    };
    collider.solid_pieces(Layers::BODY).map(middle).map(|at| pose.to_world(at)).collect()
}

/// Where things were after the last tick.
#[derive(Default)]
pub struct Watch {
    solids: BTreeMap<Id, Pose>,
    /// Each one's pose, and whether its origin was in the room and in none of the level.
    bodies: BTreeMap<Id, (Pose, bool)>,
}

impl Watch {
    /// Gives the count of bodies. `is_fair` unless something was put somewhere.
    pub fn look(&mut self, recipe: &Recipe, simulation: &Simulation, is_fair: bool) -> Result<u64, Fault> {
        let fault = |kind, text| Err(Fault { kind, tick: simulation.tick(), text });
        let (level, last) = (simulation.stage().level().solids(), std::mem::take(self));
        let mut passages = Vec::new();
        type Solid<'a> = Without<(&'a Id, &'a Obstacle, &'a Pose, Satisfies<&'a Mover>), &'a RigidBody>;
        for (&id, Obstacle { collider, layers, .. }, &now, is_mover) in &mut simulation.world().query::<Solid>() {
            let solid = Member::new(id, *layers, Arc::clone(collider), now, Velocity::default());
            let passage = |&then: &Pose| Passage { solid, poses: [then, now], may_move: is_mover || then != now };
            passages.extend(last.solids.get(&id).map(passage));
            self.solids.insert(id, now);
        }
        for (&id, solid, &now, _) in &mut simulation.world().query::<(&Id, &Obstacle, &Pose, &RigidBody)>() {
            let at = now.position;
            let is_free = recipe.room.contains(at) && level.overlap(Shape::POINT, at, Layers::SOLID.into()).is_none();
            self.bodies.insert(id, (now, is_free));
            let is_judged = is_fair && !simulation.events().contains(&Event::Teleported { id });
            let Some(&(then, was_free)) = last.bodies.get(&id).filter(|_| is_judged) else { continue };
            if was_free && !is_free {
                return fault("a body through", format!("{id:?} from {} to {at}", then.position));
            }
            if simulation.get::<RigidBody>(id).unwrap().is_waiting() {
                continue;
            }
            let ways = Vec::from_iter(middles(&solid.collider, then).into_iter().zip(middles(&solid.collider, now)));
            for (passage, &(from, to)) in passages.iter().flat_map(|passage| ways.iter().map(move |way| (passage, way)))
            {
                let (carried, Sweep::Hit(hit)) = passage.ray(from, to) else { continue };
                if (hit.point - to).dot(hit.normal) <= 1e-3 + 2.0 * rounding(to) {
                    continue;
                }
                // Whether something else is in the way to where this one would have left it.
                let room = hit.normal * solid.collider.bounds().size().length() / 2.0;
                let meets_other = |from: Vec3, to: Vec3| {
                    let mut others = passages.iter().filter(|other| other.solid.id() != passage.solid.id());
                    level.ray(from, to - from, Body::OBSTACLES.into()) != Sweep::Clear
                        || others.any(|other| other.ray(from, to).1 != Sweep::Clear)
                };
                // One that is astride this solid cannot be shifted back, so it is squeezed if it cannot go along either.
                let is_pinned = || ways.iter().any(|&(from, to)| meets_other(from, passage.ray(from, to).0));
                let is_blocked = |shift: Vec3| {
                    let is_astride = |&(other, to): &(Vec3, Vec3)| {
                        other != from
                            && matches!(passage.ray(other, to + shift).1, Sweep::Hit(back) if back.normal.dot(hit.normal) < 0.0)
                    };
                    ways.iter().any(|&(from, to)| meets_other(from, to + shift))
                        || ways.iter().any(is_astride) && is_pinned()
                };
                let shifts = [hit.point, hit.point + room, carried].map(|place| place - to);
                if !(passage.may_move && shifts.into_iter().any(is_blocked)) {
                    return fault(
                        "a body through a solid",
                        format!("{id:?} from {from} to {to}: {:?} at {}, facing {}", hit.solid, hit.point, hit.normal),
                    );
                }
            }
        }
        Ok(self.bodies.len() as u64)
    }
}
