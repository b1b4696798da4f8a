//! Scaled copies of shapes, shared between the colliders that are scaled alike.

use std::sync::{Arc, Weak};

use bevy::platform::collections::HashMap;

use crate::geometry::{ShapeError, Solid};
use crate::math::Mat3;

/// A scale this close to 1 is treated as rounding error from an exported model.
const SCALE_TOLERANCE: f32 = 1e-5;

#[derive(Default)]
pub struct StretchedSolids {
    /// Keyed by the original's address. The weak pointer to the original stops that address from being reused.
    copies: HashMap<(usize, [u32; 9]), (Weak<Solid>, Weak<Solid>)>,
    /// Keeps new copies alive until their colliders hold them.
    fresh: Vec<Arc<Solid>>,
    /// How many copies were in use at the last cleanup.
    in_use: usize,
}

impl StretchedSolids {
    pub fn get(&mut self, solid: &Arc<Solid>, stretch: Mat3) -> Result<Arc<Solid>, ShapeError> {
        if stretch.abs_diff_eq(Mat3::IDENTITY, SCALE_TOLERANCE) {
            return Ok(solid.clone());
        }
        // Adding zero turns -0.0 into 0.0, so both give the same key.
        let bits = stretch.to_cols_array().map(|it| (it + 0.0).to_bits());
        let key = (Arc::as_ptr(solid).addr(), bits);
        if let Some(copy) = self.copies.get(&key).and_then(|(_, copy)| copy.upgrade()) {
            return Ok(copy);
        }
        let copy = Arc::new(Solid::new(&solid.shape.mapped(stretch))?);
        self.copies
            .insert(key, (Arc::downgrade(solid), Arc::downgrade(&copy)));
        self.fresh.push(copy.clone());
        Ok(copy)
    }

    /// Lets go of the copies that no collider holds.
    pub fn tidy(&mut self) {
        self.fresh.clear();
        if self.copies.len() > 2 * self.in_use {
            self.copies.retain(|_, (_, copy)| copy.strong_count() > 0);
            self.in_use = self.copies.len();
        }
    }
}
