//! How a shape is moved.

use bevy::prelude::*;

/// How [`MoveAndSlide`](crate::MoveAndSlide) moves a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoveAndSlideConfig {
    /// The gap that it keeps from everything, in metres; 1 cm by default. It lets the shape pass over seams.
    pub skin_width: f32,
    /// The up direction, and the steepest walkable slope in radians. The shape keeps its horizontal speed on gentler
    /// slopes, and steeper ones stop it like walls. By default, all surfaces are treated alike.
    pub walking: Option<(Dir3, f32)>,
    /// The entity whose collider is being moved. If set, the move ignores that collider, uses its collision layers,
    /// and calls contact hooks.
    pub collider: Option<Entity>,
}

impl Default for MoveAndSlideConfig {
    fn default() -> Self {
        Self {
            skin_width: 0.01,
            walking: None,
            collider: None,
        }
    }
}

impl MoveAndSlideConfig {
    /// Replaces [`skin_width`](Self::skin_width).
    pub const fn with_skin_width(mut self, width: f32) -> Self {
        self.skin_width = width;
        self
    }

    /// Sets [`walking`](Self::walking).
    pub const fn with_walking(mut self, up: Dir3, max_slope: f32) -> Self {
        self.walking = Some((up, max_slope));
        self
    }

    /// Sets [`collider`](Self::collider).
    pub const fn with_collider(mut self, entity: Entity) -> Self {
        self.collider = Some(entity);
        self
    }
}
