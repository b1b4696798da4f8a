//! Turns the inbox into the list of entities to look at.

use std::collections::VecDeque;

use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::components::{
    AngularVelocity, Collider, ColliderLoading, ForceField, HasJoint, IdHolders, Inbox,
    LinearVelocity, PhysicsId, Position, RigidBody, Rotation, Seen, Tracked,
};
use crate::sync::ancestry::Hierarchy;
use crate::world::{Order, PhysicsWorld, Registry};

pub struct Visit {
    pub entity: Entity,
    /// More than its motion may have changed.
    pub redefined: bool,
    /// It has a body, a collider, a joint or a field component.
    pub has_roles: bool,
    pub is_tracked: bool,
    /// It has a body component, or a collider with no body above it.
    pub is_body: bool,
    /// `None` in a cycle of parents.
    pub depth: Option<usize>,
    /// Its id, if another entity has that too.
    pub shared_id: Option<PhysicsId>,
    order: Order,
}

/// Parents before children, and otherwise in their [`Order`].
#[derive(Resource, Default, Deref)]
pub struct Visits(Vec<Visit>);

#[derive(QueryData)]
pub struct Makeup {
    children: Option<&'static Children>,
    seen: Option<&'static Seen>,
    is_tracked: Has<Tracked>,
    is_body: Has<RigidBody>,
    is_collider: Has<Collider>,
    is_field: Has<ForceField>,
    is_loading: Has<ColliderLoading>,
    is_disabled: Has<Disabled>,
    essentials: (
        Has<Transform>,
        Has<Position>,
        Has<Rotation>,
        Has<LinearVelocity>,
        Has<AngularVelocity>,
    ),
}

/// The bookkeeping of [`plan`], kept for its memory.
#[derive(Default)]
pub struct Agenda {
    /// Entities to visit, and whether each is redefined.
    queue: VecDeque<(Entity, bool)>,
    /// Where each entity's visit is in the list.
    places: EntityHashMap<usize>,
    newly_tracked: EntityHashSet,
    /// As in [`PhysicsWorld`].
    commands_stepped: u64,
}

#[derive(SystemParam)]
pub struct Surveyor<'w, 's> {
    makeups: Query<'w, 's, Makeup, Allow<Disabled>>,
    joints: Query<'w, 's, (), (HasJoint, Allow<Disabled>)>,
    ids: Query<'w, 's, &'static PhysicsId, Allow<Disabled>>,
    kinds: Query<'w, 's, &'static RigidBody, Allow<Disabled>>,
    holders: Res<'w, IdHolders>,
    hierarchy: Hierarchy<'w, 's>,
    commands: Commands<'w, 's>,
}

pub fn plan(
    mut physics: ResMut<PhysicsWorld>,
    mut inbox: ResMut<Inbox>,
    mut visits: ResMut<Visits>,
    mut surveyor: Surveyor,
    mut agenda: Local<Agenda>,
) {
    let visits = &mut visits.0;
    visits.clear();
    agenda.commands_stepped = physics.commands_stepped;
    agenda
        .queue
        .extend(inbox.redefined.drain(..).map(|entity| (entity, true)));
    agenda
        .queue
        .extend(inbox.moved.drain(..).map(|entity| (entity, false)));
    while let Some((entity, redefined)) = agenda.queue.pop_front() {
        let place = *agenda.places.entry(entity).or_insert(visits.len());
        if place == visits.len() {
            visits.push(surveyor.survey(entity, &mut physics.registry, &mut agenda));
        }
        visits[place].redefined |= redefined;
    }
    agenda.places.clear();
    agenda.newly_tracked.clear();
    visits.sort_unstable_by_key(|visit| (visit.depth, visit.order));
}

impl Surveyor<'_, '_> {
    /// Finds what an entity is, gives it what it lacks, and queues the relatives that it affects.
    fn survey(&mut self, entity: Entity, registry: &mut Registry, agenda: &mut Agenda) -> Visit {
        let mut visit = Visit {
            entity,
            // What is not a body may be about to become one.
            redefined: registry.body(entity).is_none(),
            has_roles: false,
            is_tracked: false,
            is_body: false,
            depth: self.hierarchy.depth(entity),
            shared_id: self.shared_id(entity),
            order: registry.roles(entity).order(),
        };
        registry.touch(entity);
        self.follow_loading(entity, registry, agenda);
        let Ok(makeup) = self.makeups.get(entity) else {
            return visit;
        };
        visit.is_tracked = makeup.is_tracked || agenda.newly_tracked.contains(&entity);
        visit.is_body =
            makeup.is_body || (makeup.is_collider && self.hierarchy.owner(entity) == entity);
        visit.has_roles =
            makeup.is_body || makeup.is_collider || makeup.is_field || self.joints.contains(entity);
        if visit.has_roles {
            let roles = registry.meet(entity);
            let mut lineage = self.hierarchy.lineage(entity);
            roles.id = lineage.find_map(|it| self.ids.get(it).ok().copied());
            visit.order = roles.order();
        }
        if visit.is_body
            && (makeup.seen.is_none() || makeup.essentials != (true, true, true, true, true))
        {
            let seen = makeup.seen.cloned().unwrap_or_default();
            self.commands.entity(entity).insert_if_new(seen.stand_ins());
        }
        let children = makeup.children.into_iter().flatten();
        agenda.queue.extend(
            children
                .filter(|&&child| self.is_tracked(child))
                .map(|&child| (child, true)),
        );
        if visit.is_tracked {
            self.track_ancestors(entity, agenda);
        }
        visit
    }

    fn shared_id(&self, entity: Entity) -> Option<PhysicsId> {
        let is_rival = |other| other != entity && self.ids.contains(other);
        let id = self.ids.get(entity).ok().copied();
        id.filter(|&id| self.holders.of(id).any(is_rival))
    }

    /// Queues the bodies that begin or cease to wait for this entity's collider.
    fn follow_loading(&self, entity: Entity, registry: &mut Registry, agenda: &mut Agenda) {
        let makeup = self.makeups.get(entity);
        let is_loading = makeup.is_ok_and(|makeup| makeup.is_loading && !makeup.is_disabled);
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
                    && it.since < agenda.commands_stepped
            })
        };
        if is_scenery && !registry.loading.level.is_loading() {
            registry.loading.level.is_first = !has_begun();
        }
        registry.loading.level.set(entity, is_scenery);
        let changed = registry.loading.set(entity, lineage);
        let is_body = |&entity: &Entity| self.makeups.get(entity).is_ok_and(|it| it.is_body);
        let bodies = changed.into_iter().filter(is_body);
        agenda.queue.extend(bodies.map(|body| (body, true)));
    }

    fn track_ancestors(&mut self, entity: Entity, agenda: &mut Agenda) {
        for ancestor in self.hierarchy.lineage(entity).skip(1) {
            if self.is_tracked(ancestor) || !agenda.newly_tracked.insert(ancestor) {
                break;
            }
            self.commands.entity(ancestor).try_insert(Tracked);
            agenda.queue.push_back((ancestor, true));
        }
    }

    fn is_tracked(&self, entity: Entity) -> bool {
        self.makeups
            .get(entity)
            .is_ok_and(|makeup| makeup.is_tracked)
    }
}
