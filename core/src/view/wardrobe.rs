//! The glTF models of a stage, made ready to draw: their materials, and their levels of detail.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{Mat4, Vec3, Vec4};

use super::{Vertex, scenery::Scenery};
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
    /// The names of its scripts, from near and from afar. The second may draw only the front of what has two sides.
    pub materials: [String; 2],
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
            for part in &model.parts {
                let plain = || (Default::default(), Vec4::ONE, false);
                let own = part.material.and_then(|material| materials.get(material)).cloned();
                let (([near, far], tint, unlit), mut skin) = (own.unwrap_or_else(plain), part.skin.clone());
                for vertex in &mut skin.vertices {
                    vertex.colour = colour_bytes(Vec4::from(vertex.colour.map(f32::from)) / 255.0 * tint);
                }
                let pieces = match near == far {
                    true => vec![(skin, far)],
                    false => shells_and_sheets(&skin, &posed(&skin, &joints, pose.weights()))
                        .into_iter()
                        .zip([far, near.clone()])
                        .collect(),
                };
                for (skin, far) in pieces.into_iter().filter(|(skin, _)| !skin.indices.is_empty()) {
                    let coarser = simplified(&skin, &posed(&skin, &joints, pose.weights()));
                    let levels = [(0.0, skin)].into_iter().chain(coarser).collect();
                    wardrobe.garments.push(Garment { materials: [near.clone(), far], unlit, levels });
                }
            }
            wardrobe.models.push((model.clone(), first..wardrobe.garments.len()));
        }
        wardrobe
    }

    /// The garments of a model. One of another stage has none.
    pub fn of(&self, model: &Arc<RiggedModel>) -> std::ops::Range<usize> {
        self.models.iter().find(|(own, _)| Arc::ptr_eq(own, model)).map_or(0..0, |(_, garments)| garments.clone())
    }
}

fn posed(skin: &Skin, joints: &[Mat4], weights: &[f32]) -> Vec<Vertex> {
    let mut posed = Vec::new();
    skin.deform(joints, weights, &mut Vec::new(), &mut posed);
    posed
}

/// Splits a skin into what is closed, or nearly, and faces outwards, and the rest. Blender exports all as two-sided,
/// though the back of a shell shows only through its holes, and doubles the pixels to draw.
fn shells_and_sheets(skin: &Skin, posed: &[Vertex]) -> [Skin; 2] {
    let welded = alike(skin, |vertex| bits(vertex.position));
    let (islands, triangles) = (islands_of(skin, welded.clone()), skin.indices.as_chunks::<3>().0);
    let edges_of = |&[a, b, c]: &[u32; 3]| [[a, b], [b, c], [c, a]].map(|edge| edge.map(|end| welded[end as usize]));
    let (edges, at) = (BTreeSet::from_iter(triangles.iter().flat_map(edges_of)), |it: u32| posed[it as usize].position);
    // Of each island: its area, the length of its rim, and its volume.
    let mut sums = vec![Vec3::ZERO; posed.len()];
    for triangle in triangles {
        let island = islands[triangle[0] as usize];
        let [a, b, c] = triangle.map(|corner| at(corner) - at(island));
        let rim = edges_of(triangle).into_iter().filter(|&[from, to]| !edges.contains(&[to, from]));
        let rim = rim.map(|[from, to]| at(from).distance(at(to))).sum();
        sums[island as usize] += Vec3::new((b - a).cross(c - a).length() / 2.0, rim, a.dot(b.cross(c)) / 6.0);
    }
    [true, false].map(|wanted| {
        let is_shell = |Vec3 { x: area, y: rim, z: volume }| rim * rim < 2.0 * area && volume > 0.0;
        let own = triangles.iter().filter(|it| is_shell(sums[islands[it[0] as usize] as usize]) == wanted);
        skin.with_triangles(own.flatten().map(|&corner| [corner; 2]))
    })
}

/// Levels of detail, by collapsing edges of the skin as it stands. Seams may go, at the cost of their colours' error.
#[cfg(feature = "gltf")]
fn simplified(skin: &Skin, posed: &[Vertex]) -> Vec<(f32, Skin)> {
    use optimesh::simplifier::*;

    /// Parts of the figure's height.
    const ERRORS: [f32; 9] = [0.001, 0.002, 0.004, 0.007, 0.011, 0.017, 0.026, 0.04, 0.07];
    /// The parts of the height that a change of 1 in a normal, a texture coordinate and a colour is worth.
    const WEIGHTS: [f32; 8] = [0.01, 0.01, 0.01, 0.15, 0.15, 0.05, 0.05, 0.05];

    let bounds = Bounds::of(posed.iter().map(|vertex| vertex.position));
    let welded = || alike(skin, |vertex| bits(vertex.position));
    if !(1e-4..1e3).contains(&bounds.size().max_element()) || is_crowded(&skin.indices, &welded()) {
        return Vec::new();
    }
    let positions: Vec<f32> = posed.iter().flat_map(|vertex| vertex.position.to_array()).collect();
    let of_vertex = |vertex: &Vertex| {
        let ([x, y, z], [u, v]) = (vertex.normal.to_array(), vertex.uv.to_array().map(|part| part.clamp(-1e3, 1e3)));
        let [red, green, blue, _] = vertex.colour.map(|channel| f32::from(channel) / 255.0);
        [x, y, z, u, v, red, green, blue]
    };
    let data: Vec<f32> = posed.iter().flat_map(of_vertex).collect();
    let vertices = VertexData { positions: &positions, count: posed.len(), stride: 12 };
    let attributes = Attributes { data: &data, stride: 32, weights: &WEIGHTS, count: 8 };
    let (mut levels, mut indices, mut error) = (Vec::new(), skin.indices.clone(), 0.0);
    let islands = islands_of(skin, alike(skin, |it| (bits(it.position), it.uv.to_array().map(f32::to_bits))));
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

/// Whether too many triangles meet at its corners. Simplifying takes time as the square of their number at each.
#[cfg(feature = "gltf")]
fn is_crowded(indices: &[u32], welded: &[u32]) -> bool {
    /// For each corner of each triangle. About 6 meet in an ordinary mesh.
    const MOST_MEETING: u64 = 64;
    /// Enough for one fan of 512 triangles.
    const SPARE: u64 = 1 << 18;
    let mut meeting = vec![0_u64; welded.len()];
    indices.iter().for_each(|&corner| meeting[welded[corner as usize] as usize] += 1);
    meeting.iter().map(|count| count * count).sum::<u64>() > SPARE + MOST_MEETING * indices.len() as u64
}

fn bits(point: Vec3) -> [u32; 3] {
    point.to_array().map(f32::to_bits)
}

/// For each vertex, the first that has the same key.
fn alike<K: Ord>(skin: &Skin, key: impl Fn(&Vertex) -> K) -> Vec<u32> {
    let mut first = BTreeMap::new();
    skin.vertices.iter().zip(0..).map(|(vertex, index)| *first.entry(key(vertex)).or_insert(index)).collect()
}

/// For each vertex, one that stands for all that triangles join it to. `parents` says which are [`alike`].
fn islands_of(skin: &Skin, mut parents: Vec<u32>) -> Vec<u32> {
    fn root(parents: &mut [u32], mut at: u32) -> u32 {
        while parents[at as usize] != at {
            parents[at as usize] = parents[parents[at as usize] as usize];
            at = parents[at as usize];
        }
        at
    }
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
fn simplified(_: &Skin, _: &[Vertex]) -> Vec<(f32, Skin)> {
    Vec::new()
}

#[cfg(all(test, feature = "gltf"))]
mod tests {
    use super::is_crowded;

    #[test]
    fn a_stack_of_triangles_or_a_huge_fan_is_not_simplified() {
        let (apart, in_threes): (Vec<u32>, Vec<u32>) = (0..30_000).map(|vertex| (vertex, vertex % 3)).unzip();
        let fan = |count: u32| Vec::from_iter((1..=count).flat_map(|rim| [0, rim, rim + 1]));
        let strip = Vec::from_iter((0..20_000_u32).flat_map(|first| [first, first + 1, first + 2]));
        assert!(!is_crowded(&strip, &apart) && !is_crowded(&fan(256), &apart));
        assert!(is_crowded(&fan(20_000), &apart) && is_crowded(&apart, &in_threes));
    }
}
