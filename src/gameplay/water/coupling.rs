//! Implicit integration of bodies that touch or are jointed.
//!
//! An implicit force depends on how the body will move. A sheet of foam that carries a crate moves as the crate does. If
//! it were solved alone, it would expect to leap from the water, and the water would hardly hold it up.
//!
//! So the step of its whole island is foreseen, by projected Gauss-Seidel on the last step's contacts and joints (Catto
//! 2005, "Iterative dynamics with temporal coherence"). Each body answers an impulse with the fluid's resistance A added
//! to its mass:
//!
//! ```text
//! Δv = (M + A)⁻¹ Jᵀ λ
//! ```
//!
//! Only the fluid's impulses are kept, and the simulation finds the constraints' own. But the fluid's may be a thousand
//! times a limb's weight, and they stay fixed while the limbs turn. The joints would buckle within the step, and fling
//! the limbs away. So where the impulses are that large, the joints' answer to them is applied along with them.

use std::collections::BTreeMap;

use super::implicit::Forecast;
use super::spatial::Vector6;
use crate::clipping::Clipped;
use crate::{BodyState, LiveBodies, LiveConstraint, LiveRow, RigidBody, RowBounds};

/// How often the fluid's forces are found anew for the constraints' latest impulses.
const ROUNDS: usize = 4;
/// The most rows that a round may solve, in all its sweeps. A warm start usually leaves little for them to do.
const WORK: usize = 16_384;
/// A large island gets this many sweeps all the same.
const MIN_SWEEPS: usize = 16;
/// A joint is left to answer a load that would move a body by this share of its radius in a step.
const SAFE_TRAVEL: f64 = 0.25;

/// A body that is integrated implicitly, and all the dynamic bodies that it can push.
pub struct Island<'a> {
    pub members: Vec<Forecast<'a>>,
    rows: Vec<Row>,
}

struct Row {
    /// Each dynamic body's place among the members, and its part of the Jacobian.
    sides: [Option<(usize, Vector6)>; 2],
    /// What the dynamic bodies must add to the speed of the others.
    target: f64,
    impulse: f64,
    bounds: RowBounds,
    /// The index of its constraint's first row.
    first: usize,
    can_buckle: bool,
}

impl<'a> Island<'a> {
    /// `forecast` makes each member.
    pub fn around(
        first: BodyState,
        bodies: LiveBodies,
        forecast: impl Fn(BodyState) -> Forecast<'a>,
    ) -> Self {
        let (mut members, mut rows) = (vec![forecast(first)], Vec::new());
        let mut places = BTreeMap::from([(first.index(), 0)]);
        let mut next = 0;
        while let Some(member) = members.get(next) {
            for constraint in bodies.constraints_of(&member.body) {
                let sides = constraint.bodies.map(|body| {
                    (body.kind == RigidBody::Dynamic).then(|| {
                        *places.entry(body.index()).or_insert_with(|| {
                            members.push(forecast(body));
                            members.len() - 1
                        })
                    })
                });
                // Otherwise an earlier member has listed it.
                if sides.iter().flatten().all(|&place| place >= next) {
                    let first = rows.len();
                    let can_buckle = can_buckle(&constraint, bodies);
                    let row = |it| Row {
                        can_buckle,
                        ..Row::new(it, &constraint.bodies, sides, first)
                    };
                    rows.extend(constraint.rows.iter().map(row));
                }
            }
            next += 1;
        }
        Self { members, rows }
    }

    /// The iteration can fail while light limbs enter and leave the fluid. It then foresees speeds that nothing could
    /// give. So each body is solved alone in that step, which holds up too little, but is always stable.
    pub fn solve(&mut self, scratch: &mut Clipped) {
        let mut alone = self.members.clone();
        self.solve_together(scratch);
        if self.rows.is_empty() {
            return;
        }
        let fastest =
            |members: &[Forecast]| members.iter().map(Forecast::speed).fold(0.0, f64::max);
        let (together, falling) = (fastest(&self.members), fastest(&alone));
        let body = &alone[0].body;
        let slack = f64::from(body.gravity.length() * body.time_step);
        if together > falling + slack {
            alone.iter_mut().for_each(|it| it.solve(scratch));
            if together > falling.max(fastest(&alone)) + slack {
                self.members = alone;
                return;
            }
        }
        self.relieve_joints();
    }

    fn solve_together(&mut self, scratch: &mut Clipped) {
        for row in &self.rows {
            for &(place, jacobian) in row.sides.iter().flatten() {
                self.members[place].push(jacobian * row.impulse);
            }
        }
        for _ in 0..ROUNDS {
            self.members.iter_mut().for_each(|it| it.solve(scratch));
            if self.rows.is_empty() || self.relax() {
                break;
            }
        }
    }

    fn relieve_joints(&mut self) {
        let rows = self.rows.iter().filter(|row| row.can_buckle);
        let sides = rows.flat_map(|row| row.sides.iter().flatten().map(|it| (it, row.impulse)));
        let travels = sides.clone().map(|(side, _)| self.members[side.0].travel());
        let left = SAFE_TRAVEL / travels.fold(SAFE_TRAVEL, f64::max);
        for (&(place, jacobian), impulse) in sides {
            self.members[place].take_over(jacobian * (impulse * (1.0 - left)));
        }
    }

    /// Solves the rows. Returns whether that changed nothing much.
    fn relax(&mut self) -> bool {
        let members = &mut self.members;
        let tolerances = members.iter().map(Forecast::tolerance);
        let tolerance = tolerances.fold(f64::INFINITY, f64::min);
        let mut velocities = Vec::from_iter(members.iter().map(Forecast::velocity));
        let mut pushes = vec![Vector6::default(); members.len()];
        let answers = Vec::from_iter(self.rows.iter().map(|row| {
            let answer = |(place, jacobian): (usize, Vector6)| {
                (place, jacobian, members[place].response * jacobian)
            };
            let sides = Vec::from_iter(row.sides.into_iter().flatten().map(answer));
            let inverse_mass = sides.iter().map(|it| it.1.dot(it.2)).sum::<f64>();
            (sides, inverse_mass)
        }));
        for _ in 0..MIN_SWEEPS.max(WORK / self.rows.len().max(64)) {
            let mut largest = 0.0_f64;
            for (index, (sides, inverse_mass)) in answers.iter().enumerate() {
                if *inverse_mass <= 0.0 {
                    continue;
                }
                let (min, max) = self.rows[index].range(&self.rows);
                let row = &mut self.rows[index];
                let speed: f64 = sides.iter().map(|it| it.1.dot(velocities[it.0])).sum();
                let wanted = row.impulse + (row.target - speed) / inverse_mass;
                let change = wanted.max(min).min(max) - row.impulse;
                row.impulse += change;
                for &(place, jacobian, answer) in sides {
                    velocities[place] += answer * change;
                    pushes[place] += jacobian * change;
                }
                largest = largest.max(change.abs() * inverse_mass);
            }
            if largest <= tolerance {
                break;
            }
        }
        let mut is_settled = true;
        for (member, push) in members.iter_mut().zip(pushes) {
            let change = (member.response * push).speed_within(member.body.bounding_radius.into());
            // The fluid's answer was linearised, so its error is far smaller than the change.
            is_settled &= change <= 100.0 * member.tolerance();
            member.push(push);
        }
        is_settled
    }
}

/// A contact between two limbs is as a joint. A weld cannot buckle, and nor can a line to a fixed point.
fn can_buckle(constraint: &LiveConstraint, bodies: LiveBodies) -> bool {
    if !constraint.is_joint {
        let is_limb = |it: &BodyState| it.kind == RigidBody::Dynamic && bodies.has_joints(it);
        return constraint.bodies.iter().all(is_limb);
    }
    let is_locked = |row: &&LiveRow| {
        matches!(
            row.bounds,
            RowBounds::Between(f32::NEG_INFINITY, f32::INFINITY)
        )
    };
    let is_anchored = constraint
        .bodies
        .iter()
        .any(|it| it.kind != RigidBody::Dynamic);
    constraint.rows.iter().filter(is_locked).count() < 6
        && !(is_anchored && constraint.rows.len() == 1)
}

impl Row {
    fn new(
        row: &LiveRow,
        bodies: &[BodyState; 2],
        places: [Option<usize>; 2],
        first: usize,
    ) -> Self {
        let mut target = f64::from(row.target);
        let sides = [0, 1].map(|side| {
            let (body, jacobian) = (
                &bodies[side],
                Vector6::new(row.linear[side], row.angular[side]),
            );
            if places[side].is_none() {
                target -= jacobian.dot(Vector6::new(body.linear_velocity, body.angular_velocity));
            }
            Some((places[side]?, jacobian))
        });
        Self {
            sides,
            target,
            impulse: row.impulse.into(),
            bounds: row.bounds,
            first,
            can_buckle: false,
        }
    }

    fn range(&self, rows: &[Self]) -> (f64, f64) {
        match self.bounds {
            RowBounds::Between(min, max) => (min.into(), max.into()),
            RowBounds::Friction {
                normal,
                coefficient,
            } => {
                let most = f64::from(coefficient) * rows[self.first + normal].impulse;
                (-most, most)
            }
        }
    }
}
