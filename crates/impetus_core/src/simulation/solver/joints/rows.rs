//! The parts that an iterative joint is made of: a block of locked rows, and free rows.
//!
//! ```text
//! locked block   Δλ = -K⁻¹ (mass_scale · J v + bias_rate · C) - impulse_scale · λ        K = J M⁻¹ Jᵀ
//! free row       a spring, then a motor, then two limits, each a scalar constraint
//! ```

use std::f32::consts::TAU;

use crate::math::Vec3;
use crate::math::lanes::{Lanes, Mask, Wide};
use crate::math::wide::{WideTensor, WideVec3};
use crate::simulation::solver::joint_geometry::NO_LIMIT;
use crate::simulation::solver::softness::Softness;
use crate::simulation::solver::solver_bodies::{InverseMass, Spatial};
use crate::simulation::tuning::{JOINT_CYCLES_PER_SUBSTEP, MAX_JOINT_CORRECTION_SPEED};
use crate::simulation::{JointAxis, SpringRate};

/// `h² k / m` of a rigid row, which is a soft constraint too.
const RIGID_STIFFNESS: f32 = (TAU * JOINT_CYCLES_PER_SUBSTEP) * (TAU * JOINT_CYCLES_PER_SUBSTEP);

/// One row of `J`. Times an impulse, it is also the impulse on the second body and the opposite of that on
/// the first.
#[derive(Clone, Copy, Default)]
pub struct Jacobian<L: Lanes> {
    pub linear: WideVec3<L>,
    pub angular: [WideVec3<L>; 2],
}

impl<L: Lanes> Jacobian<L> {
    #[inline(always)]
    pub fn along(direction: WideVec3<L>, arms: [WideVec3<L>; 2]) -> Self {
        Self {
            linear: direction,
            angular: [arms[0].cross(direction), arms[1].cross(direction)],
        }
    }

    #[inline(always)]
    pub fn about(axis: WideVec3<L>) -> Self {
        Self {
            linear: WideVec3::zero(),
            angular: [axis; 2],
        }
    }

    /// Packs the bodies' velocities so that [`Self::dot`] with a row gives `J v`.
    #[inline(always)]
    pub fn of_motion([a, b]: &[Spatial<L>; 2]) -> Self {
        Self {
            linear: b.linear - a.linear,
            angular: [-a.angular, b.angular],
        }
    }

    /// For packed velocities: the second body's angular velocity relative to the first.
    #[inline(always)]
    fn spin(&self) -> WideVec3<L> {
        self.angular[0] + self.angular[1]
    }

    /// `M⁻¹ Jᵀ`: the packed velocities that this impulse causes.
    #[inline(always)]
    pub fn response(&self, [a, b]: &[InverseMass<L>; 2]) -> Self {
        Self {
            linear: self.linear.scale(a.linear + b.linear),
            angular: [
                a.angular.mul(self.angular[0]),
                b.angular.mul(self.angular[1]),
            ],
        }
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> Wide<L> {
        self.linear.dot(other.linear)
            + self.angular[0].dot(other.angular[0])
            + self.angular[1].dot(other.angular[1])
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self, factor: Wide<L>) {
        self.linear += other.linear * factor;
        self.angular[0] += other.angular[0] * factor;
        self.angular[1] += other.angular[1] * factor;
    }
}

/// Up to six locked coordinates, solved as one block: three linear, then three angular. A lane that leaves
/// one free has a zero row there.
#[derive(Clone, Default)]
pub struct Locks<L: Lanes> {
    /// Zero, three or six.
    pub count: usize,
    pub along: [Jacobian<L>; 3],
    /// An angular row keeps only its axis, which is a third of the work.
    pub about: [WideVec3<L>; 3],
    pub errors: [Wide<L>; 6],
    pub impulses: [Wide<L>; 6],
    /// The relative angular velocity that a unit impulse on each linear row causes.
    spins: [WideVec3<L>; 3],
    /// The sum of the two inverse inertia tensors.
    turning: WideTensor<L>,
    /// `K`, factored as `L D Lᵀ`: `L` below the diagonal, and `D⁻¹` on it.
    factors: [[Wide<L>; 6]; 6],
}

impl<L: Lanes> Locks<L> {
    /// Builds `K` and factorises it.
    #[inline(always)]
    pub fn factor(&mut self, inverse_mass: &[InverseMass<L>; 2]) {
        if self.count == 0 {
            return;
        }
        self.turning = inverse_mass[0].angular + inverse_mass[1].angular;
        for i in 0..3 {
            let response = self.along[i].response(inverse_mass);
            self.spins[i] = response.spin();
            let mut coupling = [Wide::zero(); 6];
            for (entry, row) in coupling.iter_mut().zip(&self.along) {
                *entry = response.dot(row);
            }
            self.factor_row(i, coupling);
        }
        if self.count == 6 {
            self.factor_row(3, self.rates_of_torque(self.about[0]));
            self.factor_row(4, self.rates_of_torque(self.about[1]));
            self.factor_row(5, self.rates_of_torque(self.about[2]));
        }
    }

    #[inline(always)]
    fn factor_row(&mut self, i: usize, mut coupling: [Wide<L>; 6]) {
        let mut pivot = coupling[i];
        for j in 0..i {
            for k in 0..j {
                coupling[j] -= coupling[k] * self.factors[j][k];
            }
            self.factors[i][j] = coupling[j] * self.factors[j][j];
            pivot -= coupling[j] * self.factors[i][j];
        }
        // Rounding can leave nothing of a row that nearly repeats the others.
        self.factors[i][i] = pivot.max(coupling[i] * 1e-5).recip_or_zero();
    }

    /// `J v`.
    #[inline(always)]
    fn rates(&self, motion: &Jacobian<L>) -> [Wide<L>; 6] {
        let mut rates = [Wide::zero(); 6];
        for i in 0..3 {
            rates[i] = self.along[i].dot(motion);
            if self.count == 6 {
                rates[i + 3] = self.about[i].dot(motion.spin());
            }
        }
        rates
    }

    /// `J v` for the velocities that a unit angular impulse about `axis` causes.
    #[inline(always)]
    fn rates_of_torque(&self, axis: WideVec3<L>) -> [Wide<L>; 6] {
        let mut rates = [Wide::zero(); 6];
        for i in 0..3 {
            rates[i] = self.spins[i].dot(axis);
            if self.count == 6 {
                rates[i + 3] = self.about[i].dot(self.turning.mul(axis));
            }
        }
        rates
    }

    /// `-K⁻¹ rates`: the impulses that cancel these rates.
    #[inline(always)]
    fn impulses_against(&self, rates: [Wide<L>; 6]) -> [Wide<L>; 6] {
        // A fixed count lets the loops unroll.
        match self.count {
            6 => self.substitute::<6>(rates),
            _ => self.substitute::<3>(rates),
        }
    }

    #[inline(always)]
    fn substitute<const COUNT: usize>(&self, mut rates: [Wide<L>; 6]) -> [Wide<L>; 6] {
        for i in 0..COUNT {
            for j in 0..i {
                rates[i] -= self.factors[i][j] * rates[j];
            }
        }
        for i in (0..COUNT).rev() {
            rates[i] = -rates[i] * self.factors[i][i];
            for j in i + 1..COUNT {
                rates[i] -= self.factors[j][i] * rates[j];
            }
        }
        rates
    }

    /// Adds `Jᵀ impulses` to `total`.
    #[inline(always)]
    pub fn add_to(&self, total: &mut Jacobian<L>, impulses: &[Wide<L>; 6]) {
        if self.count >= 3 {
            for (row, &impulse) in self.along.iter().zip(impulses) {
                total.add(row, impulse);
            }
        }
        if self.count == 6 {
            let [x, y, z] = self.about;
            let torque = x * impulses[3] + y * impulses[4] + z * impulses[5];
            total.angular[0] += torque;
            total.angular[1] += torque;
        }
    }

    /// Solves the block, and adds the change of impulse to `total`.
    #[inline(always)]
    pub fn solve(
        &mut self,
        motion: &Jacobian<L>,
        softness: Softness<f32>,
        total: &mut Jacobian<L>,
    ) {
        if self.count == 0 {
            return;
        }
        let mut rates = self.rates(motion);
        for (i, rate) in rates.iter_mut().enumerate() {
            if i < 3 || self.count == 6 {
                *rate = *rate * softness.mass_scale + capped(self.errors[i] * softness.bias_rate);
            }
        }
        let mut changes = self.impulses_against(rates);
        for (i, change) in changes.iter_mut().enumerate() {
            if i < 3 || self.count == 6 {
                *change -= self.impulses[i] * softness.impulse_scale;
                self.impulses[i] += *change;
            }
        }
        self.add_to(total, &changes);
    }
}

/// A coordinate that is not locked, with its spring, motor and limits.
#[derive(Clone, Copy, Default)]
pub struct FreeRow<L: Lanes> {
    /// Whether any lane has a spring, a motor, and limits.
    is_sprung: bool,
    is_driven: bool,
    is_limited: bool,
    is_compliant: bool,
    pub row: Jacobian<L>,
    response: Jacobian<L>,
    mass: Wide<L>,
    pub value: Wide<L>,
    pub lower: Wide<L>,
    pub upper: Wide<L>,
    /// `h² / compliance`, or [`NO_LIMIT`] for rigid limits.
    limit_weight: Wide<L>,
    motor_speed: Wide<L>,
    /// [`NO_LIMIT`] if it has none.
    motor_target: Wide<L>,
    pub max_motor_impulse: Wide<L>,
    /// Stiffness and damping: first in N/m and N s/m, then per unit of effective mass. One of the two pairs
    /// is zero.
    spring: [[Wide<L>; 2]; 2],
    spring_target: Wide<L>,
    /// The accumulated impulses of the spring, the motor and the limits.
    pub impulses: WideVec3<L>,
}

impl<L: Lanes> FreeRow<L> {
    /// Resets it to a row on which nothing acts.
    #[inline(always)]
    pub fn clear(&mut self) {
        let zero = Wide::zero();
        (self.is_sprung, self.is_driven, self.is_limited) = (false, false, false);
        (self.lower, self.upper) = ((-NO_LIMIT).into(), NO_LIMIT.into());
        (self.motor_speed, self.max_motor_impulse) = (zero, zero);
        (self.spring, self.spring_target) = ([[zero; 2]; 2], zero);
        self.motor_target = NO_LIMIT.into();
        (self.is_compliant, self.limit_weight) = (false, NO_LIMIT.into());
        self.impulses = WideVec3::zero();
    }

    /// `impulses` are for the warm start.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, axis: &JointAxis, impulses: Vec3, substep: f32) {
        if let Some(spring) = axis.spring {
            self.is_sprung = true;
            let (stiffness, damping) = spring.rate.coefficients(1.0);
            let pair =
                &mut self.spring[usize::from(matches!(spring.rate, SpringRate::Frequency { .. }))];
            pair[0].set(lane, stiffness);
            pair[1].set(lane, damping);
            self.spring_target.set(lane, spring.target);
            self.impulses.x.set(lane, impulses.x);
        }
        if let Some(motor) = axis.motor {
            self.is_driven = true;
            self.motor_speed.set(lane, motor.velocity);
            self.motor_target
                .set(lane, motor.target.unwrap_or(NO_LIMIT));
            self.max_motor_impulse.set(lane, motor.max_force * substep);
            self.impulses.y.set(lane, impulses.y);
        }
        if let Some((lower, upper)) = axis.limits {
            self.is_limited = true;
            self.lower.set(lane, lower.max(-NO_LIMIT));
            self.upper.set(lane, upper.min(NO_LIMIT));
            self.impulses.z.set(lane, impulses.z);
        }
    }

    #[inline(always)]
    pub fn soften_limits(&mut self, lane: usize, compliance: f32, substep: f32) {
        self.is_compliant = true;
        let weight = substep * substep / compliance;
        self.limit_weight.set(lane, weight.min(NO_LIMIT));
    }

    /// Whether its limits are a spring. One that is stiffer than a rigid limit is here counts as rigid.
    #[inline(always)]
    pub fn yields(&self) -> Mask<L> {
        self.limit_weight.lt(self.mass * RIGID_STIFFNESS)
    }

    /// Projects the row onto the motion that the locks allow. An impulse on it then leaves them
    /// undisturbed, and meets the true effective mass: a door's about its hinge, not about its centre.
    #[inline(always)]
    pub fn update(
        &mut self,
        value: Wide<L>,
        mut row: Jacobian<L>,
        locks: &Locks<L>,
        inverse_mass: &[InverseMass<L>; 2],
    ) {
        self.value = value;
        let rates = locks.rates(&row.response(inverse_mass));
        locks.add_to(&mut row, &locks.impulses_against(rates));
        let response = row.response(inverse_mass);
        (self.row, self.response) = (row, response);
        self.mass = row.dot(&response).recip_or_zero();
    }

    /// Updates `motion`, and adds the change of impulse to `total`. Without `correction` it only relaxes.
    #[inline(always)]
    pub fn solve(
        &mut self,
        motion: &mut Jacobian<L>,
        correction: Option<Softness<f32>>,
        substep: f32,
        total: &mut Jacobian<L>,
    ) {
        let (old, substep_rate) = (self.impulses, substep.recip());
        // Momentum rather than speed, so that each impulse simply adds to it.
        let mut momentum = self.mass * self.row.dot(motion);
        if self.is_sprung && correction.is_some() {
            let change = self.spring_change(momentum, substep);
            self.impulses.x -= change;
            momentum -= change;
        }
        if self.is_driven {
            let wanted = old.y + self.mass * self.wanted_speed(substep_rate) - momentum;
            self.impulses.y = wanted
                .min(self.max_motor_impulse)
                .max(-self.max_motor_impulse);
            momentum += self.impulses.y - old.y;
        }
        if self.is_limited {
            let softness = correction.unwrap_or(Softness::RIGID);
            let (above, below) = (self.value - self.lower, self.upper - self.value);
            self.impulses.z = self.solve_limit(above, momentum, old.z, softness, substep_rate)
                - self.solve_limit(below, -momentum, -old.z, softness, substep_rate);
            if self.is_compliant {
                let soft = match correction {
                    Some(_) => {
                        self.solve_compliant_limit(above, momentum, old.z, substep_rate)
                            - self.solve_compliant_limit(below, -momentum, -old.z, substep_rate)
                    }
                    None => old.z,
                };
                self.impulses.z = self.yields().select(soft, self.impulses.z);
            }
        }

        let change =
            (self.impulses.x - old.x) + (self.impulses.y - old.y) + (self.impulses.z - old.z);
        motion.add(&self.response, change);
        total.add(&self.row, change);
    }

    /// The spring is no more implicit than it must be to stay stable, so that undamped it swings on.
    #[inline(always)]
    fn spring_change(&self, momentum: Wide<L>, substep: f32) -> Wide<L> {
        let ([whole, per_mass], inverse_mass) = (self.spring, self.mass.recip_or_zero());
        let stiffness = (whole[0] * inverse_mass + per_mass[0]) * (substep * substep);
        let damping = (whole[1] * inverse_mass + per_mass[1]) * substep;
        let resistance = damping + stiffness * stiffness.min(1.0);
        let pull = stiffness * self.mass * (self.value - self.spring_target) / substep;
        (resistance * momentum + pull + self.impulses.x) / (resistance + 1.0)
    }

    /// The wide form of [`crate::simulation::MotorDef::wanted_speed`].
    #[inline(always)]
    fn wanted_speed(&self, substep_rate: f32) -> Wide<L> {
        let left = self.motor_target - self.value;
        let braking = self.max_motor_impulse * substep_rate * self.mass.recip_or_zero();
        let max_speed = self.motor_speed.abs().min((braking * left.abs()).sqrt());
        let speed = (left * (0.5 * substep_rate)).min(max_speed).max(-max_speed);
        self.motor_target
            .lt(NO_LIMIT)
            .select(speed, self.motor_speed)
    }

    /// A limit that is a spring, by implicit Euler: `λ = max(0, -h k (gap + h J v))`.
    #[inline(always)]
    fn solve_compliant_limit(
        &self,
        gap: Wide<L>,
        momentum: Wide<L>,
        impulse: Wide<L>,
        substep_rate: f32,
    ) -> Wide<L> {
        let resistance = (self.limit_weight * self.mass.recip_or_zero()).min(RIGID_STIFFNESS);
        let pull = resistance * (momentum + self.mass * gap * substep_rate);
        (impulse - (pull + impulse) / (resistance + 1.0)).max(0.0)
    }

    /// The new impulse of one limit, signed so that a positive gap is the allowed side.
    #[inline(always)]
    fn solve_limit(
        &self,
        gap: Wide<L>,
        momentum: Wide<L>,
        impulse: Wide<L>,
        softness: Softness<f32>,
        substep_rate: f32,
    ) -> Wide<L> {
        // A limit is speculative: it acts before it is crossed. Equal limits are a lock, with no slack.
        let is_slack = gap.gt(0.0) & self.lower.lt(self.upper);
        let slack = impulse - momentum - self.mass * gap * substep_rate;

        let taut = impulse
            - impulse * softness.impulse_scale
            - momentum * softness.mass_scale
            - self.mass * capped(gap * softness.bias_rate);
        is_slack.select(slack, taut).max(0.0)
    }
}

#[inline(always)]
fn capped<L: Lanes>(correction: Wide<L>) -> Wide<L> {
    correction
        .min(MAX_JOINT_CORRECTION_SPEED)
        .max(-MAX_JOINT_CORRECTION_SPEED)
}
