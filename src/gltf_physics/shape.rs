//! The shapes of `KHR_implicit_shapes`.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;

use super::schema::{Parsed, Plane, Shape, Tapered};
use crate::Collider;
use crate::validation::{MAX_DISTANCE, Quantity};

/// A tapered shape is a hull with this many sides, like any other round shape that becomes one.
const SIDES: usize = 32;
const HALF_TURN_ABOUT_X: Quat = Quat::from_xyzw(1.0, 0.0, 0.0, 0.0);
const LENGTH: Quantity = Quantity::new("a length", f32::MIN_POSITIVE, MAX_DISTANCE);
const RADIUS: Quantity = Quantity::new("a radius", 0.0, MAX_DISTANCE);

/// A negative scale must not mirror these shapes, so one under such a scale is built `upside_down`.
pub fn build(shape: Shape, upside_down: bool, notes: &mut Vec<String>) -> Parsed<Collider> {
    let given = [
        ("plane", shape.plane.is_some()),
        ("sphere", shape.sphere.is_some()),
        ("box", shape.r#box.is_some()),
        ("cylinder", shape.cylinder.is_some()),
        ("capsule", shape.capsule.is_some()),
    ];
    let kind = shape.r#type.as_str();
    if let Some((other, _)) = given
        .iter()
        .find(|&&(name, is_given)| is_given && name != kind)
    {
        return Err(format!("its type is {kind:?}, but it describes a {other}"));
    }
    Ok(match kind {
        "plane" => plane(shape.plane.unwrap_or_default(), upside_down, notes)?,
        "sphere" => Collider::sphere(shape.sphere.and_then(|it| it.radius).unwrap_or(0.5)),
        "box" => {
            let size = shape.r#box.and_then(|it| it.size).unwrap_or(Vec3::ONE);
            Collider::cuboid(size.x, size.y, size.z)
        }
        "cylinder" => cylinder(sizes(shape.cylinder, upside_down)?),
        "capsule" => capsule(sizes(shape.capsule, upside_down)?),
        _ => return Err(format!("the type {kind:?} is not supported")),
    })
}

fn plane(plane: Plane, upside_down: bool, notes: &mut Vec<String>) -> Parsed<Collider> {
    match (plane.size_x, plane.size_z) {
        (None, None) if !plane.double_sided => Ok(Collider::half_space(if upside_down {
            Vec3::NEG_Y
        } else {
            Vec3::Y
        })),
        (Some(x), Some(z)) => {
            if !plane.double_sided {
                notes.push("a plane with a size collides on both sides, not only on one".into());
            }
            let half = 0.5 * vec3(check(LENGTH, x)?, 0.0, check(LENGTH, z)?);
            let corners = [-half, half.with_x(-half.x), half, half.with_z(-half.z)];
            Ok(Collider::trimesh(
                corners.into(),
                vec![[0, 1, 2], [0, 2, 3]],
            ))
        }
        _ => Err("a plane that is endless is supported only if it has one side and no size".into()),
    }
}

fn check(quantity: Quantity, value: f32) -> Parsed<f32> {
    quantity.check(value).map_err(|problem| problem.to_string())
}

/// The height, and the radii at the bottom and the top.
fn sizes(shape: Option<Tapered>, upside_down: bool) -> Parsed<(f32, [f32; 2])> {
    let shape = shape.unwrap_or_default();
    let bottom = check(RADIUS, shape.radius_bottom.unwrap_or(0.25))?;
    let top = check(RADIUS, shape.radius_top.unwrap_or(0.25))?;
    let height = Quantity::new("the height", 0.0, MAX_DISTANCE);
    let radii = if upside_down {
        [top, bottom]
    } else {
        [bottom, top]
    };
    Ok((check(height, shape.height.unwrap_or(0.5))?, radii))
}

fn cylinder((height, radii): (f32, [f32; 2])) -> Collider {
    match radii {
        [bottom, top] if bottom == top => Collider::cylinder(top, height),
        [bottom, 0.0] => Collider::cone(bottom, height),
        [0.0, top] => {
            Collider::compound([(Vec3::ZERO, HALF_TURN_ABOUT_X, Collider::cone(top, height))])
        }
        [bottom, top] => lathe([vec2(bottom, -0.5 * height), vec2(top, 0.5 * height)]),
    }
}

/// `height` is the distance between the centres of the two spheres.
fn capsule((height, [bottom, top]): (f32, [f32; 2])) -> Collider {
    if bottom == top {
        return Collider::capsule(top, height);
    }
    // For each direction, the point of either sphere that reaches furthest in it.
    let rings = SIDES / 2;
    lathe((0..=rings).map(|ring| {
        let (sine, cosine) = libm::sincosf(PI * ring as f32 / rings as f32);
        let is_top = height * cosine + top > bottom;
        let (radius, centre) = if is_top { (top, 0.5) } else { (bottom, -0.5) };
        vec2(radius * sine, centre * height + radius * cosine)
    }))
}

/// The hull of an outline that is turned about Y.
fn lathe(outline: impl IntoIterator<Item = Vec2>) -> Collider {
    Collider::convex_hull(outline.into_iter().flat_map(|point| {
        (0..SIDES).map(move |side| {
            let (sine, cosine) = libm::sincosf(TAU * side as f32 / SIDES as f32);
            vec3(point.x * cosine, point.y, point.x * sine)
        })
    }))
}
