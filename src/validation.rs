//! The checks that every number passes on its way into the simulation.
//!
//! The ranges are far wider than any game needs, and narrow enough that the solver's products stay
//! finite in `f32`.

use bevy::prelude::{Quat, Transform};

use crate::error::PhysicsProblem;
use crate::math::{Pose, Rot, Vec3};
use crate::simulation::{MAX_RESTITUTION, MAX_SUBSTEPS};

pub type Checked<T> = Result<T, PhysicsProblem>;

/// In metres.
pub const FARTHEST: f32 = 1e9;

/// In metres or radians per second.
pub const FASTEST: f32 = 1e6;
/// In newtons or newton metres.
pub const STRONGEST: f32 = 1e18;

/// A named number and its range.
#[derive(Clone, Copy)]
pub struct Quantity {
    name: &'static str,
    min: f32,
    max: f32,
}

pub const POSITION: Quantity = Quantity::signed("a coordinate of the position", FARTHEST);
pub const TRANSLATION: Quantity = Quantity::signed("a coordinate of the translation", FARTHEST);
pub const SCALE: Quantity = Quantity::signed("the scale", FARTHEST);
pub const LINEAR_VELOCITY: Quantity = Quantity::signed("the linear velocity", FASTEST);
pub const ANGULAR_VELOCITY: Quantity = Quantity::signed("the angular velocity", FASTEST);
pub const BELT_VELOCITY: Quantity = Quantity::signed("the conveyor's velocity", 0.5 * FASTEST);
pub const MASS: Quantity = Quantity::new("the mass", 1e-12, 1e18);
pub const DENSITY: Quantity = Quantity::new("the density", 1e-9, 1e12);
pub const COLLIDER_MASS: Quantity = Quantity::new("the collider's mass", 1e-18, 1e24);
pub const FRICTION: Quantity = Quantity::new("the friction", 0.0, 1e6);
pub const STATIC_FRICTION: Quantity = Quantity::new("the static friction", 0.0, 1e6);
pub const ROLLING_RESISTANCE: Quantity = Quantity::new("the rolling resistance", 0.0, 1e6);
pub const BREAK_FORCE: Quantity = Quantity::new("the breaking force", 0.0, f32::INFINITY);
pub const BREAK_TORQUE: Quantity = Quantity::new("the breaking torque", 0.0, f32::INFINITY);
pub const SPRING_STIFFNESS: Quantity = Quantity::new("the spring's stiffness", 0.0, STRONGEST);
pub const SPRING_DAMPING: Quantity = Quantity::new("the spring's damping", 0.0, STRONGEST);
pub const RESTITUTION: Quantity = Quantity::new("the restitution", 0.0, MAX_RESTITUTION);
pub const GRAVITY_SCALE: Quantity = Quantity::signed("the gravity scale", 1e4);
pub const LINEAR_DAMPING: Quantity = Quantity::new("the linear damping", 0.0, 1e9);
pub const ANGULAR_DAMPING: Quantity = Quantity::new("the angular damping", 0.0, 1e9);
pub const CONSTANT_FORCE: Quantity = Quantity::signed("the constant force", STRONGEST);
pub const CONSTANT_TORQUE: Quantity = Quantity::signed("the constant torque", STRONGEST);
pub const GRAVITY: Quantity = Quantity::signed("the gravity", 1e6);
pub const TIME_STEP: Quantity = Quantity::new("the time step", 1e-6, 1.0);
pub const SUBSTEPS: Quantity = Quantity::new("the number of substeps", 1.0, MAX_SUBSTEPS as f32);
pub const THREADS: Quantity = Quantity::new("the number of threads", 1.0, f32::INFINITY);

impl Quantity {
    pub const fn new(name: &'static str, min: f32, max: f32) -> Self {
        Self { name, min, max }
    }

    pub const fn signed(name: &'static str, most: f32) -> Self {
        Self::new(name, -most, most)
    }

    #[inline]
    pub fn check(self, value: f32) -> Checked<f32> {
        let Self {
            name: quantity,
            min,
            max,
        } = self;
        if (min..=max).contains(&value) {
            // Adding zero gives both zeros one sign, so that equal numbers have equal results.
            Ok(value + 0.0)
        } else {
            Err(PhysicsProblem::OutOfRange {
                quantity,
                value,
                min,
                max,
            })
        }
    }

    #[inline]
    pub fn check_each(self, vector: Vec3) -> Checked<Vec3> {
        Ok(Vec3::new(
            self.check(vector.x)?,
            self.check(vector.y)?,
            self.check(vector.z)?,
        ))
    }
}

pub fn rotation(name: &'static str, quat: Quat) -> Checked<Rot> {
    Rot::from(quat + Quat::from_array([0.0; 4]))
        .try_normalize()
        .ok_or(PhysicsProblem::NoDirection(name))
}

pub fn axis(name: &'static str, axis: Vec3) -> Checked<Vec3> {
    (axis + 0.0)
        .try_normalize()
        .ok_or(PhysicsProblem::NoDirection(name))
}

pub fn transform(transform: &Transform) -> Checked<Pose> {
    SCALE.check_each(transform.scale)?;
    let position = TRANSLATION.check_each(transform.translation)?;
    Ok(Pose::new(
        position,
        rotation("the transform's rotation", transform.rotation)?,
    ))
}
