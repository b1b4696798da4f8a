//! Which entity is which body, collider and joint.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use bevy::ecs::entity::{EntityHashMap, EntityHashSet, MapEntities};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::kinematic_targets::KinematicTargets;
use super::loading::Loading;
use super::parent_frame::ParentFrame;
use super::scenery::{Scenery, SpawnPoint};
use crate::components::ConstantLoads;
use crate::components::PhysicsId;
use crate::math::DVec3;
use crate::simulation::{BodyId, ColliderDef, ColliderId, JointDef, JointId, State};

#[derive(Default)]
pub struct Registry {
    pub handles: EntityHashMap<Handles>,
    pub bodies: Slots<BodyId, BodyRecord>,
    pub colliders: Slots<ColliderId, Record<ColliderDef>>,
    pub joints: Slots<JointId, Record<JointDef>>,
    /// For each entity, the joints that refer to it, whether or not it is a body yet.
    pub named_by: EntityHashMap<EntityHashSet>,
    /// The bodies that have a moving body among their ancestors.
    pub nested_bodies: BTreeSet<BodyId>,
    pub constant_loads: BTreeMap<BodyId, ConstantLoads>,
    pub kinematic_targets: KinematicTargets,
    pub loading: Loading,
    pub scenery: Scenery,
    /// The entities that came here from another world.
    pub immigrants: EntityHashSet,
    /// The entities that may have changed since the last snapshot. `None` means all of them.
    pub dirty: Option<EntityHashSet>,
    last_serial: u64,
}

/// The ids of an entity's body, collider and joint. It has none while it is faulty, disabled or waiting.
#[derive(Clone, Copy, Default, MapEntities, Serialize, Deserialize)]
pub struct Handles {
    /// Its own `PhysicsId`, or its nearest ancestor's.
    pub id: Option<PhysicsId>,
    /// Its place in the order in which entities were first synced in.
    pub serial: u64,
    pub body: Option<BodyId>,
    pub collider: Option<ColliderId>,
    pub joint: Option<JointId>,
    /// The two entities that its joint refers to.
    #[entities]
    pub joins: Option<[Entity; 2]>,
    #[serde(default)]
    pub spawn_point: Option<SpawnPoint>,
    #[serde(default)]
    pub is_scenery: bool,
    /// A static body's translation in full precision, for the bodies below it.
    #[serde(default)]
    pub translation: Option<DVec3>,
}

/// The key that work is sorted by. `Entity` values and table order are unsuitable, because they depend on everything
/// else that the game does.
pub type Order = (Option<PhysicsId>, u64);

impl Handles {
    pub fn order(&self) -> Order {
        (self.id, self.serial)
    }
}

pub type BodyRecord = Record<ParentFrame>;

pub struct Record<T> {
    pub entity: Entity,
    /// The number of commands before the one that added this object. A past state with no more commands than that does
    /// not contain it, though it may hold another object under the same id.
    pub since: u64,
    pub data: T,
}

impl<T> Record<T> {
    pub fn new(entity: Entity, since: u64, data: T) -> Self {
        Self {
            entity,
            since,
            data,
        }
    }
}

impl Registry {
    /// An entity that is new gets the next serial.
    pub fn handles_mut(&mut self, entity: Entity) -> &mut Handles {
        self.handles.entry(entity).or_insert_with(|| {
            self.last_serial += 1;
            Handles {
                serial: self.last_serial,
                ..default()
            }
        })
    }

    pub fn handles(&self, entity: Entity) -> Handles {
        self.handles.get(&entity).copied().unwrap_or_default()
    }

    #[inline]
    pub fn body(&self, entity: Entity) -> Option<BodyId> {
        self.handles.get(&entity)?.body
    }

    /// The entity's own body, or else the body that its collider belongs to.
    pub fn body_of_part(&self, entity: Entity) -> Option<BodyId> {
        let handles = self.handles(entity);
        let of_collider = handles.collider.map(|id| self.colliders[id].data.body);
        handles.body.or(of_collider)
    }

    pub fn mark_dirty(&mut self, entity: Entity) {
        let Some(dirty) = &mut self.dirty else {
            return;
        };
        dirty.insert(entity);
        // Bounds the set, in case the game stops taking snapshots but keeps spawning entities.
        if dirty.len() > 2 * self.handles.len() + 1024 {
            self.dirty = None;
        }
    }

    /// Sets the entities that a joint refers to.
    pub fn set_joined(&mut self, joint: Entity, names: Option<[Entity; 2]>) {
        let old = self.handles(joint).joins;
        if old == names {
            return;
        }
        self.handles_mut(joint).joins = names;
        for body in old.into_iter().flatten() {
            let joints = self.named_by.get_mut(&body);
            if joints.is_some_and(|joints| joints.remove(&joint) && joints.is_empty()) {
                self.named_by.remove(&body);
            }
        }
        for body in names.into_iter().flatten() {
            self.named_by.entry(body).or_default().insert(joint);
        }
    }

    /// Forgets an entity, without telling the simulation.
    pub fn remove_entity(&mut self, entity: Entity) {
        self.set_joined(entity, None);
        let handles = self.handles.remove(&entity).unwrap_or_default();
        if let Some(id) = handles.body {
            self.bodies.remove(id);
            self.nested_bodies.remove(&id);
        }
        handles.collider.inspect(|&id| self.colliders.remove(id));
        handles.joint.inspect(|&id| self.joints.remove(id));
    }

    /// Registers an entity under ids that `state` already uses, and that are free in this registry.
    pub fn reinstate(
        &mut self,
        entity: Entity,
        handles: Handles,
        parent_frame: ParentFrame,
        state: &State,
        since: u64,
    ) {
        self.set_joined(entity, handles.joins);
        self.handles.insert(entity, handles);
        self.last_serial = self.last_serial.max(handles.serial);
        if let Some(id) = handles.body {
            self.bodies
                .put(id, Record::new(entity, since, parent_frame));
            self.nested_bodies
                .extend(parent_frame.moving_ancestor.map(|_| id));
        }
        if let Some((id, def)) = handles
            .collider
            .and_then(|id| Some((id, state.collider(id)?)))
        {
            (self.colliders).put(id, Record::new(entity, since, def.clone()));
        }
        if let Some(id) = handles.joint {
            (self.joints).put(id, Record::new(entity, since, state.joint(id).clone()));
        }
    }

    /// Checks that the records and the handles agree.
    pub fn validate(&self) -> Result<(), String> {
        self.bodies.validate("body", self, |handles| handles.body)?;
        self.colliders
            .validate("collider", self, |handles| handles.collider)?;
        self.joints.validate("joint", self, |handles| handles.joint)
    }
}

/// Records by id. A new one takes the lowest free id, which keeps the simulation's arrays dense.
pub struct Slots<Id, T> {
    records: Vec<Option<T>>,
    free: BTreeSet<usize>,
    id: PhantomData<Id>,
}

impl<Id, T> Default for Slots<Id, T> {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            free: BTreeSet::new(),
            id: PhantomData,
        }
    }
}

impl<Id: From<usize> + Into<usize>, T> Slots<Id, T> {
    pub fn insert(&mut self, record: T) -> Id {
        let index = self.free.first().copied().unwrap_or(self.records.len());
        self.put(index.into(), record);
        index.into()
    }

    fn put(&mut self, id: Id, record: T) {
        let index = id.into();
        if index >= self.records.len() {
            self.free.extend(self.records.len()..index);
            self.records.resize_with(index + 1, || None);
        }
        self.free.remove(&index);
        self.records[index] = Some(record);
    }

    pub fn remove(&mut self, id: Id) {
        let index = id.into();
        self.records[index] = None;
        self.free.insert(index);
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<&T> {
        self.records.get(id.into())?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        let records = self.records.iter().enumerate();
        records.filter_map(|(index, record)| Some((index.into(), record.as_ref()?)))
    }
}

impl<Id: From<usize> + Into<usize> + PartialEq, T> Slots<Id, Record<T>> {
    fn validate(
        &self,
        noun: &str,
        registry: &Registry,
        handle: fn(&Handles) -> Option<Id>,
    ) -> Result<(), String> {
        let claimed = registry.handles.values().filter_map(handle).count();
        let matched = self
            .iter()
            .filter(|(id, record)| handle(&registry.handles(record.entity)).as_ref() == Some(id));
        let (matched, in_use) = (matched.count(), self.records.len() - self.free.len());
        if claimed == matched && matched == in_use {
            return Ok(());
        }
        Err(format!(
            "{in_use} {noun} ids are in use, entities claim {claimed}, and {matched} agree"
        ))
    }
}

impl<Id: From<usize> + Into<usize>, T> Index<Id> for Slots<Id, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id) -> &T {
        self.get(id).expect("the id is in use")
    }
}

impl<Id: From<usize> + Into<usize>, T> IndexMut<Id> for Slots<Id, T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        self.records[id.into()].as_mut().expect("the id is in use")
    }
}
