//! Format 1's poses and entities, which its other modules share.

use glam::Vec3;
use serde::Deserialize;

use crate::format::upgrade::Upgrade;
use crate::math;

structs! {
    Pose => math::Pose { position: Vec3, rotation: Rot }
    Rot => math::Rot { xyz: Vec3, w: f32 }
}

impl Upgrade<math::WorldPose> for Pose {
    fn upgrade(self) -> math::WorldPose {
        math::WorldPose::new(self.position.upgrade(), self.rotation.upgrade())
    }
}

/// Stored as its bits.
#[derive(Deserialize)]
#[serde(try_from = "u64")]
pub struct Entity(bevy::prelude::Entity);

impl TryFrom<u64> for Entity {
    type Error = &'static str;

    fn try_from(bits: u64) -> Result<Self, Self::Error> {
        let entity = bevy::prelude::Entity::try_from_bits(bits);
        entity.map(Self).ok_or("a bad Entity")
    }
}

impl Upgrade<bevy::prelude::Entity> for Entity {
    fn upgrade(self) -> bevy::prelude::Entity {
        self.0
    }
}
