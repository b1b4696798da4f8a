//! A scene file's contents, as written and not yet checked.

use glam::Vec3;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::{CoefficientCombine, Integrator};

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
    pub joints: Vec<Joint>,
    #[serde(deserialize_with = "bare_or_some")]
    pub ropes: Vec<Rope>,
}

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
            joints: Vec::new(),
            ropes: Vec::new(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub name: Option<String>,
    pub kind: Option<Kind>,
    pub shape: Option<Shape>,
    pub colliders: Option<Vec<Body>>,
    pub position: Option<Vec3>,
    pub rotation: Option<Rotation>,
    pub linear_velocity: Option<Vec3>,
    pub angular_velocity: Option<Vec3>,
    pub density: Option<f32>,
    pub mass: Option<f32>,
    pub friction: Option<f32>,
    pub static_friction: Option<f32>,
    pub friction_combine: Option<CoefficientCombine>,
    pub restitution: Option<f32>,
    pub restitution_combine: Option<CoefficientCombine>,
    pub rolling_resistance: Option<f32>,
    pub sensor: Option<bool>,
    pub events: Option<bool>,
    pub layers: Option<Vec<u32>>,
    pub collides_with: Option<Vec<u32>>,
    pub one_way: Option<Vec3>,
    pub conveyor: Option<Vec3>,
    pub lock_translation: Option<Vec<Axis>>,
    pub lock_rotation: Option<Vec<Axis>>,
    pub linear_damping: Option<f32>,
    pub angular_damping: Option<f32>,
    pub gravity_scale: Option<f32>,
    pub force: Option<Vec3>,
    pub torque: Option<Vec3>,
    pub can_sleep: Option<bool>,
    pub integrator: Option<Integrator>,
    #[serde(alias = "colour")]
    pub color: Option<String>,
    pub path: Option<Path>,
    pub grid: Option<Grid>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum Kind {
    #[default]
    Dynamic,
    Static,
    Kinematic,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum Axis {
    X,
    Y,
    Z,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Shape {
    Sphere {
        radius: f32,
    },
    Cuboid {
        size: Vec3,
    },
    Capsule {
        radius: f32,
        length: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    ConvexHull {
        points: Vec<Vec3>,
    },
    Compound {
        parts: Vec<Part>,
    },
    TriangleMesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    },
    HeightField {
        heights: Vec<Vec<f32>>,
        scale: Vec3,
    },
    HalfSpace {
        outward_normal: Vec3,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub shape: Shape,
    pub position: Option<Vec3>,
    pub rotation: Option<Rotation>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub enum Rotation {
    Degrees(f32, f32, f32),
    Quat(f32, f32, f32, f32),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Path {
    pub offset: Vec3,
    pub period: f32,
    pub elapsed: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grid {
    pub count: [u32; 3],
    pub spacing: Vec3,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ragdoll {
    pub name: Option<String>,
    pub height: Option<f32>,
    pub mass: Option<f32>,
    pub position: Option<Vec3>,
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
    pub anchor_a: Vec3,
    pub anchor_b: Vec3,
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
    pub points: Vec<Vec3>,
    pub velocities: Option<Vec<Vec3>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Winch {
    pub length: f32,
    pub speed: f32,
}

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
    pub max_force: f32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AngularMotor {
    pub degrees_per_second: Option<f32>,
    pub max_torque: f32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spring {
    pub frequency: f32,
    pub damping_ratio: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinearSpring {
    pub frequency: f32,
    pub damping_ratio: Option<f32>,
    pub target: Option<f32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AngularSpring {
    pub frequency: f32,
    pub damping_ratio: Option<f32>,
    pub target_degrees: Option<f32>,
}
