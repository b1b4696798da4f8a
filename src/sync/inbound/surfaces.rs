//! A collider's material and collision filter, from its own components or else its body's.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::components::{
    Collider, ColliderDensity, ColliderDisabled, CollisionEventsEnabled, CollisionLayers,
    CollisionMargin, ContactData, ContactHook, Friction, Restitution, RollingResistance, Sensor,
};
use crate::error::PhysicsProblem;
use crate::simulation::{Filter, Hook, HookData, Material};
use crate::validation::{self, Checked};

pub struct Surface {
    pub density: f32,
    pub material: Material,
    pub filter: Filter,
    pub skin: f32,
    pub hook: Option<Hook>,
    pub data: HookData,
}

#[derive(QueryData)]
struct Given {
    density: Option<&'static ColliderDensity>,
    friction: Option<&'static Friction>,
    restitution: Option<&'static Restitution>,
    rolling: Option<&'static RollingResistance>,
    layers: Option<&'static CollisionLayers>,
    hook: Option<&'static ContactHook>,
    margin: Option<&'static CollisionMargin>,
    data: Option<&'static ContactData>,
    is_disabled: Has<ColliderDisabled>,
    is_sensor: Has<Sensor>,
    reports: Has<CollisionEventsEnabled>,
    has_collider: Has<Collider>,
}

#[derive(SystemParam)]
pub struct Surfaces<'w, 's>(Query<'w, 's, Given>);

impl Surfaces<'_, '_> {
    /// `None` if either entity is disabled.
    pub fn of(&self, collider: Entity, body: Entity) -> Checked<Option<Surface>> {
        let Ok([own, body]) = self.0.get_many([collider, body]) else {
            return Ok(None);
        };
        let friction = either(own.friction, body.friction);
        let restitution = either(own.restitution, body.restitution);
        let layers = either(own.layers, body.layers);
        let rolling = either(own.rolling, body.rolling);
        Ok(Some(Surface {
            density: validation::DENSITY.check(*either(own.density, body.density))?,
            material: Material {
                friction: validation::FRICTION.check(friction.dynamic_coefficient)?,
                static_friction: validation::STATIC_FRICTION.check(friction.static_coefficient)?,
                restitution: validation::RESTITUTION.check(restitution.coefficient)?,
                rolling_resistance: validation::ROLLING_RESISTANCE.check(*rolling)?,
                friction_rule: friction.combine_rule.into(),
                restitution_rule: restitution.combine_rule.into(),
            },
            filter: Filter {
                memberships: *layers.memberships,
                mask: *layers.filters,
                is_sensor: own.is_sensor || (body.is_sensor && !body.has_collider),
                reports: own.reports || body.reports,
                is_disabled: own.is_disabled,
            },
            skin: validation::COLLISION_MARGIN.check(*either(own.margin, body.margin))?,
            data: own
                .data
                .or(body.data)
                .map_or(Ok(default()), ContactData::checked)
                .map_err(PhysicsProblem::UnstorableData)?,
            hook: own.hook.or(body.hook).map(check_hook).transpose()?,
        }))
    }
}

fn either<T: Copy + Default>(own: Option<&T>, inherited: Option<&T>) -> T {
    own.or(inherited).copied().unwrap_or_default()
}

fn check_hook(ContactHook(hook): &ContactHook) -> Checked<Hook> {
    if let Hook::Conveyor { velocity } = *hook {
        validation::BELT_VELOCITY.check_each(velocity)?;
    }
    Ok(hook.clone())
}
