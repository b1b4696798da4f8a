//! The result of a distance query.

use crate::math::{Pose, Vec3};

/// The closest points of two shapes, or their deepest points if they overlap.
#[derive(Clone, Copy, Debug)]
pub struct Proximity {
    /// Unit, from the first shape to the second.
    pub normal: Vec3,
    /// The gap along `normal`; negative where the shapes overlap.
    pub separation: f32,
    /// On the surface of the first shape.
    pub on_a: Vec3,
}

impl Proximity {
    /// The same, transformed by `pose`.
    pub fn moved_by(self, pose: Pose) -> Self {
        Self {
            normal: pose.rotation * self.normal,
            on_a: pose * self.on_a,
            ..self
        }
    }
}
