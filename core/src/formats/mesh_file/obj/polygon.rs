//! A polygon in space, cut into triangles.

use glam::{DVec3, Vec3};
use i_triangle::float::triangulatable::Triangulatable;

/// Appends triangles that cover the polygon with these corners, and face as it does.
pub(super) fn cut(corners: &[u32], positions: &[Vec3], triangles: &mut Vec<[u32; 3]>) {
    let at = |corner: usize| positions[corners[corner] as usize].as_dvec3();
    let blade = |last: usize| (at(last - 1) - at(0)).cross(at(last) - at(0));
    let count = corners.len();
    if count > 3 {
        let normal: DVec3 = (2..count).map(blade).sum();
        // A fan covers a polygon unless one of its triangles is flipped.
        if (2..count).any(|last| blade(last).dot(normal) < -1e-6 * normal.length_squared()) {
            if count == 4 {
                return triangles.extend([[1, 2, 3], [1, 3, 0]].map(|triangle| triangle.map(|corner| corners[corner])));
            }
            let Some((across, up)) = normal.try_normalize().map(|normal| normal.any_orthonormal_pair()) else { return };
            let flat = |corner: usize| [across, up].map(|axis| axis.dot(at(corner) - at(0)));
            if let Some(cut) = concave(&(0..count).map(flat).collect::<Vec<_>>()) {
                let faces = |[a, b, c]: [usize; 3]| (at(b) - at(a)).cross(at(c) - at(a)).dot(normal) >= 0.0;
                let turned = cut.into_iter().map(|[a, b, c]| if faces([a, b, c]) { [a, b, c] } else { [a, c, b] });
                return triangles.extend(turned.map(|triangle| triangle.map(|corner| corners[corner])));
            }
        }
    }
    triangles.extend((2..count).map(|last| [corners[0], corners[last - 1], corners[last]]));
}

/// `None` for a ring that crosses itself again and again, which no set of its own corners could cover.
fn concave(ring: &[[f64; 2]]) -> Option<Vec<[usize; 3]>> {
    crate::outline::crossings_of(ring).filter(|&crossings| crossings <= ring.len())?;
    let cut = ring.triangulate().to_triangulation::<u32>();
    // The triangulator rounds the points and gives them in an order of its own.
    let nearest = |&[x, y]: &[f64; 2]| {
        let distance = |corner: &usize| (ring[*corner][0] - x).abs() + (ring[*corner][1] - y).abs();
        (0..ring.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    };
    let corners: Vec<usize> = cut.points.iter().map(nearest).collect();
    let triangles = cut.indices.as_chunks::<3>().0.iter().take(ring.len());
    Some(triangles.map(|triangle| triangle.map(|point| corners[point as usize])).collect())
}
