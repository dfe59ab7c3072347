//! Cutting convex polygons by planes.

use glam::DVec3;

use crate::collision;

/// Metres within which a corner lies on a plane.
pub(super) const ON_PLANE: f64 = 1.0 / 2048.0;

/// Anticlockwise from the front. Empty if nothing is left of it.
pub(super) type Polygon = Vec<DVec3>;

#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub normal: DVec3,
    pub distance: f64,
}

/// Where a polygon is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Front,
    Back,
    On,
    Both,
}

impl From<collision::Plane> for Plane {
    fn from(plane: collision::Plane) -> Self {
        Self { normal: plane.normal.as_dvec3(), distance: plane.distance.into() }
    }
}

impl Plane {
    pub fn height_of(self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.distance
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, distance: -self.distance }
    }

    pub fn side_of(self, corners: &[DVec3]) -> Side {
        let heights = corners.iter().map(|&corner| self.height_of(corner));
        let (low, high) = heights.fold((0.0_f64, 0.0_f64), |(low, high), height| (low.min(height), high.max(height)));
        match (high > ON_PLANE, low < -ON_PLANE) {
            (true, true) => Side::Both,
            (true, false) => Side::Front,
            (false, true) => Side::Back,
            (false, false) => Side::On,
        }
    }

    /// The parts in front and behind. One that lies on the plane is behind it.
    pub fn split(self, polygon: Polygon) -> [Polygon; 2] {
        match self.side_of(&polygon) {
            Side::Front => return [polygon, Vec::new()],
            Side::Back | Side::On => return [Vec::new(), polygon],
            Side::Both => {}
        }
        let [mut front, mut back] = [(); 2].map(|()| Vec::with_capacity(polygon.len() + 1));
        for (&corner, &next) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (here, there) = (self.height_of(corner), self.height_of(next));
            front.extend((here >= -ON_PLANE).then_some(corner));
            back.extend((here <= ON_PLANE).then_some(corner));
            if here.min(there) < -ON_PLANE && here.max(there) > ON_PLANE {
                let crossing = corner + (next - corner) * (here / (here - there));
                front.push(crossing);
                back.push(crossing);
            }
        }
        [front, back]
    }

    /// The part of it that is behind all of `walls`, which reach no further than `reach` from the origin.
    pub fn within(self, walls: &[Self], reach: f64) -> Polygon {
        let (across, up) = self.normal.any_orthonormal_pair();
        let square = [across + up, up - across, -across - up, across - up];
        let square = square.map(|way| self.normal * self.distance + way * reach).to_vec();
        walls.iter().rev().fold(square, |polygon, wall| {
            let [_, behind] = wall.split(polygon);
            behind
        })
    }
}

pub(super) fn middle(polygon: &[DVec3]) -> DVec3 {
    polygon.iter().sum::<DVec3>() / polygon.len() as f64
}
