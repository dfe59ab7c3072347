//! The scenery of meshes. They are lit at their vertices, but in a large level copies share those, and each is lit as a whole.

mod appearances;
mod painter;
mod patches;

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3A, Vec3};

use self::{
    appearances::{Appearance, Appearances, Texture},
    painter::{Job, MOST_SURFACES, Painter},
    patches::{Patch, Terrain},
};
use super::{
    noise::{bumps, ramp},
    on_all_cores,
    paints::Paint,
};
use crate::{
    collision::{Layers, SurfaceFlags},
    formats::{
        Vertex,
        mesh_file::{Description, Detail, Primitive},
    },
    level::{Blueprint, Form, Level, Solid, hills},
    math::Bounds,
    view::scenery::{MeshCopy, Scenery, bake::Baker},
};

/// Bounds work that may add no vertices: a terrain sample counts as 1, and a node of a file as 16.
const MOST_WORK: usize = 1 << 28;
/// A level with fewer triangles gets no levels of detail.
const FEW_TRIANGLES: usize = 100_000;

/// A file, and the patches of those of its primitives that have been drawn.
struct Opened<'a> {
    description: Description<'a>,
    textures: Vec<Option<Texture>>,
    /// For each mesh whose copies are instanced, the box round it.
    shared: Vec<Option<Bounds>>,
    /// By mesh, primitive, and whether their texture coordinates are boxed.
    patches: BTreeMap<(usize, usize, bool), Vec<Patch>>,
}

pub(super) struct Meshes<'a> {
    level: &'a Level,
    files: BTreeMap<&'a str, Opened<'a>>,
    /// By the hash of a shape: how often the level places it.
    uses: BTreeMap<u64, usize>,
    /// The patches of the sheets and terrain that are instanced, by that hash and whether they have natural colours.
    shared: BTreeMap<(u64, bool), Vec<Patch>>,
    appearances: Appearances,
    painter: Painter<'a>,
    work: usize,
}

impl<'a> Meshes<'a> {
    pub fn new(level: &'a Level, blueprint: &Blueprint, baker: &'a Baker<'a>) -> Self {
        let triangles = level.solids().meshes().iter().map(|mesh| mesh.placed.mesh().triangle_count());
        let (painter, mut uses) = (Painter::new(baker, triangles.fold(0, usize::saturating_add)), BTreeMap::new());
        for solid in blueprint.groups().flatten().filter(|solid| solid.shape.is_mesh()) {
            *uses.entry(solid.shape.hash()).or_default() += solid.copies as usize;
        }
        let (files, shared) = Default::default();
        Self { level, files, uses, shared, appearances: Appearances::new(), painter, work: 0 }
    }

    /// The copies that were added since the last call, lit.
    pub fn finish_model(&mut self, rest_position: Vec3) -> Vec<MeshCopy> {
        self.painter.finish_model(rest_position)
    }

    /// The built-in materials that have been used.
    pub fn paints(&self) -> impl Iterator<Item = &'static Paint> {
        self.appearances.paints()
    }

    /// Adds the surfaces of a solid, if it is a mesh. A mover is lit at its `rest_position`.
    pub fn add(&mut self, scenery: &mut Scenery, solid: &'a Solid, rest_position: Vec3) {
        let is_hidden = solid.surface().has(SurfaceFlags::HIDDEN);
        let file = solid.shape.file().and_then(|path| self.level.library().files.get(path));
        match (&solid.shape, file) {
            _ if self.painter.is_full(scenery) => {}
            _ if self.work > MOST_WORK => {
                scenery.warnings.push("files are placed too often; the rest are not drawn".into())
            }
            (Form::File(path), Some(file)) => {
                if !self.files.contains_key(path.as_str()) {
                    // It was read once already, for its shape.
                    let description = file.describe(Detail::Looks).unwrap_or_default();
                    let uses = self.uses[&solid.shape.hash()];
                    self.painter.triangles =
                        self.painter.triangles.max(description.triangles_placed().saturating_mul(uses));
                    let shared = repeated(&description, uses, self.painter.shares(scenery, false));
                    let textures = self.appearances.textures(scenery, path, &description);
                    self.files.insert(path, Opened { description, textures, shared, patches: BTreeMap::new() });
                }
                self.add_file(scenery, solid, path, rest_position);
            }
            _ if is_hidden => {}
            (Form::Mesh { vertices, triangles }, _) => {
                self.add_sheet(scenery, solid, (vertices, triangles), rest_position)
            }
            (&Form::Heightmap { size, .. }, Some(file)) => {
                let terrain = || file.heights().ok().map(|heights| Terrain::new(heights, size));
                self.add_terrain(scenery, solid, terrain, rest_position)
            }
            (&Form::Hills { size, cells, seed, clearing }, _) => {
                let terrain = || Some(Terrain::new(hills::heights(size, cells, seed, clearing), size));
                self.add_terrain(scenery, solid, terrain, rest_position)
            }
            _ => {}
        }
    }

    fn add_file(&mut self, scenery: &mut Scenery, solid: &Solid, path: &str, rest_position: Vec3) {
        let Some(Opened { description, textures, shared, patches }) = self.files.get_mut(path) else { return };
        self.work += 16 * description.nodes.len();
        let (mut parts, mut appearances) = (Vec::new(), BTreeMap::new());
        for node in description.nodes.iter().filter(|node| node.marks.is_drawn()) {
            let layers = node.marks.layers.unwrap_or(solid.layers);
            let Some(mesh) = node.mesh.filter(|_| crate::formats::marks::are_seen(layers)) else {
                continue;
            };
            for (number, primitive) in description.meshes[mesh].iter().enumerate().take(MOST_SURFACES - parts.len()) {
                let appearance =
                    *appearances.entry((mesh, number, layers.bits())).or_insert_with(|| match primitive.material {
                        Some(material)
                            if primitive.colours.is_empty() || description.materials[material].colour.is_some() =>
                        {
                            let see_through = primitive.colours.iter().any(|colour| colour[3] < 255);
                            self.appearances.of_file_material(
                                scenery,
                                &description.materials[material],
                                textures,
                                see_through,
                            )
                        }
                        _ => self.appearances.of_solid(scenery, solid, layers, !primitive.colours.is_empty()),
                    });
                parts.push(((mesh, number, appearance.tile.is_some()), node.transform.as_affine3a(), appearance));
            }
        }
        let mut fresh: Vec<_> = parts.iter().map(|part| part.0).filter(|key| !patches.contains_key(key)).collect();
        fresh.sort_unstable();
        fresh.dedup();
        let simplify = self.painter.triangles > FEW_TRIANGLES;
        let mut cut = on_all_cores(&fresh, |&(mesh, number, boxed)| {
            patches::of_primitive(&description.meshes[mesh][number], boxed, simplify || shared[mesh].is_some())
        });
        for (&(mesh, ..), patches) in fresh.iter().zip(&mut cut) {
            shared[mesh].into_iter().for_each(|whole| scenery.share(patches, whole));
        }
        patches.extend(fresh.into_iter().zip(cut));

        let patches = &*patches;
        let jobs = placings(solid, solid.linear()).flat_map(|placing| {
            parts.iter().flat_map(move |&(key, own, appearance)| {
                patches[&key].iter().map(move |patch| Job {
                    patch,
                    transform: placing * own,
                    appearance,
                    is_terrain: false,
                })
            })
        });
        self.painter.paint(scenery, jobs, rest_position);
    }

    /// Its triangles may be wound either way, so each side of a small one gets light of its own.
    fn add_sheet(
        &mut self,
        scenery: &mut Scenery,
        solid: &Solid,
        (vertices, triangles): (&[Vec3], &[[u32; 3]]),
        rest_position: Vec3,
    ) {
        let is_small = triangles.len() <= FEW_TRIANGLES / 4;
        let appearance = self.appearances.named(
            scenery,
            super::paints::name_for(&solid.material, solid.layers),
            solid.colour,
            !is_small,
        );
        let fronts = || triangles.iter().copied();
        let backs = || triangles.iter().filter(|_| is_small).map(|&[a, b, c]| [a, c, b]);
        let cut = |triangles: Vec<[u32; 3]>, simplify: bool| {
            let primitive = Primitive { positions: vertices.to_vec(), triangles, ..Primitive::default() };
            patches::of_primitive(&primitive, true, simplify)
        };
        let hash = solid.shape.hash();
        let patches = if self.uses[&hash] > 1 && self.painter.shares(scenery, false) {
            // Simplified together, the two sides would take each other's normals.
            let sides =
                || [fronts().collect(), backs().collect()].into_iter().flat_map(|side| cut(side, true)).collect();
            &*self.shared.entry((hash, false)).or_insert_with(|| shared(scenery, sides()))
        } else {
            &cut(fronts().chain(backs()).collect(), !is_small)
        };
        self.painter.paint(scenery, jobs(patches, solid, solid.linear(), appearance, false), rest_position);
    }

    fn add_terrain(
        &mut self,
        scenery: &mut Scenery,
        solid: &Solid,
        terrain: impl Fn() -> Option<Terrain>,
        rest_position: Vec3,
    ) {
        let is_natural = solid.material.is_empty() && solid.colour.is_none() && solid.layers.meets(Layers::SOLID);
        let name = match super::paints::name_for(&solid.material, solid.layers) {
            "checks" if solid.material.is_empty() => "grass",
            name => name,
        };
        let appearance = self.appearances.named(scenery, name, solid.colour.or(is_natural.then_some(Vec3::ONE)), true);
        let (size, key) = (solid.shape.stretch(), (solid.shape.hash(), is_natural));
        let linear = solid.linear() * Mat3A::from_diagonal(size.recip());
        if !self.shared.contains_key(&key) {
            let Some(terrain) = terrain() else { return };
            self.work += terrain.samples();
            let patch = |&corner: &[usize; 2]| {
                let mut patch = terrain.patch(corner);
                patch.vertices.iter_mut().filter(|_| is_natural).for_each(|it| it.colour = natural_colour(it, size));
                patch
            };
            if self.uses[&key.0] == 1 || !self.painter.shares(scenery, true) {
                for corners in terrain.corners().chunks(32) {
                    let patches = on_all_cores(corners, patch);
                    if !self.painter.paint(scenery, jobs(&patches, solid, linear, appearance, true), rest_position) {
                        break;
                    }
                }
                return;
            }
            self.shared.insert(key, shared(scenery, on_all_cores(&terrain.corners(), patch)));
        }
        self.painter.paint(scenery, jobs(&self.shared[&key], solid, linear, appearance, true), rest_position);
    }
}

/// If `wanted`, the box round each mesh that is drawn more than once, of a file that has so many `uses`.
fn repeated(file: &Description, uses: usize, wanted: bool) -> Vec<Option<Bounds>> {
    let mut counts = vec![0; file.meshes.len()];
    file.nodes
        .iter()
        .filter(|node| node.marks.is_drawn())
        .filter_map(|node| node.mesh)
        .for_each(|mesh| counts[mesh] += uses);
    let round = |mesh: &[Primitive]| Bounds::of(mesh.iter().flat_map(|it| it.positions.iter().copied()));
    file.meshes.iter().zip(counts).map(|(mesh, count)| (wanted && count > 1).then(|| round(mesh))).collect()
}

/// The patches of one whole mesh, once the scenery has them to share.
fn shared(scenery: &mut Scenery, mut patches: Vec<Patch>) -> Vec<Patch> {
    let drawn = patches.iter().filter(|patch| !patch.triangles.is_empty());
    let whole = Bounds::of(drawn.flat_map(|patch| &patch.vertices).map(|vertex| vertex.position));
    scenery.share(&mut patches, whole);
    patches
}

fn placings(solid: &Solid, matrix3: Mat3A) -> impl Iterator<Item = Affine3A> {
    solid.origins().map(move |origin| Affine3A { matrix3, translation: origin.into() })
}

/// Each patch at each of a solid's copies.
fn jobs<'a>(
    patches: &'a [Patch],
    solid: &Solid,
    linear: Mat3A,
    appearance: Appearance,
    is_terrain: bool,
) -> impl Iterator<Item = Job<'a>> {
    placings(solid, linear)
        .flat_map(move |transform| patches.iter().map(move |patch| Job { patch, transform, appearance, is_terrain }))
}

/// Meadow that dries out in patches and with height, and rock where it is too steep to climb.
fn natural_colour(vertex: &Vertex, size: Vec3) -> [u8; 4] {
    let dryness = 0.2 + 0.25 * bumps(vertex.uv / 1024.0, [64; 2]) + 0.7 * vertex.position.y / size.y;
    let meadow = Vec3::new(0.44, 0.66, 0.28).lerp(Vec3::new(0.72, 0.72, 0.4), dryness.clamp(0.0, 1.0));
    super::bytes(meadow.lerp(Vec3::new(0.64, 0.6, 0.58), ramp(0.86, 0.72, vertex.normal.y)))
}
