//! The MD3 models that a map's entities name. They are drawn, and stop nothing.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Vec3};

use crate::{
    formats::{Bsp, GameFiles, MapEntity, Vertex, md3::Md3},
    view::scenery::{Lighting, Scenery},
};

/// The most vertices in all props together, and the most model files.
const MOST_VERTICES: usize = 1 << 20;
const MOST_FILES: usize = 256;

impl Scenery {
    /// Adds each mover's `model2`. With the `scale` of an editor's map, it adds each `misc_model` too, which a compiler
    /// would have made part of the world.
    pub(super) fn with_props(mut self, map: &Bsp, scale: Option<f32>, files: &GameFiles) -> Self {
        let (mut models, mut unread, before) = (BTreeMap::new(), BTreeSet::new(), self.vertices.len());
        let mut added = vec![Vec::new(); self.models.len()];
        for entity in map.entities.iter().filter(|entity| entity.is_in_world()) {
            let (path, owner, place, shift) = match (entity.get("model2").zip(entity.brush_model()), scale) {
                (Some((path, owner @ 1..)), _) if owner < added.len() => {
                    (path, owner, Affine3A::from_scale(Vec3::splat(scale.unwrap_or(1.0))), entity.origin())
                }
                (_, Some(scale)) if entity.class() == "misc_model" => {
                    (entity.get("model").unwrap_or_default(), 0, placing(entity, scale), Vec3::ZERO)
                }
                _ => continue,
            };
            let has_room = models.len() < MOST_FILES && self.vertices.len() - before < MOST_VERTICES;
            let (read, first) = (|| Md3::parse(&files.read(path).ok()?).ok(), self.surfaces.len());
            match has_room.then(|| &*models.entry(path).or_insert_with(read)) {
                Some(Some(model)) => self.add_prop(model, place, shift),
                _ => _ = unread.insert(path),
            }
            added[owner].extend(self.surfaces.drain(first..));
        }
        if let Some(first) = unread.first() {
            let more = if unread.len() > 1 { format!(", nor are {} more", unread.len() - 1) } else { String::new() };
            self.warnings.push(format!("the model {first:.80} is missing or no MD3, so it is not drawn{more}"));
        }
        let own = std::mem::take(&mut self.surfaces);
        for (surfaces, added) in self.models.iter_mut().zip(added) {
            let first = self.surfaces.len();
            self.surfaces.extend(own[surfaces.clone()].iter().cloned().chain(added));
            *surfaces = first..self.surfaces.len();
        }
        self
    }

    /// `shift` takes it from its owner's space to where it is lit.
    fn add_prop(&mut self, model: &Md3, place: Affine3A, shift: Vec3) {
        for surface in &model.surfaces {
            let material = self.material_index(&surface.material);
            let vertices = surface.frame(0).iter().zip(&surface.uvs).map(|(packed, &uv)| {
                let position = place.transform_point3(packed.position());
                let normal = place.transform_vector3(packed.normal()).normalize_or_zero();
                let colour =
                    (self.light_grid.at(position + shift).on(normal).extend(1.0) * 255.0).to_array().map(|it| it as u8);
                Vertex { position, uv, normal, colour, ..Vertex::default() }
            });
            let vertices: Vec<Vertex> = vertices.collect();
            self.add_surface((material, Lighting::Vertex, None), vertices, surface.triangles.iter().copied());
        }
    }
}

fn placing(entity: &MapEntity, scale: f32) -> Affine3A {
    let evenly = entity.number("modelscale").filter(|&scale| scale != 0.0).unwrap_or(1.0);
    let [x, y, z] = entity.vector("modelscale_vec").unwrap_or([evenly; 3]);
    let size = (Vec3::new(x, z, y) * scale).clamp(Vec3::splat(-1e3), Vec3::splat(1e3));
    Affine3A::from_scale_rotation_translation(size, entity.rotation(), entity.origin())
}
