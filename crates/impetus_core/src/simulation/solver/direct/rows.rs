//! One row of a constraint, and the primal-dual active set method that keeps it within its bounds
//! (Hintermüller, Ito and Kunisch 2002).
//!
//! Every row has the same law, with its own weight `w` and bounds:
//!
//! ```text
//! λ = clamp(carried + w (target - J v), lower, upper)
//! ```
//!
//! A linear solve cannot clamp. So each row guesses whether it is at a bound, the system is solved,
//! and the rows that guessed wrong change their minds, until none does.

use super::matrix::{Columns, Vector};
use crate::simulation::tuning::{
    BOUND_TOLERANCE, LEAST_DRAG_SPEED, MAX_BOUND_MOVES, MAX_RELEASES, SPEED_TOLERANCE,
};

/// The right-hand sides. The first gives the velocities that forces and targets ask for.
pub const VELOCITY: usize = 0;
/// What must be added for bodies to follow a joint's curve rather than its tangent.
pub const CURVATURE: usize = 1;
/// What moves them out of their errors, and is then forgotten: a split impulse.
pub const POSITION: usize = 2;
/// The part of the first that the hard rows cause. Only loops need it.
pub const HARD: usize = 3;

/// A constraint's two bodies, as the matrix numbers them.
#[derive(Clone, Copy, Default)]
pub struct Ends {
    /// In order. The second may be one that does not yield, and is past the matrix's end.
    pub bodies: [usize; 2],
    /// Otherwise, their block of the matrix.
    pub block: Option<usize>,
    /// Whether the constraint names them the other way round.
    pub is_flipped: bool,
}

impl Ends {
    /// Puts the constraint's two sides in their order. A direction from one to the other is times the sign.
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

#[derive(Clone, Copy)]
pub enum Law {
    /// A locked coordinate, which has no bounds.
    Lock,
    /// A spring or an added mass: the same, with a finite weight.
    Soft,
    /// A limit or a contact, which only pushes. `closing` is the speed that would just use up its gap.
    OneSided {
        closing: f64,
    },
    /// A motor, of at most this impulse each way.
    Bounded(f64),
    Friction(Friction),
    /// The second row of a [`Friction`] that acts in a plane. The first one looks after it.
    Across,
}

/// Coulomb friction, bounded by the impulses of some earlier rows.
#[derive(Clone, Copy)]
pub struct Friction {
    /// The first of those rows, and the bound for each unit of impulse on it and on the next three.
    pub first_load: usize,
    pub coefficients: [f32; 4],
    /// Multiplies the bound until it slips.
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

#[derive(Clone, Copy)]
pub struct Row {
    /// For each of the ends' bodies.
    pub jacobian: [Vector; 2],
    /// Whether it has no part along any direction.
    pub is_turn: bool,
    /// The target, less the rate before the solve.
    pub wanted: Columns,
    /// `wanted`, less the rate that the solve has added.
    pub residual: Columns,
    pub impulse: Columns,
    pub weight: f64,
    pub carried: f64,
    /// The present guess: `λ = fixed + share · (carried + w · residual)`. At a bound the share is zero.
    pub share: f64,
    pub fixed: f64,
    /// The impulse with which it fights other rows over an error that they cannot all close.
    pub conflict: f64,
    /// The rate of closing an error that is too small to fight over.
    pub play: f64,
    /// An impulse too small to solve again for.
    pub tolerance: f64,
    pub ends: Ends,
    pub law: Law,
    /// How often it has let go in this substep, and how often its bound has moved.
    pub releases: u8,
    pub moves: u8,
}

impl Row {
    /// The impulse that changes velocities.
    #[inline(always)]
    pub fn total(&self) -> f64 {
        self.impulse[VELOCITY] + self.impulse[CURVATURE]
    }

    /// Whether it is a lock, or a limit or a contact that has taken hold.
    #[inline(always)]
    pub fn is_hard(&self) -> bool {
        self.share == 1.0 && matches!(self.law, Law::Lock | Law::OneSided { .. })
    }

    /// The impulse that it would have without bounds.
    #[inline(always)]
    fn trial(&self) -> f64 {
        self.carried + self.weight * (self.residual[VELOCITY] + self.residual[CURVATURE])
    }

    /// For the row across a slip. Sliding friction turns with the slip, and this is that turn's derivative.
    #[inline(always)]
    fn follow(&mut self, along: &Self, bound: f64, trial: f64) {
        self.share = if along.share == 1.0 {
            1.0
        } else {
            (bound / trial.max(f64::MIN_POSITIVE)).min(1.0)
        };
    }

    /// A row that keeps changing its mind is left to hold. That can take energy, but never adds any.
    #[inline(always)]
    fn may_release(&mut self) -> bool {
        self.releases = self.releases.saturating_add(1);
        self.releases <= MAX_RELEASES
    }

    #[inline(always)]
    fn hold(&mut self) {
        (self.share, self.fixed) = (1.0, 0.0);
    }

    #[inline(always)]
    fn revise_one_sided(&mut self, closing: f64) -> bool {
        let mut violation = self.residual[VELOCITY] + self.residual[CURVATURE];
        if self.wanted[POSITION] > 0.0 {
            violation += self.residual[POSITION].max(0.0);
        }
        if self.share == 0.0 {
            let engages = violation > SPEED_TOLERANCE;
            self.share = engages.into();
            return engages;
        }
        if self.weight * violation >= -self.tolerance {
            return false;
        }
        if self.may_release() {
            self.share = 0.0;
            return true;
        }
        self.stop_at_once(closing);
        closing > 0.0
    }

    /// A one-sided row that is left to hold must not pull its bodies across their gap.
    #[inline(always)]
    fn stop_at_once(&mut self, closing: f64) {
        self.wanted[VELOCITY] += closing;
        self.law = Law::OneSided { closing: 0.0 };
    }

    /// `trial` is the impulse wanted in the row's direction, and `size` is that in any direction.
    #[inline(always)]
    fn revise_bounded(&mut self, [trial, size]: [f64; 2], [bound, static_bound]: [f64; 2]) -> bool {
        let (old, was_holding) = (self.total(), self.share == 1.0);
        if was_holding {
            if size <= static_bound
                || (matches!(self.law, Law::Bounded(_)) && bound > 0.0 && !self.may_release())
            {
                return false;
            }
        } else if bound > 0.0 && (size < bound || trial * self.fixed < 0.0) {
            self.hold();
            return size > self.tolerance || old.abs() > self.tolerance;
        }
        (self.share, self.fixed) = (0.0, bound.copysign(trial));
        let is_off = (self.fixed - old).abs() > self.tolerance + BOUND_TOLERANCE * bound;
        let drives = old * self.residual[VELOCITY] < 0.0;
        is_off && (was_holding || drives || bound > 2.0 * old.abs() || self.may_move())
    }

    /// Friction and its load can chase each other for long. The next substep takes up the chase.
    #[inline(always)]
    fn may_move(&mut self) -> bool {
        self.moves = self.moves.saturating_add(1);
        self.moves <= MAX_BOUND_MOVES
    }

    /// Its first guess: it is at its bound if it was so before, or slips fast. `slip` is signed as `carried` is.
    #[inline(always)]
    fn goes_on_slipping(carried: f64, slip: f64, bound: f64) -> bool {
        bound == 0.0
            || (slip * carried >= 0.0
                && (carried.abs() >= (1.0 - BOUND_TOLERANCE) * bound
                    || slip.abs() > 10.0 * SPEED_TOLERANCE))
    }

    #[inline(always)]
    fn guess_bounded(&mut self, bound: f64) {
        let slip = self.residual[VELOCITY];
        if Self::goes_on_slipping(self.carried, slip, bound) {
            (self.share, self.fixed) = (0.0, bound.copysign(self.carried + slip));
        }
    }
}

/// Has each row guess from its last impulse, and from how the bodies were moving.
#[inline(always)]
pub fn guess(rows: &mut [Row]) {
    for index in 0..rows.len() {
        match rows[index].law {
            Law::OneSided { closing } => _ = rows[index].revise_one_sided(closing),
            Law::Bounded(bound) => rows[index].guess_bounded(bound),
            Law::Friction(friction) => {
                let bound = friction.bound(&rows[..index]);
                match &mut rows[index..] {
                    [along, across, ..] if friction.is_planar => {
                        let size = turn_to_slip(along, across);
                        along.guess_bounded(bound);
                        across.follow(along, bound, size);
                    }
                    rest => rest[0].guess_bounded(bound),
                }
            }
            Law::Lock | Law::Soft | Law::Across => {}
        }
    }
}

/// Has each row guess again from its residual. Tells whether any was wrong by enough to solve again.
///
/// Friction waits until the rows that push have settled: before that, its loads can be wild.
#[inline(always)]
pub fn revise(rows: &mut [Row]) -> bool {
    let mut changed = false;
    for row in &mut *rows {
        changed |= match row.law {
            Law::OneSided { closing } => row.revise_one_sided(closing),
            Law::Bounded(bound) => row.revise_bounded([row.trial(), row.trial().abs()], [bound; 2]),
            Law::Lock | Law::Soft | Law::Friction(_) | Law::Across => false,
        };
    }
    if !changed {
        for index in 0..rows.len() {
            if let Law::Friction(friction) = rows[index].law {
                changed |= revise_friction(rows, index, friction);
            }
        }
    }
    changed
}

/// The work that sliding friction does on the velocity column's result. It ought to be negative.
pub fn friction_work(rows: &[Row]) -> f64 {
    let sliding = rows.iter().filter(|it| matches!(it.law, Law::Friction(_)));
    sliding.map(|it| -it.fixed * it.residual[VELOCITY]).sum()
}

/// Whether friction brakes and the one-sided rows push, on the whole. They can then add no energy.
pub fn is_passive(rows: &[Row]) -> bool {
    let (mut push, mut pull) = (0.0, 0.0);
    for row in rows.iter().filter(|it| !it.is_turn) {
        if let Law::OneSided { .. } = row.law {
            push += row.total().max(0.0);
            pull += (-row.total() - row.tolerance).max(0.0);
        }
    }
    pull <= BOUND_TOLERANCE * push && friction_work(rows) <= 0.0
}

/// For when the guesses do not settle, as on a rope that is about to slip over a post. Whatever they
/// are, the next solve can then only take energy: no row pulls across a gap, and friction is a drag.
pub fn make_passive(rows: &mut [Row]) {
    for row in &mut *rows {
        match row.law {
            Law::OneSided { closing } if row.share == 1.0 => row.stop_at_once(closing),
            Law::Friction(_) | Law::Across => (row.fixed, row.carried, row.share) = (0.0, 0.0, 0.0),
            _ => {}
        }
    }
    update_drags(rows, true);
}

/// After [`make_passive`], rows only take hold, and soon drags only grow, which must come to an end.
/// Tells whether any changed.
pub fn engage(rows: &mut [Row], drags_may_shrink: bool) -> bool {
    let mut changed = false;
    for row in rows.iter_mut().filter(|row| row.share == 0.0) {
        if let Law::OneSided { closing } = row.law
            && row.revise_one_sided(closing)
        {
            row.stop_at_once(closing);
            changed = true;
        }
    }
    update_drags(rows, drags_may_shrink) || changed
}

/// Gives each friction the drag that has its Coulomb force at its present slip.
fn update_drags(rows: &mut [Row], may_shrink: bool) -> bool {
    let mut changed = false;
    for index in 0..rows.len() {
        let Law::Friction(friction) = rows[index].law else {
            continue;
        };
        let bound = friction.bound(&rows[..index]);
        let own = &mut rows[index..=index + usize::from(friction.is_planar)];
        let slip = own
            .iter()
            .map(|row| row.residual[VELOCITY] * row.residual[VELOCITY])
            .sum::<f64>()
            .sqrt();
        let (old, wanted) = (
            own[0].share,
            (bound / (own[0].weight * slip.max(LEAST_DRAG_SPEED))).min(1.0),
        );
        if may_shrink || (bound > own[0].tolerance && wanted > 4.0 * old) {
            // Loads and drags chase each other, so each goes half of the way.
            let share = if may_shrink && old > 0.0 {
                0.5 * (old + wanted)
            } else {
                wanted
            };
            own.iter_mut().for_each(|row| row.share = share);
            changed = true;
        }
    }
    changed
}

#[inline(always)]
fn revise_friction(rows: &mut [Row], index: usize, friction: Friction) -> bool {
    let bound = friction.bound(&rows[..index]);
    let bounds = [bound, bound * f64::from(friction.static_factor)];
    let (along, across) = match &mut rows[index..] {
        [along, across, ..] if friction.is_planar => (along, across),
        [row, ..] => return row.revise_bounded([row.trial(), row.trial().abs()], bounds),
        [] => return false,
    };
    let reverses = along.share == 0.0 && along.trial() * along.fixed < 0.0;
    let size = if reverses {
        0.0
    } else {
        turn_to_slip(along, across)
    };
    let mut changed = along.revise_bounded([along.trial(), size], bounds);
    across.follow(along, bound, size);
    if along.share == 0.0 && !changed {
        changed = across.total().abs() > along.tolerance + 3.0 * BOUND_TOLERANCE * bound
            && along.may_move();
    }
    changed
}

/// Turns two rows in their plane, so that the first points along their trial impulse. Gives its size.
#[inline(always)]
fn turn_to_slip(along: &mut Row, across: &mut Row) -> f64 {
    let (x, y) = (along.trial(), across.trial());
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
    turn(&mut along.wanted, &mut across.wanted);
    turn(&mut along.residual, &mut across.residual);
    turn(&mut along.impulse, &mut across.impulse);
    turn(
        std::slice::from_mut(&mut along.carried),
        std::slice::from_mut(&mut across.carried),
    );
    along.fixed = along.fixed.abs();
    size
}
