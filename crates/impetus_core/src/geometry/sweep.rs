//! A shape's motion through a step.

use crate::math::{Pose, Rot, Vec3};

/// A shape's motion. Its body's centre follows a parabola while the body rotates at a constant
/// rate.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    /// The body's frame at time zero; it turns about this frame's origin.
    pub start: Pose,
    /// The shape's pose in the body's frame.
    pub local: Pose,
    pub velocity: Vec3,
    pub acceleration: Vec3,
    pub angular_velocity: Vec3,
}

impl Sweep {
    /// The body's frame.
    #[inline]
    pub fn body_pose_at(&self, time: f32) -> Pose {
        let travel = (self.velocity + self.acceleration * (0.5 * time)) * time;
        let turn = Rot::from_scaled_axis(self.angular_velocity * time);
        Pose::new(self.start.position + travel, turn * self.start.rotation)
    }

    /// The shape's frame.
    #[inline]
    #[cfg(test)]
    pub fn pose_at(&self, time: f32) -> Pose {
        self.body_pose_at(time) * self.local
    }

    /// The same motion, relative to a frame that moves with the centre of `other` but does not
    /// rotate.
    #[inline]
    pub(super) fn relative_to(&self, other: &Self) -> Self {
        Self {
            start: Pose::new(
                self.start.position - other.start.position,
                self.start.rotation,
            ),
            velocity: self.velocity - other.velocity,
            acceleration: self.acceleration - other.acceleration,
            ..*self
        }
    }
}
