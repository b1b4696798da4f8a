//! Finds the impulses of an island's rows, by projected Gauss-Seidel with subspace minimisation (Morales, Nocedal and
//! Smelyanskiy 2008, "An algorithm for the fast solution of symmetric linear complementarity problems").
//!
//! Sweeps alone would take thousands of turns to pass a boat's pull along a light rope. So between them, the joints' rows
//! that are within their bounds are solved at once. W is the bodies' response, and C the springs' compliance:
//!
//! ```text
//! (J W Jᵀ + C) Δλ = target - J v - C λ
//! ```

use super::implicit::Forecast;
use super::rows::Row;
use super::skyline;
use super::spatial::Vector6;

/// The most rows that the sweeps may solve in all. A warm start usually leaves little for them to do.
const WORK: usize = 16_384;
/// A large island gets this many sweeps all the same.
const MIN_SWEEPS: usize = 16;
/// The sweeps are shared among this many passes, each of which begins with a direct solve.
const PASSES: usize = 4;
/// A direct solve that takes rows to their bounds is done again without them, up to this many times in all.
const ATTEMPTS: usize = 3;
/// The most multiplications that a direct solve may take for each row. A large net of joints is left to the sweeps.
const MAX_COST: usize = 2_000;
/// The share that is added to the diagonal, since the rows of a loop may repeat each other.
const REGULARISATION: f64 = 1e-8;
/// A spring, or a change in it, that is less than this share of the inertia on it needs no direct solve.
const WEAK: f64 = 0.1;

pub struct Relaxation<'a> {
    /// The impulse that it has added to each member.
    pub pushes: Vec<Vector6>,
    /// How many times it has solved a row.
    pub work: usize,
    rows: &'a mut [Row],
    answers: Vec<Answer>,
    velocities: Vec<Vector6>,
}

/// What a unit of a row's impulse does.
struct Answer {
    velocities: [Vector6; 2],
    inverse_mass: f64,
    /// `1 / (Δt² k)` for a spring, and zero for a rigid row.
    compliance: f64,
}

impl<'a> Relaxation<'a> {
    pub fn new(rows: &'a mut [Row], members: &[Forecast]) -> Self {
        let answers = rows.iter().map(|row| {
            let mut inverse_mass = 0.0;
            let velocities = row.sides.map(|side| {
                side.map_or_else(Vector6::default, |(place, jacobian)| {
                    let velocity = members[place].response * jacobian;
                    inverse_mass += jacobian.dot(velocity);
                    velocity
                })
            });
            Answer {
                velocities,
                inverse_mass,
                compliance: 0.0,
            }
        });
        Self {
            pushes: vec![Vector6::default(); members.len()],
            work: 0,
            answers: answers.collect(),
            velocities: members.iter().map(Forecast::velocity).collect(),
            rows,
        }
    }

    /// Returns whether the error in speed came within the tolerance.
    pub fn solve(&mut self, tolerance: f64) -> bool {
        let sweeps = MIN_SWEEPS.max(WORK / self.rows.len().max(64)) / PASSES;
        let mut has_converged = false;
        for _ in 0..PASSES {
            let has_stiffened = self.update_springs();
            if has_converged && !has_stiffened {
                break;
            }
            for _ in 0..ATTEMPTS {
                if !self.solve_joints() {
                    break;
                }
            }
            has_converged = (0..sweeps).any(|_| self.sweep() <= tolerance);
        }
        has_converged
    }

    /// Returns whether any has changed much.
    fn update_springs(&mut self) -> bool {
        let mut has_changed = false;
        for (row, answer) in self.rows.iter().zip(&mut self.answers) {
            if let Some(stiffness) = row.stiffness(self.rows) {
                let change = (stiffness - answer.compliance.recip()).abs();
                has_changed |= change > WEAK * (stiffness + answer.inverse_mass.recip());
                answer.compliance = stiffness.max(1e-30).recip();
            }
        }
        has_changed
    }

    /// Returns the greatest change of speed.
    fn sweep(&mut self) -> f64 {
        let mut largest = 0.0_f64;
        for index in 0..self.rows.len() {
            let (row, answer) = (&self.rows[index], &self.answers[index]);
            let ((min, max), inverse_mass) = (row.range(self.rows), answer.inverse_mass);
            // Most rows of a heap are the friction of contacts that bear nothing.
            if inverse_mass <= 0.0 || (min == max && row.impulse == min) {
                continue;
            }
            let change = self.error(index) / (inverse_mass + answer.compliance);
            let impulse = (row.impulse + change).max(min).min(max);
            largest = largest.max((impulse - row.impulse).abs() * inverse_mass);
            self.set(index, impulse);
        }
        largest
    }

    /// Returns whether a row was stopped at a bound.
    fn solve_joints(&mut self) -> bool {
        let free = Vec::from_iter((0..self.rows.len()).filter(|&it| self.is_free(it)));
        // The rows were found breadth first, so those that share a body lie close together.
        let mut firsts = vec![None; self.velocities.len()];
        let starts = Vec::from_iter(free.iter().enumerate().map(|(rank, &index)| {
            let sides = self.rows[index].sides.iter().flatten();
            sides.fold(rank, |start, it| {
                start.min(*firsts[it.0].get_or_insert(rank))
            })
        }));
        if skyline::cost(&starts) > MAX_COST * free.len() {
            return false;
        }
        let mut changes = Vec::from_iter(free.iter().map(|&it| self.error(it)));
        skyline::solve(&starts, |i, j| self.entry(free[i], free[j]), &mut changes);
        let mut is_stopped = false;
        for (index, change) in free.into_iter().zip(changes) {
            let (min, max) = self.rows[index].range(self.rows);
            let wanted = self.rows[index].impulse + change;
            is_stopped |= wanted < min || wanted > max;
            self.set(index, wanted.max(min).min(max));
        }
        is_stopped
    }

    fn is_free(&self, index: usize) -> bool {
        let (row, answer) = (&self.rows[index], &self.answers[index]);
        row.is_joint && answer.inverse_mass > WEAK * answer.compliance && {
            let (min, max) = row.range(self.rows);
            min < row.impulse && row.impulse < max
        }
    }

    /// Of `J W Jᵀ + C`.
    fn entry(&self, row: usize, column: usize) -> f64 {
        let answer = &self.answers[column];
        if row == column {
            return answer.inverse_mass * (1.0 + REGULARISATION) + answer.compliance;
        }
        let mut sum = 0.0;
        for &(place, jacobian) in self.rows[row].sides.iter().flatten() {
            for (side, &velocity) in self.rows[column].sides.iter().zip(&answer.velocities) {
                if side.is_some_and(|it| it.0 == place) {
                    sum += jacobian.dot(velocity);
                }
            }
        }
        sum
    }

    /// The speed that a row lacks.
    fn error(&self, index: usize) -> f64 {
        let row = &self.rows[index];
        let sides = row.sides.iter().flatten();
        let speed: f64 = sides.map(|it| it.1.dot(self.velocities[it.0])).sum();
        row.target - speed - self.answers[index].compliance * row.impulse
    }

    fn set(&mut self, index: usize, impulse: f64) {
        self.work += 1;
        let row = &mut self.rows[index];
        let change = impulse - std::mem::replace(&mut row.impulse, impulse);
        if change == 0.0 {
            return;
        }
        for (side, &velocity) in row.sides.iter().zip(&self.answers[index].velocities) {
            if let Some((place, jacobian)) = *side {
                self.velocities[place] += velocity * change;
                self.pushes[place] += jacobian * change;
            }
        }
    }
}
