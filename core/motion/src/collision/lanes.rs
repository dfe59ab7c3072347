//! Eight floats at once, by the widest instructions that the processor has.
//!
//! Every kind does the same operations in the same order, with no fused multiply-add, so all give the same bits.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Sub};

use glam::{Mat3, Vec3};
use wide::{f32x4, f32x8};

/// A comparison gives a mask: all bits of a lane set, or none.
pub(super) trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
{
    fn load(stored: &f32x8) -> Self;
    fn splat(value: f32) -> Self;
    fn join(low: f32x4, high: f32x4) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    /// Negated where `other` has a minus sign.
    fn times_sign(self, other: Self) -> Self;
    /// The lesser; `other` if they are equal or either is NaN.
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
    /// Does a job with this kind, in a function of its own.
    fn run(job: impl Job);

    /// In each row, copies the chosen `lanes` of `from` to follow the first `count` of `to`. The rest may change.
    #[inline(always)]
    fn append<const ROWS: usize>(to: &mut [[u32; 8]; ROWS], mut count: u32, from: &[[u32; 8]; ROWS], mut lanes: u32) {
        while lanes != 0 {
            for row in 0..ROWS {
                to[row][count as usize % 8] = from[row][lanes.trailing_zeros() as usize % 8];
            }
            (count, lanes) = (count + 1, lanes & (lanes - 1));
        }
    }

    /// Writes the chosen `lanes` of `from` at the start of `to`. The rest may change.
    #[inline(always)]
    fn compress(from: &[u32; 8], mut lanes: u32, to: &mut [u32; 8]) {
        for to in to.iter_mut().take(lanes.count_ones() as usize) {
            (*to, lanes) = (from[lanes.trailing_zeros() as usize % 8], lanes & (lanes - 1));
        }
    }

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
///
/// It must not inline `wide`'s reductions or glam's square roots. They hold an SSE instruction as assembly, which stalls among AVX ones.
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
    ($($visible:vis fn $name:ident($($parameters:tt)*) -> $result:ty = $body:expr;)*) => {
        $(#[inline(always)] $visible fn $name($($parameters)*) -> $result { $body })*
    };
}

/// A vector in each lane.
#[derive(Clone, Copy)]
pub(super) struct Vectors<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

impl<L: Lanes> Vectors<L> {
    inlined! {
        pub fn load([x, y, z]: &[f32x8; 3]) -> Self = Self { x: L::load(x), y: L::load(y), z: L::load(z) };
        pub fn splat(one: Vec3) -> Self = Self { x: L::splat(one.x), y: L::splat(one.y), z: L::splat(one.z) };
        pub fn lane(self, at: usize) -> Vec3 = Vec3::new(self.x.to_array()[at], self.y.to_array()[at], self.z.to_array()[at]);
        pub fn part(self, axis: usize) -> L = [self.x, self.y, self.z][axis];
        pub fn abs(self) -> Self = Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() };
        pub fn least(self, b: Self) -> Self = Self { x: self.x.least(b.x), y: self.y.least(b.y), z: self.z.least(b.z) };
        pub fn most(self, b: Self) -> Self = Self { x: self.x.most(b.x), y: self.y.most(b.y), z: self.z.most(b.z) };
        pub fn all_at_most(self, b: Self) -> L = self.x.at_most(b.x) & self.y.at_most(b.y) & self.z.at_most(b.z);
        pub fn dot(self, b: Self) -> L = self.x * b.x + self.y * b.y + self.z * b.z;
        pub fn cross(self, b: Self) -> Self =
            Self { x: self.y * b.z - self.z * b.y, y: self.z * b.x - self.x * b.z, z: self.x * b.y - self.y * b.x };
        pub fn choose(mask: L, a: Self, b: Self) -> Self =
            Self { x: mask.choose(a.x, b.x), y: mask.choose(a.y, b.y), z: mask.choose(a.z, b.z) };
        pub fn times(self, by: &Mat3) -> Self =
            Self::splat(by.x_axis) * self.x + Self::splat(by.y_axis) * self.y + Self::splat(by.z_axis) * self.z;
    }
}

impl<L: Lanes> Add for Vectors<L> {
    type Output = Self;
    inlined! { fn add(self, b: Self) -> Self = Self { x: self.x + b.x, y: self.y + b.y, z: self.z + b.z }; }
}

impl<L: Lanes> Sub for Vectors<L> {
    type Output = Self;
    inlined! { fn sub(self, b: Self) -> Self = Self { x: self.x - b.x, y: self.y - b.y, z: self.z - b.z }; }
}

impl<L: Lanes> Mul<L> for Vectors<L> {
    type Output = Self;
    inlined! { fn mul(self, by: L) -> Self = Self { x: self.x * by, y: self.y * by, z: self.z * by }; }
}

/// Other processors' own instructions choose otherwise between zeros of two signs.
const X86: bool = cfg!(target_arch = "x86_64");
/// Its instructions choose as those of x86 do, once their operands are swapped.
const WASM: bool = cfg!(all(target_family = "wasm", target_feature = "simd128"));

impl Lanes for f32x8 {
    inlined! {
        fn load(stored: &f32x8) -> Self = *stored;
        fn splat(value: f32) -> Self = f32x8::splat(value);
        fn join(low: f32x4, high: f32x4) -> Self = wide::bytemuck::cast([low, high]);
        fn abs(self) -> Self = f32x8::abs(self);
        fn sqrt(self) -> Self = f32x8::sqrt(self);
        fn times_sign(self, other: Self) -> Self = self ^ (other & f32x8::splat(-0.0));
        fn least(self, other: Self) -> Self =
            if X86 { self.fast_min(other) } else if WASM { other.fast_min(self) } else { self.simd_lt(other).select(self, other) };
        fn most(self, other: Self) -> Self =
            if X86 { self.fast_max(other) } else if WASM { other.fast_max(self) } else { self.simd_gt(other).select(self, other) };
        fn below(self, other: Self) -> Self = self.simd_lt(other);
        fn at_most(self, other: Self) -> Self = self.simd_le(other);
        fn choose(self, if_set: Self, otherwise: Self) -> Self = self.select(if_set, otherwise);
        fn bits(self) -> u32 = self.to_bitmask();
        fn highest(self) -> f32 = self.fast_reduce_max();
        fn to_array(self) -> [f32; 8] = f32x8::to_array(self);
        fn run(job: impl Job) -> () = run_portably(job);
    }
}

/// `wide` chooses its instructions when compiling, and a plain build may assume only SSE2.
///
/// Sound because `Avx2` cannot be named outside this module, and a job is run with it only once the processor has been
/// seen to have AVX2. The casts are between plain arrays of numbers of the same size.
#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "instructions chosen at run time; docs/performance.md has the gain")]
mod avx2 {
    use std::{
        arch::x86_64::*,
        mem::transmute,
        sync::atomic::{AtomicBool, Ordering},
    };

    use super::*;

    #[derive(Clone, Copy)]
    struct Avx2(__m256);

    /// Whether the processor has been seen to have all that is used here. It saves asking three times for each job.
    static IS_THERE: AtomicBool = AtomicBool::new(false);

    #[cold]
    fn look() -> bool {
        let is_there =
            is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") && is_x86_feature_detected!("bmi1");
        if is_there {
            IS_THERE.store(true, Ordering::Relaxed);
        }
        is_there
    }

    #[target_feature(enable = "avx2,popcnt,bmi1")]
    #[inline(never)]
    fn run_widely(job: impl Job) {
        job.run::<Avx2>();
    }

    /// Gives the job back if it cannot be run.
    #[inline(always)]
    pub fn try_run<J: Job>(job: J) -> Option<J> {
        if !(IS_THERE.load(Ordering::Relaxed) || look()) {
            return Some(job);
        }
        Avx2::run(job);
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
        BitAnd bitand _mm256_and_ps, BitOr bitor _mm256_or_ps,
    }

    /// For each set of lanes, their numbers in order, four bits each.
    static CHOSEN: [u32; 256] = {
        let (mut table, mut lanes) = ([0; 256], 1_usize);
        while lanes < 256 {
            table[lanes] = table[lanes & (lanes - 1)] << 4 | lanes.trailing_zeros();
            lanes += 1;
        }
        table
    };

    impl Lanes for Avx2 {
        #[inline(always)]
        fn compress(from: &[u32; 8], lanes: u32, to: &mut [u32; 8]) {
            unsafe {
                let chosen = _mm256_set1_epi32(CHOSEN[lanes as usize % 256] as i32);
                let sources = _mm256_srlv_epi32(chosen, _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
                let moved = _mm256_permutevar8x32_epi32(transmute::<[u32; 8], __m256i>(*from), sources);
                *to = transmute::<__m256i, [u32; 8]>(moved);
            }
        }

        #[inline(always)]
        fn append<const ROWS: usize>(to: &mut [[u32; 8]; ROWS], count: u32, from: &[[u32; 8]; ROWS], lanes: u32) {
            unsafe {
                let chosen = _mm256_set1_epi32((u64::from(CHOSEN[lanes as usize % 256]) << (4 * count)) as i32);
                let sources = _mm256_srlv_epi32(chosen, _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
                let kept =
                    _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
                for row in 0..ROWS {
                    let moved = _mm256_permutevar8x32_epi32(transmute::<[u32; 8], __m256i>(from[row]), sources);
                    let merged = _mm256_blendv_epi8(moved, transmute::<[u32; 8], __m256i>(to[row]), kept);
                    to[row] = transmute::<__m256i, [u32; 8]>(merged);
                }
            }
        }

        inlined! {
            fn load(stored: &f32x8) -> Self = Self(unsafe { transmute::<[f32; 8], __m256>(*stored.as_array()) });
            fn splat(value: f32) -> Self = Self(unsafe { _mm256_set1_ps(value) });
            fn join(low: f32x4, high: f32x4) -> Self = Self(unsafe { transmute::<[f32x4; 2], __m256>([low, high]) });
            fn abs(self) -> Self = Self(unsafe { _mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0) });
            fn sqrt(self) -> Self = Self(unsafe { _mm256_sqrt_ps(self.0) });
            fn times_sign(self, other: Self) -> Self = Self(unsafe { _mm256_xor_ps(self.0, (other & Self::splat(-0.0)).0) });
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
            fn run(job: impl Job) -> () = unsafe { run_widely(job) };
            fn to_array(self) -> [f32; 8] = unsafe { transmute::<__m256, [f32; 8]>(self.0) };
        }
    }
}
