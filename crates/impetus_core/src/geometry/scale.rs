//! Shapes under a scale, which may be unequal and may mirror.

use std::f32::consts::TAU;

use glam::Quat;

use super::ColliderShape;
use super::convex::CUBOID_CORNERS;
use super::mesh::triangulate_height_field;
use crate::math::{Mat3, Rot, Vec3};

/// Factors that differ by less than this share are equal but for the rounding of an exported model.
const EQUAL: f32 = 1e-3;
/// How many sides stand for a circle that is no longer one. They stray by 0.5% of the radius.
const SIDES: u32 = 32;

impl ColliderShape {
    /// The shape under a linear map, which may mirror it.
    ///
    /// A sphere, capsule or cylinder that does not stay round becomes a fine convex hull. A turned
    /// part of a compound is sheared just as its mesh would be, which makes a hull of a cuboid too.
    /// A shape that cannot be used stays so.
    #[doc(hidden)]
    pub fn mapped(&self, map: Mat3) -> Self {
        let carry = |points: &[Vec3]| points.iter().map(|&point| map * point).collect();
        let mesh = |vertices: &[Vec3], triangles: &[[u32; 3]]| {
            let is_mirrored = map.determinant() < 0.0;
            let wind = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
            Self::TriangleMesh {
                vertices: carry(vertices),
                triangles: triangles.iter().map(wind).collect(),
            }
        };
        if let Some(resized) = factors_of(map).and_then(|factors| self.resized(factors)) {
            return resized;
        }
        match self {
            Self::ConvexHull { points } => Self::ConvexHull {
                points: carry(points),
            },
            Self::TriangleMesh {
                vertices,
                triangles,
            } => mesh(vertices, triangles),
            Self::HeightField { heights, scale } => triangulate_height_field(heights, *scale)
                .map_or_else(|_| self.clone(), |grid| mesh(&grid.0, &grid.1)),
            Self::HalfSpace { outward_normal } => Self::HalfSpace {
                outward_normal: map.inverse().transpose() * *outward_normal,
            },
            Self::Compound { parts } => Self::Compound {
                parts: parts.iter().map(|part| mapped_part(part, map)).collect(),
            },
            _ => self.outline().map_or_else(
                || self.clone(),
                |points| Self::ConvexHull {
                    points: carry(&points),
                },
            ),
        }
    }

    /// `Some` if the shape has sizes that can say it.
    fn resized(&self, factors: Vec3) -> Option<Self> {
        let Vec3 { x, y, z } = factors.abs();
        let are_equal = |a: f32, b: f32| (a - b).abs() <= EQUAL * a;
        let is_round = are_equal(x, z);
        let is_uniform = is_round && are_equal(x, y);
        Some(match *self {
            Self::Sphere { radius } if is_uniform => Self::Sphere { radius: radius * y },
            Self::Cuboid { size } => Self::Cuboid {
                size: size * factors.abs(),
            },
            Self::Capsule { radius, length } if is_uniform => Self::Capsule {
                radius: radius * y,
                length: length * y,
            },
            Self::Cylinder { radius, height } if is_round => Self::Cylinder {
                radius: radius * x,
                height: height * y,
            },
            Self::HeightField { ref heights, scale } => Self::HeightField {
                heights: heights.clone(),
                scale: scale * factors,
            },
            _ => return None,
        })
    }

    /// Points whose hull is a primitive, or nearly. `None` if its sizes are at fault.
    fn outline(&self) -> Option<Vec<Vec3>> {
        Some(match *self {
            Self::Sphere { radius } if radius > 0.0 => capsule_points(radius, 0.0),
            Self::Capsule { radius, length } if radius > 0.0 && length >= 0.0 => {
                capsule_points(radius, 0.5 * length)
            }
            Self::Cylinder { radius, height } if radius > 0.0 && height > 0.0 => {
                rings(radius, 0.5 * height).collect()
            }
            Self::Cuboid { size } if size.cmpgt(Vec3::ZERO).all() => CUBOID_CORNERS
                .map(|corner| 0.5 * size * corner.truncate())
                .into(),
            _ => return None,
        })
    }
}

/// The part keeps its rotation, and takes the map as its own frame sees it.
fn mapped_part(part: &(Vec3, Quat, ColliderShape), map: Mat3) -> (Vec3, Quat, ColliderShape) {
    let (position, rotation, shape) = part;
    let turn = Rot::from(*rotation).try_normalize().unwrap_or_default();
    let axes = turn.to_mat3();
    let shape = shape.mapped(axes.transpose() * map * axes);
    (map * *position, *rotation, shape)
}

/// `None` if the map does more than stretch along the axes.
fn factors_of(map: Mat3) -> Option<Vec3> {
    let factors = Vec3::new(map.x_axis.x, map.y_axis.y, map.z_axis.z);
    let shear = EQUAL * factors.abs().min_element();
    map.abs_diff_eq(Mat3::from_diagonal(factors), shear)
        .then_some(factors)
}

fn capsule_points(radius: f32, half_length: f32) -> Vec<Vec3> {
    let pole = Vec3::Y * (half_length + radius);
    let latitudes = (0..SIDES / 4).map(sine_and_cosine);
    latitudes
        .flat_map(|(sine, cosine)| rings(radius * cosine, half_length + radius * sine))
        .chain([pole, -pole])
        .collect()
}

/// A circle at `height`, and its mirror image below.
fn rings(radius: f32, height: f32) -> impl Iterator<Item = Vec3> {
    (0..SIDES)
        .map(sine_and_cosine)
        .flat_map(move |(z, x)| [height, -height].map(|y| Vec3::new(radius * x, y, radius * z)))
}

fn sine_and_cosine(side: u32) -> (f32, f32) {
    libm::sincosf(TAU * side as f32 / SIDES as f32)
}
