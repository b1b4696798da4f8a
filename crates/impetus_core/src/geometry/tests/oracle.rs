//! Slow answers, straight from the shapes' definitions.

use glam::DVec3;

use super::{Dice, box_corners};
use crate::geometry::Convex;
use crate::math::{Pose, Vec3};

/// A shape as its surface's definition has it, with none of the product's queries.
pub struct Plain {
    shape: Convex,
    polygons: Vec<(Vec3, Vec<Vec3>)>,
    vertices: Vec<DVec3>,
}

impl Plain {
    pub fn new(shape: &Convex) -> Self {
        let polygons: Vec<_> = match shape {
            Convex::Hull(hull) => hull.polygons().collect(),
            &Convex::Triangle([a, b, c]) => {
                let [p, q, r] = [a, b, c].map(|corner| corner.as_dvec3());
                let normal = (q - p).cross(r - p).normalize().as_vec3();
                // A prism of no height.
                let wall =
                    |from: Vec3, to: Vec3| ((to - from).cross(normal).normalize(), vec![from, to]);
                vec![
                    (normal, vec![a, b, c]),
                    (-normal, vec![a, c, b]),
                    wall(a, b),
                    wall(b, c),
                    wall(c, a),
                ]
            }
            Convex::Sphere { .. }
            | Convex::Cuboid { .. }
            | Convex::Capsule { .. }
            | Convex::Cylinder { .. }
            | Convex::Cone { .. }
            | Convex::RoundCuboid { .. }
            | Convex::RoundCylinder { .. }
            | Convex::HalfSpace => Vec::new(),
        };
        let mut vertices: Vec<Vec3> = match *shape {
            Convex::Cuboid { half_size } | Convex::RoundCuboid { half_size, .. } => {
                box_corners(half_size).into()
            }
            _ => polygons
                .iter()
                .flat_map(|polygon| polygon.1.clone())
                .collect(),
        };
        vertices.sort_by_key(|vertex| vertex.to_array().map(f32::to_bits));
        vertices.dedup();
        Self {
            shape: shape.clone(),
            polygons,
            vertices: vertices.iter().map(|v| v.as_dvec3()).collect(),
        }
    }

    /// How far it reaches along a unit direction.
    pub fn height(&self, direction: DVec3) -> f64 {
        match self.shape {
            Convex::Sphere { radius } => radius.into(),
            Convex::Capsule {
                radius,
                half_length,
            } => f64::from(radius) + f64::from(half_length) * direction.y.abs(),
            Convex::Cylinder {
                radius,
                half_height,
            } => {
                f64::from(radius) * direction.with_y(0.0).length()
                    + f64::from(half_height) * direction.y.abs()
            }
            Convex::Cone {
                radius,
                half_height,
            } => {
                let of_apex = f64::from(half_height) * direction.y;
                of_apex.max(f64::from(radius) * direction.with_y(0.0).length() - of_apex)
            }
            Convex::RoundCuboid { half_size, border } => {
                half_size.as_dvec3().dot(direction.abs()) + f64::from(border)
            }
            Convex::RoundCylinder {
                radius,
                half_height,
                border,
            } => {
                Self::new(&Convex::Cylinder {
                    radius,
                    half_height,
                })
                .height(direction)
                    + f64::from(border)
            }
            Convex::Cuboid { .. } | Convex::Hull(_) | Convex::Triangle(_) | Convex::HalfSpace => {
                self.vertices
                    .iter()
                    .map(|vertex| vertex.dot(direction))
                    .fold(f64::MIN, f64::max)
            }
        }
    }

    /// Zero on the surface, negative inside, and never more than the distance outside.
    pub fn level(&self, point: Vec3) -> f32 {
        match self.shape {
            Convex::Sphere { radius } => point.length() - radius,
            Convex::Cuboid { half_size } => (point.abs() - half_size).max_element(),
            Convex::Capsule {
                radius,
                half_length,
            } => point.distance(Vec3::Y * point.y.clamp(-half_length, half_length)) - radius,
            Convex::Cylinder {
                radius,
                half_height,
            } => (point.with_y(0.0).length() - radius).max(point.y.abs() - half_height),
            Convex::Cone {
                radius,
                half_height,
            } => {
                let (across, height) = (point.with_y(0.0).length(), 2.0 * half_height);
                let over_side = height * across + radius * (point.y - half_height);
                (over_side / libm::hypotf(radius, height)).max(-half_height - point.y)
            }
            Convex::RoundCuboid { half_size, border } => beyond(point.abs() - half_size) - border,
            Convex::RoundCylinder {
                radius,
                half_height,
                border,
            } => {
                let across = point.with_y(0.0).length() - radius;
                beyond(Vec3::new(across, point.y.abs() - half_height, f32::MIN)) - border
            }
            Convex::HalfSpace => point.y,
            Convex::Hull(_) | Convex::Triangle(_) => {
                let heights = self
                    .polygons
                    .iter()
                    .map(|(normal, corners)| normal.dot(point - corners[0]));
                heights.fold(f32::MIN, f32::max)
            }
        }
    }

    fn normals(&self) -> Vec<Vec3> {
        self.polygons
            .iter()
            .map(|polygon| polygon.0)
            .chain(Vec3::AXES)
            .collect()
    }

    fn edges(&self) -> Vec<Vec3> {
        let sides = self.polygons.iter().flat_map(|(_, corners)| {
            corners
                .iter()
                .zip(corners.iter().cycle().skip(1))
                .map(|(from, to)| *to - *from)
        });
        sides
            .filter(|side| side.to_array() > [0.0; 3])
            .chain(Vec3::AXES)
            .collect()
    }
}

/// The signed distance to a corner, of a point that is this far outside each of its three faces.
fn beyond(heights: Vec3) -> f32 {
    heights.max(Vec3::ZERO).length() + heights.max_element().min(0.0)
}

pub fn gap_along(a: &Plain, b: &Plain, b_in_a: Pose, axis: Vec3) -> f32 {
    let axis = axis.as_dvec3().normalize();
    let in_b = b_in_a.rotation.to_mat3().as_dmat3().transpose() * -axis;
    (b_in_a.position.as_dvec3().dot(axis) - a.height(axis) - b.height(in_b)) as f32
}

/// The widest gap on any face normal or cross of edges, improved by a random walk. It is exact for
/// overlapping polytopes, and never more than the signed distance.
pub fn widest_gap(a: &Plain, b: &Plain, b_in_a: Pose) -> f32 {
    let mut axes = a.normals();
    axes.extend(b.normals().iter().map(|&normal| b_in_a.rotation * normal));
    let edges_of_a = a.edges();
    for edge in b.edges() {
        axes.extend(
            edges_of_a
                .iter()
                .filter_map(|other| other.cross(b_in_a.rotation * edge).try_normalize()),
        );
    }
    let gaps = axes
        .iter()
        .flat_map(|&axis| [axis, -axis])
        .map(|axis| (gap_along(a, b, b_in_a, axis), axis));
    let mut best = gaps.max_by(|x, y| x.0.total_cmp(&y.0)).unwrap();
    let (mut random, mut stride) = (Dice(1), 1.0);
    for _ in 0..200 {
        let axis = (best.1 + random.vector(stride)).normalize();
        let gap = gap_along(a, b, b_in_a, axis);
        best = if gap > best.0 { (gap, axis) } else { best };
        stride *= 0.97;
    }
    best.0
}
