//! Copies a state into the memory of another, and renames the copy's tags.

use super::{Stamp, State};

impl State {
    /// Faster than `clone`: it allocates little, and skips the shapes if they are the same already.
    pub fn copy_from(&mut self, other: &Self) {
        macro_rules! copy {
            ($($field:ident)*; except $($rest:ident)*) => {
                // A field that is in neither list does not compile.
                let Self { $($field,)* $($rest: _,)* } = other;
                $(self.$field.clone_from($field);)*
            };
        }
        copy! {
            settings fields was_rebuilt
            bodies sleep_timers live_bodies awake_bodies coasting_bodies own_integrators heaped_bodies
            pushes sleep_requests colliders_of_body
            bounds zones part_ids live_parts awake_parts changed_parts parts_of_body parts_of_collider
            pairs caches contacts contact_forces contact_impulses pair_ids awake_pairs touching_pairs
            direct_pairs manifold_holders mesh_pairs watched_pairs touches external_contacts
            pairs_of_part
            joint_forces spring_masses live_joints joints_of_body
            wheels wheel_ids wheels_of_body wheels_on_body;
            except colliders parts shapes_stamp joints joint_summaries joints_stamp
        }
        if self.joints_stamp != other.joints_stamp {
            self.joints.clone_from(&other.joints);
            self.joint_summaries.clone_from(&other.joint_summaries);
            self.joints_stamp = other.joints_stamp;
        }
        if self.shapes_stamp != other.shapes_stamp {
            self.colliders.clone_from(&other.colliders);
            self.parts.clone_from(&other.parts);
            self.shapes_stamp = other.shapes_stamp;
        }
    }

    /// Replaces the tags of bodies and colliders. Unlike a command, it wakes nothing.
    pub fn retag(&mut self, mut new: impl FnMut(u64) -> u64) {
        for id in self.live_bodies.iter() {
            self.bodies[id].def.tag = new(self.bodies[id].def.tag);
        }
        let colliders = self.colliders.slots_mut().iter_mut().flatten();
        let touches = self.touches.iter_mut().flat_map(|touch| &mut touch.tags);
        for tag in colliders.map(|def| &mut def.tag).chain(touches.flatten()) {
            *tag = new(*tag);
        }
        for def in self.colliders.slots_mut().iter_mut().flatten() {
            def.data.retag(&mut new);
        }
        self.shapes_stamp = Stamp::default();
    }
}
