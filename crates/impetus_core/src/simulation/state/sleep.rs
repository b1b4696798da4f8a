//! Wakes bodies and puts them to sleep.
//!
//! An island wakes or sleeps as a whole, so no awake dynamic body ever touches or is jointed to a
//! sleeping one. The same goes for [`coasting`](super::coasting).

use super::State;
use crate::simulation::BodyId;

impl State {
    /// Wakes a body, and with a dynamic one its island. It then stays awake for a while.
    pub(in crate::simulation) fn wake(&mut self, id: BodyId) {
        self.sleep_timers[id].reset();
        if !self.is_idle(id) {
            return;
        }
        self.set_awake(id, true);
        let mut frontier = Vec::from_iter(self.bodies[id].is_dynamic().then_some(id));
        let mut sleepers = Vec::new();
        while let Some(body) = frontier.pop() {
            sleepers.extend(
                self.dynamic_neighbours(body)
                    .filter(|&other| self.is_idle(other)),
            );
            for sleeper in sleepers.drain(..) {
                if self.is_idle(sleeper) {
                    self.set_awake(sleeper, true);
                    frontier.push(sleeper);
                }
            }
        }
    }

    /// Wakes a body. For a static or kinematic one, it also wakes what that touches or is jointed
    /// to.
    pub(super) fn disturb(&mut self, id: BodyId) {
        self.wake(id);
        if !self.bodies[id].is_dynamic() {
            for neighbour in self.dynamic_neighbours(id).collect::<Vec<_>>() {
                self.wake(neighbour);
            }
        }
    }

    pub(in crate::simulation) fn put_to_sleep(&mut self, id: BodyId) {
        self.bodies[id].stop();
        self.set_awake(id, false);
    }

    fn dynamic_neighbours(&self, id: BodyId) -> impl Iterator<Item = BodyId> {
        let touching = self
            .pairs_of_body(id)
            .filter(|&pair| self.touching_pairs.contains(pair));
        let touched = touching.flat_map(|pair| self.pairs[pair].bodies);
        let jointed = self
            .joints_of_body
            .of(id)
            .map(|joint| self.joint(joint))
            .filter(|joint| !joint.only_filters())
            .flat_map(|joint| joint.bodies);
        touched
            .chain(jointed)
            .chain(self.wheel_neighbours(id))
            .filter(move |&other| other != id && self.bodies[other].is_dynamic())
    }

    /// Moves one body, with its parts and pairs, into or out of the sets that a step walks.
    pub(super) fn set_awake(&mut self, id: BodyId, awake: bool) {
        self.awake_bodies.set(id, awake);
        self.coasting_bodies.remove(id);
        self.update_awake_parts(id);
    }

    pub(super) fn update_awake_parts(&mut self, id: BodyId) {
        self.sleep_timers[id].reset();
        let moves = self.awake_bodies.contains(id) || self.is_coasting(id);
        for part in self.parts_of_body.of(id) {
            self.awake_parts.set(part, moves);
            self.changed_parts.insert(part);
            for pair in self.pairs_of_part.of(part) {
                // Sleep clears the last step's displacement before that was subtracted from the
                // bound.
                self.pairs[pair].invalidate_clearance();
                let is_awake = self.may_move_apart(self.pairs[pair].bodies);
                self.awake_pairs.set(pair, is_awake);
            }
        }
    }
}
