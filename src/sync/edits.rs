//! Makes a [`BodyEdit`] in the live state, by writing the components as a game would.

use bevy::prelude::*;

use crate::components::{
    AngularVelocity, BodyIntegrator, ExactPosition, Friction, LinearVelocity, Mass, Position,
    Restitution, RollingResistance, Rotation, Sleeping,
};
use crate::world::{BodyEdit, PhysicsWorld};

/// Makes an edit in the components, as the game would.
pub fn write_edit(world: &mut World, body: Entity, edit: BodyEdit) {
    let Ok(mut entity) = world.get_entity_mut(body) else {
        return;
    };
    match edit {
        BodyEdit::Position(position) => _ = entity.insert(Position(position)),
        BodyEdit::ExactPosition(place) => _ = entity.insert(ExactPosition(place)),
        BodyEdit::Rotation(rotation) => _ = entity.insert(Rotation(rotation)),
        BodyEdit::LinearVelocity(velocity) => _ = entity.insert(LinearVelocity(velocity)),
        BodyEdit::AngularVelocity(velocity) => _ = entity.insert(AngularVelocity(velocity)),
        BodyEdit::Mass(mass) => _ = entity.insert(Mass(mass)),
        BodyEdit::Kind(kind) => _ = entity.insert(kind),
        BodyEdit::Integrator(Some(own)) => _ = entity.insert(BodyIntegrator(own)),
        BodyEdit::Integrator(None) => _ = entity.remove::<BodyIntegrator>(),
        BodyEdit::Sleeping(true) => _ = entity.insert(Sleeping),
        BodyEdit::Sleeping(false) => _ = entity.remove::<Sleeping>(),
        BodyEdit::Friction(to) => write_surface(world, body, |old: Friction| {
            Friction::new(to).with_combine_rule(old.combine_rule)
        }),
        BodyEdit::StaticFriction(to) => {
            write_surface(world, body, |old: Friction| old.with_static_coefficient(to))
        }
        BodyEdit::RollingResistance(to) => write_surface(world, body, |_| RollingResistance(to)),
        BodyEdit::Restitution(to) => write_surface(world, body, |old: Restitution| {
            Restitution::new(to).with_combine_rule(old.combine_rule)
        }),
    }
}

/// Changes a value on the body, and on any of its colliders that override it.
fn write_surface<C: Component + Copy + Default>(
    world: &mut World,
    body: Entity,
    change: impl Fn(C) -> C,
) {
    let registry = &world.resource::<PhysicsWorld>().registry;
    let id = registry.body(body);
    let colliders = registry
        .colliders
        .iter()
        .filter(|(_, record)| Some(record.data.body) == id);
    let overriding = colliders.filter_map(|(_, it)| Some((it.entity, *world.get(it.entity)?)));
    let own = (body, world.get(body).copied().unwrap_or_default());
    let changed = overriding.chain([own]).map(|(it, old)| (it, change(old)));
    world.insert_batch(Vec::from_iter(changed));
}
