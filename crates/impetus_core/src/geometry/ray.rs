//! Rays against convex shapes. They are worked in `f64`, so a distant ray still finds a small shape.

use glam::DVec3;

use super::{Convex, triangle};
use crate::math::Vec3;

#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    pub distance: f32,
    /// Unit and outward. It faces back along a ray that starts inside.
    pub normal: Vec3,
}

/// In the shape's frame, with a unit direction. A ray that starts inside hits at distance zero.
pub fn cast_ray(
    shape: &Convex,
    origin: Vec3,
    direction: Vec3,
    max_distance: f32,
) -> Option<RayHit> {
    let inside = Ray::new(origin, direction, max_distance)?.within(shape)?;
    Some(RayHit {
        distance: inside.enter as f32,
        normal: inside.normal.as_vec3(),
    })
}

/// As [`cast_ray`], but a ray that starts inside goes on to where it leaves. The normal faces it there.
pub fn cast_ray_at_surface(
    shape: &Convex,
    origin: Vec3,
    direction: Vec3,
    max_distance: f32,
) -> Option<RayHit> {
    let ahead = Ray::new(origin, direction, max_distance)?;
    if ahead.within(shape)?.enter > 0.0 {
        return cast_ray(shape, origin, direction, max_distance);
    }
    // The way out is the way in for the whole line, run backwards.
    let backwards = Ray {
        direction: -ahead.direction,
        enter: f64::NEG_INFINITY,
        leave: f64::INFINITY,
        ..ahead
    };
    let exit = backwards.within(shape)?;
    let distance = exit.enter.abs() as f32;
    (distance.is_finite() && distance <= max_distance).then(|| RayHit {
        distance,
        normal: (exit.normal * -exit.normal.dot(ahead.direction).signum()).as_vec3(),
    })
}

/// The stretch of a ray that is inside everything it has been cut by.
#[derive(Clone, Copy)]
struct Ray {
    origin: DVec3,
    direction: DVec3,
    enter: f64,
    leave: f64,
    /// Of the surface at `enter`.
    normal: DVec3,
}

impl Ray {
    fn new(origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Self> {
        (origin.is_finite() && direction.is_finite()).then(|| Self {
            origin: origin.as_dvec3(),
            direction: direction.as_dvec3(),
            enter: 0.0,
            leave: max_distance.into(),
            normal: -direction.as_dvec3(),
        })
    }

    fn within(self, shape: &Convex) -> Option<Self> {
        match *shape {
            Convex::Sphere { radius } => self.within_ball(0.0, radius),
            Convex::Cuboid { half_size } => (0..3).try_fold(self, |ray, axis| {
                ray.within_slab(DVec3::AXES[axis], half_size[axis])
            }),
            Convex::Cylinder {
                radius,
                half_height,
            } => self.within_cylinder(radius, half_height),
            Convex::Capsule {
                radius,
                half_length,
            } => {
                let parts = [
                    self.within_ball(-half_length, radius),
                    self.within_ball(half_length, radius),
                    self.within_cylinder(radius, half_length),
                ];
                let entered = parts.into_iter().flatten();
                entered.min_by(|a, b| a.enter.total_cmp(&b.enter))
            }
            Convex::Hull(ref hull) => hull.faces().iter().try_fold(self, |ray, face| {
                ray.behind(face.normal.as_dvec3(), face.offset)
            }),
            Convex::Triangle(ref corners) => self.through(corners),
            Convex::HalfSpace => self.behind(DVec3::Y, 0.0),
        }
    }

    fn cut(mut self, enter: f64, leave: f64, normal: DVec3) -> Option<Self> {
        if enter >= self.enter {
            (self.enter, self.normal) = (enter, normal);
        }
        if leave < self.leave {
            self.leave = leave;
        }
        (self.enter <= self.leave).then_some(self)
    }

    fn behind(self, normal: DVec3, offset: f32) -> Option<Self> {
        let (height, climb) = (
            normal.dot(self.origin) - f64::from(offset),
            normal.dot(self.direction),
        );
        if climb < 0.0 {
            self.cut(-height / climb, f64::INFINITY, normal)
        } else if climb > 0.0 {
            self.cut(f64::NEG_INFINITY, -height / climb, normal)
        } else {
            (height <= 0.0).then_some(self)
        }
    }

    /// Two triangles get the same number for the edge that they share, so no ray slips between them.
    fn through(self, corners: &[Vec3; 3]) -> Option<Self> {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3() - self.origin);
        let turns = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(self.direction));
        let (turns, area) = (DVec3::from(turns), triangle::doubled_area(corners));
        let climb = area.dot(self.direction);
        if climb == 0.0 || turns.min_element() < 0.0 && turns.max_element() > 0.0 {
            return None;
        }
        let distance = area.dot(a) / climb;
        self.cut(distance, distance, area.normalize() * -climb.signum())
    }

    fn within_slab(self, axis: DVec3, half_width: f32) -> Option<Self> {
        self.behind(axis, half_width)?.behind(-axis, half_width)
    }

    fn within_ball(self, center_y: f32, radius: f32) -> Option<Self> {
        self.within_radius(
            self.origin - DVec3::Y * f64::from(center_y),
            self.direction,
            radius.into(),
        )
    }

    fn within_cylinder(self, radius: f32, half_height: f32) -> Option<Self> {
        self.within_slab(DVec3::Y, half_height)?.within_radius(
            self.origin.with_y(0.0),
            self.direction.with_y(0.0),
            radius.into(),
        )
    }

    /// Where `start + rate * t` is no longer than `radius`. Measuring from the closest approach
    /// avoids the cancellation in the usual quadratic formula.
    fn within_radius(self, start: DVec3, rate: DVec3, radius: f64) -> Option<Self> {
        if rate == DVec3::ZERO {
            return (start.length() <= radius).then_some(self);
        }
        let closest = -start.dot(rate) / rate.length_squared();
        let spare = radius * radius - (start + rate * closest).length_squared();
        let half_chord = (spare >= 0.0).then(|| (spare / rate.length_squared()).sqrt())?;
        let enter = closest - half_chord;
        self.cut(enter, closest + half_chord, (start + rate * enter) / radius)
    }
}
