//! How a layer's pixel is combined with what lies beneath it.

use glam::{Vec3, Vec4};

/// A weight in a [`Blend`]. The picture keeps no alpha, so there are no factors for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "these are OpenGL's factors, under their usual names")]
pub enum Factor {
    Zero,
    One,
    SourceColour,
    OneMinusSourceColour,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationColour,
    OneMinusDestinationColour,
}

impl Factor {
    #[inline]
    fn of(self, source: Vec4, destination: Vec3) -> Vec3 {
        match self {
            Self::Zero => Vec3::ZERO,
            Self::One => Vec3::ONE,
            Self::SourceColour => source.truncate(),
            Self::OneMinusSourceColour => 1.0 - source.truncate(),
            Self::SourceAlpha => Vec3::splat(source.w),
            Self::OneMinusSourceAlpha => Vec3::splat(1.0 - source.w),
            Self::DestinationColour => destination,
            Self::OneMinusDestinationColour => 1.0 - destination,
        }
    }
}

/// A weighted sum of a new pixel and the old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    /// The weight of the new pixel.
    pub source: Factor,
    /// The weight of the old one.
    pub destination: Factor,
}

impl Blend {
    /// Brightens by the new pixel.
    pub const ADD: Self = Self { source: Factor::One, destination: Factor::One };
    /// Multiplies the two.
    pub const FILTER: Self = Self { source: Factor::DestinationColour, destination: Factor::Zero };
    /// Covers by the new pixel's alpha.
    pub const ALPHA: Self = Self { source: Factor::SourceAlpha, destination: Factor::OneMinusSourceAlpha };

    /// The result, with all channels from 0 to 1 as stored: there is no step to linear light.
    #[inline]
    pub fn apply(self, source: Vec4, destination: Vec3) -> Vec3 {
        let new = source.truncate() * self.source.of(source, destination);
        (new + destination * self.destination.of(source, destination)).min(Vec3::ONE)
    }
}

/// Which pixels of a cut-out are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AlphaTest {
    /// Those with any alpha.
    AboveZero,
    /// Those with less than a half.
    BelowHalf,
    /// Those with a half or more.
    AtLeastHalf,
}

impl AlphaTest {
    /// Whether a pixel with this alpha, from 0 to 1, is kept.
    #[inline]
    pub fn passes(self, alpha: f32) -> bool {
        match self {
            Self::AboveZero => alpha > 0.0,
            Self::BelowHalf => alpha < 0.5,
            Self::AtLeastHalf => alpha >= 0.5,
        }
    }
}
