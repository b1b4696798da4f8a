//! Turns the change queue into the ordered list of entities to sync in.

use std::collections::VecDeque;

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::components::{
    AngularVelocity, Collider, ColliderLoading, ForceField, HasJoint, IdHolders, LastSynced,
    LinearVelocity, PhysicsId, Position, RigidBody, Rotation, Tracked,
};
use crate::sync::ancestry::Hierarchy;
use crate::world::{Order, PhysicsWorld, Registry, SeparateWorld, WorldFinder};

/// A sync in of more entities than this, as when a level is spawned, does not keep its working memory.
const MOST_KEPT: usize = 4096;

pub struct WorkItem {
    pub entity: Entity,
    /// More than its motion may have changed.
    pub redefined: bool,
    /// It has a body, a collider, a joint or a field component.
    pub has_physics: bool,
    pub is_tracked: bool,
    /// It has a body component, or a collider with no body above it.
    pub is_body: bool,
    /// `None` in a cycle of parents.
    pub depth: Option<usize>,
    /// Its id, if another entity has that too.
    pub shared_id: Option<PhysicsId>,
    order: Order,
}

/// The entities of one sync in. Parents come before children, and ties are sorted by [`Order`].
#[derive(Resource, Default, Deref)]
pub struct WorkList(Vec<WorkItem>);

impl WorkList {
    pub fn clear(&mut self) {
        self.0.clear();
        self.0.shrink_to(MOST_KEPT);
    }
}

#[derive(QueryData)]
pub struct Composition {
    children: Option<&'static Children>,
    last_synced: Option<&'static LastSynced>,
    is_tracked: Has<Tracked>,
    is_body: Has<RigidBody>,
    is_collider: Has<Collider>,
    is_field: Has<ForceField>,
    is_loading: Has<ColliderLoading>,
    is_disabled: Has<Disabled>,
    is_world: Has<SeparateWorld>,
    essentials: (
        Has<Transform>,
        Has<Position>,
        Has<Rotation>,
        Has<LinearVelocity>,
        Has<AngularVelocity>,
    ),
}

/// Scratch data for [`build_work_list`], kept to reuse its allocations.
#[derive(Default)]
pub struct Traversal {
    /// Entities to visit, and whether each is redefined.
    queue: VecDeque<(Entity, bool)>,
    /// Where each entity's item is in the list.
    places: EntityHashMap<usize>,
    newly_tracked: EntityHashSet,
    /// As in [`PhysicsWorld`].
    commands_stepped: u64,
}

#[derive(SystemParam)]
pub struct Classifier<'w, 's> {
    compositions: Query<'w, 's, Composition, Allow<Disabled>>,
    joints: Query<'w, 's, (), (HasJoint, Allow<Disabled>)>,
    ids: Query<'w, 's, &'static PhysicsId, Allow<Disabled>>,
    kinds: Query<'w, 's, &'static RigidBody, Allow<Disabled>>,
    holders: Res<'w, IdHolders>,
    hierarchy: Hierarchy<'w, 's>,
    worlds: WorldFinder<'w, 's>,
    commands: Commands<'w, 's>,
}

pub fn build_work_list(
    mut physics: ResMut<PhysicsWorld>,
    mut items: ResMut<WorkList>,
    mut classifier: Classifier,
    mut traversal: Local<Traversal>,
) {
    let items = &mut items.0;
    items.clear();
    traversal.commands_stepped = physics.commands_stepped;
    let changes = &mut physics.changes;
    changes.moved.append(&mut changes.placed);
    traversal
        .queue
        .extend(changes.redefined.drain(..).map(|entity| (entity, true)));
    traversal
        .queue
        .extend(changes.moved.drain(..).map(|entity| (entity, false)));
    while let Some((entity, redefined)) = traversal.queue.pop_front() {
        let place = *traversal.places.entry(entity).or_insert(items.len());
        if place == items.len() {
            items.push(classifier.classify(entity, &mut physics.registry, &mut traversal));
        }
        items[place].redefined |= redefined;
    }
    traversal.places.clear();
    traversal.newly_tracked.clear();
    if items.len() > MOST_KEPT {
        *traversal = default();
        let changes = &mut physics.changes;
        (changes.redefined, changes.moved, changes.placed) = default();
    }
    items.sort_unstable_by_key(|item| (item.depth, item.order));
}

impl Classifier<'_, '_> {
    /// Classifies an entity, inserts any components that it lacks, and queues the relatives that it affects.
    fn classify(
        &mut self,
        entity: Entity,
        registry: &mut Registry,
        traversal: &mut Traversal,
    ) -> WorkItem {
        let mut item = WorkItem {
            entity,
            // What is not a body may be about to become one.
            redefined: registry.body(entity).is_none(),
            has_physics: false,
            is_tracked: false,
            is_body: false,
            depth: self.hierarchy.depth(entity),
            shared_id: self.shared_id(entity),
            order: registry.handles(entity).order(),
        };
        registry.mark_dirty(entity);
        self.follow_loading(entity, registry, traversal);
        // To this world, an entity that has moved to another is as good as despawned.
        let (Ok(composition), true) = (self.compositions.get(entity), self.worlds.is_here(entity))
        else {
            return item;
        };
        item.is_tracked = composition.is_tracked || traversal.newly_tracked.contains(&entity);
        item.is_body = composition.is_body
            || (composition.is_collider && self.hierarchy.owner(entity) == entity);
        item.has_physics = composition.is_body
            || composition.is_collider
            || composition.is_field
            || self.joints.contains(entity);
        if item.has_physics {
            let handles = registry.handles_mut(entity);
            let mut lineage = self.hierarchy.lineage(entity);
            handles.id = lineage.find_map(|it| self.ids.get(it).ok().copied());
            item.order = handles.order();
        }
        if item.is_body
            && (composition.last_synced.is_none()
                || composition.essentials != (true, true, true, true, true))
        {
            let last_synced = composition.last_synced.cloned().unwrap_or_default();
            self.commands
                .entity(entity)
                .insert_if_new(last_synced.stand_ins());
        }
        let children = composition
            .children
            .filter(|_| !composition.is_world)
            .into_iter()
            .flatten();
        traversal.queue.extend(
            children
                .filter(|&&child| self.is_tracked(child))
                .map(|&child| (child, true)),
        );
        if item.is_tracked {
            self.track_ancestors(entity, traversal);
        }
        item
    }

    fn shared_id(&self, entity: Entity) -> Option<PhysicsId> {
        let is_rival =
            |other| other != entity && self.ids.contains(other) && self.worlds.is_here(other);
        let id = self
            .ids
            .get(entity)
            .ok()
            .copied()
            .filter(|_| self.worlds.is_here(entity));
        id.filter(|&id| self.holders.of(id).any(is_rival))
    }

    /// Queues the bodies that start or stop waiting for this entity's collider.
    fn follow_loading(&self, entity: Entity, registry: &mut Registry, traversal: &mut Traversal) {
        let composition = self.compositions.get(entity);
        let is_loading = composition
            .is_ok_and(|composition| composition.is_loading && !composition.is_disabled)
            && self.worlds.is_here(entity);
        let lineage = self.hierarchy.lineage(entity).take_while(|_| is_loading);
        let lineage = Vec::from_iter(lineage);
        let is_scenery = is_loading
            && !lineage
                .iter()
                .any(|&it| self.kinds.get(it) == Ok(&RigidBody::Dynamic));
        let has_begun = || {
            registry.bodies.iter().any(|(_, it)| {
                self.kinds
                    .get(it.entity)
                    .is_ok_and(|&kind| kind != RigidBody::Static)
                    && it.since < traversal.commands_stepped
            })
        };
        if is_scenery && !registry.loading.level.is_loading() {
            registry.loading.level.is_first = !has_begun();
        }
        registry.loading.level.set(entity, is_scenery);
        let changed = registry.loading.set(entity, lineage);
        let is_body = |&entity: &Entity| self.compositions.get(entity).is_ok_and(|it| it.is_body);
        let bodies = changed.into_iter().filter(is_body);
        traversal.queue.extend(bodies.map(|body| (body, true)));
    }

    fn track_ancestors(&mut self, entity: Entity, traversal: &mut Traversal) {
        for ancestor in self.hierarchy.lineage(entity).skip(1) {
            if self.is_tracked(ancestor) || !traversal.newly_tracked.insert(ancestor) {
                break;
            }
            self.commands.entity(ancestor).try_insert(Tracked);
            traversal.queue.push_back((ancestor, true));
        }
    }

    fn is_tracked(&self, entity: Entity) -> bool {
        self.compositions
            .get(entity)
            .is_ok_and(|composition| composition.is_tracked)
    }
}
