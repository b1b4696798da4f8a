//! The pieces that joints are made of: a block of locked rows, and rows that are free to move.

use super::seats::{Give, Motion};
use super::softness::Softness;
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::WideVec3;
use crate::simulation::tuning::MAX_JOINT_CORRECTION_SPEED;

/// How one coordinate changes with the bodies' motion. Times an impulse on that coordinate, it is
/// also the impulse on the second body and the opposite of that on the first.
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

    /// The bodies' motion, in the form that [`Self::dot`] turns into a coordinate's rate.
    #[inline(always)]
    pub fn of_motion([a, b]: &[Motion<L>; 2]) -> Self {
        Self {
            linear: b.linear - a.linear,
            angular: [-a.angular, b.angular],
        }
    }

    /// The motion, in that form, which this impulse causes.
    #[inline(always)]
    pub fn response(&self, [a, b]: &[Give<L>; 2]) -> Self {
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

/// Up to six locked coordinates, solved together. A lane that leaves one free has a zero row there.
#[derive(Clone, Default)]
pub struct Locks<L: Lanes> {
    pub count: usize,
    pub rows: [Jacobian<L>; 6],
    pub errors: [Wide<L>; 6],
    pub impulses: [Wide<L>; 6],
    /// The rows' coupling, factored as L D Lᵀ: L below the diagonal, and the inverse of D on it.
    factors: [[Wide<L>; 6]; 6],
}

impl<L: Lanes> Locks<L> {
    #[inline(always)]
    pub fn factor(&mut self, give: &[Give<L>; 2]) {
        for i in 0..self.count.min(6) {
            let response = self.rows[i].response(give);
            let own = response.dot(&self.rows[i]);
            let (mut scaled, mut pivot) = ([Wide::zero(); 6], own);
            for j in 0..i {
                let mut entry = response.dot(&self.rows[j]);
                for (&earlier, factor) in scaled.iter().zip(self.factors[j]).take(j) {
                    entry -= earlier * factor;
                }
                scaled[j] = entry;
                self.factors[i][j] = entry * self.factors[j][j];
                pivot -= entry * self.factors[i][j];
            }
            // Rounding can leave nothing of a row that nearly repeats the others.
            self.factors[i][i] = pivot.max(own * 1e-5).recip_or_zero();
        }
    }

    /// The impulses that would cause these rates.
    #[inline(always)]
    fn impulses_for(&self, mut rates: [Wide<L>; 6]) -> [Wide<L>; 6] {
        let count = self.count.min(6);
        for i in 0..count {
            for j in 0..i {
                rates[i] -= self.factors[i][j] * rates[j];
            }
        }
        for i in (0..count).rev() {
            rates[i] = rates[i] * self.factors[i][i];
            for j in i + 1..count {
                rates[i] -= self.factors[j][i] * rates[j];
            }
        }
        rates
    }

    /// Adds the change of impulse to `total`.
    #[inline(always)]
    pub fn solve(
        &mut self,
        motion: &Jacobian<L>,
        softness: Softness<Wide<L>>,
        total: &mut Jacobian<L>,
    ) {
        let mut rates = [Wide::zero(); 6];
        for (i, rate) in rates.iter_mut().enumerate().take(self.count) {
            *rate = softness.damping * self.rows[i].dot(motion)
                + capped(softness.stiffness * self.errors[i]);
        }
        for (i, needed) in self
            .impulses_for(rates)
            .into_iter()
            .enumerate()
            .take(self.count)
        {
            let change = -needed - softness.leak * self.impulses[i];
            self.impulses[i] += change;
            total.add(&self.rows[i], change);
        }
    }
}

/// A coordinate that is not locked, with its spring, motor and limits.
#[derive(Clone, Copy, Default)]
pub struct FreeRow<L: Lanes> {
    pub row: Jacobian<L>,
    response: Jacobian<L>,
    mass: Wide<L>,
    pub value: Wide<L>,
    pub lower: Wide<L>,
    pub upper: Wide<L>,
    pub motor_speed: Wide<L>,
    pub most_motor_impulse: Wide<L>,
    pub spring: Softness<Wide<L>>,
    pub spring_target: Wide<L>,
    /// The spring's, the motor's and the limits'.
    pub impulses: WideVec3<L>,
}

impl<L: Lanes> FreeRow<L> {
    /// Adds to the row the locks' reaction to it. An impulse on it then leaves them undisturbed, and
    /// meets the true mass: a door's about its hinge, not about its centre.
    #[inline(always)]
    pub fn aim(&mut self, value: Wide<L>, row: Jacobian<L>, locks: &Locks<L>, give: &[Give<L>; 2]) {
        let response = row.response(give);
        let mut rates = [Wide::zero(); 6];
        for (rate, lock) in rates.iter_mut().zip(&locks.rows).take(locks.count) {
            *rate = lock.dot(&response);
        }
        (self.value, self.row) = (value, row);
        for (reaction, lock) in locks
            .impulses_for(rates)
            .into_iter()
            .zip(&locks.rows)
            .take(locks.count)
        {
            self.row.add(lock, -reaction);
        }
        self.response = self.row.response(give);
        self.mass = self.row.dot(&self.response).recip_or_zero();
    }

    /// Updates `motion`, and adds the change of impulse to `total`. Without `correction` it only relaxes.
    #[inline(always)]
    pub fn solve(
        &mut self,
        motion: &mut Jacobian<L>,
        correction: Option<Softness<f32>>,
        substep_rate: f32,
        total: &mut Jacobian<L>,
    ) {
        let old = self.impulses;
        // Momentum rather than speed, so that each impulse simply adds to it.
        let mut momentum = self.mass * self.row.dot(motion);
        if correction.is_some() {
            let Softness {
                stiffness,
                damping,
                leak,
            } = self.spring;
            let change = damping * momentum
                + stiffness * self.mass * (self.value - self.spring_target)
                + leak * old.x;
            self.impulses.x -= change;
            momentum -= change;
        }
        let wanted = old.y + self.mass * self.motor_speed - momentum;
        self.impulses.y = wanted
            .min(self.most_motor_impulse)
            .max(-self.most_motor_impulse);
        momentum += self.impulses.y - old.y;

        let softness = correction.unwrap_or(Softness::RIGID);
        let lower = self.stop(
            self.value - self.lower,
            momentum,
            old.z,
            softness,
            substep_rate,
        );
        let upper = self.stop(
            self.upper - self.value,
            -momentum,
            -old.z,
            softness,
            substep_rate,
        );
        self.impulses.z = lower - upper;

        let change =
            (self.impulses.x - old.x) + (self.impulses.y - old.y) + (self.impulses.z - old.z);
        motion.add(&self.response, change);
        total.add(&self.row, change);
    }

    /// The impulse of one limit, seen from the side on which a positive gap is allowed.
    #[inline(always)]
    fn stop(
        &self,
        gap: Wide<L>,
        momentum: Wide<L>,
        impulse: Wide<L>,
        softness: Softness<f32>,
        substep_rate: f32,
    ) -> Wide<L> {
        // A limit engages before it is crossed. Equal limits are one lock, which has no slack on either side.
        let is_slack = gap.gt(0.0) & self.lower.lt(self.upper);
        let slack = impulse - momentum - self.mass * gap * substep_rate;

        let taut = impulse
            - impulse * softness.leak
            - momentum * softness.damping
            - self.mass * capped(gap * softness.stiffness);
        is_slack.select(slack, taut).max(0.0)
    }
}

#[inline(always)]
fn capped<L: Lanes>(correction: Wide<L>) -> Wide<L> {
    correction
        .min(MAX_JOINT_CORRECTION_SPEED)
        .max(-MAX_JOINT_CORRECTION_SPEED)
}
