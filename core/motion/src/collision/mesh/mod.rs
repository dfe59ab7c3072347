//! Triangle meshes and height fields, which any number of placed copies share.

mod cache;
mod casting;
mod field;
mod grouping;
mod placed;
mod stored;
#[cfg(test)]
mod tests;

use std::{fmt, sync::OnceLock};

pub use cache::TriangleCache;
use field::Field;
use glam::{Vec2, Vec3};
pub(super) use placed::Copies;
pub use placed::PlacedMesh;
use serde::{Deserialize, Serialize};

use super::{Material, tree::Tree, triangles::Eight};
use crate::math::{Bounds, Random};

/// The most triangles in a mesh, and the most samples in a height field.
const MOST: usize = 1 << 27;
/// The most of a mesh's own units from its origin. A file may be in millimetres, and scaled when it is placed.
const FURTHEST: f32 = 1.0e9;

/// Why some numbers make no [`Mesh`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MeshError(String);

impl fmt::Display for MeshError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for MeshError {}

/// Thin triangles that block from both sides, with their index. It never changes: share it in an `Arc`, and give it a
/// place with [`PlacedMesh`].
///
/// The triangles need not be welded, closed or wound alike. A hit names one by its place in the list that was given.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "stored::Stored", try_from = "stored::Stored")]
#[doc(alias("TriMesh", "MeshShape", "MeshCollider", "ConcavePolygonShape3D", "BVH"))]
pub struct Mesh {
    form: Form,
    /// Over the groups of eight, or the tiles of a field.
    tree: Tree<2>,
    bounds: Bounds,
    count: u32,
    /// Each run's first triangle, in order, and its material.
    materials: Vec<(u32, Material)>,
    hash: OnceLock<u64>,
}

#[derive(Clone)]
enum Form {
    Triangles(Vec<Eight>),
    Field(Field),
}

impl Mesh {
    /// Indexes up to 134 million triangles, each three indices into `vertices`. Those with no area are left out.
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, MeshError> {
        if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(MeshError(format!("a triangle names vertex {index}, but there are {}", vertices.len())));
        }
        Self::of(triangles.len(), &|number| triangles[number as usize].map(|index| vertices[index as usize]))
    }

    fn of(count: usize, corners_of: &dyn Fn(u32) -> [Vec3; 3]) -> Result<Self, MeshError> {
        if count > MOST {
            return Err(MeshError(format!("it has more than {MOST} triangles")));
        }
        let (eights, bounds) = grouping::eights(count as u32, corners_of)?;
        Ok(Self::indexed(Form::Triangles(eights), &bounds, count))
    }

    /// A terrain from rows of `columns` heights. The first is at X = Z = 0; a row runs along +X, and rows follow along
    /// +Z, `cell` apart. A height that is NaN makes a hole: the triangles that touch it are left out.
    ///
    /// Cell `n`, counted the same way, has triangles `2n` and `2n + 1`, which meet along its diagonal from +X to +Z.
    #[doc(alias("HeightFieldShape", "HeightMapShape3D", "TerrainCollider", "heightmap"))]
    pub fn height_field(columns: usize, heights: Vec<f32>, cell: Vec2) -> Result<Self, MeshError> {
        let field = Field::new(columns, heights, cell)?;
        let (tiles, count) = (field.tile_bounds(), field.triangle_count());
        Ok(Self::indexed(Form::Field(field), &tiles, count))
    }

    fn indexed(form: Form, items: &[Bounds], count: usize) -> Self {
        let tree = Tree::new((0..).zip(items.iter().copied()).filter(|(_, bounds)| !bounds.is_empty()));
        let bounds = items.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        Self { form, tree, bounds, count: count as u32, materials: Vec::new(), hash: OnceLock::new() }
    }

    /// The same mesh with materials. Each is given with its first triangle, and holds until the next.
    pub fn with_materials(self, runs: impl IntoIterator<Item = (u32, Material)>) -> Self {
        let mut materials: Vec<_> = runs.into_iter().collect();
        materials.sort_by_key(|&(first, _)| first);
        materials.dedup_by_key(|&mut (_, material)| material);
        materials.shrink_to_fit();
        Self { materials, hash: OnceLock::new(), ..self }
    }

    /// The material of a triangle.
    #[inline]
    pub fn material(&self, triangle: u32) -> Material {
        let after = self.materials.partition_point(|&(first, _)| first <= triangle);
        self.materials[..after].last().map_or(Material::NONE, |&(_, material)| material)
    }

    /// The box round it. It is empty if no triangle has an area.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How many triangles it numbers, counting those that were left out.
    pub fn triangle_count(&self) -> usize {
        self.count as usize
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let own = match &self.form {
            Form::Triangles(eights) => eights.capacity() * size_of::<Eight>(),
            Form::Field(field) => field.heights.capacity() * size_of::<f32>(),
        };
        size_of::<Self>() + own + self.tree.bytes() + size_of_val(&self.materials[..])
    }

    /// A number that changes with any corner or material, and is the same on every platform and in every release.
    pub fn content_hash(&self) -> u64 {
        let mix = |hash: u64, word: u32| Random::new(hash ^ u64::from(word)).bits();
        *self.hash.get_or_init(|| {
            let mut hash = 0_u64;
            match &self.form {
                // A sum, so that it does not depend on how triangles are grouped.
                Form::Triangles(_) => self.triangles_near(self.bounds, &mut |number, corners| {
                    let words = corners.iter().flat_map(Vec3::to_array).map(f32::to_bits);
                    hash = hash.wrapping_add(words.fold(mix(0, number), mix));
                }),
                Form::Field(field) => hash = field.words().fold(1, mix),
            }
            self.materials.iter().flat_map(|&(first, material)| [first, material.0]).fold(mix(hash, self.count), mix)
        })
    }

    /// Visits each triangle whose bounds touch `bounds`, once.
    fn triangles_near(&self, bounds: Bounds, visit: &mut dyn FnMut(u32, [Vec3; 3])) {
        self.eights_near(bounds, |eight| {
            for lane in 0..8 {
                let corners = eight.get(lane);
                if eight.numbers[lane] != Eight::ABSENT.0 && Bounds::of(corners).touches(bounds) {
                    visit(eight.numbers[lane], corners);
                }
            }
        });
    }

    #[inline(always)]
    fn eights_near(&self, bounds: Bounds, mut visit: impl FnMut(&Eight)) {
        match &self.form {
            Form::Triangles(eights) => self.tree.touching(bounds, |index| visit(&eights[index as usize])),
            Form::Field(field) => field.eights_near(bounds, visit),
        }
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.content_hash() == other.content_hash()
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Mesh of {} triangles in {:?}", self.count, self.bounds)
    }
}
