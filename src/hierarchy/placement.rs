//! Composes `Transform`s as Bevy draws them, and splits the result into a rigid pose and a stretch (scale and shear).

use std::ops::Mul;

use serde::{Deserialize, Serialize};

use crate::math::{Mat3, Pose, Rot, Vec3};

/// A local-to-world transform: first the stretch, then the pose. Multiply a parent's by a child's to compose them.
/// Unlike [`GlobalPose`](crate::GlobalPose), it allows for mirroring and shear.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Its position and rotation.
    pub pose: Pose,
    /// Scale, mirroring, and the shear that results from a rotation under a non-uniform scale.
    pub stretch: Mat3,
    /// Which axes `stretch` mirrors, as 1 or -1.
    pub signs: Vec3,
}

impl Placement {
    /// It changes nothing.
    pub const IDENTITY: Self = Self {
        pose: Pose::IDENTITY,
        stretch: Mat3::IDENTITY,
        signs: Vec3::ONE,
    };

    /// That of a `Transform` with this pose and scale.
    pub fn new(pose: Pose, scale: Vec3) -> Self {
        Self {
            pose,
            stretch: Mat3::from_diagonal(scale),
            signs: Vec3::select(scale.cmplt(Vec3::ZERO), Vec3::NEG_ONE, Vec3::ONE),
        }
    }

    /// The same stretch at another pose.
    pub fn at(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// Whether it flattens a solid to zero volume.
    pub fn is_flat(self) -> bool {
        self.stretch.determinant() == 0.0
    }

    /// Where a local point is in the world.
    pub fn point_to_world(self, local: Vec3) -> Vec3 {
        self.pose * (self.stretch * local)
    }

    /// A child's rotation in the world.
    pub fn rotation_to_world(self, local: Rot) -> Rot {
        self.pose.rotation * self.mirrored(local)
    }

    /// A child's pose in the world.
    pub fn to_world(self, local: Pose) -> Pose {
        Pose::new(
            self.point_to_world(local.position),
            self.rotation_to_world(local.rotation),
        )
    }

    /// The local pose that puts a child at this pose in the world.
    #[inline]
    pub fn to_local(self, world: Pose) -> Pose {
        let local = self.pose.to_local(world);
        if self.stretch == Mat3::IDENTITY {
            return local;
        }
        let position = if self.stretch.determinant().is_normal() {
            self.stretch.inverse() * local.position
        } else {
            local.position / self.scale_or_one()
        };
        Pose::new(position, self.mirrored(local.rotation))
    }

    /// Along an axis that is scaled to nothing, any coordinate is as good as another.
    pub(super) fn scale_or_one(self) -> Vec3 {
        let scale = self.stretch.diagonal();
        Vec3::select(scale.cmpeq(Vec3::ZERO), Vec3::ONE, scale)
    }

    /// A rotation as seen in the mirror. Mirroring twice gives the original.
    pub(super) fn mirrored(self, turn: Rot) -> Rot {
        Rot {
            xyz: turn.xyz * self.signs * self.signs.element_product(),
            w: turn.w,
        }
    }

    /// The stretch, expressed in the axes of a rotated child.
    fn stretch_after(self, turn: Rot) -> Mat3 {
        // With a uniform scale, rounding must not produce a new shape whenever the child rotates.
        let equal = Mat3::from_diagonal(self.signs * self.stretch.x_axis.x.abs());
        if self.stretch == equal {
            return equal;
        }
        self.mirrored(turn).to_mat3().transpose() * self.stretch * turn.to_mat3()
    }
}

impl Mul for Placement {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self {
            pose: self.to_world(inner.pose),
            stretch: self.stretch_after(inner.pose.rotation) * inner.stretch,
            signs: self.signs * inner.signs,
        }
    }
}
