//! Vectors, rotations and tensors, many at a time.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::ops::Mul;

use super::lanes::{Lanes, Mask, Wide};
use super::triple::{Tensor, Triple};
use super::{Rot, Vec3};

pub type WideVec3<L> = Triple<Wide<L>>;
pub type WideTensor<L> = Tensor<Wide<L>>;

impl<L: Lanes> WideVec3<L> {
    #[inline(always)]
    pub fn splat(vector: Vec3) -> Self {
        Self::new(vector.x.into(), vector.y.into(), vector.z.into())
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat(Vec3::ZERO)
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec3) {
        self.x.set(lane, vector.x);
        self.y.set(lane, vector.y);
        self.z.set(lane, vector.z);
    }

    #[inline(always)]
    pub fn is_zero(self) -> Mask<L> {
        (self.x.abs() + self.y.abs() + self.z.abs()).le(0.0)
    }

    #[inline(always)]
    pub fn length(self) -> Wide<L> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self::new(
            mask.select(yes.x, no.x),
            mask.select(yes.y, no.y),
            mask.select(yes.z, no.z),
        )
    }

    /// Two unit vectors whose cross product is this unit vector (Duff et al., 2017).
    #[inline(always)]
    pub fn tangents(self) -> [Self; 2] {
        let Self { x, y, z } = self;
        let sign = z.lt(0.0).select(-1.0, 1.0);
        let scale = Wide::splat(-1.0) / (sign + z);
        let shared = x * y * scale;
        [
            Self::new(sign * x * x * scale + 1.0, sign * shared, -sign * x),
            Self::new(shared, sign + y * y * scale, -y),
        ]
    }
}

#[derive(Clone, Copy, Default)]
pub struct WideRot<L: Lanes> {
    pub xyz: WideVec3<L>,
    pub w: Wide<L>,
}

impl<L: Lanes> WideRot<L> {
    /// Rotates about `turn` by its length. The result must be normalised. Beyond two or three
    /// radians, the angle is too small.
    #[inline(always)]
    pub fn exp_unnormalised(turn: WideVec3<L>) -> Self {
        // The series is accurate for half the angle, so take half and apply it twice.
        let half = turn * (half_tangent_ratio(turn.dot(turn) * 0.25) * 0.5);
        Self {
            xyz: half * 2.0,
            w: -half.dot(half).min(1e12) + 1.0,
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, rot: Rot) {
        self.xyz.set(lane, rot.xyz);
        self.w.set(lane, rot.w);
    }

    #[inline(always)]
    pub fn select(mask: Mask<L>, yes: Self, no: Self) -> Self {
        Self {
            xyz: WideVec3::select(mask, yes.xyz, no.xyz),
            w: mask.select(yes.w, no.w),
        }
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self {
            xyz: -self.xyz,
            w: self.w,
        }
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        let scale = (self.xyz.dot(self.xyz) + self.w * self.w)
            .sqrt()
            .recip_or_zero();
        Self {
            xyz: self.xyz * scale,
            w: self.w * scale,
        }
    }

    #[inline(always)]
    pub fn rotate(self, vector: WideVec3<L>) -> WideVec3<L> {
        let twice = self.xyz.cross(vector) * 2.0;
        vector + twice * self.w + self.xyz.cross(twice)
    }

    #[inline(always)]
    pub fn axes(self) -> WideMat3<L> {
        WideMat3(self.xyz.rotated_axes(self.w, 1.0.into()))
    }
}

impl<L: Lanes> Mul for WideRot<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            xyz: other.xyz * self.w + self.xyz * other.w + self.xyz.cross(other.xyz),
            w: self.w * other.w - self.xyz.dot(other.xyz),
        }
    }
}

/// Three columns.
#[derive(Clone, Copy, Default)]
pub struct WideMat3<L: Lanes>(pub [WideVec3<L>; 3]);

impl<L: Lanes> WideMat3<L> {
    #[inline(always)]
    pub fn mul(&self, vector: WideVec3<L>) -> WideVec3<L> {
        vector.combine(&self.0)
    }
}

/// `tan(angle / 2) / angle`, from the angle's square, by its series.
#[inline(always)]
pub fn half_tangent_ratio<L: Lanes>(squared: Wide<L>) -> Wide<L> {
    // The cap keeps the powers finite.
    let squared = squared.min(100.0);
    ((squared * (17.0 / 40320.0) + 1.0 / 240.0) * squared + 1.0 / 24.0) * squared + 0.5
}

/// `atan2(y, x)`, to about 3e-7 radians.
#[inline(always)]
pub fn atan2<L: Lanes>(y: Wide<L>, x: Wide<L>) -> Wide<L> {
    // Range reduction: fold into a sixteenth of the circle, where the series is short, and unfold
    // after.
    let (across, up) = (x.abs(), y.abs());
    let (low, high) = (across.min(up), across.max(up));
    let past_middle = low.gt(high * 0.414_213_57);
    let t = past_middle.select(low - high, low) / past_middle.select(low + high, high).max(1e-30);
    // Terms are summed in pairs, so that they need not wait for each other.
    let (t2, t4) = (t * t, (t * t) * (t * t));
    let early = (t2 * (-1.0 / 3.0) + 1.0) + (t2 * (-1.0 / 7.0) + 1.0 / 5.0) * t4;
    let late = (t2 * (-1.0 / 11.0) + 1.0 / 9.0) + (t2 * (-1.0 / 15.0) + 1.0 / 13.0) * t4;
    let series = early + late * (t4 * t4);
    let angle = series * t + past_middle.select(FRAC_PI_4, 0.0);
    let angle = up.gt(across).select(-angle + FRAC_PI_2, angle);
    let angle = x.lt(0.0).select(-angle + PI, angle);
    y.lt(0.0).select(-angle, angle)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::lanes::baseline;

    fn angle_of<L: Lanes>(_: L, y: f32, x: f32) -> f32 {
        atan2::<L>(y.into(), x.into()).lane(0)
    }

    #[test]
    fn atan2_recovers_every_angle() {
        for degrees in -179..180 {
            let angle = (degrees as f32).to_radians();
            let (sine, cosine) = libm::sincosf(angle);
            assert!((angle_of(baseline(), 3.0 * sine, 3.0 * cosine) - angle).abs() < 1e-6);
        }
    }
}
