//! Implicit integration of bodies that touch or are jointed.
//!
//! An implicit force depends on how the body will move. A sheet of foam that carries a crate moves as the crate does. If
//! it were solved alone, it would expect to leap from the water, and the water would hardly hold it up.
//!
//! So the step of its whole island is foreseen, from the last step's contacts and joints (Catto 2005, "Iterative
//! dynamics with temporal coherence"). Each body answers an impulse with the fluid's resistance A added to its mass:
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
use super::relaxation::Relaxation;
use super::rows::Row;
use crate::clipping::Clipped;
use crate::{BodyState, LiveBodies};

/// How often the fluid's forces are found anew for the constraints' latest impulses.
const ROUNDS: usize = 4;
/// A joint is left to answer a load that would move a body by this share of its radius in a step.
const SAFE_TRAVEL: f64 = 0.25;

/// A body that is integrated implicitly, and all the dynamic bodies that it can push.
pub struct Island<'a> {
    pub members: Vec<Forecast<'a>>,
    /// How many times a row has been solved.
    pub work: usize,
    rows: Vec<Row>,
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
            let own = member.body;
            for constraint in bodies.constraints_of(&own) {
                // It does not feel what it dominates.
                if !constraint.yields[usize::from(constraint.bodies[1].entity == own.entity)] {
                    continue;
                }
                let sides = [0, 1].map(|side| {
                    let body = constraint.bodies[side];
                    constraint.yields[side].then(|| {
                        *places.entry(body.index()).or_insert_with(|| {
                            members.push(forecast(body));
                            members.len() - 1
                        })
                    })
                });
                // Otherwise an earlier member has listed it.
                if sides.iter().flatten().all(|&place| place >= next) {
                    Row::add_all(&mut rows, &constraint, sides, bodies);
                }
            }
            next += 1;
        }
        Self {
            members,
            work: 0,
            rows,
        }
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
        let has_joints = self.rows.iter().any(|it| it.is_joint);
        for _ in 0..ROUNDS {
            for member in &mut self.members {
                match has_joints {
                    true => member.improve(scratch),
                    false => member.solve(scratch),
                }
            }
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

    /// Solves the rows. Returns whether the fluid's forces, as they were linearised, still hold.
    fn relax(&mut self) -> bool {
        let tolerances = self.members.iter().map(Forecast::tolerance);
        let mut relaxation = Relaxation::new(&mut self.rows, &self.members);
        let has_converged = relaxation.solve(tolerances.fold(f64::INFINITY, f64::min));
        self.work += relaxation.work;
        let mut is_settled = true;
        for (member, push) in self.members.iter_mut().zip(relaxation.pushes) {
            is_settled &= has_converged || member.is_slight(member.response * push);
            member.push(push);
            is_settled &= member.is_as_evaluated();
        }
        is_settled
    }
}
