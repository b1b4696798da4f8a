//! Polygons for the primitives, as stacks of rings around Y.
//!
//! A polygon with its corners on a circle has less area than the circle. So the corners are moved
//! out until the areas agree. For sides that each span the angle δ:
//!
//! ```text
//! corner radius = r √(δ / sin δ)
//! ```
//!
//! The error in a part that a plane cuts off then alternates in sign from side to side, and cancels.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3};

/// Counter-clockwise from outside.
pub type Polygon = Vec<DVec3>;

/// The sides of a cylinder or a cone. They cost one face each.
const SIDES: usize = 48;
/// The sides of a quarter circle, on a surface that curves both ways.
const QUARTER: usize = 6;

/// `middle` is the height of its centre.
pub fn cuboid(half_size: DVec3, middle: f64) -> Vec<Polygon> {
    let ring = |y| Vec::from(QUADRANTS.map(|it| at_height(it * across(half_size), middle + y)));
    stack(vec![ring(-half_size.y), ring(half_size.y)])
}

/// `radii` are at the bottom and at the top.
pub fn frustum(radii: [f64; 2], half_height: f64) -> Vec<Polygon> {
    stack(vec![
        circle(radii[0], -half_height, SIDES),
        circle(radii[1], half_height, SIDES),
    ])
}

/// With no radius it is a capsule, and with no height either it is a sphere.
pub fn round_cylinder(radius: f64, half_height: f64, border: f64) -> Vec<Polygon> {
    let ring = |it: DVec2| circle(radius + it.x, it.y, 4 * QUARTER);
    stack(profile(half_height, border).map(ring).collect())
}

pub fn round_cuboid(half_size: DVec3, border: f64) -> Vec<Polygon> {
    let ring = |level: DVec2| {
        let mut arc = quarter_circle();
        let mut ring = Vec::new();
        for quadrant in QUADRANTS {
            let corner = quadrant * across(half_size);
            ring.extend(arc.map(|it| at_height(corner + it * level.x, level.y)));
            arc = arc.map(DVec2::perp);
        }
        ring
    };
    stack(profile(half_size.y, border).map(ring).collect())
}

const QUADRANTS: [DVec2; 4] = [
    DVec2::new(1.0, 1.0),
    DVec2::new(-1.0, 1.0),
    DVec2::new(-1.0, -1.0),
    DVec2::new(1.0, -1.0),
];

fn across(size: DVec3) -> DVec2 {
    DVec2::new(size.z, size.x)
}

fn at_height(point: DVec2, y: f64) -> DVec3 {
    DVec3::new(point.y, y, point.x)
}

fn spoke(angle: f64) -> DVec2 {
    let (sine, cosine) = libm::sincos(angle);
    DVec2::new(cosine, sine)
}

fn circle(radius: f64, y: f64, sides: usize) -> Polygon {
    let step = TAU / sides as f64;
    let radius = radius * (step / libm::sin(step)).sqrt();
    // Sides face along X and Z, which keeps the bounding box tight.
    let corner = |index| at_height(radius * spoke((index as f64 + 0.5) * step), y);
    (0..sides).map(corner).collect()
}

/// From X to Y, with a radius of one. Its ends stay on the circle, where flat faces meet them, so
/// the corners between make up all the area.
fn quarter_circle() -> [DVec2; QUARTER + 1] {
    let (step, inner) = (FRAC_PI_2 / QUARTER as f64, (QUARTER - 2) as f64);
    // The triangles from the centre have the area sin δ (2 ρ + inner ρ²) / 2, which must be π / 4.
    let radius = ((1.0 + inner * FRAC_PI_2 / libm::sin(step)).sqrt() - 1.0) / inner;
    std::array::from_fn(|index| match index {
        0 => DVec2::X,
        QUARTER => DVec2::Y,
        _ => radius * spoke(index as f64 * step),
    })
}

/// A border's width and height at each ring, from the bottom up.
fn profile(half_height: f64, border: f64) -> impl Iterator<Item = DVec2> {
    let upper = quarter_circle().map(|it| it * border + DVec2::Y * half_height);
    let lower = upper.into_iter().rev().map(|it| DVec2::new(it.x, -it.y));
    lower.chain(upper)
}

/// Joins each ring to the next, and closes both ends. Some faces may have no area.
fn stack(rings: Vec<Polygon>) -> Vec<Polygon> {
    let mut faces = Vec::new();
    for pair in rings.windows(2) {
        let (low, high) = (&pair[0], &pair[1]);
        faces.extend((0..low.len()).map(|index| {
            let next = (index + 1) % low.len();
            vec![low[index], low[next], high[next], high[index]]
        }));
    }
    faces.push(rings[0].iter().rev().copied().collect());
    faces.extend(rings.last().cloned());
    faces
}
