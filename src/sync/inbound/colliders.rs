//! Attaches colliders to their bodies.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPool};

use super::pass::Pass;
use super::scaled_shapes::StretchedSolids;
use super::surfaces::{Surface, Surfaces};
use super::work_list::WorkList;
use crate::components::{Collider, RigidBody};
use crate::error::PhysicsProblem;
use crate::geometry::Solid;
use crate::hierarchy::Placement;
use crate::simulation::{ColliderDef, Command, Filter};
use crate::validation::{self, Checked};
use crate::world::Subject;

#[derive(SystemParam)]
pub struct Colliders<'w, 's> {
    shapes: Query<'w, 's, &'static Collider>,
    kinds: Query<'w, 's, &'static RigidBody>,
    surfaces: Surfaces<'w, 's>,
    stretched: Local<'s, StretchedSolids>,
}

impl Colliders<'_, '_> {
    /// Validates a body's own collider, and the values that its other colliders inherit, as part of the body. A fault
    /// in them then holds the body in place, rather than letting it fall through the floor.
    pub(super) fn check_own(&mut self, body: Entity, stretch: Placement) -> Checked<()> {
        let Some(surface) = self.surfaces.of(body, body)? else {
            return Ok(());
        };
        if stretch.is_flat() {
            return Err(PhysicsProblem::Flattened);
        }
        self.solid([body; 2], stretch, &surface).map(drop)
    }

    /// Decomposes the meshes that are about to move, side by side, and waits for them: the step in which a body
    /// appears must not depend on how long that takes.
    pub(super) fn decompose_meshes(&mut self, pass: &mut Pass, items: &WorkList) {
        let redefined = || {
            items
                .iter()
                .filter(|item| item.redefined)
                .map(|item| item.entity)
        };
        let awaited = redefined().filter_map(|entity| {
            let solid = self.shapes.get(entity).ok()?.solid().ok();
            let solid = solid.filter(|it| it.awaits_decomposition())?;
            let owner = pass.hierarchy.owner(entity);
            let surface = self.surfaces.of(entity, owner).ok()??;
            self.is_split(owner, surface.filter).then_some(solid)
        });
        let mut awaited = Vec::from_iter(awaited);
        awaited.sort_unstable_by_key(|it| Arc::as_ptr(it));
        awaited.dedup_by_key(|it| Arc::as_ptr(it));
        if !awaited.is_empty() {
            ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
                for solid in awaited {
                    scope.spawn(async move { drop(solid.decomposed()) });
                }
            });
        }
        // These go in before their bodies change kind, or the simulation would decompose each scaled or outdated mesh.
        for entity in redefined() {
            let registry = &pass.physics.registry;
            let known = registry
                .handles(entity)
                .collider
                .map(|id| &registry.colliders[id].data);
            let starts_moving = |def: &ColliderDef| {
                def.solid.lacks_pieces()
                    && self.is_split(registry.bodies[def.body].entity, def.filter)
            };
            if known.is_some_and(starts_moving) {
                self.reconcile(pass, entity);
            }
        }
    }

    /// Whether a mesh on this body needs its convex pieces. It does even while the body waits for something to load.
    fn is_split(&self, body: Entity, filter: Filter) -> bool {
        self.kinds
            .get(body)
            .is_ok_and(|&kind| filter.splits_meshes(kind.into()))
    }

    pub(super) fn shape_of(&self, entity: Entity) -> Option<&Collider> {
        self.shapes.get(entity).ok()
    }

    pub(super) fn tidy(&mut self) {
        self.stretched.tidy();
    }

    pub(super) fn reconcile(&mut self, pass: &mut Pass, entity: Entity) {
        let desired = self.read(pass, entity);
        let def = pass
            .physics
            .faults
            .record(entity, Subject::Collider, desired)
            .flatten();

        let physics = &mut *pass.physics;
        let mut known = physics.registry.handles(entity).collider;
        if physics.registry.named_by.contains_key(&entity) {
            let place = |def: &ColliderDef| (def.body, def.pose);
            let old = known.map(|id| place(&physics.registry.colliders[id].data));
            pass.refitted
                .extend((old != def.as_ref().map(place)).then_some(entity));
        }
        if let Some(id) = known {
            let old = &physics.registry.colliders[id].data;
            physics.stale.mass(old.body);
            // A collider that moves to another body counts as a new collider.
            if def.as_ref().is_none_or(|def| def.body != old.body) {
                pass.reshaped.insert(old.body);
                physics.command(Command::RemoveCollider(id));
                physics.registry.colliders.remove(id);
                known = None;
                physics.registry.handles_mut(entity).collider = None;
            }
        }
        let Some(def) = def else { return };
        physics.stale.mass(def.body);
        let id = match known {
            Some(id) => {
                // Store the definition even if it is equal: a scaled shape is only shared while something holds it.
                let old = std::mem::replace(&mut physics.registry.colliders[id].data, def.clone());
                if is_same(&old, &def) {
                    return;
                }
                id
            }
            None => physics
                .registry
                .colliders
                .insert(physics.record(entity, def.clone())),
        };
        physics.registry.handles_mut(entity).collider = Some(id);
        pass.reshaped.insert(def.body);
        physics.command(Command::SetCollider(id, def));
    }

    /// `None` while it has no body to join.
    fn read(&mut self, pass: &Pass, entity: Entity) -> Checked<Option<ColliderDef>> {
        if !self.shapes.contains(entity) {
            return Ok(None);
        }
        let owner = pass.hierarchy.owner(entity);
        let registry = &pass.physics.registry;
        let (Some(body), Some(relative)) =
            (registry.body(owner), pass.hierarchy.relative(entity, owner))
        else {
            return Ok(None);
        };
        let moves = !pass.physics.live_body(body).is_static();
        let parent_frame = &registry.bodies[body].data;
        let placement = pass.hierarchy.stretch(owner, parent_frame, moves) * relative;
        validation::COLLIDER_OFFSET.check_each(placement.pose.position)?;
        let Some(surface) = self.surfaces.of(entity, owner)? else {
            return Ok(None);
        };
        let solid = self.solid([entity, owner], placement, &surface)?;
        let mut filter = surface.filter;
        filter.is_sensor |= pass.physics.live_body(body).def.is_disabled;
        Ok(solid.map(|solid| ColliderDef {
            body,
            pose: placement.pose,
            solid,
            density: surface.density,
            material: surface.material,
            filter,
            skin: surface.skin,
            hook: surface.hook,
            data: surface.data,
            tag: entity.to_bits(),
        }))
    }

    /// An entity's shape at its size in the world, if it has one.
    fn solid(
        &mut self,
        [entity, body]: [Entity; 2],
        placement: Placement,
        surface: &Surface,
    ) -> Checked<Option<Arc<Solid>>> {
        let Ok(collider) = self.shapes.get(entity) else {
            return Ok(None);
        };
        if placement.is_flat() {
            return Err(PhysicsProblem::Flattened);
        }
        let mut solid = collider.solid().cloned().map_err(Clone::clone);
        if solid.as_ref().is_ok_and(|it| it.lacks_pieces()) && self.is_split(body, surface.filter) {
            solid = solid.and_then(|it| it.decomposed());
        }
        let solid = solid
            .and_then(|solid| self.stretched.get(&solid, placement.stretch))
            .map_err(PhysicsProblem::Shape)?;
        // An empty grid weighs nothing.
        if !solid.parts.is_empty() {
            validation::COLLIDER_MASS.check(solid.mass.mass * surface.density)?;
        }
        Ok(Some(solid))
    }
}

fn is_same(a: &ColliderDef, b: &ColliderDef) -> bool {
    a.solid.is_like(&b.solid)
        && (a.pose, a.density, a.material) == (b.pose, b.density, b.material)
        && (a.filter, a.skin, &a.hook, &a.data) == (b.filter, b.skin, &b.hook, &b.data)
}
