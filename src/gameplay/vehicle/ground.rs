//! Finds the plane that a wheel will roll on in the coming step, and the walls that it is against.
//!
//! The tyre is cast down its travel, at the place where it will be when the step ends. The plane is then tilted to
//! pass through where it is now, as a chord of the wheel's path. So a kerb lifts the wheel by its height and no more,
//! at any speed, and the work of lifting comes out of the vehicle's speed.

use bevy::prelude::*;

use super::probe::{Counts, Footing, Probe};
use crate::{BodyState, ShapeContact};

/// A surface is a wall if its normal has less than this along the suspension. An edge is one if it is less than this
/// many radii below the wheel's centre, which is the same when the tyre touches it.
const LEAST_RISE: f32 = 0.2;
/// A wheel that moves less than this in a step, in radii, follows the ground's normal rather than the chord.
const SHORTEST_CHORD: f32 = 0.02;
/// Surfaces are looked for this far beyond the wheel's reach, in radii.
const MARGIN: f32 = 0.05;
/// A loose body is debris if it has under this share of the vehicle's mass.
const DEBRIS: f32 = 0.25;
/// A wheel passes through debris that turns by more than this in a step, or whose top is steeper than this cosine.
const TUMBLING: f32 = 0.1;
const LEAST_DEBRIS_RISE: f32 = 0.7;

impl Probe<'_, '_, '_> {
    /// Returns the ground, and adds up to two walls.
    pub fn find(&self, walls: &mut Vec<Footing>) -> Option<Footing> {
        let (up, radius, travel) = (self.up, self.wheel.radius, self.wheel.suspension.travel);
        let shift = self.shift_over_ground();
        let lead = shift.reject_from_normalized(up);
        let (top, reach) = (
            self.center(travel),
            travel + (-shift.dot(up)).max(0.0) + MARGIN * radius,
        );
        let mut ground = self.first_kept(|counts| self.cast_tyre(top + lead, -up, reach, counts));

        let is_steep = |it: &Footing| it.normal.dot(up) < LEAST_RISE;
        let is_buried = |it: &Footing| it.contact.distance < -0.5 * radius;
        if lead.length() > 0.5 * radius && ground.as_ref().is_none_or(is_buried) {
            // It may have run into a ramp, or right through one.
            let ahead = self.first_kept(|counts| self.cast_tyre(top, lead, lead.length(), counts));
            ground = ahead.filter(|it| !is_steep(it)).or(ground);
        }
        // A tyre that lies on its side is level with the floor, which its cast then misses.
        let may_meet_wall =
            |it: &Footing| is_steep(it) || self.drop_to(it.contact.point) < 2.0 * LEAST_RISE;
        if ground
            .as_ref()
            .map_or_else(|| !is_floor(up, self.body), may_meet_wall)
        {
            self.find_walls(shift.length() + MARGIN * radius, walls);
            if ground
                .as_ref()
                .is_some_and(|it| is_steep(it) || !walls.is_empty())
            {
                // The whole tyre would only find the wall.
                let below =
                    self.first_kept(|counts| self.cast_ray(top, -up, reach + 1.5 * radius, counts));
                return below.filter(|it| !is_steep(it));
            }
        }
        ground.map(|it| self.along_chord(it, lead))
    }

    /// How far the wheel moves in the step, relative to its last ground or its carrier.
    fn shift_over_ground(&self) -> Vec3 {
        let center = self.center(0.0);
        let carrier = match self.last_ground {
            Some((_, body)) => self.space.bodies().get_movable(body),
            None => self.carrier.copied(),
        };
        let carried = carrier.map_or(Vec3::ZERO, |it| {
            if self.is_debris(&it) {
                it.linear_velocity
            } else {
                it.velocity_at(center)
            }
        });
        let shift = (self.body.velocity_at(center) - carried) * self.body.time_step;
        self.compression.map_or(Vec3::ZERO, |_| shift)
    }

    fn is_debris(&self, body: &BodyState) -> bool {
        self.space
            .bodies()
            .is_loose_and_under(body, DEBRIS * self.body.mass)
    }

    fn debris(&self, body: Entity) -> Option<BodyState> {
        self.space
            .bodies()
            .get_movable(body)
            .filter(|it| self.is_debris(it))
    }

    /// Casts again past each collider that the wheel cannot stand on.
    fn first_kept(&self, cast: impl Fn(Counts) -> Option<ShapeContact>) -> Option<Footing> {
        let mut dropped = Vec::new();
        loop {
            let contact = cast(&|entity| !dropped.contains(&entity))?;
            let footing = match self.debris(contact.body) {
                Some(debris) => self.on_top_of(&debris, &contact),
                None => self.footing(contact),
            };
            if footing.is_some() {
                return footing;
            }
            dropped.push(contact.entity);
        }
    }

    /// A real tyre wraps round a plank's edge and pins it down. A rigid one would flick it away. So the wheel stands on
    /// the top of debris, just inside the point that it hit.
    fn on_top_of(&self, debris: &BodyState, hit: &ShapeContact) -> Option<Footing> {
        let (up, radius) = (self.up, self.wheel.radius);
        let inward = (debris.center_of_mass - hit.point).reject_from_normalized(up);
        let above = hit.point + inward.clamp_length_max(0.2 * radius) + up * radius;
        let top = self.cast_ray(above, -up, 1.2 * radius, &|it| it == hit.entity)?;
        let is_firm = top.normal.dot(up) >= LEAST_DEBRIS_RISE
            && self.drop_to(top.point) > 2.0 * LEAST_RISE
            && (debris.angular_velocity - self.body.angular_velocity).length() * debris.time_step
                < TUMBLING;
        Some(Footing {
            pressed_point: Some(debris.pose.to_local_point(top.point)),
            ..self.footing(top).filter(|_| is_firm)?
        })
    }

    /// The nearest surfaces that are too steep to climb, if they face different ways.
    fn find_walls(&self, reach: f32, walls: &mut Vec<Footing>) {
        for contact in self.near_tyre(reach) {
            let is_in_the_way = self.drop_to(contact.point) < LEAST_RISE
                || (is_floor(contact.normal, self.body)
                    && !is_floor(self.up, self.body)
                    && contact.distance < MARGIN * self.wheel.radius);
            let is_wall = contact.normal.dot(self.up) < LEAST_RISE && is_in_the_way;
            if is_wall
                && walls.len() < 2
                && walls.iter().all(|it| it.normal.dot(contact.normal) < 0.5)
                && self.debris(contact.body).is_none()
                && !self.has_approach(&contact)
            {
                walls.extend(self.footing(contact));
            }
        }
    }

    /// Whether lower ground rises in front of a contact. From afar, the inner edges of a ramp are high and steep too.
    fn has_approach(&self, contact: &ShapeContact) -> bool {
        let radius = self.wheel.radius;
        let low = self.center(self.compression.unwrap_or(0.0) - 0.75 * radius);
        let towards = (contact.point - low).reject_from_normalized(self.up);
        contact.distance > MARGIN * radius
            && self
                .cast_ray(low, towards, towards.length() - 0.25 * radius, &|_| true)
                .is_some()
    }

    fn along_chord(&self, ground: Footing, lead: Vec3) -> Footing {
        // How far the tyre is under the plane now.
        let step_up = self
            .compression
            .map_or(0.0, |it| ground.depth - it * ground.normal.dot(self.up));
        if ground.pressed_point.is_some() || (step_up < 0.0 && self.last_ground.is_none()) {
            return ground;
        }
        let shortest = SHORTEST_CHORD * self.wheel.radius;
        let tilt = (lead * (step_up / (lead.length_squared() + shortest * shortest)))
            .clamp_length_max(1.0);
        match Dir3::new_and_length(ground.normal - tilt) {
            Ok((normal, length)) if normal.dot(self.up) >= LEAST_RISE => Footing {
                normal: *normal,
                depth: (ground.depth - tilt.dot(lead)) / length,
                ..ground
            },
            _ => ground,
        }
    }
}

/// Whether a surface faces against gravity, whichever way up the vehicle is.
pub fn is_floor(normal: Vec3, body: &BodyState) -> bool {
    normal.dot(body.gravity) < -0.5 * body.gravity.length()
}
