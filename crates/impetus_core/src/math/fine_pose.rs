//! A pose that places a point to a micrometre at a planet's radius.
//!
//! Rounding a quaternion to `f32` moves a point on the Earth's surface by decimetres. So what the
//! rounding lost is kept beside it, as a small rotation vector δ, and the sums are done in `f64`:
//!
//! ```text
//! place = position + R p + δ × R p
//! ```

use glam::{DQuat, DVec3, Vec3};

use super::{Rot, WorldPose};

/// A [`WorldPose`], with the part of its rotation that `f32` cannot hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct FinePose {
    pub pose: WorldPose,
    /// A further rotation vector in world axes, of 10⁻⁷ radians or so.
    pub residue: Vec3,
}

impl FinePose {
    /// The place of one of its own points.
    #[inline]
    pub fn point(&self, local: DVec3) -> DVec3 {
        let arm = self.pose.rotation * local;
        self.pose.position + (arm + self.residue.as_dvec3().cross(arm))
    }

    /// The reverse of [`Self::point`].
    #[inline]
    pub fn to_local_point(&self, point: DVec3) -> DVec3 {
        let arm = point - self.pose.position;
        self.pose.rotation.inverse() * (arm - self.residue.as_dvec3().cross(arm))
    }

    /// The pose with its axes, at one of its own points.
    #[inline(never)]
    pub fn moved_to(&self, local: Vec3) -> WorldPose {
        WorldPose::new(self.point(local.into()), self.pose.rotation)
    }

    /// The same, after a rotation vector in world axes.
    pub fn turned(self, turn: DVec3) -> Self {
        let angle = turn.length();
        if angle == 0.0 {
            return self;
        }
        let quaternion = |xyz: DVec3, w| DQuat::from_xyzw(xyz.x, xyz.y, xyz.z, w);
        let widen = |it: Rot| quaternion(it.xyz.as_dvec3(), it.w.into());
        let (sine, cosine) = libm::sincos(0.5 * angle);
        let old = quaternion(0.5 * self.residue.as_dvec3(), 1.0) * widen(self.pose.rotation);
        let new = (quaternion(turn * (sine / angle), cosine) * old).normalize();
        let rotation = Rot {
            xyz: new.xyz().as_vec3(),
            w: new.w as f32,
        };
        Self {
            pose: WorldPose::new(self.pose.position, rotation),
            residue: (2.0 * (new * widen(rotation).conjugate()).xyz()).as_vec3(),
        }
    }
}
