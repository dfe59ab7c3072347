//! What a level looks like: triangles, their materials' names, and light.

mod bake;
mod editor;
mod light_grid;
mod lightmaps;
mod map;
mod props;
mod solids;

use std::{collections::BTreeMap, ops::Range};

use glam::{Vec3, Vec4};

use light_grid::LightGrid;

use super::Instance;
use crate::{
    formats::{GameFiles, Image, Vertex, colour_bytes},
    level::{Geometry, Level, LevelSource},
    math::Bounds,
};

#[derive(Debug, Default)]
pub(crate) struct Scenery {
    /// Colours and lightmap coordinates are ready to draw with.
    pub vertices: Vec<Vertex>,
    /// Three a triangle, anticlockwise from the front.
    pub indices: Vec<u32>,
    pub surfaces: Vec<Surface>,
    /// The surfaces of each brush model. Model 0 is the world.
    pub models: Vec<Range<usize>>,
    /// The surfaces that copies share, each in its mesh's own space. Their materials and light are the copies'.
    pub shared: Vec<Surface>,
    /// The copies in each brush model. May be empty.
    pub copies: Vec<Vec<MeshCopy>>,
    /// Each visibility cluster's surfaces. When empty, the whole world may be seen from everywhere.
    pub clusters: BTreeMap<u32, Vec<u32>>,
    /// Each is the name of a script or an image, or empty for plain white.
    pub materials: Vec<String>,
    pub lightmaps: Vec<Image>,
    pub light_grid: LightGrid,
    pub fogs: Vec<FogVolume>,
    /// Generated images by name, which win over a game's files.
    pub images: BTreeMap<String, Image>,
    /// Generated shader scripts, which win over a game's own.
    pub scripts: String,
    /// The sky material to show wherever nothing else is, for levels that have no sky surfaces to close them.
    pub open_sky: Option<usize>,
    pub warnings: Vec<String>,
}

/// Triangles that share a material and are culled together.
#[derive(Clone, Debug)]
pub(crate) struct Surface {
    pub material: usize,
    pub lighting: Lighting,
    pub fog: Option<usize>,
    pub vertices: Range<usize>,
    pub indices: Range<usize>,
    pub bounds: Bounds,
    /// If it is flat: its normal, and minus its distance from the origin.
    pub plane: Option<Vec4>,
    /// Its levels of detail, finest first.
    pub lods: Vec<Lod>,
}

/// A shared surface in a place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MeshCopy {
    /// An index into the scenery's shared surfaces.
    pub surface: u32,
    pub material: u32,
    pub bounds: Bounds,
    pub instance: Instance,
}

impl Surface {
    /// The indices of its coarsest triangles that are within an error.
    pub fn within(&self, error: impl Fn() -> f32) -> Range<usize> {
        self.lods.iter().rfind(|it| it.error < error()).map_or(&self.indices, |it| &it.indices).clone()
    }
}

/// A level of detail: fewer triangles over a surface's own vertices.
#[derive(Clone, Debug)]
pub(crate) struct Lod {
    /// Metres by which it differs from the full surface.
    pub error: f32,
    pub indices: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lighting {
    /// One of the scenery's lightmaps.
    Lightmap(usize),
    Vertex,
    /// At full brightness.
    Unlit,
}

#[derive(Clone, Debug)]
pub(crate) struct FogVolume {
    /// Its script holds the colour and thickness.
    pub material: usize,
    pub bounds: Bounds,
    /// Its side open to the air: the outward normal, and minus its distance from the origin.
    pub top: Option<Vec4>,
}

impl Scenery {
    /// `name` is the map's, if the level is one.
    pub fn of(level: &Level, name: &str, files: &GameFiles) -> Self {
        match (level.geometry(), level.source()) {
            (_, LevelSource::Editor(_)) => Self::of_editor_map(level, files, true).unwrap_or_default(),
            (Geometry::Map(map), _) => Self::of_map(map, name, files).with_props(map, None, files),
            (Geometry::Solids(polygons), LevelSource::Solids(blueprint)) => Self::of_solids(level, polygons, blueprint),
            (Geometry::Solids(_), LevelSource::Map(_)) => Self::default(),
        }
    }

    pub fn fog_at(&self, bounds: Bounds) -> Option<usize> {
        self.fogs.iter().position(|fog| fog.bounds.touches(bounds))
    }

    /// Adds a surface, whose triangles count from its own first vertex.
    fn add_surface(
        &mut self,
        (material, lighting, fog): (usize, Lighting, Option<usize>),
        vertices: impl IntoIterator<Item = Vertex>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) {
        let (first_vertex, first_index) = (self.vertices.len(), self.indices.len());
        self.vertices.extend(vertices);
        self.indices.extend(triangles.into_iter().flatten().map(|index| index + first_vertex as u32));
        let (vertices, indices) = (first_vertex..self.vertices.len(), first_index..self.indices.len());
        let bounds = Bounds::of(self.vertices[vertices.clone()].iter().map(|vertex| vertex.position));
        let plane = self.common_plane(indices.clone());
        self.surfaces.push(Surface { material, lighting, fog, vertices, indices, bounds, plane, lods: Vec::new() });
    }

    /// The index of a material, which is added if it is new.
    fn material_index(&mut self, name: &str) -> usize {
        self.materials.iter().position(|known| known == name).unwrap_or_else(|| {
            self.materials.push(name.to_owned());
            self.materials.len() - 1
        })
    }

    fn common_plane(&self, indices: Range<usize>) -> Option<Vec4> {
        let corners = |triangle: &[u32; 3]| triangle.map(|index| self.vertices[index as usize].position);
        let mut planes = self.indices[indices].as_chunks().0.iter().map(corners).filter_map(|[a, b, c]| {
            let normal: Vec3 = (b - a).cross(c - a).try_normalize()?;
            Some((normal, a))
        });
        let (normal, point) = planes.next()?;
        let flat =
            planes.all(|(other, corner)| other.dot(normal) > 0.999_999 && normal.dot(corner - point).abs() < 0.01);
        flat.then(|| normal.extend(-normal.dot(point)))
    }
}

/// Stored light is a quarter as bright as it is drawn. What would pass white keeps its hue.
fn brightened([red, green, blue]: [u8; 3]) -> [u8; 3] {
    let most = u32::from(red.max(green).max(blue));
    [red, green, blue].map(|channel| if most < 64 { channel * 4 } else { (u32::from(channel) * 255 / most) as u8 })
}

fn bytes(colour: Vec3) -> [u8; 4] {
    colour_bytes(colour.extend(1.0))
}

pub(super) fn on_all_cores<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync + Send) -> Vec<R> {
    #[cfg(feature = "threads")]
    use rayon::prelude::*;

    #[cfg(feature = "threads")]
    let each = items.par_iter().with_max_len(16);
    #[cfg(not(feature = "threads"))]
    let each = items.iter();
    each.map(work).collect()
}
