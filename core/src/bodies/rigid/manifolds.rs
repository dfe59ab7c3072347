//! The contacts of one convex piece with any number of triangles, reduced to a few manifolds. All is in the piece's space.
//!
//! Most triangles take a few dot products: those that the piece is wholly above, and those under the middle of a face. Only
//! the rest go to parry. Its contact with an edge may be a ghost, which the neighbouring triangle hides, so those come last,
//! deepest first, and one that lies under a plane that holds the piece already takes that plane's normal.

use glam::{Vec2, Vec3, Vec4};
use rapier3d::{
    math::Pose as Placement,
    parry::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher},
    prelude as rapier,
};
use smallvec::SmallVec;

use super::polytope::{self, Plane, Polygon};
use crate::math::Bounds;

/// Metres within which a contact is kept, as rapier keeps its own.
pub(super) const MARGIN: f32 = 0.02;
/// Metres. A piece that has sunk no further into a triangle's plane is on top of it.
pub(super) const SILL: f32 = 0.01;
const MOST_CLUSTERS: usize = 6;
/// What a metre of gap takes from a point's claim to be a corner of its cluster, whose width is 2. The first finds the
/// points that hold the piece up, and the second those that it would rock onto.
const GAP_PENALTIES: [f32; 2] = [800.0, 70.0];
/// Four directions and their opposites. None is along a box's side, where two corners would tie.
const ACROSS: Vec4 = Vec4::new(0.924, 0.383, -0.383, -0.924);
const ALONG: Vec4 = Vec4::new(0.383, 0.924, 0.924, 0.383);

/// A contact. `core` is on the piece, or on the axis of a round one.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub core: Vec3,
    pub gap: f32,
}

/// The contacts that have about one normal.
struct Cluster {
    /// The ground's, at the deepest contact that has its own normal.
    plane: Plane,
    deepest: Point,
    /// Take a point to the cluster's own coordinates.
    axes: [Vec3; 2],
    corners: [Point; 16],
    claims: [Vec4; 4],
    /// The corners of the points beyond the margin, and how far out each is. A piece that turns fast comes down on them.
    raised: [(f32, Point); 4],
}

impl Cluster {
    #[inline]
    fn place(&self, point: Point) -> Vec2 {
        Vec2::from(self.axes.map(|axis| axis.dot(point.core)))
    }

    #[inline]
    fn widen(&mut self, point: Point) {
        let (place, [much, little]) = (self.place(point), GAP_PENALTIES.map(|penalty| penalty * point.gap));
        let reach = ACROSS * place.x + ALONG * place.y;
        if point.gap > MARGIN {
            for (best, reach) in self.raised.iter_mut().zip([reach.x, reach.z, -reach.x, -reach.z]) {
                *best = if reach > best.0 { (reach, point) } else { *best };
            }
        }
        for (four, claims) in [reach - much, -reach - much, reach - little, -reach - little].into_iter().enumerate() {
            let mut better = claims.cmpgt(self.claims[four]).bitmask();
            while better != 0 {
                let lane = better.trailing_zeros() as usize;
                (self.corners[4 * four + lane], self.claims[four][lane]) = (point, claims[lane]);
                better &= better - 1;
            }
        }
    }

    /// Its distinct points, each with a number that it is likely to have in the next tick too.
    fn points(&self) -> SmallVec<[(u8, Point); 9]> {
        let mut points = SmallVec::<[(u8, Point); 9]>::new();
        let raised = (16..).zip(self.raised).filter(|(_, (reach, _))| *reach > f32::MIN);
        for (slot, corner) in (0..).zip(self.corners).chain(raised.map(|(slot, (_, point))| (slot, point))) {
            if points.iter().all(|&(_, other)| self.place(other).distance(self.place(corner)) > 0.05) {
                points.push((slot, corner));
            }
        }
        if points.iter().all(|(_, corner)| corner.gap > self.deepest.gap + 0.0003) {
            points.push((20, self.deepest));
        }
        points
    }
}

/// How the piece stands to the plane of the last triangle, which the next one often shares.
struct Floor {
    /// It faces the piece's middle.
    plane: Plane,
    /// Metres from it to the piece.
    gap: f32,
    /// The face that is turned to it, and the planes round that face's shadow, if the piece is on top.
    sole: Option<(Plane, SmallVec<[Plane; 4]>)>,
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
    clusters: SmallVec<[Cluster; MOST_CLUSTERS]>,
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
            bounds: Bounds { min: aabb.mins, max: aabb.maxs }.grown(Vec3::splat(MARGIN)),
            slack,
            floor: None,
            clusters: SmallVec::new(),
            loose: Vec::new(),
            manifold: ContactManifold::new(),
        }
    }

    #[inline]
    pub fn meet(&mut self, corners @ [a, b, c]: [Vec3; 3]) {
        if !Bounds::of(corners).touches(self.bounds) {
            return;
        }
        let is_in = |floor: &Floor| corners.iter().all(|&at| floor.plane.height_of(at).abs() <= 1e-5 + self.slack);
        let mut floor = match self.floor.take().filter(is_in) {
            Some(floor) => floor,
            None => {
                let Some(normal) = (b - a).cross(c - a).try_normalize() else { return };
                self.floor_at(Plane::through(a, if normal.dot(self.middle - a) < 0.0 { -normal } else { normal }))
            }
        };
        match &floor.sole {
            _ if floor.gap > MARGIN => {}
            Some((sole, sides)) => self.stand_on(corners, floor.plane.normal, *sole, sides),
            None => {
                // However deep the piece is in a plane, one triangle that holds it up shows that all of them do.
                if self.collide(corners, floor.plane.normal).is_some_and(|way| way.dot(floor.plane.normal) > 0.9999) {
                    floor.sole = self.sole(floor.plane.normal);
                }
            }
        }
        self.floor = Some(floor);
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

    fn sole(&self, up: Vec3) -> Option<(Plane, SmallVec<[Plane; 4]>)> {
        let lowest = self.lowest(up);
        let at_lowest = self.faces.iter().filter(|(plane, _)| plane.height_of(lowest) > -1e-4);
        let (sole, corners) = at_lowest.min_by(|one, other| one.0.normal.dot(up).total_cmp(&other.0.normal.dot(up)))?;
        let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let side = |(&from, &to): (&Vec3, &Vec3)| {
            let outward = (to - from).cross(up);
            Plane::through(from, if outward.dot(middle - from) > 0.0 { -outward } else { outward })
        };
        let sides = corners.iter().zip(corners.iter().cycle().skip(1)).map(side);
        (sole.normal.dot(up) < -0.05).then(|| (*sole, sides.collect()))
    }

    #[inline]
    fn stand_on(&mut self, corners: [Vec3; 3], up: Vec3, sole: Plane, sides: &[Plane]) {
        let mut cut = None::<Polygon>;
        for side in sides {
            match corners.iter().filter(|&&corner| side.height_of(corner) > 0.0).count() {
                0 => {}
                3 => return,
                _ => cut = Some(side.clip(cut.as_deref().unwrap_or(&corners))),
            }
        }
        let per_height = -1.0 / sole.normal.dot(up);
        for &at in cut.as_deref().unwrap_or(&corners) {
            let gap = sole.height_of(at) * per_height;
            self.add(up, Point { core: at + up * gap, gap });
        }
    }

    /// Gives the direction in which the triangle pushes the piece, if they meet.
    fn collide(&mut self, corners @ [a, b, c]: [Vec3; 3], face: Vec3) -> Option<Vec3> {
        let (mut nearest, mut second) = ((f32::MIN, None), f32::MIN);
        for (plane, _) in &self.faces {
            let heights = Vec3::from(corners.map(|corner| plane.height_of(corner)));
            if heights.min_element() > MARGIN {
                return None;
            }
            second = second.max(heights.max_element().min(nearest.0));
            if heights.max_element() > nearest.0 {
                nearest = (heights.max_element(), Some((*plane, heights)));
            }
        }
        if let Some((plane, heights)) = nearest.1
            && second < heights.min_element().min(0.0)
            && plane.normal.dot(face) < -0.7
        {
            for (at, gap) in corners.into_iter().zip(heights.to_array()) {
                self.add(-plane.normal, Point { core: at - plane.normal * gap, gap });
            }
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

    fn ground(&self, normal: Vec3, point: Point) -> Vec3 {
        point.core - normal * (self.radius + point.gap)
    }

    /// A ball feels a crease of one degree, where a flat face bridges one of three.
    #[inline]
    fn cluster_for(&self, normal: Vec3) -> Option<usize> {
        let alike = if self.radius > 0.0 { 0.99985 } else { 0.9986 };
        self.clusters.iter().position(|cluster| cluster.plane.normal.dot(normal) > alike)
    }

    #[inline]
    fn add(&mut self, normal: Vec3, point: Point) {
        let Some(index) = self.cluster_for(normal) else { return self.begin_cluster(normal, point) };
        if point.gap < self.clusters[index].deepest.gap {
            let plane = Plane::through(self.ground(normal, point), normal);
            (self.clusters[index].plane, self.clusters[index].deepest) = (plane, point);
        }
        self.clusters[index].widen(point);
    }

    fn begin_cluster(&mut self, normal: Vec3, point: Point) {
        if self.clusters.len() == MOST_CLUSTERS {
            let gap = |index: &usize| self.clusters[*index].deepest.gap;
            let widest = (0..MOST_CLUSTERS).max_by(|one, other| gap(one).total_cmp(&gap(other))).unwrap_or_default();
            if gap(&widest) <= point.gap {
                return;
            }
            self.clusters.remove(widest);
        }
        // The first axis that is far from the normal, so that a slight tilt does not choose another.
        let axis = Vec3::AXES.into_iter().find(|axis| axis.dot(normal).abs() < 0.6).unwrap_or(Vec3::X);
        let (across, half) = (axis.reject_from_normalized(normal).normalize(), self.bounds.size() / 2.0 - MARGIN);
        let mut cluster = Cluster {
            plane: Plane::through(self.ground(normal, point), normal),
            deepest: point,
            axes: [across, normal.cross(across)].map(|axis| axis / axis.abs().dot(half).max(1e-3)),
            corners: [point; 16],
            claims: [Vec4::MIN; 4],
            raised: [(f32::MIN, point); 4],
        };
        cluster.widen(point);
        self.clusters.push(cluster);
    }

    /// Tells each cluster's normal and points. `goes_on` is given a point of a triangle's edge, that triangle's normal and
    /// the contact's, and gives a point and the normal of the surface there, unless it really has such an edge.
    pub fn finish(
        mut self,
        goes_on: impl Fn(Vec3, Vec3, Vec3) -> Option<(Vec3, Vec3)>,
        mut tell: impl FnMut(Vec3, &[(u8, Point)]),
    ) {
        let mut loose = std::mem::take(&mut self.loose);
        loose.sort_by(|one, other| one.point.gap.total_cmp(&other.point.gap));
        let hidden = self.slack + if self.radius > 0.0 { 0.0002 } else { SILL / 2.0 };
        for Loose { normal, face, point } in loose {
            let (ground, radius) = (self.ground(normal, point), self.radius);
            if normal == face || self.cluster_for(normal).is_some() {
                self.add(normal, point);
            } else if let Some(over) = self.clusters.iter_mut().find(|over| over.plane.height_of(ground) < hidden) {
                let gap = (point.core - ground).dot(over.plane.normal) - radius;
                over.widen(Point { gap: gap.max(point.gap).max(over.deepest.gap), ..point });
            } else if self.clusters.len() < MOST_CLUSTERS || self.clusters.iter().any(|it| it.deepest.gap > point.gap) {
                let (at, normal) = goes_on(ground, face, normal).unwrap_or((ground, normal));
                self.add(normal, Point { gap: (point.core - at).dot(normal) - radius, ..point });
            }
        }
        self.clusters.iter().for_each(|cluster| tell(cluster.plane.normal, &cluster.points()));
    }
}
