//! What a solid is made of, and what its faces are like.

use std::{fmt, ops};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A set of layers. Each solid is on some, and each query names those it meets.
///
/// In RON it is a list of names: `["solid", "player_clip", "user3"]`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Layers(u32);

const NAMES: [&str; 10] =
    ["solid", "player_clip", "water", "slime", "lava", "fog", "character", "body", "trigger", "one_way"];
const FIRST_USER_BIT: u32 = 16;

impl Layers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// Every layer.
    pub const ALL: Self = Self(!0);
    /// Walls, floors and movers.
    pub const SOLID: Self = Self(1);
    /// Invisible walls that stop characters, but not cameras or sight.
    pub const PLAYER_CLIP: Self = Self(1 << 1);
    /// Harmless liquid.
    pub const WATER: Self = Self(1 << 2);
    /// Liquid that hurts.
    pub const SLIME: Self = Self(1 << 3);
    /// Liquid that hurts a lot.
    pub const LAVA: Self = Self(1 << 4);
    /// Fog volumes.
    pub const FOG: Self = Self(1 << 5);
    /// Characters.
    pub const CHARACTER: Self = Self(1 << 6);
    /// Rigid bodies.
    pub const BODY: Self = Self(1 << 7);
    /// Volumes that notice who enters them.
    pub const TRIGGER: Self = Self(1 << 8);
    /// Floors that hold a character from above, and let it pass from every other side.
    pub const ONE_WAY: Self = Self(1 << 9);
    /// Water, slime and lava.
    pub const LIQUID: Self = Self::WATER.with(Self::SLIME).with(Self::LAVA);
    /// The parts of a level that stop a character: solid and player clip.
    pub const PLAYER: Self = Self::SOLID.with(Self::PLAYER_CLIP);

    /// One of the 16 layers kept for the host, `user0` to `user15` in RON. A higher index gives no layer.
    pub const fn user(index: u32) -> Self {
        if index < 32 - FIRST_USER_BIT { Self(1 << (FIRST_USER_BIT + index)) } else { Self::NONE }
    }

    /// The set with these bits.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// One bit a layer.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The layers of either.
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// These layers, less those of `other`.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the two share a layer.
    #[inline]
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn named() -> impl Iterator<Item = (String, Self)> {
        let built_in = NAMES.iter().zip(0..).map(|(name, bit)| (name.to_string(), Self(1 << bit)));
        built_in.chain((0..32 - FIRST_USER_BIT).map(|index| (format!("user{index}"), Self::user(index))))
    }

    fn names(self) -> Vec<String> {
        Self::named().filter(|(_, layer)| layer.meets(self)).map(|(name, _)| name).collect()
    }
}

impl ops::BitOr for Layers {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl ops::BitAnd for Layers {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl fmt::Debug for Layers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "[{}]", self.names().join(", "))
    }
}

impl std::str::FromStr for Layers {
    type Err = String;

    /// One layer, by its name in RON.
    fn from_str(wanted: &str) -> Result<Self, String> {
        let found = Self::named().find(|(name, _)| name == wanted).map(|(_, layer)| layer);
        found.ok_or_else(|| format!("no layer {wanted:?}; there are {}, and user0 to user15", NAMES.join(", ")))
    }
}

impl Serialize for Layers {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() { self.names().serialize(out) } else { self.0.serialize(out) }
    }
}

impl<'de> Deserialize<'de> for Layers {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if !input.is_human_readable() {
            return u32::deserialize(input).map(Self);
        }
        let names = Vec::<String>::deserialize(input)?;
        names.iter().try_fold(Self::NONE, |layers, name| {
            Ok(layers | name.parse::<Self>().map_err(<D::Error as de::Error>::custom::<String>)?)
        })
    }
}

/// What a face is like to touch. The bits are Quake III's, and those without a name here are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SurfaceFlags(pub u32);

impl SurfaceFlags {
    /// An ordinary face.
    pub const NONE: Self = Self(0);
    /// Gives no grip.
    pub const SLICK: Self = Self(0x2);
    /// Shows the sky, and lets sunlight through.
    pub const SKY: Self = Self(0x4);
    /// Can be climbed.
    pub const LADDER: Self = Self(0x8);
    /// Is not drawn.
    pub const HIDDEN: Self = Self(0x80);
    /// Marks a character's floor that is on [`Layers::ONE_WAY`].
    pub const ONE_WAY: Self = Self(1 << 29);
    /// Belongs to a scene's conveyor.
    pub const CONVEYOR: Self = Self(1 << 30);

    /// Whether any flag of `other` is set.
    #[inline]
    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// What a surface is made of, by a number of the level's or the host's own. Footsteps go by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Material(pub u32);

impl Material {
    /// Nothing in particular.
    pub const NONE: Self = Self(0);
}
