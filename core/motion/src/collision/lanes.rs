//! Eight floats at once, by the widest instructions that the processor has.
//!
//! Every kind does the same operations in the same order, with no fused multiply-add, so all give the same bits.

use std::ops::{Add, BitAnd, Div, Mul, Sub};

use glam::Vec3;
use wide::{f32x4, f32x8};

/// A comparison gives a mask: all bits of a lane set, or none.
pub(super) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + BitAnd<Output = Self>
{
    fn load(stored: &f32x8) -> Self;
    fn splat(value: f32) -> Self;
    fn join(low: f32x4, high: f32x4) -> Self;
    fn abs(self) -> Self;
    /// The lesser. Neither may be NaN.
    fn least(self, other: Self) -> Self;
    fn most(self, other: Self) -> Self;
    fn below(self, other: Self) -> Self;
    fn at_most(self, other: Self) -> Self;
    /// By this mask.
    fn choose(self, if_set: Self, otherwise: Self) -> Self;
    /// A bit for each lane of this mask.
    fn bits(self) -> u32;
    fn highest(self) -> f32;
    fn to_array(self) -> [f32; 8];

    #[inline(always)]
    fn spread(vector: Vec3) -> [Self; 3] {
        [Self::splat(vector.x), Self::splat(vector.y), Self::splat(vector.z)]
    }
}

/// A vector in four lanes. The last is zero.
#[inline(always)]
pub(super) fn four(vector: Vec3) -> f32x4 {
    f32x4::from_array([vector.x, vector.y, vector.z, 0.0])
}

/// The first three lanes.
#[inline(always)]
pub(super) fn three(lanes: f32x4) -> Vec3 {
    Vec3::from_slice(lanes.as_array())
}

/// Work that can be done with any kind of lanes. Its `run`, and all that it calls with them, must always be inlined.
pub(super) trait Job {
    fn run<L: Lanes>(self);
}

/// Does a job with the widest lanes there are.
#[inline(always)]
pub(super) fn run(job: impl Job) {
    #[cfg(target_arch = "x86_64")]
    let Some(job) = avx2::try_run(job) else { return };
    run_portably(job);
}

#[inline(never)]
pub(super) fn run_portably(job: impl Job) {
    job.run::<f32x8>();
}

/// Writes methods that are always inlined, a line each.
macro_rules! inlined {
    ($(fn $name:ident($($parameters:tt)*) -> $result:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name($($parameters)*) -> $result { $body })*
    };
}

impl Lanes for f32x8 {
    inlined! {
        fn load(stored: &f32x8) -> Self = *stored;
        fn splat(value: f32) -> Self = f32x8::splat(value);
        fn join(low: f32x4, high: f32x4) -> Self = wide::bytemuck::cast([low, high]);
        fn abs(self) -> Self = f32x8::abs(self);
        fn least(self, other: Self) -> Self = self.fast_min(other);
        fn most(self, other: Self) -> Self = self.fast_max(other);
        fn below(self, other: Self) -> Self = self.simd_lt(other);
        fn at_most(self, other: Self) -> Self = self.simd_le(other);
        fn choose(self, if_set: Self, otherwise: Self) -> Self = self.select(if_set, otherwise);
        fn bits(self) -> u32 = self.to_bitmask();
        fn highest(self) -> f32 = self.fast_reduce_max();
        fn to_array(self) -> [f32; 8] = f32x8::to_array(self);
    }
}

/// `wide` chooses its instructions when compiling, and a plain build may assume only SSE2.
///
/// Sound because `Avx2` cannot be named outside this module, and a job is run with it only once the processor has been
/// seen to have AVX2. The casts are between plain arrays of floats of the same size.
#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "instructions chosen at run time; docs/performance.md has the gain")]
mod avx2 {
    use std::{arch::x86_64::*, mem::transmute};

    use super::*;

    #[derive(Clone, Copy)]
    struct Avx2(__m256);

    /// Gives the job back if it cannot be run.
    #[inline(always)]
    pub fn try_run<J: Job>(job: J) -> Option<J> {
        #[target_feature(enable = "avx2")]
        fn run(job: impl Job) {
            job.run::<Avx2>();
        }
        if !is_x86_feature_detected!("avx2") {
            return Some(job);
        }
        unsafe { run(job) };
        None
    }

    macro_rules! operators {
        ($($operator:ident $name:ident $instruction:ident,)*) => {$(
            impl $operator for Avx2 {
                type Output = Self;
                inlined! { fn $name(self, other: Self) -> Self = Self(unsafe { $instruction(self.0, other.0) }); }
            }
        )*};
    }

    operators! {
        Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps,
        BitAnd bitand _mm256_and_ps,
    }

    impl Lanes for Avx2 {
        inlined! {
            fn load(stored: &f32x8) -> Self = Self(unsafe { transmute::<[f32; 8], __m256>(*stored.as_array()) });
            fn splat(value: f32) -> Self = Self(unsafe { _mm256_set1_ps(value) });
            fn join(low: f32x4, high: f32x4) -> Self = Self(unsafe { transmute::<[f32x4; 2], __m256>([low, high]) });
            fn abs(self) -> Self = Self(unsafe { _mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0) });
            fn least(self, other: Self) -> Self = Self(unsafe { _mm256_min_ps(self.0, other.0) });
            fn most(self, other: Self) -> Self = Self(unsafe { _mm256_max_ps(self.0, other.0) });
            fn below(self, other: Self) -> Self = Self(unsafe { _mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0) });
            fn at_most(self, other: Self) -> Self = Self(unsafe { _mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0) });
            fn choose(self, set: Self, otherwise: Self) -> Self = Self(unsafe { _mm256_blendv_ps(otherwise.0, set.0, self.0) });
            fn bits(self) -> u32 = unsafe { _mm256_movemask_ps(self.0) as u32 };
            fn highest(self) -> f32 = unsafe {
                let four = _mm_max_ps(_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0));
                let two = _mm_max_ps(four, _mm_movehl_ps(four, four));
                _mm_cvtss_f32(_mm_max_ps(two, _mm_movehdup_ps(two)))
            };
            fn to_array(self) -> [f32; 8] = unsafe { transmute::<__m256, [f32; 8]>(self.0) };
        }
    }
}
