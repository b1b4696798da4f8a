//! A vehicle and its wheels, as written.

use glam::{Vec2, Vec3};
use serde::Deserialize;

use crate::Differential;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vehicle {
    pub wheels: Vec<Wheel>,
    pub torque_curve: Option<Vec<(f32, f32)>>,
    pub gear_ratios: Option<Vec<f32>>,
    pub shift_time: Option<f32>,
    pub differential: Option<Differential>,
    pub max_steer_degrees: Option<f32>,
    pub anti_lock: Option<bool>,
    pub traction_control: Option<bool>,
    pub throttle: Option<f32>,
    pub brake: Option<f32>,
    pub handbrake: Option<f32>,
    pub steer: Option<f32>,
    pub steer_degrees: Option<f32>,
    pub gear: Option<i32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wheel {
    pub position: Vec3,
    pub radius: f32,
    pub width: Option<f32>,
    pub steers: Option<bool>,
    pub driven: Option<bool>,
    pub handbrake: Option<bool>,
    pub travel: Option<f32>,
    pub stiffness: Option<f32>,
    pub damping: Option<f32>,
    pub anti_roll: Option<f32>,
    pub brake_torque: Option<f32>,
    pub inertia: Option<f32>,
    pub grip: Option<Vec2>,
    pub slip_stiffness: Option<f32>,
    pub rolling_resistance: Option<f32>,
}
