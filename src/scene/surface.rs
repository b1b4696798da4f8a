//! Checks the material and the collision filter of a file's body.

use bevy::prelude::{Dir3, default};

use super::fault::{Checked, Fault, direction, each, inside, number, optional, vector, within};
use super::{fluid, format};
use crate::{
    CollisionLayers, CollisionMargin, ContactHook, Fluid, Friction, LayerMask, Restitution,
    RollingResistance, validation,
};

/// Each is `None` if the file leaves it at its default.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    pub friction: Option<Friction>,
    pub restitution: Option<Restitution>,
    pub rolling_resistance: Option<RollingResistance>,
    pub layers: Option<CollisionLayers>,
    pub hook: Option<ContactHook>,
    pub margin: Option<CollisionMargin>,
    pub fluid: Option<Fluid>,
    pub is_disabled: bool,
    pub is_sensor: bool,
    pub sends_events: bool,
}

impl Surface {
    pub fn check(body: &format::Body) -> Checked<Self> {
        let rolling = number(validation::ROLLING_RESISTANCE);
        let rolling = optional("rolling_resistance", body.rolling_resistance, rolling)?;
        let margin = optional("margin", body.margin, number(validation::COLLISION_MARGIN))?;
        Ok(Self {
            friction: friction(body)?,
            restitution: restitution(body)?,
            rolling_resistance: rolling.map(RollingResistance),
            layers: layers(body)?,
            hook: hook(body)?,
            margin: margin.map(CollisionMargin),
            fluid: inside("fluid", body.fluid.as_ref(), fluid::check)?,
            is_disabled: body.collider_disabled.unwrap_or(false),
            is_sensor: body.sensor.unwrap_or(false),
            sends_events: body.events.unwrap_or(false),
        })
    }
}

fn friction(body: &format::Body) -> Checked<Option<Friction>> {
    let sliding = optional("friction", body.friction, number(validation::FRICTION))?;
    let resting = optional(
        "static_friction",
        body.static_friction,
        number(validation::STATIC_FRICTION),
    )?;
    let is_given = sliding.or(resting).is_some() || body.friction_combine.is_some();
    let friction = sliding.map_or(default(), Friction::new);
    let resting = resting.unwrap_or(friction.static_coefficient);
    if resting < friction.dynamic_coefficient {
        let sliding = friction.dynamic_coefficient;
        let cause = format!("`static_friction` must be at least `friction`, which is {sliding}");
        return Err(Fault::of("static_friction", cause));
    }
    let rule = body.friction_combine.unwrap_or_default();
    Ok(is_given.then(|| {
        friction
            .with_static_coefficient(resting)
            .with_combine_rule(rule)
    }))
}

fn restitution(body: &format::Body) -> Checked<Option<Restitution>> {
    let bounce = within("restitution", body.restitution.unwrap_or(0.0), 0.0..=1.0)?;
    let is_given = body.restitution.is_some() || body.restitution_combine.is_some();
    let rule = body.restitution_combine.unwrap_or_default();
    Ok(is_given.then(|| Restitution::new(bounce).with_combine_rule(rule)))
}

fn layers(body: &format::Body) -> Checked<Option<CollisionLayers>> {
    let memberships = optional("layers", body.layers.as_deref(), mask)?;
    let filters = optional("collides_with", body.collides_with.as_deref(), mask)?;
    Ok(memberships.or(filters).map(|_| CollisionLayers {
        memberships: memberships.unwrap_or(LayerMask::DEFAULT),
        filters: filters.unwrap_or(LayerMask::ALL),
    }))
}

pub(super) fn mask(field: &'static str, layers: &[u32]) -> Checked<LayerMask> {
    let bits = each(field, layers, |&layer| {
        let cause = || Fault::new(format!("a layer is from 0 to 31, but this is {layer}"));
        1u32.checked_shl(layer).ok_or_else(cause)
    })?;
    Ok(bits
        .into_iter()
        .fold(LayerMask::NONE, |mask, bit| mask | bit))
}

fn hook(body: &format::Body) -> Checked<Option<ContactHook>> {
    let up = optional("one_way", body.one_way, direction)?;
    let belt = optional("conveyor", body.conveyor, vector(validation::BELT_VELOCITY))?;
    match (up, belt) {
        (Some(_), Some(_)) => Err(Fault::of(
            "conveyor",
            "give `one_way` or `conveyor`, not both",
        )),
        (Some(up), None) => Ok(Dir3::new(up).ok().map(ContactHook::one_way)),
        (None, belt) => Ok(belt.map(ContactHook::conveyor)),
    }
}
