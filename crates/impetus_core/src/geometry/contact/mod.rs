//! Contact manifolds: the few points that stand for the whole patch where two shapes meet.

mod clip;
mod collide;
mod face;
mod feature;
mod manifold;
mod neighbours;
mod patch;
mod rim;
mod search;
mod sides;

pub use collide::{NarrowPhaseMethod, collide};
pub use face::contact_face;
pub use feature::ContactFeatures;
pub use manifold::{Manifold, ManifoldPoint};
pub use search::Margins;
