//! The triangles round one asker, which spare its sweeps the search of a level's trees.

use glam::Vec3;
use wide::f32x4;

use super::{Form, Mesh, PlacedMesh};
use crate::{
    collision::{
        cast::Cast,
        collider::Serial,
        lanes::{self, Job, Lanes, four},
        partition::ITEM,
        tree::{Few, Tree},
        triangles::{Eight, Sieve},
    },
    math::{Bounds, rounding},
};

/// Where there is more, the trees are the quicker way.
pub(super) const MOST_EIGHTS: usize = 8;
/// Metres to spare on each side.
const SLACK: Vec3 = Vec3::new(0.15, 0.1, 0.15);

/// A level or a collider, and where its origin is.
type Source = (Serial, Vec3);
/// Its meshes: their tree, and each by its index there.
type Meshes<'a> = (&'a Tree, &'a dyn Fn(u32) -> &'a PlacedMesh);

/// A copy of a level's or a solid's triangles in a box, kept while its owner stays in that. It changes no answer.
#[derive(Clone, Debug, Default)]
pub struct TriangleCache {
    /// The box's lowest and highest corners.
    region: [f32x4; 2],
    source: Option<Source>,
    /// Whether all the triangles in the box are here.
    is_whole: bool,
    eights: Vec<Eight>,
    /// The index of the mesh that each is from.
    meshes: [u32; MOST_EIGHTS],
}

impl TriangleCache {
    /// Makes it cover `region`. If it has to look again, it also covers the next metres `ahead`.
    #[inline]
    pub(in crate::collision) fn cover(&mut self, source: Source, meshes: Meshes, region: [f32x4; 2], ahead: Vec3) {
        let is_within = self.region[0].simd_le(region[0]) & region[1].simd_le(self.region[1]);
        if !(is_within.all() && self.source == Some(source)) {
            let [min, max] =
                [region[0] + four(ahead.min(Vec3::ZERO) - SLACK), region[1] + four(ahead.max(Vec3::ZERO) + SLACK)];
            self.fill(source, meshes, [min, max]);
        }
    }

    #[inline(never)]
    fn fill(&mut self, source: Source, (tree, placed): Meshes, region: [f32x4; 2]) {
        (self.region, self.source, self.is_whole) = (region, Some(source), true);
        self.eights.clear();
        // A ray takes triangles to be a little larger than they are.
        let [min, max] = region.map(lanes::three);
        let slack = 0.01 + 4.0 * rounding(source.1.abs());
        let wanted = Bounds { min, max }.shifted(-source.1).grown(Vec3::splat(slack));
        tree.touching(wanted, |index| {
            let placed = placed(index);
            if let Some(bounds) = placed.own_bounds(wanted).filter(|_| self.is_whole) {
                lanes::run(Fill { cache: self, mesh: placed.mesh(), index, bounds });
            }
        });
    }

    /// Adds the chosen `lanes` to the last eight, which has `room` for so many, and to a new one.
    #[inline(always)]
    fn add<L: Lanes>(&mut self, (from, mut lanes): (&Eight, u32), mesh: u32, room: &mut u32) {
        while lanes != 0 {
            if *room == 0 {
                let Some(owner) = self.meshes.get_mut(self.eights.len()) else { return self.is_whole = false };
                (*owner, *room) = (mesh, 8);
                self.eights.reserve_exact(MOST_EIGHTS - self.eights.len());
                self.eights.push(Eight::NONE);
            }
            let rest = (0..*room).fold(lanes, |rest, _| rest & rest.wrapping_sub(1));
            if let Some(last) = self.eights.last_mut() {
                last.append::<L>(8 - *room, from, lanes ^ rest);
            }
            (*room, lanes) = (*room - (lanes ^ rest).count_ones(), rest);
        }
    }

    /// Whether it has all the triangles that a cast may meet.
    #[inline(always)]
    pub(in crate::collision) fn covers(&self, cast: &Cast) -> bool {
        self.is_whole && cast.is_within(self.region)
    }

    /// The index of each mesh, with its triangles.
    #[inline(always)]
    pub(in crate::collision) fn meshes(&self) -> impl Iterator<Item = (u32, &[Eight])> {
        let (mut rest, mut meshes) = (&self.eights[..], &self.meshes[..self.eights.len().min(MOST_EIGHTS)]);
        let next = move || {
            let mesh = *meshes.first()?;
            let count = if meshes.last() == Some(&mesh) {
                meshes.len()
            } else {
                meshes.iter().take_while(|&&it| it == mesh).count()
            };
            meshes = meshes.get(count..)?;
            Some((mesh, rest.split_off(..count)?))
        };
        std::iter::from_fn(next)
    }
}

struct Fill<'a> {
    cache: &'a mut TriangleCache,
    mesh: &'a Mesh,
    index: u32,
    /// In the mesh's own space.
    bounds: Bounds,
}

impl Job for Fill<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { cache, mesh, index, bounds } = self;
        let (sieve, mut room, mut few) = (Sieve::<L>::within(bounds), 0, Few::NONE);
        match &mesh.form {
            Form::Triangles(eights) => {
                let Some(found) = mesh.tree.few_touching::<L>(bounds, &mut few) else { return cache.is_whole = false };
                for eight in found.iter().map(|item| &eights[(item ^ ITEM) as usize]) {
                    cache.add::<L>((eight, sieve.touched(eight)), index, &mut room);
                }
            }
            Form::Field(field) => field.eights_near(
                bounds,
                #[inline(always)]
                |eight| cache.add::<L>((eight, sieve.touched(eight)), index, &mut room),
            ),
        }
        // Appending may have changed the spare lanes.
        cache.add::<L>((&Eight::NONE, (1 << room) - 1), index, &mut room);
    }
}
