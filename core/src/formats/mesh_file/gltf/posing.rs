//! Shape keys and skins, in the pose that the file's nodes rest in.

use glam::{DAffine3, DMat4, Mat4, Vec3, Vec4};
use gltf_json::{
    Accessor, Index,
    mesh::{self, Semantic},
};
use serde::Deserialize;

use super::{
    buffers::Buffers,
    entry,
    meshes::{Reader, Vertices},
};
use crate::formats::mesh_file::Primitive;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<usize>,
    inverse_bind_matrices: Option<usize>,
}

/// How a node deforms its mesh.
pub(super) struct Pose<'a> {
    /// Of each morph target.
    pub weights: &'a [f32],
    /// What each joint does to a vertex. Empty without a skin.
    pub joints: Vec<DMat4>,
}

/// Four joints of each vertex, and their weights.
type Influences = (Vec<[f32; 4]>, Vec<[f32; 4]>);

impl Skin {
    pub fn inverse_binds(&self, buffers: &Buffers) -> Result<Vec<Mat4>, String> {
        let count = self.joints.len();
        buffers.charge_bytes(count * size_of::<DMat4>())?;
        self.inverse_bind_matrices.map_or(Ok(vec![Mat4::IDENTITY; count]), |accessor| buffers.matrices(accessor, count))
    }

    /// `worlds` takes each node's space to the file's.
    pub fn joints(&self, buffers: &Buffers, worlds: &[DAffine3]) -> Result<Vec<DMat4>, String> {
        let joint =
            |(&node, unbind): (&usize, Mat4)| Ok(DMat4::from(*entry(worlds, "node", node)?) * unbind.as_dmat4());
        self.joints.iter().zip(self.inverse_binds(buffers)?).map(joint).collect()
    }
}

impl Reader<'_, '_> {
    pub fn morph(
        &self,
        primitive: &mesh::Primitive,
        vertices: &Vertices,
        weights: &[f32],
        read: &mut Primitive,
    ) -> Result<(), String> {
        for (target, &weight) in primitive.targets.iter().flatten().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for (accessor, values) in [(target.positions, &mut read.positions), (target.normals, &mut read.normals)] {
                let Some(accessor) = accessor.filter(|_| !values.is_empty()) else { continue };
                let moves = self.morph_moves(accessor, vertices, values.len())?;
                values.iter_mut().zip(moves).for_each(|(value, by)| *value += by * weight);
            }
        }
        Ok(())
    }

    /// What a morph target adds to each of so many vertices.
    pub fn morph_moves(
        &self,
        accessor: Index<Accessor>,
        vertices: &Vertices,
        count: usize,
    ) -> Result<Vec<Vec3>, String> {
        // Draco leaves targets as they are stored.
        #[allow(unreachable_patterns)]
        let first = match vertices {
            Vertices::Stored(range) => range.start,
            _ => 0,
        };
        self.buffers.charge_bytes(count * size_of::<Vec3>())?;
        self.buffers.vectors((accessor.value(), 3), first..first + count, Vec4::truncate)
    }

    /// Up to so many of its sets of joints.
    pub fn influences(
        &self,
        primitive: &mesh::Primitive,
        vertices: &Vertices,
        most: usize,
    ) -> Result<Vec<Influences>, String> {
        let mut sets = Vec::new();
        for set in (0..).take(most) {
            let list = |semantic| self.attribute(primitive, vertices, (semantic, 4), |four| four.to_array());
            let (numbers, weights) = (list(Semantic::Joints(set))?, list(Semantic::Weights(set))?);
            if numbers.is_empty() || numbers.len() != weights.len() {
                break;
            }
            self.buffers.charge_bytes(2 * size_of_val(&numbers[..]))?;
            sets.push((numbers, weights));
        }
        Ok(sets)
    }

    pub fn skin(
        &self,
        primitive: &mesh::Primitive,
        vertices: &Vertices,
        joints: &[DMat4],
        read: &mut Primitive,
    ) -> Result<(), String> {
        if joints.is_empty() {
            return Ok(());
        }
        let sets = self.influences(primitive, vertices, usize::MAX)?;
        let mut is_mirrored = false;
        for (vertex, position) in read.positions.iter_mut().enumerate() {
            let (mut blend, mut total) = (DMat4::ZERO, 0.0);
            let pulls = sets.iter().flat_map(|(numbers, weights)| numbers[vertex].into_iter().zip(weights[vertex]));
            for (number, weight) in pulls.filter(|&(_, weight)| weight > 0.0) {
                blend += *entry(joints, "joint", number as usize)? * f64::from(weight);
                total += f64::from(weight);
            }
            let blend = DAffine3::from_mat4(if total > 0.0 { blend / total } else { joints[0] });
            *position = blend.transform_point3(position.as_dvec3()).as_vec3();
            if let Some(normal) = read.normals.get_mut(vertex) {
                *normal = turned_normal(*normal, &blend);
            }
            is_mirrored = blend.matrix3.determinant() < 0.0;
        }
        if is_mirrored {
            read.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(())
    }
}

fn turned_normal(normal: Vec3, transform: &DAffine3) -> Vec3 {
    (transform.matrix3.inverse().transpose() * normal.as_dvec3()).normalize_or_zero().as_vec3()
}
