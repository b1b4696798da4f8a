//! One `f64`, or a vector of them. Code that is generic over [`Doubles`] gives the same bits for both.
//!
//! The rules of [`lanes`](super::lanes) hold here too.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;

use super::DVec3;
use super::lanes::{FIELDS, Lanes, MAX_LANES, Row, Wide};
use super::triple::{Number, Triple};

/// The most lanes that any [`Doubles`] has.
pub const MAX_WIDTH: usize = MAX_LANES / 2;

pub trait Doubles: Number + Default + Div<Output = Self> + From<f64> + Send + Sync {
    const WIDTH: usize;
    type Mask: Choice<Self>;

    /// Some lanes of a vector of floats, from `first` on.
    fn widen<L: Lanes>(floats: &Wide<L>, first: usize) -> Self;
    /// Turns a record for each lane into its eight fields, and back.
    fn from_rows(rows: &[Row; MAX_WIDTH]) -> [Self; FIELDS];
    fn to_rows(fields: [Self; FIELDS]) -> [Row; MAX_WIDTH];
    fn lane(&self, lane: usize) -> f64;
    fn set(&mut self, lane: usize, value: f64);
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn lt(self, other: impl Into<Self>) -> Self::Mask;

    #[inline(always)]
    fn gt(self, other: impl Into<Self>) -> Self::Mask {
        other.into().lt(self)
    }

    /// If either is NaN, this and [`Self::max`] give `other`.
    #[inline(always)]
    fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.lt(other).select(self, other)
    }

    #[inline(always)]
    fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.gt(other).select(self, other)
    }

    #[inline(always)]
    fn clamp_abs(self, most: Self) -> Self {
        self.max(-most).min(most)
    }

    #[inline(always)]
    fn add_to_lane(&mut self, lane: usize, value: f64) {
        self.set(lane, self.lane(lane) + value);
    }
}

/// A yes or a no for each lane of `T`.
pub trait Choice<T>:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    fn select(self, yes: impl Into<T>, no: impl Into<T>) -> T;
    /// Lane `i` is bit `i`.
    fn bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

impl Doubles for f64 {
    const WIDTH: usize = 1;
    type Mask = bool;

    #[inline(always)]
    fn widen<L: Lanes>(floats: &Wide<L>, first: usize) -> Self {
        floats.lane(first).into()
    }

    #[inline(always)]
    fn from_rows(rows: &[Row; MAX_WIDTH]) -> [Self; FIELDS] {
        rows[0].0.map(f64::from)
    }

    #[inline(always)]
    fn to_rows(fields: [Self; FIELDS]) -> [Row; MAX_WIDTH] {
        [Row(fields.map(|field| field as f32)); MAX_WIDTH]
    }

    #[inline(always)]
    fn lane(&self, _: usize) -> f64 {
        *self
    }

    #[inline(always)]
    fn set(&mut self, _: usize, value: f64) {
        *self = value;
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn lt(self, other: impl Into<Self>) -> bool {
        self < other.into()
    }
}

impl Choice<f64> for bool {
    #[inline(always)]
    fn select(self, yes: impl Into<f64>, no: impl Into<f64>) -> f64 {
        if self { yes.into() } else { no.into() }
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.into()
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        bits & 1 == 1
    }
}

/// Doubles that are computed on together, half as many as a [`Wide`] has floats.
#[derive(Clone, Copy)]
pub struct WideDouble<L: Lanes>(L::Doubles);

#[derive(Clone, Copy)]
pub struct DoubleMask<L: Lanes>(<L::Doubles as SimdBase<L::Simd>>::Mask);

impl<L: Lanes> Doubles for WideDouble<L> {
    const WIDTH: usize = L::COUNT / 2;
    type Mask = DoubleMask<L>;

    #[inline(always)]
    fn widen<Other: Lanes>(floats: &Wide<Other>, first: usize) -> Self {
        let own = &floats.0.as_slice()[first..first + Self::WIDTH];
        let half = L::HalfOfFloats::from_slice(L::simd(), own);
        Self(half.combine(half).widen().0)
    }

    #[inline(always)]
    fn from_rows(rows: &[Row; MAX_WIDTH]) -> [Self; FIELDS] {
        let (mut packed, mut fields) = ([Wide::<L>::zero(); 4], [Self::default(); FIELDS]);
        for (first, packed) in packed.iter_mut().enumerate() {
            *packed = Wide::pack(rows, first);
        }
        for (k, two) in Wide::transpose_quads(packed).into_iter().enumerate() {
            (fields[k].0, fields[k + 4].0) = two.0.widen();
        }
        fields
    }

    #[inline(always)]
    fn to_rows(fields: [Self; FIELDS]) -> [Row; MAX_WIDTH] {
        let (mut narrow, mut rows) = ([Wide::<L>::zero(); 4], [Row::default(); MAX_WIDTH]);
        for (k, two) in narrow.iter_mut().enumerate() {
            two.0 = fields[k].0.narrow(fields[k + 4].0);
        }
        for (first, packed) in Wide::transpose_quads(narrow).into_iter().enumerate() {
            packed.unpack(&mut rows, first);
        }
        rows
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f64 {
        self.0[lane]
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, value: f64) {
        self.0[lane] = value;
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn lt(self, other: impl Into<Self>) -> DoubleMask<L> {
        DoubleMask(self.0.simd_lt(other.into().0))
    }
}

impl<L: Lanes> Choice<WideDouble<L>> for DoubleMask<L> {
    #[inline(always)]
    fn select(self, yes: impl Into<WideDouble<L>>, no: impl Into<WideDouble<L>>) -> WideDouble<L> {
        WideDouble(self.0.select(yes.into().0, no.into().0))
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.0.to_bitmask()
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        Self(SimdMask::from_bitmask(L::simd(), bits))
    }
}

impl<L: Lanes> Default for WideDouble<L> {
    #[inline(always)]
    fn default() -> Self {
        0.0.into()
    }
}

impl<L: Lanes> From<f64> for WideDouble<L> {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self(L::Doubles::splat(L::simd(), value))
    }
}

macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident),*; $unary:ident $unary_method:ident) => {
        $(impl<L: Lanes> $trait for $type<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self($trait::$method(self.0, other.0))
            }
        })*

        impl<L: Lanes> $unary for $type<L> {
            type Output = Self;

            #[inline(always)]
            fn $unary_method(self) -> Self {
                Self($unary::$unary_method(self.0))
            }
        }
    };
}
operators!(WideDouble: Add add, Sub sub, Mul mul, Div div; Neg neg);
operators!(DoubleMask: BitAnd bitand, BitOr bitor; Not not);

impl<T: Doubles> Triple<T> {
    #[inline(always)]
    pub fn all(value: T) -> Self {
        Self::new(value, value, value)
    }

    #[inline(always)]
    pub fn widen<L: Lanes>(floats: &Triple<Wide<L>>, first: usize) -> Self {
        Self::new(
            T::widen(&floats.x, first),
            T::widen(&floats.y, first),
            T::widen(&floats.z, first),
        )
    }

    #[inline(always)]
    pub fn in_lane(&self, lane: usize) -> DVec3 {
        DVec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, vector: DVec3) {
        self.x.set(lane, vector.x);
        self.y.set(lane, vector.y);
        self.z.set(lane, vector.z);
    }

    #[inline(always)]
    pub fn add_to_lane(&mut self, lane: usize, vector: DVec3) {
        self.set_lane(lane, self.in_lane(lane) + vector);
    }

    #[inline(always)]
    pub fn norm(self) -> T {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::new(
            self.x.min(other.x),
            self.y.min(other.y),
            self.z.min(other.z),
        )
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::new(
            self.x.max(other.x),
            self.y.max(other.y),
            self.z.max(other.z),
        )
    }

    /// `self` in the lanes of the mask, and `other` in the rest.
    #[inline(always)]
    pub fn where_else(self, mask: T::Mask, other: Self) -> Self {
        Self::new(
            mask.select(self.x, other.x),
            mask.select(self.y, other.y),
            mask.select(self.z, other.z),
        )
    }
}
