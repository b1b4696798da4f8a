//! Shapes, with compounds flattened.

use bevy::math::{Isometry3d, Vec3};

use super::{file, finite, not_negative, pose, positive, require};
use crate::Result;

pub enum Shape {
    Convex(Convex),
    /// At least one part.
    Compound(Vec<(Isometry3d, Convex)>),
    /// At least one triangle, and every index names a vertex.
    Mesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    },
}

/// Every number is finite. Capsules and cylinders lie along Y.
pub enum Convex {
    Sphere { radius: f32 },
    Cuboid { size: Vec3 },
    Capsule { radius: f32, length: f32 },
    Cylinder { radius: f32, height: f32 },
    Hull { points: Vec<Vec3> },
}

impl Shape {
    pub(super) fn new(shape: &file::Shape) -> Result<Self> {
        Ok(Self::Convex(match *shape {
            file::Shape::Sphere { radius } => Convex::Sphere {
                radius: positive(radius, "radius")?,
            },
            file::Shape::Cuboid { size } => {
                let size = finite(size)?;
                positive(size.min_element(), "size")?;
                Convex::Cuboid { size }
            }
            file::Shape::Capsule { radius, length } => Convex::Capsule {
                radius: positive(radius, "radius")?,
                length: not_negative(length, "length")?,
            },
            file::Shape::Cylinder { radius, height } => Convex::Cylinder {
                radius: positive(radius, "radius")?,
                height: positive(height, "height")?,
            },
            file::Shape::ConvexHull { ref points } => {
                require(points.len() >= 4, "a hull needs four points")?;
                Convex::Hull {
                    points: all_finite(points)?,
                }
            }
            file::Shape::TriangleMesh {
                ref vertices,
                ref triangles,
            } => {
                return Self::mesh(vertices, triangles);
            }
            file::Shape::Compound { ref parts } => return Self::compound(parts),
        }))
    }

    fn mesh(vertices: &[file::Triple], triangles: &[[u32; 3]]) -> Result<Self> {
        let highest = triangles
            .as_flattened()
            .iter()
            .max()
            .ok_or("a mesh needs a triangle")?;
        require(
            (*highest as usize) < vertices.len(),
            "a triangle names a vertex that is not there",
        )?;
        Ok(Self::Mesh {
            vertices: all_finite(vertices)?,
            triangles: triangles.to_vec(),
        })
    }

    fn compound(parts: &[file::Part]) -> Result<Self> {
        require(!parts.is_empty(), "a compound needs a part")?;
        let mut leaves = Vec::new();
        for part in parts {
            let outer = pose(part.position, part.rotation)?;
            match Self::new(&part.shape)? {
                Self::Convex(convex) => leaves.push((outer, convex)),
                Self::Compound(nested) => {
                    leaves.extend(
                        nested
                            .into_iter()
                            .map(|(inner, leaf)| (outer * inner, leaf)),
                    );
                }
                Self::Mesh { .. } => return Err("a mesh cannot be a part of a compound".into()),
            }
        }
        Ok(Self::Compound(leaves))
    }
}

fn all_finite(points: &[file::Triple]) -> Result<Vec<Vec3>> {
    points.iter().copied().map(finite).collect()
}
