//! Scales a shape. The scale may differ between axes, and may mirror.

use glam::Quat;

use super::ColliderShape;
use super::collider_shape::SCALE_TOLERANCE;
use super::mesh::triangulate_height_field;
use super::shapes::{Capsule, Cone, Cuboid, Cylinder, Primitive, Rounded, Sphere};
use super::solid::between;
use crate::math::{Mat3, Rot, Vec3};

impl ColliderShape {
    /// The shape under a linear map, which may mirror it.
    ///
    /// A round shape that does not stay round becomes a fine convex hull. A turned
    /// part of a compound is sheared just as its mesh would be, which makes a hull of a cuboid too.
    /// A shape that cannot be used stays so.
    #[doc(hidden)]
    pub fn mapped(&self, map: Mat3) -> Self {
        let mesh = |vertices: &[Vec3], triangles: &[[u32; 3]]| {
            let is_mirrored = map.determinant() < 0.0;
            let wind = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
            Self::TriangleMesh {
                vertices: mapped_points(vertices, map),
                triangles: triangles.iter().map(wind).collect(),
            }
        };
        match *self {
            Self::Sphere { radius } => self.mapped_primitive::<Sphere>(radius, map),
            Self::Cuboid { size } => self.mapped_primitive::<Cuboid>(size, map),
            Self::Capsule { radius, length } => {
                self.mapped_primitive::<Capsule>((radius, length), map)
            }
            Self::Cylinder { radius, height } => {
                self.mapped_primitive::<Cylinder>((radius, height), map)
            }
            Self::Cone { radius, height } => self.mapped_primitive::<Cone>((radius, height), map),
            Self::RoundCuboid {
                size,
                border_radius,
            } => self.mapped_primitive::<Rounded<Cuboid>>((size, border_radius), map),
            Self::RoundCylinder {
                radius,
                height,
                border_radius,
            } => self.mapped_primitive::<Rounded<Cylinder>>((radius, height, border_radius), map),
            Self::CapsuleEndpoints { radius, a, b } => {
                mapped_capsule(radius, [a, b], map).unwrap_or_else(|| self.clone())
            }
            Self::Segment { a, b } => Self::Segment {
                a: map * a,
                b: map * b,
            },
            Self::Triangle { a, b, c } => Self::Triangle {
                a: map * a,
                b: map * b,
                c: map * c,
            },
            Self::ConvexHull { ref points } => Self::ConvexHull {
                points: mapped_points(points, map),
            },
            Self::TriangleMesh {
                ref vertices,
                ref triangles,
            } => mesh(vertices, triangles),
            Self::HeightField { ref heights, scale } => match factors_of(map) {
                Some(factors) => Self::HeightField {
                    heights: heights.clone(),
                    scale: scale * factors,
                },
                None => triangulate_height_field(heights, scale, &[])
                    .map_or_else(|_| self.clone(), |grid| mesh(&grid.0, &grid.1)),
            },
            Self::Detailed {
                ref shape,
                ref materials,
                ref material_indices,
                ref holes,
            } => match **shape {
                Self::HeightField { ref heights, scale } if factors_of(map).is_none() => {
                    let of_triangles = material_indices.iter().flat_map(|&index| [index; 2]);
                    triangulate_height_field(heights, scale, holes).map_or_else(
                        |_| self.clone(),
                        |grid| {
                            mesh(&grid.0, &grid.1)
                                .with_materials(materials.clone(), of_triangles.collect())
                        },
                    )
                }
                _ => (shape.mapped(map).with_holes(holes.clone()))
                    .with_materials(materials.clone(), material_indices.clone()),
            },
            Self::Decomposed {
                ref shape,
                ref pieces,
            } => Self::Decomposed {
                shape: Box::new(shape.mapped(map)),
                pieces: pieces.iter().map(|it| mapped_points(it, map)).collect(),
            },
            Self::Voxels(ref grid) => match factors_of(map) {
                Some(factors) => Self::Voxels(grid.scaled(factors)),
                None if grid.is_empty() || grid.check().is_err() => self.clone(),
                None => {
                    let hulls = grid.aabbs().map(|it| mapped_points(&it.corners(), map));
                    let part = |points| (Vec3::ZERO, Quat::IDENTITY, Self::ConvexHull { points });
                    Self::Compound {
                        parts: hulls.map(part).collect(),
                    }
                }
            },
            Self::HalfSpace { outward_normal } => Self::HalfSpace {
                outward_normal: map.inverse().transpose() * outward_normal,
            },
            Self::Compound { ref parts } => Self::Compound {
                parts: parts.iter().map(|part| mapped_part(part, map)).collect(),
            },
        }
    }

    /// The same primitive with other sizes if there is one, and otherwise a hull.
    fn mapped_primitive<P: Primitive>(&self, sizes: P::Sizes, map: Mat3) -> Self {
        let hull = || {
            let points = mapped_points(&P::hull_points(sizes)?, map);
            Some(Self::ConvexHull { points })
        };
        let scaled = |factors: Vec3| {
            let shape = P::scaled(sizes, factors.abs())?;
            Some(if factors.y < 0.0 {
                P::upside_down(shape)
            } else {
                shape
            })
        };
        factors_of(map)
            .and_then(scaled)
            .or_else(hull)
            .unwrap_or_else(|| self.clone())
    }
}

/// `None` if it cannot be used.
fn mapped_capsule(radius: f32, [a, b]: [Vec3; 2], map: Mat3) -> Option<ColliderShape> {
    let (pose, length) = between(a, b).ok()?;
    let scaled = factors_of(map).and_then(|factors| Sphere::scaled(radius, factors.abs()));
    if let Some(ColliderShape::Sphere { radius }) = scaled {
        let (a, b) = (map * a, map * b);
        return Some(ColliderShape::CapsuleEndpoints { radius, a, b });
    }
    let points = Capsule::hull_points((radius, length))?.into_iter();
    let points = points.map(|point| map * (pose * point)).collect();
    Some(ColliderShape::ConvexHull { points })
}

fn mapped_points(points: &[Vec3], map: Mat3) -> Vec<Vec3> {
    points.iter().map(|&point| map * point).collect()
}

/// The part keeps its rotation, and the map is expressed in its frame.
fn mapped_part(part: &(Vec3, Quat, ColliderShape), map: Mat3) -> (Vec3, Quat, ColliderShape) {
    let (position, rotation, shape) = part;
    let turn = Rot::from(*rotation).try_normalize().unwrap_or_default();
    let axes = turn.to_mat3();
    let shape = shape.mapped(axes.transpose() * map * axes);
    (map * *position, *rotation, shape)
}

/// The scale along each axis. `None` if the map also rotates or shears.
fn factors_of(map: Mat3) -> Option<Vec3> {
    let factors = Vec3::new(map.x_axis.x, map.y_axis.y, map.z_axis.z);
    let shear = SCALE_TOLERANCE * factors.abs().min_element();
    map.abs_diff_eq(Mat3::from_diagonal(factors), shear)
        .then_some(factors)
}
