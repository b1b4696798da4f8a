//! Constraint rows, and the primal-dual active set method that bounds their impulses (Hintermüller, Ito and
//! Kunisch 2002, "The primal-dual active set strategy as a semismooth Newton method").
//!
//! Every row obeys the same equation, with its own weight `w` and bounds:
//!
//! ```text
//! λ = clamp(base_impulse + w (target - J v), lower, upper)
//! ```
//!
//! A linear solve cannot clamp. So each row is assumed to be either *active*, and solved for, or at a bound,
//! with a known impulse. After each solve the rows that were assumed wrongly are switched, until none is.

use super::matrix::{Columns, Vector, add_scaled};
use crate::simulation::tuning::{
    BOUND_TOLERANCE, MAX_BOUND_MOVES, MAX_RELEASES, MIN_DRAG_SPEED, SPEED_TOLERANCE,
};

/// The columns, or right-hand sides. The first gives the velocities that forces and targets ask for.
pub const VELOCITY: usize = 0;
/// What must be added for bodies to follow a joint's curve rather than its tangent.
pub const CURVATURE: usize = 1;
/// The position correction, which is not kept as velocity: a split impulse.
pub const POSITION: usize = 2;
/// The part of the first column that the hard rows cause. Only loops need it.
pub const HARD: usize = 3;

/// A constraint's two bodies, as the matrix numbers them.
#[derive(Clone, Copy, Default)]
pub struct Ends {
    /// In ascending order. If the second is not dynamic, its number is past the end of the matrix.
    pub bodies: [usize; 2],
    /// The off-diagonal block that couples them, if both are dynamic.
    pub block: Option<usize>,
    /// Whether the constraint names them the other way round.
    pub is_flipped: bool,
}

impl Ends {
    /// Puts the constraint's two sides into the matrix's order. Also returns the sign by which to multiply
    /// a direction from one to the other.
    #[inline(always)]
    pub fn order<T>(&self, [first, second]: [T; 2]) -> ([T; 2], f64) {
        if self.is_flipped {
            ([second, first], -1.0)
        } else {
            ([first, second], 1.0)
        }
    }

    /// The body on the constraint's own first or second side.
    #[inline(always)]
    pub fn body(&self, side: usize) -> usize {
        self.bodies[side ^ usize::from(self.is_flipped)]
    }
}

/// How a row's impulse is bounded.
#[derive(Clone, Copy, Default)]
pub enum RowKind {
    /// An equality constraint, with no bounds.
    #[default]
    Lock,
    /// A spring or an added mass: no bounds either, but a low weight.
    Soft,
    /// A limit or a contact, which only pushes. `closing` is the speed that would just close its gap in a
    /// substep.
    Unilateral {
        closing: f64,
    },
    /// A motor, with at most this impulse each way.
    Bounded(f64),
    Friction(Friction),
    /// The second row of a planar [`Friction`]. The first row updates both.
    SecondTangent,
}

/// Coulomb friction, bounded by the normal impulses of some earlier rows.
#[derive(Clone, Copy)]
pub struct Friction {
    /// The index of the first of those rows.
    pub first_load: usize,
    /// The bound for each unit of impulse on that row and on the next three.
    pub coefficients: [f32; 4],
    /// The static coefficient over the dynamic one.
    pub static_factor: f32,
    pub is_planar: bool,
}

impl Friction {
    #[inline(always)]
    fn bound(&self, earlier: &[Row]) -> f64 {
        let loads = earlier[self.first_load..].iter().zip(self.coefficients);
        loads
            .map(|(load, coefficient)| load.total().max(0.0) * f64::from(coefficient))
            .sum()
    }
}

/// One scalar constraint.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Row {
    /// For each of the ends' bodies.
    pub jacobian: [Vector; 2],
    /// `target - J v`, before the solve.
    pub rhs: Columns,
    /// `target - J (v + Δv)`, after it.
    pub residual: Columns,
    pub impulse: Columns,
    pub weight: f64,
    /// The impulse at zero residual: a spring's pull, or a motor's or friction's last impulse.
    pub base_impulse: f64,
    /// The active set: one if active, and zero at a bound. Between the two, the row is a viscous drag. `λ =
    /// bound_impulse + activity · (base_impulse + w · residual)`.
    pub activity: f64,
    pub bound_impulse: f64,
    /// The impulse with which it pushes against redundant rows that disagree with it. It moves nothing, but
    /// loads the joint.
    pub conflict: f64,
    /// A disagreement under this rate counts as clearance, not as conflict.
    pub clearance: f64,
    /// An error of impulse that is not worth another solve.
    pub tolerance: f64,
    pub ends: Ends,
    pub kind: RowKind,
    /// Whether its Jacobian has no linear part.
    pub is_angular: bool,
    /// Whether it yields by design, as a soft limit, a suspension or a rolling tyre does.
    pub is_compliant: bool,
    /// How often it has left the active set in this substep, and how often its bound has moved.
    pub releases: u8,
    pub moves: u8,
}

impl Row {
    /// The impulse that changes velocities.
    #[inline(always)]
    pub fn total(&self) -> f64 {
        self.impulse[VELOCITY] + self.impulse[CURVATURE]
    }

    /// Whether it is a lock, or an active rigid limit or contact.
    #[inline(always)]
    pub fn is_hard(&self) -> bool {
        self.activity == 1.0
            && !self.is_compliant
            && matches!(self.kind, RowKind::Lock | RowKind::Unilateral { .. })
    }

    /// The part of its impulse that does not depend on the solve.
    #[inline(always)]
    fn known_impulse(&self) -> Columns {
        let known = self.bound_impulse + self.activity * self.base_impulse;
        [known, 0.0, 0.0, 0.0]
    }

    /// Its impulse if no velocity changed, which goes on the right-hand side. `None` if it does nothing.
    #[inline(always)]
    pub fn load(&self) -> Option<Columns> {
        let (weight, mut impulse) = (self.activity * self.weight, self.known_impulse());
        if weight == 0.0 && impulse[VELOCITY] == 0.0 {
            return None;
        }
        add_scaled(&mut impulse, &self.rhs, weight);
        impulse[HARD] = if self.is_hard() {
            impulse[VELOCITY]
        } else {
            0.0
        };
        Some(impulse)
    }

    /// Finds its residual and its impulse from `J Δv`.
    #[inline(always)]
    pub fn take_rates(&mut self, rates: &Columns) {
        (self.residual, self.impulse, self.conflict) = (self.rhs, self.known_impulse(), 0.0);
        add_scaled(&mut self.residual, rates, -1.0);
        let weight = self.activity * self.weight;
        add_scaled(&mut self.impulse, &self.residual, weight);
    }

    /// The same from `J y`, where `y` is what the [redundancy filter](super::system) takes from `Δv`.
    #[inline(always)]
    pub fn take_filtered_rates(&mut self, mut filtered: Columns) {
        if !self.is_hard() {
            add_scaled(&mut self.residual, &filtered, 1.0);
            return add_scaled(&mut self.impulse, &filtered, self.activity * self.weight);
        }
        // The hard column has no targets, so its residual is minus the row's rate.
        let unmet = self.rhs[VELOCITY] + self.residual[HARD];
        let error = unmet + self.residual[POSITION];
        self.conflict = self.weight * (error - error.max(-self.clearance).min(self.clearance));
        filtered[VELOCITY] += self.residual[VELOCITY] - unmet;
        self.impulse = [0.0; 4];
        add_scaled(&mut self.impulse, &filtered, self.weight);
        // So that the active set can release a row which another makes needless.
        self.residual[CURVATURE..].copy_from_slice(&filtered[CURVATURE..]);
    }

    /// The impulse that it would have without bounds.
    #[inline(always)]
    fn unclamped(&self) -> f64 {
        self.base_impulse + self.weight * (self.residual[VELOCITY] + self.residual[CURVATURE])
    }

    /// For the row across the slip. Sliding friction is `λ = bound · u / |u|`, where `u` is the unclamped
    /// impulse. Its derivative across `u` is `bound / |u|`, so this row acts as a drag of that strength.
    #[inline(always)]
    fn linearise_across_slip(&mut self, along: &Self, bound: f64, unclamped: f64) {
        self.activity = if along.activity == 1.0 {
            1.0
        } else {
            (bound / unclamped.max(f64::MIN_POSITIVE)).min(1.0)
        };
    }

    /// Breaks cycles: a row that keeps switching stays active. That can take energy, but never adds any.
    #[inline(always)]
    fn may_release(&mut self) -> bool {
        self.releases = self.releases.saturating_add(1);
        self.releases <= MAX_RELEASES
    }

    /// Makes it active.
    #[inline(always)]
    fn activate(&mut self) {
        (self.activity, self.bound_impulse) = (1.0, 0.0);
    }

    /// Activates the row if it is violated, and releases it if it pulls. Tells whether to solve again.
    #[inline(always)]
    fn update_unilateral(&mut self, closing: f64) -> bool {
        let mut violation = self.residual[VELOCITY] + self.residual[CURVATURE];
        if self.rhs[POSITION] > 0.0 {
            violation += self.residual[POSITION].max(0.0);
        }
        if self.activity == 0.0 {
            let engages = violation > SPEED_TOLERANCE;
            self.activity = engages.into();
            return engages;
        }
        if self.weight * violation >= -self.tolerance {
            return false;
        }
        if self.may_release() {
            self.activity = 0.0;
            return true;
        }
        self.ignore_gap(closing);
        closing > 0.0
    }

    /// For a unilateral row that must stay active: drops the allowance for its gap, or it would pull its
    /// bodies together.
    #[inline(always)]
    fn ignore_gap(&mut self, closing: f64) {
        self.rhs[VELOCITY] += closing;
        self.kind = RowKind::Unilateral { closing: 0.0 };
    }

    /// Updates a motor or friction, and tells whether to solve again. `unclamped` is the impulse along the
    /// row without bounds, and `size` is its length in the friction plane.
    #[inline(always)]
    fn update_bounded(
        &mut self,
        [unclamped, size]: [f64; 2],
        [bound, static_bound]: [f64; 2],
    ) -> bool {
        let (old, was_holding) = (self.total(), self.activity == 1.0);
        if was_holding {
            if size <= static_bound
                || (matches!(self.kind, RowKind::Bounded(_)) && bound > 0.0 && !self.may_release())
            {
                return false;
            }
        } else if bound > 0.0 && (size < bound || unclamped * self.bound_impulse < 0.0) {
            self.activate();
            return size > self.tolerance || old.abs() > self.tolerance;
        }
        (self.activity, self.bound_impulse) = (0.0, bound.copysign(unclamped));
        // A moved bound needs another solve if the row just broke loose, if it adds energy, or if the bound
        // has doubled. Otherwise it gets only `MAX_BOUND_MOVES`.
        let bound_has_moved =
            (self.bound_impulse - old).abs() > self.tolerance + BOUND_TOLERANCE * bound;
        let adds_energy = old * self.residual[VELOCITY] < 0.0;
        bound_has_moved
            && (was_holding || adds_energy || bound > 2.0 * old.abs() || self.may_move())
    }

    /// Friction and its normal impulse can chase each other for many solves. The next substep continues
    /// from here.
    #[inline(always)]
    fn may_move(&mut self) -> bool {
        self.moves = self.moves.saturating_add(1);
        self.moves <= MAX_BOUND_MOVES
    }

    /// The first guess: a row is at its bound if it was so before, or if it slips fast. `slip` has the sign
    /// of the impulse that would oppose it.
    #[inline(always)]
    fn starts_at_bound(base_impulse: f64, slip: f64, bound: f64) -> bool {
        bound == 0.0
            || (slip * base_impulse >= 0.0
                && (base_impulse.abs() >= (1.0 - BOUND_TOLERANCE) * bound
                    || slip.abs() > 10.0 * SPEED_TOLERANCE))
    }

    #[inline(always)]
    fn guess_bounded(&mut self, bound: f64) {
        let slip = self.residual[VELOCITY];
        if self.is_compliant {
            if self.unclamped().abs() >= bound {
                (self.activity, self.bound_impulse) = (0.0, bound.copysign(self.unclamped()));
            }
        } else if Self::starts_at_bound(self.base_impulse, slip, bound) {
            (self.activity, self.bound_impulse) = (0.0, bound.copysign(self.base_impulse + slip));
        }
    }
}

/// Warm-starts the active set, from the last impulses and velocities.
#[inline(always)]
pub fn guess_active_set(rows: &mut [Row]) {
    for index in 0..rows.len() {
        match rows[index].kind {
            RowKind::Unilateral { closing } => _ = rows[index].update_unilateral(closing),
            RowKind::Bounded(bound) => rows[index].guess_bounded(bound),
            RowKind::Friction(friction) => {
                let bound = friction.bound(&rows[..index]);
                match &mut rows[index..] {
                    [along, across, ..] if friction.is_planar => {
                        let size = turn_to_slip(along, across);
                        along.guess_bounded(bound);
                        across.linearise_across_slip(along, bound, size);
                    }
                    rest => rest[0].guess_bounded(bound),
                }
            }
            RowKind::Lock | RowKind::Soft | RowKind::SecondTangent => {}
        }
    }
}

/// Updates the active set from the residuals, and tells whether to solve again.
///
/// Friction waits until the normal rows have converged. Before that, its bounds can be far off.
#[inline(always)]
pub fn update_active_set(rows: &mut [Row]) -> bool {
    update_normal_rows(rows) || update_friction_rows(rows)
}

#[inline(always)]
pub fn update_normal_rows(rows: &mut [Row]) -> bool {
    let mut changed = false;
    for row in rows {
        changed |= match row.kind {
            RowKind::Unilateral { closing } => row.update_unilateral(closing),
            RowKind::Bounded(bound) => {
                row.update_bounded([row.unclamped(), row.unclamped().abs()], [bound; 2])
            }
            RowKind::Lock | RowKind::Soft | RowKind::Friction(_) | RowKind::SecondTangent => false,
        };
    }
    changed
}

#[inline(always)]
pub fn update_friction_rows(rows: &mut [Row]) -> bool {
    let mut changed = false;
    for index in 0..rows.len() {
        if let RowKind::Friction(friction) = rows[index].kind {
            changed |= update_friction(rows, index, friction);
        }
    }
    changed
}

/// The work that sliding friction does in the velocity column. It ought to be negative.
pub fn friction_work(rows: &[Row]) -> f64 {
    let sliding = rows
        .iter()
        .filter(|it| matches!(it.kind, RowKind::Friction(_)));
    sliding
        .map(|it| -it.bound_impulse * it.residual[VELOCITY])
        .sum()
}

/// Whether, on the whole, friction brakes and the unilateral rows push. They can then add no energy.
pub fn is_passive(rows: &[Row]) -> bool {
    only_pushes(rows) && friction_work(rows) <= 0.0
}

/// Whether, on the whole, the unilateral rows push.
pub fn only_pushes(rows: &[Row]) -> bool {
    let (mut push, mut pull) = (0.0, 0.0);
    for row in rows.iter().filter(|it| !it.is_angular) {
        if let RowKind::Unilateral { .. } = row.kind {
            push += row.total().max(0.0);
            pull += (-row.total() - row.tolerance).max(0.0);
        }
    }
    pull <= BOUND_TOLERANCE * push
}

/// The fallback for an active set that does not converge, as on a rope that is about to slip over a post.
/// After this a solve can only take energy: no row pulls across a gap, and friction is a viscous drag.
pub fn make_passive(rows: &mut [Row]) {
    for row in &mut *rows {
        match row.kind {
            RowKind::Unilateral { closing } if row.activity == 1.0 => row.ignore_gap(closing),
            RowKind::Friction(_) | RowKind::SecondTangent => {
                (row.bound_impulse, row.base_impulse, row.activity) = (0.0, 0.0, 0.0)
            }
            _ => {}
        }
    }
    update_drags(rows, true);
}

/// The update after [`make_passive`]. Rows are only ever activated, and later drags only grow, so it must
/// end. Tells whether any row changed.
pub fn update_passive(rows: &mut [Row], drags_may_shrink: bool) -> bool {
    let mut changed = false;
    for row in rows.iter_mut().filter(|row| row.activity == 0.0) {
        if let RowKind::Unilateral { closing } = row.kind
            && row.update_unilateral(closing)
        {
            row.ignore_gap(closing);
            changed = true;
        }
    }
    update_drags(rows, drags_may_shrink) || changed
}

/// Gives each friction row the viscous drag that equals its Coulomb force at its present slip.
fn update_drags(rows: &mut [Row], may_shrink: bool) -> bool {
    let mut changed = false;
    for index in 0..rows.len() {
        let RowKind::Friction(friction) = rows[index].kind else {
            continue;
        };
        let bound = friction.bound(&rows[..index]);
        let own = &mut rows[index..=index + usize::from(friction.is_planar)];
        let slip = own
            .iter()
            .map(|row| row.residual[VELOCITY] * row.residual[VELOCITY])
            .sum::<f64>()
            .sqrt();
        let (old, drag) = (
            own[0].activity,
            (bound / (own[0].weight * slip.max(MIN_DRAG_SPEED))).min(1.0),
        );
        if may_shrink || (bound > own[0].tolerance && drag > 4.0 * old) {
            // Normal impulses and drags chase each other, so go half of the way.
            let activity = if may_shrink && old > 0.0 {
                0.5 * (old + drag)
            } else {
                drag
            };
            own.iter_mut().for_each(|row| row.activity = activity);
            changed = true;
        }
    }
    changed
}

#[inline(always)]
fn update_friction(rows: &mut [Row], index: usize, friction: Friction) -> bool {
    let bound = friction.bound(&rows[..index]);
    let bounds = [bound, bound * f64::from(friction.static_factor)];
    let (along, across) = match &mut rows[index..] {
        [along, across, ..] if friction.is_planar => (along, across),
        [row, ..] => return row.update_bounded([row.unclamped(), row.unclamped().abs()], bounds),
        [] => return false,
    };
    let reverses = along.activity == 0.0 && along.unclamped() * along.bound_impulse < 0.0;
    let size = if reverses {
        0.0
    } else {
        turn_to_slip(along, across)
    };
    let mut changed = along.update_bounded([along.unclamped(), size], bounds);
    across.linearise_across_slip(along, bound, size);
    if along.activity == 0.0 && !changed {
        changed = across.total().abs() > along.tolerance + 3.0 * BOUND_TOLERANCE * bound
            && along.may_move();
    }
    changed
}

/// Rotates two friction rows in their plane, so that the first points along the unclamped impulse. The
/// friction circle is then a bound on that row alone. Returns the impulse's length.
#[inline(always)]
fn turn_to_slip(along: &mut Row, across: &mut Row) -> f64 {
    let (x, y) = (along.unclamped(), across.unclamped());
    let size = (x * x + y * y).sqrt();
    let (cosine, sine) = if size > 0.0 {
        (x / size, y / size)
    } else {
        (1.0, 0.0)
    };
    let turn = |x: &mut [f64], y: &mut [f64]| {
        for (x, y) in x.iter_mut().zip(y) {
            (*x, *y) = (cosine * *x + sine * *y, cosine * *y - sine * *x);
        }
    };
    turn(
        along.jacobian.as_flattened_mut(),
        across.jacobian.as_flattened_mut(),
    );
    turn(&mut along.rhs, &mut across.rhs);
    turn(&mut along.residual, &mut across.residual);
    turn(&mut along.impulse, &mut across.impulse);
    turn(
        std::slice::from_mut(&mut along.base_impulse),
        std::slice::from_mut(&mut across.base_impulse),
    );
    along.bound_impulse = along.bound_impulse.abs();
    size
}
