//! Writes brushes, faces and the tree into a map's records.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec3};

use super::{
    Authored, EditorMap, Kind, Space, bits::*, brush::Brush, entities::Model, hidden::VisiblePolygon, polygon::ON_PLANE,
};
use crate::{
    formats::{
        Bsp, MapEntity, Vertex,
        bsp::{self, FaceKind},
        editor_map::{Family, Mapping, Patch},
    },
    math::{Bounds, MAX_DISTANCE},
};

const MOST_FOGS: usize = 256;
/// Quake 2's flag for a face that emits light.
const EMITS_LIGHT: u32 = 0x1;

/// Faces get lightmap coordinates in metres, for whoever lights them.
pub(super) struct Output<'a> {
    source: &'a EditorMap,
    kinds: &'a [Kind],
    map: Bsp,
    authored: Authored,
    /// By texture, contents and surface bits.
    shaders: BTreeMap<(usize, u32, u32), usize>,
    fog_bounds: Vec<Bounds>,
}

impl<'a> Output<'a> {
    pub fn new(source: &'a EditorMap, family: Family, kinds: &'a [Kind]) -> Self {
        let authored = Authored { family, lines: Vec::new(), in_texels: Vec::new(), emissive: Vec::new() };
        Self { source, kinds, map: Bsp::default(), authored, shaders: BTreeMap::new(), fog_bounds: Vec::new() }
    }

    fn shader(&mut self, texture: usize, contents: u32, surface_flags: u32) -> usize {
        *self.shaders.entry((texture, contents, surface_flags)).or_insert_with(|| {
            let name = self.source.textures[texture].path.clone();
            self.map.shaders.push(bsp::Shader { name, surface_flags, contents });
            self.map.shaders.len() - 1
        })
    }

    pub fn add_model(&mut self, model: &Model, shown: Vec<VisiblePolygon>) {
        let (first_brush, first_face) = (self.map.brushes.len(), self.map.faces.len());
        model.brushes.iter().for_each(|brush| self.add_brush(brush));
        for (brush, side, polygon) in shown {
            self.add_face(&model.brushes[brush], side, &polygon, model.origin);
        }
        let mut bounds = model.brushes.iter().map(Brush::bounds).fold(Bounds::EMPTY, Bounds::union);
        model.patches.iter().for_each(|patch| bounds = bounds.union(self.add_patch(patch, model.origin)));
        let (faces, brushes) = (first_face..self.map.faces.len(), first_brush..self.map.brushes.len());
        self.map.models.push(bsp::Model { bounds, faces, brushes });
    }

    fn add_brush(&mut self, brush: &Brush) {
        let (first, mut top) = (self.map.sides.len(), None);
        for plane in brush.convex.planes() {
            let (face, kind) = brush.faces[plane.surface.0 as usize];
            let shader = self.shader(face.texture, brush.contents, kind.surface);
            top = top.or((plane.normal == Vec3::Y).then_some(self.map.sides.len()));
            self.map.sides.push(bsp::Side { plane: self.map.planes.len(), shader });
            self.map.planes.push(bsp::Plane { normal: plane.normal, distance: plane.distance });
        }
        let fog = brush.faces.iter().find(|(_, kind)| kind.contents & FOG != 0);
        if let Some((face, _)) = fog.filter(|_| self.map.models.is_empty() && self.map.fogs.len() < MOST_FOGS) {
            let shader_name = self.source.textures[face.texture].path.clone();
            self.map.fogs.push(bsp::Fog { shader_name, brush: Some(self.map.brushes.len()), open_side: top });
            self.fog_bounds.push(brush.bounds().grown(Vec3::splat(0.01)));
        }
        self.map.brushes.push(bsp::Brush { sides: first..self.map.sides.len(), shader: self.map.sides[first].shader });
    }

    fn add_face(&mut self, brush: &Brush, side: usize, corners: &[DVec3], origin: DVec3) {
        let side = &brush.sides[side];
        let ((face, kind), normal) = (brush.faces[side.face], side.plane.normal.as_vec3());
        let rows = face.mapping.rows(face.normal().unwrap_or_default());
        // Faces in one plane share these axes, so that their lightmaps meet without a seam.
        let across = Vec3::Y.cross(normal).try_normalize().unwrap_or(Vec3::X);
        let vertex = |&corner: &DVec3| {
            // Neighbours find one corner from different planes. On a fine grid they agree, and leave no crack.
            let position = corner.map(|part| (part / ON_PLANE).round() * ON_PLANE).as_vec3();
            let written = self.source.frame.to_written(corner + origin).extend(1.0);
            let uv = Vec2::from(rows.map(|row| row.dot(written) as f32));
            let lightmap_uv = Vec2::new(across.dot(position), across.cross(normal).dot(position));
            Vertex { position, uv, lightmap_uv, normal, colour: [255; 4] }
        };
        let vertices: Vec<Vertex> = corners.iter().map(vertex).collect();
        if !matches!(face.mapping, Mapping::Matrix(_)) {
            self.authored.in_texels.push(self.map.faces.len());
        }
        if self.authored.family == Family::Quake2 && face.surface & EMITS_LIGHT != 0 {
            self.authored.emissive.push((self.map.faces.len(), face.value));
        }
        let fan = (2..vertices.len() as u32).map(|corner| [0, corner - 1, corner]);
        let (shader, fog) = (self.shader(face.texture, brush.contents, kind.surface), self.fog_over(&vertices));
        self.map.add_face(shader, fog, FaceKind::Planar, vertices, fan);
    }

    fn fog_over(&self, vertices: &[Vertex]) -> Option<usize> {
        let bounds = Bounds::of(vertices.iter().map(|vertex| vertex.position));
        let middle = bounds.centre();
        let holds = |fog: &Bounds| fog.contains(middle) || fog.grown(Vec3::new(0.0, -0.02, 0.0)).touches(bounds);
        self.fog_bounds.iter().position(holds).filter(|_| self.map.models.is_empty())
    }

    fn add_patch(&mut self, &Patch { texture, width, height, ref points }: &Patch, origin: DVec3) -> Bounds {
        let near = |point: DVec3| point.as_vec3().clamp(Vec3::splat(-MAX_DISTANCE), Vec3::splat(MAX_DISTANCE));
        let at = |x: usize, y: usize| near(self.source.frame.to_world(points[y * width + x].0) - origin);
        let lengths = |count: usize, longest: &dyn Fn(usize) -> f32| {
            let ends =
                (1..count).scan(0.0, |sum, step| Some(*sum + longest(step).max(0.01)).inspect(|end| *sum = *end));
            [0.0].into_iter().chain(ends).collect::<Vec<f32>>()
        };
        let across = lengths(width, &|x| (0..height).map(|y| at(x, y).distance(at(x - 1, y))).fold(0.0, f32::max));
        let down = lengths(height, &|y| (0..width).map(|x| at(x, y).distance(at(x, y - 1))).fold(0.0, f32::max));
        let vertex = |(x, y): (usize, usize)| {
            let along_row = at((x + 1).min(width - 1), y) - at(x.saturating_sub(1), y);
            let normal =
                along_row.cross(at(x, (y + 1).min(height - 1)) - at(x, y.saturating_sub(1))).normalize_or_zero();
            let (uv, lightmap_uv) = (points[y * width + x].1.as_vec2(), Vec2::new(across[x], down[y]));
            Vertex { position: at(x, y), uv, lightmap_uv, normal, colour: [255; 4] }
        };
        let vertices: Vec<Vertex> = (0..width * height).map(|at| (at % width, at / width)).map(vertex).collect();
        let (kind, bounds) = (self.kinds[texture], Bounds::of(vertices.iter().map(|vertex| vertex.position)));
        // A curve has no inside to swim in.
        let contents = kind.contents & (SOLID | PLAYER_CLIP | TRANSLUCENT);
        let (shader, fog) = (self.shader(texture, contents, kind.surface), self.fog_over(&vertices));
        self.map.add_face(shader, fog, FaceKind::Patch { width, height }, vertices, []);
        bounds
    }

    pub fn finish(mut self, space: &Space, entities: Vec<(usize, MapEntity)>, warnings: Vec<String>) -> Bsp {
        for &(plane, children) in &space.nodes {
            self.map.nodes.push(bsp::Node { plane: self.map.planes.len(), children });
            self.map.planes.push(bsp::Plane { normal: plane.normal.as_vec3(), distance: plane.distance as f32 });
        }
        for &(bounds, reached) in &space.leaves {
            let bounds = if bounds.is_empty() { Bounds::around(Vec3::ZERO, Vec3::ZERO) } else { bounds };
            self.map.leaves.push(bsp::Leaf { cluster: reached.then_some(0), bounds, faces: 0..0 });
        }
        (self.authored.lines, self.map.entities) = entities.into_iter().unzip();
        (self.map.authored, self.map.warnings) = (Some(self.authored), warnings);
        self.map
    }
}
