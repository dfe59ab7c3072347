//! Foot placement: animated legs in, and legs that stand on the ground out.
//!
//! [`place_feet`] is a pure function over [`Query`], so it serves a host's own animation on a host's own geometry.

mod foot;
mod leg;

use glam::{Quat, Vec3};
pub use leg::Leg;

use self::foot::Foot;
use crate::{
    bodies::{SettingError, limits},
    collision::{Filter, Layers, Query, Sweep, query::Borrowed},
    math::{Pose, turn},
};

/// The most legs that are placed. Further ones are left as they are.
pub const MOST_LEGS: usize = 8;

/// Seconds of a gap, and metres a second of a leap, after which the feet start afresh.
const LONGEST_GAP: f32 = 0.5;
const FASTEST: f32 = 100.0;
/// Rates, a second, at which the hips and the body's pitch ease.
const HIPS_EASING: f32 = 14.0;
const PITCH_EASING: f32 = 9.0;
/// The least upward part of a normal that a foot stands on: a slope of 60°.
const STEEPEST: f32 = 0.5;
/// The part of its length that a standing leg keeps when it folds, so that the other can reach down.
const FOLDED: f32 = 0.2;

/// Where a figure stands, and how.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stance<'a> {
    /// Its origin, on the flat floor that its animation was made for. Its +Y is up, and it faces its -Z.
    pub root: Pose,
    /// Whether it is on the ground. If not, the legs ease back to their animation.
    pub grounded: bool,
    /// Metres above and below the root within which ground is looked for; 0.5 by default.
    pub reach: f32,
    /// Metres above the animation's floor within which a sole counts as down; 0.025 by default.
    pub contact_height: f32,
    /// Metres by which the hips sink as well, for a crouch that has no animation.
    pub crouch: f32,
    /// What can be stood on: by default solids, one-way floors and rigid bodies.
    pub filter: Filter<'a>,
}

impl Stance<'_> {
    /// For a figure of about a person's size.
    pub fn new(root: Pose, grounded: bool) -> Self {
        let filter = (Layers::SOLID | Layers::ONE_WAY | Layers::BODY).into();
        Self { root, grounded, reach: 0.5, contact_height: 0.025, crouch: 0.0, filter }
    }

    /// Refuses what is negative, huge or not a number.
    pub fn validate(&self) -> Result<(), SettingError> {
        limits::vector("root", self.root.position)?;
        limits::within("the length of the root's rotation", self.root.rotation.length(), 0.99..=1.01)?;
        limits::sizes([("reach", self.reach), ("contact_height", self.contact_height), ("crouch", self.crouch)])
    }
}

/// What one figure's feet remember from picture to picture. The default has no past, and settles at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Feet {
    root: Option<Pose>,
    /// Metres that the hips are above their animation.
    hips: f32,
    /// Degrees that the front of a body on four legs is tipped up.
    pitch: f32,
    feet: [Foot; MOST_LEGS],
}

/// Ground that a ray has found, in the root's frame.
#[derive(Clone, Copy)]
struct Ground {
    height: f32,
    normal: Vec3,
    /// Of its surface, in the world's axes.
    velocity: Vec3,
    spin: Vec3,
}

/// What all the feet of one call share.
struct Setting<'a> {
    stance: &'a Stance<'a>,
    world: &'a dyn Query,
    /// The root of the last call. With none, all that eases arrives at once.
    before: Option<Pose>,
    dt: f32,
}

impl Setting<'_> {
    /// The part of the way that something goes in this call, which eases at a rate.
    fn share(&self, rate: f32) -> f32 {
        if self.before.is_some() { 1.0 - libm::expf(-rate * self.dt) } else { 1.0 }
    }

    /// The ground over or under a point of the animation's floor. A slope puts it further off, further from the root.
    fn ground(&self, point: Vec3) -> Option<Ground> {
        let Stance { root, reach, filter, .. } = *self.stance;
        let (level, up) = (point.with_y(0.0), root.rotation * Vec3::Y);
        let far = reach + 0.8 * level.length();
        let cast = |top: f32| match self.world.ray(root.to_world(level.with_y(top)), up * -(top + far), filter) {
            Sweep::Hit(hit) => Some((top - (top + far) * hit.fraction, hit)),
            _ => None,
        };
        // The low start comes first, so that a table or a shelf is not taken for the floor.
        let (stop, hit) = cast(reach).or_else(|| cast(far))?;
        let normal = root.rotation.conjugate() * hit.normal;
        let height = stop - hit.gap / normal.y;
        (normal.y >= STEEPEST).then_some(Ground { height, normal, velocity: hit.velocity + hit.belt, spin: hit.spin })
    }
}

/// Stands a figure's legs on the ground, after its animation has posed them and `dt` seconds after the last call.
///
/// It lowers the hips, bends the legs, tilts each foot to its ground, and holds a planted foot still on whatever floor
/// it is on. A foot that is left too far behind takes a step. With three legs or more, the body pitches with the slope.
///
/// It gives the pose at which to draw the body, in place of the stance's root. Input that makes no sense changes nothing.
#[doc(alias("foot_ik", "FootIK", "TwoBoneIK", "inverse_kinematics"))]
pub fn place_feet(feet: &mut Feet, legs: &mut [Leg], stance: &Stance, world: &(impl Query + ?Sized), dt: f32) -> Pose {
    place(feet, legs, stance, &Borrowed(world), dt)
}

fn place(feet: &mut Feet, legs: &mut [Leg], stance: &Stance, world: &dyn Query, dt: f32) -> Pose {
    let (root, count) = (stance.root, legs.len().min(MOST_LEGS));
    legs.iter_mut().for_each(|leg| *leg = Leg::new(leg.hip, leg.knee, leg.ankle, leg.sole));
    let is_near = |point: Vec3| point.distance(root.position) < 1.0e4;
    if count == 0 || stance.validate().is_err() || !legs.iter().all(|leg| leg.points().into_iter().all(is_near)) {
        *feet = Feet::default();
        return root;
    }
    let root = Pose { rotation: root.rotation.normalize(), ..root };
    let stance = &Stance { root, ..*stance };
    let mut own = [Leg::default(); MOST_LEGS];
    own.iter_mut().zip(&*legs).for_each(|(own, leg)| *own = leg.mapped(|point| root.to_local(point)));
    let own = &own[..count];

    let follows = |before: &Pose| before.position.distance(root.position) <= 0.5 + FASTEST * dt;
    let before = feet.root.filter(|before| (0.0..=LONGEST_GAP).contains(&dt) && follows(before));
    let setting = Setting { stance, world, before, dt: if before.is_some() { dt } else { 0.0 } };
    if before.is_none() {
        // A first pass finds the slopes that the feet tilt to.
        *feet = Feet::default();
        feet.find_footholds(own, &setting);
    }
    let (pitch, ankles) = feet.find_footholds(own, &setting);
    feet.set_hips(own, pitch, &ankles, &setting);

    let body = Pose { position: Vec3::Y * feet.hips, rotation: pitch };
    for (((leg, own), foot), (ankle, tilt)) in legs.iter_mut().zip(own).zip(&mut feet.feet).zip(ankles) {
        let mut placed = own.reaching(&body, ankle, tilt);
        if foot.planted && placed.ankle.distance(ankle) > 0.1 * stance.contact_height {
            foot.lose_hold();
            placed = own.reaching(&body, placed.ankle + Vec3::Y * 0.7 * stance.contact_height, tilt);
        }
        let in_world = |turn: Quat| root.rotation * turn * root.rotation.conjugate();
        *leg = placed.mapped(|point| root.to_world(point));
        (leg.turns, leg.planted) = (placed.turns.map(in_world), foot.planted);
        foot.sole = leg.sole;
    }
    feet.root = Some(root);
    Pose { position: root.to_world(body.position), rotation: root.rotation * pitch }
}

impl Feet {
    /// The body's pitch, and where each ankle belongs with how its foot is turned.
    fn find_footholds(&mut self, legs: &[Leg], setting: &Setting) -> (Quat, [(Vec3, Quat); MOST_LEGS]) {
        let wanted = if legs.len() > 2 && setting.stance.grounded { slope_under(legs, setting) } else { 0.0 };
        self.pitch += (wanted - self.pitch) * setting.share(PITCH_EASING);
        let (pitch, mut ankles) = (turn(Vec3::X, self.pitch), [(Vec3::ZERO, Quat::IDENTITY); MOST_LEGS]);
        for (index, leg) in legs.iter().enumerate() {
            let has_support = self.feet[..legs.len()].iter().all(|foot| foot.planted);
            ankles[index] = self.feet[index].advance(leg, pitch, has_support, setting);
        }
        (pitch, ankles)
    }

    fn set_hips(&mut self, legs: &[Leg], pitch: Quat, ankles: &[(Vec3, Quat)], setting: &Setting) {
        let (mut mean, mut lowest, mut least, mut most) = (0.0, f32::MAX, f32::MIN, f32::MAX);
        for ((leg, foot), (ankle, _)) in legs.iter().zip(&self.feet).zip(ankles) {
            // A foot that is high in its swing needs nothing of the hips yet.
            let (slack, to_ankle) = (if foot.planted { 0.0 } else { leg.lift().max(0.0) }, *ankle - pitch * leg.hip);
            mean += foot.rise / legs.len() as f32;
            lowest = lowest.min(foot.rise + slack);
            if foot.has_ground {
                let (length, level) = (leg.longest(), to_ankle.with_y(0.0).length());
                let upright = (length * length - level * level).max(0.1 * length * length).sqrt();
                most = most.min(to_ankle.y + upright + 2.0 * slack);
            }
            if foot.planted {
                let folded = (FOLDED * leg.longest()).min(leg.hip.y - leg.ankle.y);
                least = least.max(to_ankle.y + folded - to_ankle.with_y(0.0).length());
            }
        }
        let wanted = mean.min(lowest) - setting.stance.crouch;
        self.hips = (self.hips + (wanted - self.hips) * setting.share(HIPS_EASING)).min(most).max(least);
    }
}

/// Degrees by which the ground under the hips rises towards the front: the line of least squares through it.
fn slope_under(legs: &[Leg], setting: &Setting) -> f32 {
    let (mut count, mut ahead, mut height, mut square, mut product) = (0.0, 0.0, 0.0, 0.0, 0.0);
    for leg in legs {
        let Some(ground) = setting.ground(leg.hip) else { continue };
        (count, ahead, height) = (count + 1.0, ahead - leg.hip.z, height + ground.height);
        (square, product) = (square + leg.hip.z * leg.hip.z, product - leg.hip.z * ground.height);
    }
    let (rise, run) = (count * product - ahead * height, count * square - ahead * ahead);
    let least_run = count * 0.1 * legs[0].longest();
    if run > least_run * least_run { libm::atan2f(rise, run).to_degrees().clamp(-45.0, 45.0) } else { 0.0 }
}
