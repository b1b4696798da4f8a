//! Seeded tests against closed forms and the slow, plain methods of [`oracle`].

mod casts;
mod distance;
mod hulls;
mod impacts;
mod manifolds;
mod mass;
mod meshes;
mod oracle;
mod rays;
mod resting;
mod triangles;
mod validation;
mod voxels;

use std::f32::consts::TAU;
use std::sync::Arc;

use super::{Convex, Hull, Manifold, NarrowPhaseMethod, PairCache, collide};
use crate::common::Dice;
use crate::math::{Pose, Rot, Vec3};

const METHODS: [NarrowPhaseMethod; 2] = [NarrowPhaseMethod::Fastest, NarrowPhaseMethod::GjkEpa];
const CUBE: Convex = Convex::Cuboid {
    half_size: Vec3::splat(0.5),
};

impl Dice {
    fn direction(&mut self) -> Vec3 {
        let (y, angle) = (self.between(-1.0, 1.0), self.between(0.0, TAU));
        (on_circle(angle) * (1.0 - y * y).sqrt())
            .with_y(y)
            .normalize()
    }

    fn rotation(&mut self) -> Rot {
        Rot::from_scaled_axis(self.direction() * self.between(0.0, TAU))
    }

    fn pose(&mut self, size: f32) -> Pose {
        Pose::new(self.vector(size), self.rotation())
    }

    /// Faces and edges that are parallel, or nearly, are where algorithms fail.
    fn awkward_rotation(&mut self) -> Rot {
        let mut quarters =
            |axis: Vec3| Rot::from_scaled_axis(axis * (self.below(4) as f32 * TAU / 4.0));
        let square = quarters(Vec3::X) * quarters(Vec3::Y);
        match self.below(6) {
            0 => square,
            1 => Rot::from_scaled_axis(self.vector(1e-4)) * square,
            2 => Rot::from_scaled_axis(self.vector(0.02)) * square,
            3 => Rot::from_scaled_axis(Vec3::Y * self.between(0.0, TAU)) * square,
            _ => self.rotation(),
        }
    }

    /// One in four is a sliver.
    fn triangle(&mut self, size: f32) -> Convex {
        let [a, b, c] = [(); 3].map(|()| self.vector(size));
        let width = if self.below(4) == 0 { 0.01 } else { 1.0 };
        Convex::Triangle([a, b, a.midpoint(b).lerp(c, width)])
    }

    fn shape(&mut self, size: f32) -> Convex {
        let [x, y, z] = [(); 3].map(|()| size * self.between(0.15, 1.0));
        match self.below(10) {
            0 => Convex::Sphere { radius: x },
            1 | 2 => Convex::Cuboid {
                half_size: Vec3::new(x, y, z),
            },
            3 => Convex::Capsule {
                radius: x,
                half_length: y,
            },
            4 => Convex::Cylinder {
                radius: x,
                half_height: y,
            },
            5 => prism(3 + self.below(6), x, y),
            6 => Convex::Cone {
                radius: x,
                half_height: y,
            },
            7 => Convex::RoundCuboid {
                half_size: 0.7 * Vec3::new(x, y, z),
                border: size * self.between(0.02, 0.3),
            },
            8 => Convex::RoundCylinder {
                radius: 0.7 * x,
                half_height: 0.7 * y,
                border: 0.3 * z,
            },
            _ => hull(&[(); 14].map(|()| self.direction() * Vec3::new(x, y, z))),
        }
    }
}

/// A new shape must be named here, and then [`Dice::shape`] must draw it for this test to pass.
#[test]
fn random_shapes_include_every_bounded_solid() {
    /// How many numbers the match below gives.
    const KINDS: usize = 8;

    let (mut random, mut drawn) = (Dice(1), [false; KINDS]);
    for _ in 0..200 {
        let kind = match random.shape(1.0) {
            Convex::Sphere { .. } => 0,
            Convex::Cuboid { .. } => 1,
            Convex::Capsule { .. } => 2,
            Convex::Cylinder { .. } => 3,
            Convex::Hull(_) => 4,
            Convex::Cone { .. } => 5,
            Convex::RoundCuboid { .. } => 6,
            Convex::RoundCylinder { .. } => 7,
            Convex::Triangle(_) | Convex::HalfSpace => unreachable!("they have tests of their own"),
        };
        drawn[kind] = true;
    }
    assert_eq!(drawn, [true; KINDS]);
}

fn on_circle(angle: f32) -> Vec3 {
    Vec3::new(libm::cosf(angle), 0.0, libm::sinf(angle))
}

fn hull(points: &[Vec3]) -> Convex {
    Convex::Hull(Arc::new(Hull::new(points).unwrap()))
}

fn box_corners(half_size: Vec3) -> [Vec3; 8] {
    let sign = |index: usize, bit: usize| if index & bit == 0 { -1.0 } else { 1.0 };
    std::array::from_fn(|i| half_size * Vec3::new(sign(i, 1), sign(i, 2), sign(i, 4)))
}

fn prism_corners(sides: usize, radius: f32, half_height: f32) -> Vec<Vec3> {
    let ring = (0..sides).map(|i| on_circle(TAU * i as f32 / sides as f32) * radius);
    ring.flat_map(|point| [point.with_y(-half_height), point.with_y(half_height)])
        .collect()
}

fn prism(sides: usize, radius: f32, half_height: f32) -> Convex {
    hull(&prism_corners(sides, radius, half_height))
}

fn at(x: f32, y: f32, z: f32) -> Pose {
    Pose::new(Vec3::new(x, y, z), Rot::IDENTITY)
}

fn collide_afresh(
    a: &Convex,
    b: &Convex,
    b_in_a: Pose,
    margin: f32,
    method: NarrowPhaseMethod,
) -> Manifold {
    collide(a, b, b_in_a, margin, method, &mut PairCache::default())
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not {expected} within {tolerance}"
    );
}
