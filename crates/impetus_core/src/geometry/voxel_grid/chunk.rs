//! A cube of 8 cells each way, and its filled cells merged into boxes by greedy meshing (Lysenko
//! 2012, "Meshing in a Minecraft Game").
//!
//! The first cell that is left grows along X, then Z, then Y, for as long as all that it covers is
//! filled and in no box yet.

use glam::IVec3;
use serde::{Deserialize, Serialize};

use super::region::Region;

/// Which cells of a chunk are filled: a word for each Y, and in it a byte for each Z.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cells([u64; 8]);

impl Cells {
    /// The cells of a region, which lies within one chunk.
    pub fn of(region: Region) -> Self {
        let (at, size) = (region.min & 7, region.size());
        let row = ((1_u64 << size.x) - 1) << at.x;
        let layer = (at.z..at.z + size.z).fold(0, |layer, z| layer | row << (8 * z));
        let mut cells = Self::default();
        cells.0[at.y as usize..(at.y + size.y) as usize].fill(layer);
        cells
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn with(self, other: Self) -> Self {
        self.merged(other, |a, b| a | b)
    }

    pub fn without(self, other: Self) -> Self {
        self.merged(other, |a, b| a & !b)
    }

    /// The cells that are filled in just one of the two.
    pub fn toggled(self, other: Self) -> Self {
        self.merged(other, |a, b| a ^ b)
    }

    fn merged(self, other: Self, merge: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|y| merge(self.0[y], other.0[y])))
    }

    /// Boxes that cover each filled cell once. `origin` is the chunk's lowest cell.
    pub fn boxes(mut self, origin: IVec3) -> impl Iterator<Item = Region> {
        let chunk = Region::chunk_at(origin);
        std::iter::from_fn(move || {
            let y = self.0.iter().position(|&layer| layer != 0)?;
            let bit = self.0[y].trailing_zeros() as i32;
            let mut found = Region::of_cell(origin + IVec3::new(bit % 8, y as i32, bit / 8));
            for axis in [0, 2, 1] {
                while found.max[axis] < chunk.max[axis]
                    && Self::of(found.beyond(axis, true)).without(self).is_empty()
                {
                    found.max[axis] += 1;
                }
            }
            self = self.without(Self::of(found));
            Some(found)
        })
    }
}

pub struct Chunk {
    /// Its lowest cell.
    pub origin: IVec3,
    pub cells: Cells,
    pub boxes: Box<[Region]>,
}
