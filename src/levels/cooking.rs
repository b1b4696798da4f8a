//! Collider cooking: builds each mesh's collider once, off the main thread, however many entities share it.

use bevy::ecs::entity_disabling::Disabled;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task, TaskPool};

use super::constructor::{ColliderConstructor, OtherPrimitives, Waiting};
use crate::{Collider, ColliderShape};

/// The meshes that make one collider. Only a hull has several.
pub type Recipe = (Vec<AssetId<Mesh>>, ColliderConstructor);

pub fn recipe_of(
    mesh: &Mesh3d,
    others: Option<&OtherPrimitives>,
    constructor: ColliderConstructor,
) -> Recipe {
    let others = others.into_iter().flat_map(|others| &others.0).copied();
    ([mesh.id()].into_iter().chain(others).collect(), constructor)
}

#[derive(Resource, Default)]
pub struct ColliderCooker {
    /// The finished colliders, which are kept as long as their meshes exist.
    finished: HashMap<Recipe, Collider>,
    running: HashMap<Recipe, Task<Collider>>,
    /// The recipes to cook again. A job is not cancelled when its mesh changes, because a mesh that changes in every
    /// frame would then never get a collider.
    outdated: HashSet<Recipe>,
    /// The jobs that decompose a finished collider for a dynamic body.
    decomposing: HashMap<Recipe, Task<()>>,
}

impl ColliderCooker {
    pub fn is_empty(&self) -> bool {
        self.finished.is_empty() && self.running.is_empty()
    }

    /// The newest collider of a mesh. If there is none yet, it starts to cook one. One for a dynamic body is held back
    /// until its decomposition is known, so that no step has to wait for that.
    pub fn request(
        &mut self,
        recipe: Recipe,
        is_dynamic: bool,
        meshes: &Assets<Mesh>,
    ) -> Option<Collider> {
        let Some(collider) = self.finished.get(&recipe).cloned() else {
            self.start(&recipe, meshes);
            return None;
        };
        if !(is_dynamic && collider.awaits_decomposition()) {
            return Some(collider);
        }
        let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
        let job = async move { drop(collider.decomposed()) };
        self.decomposing
            .entry(recipe)
            .or_insert_with(|| pool.spawn(job));
        None
    }

    /// Starts a job, and returns whether it did. It cannot if a mesh is missing, or the recipe is already cooking.
    fn start(&mut self, recipe: &Recipe, meshes: &Assets<Mesh>) -> bool {
        let meshes: Option<Vec<_>> = recipe.0.iter().map(|&id| meshes.get(id)).collect();
        let Some(meshes) = meshes.filter(|_| !self.running.contains_key(recipe)) else {
            return false;
        };
        let shape = match (recipe.1, &meshes[..]) {
            (
                ColliderConstructor::TrimeshFromMesh
                | ColliderConstructor::ConvexDecompositionFromMesh,
                [mesh],
            ) => Collider::read_trimesh(mesh),
            _ => Collider::read_convex_hull(&meshes),
        };
        let is_hull = recipe.1 == ColliderConstructor::ConvexHullFromMesh;
        let surface = is_hull.then(|| read_surface(&meshes)).flatten();
        let decomposes = recipe.1 == ColliderConstructor::ConvexDecompositionFromMesh;
        let job = async move {
            let collider = shape.map_or_else(Collider::from_error, Collider::from);
            if collider.error().is_some_and(|it| it.is_flat_hull()) {
                // A level whose meshes all get hulls often has a plane for its floor.
                let surface = surface.map(Collider::from);
                surface
                    .filter(|it| it.error().is_none())
                    .unwrap_or(collider)
            } else if decomposes {
                collider.decomposed()
            } else {
                collider
            }
        };
        let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
        self.running.insert(recipe.clone(), pool.spawn(job));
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
            |recipe: &Recipe, meshes: &HashSet<_>| recipe.0.iter().any(|id| meshes.contains(id));
        if !modified.is_empty() {
            let known = self.finished.keys().chain(self.running.keys());
            self.outdated
                .extend(known.filter(|recipe| uses(recipe, &modified)).cloned());
        }
        if !removed.is_empty() {
            self.finished.retain(|recipe, _| !uses(recipe, &removed));
            self.running.retain(|recipe, _| !uses(recipe, &removed));
            self.outdated.retain(|recipe| !uses(recipe, &removed));
        }
    }

    /// Collects finished jobs, and returns the recipes that have a new collider.
    fn collect(&mut self) -> HashSet<Recipe> {
        let mut done = HashSet::new();
        self.running.retain(|recipe, task| {
            // A mesh that keeps changing would otherwise be replaced before it could be delivered.
            if self.decomposing.contains_key(recipe) {
                return true;
            }
            let Some(collider) = check_ready(task) else {
                return true;
            };
            self.finished.insert(recipe.clone(), collider);
            done.insert(recipe.clone());
            false
        });
        self.decomposing
            .retain(|_, task| check_ready(task).is_none());
        done
    }
}

pub fn cook(
    mut cooker: ResMut<ColliderCooker>,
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
    cooker.note(events.read());
    let done = cooker.collect();
    let mut outdated = std::mem::take(&mut cooker.outdated);
    outdated.retain(|recipe| !cooker.start(recipe, &meshes));
    cooker.outdated = outdated;
    if done.is_empty() {
        return;
    }
    for (entity, mesh, others, &constructor) in &users {
        if done.contains(&recipe_of(mesh, others, constructor)) {
            commands.entity(entity).try_insert(Waiting);
        }
    }
}

/// The triangles of all the meshes, as one shape.
fn read_surface(meshes: &[&Mesh]) -> Option<ColliderShape> {
    let (mut all_vertices, mut all_triangles) = (Vec::new(), Vec::new());
    for mesh in meshes {
        let Ok(ColliderShape::TriangleMesh {
            vertices,
            triangles,
        }) = Collider::read_trimesh(mesh)
        else {
            return None;
        };
        let first = all_vertices.len() as u32;
        let shifted = |triangle: [u32; 3]| triangle.map(|it| it.saturating_add(first));
        all_triangles.extend(triangles.into_iter().map(shifted));
        all_vertices.extend(vertices);
    }
    Some(ColliderShape::TriangleMesh {
        vertices: all_vertices,
        triangles: all_triangles,
    })
}
