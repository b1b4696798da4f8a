//! Shapes and the questions that can be asked of them. Nothing here knows of bodies.
//!
//! A query on two shapes works in the frame of the first, and is handed the second's pose in it.
//! [`distance`] finds the axis along which two shapes are nearest or overlap least, [`contact`]
//! clips their faces along that axis into a manifold, and [`impact`] follows it through time.

mod bvh;
mod cast;
mod contact;
mod convex;
mod distance;
mod grid;
mod hull;
mod impact;
mod mass;
mod mesh;
mod obstacle;
mod overlap;
mod pair;
mod ray;
mod scale;
mod shape;
mod sweep;
#[cfg(test)]
mod tests;
mod triangle;

pub use cast::{Cast, CastHit};
pub use contact::contact_face;
pub use contact::{ContactFeatures, Manifold, ManifoldPoint, Margins, NarrowPhaseMethod, collide};
pub use convex::Convex;
pub use distance::{PairCache, Proximity};
pub use hull::Hull;
pub use impact::time_of_impact;
pub use mass::MassProperties;
pub use mesh::TriangleMesh;
pub use obstacle::Obstacle;
pub use overlap::Overlap;
pub use ray::RayHit;
#[cfg(test)]
use ray::cast_ray;
pub use shape::{ColliderShape, MAX_NESTING, Piece, ShapeError, Solid};
pub use sweep::Sweep;
