//! A mesh cut into patches that are culled one by one, each with coarser versions for the distance.

use std::collections::HashMap;

use glam::{IVec3, Vec2, Vec3, Vec3Swizzles, vec3};

use crate::{
    formats::{
        Vertex,
        mesh_file::{Heights, Primitive},
    },
    math::Bounds,
};

const MOST_TRIANGLES: usize = 4096;
/// Cells along a patch of terrain, and along all that is drawn of one. A finer one is drawn from fewer samples.
const PATCH_CELLS: usize = 64;
const MOST_CELLS: usize = 2048;
/// The cosine of the angle up to which faces share a normal, where the file gives none.
const SMOOTH: f32 = 0.97;
const UNUSED: u32 = u32::MAX;

/// In the mesh's own space. In place of lightmap coordinates, a vertex has the axis that its texture is laid along.
#[derive(Default)]
pub(super) struct Patch {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    /// Levels of detail over the same vertices, finest first, each with its error in the mesh's units.
    pub lods: Vec<(f32, Vec<[u32; 3]>)>,
    /// If its copies are instanced: its index among the scenery's shared surfaces, and the bounds of its whole mesh.
    pub shared: Option<(usize, Bounds)>,
}

/// With `boxed`, texture coordinates are box-projected: each triangle along the axis nearest to its normal.
pub(super) fn of_primitive(primitive: &Primitive, boxed: bool, simplify: bool) -> Vec<Patch> {
    let (vertices, mut triangles) = shaded(primitive, boxed);
    let mut groups = Vec::new();
    halve(&mut triangles, &vertices, &mut groups);
    // For each vertex: the last group that used it, its number there, and whether another used it too.
    let mut uses = vec![(UNUSED, 0, false); vertices.len()];
    let mut patches = Vec::new();
    for (group, triangles) in (0..).zip(groups) {
        let mut sources = Vec::new();
        let mut local = |source: u32| {
            let known = &mut uses[source as usize];
            if known.0 != group {
                *known = (group, sources.len() as u32, known.0 != UNUSED);
                sources.push(source as usize);
            }
            known.1
        };
        let triangles = triangles.iter().map(|triangle| triangle.map(&mut local)).collect();
        let vertices = sources.iter().map(|&source| vertices[source]).collect();
        patches.push((Patch { vertices, triangles, ..Patch::default() }, sources));
    }
    let finish = |(mut patch, sources): (Patch, Vec<usize>)| {
        if simplify {
            patch.simplify(|vertex| uses[sources[vertex]].2);
        }
        patch
    };
    patches.into_iter().map(finish).collect()
}

/// Gives every corner a normal and texture coordinates, and splits the vertices whose corners disagree.
fn shaded(primitive: &Primitive, boxed: bool) -> (Vec<Vertex>, Vec<[u32; 3]>) {
    let Primitive { positions, normals, uvs, colours, .. } = primitive;
    let mut vertices: Vec<Vertex> = Vec::with_capacity(positions.len());
    // Each source vertex heads a list of those made from it, with the face that each was made for.
    let (mut heads, mut made) = (vec![UNUSED; positions.len()], Vec::<(u32, Vec3)>::new());
    let triangles = primitive.triangles.iter().filter_map(|triangle| {
        let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
        let face = (b - a).cross(c - a).try_normalize()?;
        let side = face.abs().max_position();
        Some(triangle.map(|source| {
            let (source, position) = (source as usize, positions[source as usize]);
            let given = normals.get(source).and_then(|normal| normal.try_normalize());
            let suits = |&index: &u32| {
                let other = made[index as usize].1;
                (given.is_some() || other.dot(face) > SMOOTH) && (!boxed || other.abs().max_position() == side)
            };
            let next = |&index: &u32| Some(made[index as usize].0).filter(|&next| next != UNUSED);
            let first = Some(heads[source]).filter(|&head| head != UNUSED);
            if let Some(index) = std::iter::successors(first, next).take(16).find(suits) {
                vertices[index as usize].normal += given.unwrap_or(face);
                return index;
            }
            let own_uv = uvs.get(source).copied().filter(|uv| uv.is_finite()).unwrap_or_default();
            let uv =
                if boxed { [position.zy(), position.xz(), position.xy()][side] * Vec2::new(1.0, -1.0) } else { own_uv };
            let colour = colours.get(source).copied().unwrap_or([255; 4]);
            made.push((std::mem::replace(&mut heads[source], vertices.len() as u32), face));
            let (normal, lightmap_uv) = (given.unwrap_or(face), Vec2::splat(side as f32));
            vertices.push(Vertex { position, uv, lightmap_uv, normal, colour });
            heads[source]
        }))
    });
    let triangles = triangles.collect();
    vertices.iter_mut().for_each(|vertex| vertex.normal = vertex.normal.normalize_or(Vec3::Y));
    (vertices, triangles)
}

fn halve<'a>(triangles: &'a mut [[u32; 3]], vertices: &[Vertex], groups: &mut Vec<&'a [[u32; 3]]>) {
    if triangles.len() <= MOST_TRIANGLES {
        return groups.extend((!triangles.is_empty()).then_some(&*triangles));
    }
    let place = |triangle: &[u32; 3]| vertices[triangle[0] as usize].position;
    let axis = Bounds::of(triangles.iter().map(place)).size().max_position();
    let middle = triangles.len() / 2;
    triangles.select_nth_unstable_by(middle, |a, b| place(a)[axis].total_cmp(&place(b)[axis]));
    let (low, high) = triangles.split_at_mut(middle);
    halve(low, vertices, groups);
    halve(high, vertices, groups);
}

/// Terrain of a size, standing on the origin. Texture coordinates are its X and Z.
pub(super) struct Terrain {
    heights: Heights,
    size: Vec3,
    /// The samples that are drawn, each way.
    lines: [Vec<usize>; 2],
}

impl Terrain {
    pub fn new(heights: Heights, size: Vec3) -> Self {
        let lines = [heights.columns - 1, heights.rows() - 1]
            .map(|last| (0..last).step_by(last.div_ceil(MOST_CELLS)).chain([last]).collect());
        Self { heights, size, lines }
    }

    pub fn samples(&self) -> usize {
        self.heights.samples.len()
    }

    /// The first cell of each patch.
    pub fn corners(&self) -> Vec<[usize; 2]> {
        let starts = |axis: usize| (0..self.lines[axis].len() - 1).step_by(PATCH_CELLS);
        starts(1).flat_map(|z| starts(0).map(move |x| [x, z])).collect()
    }

    fn point(&self, x: usize, z: usize) -> Vec3 {
        let [x, z] = [(x, &self.lines[0]), (z, &self.lines[1])].map(|(line, all)| all[line.min(all.len() - 1)]);
        let Heights { columns, ref samples } = self.heights;
        let share = |sample: usize, count: usize| sample as f32 / (count - 1) as f32 - 0.5;
        vec3(share(x, columns), samples[z * columns + x], share(z, self.heights.rows())) * self.size
    }

    pub fn patch(&self, [left, top]: [usize; 2]) -> Patch {
        let (wide, deep) =
            ((self.lines[0].len() - left).min(PATCH_CELLS + 1), (self.lines[1].len() - top).min(PATCH_CELLS + 1));
        let mut patch = Patch::default();
        for (x, z) in (top..top + deep).flat_map(|z| (left..left + wide).map(move |x| (x, z))) {
            let across = self.point(x + 1, z) - self.point(x.saturating_sub(1), z);
            let normal =
                (self.point(x, z + 1) - self.point(x, z.saturating_sub(1))).cross(across).normalize_or(Vec3::Y);
            let position = self.point(x, z);
            patch.vertices.push(Vertex { lightmap_uv: Vec2::ONE, ..Vertex::white(position, normal, position.xz()) });
        }
        for first in (0..deep - 1).flat_map(|z| (0..wide - 1).map(move |x| z * wide + x)) {
            // The same diagonal as collision's.
            let halves = [[first, first + wide, first + 1], [first + 1, first + wide, first + wide + 1]];
            let is_whole =
                |corners: &[usize; 3]| corners.iter().all(|&corner| patch.vertices[corner].position.is_finite());
            patch
                .triangles
                .extend(halves.into_iter().filter(is_whole).map(|corners| corners.map(|corner| corner as u32)));
        }
        let ground = patch.triangles.first().map_or(Vec3::ZERO, |first| patch.vertices[first[0] as usize].position);
        patch.vertices.iter_mut().filter(|hole| !hole.position.is_finite()).for_each(|hole| hole.position = ground);
        patch.simplify(|vertex| [0, wide - 1].contains(&(vertex % wide)) || [0, deep - 1].contains(&(vertex / wide)));
        patch
    }
}

impl Patch {
    /// Merges the vertices in each cube of a coarser and coarser grid. Those that it shares with other patches stay, so
    /// that no crack opens between them.
    fn simplify(&mut self, is_shared: impl Fn(usize) -> bool) {
        /// The error is at least a cube's side over this, since textures slide even on a flat surface.
        const CUBE_TO_ERROR: f32 = 6.0;
        const FEW_TRIANGLES: usize = 32;
        let bounds = Bounds::of(self.vertices.iter().map(|vertex| vertex.position));
        let longest = bounds.size().max_element();
        let mut cube = 1.3 * longest / (self.triangles.len() as f32 / 2.0).sqrt();
        let mut merged: Vec<u32> = (0..self.vertices.len() as u32).collect();
        let mut kept = HashMap::<IVec3, u32>::new();
        let mut count = self.triangles.len();
        while count > FEW_TRIANGLES && cube < longest {
            let mut error = cube / CUBE_TO_ERROR;
            kept.clear();
            for index in (0..merged.len()).filter(|&index| !is_shared(index)) {
                // One that was merged before comes after its keeper, and follows it.
                merged[index] = match merged[index] {
                    keeper if keeper as usize != index => merged[keeper as usize],
                    own => *kept.entry(((self.vertices[index].position - bounds.min) / cube).as_ivec3()).or_insert(own),
                };
                let (own, keeper) = (&self.vertices[index], &self.vertices[merged[index] as usize]);
                error = error.max((own.position - keeper.position).dot(own.normal).abs());
            }
            let last = self.lods.last().map_or(&self.triangles, |(_, triangles)| triangles);
            let moved = last.iter().map(|triangle| triangle.map(|corner| merged[corner as usize]));
            let triangles: Vec<_> = moved.filter(|[a, b, c]| a != b && b != c && c != a).collect();
            if 3 * triangles.len() < 2 * count && !triangles.is_empty() {
                count = triangles.len();
                self.lods.push((error, triangles));
            }
            cube *= 2.0;
        }
    }
}
