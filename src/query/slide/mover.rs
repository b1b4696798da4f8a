//! Sweeps and overlaps of one moving shape, filtered by its layers and by contact hooks.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::config::MoveAndSlideConfig;
use crate::components::{Collider, RigidBody};
use crate::math::{Pose, Rot};
use crate::query::body_state::BodyState;
use crate::query::filter::SpatialQueryFilter;
use crate::query::hits::{RayHitData, ShapeContact};
use crate::query::shapes::ShapeCastConfig;
use crate::query::spatial_query::SpatialQuery;
use crate::simulation::{ColliderContact, MixedMaterial};

const SLACK_PER_SKIN: f32 = 0.05;
/// In skins per second.
const TREMBLING: f32 = 0.09;
/// A normal that is no further from level than this sine is that of a wall.
pub const WALL_SINE: f32 = 0.02;

/// The other shapes that are moved so in the same step, by their bodies.
#[derive(Clone, Debug, Default)]
pub struct Peers {
    /// Each one's shift and skin.
    pub by_body: EntityHashMap<Peer>,
    /// The greatest of their skins.
    pub widest_skin: f32,
}

/// One of the [`Peers`].
#[derive(Clone, Copy, Debug)]
pub struct Peer {
    /// How far it moves in this step, as far as is known.
    pub shift: Vec3,
    /// The gap that it keeps, in metres.
    pub skin: f32,
}

/// How a surface acts on a shape that touches it, with what hooks make of that.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactSurface {
    /// The two colliders' combined friction in sliding.
    pub friction: f32,
    /// How the surface runs while its body keeps still, as a conveyor's does.
    pub surface_velocity: Vec3,
}

impl ContactSurface {
    fn of(grip: MixedMaterial) -> Self {
        Self {
            friction: grip.friction,
            surface_velocity: grip.surface_velocity,
        }
    }
}

impl Default for ContactSurface {
    fn default() -> Self {
        Self::of(MixedMaterial::default())
    }
}

/// One shape that is being moved, and the questions that it asks of the world.
///
/// [`MoveAndSlide`](crate::MoveAndSlide) uses one for a single move. A controller that needs several
/// sweeps in a step, as to climb a stair, makes its own. Like [`SpatialQuery`], it finds nothing for a
/// number that is not finite.
pub struct Mover<'a, 'w, 's> {
    /// Where it asks.
    pub space: &'a SpatialQuery<'w, 's>,
    /// What it can meet.
    pub filter: SpatialQueryFilter,
    /// Zero for what does not walk.
    pub up: Vec3,
    /// The gap that it keeps from everything, in metres.
    pub skin: f32,
    /// Sweeps let the shape this far into its skin. So they pass over the seams of whatever it slides
    /// along, which is a whole skin away.
    pub slack: f32,
    /// The other shapes that move in this step.
    pub peers: &'a Peers,
    /// What hooks are told of its motion.
    pub velocity: Vec3,
    /// The colliders that it touched in the last step, which hooks are told.
    pub touched: Vec<Entity>,
    shape: Collider,
    rotation: Quat,
    collider: Option<Entity>,
    /// The cosine of the steepest slope.
    least_rise: f32,
}

impl<'a, 'w, 's> Mover<'a, 'w, 's> {
    /// For a shape that is about to move near `position`.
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
    /// A length that is not worth moving.
    pub fn tolerance(&self) -> f32 {
        0.02 * self.slack
    }

    /// The part of a vector that is across `up`.
    pub fn level(&self, vector: Vec3) -> Vec3 {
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

    /// How far a point of a body goes in this step.
    pub fn shift_of(&self, body: Entity, point: Vec3) -> Vec3 {
        let of_peer = self.peers.by_body.get(&body).map(|peer| peer.shift);
        of_peer
            .or_else(|| Some(self.moving(body)?.shift_at(point)))
            .unwrap_or_default()
    }

    /// `None` for a dynamic body that only trembles. A character that followed it would keep it awake.
    pub fn moving(&self, body: Entity) -> Option<BodyState> {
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
                && self.grip(position, &contact).is_some()
            {
                exposed.push(contact);
            }
        }
        exposed
    }

    /// A seam, or the buried edge of a flush neighbour, does not stand out of the nearer surface.
    fn hides(&self, nearer: &ShapeContact, other: &ShapeContact) -> bool {
        nearer.distance > 0.0
            && nearer.normal.dot(other.point - nearer.point) < 0.5 * self.slack
            && self.shift_of(nearer.body, other.point) == self.shift_of(other.body, other.point)
    }

    /// How far along `motion` the shape gets, and what it meets there.
    pub fn sweep(
        &self,
        from: Vec3,
        motion: Vec3,
        filter: &SpatialQueryFilter,
    ) -> Option<(f32, ShapeContact)> {
        self.sweep_among(from, motion, filter, |_| true)
    }

    /// The same among the colliders of which `counts` holds.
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
                distance: (hit.point2 - hit.point1).dot(hit.normal1),
                point: hit.point1,
                normal: hit.normal1,
            };
            if self
                .grip(from + direction * hit.distance, &contact)
                .is_some()
            {
                return Some((hit.distance, contact));
            }
            dropped.push(hit.entity);
        }
    }

    /// The first surface on a ray that the shape, were it at `position`, would not pass through.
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
                point,
                normal,
                ..
            } = hit;
            let depth = if hit.distance > 0.0 { 0.0 } else { length };
            if self
                .grip(
                    position,
                    &ShapeContact {
                        entity,
                        body,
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

    /// How a surface acts on the shape at `position`; `None` if a hook drops their contact.
    pub fn grip(&self, position: Vec3, contact: &ShapeContact) -> Option<ContactSurface> {
        let physics = self.space.physics();
        let state = &physics.shown().state;
        let def_of = |entity| {
            physics
                .collider_id(entity)
                .and_then(|id| Some((id, state.collider(id)?)))
        };
        let Some(((own_id, own), (other_id, other))) =
            self.collider.and_then(def_of).zip(def_of(contact.entity))
        else {
            return Some(ContactSurface::default());
        };
        let (mut grip, body) = (
            own.material.mixed_with(&other.material, 0.0),
            state.body(other.body),
        );
        let collider_contact = || ColliderContact {
            colliders: [own_id, other_id],
            origins: [
                Pose::new(position, Rot::from(self.rotation)) * own.pose.inverse(),
                body.pose(),
            ],
            velocities: [
                self.velocity,
                body.linear_velocity
                    + body
                        .angular_velocity
                        .cross(contact.point - body.frame.position),
            ],
            point: contact.point,
            normal: -contact.normal,
            depth: -contact.distance,
            was_kept: self.touched.contains(&contact.entity),
        };
        let is_plain = own.hook.is_none() && other.hook.is_none();
        (is_plain || collider_contact().is_kept(state, &mut grip)).then(|| ContactSurface::of(grip))
    }
}
