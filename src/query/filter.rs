//! Which colliders a spatial query can find.

use bevy::ecs::entity::{EntityHashSet, MapEntities};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::components::{CollisionLayers, LayerMask, RigidBody};
use crate::simulation::query::Owner;
use crate::simulation::{BodyKind, Filter};

/// Which colliders a [`SpatialQuery`](crate::SpatialQuery) can find. By default, all.
#[derive(Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct SpatialQueryFilter {
    /// A collider must be a member of one of these layers.
    pub mask: LayerMask,
    /// Colliders to ignore. A body here excludes all its colliders.
    pub excluded_entities: EntityHashSet,
    /// Whether sensors can be found.
    pub sensors: bool,
    /// If set, a collider's layers must interact with these.
    #[reflect(ignore, clone)]
    met: Option<Filter>,
    #[reflect(ignore, clone)]
    kind: Option<BodyKind>,
}

impl Default for SpatialQueryFilter {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl MapEntities for SpatialQueryFilter {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        let excluded = self.excluded_entities.iter();
        self.excluded_entities = excluded.map(|&it| mapper.get_mapped(it)).collect();
    }
}

impl SpatialQueryFilter {
    /// Lets every collider through.
    pub const DEFAULT: Self = Self {
        mask: LayerMask::ALL,
        excluded_entities: EntityHashSet::new(),
        sensors: true,
        met: None,
        kind: None,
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
        self.mask = mask.into();
        self
    }

    /// Replaces the excluded entities.
    pub fn with_excluded_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.excluded_entities = entities.into_iter().collect();
        self
    }

    /// Ignores sensors, as a bullet or a footstep should.
    pub fn without_sensors(mut self) -> Self {
        self.sensors = false;
        self
    }

    pub(super) fn colliding_with(mut self, collider: Filter) -> Self {
        self.met = Some(collider);
        self.without_sensors()
    }

    /// Also filters by the collider layers and the excluded entities of `other`.
    pub(super) fn and_colliding_with(mut self, other: &Self) -> Self {
        self.met = other.met;
        self.excluded_entities.extend(&other.excluded_entities);
        self
    }

    /// Finds only the colliders of bodies of this kind.
    pub fn with_body_kind(mut self, kind: RigidBody) -> Self {
        self.kind = Some(kind.into());
        self
    }

    /// Whether the mask and the excluded entities let a collider with these layers through.
    pub fn test(&self, entity: Entity, layers: CollisionLayers) -> bool {
        self.allows_layers(layers.memberships.0) && !self.excluded_entities.contains(&entity)
    }

    /// `LayerMask::ALL` also finds colliders that are in no layer.
    fn allows_layers(&self, memberships: u32) -> bool {
        self.mask == LayerMask::ALL || self.mask.0 & memberships != 0
    }

    pub(super) fn allows_kind(&self, Owner { filter, kind, .. }: Owner) -> bool {
        self.allows_layers(filter.memberships)
            && (self.sensors || !filter.is_sensor)
            && self.met.is_none_or(|met| met.meets(&filter))
            && self.kind.is_none_or(|wanted| wanted == kind)
    }

    pub(super) fn allows_entities(&self, collider: Entity, body: Entity) -> bool {
        !self.excluded_entities.contains(&collider) && !self.excluded_entities.contains(&body)
    }
}
