//! Debug lines and points, drawn last so that exposure leaves their colours alone.

use gardariki_core::{
    glam::{Affine3A, Vec2, Vec3},
    view::{Blend, DrawList},
};

use super::{Picture, pixel, raster::Viewport};

/// Lines mostly lie on surfaces, so they count as this much nearer.
const LIFT: f32 = 1.02;

/// `to_picture` takes the world to homogeneous points. A line is `pen` pixels wide and high.
pub fn draw(picture: &mut Picture, list: &DrawList, to_picture: Affine3A, near: f32, pen: (usize, usize)) {
    let viewport = Viewport { width: picture.width, height: picture.height, near };
    let size = Vec2::new(picture.width as f32, picture.height as f32);
    let mut dot = |at: Vec2, depth: f32, color: [u8; 4], through_walls: bool| {
        if !(at.cmpge(Vec2::ZERO) & at.cmplt(size)).all() {
            return;
        }
        let (column, row) = (at.x as usize, at.y as usize);
        if !through_walls && depth * LIFT < picture.depths[row * picture.width + column] {
            return;
        }
        picture.edges[row * picture.width + column] = true;
        // Whole pixels of the terminal are filled, or the line would fade into its surroundings.
        let (left, top) = (column / pen.0 * pen.0, row / pen.1 * pen.1);
        for row in top..(top + pen.1).min(picture.height) {
            for below in picture.colors[row * picture.width..][left..picture.width].iter_mut().take(pen.0) {
                *below = pixel::blend(Some(Blend::ALPHA), [u32::from_le_bytes(color); 4], [*below; 4])[0];
            }
        }
    };
    for line in &list.lines {
        let ends = [line.from, line.to].map(|end| to_picture.transform_point3(end));
        let Some([from, to]) = clip(ends, size / 2.0, near) else { continue };
        let (start, end) = (viewport.project(from), viewport.project(to));
        let steps = ((end - start).abs().max_element() as usize).min(picture.width + picture.height) + 1;
        for share in (0..=steps).map(|step| step as f32 / steps as f32) {
            dot(start.lerp(end, share), (1.0 - share) / from.z + share / to.z, line.colour, line.through_walls);
        }
    }
    for point in &list.points {
        let at = to_picture.transform_point3(point.at);
        if at.z >= near {
            dot(viewport.project(at), at.z.recip(), point.colour, point.through_walls);
        }
    }
}

/// The part of a line that is in view.
fn clip([mut from, mut to]: [Vec3; 2], half: Vec2, near: f32) -> Option<[Vec3; 2]> {
    let sides = [(1.0, 0.0, half.x), (-1.0, 0.0, half.x), (0.0, 1.0, half.y), (0.0, -1.0, half.y)];
    for (side, offset) in [(Vec3::Z, near)].into_iter().chain(sides.map(|side| (Vec3::from(side), 0.0))) {
        let (a, b) = (from.dot(side) - offset, to.dot(side) - offset);
        match (a >= 0.0, b >= 0.0) {
            (true, true) => {}
            (true, false) => to = from.lerp(to, a / (a - b)),
            (false, true) => from = from.lerp(to, a / (a - b)),
            (false, false) => return None,
        }
    }
    Some([from, to])
}
