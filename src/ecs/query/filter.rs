use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;

use crate::ecs::LayerMask;
use crate::simulation::query::Owner;

/// Which colliders a [`SpatialQuery`](crate::SpatialQuery) can find. By default, all.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SpatialQueryFilter {
    /// A collider must be a member of one of these layers.
    pub mask: u32,
    /// Colliders to pass over, and bodies to pass over with all their colliders.
    pub excluded_entities: EntityHashSet,
    /// Whether sensors can be found.
    pub sensors: bool,
}

impl Default for SpatialQueryFilter {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl SpatialQueryFilter {
    /// Lets every collider through.
    pub const DEFAULT: Self = Self {
        mask: u32::MAX,
        excluded_entities: EntityHashSet::new(),
        sensors: true,
    };

    /// Finds only the members of these layers.
    pub fn from_mask(mask: impl Into<LayerMask>) -> Self {
        Self::DEFAULT.with_mask(mask)
    }

    /// Finds all but these colliders and bodies.
    pub fn from_excluded_entities(entities: impl IntoIterator<Item = Entity>) -> Self {
        Self::DEFAULT.with_excluded_entities(entities)
    }

    /// Replaces the mask.
    pub fn with_mask(mut self, mask: impl Into<LayerMask>) -> Self {
        self.mask = mask.into().0;
        self
    }

    /// Replaces the excluded entities.
    pub fn with_excluded_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.excluded_entities = entities.into_iter().collect();
        self
    }

    /// Passes over sensors, as a bullet or a footstep should.
    pub fn without_sensors(mut self) -> Self {
        self.sensors = false;
        self
    }

    pub(super) fn allows_kind(&self, owner: Owner) -> bool {
        self.mask & owner.memberships != 0 && (self.sensors || !owner.is_sensor)
    }

    pub(super) fn allows_entities(&self, collider: Entity, body: Entity) -> bool {
        !self.excluded_entities.contains(&collider) && !self.excluded_entities.contains(&body)
    }
}
