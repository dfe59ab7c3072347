//! Movers, triggers, resting bodies and marks, sorted by what they do to routes.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::Mark;
use crate::{
    bodies::{CharacterSettings, Effect, Motion, Mover, Trigger},
    collision::{Collider, Convex, DynamicSet, GAP, Id, Layers, Member, Query, Shape, StaticSet, Sweep, Velocity},
    formats::stored::Fnv,
    math::{Bounds, Pose},
};

/// The most movers and triggers that are followed from one volume, through relays and buttons.
const MOST_FIRED: usize = 256;
/// The most switches that are kept for one mover, and the most stops of one that carries.
const MOST_SWITCHES: usize = 16;
const MOST_DOCKS: usize = 64;
/// Kilograms up to which a body can be pushed aside, and how many times as long the way through it counts.
const LIGHT: f32 = 60.0;
const THROUGH_LIGHT: f32 = 20.0;
/// Metres below which a body is stepped over.
const SMALL: f32 = 0.25;

/// An entity that may bear on routes.
#[derive(Clone)]
pub(crate) struct Device {
    pub id: Id,
    /// Where it rests, if it is a mover or rides on one.
    pub pose: Pose,
    pub solid: Option<(Arc<Collider>, Layers)>,
    pub mover: Option<Mover>,
    pub trigger: Option<Trigger>,
    pub volume: Option<Arc<Collider>>,
    /// Of a rigid body that has come to rest.
    pub kilograms: Option<f32>,
    pub mark: Option<Mark>,
}

impl Device {
    /// A body's pose to the nearest few centimetres and degrees, so that routes are not made again while it settles.
    pub fn rounded(pose: &Pose) -> Pose {
        let round = |part: f32, steps: f32| libm::roundf(part * steps) / steps + 0.0;
        let rotation = Quat::from_array(pose.rotation.to_array().map(|part| round(part, 32.0))).normalize();
        Pose { position: pose.position.map(|part| round(part, 16.0)), rotation }
    }

    /// The box round its volume, or else round its solid.
    fn bounds(&self) -> Bounds {
        let collider = self.volume.as_ref().or(self.solid.as_ref().map(|solid| &solid.0));
        collider.map_or(Bounds::around(self.pose.position, Vec3::ZERO), |collider| collider.bounds_at(self.pose))
    }
}

/// A place at which a lift or a platform can be boarded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Dock {
    pub mover: Id,
    /// The mover's position when it is there.
    pub position: Vec3,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) enum Role {
    /// It is surveyed like the level.
    Wall,
    /// It opens when a switch is touched.
    Gate,
    /// A carrier at one of its stops, with the offset of the next and the seconds to there. It needs firing if it `waits`.
    Deck {
        next: Option<(Vec3, f32)>,
        waits: bool,
    },
    /// A hurt volume, or a place that the host has closed.
    Harm,
    /// A pad or a teleporter, with its middle.
    Thrower(Effect, Vec3),
    Costly(f32),
    Link {
        to: Vec3,
        cost: f32,
    },
}

/// A shape in a place, and what it does to routes.
#[derive(Debug)]
pub(super) struct Feature {
    /// Its entity, and a number among that entity's features. A carrier's first dock is number 0.
    pub name: (Id, u16),
    pub role: Role,
    pub member: Member,
    pub bounds: Bounds,
    /// Of all but the details of its shape.
    pub hash: u64,
}

impl Feature {
    fn new(name: (Id, u16), role: Role, (collider, layers): (Arc<Collider>, Layers), pose: Pose) -> Self {
        let bounds = collider.bounds_at(pose);
        let hash = Fnv::of_value(&(name, &role, pose, bounds.min, bounds.max, layers));
        Self { name, role, member: Member::new(name.0, layers, collider, pose, Velocity::default()), bounds, hash }
    }

    fn of_box(id: Id, role: Role, bounds: Bounds) -> Self {
        let collider = Arc::new(Convex::cuboid(bounds.grown(Vec3::splat(GAP))).into());
        Self::new((id, 0), role, (collider, Layers::TRIGGER), Pose::default())
    }

    pub fn dock(&self) -> Dock {
        Dock { mover: self.name.0, position: self.member.collider().map_or(Vec3::ZERO, |(.., pose)| pose.position) }
    }

    pub fn touches(&self, shape: Shape, at: Vec3) -> bool {
        self.bounds.touches(Bounds::around(at, shape.half()))
            && self.member.sweep(shape, at, Vec3::ZERO, Layers::ALL.into()) != Sweep::Clear
    }

    fn has_shape_of(&self, other: &Self) -> bool {
        let shapes = self.member.collider().zip(other.member.collider());
        shapes.is_some_and(|(one, other)| Arc::ptr_eq(one.1, other.1) || one.1 == other.1)
    }
}

/// All that bears on routes, besides the level and the added solids that rest.
#[derive(Default)]
pub(crate) struct Features {
    /// In order of name.
    all: Vec<Feature>,
    /// The same, with indices as ids.
    index: DynamicSet,
    /// The walls, and each carrier at its first dock.
    pub(super) solids: DynamicSet,
    /// The harms and the throwers, with indices as ids.
    pub(super) volumes: DynamicSet,
    has_decks: bool,
    /// For each mover, the boxes round the volumes that fire it.
    switches: BTreeMap<Id, Vec<Bounds>>,
}

impl Features {
    /// `devices` are in order of id. Whether a mover is a door or a lift is judged for the level's `usual` body.
    pub fn new(devices: &[Device], level: &StaticSet, usual: &CharacterSettings) -> Self {
        let (mut features, mut fired_by) = (Self::default(), vec![None; devices.len()]);
        for index in 0..devices.len() {
            features.follow_volume(devices, index, &mut fired_by);
        }
        devices.iter().for_each(|device| features.add(device, level, usual));
        features.all.retain(|feature| !feature.bounds.is_empty());
        features.has_decks = features.all.iter().any(|feature| matches!(feature.role, Role::Deck { .. }));
        features.all.sort_by_key(|feature| feature.name);
        for (index, feature) in (0..).zip(&features.all) {
            let Some((layers, collider, pose)) = feature.member.collider() else { continue };
            let add = |set: &mut DynamicSet, id| set.add(id, layers, collider.clone(), pose, Velocity::default());
            add(&mut features.index, Id(index));
            match feature.role {
                Role::Wall | Role::Deck { .. } if feature.name.1 == 0 => add(&mut features.solids, feature.name.0),
                Role::Harm | Role::Thrower(..) => add(&mut features.volumes, Id(index)),
                _ => {}
            }
        }
        [&mut features.index, &mut features.solids, &mut features.volumes].into_iter().for_each(DynamicSet::refresh);
        features
    }

    /// Tells the bounds of each feature that only one of the two has, and whether its hash shows that.
    pub fn differences(&self, other: &Self, mut changed: impl FnMut(Bounds, bool)) {
        for (one, other) in [(self, other), (other, self)] {
            for feature in &one.all {
                match other.named(feature.name).filter(|twin| twin.hash == feature.hash) {
                    Some(twin) if twin.has_shape_of(feature) => {}
                    twin => changed(feature.bounds, twin.is_none()),
                }
            }
        }
    }

    pub(super) fn named(&self, name: (Id, u16)) -> Option<&Feature> {
        self.all.binary_search_by_key(&name, |feature| feature.name).ok().map(|index| &self.all[index])
    }

    pub(super) fn get(&self, index: Id) -> &Feature {
        &self.all[index.0 as usize]
    }

    /// Visits those whose bounds touch `bounds`, in no set order.
    pub(super) fn each_near<'a>(&'a self, bounds: Bounds, mut visit: impl FnMut(&'a Feature)) {
        self.index.each_near(bounds, Layers::ALL, |member| {
            Some(self.get(member.id()))
                .filter(|feature| feature.bounds.touches(bounds))
                .into_iter()
                .for_each(&mut visit)
        });
    }

    /// Whether a carrier stops in a box.
    pub(super) fn has_deck_in(&self, bounds: Bounds) -> bool {
        let mut found = false;
        if self.has_decks {
            self.each_near(bounds, |feature| found |= matches!(feature.role, Role::Deck { .. }));
        }
        found
    }

    pub(super) fn switches(&self, mover: Id) -> &[Bounds] {
        self.switches.get(&mover).map_or(&[], Vec::as_slice)
    }

    /// Notes all that happens when a character enters a device's volume. `fired_by` marks the devices met.
    fn follow_volume(&mut self, devices: &[Device], volume: usize, fired_by: &mut [Option<usize>]) {
        let entered = &devices[volume];
        let is_for_characters = entered.trigger.as_ref().is_none_or(|trigger| trigger.layers.meets(Layers::CHARACTER));
        let Some(collider) = entered.volume.as_ref().filter(|_| is_for_characters) else { return };
        let (mut fired, mut done, mut role) = (vec![volume], 0, None);
        fired_by[volume] = Some(volume);
        while let Some(&index) = fired.get(done) {
            done += 1;
            let device = &devices[index];
            if device.mover.is_some() {
                let switches = self.switches.entry(device.id).or_default();
                switches.extend((switches.len() < MOST_SWITCHES).then(|| entered.bounds()));
            }
            let works = |it: &&Trigger| !(it.is_idle() || it.toggles && index != volume);
            let Some(trigger) = device.trigger.as_ref().filter(works) else { continue };
            role = role.or(match &trigger.effect {
                Effect::Hurt(damage) if *damage > 0.0 => Some(Role::Harm),
                effect @ (Effect::Push(..) | Effect::Throw { .. } | Effect::Teleport { .. }) => {
                    Some(Role::Thrower(effect.clone(), device.bounds().centre()))
                }
                _ => None,
            });
            let targets = trigger.targets.iter().take(MOST_FIRED);
            for target in targets.filter_map(|id| devices.binary_search_by_key(id, |device| device.id).ok()) {
                if fired.len() < MOST_FIRED && fired_by[target].replace(volume) != Some(volume) {
                    fired.push(target);
                }
            }
        }
        let shape = (collider.clone(), Layers::TRIGGER);
        self.all.extend(role.map(|role| Feature::new((entered.id, u16::MAX), role, shape, entered.pose)));
    }

    fn add(&mut self, device: &Device, level: &StaticSet, usual: &CharacterSettings) {
        let Device { id, pose, .. } = *device;
        if let Some(mark) = device.mark {
            let role = match mark {
                Mark::Closed { .. } => Role::Harm,
                Mark::Costly { times, .. } => Role::Costly(times),
                Mark::Link { to, cost, .. } => Role::Link { to, cost },
            };
            return self.all.push(Feature::of_box(id, role, mark.bounds()));
        }
        let Some(solid) = &device.solid else { return };
        let at = |role: Role, pose: Pose| Feature::new((id, 0), role, solid.clone(), pose);
        match (&device.mover, device.kilograms) {
            (Some(mover), _) => self.add_mover(device, mover, solid, level, usual),
            (_, Some(kilograms)) if solid.0.bounds().size().max_element() >= SMALL => {
                self.all.push(at(if kilograms > LIGHT { Role::Wall } else { Role::Costly(THROUGH_LIGHT) }, pose));
            }
            _ => {}
        }
    }

    fn add_mover(
        &mut self,
        device: &Device,
        mover: &Mover,
        solid: &(Arc<Collider>, Layers),
        level: &StaticSet,
        body: &CharacterSettings,
    ) {
        let switches = self.switches.get(&device.id).map_or(&[][..], Vec::as_slice);
        let at =
            |part: usize, role: Role, pose: Pose| Feature::new((device.id, part as u16), role, solid.clone(), pose);
        // What no character can fire, and what has gone out for good, is a wall wherever it is bound for.
        if mover.motion.stroke().is_some_and(|(.., wait)| switches.is_empty() || wait < 0.0 && mover.is_fired()) {
            return self.all.push(at(0, Role::Wall, mover.end_pose()));
        }
        // Each stop is an offset from rest, and the seconds that it takes to reach the next.
        let (stops, repeat_from): (Vec<(Vec3, f32)>, _) = match mover.motion {
            Motion::Slide { travel, speed, .. } => (vec![(Vec3::ZERO, travel.length() / speed), (travel, 0.0)], None),
            Motion::Bob { travel, period, .. } => (vec![(-travel, period / 2.0), (travel, period / 2.0)], Some(0)),
            Motion::Path { ref stops, repeat_from } => {
                let ends = stops.iter().zip(stops.iter().cycle().skip(1));
                let legs = ends.map(|(from, to)| (from.at, from.wait + from.at.distance(to.at) / from.speed));
                (legs.collect(), repeat_from)
            }
            _ => (vec![(Vec3::ZERO, 0.0)], None),
        };
        let (deck, shape) = (solid.0.bounds_at(mover.rest), body.shape(false));
        let rider = |offset: Vec3| deck.centre().with_y(deck.max.y + shape.half().y + 2.0 * GAP) + offset;
        let fits = |offset: Vec3| level.overlap(shape, rider(offset), body.collides_with.into()).is_none();
        let reach = Bounds::of(stops.iter().map(|stop| stop.0)).size().length();
        let shifted = |offset: Vec3| Pose { position: mover.rest.position + offset, ..mover.rest };
        let (is_wide, slides) = (deck.size().x.min(deck.size().z) >= body.width, mover.motion.stroke().is_some());
        if is_wide && reach > body.step_height && stops.len() <= MOST_DOCKS && stops.iter().all(|stop| fits(stop.0)) {
            let aboard = Bounds::around(rider(Vec3::ZERO), shape.half());
            let waits = slides && !switches.iter().any(|switch| switch.touches(aboard));
            for (stop, &(offset, seconds)) in stops.iter().enumerate() {
                let next = if stop + 1 < stops.len() { Some(stop + 1) } else { repeat_from };
                let next = next.map(|next| (stops[next].0 - offset, seconds));
                self.all.push(at(stop, Role::Deck { next, waits }, shifted(offset)));
            }
            return;
        }
        // A button is fired by a volume just round it, and moves too little to let anyone by.
        let is_button = device.trigger.is_some() && stops.len() > 1 && reach < body.width;
        let surrounds =
            |volume: &Bounds| volume.contains(deck.centre().with_y(volume.centre().y)) && volume.touches(deck);
        match slides && !is_button {
            // A door that opens for whoever comes up to it is as good as not there.
            true if switches.iter().any(surrounds) => {}
            // A switch may as well shut a way as open one.
            true if mover.is_fired() => self.all.push(at(0, Role::Wall, mover.end_pose())),
            true => self.all.push(at(0, Role::Gate, mover.rest)),
            false if matches!(mover.motion, Motion::Path { .. }) => {
                self.all.push(at(0, Role::Wall, shifted(stops[0].0)))
            }
            false => self.all.push(at(0, Role::Wall, mover.rest)),
        }
    }
}
