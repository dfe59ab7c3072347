//! Many rays or sweeps in one call.

use glam::Vec3;

use super::Simulation;
use crate::collision::{Filter, Query, Shape, Sweep};

/// The arguments of one [`Query::sweep`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepRequest<'a> {
    /// What is swept. [`Shape::POINT`] makes a ray.
    pub shape: Shape,
    /// Where its centre starts.
    pub from: Vec3,
    /// Metres that it goes.
    pub motion: Vec3,
    /// What it meets.
    pub filter: Filter<'a>,
}

impl<'a> SweepRequest<'a> {
    /// A sweep of any shape.
    pub fn new(shape: Shape, from: Vec3, motion: Vec3, filter: impl Into<Filter<'a>>) -> Self {
        Self { shape, from, motion, filter: filter.into() }
    }
}

impl Simulation {
    /// Fills `answers` with what [`Self::space`] says to each request, in order. It uses all the threads that the
    /// simulation has been given, and allocates only if `answers` must grow or there are several.
    #[doc(alias("RaycastCommand", "batch"))]
    pub fn sweep_many(&self, requests: &[SweepRequest], answers: &mut Vec<Sweep>) {
        let space = self.space();
        answers.resize(requests.len(), Sweep::Clear);
        self.workers.map(requests, answers, |&SweepRequest { shape, from, motion, filter }| {
            space.sweep(shape, from, motion, filter)
        });
    }
}
