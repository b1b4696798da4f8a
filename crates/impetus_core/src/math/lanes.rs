//! Many floats at a time, on the widest [instructions](super::instruction_sets) that the processor has.
//!
//! A [`Wide`] holds eight or sixteen lanes. Only exactly rounded operations are offered, and no lane's
//! result depends on another's, so every width gives the same bits.
//!
//! Code that is generic over [`Lanes`] must be `#[inline(always)]` up to an [`in_lanes`]. A helper
//! or closure that is left out of line is compiled for the baseline, and is many times slower.

#![allow(unsafe_code)]

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Sub, SubAssign};

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

pub use super::instruction_sets::{Lanes, baseline, eight_lanes, sixteen_lanes};

/// How many lanes [`with_lanes`] gives, and the most that any [`Lanes`] has.
pub const LANES: usize = 8;
pub const MAX_LANES: usize = 16;
/// How many floats a [`Row`] has.
pub const FIELDS: usize = 8;

/// Evaluates an expression with `$lanes` bound to the fastest [`Lanes`] of eight, or to the baseline's.
macro_rules! with_lanes {
    ($may_exceed_baseline:expr, $lanes:ident => $body:expr) => {
        match $crate::math::lanes::eight_lanes().filter(|_| $may_exceed_baseline) {
            Some($lanes) => $body,
            None => {
                let $lanes = $crate::math::lanes::baseline();
                $body
            }
        }
    };
}
pub(crate) use with_lanes;

/// The same, but with sixteen lanes if they are allowed and the processor has them.
macro_rules! with_widest_lanes {
    ($may_use_sixteen:expr, $may_exceed_baseline:expr, $lanes:ident => $body:expr) => {
        match $crate::math::lanes::sixteen_lanes().filter(|_| $may_use_sixteen) {
            Some($lanes) => $body,
            None => $crate::math::lanes::with_lanes!($may_exceed_baseline, $lanes => $body),
        }
    };
}
pub(crate) use with_widest_lanes;

/// Compiles an expression, and all that is inlined into it, for the instructions of a [`Lanes`] type.
macro_rules! in_lanes {
    ($lanes:ty, $kernel:expr) => {
        fearless_simd::Simd::vectorize(
            <$lanes>::simd(),
            #[inline(always)]
            || {
                $crate::math::lanes::align_stack();
                $kernel
            },
        )
    };
}
pub(crate) use in_lanes;

/// The compiler does not align the stack for spilled registers alone. Each would then straddle two cache lines.
#[inline(always)]
pub fn align_stack() {
    #[repr(align(64))]
    struct Line;
    std::hint::black_box(&mut std::mem::MaybeUninit::<(Line, u8)>::uninit());
}

/// Whether any item passes. It tests them all, many at a time, rather than stop at the first. It is for
/// work outside a simulation, so no simulation's setting limits its instructions.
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
    with_widest_lanes!(true, true, lanes => in_these(lanes, items, test))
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
pub struct Row(pub [f32; FIELDS]);

impl Row {
    #[inline(always)]
    pub(super) fn load<L: Lanes>(&self) -> f32x8<L::Simd> {
        f32x8::load_array_ref(L::simd(), &self.0)
    }
}

/// A record for each lane. Those past the last lane are not used.
pub type Rows = [Row; MAX_LANES];

/// Floats that are computed on together.
#[derive(Clone, Copy)]
pub struct Wide<L: Lanes>(pub(super) L::Floats);

/// A yes or a no for each lane.
#[derive(Clone, Copy)]
pub struct Mask<L: Lanes>(<L::Floats as SimdBase<L::Simd>>::Mask);

impl<L: Lanes> Wide<L> {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(L::Floats::splat(L::simd(), value))
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    pub fn load(values: &[f32; LANES]) -> Self {
        const { assert!(L::COUNT == LANES) };
        Self(L::Floats::from_slice(L::simd(), values))
    }

    #[inline(always)]
    pub fn to_row(self) -> Row {
        const { assert!(L::COUNT == FIELDS) };
        let mut row = Row::default();
        self.0.store_slice(&mut row.0);
        row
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

    /// A transpose: turns a record for each lane into its eight fields.
    #[inline(always)]
    pub fn from_rows(rows: &Rows) -> [Self; FIELDS] {
        let (mut low, mut high) = ([Self::zero(); 4], [Self::zero(); 4]);
        for i in 0..4 {
            let (first, second) = (Self::pack(rows, i), Self::pack(rows, i + L::COUNT / 2));
            [low[i], high[i]] = first.exchange_halves(second);
        }
        let ([a, b, c, d], [e, f, g, h]) =
            (Self::transpose_quads(low), Self::transpose_quads(high));
        [a, b, c, d, e, f, g, h]
    }

    /// The reverse.
    #[inline(always)]
    pub fn to_rows([a, b, c, d, e, f, g, h]: [Self; FIELDS]) -> Rows {
        let low = Self::transpose_quads([a, b, c, d]);
        let high = Self::transpose_quads([e, f, g, h]);
        let mut rows = Rows::default();
        for i in 0..4 {
            let [first, second] = low[i].exchange_halves(high[i]);
            first.unpack(&mut rows, i);
            second.unpack(&mut rows, i + L::COUNT / 2);
        }
        rows
    }

    /// [Packs](Lanes::pack) every fourth row from `first` on.
    #[inline(always)]
    pub(super) fn pack(rows: &[Row], first: usize) -> Self {
        let second = first + L::COUNT / 2 - 4;
        Self(L::pack([rows[first].load::<L>(), rows[second].load::<L>()]))
    }

    #[inline(always)]
    pub(super) fn unpack(self, rows: &mut [Row], first: usize) {
        let [a, b] = L::unpack(self.0);
        rows[first] = Row(a.to_array());
        rows[first + L::COUNT / 2 - 4] = Row(b.to_array());
    }

    /// Both first halves, and both second ones.
    #[inline(always)]
    fn exchange_halves(self, other: Self) -> [Self; 2] {
        let ((a, b), (c, d)) = (self.0.split(), other.0.split());
        [Self(a.combine(c)), Self(b.combine(d))]
    }

    /// Transposes each block of four by four floats.
    #[inline(always)]
    pub(super) fn transpose_quads([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let ([ac_low, ac_high], [bd_low, bd_high]) =
            (L::zip_quads(a.0, c.0), L::zip_quads(b.0, d.0));
        let ([x, y], [z, w]) = (L::zip_quads(ac_low, bd_low), L::zip_quads(ac_high, bd_high));
        [Self(x), Self(y), Self(z), Self(w)]
    }
}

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

    fn check_transposes<L: Lanes>(_: L) {
        let value = |lane: usize, field: usize| (lane * FIELDS + field) as f32;
        let rows = std::array::from_fn(|lane| Row(std::array::from_fn(|it| value(lane, it))));
        let fields = Wide::<L>::from_rows(&rows);
        for (index, field) in fields.iter().enumerate() {
            assert!((0..L::COUNT).all(|lane| field.lane(lane) == value(lane, index)));
        }
        assert_eq!(Wide::to_rows(fields)[..L::COUNT], rows[..L::COUNT]);
    }

    #[test]
    fn rows_become_fields_and_rows_again_at_every_width() {
        check_transposes(baseline());
        eight_lanes().into_iter().for_each(check_transposes);
        sixteen_lanes().into_iter().for_each(check_transposes);
    }
}
