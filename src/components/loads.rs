//! The forces and impulses queued on a body for the next step.

use std::ops::Range;
use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::simulation::{Body, Push};

/// The forces and impulses queued on a body. They are summed only when the step starts. Until then the pose may
/// change, and a new body's centre of mass is unknown.
#[derive(Component, Default, Clone, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub struct AppliedLoads {
    pub(crate) forces: Vec<Load>,
    pub(crate) impulses: Vec<Load>,
    /// The forces were meant for a step that a pause has delayed. They are kept until new forces replace them, so they
    /// are neither lost nor accumulated.
    pub(crate) held: bool,
    /// How many of the forces are from fixed ticks. The rest are from the frame.
    #[serde(default)]
    pub(crate) from_ticks: usize,
    /// Forces applied outside fixed ticks, each with the time span in which it acts, measured from the next tick's
    /// start.
    #[serde(default)]
    pub(crate) timed: Vec<(Load, Range<Duration>)>,
}

impl AppliedLoads {
    pub(super) fn add_force(&mut self, force: Load) {
        if std::mem::take(&mut self.held) {
            self.forces.clear();
            self.from_ticks = 0;
        }
        self.forces.push(force);
    }

    pub(crate) fn keep_for_step(&mut self) {
        self.from_ticks = self.forces.len();
    }

    /// Makes the frame's forces act over a time span. Returns whether any force has time left.
    pub(crate) fn spread_over(&mut self, span: Range<Duration>) -> bool {
        let of_frame = self.from_ticks.min(self.forces.len())..self.forces.len();
        if !span.is_empty() {
            self.timed.extend(
                self.forces
                    .drain(of_frame)
                    .map(|force| (force, span.clone())),
            );
        } else if !of_frame.is_empty() {
            self.hold();
            self.keep_for_step();
        }
        !self.timed.is_empty()
    }

    /// Applies each timed force's share of a tick. Returns whether any has time left.
    pub(crate) fn pass_tick(&mut self, tick: Duration) -> bool {
        let mut timed = std::mem::take(&mut self.timed);
        timed.retain_mut(|(force, span)| {
            let within = span.end.min(tick).saturating_sub(span.start);
            if !within.is_zero() {
                self.add_force(force.times(within.div_duration_f32(tick)));
            }
            *span = span.start.saturating_sub(tick)..span.end.saturating_sub(tick);
            !span.end.is_zero()
        });
        self.timed = timed;
        !self.timed.is_empty()
    }

    pub(crate) fn hold(&mut self) {
        self.held = true;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.forces.is_empty() && self.impulses.is_empty() && self.timed.is_empty()
    }

    /// Clears the forces and impulses that a step has consumed.
    pub(crate) fn clear(&mut self) {
        self.from_ticks = 0;
        self.forces.clear();
        self.impulses.clear();
    }

    pub(crate) fn sum(&self, body: &Body) -> Push {
        let (force, torque) = resultant(&self.forces, body);
        let (impulse, angular_impulse) = resultant(&self.impulses, body);
        Push {
            force,
            torque,
            impulse,
            angular_impulse,
        }
    }
}

/// A force or an impulse.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Load {
    Central(Vec3),
    LocalCentral(Vec3),
    AtPoint(Vec3, Vec3),
    Turning(Vec3),
    LocalTurning(Vec3),
}

impl Load {
    fn times(mut self, share: f32) -> Self {
        let (Self::Central(size)
        | Self::LocalCentral(size)
        | Self::AtPoint(size, _)
        | Self::Turning(size)
        | Self::LocalTurning(size)) = &mut self;
        *size *= share;
        self
    }
}

/// The sum of some loads and their moment about the centre of mass, in world axes.
fn resultant(loads: &[Load], body: &Body) -> (Vec3, Vec3) {
    let to_world = |local: Vec3| body.pose().rotation * local;
    loads.iter().fold(
        (Vec3::ZERO, Vec3::ZERO),
        |(sum, moment), load| match *load {
            Load::Central(push) => (sum + push, moment),
            Load::LocalCentral(push) => (sum + to_world(push), moment),
            Load::AtPoint(push, point) => (
                sum + push,
                moment + (point - body.frame.position).cross(push),
            ),
            Load::Turning(turn) => (sum, moment + turn),
            Load::LocalTurning(turn) => (sum, moment + to_world(turn)),
        },
    )
}
