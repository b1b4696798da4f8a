//! The material and the contact hooks of a surface that a controller has found by a query.

use bevy::math::DVec3;
use bevy::prelude::*;

use super::body_state::BodyState;
use super::filter::SpatialQueryFilter;
use super::hits::ShapeContact;
use super::spatial_query::SpatialQuery;
use super::view::Viewpoint;
use crate::math::WorldPose;
use crate::simulation::{ColliderContact, ColliderId, Filter, Material, MixedMaterial};
use crate::world::PhysicsWorld;

/// The friction and surface velocity of a contact, after contact hooks have run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ContactSurface {
    /// The coefficient of dynamic friction.
    pub friction: f32,
    /// The [`RollingResistance`](crate::RollingResistance) of what was touched.
    pub rolling_resistance: f32,
    /// The velocity of the surface relative to its body, as on a conveyor belt.
    pub surface_velocity: Vec3,
}

/// What contact hooks are told of the controller's side.
pub(super) struct Toucher {
    pub collider: Option<ColliderId>,
    /// Of its body.
    pub origin: WorldPose,
    /// The place that contacts are relative to.
    pub base: DVec3,
    pub velocity: Vec3,
    pub was_kept: bool,
}

impl Toucher {
    /// `mix` is given the material of what is touched. `None` if a hook drops the contact.
    pub fn surface(
        &self,
        physics: &PhysicsWorld,
        contact: &ShapeContact,
        mix: impl FnOnce(&Material) -> MixedMaterial,
    ) -> Option<ContactSurface> {
        let state = &physics.shown().state;
        let other = physics.collider_id(contact.entity);
        let Some((id, other)) = other.and_then(|id| Some((id, state.collider(id)?))) else {
            return Some(ContactSurface::default());
        };
        let point = self.base + contact.point.as_dvec3();
        let of_triangle = (contact.sub_shape.material).and_then(|_| state.material_at(id, point));
        let material = of_triangle.unwrap_or(other.material);
        let mut mixed = mix(&material);
        let has_hook = |&own: &ColliderId| {
            other.hook.is_some() || state.collider(own).is_some_and(|it| it.hook.is_some())
        };
        if let Some(own) = self.collider.filter(has_hook) {
            let body = state.body(other.body);
            let arm = body.frame.offset_to(point);
            let hooked = ColliderContact {
                colliders: [own, id],
                origins: [self.origin, body.pose()],
                velocities: [
                    self.velocity,
                    body.linear_velocity + body.angular_velocity.cross(arm),
                ],
                point,
                normal: -contact.normal,
                depth: -contact.distance,
                was_kept: self.was_kept,
            };
            hooked.is_kept(state, &mut mixed).then_some(())?;
        }
        Some(ContactSurface {
            friction: mixed.friction,
            rolling_resistance: material.rolling_resistance,
            surface_velocity: mixed.surface_velocity,
        })
    }
}

impl SpatialQuery<'_, '_> {
    /// A filter that finds what a body would collide with, by the layers of its first solid collider and by its
    /// joints. It is for a part of the body that has no collider, such as a wheel.
    pub fn obstacles_to(&self, body: &BodyState) -> SpatialQueryFilter {
        let space = self.in_world(body.world);
        let live = &space.physics().live;
        let own = space.first_collider(body);
        let own = own.and_then(|id| live.state.collider(id));
        let filter = own.map_or_else(Filter::default, |it| it.filter);
        let ids = space.bodies().id_of(body).into_iter();
        let joints = ids.flat_map(|id| live.joints_of(id));
        let ignored = joints.map(|id| live.joint(id)).filter(|it| !it.collide);
        let ignored = ignored
            .flat_map(|it| it.bodies)
            .filter_map(|id| space.physics().body_entity(id));
        SpatialQueryFilter::from_excluded_entities(ignored.chain([body.entity]))
            .colliding_with(filter)
    }

    /// The surface that such a part touches, with that surface's own friction. Contact hooks run as if the body's
    /// first solid collider touched it. `None` if one of them drops the contact, whose point is relative to the body's base.
    pub fn surface_under(
        &self,
        body: &BodyState,
        contact: &ShapeContact,
        was_kept: bool,
    ) -> Option<ContactSurface> {
        let space = self.in_world(body.world);
        let toucher = Toucher {
            collider: space.first_collider(body),
            origin: body.exact_pose(),
            base: body.base(),
            velocity: body.velocity_at(contact.point) + body.frame_velocity(),
            was_kept,
        };
        toucher.surface(space.physics(), contact, |it| MixedMaterial {
            friction: it.friction,
            static_friction: it.static_friction,
            ..default()
        })
    }

    fn first_collider(&self, body: &BodyState) -> Option<ColliderId> {
        let state = &self.physics().live.state;
        let is_solid = |&id: &ColliderId| {
            (state.collider(id)).is_some_and(|it| !(it.filter.is_sensor || it.filter.is_disabled))
        };
        state
            .collider_ids_of(self.bodies().id_of(body)?)
            .filter(is_solid)
            .min()
    }
}
