//! The queries that a game makes of one collider: rays, shape casts, nearest points and overlaps.

mod depenetration;
mod face_cast;
mod near_mesh;
mod obstacle;
mod placed;
mod ray_cast;
mod shape_cast;

pub use depenetration::Overlap;
pub use near_mesh::NearMesh;
pub use obstacle::Obstacle;
#[cfg(test)]
pub use ray_cast::cast_ray;
pub use shape_cast::{Cast, CastHit};
