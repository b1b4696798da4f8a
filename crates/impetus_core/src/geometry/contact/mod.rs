//! Contact manifolds: up to four points that stand for the whole area in which two shapes touch.
//!
//! The method is that of Gregorius 2015, "Robust Contact Creation for Physics Simulations":
//!
//! - [`search`] finds the contact normal.
//! - [`patch`] picks the reference and incident faces, and [`clip`] clips one to the other.
//! - [`manifold`] reduces the result to four points, each with a [`feature_id`].

mod capsule_triangle;
mod clip;
mod clip_disc;
mod clip_small;
mod collide;
mod feature_id;
mod manifold;
mod neighbours;
mod parallel_edges;
mod patch;
mod search;
mod support_feature;

pub use collide::{NarrowPhaseMethod, collide};
pub use feature_id::ContactFeatures;
pub use manifold::{Manifold, ManifoldPoint};
pub use search::Margins;
pub use support_feature::contact_face;
