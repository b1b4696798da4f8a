//! [`ColliderConstructor`], which asks for a collider in the shape of a mesh.

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;

use crate::{Collider, ColliderLoading};

/// Gives an entity a [`Collider`] in the shape of its `Mesh3d`, and a new one whenever that changes.
///
/// The collider is built off the main thread. Until the first one is ready, the entity has [`ColliderLoading`].
/// Removing this component removes the collider.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn setup(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
///     let cone = Mesh3d(meshes.add(Cone::default()));
///     commands.spawn((RigidBody::Dynamic, ColliderConstructor::ConvexHullFromMesh, cone));
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[component(immutable, on_insert = begin, on_remove = end)]
#[require(Transform)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Hash)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub enum ColliderConstructor {
    /// The mesh's own triangles. This is exact, and best for things that do not move.
    #[default]
    TrimeshFromMesh,
    /// The convex hull of the mesh's vertices. This is fast, and best for dynamic bodies.
    ConvexHullFromMesh,
}

/// Triggered each time that a [`ColliderConstructor`] has given its entity a usable collider.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColliderConstructorReady {
    /// The entity with the collider.
    pub entity: Entity,
}

/// The other primitives of the entity's glTF mesh, which its hull also encloses.
#[derive(Component, Clone, Default, PartialEq)]
pub struct OtherPrimitives(pub Vec<AssetId<Mesh>>);

/// Marks an entity that is waiting for a new collider.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Waiting;

fn begin(mut world: DeferredWorld, context: HookContext) {
    let is_first = world.get::<Collider>(context.entity).is_none();
    let mut commands = world.commands();
    let mut entity = commands.entity(context.entity);
    entity
        .try_insert(Waiting)
        .try_insert_if(ColliderLoading, || is_first);
}

fn end(mut world: DeferredWorld, context: HookContext) {
    let mut commands = world.commands();
    commands
        .entity(context.entity)
        .try_remove::<(Waiting, ColliderLoading, Collider)>();
}

/// Requests the collider again when a snapshot from before it was built is restored.
pub fn load_again(
    mark: On<Add, ColliderLoading>,
    users: Query<(), (With<ColliderConstructor>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    if users.contains(mark.entity) {
        commands.entity(mark.entity).try_insert(Waiting);
    }
}

pub fn notice_changes(
    changed: Query<Entity, (Changed<Mesh3d>, With<ColliderConstructor>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    for entity in &changed {
        commands.entity(entity).try_insert(Waiting);
    }
}
