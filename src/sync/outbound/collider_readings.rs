//! Writes the components that a game queries without ever inserting them.
//!
//! Bevy registers a component when a query first names it. Until then no game can read it, so no entity is given it.

use std::marker::PhantomData;

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::components::{ColliderAabb, ColliderOf, RigidBody, RigidBodyColliders};
use crate::simulation::{BodyId, ColliderId};
use crate::sync::run::run;
use crate::world::PhysicsWorld;

/// Call it before the list of stale masses is cleared. That has every body that was edited, or whose colliders were.
pub fn show_collider_readings(world: &mut World) {
    show_if_named::<ColliderOf>(world);
    show_if_named::<RigidBodyColliders>(world);
    show_if_named::<ColliderAabb>(world);
}

/// Whether the game names any of these components.
pub fn has_collider_readings(world: &World) -> bool {
    world.component_id::<ColliderOf>().is_some()
        || world.component_id::<RigidBodyColliders>().is_some()
        || world.component_id::<ColliderAabb>().is_some()
}

fn show_if_named<R: Reading>(world: &mut World) {
    if world.component_id::<R>().is_some() {
        run(world, show::<R>);
    }
}

/// A body of the state that is shown.
struct Subject<'a> {
    physics: &'a PhysicsWorld,
    id: BodyId,
    /// `None` for a collider with no `RigidBody`.
    entity: Option<Entity>,
}

impl Subject<'_> {
    fn colliders(&self) -> impl Iterator<Item = (ColliderId, Entity)> {
        let ids = self.physics.shown().state.collider_ids_of(self.id);
        ids.filter_map(|id| Some((id, self.physics.collider_entity(id)?)))
    }
}

trait Reading: Component<Mutability = Mutable> + PartialEq + Sized {
    /// Whether a step can change it.
    const MOVES: bool = false;

    /// Gives the value for each entity of the body that has one.
    fn read(body: &Subject, give: impl FnMut(Entity, Self));
}

impl Reading for ColliderOf {
    fn read(subject: &Subject, mut give: impl FnMut(Entity, Self)) {
        if let Some(body) = subject.entity {
            subject
                .colliders()
                .for_each(|(_, collider)| give(collider, Self { body }));
        }
    }
}

impl Reading for RigidBodyColliders {
    fn read(subject: &Subject, mut give: impl FnMut(Entity, Self)) {
        let Some(body) = subject.entity else { return };
        let mut colliders = Vec::from_iter(subject.colliders().map(|it| it.1));
        colliders.sort_by_cached_key(|&it| subject.physics.registry.handles(it).order());
        if !colliders.is_empty() {
            give(body, Self(colliders));
        }
    }
}

impl Reading for ColliderAabb {
    const MOVES: bool = true;

    fn read(subject: &Subject, mut give: impl FnMut(Entity, Self)) {
        for (id, collider) in subject.colliders() {
            let bounds = subject.physics.shown().state.aabb_of(id);
            give(
                collider,
                Self::of(bounds.map(|it| it.relative_to(subject.physics.origin))),
            );
        }
    }
}

/// What [`show`] remembers, so that its cost follows what has changed.
struct Shown<R> {
    /// The step that was last shown. `None` before the first time.
    steps: Option<u64>,
    /// For each body, the entities that were given a value.
    holders: HashMap<BodyId, Vec<Entity>>,
    reading: PhantomData<R>,
}

impl<R> Default for Shown<R> {
    fn default() -> Self {
        Self {
            steps: None,
            holders: default(),
            reading: PhantomData,
        }
    }
}

fn show<R: Reading>(
    mut physics: ResMut<PhysicsWorld>,
    mut values: Query<&mut R, Allow<Disabled>>,
    rigid: Query<(), With<RigidBody>>,
    mut commands: Commands,
) {
    let mut shown = std::mem::take(physics.extensions.get_or_default::<Shown<R>>());
    let subject = |id| {
        let entity = physics.body_entity(id)?;
        let entity = rigid.contains(entity).then_some(entity);
        Some(Subject {
            physics: &physics,
            id,
            entity,
        })
    };
    let last = shown.steps.replace(physics.steps());
    let mut edited = match last {
        None => Vec::from_iter(physics.registry.bodies.iter().map(|it| it.0)),
        Some(_) => physics.stale.masses.clone(),
    };
    edited.sort_unstable();
    edited.dedup();

    let (mut old, mut kept) = (Vec::new(), EntityHashSet::new());
    for id in edited {
        let mut holders = Vec::new();
        if let Some(body) = subject(id) {
            R::read(&body, |entity, new| {
                holders.push(entity);
                match values.get_mut(entity) {
                    Ok(mut value) => _ = value.set_if_neq(new),
                    Err(_) => {
                        _ = commands
                            .get_entity(entity)
                            .map(|mut it| _ = it.try_insert(new))
                    }
                }
            });
        }
        kept.extend(holders.iter().copied());
        old.extend(shown.holders.insert(id, holders).into_iter().flatten());
    }
    for entity in old {
        if !kept.contains(&entity) && values.contains(entity) {
            commands.entity(entity).try_remove::<R>();
        }
    }

    if R::MOVES && last != shown.steps {
        let stepped = physics.live.stepped_bodies().iter();
        for body in stepped.filter_map(|&id| subject(id)) {
            R::read(&body, |entity, new| {
                if let Ok(mut value) = values.get_mut(entity) {
                    value.set_if_neq(new);
                }
            });
        }
    }
    *physics.extensions.get_or_default() = shown;
}
