//! The messages and observer events of a step.

mod broken_joints;
mod collisions;

pub use broken_joints::{JointBroken, retire_broken_joints};
pub use collisions::{CollisionEnd, CollisionStart, end_all_collisions, gather_collision_events};
