//! Components that cast a ray or a shape after each step, and keep the hits.
//!
//! They have no system in any schedule. Whatever changes the state that is shown calls [`update_casters`].

mod caster;
mod ray;
mod shape;
mod update;

#[cfg(feature = "gizmos")]
pub use caster::Caster;
pub use ray::{RayCaster, RayHits};
pub use shape::{ShapeCaster, ShapeHits};
pub use update::update_casters;
