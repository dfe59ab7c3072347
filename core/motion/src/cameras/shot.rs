//! From a camera's state to a cleared pose, at a tick or between two.

use glam::{Quat, Vec2, Vec3};

use super::{
    Camera, CameraPose, CameraSettings, Clearance, Cleared, Comfort, FlightCollision, Lens, Obstacles, Rig, Status,
    aim,
    camera::State,
    clear_by_corner_rays, clear_by_sweep,
    clearance::{ClearPath, near_volume, sweep_out, sweep_volume},
    comfort::Sight,
    framing::fov_to_fit,
    rig_state::{BlendSource, RigState, Shot},
};
use crate::{
    collision::{GAP, Layers, Query, Shape, query::Borrowed},
    math::{Bounds, Gaze, Pose, sin_cos, smoothstep},
};

/// Metres by which a boom between two ticks may fall short before another line is tried.
const SHORTFALL: f32 = 0.05;

/// Given a leg (shoulder or boom), its free metres and whether it is blocked, it says how long that leg is.
type Allow<'a> = &'a mut dyn FnMut(usize, f32, bool) -> f32;

impl Camera {
    /// The shot a `fraction` of the way from the tick before to the last one, cleared afresh against `world`.
    ///
    /// `lens` is the viewer's own; if its window has no width or height, the camera's aspect is used. `look` replaces
    /// [`Self::gaze`] in the rigs that a player turns, so that mouse look need not wait for a tick.
    pub fn shot_between(&self, world: &(impl Query + ?Sized), fraction: f32, look: Option<Gaze>, lens: Lens) -> Shot {
        let fraction = if fraction < 1.0 { fraction.max(0.0) } else { 1.0 };
        let aspect = if lens.aspect > 0.0 && lens.aspect.is_finite() { lens.aspect } else { self.settings.lens.aspect };
        if self.state.unplaced {
            return self.last_shot(&Borrowed(world), Lens { aspect, ..lens });
        }
        let mut rig_state = self.state.before.blend(&self.state.now, fraction);
        match (&self.settings.rig, look.filter(|look| (look.yaw + look.pitch).is_finite() && !self.state.locked)) {
            (Rig::FirstPerson | Rig::Free(_), Some(look)) => rig_state.gaze = look,
            (Rig::Follow(boom) | Rig::Orbit(boom), Some(look)) if !boom.swing => rig_state.gaze = boom.limit(look),
            _ => {}
        }
        self.shoot_between(&Borrowed(world), &rig_state, Lens { aspect, ..lens })
    }

    /// The picture of the last update, cleared for a viewer's lens.
    fn last_shot(&self, world: &dyn Query, lens: Lens) -> Shot {
        let shot = self.state.shot;
        let wanted = CameraPose { lens: Lens { fov: shot.pose.lens.fov, ..lens }, ..shot.pose };
        let Cleared { pose, status, .. } = match shot.status {
            Status::Unchecked => Cleared::unchecked(wanted),
            _ => clear_by_sweep(world, shot.anchor, wanted, self.obstacles()),
        };
        Shot { pose, status, ..shot }
    }

    fn shoot_between(&self, world: &dyn Query, rig_state: &RigState, lens: Lens) -> Shot {
        let allow: Allow = &mut |leg, free, _| rig_state.limits[leg].map_or(free, |limit| limit.min(free));
        let (shot, State { before, now, .. }) = (self.shoot(world, rig_state, lens, None, allow), &self.state);
        let boom = shot.pose.eye - shot.anchor;
        let length = rig_state.boom.length().min(shot.wanted.distance(shot.anchor));
        let Some(comfort) = self.comfort().filter(|_| boom.length() < length - SHORTFALL) else { return shot };
        // The newest look, or a wider lens, has taken the line behind an edge. Those of the ticks were clear.
        let (way, widest) = (boom.normalize_or_zero(), sin_cos(comfort.swing).1);
        let sight = Sight { world, obstacles: self.obstacles(), anchor: shot.anchor, pose: shot.pose };
        let lines = [rig_state.boom, now.boom, before.boom].into_iter().filter_map(Vec3::try_normalize);
        let mut lines = lines.filter(|line| line.dot(way) >= widest).map(|line| sight.along(line, length));
        let Some(clear) = lines.find(|line| line.free >= length - SHORTFALL) else { return shot };
        let line = sight.nearest(clear, way, length - SHORTFALL);
        self.shoot(world, rig_state, lens, Some(line.way * line.free), allow)
    }

    /// Its comfort, if its rig and its clearance have any use for that.
    pub(super) fn comfort(&self) -> Option<Comfort> {
        let has_boom = match self.settings.rig {
            Rig::Free(_) => false,
            Rig::FirstPerson => self.state.departure.is_some(),
            _ => true,
        };
        self.settings.comfort.filter(|_| has_boom && self.settings.clearance == Clearance::Sweep)
    }

    pub(super) fn obstacles(&self) -> Obstacles {
        let CameraSettings { layers, see_through, thin, .. } = self.settings;
        let see_through = see_through | Layers::ONE_WAY.without(layers);
        Obstacles { layers, see_through, ignore: self.state.ignore, thin }
    }

    /// The start of the boom and the pose at its end: rig, framing, lag, aim, confinement, blend and shake.
    pub(super) fn wanted(&self, rig_state: &RigState, lens: Lens) -> (Vec3, CameraPose) {
        let departure = self.state.departure.filter(|departure| rig_state.blended < departure.seconds);
        if rig_state.orientation == Quat::IDENTITY && departure.is_none_or(|old| old.orientation == Quat::IDENTITY) {
            return self.wanted_upright(rig_state, Pose::default(), departure, lens);
        }
        let (frame, departure) = (rig_state.frame(), departure.map(|departure| departure.in_frame(rig_state)));
        let (pivot, pose) = self.wanted_upright(&rig_state.in_frame(), frame, departure, lens);
        let (eye, rotation) = (frame.to_world(pose.eye), (frame.rotation * pose.rotation).normalize());
        match self.settings.rig {
            // The pivot must equal the anchor exactly, or it would be cleared as a shoulder.
            Rig::Free(_) => (rig_state.station, CameraPose { eye, rotation, ..pose }),
            _ => (frame.to_world(pivot), CameraPose { eye, rotation, ..pose }),
        }
    }

    /// `frame` takes the rig state to the world.
    fn wanted_upright(
        &self,
        rig_state: &RigState,
        frame: Pose,
        departure: Option<BlendSource>,
        lens: Lens,
    ) -> (Vec3, CameraPose) {
        let CameraSettings { rig, framing, by_speed, by_pitch, confine, .. } = &self.settings;
        let (of_speed, of_pitch) = (by_speed.at(rig_state.speed), by_pitch.at(rig_state.gaze.pitch));
        let lens = Lens { fov: (lens.fov + of_speed.fov + of_pitch.fov).clamp(0.1, 179.0), ..lens };
        let distance = rig_state.distance * of_speed.distance * of_pitch.distance;
        // Where the target belongs, one metre from the eye.
        let place = if framing.screen == Vec2::ZERO { Vec2::ZERO } else { framing.screen * Vec2::from(lens.spread()) };
        let confined = |eye: Vec3| match confine {
            Some(region) if frame.rotation == Quat::IDENTITY => region.nearest(eye + frame.position) - frame.position,
            Some(region) => frame.to_local(region.nearest(frame.to_world(eye))),
            None => eye,
        };
        let mut pose = CameraPose::new(rig_state.head(), rig_state.gaze, lens);
        let mut pivot = pose.eye;
        match (rig, rig.boom()) {
            (_, Some(boom)) => {
                pivot = boom.pivot(&pose);
                if place != Vec2::ZERO {
                    pivot -= pose.rotation * place.extend(0.0) * distance;
                }
                let rigid = pivot - pose.forward() * distance;
                // With more drift, the eye could pass its target and would have to flip.
                pose.eye = confined(rigid + rig_state.drift.clamp_length_max(distance * 0.5));
                if boom.aim && pose.eye != rigid {
                    pose = aim(pose, pivot);
                }
            }
            (Rig::FirstPerson, _) => {}
            (Rig::Free(_), _) => (pivot, pose.eye) = (rig_state.station, rig_state.station),
            _ => {
                let eye = confined(rig_state.station + rig_state.drift);
                pose = CameraPose::new(eye, gaze_placing(pivot - eye, place), lens);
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

    /// The pose that is cleared: the rig's, moved by comfort or else to the end of `boom`, and wide enough for its group.
    fn planned(&self, rig_state: &RigState, mut pose: CameraPose, boom: Option<Vec3>) -> CameraPose {
        let (anchor, wanted, settings) = (rig_state.anchor(), pose.eye, &self.settings);
        if boom.is_some() || rig_state.detour != Vec3::ZERO {
            pose.eye = boom.map_or(wanted + pose.rotation * rig_state.detour, |boom| anchor + boom);
            if let Some(region) = settings.confine.filter(|region| region.nearest(anchor) == anchor) {
                pose.eye = region.nearest(pose.eye);
            }
            // Nobody aims such a rig, so it turns to keep the target where it was in the picture.
            if matches!(settings.rig, Rig::Fixed(_) | Rig::Rail(_)) {
                let (back, up) = (rig_state.orientation.conjugate(), rig_state.orientation);
                let seen = pose.rotation.conjugate() * (anchor - wanted);
                if seen.z < -0.01 {
                    pose.rotation = up * gaze_placing(back * (anchor - pose.eye), seen.truncate() / -seen.z).rotation();
                }
            }
        }
        if rig_state.group.1 > 0.0 && !matches!(settings.rig, Rig::FirstPerson | Rig::Free(_)) {
            pose.lens.fov = fov_to_fit(&pose, rig_state.eye + rig_state.group.0, rig_state.group.1);
        }
        pose
    }

    /// The eye must cross a one-way floor that its target jumps through, so it keeps to the nearer side.
    fn off_one_way(&self, world: &dyn Query, eye: Vec3, volume: Bounds) -> Vec3 {
        let one_way = self.obstacles().filter(Layers::ONE_WAY.without(self.settings.layers));
        match world.overlap(Shape::Box { half: volume.size() / 2.0 }, eye + volume.centre(), one_way) {
            Some(overlap) => eye + overlap.normal * (overlap.depth + 2.0 * GAP),
            None => eye,
        }
    }

    pub(super) fn shoot(
        &self,
        world: &dyn Query,
        rig_state: &RigState,
        lens: Lens,
        boom: Option<Vec3>,
        allow: Allow,
    ) -> Shot {
        let (pivot, unhindered) = self.wanted(rig_state, lens);
        let flies = matches!(self.settings.rig, Rig::Free(_));
        let mut wanted = if flies { unhindered } else { self.planned(rig_state, unhindered, boom) };
        let volume = near_volume(&wanted);
        if !flies && self.settings.clearance == Clearance::Sweep {
            wanted.eye = self.off_one_way(world, wanted.eye, volume);
        }
        let (anchors, clearance) = match &self.settings.rig {
            Rig::Free(flight) if flight.collision == FlightCollision::None => ([rig_state.station; 2], Clearance::Off),
            Rig::Free(_) => ([rig_state.station; 2], self.settings.clearance),
            _ => ([rig_state.anchor(), rig_state.centre], self.settings.clearance),
        };
        let clearer = Clearer { world, clearance, obstacles: self.obstacles(), lens: wanted.lens, volume };
        let mut anchor = anchors[0];
        // A plain arm bends at the shoulder, unless it looks between two things.
        let is_straight = self.state.between != Vec3::ZERO || self.comfort().is_some();
        let mut pivot = if is_straight { anchor } else { pivot };
        let mut first =
            clearer.way(anchor, CameraPose { eye: if pivot == anchor { wanted.eye } else { pivot }, ..wanted });
        if first.end.status == Status::Buried && anchors[1] != anchor {
            let from_centre =
                clearer.way(anchors[1], CameraPose { eye: if is_straight { wanted.eye } else { pivot }, ..wanted });
            if from_centre.end.status != Status::Buried {
                (anchor, first, pivot) = (anchors[1], from_centre, if is_straight { anchors[1] } else { pivot });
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
            wanted: unhindered.eye,
            status: cleared.status,
            blocker: cleared.blocker.or(self.state.leeway.blocker),
            fade: smoothstep(
                invisible,
                opaque,
                cleared.pose.eye.distance(rig_state.head() - self.state.between - self.state.behind),
            ),
        }
    }
}

/// The gaze with no roll in which a direction is seen at `place`: so far to the right and up, one metre from the eye.
fn gaze_placing(direction: Vec3, place: Vec2) -> Gaze {
    let Gaze { yaw, pitch } = Gaze::along(direction);
    if place == Vec2::ZERO {
        return Gaze { yaw, pitch };
    }
    let (seen, (rise, run)) = (place.extend(1.0).normalize(), sin_cos(pitch));
    let arc_sine = |sine: f32| libm::asinf(sine.clamp(-1.0, 1.0)).to_degrees();
    let pitch = arc_sine(rise / libm::hypotf(seen.y, seen.z)) - libm::atanf(place.y).to_degrees();
    Gaze { yaw: yaw + arc_sine(seen.x / run.max(1e-6)), pitch }
}

struct Clearer<'a> {
    world: &'a dyn Query,
    clearance: Clearance,
    obstacles: Obstacles,
    /// The near volume for this lens. All its poses are turned alike.
    lens: Lens,
    volume: Bounds,
}

impl Clearer<'_> {
    fn way(&self, from: Vec3, wanted: CameraPose) -> ClearPath {
        match self.clearance {
            Clearance::Sweep if wanted.lens == self.lens => {
                sweep_volume(self.world, from, (wanted, self.volume), self.obstacles)
            }
            Clearance::Sweep => sweep_out(self.world, from, wanted, self.obstacles),
            Clearance::CornerRays => {
                ClearPath::from(from, clear_by_corner_rays(self.world, from, wanted, self.obstacles))
            }
            Clearance::Off => ClearPath::from(from, Cleared::unchecked(wanted)),
        }
    }

    /// Goes out to the shoulder and back along the `boom`. Returns the shoulder reached, and the pose.
    fn by_shoulder(&self, anchor: Vec3, side: ClearPath, boom: Vec3, allow: Allow) -> (Vec3, Cleared) {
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
