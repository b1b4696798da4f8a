//! Questions about the world: rays, casts, overlaps, contacts, and collide and slide.

mod collisions;
mod explain;
mod filter;
mod hits;
mod points;
mod rays;
mod shapes;
mod slide;
mod spatial_query;
mod trajectory;

pub use collisions::{Collisions, ContactManifold, ContactPair, ContactPoint};
pub use explain::{NoCollision, why_not_colliding};
pub use filter::SpatialQueryFilter;
pub use hits::{PointProjection, RayHitData, ShapeContact, ShapeHitData};
pub use shapes::ShapeCastConfig;
pub use slide::{
    MoveAndSlide, MoveAndSlideConfig, MoveAndSlideOutput, Mover, PLUMB, Peer, Peers, Plane, Slide,
    nearest,
};
pub use spatial_query::SpatialQuery;
pub use trajectory::Trajectory;
