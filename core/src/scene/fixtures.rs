//! Movers and triggers ready to be spawned, whether a scene or a map described them.

use std::{collections::HashMap, sync::Arc};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{SceneMover, SceneTrigger, Starts};
use crate::{
    bodies::{Effect, Mover, Trigger},
    collision::{Collider, Convex, Id},
    math::{Bounds, Pose},
};

/// The most links from triggers to their targets. Names may be shared, so they can multiply.
const MOST_LINKS: usize = 1 << 22;

/// What a solid that can move is drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Look {
    /// The level's brush model of this number.
    Model(usize),
    /// Its collider, in this colour: red, green and blue.
    Plain([u8; 3]),
    /// Nothing.
    Hidden,
}

impl Look {
    /// For a solid that nobody chose a look for.
    pub(crate) const GREY: Self = Self::Plain([150, 150, 155]);
}

/// The space in which a [`Trigger`] notices characters and rigid bodies, about the entity's [`Pose`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Volume {
    /// Its shape.
    pub collider: Arc<Collider>,
    /// A mover whose pose it takes.
    pub rides: Option<Id>,
}

impl Volume {
    /// A volume that rides on nothing.
    pub fn new(collider: impl Into<Arc<Collider>>) -> Self {
        Self { collider: collider.into(), rides: None }
    }
}

/// Ids in it count from the first fixture.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fixture {
    pub name: String,
    pub pose: Pose,
    pub solid: Option<(Arc<Collider>, Look)>,
    pub mover: Option<Mover>,
    pub trigger: Option<Trigger>,
    pub volume: Option<Volume>,
    pub at_start: bool,
    /// The map's entity that it stands for. None for one that only serves another, and for a scene's.
    pub entity: Option<usize>,
}

/// Fixtures whose targets are still names.
#[derive(Default)]
pub(crate) struct Fixtures {
    list: Vec<(Fixture, Vec<String>)>,
    named: HashMap<String, Vec<Id>>,
}

impl Fixtures {
    /// Adds a fixture that answers to its own name.
    pub fn add(&mut self, fixture: Fixture, targets: Vec<String>) -> Id {
        let id = Id(self.list.len() as u32);
        self.answer_to(&fixture.name, id);
        self.list.push((fixture, targets));
        id
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// The id and the pose of each mover so far.
    pub fn movers(&self) -> Vec<(Id, Pose)> {
        (0..).zip(&self.list).filter(|(_, (it, _))| it.mover.is_some()).map(|(id, (it, _))| (Id(id), it.pose)).collect()
    }

    pub fn answer_to(&mut self, name: &str, id: Id) {
        if !name.is_empty() {
            self.named.entry(name.to_lowercase()).or_default().push(id);
        }
    }

    /// Adds a box, in the space of `pose`, that fires `mover` and `others` while a character is in it.
    pub fn add_starter(&mut self, bounds: Bounds, pose: Pose, mover: Id, rides: bool, others: Option<String>) {
        let volume = Volume { rides: rides.then_some(mover), ..Volume::new(Collider::from(Convex::cuboid(bounds))) };
        let trigger = Some(Trigger::new(Effect::None, [mover]));
        self.add(Fixture { pose, trigger, volume: Some(volume), ..Fixture::default() }, others.into_iter().collect());
    }

    pub fn add_mover(&mut self, written: &SceneMover, collider: Arc<Collider>, look: Look) {
        let (pose, bounds) = (Pose::at(written.at), collider.bounds());
        let mover = Mover { crushes: written.crushes, ..Mover::new(written.motion.clone(), pose) };
        let mover = Mover { damage: written.damage.unwrap_or(mover.damage), ..mover };
        let fixture = Fixture {
            name: written.name.clone(),
            pose: mover.pose(),
            solid: Some((collider, look)),
            mover: Some(mover),
            trigger: (!written.targets.is_empty()).then(Trigger::default),
            ..Fixture::default()
        };
        let id = self.add(fixture, written.targets.clone());
        let (bounds, rides) = match written.starts {
            _ if bounds.is_empty() => return,
            Starts::WhenFired => return,
            Starts::WhenNear(distance) => (bounds.grown(Vec3::new(distance, 0.1, distance)), false),
            Starts::WhenTouched => (bounds.grown(Vec3::splat(0.03)), true),
            Starts::WhenRidden => (deck(bounds, 0.6), true),
        };
        self.add_starter(bounds, pose, id, rides, Some(written.name.clone()));
    }

    pub fn add_trigger(&mut self, written: &SceneTrigger) {
        let SceneTrigger { delay, wait, off, toggles, at_start, .. } = *written;
        let plain = Trigger::new(written.effect.clone(), []);
        let layers = written.layers.unwrap_or(plain.layers);
        let cuboid = |size: Vec3| Collider::from(Convex::cuboid(Bounds::around(Vec3::Y * size.y / 2.0, size / 2.0)));
        let fixture = Fixture {
            name: written.name.clone(),
            pose: Pose::at(written.at),
            trigger: Some(Trigger { delay, wait, off, toggles, layers, ..plain }),
            volume: written.size.map(cuboid).map(Volume::new),
            at_start,
            ..Fixture::default()
        };
        self.add(fixture, written.targets.clone());
    }

    /// Turns names into ids. `None` if there are too many.
    pub fn link(self) -> Option<Vec<Fixture>> {
        let mut links = 0;
        let link = |(mut fixture, names): (Fixture, Vec<String>)| {
            if let Some(trigger) = &mut fixture.trigger {
                for ids in names.iter().filter_map(|name| self.named.get(&name.to_lowercase())) {
                    links += ids.len();
                    trigger.targets.extend((links <= MOST_LINKS).then_some(ids)?);
                }
                crate::internal::sort_by(&mut trigger.targets, Ord::cmp);
                trigger.targets.dedup();
            }
            Some(fixture)
        };
        self.list.into_iter().map(link).collect()
    }
}

/// The space that a rider of a lift is in: `inset` metres from its sides, so that it waits until the rider is aboard.
pub(super) fn deck(lift: Bounds, inset: f32) -> Bounds {
    let inset = (lift.size() / 2.0 - 0.01).clamp(Vec3::ZERO, Vec3::splat(inset)).with_y(0.0);
    // It starts above the underside, so that someone who is pinned below does not count.
    let underside = Vec3::Y * (lift.size().y / 2.0).min(0.1);
    Bounds { min: lift.min + inset + underside, max: lift.max - inset + Vec3::Y * 0.25 }
}
