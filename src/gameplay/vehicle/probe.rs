//! One wheel's casts, and the planes that they find.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy::prelude::*;

use super::setup::WheelSetup;
use crate::slide::ContactSurface;
use crate::{BodyState, Rot, ShapeCastConfig, ShapeContact, SpatialQuery, SpatialQueryFilter};

/// Turns a cylinder's axis, Y, to the axle, X.
const ON_ITS_SIDE: Rot = Rot {
    xyz: Vec3::new(0.0, 0.0, -FRAC_1_SQRT_2),
    w: FRAC_1_SQRT_2,
};

/// One wheel, about to look for its ground. Directions are in world axes.
pub struct Probe<'a, 'w, 's> {
    pub space: &'a SpatialQuery<'w, 's>,
    pub filter: &'a SpatialQueryFilter,
    pub body: &'a BodyState,
    pub wheel: &'a WheelSetup,
    /// With its steering.
    pub rotation: Rot,
    pub up: Vec3,
    /// Its centre with the spring relaxed, relative to the body's origin.
    pub arm: Vec3,
    /// How far it is compressed, unless it has just been put here.
    pub compression: Option<f32>,
    /// The collider and the body that it pressed on in the last step.
    pub last_ground: Option<(Entity, Entity)>,
    /// What it travels along with while it is in the air.
    pub carrier: Option<&'a BodyState>,
}

/// A plane that a tyre meets.
pub struct Footing {
    pub contact: ShapeContact,
    pub surface: ContactSurface,
    /// From the wheel's centre to the tyre's point that meets it.
    pub offset: Vec3,
    pub normal: Vec3,
    /// How far that point would be under it, with the spring relaxed.
    pub depth: f32,
    /// Of debris, in its own frame.
    pub pressed_point: Option<Vec3>,
}

/// Says which colliders a cast may hit.
pub type Counts<'a> = &'a dyn Fn(Entity) -> bool;

impl Probe<'_, '_, '_> {
    pub fn center(&self, compression: f32) -> Vec3 {
        self.body.pose.position + (self.arm + self.up * compression)
    }

    /// How far a point is below the wheel's present centre, in radii.
    pub fn drop_to(&self, point: Vec3) -> f32 {
        (self.center(self.compression.unwrap_or(0.0)) - point).dot(self.up) / self.wheel.radius
    }

    /// Moves the tyre from a centre. A contact at the start has a negative distance.
    pub fn cast_tyre(
        &self,
        from: Vec3,
        direction: Vec3,
        reach: f32,
        counts: Counts,
    ) -> Option<ShapeContact> {
        let (shape, rotation) = (&self.wheel.shape, (self.rotation * ON_ITS_SIDE).into());
        let (direction, config) = (
            Dir3::new(direction).ok()?,
            ShapeCastConfig::from_max_distance(reach),
        );
        let hit = (self.space).cast_shape_predicate(
            shape,
            from,
            rotation,
            direction,
            &config,
            self.filter,
            counts,
        )?;
        let gap = (hit.point2 - hit.point1).dot(hit.normal1);
        let mut contact = ShapeContact::new(hit.entity, hit.body, gap, hit.point1, hit.normal1);
        contact.sub_shape = hit.sub_shape;
        Some(contact)
    }

    pub fn cast_ray(
        &self,
        from: Vec3,
        direction: Vec3,
        reach: f32,
        counts: Counts,
    ) -> Option<ShapeContact> {
        let hit = (self.space).cast_ray_predicate(
            from,
            Dir3::new(direction).ok()?,
            reach,
            false,
            self.filter,
            counts,
        )?;
        let mut contact = ShapeContact::new(hit.entity, hit.body, 0.0, hit.point, hit.normal);
        contact.sub_shape = hit.sub_shape;
        Some(contact)
    }

    /// What is within reach of the tyre where it is now, nearest first.
    pub fn near_tyre(&self, reach: f32) -> Vec<ShapeContact> {
        let (center, rotation) = (
            self.center(self.compression.unwrap_or(0.0)),
            self.rotation * ON_ITS_SIDE,
        );
        (self.space).shape_contacts(
            &self.wheel.shape,
            center,
            rotation.into(),
            reach,
            self.filter,
        )
    }

    /// The plane of a contact. `None` if a hook drops it.
    pub fn footing(&self, contact: ShapeContact) -> Option<Footing> {
        let was_kept = self
            .last_ground
            .is_some_and(|(entity, _)| entity == contact.entity);
        let (normal, rounding) = (contact.normal.try_normalize()?, self.wheel.rounding);
        let outward = normal.reject_from_normalized(self.rotation * Vec3::X);
        // A tyre that lies on its side has no one lowest point.
        let outward = outward / outward.length().max(0.1);
        let offset = outward * (rounding - self.wheel.radius) - normal * rounding;
        Some(Footing {
            surface: self.space.surface_under(self.body, &contact, was_kept)?,
            contact,
            offset,
            normal,
            depth: normal.dot(contact.point - self.body.pose.position - self.arm - offset),
            pressed_point: None,
        })
    }
}
