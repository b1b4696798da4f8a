//! Contacts that the caller finds and resolves itself, as a character controller does.
//!
//! A character keeps a gap from everything, so the narrow phase never finds it touching. It tells the
//! simulation instead, which lists those touches with its own, and loads the ground with its weight.

use serde::{Deserialize, Serialize};

use super::{ColliderId, Push, State};
use crate::math::Vec3;

/// Two colliders that touch in the next step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ExternalContact {
    pub colliders: [ColliderId; 2],
    pub point: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
    pub approach_speed: f32,
    pub impulse: f32,
    /// The force with which the first stands on the second, in place of the solver's contacts between
    /// them. Unlike a [`Push`], it lets the second sleep.
    pub load: Option<Vec3>,
}

impl State {
    pub(super) fn add_external_contact(&mut self, contact: ExternalContact) {
        self.external_contacts.push(contact);
        let (Some(force), Some(ground)) = (contact.load, self.collider(contact.colliders[1]))
        else {
            return;
        };
        let (id, body) = (ground.body, &self.bodies[ground.body]);
        if body.is_dynamic() && !self.is_asleep(id) {
            let torque = (contact.point - body.frame.position).cross(force);
            self.pushes.push((
                id,
                Push {
                    force,
                    torque,
                    ..Push::default()
                },
            ));
        }
        // Only hooked pairs are screened in every step.
        for part in self.parts_of_collider.of(contact.colliders[0]) {
            for pair in self.pairs_of_part.of(part) {
                let pair = &mut self.pairs[pair];
                pair.is_hooked |= pair.bodies.contains(&id);
            }
        }
    }

    /// Whether one of the two stands on the other by an [`ExternalContact::load`].
    pub(super) fn is_loaded_externally(&self, [a, b]: [ColliderId; 2]) -> bool {
        let mut loaded = self.external_contacts.iter().filter(|it| it.load.is_some());
        loaded.any(|it| it.colliders == [a, b] || it.colliders == [b, a])
    }
}
