//! Closed forms for spheres, and for shapes that are round about an axis.

use super::Proximity;
use crate::geometry::convex::{radial, signed};
use crate::geometry::pair::{Pair, greatest, least};
use crate::geometry::{Convex, triangle};
use crate::math::{Pose, Vec3};

/// `None` unless one shape is a sphere and the other is not a hull.
#[inline(always)]
pub fn with_sphere(a: &Convex, b: &Convex, b_in_a: Pose) -> Option<Proximity> {
    if let Convex::Sphere { radius } = *b {
        let (normal, distance) = point_outside(a, b_in_a.position)?;
        let on_a = b_in_a.position - normal * distance;
        Some(Proximity {
            normal,
            separation: distance - radius,
            on_a,
        })
    } else if let Convex::Sphere { radius } = *a {
        let (outward, distance) = point_outside(b, b_in_a.to_local_point(Vec3::ZERO))?;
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

/// The normal of the surface nearest to a point, and the point's height over it.
#[inline(always)]
fn point_outside(shape: &Convex, point: Vec3) -> Option<(Vec3, f32)> {
    match *shape {
        Convex::Sphere { radius } => {
            let (normal, distance) = split(point).unwrap_or((Vec3::Y, 0.0));
            Some((normal, distance - radius))
        }
        Convex::Capsule {
            radius,
            half_length,
        } => {
            let offset = point.with_y(point.y - within(point.y, half_length));
            let (normal, distance) = split(offset).unwrap_or((Vec3::X, 0.0));
            Some((normal, distance - radius))
        }
        Convex::Cuboid { half_size } => Some(point_outside_cuboid(half_size, point)),
        Convex::Cylinder {
            radius,
            half_height,
        } => {
            // In the plane through the axis and the point, a cylinder is a rectangle.
            let outward = radial(point);
            let section = Vec3::new(radius, half_height, f32::INFINITY);
            let (normal, distance) =
                point_outside_cuboid(section, Vec3::new(point.dot(outward), point.y, 0.0));
            Some(((outward * normal.x).with_y(normal.y), distance))
        }
        Convex::Triangle(ref corners) => Some(triangle::point_outside(corners, point)),
        Convex::HalfSpace => Some((Vec3::Y, point.y)),
        Convex::Hull(_) => None,
    }
}

#[inline]
fn point_outside_cuboid(half_size: Vec3, point: Vec3) -> (Vec3, f32) {
    let beyond = point.abs() - half_size;
    split(beyond.max(Vec3::ZERO).copysign(point)).unwrap_or_else(|| {
        let axis = beyond.max_position();
        (
            Vec3::AXES[axis] * signed(1.0, point[axis] >= 0.0),
            beyond[axis],
        )
    })
}

/// Capsules, and cylinders that meet on their sides, are nearest where their axes are.
/// `None` for other shapes, for a cylinder's cap or rim, and for axes that all but cross.
#[inline]
pub fn between_rods(pair: &Pair) -> Option<Proximity> {
    let ((radius_a, half_a), (radius_b, half_b)) = (rod(pair.a)?, rod(pair.b)?);
    let axis_b = pair.b_axes.y_axis;
    let (on_a, on_b) = nearest_on_segments((Vec3::Y, half_a), (axis_b, half_b), pair.b_position);
    let (normal, distance) = split(on_b - on_a)?;
    let separation = distance - radius_a - radius_b;
    // Deep inside a short cylinder, the way out through a cap may be the shorter.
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
fn rod(shape: &Convex) -> Option<(f32, f32)> {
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
fn nearest_on_segments(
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
    let guess = axis_a * within(between_lines, half_a);
    let on_b = center_b + axis_b * within((guess - center_b).dot(axis_b), half_b);
    (axis_a * within(on_b.dot(axis_a), half_a), on_b)
}

#[inline]
fn within(value: f32, limit: f32) -> f32 {
    greatest(least(value, limit), -limit)
}

/// A vector's direction and length, if it has a direction.
#[inline]
fn split(vector: Vec3) -> Option<(Vec3, f32)> {
    let length_squared = vector.length_squared();
    let length = length_squared.sqrt();
    (length_squared > f32::MIN_POSITIVE).then(|| (vector / length, length))
}
