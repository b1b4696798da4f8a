//! Maths that gives the same bits on every platform.
//!
//! glam's [`Vec3`] and [`Mat3`] are plain scalar code, and safe to use. Its `Quat` and `Vec3A` sum
//! in a different order on each instruction set. So [`Rot`] replaces `Quat`, and `Vec3A` is used
//! only for lane-wise operations.

mod aabb;
pub mod doubles;
mod fine_pose;
mod instruction_sets;
pub mod lanes;
mod pose;
mod rot;
mod scalar;
pub mod triple;
pub mod wide;
mod world_aabb;
mod world_pose;

pub use aabb::Aabb;
pub use fine_pose::FinePose;
pub use glam::{DVec3, Mat3, Vec3};
pub use pose::Pose;
pub use rot::Rot;
pub use scalar::{clamp_abs, direction_and_length, fast_max, fast_min, with_sign};
pub use world_aabb::WorldAabb;
pub use world_pose::{MAX_COORDINATE, WorldPose, is_in_world};
