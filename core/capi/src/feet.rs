//! Foot placement, for a host's own animation.

use std::mem::MaybeUninit;

use gardariki_core::{
    collision::{Layers, Query},
    feet::{Feet, Leg, MOST_LEGS, Stance, place_feet},
    math::Pose,
};

use crate::{
    GkPose, GkQuat, GkSimulation, GkStatus, GkVec3, GkWorld,
    boundary::{array, fill, given, sized, write_some},
    handles::{Handle, handle},
    status::{Outcome, bad_value, guarded},
    world::Callbacks,
};

/// What one figure's feet remember from picture to picture.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkFeet {
    /// Zero is null.
    pub key: u64,
}

handle!(GkFeet, Feet, "set of feet");

/// A leg in the world. It goes in as it is animated, and comes out placed.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkLeg {
    /// The joint at the top of the thigh.
    pub hip: GkVec3,
    /// The joint at the top of the shin.
    pub knee: GkVec3,
    /// The joint at the top of the foot.
    pub ankle: GkVec3,
    /// The rear end of the underside of the foot.
    pub heel: GkVec3,
    /// Its front end.
    pub toe: GkVec3,
    /// Comes out: what the animated rotations in the world of the thigh, shin and foot are multiplied by, from the left.
    pub turns: [GkQuat; 3],
    /// Comes out: whether the foot is held on the ground.
    pub planted: bool,
}

/// Where a figure stands, and how.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkStance {
    /// Set by gk_stance_default.
    pub size: usize,
    /// Its origin, on the flat floor that its animation was made for. Its +Y is up, and it faces its -Z.
    pub root: GkPose,
    /// Whether it is on the ground. If not, the legs ease back to their animation.
    pub grounded: bool,
    /// Metres above and below the root within which ground is looked for.
    pub reach: f32,
    /// Metres above the animation's floor within which a sole counts as down.
    pub contact_height: f32,
    /// Metres by which the hips sink as well, for a crouch that has no animation.
    pub crouch: f32,
    /// The layers that can be stood on.
    pub layers: u32,
}

/// Fills `stance`, which has `size` bytes, for a figure of a person's size that stands on the origin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_stance_default(stance: *mut GkStance, size: usize) -> GkStatus {
    let Stance { root, grounded, reach, contact_height, crouch, filter, .. } = Stance::new(Pose::default(), true);
    let usual =
        GkStance { size, root: root.into(), grounded, reach, contact_height, crouch, layers: filter.layers.bits() };
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(stance, size, usual) })
}

/// Makes the memory for one figure's feet.
#[unsafe(no_mangle)]
pub extern "C" fn gk_feet_create(feet: Option<&mut MaybeUninit<GkFeet>>) -> GkStatus {
    guarded(|| given(feet, "feet").map(|feet| _ = feet.write(GkFeet::holding(Feet::default()))))
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn gk_feet_destroy(feet: GkFeet) -> GkStatus {
    guarded(|| feet.destroy())
}

/// One call's arguments, apart from its world.
struct Request<'a> {
    feet: GkFeet,
    legs: *mut GkLeg,
    count: usize,
    stance: *const GkStance,
    dt: f32,
    root: Option<&'a mut MaybeUninit<GkPose>>,
}

impl Request<'_> {
    /// The pointers must be null or valid. Nothing changes unless the world's answers were `sound`.
    unsafe fn carry_out(self, world: &dyn Query, sound: impl FnOnce() -> Outcome) -> Outcome {
        let Self { feet, legs, count, stance, dt, root } = self;
        if count > MOST_LEGS || !(0.0..=1.0e9).contains(&dt) {
            return Err(bad_value(format_args!(
                "`count` is {count} and `dt` is {dt}; there are at most {MOST_LEGS} legs"
            )));
        }
        // SAFETY: the caller vouches for the pointers.
        let (written, given_legs) = unsafe { (sized(stance, "stance")?, array(legs, count, "legs")?) };
        let mut stance = Stance::new(written.root.into(), written.grounded);
        (stance.reach, stance.contact_height, stance.crouch) = (written.reach, written.contact_height, written.crouch);
        stance.filter = Layers::from_bits(written.layers).into();
        stance.validate().map_err(bad_value)?;
        let read = |leg: &GkLeg| {
            let sole = [leg.heel.checked("heel")?, leg.toe.checked("toe")?];
            Ok(Leg::new(leg.hip.checked("hip")?, leg.knee.checked("knee")?, leg.ankle.checked("ankle")?, sole))
        };
        let (root, mut placed) = (given(root, "root")?, given_legs.iter().map(read).collect::<Outcome<Vec<_>>>()?);
        feet.with(|feet| {
            let mut next = *feet;
            let body = place_feet(&mut next, &mut placed, &stance, world, dt);
            sound().map(|()| (*feet, _) = (next, root.write(body.into())))
        })?;
        let theirs = |leg: Leg| {
            let [hip, knee, ankle, heel, toe] =
                [leg.hip, leg.knee, leg.ankle, leg.sole[0], leg.sole[1]].map(GkVec3::from);
            GkLeg { hip, knee, ankle, heel, toe, turns: leg.turns.map(GkQuat::from), planted: leg.planted }
        };
        // SAFETY: there are `count` of them.
        unsafe { write_some(placed.into_iter().map(theirs), legs, count, "legs") }.map(drop)
    }
}

/// Stands up to 8 legs on the ground, after your animation has posed them and `dt` seconds after the last call. It
/// lowers the hips, bends the legs, tilts each foot to its ground, and holds a planted foot still. Draw the body at
/// `root`, in place of the stance's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_feet_place(
    feet: GkFeet,
    legs: *mut GkLeg,
    count: usize,
    stance: *const GkStance,
    world: *const GkWorld,
    dt: f32,
    root: Option<&mut MaybeUninit<GkPose>>,
) -> GkStatus {
    guarded(|| {
        // SAFETY: the caller vouches for the pointer and the callbacks.
        let world = unsafe { Callbacks::new(world) }?;
        // SAFETY: and for the other pointers.
        unsafe { Request { feet, legs, count, stance, dt, root }.carry_out(&world, || world.finish()) }
    })
}

/// The same on the ground of a simulation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_feet_place_in(
    feet: GkFeet,
    legs: *mut GkLeg,
    count: usize,
    stance: *const GkStance,
    simulation: GkSimulation,
    dt: f32,
    root: Option<&mut MaybeUninit<GkPose>>,
) -> GkStatus {
    let request = Request { feet, legs, count, stance, dt, root };
    // SAFETY: the caller vouches for the pointers.
    simulation.call(|hosted| unsafe { request.carry_out(&hosted.simulation.space(), || hosted.check_ground()) })
}
