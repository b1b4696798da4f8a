//! Builds each mesh's collider once, off the main thread, however many entities share it.

use bevy::ecs::entity_disabling::Disabled;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task, TaskPool};

use super::constructor::{ColliderConstructor, OtherPrimitives, Waiting};
use crate::Collider;

/// The meshes that make one collider. Only a hull has several.
pub type Order = (Vec<AssetId<Mesh>>, ColliderConstructor);

pub fn order_of(
    mesh: &Mesh3d,
    others: Option<&OtherPrimitives>,
    constructor: ColliderConstructor,
) -> Order {
    let others = others.into_iter().flat_map(|others| &others.0).copied();
    ([mesh.id()].into_iter().chain(others).collect(), constructor)
}

#[derive(Resource, Default)]
pub struct Workshop {
    /// They are kept as long as their meshes are.
    finished: HashMap<Order, Collider>,
    running: HashMap<Order, Task<Collider>>,
    /// A job is not cancelled when its mesh changes, or one that changes in every frame would never
    /// get a collider. Another follows it.
    outdated: HashSet<Order>,
}

impl Workshop {
    pub fn is_empty(&self) -> bool {
        self.finished.is_empty() && self.running.is_empty()
    }

    /// The newest collider of a mesh. If there is none yet, one is put in hand.
    pub fn request(&mut self, order: Order, meshes: &Assets<Mesh>) -> Option<Collider> {
        let collider = self.finished.get(&order).cloned();
        if collider.is_none() {
            self.start(&order, meshes);
        }
        collider
    }

    /// Returns whether the meshes were there, and not in hand already.
    fn start(&mut self, order: &Order, meshes: &Assets<Mesh>) -> bool {
        let meshes: Option<Vec<_>> = order.0.iter().map(|&id| meshes.get(id)).collect();
        let Some(meshes) = meshes.filter(|_| !self.running.contains_key(order)) else {
            return false;
        };
        let shape = match (order.1, &meshes[..]) {
            (ColliderConstructor::TrimeshFromMesh, [mesh]) => Collider::read_trimesh(mesh),
            _ => Collider::read_convex_hull(&meshes),
        };
        let job = async move { shape.map_or_else(Collider::from_error, Collider::from) };
        let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
        self.running.insert(order.clone(), pool.spawn(job));
        true
    }

    fn note<'a>(&mut self, events: impl Iterator<Item = &'a AssetEvent<Mesh>>) {
        let (mut modified, mut removed) = (HashSet::new(), HashSet::new());
        for event in events {
            match *event {
                AssetEvent::Modified { id } => _ = modified.insert(id),
                AssetEvent::Removed { id } => _ = removed.insert(id),
                _ => {}
            }
        }
        let uses =
            |order: &Order, meshes: &HashSet<_>| order.0.iter().any(|id| meshes.contains(id));
        if !modified.is_empty() {
            let known = self.finished.keys().chain(self.running.keys());
            self.outdated
                .extend(known.filter(|order| uses(order, &modified)).cloned());
        }
        if !removed.is_empty() {
            self.finished.retain(|order, _| !uses(order, &removed));
            self.running.retain(|order, _| !uses(order, &removed));
            self.outdated.retain(|order| !uses(order, &removed));
        }
    }

    /// Gives the orders that have a new collider.
    fn collect(&mut self) -> HashSet<Order> {
        let mut done = HashSet::new();
        self.running.retain(|order, task| {
            let Some(collider) = check_ready(task) else {
                return true;
            };
            self.finished.insert(order.clone(), collider);
            done.insert(order.clone());
            false
        });
        done
    }
}

pub fn work(
    mut workshop: ResMut<Workshop>,
    (meshes, mut events): (Res<Assets<Mesh>>, MessageReader<AssetEvent<Mesh>>),
    users: Query<
        (
            Entity,
            &Mesh3d,
            Option<&OtherPrimitives>,
            &ColliderConstructor,
        ),
        Allow<Disabled>,
    >,
    mut commands: Commands,
) {
    workshop.note(events.read());
    let done = workshop.collect();
    let mut outdated = std::mem::take(&mut workshop.outdated);
    outdated.retain(|order| !workshop.start(order, &meshes));
    workshop.outdated = outdated;
    if done.is_empty() {
        return;
    }
    for (entity, mesh, others, &constructor) in &users {
        if done.contains(&order_of(mesh, others, constructor)) {
            commands.entity(entity).try_insert(Waiting);
        }
    }
}
