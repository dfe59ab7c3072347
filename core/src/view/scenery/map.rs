//! The scenery of a Quake III map.

use std::collections::BTreeMap;

use super::{FogVolume, LightGrid, Lighting, Scenery, brightened, lightmaps};
use crate::{
    collision::SurfaceFlags,
    formats::{
        Bsp, GameFiles, Vertex,
        bsp::{Face, Fog},
        patch::CURVE_TOLERANCE,
    },
    math::Bounds,
};

const VERTEX_LIT: i32 = -3;

impl Scenery {
    /// `name` finds the lightmaps that the map's compiler wrote as image files beside it.
    pub(super) fn of_map(map: &Bsp, name: &str, files: &GameFiles) -> Self {
        let mut scenery = Self::default();
        let tiles;
        (scenery.lightmaps, tiles) = lightmaps::pack(map, name, files, &mut scenery.warnings);
        let never_lit = tiles.is_empty() && map.vertices.iter().all(|vertex| vertex.colour[..3] == [0; 3]);
        let light_grid = LightGrid::of_map(map);
        let lacks = [
            (map.visibility.is_none(), "the map has no visibility data, so all of it is drawn from everywhere"),
            (never_lit, "the map has no lightmaps or vertex light, so it is drawn at full brightness"),
            (light_grid.is_none(), "the map has no light grid that fits it, so figures are lit evenly"),
        ];
        scenery.warnings.extend(lacks.into_iter().filter(|(lacks, _)| *lacks).map(|(_, warning)| warning.to_owned()));
        scenery.light_grid = light_grid.unwrap_or_default();
        let mut materials = BTreeMap::new();
        let mut surface_of_face = vec![None; map.faces.len()];
        for model in &map.models {
            let first = scenery.surfaces.len();
            for (number, face) in model.faces.clone().map(|number| (number, &map.faces[number])) {
                let shader = &map.shaders[face.shader];
                if face.vertices.is_empty() || SurfaceFlags(shader.surface_flags).has(SurfaceFlags::HIDDEN) {
                    continue;
                }
                if scenery.models.is_empty() {
                    surface_of_face[number] = Some(scenery.surfaces.len() as u32);
                }
                let material = scenery.material(&shader.name, &mut materials);
                scenery.add_face(map, face, material, tiles.get(&face.lightmap), never_lit);
            }
            scenery.models.push(first..scenery.surfaces.len());
        }
        for fog in &map.fogs {
            // A compiler takes the `fog` key of a Quake map, a density and a colour, for the name of a script.
            let name = if fog.shader_name.contains(char::is_alphabetic) { &fog.shader_name } else { "" };
            let material = scenery.material(name, &mut materials);
            scenery.fogs.push(fog_volume(map, fog, material));
        }
        let leaves = if map.visibility.is_some() { &map.leaves[..] } else { &[] };
        for (cluster, leaf) in leaves.iter().filter_map(|leaf| Some((leaf.cluster?, leaf))) {
            let surfaces = map.leaf_faces[leaf.faces.clone()].iter().filter_map(|&face| surface_of_face[face as usize]);
            scenery.clusters.entry(cluster).or_default().extend(surfaces);
        }
        scenery
    }

    /// Materials are numbered as they are first met, which is also the order in which the game draws blended ones.
    fn material<'a>(&mut self, name: &'a str, numbers: &mut BTreeMap<&'a str, usize>) -> usize {
        *numbers.entry(name).or_insert_with(|| {
            self.materials.push(name.to_owned());
            self.materials.len() - 1
        })
    }

    fn add_face(&mut self, map: &Bsp, face: &Face, material: usize, tile: Option<&lightmaps::Tile>, never_lit: bool) {
        let lighting = match tile {
            Some(tile) => Lighting::Lightmap(tile.page),
            None if face.lightmap >= 0 || face.lightmap == VERTEX_LIT => Lighting::Vertex,
            None => Lighting::Unlit,
        };
        let ready = |vertex: &Vertex| {
            let [red, green, blue, alpha] = vertex.colour;
            let [red, green, blue] = if never_lit { [255; 3] } else { brightened([red, green, blue]) };
            let lightmap_uv = tile.map_or(vertex.lightmap_uv, |tile| tile.place(vertex.lightmap_uv));
            Vertex { colour: [red, green, blue, alpha], lightmap_uv, ..*vertex }
        };
        let look = (material, lighting, face.fog);
        match map.patch(face).map(|patch| patch.tessellate(CURVE_TOLERANCE)) {
            Some(curve) => self.add_surface(look, curve.vertices.iter().map(ready), curve.triangles()),
            None => self.add_surface(look, map.vertices[face.vertices.clone()].iter().map(ready), map.triangles(face)),
        }
    }
}

fn fog_volume(map: &Bsp, fog: &Fog, material: usize) -> FogVolume {
    let mut bounds = Bounds { min: glam::Vec3::MIN, max: glam::Vec3::MAX };
    for side in fog.brush.iter().flat_map(|&brush| &map.sides[map.brushes[brush].sides.clone()]) {
        let plane = map.planes[side.plane];
        for axis in 0..3 {
            if plane.normal[axis] == 1.0 {
                bounds.max[axis] = plane.distance;
            } else if plane.normal[axis] == -1.0 {
                bounds.min[axis] = -plane.distance;
            }
        }
    }
    let top = fog.open_side.map(|side| map.planes[map.sides[side].plane]);
    FogVolume { material, bounds, top: top.map(|plane| plane.normal.extend(-plane.distance)) }
}
