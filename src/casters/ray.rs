//! [`RayCaster`] and its hits.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::caster::{
    Aim, Caster, Settings, clear_hits, hit_list, note_use, shared_fields, shared_methods,
};
use crate::math::{Pose, Rot};
use crate::query::{RayHitData, SpatialQuery, SpatialQueryFilter};
use crate::validation::Checked;

/// Casts a ray from its entity after each step, and puts the results in [`RayHits`].
///
/// The ray moves and turns with the entity, but is not scaled. On a body or its descendant, it follows the body's
/// exact pose, not the interpolated one.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn spawn_drone(mut commands: Commands) {
///     let altimeter = RayCaster::new(Vec3::ZERO, Dir3::NEG_Y).with_max_hits(1);
///     commands.spawn((RigidBody::Dynamic, Collider::sphere(0.2), altimeter));
/// }
///
/// fn print_height(hits: Single<&RayHits>) {
///     if let Some(ground) = hits.first() {
///         println!("{} m above {}", ground.distance, ground.body);
///     }
/// }
/// # App::new().add_systems(Startup, spawn_drone).add_systems(Update, print_height);
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_add = note_use, on_remove = clear_hits::<Self>)]
#[require(RayHits)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct RayCaster {
    /// While this is false, there are no hits.
    pub enabled: bool,
    /// Where the ray starts, in metres along the entity's axes.
    pub origin: Vec3,
    /// Which way it goes, in the entity's axes.
    pub direction: Dir3,
    /// Only this many colliders are listed, and they are the nearest. By default there is no limit. One is cheapest.
    pub max_hits: u32,
    /// How far the ray reaches. By default there is no limit.
    pub max_distance: f32,
    /// Whether a ray that starts inside a collider hits it at distance zero, as by default, or where it leaves.
    pub solid: bool,
    /// Ignores the entity's collider, and every collider of the body that the entity is or belongs to. On by default.
    pub ignore_self: bool,
    /// Which colliders it can hit.
    #[entities]
    pub query_filter: SpatialQueryFilter,
    aim: Aim,
}

impl RayCaster {
    /// A ray from `origin` along `direction`, both in the entity's frame.
    pub fn new(origin: Vec3, direction: Dir3) -> Self {
        Self {
            enabled: true,
            origin,
            direction,
            max_hits: u32::MAX,
            max_distance: f32::MAX,
            solid: true,
            ignore_self: true,
            query_filter: SpatialQueryFilter::DEFAULT,
            aim: Aim::UNSET,
        }
    }

    /// The same as [`new`](Self::new), from Bevy's ray.
    pub fn from_ray(ray: Ray3d) -> Self {
        Self::new(ray.origin, ray.direction)
    }

    /// Replaces [`solid`](Self::solid).
    pub fn with_solidness(self, solid: bool) -> Self {
        Self { solid, ..self }
    }

    shared_methods!();

    /// The point at this distance along the ray, in the entity's frame.
    pub fn get_point(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The point at this distance along the last cast, in world space.
    pub fn get_global_point(&self, distance: f32) -> Vec3 {
        self.aim.origin + self.aim.direction * distance
    }
}

impl Default for RayCaster {
    /// A ray along the entity's X axis.
    fn default() -> Self {
        Self::new(Vec3::ZERO, Dir3::X)
    }
}

impl From<Ray3d> for RayCaster {
    fn from(ray: Ray3d) -> Self {
        Self::from_ray(ray)
    }
}

impl Caster for RayCaster {
    type Hit = RayHitData;
    type Hits = RayHits;

    shared_fields!();

    fn local_start(&self) -> Checked<Pose> {
        Ok(Pose::new(self.origin, Rot::IDENTITY))
    }

    fn points_of(hit: &mut Self::Hit) -> impl IntoIterator<Item = &mut Vec3> {
        [&mut hit.point]
    }

    fn cast(&self, space: &SpatialQuery, aim: Aim, filter: &SpatialQueryFilter) -> Vec<RayHitData> {
        let (origin, direction, reach) = (aim.origin, aim.direction, self.max_distance);
        match self.max_hits {
            1 => Vec::from_iter(space.cast_ray(origin, direction, reach, self.solid, filter)),
            most => space.ray_hits(origin, direction, reach, most, self.solid, filter),
        }
    }
}

hit_list! {
    /// Where the entity's [`RayCaster`] first hit each collider in its last cast, nearest first. It counts as changed
    /// only when the hits differ.
    RayHits(RayHitData)
}
