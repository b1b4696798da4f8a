//! Inserts finished colliders on their entities. All the colliders of one hierarchy are inserted together. Otherwise a
//! crate could be released before the floor under it exists.

use bevy::asset::UntypedAssetId;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::world_serialization::WorldInstance;

use super::constructor::{
    ColliderConstructor, ColliderConstructorReady, OtherPrimitives, RuledBy, Waiting,
};
use super::cooking::{ColliderCooker, Recipe, recipe_of};
use super::hierarchy::{ColliderConstructorHierarchyReady, Family, Unfinished};
use crate::{Collider, ColliderLoading, PhysicsError, PhysicsProblem, RigidBody, ShapeError};

/// The loading progress of a hierarchy's scenes. The greatest value among them counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    Spawned,
    Failed,
    Loading,
}

#[derive(SystemParam)]
pub struct Sources<'w, 's> {
    cooker: ResMut<'w, ColliderCooker>,
    meshes: Res<'w, Assets<Mesh>>,
    server: Option<Res<'w, AssetServer>>,
    spawner: Option<Res<'w, WorldInstanceSpawner>>,
    scenes: Query<'w, 's, (&'static WorldAssetRoot, Option<&'static WorldInstance>)>,
    family: Family<'w, 's>,
    kinds: Query<'w, 's, &'static RigidBody, Allow<Disabled>>,
}

impl Sources<'_, '_> {
    /// A mesh that will never load gives an invalid collider, which is reported like any other.
    fn collider(&mut self, entity: Entity, recipe: Option<Recipe>) -> Option<Collider> {
        let refuse = |reason| Collider::from_error(ShapeError::UnreadableMesh(reason));
        let Some(recipe) = recipe else {
            return Some(refuse("the entity has no `Mesh3d`"));
        };
        if recipe
            .0
            .iter()
            .any(|&mesh| !self.meshes.contains(mesh) && self.has_failed(mesh))
        {
            return Some(refuse("it failed to load"));
        }
        let kind = self
            .family
            .lineage(entity)
            .find_map(|it| self.kinds.get(it).ok());
        let is_dynamic = kind == Some(&RigidBody::Dynamic);
        self.cooker.request(recipe, is_dynamic, &self.meshes)
    }

    fn progress(&self, root: Entity) -> Progress {
        let scenes = self.scenes.iter_many(self.family.tree(root));
        let each = scenes.map(
            |(scene, instance)| match self.spawner.as_ref().zip(instance) {
                Some((spawner, instance)) if spawner.instance_is_ready(**instance) => {
                    Progress::Spawned
                }
                _ if self.has_failed(scene.id()) => Progress::Failed,
                _ => Progress::Loading,
            },
        );
        each.max().unwrap_or(Progress::Spawned)
    }

    fn has_failed(&self, asset: impl Into<UntypedAssetId>) -> bool {
        let server = self.server.as_ref();
        server.is_some_and(|server| server.load_state(asset).is_failed())
    }
}

pub fn deliver(
    waiting: Query<
        (
            Entity,
            &ColliderConstructor,
            Option<&Mesh3d>,
            Option<&OtherPrimitives>,
            Option<&RuledBy>,
        ),
        (With<Waiting>, Allow<Disabled>),
    >,
    colliders: Query<&Collider>,
    unfinished: Query<Entity, (With<Unfinished>, Allow<Disabled>)>,
    mut sources: Sources,
    mut commands: Commands,
) {
    let roots: Vec<_> = unfinished
        .iter()
        .map(|root| (root, sources.progress(root)))
        .collect();
    let loading = roots
        .iter()
        .filter(|(_, progress)| *progress == Progress::Loading);
    let mut held: EntityHashSet = loading.map(|&(root, _)| root).collect();
    let mut ready = Vec::new();
    for (entity, &constructor, mesh, others, ruler) in &waiting {
        let root = ruler.map(|ruler| ruler.0);
        let recipe = mesh.map(|mesh| recipe_of(mesh, others, constructor));
        match constructor
            .primitive()
            .or_else(|| sources.collider(entity, recipe))
        {
            Some(collider) => ready.push((entity, collider, root)),
            None => held.extend(root),
        }
    }
    ready.retain(|(.., root)| root.is_none_or(|root| !held.contains(&root)));
    for (entity, collider, _) in ready {
        let is_usable = collider.error().is_none();
        // Bevy marks a `Mesh3d` as changed with its asset, before the new collider is built.
        let is_same = |old: &Collider| std::ptr::eq(old.shape(), collider.shape());
        let is_new = !colliders.get(entity).is_ok_and(is_same);
        commands
            .entity(entity)
            .try_insert_if(collider, || is_new)
            .try_remove::<(Waiting, ColliderLoading)>();
        if is_usable && is_new {
            commands.trigger(ColliderConstructorReady { entity });
        }
    }
    for (root, progress) in roots.into_iter().filter(|(root, _)| !held.contains(root)) {
        finish(&mut commands, root, progress);
    }
}

/// A body whose scene failed to load keeps waiting, in case the file is fixed.
fn finish(commands: &mut Commands, entity: Entity, progress: Progress) {
    commands.entity(entity).try_remove::<Unfinished>();
    if progress == Progress::Failed {
        let problem = PhysicsProblem::Shape(ShapeError::UnreadableMesh("its scene failed to load"));
        commands.queue(move |world: &mut World| PhysicsError::report(world, entity, problem));
    } else {
        commands.entity(entity).try_remove::<ColliderLoading>();
        commands.trigger(ColliderConstructorHierarchyReady { entity });
    }
}
