//! Everything that a snapshot saves for one entity.

use std::borrow::Cow;
use std::sync::Arc;

use bevy::ecs::entity::{EntityHashMap, MapEntities};
use bevy::ecs::entity_disabling::{DefaultQueryFilters, Disabled};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::extras::{ExtraTypes, Extras};
use super::outcome::SnapshotError;
use super::saved_components::Components;
use super::stored_forms::StoredCollider;
use crate::components::{PhysicsId, RigidBody};
use crate::hierarchy::MAX_HIERARCHY_DEPTH;
use crate::simulation::archive::ShapeTable;
use crate::world::{Handles, ParentFrame, PhysicsWorld, SpawnPoint, Standing, WorldId};

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub entity: Entity,
    /// It was despawned or hidden, and no sync in had noticed yet.
    pub is_gone: bool,
    pub handles: Option<Handles>,
    /// Its body's parent frame, if it is a body.
    pub parent_frame: ParentFrame,
    pub components: Components,
    pub extras: Extras,
    #[serde(skip)]
    pub faults: Standing,
}

impl Entry {
    pub fn of(world: &World, entity: Entity) -> Self {
        let registry = &world.resource::<PhysicsWorld>().registry;
        let body = registry.body(entity);
        let present = find_visible(world, entity);
        let extras = present.map(|it| world.resource::<ExtraTypes>().capture(it));
        let mut components = present.map(Components::of).unwrap_or_default();
        // The world's own entity is left out, so that a snapshot fits any world.
        (components.parent).take_if(|it| WorldId::from(it.parent()) == WorldId::current(world));
        Self {
            entity,
            is_gone: present.is_none(),
            handles: registry.handles.get(&entity).copied(),
            parent_frame: body.map_or_else(default, |id| registry.bodies[id].data),
            components,
            extras: extras.unwrap_or_default(),
            faults: world.resource::<PhysicsWorld>().faults.all_of(entity),
        }
    }

    pub fn id(&self) -> Option<PhysicsId> {
        self.components.id.as_deref().copied()
    }

    /// A sort key: the order in which entities were first synced in. Unsynced entities come last.
    pub fn order(&self) -> (u64, u32) {
        let serial = self.handles.map_or(u64::MAX, |handles| handles.serial);
        (serial, self.entity.index_u32())
    }

    /// Whether it has physics components of its own, other than an id and the markers for being tracked or loading.
    pub fn has_own_physics(&self) -> bool {
        let mut components = self.components.clone();
        (components.tracked, components.loading, components.id) = (None, None, None);
        components.has_physics()
    }

    /// Whether it is a static or kinematic body or collider. `entries` is used to look up its ancestors.
    pub fn is_scenery(&self, entries: &Entries) -> bool {
        let lineage = std::iter::successors(Some(self), |it| {
            entries.get(&it.components.parent()?).map(|it| &**it)
        });
        let mut kinds = lineage
            .take(MAX_HIERARCHY_DEPTH)
            .filter_map(|it| it.components.body.as_deref());
        (self.components.body.is_some() || self.components.collider.is_some())
            && kinds.all(|&kind| kind != RigidBody::Dynamic)
    }

    /// Release 0.1 stored no spawn points. The saved position is used instead, which is right for anything unmoved.
    pub fn spawn_point(&self) -> Option<SpawnPoint> {
        let components = &self.components;
        let present = || {
            Some(SpawnPoint::new(
                components.position.as_ref()?.as_dvec3(),
                components.collider.as_deref(),
            ))
        };
        self.handles?.spawn_point.or_else(present)
    }

    /// The entry in its stored form, with its added components encoded as bytes.
    pub fn encoded(
        &self,
        shapes: &mut ShapeTable,
        refusals: &mut Vec<SnapshotError>,
    ) -> Cow<'_, Self> {
        if self.extras.is_empty() && self.components.collider.is_none() {
            return Cow::Borrowed(self);
        }
        let mut entry = Self {
            extras: self.extras.encoded(refusals),
            ..self.clone()
        };
        let collider = entry.components.collider.take();
        entry.components.stored_collider =
            collider.map(|it| Box::new(StoredCollider::of(&it, shapes)));
        Cow::Owned(entry)
    }

    /// Gives an entry that was read from bytes its collider.
    pub fn decoded(mut self, shapes: &ShapeTable) -> Result<Self, String> {
        if let Some(stored) = self.components.stored_collider.take() {
            self.components.collider = Some(Box::new(stored.into_collider(shapes)?));
        }
        Ok(self)
    }

    /// Whether it might refer to an entity for which `is_meant` returns true.
    pub fn may_name(&self, is_meant: impl Fn(Entity) -> bool) -> bool {
        let joins = self.handles.and_then(|handles| handles.joins);
        let own = [
            Some(self.entity),
            self.parent_frame.parent,
            self.parent_frame.moving_ancestor,
        ];
        let names = own.into_iter().flatten().chain(joins.into_iter().flatten());
        !self.extras.is_empty() || names.chain(self.components.names()).any(is_meant)
    }

    pub fn mapped(&self, mapper: &mut impl EntityMapper) -> Self {
        let mut entry = self.clone();
        entry.entity.map_entities(mapper);
        entry.handles.map_entities(mapper);
        entry.parent_frame.map_entities(mapper);
        entry.components.map_entities(mapper);
        entry.extras.map_entities(mapper);
        entry
    }

    /// Gives the entity these components, and removes any other components that snapshots save.
    pub fn put(&self, world: &mut World, kinds: &ExtraTypes) {
        if let (false, Ok(mut entity)) = (self.is_gone, world.get_entity_mut(self.entity)) {
            self.components.put_place(&mut entity);
            // These come first, since their hooks may write physics components.
            kinds.put(&self.extras, &mut entity);
            self.components.put_physics(&mut entity);
            self.components.remove_required(&mut entity);
        }
    }
}

/// An entity that a game or a rollback library has hidden with a disabling component of its own
/// counts as despawned, since that component cannot be saved. So does one in another physics world.
pub fn find_visible(world: &World, entity: Entity) -> Option<EntityRef<'_>> {
    let entity = world.get_entity(entity).ok()?;
    let mut disabling = world.resource::<DefaultQueryFilters>().disabling_ids();
    let is_hidden =
        disabling.any(|id| entity.contains_id(id) && Some(id) != world.component_id::<Disabled>());
    (!is_hidden && WorldId::of(world, entity.id()) == WorldId::current(world)).then_some(entity)
}

pub type Entries = EntityHashMap<Arc<Entry>>;
