//! Vectors, rotations and tensors, eight at a time.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use super::lanes::{Lanes, Mask, Wide};
use super::{Rot, Vec3};

#[derive(Clone, Copy, Default)]
pub struct WideVec3<L: Lanes> {
    pub x: Wide<L>,
    pub y: Wide<L>,
    pub z: Wide<L>,
}

impl<L: Lanes> WideVec3<L> {
    #[inline(always)]
    pub fn new(x: Wide<L>, y: Wide<L>, z: Wide<L>) -> Self {
        Self { x, y, z }
    }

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
    pub fn dot(self, other: Self) -> Wide<L> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn length(self) -> Wide<L> {
        self.dot(self).sqrt()
    }

    /// Component by component.
    #[inline(always)]
    pub fn scale(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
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

impl<L: Lanes> Add for WideVec3<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<L: Lanes> Sub for WideVec3<L> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<L: Lanes> Neg for WideVec3<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<L: Lanes, T: Into<Wide<L>>> Mul<T> for WideVec3<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        let factor = factor.into();
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<L: Lanes> AddAssign for WideVec3<L> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<L: Lanes> SubAssign for WideVec3<L> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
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
        let (WideVec3 { x, y, z }, w) = (self.xyz, self.w);
        let (x2, y2, z2, one) = (x + x, y + y, z + z, Wide::splat(1.0));
        WideMat3([
            WideVec3::new(one - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
            WideVec3::new(x * y2 - w * z2, one - (x * x2 + z * z2), y * z2 + w * x2),
            WideVec3::new(x * z2 + w * y2, y * z2 - w * x2, one - (x * x2 + y * y2)),
        ])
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
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }
}

/// A symmetric matrix.
#[derive(Clone, Copy, Default)]
pub struct WideTensor<L: Lanes> {
    pub diagonal: WideVec3<L>,
    pub xy: Wide<L>,
    pub xz: Wide<L>,
    pub yz: Wide<L>,
}

impl<L: Lanes> Add for WideTensor<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            diagonal: self.diagonal + other.diagonal,
            xy: self.xy + other.xy,
            xz: self.xz + other.xz,
            yz: self.yz + other.yz,
        }
    }
}

impl<L: Lanes> WideTensor<L> {
    /// The tensor with these principal axes and values.
    #[inline(always)]
    pub fn from_principal(WideMat3([a, b, c]): WideMat3<L>, values: WideVec3<L>) -> Self {
        let x = WideVec3::new(a.x, b.x, c.x);
        let y = WideVec3::new(a.y, b.y, c.y);
        let z = WideVec3::new(a.z, b.z, c.z);
        let (scaled_x, scaled_y) = (x.scale(values), y.scale(values));
        Self {
            diagonal: WideVec3::new(scaled_x.dot(x), scaled_y.dot(y), z.scale(values).dot(z)),
            xy: scaled_x.dot(y),
            xz: scaled_x.dot(z),
            yz: scaled_y.dot(z),
        }
    }

    #[inline(always)]
    pub fn mul(&self, v: WideVec3<L>) -> WideVec3<L> {
        WideVec3::new(
            self.diagonal.x * v.x + self.xy * v.y + self.xz * v.z,
            self.xy * v.x + self.diagonal.y * v.y + self.yz * v.z,
            self.xz * v.x + self.yz * v.y + self.diagonal.z * v.z,
        )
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
