//! The contact of a ball, which is found from its centre alone. It has one point, which keeps its force.
//!
//! ```text
//! two balls        normal = (centre_b - centre_a) / distance     separation = distance - radius_a - radius_b
//! another shape    normal = toward its nearest point             separation = distance - radius
//! ```

use super::inputs::Inputs;
use crate::geometry::{Convex, NarrowPhaseMethod};
use crate::math::{Pose, Vec3, WorldPose, direction_and_length};
use crate::simulation::Settings;
use crate::simulation::state::{Body, Contact, ContactPoint, Pair, Part};
use crate::simulation::storage::Page;

/// Two spheres that are each centred on their body.
pub struct Balls<'a> {
    pub parts: [&'a Part; 2],
    /// With their skins.
    radii: [f32; 2],
}

impl<'a> Balls<'a> {
    #[inline(always)]
    pub fn of(pair: &Pair, inputs: &Inputs<'a>) -> Option<Self> {
        let parts @ [a, b] = [&inputs.parts[pair.parts[0]], &inputs.parts[pair.parts[1]]];
        let (&Convex::Sphere { radius: first }, &Convex::Sphere { radius: second }) =
            (&a.shape, &b.shape)
        else {
            return None;
        };
        let is_plain = a.centered & b.centered & !b.is_vast() & !pair.is_sensor;
        (is_plain && inputs.settings.narrow_phase == NarrowPhaseMethod::Fastest).then_some(Self {
            parts,
            radii: [first + a.skin, second + b.skin],
        })
    }

    #[inline(always)]
    pub fn update(
        &self,
        pair: &mut Pair,
        [a, b]: [&Body; 2],
        contacts: &mut Page<Contact>,
        slot: usize,
    ) {
        let offset = a.frame.offset_to(b.frame.position);
        let (axis, distance) =
            direction_and_length(offset).unwrap_or((a.frame.rotation * Vec3::Y, 0.0));
        (pair.axis, pair.separation) = (axis, distance - self.radii[0] - self.radii[1]);
        (pair.is_turning, pair.is_internal_edge) = (false, false);
        pair.point_count = (pair.separation <= pair.margin).into();
        if pair.point_count == 0 {
            return contacts.remove(slot);
        }
        let (contact, to_b) = (contacts.claim(slot), b.frame.rotation.inverse());
        contact.normal = to_b * axis;
        contact.points[0] = ContactPoint {
            anchors: [
                a.frame.rotation.inverse() * axis * self.radii[0],
                contact.normal * -self.radii[1],
            ],
            ..ContactPoint::default()
        };
        contact.found_at = Pose::new(contact.normal * -distance, to_b * a.frame.rotation);
        (contact.reuse_within, contact.bounding_radius) = (0.0, self.radii[0]);
        (contact.mixed_material, contact.time_of_impact) =
            (self.parts[0].mixed_with(self.parts[1]), None);
    }
}

/// A sphere that is centred on its body, beside a shape that has a closed form for its distance from a point.
pub struct BallOnShape {
    /// Both in the second body's frame. The normal points from the ball.
    center: Vec3,
    normal: Vec3,
    /// With its skin.
    radius: f32,
    separation: f32,
}

impl BallOnShape {
    #[inline(always)]
    pub fn of(
        pair: &Pair,
        [ball, other]: [&Part; 2],
        frames: [WorldPose; 2],
        settings: &Settings,
    ) -> Option<Self> {
        let Convex::Sphere { radius } = ball.shape else {
            return None;
        };
        (ball.centered && !pair.is_sensor && settings.narrow_phase == NarrowPhaseMethod::Fastest)
            .then_some(())?;
        let center = frames[1].to_local_point(frames[0].position);
        let (outward, distance) = if other.centered {
            other.shape.point_distance(center)?
        } else {
            let (outward, distance) = other
                .shape
                .point_distance(other.local.to_local_point(center))?;
            (other.local.rotation * outward, distance)
        };
        Some(Self {
            center,
            normal: -outward,
            radius: radius + ball.skin,
            separation: distance - radius - (ball.skin + other.skin),
        })
    }

    /// The second frame is at `pivot`, if there is one.
    #[inline(always)]
    pub fn update(
        &self,
        pair: &mut Pair,
        (parts, [a, b]): ([&Part; 2], [WorldPose; 2]),
        pivot: Option<Vec3>,
        (contacts, slot): (&mut Page<Contact>, usize),
    ) {
        (pair.axis, pair.separation) = (b.rotation * self.normal, self.separation);
        pair.point_count = (pair.separation <= pair.margin).into();
        pair.is_internal_edge = false;
        if pair.point_count == 0 {
            return contacts.remove(slot);
        }
        let (contact, turn) = (contacts.claim(slot), b.rotation.inverse() * a.rotation);
        contact.points[0] = ContactPoint {
            anchors: [
                turn.inverse() * self.normal * self.radius,
                self.center + self.normal * (self.radius + self.separation),
            ],
            ..ContactPoint::default()
        };
        (contact.normal, contact.pivot) = (self.normal, pivot);
        contact.found_at = Pose::new(self.center, turn);
        (contact.reuse_within, contact.bounding_radius) = (0.0, self.radius);
        (contact.mixed_material, contact.time_of_impact) = (parts[0].mixed_with(parts[1]), None);
    }
}
