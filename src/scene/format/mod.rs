//! A scene file's contents, as written and not yet checked.

mod body;
#[cfg(feature = "gltf")]
mod figure;
mod fluid;
mod joint;
pub mod vehicle;

pub use body::*;
#[cfg(feature = "gltf")]
pub use figure::*;
pub use fluid::*;
use glam::{DVec3, Vec3};
pub use joint::*;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::Integrator;

/// The newest version of the format that can be read.
pub const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    #[serde(deserialize_with = "bare_or_some")]
    pub version: u32,
    #[serde(deserialize_with = "bare_or_some")]
    pub gravity: Vec3,
    #[serde(deserialize_with = "bare_or_some")]
    pub steps_per_second: f32,
    #[serde(deserialize_with = "bare_or_some")]
    pub sleeping: bool,
    #[serde(deserialize_with = "bare_or_some")]
    pub integrator: Integrator,
    #[serde(deserialize_with = "bare_or_some")]
    pub bodies: Vec<Body>,
    #[serde(deserialize_with = "bare_or_some")]
    pub ragdolls: Vec<Ragdoll>,
    #[serde(deserialize_with = "bare_or_some")]
    pub skinned_ragdolls: Vec<Figure>,
    #[serde(deserialize_with = "bare_or_some")]
    pub joints: Vec<Joint>,
    #[serde(deserialize_with = "bare_or_some")]
    pub ropes: Vec<Rope>,
}

#[cfg(not(feature = "gltf"))]
type Figure = serde::de::IgnoredAny;

fn bare_or_some<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from)?.ok_or_else(|| Error::custom("give a value, or leave the field out"))
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            version: VERSION,
            gravity: Vec3::new(0.0, -9.81, 0.0),
            steps_per_second: 60.0,
            sleeping: true,
            integrator: Integrator::default(),
            bodies: Vec::new(),
            ragdolls: Vec::new(),
            skinned_ragdolls: Vec::new(),
            joints: Vec::new(),
            ropes: Vec::new(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ragdoll {
    pub name: Option<String>,
    pub height: Option<f32>,
    pub mass: Option<f32>,
    pub position: Option<DVec3>,
    pub rotation: Option<Rotation>,
    pub linear_velocity: Option<Vec3>,
    pub nested: Option<bool>,
    #[serde(alias = "colour")]
    pub color: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rope {
    pub name: Option<String>,
    pub a: Option<String>,
    pub b: Option<String>,
    pub anchor_a: DVec3,
    pub anchor_b: DVec3,
    pub length: Option<f32>,
    pub mass: Option<f32>,
    pub segments: Option<u32>,
    pub radius: Option<f32>,
    pub friction: Option<f32>,
    pub sag: Option<Vec3>,
    pub loose: Option<bool>,
    pub posture: Option<Posture>,
    pub winch: Option<Winch>,
    #[serde(alias = "colour")]
    pub color: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Posture {
    pub lead: f32,
    pub points: Vec<DVec3>,
    pub velocities: Option<Vec<Vec3>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Winch {
    pub length: f32,
    pub speed: f32,
}
