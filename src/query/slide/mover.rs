//! Sweeps and overlaps of one moving shape, filtered by its layers and by contact hooks.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::config::MoveAndSlideConfig;
use crate::components::{Collider, RigidBody};
use crate::math::{Pose, Rot, WorldPose};
use crate::query::body_state::BodyState;
use crate::query::filter::SpatialQueryFilter;
use crate::query::hits::{RayHitData, ShapeContact};
use crate::query::shapes::ShapeCastConfig;
use crate::query::spatial_query::SpatialQuery;
use crate::query::surface::{ContactSurface, Toucher};
use crate::query::view::Viewpoint;

const SLACK_PER_SKIN: f32 = 0.05;
/// A dynamic body slower than this counts as only jittering, in skin widths per second.
const TREMBLING: f32 = 0.09;
/// A surface is a wall if the sine of its normal's angle from the horizontal is at most this.
pub const WALL_SINE: f32 = 0.02;

/// The other shapes that move and slide in the same step, keyed by body.
#[derive(Clone, Debug, Default)]
pub struct Peers {
    /// The displacement and skin width of each.
    pub by_body: EntityHashMap<Peer>,
    /// The largest of their skin widths.
    pub widest_skin: f32,
}

/// One of the [`Peers`].
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    /// How far it moves through the world in this step, as far as is known.
    pub shift: Vec3,
    /// The gap that it keeps, in metres.
    pub skin: f32,
}

/// A shape that is being moved, with the spatial queries needed to move it.
///
/// [`MoveAndSlide`](crate::MoveAndSlide) uses one for a single move. A controller that needs several sweeps per step,
/// for example to climb a stair, creates its own. Like [`SpatialQuery`], it finds nothing if an input is infinite or
/// NaN. Its points and velocities are those of that query's [`Viewpoint`].
pub struct Mover<'a, 'w, 's> {
    /// The spatial query that it uses.
    pub space: &'a SpatialQuery<'w, 's>,
    /// Which colliders it can hit.
    pub filter: SpatialQueryFilter,
    /// The up direction, or zero if the shape does not walk.
    pub up: Vec3,
    /// The gap that it keeps from everything, in metres.
    pub skin: f32,
    /// How far a sweep may let the shape sink into its skin. A surface that it slides along is a full skin width away,
    /// so sweeps pass over that surface's seams.
    pub slack: f32,
    /// The other shapes that move in this step.
    pub peers: &'a Peers,
    /// The velocity that is reported to contact hooks.
    pub velocity: Vec3,
    /// The colliders that it touched in the last step. Contact hooks see this as `was_kept`.
    pub touched: Vec<Entity>,
    shape: Collider,
    rotation: Quat,
    collider: Option<Entity>,
    /// The cosine of the steepest slope.
    least_rise: f32,
}

impl<'a, 'w, 's> Mover<'a, 'w, 's> {
    /// Creates a mover for a shape that is about to move near `position`.
    pub fn new(
        space: &'a SpatialQuery<'w, 's>,
        shape: Collider,
        position: Vec3,
        rotation: Quat,
        config: &MoveAndSlideConfig,
        filter: SpatialQueryFilter,
        peers: &'a Peers,
    ) -> Self {
        let rounding = f32::EPSILON * position.abs().max_element();
        let slack = (config.skin_width * SLACK_PER_SKIN)
            .max(3.0 * rounding)
            .max(1e-6);
        let mut filter = filter.without_sensors();
        if let Some(entity) = config.collider {
            filter = filter.and_colliding_with(&space.obstacles_of(entity));
            filter.excluded_entities.insert(entity);
        }
        let (up, least_rise) = config.walking.map_or((Vec3::ZERO, 1.0), |(up, slope)| {
            (*up, libm::cosf(slope).max(WALL_SINE))
        });
        Self {
            space,
            filter,
            up,
            skin: config.skin_width.max(4.0 * slack),
            slack,
            peers,
            velocity: Vec3::ZERO,
            touched: Vec::new(),
            shape,
            rotation,
            collider: config.collider,
            least_rise,
        }
    }
}

impl Mover<'_, '_, '_> {
    /// A distance too small to be worth moving.
    pub fn tolerance(&self) -> f32 {
        0.02 * self.slack
    }

    /// The horizontal part of a vector: the part perpendicular to `up`.
    pub fn horizontal(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(self.up)
    }

    /// Whether a surface with this normal is gentle enough to stand on.
    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_rise - f32::EPSILON
    }

    /// Whether it is a wall, or a slope that is too steep.
    pub fn is_steep(&self, normal: Vec3) -> bool {
        !self.is_walkable(normal) && normal.dot(self.up) > -WALL_SINE
    }

    /// Whether an entity's body is dynamic.
    pub fn is_dynamic(&self, body: Entity) -> bool {
        let physics = self.space.physics();
        physics
            .registry
            .body(body)
            .is_some_and(|id| physics.live_body(id).is_dynamic())
    }

    /// The displacement of a point on a body in this step.
    pub fn shift_of(&self, body: Entity, point: Vec3) -> Vec3 {
        match self.peers.by_body.get(&body) {
            Some(peer) => peer.shift - self.frame_shift(),
            None => (self.moving_body(body)).map_or(Vec3::ZERO, |it| it.shift_at(point)),
        }
    }

    /// How far its [moving frame](Viewpoint::moving_at) goes in this step.
    pub fn frame_shift(&self) -> Vec3 {
        self.space.view().frame_velocity() * self.space.physics().time_step()
    }

    /// A body's state, or `None` for a dynamic body that only jitters. A character that followed such a body would
    /// keep it awake.
    pub fn moving_body(&self, body: Entity) -> Option<BodyState> {
        self.space.bodies().get(body).filter(|it| {
            let speed =
                it.linear_velocity.length() + it.angular_velocity.length() * it.bounding_radius;
            it.kind != RigidBody::Dynamic || speed > TREMBLING * self.skin
        })
    }

    /// What the shape rests against, deepest first.
    pub fn touches(&self, position: Vec3) -> Vec<ShapeContact> {
        self.near(position, self.skin + self.slack, &self.filter)
    }

    /// The exposed surfaces within `reach`, deepest first.
    pub fn near(
        &self,
        position: Vec3,
        reach: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<ShapeContact> {
        let mut exposed: Vec<ShapeContact> = Vec::new();
        for contact in
            self.space
                .shape_contacts(&self.shape, position, self.rotation, reach, filter)
        {
            if !exposed.iter().any(|nearer| self.hides(nearer, &contact))
                && self.surface_at(position, &contact).is_some()
            {
                exposed.push(contact);
            }
        }
        exposed
    }

    /// Whether `other` does not protrude from the nearer surface, like a seam or the buried edge of a flush neighbour.
    fn hides(&self, nearer: &ShapeContact, other: &ShapeContact) -> bool {
        nearer.distance > 0.0
            && nearer.normal.dot(other.point - nearer.point) < 0.5 * self.slack
            && self.shift_of(nearer.body, other.point) == self.shift_of(other.body, other.point)
    }

    /// Sweeps the shape along `motion`. Returns the distance to the first hit, and the contact there.
    pub fn sweep(
        &self,
        from: Vec3,
        motion: Vec3,
        filter: &SpatialQueryFilter,
    ) -> Option<(f32, ShapeContact)> {
        self.sweep_among(from, motion, filter, |_| true)
    }

    /// Like `sweep`, but only for colliders for which `counts` returns true.
    pub fn sweep_among(
        &self,
        from: Vec3,
        motion: Vec3,
        filter: &SpatialQueryFilter,
        counts: impl Fn(Entity) -> bool,
    ) -> Option<(f32, ShapeContact)> {
        let (direction, length) = Dir3::new_and_length(motion).ok()?;
        let config = ShapeCastConfig::from_max_distance(length)
            .with_target_distance(self.skin - self.slack)
            .ignoring_origin_penetration();
        let mut dropped = Vec::new();
        loop {
            let counts = |collider| counts(collider) && !dropped.contains(&collider);
            let hit = self.space.cast_shape_predicate(
                &self.shape,
                from,
                self.rotation,
                direction,
                &config,
                filter,
                &counts,
            )?;
            let contact = ShapeContact {
                entity: hit.entity,
                body: hit.body,
                sub_shape: hit.sub_shape,
                distance: (hit.point2 - hit.point1).dot(hit.normal1),
                point: hit.point1,
                normal: hit.normal1,
            };
            if self
                .surface_at(from + direction * hit.distance, &contact)
                .is_some()
            {
                return Some((hit.distance, contact));
            }
            dropped.push(hit.entity);
        }
    }

    /// The first surface along a ray that would block the shape if it were at `position`.
    pub fn ray(
        &self,
        position: Vec3,
        origin: Vec3,
        direction: Dir3,
        length: f32,
    ) -> Option<RayHitData> {
        let mut dropped = Vec::new();
        loop {
            let counts = |collider| !dropped.contains(&collider);
            let hit = self.space.cast_ray_predicate(
                origin,
                direction,
                length,
                true,
                &self.filter,
                &counts,
            )?;
            let RayHitData {
                entity,
                body,
                sub_shape,
                point,
                normal,
                ..
            } = hit;
            let depth = if hit.distance > 0.0 { 0.0 } else { length };
            if self
                .surface_at(
                    position,
                    &ShapeContact {
                        entity,
                        body,
                        sub_shape,
                        distance: -depth,
                        point,
                        normal,
                    },
                )
                .is_some()
            {
                return Some(hit);
            }
            dropped.push(entity);
        }
    }

    /// The surface properties of a contact with the shape at `position`. `None` if a hook drops the contact.
    pub fn surface_at(&self, position: Vec3, contact: &ShapeContact) -> Option<ContactSurface> {
        let physics = self.space.physics();
        let own = self.collider.and_then(|it| physics.collider_id(it));
        let Some((own, def)) = own.and_then(|id| Some((id, physics.shown().state.collider(id)?)))
        else {
            return Some(ContactSurface::default());
        };
        let (base, pose) = (
            self.space.base(),
            Pose::new(position, Rot::from(self.rotation)),
        );
        let toucher = Toucher {
            collider: Some(own),
            origin: WorldPose::at(base, pose * def.pose.inverse()),
            base,
            velocity: self.velocity + self.space.view().frame_velocity(),
            was_kept: self.touched.contains(&contact.entity),
        };
        toucher.surface(physics, contact, |other| {
            def.material.mixed_with(other, 0.0)
        })
    }
}
