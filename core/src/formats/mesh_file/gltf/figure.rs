//! A file as a figure: its nodes stay a tree, and its meshes keep their skins and morph targets.

use glam::{Affine3A, Vec3};
use gltf_json::{mesh::Semantic, validation::Checked::Valid};

use super::{
    Root,
    buffers::Buffers,
    clips, entry, extension, materials,
    meshes::{Reader, triangles_in},
    nodes::{self, children, fault},
};
use crate::formats::mesh_file::{
    Description, Detail,
    rigging::{Bone, Joint, MOST_PULLS, Morph, Pulls, RiggedPart, Rigging, Transform},
};

const MOST_NODES: usize = 4096;
/// Counting each skin once, and each mesh without a skin as one.
const MOST_JOINTS: usize = 8192;
const MOST_PARTS: usize = 1024;
const MOST_VERTICES: usize = 1 << 20;
const MOST_TRIANGLES: usize = 1 << 21;
const MOST_MORPH_TARGETS: usize = 4096;
/// Vertices, counted once for each of their mesh's morph targets.
const MOST_MORPHED: usize = 1 << 24;

/// What is left of a limit.
pub(super) struct Limit {
    left: usize,
    most: usize,
    what: &'static str,
}

impl Limit {
    pub fn new(most: usize, what: &'static str) -> Self {
        Self { left: most, most, what }
    }

    pub fn take(&mut self, count: usize) -> Result<(), String> {
        let refusal = || format!("the figure has more than the limit of {} {}", self.most, self.what);
        self.left = self.left.checked_sub(count).ok_or_else(refusal)?;
        Ok(())
    }
}

/// Refuses what is not finite, or so large that products of it would not be.
pub(super) fn check_numbers(what: &str, numbers: impl IntoIterator<Item = f32>) -> Result<(), String> {
    match numbers.into_iter().find(|number| !(-1.0e9..=1.0e9).contains(number)) {
        Some(number) => Err(format!("{what} holds the number {number:e}")),
        None => Ok(()),
    }
}

struct Parts<'a, 'file> {
    reader: Reader<'a, 'file>,
    out: Rigging,
    /// The bone of each node.
    bones: Vec<usize>,
    /// The first joint and the count of each skin that has been read.
    skins: Vec<Option<(usize, usize)>>,
    joints: Limit,
    parts: Limit,
    vertices: Limit,
    triangles: Limit,
    morphed: Limit,
}

/// Without `meshes`, only its bones and clips are read.
pub(super) fn read(buffers: &Buffers, meshes: bool) -> Result<Rigging, String> {
    let (root, mut looks) = (buffers.root, Description::default());
    Limit::new(MOST_NODES, "nodes").take(root.nodes.len())?;
    let (out, bones, shown) = skeleton(root)?;
    let mappings = if meshes { materials::read(buffers, Detail::Shape, &mut looks)? } else { Vec::new() };
    let mut parts = Parts {
        reader: Reader { buffers, mappings: &mappings, detail: Detail::Looks, budget: Default::default() },
        out: Rigging { warnings: looks.warnings, ..out },
        bones,
        skins: vec![None; root.skins.len()],
        joints: Limit::new(MOST_JOINTS, "joints"),
        parts: Limit::new(MOST_PARTS, "primitives"),
        vertices: Limit::new(MOST_VERTICES, "vertices"),
        triangles: Limit::new(MOST_TRIANGLES, "triangles"),
        morphed: Limit::new(MOST_MORPHED, "vertices in morph targets"),
    };
    for bone in (0..shown.len()).filter(|&bone| meshes && shown[bone]) {
        parts.add_mesh(bone).map_err(|cause| fault(root, parts.out.bones[bone].node, &cause))?;
    }
    let clips = clips::read(buffers, &parts.out.bones, &parts.bones)?;
    Ok(Rigging { clips, ..parts.out })
}

/// The bones and their weights, the bone of each node, and whether each bone is shown.
fn skeleton(root: &Root) -> Result<(Rigging, Vec<usize>, Vec<bool>), String> {
    let roots = nodes::roots(root)?;
    let mut in_scene = vec![false; root.nodes.len()];
    for &node in nodes::shown(root, &roots)? {
        entry(&root.nodes, "node", node).map_err(|cause| format!("the scene: {cause}"))?;
        in_scene[node] = true;
    }
    let (mut out, mut bones, mut shown) = (Rigging::default(), vec![0; root.nodes.len()], Vec::new());
    let mut targets = Limit::new(MOST_MORPH_TARGETS, "morph targets");
    let mut waiting: Vec<(usize, Option<usize>)> = roots.iter().rev().map(|&node| (node, None)).collect();
    while let Some((index, parent)) = waiting.pop() {
        let (node, first_weight) = (&root.nodes[index], out.weights.len());
        let mut describe = || {
            let mesh = node.mesh.map(|mesh| entry(&root.meshes, "mesh", mesh.value())).transpose()?;
            let primitives = mesh.iter().flat_map(|mesh| &mesh.primitives);
            let count = primitives.map(|it| it.targets.as_ref().map_or(0, Vec::len)).max().unwrap_or(0);
            targets.take(count)?;
            let given = node.weights.as_deref().or(mesh.and_then(|mesh| mesh.weights.as_deref())).unwrap_or_default();
            check_numbers("its list of weights", given.iter().take(count).copied())?;
            out.weights.extend((0..count).map(|target| given.get(target).copied().unwrap_or(0.0)));
            transform_of(node)
        };
        let rest = describe().map_err(|cause| fault(root, index, &cause))?;
        let is_hidden = extension(node, "KHR_node_visibility").is_some_and(|said| said["visible"] == false);
        shown.push(!is_hidden && (in_scene[index] || parent.is_some_and(|parent| shown[parent])));
        bones[index] = out.bones.len();
        out.bones.push(Bone {
            name: node.name.as_deref().unwrap_or_default().chars().take(200).collect(),
            node: index,
            parent,
            end: bones[index] + 1,
            rest,
            weights: first_weight..out.weights.len(),
            holds_skin: node.skin.is_some() && children(node).next().is_none(),
        });
        waiting.extend(children(node).rev().map(|child| (child, Some(bones[index]))));
    }
    for bone in (0..out.bones.len()).rev() {
        if let Bone { parent: Some(parent), end, .. } = out.bones[bone] {
            out.bones[parent].end = end.max(out.bones[parent].end);
        }
    }
    Ok((out, bones, shown))
}

fn transform_of(node: &gltf_json::Node) -> Result<Transform, String> {
    let (scale, rotation, translation) = match node.matrix {
        Some(_) => {
            let matrix = nodes::local(node);
            match matrix.matrix3.determinant() {
                0.0 => (Vec3::ZERO, glam::Vec4::W, matrix.translation.as_vec3()),
                _ => {
                    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                    (scale.as_vec3(), rotation.as_quat().into(), translation.as_vec3())
                }
            }
        }
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(glam::Vec4::W, |rotation| rotation.0.into()),
            node.translation.unwrap_or_default().into(),
        ),
    };
    check_numbers("its transform", [scale, translation].iter().flat_map(Vec3::to_array).chain(rotation.to_array()))?;
    Ok(Transform { translation, rotation: glam::Quat::from_vec4(rotation.normalize_or(glam::Vec4::W)), scale })
}

impl Parts<'_, '_> {
    fn add_mesh(&mut self, bone: usize) -> Result<(), String> {
        let root = self.reader.buffers.root;
        let node = &root.nodes[self.out.bones[bone].node];
        let Some(mesh) = node.mesh else { return Ok(()) };
        for (number, primitive) in root.meshes[mesh.value()].primitives.iter().enumerate() {
            let added = self.add_primitive(bone, node.skin.map(|skin| skin.value()), primitive);
            added.map_err(|cause| format!("mesh {}, primitive {number}: {cause}", mesh.value()))?;
        }
        Ok(())
    }

    fn add_primitive(
        &mut self,
        bone: usize,
        skin: Option<usize>,
        written: &gltf_json::mesh::Primitive,
    ) -> Result<(), String> {
        let buffers = self.reader.buffers;
        self.parts.take(1)?;
        self.triangles.take(triangles_in(buffers.root, written))?;
        // Primitives may each use a little of a long accessor, so this only refuses what one alone cannot have.
        if let Some(positions) = written.attributes.get(&Valid(Semantic::Positions)) {
            Limit::new(MOST_VERTICES, "vertices").take(buffers.count(positions.value())?)?;
        }
        let Some((mut primitive, vertices)) = self.reader.at_rest(written)? else { return Ok(()) };
        let count = primitive.positions.len();
        self.vertices.take(count)?;
        check_numbers("a position", primitive.positions.iter().flat_map(Vec3::to_array))?;
        primitive.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        primitive.uvs.iter_mut().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = glam::Vec2::ZERO);

        let sets =
            if skin.is_some() { self.reader.influences(written, &vertices, MOST_PULLS / 4)? } else { Vec::new() };
        let pulls = match skin.filter(|_| !sets.is_empty()) {
            Some(skin) => {
                let joints = self.skin(skin).map_err(|cause| format!("skin {skin}: {cause}"))?;
                let of = |vertex: usize| sets.iter().flat_map(move |set| set.0[vertex].into_iter().zip(set.1[vertex]));
                if sets.iter().any(|set| set.0.len() != count) {
                    return Err("it has not as many weights as positions".to_owned());
                }
                (0..count).map(|vertex| pulls_of(of(vertex), joints)).collect::<Result<_, _>>()?
            }
            None => {
                self.joints.take(1)?;
                self.out.joints.push(Joint { bone, unbind: Affine3A::IDENTITY });
                vec![pulls_of([].into_iter(), (self.out.joints.len() - 1, 1))?; count]
            }
        };

        let mut morphs = Vec::new();
        for (target, weight) in written.targets.iter().flatten().zip(self.out.bones[bone].weights.clone()) {
            self.morphed.take(count)?;
            let read = |accessor: Option<_>| {
                let moves = accessor.map(|accessor| self.reader.morph_moves(accessor, &vertices, count)).transpose()?;
                check_numbers("a morph target", moves.iter().flatten().flat_map(Vec3::to_array))?;
                Ok::<_, String>(moves.unwrap_or_else(|| vec![Vec3::ZERO; count]))
            };
            let moves = (0..).zip(read(target.positions)?).zip(read(target.normals)?);
            let moves = moves.map(|((vertex, position), normal)| (vertex, position, normal));
            morphs.push(Morph { weight, moves: moves.filter(|it| (it.1, it.2) != (Vec3::ZERO, Vec3::ZERO)).collect() });
        }
        self.out.parts.push(RiggedPart { bone, primitive, pulls, morphs });
        Ok(())
    }

    /// Its first joint, and how many it has.
    fn skin(&mut self, index: usize) -> Result<(usize, usize), String> {
        let buffers = self.reader.buffers;
        let skin = entry(&buffers.root.skins, "skin", index)?;
        if let Some(known) = self.skins[index] {
            return Ok(known);
        }
        self.joints.take(skin.joints.len())?;
        let first = self.out.joints.len();
        for (&node, unbind) in skin.joints.iter().zip(skin.inverse_binds(buffers)?) {
            check_numbers("an inverse bind matrix", unbind.to_cols_array())?;
            self.out
                .joints
                .push(Joint { bone: *entry(&self.bones, "node", node)?, unbind: Affine3A::from_mat4(unbind) });
        }
        Ok(*self.skins[index].insert((first, skin.joints.len())))
    }
}

/// A vertex that nothing pulls follows the first joint.
fn pulls_of(written: impl Iterator<Item = (f32, f32)>, (first, count): (usize, usize)) -> Result<Pulls, String> {
    let joint = |number: usize| match number < count {
        true => Ok((first + number) as u16),
        false => Err(format!("a vertex names joint {number}, but its skin has {count}")),
    };
    let (mut pulls, mut total): (Pulls, f32) = Default::default();
    for (place, (number, weight)) in pulls.iter_mut().zip(written.filter(|it| it.1 > 0.0 && it.1 < 1.0e9)) {
        (*place, total) = ((joint(number as usize)?, weight), total + weight);
    }
    if total < 1e-9 {
        (pulls, total) = ([(0, 0.0); MOST_PULLS], 1.0);
        pulls[0] = (joint(0)?, 1.0);
    }
    pulls.sort_by(|one, other| other.1.total_cmp(&one.1));
    Ok(pulls.map(|(joint, weight)| (joint, weight / total)))
}
