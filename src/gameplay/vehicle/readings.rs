//! Passes what the solver found for the wheels on to the game.

use std::f32::consts::TAU;

use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;

use super::components::WheelVisual;
use super::setup::{CachedSetup, Setup};
use super::state::{VehicleState, WheelState};
use crate::wheels::WheelConstraint;
use crate::{BodyState, Viewpoint, WorldView};

pub fn read_wheels(
    view: WorldView,
    mut vehicles: Query<(Entity, &CachedSetup, &mut VehicleState)>,
    // Handing so little work to another thread would take longer than doing it.
    _: NonSendMarker,
) {
    for (entity, setup, mut state) in &mut vehicles {
        let view = view.in_world_of(entity);
        let bodies = view.bodies();
        let Some(body) = bodies.get(entity).filter(|_| view.physics().is_stepping()) else {
            continue;
        };
        let Some(setup) = setup
            .get()
            .filter(|_| bodies.wheels(&body).next().is_some())
        else {
            // It is invalid or not dynamic, or has been removed.
            state.set_if_neq(default());
            continue;
        };
        if body.is_asleep && state.is_at_rest {
            continue;
        }
        let state = &mut *state;
        let (mut speed, mut load) = (0.0, 0.0);
        for (index, solved) in bodies.wheels(&body).take(setup.wheels.len()).enumerate() {
            if let Some(wheel) = state.wheels.get_mut(index) {
                wheel.read(&body, setup, index, solved);
                let motion = solved.motion;
                let velocity = Vec2::new(motion.rim_speed, 0.0) - motion.slip;
                speed += motion.load * velocity.dot(Vec2::new(solved.axle.x, solved.axle.z));
                load += motion.load;
            }
        }
        if body.is_asleep || load > 0.0 {
            state.speed = if body.is_asleep { 0.0 } else { speed / load };
        }
        state.is_at_rest = body.is_asleep;
    }
}

impl WheelState {
    fn read(&mut self, body: &BodyState, setup: &Setup, index: usize, solved: &WheelConstraint) {
        let (wheel, motion) = (&setup.wheels[index], solved.motion);
        let lift = Vec3::Y * motion.compression;
        self.center = wheel.position + lift;
        self.position = self.center / setup.scale;
        self.size = Vec2::new(wheel.radius, wheel.width);
        self.spin = if body.is_asleep {
            0.0
        } else {
            motion.rim_speed / wheel.radius
        };
        self.angle = (self.angle + self.spin * body.time_step).rem_euclid(TAU);
        (self.compression, self.load, self.force, self.slip) =
            (motion.compression, motion.load, motion.force, motion.slip);
        let used = solved.tyre.used_friction(motion.force).length() / motion.load;
        self.skid = if used.is_finite() { used.min(1.0) } else { 0.0 };
        self.ground = self.ground.filter(|_| motion.load > 0.0);
        if let Some(ground) = &mut self.ground {
            ground.exact_point = body.exact_pose() * (solved.contact + lift);
            ground.point = (ground.exact_point - body.base()).as_vec3();
        }
    }
}

pub fn place_visuals(
    mut visuals: Populated<(&WheelVisual, &ChildOf, &mut Transform)>,
    vehicles: Query<&VehicleState>,
) {
    for (&WheelVisual(index), child_of, mut transform) in visuals.iter_mut() {
        if let Some(wheel) = vehicles
            .get(child_of.parent())
            .ok()
            .and_then(|it| it.wheels.get(index))
        {
            transform.set_if_neq(Transform {
                translation: wheel.position,
                rotation: wheel.rotation(),
                scale: transform.scale,
            });
        }
    }
}
