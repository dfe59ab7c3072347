//! The solids that move, or come and go.

use std::{collections::BTreeMap, sync::Arc};

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Collider, Filter, Id, Layers, Material, Query, Shape, SolidId, Sweep, TriangleCache,
    cast::{Cast, Nearest, Owner, Place},
    finish::Traction,
    lanes::{four, three},
    tree::LiveTree,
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
    #[inline]
    pub fn all(&self) -> Option<&[u32]> {
        self.indices.get(..self.count as usize)
    }
}

/// Colliders at poses. Fill it, [`refresh`](Self::refresh) it, and ask; [`clear`](Self::clear) it to fill it again.
///
/// Filling it with the same number of members allocates nothing. Or keep it, and [`put`](Self::put) and
/// [`remove`](Self::remove) single members, which costs about the same in a set of any size.
#[derive(Clone, Debug, Default)]
pub struct DynamicSet {
    members: Vec<Member>,
    index: LiveTree,
    /// Each member's place in `members`. Empty until the first `put` or `remove` after it was filled.
    places: BTreeMap<Id, u32>,
    /// How many members the tree was built for, and how often it has been refitted since.
    indexed: (usize, u32),
    /// Every layer in the set as of the last refresh, and none while it is being filled.
    layers: Layers,
}

impl DynamicSet {
    /// Removes every member.
    pub fn clear(&mut self) {
        self.members.clear();
        self.places.clear();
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

    /// Adds an upright shape that can be [shifted](Self::shift) by up to `slack` metres at little cost.
    #[inline]
    pub fn add_roaming(&mut self, id: Id, layers: Layers, shape: Shape, centre: Vec3, slack: Vec3) {
        self.members.push(Member { id, layers, pose: Pose::at(centre), form: Form::Upright(shape, slack) });
    }

    /// Moves and reshapes the upright member that was added `index`th, once between refreshes. Queries see it at once.
    #[inline]
    pub fn shift(&mut self, index: usize, layers: Layers, new_shape: Shape, centre: Vec3) {
        let member = &mut self.members[index];
        let Form::Upright(shape, slack) = &mut member.form else { return };
        let fits = ((centre - member.pose.position).abs() + new_shape.half()).cmple(shape.half() + *slack).all();
        (*shape, member.layers, member.pose.position) = (new_shape, layers, centre);
        self.layers = self.layers | layers;
        if !fits {
            self.index.shift(index as u32, member.bounds());
        }
    }

    /// Makes queries see the members added since it was cleared.
    pub fn refresh(&mut self) {
        let members = &self.members;
        if self.indexed.0 == members.len() && self.indexed.1 < REFITS_PER_BUILD {
            self.index.tree.refit(|index| members[index as usize].bounds());
            self.indexed.1 += 1;
        } else {
            self.index.rebuild((0..).zip(members.iter().map(Member::bounds)));
            self.indexed = (members.len(), 0);
        }
        self.layers = members.iter().fold(Layers::NONE, |layers, member| layers | member.every_layer());
    }

    /// Adds a collider, or changes the member with this id. Queries see it at once.
    pub fn put(&mut self, id: Id, layers: Layers, collider: &Arc<Collider>, pose: Pose, velocity: Velocity) {
        let place = self.place_of(id);
        if let Some(member) = place.map(|place| &mut self.members[place as usize])
            && let Form::Pieces(own, own_velocity) = &mut member.form
            && (Arc::ptr_eq(own, collider) && member.pose == pose && member.layers == layers)
        {
            // Equal poses may differ in the sign of a zero.
            (member.pose, *own_velocity) = (pose, velocity);
        } else {
            self.seat(place, Member::new(id, layers, collider.clone(), pose, velocity));
        }
    }

    /// The same for a shape that does not turn. Within `slack` metres of here, it can be put again at little cost.
    pub fn put_upright(&mut self, id: Id, layers: Layers, shape: Shape, centre: Vec3, slack: Vec3) {
        let (place, half) = (self.place_of(id), shape.half());
        let member = Member { id, layers, pose: Pose::at(centre), form: Form::Upright(shape, slack) };
        match place.map(|place| (place, self.index.bounds_of(place))) {
            Some((place, room)) if room.contains(centre - half) && room.contains(centre + half) => {
                (self.members[place as usize], self.layers) = (member, self.layers | layers);
            }
            _ => self.seat(place, member),
        }
    }

    /// Removes the member with this id, if there is one.
    pub fn remove(&mut self, id: Id) {
        let Some(place) = self.place_of(id) else { return };
        self.places.remove(&id);
        self.members.swap_remove(place as usize);
        self.index.swap_remove(place);
        self.places.extend(self.members.get(place as usize).map(|moved| (moved.id, place)));
        self.indexed = (self.members.len(), REFITS_PER_BUILD);
        if self.members.is_empty() {
            self.layers = Layers::NONE;
        }
    }

    fn seat(&mut self, place: Option<u32>, member: Member) {
        self.layers = self.layers | member.every_layer();
        if let Some(place) = place {
            self.index.shift(place, member.bounds());
            self.members[place as usize] = member;
        } else {
            self.index.push(member.bounds());
            self.places.insert(member.id, self.members.len() as u32);
            self.members.push(member);
            self.indexed = (self.members.len(), REFITS_PER_BUILD);
        }
    }

    fn place_of(&mut self, id: Id) -> Option<u32> {
        // It has been filled, or cleared, since the last time.
        if self.places.len() != self.members.len() || self.indexed.0 != self.members.len() {
            self.refresh();
            let places = self.members.iter().map(|member| member.id).zip(0..);
            // Collecting is quicker, but its sort would add 6 KB to the browser's download.
            if cfg!(target_family = "wasm") {
                self.places.clear();
                self.places.extend(places);
            } else {
                self.places = places.collect();
            }
        }
        self.places.get(&id).copied()
    }

    /// The member with this id, among those that were [put](Self::put).
    pub fn get(&self, id: Id) -> Option<&Member> {
        self.places.get(&id).map(|&place| self.member(place))
    }

    /// Every member, in no set order.
    #[inline]
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// A box round every member.
    pub fn bounds(&self) -> Bounds {
        self.index.tree.bounds()
    }

    /// Visits each member that `shape` is in when centred on `at`, in no set order.
    pub fn each_overlap(&self, shape: Shape, at: Vec3, filter: Filter, mut visit: impl FnMut(Id)) {
        if !self.layers.meets(filter.layers) {
            return;
        }
        let cast = Cast::new(shape, at, Vec3::ZERO, filter);
        self.index.tree.touching(cast.bounds(), |index| {
            let (member, mut nearest) = (&self.members[index as usize], Nearest::none());
            member.cast(&cast, &mut nearest);
            if nearest.finish() != Sweep::Clear {
                visit(member.id);
            }
        });
    }

    /// Visits each member on `layers` whose bounds touch `bounds`, in no set order.
    #[inline]
    pub fn each_touching(&self, bounds: Bounds, layers: Layers, mut visit: impl FnMut(Id)) {
        self.each_near(bounds, layers, |member| {
            if member.layers.meets(layers) {
                visit(member.id);
            }
        });
    }

    /// Visits each member's index and its room: its bounds with their slack. Those that are near come together.
    #[inline]
    pub fn each_room(&self, mut visit: impl FnMut(u32, Bounds)) {
        self.index.tree.items().for_each(|(index, room)| visit(index, room));
    }

    /// Visits the index of each member whose room touches this one.
    pub fn each_in_room(&self, room: Bounds, visit: &mut dyn FnMut(u32)) {
        self.index.tree.touching(room, visit);
    }

    /// Those of the member with this index and room.
    pub fn neighbours(&self, index: u32, room: Bounds) -> Neighbours {
        let mut found = Neighbours::default();
        self.index.tree.touching(room, |other| {
            if let Some(place) = found.indices.get_mut(found.count as usize) {
                *place = other;
            }
            found.count += u32::from(other != index);
        });
        found
    }

    #[inline]
    pub(super) fn member(&self, index: u32) -> &Member {
        &self.members[index as usize]
    }

    /// Whether it has no members.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Whether any member is on one of `layers`.
    #[inline]
    pub(super) fn holds_any(&self, layers: Layers) -> bool {
        self.layers.meets(layers)
    }

    /// Whether the bounds of any member on `layers` touch `bounds`.
    pub fn any_near(&self, bounds: Bounds, layers: Layers) -> bool {
        let mut found = false;
        self.each_near(bounds, layers, |member| found |= member.every_layer().meets(layers));
        found
    }

    /// Visits the members on `layers` whose bounds touch `bounds`.
    #[inline]
    pub fn each_near<'a>(&'a self, bounds: Bounds, layers: Layers, mut visit: impl FnMut(&'a Member)) {
        if self.layers.meets(layers) {
            self.index.tree.touching(bounds, |index| visit(&self.members[index as usize]));
        }
    }

    #[inline]
    pub(super) fn cast(&self, cast: &Cast, but: Option<Id>, nearest: &mut Nearest) {
        if self.layers.meets(cast.filter.layers) {
            self.index.tree.along(cast, nearest, |index, nearest| {
                let member = &self.members[index as usize];
                if Some(member.id) != but {
                    member.cast(cast, nearest);
                }
            });
        }
    }

    /// Visits what a cast says of each member alone.
    pub(super) fn cast_each(&self, cast: &Cast, but: Option<Id>, traction: &Traction, visit: &mut dyn FnMut(Sweep)) {
        if self.layers.meets(cast.filter.layers) {
            self.index.tree.all_along(cast, &mut |index| {
                let member = self.member(index);
                if Some(member.id) != but {
                    Nearest::alone(traction, visit, &|nearest| member.cast(cast, nearest));
                }
            });
        }
    }
}

impl Member {
    /// A collider at a pose.
    pub fn new(id: Id, layers: Layers, collider: Arc<Collider>, pose: Pose, velocity: Velocity) -> Self {
        Self { id, layers, pose, form: Form::Pieces(collider, velocity) }
    }

    /// A shape that does not turn, such as a character.
    pub fn upright(id: Id, layers: Layers, shape: Shape, centre: Vec3) -> Self {
        Self { id, layers, pose: Pose::at(centre), form: Form::Upright(shape, Vec3::ZERO) }
    }

    /// Whether `shape` is in it at the end of a straight way, or has gone right through it on that.
    pub fn is_passed(&self, shape: Shape, [from, to]: [Vec3; 2]) -> bool {
        let sweep = |from: Vec3, to: Vec3| self.sweep(shape, from, to - from, Layers::ALL.into());
        sweep(to, to) != Sweep::Clear
            || matches!(sweep(from, to), Sweep::Hit(entry)
                if matches!(sweep(to, from), Sweep::Hit(exit) if entry.fraction + exit.fraction < 1.0))
    }

    /// What hits on it report.
    #[inline]
    pub fn id(&self) -> Id {
        self.id
    }

    /// Its layers, its collider and its pose, unless it is an upright shape.
    pub fn collider(&self) -> Option<(Layers, &Arc<Collider>, Pose)> {
        let Form::Pieces(collider, _) = &self.form else { return None };
        Some((self.layers, collider, self.pose))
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

    /// Its collider and where that is, if it has meshes and is neither turned nor moving.
    #[inline]
    pub(super) fn still_meshes(&self) -> Option<(&Collider, Vec3)> {
        let Form::Pieces(collider, velocity) = &self.form else { return None };
        (!collider.meshes().is_empty() && self.pose.rotation == Quat::IDENTITY && velocity.linear == Vec3::ZERO)
            .then_some((collider, self.pose.position))
    }

    #[inline(always)]
    pub(super) fn cast(&self, cast: &Cast, nearest: &mut Nearest) {
        self.cast_with(cast, None, nearest);
    }

    /// A `cache` has all its triangles that the cast may meet.
    pub(super) fn cast_with(&self, cast: &Cast, cache: Option<&TriangleCache>, nearest: &mut Nearest) {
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
            Form::Pieces(collider, velocity) => nearest.among(
                |nearest| collider.cast(&cast, self.pose.rotation, (id, self.layers), cache, nearest),
                |hit, part| {
                    // Beneath the middle of the shape, so that what stands on a turntable turns about the same point.
                    let middle = three(cast.from + cast.motion * hit.fraction);
                    let touch = middle - hit.normal * hit.normal.abs().dot(three(cast.half));
                    (hit.velocity, hit.spin) = (velocity.linear + velocity.angular.cross(touch), velocity.angular);
                    hit.point += self.pose.position;
                    collider.apply_finish(hit, part, self.pose.rotation);
                },
            ),
        }
    }
}

/// A set, but for one member.
pub(super) struct Others<'a>(pub &'a DynamicSet, pub Option<Id>);

impl Query for Others<'_> {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let mut nearest = Nearest::none();
        self.0.cast(&Cast::new(shape, from, motion, filter), self.1, &mut nearest);
        nearest.finish()
    }
}

impl Query for DynamicSet {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        Others(self, None).sweep(shape, from, motion, filter)
    }

    fn each_met(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter, visit: &mut dyn FnMut(Sweep)) {
        self.cast_each(&Cast::new(shape, from, motion, filter), None, &Traction::default(), visit);
    }
}

impl Query for Member {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let mut nearest = Nearest::none();
        self.cast(&Cast::new(shape, from, motion, filter), &mut nearest);
        nearest.finish()
    }
}
