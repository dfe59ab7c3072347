//! A convex hull in little code, for builds that cannot spare the room for parry's.

use glam::{DVec3, Vec3};

use super::{
    Convex, Plane,
    convex::{FLAT, MOST_SIDES, extent, rounding_within, snapped},
};
use crate::math::Bounds;

/// Metres above a triangle from which a point sees it, in double precision.
const ABOVE: f64 = 1e-9;

fn normal_of([a, b, c]: &[DVec3; 3]) -> DVec3 {
    (*b - *a).cross(*c - *a).normalize_or_zero()
}

#[inline(never)]
fn furthest(points: &[Vec3], far: &dyn Fn(DVec3) -> f64) -> (DVec3, f64) {
    let measured = points.iter().map(|point| (point.as_dvec3(), far(point.as_dvec3())));
    measured.fold((DVec3::ZERO, f64::MIN), |best, next| if next.1 > best.1 { next } else { best })
}

impl Convex {
    /// The solid that `hull` gives, within 0.1 mm. It needs no feature, and is slower for many points.
    pub fn wrapping(points: &[Vec3]) -> Option<Self> {
        let flat = f64::from(FLAT.max(rounding_within(Bounds::of(points.iter().copied()))));
        let a = furthest(points, &|point| point.x).0;
        let b = furthest(points, &|point| point.distance_squared(a)).0;
        let c = furthest(points, &|point| (point - a).cross(b - a).length_squared()).0;
        // A triangle with two sides grows by its furthest point, until none is outside any.
        let (mut triangles, mut sides, mut rim) = (vec![[a, b, c], [a, c, b]], Vec::<Plane>::new(), Vec::new());
        let mut done = 0;
        for _ in 0..16 * MOST_SIDES {
            let Some(&triangle) = triangles.get(done) else { return Self::from_planes(&sides) };
            let normal = normal_of(&triangle);
            let (top, height) = furthest(points, &|point| (point - triangle[0]).dot(normal));
            if height <= flat {
                let (normal, corners) = (snapped(normal.as_vec3()), triangle.map(|corner| corner.as_vec3()));
                let holds =
                    |side: &Plane| corners.iter().all(|&corner| f64::from(side.height_of(corner)) > -2.0 * flat);
                if normal.is_finite() && !sides.iter().any(|side| side.normal.dot(normal) > 0.0 && holds(side)) {
                    sides.push(Plane::new(normal, extent(points, normal)));
                }
                done += 1;
                continue;
            }
            for index in (0..triangles.len()).rev() {
                if (top - triangles[index][0]).dot(normal_of(&triangles[index])) > ABOVE {
                    let [a, b, c] = triangles.remove(index);
                    done -= usize::from(index < done);
                    for (from, to) in [(a, b), (b, c), (c, a)] {
                        match rim.iter().position(|edge: &[DVec3; 3]| edge[0] == to && edge[1] == from) {
                            Some(shared) => _ = rim.swap_remove(shared),
                            None => rim.push([from, to, top]),
                        }
                    }
                }
            }
            triangles.append(&mut rim);
        }
        None
    }
}

#[cfg(all(test, feature = "parry"))]
mod tests {
    use super::*;
    use crate::math::{Gaze, Random};

    #[test]
    fn it_gives_the_solid_that_parry_does() {
        let mut random = Random::new(3);
        let mut point = || Vec3::from_array([(); 3].map(|()| random.between(-1.0, 1.0)));
        for round in 0..60 {
            // Clouds, grids whose points share planes and lines, and turned boxes.
            let (size, turn) = (point().abs() * 20.0 + 0.1, Gaze { yaw: round as f32 * 17.0, pitch: 20.0 }.rotation());
            let points = Vec::from_iter((0..60).map(|_| match round % 3 {
                0 => point() * size,
                1 => (point() * 1.4).round() * size + 30.0,
                _ => turn * (point().signum() * size),
            }));
            let (ours, theirs) = (Convex::wrapping(&points).unwrap(), Convex::hull(&points).unwrap());
            assert_eq!(ours.faces().count(), theirs.faces().count(), "round {round}");
            for way in (0..50).map(|_| point().normalize()) {
                assert!((extent(ours.vertices(), way) - extent(&points, way)).abs() < 0.01, "round {round}");
            }
        }
        for flat in [&[][..], &[Vec3::X; 5], &[Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z], &[Vec3::NAN; 4]] {
            assert_eq!(Convex::wrapping(flat), None);
        }
    }
}
