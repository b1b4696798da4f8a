//! Faults in values that parse, and the checks on plain numbers that find them.
//!
//! Values carry no positions. A fault gathers the fields and indices that lead to it on its way
//! up, and only then is the text searched for that place, so a good file pays nothing.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::math::Vec3;

/// One level of the way to a value.
#[derive(Clone, Copy)]
pub enum Key {
    Field(&'static str),
    Index(usize),
}

pub struct Fault {
    /// From the outside in.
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

fn require(field: &'static str, value: f32, holds: bool, rule: impl Display) -> Checked<f32> {
    if holds && value.is_finite() {
        return Ok(value);
    }
    Err(Fault::of(
        field,
        format_args!("`{field}` must be {rule}, but is {value}"),
    ))
}

pub fn finite(field: &'static str, value: f32) -> Checked<f32> {
    require(field, value, true, "a finite number")
}

pub fn positive(field: &'static str, value: f32) -> Checked<f32> {
    require(
        field,
        value,
        value > 0.0 && value.is_normal(),
        "a finite number above zero",
    )
}

pub fn not_negative(field: &'static str, value: f32) -> Checked<f32> {
    require(field, value, value >= 0.0, "a finite number, zero or more")
}

pub fn within(field: &'static str, value: f32, range: RangeInclusive<f32>) -> Checked<f32> {
    let rule = format_args!("from {} to {}", range.start(), range.end());
    require(field, value, range.contains(&value), rule)
}

pub fn vector(field: &'static str, value: Vec3) -> Checked<Vec3> {
    for number in value.to_array() {
        require(field, number, true, "made of finite numbers")?;
    }
    Ok(value)
}

pub fn direction(field: &'static str, value: Vec3) -> Checked<Vec3> {
    let unit = vector(field, value)?.try_normalize();
    unit.ok_or_else(|| Fault::of(field, format_args!("`{field}` must have a direction")))
}

pub fn ordered(field: &'static str, (low, high): (f32, f32)) -> Checked<(f32, f32)> {
    if finite(field, low)? > finite(field, high)? {
        let cause = format_args!("`{field}` must be (low, high), but {low} is above {high}");
        return Err(Fault::of(field, cause));
    }
    Ok((low, high))
}
