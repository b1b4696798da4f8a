//! Lets a game pay nothing for a component that it does not use.

use bevy::prelude::*;

/// Whether any entity has ever had the component.
pub fn is_in_use<C: Component>(world: &World) -> bool {
    let id = world.component_id::<C>();
    id.is_some_and(|id| world.archetypes().component_index().contains_key(&id))
}
