//! Clips a ray to half-spaces, slabs, balls, cylinders and cones (Ericson 2005, "Real-Time
//! Collision Detection", section 5.3).
//!
//! A ray is inside a convex shape for one interval of `t`. For an intersection of shapes:
//!
//! ```text
//! enter = max(enter₁, enter₂, …)    leave = min(leave₁, leave₂, …)    a hit if enter ≤ leave
//! ```
//!
//! It is in `f64`, so that a ray from far away still finds a small shape.

use glam::DVec3;

use super::ElementId;
use crate::math::Vec3;

/// The interval of a ray that is inside everything that it has been clipped to.
#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
    pub enter: f64,
    pub leave: f64,
    /// The surface normal at `enter`.
    pub normal: DVec3,
}

impl Ray {
    pub fn new(origin: impl Into<DVec3>, direction: Vec3, max_distance: f32) -> Option<Self> {
        let origin = origin.into();
        (origin.is_finite() && direction.is_finite()).then(|| Self {
            origin,
            direction: direction.as_dvec3(),
            enter: 0.0,
            leave: max_distance.into(),
            normal: -direction.as_dvec3(),
        })
    }

    pub fn clip(mut self, enter: f64, leave: f64, normal: DVec3) -> Option<Self> {
        if enter >= self.enter {
            (self.enter, self.normal) = (enter, normal);
        }
        if leave < self.leave {
            self.leave = leave;
        }
        (self.enter <= self.leave).then_some(self)
    }

    pub fn clip_to_half_space(self, normal: DVec3, offset: f32) -> Option<Self> {
        let (height, rate) = (
            normal.dot(self.origin) - f64::from(offset),
            normal.dot(self.direction),
        );
        if rate < 0.0 {
            self.clip(-height / rate, f64::INFINITY, normal)
        } else if rate > 0.0 {
            self.clip(f64::NEG_INFINITY, -height / rate, normal)
        } else {
            (height <= 0.0).then_some(self)
        }
    }

    pub fn clip_to_slab(self, axis: DVec3, half_width: f32) -> Option<Self> {
        self.clip_to_half_space(axis, half_width)?
            .clip_to_half_space(-axis, half_width)
    }

    pub fn clip_to_ball(self, center_y: f32, radius: f32) -> Option<Self> {
        self.clip_to_radius(
            self.origin - DVec3::Y * f64::from(center_y),
            self.direction,
            radius.into(),
        )
    }

    pub fn clip_to_cylinder(self, radius: f32, half_height: f32) -> Option<Self> {
        self.clip_to_slab(DVec3::Y, half_height)?.clip_to_radius(
            self.origin.with_y(0.0),
            self.direction.with_y(0.0),
            radius.into(),
        )
    }

    /// Clips to an endless cone about Y, whose radius grows by `slope` for each metre below its
    /// apex. The ray must have been clipped to below the apex, where a second cone begins.
    pub fn clip_to_cone(self, apex_y: f32, slope: f64) -> Option<Self> {
        // Measuring from the closest approach to the apex avoids cancellation.
        let from_apex = self.origin - DVec3::Y * f64::from(apex_y);
        let closest = -from_apex.dot(self.direction) / self.direction.length_squared();
        let (start, rate) = (from_apex + self.direction * closest, self.direction);
        // The ray is inside where a t² + 2 b t + c ≤ 0.
        let form = |u: DVec3, v: DVec3| u.x * v.x + u.z * v.z - slope * slope * u.y * v.y;
        let (a, b, c) = (form(rate, rate), form(start, rate), form(start, start));
        let discriminant = b * b - a * c;
        let q = -(b + discriminant.max(0.0).sqrt().copysign(b));
        if a >= 0.0 && (discriminant < 0.0 || q == 0.0 && c > 0.0) {
            return None;
        }
        let (one, other) = if q == 0.0 { (0.0, 0.0) } else { (q / a, c / q) };
        let (first, last) = (one.min(other), one.max(other));
        // A ray that is steeper than the side stays inside for ever in one direction.
        let (enter, leave) = match (a >= 0.0, rate.y < 0.0) {
            (true, _) => (first, last),
            (false, true) => (last, f64::INFINITY),
            (false, false) => (f64::NEG_INFINITY, first),
        };
        let outward = (start + rate * enter).with_y(0.0).normalize_or_zero();
        let normal = outward.with_y(slope).normalize();
        self.clip(closest + enter, closest + leave, normal)
    }

    /// Clips to where `start + rate * t` is no longer than `radius`. Measuring from the closest
    /// approach avoids the cancellation in the usual quadratic formula.
    fn clip_to_radius(self, start: DVec3, rate: DVec3, radius: f64) -> Option<Self> {
        if rate == DVec3::ZERO {
            return (start.length() <= radius).then_some(self);
        }
        let closest = -start.dot(rate) / rate.length_squared();
        let spare = radius * radius - (start + rate * closest).length_squared();
        let half_chord = (spare >= 0.0).then(|| (spare / rate.length_squared()).sqrt())?;
        let enter = closest - half_chord;
        self.clip(enter, closest + half_chord, (start + rate * enter) / radius)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    pub distance: f32,
    /// Unit and outward. It faces back along a ray that starts inside.
    pub normal: Vec3,
    /// Of a mesh.
    pub element: Option<ElementId>,
}
