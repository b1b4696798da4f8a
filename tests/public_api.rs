//! Compiles the gameplay, level, picking and Tnua modules outside the crate, where only its public names exist.

#![allow(dead_code, unused_imports, reason = "it is enough that they compile")]

use bevy_impetus::*;

#[path = "../src/gameplay/mod.rs"]
mod gameplay;
#[cfg(feature = "gltf")]
#[path = "../src/levels/mod.rs"]
mod levels;
#[cfg(feature = "picking")]
#[path = "../src/picking.rs"]
mod picking;
#[cfg(feature = "tnua")]
#[path = "../src/tnua/mod.rs"]
mod tnua;
