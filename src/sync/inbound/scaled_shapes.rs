//! Scaled copies of shapes, shared between the colliders that are scaled alike.

use std::sync::{Arc, Weak};

use bevy::platform::collections::HashMap;

use crate::geometry::{ShapeError, Solid};
use crate::math::Mat3;

/// A scale this close to 1 is taken for the rounding of an exported model.
const SCALE_TOLERANCE: f32 = 1e-5;

#[derive(Default)]
pub struct StretchedSolids {
    /// By the original's address, which the weak pointer to it keeps from being used again.
    copies: HashMap<(usize, [u32; 9]), (Weak<Solid>, Weak<Solid>)>,
    /// Keeps new copies alive until their colliders hold them.
    fresh: Vec<Arc<Solid>>,
    /// How many copies were in use when the others were last forgotten.
    in_use: usize,
}

impl StretchedSolids {
    pub fn get(&mut self, solid: &Arc<Solid>, stretch: Mat3) -> Result<Arc<Solid>, ShapeError> {
        if stretch.abs_diff_eq(Mat3::IDENTITY, SCALE_TOLERANCE) {
            return Ok(solid.clone());
        }
        // Adding zero makes one key of both signs of zero.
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
