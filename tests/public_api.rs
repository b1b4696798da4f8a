//! Compiles the gameplay and level modules outside the crate, where only its public names exist.

#![allow(dead_code, unused_imports, reason = "it is enough that they compile")]

use bevy_impetus::*;

#[path = "../src/gameplay/mod.rs"]
mod gameplay;
#[cfg(feature = "gltf")]
#[path = "../src/levels/mod.rs"]
mod levels;
