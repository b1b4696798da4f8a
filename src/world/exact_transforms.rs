//! What the interpolated `Transform`s held before, so that it can be put back.

use std::mem::take;

use bevy::prelude::*;

/// A list with gaps. A walk over Bevy's tables gives each row a slot, so that threads can fill and empty them.
#[derive(Default)]
pub struct ExactTransforms {
    /// Those past `used` are empty, and kept for their memory.
    slots: Vec<ExactTransform>,
    used: usize,
    filled: usize,
}

#[derive(Clone, Copy)]
pub struct ExactTransform {
    pub entity: Entity,
    pub translation: Vec3,
    pub rotation: Quat,
    /// If not, only `entity` means anything.
    pub is_filled: bool,
}

impl ExactTransform {
    const EMPTY: Self = Self {
        entity: Entity::PLACEHOLDER,
        translation: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        is_filled: false,
    };
}

impl ExactTransforms {
    pub fn is_empty(&self) -> bool {
        self.filled == 0
    }

    /// Lends so many empty slots to `fill`, which tells how many it filled.
    pub fn extend(&mut self, count: usize, fill: impl FnOnce(&mut [ExactTransform]) -> usize) {
        let end = self.used + count;
        if self.slots.len() < end {
            self.slots.resize(end, ExactTransform::EMPTY);
        }
        if let filled @ 1.. = fill(&mut self.slots[self.used..end]) {
            (self.used, self.filled) = (end, self.filled + filled);
        }
    }

    /// Takes all the slots out of use, and tells how many are filled. The caller must empty each.
    pub fn drain(&mut self) -> (&mut [ExactTransform], usize) {
        (
            &mut self.slots[..take(&mut self.used)],
            take(&mut self.filled),
        )
    }
}
