//! Places in the world, in double precision.
//!
//! An `f32` resolves a millimetre only within 8 km. So a place in the world is `f64`, and all else
//! is `f32` and relative to something near. The rule is to subtract two places first, and to round
//! afterwards. Jolt does the same (Rouwe, "Big worlds", in its documentation).

use std::ops::Mul;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{Pose, Rot};

/// How far the world reaches along each axis, in metres. There an `f64` resolves 0.1 mm.
pub const MAX_COORDINATE: f64 = 1e12;

/// Whether a point is finite, and within [`MAX_COORDINATE`].
#[inline]
pub fn is_in_world(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()
}

/// A position and a rotation in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct WorldPose {
    /// In metres.
    pub position: DVec3,
    /// From its own axes to the world's.
    pub rotation: Rot,
}

impl WorldPose {
    /// At zero, with the world's axes.
    pub const IDENTITY: Self = Self::new(DVec3::ZERO, Rot::IDENTITY);

    /// From its two fields.
    #[inline]
    pub const fn new(position: DVec3, rotation: Rot) -> Self {
        Self { position, rotation }
    }

    /// The place of a pose that is given relative to `base`, in world axes.
    #[inline]
    pub fn at(base: DVec3, pose: Pose) -> Self {
        Self::new(base + pose.position.as_dvec3(), pose.rotation)
    }

    /// The reverse of [`Self::at`].
    #[inline]
    pub fn relative_to(self, base: DVec3) -> Pose {
        Pose::new((self.position - base).as_vec3(), self.rotation)
    }

    /// From its position to a point, in world axes.
    #[inline]
    pub fn offset_to(self, point: DVec3) -> Vec3 {
        (point - self.position).as_vec3()
    }

    /// The same, moved by `shift` in world axes.
    #[inline]
    pub fn shifted(self, shift: Vec3) -> Self {
        Self::new(self.position + shift.as_dvec3(), self.rotation)
    }

    /// `other` in the frame of this pose.
    #[inline]
    pub fn to_local(self, other: Self) -> Pose {
        Pose::new(
            self.to_local_point(other.position),
            self.rotation.inverse() * other.rotation,
        )
    }

    /// A point of the world in the frame of this pose.
    #[inline]
    pub fn to_local_point(self, point: DVec3) -> Vec3 {
        self.rotation.inverse() * self.offset_to(point)
    }
}

impl From<Pose> for WorldPose {
    /// Takes the pose as relative to the world's zero.
    #[inline]
    fn from(pose: Pose) -> Self {
        Self::new(pose.position.as_dvec3(), pose.rotation)
    }
}

impl Mul<Pose> for WorldPose {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Pose) -> Self {
        Self::new(self * inner.position, self.rotation * inner.rotation)
    }
}

impl Mul<Vec3> for WorldPose {
    type Output = DVec3;

    #[inline]
    fn mul(self, point: Vec3) -> DVec3 {
        self.position + (self.rotation * point).as_dvec3()
    }
}
