//! A curve as flat pieces.

use glam::Vec3;

use crate::{collision::Convex, formats::patch::PatchMesh};

/// A curve's triangles, each joined to the one before where the two make a flat convex quad.
pub(crate) fn facets(mesh: &PatchMesh) -> Vec<Convex> {
    let mut triangles = mesh.triangles().peekable();
    let at = |index: u32| mesh.vertices[index as usize].position;
    let mut facets = Vec::new();
    while let Some([a, b, c]) = triangles.next() {
        let joins =
            |&[first, far, last]: &[u32; 3]| [first, last] == [b, c] && is_flat_and_convex([a, b, far, c].map(at));
        facets.extend(match triangles.next_if(joins) {
            Some([_, far, _]) => Convex::polygon(&[a, b, far, c].map(at)),
            None => Convex::polygon(&[a, b, c].map(at)),
        });
    }
    facets
}

fn is_flat_and_convex(quad: [Vec3; 4]) -> bool {
    let normal = (quad[2] - quad[0]).cross(quad[3] - quad[1]).normalize_or_zero();
    let turns_left = |i: usize| (quad[(i + 1) % 4] - quad[i]).cross(quad[(i + 2) % 4] - quad[i]).dot(normal) > 0.0;
    normal.dot(quad[1] - quad[0]).abs() < 5e-5 && (0..4).all(turns_left)
}
