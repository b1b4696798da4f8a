//! The world as one character finds it in one step.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::CharacterController;
use crate::ecs::query::Trajectory;
use crate::{Collider, RigidBody, ShapeCastConfig, ShapeContact, SpatialQuery, SpatialQueryFilter};

/// The gap that a character keeps, as a share of its radius: 1 cm for a person.
const SKIN_PER_RADIUS: f32 = 1.0 / 30.0;
const SLACK_PER_SKIN: f32 = 0.05;
/// In radii per second.
const TREMBLING: f32 = 0.003;
/// A normal that is no further from level than this sine is that of a wall.
pub const PLUMB: f32 = 0.02;

pub struct Surroundings<'a, 'w, 's> {
    pub space: &'a SpatialQuery<'w, 's>,
    pub filter: SpatialQueryFilter,
    pub controller: &'a CharacterController,
    pub up: Vec3,
    pub skin: f32,
    /// Sweeps let the capsule this far into its skin. So they pass over the seams of whatever it
    /// slides along, which is a whole skin away.
    pub slack: f32,
    capsule: Collider,
    rotation: Quat,
    /// The cosine of the steepest slope.
    least_rise: f32,
    /// How far each character moves in this step, as far as is known.
    shifts: &'a EntityHashMap<Vec3>,
}

impl<'a, 'w, 's> Surroundings<'a, 'w, 's> {
    pub fn new(
        space: &'a SpatialQuery<'w, 's>,
        entity: Entity,
        controller: &'a CharacterController,
        trajectory: &Trajectory,
        shifts: &'a EntityHashMap<Vec3>,
    ) -> Self {
        let rounding = f32::EPSILON * trajectory.intended_position.abs().max_element();
        let skin = controller.radius * SKIN_PER_RADIUS;
        let slack = (skin * SLACK_PER_SKIN).max(3.0 * rounding);
        Self {
            space,
            filter: space.obstacles_of(entity),
            controller,
            up: trajectory.pose.rotation * Vec3::Y,
            skin: skin.max(4.0 * slack),
            slack,
            capsule: controller.capsule(),
            rotation: trajectory.pose.rotation.into(),
            least_rise: libm::cosf(controller.max_slope),
            shifts,
        }
    }

    /// A length that is not worth moving.
    pub fn tolerance(&self) -> f32 {
        0.02 * self.slack
    }

    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * vector.dot(self.up)
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_rise - f32::EPSILON
    }

    /// Whether it is a wall, or a slope that is too steep.
    pub fn is_steep(&self, normal: Vec3) -> bool {
        !self.is_walkable(normal) && normal.dot(self.up) > -PLUMB
    }

    /// The most that ground can rise over a level distance.
    pub fn rise_over(&self, distance: f32) -> f32 {
        distance * libm::tanf(self.controller.max_slope)
    }

    /// The point of a level floor on which a capsule at `position` would stand.
    pub fn soles(&self, position: Vec3) -> Vec3 {
        position - self.up * (0.5 * self.controller.height + self.skin)
    }

    pub fn is_dynamic(&self, body: Entity) -> bool {
        let trajectory = self.space.trajectory(body);
        trajectory.is_some_and(|trajectory| trajectory.kind == RigidBody::Dynamic)
    }

    /// How far a point of a body goes in this step.
    pub fn shift_of(&self, body: Entity, point: Vec3) -> Vec3 {
        let of_body = || Some(self.moving(body)?.shift_at(point));
        self.shifts
            .get(&body)
            .copied()
            .or_else(of_body)
            .unwrap_or_default()
    }

    /// `None` for a dynamic body that only trembles. A character that followed it would keep it awake.
    pub fn moving(&self, body: Entity) -> Option<Trajectory> {
        self.space.trajectory(body).filter(|it| {
            let speed =
                it.linear_velocity.length() + it.angular_velocity.length() * self.controller.radius;
            it.kind != RigidBody::Dynamic || speed > TREMBLING * self.controller.radius
        })
    }

    /// What the capsule rests against, deepest first.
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
                .shape_contacts(&self.capsule, position, self.rotation, reach, filter)
        {
            if !exposed.iter().any(|nearer| self.hides(nearer, &contact)) {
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

    /// How far along `motion` the capsule gets, and what it meets there.
    pub fn sweep(
        &self,
        from: Vec3,
        motion: Vec3,
        filter: &SpatialQueryFilter,
    ) -> Option<(f32, ShapeContact)> {
        let (direction, length) = Dir3::new_and_length(motion).ok()?;
        let config = ShapeCastConfig::from_max_distance(length)
            .with_target_distance(self.skin - self.slack)
            .ignoring_origin_penetration();
        let hit = self.space.cast_shape(
            &self.capsule,
            from,
            self.rotation,
            direction,
            &config,
            filter,
        )?;
        let contact = ShapeContact {
            entity: hit.entity,
            body: hit.body,
            distance: (hit.point2 - hit.point1).dot(hit.normal1),
            point: hit.point1,
            normal: hit.normal1,
        };
        Some((hit.distance, contact))
    }
}
