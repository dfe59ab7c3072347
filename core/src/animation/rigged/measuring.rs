//! What a model's clips do, measured from its feet: how fast a gait goes, and when a jump leaves the ground.

use glam::{Vec2, Vec3};

use super::{ModelPose, RiggedModel, Role, sampling::place_of};
use crate::math::sin_cos;

const SAMPLES: usize = 96;
/// Parts of the figure's height: within the first of its lowest a foot is down, and beyond the second a bone travels.
const DOWN: f32 = 0.012;
const TRAVELS: f32 = 0.03;
/// Heights a second below which feet are taken not to stride.
const SLOWEST: f32 = 0.1;
/// The most pairs of steps in a clip. Phases wrap at a multiple of every such count.
const MOST_CYCLES: usize = 6;
pub(super) const PHASE_WRAP: f32 = 60.0;

/// A clip that goes somewhere on its feet. Lengths are in the figure's heights.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gait {
    pub clip: usize,
    /// At which the body must move for the feet not to slide.
    pub velocity: Vec3,
    /// Whether the feet gave that. Otherwise it is a person's usual.
    pub is_measured: bool,
    seconds: f32,
    /// How many pairs of steps it has, and after how much of one the first leg is in the middle of its stance.
    cycles: f32,
    stance: f32,
    /// How far the clip moves the hips, and how it is shifted to be in place and on the floor.
    drift: Vec3,
    shift: Vec3,
}

impl Gait {
    /// The way that a pair of steps goes.
    pub fn stride(&self) -> Vec3 {
        self.velocity * self.seconds / self.cycles
    }

    /// The time at a phase, and the shift that keeps it in place then. All gaits have the same foot down at phase 0.
    pub fn at(&self, phase: f32) -> (f32, Vec3) {
        let part = ((phase + self.stance) / self.cycles).rem_euclid(1.0);
        (part * self.seconds, self.shift - self.drift * part)
    }
}

/// Seconds into a clip.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Leap {
    pub take_off: f32,
    pub apex: f32,
    /// Its end, if it never comes down.
    pub touch_down: f32,
}

impl RiggedModel {
    /// Where a bone is in a clip, for a height of 1.
    pub(super) fn place_in(&self, clip: usize, bone: usize, seconds: f32) -> Vec3 {
        self.anatomy.fit.transform_point3(place_of(&self.bones, bone, &self.clips[clip], seconds))
    }

    /// The highest bone at or above the hips that ends a clip somewhere else. Its level motion is the root motion.
    pub(super) fn traveller(&self, clip: usize) -> Option<usize> {
        let own = &self.clips[clip];
        let is_keyed = |bone: &usize| own.tracks.binary_search_by_key(bone, |track| track.bone).is_ok();
        let travels = |&bone: &usize| {
            (self.place_in(clip, bone, own.seconds) - self.place_in(clip, bone, 0.0)).with_y(0.0).length() > TRAVELS
        };
        let above = std::iter::successors(Some(self.anatomy.hips), |&bone| self.bones[bone].parent);
        above.filter(is_keyed).take(4).filter(travels).last()
    }

    /// The ends of each leg's sole, at even times from a clip's start to its end.
    fn soles(&self, clip: usize) -> Vec<Vec<[Vec3; 2]>> {
        let (mut pose, mut soles) = (ModelPose::default(), vec![Vec::new(); self.anatomy.legs.len()]);
        for sample in (0..=SAMPLES).filter(|_| !self.anatomy.legs.is_empty()) {
            self.sample(clip, self.clips[clip].seconds * sample as f32 / SAMPLES as f32, &mut pose.locals);
            pose.locals.compose(&self.bones, self.anatomy.fit, &mut pose.matrices);
            soles.iter_mut().zip(&self.anatomy.legs).for_each(|(sole, leg)| sole.push(leg.posed(&pose.matrices).sole));
        }
        soles
    }

    /// `None` for a role that goes nowhere, and for a clip of one pose.
    pub(super) fn measure_gait(&self, clip: usize, role: Role) -> Option<Gait> {
        let usual = match role {
            Role::Walk | Role::CrouchWalk => Vec3::NEG_Z * 0.8,
            Role::Run => Vec3::NEG_Z * 2.2,
            Role::Sprint => Vec3::NEG_Z * 3.3,
            Role::Back => Vec3::Z * 0.8,
            Role::Left => Vec3::NEG_X * 1.6,
            Role::Right => Vec3::X * 1.6,
            _ => return None,
        };
        let seconds = Some(self.clips[clip].seconds).filter(|&seconds| seconds > 0.01)?;
        let hips = |part: f32| self.place_in(clip, self.anatomy.hips, part * seconds).with_y(0.0);
        let drift = hips(1.0) - hips(0.0);
        let middle = (0..16).map(|step| step as f32 / 16.0).map(|part| hips(part) - drift * part).sum::<Vec3>() / 16.0;

        let (soles, step) = (self.soles(clip), seconds / SAMPLES as f32);
        let (mut floor, mut pushes) = (0.0_f32, Vec::new());
        for (leg, sole) in soles.iter().enumerate() {
            // Toes often dip into the floor.
            let lowest = sole.iter().map(lift).fold(f32::MAX, f32::min).max(0.0);
            floor = floor.max(lowest);
            for (sample, pair) in sole.windows(2).enumerate().filter(|(_, pair)| lift(&pair[0]) < lowest + DOWN) {
                let end = usize::from(pair[0][1].y < pair[0][0].y);
                let push = (pair[0][end] - pair[1][end] + drift / SAMPLES as f32).with_y(0.0) / step;
                pushes.extend((push.dot(usual) > 0.0).then_some((leg, sample, push)));
            }
        }
        let median = |axis: usize| {
            let mut parts: Vec<f32> = pushes.iter().map(|it| it.2[axis]).collect();
            parts.sort_by(f32::total_cmp);
            parts.get(parts.len() / 2).copied().unwrap_or(0.0)
        };
        // A clip that travels says how fast it goes. Only a sidestep may go at a slant.
        let found =
            if drift.length() > SLOWEST * seconds { drift / seconds } else { Vec3::new(median(0), 0.0, median(2)) };
        let found = if usual.x == 0.0 { found.with_x(0.0) } else { found };
        let is_measured = (SLOWEST..100.0).contains(&found.dot(usual.normalize()));

        let mut is_down = [false; SAMPLES];
        pushes.iter().filter(|it| it.0 == 0).for_each(|it| is_down[it.1] = true);
        let cycles = soles.first().map_or(1, |sole| count_steps(sole, &is_down)).clamp(1, MOST_CYCLES) as f32;
        let turns =
            (0..SAMPLES).filter(|&it| is_down[it]).map(|it| sin_cos(360.0 * cycles * it as f32 / SAMPLES as f32));
        let mean: Vec2 = turns.map(Vec2::from).sum();
        Some(Gait {
            clip,
            velocity: if is_measured { found } else { usual },
            is_measured,
            seconds,
            cycles,
            stance: libm::atan2f(mean.x, mean.y) / std::f32::consts::TAU,
            drift,
            shift: (self.anatomy.hips_at - middle).with_y(-floor.min(0.1)),
        })
    }

    /// How far the figure is off the floor, at even times through a clip.
    fn lifts(&self, clip: usize) -> Vec<f32> {
        let (soles, step) = (self.soles(clip), self.clips[clip].seconds / SAMPLES as f32);
        let of_hips =
            |sample: usize| self.place_in(clip, self.anatomy.hips, step * sample as f32).y - self.anatomy.hips_at.y;
        let of_feet = |sample: usize| soles.iter().map(|sole| lift(&sole[sample])).reduce(f32::min);
        (0..=SAMPLES).map(|sample| of_feet(sample).unwrap_or_else(|| of_hips(sample))).collect()
    }

    pub(super) fn measure_leap(&self, clip: usize) -> Leap {
        let (lifts, seconds) = (self.lifts(clip), self.clips[clip].seconds);
        let highest = lifts.iter().copied().fold(0.0, f32::max);
        let Some(apex) = lifts.iter().position(|&lift| highest > 2.0 * DOWN && lift >= 0.95 * highest) else {
            return Leap { take_off: 0.0, apex: seconds / 2.0, touch_down: seconds };
        };
        let take_off = lifts[..apex].iter().rposition(|&lift| lift < DOWN).unwrap_or(0);
        let touch_down = lifts[apex..].iter().position(|&lift| lift < DOWN).map_or(SAMPLES, |after| apex + after);
        let [take_off, apex, touch_down] = [take_off, apex, touch_down].map(|it| seconds * it as f32 / SAMPLES as f32);
        Leap { take_off, apex, touch_down }
    }

    /// Seconds into a landing at which the feet are down.
    pub(super) fn measure_landing(&self, clip: usize) -> f32 {
        let down = self.lifts(clip).iter().position(|&lift| lift < DOWN).unwrap_or(0);
        self.clips[clip].seconds * down as f32 / SAMPLES as f32
    }
}

fn lift([heel, toe]: &[Vec3; 2]) -> f32 {
    heel.y.min(toe.y)
}

/// How often a foot comes down from well up, in a clip that repeats.
fn count_steps(sole: &[[Vec3; 2]], is_down: &[bool; SAMPLES]) -> usize {
    let (low, high) = sole.iter().map(lift).fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(it), high.max(it)));
    let (mut steps, mut is_up) = (0, false);
    for sample in 0..2 * SAMPLES {
        if is_down[sample % SAMPLES] {
            steps += usize::from(std::mem::take(&mut is_up) && sample >= SAMPLES);
        } else {
            is_up |= lift(&sole[sample % SAMPLES]) > low + 0.6 * (high - low);
        }
    }
    steps
}
