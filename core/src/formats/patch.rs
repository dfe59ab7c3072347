//! Curved surfaces: grids of biquadratic Bézier pieces, cut into triangles for drawing and for collision.

use glam::{Vec3, Vec4};

use super::vertex::Vertex;

/// Metres that a curve's triangles may stray from it. Drawing uses the same as collision, so what is seen is what is hit.
pub(crate) const CURVE_TOLERANCE: f32 = 1.0 / 16.0;
/// The most steps that one piece is cut into, each way.
const MAX_STEPS: usize = 16;

/// A grid of control points, row after row. Both sizes are odd and at least 3.
#[derive(Clone, Copy)]
pub(crate) struct Patch<'a> {
    pub points: &'a [Vertex],
    pub width: usize,
    pub height: usize,
}

/// A patch cut into a grid of vertices, row after row.
pub(crate) struct PatchMesh {
    pub vertices: Vec<Vertex>,
    pub columns: usize,
    pub rows: usize,
}

/// A place along one axis: the first control point of a piece, and how far through the piece.
type Station = (usize, f32);

impl Patch<'_> {
    /// Cuts the patch so finely that it strays about `tolerance` metres from the true surface at most.
    ///
    /// A border's shape depends on its own control points alone, so patches that share one meet without a crack.
    pub fn tessellate(&self, tolerance: f32) -> PatchMesh {
        let (across, down) = self.steps(tolerance);
        let (across, down) = (stations(&across), stations(&down));
        let mut vertices = Vec::with_capacity(across.len() * down.len());
        for (y, &(row, v)) in down.iter().enumerate() {
            for (x, &(column, u)) in across.iter().enumerate() {
                let lines = [0, 1, 2].map(|r| blend([0, 1, 2].map(|c| *self.point(column + c, row + r)), u));
                let mut vertex = blend(lines, v);
                vertex.normal = vertex.normal.normalize_or_zero();
                if y == 0 || y + 1 == down.len() {
                    vertex.position = on_border(self.along_row(column, if y == 0 { 0 } else { row + 2 }), u, tolerance);
                } else if x == 0 || x + 1 == across.len() {
                    let border = self.down_column(if x == 0 { 0 } else { column + 2 }, row);
                    vertex.position = on_border(border, v, tolerance);
                }
                vertices.push(vertex);
            }
        }
        PatchMesh { vertices, columns: across.len(), rows: down.len() }
    }

    /// How many vertices [`Self::tessellate`] would make.
    pub fn vertex_count(&self, tolerance: f32) -> usize {
        let (across, down) = self.steps(tolerance);
        (across.iter().sum::<usize>() + 1) * (down.iter().sum::<usize>() + 1)
    }

    fn point(&self, column: usize, row: usize) -> &Vertex {
        &self.points[row * self.width + column]
    }

    fn along_row(&self, column: usize, row: usize) -> [Vec3; 3] {
        [0, 1, 2].map(|step| self.point(column + step, row).position)
    }

    fn down_column(&self, column: usize, row: usize) -> [Vec3; 3] {
        [0, 1, 2].map(|step| self.point(column, row + step).position)
    }

    /// The steps for each column of pieces, and for each row of them.
    fn steps(&self, tolerance: f32) -> (Vec<usize>, Vec<usize>) {
        let (mut across, mut down) = (vec![1; self.width / 2], vec![1; self.height / 2]);
        for (y, down) in down.iter_mut().enumerate() {
            for (x, across) in across.iter_mut().enumerate() {
                for line in 0..3 {
                    *across = curve_steps(self.along_row(2 * x, 2 * y + line), tolerance).max(*across);
                    *down = curve_steps(self.down_column(2 * x + line, 2 * y), tolerance).max(*down);
                }
                // A piece can have straight rows and columns and still not be flat.
                let twist = (0..4).map(|cell| self.twist(2 * x + cell % 2, 2 * y + cell / 2)).fold(0.0, f32::max);
                while twist > tolerance * (*across * *down) as f32 && (*across).min(*down) < MAX_STEPS {
                    *(if *across < *down { &mut *across } else { &mut *down }) *= 2;
                }
            }
        }
        (across, down)
    }

    /// How far a cell of the control grid is from flat, in metres.
    fn twist(&self, column: usize, row: usize) -> f32 {
        let [a, b, c, d] = [0, 1, 2, 3].map(|corner| self.point(column + corner % 2, row + corner / 2).position);
        (d - a).cross(c - b).normalize_or_zero().dot(a - b - c + d).abs()
    }
}

impl PatchMesh {
    /// The triangles, anticlockwise seen from the front, two a cell. Those without area are left out.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        let corners =
            (0..self.rows - 1).flat_map(move |row| (0..self.columns - 1).map(move |x| row * self.columns + x));
        corners
            .flat_map(|at| [[at, at + 1, at + self.columns], [at + 1, at + self.columns + 1, at + self.columns]])
            .filter(|triangle| {
                let [a, b, c] = triangle.map(|index| self.vertices[index].position);
                (b - a).cross(c - a).length_squared() > 1e-14
            })
            .map(|triangle| triangle.map(|index| index as u32))
    }
}

fn stations(steps: &[usize]) -> Vec<Station> {
    let within = |(piece, &count): (usize, &usize)| (0..count).map(move |step| (2 * piece, step as f32 / count as f32));
    steps.iter().enumerate().flat_map(within).chain([(2 * steps.len() - 2, 1.0)]).collect()
}

/// A power of two, so that a finer cut of the same curve passes through the points of a coarser one.
fn curve_steps([start, control, end]: [Vec3; 3], tolerance: f32) -> usize {
    let bulge = (control - (start + end) * 0.5) * 0.5;
    let chord = (end - start).normalize_or_zero();
    let sag = (bulge - chord * bulge.dot(chord)).length();
    let mut steps = 1;
    while steps < MAX_STEPS && sag > tolerance * (steps * steps) as f32 {
        steps *= 2;
    }
    steps
}

fn weights(t: f32) -> [f32; 3] {
    [(1.0 - t) * (1.0 - t), 2.0 * t * (1.0 - t), t * t]
}

/// The point at `t` on the chain of chords that stands for a curve.
fn on_border(curve: [Vec3; 3], t: f32, tolerance: f32) -> Vec3 {
    let steps = curve_steps(curve, tolerance) as f32;
    let at = |t: f32| {
        let [a, b, c] = weights(t);
        // The ends are summed first, so that the curve gives the same bits from either end.
        (curve[0] * a + curve[2] * c) + curve[1] * b
    };
    let before = (t * steps).floor() / steps;
    if before == t {
        return at(t);
    }
    let (start, chord) = (at(before), at(before + 1.0 / steps) - at(before));
    start + chord * ((at(t) - start).dot(chord) / chord.length_squared().max(1e-12))
}

fn blend([p, q, r]: [Vertex; 3], t: f32) -> Vertex {
    let [a, b, c] = weights(t);
    let tint = |vertex: Vertex| Vec4::from(vertex.colour.map(f32::from));
    Vertex {
        position: p.position * a + q.position * b + r.position * c,
        normal: p.normal * a + q.normal * b + r.normal * c,
        uv: p.uv * a + q.uv * b + r.uv * c,
        lightmap_uv: p.lightmap_uv * a + q.lightmap_uv * b + r.lightmap_uv * c,
        colour: (tint(p) * a + tint(q) * b + tint(r) * c).to_array().map(|channel| (channel + 0.5) as u8),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A 4 m square piece facing up, with these heights at its control points.
    fn piece(heights: [f32; 9], tolerance: f32) -> PatchMesh {
        let position = |i: usize| Vec3::new(2.0 * (i % 3) as f32, heights[i], -2.0 * (i / 3) as f32);
        let points: Vec<_> = (0..9).map(|i| Vertex { position: position(i), ..Vertex::default() }).collect();
        let patch = Patch { points: &points, width: 3, height: 3 };
        let mesh = patch.tessellate(tolerance);
        assert_eq!(mesh.vertices.len(), patch.vertex_count(tolerance));
        mesh
    }

    #[test]
    fn a_flat_piece_is_two_triangles_facing_forward() {
        let mesh = piece([0.0; 9], 0.01);
        let normals = mesh.triangles().map(|triangle| {
            let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize].position);
            (b - a).cross(c - a).normalize()
        });
        assert_eq!(normals.collect::<Vec<_>>(), [Vec3::Y; 2]);
    }

    #[test]
    fn an_arch_is_cut_along_its_curve_only_and_within_tolerance() {
        let mesh = piece([0.0, 2.0, 0.0, 0.0, 2.0, 0.0, 0.0, 2.0, 0.0], 0.02);
        assert_eq!(mesh.rows, 2);
        for pair in mesh.vertices[..mesh.columns].windows(2) {
            let middle = pair[0].position.midpoint(pair[1].position);
            assert!((middle.x * (1.0 - middle.x / 4.0) - middle.y).abs() <= 0.02);
        }
    }

    #[test]
    fn a_saddle_is_cut_though_its_lines_are_straight() {
        assert!(piece([1.0, 0.0, -1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 1.0], 0.05).vertices.len() > 9);
    }

    #[test]
    fn a_border_does_not_depend_on_what_lies_behind_it() {
        let border = [0.0, 0.3, 0.0];
        let steep = piece([border, [0.0, 5.0, 0.0], [0.0, 5.0, 0.0]].concat().try_into().unwrap(), 0.05);
        assert!(steep.columns > 3);
        // Alone, this border is two chords that meet 0.15 m up.
        for vertex in &steep.vertices[..steep.columns] {
            assert!((vertex.position.y - 0.15 * (1.0 - (vertex.position.x - 2.0).abs() / 2.0)).abs() < 1e-5);
        }
    }
}
