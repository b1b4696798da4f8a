//! A rope of capsules and ball joints.

mod assembly;
mod definition;
mod layout;
mod place;
mod rewind;
mod spawned;
mod winch;

pub use assembly::Posture;
pub use definition::{LENGTH, MASS, Rope, RopeEnd, SEGMENTS};
pub use place::Knot;
pub use spawned::{RopePart, Segment, SpawnedRope};
pub use winch::{RopeWinch, WINCH_LENGTH, WINCH_SPEED, WinchPlugin};
