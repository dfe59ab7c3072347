//! The solids that move.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{
    Collider, Filter, Hit, Id, Layers, Material, Query, Shape, SolidId, Sweep,
    cast::{Cast, Nearest, Owner, Place},
    collider::turned,
    lanes::{four, three},
    tree::Tree,
};
use crate::math::{Bounds, Pose};

/// A tree that is only refitted grows loose as its members mingle.
const REFITS_PER_BUILD: u32 = 64;

/// How fast something moves and turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Velocity {
    /// Metres a second.
    pub linear: Vec3,
    /// Radians a second, about its direction.
    pub angular: Vec3,
}

#[derive(Clone, Debug)]
enum Form {
    Pieces(Arc<Collider>, Velocity),
    /// With the metres that it may be shifted before the next refresh.
    Upright(Shape, Vec3),
}

/// One member of a set, which can also be asked alone.
#[derive(Clone, Debug)]
pub struct Member {
    id: Id,
    layers: Layers,
    pose: Pose,
    form: Form,
}

/// The members whose bounds touch one member's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Neighbours {
    count: u32,
    indices: [u32; 5],
}

impl Neighbours {
    /// Their indices, unless they are too many to keep.
    pub fn all(&self) -> Option<&[u32]> {
        self.indices.get(..self.count as usize)
    }
}

/// Colliders at poses. Fill it, [`refresh`](Self::refresh) it, and ask; [`clear`](Self::clear) it to fill it again.
///
/// Filling it with the same number of members allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct DynamicSet {
    members: Vec<Member>,
    tree: Tree,
    /// How many members the tree was built for, and how often it has been refitted since.
    indexed: (usize, u32),
    /// Every layer in the set as of the last refresh, and none while it is being filled.
    layers: Layers,
}

impl DynamicSet {
    /// Removes every member.
    pub fn clear(&mut self) {
        self.members.clear();
        self.layers = Layers::NONE;
    }

    /// Adds a collider.
    pub fn add(&mut self, id: Id, layers: Layers, collider: Arc<Collider>, pose: Pose, velocity: Velocity) {
        self.members.push(Member::new(id, layers, collider, pose, velocity));
    }

    /// Adds a shape that does not turn, such as a character.
    pub fn add_upright(&mut self, id: Id, layers: Layers, shape: Shape, centre: Vec3) {
        self.add_roaming(id, layers, shape, centre, Vec3::ZERO);
    }

    /// Adds an upright shape that can be [shifted](Self::shift) by up to `slack` metres without a refresh.
    pub(crate) fn add_roaming(&mut self, id: Id, layers: Layers, shape: Shape, centre: Vec3, slack: Vec3) {
        self.members.push(Member { id, layers, pose: Pose::at(centre), form: Form::Upright(shape, slack) });
    }

    /// Moves and reshapes the upright member that was added `index`th.
    pub(crate) fn shift(&mut self, index: usize, layers: Layers, new_shape: Shape, centre: Vec3) {
        let member = &mut self.members[index];
        if let Form::Upright(shape, _) = &mut member.form {
            (*shape, member.layers, member.pose.position) = (new_shape, layers, centre);
        }
    }

    /// Makes queries see the members added since it was cleared.
    pub fn refresh(&mut self) {
        let members = &self.members;
        if self.indexed.0 == members.len() && self.indexed.1 < REFITS_PER_BUILD {
            self.tree.refit(|index| members[index as usize].bounds());
            self.indexed.1 += 1;
        } else {
            self.tree.rebuild((0..).zip(members.iter().map(Member::bounds)));
            self.indexed = (members.len(), 0);
        }
        self.layers = members.iter().fold(Layers::NONE, |layers, member| layers | member.every_layer());
    }

    /// Visits each member that `shape` is in when centred on `at`, in no set order.
    pub(crate) fn each_overlap(&self, shape: Shape, at: Vec3, filter: Filter, mut visit: impl FnMut(Id)) {
        if !self.layers.meets(filter.layers) {
            return;
        }
        let cast = Cast::new(shape, at, Vec3::ZERO, filter);
        self.tree.touching(cast.bounds(), |index| {
            let (member, mut nearest) = (&self.members[index as usize], Nearest::none());
            member.cast(&cast, &mut nearest);
            if nearest.finish() != Sweep::Clear {
                visit(member.id);
            }
        });
    }

    /// Visits each member on `layers` whose bounds touch `bounds`, in no set order.
    #[inline]
    pub(crate) fn each_touching(&self, bounds: Bounds, layers: Layers, mut visit: impl FnMut(Id)) {
        self.each_near(bounds, layers, |member| {
            if member.layers.meets(layers) {
                visit(member.id);
            }
        });
    }

    /// Finds the neighbours of each member, in the order added.
    ///
    /// Asked in the tree's own order, this stays in the cache where the same look-ups in a crowd's order would not.
    pub(crate) fn find_neighbours(&self, of_each: &mut Vec<Neighbours>) {
        of_each.resize(self.members.len(), Neighbours::default());
        for (item, bounds) in self.tree.items() {
            let mut found = Neighbours::default();
            self.tree.touching(bounds, |other| {
                if let Some(room) = found.indices.get_mut(found.count as usize) {
                    *room = other;
                }
                found.count += u32::from(other != item);
            });
            of_each[item as usize] = found;
        }
    }

    #[inline]
    pub(super) fn member(&self, index: u32) -> &Member {
        &self.members[index as usize]
    }

    /// Whether it has no members.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Whether any member is on one of `layers`.
    #[inline]
    pub(super) fn holds_any(&self, layers: Layers) -> bool {
        self.layers.meets(layers)
    }

    /// Whether the bounds of any member on `layers` touch `bounds`.
    pub(crate) fn any_near(&self, bounds: Bounds, layers: Layers) -> bool {
        let mut found = false;
        self.each_near(bounds, layers, |member| found |= member.every_layer().meets(layers));
        found
    }

    /// How many pieces a query within `bounds` would have to test.
    pub(crate) fn pieces_near(&self, bounds: Bounds) -> usize {
        let mut count = 0;
        self.each_near(bounds, Layers::ALL, |Member { pose, form, .. }| {
            count += 1;
            if let Form::Pieces(collider, _) = form {
                count += collider.meshes().len();
                collider
                    .tree
                    .touching(turned(bounds.shifted(-pose.position), pose.rotation.conjugate()), |_| count += 1);
            }
        });
        count
    }

    /// Visits the members on `layers` whose bounds touch `bounds`.
    #[inline]
    pub(super) fn each_near<'a>(&'a self, bounds: Bounds, layers: Layers, mut visit: impl FnMut(&'a Member)) {
        if self.layers.meets(layers) {
            self.tree.touching(bounds, |index| visit(&self.members[index as usize]));
        }
    }

    #[inline]
    pub(super) fn cast(&self, cast: &Cast, nearest: &mut Nearest) {
        if self.layers.meets(cast.filter.layers) {
            self.tree.along(cast, nearest, |index, nearest| self.members[index as usize].cast(cast, nearest));
        }
    }
}

impl Member {
    /// A collider at a pose.
    pub fn new(id: Id, layers: Layers, collider: Arc<Collider>, pose: Pose, velocity: Velocity) -> Self {
        Self { id, layers, pose, form: Form::Pieces(collider, velocity) }
    }

    fn bounds(&self) -> Bounds {
        match &self.form {
            Form::Pieces(collider, _) => collider.bounds_at(self.pose),
            Form::Upright(shape, slack) => Bounds::around(self.pose.position, shape.half() + *slack),
        }
    }

    fn every_layer(&self) -> Layers {
        match &self.form {
            Form::Pieces(collider, _) => self.layers | collider.own_layers,
            Form::Upright(..) => self.layers,
        }
    }

    pub(super) fn cast(&self, cast: &Cast, nearest: &mut Nearest) {
        let id = SolidId::Entity(self.id);
        if !cast.filter.admits(id, self.every_layer()) {
            return;
        }
        let cast = cast.relative_to(self.pose.position);
        match &self.form {
            Form::Upright(shape, _) => {
                let half = shape.half();
                if cast.bounds().touches(Bounds::around(Vec3::ZERO, half))
                    && let Some(contact) = cast.against_upright(*shape, nearest.limit())
                {
                    nearest.offer(contact, Owner { solid: id, layers: self.layers }, 0, |contact| {
                        let place = cast.place_of(contact, [four(-half), four(half)], Material::NONE);
                        Place { point: place.point + self.pose.position, ..place }
                    });
                }
            }
            Form::Pieces(collider, velocity) => {
                // Beneath the middle of the shape, so that what stands on a turntable turns about the same point.
                let velocity_at = |&Hit { fraction, normal, .. }: &Hit| {
                    let touch = three(cast.from + cast.motion * fraction) - normal * normal.abs().dot(three(cast.half));
                    velocity.linear + velocity.angular.cross(touch)
                };
                nearest.among(self.pose.position, velocity_at, |nearest| {
                    collider.cast(&cast, self.pose.rotation, id, self.layers, nearest)
                });
            }
        }
    }
}

impl Query for DynamicSet {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let mut nearest = Nearest::none();
        self.cast(&Cast::new(shape, from, motion, filter), &mut nearest);
        nearest.finish()
    }
}

impl Query for Member {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let mut nearest = Nearest::none();
        self.cast(&Cast::new(shape, from, motion, filter), &mut nearest);
        nearest.finish()
    }
}
