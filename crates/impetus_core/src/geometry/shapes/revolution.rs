//! What spheres, capsules, cylinders and cones share: they are solids of revolution about Y.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};
use std::f64::consts::PI;

use glam::{DVec3, Vec4};

use super::traits::FacePlane;
use crate::geometry::MassProperties;
use crate::geometry::collider_shape::SCALE_TOLERANCE;
use crate::math::{Mat3, Vec3, with_sign};

/// How many points of a rim stand for its cap. They and their edges are numbered first.
const RIM_POINTS: u32 = 8;
/// The number of the round side as an edge, which follows those of two rims.
pub const SIDE_EDGE: u32 = 2 * RIM_POINTS;
/// The numbers of a rim as an edge, where another edge enters its cap and where it leaves.
pub const RIM_CROSSINGS: [u32; 2] = [SIDE_EDGE + 1, SIDE_EDGE + 2];
/// The resolution of [`rim_id`].
const RIM_STEPS: f32 = 8191.0;
/// How many sides approximate a circle under an unequal scale. The error is 0.5% of the radius.
const SIDES: u32 = 32;

/// The unit vector at right angles to Y that is nearest to `direction`.
#[inline]
pub fn radial(direction: Vec3) -> Vec3 {
    let across = direction.with_y(0.0);
    if across.length_squared() > f32::MIN_POSITIVE {
        across.normalize()
    } else {
        Vec3::X
    }
}

/// A rim has no vertices to number, so its id holds the cap, the sign of Z, and in the other 14
/// bits the place along X on the diamond `|x| + |z| = 1`.
#[inline]
pub fn rim_id(outward: Vec3, top: bool) -> u16 {
    let x = outward.x / (outward.x.abs() + outward.z.abs());
    (((x + 1.0) * RIM_STEPS + 0.5) as u16) << 2 | u16::from(outward.z > 0.0) << 1 | u16::from(top)
}

#[inline]
pub fn rim_direction(id: u16) -> Vec3 {
    let x = f32::from(id >> 2) / RIM_STEPS - 1.0;
    Vec3::new(x, 0.0, with_sign(1.0 - x.abs(), id & 2 != 0)).normalize()
}

/// The segment of a round side that passes through `middle`, or that point if it has no length.
#[inline]
pub fn add_side(middle: Vec3, half_length: f32, mut add: impl FnMut(Vec4, u32, u32)) {
    let first = SIDE_EDGE;
    add(middle.with_y(-half_length).extend(0.0), first, first);
    if half_length > 0.0 {
        add(middle.with_y(half_length).extend(0.0), first + 1, first);
    }
}

/// A disc as an octagon. Its vertices are fixed on the rim, so a standing cylinder keeps its contact
/// points from step to step. If it tilts, the vertex nearest to the support point moves there.
#[inline]
pub fn add_cap(cap: FacePlane, radius: f32, direction: Vec3, mut add: impl FnMut(Vec4, u32, u32)) {
    const D: f32 = FRAC_1_SQRT_2;
    const OCTAGON: [(f32, f32); RIM_POINTS as usize] = [
        (1.0, 0.0),
        (D, D),
        (0.0, 1.0),
        (-D, D),
        (-1.0, 0.0),
        (-D, -D),
        (0.0, -1.0),
        (D, -D),
    ];
    /// The cosine of half the angle between two points, rounded down.
    const NEAREST: f32 = 0.9238;
    /// Radians. Below it the rim sags between two points by under 1e-4 of the radius.
    const TILTED: f32 = 1e-3;

    let tilted = direction.with_y(0.0).length_squared() > TILTED * TILTED;
    let mut lowest = tilted.then(|| radial(direction));
    for (number, (x, z)) in (cap.index % 2 * RIM_POINTS..).zip(OCTAGON) {
        let fixed = Vec3::new(x, 0.0, -z * cap.normal.y);
        let outward = lowest
            .take_if(|lowest| lowest.dot(fixed) > NEAREST)
            .unwrap_or(fixed);
        add(
            (outward * radius + cap.normal * cap.offset).extend(0.0),
            number,
            number,
        );
    }
}

/// Half the size of the box around a disc that lies across the second of these axes.
#[inline]
pub fn disc_half_size(axes: Mat3, radius: f32) -> Vec3 {
    (axes.x_axis * axes.x_axis + axes.z_axis * axes.z_axis).map(f32::sqrt) * radius
}

/// Whether a scale leaves circles about Y as circles.
pub fn stays_round(factors: Vec3) -> bool {
    are_equal(factors.x, factors.z)
}

pub fn is_uniform(factors: Vec3) -> bool {
    stays_round(factors) && are_equal(factors.x, factors.y)
}

fn are_equal(a: f32, b: f32) -> bool {
    (a - b).abs() <= SCALE_TOLERANCE * a
}

pub fn capsule_points(radius: f32, half_length: f32) -> Vec<Vec3> {
    let pole = Vec3::Y * (half_length + radius);
    quarter_circle()
        .flat_map(|(sine, cosine)| rings(radius * cosine, half_length + radius * sine))
        .chain([pole, -pole])
        .collect()
}

/// The sines and cosines of the latitudes from the equator up, without the pole.
pub fn quarter_circle() -> impl Iterator<Item = (f32, f32)> {
    (0..SIDES / 4).map(sine_and_cosine)
}

/// A circle at `height`, and its mirror image below.
pub fn rings(radius: f32, height: f32) -> impl Iterator<Item = Vec3> {
    (0..SIDES)
        .map(sine_and_cosine)
        .flat_map(move |(z, x)| [height, -height].map(|y| Vec3::new(radius * x, y, radius * z)))
}

fn sine_and_cosine(side: u32) -> (f32, f32) {
    libm::sincosf(TAU * side as f32 / SIDES as f32)
}

/// The mass and the principal moments, at density 1.
pub fn cylinder_mass(radius: f64, half_height: f64) -> (f64, DVec3) {
    let mass = 2.0 * PI * radius * radius * half_height;
    let across = radius * radius / 4.0 + half_height * half_height / 3.0;
    (
        mass,
        DVec3::new(across, radius * radius / 2.0, across) * mass,
    )
}

/// At density 1: a cylinder and two half spheres.
pub fn capsule_mass(radius: f64, half_length: f64) -> MassProperties {
    let (shaft, shaft_inertia) = cylinder_mass(radius, half_length);
    let caps = 4.0 / 3.0 * PI * radius * radius * radius;
    let along = 0.4 * caps * radius * radius;
    // Each cap's own centre lies 3/8 of the radius beyond the shaft.
    let across = along + caps * half_length * (half_length + 0.75 * radius);
    MassProperties::centered(
        shaft + caps,
        shaft_inertia + DVec3::new(across, along, across),
    )
}
