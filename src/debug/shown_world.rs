//! Which world the debugger shows, and where that world is drawn.

use bevy::ecs::system::{RegisteredSystemError, SystemParam};
use bevy::math::Affine3A;
use bevy::prelude::*;

use super::selection::DebugSelection;
use crate::{PhysicsWorlds, WorldId, with_world};

/// The world that the debugger shows and acts on. It follows the selected body into another world, and goes back to
/// the main world if the chosen one is despawned.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DebugWorld(pub WorldId);

/// The debugger has turned to another world, where the simulation's ids mean other things.
#[derive(Event)]
pub struct WorldSwitched;

/// Makes a system work on the world that is shown, through the resources of the main world.
pub fn in_shown_world<M: 'static>(
    system: impl IntoSystem<(), (), M> + Copy + Send + Sync + 'static,
) -> impl FnMut(&mut World) -> Result {
    move |world| {
        world.run_system_cached(follow_choice)?;
        let DebugWorld(id) = *world.resource();
        match with_world(world, id, |world| world.run_system_cached(system)) {
            None | Some(Ok(()) | Err(RegisteredSystemError::Skipped(_))) => Ok(()),
            Some(Err(error)) => Err(error.into()),
        }
    }
}

/// Keeps the selection and the chosen world in agreement. Whichever of them was changed wins.
fn follow_choice(
    worlds: PhysicsWorlds,
    (mut chosen, mut selection): (ResMut<DebugWorld>, ResMut<DebugSelection>),
    mut shown: Local<WorldId>,
    mut commands: Commands,
) {
    let body = selection.body;
    let holds = |id| {
        worlds
            .get(id)
            .zip(body)
            .is_some_and(|(it, body)| it.has_body(body))
    };
    if worlds.get(chosen.0).is_none() {
        chosen.0 = WorldId::Main;
    } else if chosen.0 == *shown
        && let Some(home) = body.map(|it| worlds.id_of(it))
        && home != *shown
        && holds(home)
    {
        chosen.0 = home;
    }
    if std::mem::replace(&mut *shown, chosen.0) != chosen.0 {
        *selection = DebugSelection {
            body: body.filter(|_| holds(chosen.0)),
            ..default()
        };
        commands.trigger(WorldSwitched);
    }
}

/// Where worlds are drawn.
#[derive(SystemParam)]
pub struct WorldPlaces<'w, 's> {
    transforms: Query<'w, 's, &'static GlobalTransform>,
}

impl WorldPlaces<'_, '_> {
    /// Takes a point that is relative to a world's origin to where it is drawn.
    pub fn of(&self, id: WorldId) -> Affine3A {
        match id {
            WorldId::Main => None,
            WorldId::Separate(entity) => self.transforms.get(entity).ok(),
        }
        .map_or(Affine3A::IDENTITY, GlobalTransform::affine)
    }
}
