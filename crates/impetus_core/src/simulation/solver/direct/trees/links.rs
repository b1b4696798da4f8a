//! The bodies of a batch of trees. [`bodies`](crate::simulation::solver::direct::bodies) explains their added
//! inertia.

use super::articulated::{Column, Node, SpatialInertia, SpatialVector};
use crate::math::doubles::{Choice, Doubles, MAX_WIDTH};
use crate::math::lanes::{FIELDS, Row};
use crate::math::triple::{Tensor, Triple};
use crate::simulation::BodyId;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::direct::rows::{CURVATURE, POSITION, VELOCITY};
use crate::simulation::solver::direct::updates::StateUpdates;
use crate::simulation::solver::solver_bodies::{BodyTable, DUMMY_BODY};
use crate::simulation::state::AddedInertia;
use crate::simulation::tuning::{ADDED_INERTIA_LAG, MAX_PREDICTED_SPEED, MAX_TENSION_JUMP};

/// The same body of each tree, as it lasts from substep to substep.
#[derive(Clone, Default)]
pub struct Link<T> {
    pub ids: [BodyId; MAX_WIDTH],
    /// The dummy, in a lane that is not used.
    pub indices: [u32; MAX_WIDTH],
    pub joint_count: u32,
    pub mass: T,
    bounding_radius: T,
    moments: Triple<T>,
    /// The velocity after the last solve, and what the next is predicted to add.
    pub solved: SpatialVector<T>,
    pub prediction: SpatialVector<T>,
    added_moments: Triple<T>,
    added_spin: Triple<T>,
    pub tension: Triple<T>,
}

/// What one substep knows of a [`Link`].
#[derive(Clone, Default)]
pub struct LinkSolve<T> {
    pub velocity: SpatialVector<T>,
    /// From its anchor to its centre of mass.
    pub center: Triple<T>,
    axes: [Triple<T>; 3],
    added_moments: Triple<T>,
    added_impulse: Triple<T>,
    tensor: Tensor<T>,
    /// `Δv` of each column, at the centre of mass.
    pub changes: [SpatialVector<T>; 3],
    /// The linear impulse from the joint with its parent, for each column.
    pub forces: [Triple<T>; 3],
}

impl<T: Doubles> Link<T> {
    #[inline(always)]
    fn gather(&self, table: &BodyTable) -> [T; FIELDS] {
        let mut rows = [Row::default(); MAX_WIDTH];
        for (row, &index) in rows.iter_mut().zip(&self.indices).take(T::WIDTH) {
            *row = table.get(index as usize);
        }
        T::from_rows(&rows)
    }

    #[inline(always)]
    fn gather_velocity(&self, context: &Context) -> SpatialVector<T> {
        let [x, y, z, _, about_x, about_y, about_z, _] = self.gather(&context.velocities);
        SpatialVector::new(Triple::new(x, y, z), Triple::new(about_x, about_y, about_z))
    }

    /// Writes the lanes whose bits are set.
    #[inline(always)]
    fn scatter(&self, vector: SpatialVector<T>, table: &BodyTable, lanes: u64) {
        let (
            SpatialVector {
                linear: a,
                angular: b,
            },
            zero,
        ) = (vector, T::default());
        let rows = T::to_rows([a.x, a.y, a.z, zero, b.x, b.y, b.z, zero]);
        for (lane, &index) in self.indices.iter().enumerate().take(T::WIDTH) {
            if index != DUMMY_BODY && lanes >> lane & 1 == 1 {
                table.set(index as usize, rows[lane]);
            }
        }
    }

    /// Loads the bodies that `ids` and `indices` name.
    #[inline(always)]
    pub fn prepare(&mut self, context: &Context) {
        let (mut masses, mut added) = ([Row::default(); MAX_WIDTH], [Row::default(); MAX_WIDTH]);
        for lane in 0..T::WIDTH {
            let body = &context.state.bodies[self.ids[lane]];
            let (
                own,
                AddedInertia {
                    moments: m,
                    spin: s,
                },
            ) = (body.inertia, body.added_inertia);
            let radius = body.extent.bounding_radius;
            masses[lane] = Row([own.x, own.y, own.z, body.mass, radius, 0.0, 0.0, 0.0]);
            added[lane] = Row([m.x, m.y, m.z, s.x, s.y, s.z, 0.0, 0.0]);
        }
        let [x, y, z, mass, radius, ..] = T::from_rows(&masses);
        (self.moments, self.mass, self.bounding_radius) = (Triple::new(x, y, z), mass, radius);
        let [x, y, z, spin_x, spin_y, spin_z, ..] = T::from_rows(&added);
        (self.added_moments, self.added_spin) =
            (Triple::new(x, y, z), Triple::new(spin_x, spin_y, spin_z));
        (self.solved, self.prediction) = (self.gather_velocity(context), SpatialVector::default());
        self.tension = Triple::default();
    }

    /// Adds the predicted effect of the next solve to the velocity, for the iterative sweep to see.
    #[inline(always)]
    pub fn predict_velocities(&mut self, is_first: bool, context: &Context) {
        let velocity = self.gather_velocity(context);
        if is_first {
            self.prediction = self.solved - velocity;
        }
        self.scatter(velocity + self.prediction, &context.velocities, u64::MAX);
    }

    /// Reads its velocity, with the prediction taken out again, and finds its inertia.
    #[inline(always)]
    pub fn begin(&self, solve: &mut LinkSolve<T>, context: &Context) {
        solve.velocity = self.gather_velocity(context) - self.prediction;
        let [x, y, z, w, ..] = self.gather(&context.mass_frames);
        solve.axes = Triple::new(x, y, z).rotated_axes(w, 1.0.into());
        let lacking = self.tension * T::from(context.substep.into()) - self.moments;
        self.add_inertia(solve, lacking.max(Triple::default()));
    }

    /// Inertia that is newly added starts at rest, so it brings no energy.
    #[inline(always)]
    fn add_inertia(&self, solve: &mut LinkSolve<T>, added: Triple<T>) {
        let momentum = added.min(self.added_moments).scale(self.added_spin);
        let spin = solve.velocity.angular.along(&solve.axes);
        solve.added_impulse = (momentum - added.scale(spin)).combine(&solve.axes);
        solve.tensor = Tensor::from_principal(solve.axes, self.moments + added);
        solve.added_moments = added;
    }

    /// Adds inertia in those of `lanes` where the tension has outgrown it, and returns them.
    #[inline(always)]
    pub fn raise_inertia_if_needed(&self, solve: &mut LinkSolve<T>, lanes: u64, substep: T) -> u64 {
        let needed = self.tension * substep;
        let most = (self.moments + solve.added_moments) * T::from(MAX_TENSION_JUMP.into());
        let jumped =
            (needed.x.gt(most.x) | needed.y.gt(most.y) | needed.z.gt(most.z)).bits() & lanes;
        if jumped != 0 {
            let raised = (needed - self.moments).max(solve.added_moments);
            self.add_inertia(
                solve,
                raised.where_else(Choice::from_bits(jumped), solve.added_moments),
            );
        }
        jumped
    }

    /// Writes its own inertia and impulse, and clears the rest of the first `columns`.
    #[inline(always)]
    pub fn write_node(&self, solve: &LinkSolve<T>, node: &mut Node<T>, columns: usize) {
        node.inertia = SpatialInertia::of_body(self.mass, solve.tensor, solve.center);
        let Triple { x, y, z } = self.moments + solve.added_moments;
        (node.least_moment, node.stiffness) = (x.min(y).min(z), Tensor::default());
        for column in &mut node.columns[..columns] {
            *column = Column::default();
        }
        node.columns[VELOCITY].whole.angular = solve.added_impulse;
    }

    /// `M x`, where both the motion and the momentum are taken at its anchor.
    #[inline(always)]
    pub fn momentum(&self, solve: &LinkSolve<T>, motion: SpatialVector<T>) -> SpatialVector<T> {
        let linear = motion.at(solve.center).linear * self.mass;
        SpatialVector::new(linear, solve.tensor.mul(motion.angular)).acting_at(solve.center)
    }

    /// `xᵀ M x`, without the added inertia, which has no energy to give back.
    #[inline(always)]
    pub fn norm_squared(&self, solve: &LinkSolve<T>, motion: SpatialVector<T>) -> T {
        let spin = motion.angular.along(&solve.axes);
        motion.linear.dot(motion.linear) * self.mass + spin.scale(self.moments).dot(spin)
    }

    /// The same of the curvature column, with it.
    #[inline(always)]
    pub fn curvature_norm_squared(&self, solve: &LinkSolve<T>) -> T {
        let SpatialVector { linear, angular } = solve.changes[CURVATURE];
        linear.dot(linear) * self.mass + solve.tensor.mul(angular).dot(angular)
    }

    /// Takes the solution, with `curvature_share` of the curvature column.
    #[inline(always)]
    pub fn take_solution(&mut self, solve: &LinkSolve<T>, curvature_share: T, context: &Context) {
        let change = solve.changes[VELOCITY] + solve.changes[CURVATURE] * curvature_share;
        let gain = change - self.prediction;
        // A sudden change was an impact, and is not predicted to come again.
        let size = gain.linear.norm() + gain.angular.norm() * self.bounding_radius;
        let suddenness = (T::from(1.0) - T::from(MAX_PREDICTED_SPEED.into()) / size).max(0.0);
        (self.solved, self.prediction) = (solve.velocity + change, change - gain * suddenness);
        self.scatter(self.solved, &context.velocities, u64::MAX);

        // The added inertia's spin comes most of the way to the body's.
        let (moments, spin) = (solve.added_moments, self.solved.angular.along(&solve.axes));
        let (kept, mut lag) = (self.added_moments.min(moments), Triple::default());
        if (kept.x + kept.y + kept.z).gt(0.0).bits() != 0 {
            let Triple { x, y, z } = moments.max(Triple::all(f64::MIN_POSITIVE.into()));
            lag =
                Triple::new(kept.x / x, kept.y / y, kept.z / z) * T::from(ADDED_INERTIA_LAG.into());
        }
        (self.added_moments, self.added_spin) =
            (moments, spin + (self.added_spin - spin).scale(lag));
    }

    /// Writes its position correction in `lanes`: the position column times `seconds`.
    #[inline(always)]
    pub fn correct(&self, solve: &LinkSolve<T>, seconds: T, lanes: u64, context: &Context) {
        self.scatter(
            solve.changes[POSITION] * seconds,
            &context.corrections,
            lanes,
        );
    }

    pub fn store(&self, lane: usize, updates: &mut StateUpdates, context: &Context) {
        let (id, moments) = (self.ids[lane], self.added_moments.in_lane(lane).as_vec3());
        let mut added = AddedInertia::default();
        if moments != added.moments {
            (added.moments, added.spin) = (moments, self.added_spin.in_lane(lane).as_vec3());
        }
        if added != context.state.bodies[id].added_inertia {
            updates.added_inertias.push((id, added));
        }
    }
}
