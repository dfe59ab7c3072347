//! One figure's pose: clips chosen and blended by how its character moves, and its feet placed.

mod locomotion;

use glam::{Affine3A, FloatExt, Quat, Vec3};
use smallvec::SmallVec;

use self::locomotion::Locomotion;
use super::{ModelPose, RiggedModel, Role};
use crate::{
    animation::{Animation, Movement, Playing},
    collision::Query,
    feet::{Feet, Leg, MOST_LEGS, Stance, place_feet},
    math::{Pose, smoothstep, turn},
};

/// Seconds between two pictures after which the past is forgotten, as it is when time goes back.
const LONGEST_GAP: f32 = 0.5;
/// Seconds over which one state fades into the next.
const FADE_SECONDS: f32 = 0.14;
/// Seconds that a jump takes from the ground to the top of its clip.
const RISE_SECONDS: f32 = 0.3;
/// Seconds after a landing between which its clip fades out, and the speed in metres a second at which it does not show.
const LANDING: (f32, f32) = (0.12, 0.42);
const LANDING_SPEED: f32 = 2.5;
/// Heights a second at which a climbing clip is taken to go.
const CLIMBING: f32 = 0.7;
/// For a crouch with no clip: the part of their height that the hips lose, and the degrees that the back leans.
const CROUCH: (f32, f32) = (0.5, 35.0);

/// All that an [`Animator`] is told of a character.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cue<'a> {
    /// How it moves.
    pub animation: Animation,
    /// What its host plays.
    pub clips: &'a [Playing],
    /// Seconds that the picture is behind those clips.
    pub lag: f32,
    /// Where its feet are, and how it faces.
    pub root: Pose,
    /// Degrees that it faces to the left of its legs.
    pub twist: f32,
    /// Metres, standing.
    pub height: f32,
    /// Whether it is on the ground.
    pub grounded: bool,
}

impl<'a> Cue<'a> {
    /// With no lag and no twist.
    pub fn new(animation: Animation, clips: &'a [Playing], root: Pose, height: f32, grounded: bool) -> Self {
        Self { animation, clips, lag: 0.0, root, twist: 0.0, height, grounded }
    }

    /// How its feet are placed, with its legs turned by some degrees.
    pub(crate) fn stance(&self, yaw: f32) -> Stance<'static> {
        let root =
            Pose { position: self.root.position, rotation: (self.root.rotation * turn(Vec3::Y, yaw)).normalize() };
        let mut stance = Stance::new(root, self.grounded);
        (stance.reach, stance.contact_height) = (0.33 * self.height, 0.014 * self.height);
        stance
    }
}

/// What has clips of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Upright,
    Crouched,
    Aloft,
    Swim,
    Climb,
    Dash,
    Flip,
    WallSlide,
    Mantle,
}

const STATES: [State; 9] = {
    use State::*;
    [Upright, Crouched, Aloft, Swim, Climb, Dash, Flip, WallSlide, Mantle]
};

/// A clip's share of a pose. With no clip, it is the standing pose's.
#[derive(Clone, Copy)]
struct Layer {
    clip: Option<usize>,
    seconds: f32,
    weight: f32,
    /// What keeps it in place, in heights.
    shift: Vec3,
}

type Layers = SmallVec<[Layer; 16]>;

/// What one figure remembers from picture to picture. The default has no past, and takes its pose at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Animator {
    has_past: bool,
    /// Of each state: how much it shows, and its seconds.
    weights: [f32; STATES.len()],
    clocks: [f32; STATES.len()],
    /// Seconds, for the clips that go round by themselves.
    clock: f64,
    locomotion: Locomotion,
    pub(crate) feet: Feet,
}

impl Animator {
    /// Poses a model for a picture that is `dt` seconds after the last. With no `world`, its feet are not placed.
    pub fn update(&mut self, model: &RiggedModel, cue: &Cue, world: Option<&dyn Query>, dt: f32, pose: &mut ModelPose) {
        if !(0.0..LONGEST_GAP).contains(&dt) {
            *self = Self::default();
        }
        let dt = if self.has_past { dt } else { 0.0 };
        self.advance(model, cue, dt);
        let mut layers = Layers::new();
        let [upright, crouched, ..] = self.weights;
        let standing = upright * (1.0 - self.add_landing(model, cue, upright, &mut layers));
        let elapsed = self.has_past.then_some(dt);
        let yaw = self.locomotion.add(model, cue, ([standing, crouched], self.clock), elapsed, &mut layers);
        for state in STATES.into_iter().filter(|&state| self.weights[state as usize] > 0.0) {
            self.add_state(model, cue, state, &mut layers);
        }
        self.has_past = true;

        let (mut shift, mut yaw) = (blend(model, &layers, pose), yaw * (upright + crouched));
        // Those on the whole body come first, so that one on the arms shows over them.
        for playing in
            [false, true].into_iter().flat_map(|is| cue.clips.iter().filter(move |it| it.play.from.is_some() == is))
        {
            let (play, elapsed) = (&playing.play, (playing.elapsed - f64::from(cue.lag)).max(0.0));
            let from = play.from.as_deref().map(|name| model.bone_named(name)).transpose();
            let (Ok(clip), Ok(from)) = (model.clip_named(&play.clip), from) else { continue };
            let seconds = model.time_in(clip, play.looped, elapsed * f64::from(play.speed));
            let (among, weight) =
                (from.map_or(0..model.bones.len(), |it| it..model.bones[it].end), playing.weight_at(elapsed));
            if among.contains(&model.anatomy.hips) {
                (shift, yaw) = (shift.lerp(-model.travelled(clip, seconds), weight), yaw * (1.0 - weight));
            }
            pose.locals.overlay(&model.bones, (&model.clips[clip], seconds), among, weight);
        }

        let stoop = if model.roles[Role::Crouch as usize].is_none() { crouched } else { 0.0 };
        let has_knees = world.is_some() && model.anatomy.legs.iter().any(|leg| !leg.is_stiff());
        let squash = if has_knees { 1.0 } else { 1.0 - 0.6 * CROUCH.0 * stoop };
        let scale = Affine3A::from_scale(Vec3::new(1.0, squash, 1.0) * cue.height);
        pose.locals.compose(
            &model.bones,
            scale * Affine3A::from_translation(shift) * model.anatomy.fit,
            &mut pose.matrices,
        );
        if let Some(spine) = model.anatomy.spine {
            let lean = if has_knees && model.anatomy.legs.len() == 2 { -CROUCH.1 * stoop } else { 0.0 };
            let (rotation, at) =
                (turn(Vec3::Y, (-yaw).clamp(-70.0, 70.0)) * turn(Vec3::X, lean), pose.matrices[spine].translation);
            move_branch(model, spine, rotation, at.into(), pose);
        }
        let mut stance = cue.stance(yaw);
        (pose.place, pose.height, pose.planted) = (stance.root, cue.height, [false; MOST_LEGS]);
        match world {
            Some(world) => {
                let hips = model.anatomy.legs.first().map_or(0.0, |leg| pose.matrices[leg.bones[0]].translation.y);
                stance.crouch = if has_knees { (CROUCH.0 * stoop * hips).max(0.0) } else { 0.0 };
                self.plant(model, &stance, world, dt, pose);
            }
            None => self.feet = Feet::default(),
        }
    }

    fn advance(&mut self, model: &RiggedModel, cue: &Cue, dt: f32) {
        let has = |role: Role| model.roles[role as usize].is_some();
        let now = match cue.animation.movement {
            Movement::CrouchIdle | Movement::CrouchWalk => State::Crouched,
            Movement::Swim => State::Swim,
            Movement::Climb => State::Climb,
            Movement::Dash if has(Role::Dash) => State::Dash,
            Movement::Flip if has(Role::Flip) => State::Flip,
            Movement::WallSlide if has(Role::WallSlide) => State::WallSlide,
            Movement::Mantle if has(Role::Mantle) => State::Mantle,
            Movement::Jump | Movement::JumpBack | Movement::Flip | Movement::WallSlide | Movement::Mantle => {
                State::Aloft
            }
            _ => State::Upright,
        } as usize;
        self.clock = if self.has_past { self.clock + f64::from(dt) } else { f64::from(cue.animation.seconds) };
        let climbed = self.clocks[State::Climb as usize] + dt * cue.animation.velocity.y / (CLIMBING * cue.height);
        self.clocks = self.clocks.map(|seconds| seconds + dt);
        self.clocks[now] = cue.animation.seconds;
        self.clocks[State::Climb as usize] = if self.weights[State::Climb as usize] > 0.0 { climbed } else { 0.0 };

        let (old, new) =
            (self.weights[now], if self.has_past { (self.weights[now] + dt / FADE_SECONDS).min(1.0) } else { 1.0 });
        self.weights = self.weights.map(|weight| weight * (1.0 - new) / (1.0 - old).max(1e-6));
        self.weights[now] = new;
    }

    /// Adds a landing from its own clip, or from the end of a whole jump. Gives its part of `weight`.
    fn add_landing(&self, model: &RiggedModel, cue: &Cue, weight: f32, layers: &mut Layers) -> f32 {
        let Animation { movement, seconds, previous, previous_seconds, velocity, .. } = cue.animation;
        let since = match (movement, previous) {
            (Movement::Land | Movement::LandBack, _) => seconds,
            (_, Movement::Land | Movement::LandBack) => previous_seconds + seconds,
            _ => return 0.0,
        };
        let of_jump = model.roles[Role::Jump as usize].map(|clip| (clip, model.leap.touch_down));
        let own = model.roles[Role::Land as usize].map(|clip| (clip, model.landing));
        let Some((clip, start)) = own.or(of_jump.filter(|&(clip, down)| down < model.clips[clip].seconds)) else {
            return 0.0;
        };
        let part = (1.0 - smoothstep(LANDING.0, LANDING.1, since)) * (1.0 - velocity.length() / LANDING_SPEED).max(0.0);
        let shift = (model.anatomy.hips_at - model.place_in(clip, model.anatomy.hips, start)).with_y(0.0);
        layers.push(Layer { clip: Some(clip), seconds: start + since, weight: weight * part, shift });
        part
    }

    fn add_state(&self, model: &RiggedModel, cue: &Cue, state: State, layers: &mut Layers) {
        let (weight, seconds) = (self.weights[state as usize], self.clocks[state as usize]);
        // The character does the moving, so the hips stay over its feet, and no higher than when it stands.
        let mut add = |clip: Option<usize>, looped: bool, time: f64, part: f32| {
            let seconds = clip.map_or(0.0, |clip| model.time_in(clip, looped, time));
            let hips = clip.map_or(model.anatomy.hips_at, |clip| model.place_in(clip, model.anatomy.hips, seconds));
            let shift = model.anatomy.hips_at - hips;
            layers.push(Layer { clip, seconds, weight: weight * part, shift: shift.with_y(shift.y.min(0.0)) });
        };
        let clip_of = |role: Role| model.nearest(role).map(|(_, clip)| clip);
        match state {
            State::Upright | State::Crouched => {}
            State::Swim => add(clip_of(Role::Swim), true, self.clock, 1.0),
            State::Climb => add(clip_of(Role::Climb), true, seconds.into(), 1.0),
            State::WallSlide => add(clip_of(Role::WallSlide), true, seconds.into(), 1.0),
            State::Dash => add(clip_of(Role::Dash), false, seconds.into(), 1.0),
            State::Flip | State::Mantle => {
                // These moves are over in about the same time, however long their clips are.
                let clip = clip_of(if state == State::Flip { Role::Flip } else { Role::Mantle });
                let length = clip.map_or(0.0, |clip| model.clips[clip].seconds);
                add(clip, false, (length * seconds / crate::animation::FLIP_SECONDS).into(), 1.0);
            }
            State::Aloft => {
                let (leap, falling) = (model.leap, 1.0 - smoothstep(-4.0, 1.0, cue.animation.velocity.y));
                let rising = leap.take_off.lerp(leap.apex, (seconds / RISE_SECONDS).min(1.0));
                match [Role::Jump, Role::Fall].map(|role| model.roles[role as usize]) {
                    [jump @ Some(_), fall @ Some(_)] => {
                        add(jump, false, rising.into(), 1.0 - falling);
                        add(fall, true, self.clock, falling);
                    }
                    [jump @ Some(_), None] => {
                        add(jump, false, rising.lerp(leap.apex.midpoint(leap.touch_down), falling).into(), 1.0)
                    }
                    [None, fall @ Some(_)] => add(fall, true, self.clock, 1.0),
                    // A gait between its steps looks like a leap.
                    [None, None] => match model.nearest(Role::Jump).and_then(|(role, _)| model.gaits[role as usize]) {
                        Some(gait) => add(Some(gait.clip), true, gait.at(0.25 + 0.15 * falling).0.into(), 1.0),
                        None => add(None, false, 0.0, 1.0),
                    },
                }
            }
        }
    }

    fn plant(&mut self, model: &RiggedModel, stance: &Stance, world: &dyn Query, dt: f32, pose: &mut ModelPose) {
        let mut legs: SmallVec<[Leg; MOST_LEGS]> = model.legs(pose).collect();
        pose.place = place_feet(&mut self.feet, &mut legs, stance, world, dt);
        for (index, (leg, bones)) in legs.iter().zip(&model.anatomy.legs).enumerate() {
            let [hip, knee, ankle] = [leg.hip, leg.knee, leg.ankle].map(|point| pose.place.to_local(point));
            let [thigh, shin, foot] = bones.bones;
            let turns = leg.turns.map(|turn| pose.place.rotation.conjugate() * turn * stance.root.rotation);
            pose.planted[index] = leg.planted;
            if bones.is_stiff() {
                // It points at its foothold, and slides into the body as far as a knee would have bent.
                let was = bones.posed(&pose.matrices);
                let [from, to] = [was.ankle - was.hip, ankle - hip].map(|along| along.normalize_or(Vec3::NEG_Y));
                let rotation = Quat::from_rotation_arc(from, to);
                let (sole, normal) = (leg.sole.map(|point| pose.place.to_local(point)), turns[2] * Vec3::Y);
                let turned = was.sole.map(|point| rotation * (point - was.hip));
                let end = usize::from(sole[1].dot(normal) < sole[0].dot(normal));
                let dip = (turned[end] - turned[1 - end]).dot(normal).max(0.0) / normal.y.max(0.5);
                move_branch(model, thigh, rotation, sole[end] - turned[end] + Vec3::Y * dip, pose);
                continue;
            }
            // Each bone has been turned with those that it hangs from.
            let hangs_from = |bone: usize| (bone..model.bones[bone].end).contains(&foot);
            let above = [(shin, turns[1]), (thigh, turns[0])].into_iter().find(|it| hangs_from(it.0));
            move_branch(model, thigh, turns[0], hip, pose);
            move_branch(model, shin, turns[1] * turns[0].conjugate(), knee, pose);
            move_branch(model, foot, turns[2] * above.map_or(Quat::IDENTITY, |it| it.1.conjugate()), ankle, pose);
        }
    }
}

/// Poses the locals as the layers' mean, and gives the mean of their shifts.
fn blend(model: &RiggedModel, layers: &[Layer], pose: &mut ModelPose) -> Vec3 {
    let (mut total, mut shift) = (0.0, Vec3::ZERO);
    pose.locals.copy(&model.standing);
    for layer in layers.iter().filter(|layer| layer.weight > 1e-3) {
        let into = if total == 0.0 { &mut pose.locals } else { &mut pose.spare };
        match layer.clip {
            Some(clip) => model.sample(clip, layer.seconds, into),
            None => into.copy(&model.standing),
        }
        let part = layer.weight / (total + layer.weight);
        if total > 0.0 {
            pose.locals.blend(&pose.spare, part);
        }
        (total, shift) = (total + layer.weight, shift.lerp(layer.shift, part));
    }
    shift
}

/// Turns a bone and all that hangs from it about its joint, and puts that joint at a point.
fn move_branch(model: &RiggedModel, bone: usize, rotation: Quat, to: Vec3, pose: &mut ModelPose) {
    let rotation = rotation.normalize();
    let change =
        Affine3A::from_rotation_translation(rotation, to - rotation * Vec3::from(pose.matrices[bone].translation));
    pose.matrices[bone..model.bones[bone].end].iter_mut().for_each(|matrix| *matrix = change * *matrix);
}
