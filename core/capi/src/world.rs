//! The host's own geometry, behind callbacks that mirror the query trait.

use std::{cell::Cell, ffi::c_void};

use gardariki_core::{
    collision::{Filter, GAP, Hit, Layers, Material, Overlap, Query, Shape, SolidId, SurfaceFlags, Sweep},
    glam::Vec3,
    simulation::SweepRequest,
};

use crate::{
    GK_LAYER_SOLID, GK_SOLID_HOST, GkSolid, GkStatus, GkVec3,
    boundary::{array, fill, given, sized},
    status::{Outcome, bad_value, guarded},
};

/// A box along the world's axes. With no size it is a point, and its sweep is a ray.
pub const GK_SHAPE_BOX: u32 = 0;
/// An upright capsule. Its radius is `half.x`, and `half.y` reaches its top.
pub const GK_SHAPE_CAPSULE: u32 = 1;
/// A capsule at any angle, by its `radius` and `axis`. A callback gets one only for a character with another up.
pub const GK_SHAPE_TILTED: u32 = 2;

/// The shape arrived.
pub const GK_SWEEP_CLEAR: u32 = 0;
/// It was stopped. Set `fraction` and `normal`.
pub const GK_SWEEP_HIT: u32 = 1;
/// It started inside a solid. Set `depth` and `normal`.
pub const GK_SWEEP_INSIDE: u32 = 2;

/// A shape that moves in a straight line without turning.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkSweep {
    /// A GK_SHAPE_ constant.
    pub shape: u32,
    /// Metres from its centre to each side.
    pub half: GkVec3,
    /// Where its centre starts.
    pub from: GkVec3,
    /// How far it goes. With zero, the question is only whether it is inside something.
    pub motion: GkVec3,
    /// It meets only solids on one of these GK_LAYER_ bits.
    pub layers: u32,
    /// It never meets this one.
    pub ignore: GkSolid,
    /// Metres: the radius of a GK_SHAPE_TILTED. A callback gets it for an upright capsule too.
    pub radius: f32,
    /// Likewise, the metres from its centre to the middle of one round end.
    pub axis: GkVec3,
    /// Nor does it meet any of these. Null will do if there are none.
    pub ignored: *const GkSolid,
    /// How many those are.
    pub ignored_count: usize,
    /// It meets characters as they were this many ticks ago: see gk_simulation_keep_history. A callback gets 0.
    pub ticks_ago: f32,
}

/// The triangle of a surface that is no mesh.
pub const GK_NO_TRIANGLE: u32 = 0xFFFF_FFFF;

/// What a sweep met. The fields from `surface` on are only for GK_SWEEP_HIT.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkHit {
    /// A GK_SWEEP_ constant.
    pub result: u32,
    /// The part of the motion that is free, from 0 to 1.
    pub fraction: f32,
    /// Metres along `normal` that take it out of what it started in.
    pub depth: f32,
    /// The surface's unit normal, which faces the shape.
    pub normal: GkVec3,
    /// What it met.
    pub solid: GkSolid,
    /// That solid's GK_LAYER_ bits.
    pub layers: u32,
    /// The face's GK_SURFACE_ bits.
    pub surface: u32,
    /// Metres a second at which the solid moves there. A floor carries characters by it.
    pub velocity: GkVec3,
    /// Where the surface is touched, if it `has_point`. Of a box that lies flat on it, this is one point of many.
    pub point: GkVec3,
    /// Which triangle of a mesh it is, counting from zero as you gave them, or GK_NO_TRIANGLE.
    pub triangle: u32,
    /// What it is made of: zero, a number for gk_simulation_material_name, or the one that your callback gave.
    pub material: u32,
    /// What a character's friction and acceleration on it are multiplied by: 1, or about 0.1 for ice.
    pub grip: f32,
    /// Metres a second at which the surface runs over its solid, as a conveyor's does.
    pub belt: GkVec3,
    /// Radians a second at which the solid turns about this direction. With it, a turntable carries in a circle.
    pub spin: GkVec3,
    /// The library's hits have one. Where your callback gives none, it is worked out from the shape.
    pub has_point: bool,
}

/// Your geometry. Its callbacks run on the calling thread, and must return: no exceptions, and no longjmp.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct GkWorld {
    /// Set by gk_world_default.
    pub size: usize,
    /// Passed to the callbacks.
    pub user: *mut c_void,
    /// Required. `hit` arrives as GK_SWEEP_CLEAR, with the other fields set for a still solid: change what differs.
    /// Give the first touch, from which the library backs off by 4 mm. Pass over surfaces that the shape moves along or
    /// away from.
    pub sweep: Option<unsafe extern "C" fn(user: *mut c_void, sweep: *const GkSweep, hit: *mut GkHit)>,
    /// Which of the layers `among` fill a point; characters ask about liquids. If null, `sweep` is asked instead.
    pub contents: Option<unsafe extern "C" fn(user: *mut c_void, point: GkVec3, among: u32) -> u32>,
}

/// Fills `world`, which has `size` bytes, with no callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gk_world_default(world: *mut GkWorld, size: usize) -> GkStatus {
    let defaults = GkWorld { size, user: std::ptr::null_mut(), sweep: None, contents: None };
    // SAFETY: the caller vouches for the pointer.
    guarded(|| unsafe { fill(world, size, defaults) })
}

impl GkHit {
    const CLEAR: Self = Self {
        result: GK_SWEEP_CLEAR,
        fraction: 1.0,
        depth: 0.0,
        normal: GkVec3::ZERO,
        solid: GkSolid { kind: GK_SOLID_HOST, index: 0 },
        layers: GK_LAYER_SOLID,
        surface: 0,
        velocity: GkVec3::ZERO,
        point: GkVec3::ZERO,
        triangle: GK_NO_TRIANGLE,
        material: 0,
        grip: 1.0,
        belt: GkVec3::ZERO,
        spin: GkVec3::ZERO,
        has_point: false,
    };

    /// `None` if it makes no sense.
    fn answer(&self, shape: Shape, from: Vec3, motion: Vec3) -> Option<Sweep> {
        if self.result == GK_SWEEP_CLEAR {
            return Some(Sweep::Clear);
        }
        let normal = Vec3::from(self.normal).try_normalize()?;
        let (solid, layers) = (self.solid.id().unwrap_or(SolidId::Host(0)), Layers::from_bits(self.layers));
        match self.result {
            GK_SWEEP_HIT if self.fraction.is_finite() && (0.0..1.0e5).contains(&self.grip) => {
                let mut hit = Hit::touching(self.fraction.clamp(0.0, 1.0), motion, normal, solid);
                (hit.layers, hit.surface) = (layers, SurfaceFlags(self.surface));
                // A capsule touches with the round of one end. For a box, the middle of its reach must do.
                let end = match shape {
                    Shape::Capsule { radius, half_height } if normal.y != 0.0 => {
                        Vec3::Y * (radius - half_height).min(0.0) * normal.y.signum()
                    }
                    Shape::Tilted { axis, .. } => -axis * axis.dot(normal).signum(),
                    _ => Vec3::ZERO,
                };
                let reach = shape.reach(normal) + end.dot(normal) + hit.gap;
                let estimate = from + motion * hit.fraction + end - normal * reach;
                let sound = |vector: GkVec3| vector.checked("").ok();
                hit.point = if self.has_point { sound(self.point)? } else { estimate };
                (hit.velocity, hit.belt, hit.spin) = (sound(self.velocity)?, sound(self.belt)?, sound(self.spin)?);
                (hit.material, hit.grip) = (Material(self.material), self.grip);
                hit.triangle = (self.triangle != GK_NO_TRIANGLE).then_some(self.triangle);
                Some(Sweep::Hit(hit))
            }
            GK_SWEEP_INSIDE if (-GAP..1.0e9).contains(&self.depth) => {
                let mut overlap = Overlap::new(self.depth.max(0.0), normal, solid);
                overlap.layers = layers;
                Some(Sweep::Inside(overlap))
            }
            _ => None,
        }
    }
}

impl GkSweep {
    /// `ignored` must be null or valid.
    pub(crate) unsafe fn ignored(&self) -> Outcome<Vec<SolidId>> {
        // SAFETY: the caller vouches for the pointer.
        Ok(unsafe { array(self.ignored, self.ignored_count, "ignored") }?.iter().filter_map(|it| it.id()).collect())
    }

    pub(crate) fn request<'a>(&self, ignored: &'a [SolidId]) -> Outcome<SweepRequest<'a>> {
        let half = self.half.checked("half")?;
        let shape = match self.shape {
            _ if half.min_element() < 0.0 => return Err(bad_value(format_args!("`half` is {half}"))),
            GK_SHAPE_BOX => Shape::Box { half },
            GK_SHAPE_CAPSULE => Shape::Capsule { radius: half.x, half_height: half.y.max(half.x) },
            GK_SHAPE_TILTED if (0.0..1.0e9).contains(&self.radius) => {
                Shape::Tilted { radius: self.radius, axis: self.axis.checked("axis")? }
            }
            GK_SHAPE_TILTED => return Err(bad_value(format_args!("`radius` is {}", self.radius))),
            other => return Err(bad_value(format_args!("`shape` is {other}"))),
        };
        let mut filter = Filter::from(Layers::from_bits(self.layers)).ignoring_all(ignored);
        filter.ignore = self.ignore.id();
        Ok(SweepRequest::new(shape, self.from.checked("from")?, self.motion.checked("motion")?, filter))
    }
}

impl From<Sweep> for GkHit {
    fn from(sweep: Sweep) -> Self {
        let met = |result, normal: Vec3, solid: SolidId, layers: Layers| GkHit {
            result,
            normal: normal.into(),
            solid: solid.into(),
            layers: layers.bits(),
            ..GkHit::CLEAR
        };
        match sweep {
            Sweep::Clear => GkHit { solid: GkSolid::default(), layers: 0, ..GkHit::CLEAR },
            Sweep::Hit(hit) => GkHit {
                fraction: hit.fraction,
                surface: hit.surface.0,
                velocity: hit.velocity.into(),
                point: hit.point.into(),
                triangle: hit.triangle.unwrap_or(GK_NO_TRIANGLE),
                material: hit.material.0,
                grip: hit.grip,
                belt: hit.belt.into(),
                spin: hit.spin.into(),
                has_point: true,
                ..met(GK_SWEEP_HIT, hit.normal, hit.solid, hit.layers)
            },
            Sweep::Inside(Overlap { depth, normal, solid, layers, .. }) => {
                GkHit { fraction: 0.0, depth, ..met(GK_SWEEP_INSIDE, normal, solid, layers) }
            }
        }
    }
}

/// A [`GkWorld`] as a [`Query`], for the length of one call.
pub(crate) struct Callbacks {
    world: GkWorld,
    bad_answer: Cell<Option<GkHit>>,
}

impl Callbacks {
    /// `world` must be null or valid, and so must its callbacks.
    pub(crate) unsafe fn new(world: *const GkWorld) -> Outcome<Self> {
        // SAFETY: the caller vouches for it.
        let world = unsafe { sized(world, "world") }?;
        given(world.sweep, "world.sweep")?;
        Ok(Self { world, bad_answer: Cell::new(None) })
    }

    /// Fails if any answer made no sense. What was worked out from it must then be dropped.
    pub(crate) fn finish(&self) -> Outcome {
        self.bad_answer.get().map_or(Ok(()), |hit| Err(bad_value(format_args!("`world.sweep` answered {hit:?}"))))
    }
}

impl Query for Callbacks {
    fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
        let (kind, radius, axis) = match shape {
            Shape::Capsule { radius, half_height } => {
                (GK_SHAPE_CAPSULE, radius, Vec3::Y * (half_height - radius).max(0.0))
            }
            Shape::Tilted { radius, axis } => (GK_SHAPE_TILTED, radius, axis),
            _ => (GK_SHAPE_BOX, 0.0, Vec3::ZERO),
        };
        let ignored = Vec::from_iter(filter.ignored.iter().copied().map(GkSolid::from));
        let sweep = GkSweep {
            shape: kind,
            half: shape.half().into(),
            from: from.into(),
            motion: motion.into(),
            layers: filter.layers.bits(),
            ignore: GkSolid::or_none(filter.ignore),
            radius,
            axis: axis.into(),
            ignored: ignored.as_ptr(),
            ignored_count: ignored.len(),
            ticks_ago: 0.0,
        };
        let mut hit = GkHit::CLEAR;
        if let Some(callback) = self.world.sweep {
            // SAFETY: whoever made `self` vouched for the callback, and both values outlive the call.
            unsafe { callback(self.world.user, &sweep, &mut hit) };
        }
        match hit.answer(shape, from, motion) {
            // A host with no layers of its own answers for its walls whatever it is asked about.
            Some(_) if hit.layers & sweep.layers == 0 => Sweep::Clear,
            Some(answer) => answer,
            None => {
                self.bad_answer.set(Some(hit));
                Sweep::Clear
            }
        }
    }

    fn contents(&self, point: Vec3, among: Layers) -> Layers {
        /// Uses the trait's default `contents`, which sweeps.
        struct SweepsOnly<'a>(&'a Callbacks);

        impl Query for SweepsOnly<'_> {
            fn sweep(&self, shape: Shape, from: Vec3, motion: Vec3, filter: Filter) -> Sweep {
                self.0.sweep(shape, from, motion, filter)
            }
        }
        let Some(callback) = self.world.contents else { return SweepsOnly(self).contents(point, among) };
        // SAFETY: whoever made `self` vouched for the callback.
        among & Layers::from_bits(unsafe { callback(self.world.user, point.into(), among.bits()) })
    }
}
