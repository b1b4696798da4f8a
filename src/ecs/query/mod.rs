//! Questions about space: rays, casts, overlaps and nearest points.

/// The public part of this module.
pub mod api {}
