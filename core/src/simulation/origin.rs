//! Moving the origin, so that single precision serves a world of any size.

use std::fmt::Display;

use glam::{DVec3, Vec3};
use hecs::{CommandBuffer, Component, Entity, World};

use super::{Event, Life, Obstacle, Refusal, Simulation, moves::Overrides, refusal::bad};
use crate::{
    agents::{Mark, Mind},
    bodies::{Character, Mover, RigidBody, Trigger},
    cameras::Camera,
    collision::Id,
    math::Pose,
    scene::check_place,
};

/// Shifted copies of components, which take the place of the originals only if all are within range.
struct Shifted<'a> {
    world: &'a World,
    copies: CommandBuffer,
    /// The lowest id that is out of range, and why.
    fault: Option<(Id, String)>,
}

impl Shifted<'_> {
    fn each<T: Component + Clone, E: Display>(&mut self, shift: impl Fn(&mut T) -> Result<(), E>) {
        for (entity, id, original) in &mut self.world.query::<(Entity, Option<&Id>, &T)>() {
            let mut copy = original.clone();
            // A local camera has no id, and must not make one peer refuse a command that the others accept.
            if let (Err(cause), Some(&id)) = (shift(&mut copy), id) {
                let fault = (id, cause.to_string());
                self.fault = self.fault.take().into_iter().chain([fault]).min();
            }
            self.copies.insert_one(entity, copy);
        }
    }
}

impl Simulation {
    /// Where the origin is, in metres from where it began: the sum of each
    /// [`Command::MoveOrigin`](super::Command::MoveOrigin).
    pub fn origin(&self) -> DVec3 {
        self.state.origin.into()
    }

    pub(super) fn move_origin(&mut self, to: Vec3) -> Result<(), Refusal> {
        check_place(to, 0.0).map_err(|_| bad(format_args!("the origin cannot move as far as {to} at once")))?;
        if self.has_level() {
            return Err(bad("a level cannot move, so neither can its origin: leave it empty, and add it as a chunk"));
        }
        let by = -to;
        let Shifted { mut copies, fault, .. } = self.shifted(by);
        if let Some((Id(id), cause)) = fault {
            return Err(bad(format_args!("entity {id} would be left too far behind, so remove it first: {cause}")));
        }
        self.set_gravity(self.state.gravity.shifted(by))?;
        copies.run_on(&mut self.world);
        self.state.origin = (self.origin() + to.as_dvec3()).into();
        self.shift_ground(by);
        self.forget_solver();
        self.index_obstacles();
        super::characters::index(self);
        self.events.push(Event::OriginMoved { to });
        Ok(())
    }

    /// Moves what is no part of the state, for one that has another origin.
    pub(super) fn shift_unsaved(&mut self, by: Vec3) {
        for &(_, entity) in &self.local.cameras {
            self.world.query_one_mut::<&mut Camera>(entity).into_iter().for_each(|camera| camera.shift(by));
        }
        self.shift_ground(by);
    }

    /// The host's own ground answers about the present origin, so no route on it holds.
    fn shift_ground(&mut self, by: Vec3) {
        if let Some((_, bottom)) = &mut self.sets.ground {
            *bottom += by.y;
            self.forget_ground();
        }
    }

    pub(super) fn has_level(&self) -> bool {
        self.stage.level().bounds().size() != Vec3::ZERO
    }

    /// Moves the entities and gravity, however far that takes them.
    pub(super) fn shift(&mut self, by: Vec3) {
        let mut copies = self.shifted(by).copies;
        copies.run_on(&mut self.world);
        self.state.gravity = self.state.gravity.shifted(by);
    }

    fn shifted(&self, by: Vec3) -> Shifted<'_> {
        let point = |point: &mut Vec3| {
            *point += by;
            check_place(*point, 0.0)
        };
        let mut shifted = Shifted { world: &self.world, copies: CommandBuffer::new(), fault: None };
        shifted.each(|character: &mut Character| {
            character.shift(by);
            check_place(character.centre, 0.0)
        });
        shifted.each(|own: &mut Overrides| {
            own.gravity = own.gravity.map(|gravity| gravity.shifted(by));
            own.validate()
        });
        shifted.each(|life: &mut Life| point(&mut life.feet_before));
        shifted.each(|pose: &mut Pose| point(&mut pose.position));
        shifted.each(|solid: &mut Obstacle| point(&mut solid.before.position).and(point(&mut solid.after.position)));
        shifted.each(|mover: &mut Mover| point(&mut mover.rest.position));
        shifted.each(|trigger: &mut Trigger| {
            trigger.effect.shift(by);
            trigger.validate()
        });
        shifted.each(|body: &mut RigidBody| {
            body.shift(by);
            body.validate()
        });
        shifted.each(|mind: &mut Mind| {
            mind.shift(by);
            mind.settings().validate()
        });
        shifted.each(|mark: &mut Mark| {
            mark.shift(by);
            mark.validate()
        });
        shifted.each(|camera: &mut Camera| {
            camera.shift(by);
            camera.validate()
        });
        shifted
    }
}
