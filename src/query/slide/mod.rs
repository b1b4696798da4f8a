//! Collide and slide (Fauerby 2003, "Improved Collision detection and Response").
//!
//! A shape is swept along its motion `d`. Each surface that it hits adds a plane. The next sweep uses the motion
//! closest to the desired motion `w` that all the planes allow:
//!
//! ```text
//! minimise |d - w|²   subject to   nᵢ · d ≥ leastᵢ
//! ```
//!
//! For one plane that is the familiar `d = w - (n · w) n`. [`planes`] solves it exactly for any number.

mod config;
mod move_and_slide;
mod mover;
mod planes;
mod sliding;

pub use config::MoveAndSlideConfig;
pub use move_and_slide::{MoveAndSlide, MoveAndSlideOutput};
pub use mover::{Mover, Peer, Peers, WALL_SINE};
pub use planes::{Plane, nearest};
pub use sliding::Slide;
