//! The components that are out of date for a reason other than a step.

use bevy::prelude::*;

use crate::math::{DVec3, WorldPose};
use crate::simulation::BodyId;

/// The components that are out of date.
#[derive(Default)]
pub struct StaleComponents {
    /// Bodies to update, and whether each one's `Transform` should be left as it is.
    pub bodies: Vec<(BodyId, bool)>,
    pub masses: Vec<BodyId>,
    /// The final component values for entities that are no longer bodies.
    pub removed: Vec<(Entity, BodyOutput)>,
}

impl StaleComponents {
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty() && self.masses.is_empty() && self.removed.is_empty()
    }

    pub fn body(&mut self, id: BodyId, keep_transform: bool) {
        self.bodies.push((id, keep_transform));
        self.mass(id);
    }

    pub fn mass(&mut self, id: BodyId) {
        self.masses.push(id);
    }
}

/// The values to write to a body's components.
#[derive(Clone, Copy)]
pub struct BodyOutput {
    pub pose: WorldPose,
    pub origin: DVec3,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub asleep: bool,
    /// The pose relative to the parent; `None` to leave the `Transform` alone.
    pub local: Option<WorldPose>,
    /// What the `Transform` takes from that.
    pub base: DVec3,
}
