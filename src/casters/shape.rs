//! [`ShapeCaster`] and its hits.

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::caster::{
    Aim, Caster, Settings, clear_hits, hit_list, note_use, shared_fields, shared_methods,
};
use crate::components::Collider;
use crate::error::PhysicsProblem;
use crate::math::Pose;
use crate::query::{ShapeCastConfig, ShapeHitData, SpatialQuery, SpatialQueryFilter};
use crate::validation::{self, Checked, Quantity};

const TARGET_DISTANCE: Quantity = Quantity::new(
    "the caster's target distance",
    0.0,
    validation::MAX_DISTANCE,
);
/// The default shape stands for a point, but a collider must have a volume. In metres.
const POINT_RADIUS: f32 = 1e-3;

/// Casts a shape from its entity after each step, and puts the results in [`ShapeHits`].
///
/// The shape and its path move and turn with the entity, but are not scaled. On a body or its descendant, they follow
/// the body's exact pose, not the interpolated one.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn spawn_player(mut commands: Commands) {
///     let feet = ShapeCaster::new(Collider::sphere(0.25), Vec3::NEG_Y * 0.6, Quat::IDENTITY, Dir3::NEG_Y);
///     commands.spawn((RigidBody::Dynamic, Collider::capsule(0.3, 1.2), feet.with_max_distance(0.1)));
/// }
///
/// fn is_grounded(hits: Single<&ShapeHits>) -> bool {
///     hits.iter().any(|hit| hit.normal1.y > 0.7)
/// }
/// # App::new().add_systems(Startup, spawn_player.run_if(is_grounded));
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_add = note_use, on_remove = clear_hits::<Self>)]
#[require(ShapeHits)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct ShapeCaster {
    /// While this is false, there are no hits.
    pub enabled: bool,
    /// What is cast.
    pub shape: Collider,
    /// Where the shape starts, in metres along the entity's axes.
    pub origin: Vec3,
    /// The shape's rotation, relative to the entity.
    pub shape_rotation: Quat,
    /// Which way the shape goes, in the entity's axes.
    pub direction: Dir3,
    /// Only this many colliders are listed, and they are the nearest. The default is one, which is cheapest.
    pub max_hits: u32,
    /// How far the shape travels. By default there is no limit.
    pub max_distance: f32,
    /// The shape hits a collider when it comes this close. The default is zero.
    pub target_distance: f32,
    /// A hit at distance zero always has its points and normals, so this changes nothing.
    pub compute_contact_on_penetration: bool,
    /// Lets the shape move out of, or along, a collider that it touches at the start. Off by default.
    pub ignore_origin_penetration: bool,
    /// Ignores the entity's collider, and every collider of the body that the entity is or belongs to. On by default.
    pub ignore_self: bool,
    /// Which colliders it can hit.
    #[entities]
    pub query_filter: SpatialQueryFilter,
    aim: Aim,
}

impl ShapeCaster {
    /// A shape that starts at `origin` and goes along `direction`. All are in the entity's frame.
    pub fn new(
        shape: impl Into<Collider>,
        origin: Vec3,
        shape_rotation: Quat,
        direction: Dir3,
    ) -> Self {
        Self {
            enabled: true,
            shape: shape.into(),
            origin,
            shape_rotation,
            direction,
            max_hits: 1,
            max_distance: f32::MAX,
            target_distance: 0.0,
            compute_contact_on_penetration: true,
            ignore_origin_penetration: false,
            ignore_self: true,
            query_filter: SpatialQueryFilter::DEFAULT,
            aim: Aim::UNSET,
        }
    }

    /// Replaces [`target_distance`](Self::target_distance).
    pub fn with_target_distance(mut self, target_distance: f32) -> Self {
        self.target_distance = target_distance;
        self
    }

    /// Replaces [`compute_contact_on_penetration`](Self::compute_contact_on_penetration).
    pub fn with_compute_contact_on_penetration(mut self, compute_contact: bool) -> Self {
        self.compute_contact_on_penetration = compute_contact;
        self
    }

    /// Replaces [`ignore_origin_penetration`](Self::ignore_origin_penetration).
    pub fn with_ignore_origin_penetration(mut self, ignore: bool) -> Self {
        self.ignore_origin_penetration = ignore;
        self
    }

    shared_methods!();

    /// The shape's rotation in the last cast, in world space.
    pub fn global_shape_rotation(&self) -> Quat {
        self.aim.rotation
    }
}

impl Default for ShapeCaster {
    /// A ball with a radius of a millimetre, along the entity's X axis.
    fn default() -> Self {
        let point = Collider::sphere(POINT_RADIUS);
        Self::new(point, Vec3::ZERO, Quat::IDENTITY, Dir3::X)
    }
}

impl Caster for ShapeCaster {
    type Hit = ShapeHitData;
    type Hits = ShapeHits;

    shared_fields!();

    fn local_start(&self) -> Checked<Pose> {
        if let Some(error) = self.shape.error() {
            return Err(PhysicsProblem::Shape(error.clone()));
        }
        TARGET_DISTANCE.check(self.target_distance)?;
        let rotation = validation::rotation("the caster's shape rotation", self.shape_rotation)?;
        Ok(Pose::new(self.origin, rotation))
    }

    fn points_of(hit: &mut Self::Hit) -> impl IntoIterator<Item = &mut Vec3> {
        [&mut hit.point1, &mut hit.point2]
    }

    fn cast(
        &self,
        space: &SpatialQuery,
        aim: Aim,
        filter: &SpatialQueryFilter,
    ) -> Vec<ShapeHitData> {
        let mut config = ShapeCastConfig::from_max_distance(self.max_distance)
            .with_target_distance(self.target_distance);
        config.ignore_origin_penetration = self.ignore_origin_penetration;
        let (shape, from, turn, along) = (&self.shape, aim.origin, aim.rotation, aim.direction);
        match self.max_hits {
            1 => Vec::from_iter(space.cast_shape(shape, from, turn, along, &config, filter)),
            most => space.shape_hits(shape, from, turn, along, most, &config, filter),
        }
    }
}

hit_list! {
    /// Where the entity's [`ShapeCaster`] first touched each collider in its last cast, nearest first. It counts as
    /// changed only when the hits differ.
    ShapeHits(ShapeHitData)
}
