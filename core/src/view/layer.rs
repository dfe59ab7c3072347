//! One texture layer of a surface at one instant: a shader script's stage with its animation worked out.

use glam::{Affine2, Mat2, Vec2, Vec3, Vec4};

use crate::{
    formats::{
        Vertex,
        shader::{AlphaSource, AlphaTest, Blend, ColourSource, Stage, UvChange, UvSource, cycle},
    },
    math::sin_cos,
};

/// A pixel of a layer is its texture at [`Self::uv`], times [`Self::colour`].
///
/// The fields are for a GPU to repeat those two methods with.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// One of [`Visuals::textures`](super::Visuals::textures).
    pub texture: usize,
    /// With none, the layer replaces what is beneath it.
    pub blend: Option<Blend>,
    /// With one, the pixels that fail it are left as they were.
    pub alpha_test: Option<AlphaTest>,
    /// Whether its pixels hide what is drawn behind them later.
    pub depth_write: bool,
    /// Whether it is drawn only where an earlier layer of the same surface wrote depth.
    pub depth_equal: bool,
    /// Where its texture coordinates start from.
    pub uv_source: UvSource,
    /// Applied to them.
    pub uv_transform: Affine2,
    /// Added to them last.
    pub ripple: Option<Ripple>,
    /// The colour is this, plus `vertex_weight` times the vertex's colour. All run from 0 to 1.
    pub tint: Vec4,
    /// See `tint`.
    pub vertex_weight: Vec4,
    /// Multiplies the alpha.
    pub sheen: Option<Sheen>,
    /// Multiplies the colour.
    pub haze: Option<Haze>,
}

/// The swirl of a liquid's texture: `reach * sin(2π * (phase + (x + y, -z) / WAVELENGTH))`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ripple {
    /// Takes the two sines to a shift in texture coordinates.
    pub reach: Mat2,
    /// Cycles.
    pub phase: f32,
}

impl Ripple {
    /// Metres.
    pub const WAVELENGTH: f32 = 32.0;
}

/// An alpha that depends on where the eye is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sheen {
    /// The fourth power of how well the eye's reflection points along [`Self::LIGHT`].
    Specular,
    /// The distance to the eye over this many metres, up to one.
    Distance(f32),
}

impl Sheen {
    /// Towards the one light that highlights come from.
    pub const LIGHT: Vec3 = Vec3::new(-0.48, 0.36, -0.8);
}

/// A colour that depends on how much fog lies between a point and the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Haze {
    /// The fog lies where `plane.dot(point.extend(1.0))` is negative.
    pub plane: Vec4,
    /// The metres of fog that hide everything.
    pub depth: f32,
    /// The colour seen through no fog.
    pub clear: Vec4,
    /// The colour seen through `depth` of it. Between the two, it goes by the square root of the share of `depth`.
    pub thick: Vec4,
}

impl Haze {
    fn at(&self, point: Vec3, eye: Vec3) -> Vec4 {
        let [at_point, at_eye] = [point, eye].map(|end| self.plane.dot(end.extend(1.0)));
        let share = (-at_point.min(at_eye) / (at_point - at_eye).abs().max(1e-6)).clamp(0.0, 1.0);
        self.clear.lerp(self.thick, (share * point.distance(eye) / self.depth).min(1.0).sqrt())
    }
}

impl Layer {
    /// The texture that is plain white, and need not be sampled.
    pub const WHITE: usize = 0;

    /// An opaque texture.
    pub(super) fn plain(texture: usize) -> Self {
        Self::of_stage(&Stage { depth_write: true, ..Stage::default() }, texture, 0.0)
    }

    pub(super) fn of_stage(stage: &Stage, texture: usize, seconds: f64) -> Self {
        let (tint, vertex_weight) = match stage.colour {
            ColourSource::White => (Vec3::ONE, 0.0),
            ColourSource::Constant(colour) => (colour, 0.0),
            ColourSource::Wave(wave) => (Vec3::splat(wave.at(seconds)), 0.0),
            ColourSource::Vertex => (Vec3::ZERO, 1.0),
            ColourSource::OneMinusVertex => (Vec3::ONE, -1.0),
        };
        let (alpha, vertex_alpha_weight, sheen) = match stage.alpha {
            AlphaSource::Opaque => (1.0, 0.0, None),
            AlphaSource::Constant(alpha) => (alpha, 0.0, None),
            AlphaSource::Wave(wave) => (wave.at(seconds), 0.0, None),
            AlphaSource::Vertex => (0.0, 1.0, None),
            AlphaSource::OneMinusVertex => (1.0, -1.0, None),
            AlphaSource::Specular => (1.0, 0.0, Some(Sheen::Specular)),
            AlphaSource::Distance(metres) => (1.0, 0.0, Some(Sheen::Distance(metres))),
        };
        let (uv_transform, ripple) = uv_motion(&stage.uv_changes, seconds);
        Self {
            texture,
            blend: stage.blend,
            alpha_test: stage.alpha_test,
            depth_write: stage.depth_write,
            depth_equal: stage.depth_equal,
            uv_source: stage.uv_source,
            uv_transform,
            ripple,
            tint: tint.extend(alpha).clamp(Vec4::ZERO, Vec4::ONE),
            vertex_weight: Vec3::splat(vertex_weight).extend(vertex_alpha_weight),
            sheen,
            haze: None,
        }
    }

    /// The texture coordinates at a vertex.
    #[inline]
    pub fn uv(&self, vertex: &Vertex, eye: Vec3) -> Vec2 {
        let point = vertex.position;
        let uv = self.uv_transform.transform_point2(match self.uv_source {
            UvSource::Texture => vertex.uv,
            UvSource::Lightmap => vertex.lightmap_uv,
            UvSource::Environment => 0.5 - 0.5 * glam::Vec3Swizzles::zy(reflection(vertex, eye)),
            UvSource::Planes([u, v]) => Vec2::new(u.dot(point), v.dot(point)),
        });
        self.ripple.map_or(uv, |ripple| {
            let cycles = Vec2::new(point.x + point.y, -point.z) / Ripple::WAVELENGTH + ripple.phase;
            uv + ripple.reach * cycles.map(|cycles| sin_cos(360.0 * cycles).0)
        })
    }

    /// The colour at a vertex. With a `haze` it changes unevenly across a large triangle.
    #[inline]
    pub fn colour(&self, vertex: &Vertex, eye: Vec3) -> Vec4 {
        let mut colour = self.tint + self.vertex_weight * Vec4::from(vertex.colour.map(f32::from)) / 255.0;
        colour.w *= match self.sheen {
            None => 1.0,
            Some(Sheen::Specular) => reflection(vertex, eye).dot(Sheen::LIGHT).max(0.0).powi(4),
            Some(Sheen::Distance(metres)) => (vertex.position.distance(eye) / metres).min(1.0),
        };
        self.haze.map_or(colour, |haze| colour * haze.at(vertex.position, eye))
    }

    /// How many of a batch's layers, from the first, can be mixed pixel by pixel and then drawn as the first would be.
    ///
    /// They can when the first hides what is behind it and the rest fall on the same pixels.
    pub fn single_pass(layers: &[Self]) -> usize {
        let Some((first, rest)) = layers.split_first() else { return 0 };
        let whole = first.alpha_test.is_none() && !first.depth_equal;
        let same_pixels = |layer: &&Self| first.blend.is_none() && (whole || layer.depth_equal);
        1 + rest.iter().take_while(same_pixels).count()
    }
}

fn reflection(vertex: &Vertex, eye: Vec3) -> Vec3 {
    (vertex.position - eye).normalize_or_zero().reflect(vertex.normal)
}

fn uv_motion(changes: &[UvChange], seconds: f64) -> (Affine2, Option<Ripple>) {
    let about_middle = |matrix: Mat2| Affine2::from_mat2_translation(matrix, 0.5 - matrix * Vec2::splat(0.5));
    let (mut transform, mut ripple) = (Affine2::IDENTITY, None::<Ripple>);
    for change in changes {
        let step = match *change {
            UvChange::Transform(step) => step,
            UvChange::Scroll(speed) => Affine2::from_translation(speed.map(|speed| cycle(speed, seconds))),
            UvChange::Rotate(degrees) => {
                let (sin, cos) = sin_cos(-360.0 * cycle(degrees / 360.0, seconds));
                about_middle(Mat2::from_cols_array(&[cos, sin, -sin, cos]))
            }
            UvChange::Stretch(wave) => about_middle(Mat2::IDENTITY * wave.at(seconds).recip().clamp(-1e4, 1e4)),
            UvChange::Turbulence(wave) => {
                ripple = Some(Ripple {
                    reach: Mat2::IDENTITY * wave.amplitude,
                    phase: wave.phase + cycle(wave.frequency, seconds),
                });
                continue;
            }
        };
        transform = step * transform;
        ripple = ripple.map(|ripple| Ripple { reach: step.matrix2 * ripple.reach, ..ripple });
    }
    (transform, ripple)
}
