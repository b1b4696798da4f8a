//! The record of two colliders that touch, from which collision events are made.

use serde::{Deserialize, Serialize};

use super::{BodyId, ColliderId};
use crate::math::{DVec3, Vec3};

/// Two colliders that touch. The point, normal, speed and impulse are from when they began to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Touch {
    /// The lower id first.
    pub colliders: [ColliderId; 2],
    pub bodies: [BodyId; 2],
    /// The colliders' tags, which tell a collider from an earlier one with the same id.
    pub(super) tags: [Option<u64>; 2],
    pub point: DVec3,
    /// From the first to the second.
    pub normal: Vec3,
    pub approach_speed: f32,
    /// Along the normal, over the step in which it began, from all of the two colliders' contacts and impacts.
    pub impulse: f32,
    pub is_sensor: bool,
    /// Whether it is an [`ExternalContact`](super::ExternalContact). Then its values are from the
    /// last step, not the first.
    #[serde(default)]
    pub is_external: bool,
}

impl Touch {
    /// A touch that began before it was stored. It needs no impulse, which is reported only at the
    /// start.
    pub fn under_way(
        colliders: [ColliderId; 2],
        bodies: [BodyId; 2],
        tags: [Option<u64>; 2],
        point: DVec3,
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
