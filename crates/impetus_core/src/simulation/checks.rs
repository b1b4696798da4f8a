//! Small tests for values that come from a file, and so cannot be trusted.

use crate::math::{Pose, WorldPose, is_in_world};

/// Returns the message as an error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

/// Whether the position is finite and the rotation is a unit quaternion.
pub fn is_rigid(Pose { position, rotation }: Pose) -> bool {
    position.is_finite() && (rotation.dot(rotation) - 1.0).abs() < 1e-3
}

/// Whether the position is in the world's range, and the rotation is a unit quaternion.
pub fn is_placed(pose: WorldPose) -> bool {
    is_in_world(pose.position) && is_rigid(Pose::turned(pose.rotation))
}

/// Infinity and NaN fail too.
pub fn are_non_negative(numbers: &[f32]) -> bool {
    let is_non_negative = |number| (0.0..f32::INFINITY).contains(number);
    numbers.iter().all(is_non_negative)
}

/// Infinity, NaN and subnormal numbers fail too.
pub fn is_positive(number: f32) -> bool {
    number > 0.0 && number.is_normal()
}
