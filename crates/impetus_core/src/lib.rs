//! The maths, geometry and simulation of `bevy_impetus`. It knows no entities, app or assets.
//!
//! A game depends on `bevy_impetus`, which exports what it needs of this crate. The rest of these
//! names may change with any release. To read the engine, start at [`simulation`].
//! `examples/falling_ball.rs` steps a world with this crate alone.

#![allow(missing_docs, reason = "it is public only for `bevy_impetus`")]
#![allow(
    rustdoc::private_intra_doc_links,
    reason = "its docs are for those who read its source"
)]

#[cfg(test)]
#[path = "../../../tests/common/mod.rs"]
mod common;
pub mod geometry;
pub mod math;
pub mod simulation;
