//! The checks that every number passes on its way into the simulation.
//!
//! The ranges are far wider than any game needs, and narrow enough that the solver's products stay finite in `f32`. A
//! plugin can check its own numbers the same way, and report problems with
//! [`PhysicsError::report`](crate::PhysicsError::report).

use bevy::prelude::{Quat, Transform};

use crate::error::PhysicsProblem;
use crate::math::{DVec3, MAX_COORDINATE, Pose, Rot, Vec3};
use crate::simulation::{MAX_RESTITUTION, MAX_SUBSTEPS};

/// A value that has passed validation, or what is wrong with it.
pub type Checked<T> = Result<T, PhysicsProblem>;

/// The greatest length, or offset within a body, in metres.
pub const MAX_DISTANCE: f32 = 1e9;

/// The greatest speed, in metres or radians per second.
pub const MAX_SPEED: f32 = 1e6;
/// The greatest force or torque, in newtons or newton metres.
pub const MAX_FORCE: f32 = 1e18;

/// A named number and its range.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    name: &'static str,
    min: f32,
    max: f32,
}

/// A body and the origin may be at opposite ends of the world, and a parent may be turned.
pub(crate) const MAX_OFFSET: f32 = 4.0 * MAX_COORDINATE as f32;

/// A coordinate relative to the origin.
pub const POSITION: Quantity = Quantity::signed("a coordinate of the position", MAX_OFFSET);
pub(crate) const EXACT_POSITION: &str = "a coordinate of the position";
pub(crate) const TRANSLATION: Quantity =
    Quantity::signed("a coordinate of the translation", MAX_OFFSET);
pub(crate) const COLLIDER_OFFSET: Quantity =
    Quantity::signed("a coordinate of the translation", MAX_DISTANCE);
pub(crate) const SCALE: Quantity = Quantity::signed("the scale", MAX_DISTANCE);
/// A linear velocity along one axis.
pub const LINEAR_VELOCITY: Quantity = Quantity::signed("the linear velocity", MAX_SPEED);
/// An angular velocity about one axis.
pub const ANGULAR_VELOCITY: Quantity = Quantity::signed("the angular velocity", MAX_SPEED);
pub(crate) const BELT_VELOCITY: Quantity =
    Quantity::signed("the conveyor's velocity", 0.5 * MAX_SPEED);
pub(crate) const MASS: Quantity = Quantity::new("the mass", 1e-12, 1e18);
pub(crate) const DENSITY: Quantity = Quantity::new("the density", 1e-9, 1e12);
pub(crate) const COLLIDER_MASS: Quantity = Quantity::new("the collider's mass", 1e-18, 1e24);
/// A coefficient of dynamic friction.
pub const FRICTION: Quantity = Quantity::new("the friction", 0.0, 1e6);
/// A coefficient of static friction.
pub const STATIC_FRICTION: Quantity = Quantity::new("the static friction", 0.0, 1e6);
pub(crate) const ROLLING_RESISTANCE: Quantity = Quantity::new("the rolling resistance", 0.0, 1e6);
pub(crate) const COLLISION_MARGIN: Quantity = Quantity::new("the collision margin", 0.0, 1e3);
pub(crate) const BREAK_FORCE: Quantity = Quantity::new("the breaking force", 0.0, f32::INFINITY);
pub(crate) const BREAK_TORQUE: Quantity = Quantity::new("the breaking torque", 0.0, f32::INFINITY);
pub(crate) const COMPLIANCE: Quantity = Quantity::new("the joint's compliance", 0.0, 1e12);
pub(crate) const JOINT_DAMPING: Quantity = Quantity::new("the joint's damping", 0.0, 1e12);
pub(crate) const GEAR_RATIO: Quantity = Quantity::new("the size of the gear's ratio", 1e-3, 1e3);
pub(crate) const PINION_RADIUS: Quantity =
    Quantity::new("the size of the pinion's radius", 1e-5, 1e4);
pub(crate) const PULLEY_RATIO: Quantity = Quantity::new("the pulley's ratio", 1e-3, 1e3);
pub(crate) const SPRING_STIFFNESS: Quantity =
    Quantity::new("the spring's stiffness", 0.0, MAX_FORCE);
pub(crate) const SPRING_DAMPING: Quantity = Quantity::new("the spring's damping", 0.0, MAX_FORCE);
pub(crate) const RESTITUTION: Quantity = Quantity::new("the restitution", 0.0, MAX_RESTITUTION);
pub(crate) const GRAVITY_SCALE: Quantity = Quantity::signed("the gravity scale", 1e4);
pub(crate) const LINEAR_DAMPING: Quantity = Quantity::new("the linear damping", 0.0, 1e9);
pub(crate) const ANGULAR_DAMPING: Quantity = Quantity::new("the angular damping", 0.0, 1e9);
pub(crate) const CONSTANT_FORCE: Quantity = Quantity::signed("the constant force", MAX_FORCE);
pub(crate) const CONSTANT_TORQUE: Quantity = Quantity::signed("the constant torque", MAX_FORCE);
pub(crate) const CONSTANT_ACCELERATION: Quantity =
    Quantity::signed("the constant acceleration", 1e6);
pub(crate) const CENTER_OF_MASS: Quantity =
    Quantity::signed("a coordinate of the centre of mass", 1e6);
const MOMENT: Quantity = Quantity::new(
    "a moment of inertia that is not zero or infinite",
    1e-24,
    1e30,
);
pub(crate) const MAX_LINEAR_SPEED: Quantity =
    Quantity::new("the maximum linear speed", 0.0, f32::INFINITY);
pub(crate) const MAX_ANGULAR_SPEED: Quantity =
    Quantity::new("the maximum angular speed", 0.0, f32::INFINITY);
pub(crate) const SLEEP_THRESHOLD: Quantity = Quantity::signed("the sleep threshold", f32::INFINITY);
pub(crate) const TIME_TO_SLEEP: Quantity = Quantity::new("the time to sleep", 0.0, f32::INFINITY);
pub(crate) const GRAVITY: Quantity = Quantity::signed("the gravity", 1e6);
pub(crate) const TIME_STEP: Quantity = Quantity::new("the time step", 1e-6, 1.0);
pub(crate) const SUBSTEPS: Quantity =
    Quantity::new("the number of substeps", 1.0, MAX_SUBSTEPS as f32);
pub(crate) const THREADS: Quantity = Quantity::new("the number of threads", 1.0, f32::INFINITY);

impl Quantity {
    /// `name` goes into the error, as in "the mass is -1, but must be from …".
    pub const fn new(name: &'static str, min: f32, max: f32) -> Self {
        Self { name, min, max }
    }

    /// From `-most` to `most`.
    pub const fn signed(name: &'static str, most: f32) -> Self {
        Self::new(name, -most, most)
    }

    /// Returns the number if it is in range. NaN is never in range.
    #[inline]
    pub fn check(self, value: f32) -> Checked<f32> {
        let Self {
            name: quantity,
            min,
            max,
        } = self;
        if (min..=max).contains(&value) {
            // Adding zero turns -0.0 into 0.0, so that equal numbers give equal results.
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

    /// Checks each component of a vector.
    #[inline]
    pub fn check_each(self, vector: Vec3) -> Checked<Vec3> {
        Ok(Vec3::new(
            self.check(vector.x)?,
            self.check(vector.y)?,
            self.check(vector.z)?,
        ))
    }
}

/// Checks that an exact place is within the world, which reaches 10¹² m along each axis.
pub fn exact_position(name: &'static str, place: DVec3) -> Checked<DVec3> {
    let is_outside = |it: &f64| it.is_nan() || it.abs() > MAX_COORDINATE;
    match place.to_array().into_iter().find(is_outside) {
        None => Ok(place + 0.0),
        Some(value) => Err(PhysicsProblem::OutOfRange {
            quantity: name,
            value: value as f32,
            min: -MAX_COORDINATE as f32,
            max: MAX_COORDINATE as f32,
        }),
    }
}

/// Normalises a quaternion, unless it is zero or not finite.
pub fn rotation(name: &'static str, quat: Quat) -> Checked<Rot> {
    Rot::from(quat + Quat::from_array([0.0; 4]))
        .try_normalize()
        .ok_or(PhysicsProblem::NoDirection(name))
}

/// Normalises a direction, unless it is zero or not finite.
pub fn axis(name: &'static str, axis: Vec3) -> Checked<Vec3> {
    (axis + 0.0)
        .try_normalize()
        .ok_or(PhysicsProblem::NoDirection(name))
}

/// Checks principal moments of inertia. An infinite one becomes zero, which is how the simulation locks an axis.
pub(crate) fn moments(moments: Vec3) -> Checked<Vec3> {
    let check = |moment: f32| {
        if moment == 0.0 || moment == f32::INFINITY {
            Ok(0.0)
        } else {
            MOMENT.check(moment)
        }
    };
    Ok(Vec3::new(
        check(moments.x)?,
        check(moments.y)?,
        check(moments.z)?,
    ))
}

pub(crate) fn transform(transform: &Transform) -> Checked<Pose> {
    SCALE.check_each(transform.scale)?;
    let position = TRANSLATION.check_each(transform.translation)?;
    Ok(Pose::new(
        position,
        rotation("the transform's rotation", transform.rotation)?,
    ))
}
