//! What release 0.2 added to snapshots, recordings and scene files.

#[cfg(feature = "gltf")]
mod figures;
mod programs;
mod recordings;
mod scenes;
mod snapshots;
