//! Shapes and the questions that can be asked of them. Nothing here knows of bodies.
//!
//! A query on two shapes works in the frame of the first, and is handed the second's pose in it.
//! [`distance`] finds the axis along which two shapes are nearest or overlap least, [`contact`]
//! clips their faces along that axis into a manifold, and [`impact`] follows it through time.

mod bvh;
mod collider_shape;
mod composite;
mod contact;
mod distance;
mod error;
mod hull;
mod mass;
mod mesh;
mod pair;
mod predicates;
mod query;
mod ray;
mod scale;
mod shapes;
mod solid;
mod sweep;
#[cfg(test)]
mod tests;
mod time_of_impact;

pub use collider_shape::ColliderShape;
use composite::CompositeShape;
pub use contact::{
    ContactFeatures, Manifold, ManifoldPoint, Margins, NarrowPhaseMethod, collide, contact_face,
};
pub use distance::{PairCache, Proximity};
pub use error::{MAX_NESTING, ShapeError};
pub use hull::Hull;
pub use mass::MassProperties;
pub use mesh::TriangleMesh;
pub use query::{Cast, CastHit, Obstacle, Overlap, RayHit};
pub use shapes::{Convex, Roundness};
pub use solid::{Piece, Solid};
pub use sweep::Sweep;
pub use time_of_impact::time_of_impact;
