//! Adds patches to the scenery, placed and lit: each with vertices of its own, or as a copy of shared ones.

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec4};

use super::{appearances::Appearance, patches::Patch};
use crate::{
    formats::{Vertex, colour_bytes},
    math::Bounds,
    view::{
        Instance,
        instance::shaded,
        scenery::{
            Lighting, Lod, MeshCopy, Scenery,
            bake::{Baker, Rays},
            on_all_cores,
        },
    },
};

/// About 1 GiB of vertices. Those that copies share count once.
const MOST_VERTICES: usize = 24 << 20;
pub(super) const MOST_SURFACES: usize = 1 << 20;
/// Of patches. Twice as many as a level may place meshes.
const MOST_COPIES: usize = 1 << 22;
/// Triangles in a level beyond which there is no ambient occlusion, and beyond which terrain casts no shadow. Then a
/// copy gains little by vertices of its own, so it is instanced.
const MOST_OCCLUDED: usize = 200_000;
const MOST_SHADOWED: usize = 2_200_000;
/// Triangles of the copies that keep vertices of their own all the same, so that a lamp's light falls off across them.
const MOST_LAMPLIT: usize = 500_000;
/// Instanced meshes beyond which they have no ambient occlusion, and beyond which they take no shadow.
const MOST_OCCLUDED_COPIES: usize = 10_000;
const MOST_SHADOWED_COPIES: usize = 250_000;

pub(super) struct Painter<'a> {
    baker: &'a Baker<'a>,
    /// In the level, counting every copy.
    pub triangles: usize,
    lamplit: usize,
    /// Those of the model in hand, and of the models before it.
    copies: Vec<MeshCopy>,
    earlier_copies: usize,
    unlit: Vec<Placing>,
}

/// The copies of one mesh's patches in one place. They are lit alike, so that no seam shows between them.
struct Placing {
    copies: Range<usize>,
    /// In the mesh's own space.
    whole: Bounds,
    casts_rays: bool,
}

/// A patch in a place.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub patch: &'a Patch,
    pub transform: Affine3A,
    pub appearance: Appearance,
    pub is_terrain: bool,
}

impl Job<'_> {
    /// In full light.
    fn instance(&self) -> Instance {
        Instance {
            matrix: self.transform.matrix3.into(),
            translation: self.transform.translation.into(),
            repeats: self.appearance.tile.map_or(0.0, f32::recip),
            light: [colour_bytes(self.appearance.tint); 6],
        }
    }

    fn placed(&self, bounds: Bounds) -> Bounds {
        Bounds::of(bounds.corners().map(|corner| self.transform.transform_point3(corner)))
    }
}

impl<'a> Painter<'a> {
    pub fn new(baker: &'a Baker<'a>, triangles: usize) -> Self {
        Self { baker, triangles, lamplit: 0, copies: Vec::new(), earlier_copies: 0, unlit: Vec::new() }
    }

    /// Whether a mesh that is placed more than once should be instanced.
    pub fn shares(&self, scenery: &Scenery, is_terrain: bool) -> bool {
        self.triangles.max(scenery.indices.len() / 3) > if is_terrain { MOST_SHADOWED } else { MOST_OCCLUDED }
    }

    pub fn is_full(&self, scenery: &Scenery) -> bool {
        scenery.vertices.len() > MOST_VERTICES
            || scenery.surfaces.len() + scenery.shared.len() > MOST_SURFACES
            || self.earlier_copies + self.copies.len() > MOST_COPIES
    }

    /// Whether there was room for them all. A mover is lit at its `rest_position`.
    pub fn paint<'j>(
        &mut self,
        scenery: &mut Scenery,
        jobs: impl Iterator<Item = Job<'j>>,
        rest_position: Vec3,
    ) -> bool {
        let mut jobs = jobs.filter(|job| !job.patch.triangles.is_empty());
        loop {
            let mut batch: Vec<_> = jobs.by_ref().take(64).collect();
            if batch.is_empty() {
                return true;
            }
            batch.retain(|job| !self.add_copy(scenery, job, rest_position));
            for (job, vertices) in batch.iter().zip(on_all_cores(&batch, |job| self.lit(job, rest_position))) {
                let instance = job.instance();
                scenery.add_patch(
                    job.patch,
                    vertices,
                    job.appearance.material,
                    instance.is_mirrored(),
                    instance.stretch().max_element(),
                );
            }
            if self.is_full(scenery) {
                let limits = format!("{MOST_VERTICES} vertices, {MOST_SURFACES} surfaces or {MOST_COPIES} copies");
                scenery.warnings.push(format!("the meshes have over {limits}; the rest are not drawn"));
                return false;
            }
        }
    }

    /// False if the patch needs vertices of its own here.
    fn add_copy(&mut self, scenery: &Scenery, job: &Job, rest_position: Vec3) -> bool {
        let Some((surface, whole)) = job.patch.shared else { return false };
        let (instance, number) = (job.instance(), self.copies.len());
        if !job.appearance.unlit {
            if self.lamplit < MOST_LAMPLIT && self.baker.has_lamp_on(job.placed(whole).shifted(rest_position)) {
                self.lamplit += job.patch.triangles.len();
                return false;
            }
            let follows = self.copies.last().is_some_and(|last| last.instance.transform() == job.transform);
            match self.unlit.last_mut() {
                Some(last) if follows && last.whole == whole && last.copies.end == number => last.copies.end += 1,
                // Tiles of terrain must all be lit alike.
                _ => self.unlit.push(Placing { copies: number..number + 1, whole, casts_rays: !job.is_terrain }),
            }
        }
        self.copies.push(MeshCopy {
            surface: surface as u32,
            material: job.appearance.material as u32,
            bounds: job.placed(scenery.shared[surface].bounds),
            instance,
        });
        true
    }

    /// Lights the copies that were added since the last call, and gives them up.
    pub fn finish_model(&mut self, rest_position: Vec3) -> Vec<MeshCopy> {
        let (mut copies, unlit) = (std::mem::take(&mut self.copies), std::mem::take(&mut self.unlit));
        let count = self.earlier_copies + unlit.len();
        let cubes = on_all_cores(&unlit, |placing| {
            let [sky, sun] =
                [MOST_OCCLUDED_COPIES, MOST_SHADOWED_COPIES].map(|most| placing.casts_rays && count <= most);
            let first = copies[placing.copies.start].instance;
            let at_rest = Instance { translation: first.translation + rest_position, ..first };
            self.baker.ambient_cube(&at_rest, placing.whole, Rays { sky, sun })
        });
        for (placing, cube) in unlit.into_iter().zip(cubes) {
            for MeshCopy { instance, .. } in &mut copies[placing.copies] {
                instance.light = std::array::from_fn(|side| shaded(instance.light[side], cube[side].extend(1.0)));
            }
        }
        self.earlier_copies += copies.len();
        copies
    }

    fn lit(&self, job: &Job, rest_position: Vec3) -> Vec<Vertex> {
        let (&Job { patch, appearance, is_terrain, .. }, instance) = (job, job.instance());
        // Only terrain has vertices dense and even enough to show the sun's shadows.
        let rays = Rays { sky: self.triangles <= MOST_OCCLUDED, sun: is_terrain && self.triangles <= MOST_SHADOWED };
        let mut vertices: Vec<Vertex> = patch.vertices.iter().map(|vertex| instance.unlit(vertex)).collect();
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
            vertex.colour = shaded(vertex.colour, appearance.tint * Vec4::from((light, 1.0)));
        }
        vertices
    }
}

impl Scenery {
    /// Has the copies of these patches instanced. `whole` is the box round their mesh.
    pub(super) fn share(&mut self, patches: &mut [Patch], whole: Bounds) {
        for patch in patches.iter_mut().filter(|patch| !patch.triangles.is_empty()) {
            patch.shared = Some((self.shared.len(), whole));
            self.add_patch(patch, patch.vertices.clone(), 0, false, 1.0);
            self.shared.extend(self.surfaces.pop());
        }
    }

    fn add_patch(&mut self, patch: &Patch, vertices: Vec<Vertex>, material: usize, is_mirrored: bool, stretch: f32) {
        let first = self.vertices.len() as u32;
        let faced = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
        self.add_surface((material, Lighting::Vertex, None), vertices, patch.triangles.iter().map(faced));
        let lods = patch.lods.iter().map(|(error, triangles)| {
            let start = self.indices.len();
            self.indices.extend(triangles.iter().flat_map(faced).map(|corner| first + corner));
            Lod { error: error * stretch, indices: start..self.indices.len() }
        });
        let lods = lods.collect();
        if let Some(surface) = self.surfaces.last_mut() {
            surface.lods = lods;
        }
    }
}
