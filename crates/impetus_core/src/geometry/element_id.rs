//! The name of a triangle or a box in its mesh.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

/// A triangle by its index, or a box of voxels by its cells. A box keeps its id for as long as no
/// edit changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ElementId(NonZeroU64);

impl ElementId {
    /// The mark of a box, above its 63 bits.
    const BOX: NonZeroU64 = NonZeroU64::new(1 << 63).unwrap();
    /// The mark of a triangle, above its index.
    const TRIANGLE: NonZeroU64 = NonZeroU64::new(1 << 32).unwrap();

    #[inline]
    pub fn of_triangle(index: u32) -> Self {
        Self(Self::TRIANGLE | u64::from(index))
    }

    #[inline]
    pub(super) fn of_box(bits: u64) -> Self {
        Self(Self::BOX | bits)
    }

    #[inline]
    pub fn is_triangle(self) -> bool {
        self.0 < Self::BOX
    }

    /// Of a triangle.
    #[inline]
    pub fn index(self) -> u32 {
        self.0.get() as u32
    }

    /// Of a box.
    #[inline]
    pub(super) fn bits(self) -> u64 {
        self.0.get()
    }
}
