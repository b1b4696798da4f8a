//! Arithmetic that the cases share.

use bevy::math::{Vec3, ops};

use crate::outcome::Outcome;

/// The steps between frames that make about 30 frames a second.
pub const OFTEN: u32 = 2;

/// NaN if any is NaN or there are none, which fails a case where `f32::max` would hide it.
pub fn most(values: impl IntoIterator<Item = f32>) -> f32 {
    let larger = |a: f32, b: f32| if a.is_nan() || a > b { a } else { b };
    values.into_iter().reduce(larger).unwrap_or(f32::NAN)
}

pub fn least(values: impl IntoIterator<Item = f32>) -> f32 {
    -most(values.into_iter().map(|value| -value))
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f32>() / values.len() as f32
}

pub fn count(bodies: &[usize], is_wrong: impl Fn(usize) -> bool) -> f32 {
    bodies.iter().filter(|&&body| is_wrong(body)).count() as f32
}

pub fn percent_off(value: f32, right: f32) -> f32 {
    100.0 * (value / right - 1.0).abs()
}

pub fn top_speed(run: &Outcome, bodies: &[usize]) -> f32 {
    let states = bodies.iter().flat_map(|&body| run.track(body));
    most(states.map(|state| state.speed()))
}

/// The farthest that a body ever is from a place.
pub fn stray(run: &Outcome, body: usize, from: Vec3) -> f32 {
    most(run.path(body).map(|place| place.distance(from)))
}

/// How many radians an arm sweeps about an axis, whole turns included.
pub fn swept(arms: impl Iterator<Item = Vec3>, axis: Vec3) -> f32 {
    let arms = Vec::from_iter(arms.map(|arm| arm.reject_from_normalized(axis)));
    let angle = |&[from, to]: &[Vec3; 2]| ops::atan2(from.cross(to).dot(axis), from.dot(to));
    arms.array_windows().map(angle).sum()
}

/// The column and the row of a place in a grid that is `width` wide, as X and Z.
pub fn cell(index: usize, width: usize) -> Vec3 {
    Vec3::new((index % width) as f32, 0.0, (index / width) as f32)
}
