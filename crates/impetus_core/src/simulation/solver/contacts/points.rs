//! The normal impulses of a manifold's points, by projected Gauss-Seidel with a soft constraint (Catto 2011,
//! "Soft Constraints").
//!
//! ```text
//! wanted     uᵢ = -mᵢ (mass_scale · speedᵢ + bias) - impulse_scale · λᵢ
//! change     Δλᵢ = max(uᵢ, -λᵢ)
//! then       uⱼ -= mⱼ · mass_scale · Aᵢⱼ Δλᵢ
//! ```
//!
//! `A = J M⁻¹ Jᵀ` is the Delassus matrix of the points. With it, one point's change reaches the next in two
//! operations, and no velocity is updated in between.

use super::batch::{ContactBatch, coupling_index};
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::WideVec3;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::softness::Softness;
use crate::simulation::tuning::{
    HARD_LANDING_SPEED, MAX_LANDING_ROUNDS, MAX_PUSH_OUT_SPEED, SETTLED_LANDING_SPEED,
};

impl<L: Lanes> ContactBatch<L> {
    /// Returns the change of impulse at the centre. With no `softness` it only stops the approach.
    #[inline(always)]
    pub(super) fn solve_points(
        &mut self,
        velocity: WideVec3<L>,
        softness: Option<Softness<Wide<L>>>,
        context: &Context,
    ) -> WideVec3<L> {
        match self.point_count {
            4 => self.solve_so_many::<4>(velocity, softness, context),
            3 => self.solve_so_many::<3>(velocity, softness, context),
            2 => self.solve_so_many::<2>(velocity, softness, context),
            1 => self.solve_so_many::<1>(velocity, softness, context),
            _ => WideVec3::zero(),
        }
    }

    /// One pass is enough under a steady load. In a hard landing it would put most of the impulse on the
    /// first point and tip the body over, so such a lane repeats until it has converged.
    #[inline(always)]
    fn solve_so_many<const N: usize>(
        &mut self,
        velocity: WideVec3<L>,
        softness: Option<Softness<Wide<L>>>,
        context: &Context,
    ) -> WideVec3<L> {
        let zero = Wide::zero();
        let (mut wanted, mut masses, mut impulses) = ([zero; N], [zero; N], [zero; N]);
        for i in 0..N {
            // A speculative point, which does not touch yet, is rigid: it may close its gap and no more.
            let point = &self.points[i];
            let mut bias = point.gap.max(0.0) * context.substep_rate;
            let mut leak = zero;
            masses[i] = point.mass;
            if let Some(soft) = softness {
                let is_speculative = point.gap.gt(0.0);
                let push_out =
                    (soft.bias_rate * point.gap).max(soft.mass_scale * -MAX_PUSH_OUT_SPEED);
                bias = is_speculative.select(bias, push_out);
                leak = is_speculative.select(0.0, soft.impulse_scale * point.impulse);
                masses[i] = is_speculative.select(point.mass, point.mass * soft.mass_scale);
            }
            wanted[i] = -(point.mass * bias + leak) - masses[i] * point.project(velocity);
            impulses[i] = point.impulse;
        }
        let (mut changes, mut speed_change) = ([zero; N], zero);
        for i in 0..N {
            changes[i] = wanted[i].max(-impulses[i]);
            for j in i + 1..N {
                wanted[j] -= masses[j] * self.couplings[coupling_index(i, j)] * changes[i];
            }
            impulses[i] += changes[i];
            speed_change += (self.points[i].response * changes[i]).abs();
        }
        let mut is_landing = speed_change.gt(HARD_LANDING_SPEED) & masses[1.min(N - 1)].gt(0.0);
        if N > 1 && is_landing.any() {
            // A point's own change takes as much from what it wants, since the two scales add up to one.
            let mut gains = [[Wide::splat(1.0); N]; N];
            for i in 0..N {
                for j in 0..N {
                    if j != i {
                        gains[i][j] = masses[j] * self.couplings[coupling_index(i, j)];
                    }
                    if j <= i {
                        wanted[j] -= gains[i][j] * changes[i];
                    }
                }
            }
            for _ in 1..MAX_LANDING_ROUNDS {
                speed_change = zero;
                for i in 0..N {
                    let change = is_landing.select(wanted[i].max(-impulses[i]), 0.0);
                    for (wanted, &gain) in wanted.iter_mut().zip(&gains[i]) {
                        *wanted -= gain * change;
                    }
                    (impulses[i], changes[i]) = (impulses[i] + change, changes[i] + change);
                    speed_change += (self.points[i].response * change).abs();
                }
                is_landing = speed_change.gt(SETTLED_LANDING_SPEED);
                if !is_landing.any() {
                    break;
                }
            }
        }
        let mut sum = WideVec3::zero();
        for i in 0..N {
            self.points[i].impulse = impulses[i];
            sum += self.points[i].impulse_at_center(changes[i]);
        }
        sum
    }
}
