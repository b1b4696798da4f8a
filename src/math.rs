//! Avian's names for numbers and vectors, so that code written for it compiles. All of them are `f32`.
//!
//! ```
//! use bevy_impetus::math::*;
//!
//! let up: Vector = Quaternion::IDENTITY * Vector::Y * PI;
//! assert_eq!(up.f32().adjust_precision(), up);
//! ```

pub use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI, TAU};

use bevy::math::{DQuat, DVec2, Dir3, Quat, Vec2};
pub(crate) use impetus_core::math::*;

/// A number.
pub type Scalar = f32;
/// A vector in space.
pub type Vector = Vec3;
/// A vector in a plane.
pub type Vector2 = Vec2;
/// A vector in space.
pub type Vector3 = Vec3;
/// A 3 by 3 matrix.
pub type Matrix = Mat3;
/// A 3 by 3 matrix.
pub type Matrix3 = Mat3;
/// A rotation.
pub type Quaternion = Quat;
/// A direction.
pub type Dir = Dir3;

/// Converts to the precision of the physics, which is `f32`.
pub trait AdjustPrecision {
    /// The type at that precision.
    type Adjusted;

    /// The value at that precision.
    fn adjust_precision(&self) -> Self::Adjusted;
}

/// Converts to `f32`.
pub trait AsF32 {
    /// The type in `f32`.
    type F32;

    /// The value in `f32`.
    fn f32(&self) -> Self::F32;
}

macro_rules! conversions {
    ($($From:ty => $To:ty: $convert:expr,)*) => {$(
        impl AdjustPrecision for $From {
            type Adjusted = $To;

            fn adjust_precision(&self) -> $To {
                self.f32()
            }
        }

        impl AsF32 for $From {
            type F32 = $To;

            fn f32(&self) -> $To {
                let convert: fn(Self) -> $To = $convert;
                convert(*self)
            }
        }
    )*};
}

conversions! {
    f32 => f32: |it| it,
    Vec2 => Vec2: |it| it,
    Vec3 => Vec3: |it| it,
    Quat => Quat: |it| it,
    Mat3 => Mat3: |it| it,
    f64 => f32: |it| it as f32,
    DVec2 => Vec2: |it| it.as_vec2(),
    DVec3 => Vec3: |it| it.as_vec3(),
    DQuat => Quat: |it| it.as_quat(),
}
