//! What no single record shows: cycles in the tree, and sharing that makes a small file endless work.

use super::{Bsp, BspError, Face, Leaf, Model, lumps::*};
use crate::formats::patch::CURVE_TOLERANCE;

/// The deepest tree among OpenArena's maps has 74 levels.
const MAX_TREE_DEPTH: usize = 1024;
/// The most faces that all leaves may list together.
const MAX_LISTED: usize = 1 << 24;
/// Finding a brush's corners cuts each side by all the others.
const MAX_SIDE_PAIRS: usize = 1 << 26;
/// Each vertex of a tessellated curve makes up to two solids.
const MAX_CURVE_VERTICES: usize = 1 << 19;

pub(super) fn tree(map: &Bsp) -> Result<(), BspError> {
    let (mut reached, mut leaves) = (vec![false; map.nodes.len()], Vec::new());
    let mut waiting = if map.nodes.is_empty() { vec![] } else { vec![(0, 1)] };
    while let Some((node, depth)) = waiting.pop() {
        if std::mem::replace(&mut reached[node], true) {
            return Err(NODES.error(format!("record {node} is reached twice, so the nodes are not a tree")));
        }
        if depth > MAX_TREE_DEPTH {
            return Err(NODES.error(format!("the tree is deeper than the limit of {MAX_TREE_DEPTH}")));
        }
        for child in map.nodes[node].children {
            match usize::try_from(child) {
                Ok(child) => waiting.push((child, depth + 1)),
                Err(_) => leaves.push(&map.leaves[!child as usize]),
            }
        }
    }
    // Leaves may be shared, and are then met once for each parent.
    let listed = |leaf: &Leaf| leaf.faces.len();
    at_most(LEAVES, "faces", MAX_LISTED, map.leaves.iter().map(listed))?;
    at_most(NODES, "faces", MAX_LISTED, leaves.into_iter().map(listed))
}

/// What records share is counted each time that it is used, since it is built, drawn or tested each time.
pub(super) fn totals(map: &Bsp) -> Result<(), BspError> {
    let models = placed_models(map);
    at_most(MODELS, "brushes", BRUSHES.limit(), models.iter().map(|model| model.brushes.len()))?;
    at_most(MODELS, "faces", FACES.limit(), models.iter().map(|model| model.faces.len()))?;

    let sides = models.iter().flat_map(|model| &map.brushes[model.brushes.clone()]).map(|brush| brush.sides.len());
    at_most(BRUSHES, "sides", SIDES.limit(), sides.clone())?;
    at_most(BRUSHES, "pairs of sides", MAX_SIDE_PAIRS, sides.map(|count| count * count))?;

    let placed: Vec<&Face> = models.iter().flat_map(|model| &map.faces[model.faces.clone()]).collect();
    for faces in [&map.faces.iter().collect(), &placed] {
        at_most(FACES, "vertices", VERTICES.limit(), faces.iter().map(|face| face.vertices.len()))?;
        at_most(FACES, "indices", INDICES.limit(), faces.iter().map(|face| face.indices.len()))?;
    }
    let curves = placed.iter().filter_map(|face| map.patch(face));
    at_most(FACES, "vertices on curves", MAX_CURVE_VERTICES, curves.map(|patch| patch.vertex_count(CURVE_TOLERANCE)))
}

/// Call it after [`totals`], which bounds the work.
pub(super) fn indices(map: &Bsp) -> Result<(), BspError> {
    for (number, face) in map.faces.iter().enumerate() {
        let count = face.vertices.len();
        if let Some(&index) = map.indices[face.indices.clone()].iter().find(|&&index| index as usize >= count) {
            return Err(FACES.error(format!("record {number}: uses vertex {} of its {count}", index as i32)));
        }
    }
    Ok(())
}

/// Each model once, and again for each further entity that uses it.
fn placed_models(map: &Bsp) -> Vec<&Model> {
    let mut uses = vec![0; map.models.len()];
    for model in map.entities.iter().filter_map(|entity| entity.brush_model()).filter(|&model| model > 0) {
        uses.get_mut(model).into_iter().for_each(|uses| *uses += 1);
    }
    map.models.iter().zip(uses).flat_map(|(model, uses)| std::iter::repeat_n(model, usize::max(uses, 1))).collect()
}

fn at_most(lump: Lump, what: &str, limit: usize, mut counts: impl Iterator<Item = usize>) -> Result<(), BspError> {
    let left = counts.try_fold(limit, usize::checked_sub);
    left.map(drop).ok_or_else(|| lump.error(format!("as used, it adds up to more than the limit of {limit} {what}")))
}
