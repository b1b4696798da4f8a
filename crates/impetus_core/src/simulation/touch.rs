//! Two colliders that touch.

use serde::{Deserialize, Serialize};

use super::{BodyId, ColliderId};
use crate::math::Vec3;

/// Two colliders that touch, and how they did when that began.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Touch {
    /// The lower id first.
    pub colliders: [ColliderId; 2],
    pub bodies: [BodyId; 2],
    /// Tell a collider from an earlier one with the same id.
    pub(super) tags: [Option<u64>; 2],
    pub point: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
    pub approach_speed: f32,
    /// Along the normal, over the step in which it began, from all of the two colliders' contacts and impacts.
    pub impulse: f32,
    pub is_sensor: bool,
    /// It is an [`ExternalContact`], and tells of the last step rather than of its beginning.
    #[serde(default)]
    pub is_external: bool,
}

impl Touch {
    /// One that started before it was stored. It needs no impulse, which is told only at the start.
    pub fn under_way(
        colliders: [ColliderId; 2],
        bodies: [BodyId; 2],
        tags: [Option<u64>; 2],
        point: Vec3,
        normal: Vec3,
        approach_speed: f32,
        is_sensor: bool,
    ) -> Self {
        Self {
            colliders,
            bodies,
            tags,
            point,
            normal,
            approach_speed,
            impulse: 0.0,
            is_sensor,
            is_external: false,
        }
    }

    /// With the lower collider first.
    pub(super) fn ordered(mut self) -> Self {
        if self.colliders[0] > self.colliders[1] {
            self.colliders.reverse();
            self.bodies.reverse();
            self.normal = -self.normal;
        }
        self
    }
}
