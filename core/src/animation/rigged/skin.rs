//! Triangles that joints and morph targets move.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};

use crate::formats::{
    Vertex,
    mesh_file::rigging::{Morph, Pulls, RiggedPart},
};

/// A primitive, ready to deform. Most vertices share their joints and weights with others, so each such blend of
/// matrices is made once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Skin {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// Each vertex's, among `blends`.
    blend_of: Vec<u32>,
    blends: Vec<Pulls>,
    morphs: Vec<Morph>,
}

impl Skin {
    pub(super) fn new(RiggedPart { primitive, pulls, morphs, .. }: RiggedPart) -> Self {
        let vertex = |(index, &position): (usize, &Vec3)| Vertex {
            position,
            normal: primitive.normals.get(index).copied().unwrap_or_default(),
            uv: primitive.uvs.get(index).copied().unwrap_or_default(),
            colour: primitive.colours.get(index).copied().unwrap_or([255; 4]),
            ..Vertex::default()
        };
        let mut vertices: Vec<_> = primitive.positions.iter().enumerate().map(vertex).collect();
        for triangle in primitive.triangles.iter().filter(|_| primitive.normals.is_empty()) {
            let [a, b, c] = triangle.map(|corner| primitive.positions[corner as usize]);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            triangle.iter().for_each(|&corner| vertices[corner as usize].normal += normal);
        }
        Self::with_pulls(vertices, primitive.triangles.into_flattened(), pulls.into_iter(), morphs)
    }

    fn with_pulls(
        vertices: Vec<Vertex>,
        indices: Vec<u32>,
        pulls: impl Iterator<Item = Pulls>,
        morphs: Vec<Morph>,
    ) -> Self {
        let (mut known, mut blends) = (BTreeMap::new(), Vec::new());
        let blend_of = pulls.map(|pulls| {
            *known.entry(pulls.map(|(joint, weight)| (joint, weight.to_bits()))).or_insert_with(|| {
                blends.push(pulls);
                blends.len() as u32 - 1
            })
        });
        Self { blend_of: blend_of.collect(), vertices, indices, blends, morphs }
    }

    /// Other triangles over its vertices, with only the vertices that those use. Each corner is a vertex, and the one
    /// whose texture coordinates it takes.
    pub fn with_triangles(&self, corners: impl Iterator<Item = [u32; 2]>) -> Self {
        let (mut places, mut kept) = (BTreeMap::new(), Vec::new());
        let renumber = |corner: [u32; 2]| {
            *places.entry(corner).or_insert_with(|| {
                kept.push(corner.map(|index| index as usize));
                kept.len() as u32 - 1
            })
        };
        let indices = corners.map(renumber).collect();
        let morphs = self.morphs.iter().map(|Morph { weight, moves }| {
            let copies = |&(vertex, by, turn): &(u32, Vec3, Vec3)| {
                places.range([vertex, 0]..=[vertex, u32::MAX]).map(move |(_, &place)| (place, by, turn))
            };
            Morph { weight: *weight, moves: moves.iter().flat_map(copies).collect() }
        });
        let vertices = kept.iter().map(|&[own, donor]| Vertex { uv: self.vertices[donor].uv, ..self.vertices[own] });
        let pulls = kept.iter().map(|&[own, _]| self.blends[self.blend_of[own] as usize]);
        Self::with_pulls(vertices.collect(), indices, pulls, morphs.collect())
    }

    /// The joint that pulls each vertex the most.
    pub(super) fn owners(&self) -> impl Iterator<Item = usize> {
        self.blend_of.iter().map(|&blend| usize::from(self.blends[blend as usize][0].0))
    }

    /// Appends its vertices as they are posed. `blended` is only worked in.
    pub fn deform(&self, joints: &[Mat4], weights: &[f32], blended: &mut Vec<Mat4>, out: &mut Vec<Vertex>) {
        blended.clear();
        blended.extend(self.blends.iter().map(|pulls| {
            let pull = |&(joint, weight): &(u16, f32)| joints[usize::from(joint)] * weight;
            pulls[1..].iter().take_while(|it| it.1 > 0.0).fold(pull(&pulls[0]), |sum, next| sum + pull(next))
        }));
        let first = out.len();
        out.extend_from_slice(&self.vertices);
        let out = &mut out[first..];
        for Morph { weight, moves } in self.morphs.iter().filter(|morph| weights[morph.weight] != 0.0) {
            for &(vertex, position, normal) in moves {
                out[vertex as usize].position += position * weights[*weight];
                out[vertex as usize].normal += normal * weights[*weight];
            }
        }
        for (vertex, &blend) in out.iter_mut().zip(&self.blend_of) {
            let Mat4 { x_axis, y_axis, z_axis, w_axis } = blended[blend as usize];
            let turn = |vector: Vec3| x_axis * vector.x + y_axis * vector.y + z_axis * vector.z;
            let normal = turn(vertex.normal).truncate();
            vertex.position = (turn(vertex.position) + w_axis).truncate();
            vertex.normal = normal * (normal.length_squared() + f32::MIN_POSITIVE).sqrt().recip();
        }
    }
}
