//! Adding joints, and asking after them.

use crate::{
    bodies::{Character, Joint, JointState, Motor, RigidBody},
    collision::Id,
    math::Pose,
    simulation::{Name, Obstacle, Refusal, Simulation, refusal::bad},
};

impl Simulation {
    /// The degrees that a hinge has turned, from -180 to 180, or the metres that a slider has slid.
    pub fn joint_position(&self, id: Id) -> Option<f32> {
        let joint: JointState = self.get(id)?;
        joint.position(self.get(joint.to.unwrap_or(id))?, self.get(joint.body)?)
    }

    pub(in crate::simulation) fn spawn_joint<B>(
        &mut self,
        written: &Joint<B>,
        body: Id,
        to: Option<Id>,
    ) -> Result<Id, Refusal> {
        self.room_for(1)?;
        written.validate().map_err(bad)?;
        if let Some(Id(id)) = to.into_iter().chain([body]).find(|&id| self.get::<Character>(id).is_some()) {
            return Err(bad(format_args!("entity {id} is a character, and {}", Joint::NO_CHARACTERS)));
        }
        let body = (body, *self.require::<hecs::With<&Pose, &RigidBody>>(body)?);
        let to = to.map(|to| Ok((to, *self.require::<hecs::With<&Pose, &Obstacle>>(to)?))).transpose()?;
        let (joint, place) = written.build(body, to);
        joint.validate().map_err(bad)?;
        Ok(self.spawn(&written.name, (joint, place)))
    }

    /// Adds a scene's joints, which the stage has checked. A name means the first body that has it, or else the first
    /// mover.
    pub(in crate::simulation) fn spawn_scene_joints(&mut self, joints: &[Joint<String>]) {
        let mut named = std::collections::HashMap::new();
        type Named<'a> = hecs::With<(&'a Id, &'a Name, Option<&'a RigidBody>), &'a Obstacle>;
        for (&id, name, body) in self.world.query_mut::<Named>().into_iter().filter(|_| !joints.is_empty()) {
            let first = named.entry(name.0.clone()).or_insert((body.is_none(), id));
            *first = (*first).min((body.is_none(), id));
        }
        for joint in joints {
            let find = |name: &String| named.get(name).map(|&(_, id)| id);
            _ = find(&joint.body).map(|body| self.spawn_joint(joint, body, joint.to.as_ref().and_then(find)));
        }
    }

    pub(in crate::simulation) fn set_motor(&mut self, id: Id, motor: Option<Motor>) -> Result<(), Refusal> {
        let joint = self.require::<&mut JointState>(id)?;
        JointState { motor, ..*joint }.validate().map_err(bad)?;
        joint.motor = motor;
        Ok(())
    }
}
