//! An assembly's bodies, and the inertia that geometric stiffness adds to them (Andrews, Teichmann
//! and Kry 2017, "Geometric stiffness for real-time constrained multibody dynamics").
//!
//! A joint's force `F` at the end of a lever `r` turns a body back like a spring of stiffness `|r| |F|`.
//! In a taut, light link that spring is far too quick for the substep `h`, and would shake it apart.
//! So about each principal axis the link's moment of inertia is raised to at least
//!
//! ```text
//! h² Σ (|r| |F| + |torque|)
//! ```
//!
//! The added inertia is a flywheel, with a spin of its own. That lags the body's a little, which damps
//! a hum and leaves steady turning alone.

use glam::{DMat3, DQuat, DVec3};

use super::matrix::Vectors;
use super::rows::{CURVATURE, POSITION, VELOCITY};
use super::system::{Inertia, vector};
use crate::math::Vec3;
use crate::simulation::BodyId;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::{motion_in, rotation_in, row_of};
use crate::simulation::state::AddedInertia;
use crate::simulation::tuning::{
    BOUNDED_WEIGHT, FLYWHEEL_LAG, HARD_WEIGHT, MAX_FORECAST_SPEED, MAX_TENSION_JUMP,
};

#[derive(Clone, Copy, Default)]
pub struct DirectBody {
    pub id: BodyId,
    pub solver_index: usize,
    pub joint_count: u32,
    pub mass: f32,
    reach: f32,
    inertia: Vec3,
    /// One on each world axis along which it cannot move, and about which it cannot turn.
    locks: [Vec3; 2],
    /// The linear and angular velocity that the last solve left.
    solved: [Vec3; 2],
    /// What that solve added to them, which the iterative solver takes as a forecast of the next.
    forecast: [Vec3; 2],
    pub added_inertia: AddedInertia,
    /// `Σ (|r| |F| + |torque|)` in the last solve, times the substep.
    pub tension: Vec3,
}

impl DirectBody {
    pub fn new(id: BodyId, solver_index: u32, context: &Context) -> Self {
        let body = &context.state.bodies[id];
        // Two pins in one articulation may disagree, and then its joints must win.
        let pin = context
            .pinned
            .binary_search(&id)
            .map_or(0.0, |_| (BOUNDED_WEIGHT / HARD_WEIGHT) as f32);
        Self {
            id,
            solver_index: solver_index as usize,
            mass: body.mass,
            reach: body.extent.bounding_radius,
            inertia: body.inertia,
            locks: [
                (Vec3::ONE - body.locks().free_translation()).max(Vec3::splat(pin)),
                Vec3::ONE - body.locks().free_rotation(),
            ],
            solved: [body.linear_velocity, body.angular_velocity],
            added_inertia: body.added_inertia,
            ..Self::default()
        }
    }

    /// Shows the iterative solver what the next solve will do. Before the first, nothing is expected to change.
    pub fn anticipate(&mut self, is_first: bool, context: &Context) {
        let (linear, angular) = motion_in(context.velocities.get(self.solver_index));
        if is_first {
            self.forecast = [self.solved[0] - linear, self.solved[1] - angular];
        }
        let row = row_of(linear + self.forecast[0], angular + self.forecast[1]);
        context.velocities.set(self.solver_index, row);
    }

    pub fn spin_squared(&self) -> f32 {
        self.solved[1].length_squared()
    }

    pub fn forget_forecast(&mut self) {
        self.forecast = [Vec3::ZERO; 2];
    }

    /// Its velocity without the forecast, and the last solve's.
    #[inline(always)]
    pub fn velocities(&self, context: &Context) -> Vectors {
        let (linear, angular) = motion_in(context.velocities.get(self.solver_index));
        let now = vector(
            (linear - self.forecast[0]).into(),
            (angular - self.forecast[1]).into(),
        );
        let last = vector(self.solved[0].into(), self.solved[1].into());
        std::array::from_fn(|k| [now[k], last[k], 0.0, 0.0])
    }

    #[inline(always)]
    pub fn inertia(
        &self,
        velocities: &Vectors,
        lock_weights: [f64; 2],
        context: &Context,
    ) -> Inertia {
        let rotation = rotation_in(context.attitudes.get(self.solver_index));
        let axes = DMat3::from_quat(DQuat::from_vec4(rotation.xyz.extend(rotation.w).into()));
        let mut inertia = Inertia {
            mass: self.mass.into(),
            own_moments: self.inertia.into(),
            axes: [axes.x_axis, axes.y_axis, axes.z_axis],
            ..Inertia::default()
        };
        if self.locks != [Vec3::ZERO; 2] {
            inertia.axis_locks = vector(
                self.locks[0].as_dvec3() * lock_weights[0],
                self.locks[1].as_dvec3() * lock_weights[1],
            );
        }
        self.add_flywheel(&mut inertia, velocities, self.tension * context.substep);
        inertia
    }

    /// Raises the moments to `least`. What the flywheel gains in size starts at rest, so it gains no energy.
    #[inline(always)]
    fn add_flywheel(&self, inertia: &mut Inertia, velocities: &Vectors, least: Vec3) {
        let added = (least - self.inertia).max(Vec3::ZERO);
        (inertia.moments, inertia.flywheel) =
            (self.inertia.as_dvec3() + added.as_dvec3(), DVec3::ZERO);
        if added != Vec3::ZERO {
            let momentum = added.min(self.added_inertia.moments) * self.added_inertia.spin;
            let spin = part(velocities, VELOCITY)[1];
            for (k, axis) in inertia.axes.into_iter().enumerate() {
                let own = f64::from(momentum[k]) - f64::from(added[k]) * axis.dot(spin);
                inertia.flywheel += axis * own;
            }
        }
    }

    /// Tells whether the tension has outgrown the inertia that the solve was given, and makes up for it.
    #[inline(always)]
    pub fn keep_up(&self, inertia: &mut Inertia, velocities: &Vectors, substep: f32) -> bool {
        let (needed, moments) = (self.tension * substep, inertia.moments.as_vec3());
        let has_jumped = needed.cmpgt(moments * MAX_TENSION_JUMP).any();
        if has_jumped {
            self.add_flywheel(inertia, velocities, needed.max(moments));
        }
        has_jumped
    }

    /// Takes the solve's velocities, with so much of the curvature's.
    #[inline(always)]
    pub fn accept(
        &mut self,
        velocities: &Vectors,
        changes: &Vectors,
        curvature: f64,
        context: &Context,
    ) {
        let (before, pushed, curve) = (
            part(velocities, VELOCITY),
            part(changes, VELOCITY),
            part(changes, CURVATURE),
        );
        let change = [
            pushed[0] + curve[0] * curvature,
            pushed[1] + curve[1] * curvature,
        ];
        let solved = [
            (before[0] + change[0]).as_vec3(),
            (before[1] + change[1]).as_vec3(),
        ];
        let gain = [
            change[0].as_vec3() - self.forecast[0],
            change[1].as_vec3() - self.forecast[1],
        ];
        let blow = (1.0 - MAX_FORECAST_SPEED / (gain[0].length() + gain[1].length() * self.reach))
            .max(0.0);
        self.solved = solved;
        self.forecast = [0, 1].map(|k| change[k].as_vec3() - gain[k] * blow);
        context
            .velocities
            .set(self.solver_index, row_of(self.solved[0], self.solved[1]));
    }

    #[inline(always)]
    pub fn spin_flywheel(&mut self, inertia: &Inertia) {
        let moments = (inertia.moments - inertia.own_moments).as_vec3();
        let old = std::mem::take(&mut self.added_inertia);
        if moments != Vec3::ZERO {
            let spin = Vec3::from(inertia.axes.map(|axis| axis.as_vec3().dot(self.solved[1])));
            let lag = old.moments.min(moments) / moments.max(Vec3::splat(f32::MIN_POSITIVE))
                * FLYWHEEL_LAG;
            self.added_inertia = AddedInertia {
                moments,
                spin: spin + (old.spin - spin) * lag,
            };
        }
    }

    /// Asks for it to be moved by so many seconds of the position column.
    #[inline(always)]
    pub fn correct(&self, changes: &Vectors, seconds: f64, context: &Context) {
        let [shift, turn] = part(changes, POSITION).map(|rate| (rate * seconds).as_vec3());
        context
            .corrections
            .set(self.solver_index, row_of(shift, turn));
    }
}

/// One column's linear and angular part.
#[inline(always)]
pub fn part(vectors: &Vectors, column: usize) -> [DVec3; 2] {
    let entry = |k: usize| vectors[k][column];
    [
        DVec3::new(entry(0), entry(1), entry(2)),
        DVec3::new(entry(3), entry(4), entry(5)),
    ]
}
