//! What scene a file was made on, as far as its state shows: the first two releases stored no description.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use hecs::EntityRef;

use super::{
    description::{Described, Description, Device, Part},
    matching::Pairs,
};
use crate::{
    bodies::{Body, BodyShape, Character, Joint, JointState, Mover, RigidBody, Trigger},
    cameras::Camera,
    collision::Id,
    math::Pose,
    scene::{Look, SceneCharacter, Volume},
    simulation::{Name, Obstacle, Simulation},
};

fn is_bot(simulation: &Simulation, id: Id) -> bool {
    simulation.get(id).is_some_and(|Name(name)| name == format!("bot {}", id.0))
}

/// Whether a pair is more than chance. Play may have added what looks like one of the scene's.
fn is_sure(was: &Described, now: &Described) -> bool {
    match (&was.part, &now.part) {
        (Part::Device(_) | Part::Player(_) | Part::FirstCamera(_), _) => true,
        (Part::Body(old), Part::Body(new)) if now.name.is_empty() => was.name.is_empty() && old.shape == new.shape,
        _ => was.name == now.name,
    }
}

/// What play cannot have changed of an entity, in the form of a description.
fn seen(id: Id, entity: EntityRef, simulation: &Simulation) -> Option<Described> {
    let name = entity.get::<&Name>().map(|name| name.0.clone()).unwrap_or_default();
    let solid = entity.get::<&Obstacle>();
    // Where play has taken it says nothing, so those that are alike are told apart by their ids.
    let at = Vec3::X * id.0 as f32;
    let part = match () {
        _ if id == Simulation::PLAYER => Part::Player(Box::default()),
        _ if id == Simulation::PLAYER_CAMERA => Part::FirstCamera(Box::default()),
        _ if is_bot(simulation, id) => return Some(Described { id: Some(id), name: String::new(), part: Part::Bot }),
        _ if entity.has::<Character>() => {
            Part::Character(Box::new(SceneCharacter { at: Some(at), ..Default::default() }))
        }
        _ if entity.has::<Camera>() => Part::Camera(Box::default()),
        _ if entity.has::<RigidBody>() => {
            let size = solid?.collider.bounds().size();
            Part::Body(Box::new(Body::new(BodyShape::Box(size.x, size.y, size.z), at)))
        }
        _ if entity.has::<JointState>() => {
            Part::Joint(Box::new(Joint::new(entity.get::<&JointState>()?.kind, String::new(), at)))
        }
        _ if entity.has::<Mover>() || entity.has::<Trigger>() => {
            let origin = simulation.origin().as_vec3();
            let at_start = |own: &Mover| {
                let rest = Pose { position: own.rest.position + origin, ..own.rest };
                Mover { damage: own.damage, crushes: own.crushes, ..Mover::new(own.motion.clone(), rest) }
            };
            let mover = entity.get::<&Mover>().map(|own| at_start(&own));
            let volume = entity.get::<&Volume>();
            let ridden = volume.as_ref().and_then(|own| simulation.get::<Mover>(own.rides?)).map(|own| at_start(&own));
            let now = *entity.get::<&Pose>()?;
            let pose =
                mover.as_ref().or(ridden.as_ref()).map_or(Pose { position: now.position + origin, ..now }, Mover::pose);
            let mut trigger =
                entity.get::<&Trigger>().map(|own| Trigger { last: None, off: false, ..Trigger::clone(&own) });
            trigger.iter_mut().for_each(|own| own.effect.shift(origin));
            let solid = solid.as_ref().map(|own| &*own.collider);
            let shaped = Device::shaped(pose, solid, volume.as_deref());
            Part::Device(Box::new(Device { mover, ..shaped }.with_trigger(trigger)))
        }
        _ => return None,
    };
    Some(Described { id: Some(id), name, part })
}

/// The scene of `fresh`, with the entities that `saved` shows that it had then, and with their ids.
pub(super) fn describe(saved: &Simulation, fresh: &Simulation, new: &Description) -> Description {
    let [then, now] = [saved, fresh].map(|own| {
        let entities = own.entities.iter().filter_map(|&(id, entity)| seen(id, own.world.entity(entity).ok()?, own));
        Description { entities: entities.collect(), ..new.clone() }
    });
    let pairs = Pairs::between(&then, &now);
    let found = now
        .entities
        .iter()
        .zip(&pairs.old_of_new)
        .filter_map(|(own, old)| Some((own.id?, Some(&then.entities[(*old)?]).filter(|was| is_sure(was, own))?)));
    let found: BTreeMap<Id, &Described> = found.collect();
    let mut taken: BTreeSet<Id> = found.values().filter_map(|was| was.id).collect();
    let last = taken.last().copied();

    // A scene's entities got their ids in order. So a gap is one that play has removed, and any other is new.
    let (mut entities, mut next) = (Vec::new(), Id(0));
    for (index, own) in new.entities.iter().enumerate() {
        let was = own.id.and_then(|id| found.get(&id));
        next = Id(next.0.max(index.min(2) as u32));
        while own.part != Part::Bot && is_bot(saved, next) {
            next.0 += 1;
        }
        let id = match was {
            Some(was) => was.id,
            None if own.id.is_none() => None,
            None if next < saved.next_id() && saved.entity(next).is_none() && taken.insert(next) => Some(next),
            None => continue,
        };
        next = id.map_or(next, |id| Id(id.0 + 1));
        let (name, part) = match (was, &own.part) {
            (Some(Described { name, part: Part::Device(was), .. }), Part::Device(now)) => {
                let mut was = Device { at_start: now.at_start, ..Device::clone(was) };
                was.trigger.iter_mut().zip(&now.trigger).for_each(|(was, now)| was.off = now.off);
                (name.clone(), Part::Device(Box::new(was)))
            }
            _ => (was.map_or(&own.name, |was| &was.name).clone(), own.part.clone()),
        };
        entities.push(Described { id, name, part });
    }
    // Of the rest, the scene had those that come before one of its own, and the movers that its level draws.
    let was_described = |own: &&Described| {
        let is_drawn = |id| saved.get::<Obstacle>(id).is_some_and(|own| matches!(own.look, Look::Model(_)));
        own.id.is_some_and(|id| !taken.contains(&id) && own.part != Part::Bot && (Some(id) < last || is_drawn(id)))
    };
    entities.extend(then.entities.iter().filter(was_described).cloned());
    Description { entities, ..new.clone() }
}
