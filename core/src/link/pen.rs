//! The draw mode, as a front-end sees it.

use glam::Vec2;

use super::Seat;
use crate::{simulation::Command, view::Sketch};

impl Seat {
    /// Whether the draw mode is on. The front-end should then free the pointer, and pass it to [`Self::pen`].
    pub fn is_drawing(&self) -> bool {
        self.drawing
    }

    pub(super) fn toggle_drawing(&mut self) {
        self.drawing = !self.drawing;
        self.viewer.iter_mut().for_each(|viewer| viewer.sketch = None);
        if self.drawing {
            self.notify("drag with the left button to draw a shape, and let go to drop it");
        }
    }

    /// In the draw mode, the pointer is at `x` and `y`: from -1 to 1 across the picture, rightwards and upwards.
    ///
    /// While it is `down` the stroke grows, and its pieces are in the draw list. Lifting it adds the body. `step` is the
    /// height of one pixel or cell in the same units; stairs of that size are smoothed away.
    pub fn pen(&mut self, x: f32, y: f32, down: bool, step: f32) {
        let Some(viewer) = self.viewer.as_mut().filter(|viewer| self.drawing && (down || viewer.sketch.is_some()))
        else {
            return;
        };
        let mut sketch = viewer.sketch.take().unwrap_or_else(|| Sketch::new(&viewer.pose()));
        sketch.extend(&viewer.pose(), Vec2::new(x, y), step, &viewer.space());
        self.changed = true;
        if down {
            viewer.sketch = Some(sketch);
            return;
        }
        match sketch.finish(&viewer.space()) {
            Ok(body) => self.send(Command::AddBody(Box::new(body))),
            Err(_) => self.notify("that encloses too little to make a body: draw a larger loop"),
        }
    }
}
