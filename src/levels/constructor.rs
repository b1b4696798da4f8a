//! [`ColliderConstructor`], which asks for a collider in the shape of a mesh.

use std::hash::{Hash, Hasher};

use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;

use crate::{Collider, ColliderLoading};

/// Gives an entity a [`Collider`] in the shape of its `Mesh3d`, and a new one whenever that changes.
///
/// The collider is built off the main thread. Until the first one is ready, the entity has [`ColliderLoading`].
/// Removing this component removes the collider.
///
/// The variants with sizes of their own need no mesh, and give their collider at once.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn setup(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
///     let cone = Mesh3d(meshes.add(Cone::default()));
///     commands.spawn((RigidBody::Dynamic, ColliderConstructor::ConvexHullFromMesh, cone));
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[component(immutable, on_insert = begin, on_remove = end)]
#[require(Transform)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Hash)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "the fields are the arguments of the constructors that the variants name"
)]
pub enum ColliderConstructor {
    /// The mesh's own triangles. This is exact. On a dynamic body, it is also [decomposed](Collider::decomposed).
    #[default]
    TrimeshFromMesh,
    /// The convex hull of the mesh's vertices. This is fast, and best for dynamic bodies.
    ConvexHullFromMesh,
    /// The mesh's own triangles, [decomposed](Collider::decomposed) whether or not its body is dynamic yet.
    ConvexDecompositionFromMesh,
    /// [`Collider::sphere`].
    Sphere { radius: f32 },
    /// [`Collider::cuboid`].
    Cuboid {
        x_length: f32,
        y_length: f32,
        z_length: f32,
    },
    /// [`Collider::round_cuboid`].
    RoundCuboid {
        x_length: f32,
        y_length: f32,
        z_length: f32,
        border_radius: f32,
    },
    /// [`Collider::cylinder`].
    Cylinder { radius: f32, height: f32 },
    /// [`Collider::round_cylinder`].
    RoundCylinder {
        radius: f32,
        height: f32,
        border_radius: f32,
    },
    /// [`Collider::cone`].
    Cone { radius: f32, height: f32 },
    /// [`Collider::capsule`].
    Capsule { radius: f32, height: f32 },
    /// [`Collider::capsule_endpoints`].
    CapsuleEndpoints { radius: f32, a: Vec3, b: Vec3 },
    /// [`Collider::half_space`].
    HalfSpace { outward_normal: Vec3 },
    /// [`Collider::segment`].
    Segment { a: Vec3, b: Vec3 },
    /// [`Collider::triangle`].
    Triangle { a: Vec3, b: Vec3, c: Vec3 },
}

impl ColliderConstructor {
    /// The collider, if it needs no mesh.
    pub(super) fn primitive(self) -> Option<Collider> {
        Some(match self {
            Self::TrimeshFromMesh
            | Self::ConvexHullFromMesh
            | Self::ConvexDecompositionFromMesh => return None,
            Self::Sphere { radius } => Collider::sphere(radius),
            Self::Cuboid {
                x_length,
                y_length,
                z_length,
            } => Collider::cuboid(x_length, y_length, z_length),
            Self::RoundCuboid {
                x_length,
                y_length,
                z_length,
                border_radius,
            } => Collider::round_cuboid(x_length, y_length, z_length, border_radius),
            Self::Cylinder { radius, height } => Collider::cylinder(radius, height),
            Self::RoundCylinder {
                radius,
                height,
                border_radius,
            } => Collider::round_cylinder(radius, height, border_radius),
            Self::Cone { radius, height } => Collider::cone(radius, height),
            Self::Capsule { radius, height } => Collider::capsule(radius, height),
            Self::CapsuleEndpoints { radius, a, b } => Collider::capsule_endpoints(radius, a, b),
            Self::HalfSpace { outward_normal } => Collider::half_space(outward_normal),
            Self::Segment { a, b } => Collider::segment(a, b),
            Self::Triangle { a, b, c } => Collider::triangle(a, b, c),
        })
    }
}

/// One with a size that is NaN is invalid, and equals none.
impl Eq for ColliderConstructor {}

impl Hash for ColliderConstructor {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
    }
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

/// The entity whose `ColliderConstructorHierarchy` gave this entity its constructor.
#[derive(Component)]
pub struct RuledBy(pub Entity);

/// Marks an entity that is waiting for a new collider.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Waiting;

fn begin(mut world: DeferredWorld, context: HookContext) {
    let entity = context.entity;
    // The colliders of a hierarchy wait for each other.
    let alone = world
        .get::<ColliderConstructor>(entity)
        .filter(|_| world.get::<RuledBy>(entity).is_none());
    if let Some(collider) = alone.and_then(|it| it.primitive()) {
        let (is_usable, mut commands) = (collider.error().is_none(), world.commands());
        commands
            .entity(entity)
            .try_insert(collider)
            .try_remove::<(Waiting, ColliderLoading)>();
        if is_usable {
            commands.trigger(ColliderConstructorReady { entity });
        }
        return;
    }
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
    changed: Query<(Entity, &ColliderConstructor), (Changed<Mesh3d>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    for (entity, _) in changed.iter().filter(|(_, it)| it.primitive().is_none()) {
        commands.entity(entity).try_insert(Waiting);
    }
}
