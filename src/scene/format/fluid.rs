//! A fluid and its waves, as written.

use glam::Vec3;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fluid {
    pub density: Option<f32>,
    pub drag: Option<f32>,
    pub surface_damping: Option<f32>,
    pub viscosity: Option<f32>,
    pub current: Option<Vec3>,
    pub waves: Option<Vec<Wave>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wave {
    pub amplitude: f32,
    pub wavelength: f32,
    pub direction: Vec3,
    pub phase_degrees: Option<f32>,
}
