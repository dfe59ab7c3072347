//! A map's brushes, curves and tree, as a level's.

use std::sync::Arc;

use super::{
    Geometry, LevelError, Parts, crowding,
    facets::facets,
    materials,
    parts::collider_of,
    spawns,
    tree::{Leaf, Node, Tree},
};
use crate::{
    collision::{Collider, Convex, Layers, Plane, SolidId, StaticSolid, SurfaceFlags},
    formats::{Bsp, bsp, patch::CURVE_TOLERANCE},
};

/// Quake III's content bits, and the layers they put a solid on.
const CONTENTS: [(u32, Layers); 7] = [
    (0x1, Layers::SOLID),
    (0x8, Layers::LAVA),
    (0x10, Layers::SLIME),
    (0x20, Layers::WATER),
    (0x40, Layers::FOG),
    (0x201_0000, Layers::PLAYER_CLIP),
    (0x4000_0000, Layers::TRIGGER),
];

pub(super) fn parts(map: Bsp) -> Result<Parts, LevelError> {
    let mut shapeless = 0;
    let mut solids = solids_of(&map, &map.models[0], &mut shapeless);
    solids.retain(|solid| solid.layers != Layers::NONE);
    let mut models = vec![Arc::new(Collider::new([]))];
    models.extend(map.models[1..].iter().map(|model| Arc::new(collider_of(solids_of(&map, model, &mut shapeless)))));

    let mut placed: Vec<_> = solids.iter().map(|solid| solid.convex.bounds()).collect();
    for entity in map.entities.iter().filter(|entity| spawns::is_present(entity)) {
        if let Some(model) = entity.brush_model().and_then(|model| models.get(model)) {
            let origin = entity.origin();
            placed.extend(model.solid_pieces(Layers::SOLID).map(|(piece, _)| piece.bounds().shifted(origin)));
        }
    }
    crowding::check(placed)?;

    let mut warnings = map.warnings.clone();
    if shapeless > 0 {
        warnings.push(format!("brushes lump: {shapeless} brushes enclose nothing, and are left out"));
    }
    let (tree, spawns) = (tree_of(&map), spawns::of_map(&map.entities));
    let geometry = Geometry::Map(Box::new(map));
    Ok(Parts { geometry, solids, meshes: Vec::new(), tree, models, spawns, volumes: Vec::new(), warnings })
}

/// The model's brushes in order, then its curves. It counts the brushes that are `shapeless`.
fn solids_of(map: &Bsp, model: &bsp::Model, shapeless: &mut usize) -> Vec<StaticSolid> {
    let layers_of = |shader: usize| {
        let held = CONTENTS.iter().filter(|(bits, _)| map.shaders[shader].contents & bits != 0);
        held.fold(Layers::NONE, |layers, (_, layer)| layers | *layer)
    };
    let mut solids = Vec::new();
    for index in model.brushes.clone() {
        let brush = &map.brushes[index];
        let (id, layers) = (SolidId::Brush(index as u32), layers_of(brush.shader));
        let material = |side: usize| materials::of_shader(map.sides[brush.sides.start + side].shader);
        match Convex::from_stored_planes(&planes_of(map, brush)) {
            Some(convex) => solids.push(StaticSolid { id, layers, convex: convex.with_face_materials(material) }),
            None => *shapeless += 1,
        }
    }
    for index in model.faces.clone() {
        let face = &map.faces[index];
        let (id, layers) = (SolidId::Curve(index as u32), layers_of(face.shader));
        if let Some(patch) = map.patch(face).filter(|_| layers != Layers::NONE) {
            let facets = facets(&patch.tessellate(CURVE_TOLERANCE)).into_iter();
            let (surface, material) =
                (SurfaceFlags(map.shaders[face.shader].surface_flags), materials::of_shader(face.shader));
            let facets = facets.map(|facet| facet.with_surface(surface).with_material(material));
            solids.extend(facets.map(|convex| StaticSolid { id, layers, convex }));
        }
    }
    solids
}

pub(crate) fn planes_of(map: &Bsp, brush: &bsp::Brush) -> Vec<Plane> {
    let plane = |side: &bsp::Side| {
        let bsp::Plane { normal, distance } = map.planes[side.plane];
        Plane { normal, distance, surface: SurfaceFlags(map.shaders[side.shader].surface_flags) }
    };
    map.sides[brush.sides.clone()].iter().map(plane).collect()
}

fn tree_of(map: &Bsp) -> Tree {
    let node = |node: &bsp::Node| {
        let bsp::Plane { normal, distance } = map.planes[node.plane];
        Node { plane: Plane::new(normal, distance), children: node.children }
    };
    let leaves = map.leaves.iter().map(|leaf| Leaf { cluster: leaf.cluster, bounds: leaf.bounds });
    Tree { nodes: map.nodes.iter().map(node).collect(), leaves: leaves.collect() }
}
