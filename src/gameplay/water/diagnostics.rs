//! [`FluidDiagnostics`], which says how much work the fluids took.

use bevy::prelude::*;

/// A resource that counts the work of [`Fluid`](super::Fluid)s, over all worlds, in the last step that had any fluid.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FluidDiagnostics {
    /// How many times a shape was clipped to a fluid. A dense body takes one, and a light one several.
    pub clips: usize,
    /// How many times a row of a contact or a joint was solved, to foresee how light bodies would move.
    pub row_solves: usize,
}
