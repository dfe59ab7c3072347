//! The tree of nodes, flattened.

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec4};
use serde_json::{Map, Value};

use super::{Root, buffers::Buffers, entry};
use crate::formats::mesh_file::{Description, Node, description::MOST_NODES, marks::Marks};

pub(super) fn read(buffers: &Buffers, out: &mut Description) -> Result<(), String> {
    let root = buffers.root;
    let roots = roots(root)?;
    let shown = match root.scenes.is_empty() {
        true => &roots,
        false => &entry(&root.scenes, "scene", root.scene.unwrap_or(0))?.nodes,
    };
    let mut waiting: Vec<_> = shown.iter().rev().map(|&node| (node, DAffine3::IDENTITY, Marks::default())).collect();
    let mut seen = vec![false; root.nodes.len()];
    while let Some((index, above, from_above)) = waiting.pop() {
        let mut marks = from_above.clone();
        let node = entry(&root.nodes, "node", index).map_err(|cause| format!("the scene: {cause}"))?;
        let written = node.name.as_deref().unwrap_or_default();
        let fault = |cause: String| format!("node {index} (\"{written:.80}\"): {cause}");
        let name = marks.read_name(written);
        let extras = node.extras.as_ref().and_then(|raw| serde_json::from_str::<Map<String, Value>>(raw.get()).ok());
        for (key, value) in extras.iter().flatten() {
            out.warnings.extend(marks.read_property(key, value).err().map(|cause| fault(format!("{cause:.200}"))));
        }
        if std::mem::replace(&mut seen[index], true) || marks.left_out {
            continue;
        }
        let transform = above * local(node);
        if !transform.is_finite() {
            return Err(fault("its transform is not made of finite numbers".to_owned()));
        }
        // A mesh's marks are its own, as in Godot. A group has no other use for its marks than to hand them down.
        let inherited = if node.mesh.is_none() { marks.inherited() } else { from_above };
        waiting.extend(children(node).rev().map(|child| (child, transform, inherited.clone())));

        let mesh = node.mesh.map(|mesh| mesh.value());
        mesh.iter().try_for_each(|&mesh| entry(&root.meshes, "mesh", mesh).map(drop)).map_err(fault)?;
        if mesh.is_some() || marks.is_marker() {
            let copies = instances(node, buffers, MOST_NODES - out.nodes.len()).map_err(fault)?.into_iter();
            let node = Node { name: name.chars().take(200).collect(), mesh, transform, marks };
            out.nodes.extend(copies.map(|copy| Node { transform: transform * copy, ..node.clone() }));
        }
    }
    Ok(())
}

fn children(node: &gltf_json::Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(|child| child.value())
}

/// The nodes that have no parent, if the nodes make trees.
fn roots(root: &Root) -> Result<Vec<usize>, String> {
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

fn local(node: &gltf_json::Node) -> DAffine3 {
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
    let attributes =
        node.extensions.as_ref().and_then(|it| it.others.get("EXT_mesh_gpu_instancing")?.get("attributes"));
    let accessors = ["SCALE", "ROTATION", "TRANSLATION"].map(|name| Some(attributes?.get(name)?.as_u64()? as usize));
    let count = accessors.iter().flatten().next().map_or(Ok(1), |&accessor| buffers.count(accessor))?;
    if count > room {
        return Err(format!("the file places more than the limit of {MOST_NODES} meshes"));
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
