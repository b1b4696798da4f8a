//! Has `cargo test` compile the manual's snippets, each page under the feature that it needs.
//! `tests/manual.rs` fails if a page with Rust in it is missing here.

#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(feature = "gltf")]
#[doc = include_str!("../docs/blender.md")]
mod blender {}

#[cfg(feature = "picking")]
#[doc = include_str!("../docs/casters.md")]
mod casters {}

#[cfg(feature = "viewer")]
#[doc = include_str!("../docs/character.md")]
mod character {}

#[doc = include_str!("../docs/collisions.md")]
mod collisions {}

#[cfg(feature = "inspector")]
#[doc = include_str!("../docs/debugger.md")]
mod debugger {}

#[doc = include_str!("../docs/guide.md")]
mod guide {}

#[doc = include_str!("../docs/vehicles.md")]
mod vehicles {}

#[doc = include_str!("../docs/history.md")]
mod history {}

#[doc = include_str!("../docs/integrators.md")]
mod integrators {}

#[doc = include_str!("../docs/joints.md")]
mod joints {}

#[cfg(feature = "gltf")]
#[doc = include_str!("../docs/levels.md")]
mod levels {}

#[doc = include_str!("../docs/large-worlds.md")]
mod large_worlds {}

#[doc = include_str!("../docs/migrating.md")]
mod migrating {}

#[cfg(feature = "ggrs")]
#[doc = include_str!("../docs/multiplayer.md")]
mod multiplayer {}

#[cfg(feature = "gizmos")]
#[doc = include_str!("../docs/prediction.md")]
mod prediction {}

#[doc = include_str!("../docs/queries.md")]
mod queries {}

#[doc = include_str!("../docs/recordings.md")]
mod recordings {}

#[doc = include_str!("../docs/rollback.md")]
mod rollback {}

#[cfg(feature = "viewer")]
#[cfg(feature = "gltf")]
#[doc = include_str!("../docs/ragdolls.md")]
mod ragdolls {}

#[doc = include_str!("../docs/rope.md")]
mod rope {}

#[doc = include_str!("../docs/scene-format.md")]
mod scene_format {}

#[doc = include_str!("../docs/recipes.md")]
mod recipes {}

#[doc = include_str!("../docs/several-worlds.md")]
mod several_worlds {}

#[doc = include_str!("../docs/shapes.md")]
mod shapes {}

#[cfg(feature = "tnua")]
#[doc = include_str!("../docs/tnua.md")]
mod tnua {}

#[doc = include_str!("../docs/transforms.md")]
mod transforms {}

#[doc = include_str!("../docs/water.md")]
mod water {}

#[cfg(feature = "dx12")]
#[doc = include_str!("../docs/windows.md")]
mod windows {}
