//! What `gardariki-core` and our bindings need beyond the public API. It may change in any release.

use glam::Vec3;

pub use crate::{
    bodies::character::{
        drive::walk_driven, find_room, ride, steering::level_wish, up::tilted_to, walk_anywhere, walk_around,
    },
    bodies::{
        riding::{Carrier, carried_between, follow, still_carries},
        trajectory::{Rule, Trajectories, Trajectory, velocity_between},
    },
    cameras::{clearance::near_volume, easing::smoothstep},
    collision::{
        dynamic_set::{Member, Neighbours},
        space::Surrounding,
        static_set::ChosenSweep,
    },
    math::angles::{orientation, sin_cos, turn, wrap_degrees},
    world::{Walker, World},
};
use crate::{
    bodies::{Character, CharacterSettings, ProbeRig},
    cameras::{Camera, Rig},
    collision::{Convex, DynamicSet, Filter, Id, Layers, Plane, Query, Shape, SolidId, Space, StaticSet, Sweep},
    math::Bounds,
};

pub mod limits {
    pub use crate::bodies::limits::*;
}

/// Metres from the origin, along any axis, beyond which files and commands may place nothing. It also bounds settings in
/// other units, so that their products stay finite.
pub const MAX_DISTANCE: f32 = 1.0e5;

/// A struct with some fields changed. Outside this crate, `Name { field, ..base }` cannot build one that may grow.
#[doc(hidden)]
#[macro_export]
macro_rules! __with {
    ($base:expr, $($field:ident = $value:expr),+ $(,)?) => {{
        let mut changed = $base;
        $(changed.$field = $value;)+
        changed
    }};
}
pub use __with as with;

/// Opens a type's private methods to whoever imports the trait.
macro_rules! open {
    ($name:ident $(<$life:lifetime>)? for $owner:ty {
        $(fn $method:ident($($parameter:ident: $kind:ty),*) $(-> $result:ty)?;)*
    }) => {
        pub trait $name $(<$life>)?: Sized {
            $(fn $method($($parameter: $kind),*) $(-> $result)?;)*
        }
        impl $(<$life>)? $name $(<$life>)? for $owner {
            $(#[inline(always)] fn $method($($parameter: $kind),*) $(-> $result)? { Self::$method($($parameter),*) })*
        }
    };
}

open!(OpenCamera for Camera { fn is_recovering(self: &Self) -> bool; });
open!(OpenCharacter for Character {
    fn is_thrown(self: &Self) -> bool;
    fn is_sound(self: &Self) -> bool;
    fn carrier(self: &Self) -> Option<SolidId>;
    fn carry_to(self: &mut Self, centre: Vec3);
});
open!(OpenConvex for Convex { fn from_stored_planes(planes: &[Plane]) -> Option<Self>; });
open!(OpenRig for Rig { fn turns_alone(self: &Self) -> bool; });
open!(OpenSettings for CharacterSettings {
    fn eye_above_feet(self: &Self, crouched: bool) -> f32;
    fn met(self: &Self) -> Layers;
});
open!(OpenProbeRig for ProbeRig {
    fn worn_by(self: &Self, character: &Character, settings: &CharacterSettings) -> (Self, Vec3);
});
open!(OpenDynamicSet for DynamicSet {
    fn add_roaming(self: &mut Self, id: Id, layers: Layers, shape: Shape, centre: Vec3, slack: Vec3);
    fn shift(self: &mut Self, index: usize, layers: Layers, shape: Shape, centre: Vec3);
    fn each_overlap(self: &Self, shape: Shape, at: Vec3, filter: Filter, visit: impl FnMut(Id));
    fn find_neighbours(self: &Self, of_each: &mut Vec<Neighbours>);
    fn any_near(self: &Self, bounds: Bounds, layers: Layers) -> bool;
    fn pieces_near(self: &Self, bounds: Bounds) -> usize;
});
open!(OpenSpace<'a> for Space<'a> {
    fn with_ground(self: Self, ground: Option<&'a (dyn Query + Send + Sync + 'static)>) -> Self;
    fn with_resting(self: Self, resting: &'a DynamicSet) -> Self;
    fn with_characters(self: Self, characters: &'a DynamicSet) -> Self;
    fn around(self: Self, region: Bounds, layers: Layers, neighbours: Option<&[u32]>) -> Surrounding<'a>;
    fn sweep_moving(self: &Self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep;
});
open!(OpenStaticSet for StaticSet {
    fn sweep_chosen(self: &Self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> ChosenSweep<'_>;
});
