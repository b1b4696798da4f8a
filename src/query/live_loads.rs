//! What a controller needs in order to foresee a step: the bodies in a place, their inertia, and the loads on them.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use bevy::math::DVec3;
use bevy::prelude::*;

use super::body_state::BodyState;
use super::live_bodies::LiveBodies;
use crate::simulation::BodyId;

/// Forces and impulses for one step. They are in world axes, and act at the centre of mass.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StepLoad {
    /// In newtons, throughout the step.
    pub force: Vec3,
    /// In newton metres, throughout the step.
    pub torque: Vec3,
    /// In newton seconds, at the start of the step.
    pub impulse: Vec3,
    /// In newton metre seconds, at the start of the step.
    pub angular_impulse: Vec3,
}

impl AddAssign for StepLoad {
    fn add_assign(&mut self, other: Self) {
        self.force += other.force;
        self.torque += other.torque;
        self.impulse += other.impulse;
        self.angular_impulse += other.angular_impulse;
    }
}

impl BodyState {
    /// The linear and the angular velocity that it gains per unit of impulse, in world axes. They are zero along a
    /// locked axis, and for a body that is not dynamic.
    pub fn inverse_mass_matrices(&self) -> [Mat3; 2] {
        [
            Mat3::from_diagonal(self.inverse_masses),
            self.inverse_inertia,
        ]
    }
}

impl LiveBodies<'_> {
    /// The awake bodies that pass a test, in the order of their indices. The test is given the exact centre and the radius of
    /// a sphere that holds the body throughout the step.
    pub fn awake_where(self, is_wanted: impl Fn(DVec3, f32) -> bool) -> Vec<BodyState> {
        self.select(self.physics.live.state.awake_ids(), is_wanted)
    }

    /// The same for the bodies that sleep. It searches every body.
    pub fn asleep_where(self, is_wanted: impl Fn(DVec3, f32) -> bool) -> Vec<BodyState> {
        let state = &self.physics.live.state;
        self.select(
            state.body_ids().filter(|&id| state.is_asleep(id)),
            is_wanted,
        )
    }

    /// Whether the last step moved the body. It did not if the body slept through it.
    pub fn has_just_moved(self, body: &BodyState) -> bool {
        (self.id_of(body))
            .is_some_and(|id| self.physics.live_body(id).displacement.shift != Vec3::ZERO)
    }

    /// The loads that the game and its controllers have put on dynamic bodies so far in this step, by
    /// [`BodyState::index`]. For those of force fields, see [`kinematic_loads`](Self::kinematic_loads).
    pub fn pending_loads(self) -> BTreeMap<usize, StepLoad> {
        let mut sums = BTreeMap::<usize, StepLoad>::new();
        for &(id, push) in &self.physics.step_pushes {
            *sums.entry(id.into()).or_default() += StepLoad {
                force: push.force,
                torque: push.torque,
                impulse: push.impulse,
                angular_impulse: push.angular_impulse,
            };
        }
        sums
    }

    fn select(
        self,
        ids: impl Iterator<Item = BodyId>,
        is_wanted: impl Fn(DVec3, f32) -> bool,
    ) -> Vec<BodyState> {
        let settings = self.physics.live.state.settings();
        let wanted = ids.filter(|&id| {
            let body = self.physics.live_body(id);
            let gain = body.acceleration(settings.gravity).length() * settings.time_step;
            let travel = (body.linear_velocity.length() + gain) * settings.time_step;
            !body.is_static()
                && is_wanted(body.frame.position, body.extent.bounding_radius + travel)
        });
        wanted
            .filter_map(|id| self.get(self.physics.registry.bodies[id].entity))
            .collect()
    }
}
