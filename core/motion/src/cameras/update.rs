//! One tick of a camera.

use glam::{Quat, Vec3};

use super::{
    Camera, CameraPose, CameraSettings, Flight, FlightCollision, Lagging, Recentre, Rig, Target,
    camera::State,
    comfort,
    easing::{approach, decay},
    framing, lock,
    rig_state::RigState,
    zones,
};
use crate::{
    bodies::CharacterSettings,
    collision::{Filter, GAP, Query, Shape, Sweep, query::Borrowed},
    math::{Gaze, turn, wrap_degrees},
};

/// Metres, or degrees, a second at which easing covers its last stretch.
const SLOWEST_EASING: f32 = 0.05;
/// Seconds in which two thirds of a sudden change of up is shown, and degrees a second that are shown at once.
const TILT_SECONDS: f32 = 0.15;
const SLOWEST_TILT: f32 = 90.0;
/// Metres. Less cannot be seen, and without any the clearance needs one sweep instead of three.
const LEAST_LIFT: f32 = 2e-4;
/// Seconds by which a boom trails the target's head on stairs, beyond the head's own smoothing, which leaves a ripple.
const STAIR_SECONDS: f32 = 0.07;
/// Seconds over which the target's velocity is smoothed, for looking ahead and for the field of view.
const PACE_SECONDS: f32 = 0.3;
/// Walls that a flying camera slides along in one tick: two make a crease, and three a corner.
const MOST_SLIDES: usize = 4;

/// Advances a camera by `dt` seconds, and leaves the result in [`Camera::shot`]. It allocates nothing.
///
/// A target or a time that is not finite leaves the camera as it was.
pub fn update_camera(camera: &mut Camera, target: &Target, world: &(impl Query + ?Sized), dt: f32) {
    if !target.is_finite() || !dt.is_finite() {
        return;
    }
    advance_camera(camera, target, &Borrowed(world), dt.max(0.0));
}

/// Compiled once, for every kind of world.
fn advance_camera(camera: &mut Camera, target: &Target, world: &dyn Query, dt: f32) {
    zones::follow(camera, target.centre, target.teleported);
    let flies = matches!(camera.settings.rig, Rig::Free(_));
    if target.teleported && !flies {
        (camera.state.continuous, camera.state.departure) = (false, None);
    }
    let fresh = !camera.state.continuous;
    camera.state.ignore = target.solid;
    if fresh {
        start_afresh(camera, target);
    }
    let before = camera.state.now;
    let mut now = advance(camera, target, world, if fresh { 0.0 } else { dt });
    now.blended = if fresh { 0.0 } else { before.blended + dt };

    let shot = match camera.comfort() {
        Some(comfort) => {
            (now.crown, now.limits) = (crown(camera, &now, target, world), [None; 2]);
            comfort::plan(camera, comfort, &mut now, target, world, dt);
            camera.shoot(world, &now, camera.settings.lens, None, &mut |_, free, _| free)
        }
        None => {
            (now.crown, now.detour, camera.state.leeway) = Default::default();
            let (recovery, mut allowances, mut lengths) = (camera.settings.recovery, camera.state.allowances, [0.0; 2]);
            let shot = camera.shoot(world, &now, camera.settings.lens, None, &mut |leg, free, blocked| {
                lengths[leg] = recovery.allow(&mut allowances[leg], free, blocked, dt);
                lengths[leg]
            });
            (now.limits, now.lengths) = (allowances.map(|allowance| allowance.limit), lengths);
            camera.state.allowances = allowances;
            shot
        }
    };

    let state = &mut camera.state;
    (state.before, state.now, state.shot) = (if fresh { now } else { before }, now, shot);
    (state.started, state.continuous) = (true, true);
    state.departure.take_if(|departure| state.before.blended >= departure.seconds);
    if state.departure.is_none() {
        (state.before.blended, state.now.blended) = (0.0, 0.0);
    }
}

/// Metres from the target's eye up to its head as that is drawn. The eye itself leaps at each step, and a line from it
/// would leap with it.
fn crown(camera: &Camera, now: &RigState, target: &Target, world: &dyn Query) -> f32 {
    let lift = now.lift.max(-0.6 * target.eye_height);
    if lift.abs() < LEAST_LIFT {
        return 0.0;
    }
    // A near plane's size is kept from a ceiling, or from the step that it has just left.
    let (obstacles, spare) = (camera.obstacles(), 2.0 * camera.settings.lens.near);
    let reach = now.orientation * Vec3::Y * (lift + spare.copysign(lift));
    let free = reach.length() * world.ray(target.eye, reach, obstacles.filter(obstacles.layers)).fraction();
    (free - spare).max(0.0).copysign(lift)
}

/// Forgets lag, recovery and smoothing, for a cut or a new rig.
fn start_afresh(camera: &mut Camera, target: &Target) {
    let (rig, old) = (&camera.settings.rig, camera.state);
    let mut state = State { eye_height: target.eye_height, ..State::default() };
    (state.ignore, state.departure, state.shaking) = (old.ignore, old.departure, old.shaking);
    (state.flight, state.switches, state.pace) = (old.flight, old.switches, old.pace);
    state.now.orientation = if old.departure.is_some() { old.now.orientation } else { target.orientation.normalize() };
    state.now.distance = rig.boom().map_or(0.0, |boom| boom.distance);
    match rig {
        Rig::Orbit(_) => state.turn = target.gaze,
        Rig::Rail(rail) => state.along = rail.ride(None, target.eye, 0.0),
        Rig::Free(flight) => {
            state.turn = if old.started {
                CameraPose { rotation: state.now.orientation.conjugate() * old.shot.pose.rotation, ..old.shot.pose }
                    .gaze()
            } else {
                target.gaze
            };
            state.now.station = flight.from.unwrap_or(if old.started { old.shot.pose.eye } else { target.eye });
        }
        _ => {}
    }
    camera.state = state;
}

/// Moves on everything that comes before clearance.
fn advance(camera: &mut Camera, target: &Target, world: &dyn Query, dt: f32) -> RigState {
    let (obstacles, is_eased) = (camera.obstacles(), camera.comfort().is_some());
    let Camera { settings, state, .. } = camera;
    state.eye_height = approach(state.eye_height, target.eye_height, settings.smoothing, SLOWEST_EASING, dt);
    // Whatever stairs have raised the drawn feet by is let go of more slowly.
    let (up, feet) = (target.orientation.normalize() * Vec3::Y, target.step_offset - target.eye_height);
    let is_on_stairs = is_eased && settings.rig.boom().is_some() && state.continuous && target.step_offset != 0.0;
    let raised = (target.eye - state.now.eye - target.velocity * dt).dot(up) + feet - state.feet;
    let stairs = (state.stairs - if is_on_stairs { raised } else { 0.0 }) * decay(STAIR_SECONDS, dt);
    (state.stairs, state.feet) = (if stairs.abs() > LEAST_LIFT / 2.0 { stairs } else { 0.0 }, feet);
    let lift = target.step_offset + state.stairs + (state.eye_height - target.eye_height);
    let level = target.velocity.reject_from_normalized(up);
    state.pace = if state.continuous { level + (state.pace - level) * decay(PACE_SECONDS, dt) } else { state.pace };
    state.pace = if state.pace.distance(level) < SLOWEST_EASING { level } else { state.pace };
    let mut sway = lock::between(&settings.rig, state, target, dt);
    if state.now.orientation != target.orientation {
        state.now.orientation = tilt(state.now.orientation, target.orientation.normalize(), dt);
        let behind =
            (state.now.orientation * Vec3::Y - target.orientation * Vec3::Y) * target.eye.distance(target.centre);
        sway += if behind.length() < LEAST_LIFT { Vec3::ZERO } else { behind };
    }
    let mut now = RigState {
        sway,
        eye: target.eye,
        centre: target.centre,
        gaze: target.gaze,
        lift: if lift.abs() < LEAST_LIFT { 0.0 } else { lift },
        shake: settings.shake.step(&mut state.shaking, dt),
        speed: state.pace.length(),
        other: target.other,
        group: target.group.map_or_else(Default::default, |group| (group.centre - target.eye, group.radius)),
        ..state.now
    };
    if let Some(boom) = settings.rig.boom() {
        let radius = target.group.map_or(state.between.length(), |group| group.radius);
        let distance = boom.distance.max(framing::distance_to_fit(settings.lens, radius));
        now.distance = match state.continuous {
            true => approach(now.distance, distance, settings.smoothing, SLOWEST_EASING, dt),
            false => distance,
        };
    }
    state.behind =
        if settings.framing.trails() && state.continuous { trail(settings, state, &now, dt) } else { Vec3::ZERO };
    now.sway += state.behind;
    let head = now.head();
    let lagging_point = match &settings.rig {
        Rig::FirstPerson => {
            now.gaze = lock::gaze(settings, state, target, now.gaze, dt);
            None
        }
        Rig::Free(flight) => {
            let filter = obstacles.filter(obstacles.layers | obstacles.see_through);
            (now.station, now.gaze) = (fly(flight, state, world, filter, dt), state.turn);
            None
        }
        Rig::Follow(boom) | Rig::Orbit(boom) => {
            let orbits = matches!(settings.rig, Rig::Orbit(_));
            let (rest, base) = if orbits { (target.gaze, Gaze::default()) } else { (Gaze::default(), target.gaze) };
            if let Some(recentre) = &boom.recentre {
                swing_back(recentre, state, rest, dt);
            }
            let own = boom.limit(Gaze { yaw: base.yaw + state.turn.yaw, pitch: base.pitch + state.turn.pitch });
            now.gaze = lock::gaze(settings, state, target, own, dt);
            Some(if boom.swing { head - now.orientation * now.gaze.forward() * now.distance } else { head })
        }
        Rig::Overhead(overhead) => {
            now.gaze = Gaze { yaw: overhead.yaw, pitch: overhead.pitch };
            Some(head)
        }
        Rig::Fixed(fixed) => {
            now.station = fixed.at;
            None
        }
        Rig::Rail(rail) => {
            state.along = rail.ride(Some(state.along), target.eye, dt);
            now.station = rail.point(state.along);
            Some(now.station)
        }
    };
    now.drift = lagging_point.map_or(Vec3::ZERO, |goal| {
        if !state.continuous {
            state.lagging = Lagging::at(goal);
        }
        let velocity = if matches!(settings.rig, Rig::Rail(_)) { Vec3::ZERO } else { level };
        settings.lag.follow(&mut state.lagging, goal, velocity, dt) - goal
    });
    now
}

/// Metres from the target to where framing looks.
fn trail(settings: &CameraSettings, state: &State, now: &RigState, dt: f32) -> Vec3 {
    let (before, back) = (&state.now, now.orientation.conjugate());
    let (gaze, depth) = match settings.rig {
        Rig::FirstPerson | Rig::Free(_) => return Vec3::ZERO,
        Rig::Fixed(_) | Rig::Rail(_) => {
            (Gaze::along(back * (before.head() - before.station)), before.head().distance(before.station))
        }
        // A boom that a wall has shortened has smaller zones.
        _ => (before.gaze, (before.head() - state.shot.pose.eye).dot(state.shot.pose.forward()).min(now.distance)),
    };
    let view = CameraPose::new(Vec3::ZERO, gaze, state.shot.pose.lens);
    let behind = back * (before.head() - now.head());
    now.orientation
        * settings.framing.trail(behind, back * state.pace * settings.framing.look_ahead, &view, depth.max(0.01), dt)
}

fn tilt(from: Quat, to: Quat, dt: f32) -> Quat {
    let apart = from.conjugate() * to;
    let degrees = 2.0 * libm::atan2f(apart.xyz().length(), apart.w.abs()).to_degrees();
    match approach(degrees, 0.0, TILT_SECONDS, SLOWEST_TILT, dt) {
        0.0 => to,
        left => (from * turn(apart.xyz().normalize_or_zero() * apart.w.signum(), degrees - left)).normalize(),
    }
}

fn swing_back(recentre: &Recentre, state: &mut State, rest: Gaze, dt: f32) {
    let easing = (state.idle + dt - recentre.wait).min(dt);
    state.idle = (state.idle + dt).min(recentre.wait);
    if easing > 0.0 {
        let ease = |away: f32| approach(away, 0.0, recentre.seconds, SLOWEST_EASING, easing);
        let yaw = rest.yaw + ease(wrap_degrees(state.turn.yaw - rest.yaw));
        state.turn = Gaze { yaw, pitch: rest.pitch + ease(state.turn.pitch - rest.pitch) };
    }
}

/// Where free flight leads in `dt` seconds.
fn fly(flight: &Flight, state: &mut State, world: &(impl Query + ?Sized), filter: Filter, dt: f32) -> Vec3 {
    let (from, gaze, input, velocity) = (state.now.station, state.turn, state.flight, &mut state.velocity);
    let wish =
        (gaze.right() * input.x + Vec3::Y * input.y + gaze.forward() * input.z).clamp_length_max(1.0) * flight.speed;
    let wish = state.now.orientation * wish;
    *velocity = wish + (*velocity - wish) * decay(flight.seconds, dt);
    if velocity.distance(wish) < SLOWEST_EASING {
        *velocity = wish;
    }
    match &flight.collision {
        FlightCollision::None => from + *velocity * dt,
        FlightCollision::Probes(probes) => match probes.rig(&CharacterSettings::modern()) {
            // Any shape but a point stands for the rig.
            Some(rig) => slide(&rig.meeting(world), Shape::Box { half: Vec3::ONE }, from, *velocity * dt, filter),
            None => slide(world, Shape::POINT, from, *velocity * dt, filter),
        },
        FlightCollision::Sweep(half) => {
            slide(world, Shape::Box { half: Vec3::splat(*half) }, from, *velocity * dt, filter)
        }
    }
}

fn slide(world: &(impl Query + ?Sized), shape: Shape, mut at: Vec3, mut motion: Vec3, filter: Filter) -> Vec3 {
    let (mut shape, mut last_wall) = (shape, None::<Vec3>);
    for _ in 0..MOST_SLIDES {
        match world.sweep(shape, at, motion, filter) {
            Sweep::Clear => return at + motion,
            Sweep::Hit(hit) => {
                at += motion * hit.fraction;
                motion *= 1.0 - hit.fraction;
                // A hair away from the wall, or rounding would stop it there again.
                motion -= hit.normal * (motion.dot(hit.normal) * 1.001);
                if let Some(wall) = last_wall.filter(|wall| motion.dot(*wall) < 0.0) {
                    motion = motion.project_onto_normalized(wall.cross(hit.normal).normalize_or_zero());
                }
                last_wall = Some(hit.normal);
            }
            // It began too near a wall, or a mover came. Its centre edges out, and must not cross another wall.
            Sweep::Inside(overlap) => {
                let out = overlap.normal * (overlap.depth + GAP);
                at += match world.ray(at, out, filter) {
                    Sweep::Inside(_) => out,
                    ray => out * ray.fraction(),
                };
                shape = Shape::Box { half: shape.half() * 0.5 };
            }
        }
    }
    at
}
