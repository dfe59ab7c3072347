//! The glTF models of a stage, made ready to draw: their materials, and their levels of detail.

use std::sync::Arc;

use glam::{Mat4, Vec4};

use super::scenery::Scenery;
use crate::{
    animation::{ModelPose, RiggedModel, Skin},
    formats::colour_bytes,
    math::Bounds,
    scene::Stage,
};

/// A posed glTF model. It is skinned only once it is known to be in sight, and how finely.
#[derive(Clone, Debug)]
pub(super) struct FigureDraw {
    pub model: Arc<RiggedModel>,
    pub joints: Vec<Mat4>,
    pub weights: Vec<f32>,
    pub bounds: Bounds,
    /// Metres.
    pub height: f32,
    pub opacity: u8,
}

impl FigureDraw {
    /// `None` for a pose that a damaged clip has blown up.
    pub fn new(model: &Arc<RiggedModel>, pose: &ModelPose, height: f32, opacity: u8) -> Option<Self> {
        let (joints, weights, bounds) = (model.joint_matrices(pose), pose.weights().to_vec(), model.bounds(pose));
        let is_sound = joints.iter().flat_map(Mat4::to_cols_array).all(|number| number.abs() < 1.0e12);
        is_sound.then(|| Self { model: model.clone(), joints, weights, bounds, height, opacity })
    }
}

impl PartialEq for FigureDraw {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.model, &other.model)
            && (&self.joints, &self.weights, self.opacity) == (&other.joints, &other.weights, other.opacity)
    }
}

/// One primitive of a model.
pub(super) struct Garment {
    /// The name of its script.
    pub material: String,
    pub unlit: bool,
    /// The finest first, each with the part of the figure's height by which it differs from that.
    levels: Vec<(f32, Skin)>,
}

impl Garment {
    /// The coarsest level that is within an error.
    pub fn within(&self, error: f32) -> &Skin {
        &self.levels.iter().rfind(|level| level.0 < error).unwrap_or(&self.levels[0]).1
    }
}

#[derive(Default)]
pub(super) struct Wardrobe {
    /// With the range of each one's garments.
    models: Vec<(Arc<RiggedModel>, std::ops::Range<usize>)>,
    pub garments: Vec<Garment>,
}

impl Wardrobe {
    /// Adds the models' scripts and images to the scenery's.
    pub fn new(stage: &Stage, scenery: &mut Scenery) -> Self {
        let (Some(rigs), mut wardrobe) = (stage.rigs(), Self::default()) else { return Self::default() };
        let materials =
            scenery.add_figure_materials(rigs.models.keys().map(|path| (&path[..], rigs.files[path].materials())));
        for (model, materials) in rigs.models.values().zip(materials) {
            let (pose, first) = (model.standing_pose(), wardrobe.garments.len());
            let joints = model.joint_matrices(&pose);
            wardrobe.garments.extend(model.parts.iter().map(|part| {
                let own = part.material.and_then(|material| materials.get(material)).cloned();
                let ((material, tint, unlit), mut skin) =
                    (own.unwrap_or((String::new(), Vec4::ONE, false)), part.skin.clone());
                for vertex in &mut skin.vertices {
                    vertex.colour = colour_bytes(Vec4::from(vertex.colour.map(f32::from)) / 255.0 * tint);
                }
                let coarser = simplified(&skin, &joints, pose.weights());
                Garment { material, unlit, levels: [(0.0, skin)].into_iter().chain(coarser).collect() }
            }));
            wardrobe.models.push((model.clone(), first..wardrobe.garments.len()));
        }
        wardrobe
    }

    /// The garments of a model. One of another stage has none.
    pub fn of(&self, model: &Arc<RiggedModel>) -> std::ops::Range<usize> {
        self.models.iter().find(|(own, _)| Arc::ptr_eq(own, model)).map_or(0..0, |(_, garments)| garments.clone())
    }
}

/// Levels of detail, by collapsing edges of the skin as it stands. Seams may go, at the cost of their colours' error.
#[cfg(feature = "gltf")]
fn simplified(skin: &Skin, joints: &[Mat4], weights: &[f32]) -> Vec<(f32, Skin)> {
    use optimesh::simplifier::*;

    /// Parts of the figure's height.
    const ERRORS: [f32; 9] = [0.001, 0.002, 0.004, 0.007, 0.011, 0.017, 0.026, 0.04, 0.07];
    /// The parts of the height that a change of 1 in a normal, a texture coordinate and a colour is worth.
    const WEIGHTS: [f32; 8] = [0.01, 0.01, 0.01, 0.15, 0.15, 0.05, 0.05, 0.05];

    let mut posed = Vec::new();
    skin.deform(joints, weights, &mut Vec::new(), &mut posed);
    let bounds = Bounds::of(posed.iter().map(|vertex| vertex.position));
    if !(1e-4..1e3).contains(&bounds.size().max_element()) {
        return Vec::new();
    }
    let positions: Vec<f32> = posed.iter().flat_map(|vertex| vertex.position.to_array()).collect();
    let of_vertex = |vertex: &super::Vertex| {
        let ([x, y, z], [u, v]) = (vertex.normal.to_array(), vertex.uv.to_array().map(|part| part.clamp(-1e3, 1e3)));
        let [red, green, blue, _] = vertex.colour.map(|channel| f32::from(channel) / 255.0);
        [x, y, z, u, v, red, green, blue]
    };
    let data: Vec<f32> = posed.iter().flat_map(of_vertex).collect();
    let vertices = VertexData { positions: &positions, count: posed.len(), stride: 12 };
    let attributes = Attributes { data: &data, stride: 32, weights: &WEIGHTS, count: 8 };
    let (mut levels, mut indices, mut error) = (Vec::new(), skin.indices.clone(), 0.0);
    let islands = islands_of(skin);
    for allowed in ERRORS {
        let options = SIMPLIFY_ERROR_ABSOLUTE | SIMPLIFY_PERMISSIVE | SIMPLIFY_PRUNE;
        let (target, mut fewer) =
            (SimplifyTarget { target_index_count: 0, target_error: allowed, options }, indices.clone());
        let (count, added) = simplify_with_attributes(&mut fewer, &indices, &vertices, &attributes, None, &target);
        if 5 * count < 4 * indices.len() {
            fewer.truncate(count);
            // Each level is made from the last. Their errors are in different places, so they add as squares do.
            error = libm::hypotf(error, added);
            levels
                .push((error, skin.with_triangles(fewer.as_chunks().0.iter().flat_map(|it| unsmeared(it, &islands)))));
            indices = fewer;
        }
        if indices.is_empty() {
            break;
        }
    }
    levels
}

/// For each vertex, one that stands for its island of the texture.
#[cfg(feature = "gltf")]
fn islands_of(skin: &Skin) -> Vec<u32> {
    fn root(parents: &mut [u32], mut at: u32) -> u32 {
        while parents[at as usize] != at {
            parents[at as usize] = parents[parents[at as usize] as usize];
            at = parents[at as usize];
        }
        at
    }
    let mut alike = std::collections::BTreeMap::new();
    let key = |it: &super::Vertex| (it.position.to_array().map(f32::to_bits), it.uv.to_array().map(f32::to_bits));
    let mut parents: Vec<u32> =
        skin.vertices.iter().zip(0..).map(|(it, at)| *alike.entry(key(it)).or_insert(at)).collect();
    for triangle in skin.indices.as_chunks::<3>().0 {
        let roots = triangle.map(|corner| root(&mut parents, corner));
        roots.iter().for_each(|&own| parents[own as usize] = roots[0]);
    }
    (0..parents.len() as u32).map(|vertex| root(&mut parents, vertex)).collect()
}

/// A triangle between two islands would show all that lies between them in the texture, so it keeps to one.
#[cfg(feature = "gltf")]
fn unsmeared(&[a, b, c]: &[u32; 3], islands: &[u32]) -> [[u32; 2]; 3] {
    let island = |corner: u32| islands[corner as usize];
    let leader = if island(b) == island(c) { b } else { a };
    [a, b, c].map(|corner| [corner, if island(corner) == island(leader) { corner } else { leader }])
}

#[cfg(not(feature = "gltf"))]
fn simplified(_: &Skin, _: &[Mat4], _: &[f32]) -> Vec<(f32, Skin)> {
    Vec::new()
}
