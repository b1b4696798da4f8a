//! Contacts that the caller finds and resolves itself, as a character controller does.
//!
//! A character keeps a gap from everything, so the narrow phase never finds it touching. It reports
//! its contacts instead. The simulation lists them with its own touches, and applies the
//! character's weight to the ground.

use serde::{Deserialize, Serialize};

use super::ColliderId;
use crate::math::{DVec3, Vec3};

/// Two colliders that touch in the next step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ExternalContact {
    pub colliders: [ColliderId; 2],
    pub point: DVec3,
    /// From the first to the second.
    pub normal: Vec3,
    pub approach_speed: f32,
    pub impulse: f32,
    /// The force with which the first stands on the second, in place of the solver's contacts between
    /// them. Unlike a [`Push`](super::Push), it lets the second sleep.
    pub load: Option<Vec3>,
}
