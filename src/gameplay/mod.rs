//! What most games build on top of bodies and joints: ragdolls, ropes and characters.
//!
//! They work through the components and queries that any game has, and the simulation knows nothing
//! of them. The one exception is the character, which is steered within a step through
//! `ecs/query/trajectory`.

pub mod character;
pub mod fault;
pub mod ragdoll;
pub mod rope;

/// The public part of this module.
pub mod api {
    pub use super::character::{
        CharacterController, CharacterGround, CharacterHit, CharacterInput, CharacterState,
    };
    pub use super::ragdoll::{Ragdoll, RagdollPart, SpawnedRagdoll};
    pub use super::rope::{Rope, RopeEnd, RopeWinch, SpawnedRope};
}
