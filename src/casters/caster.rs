//! What [`RayCaster`](super::RayCaster) and [`ShapeCaster`](super::ShapeCaster) have in common.

use std::ops::DerefMut;

use bevy::ecs::component::Mutable;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::math::{Pose, Rot};
use crate::query::{SpatialQuery, SpatialQueryFilter};
use crate::validation::{self, Checked, Quantity};

const ORIGIN: Quantity = Quantity::signed(
    "a coordinate of the caster's origin",
    validation::MAX_DISTANCE,
);
const MAX_DISTANCE: Quantity = Quantity::new("the caster's maximum distance", 0.0, f32::INFINITY);

/// A component that casts something along a line.
pub trait Caster: Component<Mutability = Mutable> {
    type Hit: PartialEq;
    type Hits: Component<Mutability = Mutable> + DerefMut<Target = Vec<Self::Hit>>;

    fn settings(&self) -> Settings<'_>;

    /// The pose of what is cast, in the entity's frame, once the fields that are not in [`Settings`] have been checked.
    fn local_start(&self) -> Checked<Pose>;

    /// Where the last cast started, and which way it went.
    fn aim(&self) -> Aim;

    fn set_aim(&mut self, aim: Aim);

    /// The hits along an aim, nearest first.
    fn cast(&self, space: &SpatialQuery, aim: Aim, filter: &SpatialQueryFilter) -> Vec<Self::Hit>;

    fn points_of(hit: &mut Self::Hit) -> impl IntoIterator<Item = &mut Vec3>;

    /// Checks every field, and returns the aim from an entity with this rotation, relative to its position.
    fn aim_from(&self, rotation: Rot) -> Checked<Aim> {
        let (settings, local) = (self.settings(), self.local_start()?);
        MAX_DISTANCE.check(settings.max_distance)?;
        ORIGIN.check_each(local.position)?;
        let direction = validation::axis("the caster's direction", *settings.direction)?;
        let start = Pose::turned(rotation) * local;
        Ok(Aim {
            origin: start.position,
            rotation: start.rotation.into(),
            direction: Dir3::new_unchecked((rotation * direction).normalize()),
        })
    }
}

/// The fields that every caster has.
pub struct Settings<'a> {
    pub enabled: bool,
    pub direction: Dir3,
    pub max_distance: f32,
    pub max_hits: u32,
    pub ignore_self: bool,
    pub filter: &'a SpatialQueryFilter,
}

/// The start and direction of a cast, in world axes.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct Aim {
    pub origin: Vec3,
    pub rotation: Quat,
    pub direction: Dir3,
}

impl Aim {
    /// Before the first cast.
    pub const UNSET: Self = Self {
        origin: Vec3::ZERO,
        rotation: Quat::IDENTITY,
        direction: Dir3::X,
    };
}

/// Exists once a world has had a caster. Until then, nothing looks for them.
#[derive(Resource, Default)]
pub struct CastersInUse;

pub fn note_use(mut world: DeferredWorld, _: HookContext) {
    if !world.contains_resource::<CastersInUse>() {
        world.commands().init_resource::<CastersInUse>();
    }
}

/// Nothing would update the hits of a caster that has been removed.
pub fn clear_hits<C: Caster>(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut hits) = world.get_mut::<C::Hits>(context.entity) {
        hits.clear();
    }
}

/// The builders and accessors of both casters.
macro_rules! shared_methods {
    () => {
        /// Replaces [`origin`](Self::origin).
        pub fn with_origin(self, origin: Vec3) -> Self {
            Self { origin, ..self }
        }

        /// Replaces [`direction`](Self::direction).
        pub fn with_direction(self, direction: Dir3) -> Self {
            Self { direction, ..self }
        }

        /// Replaces [`max_distance`](Self::max_distance).
        pub fn with_max_distance(mut self, max_distance: f32) -> Self {
            self.max_distance = max_distance;
            self
        }

        /// Replaces [`max_hits`](Self::max_hits).
        pub fn with_max_hits(self, max_hits: u32) -> Self {
            Self { max_hits, ..self }
        }

        /// Replaces [`ignore_self`](Self::ignore_self).
        pub fn with_ignore_self(mut self, ignore: bool) -> Self {
            self.ignore_self = ignore;
            self
        }

        /// Replaces [`query_filter`](Self::query_filter).
        pub fn with_query_filter(mut self, query_filter: SpatialQueryFilter) -> Self {
            self.query_filter = query_filter;
            self
        }

        /// Casts again from the next step on.
        pub fn enable(&mut self) {
            self.enabled = true;
        }

        /// Stops casting. The next step clears the hits.
        pub fn disable(&mut self) {
            self.enabled = false;
        }

        /// Where the last cast started, relative to its world's origin.
        pub fn global_origin(&self) -> Vec3 {
            self.aim.origin
        }

        /// Which way the last cast went, in world space.
        pub fn global_direction(&self) -> Dir3 {
            self.aim.direction
        }
    };
}

/// The parts of [`Caster`] that only pass fields on.
macro_rules! shared_fields {
    () => {
        fn settings(&self) -> Settings<'_> {
            Settings {
                enabled: self.enabled,
                direction: self.direction,
                max_distance: self.max_distance,
                max_hits: self.max_hits,
                ignore_self: self.ignore_self,
                filter: &self.query_filter,
            }
        }

        fn aim(&self) -> Aim {
            self.aim
        }

        fn set_aim(&mut self, aim: Aim) {
            self.aim = aim;
        }
    };
}

/// Declares the component that lists a caster's hits.
macro_rules! hit_list {
    ($(#[$doc:meta])* $Hits:ident($Hit:ident)) => {
        $(#[$doc])*
        #[derive(Component, Reflect, Clone, Debug, Default, PartialEq, Deref, DerefMut, Serialize, Deserialize)]
        #[reflect(Component, Clone, Debug, Default, PartialEq)]
        #[type_path = "bevy_impetus"]
        pub struct $Hits(#[entities] pub Vec<$Hit>);

        impl $Hits {
            /// Copies of the hits, nearest first, even if you have reordered the list. Otherwise `iter` has that order.
            pub fn iter_sorted(&self) -> std::vec::IntoIter<$Hit> {
                let mut hits = self.0.clone();
                hits.sort_by(|a, b| a.distance.total_cmp(&b.distance));
                hits.into_iter()
            }
        }

        impl IntoIterator for $Hits {
            type Item = $Hit;
            type IntoIter = std::vec::IntoIter<$Hit>;

            fn into_iter(self) -> Self::IntoIter {
                self.0.into_iter()
            }
        }

        impl<'a> IntoIterator for &'a $Hits {
            type Item = &'a $Hit;
            type IntoIter = std::slice::Iter<'a, $Hit>;

            fn into_iter(self) -> Self::IntoIter {
                self.0.iter()
            }
        }

        impl<'a> IntoIterator for &'a mut $Hits {
            type Item = &'a mut $Hit;
            type IntoIter = std::slice::IterMut<'a, $Hit>;

            fn into_iter(self) -> Self::IntoIter {
                self.0.iter_mut()
            }
        }

        impl MapEntities for $Hit {
            fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
                self.entity = mapper.get_mapped(self.entity);
                self.body = mapper.get_mapped(self.body);
            }
        }
    };
}

pub(super) use {hit_list, shared_fields, shared_methods};
