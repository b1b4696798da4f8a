//! Checks a [`ColliderShape`], and turns it into the convex pieces and meshes that collide.

use std::sync::Arc;

use glam::Quat;
use serde::{Serialize, Serializer};

use super::mesh::triangulate_height_field;
use super::shapes::{Capsule, Cuboid, Cylinder, Primitive, Sphere};
use super::{ColliderShape, Convex, Hull, MAX_NESTING, MassProperties, ShapeError, TriangleMesh};
use crate::math::{Pose, Rot, Vec3};

/// A checked shape: its pieces, nested compounds flattened, and its mass at density 1.
/// It serialises as its `ColliderShape`.
#[derive(Debug)]
pub struct Solid {
    pub shape: ColliderShape,
    pub parts: Vec<Piece>,
    pub mass: MassProperties,
}

/// A convex shape or a mesh, and its place in a solid.
#[derive(Clone, Debug)]
pub struct Piece {
    pub pose: Pose,
    /// For a mesh, a box around it.
    pub shape: Convex,
    pub mesh: Option<Arc<TriangleMesh>>,
}

impl Piece {
    fn convex(pose: Pose, shape: Convex) -> Self {
        let mesh = None;
        Self { pose, shape, mesh }
    }

    fn mesh(pose: Pose, vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, ShapeError> {
        let (mesh, center) = TriangleMesh::new(vertices, triangles)?;
        Ok(Self {
            pose: Pose::new(pose * center, pose.rotation),
            shape: mesh.bounding_cuboid(),
            mesh: Some(Arc::new(mesh)),
        })
    }

    /// In its own frame.
    fn mass(&self) -> MassProperties {
        match &self.mesh {
            Some(mesh) => mesh.mass(),
            None => self.shape.mass(),
        }
    }

    fn add_to(self, pieces: &mut Vec<Self>) -> Result<(), ShapeError> {
        check_mass(self.mass())?;
        pieces.push(self);
        Ok(())
    }
}

impl Solid {
    /// Whether it has the same shape. It compares by value, since no result may depend on which
    /// solids share memory.
    pub fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.shape == other.shape
    }

    pub fn new(shape: &ColliderShape) -> Result<Self, ShapeError> {
        let mut parts = Vec::new();
        flatten(shape, Pose::IDENTITY, 0, &mut parts)?;
        let masses = parts.iter().map(|part| part.mass().placed(part.pose));
        let mass = MassProperties::combine(masses).ok_or(ShapeError::EmptyCompound)?;
        check_mass(mass)?;
        Ok(Self {
            shape: shape.clone(),
            parts,
            mass,
        })
    }
}

impl Serialize for Solid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.shape.serialize(serializer)
    }
}

fn flatten(
    shape: &ColliderShape,
    pose: Pose,
    depth: usize,
    into: &mut Vec<Piece>,
) -> Result<(), ShapeError> {
    let convex = match *shape {
        ColliderShape::Sphere { radius } => {
            Sphere::check(radius)?;
            Convex::Sphere { radius }
        }
        ColliderShape::Cuboid { size } => {
            Cuboid::check(size)?;
            Convex::Cuboid {
                half_size: 0.5 * size,
            }
        }
        ColliderShape::Capsule { radius, length } => {
            Capsule::check((radius, length))?;
            // The length may be negative zero.
            let half_length = 0.5 * length.abs();
            Convex::Capsule {
                radius,
                half_length,
            }
        }
        ColliderShape::Cylinder { radius, height } => {
            Cylinder::check((radius, height))?;
            Convex::Cylinder {
                radius,
                half_height: 0.5 * height,
            }
        }
        ColliderShape::ConvexHull { ref points } => Convex::Hull(Arc::new(Hull::new(points)?)),
        ColliderShape::TriangleMesh {
            ref vertices,
            ref triangles,
        } => return Piece::mesh(pose, vertices, triangles)?.add_to(into),
        ColliderShape::HeightField { ref heights, scale } => {
            let (vertices, triangles) = triangulate_height_field(heights, scale)?;
            return Piece::mesh(pose, &vertices, &triangles)?.add_to(into);
        }
        ColliderShape::HalfSpace { outward_normal } => {
            let pose = pose * Pose::new(Vec3::ZERO, upright_along(outward_normal)?);
            return Piece::convex(pose, Convex::HalfSpace).add_to(into);
        }
        ColliderShape::Compound { ref parts } => return flatten_parts(parts, pose, depth, into),
    };
    Piece::convex(pose, convex).add_to(into)
}

/// A rotation that takes Y to `normal`. The shortest arc is imprecise near half a turn, so a normal
/// that points down starts from -Y.
fn upright_along(normal: Vec3) -> Result<Rot, ShapeError> {
    const UPSIDE_DOWN: Rot = Rot {
        xyz: Vec3::X,
        w: 0.0,
    };

    let up = normal.try_normalize().ok_or(ShapeError::BadNormal)?;
    Ok(if up.y < 0.0 {
        Rot::from_arc(Vec3::NEG_Y, up) * UPSIDE_DOWN
    } else {
        Rot::from_arc(Vec3::Y, up)
    })
}

fn flatten_parts(
    parts: &[(Vec3, Quat, ColliderShape)],
    pose: Pose,
    depth: usize,
    into: &mut Vec<Piece>,
) -> Result<(), ShapeError> {
    if parts.is_empty() {
        return Err(ShapeError::EmptyCompound);
    }
    if depth == MAX_NESTING {
        return Err(ShapeError::NestedTooDeeply);
    }
    for (index, (position, rotation, shape)) in parts.iter().enumerate() {
        let rotation = Rot::from(*rotation)
            .try_normalize()
            .filter(|_| position.is_finite());
        rotation
            .ok_or(ShapeError::BadPose)
            .and_then(|rotation| {
                flatten(
                    shape,
                    pose * Pose::new(*position, rotation),
                    depth + 1,
                    into,
                )
            })
            .map_err(|error| match error {
                ShapeError::NestedTooDeeply => error,
                _ => ShapeError::InPart {
                    index,
                    error: Box::new(error),
                },
            })?;
    }
    Ok(())
}

/// The solver needs the mass and the moments, and their reciprocals too.
fn check_mass(mass: MassProperties) -> Result<(), ShapeError> {
    let values = [mass.mass, mass.inertia.x, mass.inertia.y, mass.inertia.z];
    if !values.iter().all(|&value| value < 1.0 / f32::MIN_POSITIVE) {
        Err(ShapeError::TooLarge)
    } else if values.iter().any(|&value| value < f32::MIN_POSITIVE) {
        Err(ShapeError::TooSmall)
    } else {
        Ok(())
    }
}
