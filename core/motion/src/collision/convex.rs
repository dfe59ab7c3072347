//! A convex solid: planes for sweeps, and corners, edges and faces for everything else.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{
    Material, Plane, SurfaceFlags,
    planes::Planes,
    polytope::{FAR, Polytope},
};
use crate::math::{Bounds, Pose, rounding};

/// The most sides that a solid may have. Finding its faces takes time in the square of this.
pub(super) const MOST_SIDES: usize = 1024;
/// Metres within which a corner lies on a plane.
pub(super) const FLAT: f32 = 1.0e-4;
/// Unit normals that differ by no more than this along each axis count as one.
const SAME_WAY: f32 = 2.0e-5;

/// A convex solid, or a flat convex polygon that blocks from both sides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Convex {
    /// The sides, then the bevels. A box swept against sides alone would be stopped in mid-air beside sharp edges.
    pub(super) planes: Planes,
    pub(super) edges: Vec<[u32; 2]>,
    vertices: Vec<Vec3>,
    faces: Vec<Face>,
    corners: Vec<u32>,
    bounds: Bounds,
    material: Material,
    /// One for each face, or none if all are of `material`.
    face_materials: Vec<Material>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Face {
    plane: u32,
    /// Its run in `corners`.
    start: u32,
    end: u32,
}

impl Convex {
    pub(super) fn empty() -> Self {
        let (edges, vertices, faces, corners) = Default::default();
        Self {
            planes: Planes::default(),
            edges,
            vertices,
            faces,
            corners,
            bounds: Bounds::EMPTY,
            material: Material::NONE,
            face_materials: Vec::new(),
        }
    }

    /// A box along the axes.
    pub fn cuboid(bounds: Bounds) -> Self {
        let mut solid = Self::empty();
        solid.vertices = bounds.corners().to_vec();
        let rings = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        for (plane, ring) in axial_planes(bounds).zip(rings) {
            solid.planes.push(plane);
            solid.add_face(solid.planes.len() - 1, &ring);
        }
        solid.bounds = bounds;
        solid
    }

    /// The smallest solid that holds the points. `None` if they span no volume, are not finite, or need over 1,024 sides.
    ///
    /// It needs the `parry` feature.
    #[cfg(feature = "parry")]
    pub fn hull(points: &[Vec3]) -> Option<Self> {
        if points.len() < 4 || !points.iter().copied().all(is_near) {
            return None;
        }
        let mut sides = super::hull::sides(points)?;
        sides.iter_mut().for_each(|side| side.distance = extent(points, side.normal));
        Self::from_planes(&sides)
    }

    /// The space behind some planes. `None` if it is open-ended, has no volume, or has over 1,024 sides.
    pub fn from_planes(sides: &[Plane]) -> Option<Self> {
        let mut solid = Self::from_stored_planes(sides).filter(|solid| solid.faces.len() >= 4)?;
        solid.add_bevels();
        Some(solid)
    }

    /// A flat convex polygon, its corners in order. `None` if it has no area.
    pub fn polygon(corners: &[Vec3]) -> Option<Self> {
        let first = corners.first()?.as_dvec3();
        let fan = corners.windows(2).map(|pair| (pair[0].as_dvec3() - first).cross(pair[1].as_dvec3() - first));
        let twice_area = fan.sum::<glam::DVec3>();
        if twice_area.length() < 1e-8 || corners.len() > MOST_SIDES || !corners.iter().copied().all(is_near) {
            return None;
        }
        let mut solid = Self::empty();
        solid.vertices = corners.to_vec();
        let mut ring: Vec<u32> = (0..corners.len() as u32).collect();
        for facing in [twice_area, -twice_area] {
            let normal = snapped(facing.normalize().as_vec3());
            solid.planes.push(Plane::new(normal, extent(corners, normal)));
            solid.add_face(solid.planes.len() - 1, &ring);
            ring.reverse();
        }
        solid.add_bevels();
        Some(solid)
    }

    /// The space behind planes that already include their bevels, as a map's do. `None` if it is open-ended or empty.
    pub fn from_stored_planes(planes: &[Plane]) -> Option<Self> {
        if planes.len() > MOST_SIDES || planes.iter().any(|p| !p.distance.is_finite() || !p.normal.is_normalized()) {
            return None;
        }
        let Polytope { vertices, faces } = Polytope::behind(planes);
        let mut solid = Self { vertices, ..Self::empty() };
        planes.iter().for_each(|&plane| solid.planes.push(plane));
        faces.iter().for_each(|(plane, ring)| solid.add_face(*plane, ring));
        solid.bounds = Bounds::of(solid.vertices.iter().copied());
        // Stored bounding planes can stand a little off the corners, and it is they that stop a box.
        for plane in planes {
            for axis in (0..3).filter(|&axis| plane.normal[axis].abs() == 1.0) {
                let side = if plane.normal[axis] > 0.0 { &mut solid.bounds.max } else { &mut solid.bounds.min };
                let tighter =
                    planes.iter().any(|other| other.normal == plane.normal && other.distance < plane.distance);
                if !tighter {
                    side[axis] = plane.distance * plane.normal[axis];
                }
            }
        }
        (!solid.bounds.is_empty() && is_near(solid.bounds.min) && is_near(solid.bounds.max)).then_some(solid)
    }

    /// The same solid, turned and moved.
    pub fn placed(&self, pose: Pose) -> Self {
        let mut placed = self.clone();
        self.place_into(pose, &mut placed);
        placed
    }

    /// The same solid with these flags on every side.
    pub fn with_surface(mut self, surface: SurfaceFlags) -> Self {
        self.planes.set_surfaces(surface);
        self
    }

    /// The same solid, made of this.
    pub fn with_material(self, material: Material) -> Self {
        Self { material, face_materials: Vec::new(), ..self }
    }

    /// The same solid, with a material for each face by its place among [`Self::planes`].
    pub fn with_face_materials(mut self, of_plane: impl Fn(usize) -> Material) -> Self {
        self.face_materials = self.faces.iter().map(|face| of_plane(face.plane as usize)).collect();
        self.material = self.material_facing(Vec3::Y);
        if self.face_materials.iter().all(|&material| material == self.material) {
            self.face_materials = Vec::new();
        }
        self
    }

    /// What it is made of. Where its faces differ, this is the top one's.
    #[inline]
    pub fn material(&self) -> Material {
        self.material
    }

    /// The material of the face that leans most to a direction, which is what a hit with that normal gives.
    pub fn material_facing(&self, normal: Vec3) -> Material {
        let faces = self.face_materials.iter().zip(self.face_planes());
        let leans = faces.map(|(&material, plane)| (plane.normal.dot(normal), material));
        leans.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.material, |(_, material)| material)
    }

    /// The box round it.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Its corners.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// The ends of each edge.
    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> + '_ {
        self.edges.iter().map(|ends| ends.map(|end| self.vertices[end as usize]))
    }

    /// Each face's plane, and its corners anticlockwise from outside.
    pub fn faces(&self) -> impl Iterator<Item = (Plane, Vec<Vec3>)> + '_ {
        self.faces.iter().map(|face| {
            let ring = &self.corners[face.start as usize..face.end as usize];
            (self.planes.get(face.plane as usize), ring.iter().map(|&corner| self.vertices[corner as usize]).collect())
        })
    }

    /// The plane of each face.
    pub(super) fn face_planes(&self) -> impl Iterator<Item = Plane> + '_ {
        self.faces.iter().map(|face| self.planes.get(face.plane as usize))
    }

    /// Its sides and bevels.
    pub fn planes(&self) -> impl ExactSizeIterator<Item = Plane> + Clone + '_ {
        self.planes.iter()
    }

    /// Whether a point is inside it or on it.
    pub fn contains(&self, point: Vec3) -> bool {
        self.planes.highest(point, Vec3::ZERO).1 <= 0.0
    }

    /// Overwrites `placed` without allocating, once it has room.
    pub(super) fn place_into(&self, pose: Pose, placed: &mut Self) {
        placed.vertices.clear();
        placed.vertices.extend(self.vertices.iter().map(|&vertex| pose.to_world(vertex)));
        placed.edges.clone_from(&self.edges);
        placed.corners.clone_from(&self.corners);
        placed.faces.clone_from(&self.faces);
        placed.planes.clear();
        placed.material = self.material;
        placed.face_materials.clone_from(&self.face_materials);
        let moved = |plane: Plane| {
            let normal = snapped(pose.rotation * plane.normal);
            Plane { normal, distance: plane.distance + normal.dot(pose.position), ..plane }
        };
        if pose.rotation == Quat::IDENTITY || self.faces.is_empty() {
            self.planes.iter().for_each(|plane| placed.planes.push(moved(plane)));
            placed.mark_faces();
            placed.bounds = Bounds::of(self.bounds.corners().map(|corner| pose.to_world(corner)));
            return;
        }
        for (index, face) in (0..).zip(&mut placed.faces) {
            placed.planes.push(moved(self.planes.get(face.plane as usize)));
            face.plane = index;
        }
        placed.mark_faces();
        placed.add_bevels();
    }

    fn mark_faces(&mut self) {
        self.faces.iter().for_each(|face| self.planes.mark_face(face.plane as usize));
    }

    fn add_face(&mut self, plane: usize, ring: &[u32]) {
        let start = self.corners.len() as u32;
        self.planes.mark_face(plane);
        self.corners.extend(ring);
        self.faces.push(Face { plane: plane as u32, start, end: self.corners.len() as u32 });
        for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let edge = [a.min(b), a.max(b)];
            if !self.edges.contains(&edge) {
                self.edges.push(edge);
            }
        }
    }

    /// Adds the planes that a box's faces and edges meet: the bounds, and each edge crossed with each axis.
    fn add_bevels(&mut self) {
        let sides = self.planes.len();
        self.bounds = Bounds::of(self.vertices.iter().copied());
        for plane in axial_planes(self.bounds) {
            if !self.planes.any_facing(plane.normal, SAME_WAY) {
                self.add_bevel(plane, sides);
            }
        }
        let flat = FLAT.max(rounding_within(self.bounds));
        for edge in 0..self.edges.len() {
            let [from, to] = self.edges[edge].map(|end| self.vertices[end as usize]);
            for axis in Vec3::AXES {
                let across = (to - from).cross(axis);
                if across.length_squared() < FLAT * FLAT {
                    continue;
                }
                let normal = snapped(across.normalize());
                for normal in [normal, Vec3::ZERO - normal] {
                    if !self.planes.any_facing(normal, SAME_WAY)
                        && self.vertices.iter().all(|&vertex| normal.dot(vertex - from) < flat)
                    {
                        self.add_bevel(Plane::new(normal, extent(&self.vertices, normal)), sides);
                    }
                }
            }
        }
    }

    /// A bevel feels like the side that it leans to most.
    fn add_bevel(&mut self, bevel: Plane, sides: usize) {
        let lean = |side: &Plane| side.normal.dot(bevel.normal);
        let nearest = self.planes.iter().take(sides).max_by(|a, b| lean(a).total_cmp(&lean(b)));
        self.planes.push(Plane { surface: nearest.map(|side| side.surface).unwrap_or_default(), ..bevel });
    }
}

fn is_near(point: Vec3) -> bool {
    point.abs().cmplt(Vec3::splat(FAR as f32)).all()
}

/// Metres by which rounding may take a corner off its plane, in a solid that reaches so far from the origin.
pub(super) fn rounding_within(bounds: Bounds) -> f32 {
    rounding(bounds.min.abs().max(bounds.max.abs()))
}

pub(super) fn extent(points: &[Vec3], direction: Vec3) -> f32 {
    points.iter().map(|point| point.dot(direction)).fold(f32::MIN, f32::max)
}

/// Clears the rounding dust off a unit normal, so that a level floor is exactly level.
pub(super) fn snapped(normal: Vec3) -> Vec3 {
    Vec3::select(normal.abs().cmplt(Vec3::splat(3e-7)), Vec3::ZERO, normal).normalize()
}

fn axial_planes(bounds: Bounds) -> impl Iterator<Item = Plane> {
    (0..3).flat_map(move |axis| {
        [Plane::new(-Vec3::AXES[axis], -bounds.min[axis]), Plane::new(Vec3::AXES[axis], bounds.max[axis])]
    })
}

/// A solid in a save or a message. Nothing is derived again, so that it answers with the same bits.
#[derive(Serialize, Deserialize)]
struct Stored {
    planes: Vec<Plane>,
    vertices: Vec<Vec3>,
    edges: Vec<[u32; 2]>,
    faces: Vec<Face>,
    corners: Vec<u32>,
    bounds: Bounds,
    #[serde(default)]
    material: Material,
    #[serde(default)]
    face_materials: Vec<Material>,
}

impl From<Convex> for Stored {
    fn from(Convex { planes, edges, vertices, faces, corners, bounds, material, face_materials }: Convex) -> Self {
        Self { planes: planes.iter().collect(), vertices, edges, faces, corners, bounds, material, face_materials }
    }
}

impl TryFrom<Stored> for Convex {
    type Error = &'static str;

    fn try_from(
        Stored { planes, vertices, edges, faces, corners, bounds, material, face_materials }: Stored,
    ) -> Result<Self, Self::Error> {
        let face_fits = |face: &Face| {
            let ring = corners.get(face.start as usize..face.end as usize);
            (face.plane as usize) < planes.len() && ring.is_some_and(|ring| ring.len() >= 3)
        };
        let sound = (1..=16 * MOST_SIDES).contains(&planes.len())
            && vertices.len().max(edges.len()).max(faces.len()).max(corners.len()) <= 8 * MOST_SIDES
            && planes.iter().all(|plane| plane.normal.is_normalized() && plane.distance.is_finite())
            && vertices.iter().chain([&bounds.min, &bounds.max]).copied().all(is_near)
            && edges.as_flattened().iter().chain(&corners).all(|&vertex| (vertex as usize) < vertices.len())
            && faces.iter().all(face_fits)
            && [0, faces.len()].contains(&face_materials.len());
        if !sound {
            return Err("a convex solid is damaged");
        }
        let mut solid =
            Self { planes: Planes::default(), edges, vertices, faces, corners, bounds, material, face_materials };
        planes.into_iter().for_each(|plane| solid.planes.push(plane));
        solid.mark_faces();
        Ok(solid)
    }
}
