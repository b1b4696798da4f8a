//! A flat floor of many triangles or tiles bears a part as one slab would.
//!
//! Piece by piece, a crate would have a contact for each triangle under it, and a wheel would be kicked
//! whenever its load passed to the next. So the part is collided with the floor's plane, once. If each
//! point of that lies on some piece, one pair is given them all, and the other pieces' pairs are left idle.
//! At a ledge or on uneven ground that fails, and the narrow phase takes the pairs back.

mod slab;

use self::slab::{Bearing, Change, Role, Survey};
use super::narrow_phase::has_stale_points;
use super::state::State;
use super::storage::Outboxes;
use super::workers::{Workers, runs};
use super::{PairId, PartId};

const PARTS_PER_BLOCK: usize = 32;

#[derive(Default)]
pub struct Floors {
    /// Parts, each with a pair that touches its floor.
    due: Vec<(PartId, PairId)>,
    changes: Outboxes<Change, Survey>,
}

impl Floors {
    /// Before the narrow phase: finds new points for the floors whose points are stale.
    pub fn renew(&mut self, state: &mut State, workers: Workers) {
        let bearers = state.floor_bearers.intersection(&state.awake_pairs);
        let stale = bearers.filter(|&id| {
            let pair = &state.pairs[id];
            has_stale_points(pair, &state.contacts[id], state.bodies_of(pair))
        });
        self.due
            .extend(stale.filter_map(|id| Some((state.pairs[id].moving_part()?, id))));
        self.lay(state, workers);
    }

    /// After screening: makes a floor of the plane of each of these pairs' contacts, where that can be done.
    pub fn form(
        &mut self,
        state: &mut State,
        pairs: impl Iterator<Item = PairId>,
        workers: Workers,
    ) {
        self.due
            .extend(pairs.filter_map(|id| Some((state.pairs[id].moving_part()?, id))));
        self.lay(state, workers);
    }

    fn lay(&mut self, state: &mut State, workers: Workers) {
        self.due.sort_unstable();
        self.due.dedup_by_key(|&mut (part, _)| part);
        let blocks = runs(&self.due, PARTS_PER_BLOCK);
        workers.collect_with(&mut self.changes, blocks, |_, due, changes, survey| {
            for &(part, pair) in due {
                if survey.lay(state, pair, changes).is_none() && state.pairs[pair].is_of_floor {
                    changes.push(Change::Leave(part));
                }
            }
        });
        self.due.clear();
        for change in self.changes.iter() {
            match change {
                Change::Leave(part) => state.leave_floor(part),
                Change::Assign(id, role) => assign(state, id, role),
                Change::Bear(id, bearing) => bear(state, id, bearing),
            }
        }
    }
}

/// Its load has gone to a bearer.
fn assign(state: &mut State, id: PairId, role: Role) {
    let pair = &mut state.pairs[id];
    (pair.is_of_floor, pair.point_count, pair.is_internal_edge) = (role == Role::Idle, 0, false);
    if role == Role::Apart {
        pair.doubt_clearance();
    }
    state.floor_bearers.remove(id);
    state.update_touch(id);
    state.contacts.remove(id);
}

fn bear(state: &mut State, id: PairId, bearing: Bearing) {
    let pair = &mut state.pairs[id];
    (pair.is_of_floor, pair.is_internal_edge, pair.is_turning) = (true, false, false);
    (pair.point_count, pair.clearance) = (bearing.point_count, bearing.clearance);
    pair.axis = bearing.axis;
    state.contacts.insert(id, bearing.contact);
    state.contact_forces[id] = bearing.forces;
    state.floor_bearers.insert(id);
    state.direct_pairs.set(id, bearing.is_direct);
    state.update_touch(id);
}
