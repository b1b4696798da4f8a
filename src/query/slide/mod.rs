//! Collide and slide.

mod config;
mod move_and_slide;
mod mover;
mod planes;
mod sliding;

pub use config::MoveAndSlideConfig;
pub use move_and_slide::{MoveAndSlide, MoveAndSlideOutput};
pub use mover::{Mover, PLUMB, Peer, Peers, SurfaceGrip};
pub use planes::{Plane, nearest};
pub use sliding::Slide;
