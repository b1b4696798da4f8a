//! Chooses a collider constructor for each mesh of a scene, by its name.

use std::path::Path;

use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::system::SystemParam;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use super::constructor::{ColliderConstructor, OtherPrimitives, RuledBy};
use crate::{Collider, ColliderDensity, ColliderLoading, CollisionLayers, MAX_HIERARCHY_DEPTH};

/// Gives a [`ColliderConstructor`] to every mesh that is spawned on this entity or its descendants, such as the meshes
/// of a glTF scene. Meshes with their own collider or constructor are skipped. To change it, insert it again.
///
/// A rule applies to the entities with its name, and to their descendants. The nearest matching name wins. If several
/// rules match that name, the last one wins. A name that ends in `*` matches any name with that prefix.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn setup(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn((
///         WorldAssetRoot(assets.load("level.glb#Scene0")),
///         ColliderConstructorHierarchy::new(ColliderConstructor::TrimeshFromMesh)
///             .with_constructor_for_name("Rock*", ColliderConstructor::ConvexHullFromMesh)
///             .without_constructor_for_name("Grass"),
///     ));
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[component(immutable, on_insert = begin, on_remove = end)]
#[require(Transform)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ColliderConstructorHierarchy {
    default_constructor: Option<ColliderConstructor>,
    rules: Vec<(String, Option<ColliderConstructor>)>,
    #[reflect(default)]
    densities: Vec<(String, ColliderDensity)>,
    #[reflect(default)]
    layers: Vec<(String, CollisionLayers)>,
}

impl ColliderConstructorHierarchy {
    /// Uses this for the meshes that no rule names; with `None` they get no collider.
    pub fn new(default_constructor: impl Into<Option<ColliderConstructor>>) -> Self {
        Self {
            default_constructor: default_constructor.into(),
            ..default()
        }
    }

    /// Adds a rule that chooses a constructor.
    pub fn with_constructor_for_name(
        mut self,
        name: &str,
        constructor: ColliderConstructor,
    ) -> Self {
        self.rules.push((name.into(), Some(constructor)));
        self
    }

    /// Adds a rule that leaves meshes without colliders.
    pub fn without_constructor_for_name(mut self, name: &str) -> Self {
        self.rules.push((name.into(), None));
        self
    }

    /// Adds a rule that gives a [`ColliderDensity`] to meshes that have none of their own.
    pub fn with_density_for_name(mut self, name: &str, density: f32) -> Self {
        self.densities.push((name.into(), ColliderDensity(density)));
        self
    }

    /// Adds a rule that gives [`CollisionLayers`] to meshes that have none of their own.
    pub fn with_layers_for_name(mut self, name: &str, layers: CollisionLayers) -> Self {
        self.layers.push((name.into(), layers));
        self
    }
}

/// What the last rule says that matches the first of the names that any rule matches.
fn ruling<'a, T: Copy>(
    rules: &[(String, T)],
    mut names: impl Iterator<Item = &'a Name>,
) -> Option<T> {
    let rule = names.find_map(|name| {
        rules
            .iter()
            .rfind(|(pattern, _)| match pattern.strip_suffix('*') {
                Some(start) => name.starts_with(start),
                None => name.as_str() == pattern,
            })
    });
    rule.map(|&(_, value)| value)
}

/// The `C` that a rule gave a mesh. Any other is the game's own.
#[derive(Component)]
struct FromRule<C: Component>(C);

/// Gives a mesh the component that the rules choose, if any, unless it has one of its own.
fn impose<C: Component + Copy + PartialEq>(chosen: Option<C>) -> impl EntityCommand {
    move |mut mesh: EntityWorldMut| {
        let (present, ruled) = (mesh.get::<C>(), mesh.get::<FromRule<C>>().map(|it| &it.0));
        if present == chosen.as_ref() || (present.is_some() && present != ruled) {
            return;
        }
        match chosen {
            Some(value) => mesh.insert((value, FromRule(value))),
            None => mesh.remove::<(C, FromRule<C>)>(),
        };
    }
}

/// Triggered when the colliders of a [`ColliderConstructorHierarchy`] have been inserted, which happens all at once.
/// It is triggered again whenever the hierarchy gains more, as when its scene is reloaded.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColliderConstructorHierarchyReady {
    /// The entity with the [`ColliderConstructorHierarchy`].
    pub entity: Entity,
}

/// Marks a hierarchy whose [`ColliderConstructorHierarchyReady`] has not been triggered yet.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Unfinished;

fn begin(mut world: DeferredWorld, context: HookContext) {
    world
        .commands()
        .entity(context.entity)
        .try_insert((Unfinished, ColliderLoading));
}

fn end(mut world: DeferredWorld, context: HookContext) {
    world
        .commands()
        .entity(context.entity)
        .try_remove::<(Unfinished, ColliderLoading)>();
}

/// Marks the hierarchy as unfinished again when a snapshot from before its colliders were built is restored.
pub fn load_again(
    mark: On<Add, ColliderLoading>,
    roots: Query<(), (With<ColliderConstructorHierarchy>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    if roots.contains(mark.entity) {
        commands.entity(mark.entity).try_insert(Unfinished);
    }
}

#[derive(SystemParam)]
pub struct Family<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
}

impl Family<'_, '_> {
    /// The entity, its parent, and so on up.
    pub fn lineage(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let parent = |&child: &Entity| self.parents.get(child).ok().map(ChildOf::parent);
        std::iter::successors(Some(entity), parent).take(MAX_HIERARCHY_DEPTH)
    }

    /// The children of the entity's parent, including the entity itself.
    fn siblings(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let children = self
            .lineage(entity)
            .nth(1)
            .and_then(|parent| self.children.get(parent).ok());
        children.into_iter().flatten().copied()
    }

    /// The entity and all below it. Any cycle that can be reached passes through the entity.
    pub fn tree(&self, root: Entity) -> Vec<Entity> {
        let (mut tree, mut next) = (vec![root], 0);
        while let Some(&parent) = tree.get(next) {
            let children = self.children.get(parent).into_iter().flatten();
            tree.extend(children.filter(|&&child| child != root));
            next += 1;
        }
        tree
    }
}

/// A query filter for meshes whose collider the game does not manage itself.
type Open = (
    With<Mesh3d>,
    Or<(
        With<RuledBy>,
        (Without<Collider>, Without<ColliderConstructor>),
    )>,
    Allow<Disabled>,
);

/// Bevy splits a glTF mesh by its materials, and labels the parts `Mesh2/Primitive0` and so on.
fn gltf_mesh(mesh: &Mesh3d) -> Option<(&Path, &str)> {
    let source = mesh.0.path()?;
    Some((source.path(), source.label()?.split_once("/Primitive")?.0))
}

pub fn apply_rules(
    family: Family,
    hierarchies: Query<(Entity, Ref<ColliderConstructorHierarchy>), Allow<Disabled>>,
    new_meshes: Query<Entity, (Added<Mesh3d>, Allow<Disabled>)>,
    meshes: Query<
        (
            &Mesh3d,
            Option<&ColliderConstructor>,
            Option<&OtherPrimitives>,
        ),
        Open,
    >,
    names: Query<&Name, Allow<Disabled>>,
    mut commands: Commands,
) {
    let changed = hierarchies.iter().filter(|(_, rules)| rules.is_changed());
    let candidates = changed
        .flat_map(|(root, _)| family.tree(root))
        .chain(&new_meshes);
    let mut seen = EntityHashSet::new();
    for entity in candidates.filter(|&entity| seen.insert(entity)) {
        let nearest = || {
            family
                .lineage(entity)
                .find_map(|it| hierarchies.get(it).ok())
        };
        let (Ok((mesh, old, old_others)), Some((root, rules))) = (meshes.get(entity), nearest())
        else {
            continue;
        };
        let names_of = |entity| {
            let lineage = family
                .lineage(entity)
                .take_while(move |&it| it != root)
                .chain([root]);
            lineage.filter_map(|it| names.get(it).ok())
        };
        commands
            .entity(entity)
            .queue_silenced(impose(ruling(&rules.densities, names_of(entity))))
            .queue_silenced(impose(ruling(&rules.layers, names_of(entity))));
        let choose =
            |entity| ruling(&rules.rules, names_of(entity)).unwrap_or(rules.default_constructor);
        let (mut new, mut others) = (choose(entity), OtherPrimitives::default());
        if new == Some(ColliderConstructor::ConvexHullFromMesh) && gltf_mesh(mesh).is_some() {
            let primitives = family
                .siblings(entity)
                .filter_map(|it| Some((it, meshes.get(it).ok()?.0)));
            let mut primitives = primitives
                .filter(|&(it, other)| gltf_mesh(other) == gltf_mesh(mesh) && choose(it) == new);
            let is_first = primitives.next().is_none_or(|(first, _)| first == entity);
            others.0.extend(primitives.map(|(_, mesh)| mesh.id()));
            new = new.filter(|_| is_first);
        }
        match new {
            _ if new.as_ref() == old && old_others.is_none_or(|old| *old == others) => {}
            Some(constructor) => {
                commands
                    .entity(entity)
                    .try_insert((constructor, others, RuledBy(root)));
                commands.entity(root).try_insert(Unfinished);
            }
            None => {
                _ = commands
                    .entity(entity)
                    .try_remove::<(ColliderConstructor, OtherPrimitives, RuledBy)>()
            }
        }
    }
}
