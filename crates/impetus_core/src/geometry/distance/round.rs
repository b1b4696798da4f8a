//! Closed forms for a sphere against a shape, and for the sides of capsules and cylinders.
//!
//! ```text
//! sphere:  separation = distance(centre, shape) - radius
//! sides:   separation = distance(segment_a, segment_b) - radius_a - radius_b
//! ```
//!
//! For the closest points of two segments, see Ericson 2005, "Real-Time Collision Detection",
//! section 5.1.9.

use super::Proximity;
use crate::geometry::Convex;
use crate::geometry::posed_shapes::PosedShapes;
use crate::math::{Pose, Vec3, clamp_abs, direction_and_length};

/// `None` unless one shape is a sphere, and the other has a closed form for its distance to a
/// point.
#[inline(always)]
pub fn with_sphere(a: &Convex, b: &Convex, b_in_a: Pose) -> Option<Proximity> {
    if let Convex::Sphere { radius } = *b {
        let (normal, distance) = a.point_distance(b_in_a.position)?;
        let on_a = b_in_a.position - normal * distance;
        Some(Proximity {
            normal,
            separation: distance - radius,
            on_a,
        })
    } else if let Convex::Sphere { radius } = *a {
        let (outward, distance) = b.point_distance(b_in_a.to_local_point(Vec3::ZERO))?;
        let normal = b_in_a.rotation * -outward;
        Some(Proximity {
            normal,
            separation: distance - radius,
            on_a: normal * radius,
        })
    } else {
        None
    }
}

/// Capsules, and cylinders that touch on their sides, are closest where their axes are. `None` for
/// other shapes, for a cylinder's cap or rim, and for axes that nearly intersect.
#[inline]
pub fn between_axes(pair: &PosedShapes) -> Option<Proximity> {
    let ((radius_a, half_a), (radius_b, half_b)) =
        (radius_and_half_axis(pair.a)?, radius_and_half_axis(pair.b)?);
    let axis_b = pair.b_axes.y_axis;
    let (on_a, on_b) =
        closest_points_on_segments((Vec3::Y, half_a), (axis_b, half_b), pair.b_position);
    let (normal, distance) = direction_and_length(on_b - on_a)?;
    let separation = distance - radius_a - radius_b;
    // Deep inside a short cylinder, the penetration through a cap may be less.
    let on_side = |shape: &Convex, axis: Vec3| {
        matches!(shape, Convex::Capsule { .. })
            || normal.dot(axis).abs() < 1e-5
                && (separation >= 0.0
                    || separation > -0.05 * pair.scale
                        && separation > pair.gap_along(axis).max(pair.gap_along(-axis)))
    };
    (distance > pair.tolerance() && on_side(pair.a, Vec3::Y) && on_side(pair.b, axis_b)).then(
        || Proximity {
            normal,
            separation,
            on_a: on_a + normal * radius_a,
        },
    )
}

/// The radius, and half the length of the axis.
#[inline]
fn radius_and_half_axis(shape: &Convex) -> Option<(f32, f32)> {
    match *shape {
        Convex::Capsule {
            radius,
            half_length,
        } => Some((radius, half_length)),
        Convex::Cylinder {
            radius,
            half_height,
        } => Some((radius, half_height)),
        _ => None,
    }
}

/// Each segment is a unit direction and half a length. The first is centred on the origin.
#[inline]
fn closest_points_on_segments(
    (axis_a, half_a): (Vec3, f32),
    (axis_b, half_b): (Vec3, f32),
    center_b: Vec3,
) -> (Vec3, Vec3) {
    let across = axis_a.cross(axis_b);
    let sine_squared = across.length_squared();
    let between_lines = if sine_squared > 1e-12 {
        center_b.cross(axis_b).dot(across) / sine_squared
    } else {
        0.0
    };
    let guess = axis_a * clamp_abs(between_lines, half_a);
    let on_b = center_b + axis_b * clamp_abs((guess - center_b).dot(axis_b), half_b);
    (axis_a * clamp_abs(on_b.dot(axis_a), half_a), on_b)
}
