//! Coasting: sleep at a high speed.
//!
//! A stack that has come to rest on a ship would sleep if the ship stood still. Here it *coasts*: it
//! is carried along at its reference velocity, and the narrow phase and the solver skip it. All that
//! wakes a sleeper wakes it too.
//!
//! Unlike a sleeper it gets to new places. So its parts stay in the broad phase, its pairs with
//! whatever has another velocity stay awake, and to the game it counts as awake. It is still given
//! forces, and wakes when they change.

use super::{Body, State};
use crate::math::{Vec3, is_in_world};
use crate::simulation::BodyId;
use crate::simulation::tuning::{CREEP_PER_ACCELERATION, MIN_CREEP};

impl State {
    /// Whether a body moves on at a high speed without being solved, as it would sleep at rest.
    #[inline]
    pub fn is_coasting(&self, id: BodyId) -> bool {
        self.coasting_bodies.contains(id)
    }

    /// Whether two bodies may move relative to each other, so that their pairs are awake.
    #[inline]
    pub(super) fn may_move_apart(&self, [a, b]: [BodyId; 2]) -> bool {
        self.awake_bodies.contains(a)
            || self.awake_bodies.contains(b)
            || self.bodies[a].reference() != self.bodies[b].reference()
    }

    pub(in crate::simulation) fn let_coast(&mut self, id: BodyId) {
        let body = &mut self.bodies[id];
        body.set_exact_velocity(body.reference());
        body.angular_velocity = Vec3::ZERO;
        self.awake_bodies.remove(id);
        self.coasting_bodies.insert(id);
        self.update_awake_parts(id);
    }

    /// Once the forces are known: wakes the bodies whose loads have changed, and predicts the others' motion.
    pub(in crate::simulation) fn prepare_coasting(&mut self) {
        let mut disturbed = Vec::new();
        for id in self.coasting_bodies.iter() {
            let body = &mut self.bodies[id];
            let shift = body.linear_velocity * self.settings.time_step;
            body.predicted = Default::default();
            body.predicted.shift = shift;
            if has_new_load(body) || !is_in_world(body.frame.shifted(2.0 * shift).position) {
                disturbed.push(id);
            }
        }
        disturbed.into_iter().for_each(|id| self.wake(id));
    }

    /// Moves them through the step.
    pub(in crate::simulation) fn carry_coasting(&mut self) {
        for id in self.coasting_bodies.iter() {
            let body = &mut self.bodies[id];
            (body.previous, body.displacement) = (body.frame, Default::default());
            body.carry(
                Vec3::ZERO,
                &mut self.sleep_timers[id],
                self.settings.time_step,
            );
        }
    }
}

/// Whether the forces have changed by more than sleep would put down to rounding within a second.
#[inline]
fn has_new_load(body: &Body) -> bool {
    let load @ [linear, angular] = [body.linear_acceleration, body.angular_acceleration];
    let old @ [old_linear, old_angular] =
        body.cruise.as_ref().map_or([Vec3::ZERO; 2], |it| it.load);
    load != old
        && linear.distance(old_linear) + angular.distance(old_angular) * body.extent.bounding_radius
            > MIN_CREEP.max(CREEP_PER_ACCELERATION * old_linear.length())
}
