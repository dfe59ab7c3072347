//! The tree of nodes, flattened.

use std::{collections::BTreeSet, sync::Arc};

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec4};
use serde_json::{Map, Value};

use super::{
    Root,
    buffers::Buffers,
    entry, extension,
    physics::{Geometry, Physics},
    recipes::Recipes,
};
use crate::formats::mesh_file::{Collision, Description, Node, description::MOST_NODES, marks::Marks};

/// What a node takes from those above it.
#[derive(Clone, Default)]
struct Inherited {
    transform: DAffine3,
    marks: Marks,
    /// `KHR_node_visibility` hides a whole branch.
    is_invisible: bool,
    /// The place in the output of the spawn point or trigger whose shape the meshes here are.
    marker: Option<usize>,
    /// The physics body that it is part of, and that one's name.
    body: Option<(usize, Arc<str>)>,
}

struct Walk<'a, 'root, 'file> {
    buffers: &'a Buffers<'root, 'file>,
    out: &'a mut Description<'file>,
    recipes: Recipes<'root>,
    waiting: Vec<(usize, Inherited)>,
    /// The empty triggers that got a shape from below.
    shaped: BTreeSet<usize>,
    /// The place in the output of each unmarked mesh of a body, and that body.
    body_meshes: Vec<(usize, usize)>,
    /// The bodies that say how they collide, so that their meshes are only drawn.
    described: BTreeSet<usize>,
}

/// The nodes name meshes by their numbers among the recipes.
pub(super) fn read<'a, 'file>(
    buffers: &Buffers<'a, 'file>,
    out: &mut Description<'file>,
) -> Result<Recipes<'a>, String> {
    let root = buffers.root;
    let roots = roots(root)?;
    let waiting = shown(root, &roots)?.iter().rev().map(|&node| (node, Inherited::default())).collect();
    let (shaped, body_meshes, described) = Default::default();
    let mut walk = Walk { buffers, out, recipes: Recipes::new(root, &roots), waiting, shaped, body_meshes, described };
    let mut seen = vec![false; root.nodes.len()];
    while let Some((index, above)) = walk.waiting.pop() {
        entry(&root.nodes, "node", index).map_err(|cause| format!("the scene: {cause}"))?;
        if !std::mem::replace(&mut seen[index], true) {
            walk.visit(index, above).map_err(|cause| fault(root, index, &cause))?;
        }
    }
    let Walk { out, recipes, shaped, body_meshes, described, .. } = walk;
    for (place, _) in body_meshes.into_iter().filter(|(_, body)| described.contains(body)) {
        out.nodes[place].marks.collision = Collision::None;
    }
    let mut places = 0..;
    out.nodes.retain(|_| places.next().is_some_and(|place| !shaped.contains(&place)));
    Ok(recipes)
}

/// The nodes at the top of its scene.
pub(super) fn shown<'a>(root: &'a Root, roots: &'a [usize]) -> Result<&'a [usize], String> {
    Ok(if root.scenes.is_empty() { roots } else { &entry(&root.scenes, "scene", root.scene.unwrap_or(0))?.nodes })
}

pub(super) fn fault(root: &Root, index: usize, cause: &str) -> String {
    format!("node {index} (\"{:.80}\"): {cause}", root.nodes[index].name.as_deref().unwrap_or_default())
}

impl Walk<'_, '_, '_> {
    fn warn(&mut self, index: usize, cause: &str) {
        self.out.warnings.push(fault(self.buffers.root, index, &format!("{cause:.200}")));
    }

    fn visit(&mut self, index: usize, above: Inherited) -> Result<(), String> {
        let root = self.buffers.root;
        let node = &root.nodes[index];
        let (written, mut marks) = (node.name.as_deref().unwrap_or_default(), above.marks.clone());
        let name = marks.read_name(written);
        let extras = node.extras.as_ref().and_then(|raw| serde_json::from_str::<Map<String, Value>>(raw.get()).ok());
        for (key, value) in extras.iter().flatten() {
            marks.read_json(key, value).unwrap_or_else(|cause| self.warn(index, &cause));
        }
        if marks.left_out {
            return Ok(());
        }
        let transform = above.transform * local(node);
        if !transform.is_finite() {
            return Err("its transform is not made of finite numbers".to_owned());
        }
        let is_marked = name != written || marks != above.marks;
        let name: String = name.chars().take(200).collect();
        let physics = Physics::of(node);
        let mut here = Inherited {
            transform,
            marks: marks.inherited(),
            is_invisible: above.is_invisible
                || extension(node, "KHR_node_visibility").is_some_and(|said| said["visible"] == false),
            marker: above.marker.filter(|_| !is_marked),
            body: match physics {
                Some(physics) if physics.is_body() => Some((index, name.as_str().into())),
                _ => above.body.clone(),
            },
        };
        marks.hidden |= here.is_invisible;

        let own = Node { name, mesh: self.recipes.of_node(index)?, transform, marks };
        // Joints place a mesh with a skin, and its node does not.
        let placing = if node.skin.is_some() && own.mesh.is_some() { DAffine3::IDENTITY } else { transform };
        let (first, has_carrier) = (self.out.nodes.len(), children(node).any(|child| is_carrier(root, child)));
        if own.mesh.is_some() || own.marks.is_marker() {
            for copy in instances(node, self.buffers, MOST_NODES - first)? {
                self.place(Node { transform: placing * copy, ..own.clone() }, here.marker)?;
            }
        }
        if !is_marked && own.mesh.is_some() && here.marker.is_none() {
            let body = here.body.as_ref().map_or(index, |(body, _)| *body);
            if here.body.is_some() || physics.is_some() {
                self.body_meshes.extend((first..self.out.nodes.len()).map(|place| (place, body)));
            }
        }
        if own.mesh.is_none() && own.marks.is_marker() && first < self.out.nodes.len() {
            here.marker = Some(first);
        }
        if let Some(physics) = physics {
            self.add_physics(index, physics, &own, &here)?;
        }

        // A mesh's marks are its own, as in Godot. A group has no other use for its marks than to hand them down.
        let is_group = node.mesh.is_none() && !has_carrier;
        self.waiting.extend(children(node).rev().map(|child| match is_group || is_carrier(root, child) {
            true => (child, here.clone()),
            false => (child, Inherited { marks: above.marks.clone(), marker: above.marker, ..here.clone() }),
        }));
        Ok(())
    }

    /// A mesh below a trigger is that trigger's shape, and one below a spawn point only shows where that is.
    fn place(&mut self, mut node: Node, marker: Option<usize>) -> Result<(), String> {
        if let Some(place) = marker {
            let Node { name, marks, .. } = &self.out.nodes[place];
            if marks.spawn {
                return Ok(());
            }
            (node.name, node.marks) = (name.clone(), marks.clone());
            self.shaped.insert(place);
        }
        if self.out.nodes.len() == MOST_NODES {
            return Err(too_many());
        }
        self.out.nodes.push(node);
        Ok(())
    }

    /// A shape that cannot be read is a warning, and leaves the meshes of its body solid.
    fn add_physics(&mut self, index: usize, physics: Physics, own: &Node, here: &Inherited) -> Result<(), String> {
        let (body, name) = here.body.as_ref().map_or((index, &own.name[..]), |(body, name)| (*body, name));
        if physics.is_compound_trigger() {
            self.described.insert(body);
        }
        for role in ["collider", "trigger"] {
            match physics.geometry(role, own.transform, self.buffers, &mut self.recipes) {
                Ok(Some(Geometry { mesh, collision, transform })) if !own.marks.is_marker() || own.mesh.is_none() => {
                    let collision = if own.marks.collision == Collision::None { Collision::None } else { collision };
                    // An area that is marked as water is water.
                    let fills = own.marks.fills();
                    let marks =
                        Marks { collision, hidden: true, trigger: role == "trigger" && !fills, ..own.marks.clone() };
                    let shape = Node { name: name.to_owned(), mesh: Some(mesh), transform, marks };
                    let room = MOST_NODES - self.out.nodes.len();
                    for copy in instances(&self.buffers.root.nodes[index], self.buffers, room)? {
                        self.place(Node { transform: transform * copy, ..shape.clone() }, here.marker)?;
                    }
                    self.described.insert(body);
                }
                Ok(_) => {}
                Err(cause) => self.warn(index, &format!("its {role} is left out: {cause}")),
            }
        }
        Ok(())
    }
}

/// gltfpack moves each mesh to a nameless child of its node, whose transform undoes the quantisation.
fn is_carrier(root: &Root, node: usize) -> bool {
    let generator = root.asset.as_ref().and_then(|asset| asset.generator.as_deref()).unwrap_or_default();
    let node = &root.nodes[node];
    generator.starts_with("gltfpack") && node.mesh.is_some() && node.name.is_none() && node.children.is_none()
}

fn too_many() -> String {
    format!("the file places more than the limit of {MOST_NODES} meshes")
}

pub(super) fn children(node: &gltf_json::Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(|child| child.value())
}

/// The nodes that have no parent, if the nodes make trees.
pub(super) fn roots(root: &Root) -> Result<Vec<usize>, String> {
    let mut parents = vec![None; root.nodes.len()];
    for (index, node) in root.nodes.iter().enumerate() {
        for child in children(node) {
            entry(&root.nodes, "node", child).map_err(|cause| format!("node {index}: {cause}"))?;
            if let Some(other) = parents[child].replace(index) {
                return Err(format!(
                    "node {child} is a child of {other} and of {index}: nodes make a loop, not a tree"
                ));
            }
        }
    }
    let roots: Vec<usize> = (0..parents.len()).filter(|&node| parents[node].is_none()).collect();
    let mut waiting = roots.clone();
    while let Some(node) = waiting.pop() {
        parents[node] = None;
        waiting.extend(children(&root.nodes[node]));
    }
    match parents.iter().position(Option::is_some) {
        Some(node) => Err(format!("node {node} is in or below a loop of nodes, each its own ancestor")),
        None => Ok(roots),
    }
}

pub(super) fn local(node: &gltf_json::Node) -> DAffine3 {
    if let Some(matrix) = node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from)));
    }
    let vector = |given: Option<[f32; 3]>, usual| given.map_or(usual, |given| DVec3::from(given.map(f64::from)));
    let rotation = node.rotation.map_or(Vec4::W, |rotation| rotation.0.into());
    placing(vector(node.scale, DVec3::ONE), rotation, vector(node.translation, DVec3::ZERO))
}

fn placing(scale: DVec3, rotation: Vec4, translation: DVec3) -> DAffine3 {
    let rotation = rotation.as_dvec4().try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}

/// Where the copies of a node's mesh are, in the node's space. Without `EXT_mesh_gpu_instancing` there is one.
fn instances(node: &gltf_json::Node, buffers: &Buffers, room: usize) -> Result<Vec<DAffine3>, String> {
    let attributes = extension(node, "EXT_mesh_gpu_instancing").and_then(|said| said.get("attributes"));
    let accessors = ["SCALE", "ROTATION", "TRANSLATION"].map(|name| Some(attributes?.get(name)?.as_u64()? as usize));
    let count = accessors.iter().flatten().next().map_or(Ok(1), |&accessor| buffers.count(accessor))?;
    if count > room {
        return Err(too_many());
    }
    let read = |which: usize, usual: Vec4| match accessors[which] {
        Some(accessor) => buffers.vectors((accessor, 3), 0..count, |vector| vector),
        None => Ok(vec![usual; count]),
    };
    let (scales, rotations, places) = (read(0, Vec4::ONE)?, read(1, Vec4::W)?, read(2, Vec4::ZERO)?);
    if !scales.iter().chain(&places).all(|vector| vector.is_finite()) {
        return Err("an instance's transform is not made of finite numbers".to_owned());
    }
    let copy = |n: usize| placing(scales[n].truncate().as_dvec3(), rotations[n], places[n].truncate().as_dvec3());
    Ok((0..count).map(copy).collect())
}
