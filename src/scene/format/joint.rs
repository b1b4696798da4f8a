//! A joint and what drives it, as written.

use glam::Vec3;
use serde::Deserialize;

use super::Rotation;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(
    clippy::large_enum_variant,
    reason = "it lives only until it is checked"
)]
pub enum Joint {
    Distance {
        a: String,
        b: String,
        anchor_a: Vec3,
        anchor_b: Vec3,
        limits: Option<(f32, f32)>,
        motor: Option<LinearMotor>,
        spring: Option<LinearSpring>,
        collide: Option<bool>,
        break_force: Option<f32>,
        break_torque: Option<f32>,
    },
    Spherical {
        a: String,
        b: String,
        anchor: Option<Vec3>,
        frame_a: Option<Frame>,
        frame_b: Option<Frame>,
        axis: Option<Vec3>,
        swing_degrees: Option<f32>,
        cone_friction: Option<f32>,
        twist_degrees: Option<(f32, f32)>,
        friction_torque: Option<f32>,
        twist: Option<Turn>,
        swing_y: Option<Turn>,
        swing_z: Option<Turn>,
        spring: Option<Spring>,
        collide: Option<bool>,
        break_force: Option<f32>,
        break_torque: Option<f32>,
    },
    Revolute {
        a: String,
        b: String,
        anchor: Option<Vec3>,
        frame_a: Option<Frame>,
        frame_b: Option<Frame>,
        axis: Vec3,
        limits_degrees: Option<(f32, f32)>,
        motor: Option<AngularMotor>,
        spring: Option<AngularSpring>,
        collide: Option<bool>,
        break_force: Option<f32>,
        break_torque: Option<f32>,
    },
    Prismatic {
        a: String,
        b: String,
        anchor: Option<Vec3>,
        frame_a: Option<Frame>,
        frame_b: Option<Frame>,
        axis: Vec3,
        limits: Option<(f32, f32)>,
        motor: Option<LinearMotor>,
        spring: Option<LinearSpring>,
        collide: Option<bool>,
        break_force: Option<f32>,
        break_torque: Option<f32>,
    },
    Fixed {
        a: String,
        b: String,
        anchor: Option<Vec3>,
        frame_a: Option<Frame>,
        frame_b: Option<Frame>,
        spring: Option<Spring>,
        collide: Option<bool>,
        break_force: Option<f32>,
        break_torque: Option<f32>,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frame {
    pub position: Option<Vec3>,
    pub rotation: Option<Rotation>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    pub limits_degrees: Option<(f32, f32)>,
    pub motor: Option<AngularMotor>,
    pub spring: Option<AngularSpring>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinearMotor {
    pub speed: Option<f32>,
    pub target: Option<f32>,
    pub max_speed: Option<f32>,
    pub max_force: f32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AngularMotor {
    pub degrees_per_second: Option<f32>,
    pub target_degrees: Option<f32>,
    pub max_degrees_per_second: Option<f32>,
    pub max_torque: f32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spring {
    pub frequency: Option<f32>,
    pub damping_ratio: Option<f32>,
    pub stiffness: Option<f32>,
    pub damping: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinearSpring {
    pub frequency: Option<f32>,
    pub damping_ratio: Option<f32>,
    pub stiffness: Option<f32>,
    pub damping: Option<f32>,
    pub target: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AngularSpring {
    pub frequency: Option<f32>,
    pub damping_ratio: Option<f32>,
    pub stiffness: Option<f32>,
    pub damping: Option<f32>,
    pub target_degrees: Option<f32>,
}
