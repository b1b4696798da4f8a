//! The same tests again, with their scenes a hundred thousand kilometres from the world's zero.

#![expect(
    clippy::duplicate_mod,
    reason = "each module is built on another rig here"
)]

use super::*;

type Rig = RigAt<true>;

#[path = "casts.rs"]
mod casts;
#[path = "impacts.rs"]
mod impacts;
#[path = "joints.rs"]
mod joints;
#[path = "laws.rs"]
mod laws;
#[path = "loads.rs"]
mod loads;
#[path = "machines.rs"]
mod machines;
#[path = "things.rs"]
mod things;
