//! A convex solid: planes for sweeps, and corners, edges and faces for everything else.

mod topology;

use std::{cell::RefCell, sync::Arc};

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use self::topology::{Face, Topology};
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
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Convex {
    /// The sides, then the bevels. A box swept against sides alone would be stopped in mid-air beside sharp edges.
    pub(super) planes: Planes,
    topology: Arc<Topology>,
    /// Whether the faces' planes come first and in order, as they do after a turn, whatever `topology` says.
    faces_first: bool,
    vertices: Vec<Vec3>,
    bounds: Bounds,
    material: Material,
    /// One for each face, or none if all are of `material`.
    face_materials: Vec<Material>,
}

impl PartialEq for Convex {
    fn eq(&self, other: &Self) -> bool {
        (&self.planes, &self.vertices, self.bounds) == (&other.planes, &other.vertices, other.bounds)
            && (self.material, &self.face_materials) == (other.material, &other.face_materials)
            && (&self.topology.edges, &self.topology.corners) == (&other.topology.edges, &other.topology.corners)
            && self.own_faces().eq(other.own_faces())
    }
}

impl Convex {
    pub(super) fn empty() -> Self {
        Self::of(&[], Vec::new(), Arc::default())
    }

    /// Its bounds are still to be set.
    fn of(planes: &[Plane], vertices: Vec<Vec3>, topology: Arc<Topology>) -> Self {
        let mut solid = Self {
            planes: Planes::default(),
            topology,
            faces_first: false,
            vertices,
            bounds: Bounds::EMPTY,
            material: Material::NONE,
            face_materials: Vec::new(),
        };
        planes.iter().for_each(|&plane| solid.planes.push(plane));
        solid.mark_faces();
        solid
    }

    /// A box along the axes.
    pub fn cuboid(bounds: Bounds) -> Self {
        Self { bounds, ..Self::of(&axial_planes(bounds), bounds.corners().to_vec(), Topology::cuboid()) }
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
        let mut solid = Self::from_stored_planes(sides).filter(|solid| solid.topology.faces.len() >= 4)?;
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
        let sides = [twice_area, -twice_area].map(|facing| {
            let normal = snapped(facing.normalize().as_vec3());
            Plane::new(normal, extent(corners, normal))
        });
        let (mut topology, mut ring) = (Topology::default(), (0..corners.len() as u32).collect::<Vec<_>>());
        for side in 0..2 {
            topology.add_face(side, &ring);
            ring.reverse();
        }
        let mut solid = Self::of(&sides, corners.to_vec(), Arc::new(topology));
        solid.add_bevels();
        Some(solid)
    }

    /// The space behind planes that already include their bevels, as a map's do. `None` if it is open-ended or empty.
    pub fn from_stored_planes(planes: &[Plane]) -> Option<Self> {
        if planes.len() > MOST_SIDES || planes.iter().any(|p| !p.distance.is_finite() || !p.normal.is_normalized()) {
            return None;
        }
        let Polytope { vertices, faces } = Polytope::behind(planes);
        let mut topology = Topology::default();
        faces.iter().for_each(|(plane, ring)| topology.add_face(*plane, ring));
        let mut solid = Self::of(planes, vertices, Arc::new(topology));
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
        // A level keeps many. Planes that grew block by block would leave holes in the heap, and a clone has no spare room.
        thread_local!(static ROOM: RefCell<Convex> = RefCell::new(Convex::empty()));
        ROOM.with_borrow_mut(|placed| {
            self.place_into(pose, placed);
            placed.clone()
        })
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
        self.face_materials = self.own_faces().map(|face| of_plane(face.plane as usize)).collect();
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
        self.topology.edges.iter().map(|ends| ends.map(|end| self.vertices[end as usize]))
    }

    #[inline]
    pub(super) fn has_edges(&self) -> bool {
        !self.topology.edges.is_empty()
    }

    /// Each face's plane, and its corners anticlockwise from outside.
    pub fn faces(&self) -> impl Iterator<Item = (Plane, Vec<Vec3>)> + '_ {
        self.own_faces().map(|face| {
            let ring = &self.topology.corners[face.start as usize..face.end as usize];
            (self.planes.get(face.plane as usize), ring.iter().map(|&corner| self.vertices[corner as usize]).collect())
        })
    }

    /// The plane of each face.
    pub(super) fn face_planes(&self) -> impl Iterator<Item = Plane> + '_ {
        self.own_faces().map(|face| self.planes.get(face.plane as usize))
    }

    #[inline]
    fn own_faces(&self) -> impl Iterator<Item = Face> + '_ {
        self.topology.faces(self.faces_first)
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
        (placed.topology, placed.faces_first) = (self.topology.clone(), self.faces_first);
        placed.planes.clear();
        placed.material = self.material;
        placed.face_materials.clone_from(&self.face_materials);
        let moved = |plane: Plane| {
            let normal = snapped(pose.rotation * plane.normal);
            Plane { normal, distance: plane.distance + normal.dot(pose.position), ..plane }
        };
        if pose.rotation == Quat::IDENTITY || self.topology.faces.is_empty() {
            self.planes.iter().for_each(|plane| placed.planes.push(moved(plane)));
            placed.mark_faces();
            placed.bounds = Bounds::of(self.bounds.corners().map(|corner| pose.to_world(corner)));
            return;
        }
        self.face_planes().for_each(|plane| placed.planes.push(moved(plane)));
        placed.faces_first = true;
        placed.mark_faces();
        placed.add_bevels();
    }

    fn mark_faces(&mut self) {
        self.topology.faces(self.faces_first).for_each(|face| self.planes.mark_face(face.plane as usize));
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
        for edge in 0..self.topology.edges.len() {
            let [from, to] = self.topology.edges[edge].map(|end| self.vertices[end as usize]);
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

fn axial_planes(bounds: Bounds) -> [Plane; 6] {
    std::array::from_fn(|side| match (side / 2, side % 2) {
        (axis, 0) => Plane::new(-Vec3::AXES[axis], -bounds.min[axis]),
        (axis, _) => Plane::new(Vec3::AXES[axis], bounds.max[axis]),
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
    fn from(solid: Convex) -> Self {
        let faces = solid.own_faces().collect();
        let Convex { planes, topology, vertices, bounds, material, face_materials, .. } = solid;
        let (edges, corners) = (topology.edges.clone(), topology.corners.clone());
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
        let topology = Arc::new(Topology { edges, faces, corners });
        Ok(Self { bounds, material, face_materials, ..Self::of(&planes, vertices, topology) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::turn;

    #[test]
    fn boxes_and_placed_copies_share_their_topology_and_keep_their_own_planes() {
        let pose = Pose { position: Vec3::new(3.0, 1.0, 0.0), rotation: turn(Vec3::ONE.normalize(), 30.0) };
        let [small, large] = [1.0, 2.0].map(|half| Convex::cuboid(Bounds::around(Vec3::ZERO, Vec3::splat(half))));
        assert!(Arc::ptr_eq(&small.topology, &large.placed(pose).topology));

        // A map's brush may have a bevel before its sides.
        let planes: Vec<_> = [Plane::new(Vec3::ONE.normalize(), 9.0)].into_iter().chain(small.planes()).collect();
        let brush = Convex::from_stored_planes(&planes).unwrap();
        let turned = brush.placed(pose).placed(Pose { position: Vec3::X, rotation: Quat::IDENTITY });
        assert!(Arc::ptr_eq(&brush.topology, &turned.topology));
        for (plane, corners) in turned.faces() {
            assert!(corners.iter().all(|&corner| plane.height_of(corner).abs() < 1e-5), "{plane:?}");
        }
        assert_eq!(Convex::try_from(Stored::from(turned.clone())), Ok(turned));
    }
}
