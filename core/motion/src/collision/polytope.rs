//! Finds the corners and faces of the space behind some planes.

use glam::{DVec3, Vec3};

use super::Plane;

/// Metres from the origin beyond which a solid counts as open-ended.
pub(super) const FAR: f64 = 1.0e6;
/// Metres within which corners are one, and a corner lies on a plane.
const WELD: f64 = 1.0e-4;

/// Corners, and for each plane that has a face, its corners anticlockwise from outside.
#[derive(Default)]
pub(super) struct Polytope {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<(usize, Vec<u32>)>,
}

impl Polytope {
    pub fn behind(planes: &[Plane]) -> Self {
        let exact: Vec<(DVec3, f64)> = planes.iter().map(|p| (p.normal.as_dvec3(), f64::from(p.distance))).collect();
        let mut shape = Self::default();
        let (mut polygon, mut spare) = (Vec::new(), Vec::new());
        for (index, &(normal, distance)) in exact.iter().enumerate() {
            let twin = |other: &(DVec3, f64)| other.0.abs_diff_eq(normal, 1e-6) && (other.1 - distance).abs() < WELD;
            if exact[..index].iter().any(twin) {
                continue;
            }
            let (across, up) = normal.normalize().any_orthonormal_pair();
            let middle = normal * (distance / normal.length_squared());
            polygon.clear();
            polygon.extend([across + up, up - across, -across - up, across - up].map(|way| middle + way * 4.0 * FAR));
            for other in exact.iter().filter(|other| !twin(other)) {
                keep_behind(&mut polygon, &mut spare, *other);
            }
            if has_width(&polygon) {
                shape.add_face(index, &polygon);
            }
        }
        shape
    }

    fn add_face(&mut self, plane: usize, polygon: &[DVec3]) {
        let mut corners: Vec<u32> = polygon.iter().map(|corner| self.vertex(corner.as_vec3())).collect();
        corners.dedup();
        if corners.first() == corners.last() {
            corners.pop();
        }
        if corners.len() >= 3 {
            self.faces.push((plane, corners));
        }
    }

    fn vertex(&mut self, point: Vec3) -> u32 {
        let known = self.vertices.iter().position(|known| known.abs_diff_eq(point, 2.0 * WELD as f32));
        known.unwrap_or_else(|| {
            self.vertices.push(point);
            self.vertices.len() - 1
        }) as u32
    }
}

/// Bevels touch a solid only along an edge, where rounding leaves them a hairline of a face.
fn has_width(polygon: &[DVec3]) -> bool {
    let Some(&first) = polygon.first() else { return false };
    let twice_area = polygon.windows(2).map(|pair| (pair[0] - first).cross(pair[1] - first)).sum::<DVec3>().length();
    let length = polygon.iter().map(|corner| corner.distance_squared(first)).fold(0.0, f64::max).sqrt();
    twice_area > 2.0 * WELD * length
}

fn keep_behind(polygon: &mut Vec<DVec3>, spare: &mut Vec<DVec3>, (normal, distance): (DVec3, f64)) {
    let height = |point: DVec3| normal.dot(point) - distance;
    if polygon.iter().all(|&corner| height(corner) <= WELD / 10.0) {
        return;
    }
    spare.clear();
    let mut last = polygon[polygon.len() - 1];
    for &corner in polygon.iter() {
        let (before, now) = (height(last), height(corner));
        if (before > 0.0) != (now > 0.0) {
            spare.push(last + (corner - last) * (before / (before - now)));
        }
        if now <= 0.0 {
            spare.push(corner);
        }
        last = corner;
    }
    std::mem::swap(polygon, spare);
}
