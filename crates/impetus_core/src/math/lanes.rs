//! Eight floats at a time, on the widest instructions that the processor has.
//!
//! A [`Wide`] always holds eight lanes: one AVX2 register, or two of SSE2 or NEON. Only exactly
//! rounded operations are offered, and a sum across lanes goes through all eight in order, so every
//! width gives the same bits.
//!
//! Code that is generic over [`Lanes`] must be `#[inline(always)]` up to an [`in_lanes`]. A helper
//! or closure that is left out of line is compiled for the baseline, and is many times slower.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Sub, SubAssign};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use serde::{Deserialize, Serialize};

pub const LANES: usize = 8;

/// An instruction set that this processor has. Only [`widest`] and [`baseline`] name one.
pub trait Lanes: Copy + Default + Send + Sync + 'static {
    type Simd: Simd;

    fn simd() -> Self::Simd;
}

#[derive(Clone, Copy)]
struct Detected<S>(PhantomData<S>);

impl<S> Default for Detected<S> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<S: Simd> Lanes for Detected<S> {
    type Simd = S;

    #[inline(always)]
    fn simd() -> S {
        const { assert!(size_of::<S>() == 0) };
        // SAFETY: `S` is an empty token that stands for the presence of its instructions. `Detected`
        // is private, and leaves this module only for the target's baseline or after detection.
        unsafe { std::mem::zeroed() }
    }
}

/// The instructions that the build's target guarantees.
pub fn baseline() -> impl Lanes {
    cfg_select! {
        target_feature = "sse2" => Detected::<fearless_simd::Sse2>::default(),
        all(target_arch = "aarch64", target_feature = "neon") => Detected::<fearless_simd::Neon>::default(),
        target_feature = "simd128" => Detected::<fearless_simd::WasmSimd128>::default(),
        _ => Detected::<fearless_simd::Fallback>::default(),
    }
}

/// Instructions wider than the baseline, if this processor has any.
pub fn widest() -> Option<impl Lanes> {
    cfg_select! {
        target_arch = "x86_64" => fearless_simd::Level::new().as_avx2().map(|_| Detected::<fearless_simd::Avx2>::default()),
        _ => None::<()>.map(|()| baseline()),
    }
}

/// Evaluates an expression with `$lanes` bound to the widest [`Lanes`], or to the baseline's.
macro_rules! with_lanes {
    ($use_widest:expr, $lanes:ident => $body:expr) => {
        match $crate::math::lanes::widest().filter(|_| $use_widest) {
            Some($lanes) => $body,
            None => {
                let $lanes = $crate::math::lanes::baseline();
                $body
            }
        }
    };
}
pub(crate) use with_lanes;

/// Compiles an expression, and all that is inlined into it, for the instructions of a [`Lanes`] type.
macro_rules! in_lanes {
    ($lanes:ty, $kernel:expr) => {
        fearless_simd::Simd::vectorize(
            <$lanes>::simd(),
            #[inline(always)]
            || $kernel,
        )
    };
}
pub(crate) use in_lanes;

/// Whether any item passes. It tests them all, many at a time, rather than stop at the first.
#[inline]
pub fn has_any<T>(items: &[T], test: impl Fn(&T) -> bool) -> bool {
    fn in_these<L: Lanes, T>(_: L, items: &[T], test: impl Fn(&T) -> bool) -> bool {
        in_lanes!(
            L,
            items
                .iter()
                .fold(0, |any, item| any | 0_u32.wrapping_sub(test(item).into()))
        ) != 0
    }
    with_lanes!(true, lanes => in_these(lanes, items, test))
}

/// The same as [`prefetch`], for the item so many `places` later in its array. The processor sees such a stride
/// only within a page, which holds few large items.
#[inline(always)]
pub fn prefetch_ahead<T>(item: &T, places: usize, bytes: usize) {
    prefetch(std::ptr::from_ref(item).wrapping_add(places), bytes);
}

/// Asks for the first `bytes` of an item to be brought into the cache, and does not wait for them.
///
/// Pairs name their bodies at random, so a loop over them mostly waits for memory unless it asks ahead.
#[inline(always)]
pub fn prefetch<T>(item: *const T, bytes: usize) {
    const LINE: usize = 64;

    let start = item.cast::<i8>();
    // An inclusive range would not be unrolled.
    let lines = (bytes - 1).div_ceil(LINE) + 1;
    for line in 0..lines {
        let address = start.wrapping_add((line * LINE).min(bytes - 1));
        cfg_select! {
            target_arch = "x86_64" => {
                use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                // SAFETY: every x86-64 processor has it, and it reads nothing that the program can see.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
            }
            _ => _ = address,
        }
    }
}

/// Eight floats in memory, aligned for one load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C, align(32))]
pub struct Row(pub [f32; LANES]);

/// Eight floats that are computed on together.
#[derive(Clone, Copy)]
pub struct Wide<L: Lanes>(pub(super) f32x8<L::Simd>);

/// A yes or a no for each lane.
#[derive(Clone, Copy)]
pub struct Mask<L: Lanes>(mask32x8<L::Simd>);

impl<L: Lanes> Wide<L> {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(f32x8::splat(L::simd(), value))
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    pub fn load(values: &[f32; LANES]) -> Self {
        Self(f32x8::load_array_ref(L::simd(), values))
    }

    #[inline(always)]
    pub fn to_row(self) -> Row {
        Row(self.0.to_array())
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> f32 {
        self.0[lane]
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: f32) {
        self.0[lane] = value;
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    pub fn round(self) -> Self {
        Self(self.0.round_ties_even())
    }

    #[inline(always)]
    pub fn lt(self, other: impl Into<Self>) -> Mask<L> {
        Mask(self.0.simd_lt(other.into().0))
    }

    #[inline(always)]
    pub fn le(self, other: impl Into<Self>) -> Mask<L> {
        Mask(self.0.simd_le(other.into().0))
    }

    #[inline(always)]
    pub fn gt(self, other: impl Into<Self>) -> Mask<L> {
        other.into().lt(self)
    }

    /// Compares and selects, since the processors' own minimums differ on zeros and NaN.
    #[inline(always)]
    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        cfg_select! {
            // This is just what x86's instruction does.
            target_arch = "x86_64" => Self(self.0.min(other.0)),
            _ => self.lt(other).select(self, other),
        }
    }

    #[inline(always)]
    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        cfg_select! {
            target_arch = "x86_64" => Self(self.0.max(other.0)),
            _ => self.gt(other).select(self, other),
        }
    }

    /// Zero where there is no reciprocal, so that a row with no mass does nothing.
    #[inline(always)]
    pub fn recip_or_zero(self) -> Self {
        self.gt(1e-30).select(Self::splat(1.0) / self, 0.0)
    }

    /// A transpose: turns eight records into their eight fields, and back.
    #[inline(always)]
    pub fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        let (mut low, mut high) = ([Self::zero(); 4], [Self::zero(); 4]);
        for i in 0..4 {
            let (first, second) = (rows[i].0.split(), rows[i + 4].0.split());
            low[i] = Self(first.0.combine(second.0));
            high[i] = Self(first.1.combine(second.1));
        }
        let ([a, b, c, d], [e, f, g, h]) =
            (Self::transpose_halves(low), Self::transpose_halves(high));
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    pub(super) fn transpose_halves([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let ([ac_low, ac_high], [bd_low, bd_high]) = (a.zip_halves(c), b.zip_halves(d));
        let ([x, y], [z, w]) = (ac_low.zip_halves(bd_low), ac_high.zip_halves(bd_high));
        [x, y, z, w]
    }

    /// Interleaves each half of one with the same half of the other.
    #[inline(always)]
    fn zip_halves(self, other: Self) -> [Self; 2] {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = L::simd().level().as_avx2() {
            let [low, high] = zip_halves_avx2(avx2, self.0.to_array(), other.0.to_array());
            return [Self::load(&low), Self::load(&high)];
        }
        let ((a, b), (c, d)) = (self.0.split(), other.0.split());
        [
            Self(a.zip_low(c).combine(b.zip_low(d))),
            Self(a.zip_high(c).combine(b.zip_high(d))),
        ]
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn zip_halves_avx2(avx2: Avx2, a: [f32; 8], b: [f32; 8]) -> [[f32; 8]; 2] {
        use std::arch::x86_64::{_mm256_unpackhi_ps, _mm256_unpacklo_ps};
        let (a, b) = (
            f32x8::load_array(avx2, a).into(),
            f32x8::load_array(avx2, b).into(),
        );
        let low: f32x8<_> = _mm256_unpacklo_ps(a, b).simd_into(avx2);
        let high: f32x8<_> = _mm256_unpackhi_ps(a, b).simd_into(avx2);
        [low.to_array(), high.to_array()]
    }
);

impl<L: Lanes> Mask<L> {
    #[inline(always)]
    pub fn select(self, yes: impl Into<Wide<L>>, no: impl Into<Wide<L>>) -> Wide<L> {
        Wide(self.0.select(yes.into().0, no.into().0))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        self.0.any_true()
    }

    #[inline(always)]
    pub fn all(self) -> bool {
        self.0.all_true()
    }

    /// Lane `i` is bit `i`.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0.to_bitmask()
    }
}

impl<L: Lanes> Default for Wide<L> {
    #[inline(always)]
    fn default() -> Self {
        Self::zero()
    }
}

impl<L: Lanes> From<f32> for Wide<L> {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self::splat(value)
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident),*) => {$(
        impl<L: Lanes, T: Into<Self>> $trait<T> for Wide<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self($trait::$method(self.0, other.into().0))
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<L: Lanes> AddAssign for Wide<L> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<L: Lanes> SubAssign for Wide<L> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl<L: Lanes> Neg for Wide<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<L: Lanes> BitAnd for Mask<L> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<L: Lanes> BitOr for Mask<L> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transposed<L: Lanes>(_: L) -> [Row; LANES] {
        let row = |i: usize| std::array::from_fn(|j| (i * LANES + j) as f32);
        Wide::<L>::transpose(std::array::from_fn(|i| Wide::load(&row(i)))).map(Wide::to_row)
    }

    #[test]
    fn transpose_swaps_rows_and_columns_at_every_width() {
        for use_widest in [false, true] {
            for (i, row) in with_lanes!(use_widest, lanes => transposed(lanes))
                .iter()
                .enumerate()
            {
                assert_eq!(row.0, std::array::from_fn(|j| (j * LANES + i) as f32));
            }
        }
    }
}
