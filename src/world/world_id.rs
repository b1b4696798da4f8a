//! The name of a physics world, and the index of which entity is in which.

use std::sync::Arc;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

/// One of an app's physics worlds.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[reflect(Clone, Debug, Default, PartialEq, Hash)]
#[type_path = "bevy_impetus"]
pub enum WorldId {
    /// The world that every app has. Its settings and its state are resources.
    #[default]
    Main,
    /// The world of this [`SeparateWorld`](crate::SeparateWorld) entity.
    Separate(Entity),
}

impl From<Entity> for WorldId {
    fn from(entity: Entity) -> Self {
        Self::Separate(entity)
    }
}

impl WorldId {
    /// The entity of a separate world.
    pub fn entity(self) -> Option<Entity> {
        match self {
            Self::Main => None,
            Self::Separate(entity) => Some(entity),
        }
    }
}

#[derive(Resource)]
pub struct WorldIndex {
    /// The world whose values are in the resources.
    pub(super) current: WorldId,
    /// The separate worlds, oldest first. It is shared, so that a loop over them can change the app.
    pub(super) worlds: Arc<Vec<Entity>>,
    /// The world that each entity with physics, and each ancestor of one, was last sent to. Most of the main world's
    /// are left out.
    pub homes: EntityHashMap<WorldId>,
}

impl WorldIndex {
    /// Whether everything is in the main world.
    #[inline]
    pub fn is_single(&self) -> bool {
        self.worlds.is_empty() && self.homes.is_empty()
    }

    #[inline]
    pub fn home(&self, entity: Entity) -> WorldId {
        self.homes.get(&entity).copied().unwrap_or_default()
    }

    /// The main world comes first.
    pub fn ids(&self) -> impl Iterator<Item = WorldId> + use<> {
        let worlds = self.worlds.clone();
        let separate = (0..worlds.len()).map(move |place| worlds[place].into());
        std::iter::once(WorldId::Main).chain(separate)
    }
}
