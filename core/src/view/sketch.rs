//! The draw mode: a stroke on the screen becomes a body in the world.

use glam::{Vec2, Vec3};

use super::{DrawList, Line};
use crate::{
    bodies::{Body, BodyShape},
    cameras::CameraPose,
    collision::{Layers, Query},
    math::{Gaze, Pose},
    outline::{self, Decomposition, OutlineError},
};

/// Metres from the eye to the paper, if nothing is in the way: well beyond a followed character.
const FARTHEST: f32 = 7.0;
/// The part of the free distance at which the paper hangs, so that the body's thickness fits behind it.
const CLEARANCE: f32 = 0.88;
/// Degrees. Looking more steeply than this, the paper faces the eye; otherwise it stands upright.
const STEEP: f32 = 35.0;
const MOST_POINTS: usize = 4096;
const INK: [u8; 4] = [255, 255, 255, 255];
const PIECES: [u8; 4] = [255, 200, 40, 255];

/// A stroke under way.
///
/// It is kept as seen from where the eye was when it began, on paper one metre away. The paper is then pushed as far
/// as it goes before the drawing would enter something. That scales it about the eye, so on screen it stays put.
#[derive(Clone, Debug)]
pub(crate) struct Sketch {
    eye: Vec3,
    facing: Gaze,
    points: Vec<Vec2>,
    /// Metres from the eye to the paper.
    depth: f32,
    /// The size of the pointer's steps, on paper one metre away.
    grain: f32,
    /// `None` while the stroke has changed since it was cut.
    cut: Option<Result<Decomposition, OutlineError>>,
}

impl Sketch {
    pub fn new(camera: &CameraPose) -> Self {
        let gaze = camera.gaze();
        let facing = if gaze.pitch.abs() > STEEP { gaze } else { Gaze { pitch: 0.0, ..gaze } };
        Self { eye: camera.eye, facing, points: Vec::new(), depth: FARTHEST, grain: 0.0, cut: None }
    }

    /// Moves the pen to a point of the picture, from -1 to 1 rightwards and upwards. `grain` is its least step.
    pub fn extend(&mut self, camera: &CameraPose, pen: Vec2, grain: f32, world: &impl Query) {
        let direction = self.facing.rotation().conjugate() * camera.direction_through(pen.x, pen.y);
        let point = direction.truncate() / -direction.z;
        // Rays that only graze the paper would land metres away.
        if direction.z < -0.2 && self.points.last() != Some(&point) && self.points.len() < MOST_POINTS {
            self.grain = if grain.is_finite() { grain.clamp(0.0, 0.2) * camera.lens.spread().1 } else { 0.0 };
            self.points.push(point);
            self.keep_clear(point, world);
            self.cut = None;
        }
    }

    fn keep_clear(&mut self, point: Vec2, world: &impl Query) {
        let reach = self.facing.rotation() * point.extend(-1.0) * FARTHEST / CLEARANCE;
        self.depth =
            self.depth.min(FARTHEST * world.ray(self.eye, reach, (Layers::SOLID | Layers::BODY).into()).fraction());
    }

    /// Cuts the stroke, if it has changed.
    fn refresh(&mut self) -> &Result<Decomposition, OutlineError> {
        self.cut.get_or_insert_with(|| {
            let ring: Vec<[f64; 2]> = self.points.iter().map(|&point| (point * self.depth).as_dvec2().into()).collect();
            // A hand is no steadier than a centimetre at this distance, and a terminal's cells make stairs.
            let settings = outline::Settings {
                tolerance: f64::from(self.depth * (0.6 * self.grain).max(0.002)),
                ..outline::Settings::default()
            };
            outline::decompose(&[ring], &settings)
        })
    }

    fn paper(&self) -> Pose {
        Pose { position: self.eye + self.facing.forward() * self.depth, rotation: self.facing.rotation() }
    }

    /// Adds the stroke and its pieces.
    pub fn draw(&mut self, list: &mut DrawList) {
        self.refresh();
        let paper = self.paper();
        let mut line = |from: Vec2, to: Vec2, colour| {
            let [from, to] = [from, to].map(|point| paper.to_world(point.extend(0.0)));
            list.lines.push(Line { from, to, colour, through_walls: true });
        };
        if let Some(Ok(cut)) = &self.cut {
            for piece in &cut.pieces {
                let corner = |index: usize| piece[index % piece.len()] + cut.position.as_vec2();
                (0..piece.len()).for_each(|index| line(corner(index), corner(index + 1), PIECES));
            }
        }
        self.points.windows(2).for_each(|pair| line(pair[0] * self.depth, pair[1] * self.depth, INK));
    }

    /// The body that was drawn. It carries its pieces, so a replay does not depend on how they were cut.
    pub fn finish(mut self, world: &impl Query) -> Result<Body, OutlineError> {
        // The stroke may have gone round something, or closed across it.
        let (cut, depth) = (self.refresh().clone()?, self.depth);
        for piece in &cut.pieces {
            let middle = piece.iter().sum::<Vec2>() / piece.len() as f32;
            for point in piece.iter().flat_map(|&corner| [corner, corner.midpoint(middle)]).chain([middle]) {
                self.keep_clear((point + cut.position.as_vec2()) / depth, world);
            }
        }
        self.cut.take_if(|_| self.depth < depth);
        let cut = self.refresh().clone()?;
        let thickness = (0.3 * cut.area.sqrt() as f32).min(0.08 * self.depth).max(0.02);
        let at = self.paper().to_world(cut.position.as_vec2().extend(0.0));
        let body = Body::new(BodyShape::Pieces { pieces: cut.pieces, thickness }, at);
        Ok(Body { name: "drawing".to_owned(), yaw: self.facing.yaw, pitch: self.facing.pitch, ..body })
    }
}
