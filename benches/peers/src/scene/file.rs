//! The core of the scene format, as it is written.
//!
//! Any other field is refused: an engine that ignored a motor would be timed on an easier scene.

use serde::Deserialize;

pub type Triple = [f32; 3];

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scene {
    pub version: u32,
    pub gravity: Triple,
    pub steps_per_second: f64,
    pub sleeping: bool,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            version: 1,
            gravity: [0.0, -9.81, 0.0],
            steps_per_second: 60.0,
            sleeping: true,
            bodies: Vec::new(),
            joints: Vec::new(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub name: Option<String>,
    #[serde(default)]
    pub kind: Kind,
    pub shape: Shape,
    #[serde(default)]
    pub position: Triple,
    pub rotation: Option<Rotation>,
    #[serde(default)]
    pub linear_velocity: Triple,
    #[serde(default)]
    pub angular_velocity: Triple,
    pub density: Option<f32>,
    pub mass: Option<f32>,
    pub friction: Option<f32>,
    #[serde(default)]
    pub restitution: f32,
    pub layers: Option<Vec<u32>>,
    pub collides_with: Option<Vec<u32>>,
    pub vehicle: Option<Vehicle>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vehicle {
    pub wheels: Vec<Wheel>,
    pub throttle: f32,
    pub steer_degrees: f32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wheel {
    pub position: Triple,
    pub radius: f32,
    pub stiffness: f32,
    pub damping: f32,
    pub travel: f32,
    pub steers: bool,
    pub driven: bool,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
pub enum Kind {
    #[default]
    Dynamic,
    Static,
    Kinematic,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub enum Rotation {
    Degrees(f32, f32, f32),
    Quat(f32, f32, f32, f32),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Shape {
    Sphere {
        radius: f32,
    },
    Cuboid {
        size: Triple,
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
        points: Vec<Triple>,
    },
    TriangleMesh {
        vertices: Vec<Triple>,
        triangles: Vec<[u32; 3]>,
    },
    Compound {
        parts: Vec<Part>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub shape: Shape,
    #[serde(default)]
    pub position: Triple,
    pub rotation: Option<Rotation>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Joint {
    Distance {
        a: String,
        b: String,
        anchor_a: Triple,
        anchor_b: Triple,
        #[serde(default)]
        collide: bool,
    },
    Spherical {
        a: String,
        b: String,
        anchor: Triple,
        axis: Option<Triple>,
        swing_degrees: Option<f32>,
        twist_degrees: Option<[f32; 2]>,
        #[serde(default)]
        collide: bool,
    },
    Revolute {
        a: String,
        b: String,
        anchor: Triple,
        axis: Triple,
        limits_degrees: Option<[f32; 2]>,
        #[serde(default)]
        collide: bool,
    },
    Prismatic {
        a: String,
        b: String,
        anchor: Triple,
        axis: Triple,
        limits: Option<[f32; 2]>,
        #[serde(default)]
        collide: bool,
    },
    Fixed {
        a: String,
        b: String,
        anchor: Triple,
        #[serde(default)]
        collide: bool,
    },
}
