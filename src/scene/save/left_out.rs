//! Counts the things in the world that a scene file cannot express.

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::source::Source;
use crate::casters::{RayCaster, ShapeCaster};
use crate::components::*;
use crate::simulation::{ColliderDef, Hook, Settings};
use crate::{
    CharacterController, Collider, ColliderLoading, ForceField, RigidBody, RopeWinch, WorldId,
};

impl Source<'_> {
    pub(super) fn left_out(&self) -> Vec<String> {
        let winches = self.holders::<RopeWinch>().len() - self.ropes.winches();
        let characters = self.holders::<CharacterController>().len();
        let hooks = self.colliders(|it| matches!(it.hook, Some(Hook::Custom(_))));
        let lively = self.colliders(|it| it.material.restitution > 1.0);
        let loading = self.holders::<ColliderLoading>().len();
        let casters = self.holders::<RayCaster>().len() + self.holders::<ShapeCaster>().len();
        let counts = [
            (
                self.holders::<ForceField>().len(),
                "force field",
                "force fields",
            ),
            (winches, "winch", "winches"),
            (characters, "character controller", "character controllers"),
            (
                self.holders::<CustomJoint>().len(),
                "custom joint",
                "custom joints",
            ),
            #[cfg(feature = "gltf")]
            (self.figures.unsaved, "skinned ragdoll", "skinned ragdolls"),
            #[cfg(feature = "gltf")]
            (
                self.figures.ties,
                "joint to a skinned ragdoll",
                "joints to skinned ragdolls",
            ),
            (casters, "caster", "casters"),
            (hooks, "contact hook", "contact hooks"),
            (
                self.colliders(|it| !it.data.is_empty()),
                "collider's contact data",
                "colliders' contact data",
            ),
            (lively, "restitution above 1", "restitutions above 1"),
            (
                self.idle_entities(),
                "disabled or faulty entity",
                "disabled or faulty entities",
            ),
            (loading, "unloaded collider", "unloaded colliders"),
            (self.solver_settings(), "solver setting", "solver settings"),
        ];
        let present = counts.into_iter().filter(|&(count, ..)| count > 0);
        present
            .map(|(count, one, many)| format!("{count} {}", if count == 1 { one } else { many }))
            .collect()
    }

    /// Those in the world that is saved.
    fn holders<C: Component>(&self) -> Vec<Entity> {
        let query = self
            .world
            .try_query_filtered::<Entity, (With<C>, Allow<Disabled>)>();
        let mut all = query.map_or_else(Vec::new, |mut query| query.iter(self.world).collect());
        all.retain(|&it| WorldId::of(self.world, it) == self.physics.id());
        all
    }

    fn colliders(&self, is_meant: fn(&&ColliderDef) -> bool) -> usize {
        let simulation = self.physics.shown();
        let all = simulation
            .bodies()
            .flat_map(|id| simulation.colliders_of(id));
        all.filter(is_meant).count()
    }

    /// The number of entities with a body, a collider or a joint that is not simulated.
    fn idle_entities(&self) -> usize {
        let handles = |entity| self.physics.live_handles(entity);
        let bodies = self
            .holders::<RigidBody>()
            .into_iter()
            .filter(|&it| handles(it).body.is_none());
        let colliders = self
            .holders::<Collider>()
            .into_iter()
            .filter(|&it| handles(it).collider.is_none());
        macro_rules! holders {
            ($($field:ident: $Type:ident,)*) => { [$(self.holders::<$Type>(),)*] };
        }
        let joints = with_joints!(holders! {})
            .into_iter()
            .flatten()
            .filter(|&it| handles(it).joint.is_none());
        #[cfg(feature = "gltf")]
        let joints = joints.filter(|it| !self.figures.holds.contains(it));
        EntityHashSet::from_iter(bodies.chain(colliders).chain(joints)).len()
    }

    /// The number of solver settings that differ from their defaults.
    fn solver_settings(&self) -> usize {
        let (own, usual) = (self.physics.shown().state.settings(), Settings::default());
        usize::from(own.substeps != usual.substeps)
            + usize::from(own.warm_starting != usual.warm_starting)
            + usize::from(own.time_to_sleep != usual.time_to_sleep)
            + usize::from(own.ccd != usual.ccd)
            + usize::from(own.narrow_phase != usual.narrow_phase)
    }
}
