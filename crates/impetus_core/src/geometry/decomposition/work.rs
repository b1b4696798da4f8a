//! Bounds the work by counting it, since a clock would make the result differ from run to run.

use std::cell::Cell;

/// Each stage's allowance, in units, for a mesh of under [`SMALL_MESH`] triangles. A unit is about
/// the test of one bounding box. Together they come to about a second.
pub const TIDYING: u64 = 8_000_000;
pub const PROBING: u64 = 15_000_000;
pub const CUTTING: u64 = 70_000_000;
pub const MERGING: u64 = 35_000_000;

/// The units that a test against one triangle takes.
pub const PER_TRIANGLE: usize = 3;

/// Each further so many triangles earn the allowances once more.
const SMALL_MESH: u64 = 200_000;
/// The allowances are for this many pieces, and grow in proportion beyond it.
const FEW_PIECES: u64 = 64;

pub struct Work {
    left: Cell<u64>,
    scale: u64,
}

impl Work {
    pub fn new(triangles: usize, pieces: usize) -> Self {
        Self {
            left: Cell::new(0),
            scale: triangles as u64 / SMALL_MESH + (pieces as u64).div_ceil(FEW_PIECES),
        }
    }

    pub fn begin(&self, allowance: u64) {
        self.left.set(allowance * self.scale);
    }

    pub fn spend(&self, units: usize) {
        self.left.set(self.left.get().saturating_sub(units as u64));
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }
}
