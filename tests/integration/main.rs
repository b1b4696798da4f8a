//! Tests of the crate as a game uses it. They need no display or GPU.

mod bad_input;
mod bodies;
mod body_properties;
mod breaking;
mod casters;
mod clones;
#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
mod contacts;
mod control;
mod damage;
#[cfg(feature = "inspector")]
mod debugger;
mod edit_order;
mod energy;
mod events;
mod explanations;
mod far;
mod forces;
mod frames;
#[cfg(feature = "gltf")]
mod gltf_physics;
mod hierarchy;
mod history;
mod hooks;
mod integrators;
mod interpolation;
mod joint_components;
mod joint_couplings;
mod joint_drives;
mod kinematic;
mod layers;
mod locked_axes;
mod machines;
mod materials;
mod model;
#[cfg(feature = "viewer")]
mod orbit;
#[cfg(feature = "picking")]
mod picking;
mod platforms;
mod play;
mod prediction;
mod recipes;
mod recordings;
mod released;
#[cfg(feature = "ggrs")]
mod rollback;
mod rope;
mod sandbox;
mod scale;
mod scene_assets;
mod scene_errors;
mod scene_format;
mod scene_places;
mod scene_saving;
mod shapes;
mod snapshots;
mod support;
#[cfg(feature = "tnua")]
mod tnua;
mod truth;
mod vehicles;
mod waking;
mod water;
mod worlds;
