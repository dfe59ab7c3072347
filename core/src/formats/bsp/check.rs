//! What no single record shows: cycles in the tree, and ranges that overlap to make a small file endless work.

use super::{Bsp, BspError, FINEST_PATCH_TOLERANCE, lumps::*};

/// The deepest tree among OpenArena's maps has 74 levels.
const MAX_TREE_DEPTH: usize = 1024;

pub(super) fn tree(map: &Bsp) -> Result<(), BspError> {
    let mut reached = vec![false; map.nodes.len()];
    let mut waiting = if map.nodes.is_empty() { vec![] } else { vec![(0, 1)] };
    while let Some((node, depth)) = waiting.pop() {
        if std::mem::replace(&mut reached[node], true) {
            return Err(NODES.error(format!("record {node} is reached twice, so the nodes are not a tree")));
        }
        if depth > MAX_TREE_DEPTH {
            return Err(NODES.error(format!("the tree is deeper than the limit of {MAX_TREE_DEPTH}")));
        }
        let children = map.nodes[node].children.into_iter().filter_map(|child| usize::try_from(child).ok());
        waiting.extend(children.map(|child| (child, depth + 1)));
    }
    Ok(())
}

pub(super) fn totals(map: &Bsp) -> Result<(), BspError> {
    at_most(LEAVES, "faces and brushes", 1 << 24, map.leaves.iter().map(|leaf| leaf.faces.len() + leaf.brushes.len()))?;
    // Each brush and face belongs to one model. Twice allows for a world model that lists them all.
    at_most(MODELS, "brushes", 2 * map.brushes.len(), map.models.iter().map(|model| model.brushes.len()))?;
    at_most(MODELS, "faces", 2 * map.faces.len(), map.models.iter().map(|model| model.faces.len()))?;

    // Counted through the models, as their users will meet them.
    let sides =
        || map.models.iter().flat_map(|model| &map.brushes[model.brushes.clone()]).map(|brush| brush.sides.len());
    at_most(BRUSHES, "sides", 1 << 22, sides())?;
    // Finding a brush's corners cuts each side by all the others.
    at_most(BRUSHES, "pairs of sides", 1 << 26, sides().map(|count| count * count))?;
    let faces = || map.models.iter().flat_map(|model| &map.faces[model.faces.clone()]);
    at_most(FACES, "vertices", 1 << 22, faces().map(|face| face.vertices.len()))?;
    at_most(FACES, "indices", 1 << 24, map.faces.iter().map(|face| face.indices.len()))?;
    let curve_vertices =
        faces().filter_map(|face| map.patch(face)).map(|patch| patch.vertex_count(FINEST_PATCH_TOLERANCE));
    at_most(FACES, "vertices on curves", 1 << 21, curve_vertices)?;

    for (number, face) in map.faces.iter().enumerate() {
        let count = face.vertices.len();
        if let Some(&index) = map.indices[face.indices.clone()].iter().find(|&&index| index as usize >= count) {
            return Err(FACES.error(format!("record {number}: uses vertex {} of its {count}", index as i32)));
        }
    }
    Ok(())
}

fn at_most(lump: Lump, what: &str, limit: usize, mut counts: impl Iterator<Item = usize>) -> Result<(), BspError> {
    let left = counts.try_fold(limit, usize::checked_sub);
    left.map(drop).ok_or_else(|| lump.error(format!("its records add up to more than the limit of {limit} {what}")))
}
