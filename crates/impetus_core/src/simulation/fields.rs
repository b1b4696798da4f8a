//! A game's own forces, as functions of where a body is and how it moves.

use std::fmt;
use std::sync::Arc;

use super::Aliases;
use crate::math::{DVec3, Vec3};

/// Gives the force on a body. It must be a pure function, since integrators also call it with trial
/// states, and a replayed step calls it again.
#[derive(Clone)]
pub struct Field(pub Arc<dyn Fn(Sample) -> Vec3 + Send + Sync>, pub Aliases);

impl Field {
    pub fn new(function: impl Fn(Sample) -> Vec3 + Send + Sync + 'static) -> Self {
        Self(Arc::new(function), Aliases::default())
    }
}

/// What a field is told of a body.
#[derive(Clone, Copy)]
pub struct Sample {
    pub tag: u64,
    pub position: DVec3,
    pub velocity: Vec3,
    pub mass: f32,
}

impl fmt::Debug for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Field")
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) && self.1 == other.1
    }
}
