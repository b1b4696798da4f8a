//! A skinned ragdoll, as written.

use glam::{DVec3, Vec3};
use serde::Deserialize;

use super::body::{Rotation, Shape};
use crate::{BoneMode, BoneRole};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figure {
    pub name: Option<String>,
    pub file: String,
    pub animation: Option<String>,
    pub time: Option<f32>,
    pub position: Option<DVec3>,
    pub rotation: Option<Rotation>,
    pub scale: Option<Vec3>,
    pub linear_velocity: Option<Vec3>,
    pub mode: Option<BoneMode>,
    pub blend_time: Option<f32>,
    pub strength: Option<f32>,
    pub hold: Option<f32>,
    pub mass: Option<f32>,
    pub friction: Option<f32>,
    pub layers: Option<Vec<u32>>,
    pub collides_with: Option<Vec<u32>>,
    pub bones: Option<Vec<Bone>>,
    pub posture: Option<Vec<BoneMotion>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bone {
    pub name: String,
    pub mode: Option<BoneMode>,
    pub strength: Option<f32>,
    pub mass: Option<f32>,
    pub shape: Option<Shape>,
    pub limits: Option<BoneLimits>,
    pub role: Option<BoneRole>,
}

/// In degrees.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum BoneLimits {
    Hinge { axis: Vec3, min: f32, max: f32 },
    Ball { swing: f32, twist: f32 },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoneMotion {
    pub bone: String,
    pub position: Option<DVec3>,
    pub rotation: Option<Rotation>,
    pub linear_velocity: Option<Vec3>,
    pub angular_velocity: Option<Vec3>,
}
