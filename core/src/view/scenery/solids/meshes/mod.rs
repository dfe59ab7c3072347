//! The scenery of meshes. They keep their own vertices, and are lit at those.

mod appearances;
mod patches;

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3A, Vec3, Vec4};

use self::{
    appearances::{Appearance, Appearances, Texture},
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
        bsp::Vertex,
        mesh_file::{Description, Detail, Primitive},
    },
    level::{Form, Level, Solid, hills},
    view::scenery::{
        Lighting, Lod, Scenery,
        bake::{Baker, Rays},
    },
};

/// About 1 GiB of vertices. Each copy of a mesh has its own, since each has its own light.
const MOST_VERTICES: usize = 24 << 20;
const MOST_SURFACES: usize = 1 << 20;
/// Bounds work that may add no vertices: a terrain sample counts as 1, and a node of a file as 16.
const MOST_WORK: usize = 1 << 28;
/// Triangles in a level beyond which there is no ambient occlusion, and beyond which terrain casts no shadow.
const MOST_OCCLUDED: usize = 200_000;
const MOST_SHADOWED: usize = 2_200_000;
/// A level with fewer triangles gets no levels of detail.
const FEW_TRIANGLES: usize = 100_000;

/// A file, and the patches of those of its primitives that have been drawn.
struct Opened<'a> {
    description: Description<'a>,
    textures: Vec<Option<Texture>>,
    /// By mesh, primitive, and whether their texture coordinates are boxed.
    patches: BTreeMap<(usize, usize, bool), Vec<Patch>>,
}

pub(super) struct Meshes<'a> {
    level: &'a Level,
    files: BTreeMap<&'a str, Opened<'a>>,
    appearances: Appearances,
    painter: Painter<'a>,
    work: usize,
}

/// Adds patches to the scenery, placed and lit.
struct Painter<'a> {
    baker: &'a Baker<'a>,
    /// In the level, counting every copy.
    triangles: usize,
}

/// A patch in a place.
#[derive(Clone, Copy)]
struct Job<'a> {
    patch: &'a Patch,
    transform: Affine3A,
    appearance: Appearance,
    rays: Rays,
}

impl<'a> Meshes<'a> {
    pub fn new(level: &'a Level, baker: &'a Baker<'a>) -> Self {
        let triangles = level.solids().meshes().iter().map(|mesh| mesh.placed.mesh().triangle_count());
        let painter = Painter { baker, triangles: triangles.fold(0, usize::saturating_add) };
        Self { level, files: BTreeMap::new(), appearances: Appearances::new(), painter, work: 0 }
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
            _ if is_full(scenery) => {}
            _ if self.work > MOST_WORK => {
                scenery.warnings.push("files are placed too often; the rest are not drawn".into())
            }
            (Form::File(path), Some(file)) => {
                if !self.files.contains_key(path.as_str()) {
                    // It was read once already, for its shape.
                    let description = file.describe(Detail::Looks).unwrap_or_default();
                    self.painter.triangles = self.painter.triangles.max(description.triangles_placed());
                    let textures = self.appearances.textures(scenery, path, &description);
                    self.files.insert(path, Opened { description, textures, patches: BTreeMap::new() });
                }
                self.add_file(scenery, solid, path, rest_position);
            }
            _ if is_hidden => {}
            (Form::Mesh { vertices, triangles }, _) => {
                self.add_sheet(scenery, solid, (vertices, triangles), rest_position)
            }
            (&Form::Heightmap { size, .. }, Some(file)) => file
                .heights()
                .into_iter()
                .for_each(|heights| self.add_terrain(scenery, solid, Terrain::new(heights, size), rest_position)),
            (&Form::Hills { size, cells, seed, clearing }, _) => self.add_terrain(
                scenery,
                solid,
                Terrain::new(hills::heights(size, cells, seed, clearing), size),
                rest_position,
            ),
            _ => {}
        }
    }

    fn add_file(&mut self, scenery: &mut Scenery, solid: &Solid, path: &str, rest_position: Vec3) {
        let Some(Opened { description, textures, patches }) = self.files.get_mut(path) else { return };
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
        let cut = on_all_cores(&fresh, |&(mesh, number, boxed)| {
            patches::of_primitive(&description.meshes[mesh][number], boxed, simplify)
        });
        patches.extend(fresh.into_iter().zip(cut));

        let (patches, rays) = (&*patches, self.painter.rays(false));
        let jobs = placings(solid, solid.linear()).flat_map(|placing| {
            parts.iter().flat_map(move |&(key, own, appearance)| {
                patches[&key].iter().map(move |patch| Job { patch, transform: placing * own, appearance, rays })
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
        let backs = triangles.iter().filter(|_| is_small).map(|&[a, b, c]| [a, c, b]);
        let primitive = Primitive {
            positions: vertices.to_vec(),
            triangles: triangles.iter().copied().chain(backs).collect(),
            ..Primitive::default()
        };
        let appearance = self.appearances.named(
            scenery,
            super::paints::name_for(&solid.material, solid.layers),
            solid.colour,
            !is_small,
        );
        let (patches, rays) = (&patches::of_primitive(&primitive, true, !is_small), self.painter.rays(false));
        let jobs = placings(solid, solid.linear())
            .flat_map(|transform| patches.iter().map(move |patch| Job { patch, transform, appearance, rays }));
        self.painter.paint(scenery, jobs, rest_position);
    }

    fn add_terrain(&mut self, scenery: &mut Scenery, solid: &Solid, terrain: Terrain, rest_position: Vec3) {
        let is_natural = solid.material.is_empty() && solid.colour.is_none() && solid.layers.meets(Layers::SOLID);
        let name = match super::paints::name_for(&solid.material, solid.layers) {
            "checks" if solid.material.is_empty() => "grass",
            name => name,
        };
        let (appearance, rays) = (
            self.appearances.named(scenery, name, solid.colour.or(is_natural.then_some(Vec3::ONE)), true),
            self.painter.rays(true),
        );
        let size = solid.shape.stretch();
        self.work += terrain.samples();
        for corners in terrain.corners().chunks(32) {
            let patches = &on_all_cores(corners, |&corner| {
                let mut patch = terrain.patch(corner);
                patch
                    .vertices
                    .iter_mut()
                    .filter(|_| is_natural)
                    .for_each(|vertex| vertex.colour = natural_colour(vertex, size));
                patch
            });
            let placings = placings(solid, solid.linear() * Mat3A::from_diagonal(size.recip()));
            let jobs = placings
                .flat_map(|transform| patches.iter().map(move |patch| Job { patch, transform, appearance, rays }));
            if !self.painter.paint(scenery, jobs, rest_position) {
                return;
            }
        }
    }
}

fn placings(solid: &Solid, matrix3: Mat3A) -> impl Iterator<Item = Affine3A> {
    solid.origins().map(move |origin| Affine3A { matrix3, translation: origin.into() })
}

fn is_full(scenery: &Scenery) -> bool {
    scenery.vertices.len() > MOST_VERTICES || scenery.surfaces.len() > MOST_SURFACES
}

/// Meadow that dries out in patches and with height, and rock where it is too steep to climb.
fn natural_colour(vertex: &Vertex, size: Vec3) -> [u8; 4] {
    let dryness = 0.2 + 0.25 * bumps(vertex.uv / 1024.0, [64; 2]) + 0.7 * vertex.position.y / size.y;
    let meadow = Vec3::new(0.44, 0.66, 0.28).lerp(Vec3::new(0.72, 0.72, 0.4), dryness.clamp(0.0, 1.0));
    super::bytes(meadow.lerp(Vec3::new(0.64, 0.6, 0.58), ramp(0.86, 0.72, vertex.normal.y)))
}

impl Painter<'_> {
    /// Only terrain has vertices dense and even enough to show the sun's shadows.
    fn rays(&self, is_terrain: bool) -> Rays {
        Rays { sky: self.triangles <= MOST_OCCLUDED, sun: is_terrain && self.triangles <= MOST_SHADOWED }
    }

    /// Whether there was room for them all.
    fn paint<'a>(&self, scenery: &mut Scenery, jobs: impl Iterator<Item = Job<'a>>, rest_position: Vec3) -> bool {
        let mut jobs = jobs.filter(|job| !job.patch.triangles.is_empty());
        loop {
            let batch: Vec<_> = jobs.by_ref().take(64).collect();
            if batch.is_empty() {
                return true;
            }
            for (Job { patch, transform, appearance, .. }, vertices) in
                batch.iter().zip(on_all_cores(&batch, |job| self.lit(job, rest_position)))
            {
                let (first, is_mirrored) = (scenery.vertices.len() as u32, transform.matrix3.determinant() < 0.0);
                let faced = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
                scenery.add_surface(
                    (appearance.material, Lighting::Vertex, None),
                    vertices,
                    patch.triangles.iter().map(faced),
                );
                let lods = patch.lods.iter().map(|(error, triangles)| {
                    let start = scenery.indices.len();
                    scenery.indices.extend(triangles.iter().flat_map(faced).map(|corner| first + corner));
                    Lod { error: error * stretch_of(transform).max_element(), indices: start..scenery.indices.len() }
                });
                let lods = lods.collect();
                if let Some(surface) = scenery.surfaces.last_mut() {
                    surface.lods = lods;
                }
            }
            if is_full(scenery) {
                let limits = format!("{MOST_VERTICES} vertices or {MOST_SURFACES} surfaces");
                scenery
                    .warnings
                    .push(format!("with their copies, the meshes have over {limits}; the rest are not drawn"));
                return false;
            }
        }
    }

    fn lit(&self, &Job { patch, transform, appearance, rays }: &Job, rest_position: Vec3) -> Vec<Vertex> {
        // The cofactor matrix transforms normals even where there is no inverse.
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
        let turn = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y))
            * if transform.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let stretch = stretch_of(&transform);
        let placed = |vertex: &Vertex| {
            let uv = appearance.tile.map_or(vertex.uv, |metres| {
                let lengths = [[stretch.z, stretch.y], [stretch.x, stretch.z], [stretch.x, stretch.y]];
                vertex.uv * glam::Vec2::from(lengths[vertex.lightmap_uv.x as usize]) / metres
            });
            Vertex {
                position: transform.transform_point3(vertex.position),
                normal: (turn * vertex.normal).normalize_or(Vec3::Y),
                uv,
                ..*vertex
            }
        };
        let mut vertices: Vec<Vertex> = patch.vertices.iter().map(placed).collect();
        // From each vertex to the middle of its largest triangle.
        let mut inwards = vec![Vec3::ZERO; vertices.len()];
        for triangle in patch.triangles.iter().filter(|_| rays.sky) {
            let middle = triangle.iter().map(|&corner| vertices[corner as usize].position).sum::<Vec3>() / 3.0;
            for corner in triangle.map(|corner| corner as usize) {
                let way = middle - vertices[corner].position;
                inwards[corner] =
                    if way.length_squared() > inwards[corner].length_squared() { way } else { inwards[corner] };
            }
        }
        for (vertex, inwards) in vertices.iter_mut().zip(inwards) {
            let light = if appearance.unlit {
                Vec3::ONE
            } else {
                self.baker.on_vertex(vertex.position + rest_position, vertex.normal, inwards, rays)
            };
            let colour = Vec4::from(vertex.colour.map(f32::from)) * appearance.tint * light.extend(1.0);
            vertex.colour = (colour + 0.5).to_array().map(|channel| channel as u8);
        }
        vertices
    }
}

/// How much it lengthens each axis.
fn stretch_of(transform: &Affine3A) -> Vec3 {
    Vec3::new(transform.x_axis.length(), transform.y_axis.length(), transform.z_axis.length())
}
