//! An exact judge of camera poses: separating axes in double precision, over the solids' corners and edges.

use gardariki_core::{
    cameras::CameraPose,
    collision::{Convex, Layers, SolidId, StaticSet},
    glam::{DVec3, Vec3},
    math::Bounds,
};

/// Metres of overlap that are put down to rounding: one step of an `f32` at 500 m is 0.06 mm.
const TOLERANCE: f64 = 2e-4;

/// Whether the convex hull of `points` enters a solid.
pub fn enters(points: &[Vec3], solid: &Convex) -> bool {
    let points: Vec<DVec3> = points.iter().map(|point| point.as_dvec3()).collect();
    let corners: Vec<DVec3> = solid.vertices().iter().map(|corner| corner.as_dvec3()).collect();
    let span = |points: &[DVec3], axis: DVec3| {
        points
            .iter()
            .map(|point| point.dot(axis))
            .fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)))
    };
    let separates = |axis: DVec3| {
        axis.length() > 1e-12 && {
            let (ours, theirs) = (span(&points, axis.normalize()), span(&corners, axis.normalize()));
            (ours.1 - theirs.0).min(theirs.1 - ours.0) < TOLERANCE
        }
    };
    if corners.is_empty() || solid.planes().any(|plane| separates(plane.normal.as_dvec3())) {
        return false;
    }
    let ours: Vec<DVec3> =
        points.iter().enumerate().flat_map(|(i, &a)| points[..i].iter().map(move |&b| a - b)).collect();
    let theirs = solid.edges().map(|[a, b]| a.as_dvec3() - b.as_dvec3());
    !ours.iter().copied().chain(theirs).any(|edge| ours.iter().any(|own| separates(own.cross(edge))))
}

/// The anchor and the near plane's corners, worked out from the lens afresh. All lines of sight lie in their hull.
pub fn sight(anchor: Vec3, pose: &CameraPose) -> [Vec3; 5] {
    let high = pose.lens.near * (pose.lens.fov.to_radians() / 2.0).tan();
    let corner =
        |x: f32, y: f32| pose.eye + pose.rotation * Vec3::new(x * high * pose.lens.aspect, y * high, -pose.lens.near);
    let points = [anchor, corner(-1.0, -1.0), corner(1.0, -1.0), corner(1.0, 1.0), corner(-1.0, 1.0)];
    assert!(points.iter().all(|point| point.is_finite()), "{pose:?}");
    points
}

/// The first solid of a level that the hull of `points` enters.
pub fn entered(level: &StaticSet, points: &[Vec3]) -> Option<SolidId> {
    let near = gardariki_tests::meshes::still_pieces(level, Bounds::of(points.iter().copied()), Layers::SOLID);
    near.into_iter().find(|(_, convex)| enters(points, convex)).map(|(id, _)| id)
}

/// The first solid of a level that comes between the anchor and any of the near plane.
pub fn clipped_by(level: &StaticSet, anchor: Vec3, pose: &CameraPose) -> Option<SolidId> {
    entered(level, &sight(anchor, pose))
}
