//! The contacts of one convex piece with any number of triangles, reduced to a few manifolds. All is in the piece's space.
//!
//! Most triangles take a few dot products: those that the piece is wholly above, and those under one of its faces. Only
//! the rest go to parry. Its contact with an edge may be a ghost, which the neighbouring triangle hides, so those come last,
//! deepest first, and one that lies under a plane that holds the piece already takes that plane's normal.

use glam::Vec3;
use rapier3d::{
    math::Pose as Placement,
    parry::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher},
    prelude as rapier,
};
use smallvec::SmallVec;

use super::{
    clusters::{Clusters, MARGIN, Point},
    convert,
    polytope::{self, Plane, Polygon},
};
use crate::math::Bounds;

/// Metres. A piece that has sunk no further into a triangle's plane is on top of it.
pub(super) const SILL: f32 = 0.01;

/// How the piece stands to the plane of the last triangle, which the next one often shares.
struct Floor {
    /// It faces the piece's middle.
    plane: Plane,
    /// Metres from it to the piece.
    gap: f32,
    /// The face that is turned to it, and the planes round that face's shadow, if the piece is on top.
    sole: Option<(Plane, Sides)>,
}

type Sides = SmallVec<[Plane; 4]>;

/// The planes round the shadow that a face casts along a direction.
fn sides_along(ring: &[Vec3], way: Vec3) -> Sides {
    let middle = ring.iter().sum::<Vec3>() / ring.len() as f32;
    let side = |(&from, &to): (&Vec3, &Vec3)| {
        let outward = (to - from).cross(way);
        Plane::through(from, if outward.dot(middle - from) > 0.0 { -outward } else { outward })
    };
    ring.iter().zip(ring.iter().cycle().skip(1)).map(side).collect()
}

/// A contact from parry.
struct Loose {
    normal: Vec3,
    /// The triangle's.
    face: Vec3,
    point: Point,
}

pub(super) struct Gatherer<'a> {
    shape: &'a dyn rapier::Shape,
    faces: Vec<(Plane, Polygon)>,
    middle: Vec3,
    pub radius: f32,
    /// Round the piece and its margin.
    pub bounds: Bounds,
    /// Metres by which rounding may misplace a corner.
    slack: f32,
    floor: Option<Floor>,
    /// Those of the face that last met a triangle, and its index.
    sides: Option<(usize, Sides)>,
    clusters: Clusters,
    loose: Vec<Loose>,
    manifold: ContactManifold<(), ()>,
}

impl<'a> Gatherer<'a> {
    pub fn new(shape: &'a dyn rapier::Shape, slack: f32) -> Self {
        let ((middle, radius), aabb) = (polytope::middle_and_radius(shape), shape.compute_local_aabb());
        Self {
            shape,
            faces: Vec::new(),
            middle,
            radius,
            bounds: convert::bounds(aabb).grown(Vec3::splat(MARGIN)),
            slack,
            floor: None,
            sides: None,
            clusters: Clusters::new(radius, aabb.half_extents()),
            loose: Vec::new(),
            manifold: ContactManifold::new(),
        }
    }

    #[inline]
    pub fn meet(&mut self, corners @ [a, b, c]: [Vec3; 3]) {
        if !(Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }).touches(self.bounds) {
            return;
        }
        let is_in = |floor: &Floor| floor.plane.heights_of(corners).abs().max_element() <= 1e-5 + self.slack;
        if !self.floor.as_ref().is_some_and(is_in) {
            let Some(normal) = (b - a).cross(c - a).try_normalize() else { return };
            let plane = Plane::through(a, if normal.dot(self.middle - a) < 0.0 { -normal } else { normal });
            self.floor = Some(self.floor_at(plane));
        }
        let Some(Floor { plane: Plane { normal, .. }, gap: ..=MARGIN, ref sole }) = self.floor else { return };
        if let Some((sole, sides)) = sole {
            return self.clusters.stand_on(corners, normal, *sole, sides);
        }
        // However deep the piece is in a plane, one triangle that holds it up shows that all of them do.
        if self.collide(corners, normal).is_some_and(|way| way.dot(normal) > 0.9999) {
            let sole = self.sole(normal);
            self.floor.iter_mut().zip([sole]).for_each(|(floor, sole)| floor.sole = sole);
        }
    }

    fn lowest(&self, up: Vec3) -> Vec3 {
        self.shape.as_support_map().map_or(self.middle, |convex| convex.local_support_point(-up))
    }

    fn floor_at(&mut self, plane: Plane) -> Floor {
        let gap = plane.height_of(self.lowest(plane.normal));
        if gap <= MARGIN && self.faces.is_empty() {
            self.faces = polytope::faces(self.shape);
        }
        Floor { plane, gap, sole: (-SILL..=MARGIN).contains(&gap).then(|| self.sole(plane.normal)).flatten() }
    }

    fn sole(&self, up: Vec3) -> Option<(Plane, Sides)> {
        let lowest = self.lowest(up);
        let at_lowest = self.faces.iter().filter(|(plane, _)| plane.height_of(lowest) > -1e-4);
        let (sole, corners) = at_lowest.min_by(|one, other| one.0.normal.dot(up).total_cmp(&other.0.normal.dot(up)))?;
        (sole.normal.dot(up) < -0.05).then(|| (*sole, sides_along(corners, up)))
    }

    /// Gives the direction in which the triangle pushes the piece, if they meet.
    fn collide(&mut self, corners @ [a, b, c]: [Vec3; 3], face: Vec3) -> Option<Vec3> {
        // The face that is turned most to it, and how far it reaches out beyond any other.
        let (mut facing, mut aside) = ((f32::MAX, 0, Vec3::splat(f32::MIN)), f32::MIN);
        for (index, (plane, _)) in self.faces.iter().enumerate() {
            let mut heights = plane.heights_of(corners);
            if heights.min_element() > MARGIN {
                return None;
            }
            if plane.normal.dot(face) < facing.0 {
                heights = std::mem::replace(&mut facing, (plane.normal.dot(face), index, heights)).2;
            }
            aside = aside.max(heights.max_element());
        }
        let (lean, index, heights) = facing;
        if lean < -0.7 && heights.min_element() > aside.min(-SILL) {
            let (plane, ref ring) = self.faces[index];
            let sides = self.sides.take().filter(|(own, _)| *own == index);
            let sides = sides.unwrap_or_else(|| (index, sides_along(ring, plane.normal)));
            self.clusters.stand_on(corners, -plane.normal, plane, &sides.1);
            self.sides = Some(sides);
            return Some(-plane.normal);
        }
        if self.radius > 0.0 {
            let size = a.distance_squared(b).max(a.distance_squared(c)).sqrt();
            if self.shape.distance_to_local_point(a, true) > size + MARGIN {
                return None;
            }
        }
        self.manifold.clear();
        let (place, triangle) = (&Placement::IDENTITY, &rapier::Triangle::new(a, b, c));
        (DefaultQueryDispatcher)
            .contact_manifold_convex_convex(place, self.shape, triangle, None, None, MARGIN, &mut self.manifold)
            .ok()?;
        let normal = (-self.manifold.local_n1).try_normalize()?;
        self.manifold.points.iter().find(|found| found.dist <= MARGIN)?;
        let normal = if normal.dot(face) > 0.99999 { face } else { normal };
        for found in self.manifold.points.iter().filter(|found| found.dist <= MARGIN || normal == face) {
            let point = Point { core: found.local_p1 + normal * self.radius, gap: found.dist };
            self.loose.push(Loose { normal, face, point });
        }
        Some(normal)
    }

    /// Tells each cluster's normal and points. `goes_on` is given a point of a triangle's edge, that triangle's normal and
    /// the contact's, and gives a point and the normal of the surface there, unless it really has such an edge.
    pub fn finish(
        mut self,
        goes_on: impl Fn(Vec3, Vec3, Vec3) -> Option<(Vec3, Vec3)>,
        tell: impl FnMut(Vec3, &[(u8, Point)]),
    ) {
        let mut loose = std::mem::take(&mut self.loose);
        loose.sort_by(|one, other| one.point.gap.total_cmp(&other.point.gap));
        let (mut clusters, radius) = (self.clusters, self.radius);
        let hidden = self.slack + if radius > 0.0 { 0.0002 } else { SILL / 2.0 };
        for Loose { normal, face, point } in loose {
            let ground = clusters.ground(normal, point);
            if normal == face || clusters.cluster_for(normal).is_some() {
                clusters.add(normal, point);
            } else if !clusters.absorbs(ground, point, hidden) && clusters.has_room_for(point) {
                let (at, normal) = goes_on(ground, face, normal).unwrap_or((ground, normal));
                clusters.add(normal, Point { gap: (point.core - at).dot(normal) - radius, ..point });
            }
        }
        clusters.each(tell);
    }
}
