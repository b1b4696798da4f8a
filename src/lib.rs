//! 3D rigid-body physics for Bevy.

mod geometry;
mod math;
mod simulation;
