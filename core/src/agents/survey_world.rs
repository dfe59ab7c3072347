//! The world that a route survey runs in: a level, with its movers and triggers sorted by their effect on routes.

use std::{cell::Cell, sync::Arc};

use glam::Vec3;

use crate::{
    bodies::{CharacterSettings, Effect, Motion, Mover, Trigger},
    collision::{Collider, DynamicSet, GAP, Id, Layers, Query, Space, Velocity},
    level::Level,
    math::{Bounds, Pose},
};

/// The most movers and triggers that are followed from one volume, through relays and buttons.
const MOST_FIRED: usize = 256;
/// The most places that carriers stop at, away from their first. Each needs a copy of the set of movers.
const MOST_DOCKS: usize = 256;
/// The survey stops once dry runs have met more solids than this in each tick, plus `FREE_SOLIDS` in all.
const SOLIDS_PER_TICK: u64 = 96;
const FREE_SOLIDS: u64 = 1 << 25;
/// The solids are counted in one of this many ticks.
const SAMPLE_INTERVAL: u64 = 61;

/// A mover or a trigger. The ids in its trigger are indices of devices.
pub(crate) struct Device<'a> {
    pub pose: Pose,
    pub solid: Option<&'a Arc<Collider>>,
    pub mover: Option<&'a Mover>,
    pub trigger: Option<&'a Trigger>,
    pub volume: Option<&'a Arc<Collider>>,
}

/// A place at which a lift or a platform can be boarded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Dock {
    pub device: u32,
    /// The mover's position when it is there.
    pub position: Vec3,
    /// The dock that it goes on to, and the seconds that this takes.
    pub next: Option<(u16, f32)>,
}

/// How routes treat a mover.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Part of the level, as it is at the start.
    Wall,
    /// It opens for whoever comes up to it.
    Door,
    /// It opens when a switch elsewhere is touched.
    Gate,
    /// It can be ridden, from this first dock.
    Carrier(u16),
}

/// A level and its devices, as one kind of body meets them.
pub(crate) struct SurveyWorld<'a> {
    pub(super) level: &'a Level,
    pub(super) body: &'a CharacterSettings,
    pub(super) devices: Vec<Device<'a>>,
    pub(super) roles: Vec<Role>,
    /// For each device, the devices with a volume that set it off.
    pub(super) switches: Vec<Vec<u32>>,
    pub(super) docks: Vec<Dock>,
    /// What each device's volume does to a character, by itself or through what it fires.
    pub(super) effects: Vec<Option<(&'a Effect, Vec3)>>,
    /// The volumes that have an effect.
    pub(super) volumes: DynamicSet,
    pub(super) gates: DynamicSet,
    /// The height below which there is nothing.
    pub(super) bottom: f32,
    /// The solid movers as they start, then with a carrier at each dock.
    solids: (DynamicSet, Vec<DynamicSet>),
    /// The ticks of all dry runs, and the sum of the solids that were near in each.
    effort: Cell<(u64, u64)>,
}

impl Device<'_> {
    /// The box round its volume, or else round its solid.
    pub(super) fn bounds(&self) -> Bounds {
        let collider = self.volume.or(self.solid);
        collider.map_or(Bounds::around(self.pose.position, Vec3::ZERO), |collider| collider.bounds_at(self.pose))
    }
}

impl<'a> SurveyWorld<'a> {
    /// The world as a character with the settings `body` meets it.
    pub fn new(level: &'a Level, devices: Vec<Device<'a>>, body: &'a CharacterSettings) -> Self {
        let count = devices.len();
        let bottom = devices.iter().map(Device::bounds).fold(level.bounds(), Bounds::union).min.y;
        let mut world = Self {
            bottom,
            level,
            body,
            devices,
            roles: vec![Role::Wall; count],
            switches: vec![Vec::new(); count],
            docks: Vec::new(),
            effects: vec![None; count],
            volumes: DynamicSet::default(),
            gates: DynamicSet::default(),
            solids: Default::default(),
            effort: Cell::default(),
        };
        let mut fired_by = vec![None; count];
        (0..count).for_each(|index| world.follow_volume(index, &mut fired_by));
        (0..count).for_each(|index| world.roles[index] = world.role_of(index));
        world.volumes = world.set_of(|index, device| world.effects[index].and(device.volume), None);
        world.gates = world.set_of(|index, device| device.solid.filter(|_| world.roles[index] == Role::Gate), None);
        let solids = |dock| {
            let is_solid = |index: usize| matches!(world.roles[index], Role::Wall | Role::Carrier(_));
            world.set_of(|index, device| device.solid.filter(|_| is_solid(index)), dock)
        };
        world.solids = (solids(None), world.docks.iter().map(|dock| solids(Some(dock))).collect());
        world
    }

    /// Metres between neighbouring places: little enough that no wall fits between two.
    pub(super) fn spacing(&self) -> f32 {
        (self.body.width * 16.0 / 15.0).max(self.body.height / 2.0)
    }

    /// Counts a tick of a dry run whose character is at `centre`.
    pub(super) fn count_tick(&self, centre: Vec3) {
        let (ticks, mut solids_met) = self.effort.get();
        if ticks % SAMPLE_INTERVAL == 0 {
            let near = Bounds::around(centre, self.body.shape(false).half() + self.body.step_height);
            let mut count =
                [&self.solids.0, &self.gates, &self.volumes].iter().map(|set| set.pieces_near(near)).sum::<usize>();
            let (solids, mut triangles) = (self.level.solids(), 0);
            solids.convexes_near(near, Layers::ALL, |solid| count += 1 + solid.convex.planes().len() / 32);
            solids.meshes_near(near, Layers::ALL, |_, mesh| mesh.placed.triangles_near(near, |_, _| triangles += 1));
            // Triangles are tested eight at a time.
            count += triangles / 8;
            solids_met += SAMPLE_INTERVAL * count as u64;
        }
        self.effort.set((ticks + 1, solids_met));
    }

    /// Whether dry runs have met so many solids that a survey would take hours.
    pub(super) fn is_too_crowded(&self) -> bool {
        let (ticks, solids_met) = self.effort.get();
        solids_met > FREE_SOLIDS + SOLIDS_PER_TICK * ticks
    }

    /// The world with doors open, and with a carrier at `dock`.
    pub(super) fn space(&self, dock: Option<u16>) -> Space<'_> {
        Space::new(self.level.solids(), dock.map_or(&self.solids.0, |dock| &self.solids.1[usize::from(dock)]))
    }

    fn set_of(
        &self,
        collider_of: impl Fn(usize, &Device<'a>) -> Option<&'a Arc<Collider>>,
        dock: Option<&Dock>,
    ) -> DynamicSet {
        let mut set = DynamicSet::default();
        for (index, device) in self.devices.iter().enumerate() {
            let Some(collider) = collider_of(index, device) else { continue };
            let first =
                if let Role::Carrier(first) = self.roles[index] { self.docks.get(usize::from(first)) } else { None };
            let dock = dock.filter(|dock| dock.device as usize == index).or(first);
            let pose = Pose { position: dock.map_or(device.pose.position, |dock| dock.position), ..device.pose };
            set.add(Id(index as u32), Layers::SOLID, collider.clone(), pose, Velocity::default());
        }
        set.refresh();
        set
    }

    /// Notes all that happens when a character enters a device's volume. `fired_by` marks the devices met.
    fn follow_volume(&mut self, volume: usize, fired_by: &mut [Option<usize>]) {
        if self.devices[volume].volume.is_none() {
            return;
        }
        let (mut fired, mut done) = (vec![volume], 0);
        fired_by[volume] = Some(volume);
        while let Some(&index) = fired.get(done) {
            done += 1;
            let device = &self.devices[index];
            if device.mover.is_some() && self.switches[index].len() < MOST_FIRED {
                self.switches[index].push(volume as u32);
            }
            let Some(trigger) = device.trigger.filter(|it| !(it.off || it.toggles && index != volume)) else {
                continue;
            };
            if trigger.effect != Effect::None && self.effects[volume].is_none() {
                self.effects[volume] = Some((&trigger.effect, device.bounds().centre()));
            }
            for target in trigger.targets.iter().take(MOST_FIRED).map(|id| id.0 as usize) {
                if fired.len() < MOST_FIRED
                    && fired_by.get_mut(target).is_some_and(|by| by.replace(volume) != Some(volume))
                {
                    fired.push(target);
                }
            }
        }
    }

    fn role_of(&mut self, index: usize) -> Role {
        let (device, switches) = (&self.devices[index], &self.switches[index]);
        let (Some(mover), Some(collider)) = (device.mover, device.solid) else { return Role::Wall };
        // Each stop is an offset from rest, and the seconds that it takes to reach the next.
        let (stops, repeat_from): (Vec<(Vec3, f32)>, _) = match mover.motion {
            Motion::Slide { .. } | Motion::Turn { .. } if switches.is_empty() => return Role::Wall,
            Motion::Turn { .. } => (vec![(Vec3::ZERO, 0.0)], None),
            Motion::Slide { travel, speed, .. } => (vec![(Vec3::ZERO, travel.length() / speed), (travel, 0.0)], None),
            Motion::Bob { travel, period, .. } => (vec![(-travel, period / 2.0), (travel, period / 2.0)], Some(0)),
            Motion::Path { ref stops, repeat_from } => {
                let ends = stops.iter().zip(stops.iter().cycle().skip(1));
                (
                    ends.map(|(from, to)| (from.at, from.wait + from.at.distance(to.at) / from.speed)).collect(),
                    repeat_from,
                )
            }
            _ => return Role::Wall,
        };
        let deck = collider.bounds_at(mover.rest);
        let reach = Bounds::of(stops.iter().map(|stop| stop.0)).size();
        let slides = mover.motion.stroke().is_some();
        let fits = |offset: Vec3| {
            let shape = self.body.shape(false);
            let centre = deck.centre().with_y(deck.max.y + shape.half().y + 2.0 * GAP) + offset;
            self.level.solids().overlap(shape, centre, self.body.collides_with.into()).is_none()
        };
        let wide = deck.size().x.min(deck.size().z) >= self.body.width;
        let carries = wide && reach.length() > self.body.step_height && stops.iter().all(|stop| fits(stop.0));
        if carries && self.docks.len() + stops.len() <= MOST_DOCKS {
            let first = self.docks.len();
            self.docks.extend(stops.iter().enumerate().map(|(stop, &(offset, seconds))| {
                let next = if stop + 1 < stops.len() { Some(stop + 1) } else { repeat_from };
                let next = next.map(|next| ((first + next) as u16, seconds));
                Dock { device: index as u32, position: mover.rest.position + offset, next }
            }));
            return Role::Carrier(first as u16);
        }
        // A button is fired by a volume just round it, and moves too little to let anyone by.
        let is_button = device.trigger.is_some() && stops.len() > 1 && reach.length() < self.body.width;
        let surrounds = |&switch: &u32| {
            let volume = self.devices[switch as usize].bounds();
            volume.contains(deck.centre().with_y(volume.centre().y)) && volume.touches(deck)
        };
        match slides && !is_button {
            true if switches.iter().any(surrounds) => Role::Door,
            true => Role::Gate,
            false => Role::Wall,
        }
    }
}
