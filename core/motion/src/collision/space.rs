//! Still and moving solids, asked as one.

use std::cell::Cell;

use glam::Vec3;
use wide::f32x4;

use super::{
    DynamicSet, Filter, Id, Layers, Query, Shape, StaticSet, Sweep, TriangleCache,
    cast::{Cast, Nearest},
    dynamic_set::{Member, Others},
    finish::Traction,
    lanes::{four, three},
    query::Borrowed,
};
use crate::math::Bounds;

const MOST_NEAR: usize = 8;

/// A level and what moves in it.
#[derive(Clone, Copy, Debug)]
pub struct Space<'a> {
    still: &'a StaticSet,
    moving: &'a DynamicSet,
    resting: Option<&'a DynamicSet>,
    characters: Option<&'a DynamicSet>,
    ground: Option<Ground<'a>>,
    /// The character who asks.
    asker: Option<Id>,
}

/// A host's own geometry.
#[derive(Clone, Copy)]
struct Ground<'a>(&'a (dyn Query + Send + Sync + 'static));

impl std::fmt::Debug for Ground<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Ground")
    }
}

impl Ground<'_> {
    /// The earlier of its answer and ours, or the deeper. Ours wins a tie.
    #[cold]
    #[inline(never)]
    fn before(self, nearest: &mut Nearest, shape: Shape, cast: &Cast, traction: &Traction) -> Sweep {
        let ours = nearest.finish_on(traction);
        let mut theirs = self.0.sweep(shape, three(cast.from), three(cast.motion), cast.filter);
        if let Sweep::Hit(hit) = &mut theirs {
            traction.apply(hit);
        }
        if theirs.order(&ours).is_lt() { theirs } else { ours }
    }
}

impl<'a> Space<'a> {
    /// Both sets as one [`Query`].
    #[inline]
    pub fn new(still: &'a StaticSet, moving: &'a DynamicSet) -> Self {
        Self { still, moving, resting: None, characters: None, ground: None, asker: None }
    }

    /// With a host's own ground beside the level.
    #[inline]
    pub fn with_ground(self, ground: Option<&'a (dyn Query + Send + Sync + 'static)>) -> Self {
        Self { ground: ground.map(Ground), ..self }
    }

    #[inline(always)]
    fn finish(&self, nearest: &mut Nearest, shape: Shape, cast: &Cast) -> Sweep {
        match self.ground {
            None => nearest.finish_on(&self.still.traction),
            Some(ground) => ground.before(nearest, shape, cast, &self.still.traction),
        }
    }

    /// Solids that could move, but do not, have a set of their own, which no tick has to keep up.
    #[inline]
    pub fn with_resting(self, resting: &'a DynamicSet) -> Self {
        Self { resting: Some(resting).filter(|set| !set.is_empty()), ..self }
    }

    /// Characters have a set of their own, since most queries pass through them.
    #[inline]
    pub fn with_characters(self, characters: &'a DynamicSet) -> Self {
        Self { characters: Some(characters), ..self }
    }

    /// As one of its characters meets it: without that character.
    #[inline]
    pub fn seen_by(self, character: Id) -> Self {
        Self { asker: Some(character), ..self }
    }

    /// The same space, with what moves on `layers` within `region` looked up once for the many queries of one tick.
    /// The characters there are its `neighbours`, if those are known.
    #[inline]
    pub fn around(self, region: Bounds, layers: Layers, neighbours: Option<&[u32]>) -> Surrounding<'a> {
        let (mut members, mut count) = ([None; MOST_NEAR], 0);
        let mut note = |member| {
            members[count % MOST_NEAR] = Some(member);
            count += 1;
        };
        self.moving.each_near(region, layers, &mut note);
        if let Some(set) = self.resting {
            set.each_near(region, layers, &mut note);
        }
        match (self.characters, neighbours) {
            (Some(set), Some(neighbours)) => neighbours.iter().for_each(|&index| note(set.member(index))),
            (Some(set), None) => set.each_near(region, layers, |member| {
                if Some(member.id()) != self.asker {
                    note(member);
                }
            }),
            (None, _) => {}
        }
        Surrounding {
            space: self,
            region: [four(region.min), four(region.max)],
            layers: if count > MOST_NEAR { Layers::NONE } else { layers },
            members,
            triangles: None,
            cached: None,
            strayed: Cell::new(false),
        }
    }

    #[inline]
    fn cast_moving(&self, cast: &Cast, nearest: &mut Nearest) {
        self.moving.cast(cast, None, nearest);
        for (set, but) in [(self.resting, None), (self.characters, self.asker)] {
            if let Some(set) = set {
                set.cast(cast, but, nearest);
            }
        }
    }
}

impl Query for Space<'_> {
    // In WebAssembly this would add 7 KB to the download.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let (cast, mut nearest) = (Cast::new(shape, from, motion, filter), Nearest::none());
        self.still.cast(&cast, None, &mut nearest);
        self.cast_moving(&cast, &mut nearest);
        self.finish(&mut nearest, shape, &cast)
    }

    #[inline]
    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        let sets = [Some(self.moving), self.resting, self.characters].into_iter().flatten();
        let sets = sets.filter(|set| set.holds_any(among));
        let hosts = self.ground.map_or(Layers::NONE, |ground| ground.0.contents(point, among));
        sets.fold(self.still.contents(point, among) | hosts, |found, set| {
            found | Others(set, self.asker).contents(point, among)
        })
    }

    fn each_met(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter, visit: &mut dyn FnMut(Sweep)) {
        let (cast, traction) = (Cast::new(shape, from, motion, filter), &self.still.traction);
        self.still.each_met(shape, from, motion, filter, visit);
        for (set, but) in [(Some(self.moving), None), (self.resting, None), (self.characters, self.asker)] {
            set.inspect(|set| set.cast_each(&cast, but, traction, visit));
        }
        if let Some(Ground(ground)) = self.ground {
            Borrowed(ground).each_met(shape, from, motion, filter, &mut |mut sweep| {
                if let Sweep::Hit(hit) = &mut sweep {
                    traction.apply(hit);
                }
                visit(sweep);
            });
        }
    }
}

/// Gives the same answers as its [`Space`], and sooner within its region.
pub struct Surrounding<'a> {
    space: Space<'a>,
    /// Its lowest and highest corners.
    region: [f32x4; 2],
    /// Those that were looked up.
    layers: Layers,
    members: [Option<&'a Member>; MOST_NEAR],
    triangles: Option<&'a TriangleCache>,
    /// The place of the member whose those are, unless they are the level's.
    cached: Option<usize>,
    /// A sweep has gone beyond what was looked up.
    strayed: Cell<bool>,
}

impl<'a> Surrounding<'a> {
    /// The same, with the level's triangles found through a cache that is kept from tick to tick. If the level has none, it
    /// keeps those of a solid that is near. The asker is likely to go some metres `ahead` in the next few ticks.
    #[inline]
    pub fn with_cache(mut self, cache: &'a mut TriangleCache, ahead: Vec3) -> Self {
        let level = self.space.still;
        if !level.meshes().is_empty() {
            let placed = |index: u32| &level.meshes()[index as usize].placed;
            cache.cover((level.serial, Vec3::ZERO), (&level.meshes.1.tree, &placed), self.region, ahead);
        } else if let Some(place) = self.members.iter().map_while(|it| *it).position(|it| it.still_meshes().is_some())
            && let Some((collider, at)) = self.members[place].and_then(Member::still_meshes)
        {
            let placed = |index: u32| &collider.meshes()[index as usize].0;
            cache.cover((collider.serial, at), (&collider.meshes.tree, &placed), self.region, ahead);
            self.cached = Some(place);
        }
        self.triangles = Some(cache);
        self
    }

    /// Whether only the level has had a part in its answers so far, and in those about liquids.
    #[inline]
    pub fn is_still(&self) -> bool {
        let Space { moving, resting, characters, ground, .. } = self.space;
        let has_liquid = |set: &DynamicSet| set.holds_any(Layers::LIQUID);
        self.members[0].is_none()
            && !self.strayed.get()
            && ground.is_none()
            && !has_liquid(moving)
            && !resting.is_some_and(has_liquid)
            && !characters.is_some_and(has_liquid)
    }

    #[inline(never)]
    fn cast_moving(&self, cast: &Cast, nearest: &mut Nearest) {
        if self.covers(cast) {
            for (place, member) in self.members.iter().map_while(|member| *member).enumerate() {
                let cache = self.triangles.filter(|cache| self.cached == Some(place) && cache.covers(cast));
                member.cast_with(cast, cache, nearest);
            }
        } else {
            self.strayed.set(true);
            self.space.cast_moving(cast, nearest);
        }
    }

    #[inline(always)]
    fn covers(&self, cast: &Cast) -> bool {
        cast.filter.layers.without(self.layers) == Layers::NONE && cast.is_within(self.region)
    }
}

impl Query for Surrounding<'_> {
    #[inline(always)]
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let (cast, mut nearest) = (Cast::new(shape, from, motion, filter), Nearest::none());
        self.space.still.cast(&cast, self.triangles, &mut nearest);
        if self.members[0].is_some() || !self.covers(&cast) {
            self.cast_moving(&cast, &mut nearest);
        }
        self.space.finish(&mut nearest, shape, &cast)
    }

    #[inline]
    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        self.space.contents(point, among)
    }
}
