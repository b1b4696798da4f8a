//! Prepares a batch of contacts for a step: their Jacobians, effective masses and warm-start impulses.

use super::batch::{ContactBatch, coupling_index};
use super::inputs::{ContactInputs, ContactRecords};
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::{WideTensor, WideVec3};
use crate::simulation::solver::colouring::Constraint;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::softness::Softness;
use crate::simulation::tuning::{
    CONTACT_CYCLES_PER_SUBSTEP, CONTACT_DAMPING_RATIO, FIXED_CONTACT_CYCLES_PER_SUBSTEP,
    FRICTION_CENTER_GAP, FRICTION_CENTER_GAP_PER_ARM, MIN_INVERSE_MASS,
};

impl<L: Lanes> ContactBatch<L> {
    #[inline(always)]
    pub fn prepare(&mut self, constraints: &[Constraint], context: &Context) {
        let mut records = ContactRecords::default();
        records.read(constraints, context);
        let inputs = ContactInputs::new(&records, constraints, context);
        let times = [context.state.settings.time_step, context.warm_start_scale()];
        self.prepare_from(&inputs, constraints, times, context);
        self.softness = softness_of(&inputs, CONTACT_DAMPING_RATIO, context.substep);
        self.slow_push_out(&inputs, constraints, context);
    }

    /// The Jacobians will be used for `duration` seconds. The stored forces times `warm_start_scale` are
    /// the first impulses.
    #[inline(always)]
    pub(super) fn prepare_from(
        &mut self,
        inputs: &ContactInputs<L>,
        constraints: &[Constraint],
        [duration, warm_start_scale]: [f32; 2],
        context: &Context,
    ) {
        self.copy_materials(inputs);
        self.locate(inputs);
        self.advance_arms(inputs, duration);
        self.find_effective_masses(inputs);
        self.has_swing = inputs.has_slender;
        self.total_friction = WideVec3::zero();

        let [first, second, third, fourth, x, y, z, twist] = inputs.forces();
        for (point, force) in self.points[..self.point_count]
            .iter_mut()
            .zip([first, second, third, fourth])
        {
            point.impulse = point.mass.gt(0.0).select(force * warm_start_scale, 0.0);
            point.total = Wide::zero();
        }
        let force = WideVec3::new(x, y, z);
        self.friction.impulse = WideVec3::new(
            force.dot(self.tangents[0]),
            force.dot(self.tangents[1]),
            twist,
        ) * warm_start_scale;

        // A conveyor's surface moves although its body does not.
        let surface_velocity = inputs.surface_velocity;
        self.friction.surface_slip = [
            surface_velocity.dot(self.tangents[0]),
            surface_velocity.dot(self.tangents[1]),
        ];
        if self.has_rolling {
            // Rolling resistance is not stored. At rest it cancels the torque of friction, so start from
            // that.
            let torque = -self.arms[0].cross(force * warm_start_scale);
            let guess = [-torque.dot(self.tangents[1]), torque.dot(self.tangents[0])];
            self.rolling.set_clamped(guess, self.load().0);
        }

        if self.has_restitution {
            self.closing_acceleration =
                ContactInputs::closing_acceleration(constraints, context).dot(self.normal);
            self.restitution_threshold =
                ContactInputs::restitution_thresholds(constraints, context);
            let (normal_part, _) = self.relative(&inputs.velocities);
            for (approach_speed, point) in self
                .approach_speed
                .iter_mut()
                .zip(&self.points[..self.point_count])
            {
                *approach_speed = -point.project(normal_part);
            }
        }
    }

    /// Copies the materials, and notes which features any lane needs.
    #[inline(always)]
    fn copy_materials(&mut self, inputs: &ContactInputs<L>) {
        (self.indices, self.point_count) = (inputs.records.indices, inputs.records.max_points);
        self.friction.coefficient = inputs.friction;
        self.friction.static_coefficient = inputs.static_friction;
        self.has_rolling = inputs.rolling_arm.gt(0.0).any();
        self.has_restitution = inputs.restitution.gt(0.0).any();
        if self.has_rolling || self.has_restitution {
            (self.restitution, self.rolling.arm) = (inputs.restitution, inputs.rolling_arm);
        }
        self.second_moves = self.indices[1].any_moves();
    }

    /// Finds the normal, the tangents and the manifold's centre in the world, and each point's gap and
    /// offset.
    ///
    /// Friction acts at the centre, so that is a mean in which speculative points hardly count.
    #[inline(always)]
    fn locate(&mut self, inputs: &ContactInputs<L>) {
        let axes = [
            inputs.mass_frames[0].rotation.axes(),
            inputs.mass_frames[1].rotation.axes(),
        ];
        self.normal = axes[1].mul(inputs.normal);
        self.tangents = self.normal.tangents();
        let mut inverse_cutoff = Wide::zero();
        let mut arms = [[WideVec3::zero(); 2]; 4];
        let (mut weights, mut total) = ([Wide::zero(); 4], Wide::zero());
        for (i, point) in self.points[..self.point_count].iter_mut().enumerate() {
            let (anchors, extra_gap) = inputs.point(i);
            if i == 0 {
                let cutoff_gap = anchors[0].length() * FRICTION_CENTER_GAP_PER_ARM;
                inverse_cutoff = cutoff_gap.min(FRICTION_CENTER_GAP).recip_or_zero();
            }
            arms[i] = [axes[0].mul(anchors[0]), axes[1].mul(anchors[1])];
            let gap = self.normal.dot(inputs.between + arms[i][1] - arms[i][0]) + extra_gap;
            (point.initial_gap, point.gap) = (gap, gap);
            let nearness = (-gap.max(0.0) * inverse_cutoff + 1.0).max(1e-3);
            weights[i] = inputs.point_count.gt(i as f32).select(nearness, 0.0);
            total += weights[i];
        }
        self.arms = [WideVec3::zero(); 2];
        for (arms, weight) in arms.iter().zip(weights).take(self.point_count) {
            let share = weight / total.max(1e-6);
            self.arms[0] += arms[0] * share;
            self.arms[1] += arms[1] * share;
        }
        for (point, arms) in self.points[..self.point_count].iter_mut().zip(&arms) {
            let offset = arms[0] - self.arms[0];
            let (x, y) = (offset.dot(self.tangents[0]), offset.dot(self.tangents[1]));
            (point.offset, point.distance) = ([x, y], (x * x + y * y).sqrt());
        }
    }

    /// Rotates the arms about the normal to where they will be halfway through the step. With the arms of
    /// the step's start, friction would push a box on a turntable along the tangent, and it would creep
    /// outwards.
    #[inline(always)]
    fn advance_arms(&mut self, inputs: &ContactInputs<L>, step: f32) {
        for (arm, velocity) in self.arms.iter_mut().zip(&inputs.velocities) {
            let angle = (velocity.angular.dot(self.normal) * (0.5 * step))
                .min(0.1)
                .max(-0.1);
            *arm += self.normal.cross(*arm) * angle;
        }
        // The gaps have been measured from the pivots, and only now do the levers need their length.
        if let Some(pivots) = inputs.pivots() {
            let arm = inputs.mass_frames[1].rotation.rotate(pivots);
            let halfway = inputs.velocities[1].angular.cross(arm) * (0.5 * step);
            self.arms[1] += arm + halfway;
        }
    }

    /// Builds the 6 by 6 matrix `K = J M⁻¹ Jᵀ` of the normal part and the friction part. All effective
    /// masses follow from it.
    #[inline(always)]
    fn find_effective_masses(&mut self, inputs: &ContactInputs<L>) {
        self.inverse_masses = [
            inputs.axis_locks[0].restrict(inputs.mass_frames[0].world_inverse_mass()),
            inputs.axis_locks[1].restrict(inputs.mass_frames[1].world_inverse_mass()),
        ];
        let (normal, [t1, t2]) = (self.normal, self.tangents);
        let mut k = [[Wide::zero(); 6]; 6];
        for (inverse_mass, arm) in self
            .inverse_masses
            .iter()
            .zip(self.arms)
            .take(1 + usize::from(self.second_moves))
        {
            // The angular half of each row of `J`. Only the lower triangle of `K` is filled.
            let levers = [
                arm.cross(normal),
                -t2,
                t1,
                arm.cross(t1),
                arm.cross(t2),
                normal,
            ];
            for (i, row) in k.iter_mut().enumerate() {
                let turn = inverse_mass.angular.mul(levers[i]);
                for (entry, jacobian) in row.iter_mut().zip(levers).take(i + 1) {
                    *entry += turn.dot(jacobian);
                }
            }
        }
        let [first_inverse_mass, second_inverse_mass] = [
            inputs.mass_frames[0].inverse_mass,
            inputs.mass_frames[1].inverse_mass,
        ];
        // Now the linear half. Axis locks make the inverse mass depend on the direction.
        let is_fixed = first_inverse_mass.min(second_inverse_mass).le(0.0);
        if inputs.axis_locks[0].any || inputs.axis_locks[1].any {
            let inverse_mass = self.inverse_masses[0].linear + self.inverse_masses[1].linear;
            let directions = [(0, normal), (3, t1), (4, t2)];
            let is_locked =
                inputs.axis_locks[0].locks_translation() | inputs.axis_locks[1].locks_translation();
            for (n, (i, pushed)) in directions.into_iter().enumerate() {
                for (j, moved) in directions.into_iter().take(n + 1) {
                    // A lane without locks must get the same bits whichever lanes share its batch.
                    let free = if i == j { inverse_mass.x } else { Wide::zero() };
                    k[i][j] += is_locked.select(pushed.scale(inverse_mass).dot(moved), free);
                }
            }
        } else {
            for i in [0, 3, 4] {
                k[i][i] += first_inverse_mass + second_inverse_mass;
            }
        }
        // A point that pushes only against locked axes would have a huge mass. It is skipped.
        let min_inverse_mass = is_fixed.select(
            first_inverse_mass + second_inverse_mass,
            first_inverse_mass.min(second_inverse_mass),
        ) * MIN_INVERSE_MASS;
        let normal_part = WideTensor {
            diagonal: WideVec3::new(k[0][0], k[1][1], k[2][2]),
            xy: k[1][0],
            xz: k[2][0],
            yz: k[2][1],
        };
        for i in 0..self.point_count {
            let response = normal_part.mul(self.points[i].impulse_at_center(1.0.into()));
            for earlier in 0..i {
                self.couplings[coupling_index(earlier, i)] = self.points[earlier].project(response);
            }
            let point = &mut self.points[i];
            let inverse_mass = point.project(response);
            point.response = response.x;
            let counts = inputs.point_count.gt(i as f32) & inverse_mass.gt(min_inverse_mass);
            point.mass = counts.select(inverse_mass.recip_or_zero(), 0.0);
        }
        self.friction.find_effective_masses(&k);
        if self.has_rolling || self.has_restitution {
            self.normal_response = normal_part;
        }
        if self.has_rolling {
            self.rolling
                .find_effective_masses([k[1][1], k[2][2]], &self.friction);
        }
    }
}

/// A contact with a static or kinematic body can be stiffer than one between two dynamic bodies.
#[inline(always)]
pub fn softness_of<L: Lanes>(
    inputs: &ContactInputs<L>,
    damping_ratio: f32,
    substep: f32,
) -> Softness<Wide<L>> {
    let [a, b] = &inputs.mass_frames;
    let fixed = Softness::new(FIXED_CONTACT_CYCLES_PER_SUBSTEP, damping_ratio, substep);
    let yielding = Softness::new(CONTACT_CYCLES_PER_SUBSTEP, damping_ratio, substep);
    let is_fixed = a.inverse_mass.min(b.inverse_mass).le(0.0);
    Softness::select(is_fixed, fixed.splat(), yielding.splat())
}
