//! Keeps a wedged body from being flung by its warm start.
//!
//! Fixed shapes that overlap a body from opposite sides build up great forces, which cancel. When one
//! contact ends or turns, the stored forces of the rest no longer cancel, and one sweep of the solver
//! cannot take them back. So they are scaled down until their sum is no greater than it was:
//!
//! ```text
//! scale = min(1, |Σ F before| / |Σ F after|)
//! ```
//!
//! A load that rests on the body is in both sums, so its warm start is kept. The method is this
//! project's own.

use super::inputs::Inputs;
use crate::math::Vec3;
use crate::simulation::state::{ContactForces, Pair, State};
use crate::simulation::tuning::MAX_PUSH_OUT_SPEED;
use crate::simulation::{BodyId, BodyKind, PairId};

/// The side of the dynamic body, if the other is static or kinematic.
#[inline(always)]
fn free_side(pair: &Pair) -> Option<usize> {
    (pair.side_over_surface.map(usize::from)).filter(|_| pair.kinds != [BodyKind::Dynamic; 2])
}

/// The stored force on a dynamic body, if it touches a fixed one in this pair.
#[inline(always)]
pub(super) fn support_force(pair: &Pair, forces: &ContactForces) -> Option<Vec3> {
    let side = free_side(pair).filter(|_| pair.point_count > 0)?;
    let on_second = pair.axis * forces.normal().iter().sum::<f32>() + forces.friction();
    Some(on_second * [-1.0, 1.0][side])
}

/// How far a pair's [`support_force`] is from `before`, if in one step that would give its body more
/// than the push-out speed.
#[inline(always)]
pub(super) fn great_change(
    before: Vec3,
    pair: &Pair,
    forces: &ContactForces,
    inputs: &Inputs,
) -> Option<Vec3> {
    let change = support_force(pair, forces).unwrap_or_default() - before;
    let body = inputs.bodies_of(pair)[free_side(pair)?];
    let kick = change * (body.inverse_mass * inputs.settings.time_step);
    (kick.length_squared() > MAX_PUSH_OUT_SPEED * MAX_PUSH_OUT_SPEED).then_some(change)
}

/// The great changes of one step.
#[derive(Default)]
pub(super) struct Wedges {
    changes: Vec<(BodyId, PairId, Vec3)>,
    supports: Vec<PairId>,
}

impl Wedges {
    pub fn note(&mut self, state: &State, id: PairId, change: Vec3) {
        let pair = &state.pairs[id];
        let side = free_side(pair);
        self.changes
            .extend(side.map(|side| (pair.bodies[side], id, change)));
    }

    pub fn release(&mut self, state: &mut State) {
        self.changes
            .sort_unstable_by_key(|&(body, pair, _)| (body, pair));
        for changes in self.changes.chunk_by(|a, b| a.0 == b.0) {
            let mut after = Vec3::ZERO;
            for id in state.pairs_of_body(changes[0].0) {
                if let Some(force) = support_force(&state.pairs[id], &state.contact_forces[id]) {
                    after += force;
                    self.supports.push(id);
                }
            }
            let before = after - changes.iter().map(|it| it.2).sum::<Vec3>();
            let scale = before.length() / after.length();
            for id in self.supports.drain(..).filter(|_| scale < 1.0) {
                let forces = &mut state.contact_forces[id].0.0;
                *forces = forces.map(|force| force * scale);
            }
        }
        self.changes.clear();
    }
}
