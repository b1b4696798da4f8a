//! An assembly's bodies, and the inertia that geometric stiffness adds to them (Andrews, Teichmann and Kry
//! 2017, "Geometric stiffness for real-time constrained multibody dynamics").
//!
//! A joint force `F` at the end of a lever `r` turns a body back into line, like a spring of stiffness
//! `|r| |F|`. In a light link under tension that spring is far too fast for the substep `h`, and would shake
//! the link apart. So about each principal axis the link's moment of inertia is raised to at least
//!
//! ```text
//! h² Σ (|r| |F| + |torque|)
//! ```
//!
//! The added inertia has a spin of its own, like a flywheel, which lags the body's a little. That damps
//! vibration and leaves steady rotation alone.
//!
//! A taut distance joint resists sideways motion in the same way. Two soft rows give it *added mass* for
//! that; see [`Role::TransverseMass`](super::joints::Role::TransverseMass).

use glam::{DMat3, DQuat, DVec3};

use super::matrix::Vectors;
use super::rows::{CURVATURE, POSITION, VELOCITY};
use super::system::{Inertia, vector};
use crate::math::Vec3;
use crate::simulation::BodyId;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::{pack_spatial, unpack_rotation, unpack_spatial};
use crate::simulation::state::AddedInertia;
use crate::simulation::tuning::{
    ADDED_INERTIA_LAG, BOUNDED_WEIGHT, HARD_WEIGHT, MAX_PREDICTED_SPEED, MAX_TENSION_JUMP,
};

#[derive(Clone, Copy, Default)]
pub struct DirectBody {
    pub id: BodyId,
    pub solver_index: usize,
    pub joint_count: u32,
    pub mass: f32,
    bounding_radius: f32,
    inertia: Vec3,
    /// One on each locked world axis: linear, then angular.
    locks: [Vec3; 2],
    /// The linear and angular velocity after the last solve.
    solved: [Vec3; 2],
    /// What that solve added to them. The next one is predicted to add the same.
    prediction: [Vec3; 2],
    pub added_inertia: AddedInertia,
    /// `h Σ (|r| |F| + |torque|)` in the last solve, about each principal axis: the geometric stiffness
    /// times the substep.
    pub tension: Vec3,
}

impl DirectBody {
    pub fn new(id: BodyId, solver_index: u32, context: &Context) -> Self {
        let body = &context.state.bodies[id];
        // Two pinned bodies of one articulation may disagree, and then the joints must win.
        let pin = context
            .pinned
            .binary_search(&id)
            .map_or(0.0, |_| (BOUNDED_WEIGHT / HARD_WEIGHT) as f32);
        Self {
            id,
            solver_index: solver_index as usize,
            mass: body.mass,
            bounding_radius: body.extent.bounding_radius,
            inertia: body.inertia,
            locks: [
                (Vec3::ONE - body.locks().free_translation()).max(Vec3::splat(pin)),
                Vec3::ONE - body.locks().free_rotation(),
            ],
            solved: unpack_spatial(context.velocities.get(solver_index as usize)).into(),
            added_inertia: body.added_inertia,
            ..Self::default()
        }
    }

    /// Adds the predicted effect of the next direct solve to the velocity, for the iterative sweep to see.
    /// Without it, a contact would meet a link that seems to be falling. In the first substep the
    /// prediction is that the velocity does not change.
    pub fn predict_velocities(&mut self, is_first: bool, context: &Context) {
        let (linear, angular) = unpack_spatial(context.velocities.get(self.solver_index));
        if is_first {
            self.prediction = [self.solved[0] - linear, self.solved[1] - angular];
        }
        let row = pack_spatial(linear + self.prediction[0], angular + self.prediction[1]);
        context.velocities.set(self.solver_index, row);
    }

    /// The velocity of a point after the last solve.
    #[inline(always)]
    pub fn solved_velocity_at(&self, arm: Vec3) -> Vec3 {
        self.solved[0] + self.solved[1].cross(arm)
    }

    #[inline(always)]
    pub fn centripetal_acceleration_at(&self, arm: Vec3) -> Vec3 {
        self.solved[1].cross(self.solved[1].cross(arm))
    }

    pub fn spin_squared(&self) -> f32 {
        self.solved[1].length_squared()
    }

    pub fn clear_prediction(&mut self) {
        self.prediction = [Vec3::ZERO; 2];
    }

    /// Its velocity with the prediction taken out again, and then the last solve's result.
    #[inline(always)]
    pub fn velocities(&self, context: &Context) -> Vectors {
        let (linear, angular) = unpack_spatial(context.velocities.get(self.solver_index));
        let now = vector(
            (linear - self.prediction[0]).into(),
            (angular - self.prediction[1]).into(),
        );
        let last = vector(self.solved[0].into(), self.solved[1].into());
        Vectors(std::array::from_fn(|k| [now[k], last[k], 0.0, 0.0]))
    }

    /// Its block of `M`.
    #[inline(always)]
    pub fn inertia(
        &self,
        velocities: &Vectors,
        lock_weights: [f64; 2],
        context: &Context,
    ) -> Inertia {
        let rotation = unpack_rotation(context.mass_frames.get(self.solver_index));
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
        self.add_inertia(&mut inertia, velocities, self.tension * context.substep);
        inertia
    }

    /// Raises the moments of inertia to `min`. Inertia that is newly added starts at rest, so it brings no
    /// energy.
    #[inline(always)]
    fn add_inertia(&self, inertia: &mut Inertia, velocities: &Vectors, min: Vec3) {
        let added = (min - self.inertia).max(Vec3::ZERO);
        (inertia.moments, inertia.added_impulse) =
            (self.inertia.as_dvec3() + added.as_dvec3(), DVec3::ZERO);
        if added != Vec3::ZERO {
            let momentum = added.min(self.added_inertia.moments) * self.added_inertia.spin;
            let spin = column(velocities, VELOCITY)[1];
            for (k, axis) in inertia.axes.into_iter().enumerate() {
                let own = f64::from(momentum[k]) - f64::from(added[k]) * axis.dot(spin);
                inertia.added_impulse += axis * own;
            }
        }
    }

    /// If the tension has outgrown the inertia that the solve used, adds more and returns `true`.
    #[inline(always)]
    pub fn raise_inertia_if_needed(
        &self,
        inertia: &mut Inertia,
        velocities: &Vectors,
        substep: f32,
    ) -> bool {
        let (needed, moments) = (self.tension * substep, inertia.moments.as_vec3());
        let has_jumped = needed.cmpgt(moments * MAX_TENSION_JUMP).any();
        if has_jumped {
            self.add_inertia(inertia, velocities, needed.max(moments));
        }
        has_jumped
    }

    /// Takes the solution, with `curvature_share` of the curvature column.
    #[inline(always)]
    pub fn take_solution(
        &mut self,
        velocities: &Vectors,
        changes: &Vectors,
        curvature_share: f64,
        context: &Context,
    ) {
        let (before, pushed, curve) = (
            column(velocities, VELOCITY),
            column(changes, VELOCITY),
            column(changes, CURVATURE),
        );
        let change = [
            pushed[0] + curve[0] * curvature_share,
            pushed[1] + curve[1] * curvature_share,
        ];
        let solved = [
            (before[0] + change[0]).as_vec3(),
            (before[1] + change[1]).as_vec3(),
        ];
        let gain = [
            change[0].as_vec3() - self.prediction[0],
            change[1].as_vec3() - self.prediction[1],
        ];
        // A sudden change was an impact, and is not predicted to come again.
        let suddenness = (1.0
            - MAX_PREDICTED_SPEED / (gain[0].length() + gain[1].length() * self.bounding_radius))
            .max(0.0);
        self.solved = solved;
        self.prediction = [0, 1].map(|k| change[k].as_vec3() - gain[k] * suddenness);
        context.velocities.set(
            self.solver_index,
            pack_spatial(self.solved[0], self.solved[1]),
        );
    }

    /// Brings the added inertia's spin most of the way to the body's.
    #[inline(always)]
    pub fn update_added_spin(&mut self, inertia: &Inertia) {
        let moments = (inertia.moments - inertia.own_moments).as_vec3();
        let old = std::mem::take(&mut self.added_inertia);
        if moments != Vec3::ZERO {
            let spin = Vec3::from(inertia.axes.map(|axis| axis.as_vec3().dot(self.solved[1])));
            let lag = old.moments.min(moments) / moments.max(Vec3::splat(f32::MIN_POSITIVE))
                * ADDED_INERTIA_LAG;
            self.added_inertia = AddedInertia {
                moments,
                spin: spin + (old.spin - spin) * lag,
            };
        }
    }

    /// Writes its position correction: the position column times `seconds`.
    #[inline(always)]
    pub fn correct(&self, changes: &Vectors, seconds: f64, context: &Context) {
        let [shift, turn] = column(changes, POSITION).map(|rate| (rate * seconds).as_vec3());
        context
            .corrections
            .set(self.solver_index, pack_spatial(shift, turn));
    }
}

/// One column's linear and angular part.
#[inline(always)]
pub fn column(vectors: &Vectors, index: usize) -> [DVec3; 2] {
    let entry = |k: usize| vectors[k][index];
    [
        DVec3::new(entry(0), entry(1), entry(2)),
        DVec3::new(entry(3), entry(4), entry(5)),
    ]
}
