//! Errors in values that parse but are invalid, and the checks on plain numbers that find them.
//!
//! Parsed values carry no source positions. A fault collects the fields and indices that lead to it as it propagates
//! up. Only then is the text searched for that place, so a valid file pays nothing.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::math::{DVec3, Vec3};
use crate::validation::{self, MAX_DISTANCE, Quantity};

/// The bound for numbers that have no range of their own. The simulation accepts everything within it.
pub const LARGEST: f32 = 1e6;

const OFFSET: Quantity = Quantity::signed("a coordinate of the position", MAX_DISTANCE);

/// One element of the path to a value.
#[derive(Clone, Copy)]
pub enum Key {
    Field(&'static str),
    Index(usize),
}

pub struct Fault {
    /// The path to the value, from the outside in.
    pub keys: Vec<Key>,
    pub cause: String,
}

pub type Checked<T> = Result<T, Fault>;

impl Fault {
    pub fn new(cause: impl Display) -> Self {
        Self {
            keys: Vec::new(),
            cause: cause.to_string(),
        }
    }

    pub fn of(field: &'static str, cause: impl Display) -> Self {
        Self::new(cause).within(Key::Field(field))
    }

    pub fn missing(field: &str) -> Self {
        Self::new(format_args!("`{field}` is missing"))
    }

    pub fn within(mut self, key: Key) -> Self {
        self.keys.insert(0, key);
        self
    }
}

/// Checks each item of the list in `field`.
pub fn each<'a, T, U>(
    field: &'static str,
    items: &'a [T],
    mut check: impl FnMut(&'a T) -> Checked<U>,
) -> Checked<Vec<U>> {
    let placed = |(index, item)| {
        check(item).map_err(|fault| fault.within(Key::Index(index)).within(Key::Field(field)))
    };
    items.iter().enumerate().map(placed).collect()
}

/// Checks the optional struct in `field`.
pub fn inside<T, U>(
    field: &'static str,
    value: Option<T>,
    check: impl FnOnce(T) -> Checked<U>,
) -> Checked<Option<U>> {
    value
        .map(check)
        .transpose()
        .map_err(|fault| fault.within(Key::Field(field)))
}

/// Checks the plain value in `field`, if it is there.
pub fn optional<T, U>(
    field: &'static str,
    value: Option<T>,
    check: impl FnOnce(&'static str, T) -> Checked<U>,
) -> Checked<Option<U>> {
    value.map(|value| check(field, value)).transpose()
}

/// The check of a number that has a range of its own in the simulation.
pub fn number(quantity: Quantity) -> impl Fn(&'static str, f32) -> Checked<f32> {
    move |field, value| {
        quantity
            .check(value)
            .map_err(|problem| Fault::of(field, problem))
    }
}

/// The same for each of a vector's numbers.
pub fn vector(quantity: Quantity) -> impl Fn(&'static str, Vec3) -> Checked<Vec3> {
    move |field, value| {
        quantity
            .check_each(value)
            .map_err(|problem| Fault::of(field, problem))
    }
}

/// Checks a point that is relative to something.
pub fn point(field: &'static str, value: Vec3) -> Checked<Vec3> {
    vector(OFFSET)(field, value)
}

/// Checks a point of the scene, which is kept in full precision.
pub fn exact_point(field: &'static str, value: DVec3) -> Checked<DVec3> {
    let value = validation::exact_position(validation::EXACT_POSITION, value);
    value.map_err(|problem| Fault::of(field, problem))
}

pub fn direction(field: &'static str, value: Vec3) -> Checked<Vec3> {
    let cause = || {
        Fault::of(
            field,
            format_args!("`{field}` must be finite and have a direction"),
        )
    };
    value.try_normalize().ok_or_else(cause)
}

pub fn within(field: &'static str, value: f32, range: RangeInclusive<f32>) -> Checked<f32> {
    let (min, max) = range.into_inner();
    if (min..=max).contains(&value) {
        return Ok(value);
    }
    let cause = format_args!("`{field}` is {value:?}, but must be from {min:?} to {max:?}");
    Err(Fault::of(field, cause))
}

pub fn signed(field: &'static str, value: f32) -> Checked<f32> {
    within(field, value, -LARGEST..=LARGEST)
}

pub fn positive(field: &'static str, value: f32) -> Checked<f32> {
    within(field, value, LARGEST.recip()..=LARGEST)
}

pub fn not_negative(field: &'static str, value: f32) -> Checked<f32> {
    within(field, value, 0.0..=LARGEST)
}

/// Checks a motor's maximum force or a joint's break force, which may be infinite.
pub fn strength(field: &'static str, value: f32) -> Checked<f32> {
    within(field, value, 0.0..=f32::INFINITY)
}

/// Checks a pair of limits. The lower may be negative infinity, and the upper positive infinity.
pub fn ordered(field: &'static str, (low, high): (f32, f32)) -> Checked<(f32, f32)> {
    for (limit, open) in [(low, f32::NEG_INFINITY), (high, f32::INFINITY)] {
        if limit != open {
            signed(field, limit)?;
        }
    }
    if low > high {
        let cause = format_args!("`{field}` must be (low, high), but {low} is above {high}");
        return Err(Fault::of(field, cause));
    }
    Ok((low, high))
}
