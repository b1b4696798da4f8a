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
//! A load that rests on the body is in both sums, so its warm start is kept.
//!
//! A body that is buried in fixed shapes, as one that was spawned through a mesh is, cannot be pushed out both ways.
//! Its forces grow to hundreds of times its weight, and once it slips they would shoot it out like a pip. So while it
//! slips and they mostly cancel, it starts each step with no more than its load can explain:
//!
//! ```text
//! scale = min(1, MAX_WEDGE_ADVANTAGE · load / Σ |F|)
//! ```
//!
//! Both methods are this project's own.

use super::inputs::Inputs;
use super::motion_bounds::max_relative_motion;
use crate::math::Vec3;
use crate::simulation::state::{ContactForces, Pair, State};
use crate::simulation::tuning::{MAX_PUSH_OUT_SPEED, MAX_WEDGE_ADVANTAGE, SLIP_PER_MARGIN};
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
    Some(force_on_second(pair, forces) * [-1.0, 1.0][side])
}

#[inline(always)]
fn force_on_second(pair: &Pair, forces: &ContactForces) -> Vec3 {
    pair.axis * forces.normal().iter().sum::<f32>() + forces.friction()
}

/// Whether a dynamic body is deeper in a fixed one than their contact margin.
#[inline(always)]
pub(super) fn is_buried(pair: &Pair) -> bool {
    pair.separation < -pair.margin && free_side(pair).is_some()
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

/// The great changes and the buried bodies of one step.
#[derive(Default)]
pub(super) struct Wedges {
    changes: Vec<(BodyId, PairId, Vec3)>,
    buried: Vec<BodyId>,
}

impl Wedges {
    pub fn note_change(&mut self, state: &State, id: PairId, change: Vec3) {
        let pair = &state.pairs[id];
        (self.changes).extend(free_side(pair).map(|side| (pair.bodies[side], id, change)));
    }

    /// A body that stays where it is needs its whole warm start, or it would creep out of a clamp.
    pub fn note_burial(&mut self, state: &State, pair: &Pair) {
        let [a, b] = state.bodies_of(pair);
        if max_relative_motion(pair, &a.displacement, &b.displacement)
            >= SLIP_PER_MARGIN * pair.margin
        {
            (self.buried).extend(free_side(pair).map(|side| pair.bodies[side]));
        }
    }

    pub fn release(&mut self, state: &mut State) {
        (self.changes).sort_unstable_by_key(|&(body, pair, _)| (body, pair));
        for changes in self.changes.chunk_by(|a, b| a.0 == b.0) {
            let after = supports(state, changes[0].0).map(|it| it.1).sum::<Vec3>();
            let before = after - changes.iter().map(|it| it.2).sum::<Vec3>();
            weaken_supports(state, changes[0].0, before.length() / after.length());
        }
        self.changes.clear();

        self.buried.sort_unstable();
        self.buried.dedup();
        for body in self.buried.drain(..) {
            let add = |(net, total): (Vec3, f32), (_, force): (&Pair, Vec3)| {
                (net + force, total + force.length())
            };
            let (net, total) = supports(state, body).fold((Vec3::ZERO, 0.0), add);
            // Forces that mostly agree are turning the body, as in a loop, and not pinching it.
            if 2.0 * net.length() < total {
                weaken_supports(
                    state,
                    body,
                    MAX_WEDGE_ADVANTAGE * load_on(state, body) / total,
                );
            }
        }
    }
}

/// A body's contacts with fixed ones, each with its [`support_force`].
fn supports(state: &State, body: BodyId) -> impl Iterator<Item = (&Pair, Vec3)> {
    state.pairs_of_body(body).filter_map(|id| {
        let pair = &state.pairs[id];
        Some((pair, support_force(pair, &state.contact_forces[id])?))
    })
}

/// The forces that press a body on its supports, summed in newtons: its weight, and the pushes of whatever else
/// moves. Leverage is left out.
fn load_on(state: &State, id: BodyId) -> f32 {
    let body = &state.bodies[id];
    let weight = body.mass * body.acceleration(state.settings.gravity).length();
    let contacts = (state.pairs_of_body(id))
        .filter(|&it| state.pairs[it].kinds == [BodyKind::Dynamic; 2])
        .map(|it| force_on_second(&state.pairs[it], &state.contact_forces[it]).length());
    let joints = (state.joints_of_body.of(id)).map(|it| state.joint_forces[it].force.length());
    let kinematic = supports(state, id).filter(|it| it.0.kinds.contains(&BodyKind::Kinematic));
    weight + contacts.chain(joints).sum::<f32>() + kinematic.map(|it| it.1).sum::<Vec3>().length()
}

/// Scales the stored forces of a body's [`supports`], if that makes them less.
fn weaken_supports(state: &mut State, body: BodyId, scale: f32) {
    let parts = state.parts_of_body.of(body).filter(|_| scale < 1.0);
    for id in parts.flat_map(|part| state.pairs_of_part.of(part)) {
        if free_side(&state.pairs[id]).is_some() && state.pairs[id].point_count > 0 {
            let forces = &mut state.contact_forces[id].0.0;
            *forces = forces.map(|force| force * scale);
        }
    }
}
