//! Attaches colliders to their bodies.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::pass::Pass;
use super::scaled_shapes::StretchedSolids;
use super::surfaces::Surfaces;
use crate::components::Collider;
use crate::error::PhysicsProblem;
use crate::geometry::Solid;
use crate::hierarchy::Placement;
use crate::simulation::{ColliderDef, Command};
use crate::validation::{self, Checked};
use crate::world::Subject;

#[derive(SystemParam)]
pub struct Colliders<'w, 's> {
    shapes: Query<'w, 's, &'static Collider>,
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
        self.solid(body, stretch, surface.density).map(drop)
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
        validation::TRANSLATION.check_each(placement.pose.position)?;
        let Some(surface) = self.surfaces.of(entity, owner)? else {
            return Ok(None);
        };
        let solid = self.solid(entity, placement, surface.density)?;
        let mut filter = surface.filter;
        filter.is_sensor |= pass.physics.live_body(body).def.is_disabled;
        Ok(solid.map(|solid| ColliderDef {
            body,
            pose: placement.pose,
            solid,
            density: surface.density,
            material: surface.material,
            filter,
            hook: surface.hook,
            tag: entity.to_bits(),
        }))
    }

    /// An entity's shape at its size in the world, if it has one.
    fn solid(
        &mut self,
        entity: Entity,
        placement: Placement,
        density: f32,
    ) -> Checked<Option<Arc<Solid>>> {
        let Ok(collider) = self.shapes.get(entity) else {
            return Ok(None);
        };
        if placement.is_flat() {
            return Err(PhysicsProblem::Flattened);
        }
        let solid = collider.solid().map_err(Clone::clone);
        let solid = solid
            .and_then(|solid| self.stretched.get(solid, placement.stretch))
            .map_err(PhysicsProblem::Shape)?;
        // An empty grid weighs nothing.
        if !solid.parts.is_empty() {
            validation::COLLIDER_MASS.check(solid.mass.mass * density)?;
        }
        Ok(Some(solid))
    }
}

fn is_same(a: &ColliderDef, b: &ColliderDef) -> bool {
    a.solid.is_like(&b.solid)
        && (a.pose, a.density, a.material) == (b.pose, b.density, b.material)
        && (a.filter, &a.hook) == (b.filter, &b.hook)
}
