//! The one list of the components that are state. Checkpoints, saves and the hash all go by it.

use std::{
    any::{Any, TypeId},
    sync::Arc,
};

use hecs::{Component, Entity, World};
use serde::{Serialize, de::DeserializeOwned};

use super::{Figure, Follows, Input, Life, Name, Obstacle, Wander, cameras::LockedOn, find, insert, moves::Overrides};
use crate::{
    agents::{Mark, Mind},
    bodies::{Character, CharacterSettings, Intent, JointState, Mover, RigidBody, Trigger},
    cameras::Camera,
    collision::{Id, Velocity},
    formats::stored::{self, Floats, Fnv},
    math::Pose,
    scene::Volume,
};

/// Add a new component here, and what must hold of it to `validation.rs`. The names are in stored files, so they stay.
pub(super) fn built_in() -> Vec<Arc<dyn Kind>> {
    fn hashed<T: Saved>(name: &'static str) -> Option<Arc<dyn Kind>> {
        hashed_by(name, |component: &T, hash| hash.mix(component))
    }
    /// Saved and rolled back, but no part of the hash: nothing else may depend on it.
    fn unhashed<T: Saved>(name: &'static str) -> Option<Arc<dyn Kind>> {
        Some(Arc::new(KindOf::<T> { name: name.to_owned(), hash: None, floats: Floats::Finite }))
    }
    fn hashed_by<T: Saved>(name: &'static str, hash: fn(&T, &mut Fnv)) -> Option<Arc<dyn Kind>> {
        Some(Arc::new(KindOf { name: name.to_owned(), hash: Some(hash), floats: Floats::Finite }))
    }
    /// For what no entity with an id has in the lean build.
    fn unless_lean(kind: impl FnOnce() -> Option<Arc<dyn Kind>>) -> Option<Arc<dyn Kind>> {
        if crate::LEAN { None } else { kind() }
    }
    let kinds = [
        hashed::<Name>("name"),
        hashed::<Character>("character"),
        hashed::<Arc<CharacterSettings>>("character_settings"),
        hashed::<Intent>("intent"),
        unless_lean(|| hashed::<Input>("input")),
        hashed::<Overrides>("controlled"),
        hashed::<Life>("life"),
        unless_lean(|| unhashed::<Figure>("figure")),
        unless_lean(|| hashed::<Wander>("wander")),
        unless_lean(|| hashed::<Mind>("mind")),
        unless_lean(|| hashed::<Mark>("mark")),
        unless_lean(|| unhashed::<Camera>("camera")),
        unless_lean(|| unhashed::<Follows>("follows")),
        unless_lean(|| unhashed::<LockedOn>("locked_on")),
        unless_lean(|| unhashed::<super::migration::Belts>("belts")),
        unless_lean(|| unhashed::<super::cameras::Filmed>("filmed")),
        hashed::<Pose>("pose"),
        hashed::<Velocity>("velocity"),
        unless_lean(|| hashed::<Mover>("mover")),
        hashed::<Trigger>("trigger"),
        unless_lean(|| hashed::<RigidBody>("rigid_body")),
        unless_lean(|| hashed::<JointState>("joint")),
        // Colliders are large and no tick changes them, so their bounds stand for them.
        hashed_by("obstacle", |Obstacle { collider, layers, look: _, before, after, chunk }, hash| {
            hash.mix(&(collider.bounds(), collider.finishes(), layers, before, after, chunk))
        }),
        hashed_by("volume", |Volume { collider, rides }, hash| hash.mix(&(collider.bounds(), rides))),
    ];
    kinds.into_iter().flatten().collect()
}

/// A host's component. Its name has a prefix, so it cannot clash with one that we add later.
pub(super) fn of_host<T: Saved>(name: &str) -> Arc<dyn Kind> {
    let hash = |component: &T, hash: &mut Fnv| hash.mix(component);
    Arc::new(KindOf { name: format!("{HOSTS}{name}"), hash: Some(hash), floats: Floats::Any })
}

pub(super) const HOSTS: &str = "host/";

pub(super) trait Saved: Component + Clone + Serialize + DeserializeOwned {}

impl<T: Component + Clone + Serialize + DeserializeOwned> Saved for T {}

/// A type of component. `entities` are always in order of id.
pub(super) trait Kind: Send + Sync {
    fn name(&self) -> &str;
    fn component(&self) -> TypeId;
    /// Mixes in nothing if no entity has one, so that a new kind changes no hash.
    fn hash(&self, world: &World, entities: &[(Id, Entity)], hash: &mut Fnv);
    /// `None` if the entity has none, or they are not hashed.
    fn hash_one(&self, world: &World, entity: Entity) -> Option<u64>;
    /// An entity's component, field by field.
    fn describe(&self, world: &World, entity: Entity) -> Option<serde_json::Value>;
    /// `None` if no entity has one.
    fn copy(&self, world: &World, entities: &[(Id, Entity)]) -> Option<Box<dyn Column>>;
    /// Gives entities the components that [`Column::write`] wrote.
    fn read(&self, bytes: &[u8], world: &mut World, entities: &[(Id, Entity)]) -> Result<(), String>;
    fn remove_all(&self, world: &mut World);
}

/// Copies of every component of one kind.
pub(super) trait Column: Any + Send + Sync {
    /// Leaves these, and no others of their kind, in a world that has the entities that they were copied from.
    fn paste(&self, world: &mut World, entities: &[(Id, Entity)]);
    /// One record of an id and a component for each.
    fn write(&self) -> Result<Vec<u8>, String>;
}

struct KindOf<T> {
    name: String,
    hash: Option<fn(&T, &mut Fnv)>,
    floats: Floats,
}

fn count<T: Component>(world: &World) -> usize {
    world.archetypes().filter(|archetype| archetype.has::<T>()).map(|archetype| archetype.len() as usize).sum()
}

fn each<T: Component>(world: &World, entities: &[(Id, Entity)], mut visit: impl FnMut(Id, &T)) {
    let view = world.view::<&T>();
    for &(id, entity) in entities {
        if let Some(component) = view.get(entity) {
            visit(id, component);
        }
    }
}

fn remove_where<T: Component>(world: &mut World, unwanted: impl Fn(Option<&Id>) -> bool) {
    if count::<T>(world) > 0 {
        holders(world, TypeId::of::<T>(), &unwanted).into_iter().for_each(|entity| _ = world.remove_one::<T>(entity));
    }
}

/// Compiled once, for every kind.
#[inline(never)]
fn holders(world: &World, component: TypeId, is_wanted: &dyn Fn(Option<&Id>) -> bool) -> Vec<Entity> {
    let holders = world.iter().filter(|entity| entity.component_types().any(|own| own == component));
    holders.filter(|entity| is_wanted(entity.get::<&Id>().as_deref())).map(|entity| entity.entity()).collect()
}

impl<T: Saved> Kind for KindOf<T> {
    fn name(&self) -> &str {
        &self.name
    }

    fn component(&self) -> TypeId {
        TypeId::of::<T>()
    }

    fn hash(&self, world: &World, entities: &[(Id, Entity)], hash: &mut Fnv) {
        let (Some(mix), mut name) = (self.hash, Some(&self.name)) else { return };
        each(world, entities, |id, component| {
            hash.mix(&(name.take(), id));
            mix(component, hash);
        });
    }

    fn hash_one(&self, world: &World, entity: Entity) -> Option<u64> {
        let mut hash = Fnv::START;
        self.hash?(&*world.get::<&T>(entity).ok()?, &mut hash);
        Some(hash.0)
    }

    fn describe(&self, world: &World, entity: Entity) -> Option<serde_json::Value> {
        if crate::LEAN {
            return None;
        }
        Some(serde_json::to_value(&*world.get::<&T>(entity).ok()?).unwrap_or_default())
    }

    fn copy(&self, world: &World, entities: &[(Id, Entity)]) -> Option<Box<dyn Column>> {
        let mut rows = Vec::with_capacity(Some(count::<T>(world)).filter(|&count| count > 0)?);
        each(world, entities, |id, component: &T| rows.push((id, component.clone())));
        Some(Box::new(rows))
    }

    fn read(&self, mut bytes: &[u8], world: &mut World, entities: &[(Id, Entity)]) -> Result<(), String> {
        while !crate::LEAN && !bytes.is_empty() {
            let (id, component): (Id, T) = stored::read(&mut bytes, self.floats)?;
            let entity = find(entities, id).ok_or_else(|| format!("there is no entity {}", id.0))?;
            insert(world, entity, component);
        }
        Ok(())
    }

    fn remove_all(&self, world: &mut World) {
        remove_where::<T>(world, |id| id.is_some());
    }
}

impl<T: Saved> Column for Vec<(Id, T)> {
    fn paste(&self, world: &mut World, entities: &[(Id, Entity)]) {
        let (mut view, mut missing) = (world.view_mut::<&mut T>(), Vec::new());
        for (entity, copy) in self.iter().filter_map(|(id, copy)| Some((find(entities, *id)?, copy))) {
            match view.get_mut(entity) {
                Some(component) => component.clone_from(copy),
                None => missing.push((entity, copy)),
            }
        }
        drop(view);
        missing.into_iter().for_each(|(entity, copy)| insert(world, entity, copy.clone()));
        if count::<T>(world) > self.len() {
            remove_where::<T>(world, |id| id.is_some_and(|id| self.binary_search_by_key(id, |row| row.0).is_err()));
        }
    }

    fn write(&self) -> Result<Vec<u8>, String> {
        if crate::LEAN {
            return Err("this build stores nothing".to_owned());
        }
        let mut bytes = Vec::new();
        self.iter().try_for_each(|row| stored::write(&mut bytes, row))?;
        Ok(bytes)
    }
}
