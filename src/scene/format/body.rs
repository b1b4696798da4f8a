//! A body and its shapes, as written.

use glam::{DVec3, IVec3, UVec2, Vec3};
use serde::Deserialize;

use super::fluid::Fluid;
use crate::{CoefficientCombine, Integrator, SurfaceMaterial};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub name: Option<String>,
    pub kind: Option<Kind>,
    pub shape: Option<Shape>,
    pub colliders: Option<Vec<Body>>,
    pub position: Option<DVec3>,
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
    pub margin: Option<f32>,
    pub collider_disabled: Option<bool>,
    pub sensor: Option<bool>,
    pub fluid: Option<Fluid>,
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
    pub center_of_mass: Option<Vec3>,
    pub angular_inertia: Option<Vec3>,
    pub inertia_rotation: Option<Rotation>,
    pub max_linear_speed: Option<f32>,
    pub max_angular_speed: Option<f32>,
    pub dominance: Option<i8>,
    pub sleep_threshold: Option<(f32, f32)>,
    pub disabled: Option<bool>,
    pub local_force: Option<Vec3>,
    pub local_torque: Option<Vec3>,
    pub linear_acceleration: Option<Vec3>,
    pub angular_acceleration: Option<Vec3>,
    pub local_linear_acceleration: Option<Vec3>,
    pub local_angular_acceleration: Option<Vec3>,
    pub can_sleep: Option<bool>,
    pub integrator: Option<Integrator>,
    #[serde(alias = "colour")]
    pub color: Option<String>,
    pub path: Option<Path>,
    pub grid: Option<Grid>,
    pub vehicle: Option<Box<super::vehicle::Vehicle>>,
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
    Cone {
        radius: f32,
        height: f32,
    },
    RoundCuboid {
        size: Vec3,
        border_radius: f32,
    },
    RoundCylinder {
        radius: f32,
        height: f32,
        border_radius: f32,
    },
    CapsuleEndpoints {
        radius: f32,
        a: Vec3,
        b: Vec3,
    },
    Segment {
        a: Vec3,
        b: Vec3,
    },
    Triangle {
        a: Vec3,
        b: Vec3,
        c: Vec3,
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
        pieces: Option<Vec<Vec<Vec3>>>,
        materials: Option<Vec<SurfaceMaterial>>,
        material_indices: Option<Vec<u32>>,
    },
    HeightField {
        heights: Vec<Vec<f32>>,
        scale: Vec3,
        holes: Option<Vec<UVec2>>,
        pieces: Option<Vec<Vec<Vec3>>>,
        materials: Option<Vec<SurfaceMaterial>>,
        material_indices: Option<Vec<u32>>,
    },
    Voxels {
        voxel_size: Vec3,
        cells: Option<Vec<IVec3>>,
        boxes: Option<Vec<[IVec3; 2]>>,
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
    pub spacing: DVec3,
}
