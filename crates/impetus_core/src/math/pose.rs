//! Rigid transforms.

use std::ops::Mul;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Rot;

/// A position and a rotation: the map from a local frame to the frame around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Rot,
}

impl Pose {
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Rot::IDENTITY);

    #[inline]
    pub const fn new(position: Vec3, rotation: Rot) -> Self {
        Self { position, rotation }
    }

    /// A rotation alone.
    #[inline]
    pub const fn turned(rotation: Rot) -> Self {
        Self::new(Vec3::ZERO, rotation)
    }

    #[inline]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        Self::new(rotation * -self.position, rotation)
    }

    /// `other` in the frame of this pose.
    #[inline]
    pub fn to_local(self, other: Self) -> Self {
        Self::new(
            self.to_local_point(other.position),
            self.rotation.inverse() * other.rotation,
        )
    }

    /// Whether the points within `radius` of the origin lie within about `distance` under both poses.
    #[inline]
    pub fn is_near(self, other: Self, radius: f32, distance: f32) -> bool {
        self.shift_of_points(other, radius) <= distance
    }

    /// About how far apart the two poses put the points within `radius` of the origin.
    #[inline]
    pub fn shift_of_points(self, other: Self, radius: f32) -> f32 {
        // The vector part of the relative rotation has the length of the sine of half its angle.
        let turned = (self.rotation.inverse() * other.rotation).xyz * (2.0 * radius);
        (self.position.distance_squared(other.position) + turned.length_squared()).sqrt()
    }

    #[inline]
    pub fn to_local_point(self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.position)
    }
}

impl Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self::new(self * inner.position, self.rotation * inner.rotation)
    }
}

impl Mul<Vec3> for Pose {
    type Output = Vec3;

    #[inline]
    fn mul(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }
}
