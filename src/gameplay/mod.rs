//! What most games build on top of bodies and joints: ragdolls, ropes and characters.
//!
//! They use the crate's public API alone, and the simulation knows nothing of them. `tests/public_api.rs`
//! compiles them as another crate would.

pub mod character;
mod own_world;
pub mod ragdoll;
pub mod rope;
#[cfg(feature = "gltf")]
pub mod skinned;
pub mod vehicle;
pub mod water;

pub use character::{
    CharacterController, CharacterGround, CharacterHit, CharacterInput, CharacterState,
};
pub use ragdoll::{Ragdoll, RagdollPart, SpawnedRagdoll};
pub use rope::{Rope, RopeEnd, RopeWinch, SpawnedRope};
pub use vehicle::{
    Differential, Vehicle, VehicleInput, VehicleState, Wheel, WheelGround, WheelState, WheelVisual,
};
pub use water::{
    Fluid, FluidClock, FluidDiagnostics, FluidSample, FluidSurface, Fluids, Immersion, Wave,
};
