//! The rows on the turns of a batch's joints: locks, limits, motors, and friction along a cone's rim.
//!
//! These are the rules of [`rows`](crate::simulation::solver::direct::rows), with masks in place of branches.

use super::articulated::{FILTERED, Node};
use super::shape::Action;
use crate::math::doubles::{Choice, Doubles};
use crate::math::triple::{Tensor, Triple};
use crate::simulation::six_axis::RIM;
use crate::simulation::solver::direct::rows::{CURVATURE, HARD, POSITION, VELOCITY};
use crate::simulation::tuning::{
    BOUND_TOLERANCE, BOUNDED_WEIGHT, HARD_WEIGHT, JOINT_SLOP, MAX_BASE_IMPULSE_SPEED,
    MAX_BOUND_MOVES, MAX_RELEASES, SPEED_TOLERANCE,
};

/// One row, as it lasts from substep to substep.
#[derive(Clone, Default)]
pub struct TurnRow<T> {
    pub coordinate: usize,
    pub action: Action,
    /// A limit's angle, or a motor's speed.
    pub target: T,
    /// A motor's greatest impulse, or the coefficient of friction.
    pub strength: T,
    /// In the last substep.
    pub impulse: T,
}

/// What a joint has measured of a row.
pub struct Measured<T> {
    /// The axis about which it turns the child.
    pub axis: Triple<T>,
    /// The coordinate, and its `J̇ v`.
    pub value: T,
    pub curvature: T,
    /// The child's spin relative to its parent: now, and after the last solve.
    pub spins: [Triple<T>; 2],
    pub weight: T,
    pub tolerance: T,
}

/// What one substep knows of a [`TurnRow`]. The general path's row explains the fields.
#[derive(Clone, Default)]
pub struct RowSolve<T> {
    pub link: usize,
    action: Action,
    is_friction: bool,
    pub axis: Triple<T>,
    pub rhs: [T; 3],
    residual: [T; 3],
    pub impulse: [T; 3],
    weight: T,
    tolerance: T,
    activity: T,
    releases: T,
    /// Of a limit.
    closing: T,
    /// Of a motor or friction.
    strength: T,
    base_impulse: T,
    bound_impulse: T,
    moves: T,
}

impl<T: Doubles> TurnRow<T> {
    /// One, or minus one if it pushes its coordinate down.
    #[inline(always)]
    pub fn sign(&self) -> f64 {
        if self.action == Action::Upper {
            -1.0
        } else {
            1.0
        }
    }

    /// Writes the row, with a first guess at whether it is active. `load` is the last impulse of the row
    /// before it, which bounds friction.
    #[inline(always)]
    pub fn begin(&self, row: &mut RowSolve<T>, measured: &Measured<T>, load: T, substep: f64) {
        let (zero, sign, rate) = (T::default(), T::from(self.sign()), T::from(substep.recip()));
        (row.action, row.is_friction) = (self.action, self.coordinate == RIM);
        (row.axis, row.weight, row.tolerance) =
            (measured.axis * sign, measured.weight, measured.tolerance);
        (row.activity, row.releases) = (1.0.into(), zero);
        let (now, last) = (
            row.axis.dot(measured.spins[0]),
            row.axis.dot(measured.spins[1]),
        );
        if self.action == Action::Drive {
            row.rhs = [self.target - now, zero, zero];
            (row.strength, row.moves) = (self.strength, zero);
            return row.guess_bounded(self.impulse, self.target - last, load);
        }
        let (mut error, slop) = (
            (measured.value - self.target) * sign,
            T::from(JOINT_SLOP.into()),
        );
        row.closing = zero;
        if self.action != Action::Lock {
            (row.closing, error) = (error.gt(slop).select(error * rate, zero), error.min(zero));
        }
        let curve = measured.curvature * sign * T::from(-0.5 * substep);
        row.rhs = [
            -row.closing - now,
            curve,
            (error.clamp_abs(slop) - error) * rate,
        ];
        if self.action != Action::Lock {
            let violation = curve - row.closing - last + row.rhs[POSITION];
            row.activity =
                (self.impulse.gt(zero) | violation.gt(SPEED_TOLERANCE)).select(1.0, zero);
        }
    }
}

#[inline(always)]
fn with_sign<T: Doubles>(size: T, sign: T) -> T {
    sign.lt(0.0).select(-size, size)
}

impl<T: Doubles> RowSolve<T> {
    /// The impulse that changes velocities.
    #[inline(always)]
    pub fn total(&self) -> T {
        self.impulse[VELOCITY] + self.impulse[CURVATURE]
    }

    #[inline(always)]
    fn bound(&self, load: T) -> T {
        if self.is_friction {
            load.max(0.0) * self.strength
        } else {
            self.strength
        }
    }

    /// It starts at its bound if it was so before, or if it slips fast.
    #[inline(always)]
    fn guess_bounded(&mut self, last_impulse: T, slip: T, load: T) {
        let bound = self.bound(load);
        self.weight = self.weight * T::from(BOUNDED_WEIGHT / HARD_WEIGHT);
        let base = if self.is_friction {
            last_impulse
        } else {
            last_impulse.clamp_abs(bound)
        };
        let base = base.clamp_abs(self.weight * T::from(MAX_BASE_IMPULSE_SPEED));
        let holds = base.abs().lt(bound * T::from(1.0 - BOUND_TOLERANCE))
            & !slip.abs().gt(10.0 * SPEED_TOLERANCE);
        let is_active = bound.gt(0.0) & ((slip * base).lt(0.0) | holds);
        (self.base_impulse, self.activity) = (base, is_active.select(1.0, 0.0));
        self.bound_impulse = is_active.select(0.0, with_sign(bound, base + slip));
    }

    /// The part of its impulse that does not depend on the solve.
    #[inline(always)]
    fn known_impulse(&self) -> T {
        match self.action {
            Action::Drive => self.bound_impulse + self.activity * self.base_impulse,
            _ => T::default(),
        }
    }

    /// Adds `Jᵀ W J` and `Jᵀ λ` to its link.
    #[inline(always)]
    pub fn assemble(&self, node: &mut Node<T>, is_filtered: bool) {
        if self.action != Action::Drive && self.activity.gt(0.0).bits() == 0 {
            return;
        }
        let weight = self.activity * self.weight;
        node.stiffness = node.stiffness + Tensor::outer(self.axis * weight, self.axis);
        let torque = self.axis * (self.known_impulse() + weight * self.rhs[VELOCITY]);
        node.columns[VELOCITY].relative += torque;
        if self.action != Action::Drive {
            for column in [CURVATURE, POSITION] {
                node.columns[column].relative += self.axis * (weight * self.rhs[column]);
            }
            if is_filtered {
                node.columns[HARD].relative += torque;
            }
        }
    }

    /// For the redundancy filter, a motor or friction counts as inertia.
    #[inline(always)]
    pub fn assemble_filter(&self, node: &mut Node<T>) {
        if self.action == Action::Drive {
            for (to, from) in (FILTERED..).zip([HARD, CURVATURE, POSITION]) {
                let rate = self.axis.dot(node.columns[from].relative);
                node.columns[to].relative += self.axis * (rate * self.activity * self.weight);
            }
        }
    }

    /// Finds its residual and its impulse in the `pending` lanes. `filtered` are those with the filter.
    #[inline(always)]
    pub fn take_rates(&mut self, node: &Node<T>, pending: T::Mask, filtered: Option<T::Mask>) {
        let weight = self.activity * self.weight;
        for column in [VELOCITY, CURVATURE, POSITION] {
            let rate = self.axis.dot(node.columns[column].relative);
            let mut residual = self.rhs[column] - rate;
            let mut strain = residual;
            if let Some(filtered) = filtered {
                let taken = self.axis.dot(node.columns[FILTERED + column].relative);
                strain = filtered.select(residual + taken, residual);
                let plain = std::mem::replace(&mut residual, strain);
                if self.action != Action::Drive {
                    let is_hard = filtered & self.activity.gt(0.0);
                    if column == VELOCITY {
                        let soft = self.axis.dot(node.columns[HARD].relative) - rate;
                        strain = is_hard.select(taken + soft, strain);
                        residual = is_hard.select(plain, residual);
                    } else {
                        strain = is_hard.select(taken, strain);
                        residual = strain;
                    }
                }
            }
            let mut impulse = weight * strain;
            if column == VELOCITY {
                impulse = impulse + self.known_impulse();
            }
            self.residual[column] = pending.select(residual, self.residual[column]);
            self.impulse[column] = pending.select(impulse, self.impulse[column]);
        }
    }

    /// Updates a limit or a motor in the `switching` lanes. In the `passive` ones a limit may only engage.
    /// Returns the lanes to solve again.
    #[inline(always)]
    pub fn update(&mut self, switching: T::Mask, passive: T::Mask) -> u64 {
        match self.action {
            Action::Lower | Action::Upper => self.update_limit(switching, passive),
            Action::Drive if !self.is_friction => self.update_bounded(self.strength, switching),
            Action::Lock | Action::Drive => 0,
        }
    }

    /// The same for friction, which the impulse `load` bounds.
    #[inline(always)]
    pub fn update_friction(&mut self, load: T, switching: T::Mask) -> u64 {
        if self.is_friction {
            self.update_bounded(self.bound(load), switching)
        } else {
            0
        }
    }

    #[inline(always)]
    fn update_limit(&mut self, switching: T::Mask, passive: T::Mask) -> u64 {
        let sunk = self.rhs[POSITION]
            .gt(0.0)
            .select(self.residual[POSITION].max(0.0), 0.0);
        let violation = self.residual[VELOCITY] + self.residual[CURVATURE] + sunk;
        let is_active = self.activity.gt(0.0);
        let engages = (switching | passive) & !is_active & violation.gt(SPEED_TOLERANCE);
        let pulls = switching & is_active & (self.weight * violation).lt(-self.tolerance);
        if (engages | pulls).bits() == 0 {
            return 0;
        }
        let lets_go = self.may_release(pulls);
        self.activity = engages.select(1.0, lets_go.select(0.0, self.activity));
        let changed = engages | lets_go | (pulls & self.closing.gt(0.0));
        self.ignore_gap((pulls & !lets_go) | (engages & passive));
        changed.bits()
    }

    /// Counts a release in these lanes, and returns those that may have it.
    #[inline(always)]
    fn may_release(&mut self, lanes: T::Mask) -> T::Mask {
        self.releases = self.releases + lanes.select(1.0, 0.0);
        lanes & !self.releases.gt(f64::from(MAX_RELEASES))
    }

    #[inline(always)]
    fn ignore_gap(&mut self, lanes: T::Mask) {
        self.rhs[VELOCITY] = lanes.select(self.rhs[VELOCITY] + self.closing, self.rhs[VELOCITY]);
        self.closing = lanes.select(0.0, self.closing);
    }

    #[inline(always)]
    fn update_bounded(&mut self, bound: T, lanes: T::Mask) -> u64 {
        let slip = self.residual[VELOCITY];
        let unclamped = self.base_impulse + self.weight * (slip + self.residual[CURVATURE]);
        let (size, old, was_holding) = (unclamped.abs(), self.total(), self.activity.gt(0.0));
        let mut breaks_loose = lanes & was_holding & size.gt(bound);
        if !self.is_friction {
            let is_counted = breaks_loose & bound.gt(0.0);
            breaks_loose = (breaks_loose & !is_counted) | self.may_release(is_counted);
        }
        let was_sliding = lanes & !was_holding;
        let sticks = was_sliding
            & bound.gt(0.0)
            & (size.lt(bound) | (unclamped * self.bound_impulse).lt(0.0));
        let (slides, new) = (
            breaks_loose | (was_sliding & !sticks),
            with_sign(bound, unclamped),
        );
        self.activity = sticks.select(1.0, slides.select(0.0, self.activity));
        self.bound_impulse = sticks.select(0.0, slides.select(new, self.bound_impulse));

        let has_moved = slides
            & (new - old)
                .abs()
                .gt(self.tolerance + bound * T::from(BOUND_TOLERANCE));
        let is_urgent = was_holding | (old * slip).lt(0.0) | bound.gt(old.abs() + old.abs());
        self.moves = self.moves + (has_moved & !is_urgent).select(1.0, 0.0);
        let may_move = is_urgent | !self.moves.gt(f64::from(MAX_BOUND_MOVES));
        ((sticks & size.max(old.abs()).gt(self.tolerance)) | (has_moved & may_move)).bits()
    }

    /// The work that sliding friction does in the velocity column.
    #[inline(always)]
    pub fn friction_work(&self) -> Option<T> {
        match self.is_friction {
            true => Some(-self.bound_impulse * self.residual[VELOCITY]),
            false => None,
        }
    }

    /// For an active set that does not converge: no limit pulls across its gap, and a rim has no friction.
    #[inline(always)]
    pub fn make_passive(&mut self, lanes: T::Mask) {
        if self.is_friction {
            self.activity = lanes.select(0.0, self.activity);
            self.bound_impulse = lanes.select(0.0, self.bound_impulse);
        } else if self.action != Action::Drive {
            self.ignore_gap(lanes & self.activity.gt(0.0));
        }
    }
}
