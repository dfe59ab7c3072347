//! Outlines judged by the real Box2D, the `polygon` command, and rigid bodies.

mod bodies;
mod box2d;
mod command;
mod drawing;
mod judge;
mod outlines;
mod rain;
mod strokes;
