//! Copies a state into the memory of another, and renames the copy's tags.

use super::State;
use crate::simulation::storage::IdSet;
use crate::simulation::workers::share_out;
use crate::simulation::{Execution, PartId};

impl State {
    /// Faster than `clone`: it allocates little, skips what is the same already, and shares the tables among threads.
    pub fn copy_from(&mut self, other: &Self, execution: Execution) {
        let work = (other.awake_bodies.len() + other.awake_pairs.len()) / 16;
        macro_rules! copy {
            ($($field:ident)*) => {
                // A field that is not in the list does not compile.
                let Self { $($field,)* } = other;
                let jobs: &mut [&mut (dyn FnMut() + Send)] =
                    &mut [$(&mut || self.$field.clone_from($field),)*];
                share_out(execution.threads_for(work), jobs, |job| job());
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
            wheels wheel_ids wheels_of_body wheels_on_body
            colliders parts joints joint_summaries
        }
    }

    /// The parts that may be elsewhere, or of another kind, in the other state.
    pub(in crate::simulation) fn parts_unlike(&self, other: &Self) -> IdSet<PartId> {
        if self.zones.are_several() || other.zones.are_several() {
            let live = self.live_parts.union(&other.live_parts);
            return live.chain(self.changed_parts.iter()).collect();
        }
        let bodies = self.bodies.differing(&other.bodies);
        (self.parts.differing(&other.parts))
            .chain(self.bounds.differing(&other.bounds))
            .chain(bodies.flat_map(|id| other.parts_of_body.of(id)))
            .chain(self.live_parts.symmetric_difference(&other.live_parts))
            .chain(self.awake_parts.symmetric_difference(&other.awake_parts))
            .chain(self.changed_parts.iter())
            .collect()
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
    }
}
