//! Axis-aligned bounding boxes in the world, in double precision.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Aabb;

/// An axis-aligned box in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorldAabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl WorldAabb {
    /// Overlaps nothing, and leaves any box as it is in a union.
    pub const EMPTY: Self = Self {
        min: DVec3::INFINITY,
        max: DVec3::NEG_INFINITY,
    };

    /// The place of a box that is given relative to `base`.
    #[inline]
    pub fn at(base: DVec3, aabb: Aabb) -> Self {
        Self {
            min: base + aabb.min.as_dvec3(),
            max: base + aabb.max.as_dvec3(),
        }
    }

    /// The reverse of [`Self::at`], rounded to the nearest. Rounding keeps order, so boxes that
    /// overlap still do, relative to any one base.
    #[inline]
    pub fn relative_to(&self, base: DVec3) -> Aabb {
        Aabb {
            min: (self.min - base).as_vec3(),
            max: (self.max - base).as_vec3(),
        }
    }

    /// The same, rounded outwards, so that no distance to it is too long. It must not be empty.
    #[inline]
    pub fn enclosure_from(&self, base: DVec3) -> Aabb {
        let Aabb { min, max } = self.relative_to(base);
        let rounding = |corner: Vec3| corner.abs().min(Vec3::MAX) * f32::EPSILON;
        Aabb {
            min: min - rounding(min),
            max: max + rounding(max),
        }
    }

    #[inline]
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn size(&self) -> Vec3 {
        (self.max - self.min).as_vec3()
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

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    #[inline]
    pub fn shifted(&self, shift: DVec3) -> Self {
        Self {
            min: self.min + shift,
            max: self.max + shift,
        }
    }

    #[inline]
    pub fn grown(&self, margin: f32) -> Self {
        Self {
            min: self.min - f64::from(margin),
            max: self.max + f64::from(margin),
        }
    }
}
