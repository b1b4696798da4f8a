//! x

use super::batch::ContactBatch;
use super::inputs::ContactInputs;
use crate::math::lanes::{LANES, Lanes, Wide};
use crate::math::wide::{WideTensor, WideVec3};
use crate::simulation::solver::colouring::Link;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::softness::Softness;
use crate::simulation::solver::solver_bodies::DUMMY;
use crate::simulation::tuning::{
    CONTACT_CYCLES_PER_SUBSTEP, CONTACT_DAMPING_RATIO, FIXED_CONTACT_CYCLES_PER_SUBSTEP,
    FRICTION_CENTER_GAP, FRICTION_CENTER_GAP_PER_ARM, LEAST_INVERSE_MASS,
};

impl<L: Lanes> ContactBatch<L> {
    #[inline(always)]
    pub fn prepare(&mut self, links: &[Link; LANES], context: &Context) {
        let inputs = ContactInputs::read(links, context);
        let times = [context.state.settings.time_step, context.warmth()];
        self.prepare_from(&inputs, links, times, context);
        self.softness = softness_of(&inputs, CONTACT_DAMPING_RATIO, context.substep);
    }

    /// The levers are to last for `duration`, and the first impulses are the forces times `warmth`.
    #[inline(always)]
    pub(super) fn prepare_from(
        &mut self,
        inputs: &ContactInputs<L>,
        links: &[Link; LANES],
        [duration, warmth]: [f32; 2],
        context: &Context,
    ) {
        self.take(inputs);
        self.locate(inputs);
        self.lead_arms(inputs, duration);
        self.find_effective_masses(inputs);
        self.swings = context.has_slender
            && (inputs.attitudes[0].is_slender() | inputs.attitudes[1].is_slender()).any();
        self.total_friction = WideVec3::zero();

        let [first, second, third, fourth, x, y, z, twist] = inputs.forces;
        for (point, force) in self.points[..self.point_count]
            .iter_mut()
            .zip([first, second, third, fourth])
        {
            point.impulse = point.mass.gt(0.0).select(force * warmth, 0.0);
            point.total = Wide::zero();
        }
        let force = WideVec3::new(x, y, z);
        self.friction.impulse = WideVec3::new(
            force.dot(self.tangents[0]),
            force.dot(self.tangents[1]),
            twist,
        ) * warmth;

        let running = inputs.surface_velocity;
        self.friction.drift = [running.dot(self.tangents[0]), running.dot(self.tangents[1])];
        if self.rolls {
            // At rest, the resistance cancels the torque with which friction would roll the body.
            let torque = -self.arms[0].cross(force * warmth);
            let guess = [-torque.dot(self.tangents[1]), torque.dot(self.tangents[0])];
            self.rolling.limit(guess, self.load().0);
        }

        if self.bounces {
            self.pull = ContactInputs::pull(links, context).dot(self.normal);
            self.least_bounce = ContactInputs::least_bounces(links, context);
            let (normal_part, _) = self.relative(&inputs.velocities);
            for (approach, point) in self
                .approach
                .iter_mut()
                .zip(&self.points[..self.point_count])
            {
                *approach = -point.part_of(normal_part);
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, inputs: &ContactInputs<L>) {
        (self.indices, self.point_count) = (inputs.indices, inputs.most_points);
        self.friction.coefficient = inputs.friction;
        self.friction.static_coefficient = inputs.static_friction;
        self.rolls = inputs.rolling_arm.gt(0.0).any();
        self.bounces = inputs.restitution.gt(0.0).any();
        if self.rolls || self.bounces {
            (self.restitution, self.rolling.arm) = (inputs.restitution, inputs.rolling_arm);
        }
        self.second_moves = self.indices[1] != [DUMMY; LANES];
    }

    /// Finds the manifold's axes and centre in the world, and each point's gap and offset.
    #[inline(always)]
    fn locate(&mut self, inputs: &ContactInputs<L>) {
        let axes = [
            inputs.attitudes[0].rotation.axes(),
            inputs.attitudes[1].rotation.axes(),
        ];
        self.normal = axes[1].mul(inputs.normal);
        self.tangents = self.normal.tangents();
        let far = inputs.anchors[0][0].length() * FRICTION_CENTER_GAP_PER_ARM;
        let per_gap = far.min(FRICTION_CENTER_GAP).recip_or_zero();
        let mut arms = [[WideVec3::zero(); 2]; 4];
        let (mut weights, mut total) = ([Wide::zero(); 4], Wide::zero());
        for (i, point) in self.points[..self.point_count].iter_mut().enumerate() {
            arms[i] = [
                axes[0].mul(inputs.anchors[i][0]),
                axes[1].mul(inputs.anchors[i][1]),
            ];
            let gap =
                self.normal.dot(inputs.between + arms[i][1] - arms[i][0]) + inputs.extra_gaps[i];
            (point.first_gap, point.gap) = (gap, gap);
            let nearness = (-gap.max(0.0) * per_gap + 1.0).max(1e-3);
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

    /// Turns the arms about the normal to where they will be halfway through the step. Friction at
    /// their first place would send a turntable's rider along the tangent, and so creep it outwards.
    #[inline(always)]
    fn lead_arms(&mut self, inputs: &ContactInputs<L>, step: f32) {
        for (arm, velocity) in self.arms.iter_mut().zip(&inputs.velocities) {
            let angle = (velocity.angular.dot(self.normal) * (0.5 * step))
                .min(0.1)
                .max(-0.1);
            *arm += self.normal.cross(*arm) * angle;
        }
    }

    /// Finds how the six velocities answer to the six impulses, and from that every mass.
    #[inline(always)]
    fn find_effective_masses(&mut self, inputs: &ContactInputs<L>) {
        self.inverse_masses = [
            inputs.axis_locks[0].stiffen(inputs.attitudes[0].world_inverse_mass()),
            inputs.axis_locks[1].stiffen(inputs.attitudes[1].world_inverse_mass()),
        ];
        let (normal, [first, second]) = (self.normal, self.tangents);
        let mut coupling = [[Wide::zero(); 6]; 6];
        for (inverse_mass, arm) in self
            .inverse_masses
            .iter()
            .zip(self.arms)
            .take(1 + usize::from(self.second_moves))
        {
            let levers = [
                arm.cross(normal),
                -second,
                first,
                arm.cross(first),
                arm.cross(second),
                normal,
            ];
            for (i, row) in coupling.iter_mut().enumerate() {
                let turn = inverse_mass.angular.mul(levers[i]);
                for (entry, lever) in row.iter_mut().zip(levers).take(i + 1) {
                    *entry += turn.dot(lever);
                }
            }
        }
        let [first_inverse_mass, second_inverse_mass] = [
            inputs.attitudes[0].inverse_mass,
            inputs.attitudes[1].inverse_mass,
        ];
        let is_fixed = first_inverse_mass.min(second_inverse_mass).le(0.0);
        if inputs.axis_locks[0].any || inputs.axis_locks[1].any {
            let inverse_mass = self.inverse_masses[0].linear + self.inverse_masses[1].linear;
            let directions = [(0, normal), (3, first), (4, second)];
            let is_restrained =
                inputs.axis_locks[0].holds_in_place() | inputs.axis_locks[1].holds_in_place();
            for (n, (i, pushed)) in directions.into_iter().enumerate() {
                for (j, moved) in directions.into_iter().take(n + 1) {
                    // A free lane gets the same bits whoever shares its batch.
                    let free = if i == j { inverse_mass.x } else { Wide::zero() };
                    coupling[i][j] +=
                        is_restrained.select(pushed.scale(inverse_mass).dot(moved), free);
                }
            }
        } else {
            for i in [0, 3, 4] {
                coupling[i][i] += first_inverse_mass + second_inverse_mass;
            }
        }
        let least_inverse_mass = is_fixed.select(
            first_inverse_mass + second_inverse_mass,
            first_inverse_mass.min(second_inverse_mass),
        ) * LEAST_INVERSE_MASS;
        let k = &coupling;
        let normal_part = WideTensor {
            diagonal: WideVec3::new(k[0][0], k[1][1], k[2][2]),
            xy: k[1][0],
            xz: k[2][0],
            yz: k[2][1],
        };
        for (i, point) in self.points[..self.point_count].iter_mut().enumerate() {
            point.response = normal_part.mul(point.lever());
            let inverse_mass = point.part_of(point.response);
            let counts = inputs.point_count.gt(i as f32) & inverse_mass.gt(least_inverse_mass);
            point.mass = counts.select(inverse_mass.recip_or_zero(), 0.0);
        }
        self.friction.find_effective_masses(k);
        if self.rolls {
            self.rolling
                .find_effective_masses([k[1][1], k[2][2]], &self.friction);
        }
    }
}

#[inline(always)]
pub fn softness_of<L: Lanes>(
    inputs: &ContactInputs<L>,
    damping_ratio: f32,
    substep: f32,
) -> Softness<Wide<L>> {
    let [a, b] = &inputs.attitudes;
    let fixed = Softness::new(FIXED_CONTACT_CYCLES_PER_SUBSTEP, damping_ratio, substep);
    let yielding = Softness::new(CONTACT_CYCLES_PER_SUBSTEP, damping_ratio, substep);
    let is_fixed = a.inverse_mass.min(b.inverse_mass).le(0.0);
    Softness::select(is_fixed, fixed.splat(), yielding.splat())
}
