//! Axis-aligned bounding boxes.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    /// Overlaps nothing, and leaves any box as it is in a union.
    pub const EMPTY: Self = Self {
        min: Vec3::INFINITY,
        max: Vec3::NEG_INFINITY,
    };

    #[inline]
    pub fn from_center(center: Vec3, half_size: Vec3) -> Self {
        Self {
            min: center - half_size,
            max: center + half_size,
        }
    }

    #[inline]
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let boxes = points.into_iter().map(|min| Self { min, max: min });
        boxes.fold(Self::EMPTY, |all, point| all.union(&point))
    }

    #[inline]
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    pub fn corners(&self) -> [Vec3; 8] {
        let is_high = |corner: usize| glam::BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
        std::array::from_fn(|corner| Vec3::select(is_high(corner), self.max, self.min))
    }

    /// Boxes that only touch overlap too.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn contains(&self, inner: &Self) -> bool {
        (self.min.cmple(inner.min) & inner.max.cmple(self.max)).all()
    }

    /// Zero for a point inside.
    #[inline]
    pub fn distance_squared(&self, point: Vec3) -> f32 {
        point.max(self.min).min(self.max).distance_squared(point)
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    #[inline]
    pub fn grown(&self, margin: f32) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// All that the box covers as it moves by `shift`.
    #[inline]
    pub fn swept(&self, shift: Vec3) -> Self {
        Self {
            min: self.min + shift.min(Vec3::ZERO),
            max: self.max + shift.max(Vec3::ZERO),
        }
    }
}
