//! Moves kinematic bodies to and fro.

use std::f64::consts::TAU;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::rewind::Rewind;
use crate::{LinearVelocity, PhysicsWorlds};

/// Takes a body out by `offset` and back once a period, easing to a stop at each end.
#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shuttle {
    /// In world axes.
    pub offset: Vec3,
    /// In seconds.
    pub period: f32,
    pub first_step: u64,
    /// How many seconds along its path it was at `first_step`. Both advance in each step, since the time step may
    /// vary.
    pub head_start: f64,
}

impl Shuttle {
    /// How long it has been on its way after so many steps of this length.
    pub fn time(&self, steps: u64, step: f64) -> f64 {
        (steps as f64 - self.first_step as f64) * step + self.head_start
    }

    /// The fraction of `offset` that the body has covered, `time` seconds after it started.
    fn progress(&self, time: f64) -> f64 {
        0.5 - 0.5 * libm::cos(TAU * time / f64::from(self.period))
    }
}

impl Rewind for Shuttle {}

/// Sets the velocity that puts each body on its path at the end of the coming step.
pub fn drive_shuttles(
    mut shuttles: Populated<(Entity, &mut Shuttle, &mut LinearVelocity)>,
    worlds: PhysicsWorlds,
    clock: Res<Time>,
) {
    let step = clock.delta_secs_f64();
    if step == 0.0 {
        return;
    }
    for (entity, mut shuttle, mut velocity) in shuttles.iter_mut() {
        let Some(physics) = worlds.of(entity).filter(|it| it.is_stepping()) else {
            continue;
        };
        let time = shuttle.time(physics.steps(), step);
        let rate = (shuttle.progress(time + step) - shuttle.progress(time)) / step;
        (shuttle.first_step, shuttle.head_start) = (physics.steps() + 1, time + step);
        velocity.set_if_neq(LinearVelocity(shuttle.offset * rate as f32));
    }
}
