//! Crouching and standing up: a character takes on a new size with its feet where they are, once it has room.

use bevy::prelude::*;

use super::components::capsule;
use super::context::{CharacterBody, CharacterContext};
use super::{CharacterController, CharacterState};
use crate::slide::Peers;
use crate::{Collider, ColliderShape, GlobalPose, Mass, RigidBody, SpatialQuery, Viewpoint};

/// A surface that overhangs by more than the angle with this sine is a ceiling, not a wall.
const LEANING: f32 = 0.2;

/// Resizes the characters, and gives a `Mass` to those that have none.
pub fn resize_characters(
    space: SpatialQuery,
    mut characters: Query<(
        Entity,
        &CharacterController,
        &mut CharacterState,
        &Transform,
        &Collider,
        Has<Mass>,
    )>,
    mut commands: Commands,
) {
    for (entity, controller, mut state, transform, collider, has_mass) in &mut characters {
        let space = space.in_world_of(entity);
        if !space.view().physics().is_stepping() {
            continue;
        }
        if !has_mass {
            let mass = controller.usual_mass();
            commands.queue(move |world: &mut World| {
                let scale = GlobalPose::of(world, entity).scale.element_product().abs();
                if let Ok(mut entity) = world.get_entity_mut(entity)
                    && scale.is_normal()
                {
                    entity.insert(Mass(mass * scale));
                }
            });
        }
        let (wanted, mut size) = (controller.size(), state.size.unwrap_or(controller.size()));
        // A new scale is a new size to grow into. Until there is room, the capsule's size cancels the change of scale.
        let scale = (
            transform.scale.xz().abs().max_element(),
            transform.scale.y.abs(),
        );
        if state.scale != Some(scale)
            && (scale.0 * scale.1).is_normal()
            && let Some(old) = state.scale.replace(scale)
        {
            let radius = size.0 * old.0 / scale.0;
            size = (radius, (size.1 * old.1 / scale.1).max(2.0 * radius));
            state.size = Some(size);
        }
        if size != wanted && controller.check().is_ok() {
            let character = CharacterBody::of(&space, entity, controller, &state, transform.scale);
            if character
                .as_ref()
                .is_none_or(|it| has_room(it, size, wanted))
            {
                // A character that has not been simulated yet is not standing on anything.
                state.rise += character.map_or(0.0, |it| {
                    0.5 * it.controller.height * (wanted.1 / size.1 - 1.0)
                });
                size = wanted;
            }
        }
        state
            .reborrow()
            .map_unchanged(|it| &mut it.size)
            .set_if_neq(Some(size));
        // History may have rewound the size, but it does not rewind the collider.
        let (radius, length) = (size.0, size.1 - 2.0 * size.0);
        if matches!(collider.shape(), shape @ ColliderShape::Capsule { .. } if *shape != ColliderShape::Capsule { radius, length })
        {
            commands.entity(entity).try_insert(capsule(size));
        }
    }
}

/// Whether the character has room to change size. The sizes are the controller's, without scale.
fn has_room(character: &CharacterBody, old: (f32, f32), new: (f32, f32)) -> bool {
    let peers = Peers::default();
    let mut present = CharacterContext::new(character, &peers);
    let CharacterController { radius, height, .. } = character.controller;
    let (widening, growth) = (
        radius * (new.0 / old.0 - 1.0),
        height * (new.1 / old.1 - 1.0),
    );
    let (position, up) = (character.body_state.pose.position, present.up);
    present.mover.velocity = up * growth;
    let physics = character.space.bodies();
    let strength = character.controller.push_force / character.body_state.gravity.length();
    let is_firm = |collider| {
        let body = physics.owner_of(collider).and_then(|it| physics.get(it));
        body.is_none_or(|it| it.kind != RigidBody::Dynamic || physics.outweighs(&it, strength))
    };
    // How far it may have to step aside.
    let leeway = match present.sweep_among(position, up * growth.max(0.0), &present.filter, is_firm)
    {
        None if widening <= 0.0 => return true,
        None => 2.0 * widening,
        Some((_, hit)) if hit.normal.dot(up) > -LEANING && !present.is_dynamic(hit.body) => {
            2.0 * widening.max(0.0) + LEANING * growth
        }
        Some(_) => return false,
    };

    let mut grown = character.clone();
    (grown.controller.radius, grown.controller.height) = (radius + widening, height + growth);
    grown.shape = capsule((
        radius + widening,
        (height + growth).max(2.0 * (radius + widening)),
    ));
    let center = position + up * (0.5 * growth);
    let free = CharacterContext::new(&grown, &peers).escape(center);
    free.is_some_and(|free| free.distance(center) <= leeway + 2.0 * grown.skin())
}
