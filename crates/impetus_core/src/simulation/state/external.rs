//! Takes in the contacts that the caller resolves itself.

use super::State;
use crate::simulation::{ColliderId, ExternalContact, Push};

impl State {
    pub(in crate::simulation) fn add_external_contact(&mut self, contact: ExternalContact) {
        self.external_contacts.push(contact);
        let (Some(force), Some(ground)) = (contact.load, self.collider(contact.colliders[1]))
        else {
            return;
        };
        let (id, body) = (ground.body, &self.bodies[ground.body]);
        if body.is_dynamic() && !self.is_asleep(id) {
            let torque = body.frame.offset_to(contact.point).cross(force);
            self.pushes.push((
                id,
                Push {
                    force,
                    torque,
                    ..Push::default()
                },
            ));
        }
        // The contact filter must drop these pairs' own contacts, and it sees only hooked pairs in
        // every step.
        for part in self.parts_of_collider.of(contact.colliders[0]) {
            for pair in self.pairs_of_part.of(part) {
                let pair = &mut self.pairs[pair];
                pair.is_hooked |= pair.bodies.contains(&id);
            }
        }
    }

    /// Whether one of the two stands on the other by an [`ExternalContact::load`].
    pub(in crate::simulation) fn is_loaded_externally(&self, [a, b]: [ColliderId; 2]) -> bool {
        let mut loaded = self.external_contacts.iter().filter(|it| it.load.is_some());
        loaded.any(|it| it.colliders == [a, b] || it.colliders == [b, a])
    }
}
