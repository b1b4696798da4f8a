//! The contact of two balls, which needs neither body's frame to be found.
//!
//! ```text
//! normal = (centre_b - centre_a) / distance        separation = distance - radius_a - radius_b
//! ```

use super::inputs::Inputs;
use crate::geometry::{Convex, NarrowPhaseMethod};
use crate::math::{Pose, Vec3, direction_and_length};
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

    /// Their one point keeps its force.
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
