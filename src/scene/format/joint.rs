//! A joint and what drives it, as written.

use glam::{DVec3, Vec3};
use serde::Deserialize;

use super::Rotation;

/// Declares the kinds of joint, each with the fields that they all have.
macro_rules! joints {
    ($($Kind:ident { $($field:ident: $type:ty,)* })*) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        #[allow(clippy::large_enum_variant, reason = "it lives only until it is checked")]
        pub enum Joint {$(
            $Kind {
                a: String,
                b: String,
                $($field: $type,)*
                collide: Option<bool>,
                break_force: Option<f32>,
                break_torque: Option<f32>,
                compliance: Option<Compliance>,
                damping: Option<Damping>,
            },
        )*}

        impl Joint {
            pub fn shared(&self) -> SharedFields<'_> {
                match *self {$(
                    Self::$Kind { ref a, ref b, collide, break_force, break_torque, compliance, damping, .. } => {
                        SharedFields { a, b, collide, break_force, break_torque, compliance, damping }
                    }
                )*}
            }
        }
    };
}

pub struct SharedFields<'a> {
    pub a: &'a String,
    pub b: &'a String,
    pub collide: Option<bool>,
    pub break_force: Option<f32>,
    pub break_torque: Option<f32>,
    pub compliance: Option<Compliance>,
    pub damping: Option<Damping>,
}

joints! {
    Distance {
        anchor_a: DVec3,
        anchor_b: DVec3,
        limits: Option<(f32, f32)>,
        motor: Option<LinearMotor>,
        spring: Option<LinearSpring>,
    }
    Spherical {
        anchor: Option<DVec3>,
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
    }
    Revolute {
        anchor: Option<DVec3>,
        frame_a: Option<Frame>,
        frame_b: Option<Frame>,
        axis: Vec3,
        limits_degrees: Option<(f32, f32)>,
        motor: Option<AngularMotor>,
        spring: Option<AngularSpring>,
    }
    Prismatic {
        anchor: Option<DVec3>,
        frame_a: Option<Frame>,
        frame_b: Option<Frame>,
        axis: Vec3,
        limits: Option<(f32, f32)>,
        motor: Option<LinearMotor>,
        spring: Option<LinearSpring>,
    }
    Fixed {
        anchor: Option<DVec3>,
        frame_a: Option<Frame>,
        frame_b: Option<Frame>,
        spring: Option<Spring>,
    }
    SixAxis {
        anchor: Option<DVec3>,
        frame_a: Option<Frame>,
        frame_b: Option<Frame>,
        slide_x: Option<Slide>,
        slide_y: Option<Slide>,
        slide_z: Option<Slide>,
        turn_x: Option<Turn>,
        turn_y: Option<Turn>,
        turn_z: Option<Turn>,
        swing_degrees: Option<f32>,
    }
    Gear {
        anchor_a: Option<DVec3>,
        anchor_b: Option<DVec3>,
        axis_a: Vec3,
        axis_b: Vec3,
        ratio: f32,
    }
    RackAndPinion {
        anchor_a: Option<DVec3>,
        anchor_b: Option<DVec3>,
        axis_a: Vec3,
        axis_b: Vec3,
        radius: f32,
    }
    Pulley {
        anchor_a: Option<DVec3>,
        anchor_b: Option<DVec3>,
        over_a: DVec3,
        over_b: DVec3,
        ratio: Option<f32>,
        limits: Option<(f32, f32)>,
        motor: Option<LinearMotor>,
        spring: Option<LinearSpring>,
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compliance {
    pub point: Option<f32>,
    pub angle: Option<f32>,
    pub limit: Option<f32>,
    pub swing: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Damping {
    pub linear: Option<f32>,
    pub angular: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slide {
    pub limits: Option<(f32, f32)>,
    pub motor: Option<LinearMotor>,
    pub spring: Option<LinearSpring>,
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
