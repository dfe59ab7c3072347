//! The plain values that every part of the API shares.

use gardariki_core::{
    collision::{Layers, SolidId, SurfaceFlags},
    glam::{Quat, Vec3},
    math::Pose,
};

use crate::status::{Outcome, bad_value};

/// A point or a vector.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "coordinates")]
pub struct GkVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A unit quaternion.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "coordinates")]
pub struct GkQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// A place and an orientation.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkPose {
    /// Metres.
    pub position: GkVec3,
    /// {0, 0, 0, 1} is no turn.
    pub rotation: GkQuat,
}

/// Names what a sweep met.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct GkSolid {
    /// A GK_SOLID_ constant.
    pub kind: u32,
    /// Which one of that kind.
    pub index: u32,
}

/// Nothing.
pub const GK_SOLID_NONE: u32 = 0;
/// A map's brush, or a scene's solid.
pub const GK_SOLID_BRUSH: u32 = 1;
/// A curve or a mesh of the level.
pub const GK_SOLID_CURVE: u32 = 2;
/// An entity, by its id.
pub const GK_SOLID_ENTITY: u32 = 3;
/// Something of yours, by the number that your callback gave.
pub const GK_SOLID_HOST: u32 = 4;

/// Walls, floors and movers. Layers are bits: a solid is on some, and a sweep names those that it meets.
pub const GK_LAYER_SOLID: u32 = 1 << 0;
/// Invisible walls that stop characters, but not cameras.
pub const GK_LAYER_PLAYER_CLIP: u32 = 1 << 1;
/// Harmless liquid.
pub const GK_LAYER_WATER: u32 = 1 << 2;
/// Liquid that hurts.
pub const GK_LAYER_SLIME: u32 = 1 << 3;
/// Liquid that hurts a lot.
pub const GK_LAYER_LAVA: u32 = 1 << 4;
/// Characters.
pub const GK_LAYER_CHARACTER: u32 = 1 << 6;
/// Rigid bodies.
pub const GK_LAYER_BODY: u32 = 1 << 7;
/// Floors that hold a character from above, and let it pass from every other side.
pub const GK_LAYER_ONE_WAY: u32 = 1 << 9;
/// This bit and the 15 above it are yours.
pub const GK_LAYER_USER: u32 = 1 << 16;

/// A face that gives no grip.
pub const GK_SURFACE_SLICK: u32 = 1 << 1;
/// A face that can be climbed.
pub const GK_SURFACE_LADDER: u32 = 1 << 3;

// The header needs literals, and they must be the core's bits.
const _: () = assert!(
    GK_LAYER_SOLID == Layers::SOLID.bits()
        && GK_LAYER_PLAYER_CLIP == Layers::PLAYER_CLIP.bits()
        && GK_LAYER_WATER == Layers::WATER.bits()
        && GK_LAYER_SLIME == Layers::SLIME.bits()
        && GK_LAYER_LAVA == Layers::LAVA.bits()
        && GK_LAYER_CHARACTER == Layers::CHARACTER.bits()
        && GK_LAYER_BODY == Layers::BODY.bits()
        && GK_LAYER_ONE_WAY == Layers::ONE_WAY.bits()
        && GK_LAYER_USER == Layers::user(0).bits()
        && GK_SURFACE_SLICK == SurfaceFlags::SLICK.0
        && GK_SURFACE_LADDER == SurfaceFlags::LADDER.0
);

impl GkVec3 {
    pub(crate) const ZERO: Self = Self { x: 0.0, y: 0.0, z: 0.0 };

    /// Refuses what is not a number, or is so large that its square is not.
    pub(crate) fn checked(self, name: &str) -> Outcome<Vec3> {
        let vector = Vec3::from(self);
        let is_sound = vector.abs().cmple(Vec3::splat(1.0e9)).all();
        is_sound.then_some(vector).ok_or_else(|| bad_value(format_args!("`{name}` is {vector}")))
    }
}

impl From<Vec3> for GkVec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<GkVec3> for Vec3 {
    fn from(GkVec3 { x, y, z }: GkVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Quat> for GkQuat {
    fn from(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self { x, y, z, w }
    }
}

impl From<Pose> for GkPose {
    fn from(pose: Pose) -> Self {
        Self { position: pose.position.into(), rotation: pose.rotation.into() }
    }
}

impl From<GkPose> for Pose {
    fn from(GkPose { position, rotation: GkQuat { x, y, z, w } }: GkPose) -> Self {
        Self { position: position.into(), rotation: Quat::from_xyzw(x, y, z, w) }
    }
}

impl From<SolidId> for GkSolid {
    fn from(solid: SolidId) -> Self {
        let (kind, index) = match solid {
            SolidId::Brush(index) => (GK_SOLID_BRUSH, index),
            SolidId::Curve(index) => (GK_SOLID_CURVE, index),
            SolidId::Entity(id) => (GK_SOLID_ENTITY, id.0),
            SolidId::Host(index) => (GK_SOLID_HOST, index),
            _ => (GK_SOLID_NONE, 0),
        };
        Self { kind, index }
    }
}

impl GkSolid {
    pub(crate) fn or_none(solid: Option<SolidId>) -> Self {
        solid.map(Self::from).unwrap_or_default()
    }

    pub(crate) fn id(self) -> Option<SolidId> {
        match self.kind {
            GK_SOLID_BRUSH => Some(SolidId::Brush(self.index)),
            GK_SOLID_CURVE => Some(SolidId::Curve(self.index)),
            GK_SOLID_ENTITY => Some(SolidId::Entity(gardariki_core::collision::Id(self.index))),
            GK_SOLID_HOST => Some(SolidId::Host(self.index)),
            _ => None,
        }
    }
}
