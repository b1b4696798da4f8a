//! Feature ids: the vertex, edge or face of each shape that makes a contact point. They identify
//! the point from step to step, for warm starting (Catto 2006, "Fast and Simple Physics using
//! Sequential Impulses").

use std::fmt;

use crate::geometry::posed_shapes::Which;

/// A feature of one shape: its kind in the top two bits, and its number in the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FeatureId(u16);

impl FeatureId {
    /// The closest point, wherever that is. It is the only feature of a sphere.
    pub const NEAREST: Self = Self(0);
    const INDEX_BITS: u32 = 14;

    #[inline]
    pub const fn vertex(index: u32) -> Self {
        Self::new(1, index)
    }

    #[inline]
    pub const fn edge(index: u32) -> Self {
        Self::new(2, index)
    }

    #[inline]
    pub const fn face(index: u32) -> Self {
        Self::new(3, index)
    }

    #[inline]
    const fn new(kind: u32, index: u32) -> Self {
        Self(((kind << Self::INDEX_BITS) | (index % (1 << Self::INDEX_BITS))) as u16)
    }

    /// The id of the point where this feature of the first shape meets one of the second.
    #[inline]
    pub fn paired_with(self, on_b: Self) -> u32 {
        u32::from(self.0) << 16 | u32::from(on_b.0)
    }

    /// One shape's half of such an id.
    #[inline]
    pub fn of(side: Which, id: u32) -> Self {
        match side {
            Which::A => Self((id >> 16) as u16),
            Which::B => Self(id as u16),
        }
    }
}

impl fmt::Display for FeatureId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let index = self.0 % (1 << Self::INDEX_BITS);
        match self.0 >> Self::INDEX_BITS {
            0 => write!(f, "nearest point"),
            1 => write!(f, "vertex {index}"),
            2 => write!(f, "edge {index}"),
            _ => write!(f, "face {index}"),
        }
    }
}

/// Shows a [`ManifoldPoint`](super::ManifoldPoint)'s `feature` in words, first shape first:
/// "face 3 / vertex 5".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContactFeatures(pub u32);

impl fmt::Display for ContactFeatures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} / {}",
            FeatureId::of(Which::A, self.0),
            FeatureId::of(Which::B, self.0)
        )
    }
}
