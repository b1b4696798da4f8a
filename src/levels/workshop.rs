//! Builds each mesh's collider once, off the main thread, however many entities share it.

use bevy::ecs::entity_disabling::Disabled;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task, TaskPool};

use super::constructor::{ColliderConstructor, Waiting};
use super::mesh::shape;
use crate::Collider;

type Order = (AssetId<Mesh>, ColliderConstructor);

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
            self.start(order, meshes);
        }
        collider
    }

    /// Returns whether the mesh was there, and not in hand already.
    fn start(&mut self, order: Order, meshes: &Assets<Mesh>) -> bool {
        let Some(mesh) = meshes
            .get(order.0)
            .filter(|_| !self.running.contains_key(&order))
        else {
            return false;
        };
        let shape = shape(mesh, order.1);
        let job = async move { shape.map_or_else(Collider::refused, Collider::from) };
        let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
        self.running.insert(order, pool.spawn(job));
        true
    }

    fn note(&mut self, event: &AssetEvent<Mesh>) {
        use ColliderConstructor::*;
        let orders = |mesh| [TrimeshFromMesh, ConvexHullFromMesh].map(|kind| (mesh, kind));
        match *event {
            AssetEvent::Modified { id } => {
                let is_known = |order: &Order| {
                    self.finished.contains_key(order) || self.running.contains_key(order)
                };
                self.outdated
                    .extend(orders(id).into_iter().filter(is_known));
            }
            AssetEvent::Removed { id } => {
                for order in orders(id) {
                    self.finished.remove(&order);
                    self.running.remove(&order);
                    self.outdated.remove(&order);
                }
            }
            _ => {}
        }
    }

    /// Gives the orders that have a new collider.
    fn collect(&mut self) -> HashSet<Order> {
        let mut done = HashSet::new();
        self.running.retain(|&order, task| {
            let Some(collider) = check_ready(task) else {
                return true;
            };
            self.finished.insert(order, collider);
            done.insert(order);
            false
        });
        done
    }
}

pub fn work(
    mut workshop: ResMut<Workshop>,
    (meshes, mut events): (Res<Assets<Mesh>>, MessageReader<AssetEvent<Mesh>>),
    users: Query<(Entity, &Mesh3d, &ColliderConstructor), Allow<Disabled>>,
    mut commands: Commands,
) {
    events.read().for_each(|event| workshop.note(event));
    let done = workshop.collect();
    let mut outdated = std::mem::take(&mut workshop.outdated);
    outdated.retain(|&order| !workshop.start(order, &meshes));
    workshop.outdated = outdated;
    if done.is_empty() {
        return;
    }
    for (entity, mesh, &constructor) in &users {
        if done.contains(&(mesh.id(), constructor)) {
            commands.entity(entity).try_insert(Waiting);
        }
    }
}
