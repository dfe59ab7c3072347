//! Applying a patch to a state.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{DVec3, Vec3};
use hecs::{Component, Entity};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Patch, SceneChange,
    description::{Cast, Described, Description, Device, Part},
    fields::patched,
    joints::Assemblies,
};
use crate::{
    agents::{Mind, MindSettings},
    bodies::{Body, Character, CharacterSettings, Intent, Joint, JointState, Mover, RigidBody, SettingError, Trigger},
    cameras::{Camera, CameraCommand},
    collision::{Id, Velocity},
    math::Pose,
    scene::{Look, SceneCamera, SceneCharacter, Volume},
    simulation::{
        Event, Figure, Follows, Life, Name, Obstacle, Simulation, Wander,
        cameras::{Filmed, LockedOn},
        triggers,
    },
};

/// Metres across the ground within which something is still where the scene put it.
const UNMOVED: f32 = 0.1;

/// One entity, as it was saved and as the stage would start it now.
struct Twins<'a> {
    id: Id,
    state: &'a mut Simulation,
    saved: Entity,
    fresh: hecs::EntityRef<'a>,
    /// The old scene and the new.
    scenes: [&'a Description; 2],
}

impl Patch {
    /// Changes a state as the scene has changed, and lists how. The result must be validated.
    pub fn apply(mut self, state: &mut Simulation) -> Result<Vec<SceneChange>, String> {
        let cast = self.give_ids(state)?;
        let new = Description::of(&state.stage, &cast);
        let entities: Vec<_> = self.fresh.cast.ids.iter().map(|id| self.fresh.entity((*id)?)).collect();
        let ids = self.fresh.cast.ids.iter().zip(&cast.ids).filter_map(|(fresh, own)| fresh.zip(*own));
        renumber(&mut self.fresh.world, &ids.collect());
        self.patch_world(state, &new)?;

        let assemblies = Assemblies::disturbed(state, &self.fresh.world, [&self.old, &new]);
        let mut gone: BTreeSet<Id> = self.pairs.dropped().filter_map(|index| self.old.entities[index].id).collect();
        let mut added = Vec::new();
        for ((now, was), fresh) in new.entities.iter().zip(&self.pairs.old_of_new).zip(entities) {
            let was = was.map(|index| &self.old.entities[index]).filter(|was| was.id.is_some());
            let (Some(id), Some(fresh)) = (now.id, fresh) else {
                gone.extend(was.and_then(|was| was.id));
                continue;
            };
            match (was, state.entity(id), self.fresh.world.entity(fresh)) {
                (None, ..) => added.push((id, now, fresh)),
                (Some(was), Some(saved), Ok(fresh)) => Twins { id, state, saved, fresh, scenes: [&self.old, &new] }
                    .patch(was, now, self.likeness.is_same_level),
                // Play has removed it.
                _ => {}
            }
        }
        let targets =
            self.fresh.world.query_mut::<(&Id, &Follows)>().into_iter().map(|(id, own)| (*id, own.0)).collect();
        let new_ids = added.iter().map(|(id, ..)| *id).collect();
        for (id, described, fresh) in added {
            let Ok(components) = self.fresh.world.take(fresh) else { continue };
            state.entities.push((id, state.world.spawn(components)));
            if matches!(&described.part, Part::Device(device) if device.at_start) {
                triggers::signal(&mut state.state, 0.0, id, None);
            }
        }
        crate::simulation::sort_by_id(&mut state.entities);
        remove(state, gone, &new_ids, &targets);
        assemblies.start_afresh(state);
        state.rouse();
        state.cast = Arc::new(cast);
        Ok(self.changes(&new))
    }

    /// Saved ids stay, and what is new gets ids that nothing has had.
    fn give_ids(&self, state: &mut Simulation) -> Result<Cast, String> {
        let kept = self.pairs.old_of_new.iter().map(|old| self.old.entities[(*old)?].id);
        state.room_for(kept.clone().filter(Option::is_none).count()).map_err(|refusal| refusal.to_string())?;
        let mut give = |(kept, fresh): (Option<Id>, &Described)| match (kept, fresh.id?) {
            (Some(id), _) => Some(id),
            (None, id @ (Simulation::PLAYER | Simulation::PLAYER_CAMERA)) if state.entity(id).is_none() => Some(id),
            (None, _) => Some(state.next_id()).inspect(|_| state.state.next_id += 1),
        };
        Ok(Cast { ids: kept.zip(&self.new.entities).map(&mut give).collect(), ..Cast::clone(&self.fresh.cast) })
    }

    /// The rules and gravity, and the origin that both simulations must share.
    fn patch_world(&mut self, state: &mut Simulation, new: &Description) -> Result<(), String> {
        let origin = state.origin().as_vec3();
        if origin != Vec3::ZERO && state.has_level() {
            // A level cannot move, so all else goes back to it.
            state.shift(origin);
            state.state.origin = DVec3::ZERO.into();
            state.early_events.push(Event::OriginMoved { to: -origin });
        } else if origin != Vec3::ZERO {
            self.fresh.shift(-origin);
        }
        let rules = patched(state.rules(), [&self.old.started, &new.started], &new.started);
        let gravity = if self.old.gravity == new.gravity { state.gravity() } else { self.fresh.gravity() };
        state.set_rules(rules).and_then(|()| state.set_gravity(gravity)).map_err(|refusal| refusal.to_string())
    }
}

/// Changes a camera's settings and zones as the scene's description of it has changed. The values come from
/// `fresh`, which is the new description about the camera's origin.
pub(crate) fn patch_camera(
    camera: &mut Camera,
    [old, new]: [&SceneCamera; 2],
    fresh: &Camera,
) -> Result<(), SettingError> {
    let is_retuned = old.settings != new.settings;
    if old.zones != new.zones || is_retuned {
        // This takes it out of its zone, until the next update, so that the patch meets its own settings.
        let zones = if old.zones == new.zones { camera.zones() } else { fresh.zones() };
        camera.apply(&CameraCommand::Zones(zones.to_vec()))?;
    }
    if is_retuned {
        let to = Box::new(patched(&camera.settings, [&old.settings, &new.settings], &fresh.settings));
        camera.apply(&CameraCommand::Switch { to, seconds: 0.0 })?;
    }
    Ok(())
}

/// Gives a fresh simulation's entities other ids, wherever those are held.
fn renumber(world: &mut hecs::World, ids: &BTreeMap<Id, Id>) {
    let own = |id: Id| ids.get(&id).copied().unwrap_or(id);
    let strangers = world.query_mut::<(Entity, &Id)>().into_iter().filter(|(_, id)| !ids.contains_key(id));
    Vec::from_iter(strangers.map(|(entity, _)| entity)).into_iter().for_each(|entity| _ = world.despawn(entity));
    for (id, name, mind) in world.query_mut::<(&mut Id, Option<&mut Name>, Option<&mut Mind>)>() {
        let was = std::mem::replace(id, own(*id));
        name.into_iter()
            .filter(|name| name.0 == format!("bot {}", was.0))
            .for_each(|name| name.0 = format!("bot {}", id.0));
        if let Some(mind) = mind {
            let Ok(settings) = mind.settings().resolved(|&other| Ok::<_, std::convert::Infallible>(own(other)));
            *mind = Mind::new(*id, settings);
        }
    }
    for (camera, follows, lock) in world.query_mut::<(&mut Camera, &mut Follows, Option<&mut LockedOn>)>() {
        (*camera, follows.0) = (camera.restarted(), own(follows.0));
        lock.into_iter().for_each(|lock| lock.0 = own(lock.0));
    }
    for Filmed(members) in world.query_mut::<&mut Filmed>() {
        *members = members.iter().map(|&(id, weight)| (own(id), weight)).collect();
    }
    world.query_mut::<&mut Trigger>().into_iter().flat_map(|own| &mut own.targets).for_each(|id| *id = own(*id));
    world.query_mut::<&mut Volume>().into_iter().flat_map(|own| &mut own.rides).for_each(|id| *id = own(*id));
    for joint in world.query_mut::<&mut JointState>() {
        (joint.body, joint.to) = (own(joint.body), joint.to.map(own));
    }
}

/// Removes entities, and what is then left with nothing to follow. One of the scene's cameras first tries the target
/// that the scene gives it.
fn remove(state: &mut Simulation, mut gone: BTreeSet<Id>, added: &BTreeSet<Id>, targets: &BTreeMap<Id, Id>) {
    let present: BTreeSet<Id> = state.entities.iter().map(|&(id, _)| id).filter(|id| !gone.contains(id)).collect();
    for (&id, follows) in state.world.query_mut::<(&Id, &mut Follows)>() {
        if !present.contains(&follows.0) && (gone.contains(&follows.0) || added.contains(&id)) {
            match targets.get(&id).filter(|target| present.contains(target)) {
                Some(&target) => follows.0 = target,
                None => _ = gone.insert(id),
            }
        }
    }
    let Simulation { world, entities, .. } = state;
    entities.retain(|&(id, entity)| !gone.contains(&id) || world.despawn(entity).is_err());
}

impl Simulation {
    /// Ways may be closed now, and floors gone.
    pub(in crate::simulation) fn rouse(&mut self) {
        for mind in self.world.query_mut::<&mut Mind>() {
            mind.replan(mind.settings().clone());
        }
        self.world.query_mut::<&mut RigidBody>().into_iter().for_each(RigidBody::wake);
    }
}

impl Twins<'_> {
    fn saved<T: Component + Clone>(&self) -> Option<T> {
        self.state.get(self.id)
    }

    fn fresh<T: Component + Clone>(&self) -> Option<T> {
        self.fresh.get::<&T>().map(|own| T::clone(&own))
    }

    fn set<T: Component>(&mut self, component: Option<T>) {
        match component {
            Some(component) => _ = self.state.world.insert_one(self.saved, component),
            None => _ = self.state.world.remove_one::<T>(self.saved),
        }
    }

    /// Takes the scene's component, or its lack of one.
    fn renew<T: Component + Clone>(&mut self) {
        self.set(self.fresh::<T>());
    }

    /// Takes the scene's value for each field of a component in which its old and new description differ.
    fn merge<T>(&mut self, [old, new]: [Option<&T>; 2], is_valid: impl Fn(&T) -> bool)
    where
        T: Component + Clone + PartialEq + Serialize + DeserializeOwned,
    {
        if old != new {
            let merged = || Some(patched(&self.saved()?, [old?, new?], &self.fresh()?)).filter(is_valid);
            self.set(merged().or_else(|| self.fresh()));
        }
    }

    /// Whether a point is on the plumb line through a place of the scene's.
    fn is_at(&self, point: Vec3, place: Vec3) -> bool {
        let offset = point - (place.as_dvec3() - self.state.origin()).as_vec3();
        let down = self.state.gravity().down_at(point).normalize_or_zero();
        offset.reject_from_normalized(down).length() < UNMOVED
    }

    fn patch(&mut self, was: &Described, now: &Described, is_same_level: bool) {
        if was.name != now.name {
            self.renew::<Name>();
        }
        match (&was.part, &now.part) {
            (Part::Player(old), Part::Player(new)) | (Part::Character(old), Part::Character(new)) => {
                self.character(old, new)
            }
            (Part::Bot, Part::Bot) => self.character(&SceneCharacter::default(), &SceneCharacter::default()),
            (Part::FirstCamera(old), Part::FirstCamera(new)) | (Part::Camera(old), Part::Camera(new)) => {
                self.camera(old, new)
            }
            (Part::Device(old), Part::Device(new)) => self.device(old, new, is_same_level),
            (Part::Body(old), Part::Body(new)) if old != new => self.body(old, new),
            (Part::Joint(old), Part::Joint(new)) => self.joint(old, new),
            _ => {}
        }
    }

    fn character(&mut self, old: &SceneCharacter, new: &SceneCharacter) {
        let (Some(mut character), Some(before)) = (self.saved::<Character>(), self.saved::<Arc<CharacterSettings>>())
        else {
            return;
        };
        let [was, now] = [(old, self.scenes[0]), (new, self.scenes[1])].map(|(written, scene)| {
            let mut usual = self.state.stage.usual_character().clone();
            usual.gravity = scene.character_gravity;
            Arc::new(written.settings.settings(&usual))
        });
        self.merge([Some(&was), Some(&now)], |settings| settings.validate().is_ok());
        let (feet, settings) = (character.feet(&before), self.saved().unwrap_or(before));
        character.centre += feet - character.feet(&settings);
        self.set(Some(character));

        let is_unmoved = || match old.at {
            Some(at) => self.is_at(feet, at),
            None => self.state.stage.spawns().iter().any(|spawn| self.is_at(feet, spawn.at)),
        };
        if (old.at, old.yaw) != (new.at, new.yaw) && is_unmoved() {
            self.renew::<Character>();
            let life = self.saved::<Life>().zip(self.fresh::<Life>());
            self.set(life.map(|(saved, fresh)| Life { feet_before: fresh.feet_before, ..saved }));
        }
        if old.model != new.model {
            self.renew::<Figure>();
        }
        self.steering(old, new);
    }

    fn steering(&mut self, old: &SceneCharacter, new: &SceneCharacter) {
        let [was, now] = [(old, self.scenes[0]), (new, self.scenes[1])]
            .map(|(written, scene)| written.mind.as_ref()?.resolved(|name| scene.named(name).ok_or(())).ok());
        if was != now {
            let merged = |mut mind: Mind| {
                let fresh: MindSettings = self.fresh::<Mind>()?.settings().clone();
                mind.replan(patched(mind.settings(), [was.as_ref()?, now.as_ref()?], &fresh));
                Some(mind)
            };
            self.set(self.saved().and_then(merged).or_else(|| self.fresh::<Mind>()));
        }
        if was != now || old.wander != new.wander {
            let has_mind = self.saved::<Mind>().is_some();
            self.set(self.fresh::<Wander>().filter(|_| !has_mind));
            self.renew::<Intent>();
        }
    }

    fn camera(&mut self, old: &SceneCamera, new: &SceneCamera) {
        let (Some(mut camera), Some(fresh)) = (self.saved::<Camera>(), self.fresh()) else { return };
        if patch_camera(&mut camera, [old, new], &fresh).is_err() {
            camera = fresh;
        }
        let differs = |[old, new]: [&Option<String>; 2]| {
            let [was, now] =
                [(old, self.scenes[0]), (new, self.scenes[1])].map(|(name, scene)| scene.named(name.as_ref()?));
            was != now
        };
        let (retargets, relocks) = (differs([&old.target, &new.target]), differs([&old.lock_on, &new.lock_on]));
        // Play may have removed its new target.
        let is_there = |id: Id| self.state.entity(id).is_some() || !self.scenes[0].by_id().contains_key(&id);
        if retargets && self.fresh().is_some_and(|Follows(target)| is_there(target)) {
            camera = camera.restarted();
            self.renew::<Follows>();
        }
        if relocks {
            self.renew::<LockedOn>();
        }
        let [was, now] = [(old, self.scenes[0]), (new, self.scenes[1])]
            .map(|(own, scene)| Vec::from_iter(own.group.iter().map(|(name, &weight)| (scene.named(name), weight))));
        if was != now {
            self.renew::<Filmed>();
        }
        self.set(Some(camera));
    }

    fn device(&mut self, old: &Device, new: &Device, is_same_level: bool) {
        let before = self.saved::<Mover>();
        self.merge([old.mover.as_ref(), new.mover.as_ref()], |mover| mover.motion.validate().is_ok());
        self.merge([old.trigger.as_ref(), new.trigger.as_ref()], |trigger| trigger.validate().is_ok());
        if (old.size, old.rides) != (new.size, new.rides) {
            self.renew::<Volume>();
        }
        let is_moved = (old.pose, &old.mover) != (new.pose, &new.mover);
        match self.saved::<Mover>() {
            Some(mut mover) if is_moved => {
                before.iter().for_each(|before| mover.resume(before));
                self.set(Some(mover.pose()));
                self.set(Some(mover));
            }
            None if is_moved => self.renew::<Pose>(),
            _ => {}
        }
        // Models and materials are numbered by the level.
        let solid = match (self.saved::<Obstacle>(), self.fresh::<Obstacle>()) {
            (Some(saved), Some(fresh))
                if old.shape != new.shape || !is_same_level || matches!(saved.look, Look::Model(_)) =>
            {
                Some(Obstacle { collider: fresh.collider, look: fresh.look, ..saved })
            }
            (_, fresh) if old.shape != new.shape => {
                self.renew::<Velocity>();
                fresh
            }
            (saved, _) => saved,
        };
        let pose = self.saved::<Pose>().filter(|_| is_moved);
        self.set(solid.map(|own| Obstacle {
            before: pose.unwrap_or(own.before),
            after: pose.unwrap_or(own.after),
            ..own
        }));
        if new.at_start && !old.at_start {
            triggers::signal(&mut self.state.state, 0.0, self.id, None);
        }
    }

    /// One that play has moved stays where it is.
    fn body(&mut self, old: &Body, new: &Body) {
        let (Some(pose), Some(saved), Some(fresh)) =
            (self.saved::<Pose>(), self.saved::<Obstacle>(), self.fresh::<Obstacle>())
        else {
            return;
        };
        let is_moved = (old.at, old.yaw, old.pitch, old.roll) != (new.at, new.yaw, new.pitch, new.roll);
        let starts_afresh = is_moved && self.is_at(pose.position, old.at) || new.planar && !old.planar;
        // The plane that it is locked to goes with its place.
        let in_new_place = Body { at: new.at, yaw: new.yaw, pitch: new.pitch, roll: new.roll, ..old.clone() };
        let [was, now] = [if starts_afresh { old } else { &in_new_place }, new].map(|own| Some(own.build().ok()?.0));
        self.merge([was.as_ref(), now.as_ref()], |body: &RigidBody| body.validate().is_ok());
        let collider =
            if (&old.shape, &old.parts) == (&new.shape, &new.parts) { &saved } else { &fresh }.collider.clone();
        let look = if old.colour == new.colour { saved.look } else { fresh.look };
        let layers = if old.layers == new.layers { saved.layers } else { fresh.layers };
        self.set(Some(Obstacle { collider, look, layers, ..if starts_afresh { fresh } else { saved } }));
        if starts_afresh {
            self.renew::<Pose>();
            self.renew::<Velocity>();
        }
    }

    /// Play changes only its motor.
    fn joint(&mut self, old: &Joint<String>, new: &Joint<String>) {
        let (Some(saved), Some(fresh)) = (self.saved::<JointState>(), self.fresh::<JointState>()) else { return };
        let merged = JointState { motor: patched(&saved.motor, [&old.motor, &new.motor], &fresh.motor), ..fresh };
        self.set(Some(if merged.validate().is_ok() { merged } else { fresh }));
        self.renew::<Pose>();
    }
}
