//! What a game reads of a vehicle, and what the vehicle keeps from step to step.

use std::sync::Arc;

use bevy::ecs::entity::MapEntities;
use bevy::math::DVec3;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::components::{Vehicle, VehicleInput};
use crate::{Rewind, SubShape};

/// How the last step left a [`Vehicle`]. It is for reading.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct VehicleState {
    /// In the order of [`Vehicle::wheels`]. It is empty before the first step, and while the vehicle is invalid.
    #[entities]
    pub wheels: Vec<WheelState>,
    /// Its forward speed over the ground that it last touched, in metres per second.
    pub speed: f32,
    /// -1 for reverse, 0 for neutral, and from 1 up.
    pub gear: i32,
    /// The engine's revolutions per minute.
    pub rpm: f32,
    /// The torque that the engine gives, in newton metres.
    pub torque: f32,
    /// The steering angle of a wheel on the centre line, in radians to the left.
    pub steer_angle: f32,
    /// How far the steering has followed [`VehicleInput::steer`].
    pub(crate) steer: f32,
    /// The seconds that a change of gear has still to take.
    pub(crate) shift_left: f32,
    /// Whether it slept when it was last read.
    pub(crate) is_at_rest: bool,
    /// What the last step was given. A change to either wakes the body.
    pub(crate) input: VehicleInput,
    #[reflect(ignore)]
    pub(crate) vehicle: Option<Arc<Vehicle>>,
}

impl Rewind for VehicleState {
    fn follow_origin(&mut self, origin: DVec3) {
        for ground in self.wheels.iter_mut().filter_map(|it| it.ground.as_mut()) {
            ground.point = (ground.exact_point - origin).as_vec3();
        }
    }
}

/// How the last step left a wheel. Pairs of numbers are along its tread, forwards, and across it, to the left.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, MapEntities, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct WheelState {
    /// Its centre in the body's frame, as a child's `Transform` would have it.
    pub position: Vec3,
    /// The same in metres, with the body's scale.
    pub center: Vec3,
    /// Its radius and width in metres, with the body's scale.
    pub size: Vec2,
    /// Its steering angle, in radians to the left.
    pub steer_angle: f32,
    /// How far it has rolled forwards, in radians from 0 to a full turn.
    pub angle: f32,
    /// How fast it rolls forwards, in radians per second.
    pub spin: f32,
    /// Of its spring, in metres.
    pub compression: f32,
    /// The force with which it presses on the ground, in newtons.
    pub load: f32,
    /// The force of friction on its tyre, in newtons.
    pub force: Vec2,
    /// The velocity of the ground relative to its tread, in metres per second.
    pub slip: Vec2,
    /// How much of its friction that force uses, from 0 to 1. A tyre near 1 squeals and leaves marks.
    pub skid: f32,
    /// What it presses on.
    #[entities]
    pub ground: Option<WheelGround>,
}

impl WheelState {
    /// Its rotation in the body's frame. Its axle is the X axis.
    pub fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.steer_angle) * Quat::from_rotation_x(-self.angle)
    }
}

/// What a wheel presses on.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, MapEntities, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct WheelGround {
    /// The collider's entity.
    #[entities]
    pub entity: Entity,
    /// The entity of its body.
    #[entities]
    pub body: Entity,
    /// The triangle, cell or part of the collider, and its material.
    pub sub_shape: SubShape,
    /// Where the tyre touches it, relative to the world's origin.
    pub point: Vec3,
    /// The same, exactly.
    pub exact_point: DVec3,
    /// Its normal there.
    pub normal: Vec3,
    /// Its coefficient of friction there.
    pub friction: f32,
}
