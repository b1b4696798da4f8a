//! Queries: ray casts, shape casts, overlaps, contacts, and collide and slide.

mod body_state;
mod collisions;
mod explain;
mod filter;
mod hits;
mod live_bodies;
mod live_constraints;
mod live_loads;
mod pairs;
mod placed;
mod points;
mod rays;
mod shapes;
mod slide;
mod spatial_query;
mod step_commands;
mod surface;
mod view;
mod wheels;

pub use body_state::BodyState;
pub use collisions::{Collisions, ContactManifold, ContactPair, ContactPoint};
pub use explain::{NoCollision, why_not_colliding};
pub use filter::SpatialQueryFilter;
pub use hits::{PointProjection, RayHitData, ShapeContact, ShapeHitData};
pub use live_bodies::LiveBodies;
pub use live_constraints::{LiveConstraint, LiveRow, RowBounds};
pub use live_loads::StepLoad;
pub use placed::PlacedCollider;
pub use shapes::ShapeCastConfig;
pub use slide::{
    MoveAndSlide, MoveAndSlideConfig, MoveAndSlideOutput, Mover, Peer, Peers, Plane, Slide,
    WALL_SINE, nearest,
};
pub use spatial_query::SpatialQuery;
pub use step_commands::{ControllerContact, StepCommands};
pub use surface::ContactSurface;
pub use view::{Viewpoint, WorldView};
