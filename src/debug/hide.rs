//! Hides the meshes of bodies in wireframe, and of bodies that do not exist yet in the frame that is shown.
//!
//! Only `InheritedVisibility` is modified, which Bevy computes. The game's `Visibility` keeps its value.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;

use super::{DebugDraw, DebugSelection, DebugWorld};
use crate::{PhysicsWorlds, RigidBody};

pub fn hide_meshes(
    (worlds, shown): (PhysicsWorlds, Res<DebugWorld>),
    (settings, selection): (Res<DebugDraw>, Res<DebugSelection>),
    children: Query<&Children>,
    bodies: Query<(), With<RigidBody>>,
    mut visibilities: Query<(&mut Visibility, &mut InheritedVisibility)>,
    mut hidden: Local<EntityHashSet>,
) {
    let mut pending = Vec::from_iter(worlds.iter().flat_map(|(_, it)| it.bodies_to_come()));
    if let Some(physics) = worlds.get(shown.0) {
        let wireframes = settings.wireframes(&selection, physics).into_iter();
        pending.extend(wireframes.filter_map(|id| physics.body_entity(id)));
    }
    let before = std::mem::take(&mut *hidden);
    while let Some(entity) = pending.pop() {
        if let Ok((_, mut inherited)) = visibilities.get_mut(entity) {
            inherited.set_if_neq(InheritedVisibility::HIDDEN);
            hidden.insert(entity);
        }
        let below = children.get(entity).into_iter().flatten();
        pending.extend(below.filter(|&&child| !bodies.contains(child)));
    }
    for &entity in before.difference(&hidden) {
        if let Ok((mut visibility, _)) = visibilities.get_mut(entity) {
            // This makes Bevy recompute `InheritedVisibility`.
            visibility.set_changed();
        }
    }
}
