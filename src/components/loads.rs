//! The forces and impulses queued on a body for the next step.

use std::ops::Range;
use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::math::{DVec3, Rot};
use crate::simulation::{Body, Push};

/// The forces and impulses queued on a body. They are summed only when the step starts. Until then the pose may
/// change, and a new body's centre of mass is unknown.
#[derive(Component, Default, Clone, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
pub struct AppliedLoads {
    pub(crate) forces: Vec<QueuedLoad>,
    pub(crate) impulses: Vec<QueuedLoad>,
    /// The forces were meant for a step that a pause has delayed. They are kept until new forces replace them, so they
    /// are neither lost nor accumulated.
    pub(crate) held: bool,
    /// How many of the forces are from fixed ticks. The rest are from the frame.
    #[serde(default)]
    pub(crate) from_ticks: usize,
    /// Forces applied outside fixed ticks, each with the time span in which it acts, measured from the next tick's
    /// start.
    #[serde(default)]
    pub(crate) timed: Vec<(QueuedLoad, Range<Duration>)>,
    /// The linear and the angular velocity that were written through [`Forces`](super::Forces), and whether each
    /// wakes the body. They wait here because a game may read the velocity components in the same system.
    #[serde(default)]
    pub(crate) velocities: [Option<(Vec3, bool)>; 2],
}

impl AppliedLoads {
    pub(super) fn add_force(&mut self, load: Load, wakes: bool) {
        if std::mem::take(&mut self.held) {
            self.forces.clear();
            self.from_ticks = 0;
        }
        self.forces.push(QueuedLoad { load, wakes });
    }

    pub(super) fn add_impulse(&mut self, load: Load, wakes: bool) {
        self.impulses.push(QueuedLoad { load, wakes });
    }

    pub(super) fn velocity_mut(&mut self, index: usize, now: Vec3, wakes: bool) -> &mut Vec3 {
        let written = self.velocities[index].get_or_insert((now, false));
        written.1 |= wakes;
        &mut written.0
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
                self.add_force(force.load.times(within.div_duration_f32(tick)), force.wakes);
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
        self.forces.is_empty()
            && self.impulses.is_empty()
            && self.timed.is_empty()
            && self.velocities == [None; 2]
    }

    /// Clears the forces and impulses that a step has consumed.
    pub(crate) fn clear(&mut self) {
        self.from_ticks = 0;
        self.forces.clear();
        self.impulses.clear();
        self.velocities = [None; 2];
    }

    /// Splits each load at a point into one at the centre of mass and a moment, which need no origin.
    pub(crate) fn resolve_points(&mut self, center: Vec3) {
        let split = |queued: QueuedLoad| {
            queued
                .load
                .about(center)
                .map(move |load| QueuedLoad { load, ..queued })
        };
        let of_ticks = self.forces.iter().take(self.from_ticks);
        self.from_ticks = of_ticks.flat_map(|&it| split(it)).count();
        for loads in [&mut self.forces, &mut self.impulses] {
            *loads = loads.drain(..).flat_map(split).collect();
        }
        let timed = self.timed.drain(..);
        self.timed = timed
            .flat_map(|(it, span)| split(it).map(move |it| (it, span.clone())))
            .collect();
    }

    pub(crate) fn sum(&self, body: &Body, origin: DVec3) -> Push {
        let body = LoadedBody::of(body, origin);
        let [force, torque] = body.resultant(self.forces.iter().map(|it| it.load));
        let [impulse, angular_impulse] = body.resultant(self.impulses.iter().map(|it| it.load));
        let push = Push {
            force,
            torque,
            impulse,
            angular_impulse,
            lets_sleep: false,
        };
        let wakes = |it: &QueuedLoad| it.wakes && it.load.times(0.0) != it.load;
        let lets_sleep =
            push != Push::default() && !self.forces.iter().chain(&self.impulses).any(wakes);
        Push { lets_sleep, ..push }
    }

    /// The force and the torque, less any that the next force would replace.
    pub(super) fn force_so_far(&self, body: &LoadedBody) -> [Vec3; 2] {
        body.resultant(self.forces.iter().filter(|_| !self.held).map(|it| it.load))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct QueuedLoad {
    pub load: Load,
    pub wakes: bool,
}

/// A force or an impulse, and from `Linear` on an acceleration.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Load {
    Central(Vec3),
    LocalCentral(Vec3),
    AtPoint(Vec3, Vec3),
    Turning(Vec3),
    LocalTurning(Vec3),
    Linear(Vec3),
    LocalLinear(Vec3),
    LinearAtPoint(Vec3, Vec3),
    Angular(Vec3),
    LocalAngular(Vec3),
}

impl Load {
    fn about(self, center: Vec3) -> impl Iterator<Item = Self> {
        let (first, moment) = match self {
            Self::AtPoint(push, point) => (
                Self::Central(push),
                Some(Self::Turning((point - center).cross(push))),
            ),
            Self::LinearAtPoint(rate, point) => (
                Self::Linear(rate),
                Some(Self::Angular((point - center).cross(rate))),
            ),
            other => (other, None),
        };
        std::iter::once(first).chain(moment)
    }

    fn times(mut self, share: f32) -> Self {
        let (Self::Central(size)
        | Self::LocalCentral(size)
        | Self::AtPoint(size, _)
        | Self::Turning(size)
        | Self::LocalTurning(size)
        | Self::Linear(size)
        | Self::LocalLinear(size)
        | Self::LinearAtPoint(size, _)
        | Self::Angular(size)
        | Self::LocalAngular(size)) = &mut self;
        *size *= share;
        self
    }
}

/// The loads that a body's components apply in every step. None is zero.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ConstantLoads(Vec<Load>);

impl ConstantLoads {
    pub(crate) fn new(loads: impl IntoIterator<Item = Load>) -> Self {
        Self(
            loads
                .into_iter()
                .filter(|&it| it.times(0.0) != it)
                .collect(),
        )
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What they come to for the body as it is now.
    pub(crate) fn on(&self, body: &Body) -> Push {
        let [force, torque] =
            LoadedBody::of(body, body.frame.position).resultant(self.0.iter().copied());
        Push {
            force,
            torque,
            ..default()
        }
    }
}

/// What is needed of a body to sum its loads. All of it is in world space.
pub(super) struct LoadedBody {
    pub center: Vec3,
    pub rotation: Rot,
    pub mass: f32,
    /// The principal moments, and their axes.
    pub moments: Vec3,
    pub axes: Rot,
}

impl LoadedBody {
    fn of(body: &Body, origin: DVec3) -> Self {
        Self {
            center: (body.frame.position - origin).as_vec3(),
            rotation: body.pose().rotation,
            mass: body.mass,
            moments: body.inertia * body.free_principal_axes(),
            axes: body.frame.rotation,
        }
    }

    /// The sum of some loads, and their moment about the centre of mass.
    fn resultant(&self, loads: impl Iterator<Item = Load>) -> [Vec3; 2] {
        let Self {
            center,
            rotation,
            mass,
            moments,
            axes,
        } = *self;
        let torque_for = |angular: Vec3| axes * (moments * (axes.inverse() * angular));
        loads.fold([Vec3::ZERO; 2], |[sum, moment], load| match load {
            Load::Central(push) => [sum + push, moment],
            Load::LocalCentral(push) => [sum + rotation * push, moment],
            Load::AtPoint(push, point) => [sum + push, moment + (point - center).cross(push)],
            Load::Turning(turn) => [sum, moment + turn],
            Load::LocalTurning(turn) => [sum, moment + rotation * turn],
            Load::Linear(rate) => [sum + rate * mass, moment],
            Load::LocalLinear(rate) => [sum + rotation * rate * mass, moment],
            Load::LinearAtPoint(rate, point) => [
                sum + rate * mass,
                moment + torque_for((point - center).cross(rate)),
            ],
            Load::Angular(rate) => [sum, moment + torque_for(rate)],
            Load::LocalAngular(rate) => [sum, moment + torque_for(rotation * rate)],
        })
    }
}
