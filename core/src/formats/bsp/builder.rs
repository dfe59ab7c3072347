//! Writes small maps for tests. Arguments are in metres with Y up, as everywhere else.
//!
//! It shares nothing with the reader, and the end-to-end tests include it too.

#![allow(dead_code, reason = "each crate that includes it uses a part")]

use crate::{
    glam::Vec3,
    math::{Bounds, MAP_UNITS_PER_METRE, to_map},
};

pub(crate) const ENTITIES: usize = 0;
pub(crate) const SHADERS: usize = 1;
pub(crate) const PLANES: usize = 2;
pub(crate) const NODES: usize = 3;
pub(crate) const LEAVES: usize = 4;
pub(crate) const LEAF_FACES: usize = 5;
pub(crate) const LEAF_BRUSHES: usize = 6;
pub(crate) const MODELS: usize = 7;
pub(crate) const BRUSHES: usize = 8;
pub(crate) const SIDES: usize = 9;
pub(crate) const VERTICES: usize = 10;
pub(crate) const INDICES: usize = 11;
pub(crate) const FOGS: usize = 12;
pub(crate) const FACES: usize = 13;
pub(crate) const LIGHTMAPS: usize = 14;
pub(crate) const LIGHT_GRID: usize = 15;
pub(crate) const VISIBILITY: usize = 16;
const RECORD_BYTES: [usize; 17] = [1, 72, 16, 36, 48, 4, 4, 40, 12, 8, 44, 4, 72, 104, 49_152, 8, 1];

/// A map of one node, at X = 0, with an open leaf on each side that lists everything in model 0.
pub(crate) struct MapBuilder {
    lumps: [Vec<u8>; 17],
    /// The bounds of each model, and how many faces and brushes came before it.
    models: Vec<(Bounds, i32, i32)>,
    /// The lightmap of the faces added from now on.
    pub lightmap: i32,
    /// The colour of the vertices added from now on.
    pub colour: [u8; 4],
}

impl MapBuilder {
    /// Shader 0 is `textures/stone`, and solid.
    pub fn new() -> Self {
        let mut map = Self {
            lumps: Default::default(),
            models: vec![(Bounds::EMPTY, 0, 0)],
            lightmap: -3,
            colour: [32, 32, 32, 255],
        };
        map.shader("textures/stone", 0, 1);
        map.plane(Vec3::X, 0.0);
        map.ints(NODES, &[0, -1, -2, 0, 0, 0, 0, 0, 0]);
        map.entity(&[("classname", "worldspawn")]);
        map
    }

    pub fn shader(&mut self, name: &str, surface_flags: u32, contents: u32) -> i32 {
        self.lumps[SHADERS].extend(name.bytes().chain([0; 64]).take(64));
        self.ints(SHADERS, &[surface_flags as i32, contents as i32]);
        self.count(SHADERS) - 1
    }

    /// Values are as a map has them: map units, Z up.
    pub fn entity(&mut self, pairs: &[(&str, &str)]) {
        let lines: String = pairs.iter().map(|(key, value)| format!("\"{key}\" \"{value}\"\n")).collect();
        self.lumps[ENTITIES].extend(format!("{{\n{lines}}}\n").bytes());
    }

    /// A box brush.
    pub fn cuboid(&mut self, min: impl Into<Vec3>, max: impl Into<Vec3>, shader: i32) {
        let bounds = Bounds { min: min.into(), max: max.into() };
        self.grow(&[bounds.min, bounds.max]);
        let normals = [-Vec3::X, Vec3::X, Vec3::Z, -Vec3::Z, -Vec3::Y, Vec3::Y];
        self.brush(&normals.map(|normal| (normal, normal.dot(bounds.min).max(normal.dot(bounds.max)))), shader);
    }

    /// A brush of any planes, each an outward normal and a distance. It does not grow its model's bounds.
    pub fn brush(&mut self, planes: &[(Vec3, f32)], shader: i32) {
        self.ints(BRUSHES, &[self.count(SIDES), planes.len() as i32, shader]);
        for &(normal, distance) in planes {
            self.ints(SIDES, &[self.count(PLANES), shader]);
            self.plane(normal, distance);
        }
    }

    /// A drawn face. Its corners go anticlockwise seen from the front.
    pub fn quad(&mut self, corners: [Vec3; 4], shader: i32) {
        self.face(1, &corners, shader, [0, 0]);
    }

    /// A patch of control points, row after row. It faces (along a row) x (down a column).
    pub fn patch(&mut self, points: &[Vec3], width: usize, shader: i32) {
        self.face(2, points, shader, [width as i32, (points.len() / width) as i32]);
    }

    /// Makes what is added from now on part of a new brush model, and returns its number.
    pub fn model(&mut self) -> usize {
        self.models.push((Bounds::EMPTY, self.count(FACES), self.count(BRUSHES)));
        self.models.len() - 1
    }

    /// The bytes of a lump, by its place in the header, to be added to or damaged.
    pub fn lump(&mut self, number: usize) -> &mut Vec<u8> {
        &mut self.lumps[number]
    }

    /// The file.
    pub fn build(mut self) -> Vec<u8> {
        self.model();
        for pair in self.models.clone().windows(2) {
            let ((bounds, face, brush), (_, face_end, brush_end)) = (pair[0], pair[1]);
            let (a, b) = (Vec3::from(to_map(bounds.min)), Vec3::from(to_map(bounds.max)));
            self.floats(MODELS, &[a.min(b).to_array(), a.max(b).to_array()].concat());
            self.ints(MODELS, &[face, face_end - face, brush, brush_end - brush]);
        }
        let (_, faces, brushes) = self.models[1];
        self.ints(LEAF_FACES, &Vec::from_iter(0..faces));
        self.ints(LEAF_BRUSHES, &Vec::from_iter(0..brushes));
        self.ints(LEAVES, &[0, 0, 0, -4096, -4096, 4096, 4096, 4096, 0, faces, 0, brushes]);
        self.ints(LEAVES, &[1, 0, -4096, -4096, -4096, 0, 4096, 4096, 0, faces, 0, brushes]);
        let mut file = [*b"IBSP", 46_i32.to_le_bytes()].concat();
        let mut offset = 8 + 8 * self.lumps.len();
        for lump in &self.lumps {
            file.extend([offset, lump.len()].iter().flat_map(|&number| (number as i32).to_le_bytes()));
            offset += lump.len();
        }
        [file, self.lumps.concat()].concat()
    }

    fn face(&mut self, kind: i32, points: &[Vec3], shader: i32, patch_size: [i32; 2]) {
        self.grow(points);
        let (first_vertex, first_index) = (self.count(VERTICES), self.count(INDICES));
        self.ints(FACES, &[shader, -1, kind, first_vertex, points.len() as i32, first_index, 6, self.lightmap]);
        self.ints(FACES, &[&[0; 16][..], &patch_size].concat());
        self.ints(INDICES, &[0, 2, 1, 0, 3, 2]);
        let normal = (points[1] - points[0]).cross(points[points.len() - 1] - points[0]).normalize_or_zero();
        for (&point, uv) in points.iter().zip([[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].iter().cycle()) {
            self.floats(VERTICES, &[&to_map(point)[..], uv, uv, &to_map(normal / MAP_UNITS_PER_METRE)].concat());
            self.lumps[VERTICES].extend(self.colour);
        }
    }

    fn plane(&mut self, normal: Vec3, distance: f32) {
        self.floats(PLANES, &to_map(normal / MAP_UNITS_PER_METRE));
        self.floats(PLANES, &[distance * MAP_UNITS_PER_METRE]);
    }

    fn grow(&mut self, points: &[Vec3]) {
        let (bounds, ..) = self.models.last_mut().expect("model 0 is there from the start");
        *bounds = bounds.union(Bounds::of(points.iter().copied()));
    }

    /// The records in a lump so far.
    pub fn count(&self, lump: usize) -> i32 {
        (self.lumps[lump].len() / RECORD_BYTES[lump]) as i32
    }

    /// Adds numbers to a lump.
    pub fn ints(&mut self, lump: usize, values: &[i32]) {
        self.lumps[lump].extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }

    fn floats(&mut self, lump: usize, values: &[f32]) {
        self.lumps[lump].extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }
}
