//! From a camera's state to a cleared pose, at a tick or between two.

use glam::{Quat, Vec3};

use super::{
    Camera, CameraPose, Clearance, Cleared, FlightCollision, Lens, Obstacles, Rig, Status, aim, clear_by_corner_rays,
    clearance::{ClearPath, sweep_out},
    rig_state::{BlendSource, RigState, Shot},
};
use crate::{
    collision::Query,
    math::{Gaze, smoothstep},
};

impl Camera {
    /// The shot a `fraction` of the way from the tick before to the last one, cleared afresh against `world`.
    ///
    /// `lens` is the viewer's own. `look` replaces [`Self::gaze`] in the rigs that a player turns, so that mouse look
    /// need not wait for a tick.
    pub fn shot_between(&self, world: &(impl Query + ?Sized), fraction: f32, look: Option<Gaze>, lens: Lens) -> Shot {
        let fraction = if fraction < 1.0 { fraction.max(0.0) } else { 1.0 };
        let mut rig_state = self.state.before.blend(&self.state.now, fraction);
        match (&self.settings.rig, look.filter(|look| (look.yaw + look.pitch).is_finite() && !self.state.locked)) {
            (Rig::FirstPerson | Rig::Free(_), Some(look)) => rig_state.gaze = look,
            (Rig::Follow(boom) | Rig::Orbit(boom), Some(look)) if !boom.swing => rig_state.gaze = boom.limit(look),
            _ => {}
        }
        self.shoot(world, &rig_state, lens, |leg, free, _| rig_state.limits[leg].map_or(free, |limit| limit.min(free)))
    }

    pub(super) fn obstacles(&self) -> Obstacles {
        Obstacles { layers: self.settings.layers, see_through: self.settings.see_through, ignore: self.state.ignore }
    }

    /// The start of the boom and the pose at its end: rig, lag, aim, blend and shake.
    fn wanted(&self, rig_state: &RigState, lens: Lens) -> (Vec3, CameraPose) {
        let departure = self.state.departure.filter(|departure| rig_state.blended < departure.seconds);
        if rig_state.orientation == Quat::IDENTITY && departure.is_none_or(|old| old.orientation == Quat::IDENTITY) {
            return self.wanted_upright(rig_state, departure, lens);
        }
        let (frame, departure) = (rig_state.frame(), departure.map(|departure| departure.in_frame(rig_state)));
        let (pivot, pose) = self.wanted_upright(&rig_state.in_frame(), departure, lens);
        let (eye, rotation) = (frame.to_world(pose.eye), (frame.rotation * pose.rotation).normalize());
        match self.settings.rig {
            // The pivot must equal the anchor exactly, or it would be cleared as a shoulder.
            Rig::Free(_) => (rig_state.station, CameraPose { eye, rotation, ..pose }),
            _ => (frame.to_world(pivot), CameraPose { eye, rotation, ..pose }),
        }
    }

    fn wanted_upright(&self, rig_state: &RigState, departure: Option<BlendSource>, lens: Lens) -> (Vec3, CameraPose) {
        let rig = &self.settings.rig;
        let mut pose = CameraPose::new(rig_state.head(), rig_state.gaze, lens);
        let mut pivot = pose.eye;
        match (rig, rig.boom()) {
            (_, Some(boom)) => {
                pivot = boom.pivot(&pose);
                pose.eye = pivot - pose.forward() * rig_state.distance;
                if rig_state.drift != Vec3::ZERO && rig_state.distance > 0.0 {
                    // With more drift, the eye could pass its target and would have to flip.
                    pose.eye += rig_state.drift.clamp_length_max(rig_state.distance * 0.5);
                    pose = if boom.aim { aim(pose, pivot) } else { pose };
                }
            }
            (Rig::FirstPerson, _) => {}
            (Rig::Free(_), _) => (pivot, pose.eye) = (rig_state.station, rig_state.station),
            _ => {
                let eye = rig_state.station + rig_state.drift;
                pose = CameraPose::new(eye, Gaze::along(pivot - eye), lens);
            }
        }
        if let Some(departure) = departure {
            departure.blend(rig, rig_state, &mut pivot, &mut pose);
        }
        if rig_state.shake != Default::default() {
            (pose.eye, pose.rotation) = (pose.eye + rig_state.shake.0, pose.rotation * rig_state.shake.1.rotation());
        }
        (pivot, pose)
    }

    /// `allow` is given the leg (shoulder or boom), its free metres and whether it is blocked, and says how long it is.
    pub(super) fn shoot(
        &self,
        world: &(impl Query + ?Sized),
        rig_state: &RigState,
        lens: Lens,
        mut allow: impl FnMut(usize, f32, bool) -> f32,
    ) -> Shot {
        let (pivot, wanted) = self.wanted(rig_state, lens);
        let (anchors, clearance) = match &self.settings.rig {
            Rig::Free(flight) if flight.collision == FlightCollision::None => ([rig_state.station; 2], Clearance::Off),
            Rig::Free(_) => ([rig_state.station; 2], self.settings.clearance),
            _ => ([rig_state.eye, rig_state.centre], self.settings.clearance),
        };
        let clearer = Clearer { world, clearance, obstacles: self.obstacles() };
        let mut anchor = anchors[0];
        // A rig that looks between two things is cleared straight from the target.
        let pivot = if self.state.between == Vec3::ZERO { pivot } else { anchor };
        let mut first =
            clearer.way(anchor, CameraPose { eye: if pivot == anchor { wanted.eye } else { pivot }, ..wanted });
        if first.end.status == Status::Buried && anchors[1] != anchor {
            let from_centre = clearer.way(anchors[1], CameraPose { eye: pivot, ..wanted });
            if from_centre.end.status != Status::Buried {
                (anchor, first) = (anchors[1], from_centre);
            }
        }
        let (reached, cleared) = if pivot == anchor || first.end.status == Status::Buried {
            allow(0, 0.0, false);
            let length = allow(1, first.length(), first.end.blocker.is_some());
            (anchor, first.stop_at(world, length, clearer.obstacles))
        } else {
            clearer.by_shoulder(anchor, first, wanted.eye - pivot, allow)
        };
        let (invisible, opaque) = self.settings.fade;
        Shot {
            pose: cleared.pose,
            anchor,
            pivot: reached,
            wanted: wanted.eye,
            status: cleared.status,
            blocker: cleared.blocker,
            fade: smoothstep(invisible, opaque, cleared.pose.eye.distance(rig_state.head() - self.state.between)),
        }
    }
}

struct Clearer<'a, World: ?Sized> {
    world: &'a World,
    clearance: Clearance,
    obstacles: Obstacles,
}

impl<World: Query + ?Sized> Clearer<'_, World> {
    fn way(&self, from: Vec3, wanted: CameraPose) -> ClearPath {
        match self.clearance {
            Clearance::Sweep => sweep_out(self.world, from, wanted, self.obstacles),
            Clearance::CornerRays => {
                ClearPath::from(from, clear_by_corner_rays(self.world, from, wanted, self.obstacles))
            }
            Clearance::Off => ClearPath::from(from, Cleared::unchecked(wanted)),
        }
    }

    /// Goes out to the shoulder and back along the `boom`. Returns the shoulder reached, and the pose.
    fn by_shoulder(
        &self,
        anchor: Vec3,
        side: ClearPath,
        boom: Vec3,
        mut allow: impl FnMut(usize, f32, bool) -> f32,
    ) -> (Vec3, Cleared) {
        let pivot = side.point(allow(0, side.length(), side.end.blocker.is_some()));
        let back = self.way(pivot, CameraPose { eye: pivot + boom, ..side.end.pose });
        // The way round a bend can be free while a pillar inside the bend hides the anchor.
        let mut sight = self.way(anchor, back.end.pose);
        let seen =
            if sight.end.blocker.is_some() { sight.length() / sight.start.distance(back.end.pose.eye) } else { 1.0 };
        let blocker = sight.end.blocker.or(back.end.blocker);
        let eye = back.point(allow(1, back.length() * seen.min(1.0), blocker.is_some()));
        if eye != back.end.pose.eye {
            sight = self.way(anchor, CameraPose { eye, ..sight.end.pose });
        }
        let mut cleared = sight.stop_at(self.world, sight.length(), self.obstacles);
        cleared.blocker = cleared.blocker.or(blocker).or(side.end.blocker);
        let shrunk = side.end.status == Status::Cramped || cleared.pose.lens != side.end.pose.lens;
        if cleared.status == Status::Clear && shrunk {
            cleared.status = Status::Cramped;
        }
        (pivot, cleared)
    }
}
