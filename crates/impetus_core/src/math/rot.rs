//! Unit quaternions, with a fixed order of operations.

use std::ops::Mul;

use glam::{DVec3, Mat3, Quat, Vec3, Vec3A};
use serde::{Deserialize, Serialize};

/// A rotation, as a unit quaternion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rot {
    pub xyz: Vec3,
    pub w: f32,
}

impl Rot {
    pub const IDENTITY: Self = Self {
        xyz: Vec3::ZERO,
        w: 1.0,
    };

    /// The rotation about `turn` by its length in radians: the exponential map.
    pub fn from_scaled_axis(turn: Vec3) -> Self {
        let angle = turn.length();
        if angle == 0.0 {
            return Self::IDENTITY;
        }
        let (sine, cosine) = libm::sincosf(0.5 * angle);
        Self {
            xyz: turn * (sine / angle),
            w: cosine,
        }
    }

    /// The axis times the angle in radians, the short way round.
    pub fn to_scaled_axis(self) -> Vec3 {
        let sine = self.xyz.length();
        if sine == 0.0 {
            return Vec3::ZERO;
        }
        let angle = 2.0 * libm::atan2f(sine, self.w.abs());
        self.xyz * (angle / sine).copysign(self.w)
    }

    /// The shortest rotation that takes one unit vector to another.
    pub fn from_arc(from: Vec3, to: Vec3) -> Self {
        let halfway = (from + to)
            .try_normalize()
            .filter(|_| from.dot(to) > -0.999_999);
        let halfway = halfway.unwrap_or_else(|| from.any_orthonormal_vector());
        Self {
            xyz: from.cross(halfway),
            w: from.dot(halfway),
        }
        .normalize()
    }

    #[inline]
    pub fn inverse(self) -> Self {
        Self {
            xyz: -self.xyz,
            w: self.w,
        }
    }

    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.xyz.dot(other.xyz) + self.w * other.w
    }

    #[inline]
    pub fn normalize(self) -> Self {
        let length = self.dot(self).sqrt();
        Self {
            xyz: self.xyz / length,
            w: self.w / length,
        }
    }

    /// `None` for a quaternion that is zero or not finite.
    pub fn try_normalize(self) -> Option<Self> {
        self.dot(self).is_normal().then(|| self.normalize())
    }

    #[inline]
    pub fn to_mat3(self) -> Mat3 {
        let (Vec3 { x, y, z }, w) = (self.xyz, self.w);
        let (x2, y2, z2) = (x + x, y + y, z + z);
        Mat3::from_cols(
            Vec3::new(1.0 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
            Vec3::new(x * y2 - w * z2, 1.0 - (x * x2 + z * z2), y * z2 + w * x2),
            Vec3::new(x * z2 + w * y2, y * z2 - w * x2, 1.0 - (x * x2 + y * y2)),
        )
    }
}

impl Default for Rot {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Rot {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let (first, second) = (Vec3A::from(self.xyz), Vec3A::from(other.xyz));
        Self {
            xyz: (second * self.w + first * other.w + first.cross(second)).into(),
            w: self.w * other.w - self.xyz.dot(other.xyz),
        }
    }
}

impl Mul<Vec3> for Rot {
    type Output = Vec3;

    #[inline]
    fn mul(self, vector: Vec3) -> Vec3 {
        let (axis, vector) = (Vec3A::from(self.xyz), Vec3A::from(vector));
        let twice = axis.cross(vector) * 2.0;
        (vector + twice * self.w + axis.cross(twice)).into()
    }
}

impl Mul<DVec3> for Rot {
    type Output = DVec3;

    /// It divides by the squared length, which is one only to `f32`'s precision.
    #[inline]
    fn mul(self, vector: DVec3) -> DVec3 {
        // Most vast shapes are level ground.
        if self.xyz == Vec3::ZERO {
            return vector;
        }
        let (axis, w) = (self.xyz.as_dvec3(), f64::from(self.w));
        let twice = axis.cross(vector) * (2.0 / (axis.length_squared() + w * w));
        vector + (twice * w + axis.cross(twice))
    }
}

impl From<Quat> for Rot {
    #[inline]
    fn from(quat: Quat) -> Self {
        Self {
            xyz: quat.xyz(),
            w: quat.w,
        }
    }
}

impl From<Rot> for Quat {
    #[inline]
    fn from(rot: Rot) -> Self {
        Quat::from_xyzw(rot.xyz.x, rot.xyz.y, rot.xyz.z, rot.w)
    }
}
