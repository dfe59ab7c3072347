//! A level made ready to draw, and the making of each picture's plan from it.

mod copies;

use std::{cmp::Ordering, collections::BTreeSet, sync::Arc};

use glam::{Mat4, Vec3, Vec4};

use super::{
    Batch, DrawList, MeshDraw, Plan, Texture, deform,
    instance::shaded,
    materials::{Fog, Material, Materials},
    scenery::{Lighting, Scenery},
    sky,
    textures::Textures,
    visibility::{Frustum, VisibleSet},
    wardrobe::{FigureDraw, Wardrobe},
};
use crate::{
    cameras::CameraPose,
    formats::{
        Vertex,
        shader::{Cull, Deform, Library, sort},
        text::printable,
    },
    level::Level,
    math::{Bounds, Pose},
    scene::Stage,
};

/// Fading figures come last: first their depth, then their colour. Otherwise a face would show through its own head.
const FADING: [f32; 2] = [f32::MAX / 2.0, f32::MAX];
/// The screen-space error that a level of detail may have.
const LOD_ERROR_PIXELS: f32 = 1.25;
/// What that is multiplied by for a figure, whose own motion hides a change of level.
const FIGURE_ERROR: f32 = 2.0;
/// A figure's heights from the eye beyond which the insides of its shells are not drawn.
const FIGURE_FAR: f32 = 3.0;

/// A level's triangles, materials and textures: all that a renderer needs, whether it has a GPU or not.
///
/// Upload [`Self::vertices`] and [`Self::textures`] once, then draw a [`Plan`] for each picture.
pub struct Visuals {
    level: Arc<Level>,
    scenery: Scenery,
    /// The scenery's come first, under the same numbers.
    materials: Materials,
    model_bounds: Vec<Bounds>,
    wardrobe: Wardrobe,
    visible: VisibleSet,
    /// Rows of pixels in a picture.
    rows: f32,
    items: Vec<Item>,
    warnings: Vec<String>,
    reported: BTreeSet<String>,
}

/// One surface or mesh in sight.
#[derive(Clone, Copy)]
struct Item {
    look: Look,
    sort: f32,
    /// Orders the items of one look: opaque ones from near to far, which saves shading, and the rest from far to near.
    rank: f32,
    shape: Shape,
}

/// What the items of a batch have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Look {
    material: usize,
    lighting: Lighting,
    fog: Option<usize>,
    moving: bool,
}

#[derive(Clone, Copy)]
enum Shape {
    /// A surface, and the draw list's model that it belongs to.
    Surface(usize, Option<usize>),
    /// A mesh of the draw list.
    Mesh(usize),
    /// A figure of the draw list, and one of the wardrobe's garments.
    Garment(usize, usize),
    Copy(copies::InSight),
}

impl Visuals {
    /// Loads what a stage's level needs. `progress` hears how many textures are decoded, and of how many, from any thread.
    pub fn load(stage: &Stage, progress: &(dyn Fn(usize, usize) + Sync)) -> Self {
        Self::of(stage, Scenery::of(stage.level(), stage.map_name().unwrap_or_default(), stage.files()), progress)
    }

    /// The same without light and shadow, to show while [`Self::load`] works those out. `None` unless the level is an
    /// editor's `.map`, for which that takes seconds.
    pub fn unlit(stage: &Stage, progress: &(dyn Fn(usize, usize) + Sync)) -> Option<Self> {
        Some(Self::of(stage, Scenery::of_editor_map(stage.level(), stage.files(), false)?, progress))
    }

    fn of(stage: &Stage, mut scenery: Scenery, progress: &(dyn Fn(usize, usize) + Sync)) -> Self {
        let (level, files) = (stage.level().clone(), stage.files());
        let wardrobe = Wardrobe::new(stage, &mut scenery);
        let mut warnings = std::mem::take(&mut scenery.warnings);
        let mut library = Library::default();
        library.add("the level's own scripts".to_owned(), std::mem::take(&mut scenery.scripts), &mut warnings);
        library.add_files(files, &mut warnings);
        let (lightmaps, images) = (std::mem::take(&mut scenery.lightmaps), std::mem::take(&mut scenery.images));
        let mut materials = Materials::new(library, Textures::new(files.clone(), lightmaps, images));
        for name in &scenery.materials {
            materials.add(name, &mut warnings);
        }
        materials.textures.decode(progress, &mut warnings);
        for surface in &mut scenery.surfaces {
            let deforms = &materials.all[surface.material].script.deforms;
            surface.bounds = deform::reach(deforms, surface.bounds);
            surface.plane = surface.plane.filter(|_| deforms.is_empty());
        }
        scenery.copies.resize(scenery.models.len(), Vec::new());
        for copy in scenery.copies.iter_mut().flatten() {
            copy.bounds = deform::reach(&materials.all[copy.material as usize].script.deforms, copy.bounds);
        }
        let surfaces_of = |model: &std::ops::Range<usize>| scenery.surfaces[model.clone()].iter();
        let model_bounds = scenery
            .models
            .iter()
            .map(|model| surfaces_of(model).fold(Bounds::EMPTY, |all, one| all.union(one.bounds)))
            .collect();
        let (visible, items, reported) = Default::default();
        Self { level, scenery, materials, model_bounds, wardrobe, visible, rows: 720.0, items, warnings, reported }
    }

    /// Says how many rows of pixels the pictures have; 720 until then. The distant parts of large meshes are planned
    /// with as few triangles as look right at that size.
    pub fn set_rows(&mut self, rows: usize) {
        self.rows = rows.max(1) as f32;
    }

    /// The level's own vertices, which never change.
    pub fn vertices(&self) -> &[Vertex] {
        &self.scenery.vertices
    }

    /// Every texture and lightmap. None ever changes, but a plan that meets a mesh's new material adds to them.
    pub fn textures(&self) -> &[Texture] {
        &self.materials.textures.loaded
    }

    /// The missing images, unusable models and unknown directives met since the last call, safe to print. Each is told only once.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let fresh = self.warnings.drain(..).map(|warning| printable(&warning));
        fresh.filter(|warning| self.reported.insert(warning.clone())).collect()
    }

    /// Fills `plan` with the picture that a camera sees, with materials as they are after so many `seconds`.
    pub fn plan(&mut self, camera: &CameraPose, list: &DrawList, seconds: f64, plan: &mut Plan) {
        for warning in &list.warnings {
            if !self.reported.contains(&**warning) && !self.warnings.iter().any(|waiting| **waiting == **warning) {
                self.warnings.push(warning.to_string());
            }
        }
        let frustum = Frustum::of(camera);
        let mut sky = self.gather_world(camera.eye, &frustum).or(self.scenery.open_sky);
        self.gather_moving(camera.eye, &frustum, list);
        self.gather_copies(camera, &frustum, list, plan.takes_instances);
        self.items.sort_unstable_by(|a, b| {
            // What is see-through must stay in order of distance, even if that takes more batches.
            let by_mesh = || if a.sort <= sort::OPAQUE { a.instanced().cmp(&b.instanced()) } else { Ordering::Equal };
            a.sort.total_cmp(&b.sort).then(a.look.cmp(&b.look)).then_with(by_mesh).then(a.rank.total_cmp(&b.rank))
        });

        plan.clear();
        for items in self.items.chunk_by(|a, b| a.look == b.look && a.instanced() == b.instanced()) {
            if let Some(material) = sky.take_if(|_| items[0].sort > sort::SKY) {
                sky::add(plan, &self.materials.all[material], camera, &frustum, seconds);
            }
            self.add_batch(plan, items, list, camera, seconds);
        }
        if let Some(material) = sky {
            sky::add(plan, &self.materials.all[material], camera, &frustum, seconds);
        }
    }

    /// Lists the world's surfaces in sight, and returns the material of the sky that looms largest among them.
    fn gather_world(&mut self, eye: Vec3, frustum: &Frustum) -> Option<usize> {
        self.items.clear();
        let mut sky = (0.0, None);
        for &number in self.visible.from(eye, &self.level, &self.scenery) {
            let surface = &self.scenery.surfaces[number as usize];
            let script = &self.materials.all[surface.material].script;
            let behind = surface.plane.is_some_and(|plane| plane.dot(eye.extend(1.0)) < -0.05);
            if (behind && script.cull == Cull::Back) || !frustum.sees(surface.bounds) {
                continue;
            }
            if script.sky.is_some() {
                let looms =
                    surface.bounds.size().length_squared() / (1.0 + surface.bounds.centre().distance_squared(eye));
                sky = if looms >= sky.0 { (looms, Some(surface.material)) } else { sky };
                continue;
            }
            let moving = !script.deforms.is_empty();
            let look = Look { material: surface.material, lighting: surface.lighting, fog: surface.fog, moving };
            self.items.push(Item::new(
                look,
                &self.materials.all,
                surface.bounds,
                eye,
                Shape::Surface(number as usize, None),
            ));
        }
        sky.1
    }

    fn gather_moving(&mut self, eye: Vec3, frustum: &Frustum, list: &DrawList) {
        let in_sight = |bounds: Bounds, pose: Pose| {
            let placed =
                (!bounds.is_empty()).then(|| Bounds::of(bounds.corners().map(|corner| pose.to_world(corner))))?;
            (frustum.sees(placed) && self.visible.includes(placed, &self.level)).then_some(placed)
        };
        let fog_at = |bounds: Bounds| self.scenery.fog_at(bounds);
        for (number, draw) in list.models.iter().enumerate() {
            let Some(bounds) = self.model_bounds.get(draw.model).and_then(|&bounds| in_sight(bounds, draw.pose)) else {
                continue;
            };
            let fog = fog_at(bounds);
            for index in self.scenery.models[draw.model].clone() {
                let surface = &self.scenery.surfaces[index];
                let look = Look { material: surface.material, lighting: surface.lighting, fog, moving: true };
                self.items.push(Item::new(look, &self.materials.all, bounds, eye, Shape::Surface(index, Some(number))));
            }
        }
        let meshes = list.meshes.iter().enumerate().filter_map(|(number, draw)| {
            let (name, bounds) =
                (draw.material.as_deref().unwrap_or_default(), in_sight(draw.mesh.bounds(), draw.pose)?);
            Some((Shape::Mesh(number), name, bounds, draw.colour[3], draw.of_figure))
        });
        let (figures, wardrobe) = (list.figures.iter().enumerate(), &self.wardrobe);
        let garments =
            figures.filter(|(_, draw)| in_sight(draw.bounds, Pose::default()).is_some()).flat_map(|(number, draw)| {
                let is_far = eye.distance(draw.bounds.centre()) > FIGURE_FAR * draw.height;
                let name = move |garment: usize| &wardrobe.garments[garment].materials[usize::from(is_far)][..];
                wardrobe
                    .of(&draw.model)
                    .map(move |it| (Shape::Garment(number, it), name(it), draw.bounds, draw.opacity, true))
            });
        for (shape, name, bounds, opacity, of_figure) in meshes.chain(garments) {
            let material = self.materials.for_mesh(name, opacity < 255, &mut self.warnings);
            let look = Look { material, lighting: Lighting::Vertex, fog: fog_at(bounds), moving: true };
            let item = Item::new(look, &self.materials.all, bounds, eye, shape);
            if of_figure && opacity < 255 {
                let look = Look { material: self.materials.depth_only(), fog: None, ..look };
                self.items.extend([Item { look, sort: FADING[0], ..item }, Item { sort: FADING[1], ..item }]);
            } else {
                self.items.push(item);
            }
        }
    }

    fn add_batch(&self, plan: &mut Plan, items: &[Item], list: &DrawList, camera: &CameraPose, seconds: f64) {
        let Look { material, lighting, fog, moving } = items[0].look;
        let (material, first_layer, first_index) =
            (&self.materials.all[material], plan.layers.len(), plan.indices.len());
        material.layers(lighting, fog.and_then(|fog| self.fog(fog)), seconds, &mut plan.layers);
        if plan.layers.len() == first_layer {
            return;
        }
        let (error_per_metre, first_instance) = (self.error_per_metre(camera), plan.instances.len());
        let (script, mut blended, mut numbers) = (&material.script, Vec::new(), Vec::new());
        for item in items {
            let (vertex, index) = (plan.vertices.len(), plan.indices.len());
            match item.shape {
                Shape::Surface(surface, _) if !moving => {
                    let surface = &self.scenery.surfaces[surface];
                    let indices = surface.within(|| error_per_metre * distance(camera.eye, surface.bounds));
                    plan.indices.extend_from_slice(&self.scenery.indices[indices]);
                    continue;
                }
                Shape::Surface(surface, model) => {
                    self.copy_surface(plan, surface, model.map(|model| list.models[model].pose))
                }
                Shape::Copy(copy) if !moving => {
                    if plan.instances.len() == first_instance {
                        plan.indices.extend_from_slice(&self.scenery.indices[copy.indices()]);
                    }
                    plan.instances.push(self.instance(copy, list));
                    continue;
                }
                Shape::Copy(copy) => self.expand(plan, copy, list, &mut numbers),
                Shape::Mesh(mesh) => self.copy_mesh(plan, &list.meshes[mesh]),
                Shape::Garment(figure, garment) => {
                    let draw = &list.figures[figure];
                    let error = error_per_metre * (camera.eye.distance(draw.bounds.centre()) - draw.height / 2.0);
                    self.skin_garment(plan, draw, (garment, error), &mut blended);
                }
            }
            deform::apply(&script.deforms, &mut plan.vertices[vertex..], &mut plan.indices[index..], camera, seconds);
            plan.indices[index..].iter_mut().for_each(|index| *index += vertex as u32);
        }
        let sprites = script.deforms.iter().any(|deform| matches!(deform, Deform::Sprite | Deform::AxialSprite));
        plan.batches.push(Batch {
            indices: first_index..plan.indices.len(),
            layers: first_layer..plan.layers.len(),
            moving,
            instances: first_instance..plan.instances.len(),
            cull: match (script.cull, items[0].instanced()) {
                _ if sprites => Cull::None,
                (Cull::Back, Some((_, true))) => Cull::Front,
                (Cull::Front, Some((_, true))) => Cull::Back,
                (cull, _) => cull,
            },
            decal: script.decal,
            sky: false,
        });
    }

    /// The error allowed of a level of detail, in metres for each metre from the eye.
    fn error_per_metre(&self, camera: &CameraPose) -> f32 {
        LOD_ERROR_PIXELS * 2.0 * camera.lens.spread().1 / self.rows
    }

    /// Appends a surface's vertices in the world, and its indices counted from the first of them.
    fn copy_surface(&self, plan: &mut Plan, surface: usize, pose: Option<Pose>) {
        let (surface, pose) = (&self.scenery.surfaces[surface], pose.unwrap_or_default());
        plan.vertices
            .extend(self.scenery.vertices[surface.vertices.clone()].iter().map(|vertex| placed(vertex, &pose)));
        let first = surface.vertices.start as u32;
        plan.indices.extend(self.scenery.indices[surface.indices.clone()].iter().map(|index| index - first));
    }

    /// The same for a mesh, which is lit on the way.
    fn copy_mesh(&self, plan: &mut Plan, draw: &MeshDraw) {
        let light = self.scenery.light_grid.at(draw.pose.to_world(draw.mesh.bounds().centre()));
        let tint = Vec4::from(draw.colour.map(f32::from)) / 255.0;
        plan.vertices.extend(draw.mesh.vertices().iter().map(|vertex| {
            let vertex = placed(vertex, &draw.pose);
            Vertex { colour: shaded(vertex.colour, tint * light.on(vertex.normal).extend(1.0)), ..vertex }
        }));
        plan.indices.extend_from_slice(draw.mesh.indices());
    }

    /// The same for a part of a figure, within an error in metres.
    fn skin_garment(
        &self,
        plan: &mut Plan,
        draw: &FigureDraw,
        (garment, error): (usize, f32),
        blended: &mut Vec<Mat4>,
    ) {
        let (garment, first) = (&self.wardrobe.garments[garment], plan.vertices.len());
        let (skin, light) =
            (garment.within(FIGURE_ERROR * error / draw.height), self.scenery.light_grid.at(draw.bounds.centre()));
        skin.deform(&draw.joints, &draw.weights, blended, &mut plan.vertices);
        for vertex in &mut plan.vertices[first..] {
            let light = if garment.unlit { Vec3::ONE } else { light.on(vertex.normal) };
            vertex.colour = shaded(vertex.colour, light.extend(f32::from(draw.opacity) / 255.0));
        }
        plan.indices.extend_from_slice(&skin.indices);
    }

    fn fog(&self, number: usize) -> Option<Fog> {
        let volume = &self.scenery.fogs[number];
        let (colour, depth) = self.materials.all[volume.material].script.fog?;
        Some(Fog { colour, depth, plane: volume.top.unwrap_or(Vec4::NEG_W) })
    }
}

impl Item {
    fn new(look: Look, materials: &[Material], bounds: Bounds, eye: Vec3, shape: Shape) -> Self {
        let (sort, distance) = (materials[look.material].script.sort(), bounds.centre().distance_squared(eye));
        Self { look, sort, rank: if sort <= sort::OPAQUE { distance } else { -distance }, shape }
    }
}

fn distance(eye: Vec3, bounds: Bounds) -> f32 {
    eye.distance(eye.max(bounds.min).min(bounds.max))
}

fn placed(vertex: &Vertex, pose: &Pose) -> Vertex {
    Vertex { position: pose.to_world(vertex.position), normal: pose.rotation * vertex.normal, ..*vertex }
}
