//! Colliders as the simulation has them: scaled, and in their places.

use bevy::prelude::*;

use crate::components::Collider;
use crate::math::{Pose, WorldPose};
use crate::simulation::{ColliderId, Filter};
use crate::world::PhysicsWorld;

/// A copy of a collider's shape, pose and motion, in world axes. It comes from [`PhysicsWorld::placed_colliders`].
#[derive(Clone, Debug)]
pub struct PlacedCollider {
    /// The entity of its body.
    pub body: Entity,
    /// Its shape, at its size in the world.
    pub shape: Collider,
    /// Its pose, relative to the world's origin.
    pub pose: Pose,
    /// The same, exactly.
    pub exact_pose: WorldPose,
    /// The same, but measured from its body's centre of mass.
    pub pose_from_center: Pose,
    /// The velocity of its origin, in metres per second.
    pub linear_velocity: Vec3,
    /// In radians per second.
    pub angular_velocity: Vec3,
    id: ColliderId,
    filter: Filter,
}

impl PlacedCollider {
    /// Its index in the simulation. Process colliders in this order, so results do not depend on Bevy's query order.
    pub fn index(&self) -> usize {
        self.id.into()
    }

    /// Whether it only detects overlaps.
    pub fn is_sensor(&self) -> bool {
        self.filter.is_sensor
    }

    /// The layers that it is in, and those that it collides with, as bits. `None` if it is disabled.
    pub fn layers(&self) -> Option<[u32; 2]> {
        (!self.filter.is_disabled).then_some([self.filter.memberships, self.filter.mask])
    }

    /// Whether both are enabled, and their layers interact.
    pub fn meets(&self, other: &Self) -> bool {
        self.filter.meets(&other.filter)
    }
}

impl PhysicsWorld {
    /// The collider on an entity, in the state that is shown.
    pub fn placed_collider(&self, entity: Entity) -> Option<PlacedCollider> {
        self.place(self.collider_id(entity)?)
    }

    /// All the colliders of a body, in the state that is shown, in the order of their indices.
    pub fn placed_colliders(&self, body: Entity) -> Vec<PlacedCollider> {
        let ids = self.body_id(body).into_iter();
        let ids = ids.flat_map(|id| self.shown().state.collider_ids_of(id));
        let mut colliders = Vec::from_iter(ids.filter_map(|id| self.place(id)));
        colliders.sort_unstable_by_key(PlacedCollider::index);
        colliders
    }

    /// The gravity of the state that is shown.
    pub fn gravity(&self) -> Vec3 {
        self.shown().state.settings().gravity
    }

    /// The length of a step in the state that is shown, in seconds.
    pub fn time_step(&self) -> f32 {
        self.shown().state.settings().time_step
    }

    fn place(&self, id: ColliderId) -> Option<PlacedCollider> {
        let state = &self.shown().state;
        let def = state.collider(id)?;
        let body = state.body(def.body);
        let from_center = Pose::new(Vec3::ZERO, body.frame.rotation) * (body.origin * def.pose);
        let exact_pose = body.pose() * def.pose;
        Some(PlacedCollider {
            body: self.body_entity(def.body)?,
            shape: Collider::of_solid(def.solid.clone()),
            pose: exact_pose.relative_to(self.origin()),
            exact_pose,
            pose_from_center: from_center,
            linear_velocity: body.linear_velocity
                + body.angular_velocity.cross(from_center.position),
            angular_velocity: body.angular_velocity,
            id,
            filter: def.filter,
        })
    }
}
