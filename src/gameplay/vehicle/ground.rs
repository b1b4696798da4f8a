//! Finds the plane that a wheel will roll on in the coming step.
//!
//! The tyre is cast down its travel, at the place where it will be when the step ends. The plane is then tilted to
//! pass through where it is now, as a chord of the wheel's path. So a kerb lifts the wheel by its height and no more,
//! at any speed, and the work of lifting comes out of the vehicle's speed.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy::prelude::*;

use super::setup::WheelSetup;
use crate::slide::ContactSurface;
use crate::{BodyState, Rot, ShapeCastConfig, ShapeContact, SpatialQuery, SpatialQueryFilter};

/// A surface is a wall if its normal has less than this along the suspension. That is a step of 0.8 radii.
const LEAST_RISE: f32 = 0.2;
/// A wheel that moves less than this in a step, in radii, follows the ground's normal rather than the chord.
const SHORTEST_CHORD: f32 = 0.02;
/// The ground is looked for this far below the wheel's reach, in radii.
const MARGIN: f32 = 0.05;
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
    /// How far it is compressed, unless it has just been put here.
    pub compression: Option<f32>,
    /// The collider and the body that it pressed on in the last step.
    pub last_ground: Option<(Entity, Entity)>,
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
}

impl Probe<'_, '_, '_> {
    fn up(&self) -> Vec3 {
        self.rotation * Vec3::Y
    }

    fn center(&self, compression: f32) -> Vec3 {
        self.body.pose * (self.wheel.position + Vec3::Y * compression)
    }

    /// The ground, and a wall that the tyre is against.
    pub fn find(&self) -> [Option<Footing>; 2] {
        let (up, radius) = (self.up(), self.wheel.radius);
        let center = self.center(0.0);
        let carrier = self
            .last_ground
            .and_then(|(_, body)| self.space.bodies().get(body));
        let carried = carrier.map_or(Vec3::ZERO, |it| shift_at(&it, center));
        let shift = self
            .compression
            .map_or(Vec3::ZERO, |_| shift_at(self.body, center) - carried);
        let lead = shift.reject_from_normalized(up);
        let reach = self.wheel.suspension.travel + (-shift.dot(up)).max(0.0) + MARGIN * radius;
        let from = self.center(self.wheel.suspension.travel) + lead;

        let Some(ground) = self.cast(from, reach) else {
            return [None, None];
        };
        let is_steep = ground.normal.dot(up) < LEAST_RISE;
        if is_steep || self.is_high(ground.contact.point) {
            let wall = self.wall(lead.length());
            if is_steep || wall.is_some() {
                return [self.cast_ray(reach), wall];
            }
        }
        [Some(self.along_chord(ground, lead)), None]
    }

    fn cast(&self, from: Vec3, reach: f32) -> Option<Footing> {
        let (shape, rotation) = (&self.wheel.shape, (self.rotation * ON_ITS_SIDE).into());
        let (down, config) = (
            Dir3::new(-self.up()).ok()?,
            ShapeCastConfig::from_max_distance(reach),
        );
        self.first_kept(|counts| {
            let hit = (self.space).cast_shape_predicate(
                shape,
                from,
                rotation,
                down,
                &config,
                self.filter,
                counts,
            )?;
            let mut contact = ShapeContact::new(hit.entity, hit.body, 0.0, hit.point1, hit.normal1);
            (contact.sub_shape, contact.distance) =
                (hit.sub_shape, (hit.point2 - hit.point1).dot(hit.normal1));
            Some(contact)
        })
    }

    /// Beside a wall, the whole tyre would only find that wall.
    fn cast_ray(&self, reach: f32) -> Option<Footing> {
        let (from, down) = (
            self.center(self.wheel.suspension.travel),
            Dir3::new(-self.up()).ok()?,
        );
        let length = reach + 1.5 * self.wheel.radius;
        let ground = self.first_kept(|counts| {
            let hit =
                (self.space).cast_ray_predicate(from, down, length, false, self.filter, counts)?;
            let mut contact = ShapeContact::new(hit.entity, hit.body, 0.0, hit.point, hit.normal);
            contact.sub_shape = hit.sub_shape;
            Some(contact)
        });
        ground.filter(|it| it.normal.dot(self.up()) >= LEAST_RISE)
    }

    /// Casts again past each collider whose contact a hook drops.
    fn first_kept(
        &self,
        cast: impl Fn(&dyn Fn(Entity) -> bool) -> Option<ShapeContact>,
    ) -> Option<Footing> {
        let mut dropped = Vec::new();
        loop {
            let contact = cast(&|entity| !dropped.contains(&entity))?;
            match self.footing(contact) {
                Some(footing) => return Some(footing),
                None => dropped.push(contact.entity),
            }
        }
    }

    /// The nearest surface that is too steep to climb, and that the tyre can reach in this step.
    fn wall(&self, lead: f32) -> Option<Footing> {
        let (up, radius) = (self.up(), self.wheel.radius);
        let (center, rotation) = (
            self.center(self.compression.unwrap_or(0.0)),
            self.rotation * ON_ITS_SIDE,
        );
        let reach = lead + MARGIN * radius;
        let near = (self.space).shape_contacts(
            &self.wheel.shape,
            center,
            rotation.into(),
            reach,
            self.filter,
        );
        // The edges of the floor's own triangles are steep too, seen from far enough, but they are low.
        let is_wall = |it: &ShapeContact| {
            (-FRAC_1_SQRT_2..LEAST_RISE).contains(&it.normal.dot(up)) && self.is_high(it.point)
        };
        near.into_iter()
            .filter(is_wall)
            .find_map(|it| self.footing(it))
    }

    fn footing(&self, contact: ShapeContact) -> Option<Footing> {
        let was_kept = self
            .last_ground
            .is_some_and(|(entity, _)| entity == contact.entity);
        let (normal, rounding) = (contact.normal.try_normalize()?, self.wheel.rounding);
        let outward = normal
            .reject_from_normalized(self.rotation * Vec3::X)
            .normalize_or_zero();
        let offset = outward * (rounding - self.wheel.radius) - normal * rounding;
        let center = self.body.pose.rotation * self.wheel.position;
        Some(Footing {
            surface: self.space.surface_under(self.body, &contact, was_kept)?,
            contact,
            offset,
            normal,
            depth: normal.dot(contact.point - self.body.pose.position - center - offset),
        })
    }

    /// Whether a point is more than half way up to the wheel's centre.
    fn is_high(&self, point: Vec3) -> bool {
        (self.center(self.compression.unwrap_or(0.0)) - point).dot(self.up())
            < 0.5 * self.wheel.radius
    }

    fn along_chord(&self, ground: Footing, lead: Vec3) -> Footing {
        // How far the tyre is under the plane now.
        let step_up = self
            .compression
            .map_or(0.0, |it| ground.depth - it * ground.normal.dot(self.up()));
        if step_up < 0.0 && self.last_ground.is_none() {
            return ground;
        }
        let shortest = SHORTEST_CHORD * self.wheel.radius;
        let tilt = (lead * (step_up / (lead.length_squared() + shortest * shortest)))
            .clamp_length_max(1.0);
        let Some((normal, length)) = Dir3::new_and_length(ground.normal - tilt).ok() else {
            return ground;
        };
        if normal.dot(self.up()) < LEAST_RISE {
            return ground;
        }
        Footing {
            normal: *normal,
            depth: (ground.depth - tilt.dot(lead)) / length,
            ..ground
        }
    }
}

/// A wheel's path in one step is nearly straight, so this is quicker than following its arc.
fn shift_at(body: &BodyState, point: Vec3) -> Vec3 {
    body.velocity_at(point) * body.time_step
}
