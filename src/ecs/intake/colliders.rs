//! Attaches colliders to their bodies.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::Round;
use crate::ecs::PhysicsProblem;
use crate::ecs::components::*;
use crate::ecs::faults::Subject;
use crate::ecs::gate::{self, Checked};
use crate::ecs::hierarchy::Placement;
use crate::geometry::Solid;
use crate::simulation::{ColliderDef, Command, Material};

/// A scale this close to 1 is taken for the rounding of an exported model.
const SCALE_TOLERANCE: f32 = 1e-3;

#[derive(SystemParam)]
pub struct Colliders<'w, 's> {
    shapes: Query<'w, 's, &'static Collider>,
    surfaces: Query<
        'w,
        's,
        (
            Option<&'static ColliderDensity>,
            Option<&'static Friction>,
            Option<&'static Restitution>,
        ),
    >,
}

impl Colliders<'_, '_> {
    /// A body's own collider and the values that it hands down are checked as part of the body, so
    /// that a fault in them holds it where it is rather than letting it fall through the floor.
    pub(super) fn check_own(&self, body: Entity) -> Checked<()> {
        let (density, _) = self.substance(body, body)?;
        self.shapes
            .get(body)
            .map_or(Ok(()), |collider| solid(collider, density).map(drop))
    }

    pub(super) fn reconcile(&self, round: &mut Round, entity: Entity) {
        let wish = self.wish(round, entity);
        let (def, scale) = round
            .faults
            .admit(entity, Subject::Collider, wish)
            .flatten()
            .unzip();
        let scale = scale.filter(|scale| !scale.abs_diff_eq(Vec3::ONE, SCALE_TOLERANCE));
        round.faults.admit(
            entity,
            Subject::Scale,
            scale.map(PhysicsProblem::ScaleIgnored).map_or(Ok(()), Err),
        );

        let physics = &mut *round.physics;
        let mut known = physics.registry.roles(entity).collider;
        if let Some(id) = known {
            let old = &physics.registry.colliders[id].data;
            round.refresh.mass(old.body);
            // One that changes bodies is a new collider.
            if def.as_ref().is_none_or(|def| def.body != old.body) {
                physics.command(Command::RemoveCollider(id));
                physics.registry.colliders.remove(id);
                known = None;
                physics.registry.meet(entity).collider = None;
            }
        }
        let Some(def) = def else { return };
        round.refresh.mass(def.body);
        let id = match known {
            Some(id) if is_same(&physics.registry.colliders[id].data, &def) => return,
            Some(id) => {
                physics.registry.colliders[id].data = def.clone();
                id
            }
            None => physics
                .registry
                .colliders
                .insert(physics.record(entity, def.clone())),
        };
        physics.registry.meet(entity).collider = Some(id);
        physics.command(Command::SetCollider(id, def));
    }

    /// The collider and its scale in the world; `None` while it has no body to join.
    fn wish(&self, round: &Round, entity: Entity) -> Checked<Option<(ColliderDef, Vec3)>> {
        let Ok(collider) = self.shapes.get(entity) else {
            return Ok(None);
        };
        let owner = round.hierarchy.owner(entity);
        let registry = &round.physics.registry;
        let (Some(body), Some(relative)) = (
            registry.body(owner),
            round.hierarchy.relative(entity, owner),
        ) else {
            return Ok(None);
        };
        let body_scale =
            registry.bodies[body].data.placement().scale * round.hierarchy.scale(owner);
        let Placement { pose, scale } = Placement::scaled(body_scale) * relative;
        gate::TRANSLATION.check_each(pose.position)?;
        let (density, material) = self.substance(entity, owner)?;
        let solid = solid(collider, density)?.clone();
        Ok(Some((
            ColliderDef {
                body,
                pose,
                solid,
                density,
                material,
                filter: Default::default(),
                hook: None,
                tag: entity.to_bits(),
            },
            scale,
        )))
    }

    /// The density and material: the collider's own, or else its body's.
    fn substance(&self, collider: Entity, body: Entity) -> Checked<(f32, Material)> {
        let own = self.surfaces.get(collider).unwrap_or_default();
        let inherited = self.surfaces.get(body).unwrap_or_default();
        let density = own.0.or(inherited.0).copied().unwrap_or_default();
        let friction = own.1.or(inherited.1).copied().unwrap_or_default();
        let restitution = own.2.or(inherited.2).copied().unwrap_or_default();
        let material = Material {
            friction: gate::FRICTION.check(friction.coefficient)?,
            static_friction: friction.coefficient,
            restitution: gate::RESTITUTION.check(restitution.coefficient)?,
            ..Material::default()
        };
        Ok((gate::DENSITY.check(density.0)?, material))
    }
}

fn solid(collider: &Collider, density: f32) -> Checked<&Arc<Solid>> {
    let solid = collider
        .solid()
        .map_err(|error| PhysicsProblem::Shape(error.clone()))?;
    gate::COLLIDER_MASS.check(solid.mass.mass * density)?;
    Ok(solid)
}

fn is_same(a: &ColliderDef, b: &ColliderDef) -> bool {
    Arc::ptr_eq(&a.solid, &b.solid)
        && (a.pose, a.density, a.material) == (b.pose, b.density, b.material)
}
