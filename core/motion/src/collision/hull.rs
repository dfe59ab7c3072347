//! Finds the sides of the convex hull of some points.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3, Vec3};

use super::{
    Plane,
    convex::{FLAT, MOST_SIDES, extent, rounding_within, snapped},
};
use crate::math::Bounds;

/// Planes about the middle of the points. `None` if they span no volume, or need too many.
///
/// parry takes a slab or a needle for flat, or loses some of its faces. A stretch does not change which points a hull
/// joins, so such points are tried again, stretched until they are as wide one way as another. Not all are stretched,
/// since saves know a chunk by the order of its corners.
pub(super) fn sides(points: &[Vec3]) -> Option<Vec<Plane>> {
    let bounds = Bounds::of(points.iter().copied());
    let centred: Vec<Vec3> = points.iter().map(|&point| point - bounds.centre()).collect();
    let stretch = whitening(&centred)?;
    let thickness = 2.0 / stretch.to_cols_array().iter().map(|part| part * part).sum::<f64>().sqrt() as f32;
    // Faces that meet at a sharp rim would reach far beyond it if they were merged as freely as others.
    let flat = FLAT.min(thickness / 1000.0).max(rounding_within(bounds));
    let attempt = |stretch| Some(planes_of(triangles(&centred, stretch)?, &centred, flat));
    let tight = attempt(DMat3::IDENTITY).filter(|(sides, slack)| sides.len() >= 4 && *slack < 2.0 * flat);
    tight.or_else(|| attempt(stretch)).map(|(sides, _)| sides).filter(|sides| sides.len() <= MOST_SIDES)
}

/// The hull's triangles, as parry finds them among the stretched points.
fn triangles(points: &[Vec3], stretch: DMat3) -> Option<Vec<[Vec3; 3]>> {
    let stretched: Vec<Vec3> = points.iter().map(|point| (stretch * point.as_dvec3()).as_vec3()).collect();
    let (corners, triangles) = parry3d::transformation::try_convex_hull(&stretched).ok()?;
    let bits = |point: &Vec3| point.to_array().map(f32::to_bits);
    let before: BTreeMap<_, _> = stretched.iter().map(bits).zip(points.iter().copied()).collect();
    let corners: Vec<Vec3> = corners.iter().map(|corner| before.get(&bits(corner)).copied()).collect::<Option<_>>()?;
    Some(triangles.iter().map(|triangle| triangle.map(|corner| corners[corner as usize])).collect())
}

/// A plane for each set of triangles that lie within `flat` of one, and the most metres by which any had to be moved
/// out to hold the points. It stops once there are too many.
fn planes_of(mut triangles: Vec<[Vec3; 3]>, points: &[Vec3], flat: f32) -> (Vec<Plane>, f32) {
    let area_vector = |[a, b, c]: &[Vec3; 3]| (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3());
    // The largest triangle of a side gives its most exact plane.
    triangles.sort_by(|a, b| area_vector(b).length_squared().total_cmp(&area_vector(a).length_squared()));
    let (mut sides, mut slack) = (Vec::<Plane>::new(), 0.0_f32);
    for triangle in &triangles {
        let Some(normal) = area_vector(triangle).try_normalize() else { continue };
        let normal = snapped(normal.as_vec3());
        let holds = |side: &Plane| triangle.iter().all(|&corner| side.height_of(corner).abs() < flat);
        if !sides.iter().any(|side| side.normal.dot(normal) > 0.0 && holds(side)) {
            let side = sides.push_mut(Plane::new(normal, extent(points, normal)));
            slack = slack.max(-side.height_of(triangle[0]));
        }
        if sides.len() > MOST_SIDES {
            break;
        }
    }
    (sides, slack)
}

/// The matrix that gives points a variance of 1 in every direction, by Gram-Schmidt. `None` if they lie in a plane.
fn whitening(points: &[Vec3]) -> Option<DMat3> {
    let count = points.len() as f64;
    let mean = points.iter().map(|point| point.as_dvec3()).sum::<DVec3>() / count;
    let square = |way: DVec3| DMat3::from_cols(way * way.x, way * way.y, way * way.z);
    let covariance = points.iter().map(|point| square(point.as_dvec3() - mean)).sum::<DMat3>() / count;
    let mut rows = DVec3::AXES;
    for row in 0..3 {
        for earlier in 0..row {
            rows[row] -= rows[earlier] * rows[row].dot(covariance * rows[earlier]);
        }
        let variance = Some(rows[row].dot(covariance * rows[row])).filter(|&variance| variance > 1e-16)?;
        rows[row] /= variance.sqrt();
    }
    Some(DMat3::from_cols(rows[0], rows[1], rows[2]).transpose())
}
