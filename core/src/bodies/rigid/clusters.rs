//! Reducing any number of contacts with one convex piece to the few that hold it, grouped by their normals.

use glam::{Vec2, Vec3, Vec4};
use smallvec::SmallVec;

use super::polytope::{Plane, Polygon};

/// Metres within which a contact is kept, as rapier keeps its own.
pub(super) const MARGIN: f32 = 0.02;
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
        Vec2::new(self.axes[0].dot(point.core), self.axes[1].dot(point.core))
    }

    #[inline]
    fn widen(&mut self, point: Point) {
        let (place, [much, little]) = (self.place(point), [GAP_PENALTIES[0] * point.gap, GAP_PENALTIES[1] * point.gap]);
        let reach = ACROSS * place.x + ALONG * place.y;
        if point.gap > MARGIN {
            for (best, reach) in self.raised.iter_mut().zip([reach.x, reach.z, -reach.x, -reach.z]) {
                *best = if reach > best.0 { (reach, point) } else { *best };
            }
        }
        // Most points are well inside.
        if !((reach - much).cmpgt(self.claims[0])
            | (-reach - much).cmpgt(self.claims[1])
            | (reach - little).cmpgt(self.claims[2])
            | (-reach - little).cmpgt(self.claims[3]))
        .any()
        {
            return;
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

pub(super) struct Clusters {
    all: SmallVec<[Cluster; MOST_CLUSTERS]>,
    /// The piece's, if it is round.
    radius: f32,
    /// Half the size of its bounds.
    half: Vec3,
}

impl Clusters {
    pub fn new(radius: f32, half: Vec3) -> Self {
        Self { all: SmallVec::new(), radius, half }
    }

    /// Adds the part of a triangle that is within `sides`, as holding up the face `sole`.
    #[inline]
    pub fn stand_on(&mut self, corners: [Vec3; 3], up: Vec3, sole: Plane, sides: &[Plane]) {
        let mut cut = None::<Polygon>;
        for side in sides {
            let heights = side.heights_of(corners);
            if heights.min_element() > 0.0 {
                return;
            } else if heights.max_element() > 0.0 {
                cut = Some(side.clip(cut.as_deref().unwrap_or(&corners)));
            }
        }
        let per_height = -1.0 / sole.normal.dot(up);
        for &at in cut.as_deref().unwrap_or(&corners) {
            let gap = sole.height_of(at) * per_height;
            self.add(up, Point { core: at + up * gap, gap });
        }
    }

    pub fn ground(&self, normal: Vec3, point: Point) -> Vec3 {
        point.core - normal * (self.radius + point.gap)
    }

    /// A ball feels a crease of one degree, where a flat face bridges one of three.
    #[inline]
    pub fn cluster_for(&self, normal: Vec3) -> Option<usize> {
        let alike = if self.radius > 0.0 { 0.99985 } else { 0.9986 };
        self.all.iter().position(|cluster| cluster.plane.normal.dot(normal) > alike)
    }

    #[inline]
    pub fn add(&mut self, normal: Vec3, point: Point) {
        let Some(index) = self.cluster_for(normal) else { return self.begin_cluster(normal, point) };
        if point.gap < self.all[index].deepest.gap {
            let plane = Plane::through(self.ground(normal, point), normal);
            (self.all[index].plane, self.all[index].deepest) = (plane, point);
        }
        self.all[index].widen(point);
    }

    fn begin_cluster(&mut self, normal: Vec3, point: Point) {
        if self.all.len() == MOST_CLUSTERS {
            let gap = |index: &usize| self.all[*index].deepest.gap;
            let widest = (0..MOST_CLUSTERS).max_by(|one, other| gap(one).total_cmp(&gap(other))).unwrap_or_default();
            if gap(&widest) <= point.gap {
                return;
            }
            self.all.remove(widest);
        }
        // The first axis that is far from the normal, so that a slight tilt does not choose another.
        let axis = Vec3::AXES.into_iter().find(|axis| axis.dot(normal).abs() < 0.6).unwrap_or(Vec3::X);
        let (across, half) = (axis.reject_from_normalized(normal).normalize(), self.half);
        let mut cluster = Cluster {
            plane: Plane::through(self.ground(normal, point), normal),
            deepest: point,
            axes: [across, normal.cross(across)].map(|axis| axis / axis.abs().dot(half).max(1e-3)),
            corners: [point; 16],
            claims: [Vec4::MIN; 4],
            raised: [(f32::MIN, point); 4],
        };
        cluster.widen(point);
        self.all.push(cluster);
    }

    /// Gives a contact to the first cluster whose plane its ground is under, or within `slack` metres of, if there is one.
    pub fn absorbs(&mut self, ground: Vec3, point: Point, slack: f32) -> bool {
        let Some(over) = self.all.iter_mut().find(|over| over.plane.height_of(ground) < slack) else { return false };
        let gap = (point.core - ground).dot(over.plane.normal) - self.radius;
        over.widen(Point { gap: gap.max(point.gap).max(over.deepest.gap), ..point });
        true
    }

    /// Whether a contact with a new normal would be kept.
    pub fn has_room_for(&self, point: Point) -> bool {
        self.all.len() < MOST_CLUSTERS || self.all.iter().any(|cluster| cluster.deepest.gap > point.gap)
    }

    /// Tells each one's normal and points.
    pub fn each(&self, mut tell: impl FnMut(Vec3, &[(u8, Point)])) {
        self.all.iter().for_each(|cluster| tell(cluster.plane.normal, &cluster.points()));
    }
}
