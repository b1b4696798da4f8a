//! Vectors and symmetric tensors of any kind of number. With SIMD numbers, each lane holds one of its own.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

pub trait Number:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
}

impl<T> Number for T where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Neg<Output = T>
{
}

#[derive(Clone, Copy, Default)]
pub struct Triple<T> {
    pub x: T,
    pub y: T,
    pub z: T,
}

impl<T: Number> Triple<T> {
    #[inline(always)]
    pub fn new(x: T, y: T, z: T) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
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

    /// Component by component.
    #[inline(always)]
    pub fn scale(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
    }

    /// Turns a matrix's rows into its columns.
    #[inline(always)]
    pub fn transpose([a, b, c]: [Self; 3]) -> [Self; 3] {
        [
            Self::new(a.x, b.x, c.x),
            Self::new(a.y, b.y, c.y),
            Self::new(a.z, b.z, c.z),
        ]
    }

    /// The dot product with each of three vectors.
    #[inline(always)]
    pub fn along(self, axes: &[Self; 3]) -> Self {
        Self::new(self.dot(axes[0]), self.dot(axes[1]), self.dot(axes[2]))
    }

    /// The sum of three vectors, each times one component.
    #[inline(always)]
    pub fn combine(self, axes: &[Self; 3]) -> Self {
        axes[0] * self.x + axes[1] * self.y + axes[2] * self.z
    }

    /// The rotated axes of the unit quaternion whose vector part this is.
    #[inline(always)]
    pub fn rotated_axes(self, w: T, one: T) -> [Self; 3] {
        let Self { x, y, z } = self;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        [
            Self::new(one - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
            Self::new(x * y2 - w * z2, one - (x * x2 + z * z2), y * z2 + w * x2),
            Self::new(x * z2 + w * y2, y * z2 - w * x2, one - (x * x2 + y * y2)),
        ]
    }
}

impl<T: Number> Add for Triple<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<T: Number> Sub for Triple<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<T: Number> Neg for Triple<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<T: Number, Factor: Into<T>> Mul<Factor> for Triple<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Factor) -> Self {
        let factor = factor.into();
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<T: Number> AddAssign for Triple<T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Number> SubAssign for Triple<T> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// A symmetric matrix.
#[derive(Clone, Copy, Default)]
pub struct Tensor<T> {
    pub diagonal: Triple<T>,
    pub xy: T,
    pub xz: T,
    pub yz: T,
}

impl<T: Number> Add for Tensor<T> {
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

impl<T: Number> Tensor<T> {
    /// The tensor with these principal axes and values.
    #[inline(always)]
    pub fn from_principal(axes: [Triple<T>; 3], values: Triple<T>) -> Self {
        let [x, y, z] = Triple::transpose(axes);
        let (scaled_x, scaled_y) = (x.scale(values), y.scale(values));
        Self {
            diagonal: Triple::new(scaled_x.dot(x), scaled_y.dot(y), z.scale(values).dot(z)),
            xy: scaled_x.dot(y),
            xz: scaled_x.dot(z),
            yz: scaled_y.dot(z),
        }
    }

    /// `a bᵀ`, for two parallel vectors.
    #[inline(always)]
    pub fn outer(a: Triple<T>, b: Triple<T>) -> Self {
        Self {
            diagonal: a.scale(b),
            xy: a.x * b.y,
            xz: a.x * b.z,
            yz: a.y * b.z,
        }
    }

    #[inline(always)]
    pub fn rows(&self) -> [Triple<T>; 3] {
        [
            Triple::new(self.diagonal.x, self.xy, self.xz),
            Triple::new(self.xy, self.diagonal.y, self.yz),
            Triple::new(self.xz, self.yz, self.diagonal.z),
        ]
    }

    #[inline(always)]
    pub fn mul(&self, vector: Triple<T>) -> Triple<T> {
        vector.combine(&self.rows())
    }
}
