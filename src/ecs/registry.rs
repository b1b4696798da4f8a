//! Which entity is which body, collider and joint.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;

use super::course::Courses;
use super::hierarchy::Mount;
use super::loading::Loading;
use crate::simulation::{BodyId, ColliderDef, ColliderId, JointDef, JointId, Push};

#[derive(Default)]
pub struct Registry {
    pub roles: EntityHashMap<Roles>,
    pub bodies: Slots<BodyId, BodyRecord>,
    pub colliders: Slots<ColliderId, Record<ColliderDef>>,
    pub joints: Slots<JointId, Record<JointDef>>,
    /// For each entity, the joints that name it, whether or not it is a body yet.
    pub named_by: EntityHashMap<EntityHashSet>,
    /// The bodies that have a moving body among their ancestors.
    pub riders: BTreeSet<BodyId>,
    pub constant_loads: BTreeMap<BodyId, Push>,
    pub courses: Courses,
    pub loading: Loading,
    entities_met: u64,
}

/// What an entity is in the simulation. It has none of these while it is faulty, disabled or waiting.
#[derive(Clone, Copy, Default)]
pub struct Roles {
    /// Its place in the order in which entities were met. Work is ordered by this, since the values
    /// of entities and their order in tables depend on all else that the game does.
    pub serial: u64,
    pub body: Option<BodyId>,
    pub collider: Option<ColliderId>,
    pub joint: Option<JointId>,
    /// The entities that its joint names.
    pub joins: Option<[Entity; 2]>,
}

pub type BodyRecord = Record<Mount>;

pub struct Record<T> {
    pub entity: Entity,
    /// How many commands came before the one that added it. A past state that has had no more than
    /// that does not hold it, whatever else it may hold under the same id.
    pub since: u64,
    pub data: T,
}

impl Registry {
    pub fn meet(&mut self, entity: Entity) -> &mut Roles {
        self.roles.entry(entity).or_insert_with(|| {
            self.entities_met += 1;
            Roles {
                serial: self.entities_met,
                ..default()
            }
        })
    }

    pub fn roles(&self, entity: Entity) -> Roles {
        self.roles.get(&entity).copied().unwrap_or_default()
    }

    #[inline]
    pub fn body(&self, entity: Entity) -> Option<BodyId> {
        self.roles.get(&entity)?.body
    }

    /// Checks that the records and the roles agree.
    pub fn validate(&self) -> Result<(), String> {
        self.bodies.validate("body", self, |roles| roles.body)?;
        self.colliders
            .validate("collider", self, |roles| roles.collider)?;
        self.joints.validate("joint", self, |roles| roles.joint)
    }
}

/// Records by id. A new one takes the lowest free id, which keeps the simulation's arrays dense.
pub struct Slots<Id, T> {
    records: Vec<Option<T>>,
    free: BinaryHeap<Reverse<usize>>,
    id: PhantomData<Id>,
}

impl<Id, T> Default for Slots<Id, T> {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            free: BinaryHeap::new(),
            id: PhantomData,
        }
    }
}

impl<Id: From<usize> + Into<usize>, T> Slots<Id, T> {
    pub fn insert(&mut self, record: T) -> Id {
        let index = self
            .free
            .pop()
            .map_or(self.records.len(), |lowest| lowest.0);
        if index == self.records.len() {
            self.records.push(None);
        }
        self.records[index] = Some(record);
        index.into()
    }

    pub fn remove(&mut self, id: Id) {
        let index = id.into();
        self.records[index] = None;
        self.free.push(Reverse(index));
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
        role: fn(&Roles) -> Option<Id>,
    ) -> Result<(), String> {
        let claimed = registry.roles.values().filter_map(role).count();
        let matched = self
            .iter()
            .filter(|(id, record)| role(&registry.roles(record.entity)).as_ref() == Some(id));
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
