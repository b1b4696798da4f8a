//! Ray casts against one convex shape.

use crate::geometry::Convex;
use crate::geometry::ray::{Ray, RayHit};
use crate::math::{DVec3, Vec3};

/// In the shape's frame, with a unit direction. A ray that starts inside hits at distance zero.
pub fn cast_ray(
    shape: &Convex,
    origin: impl Into<DVec3> + Copy,
    direction: Vec3,
    max_distance: f32,
) -> Option<RayHit> {
    let inside = shape.clip_ray(Ray::new(origin, direction, max_distance)?)?;
    Some(RayHit {
        distance: inside.enter as f32,
        normal: inside.normal.as_vec3(),
        element: None,
    })
}

/// As [`cast_ray`], but a ray that starts inside hits where it leaves. The normal there faces the
/// ray.
pub fn cast_ray_at_surface(
    shape: &Convex,
    origin: impl Into<DVec3> + Copy,
    direction: Vec3,
    max_distance: f32,
) -> Option<RayHit> {
    let ahead = Ray::new(origin, direction, max_distance)?;
    if shape.clip_ray(ahead)?.enter > 0.0 {
        return cast_ray(shape, origin, direction, max_distance);
    }
    // The exit is the entry of the whole line, reversed.
    let backwards = Ray {
        direction: -ahead.direction,
        enter: f64::NEG_INFINITY,
        leave: f64::INFINITY,
        ..ahead
    };
    let exit = shape.clip_ray(backwards)?;
    let distance = exit.enter.abs() as f32;
    (distance.is_finite() && distance <= max_distance).then(|| RayHit {
        distance,
        normal: (exit.normal * -exit.normal.dot(ahead.direction).signum()).as_vec3(),
        element: None,
    })
}
