//! A [`Placement`] whose position is exact.

use std::ops::Mul;

use serde::{Deserialize, Serialize};

use super::placement::Placement;
use crate::math::{DVec3, Pose, Rot, Vec3, WorldPose};

/// A local-to-world transform that maps `f64` points, since a child may be as far from its parent as from the origin.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorldPlacement {
    pub position: DVec3,
    /// Its rotation and stretch, at position zero.
    pub axes: Placement,
}

impl WorldPlacement {
    pub const IDENTITY: Self = Self {
        position: DVec3::ZERO,
        axes: Placement::IDENTITY,
    };

    /// The stretch of `stretch`, at this pose.
    pub fn new(pose: WorldPose, stretch: Placement) -> Self {
        Self {
            position: pose.position,
            axes: stretch.at(Pose::new(Vec3::ZERO, pose.rotation)),
        }
    }

    pub fn pose(self) -> WorldPose {
        WorldPose::new(self.position, self.axes.pose.rotation)
    }

    pub fn point_to_world(self, local: DVec3) -> DVec3 {
        let stretched = self.axes.stretch.as_dmat3() * local;
        self.position + rotate(self.axes.pose.rotation, stretched)
    }

    pub fn to_world(self, local: WorldPose) -> WorldPose {
        WorldPose::new(
            self.point_to_world(local.position),
            self.axes.rotation_to_world(local.rotation),
        )
    }

    /// The local pose that puts a child at this pose in the world.
    #[inline]
    pub fn to_local(self, world: WorldPose) -> WorldPose {
        let (stretch, back) = (self.axes.stretch, self.axes.pose.rotation.inverse());
        let offset = rotate(back, world.position - self.position);
        if stretch == Placement::IDENTITY.stretch {
            return WorldPose::new(offset, back * world.rotation);
        }
        let position = if stretch.determinant().is_normal() {
            stretch.as_dmat3().inverse() * offset
        } else {
            offset / self.axes.scale_or_one().as_dvec3()
        };
        WorldPose::new(position, self.axes.mirrored(back * world.rotation))
    }
}

impl Mul for WorldPlacement {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self {
            position: self.point_to_world(inner.position),
            axes: self.axes * inner.axes,
        }
    }
}

/// `q v q* / |q|²`. An `f32` quaternion is of unit length only to 10⁻⁷, which would be 100 m in 10⁹ m.
#[inline]
pub fn rotate(rotation: Rot, vector: DVec3) -> DVec3 {
    let (axis, w) = (rotation.xyz.as_dvec3(), f64::from(rotation.w));
    let scale = 2.0 / (w * w + axis.length_squared());
    vector + axis.cross(axis.cross(vector) + vector * w) * scale
}
