//! One `f64`, or four at a time. Code that is generic over [`Doubles`] gives the same bits for both.
//!
//! The rules of [`lanes`](super::lanes) hold here too.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f64x4, mask64x4};

use super::DVec3;
use super::lanes::{LANES, Lanes, Row, Wide};
use super::triple::{Number, Triple};

/// The most lanes that any [`Doubles`] has.
pub const QUAD: usize = 4;

pub trait Doubles: Number + Default + Div<Output = Self> + From<f64> + Send + Sync {
    const WIDTH: usize;
    type Mask: Choice<Self>;

    /// Some lanes of eight floats, from `first` on.
    fn widen<L: Lanes>(floats: &Wide<L>, first: usize) -> Self;
    /// Turns a record for each lane into its eight fields, and back.
    fn from_rows(rows: &[Row; QUAD]) -> [Self; LANES];
    fn to_rows(fields: [Self; LANES]) -> [Row; QUAD];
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
    fn from_rows(rows: &[Row; QUAD]) -> [Self; LANES] {
        rows[0].0.map(f64::from)
    }

    #[inline(always)]
    fn to_rows(fields: [Self; LANES]) -> [Row; QUAD] {
        [Row(fields.map(|field| field as f32)); QUAD]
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

/// Four doubles that are computed on together.
#[derive(Clone, Copy)]
pub struct Quad<L: Lanes>(f64x4<L::Simd>);

#[derive(Clone, Copy)]
pub struct QuadMask<L: Lanes>(mask64x4<L::Simd>);

impl<L: Lanes> Doubles for Quad<L> {
    const WIDTH: usize = QUAD;
    type Mask = QuadMask<L>;

    #[inline(always)]
    fn widen<Other: Lanes>(floats: &Wide<Other>, first: usize) -> Self {
        let four = f32x4::from_slice(L::simd(), &floats.0.as_slice()[first..first + QUAD]);
        Self(four.combine(four).widen().0)
    }

    #[inline(always)]
    fn from_rows(rows: &[Row; QUAD]) -> [Self; LANES] {
        let (mut loaded, mut fields) = ([Wide::<L>::zero(); QUAD], [Self::default(); LANES]);
        for (loaded, row) in loaded.iter_mut().zip(rows) {
            *loaded = Wide::load(&row.0);
        }
        for (k, two) in Wide::transpose_halves(loaded).into_iter().enumerate() {
            (fields[k].0, fields[k + QUAD].0) = two.0.widen();
        }
        fields
    }

    #[inline(always)]
    fn to_rows(fields: [Self; LANES]) -> [Row; QUAD] {
        let (mut narrow, mut rows) = ([Wide::<L>::zero(); QUAD], [Row::default(); QUAD]);
        for (k, two) in narrow.iter_mut().enumerate() {
            two.0 = fields[k].0.narrow(fields[k + QUAD].0);
        }
        for (row, lane) in rows.iter_mut().zip(Wide::transpose_halves(narrow)) {
            *row = lane.to_row();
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
    fn lt(self, other: impl Into<Self>) -> QuadMask<L> {
        QuadMask(self.0.simd_lt(other.into().0))
    }
}

impl<L: Lanes> Choice<Quad<L>> for QuadMask<L> {
    #[inline(always)]
    fn select(self, yes: impl Into<Quad<L>>, no: impl Into<Quad<L>>) -> Quad<L> {
        Quad(self.0.select(yes.into().0, no.into().0))
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.0.to_bitmask()
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        Self(mask64x4::from_bitmask(L::simd(), bits))
    }
}

impl<L: Lanes> Default for Quad<L> {
    #[inline(always)]
    fn default() -> Self {
        0.0.into()
    }
}

impl<L: Lanes> From<f64> for Quad<L> {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self(f64x4::splat(L::simd(), value))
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
operators!(Quad: Add add, Sub sub, Mul mul, Div div; Neg neg);
operators!(QuadMask: BitAnd bitand, BitOr bitor; Not not);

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
