//! Shapes as a game describes them, and the gate that checks them.

use std::sync::Arc;

use glam::Quat;
use serde::{Deserialize, Serialize, Serializer};

use super::mesh::triangulate_height_field;
use super::{Convex, Hull, MassProperties, TriangleMesh};
use crate::math::{Pose, Rot, Vec3};

/// How many compounds may lie inside each other.
pub const MAX_NESTING: usize = 16;

/// What a collider looks like, in full sizes. Capsules and cylinders lie along Y.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ColliderShape {
    /// A ball.
    Sphere {
        /// In metres.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// The lengths of its edges, in metres.
        size: Vec3,
    },
    /// A cylinder with a half sphere on each end.
    Capsule {
        /// In metres.
        radius: f32,
        /// Without the caps, in metres. It may be zero.
        length: f32,
    },
    /// A true cylinder: it has no facets, and rolls smoothly.
    Cylinder {
        /// In metres.
        radius: f32,
        /// From cap to cap, in metres.
        height: f32,
    },
    /// The smallest convex solid around some points.
    ConvexHull {
        /// At least four, not all in one plane. Inner and repeated points do no harm.
        points: Vec<Vec3>,
    },
    /// A surface of triangles, solid from both sides. If it is closed it weighs what it encloses, and
    /// otherwise as much as a sheet 1 cm thick.
    TriangleMesh {
        /// Those that are the same but for rounding are welded.
        vertices: Vec<Vec3>,
        /// Counter-clockwise seen from the front. Those with no area are left out.
        triangles: Vec<[u32; 3]>,
    },
    /// A surface over a grid that is centred on the origin. It collides as a triangle mesh does.
    HeightField {
        /// `heights[x][z]`: at least two rows, all of the same length, which is at least two.
        heights: Vec<Vec<f32>>,
        /// The whole grid's size along X and Z, and the factor on its heights.
        scale: Vec3,
    },
    /// All that lies behind a plane through the origin. It weighs as much as a cube of one metre.
    HalfSpace {
        /// Of any length but zero.
        outward_normal: Vec3,
    },
    /// Several shapes as one. Where parts overlap, the mass of each counts.
    Compound {
        /// Each part's position, rotation and shape.
        parts: Vec<(Vec3, Quat, ColliderShape)>,
    },
}

/// Why a shape cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// A size is zero, negative or not finite.
    #[error("the {dimension} must be positive and finite, but is {value}")]
    BadSize {
        /// Which size, such as "sphere's radius".
        dimension: &'static str,
        /// What it was given as.
        value: f32,
    },
    /// The mass or the inertia is too near zero for an `f32`.
    #[error("the shape is too small: its mass or inertia underflows an f32")]
    TooSmall,
    /// The mass or the inertia is too great for an `f32`.
    #[error("the shape is too large: its mass or inertia overflows an f32")]
    TooLarge,
    /// A hull has fewer than four points.
    #[error("a convex hull needs at least 4 points, but has {count}")]
    TooFewPoints {
        /// How many it has.
        count: usize,
    },
    /// One of a hull's points is NaN or infinite.
    #[error("point {index} of the convex hull is not finite")]
    BadPoint {
        /// Its place in the list, from zero.
        index: usize,
    },
    /// A hull's points enclose no volume.
    #[error("the convex hull has no volume: its points all lie in one plane, line or spot")]
    FlatHull,
    /// A mesh has nothing to collide with.
    #[error("a triangle mesh needs at least one triangle with an area")]
    EmptyMesh,
    /// One of a mesh's vertices is NaN or infinite.
    #[error("vertex {index} of the triangle mesh is not finite")]
    BadVertex {
        /// Its place in the list, from zero.
        index: usize,
    },
    /// A triangle names a vertex that is not there.
    #[error("triangle {triangle} names vertex {index}, but the mesh has {count} vertices")]
    BadIndex {
        /// The triangle's place in the list, from zero.
        triangle: usize,
        /// The vertex that it names.
        index: u32,
        /// How many vertices there are.
        count: usize,
    },
    /// A Bevy mesh is missing, or holds no triangles that can be read.
    #[error("its mesh cannot be read: {0}")]
    UnreadableMesh(&'static str),
    /// A height field is too small, or its rows differ in length.
    #[error("a height field needs at least 2 rows, all of the same length, which is at least 2")]
    BadGrid,
    /// A height field's scale leaves it no area, or is not finite.
    #[error("a height field's scale must be finite, and not zero along X or Z, but is {scale}")]
    BadGridScale {
        /// What it was given as.
        scale: Vec3,
    },
    /// One of a height field's heights is NaN or infinite.
    #[error("height {column} of row {row} of the height field is not finite")]
    BadHeight {
        /// From zero.
        row: usize,
        /// From zero.
        column: usize,
    },
    /// A half-space's normal has no direction.
    #[error("a half-space's normal must be finite and not zero")]
    BadNormal,
    /// A compound has no parts.
    #[error("a compound needs at least one part")]
    EmptyCompound,
    /// Too many compounds lie inside each other.
    #[error("compounds are nested more than {MAX_NESTING} deep")]
    NestedTooDeeply,
    /// A part's position or rotation is not finite, or its rotation is zero.
    #[error("the position and rotation must be finite, and the rotation not zero")]
    BadPose,
    /// One of a compound's parts is at fault.
    #[error("part {index} of the compound: {error}")]
    InPart {
        /// Its place in the list, from zero.
        index: usize,
        /// What is wrong with it.
        error: Box<ShapeError>,
    },
}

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
            shape: mesh.envelope(),
            mesh: Some(Arc::new(mesh)),
        })
    }

    /// In its own frame.
    fn mass(&self) -> MassProperties {
        match &self.mesh {
            Some(mesh) => mesh.mass(),
            None => MassProperties::of(&self.shape),
        }
    }

    fn add_to(self, pieces: &mut Vec<Self>) -> Result<(), ShapeError> {
        check_mass(self.mass())?;
        pieces.push(self);
        Ok(())
    }
}

impl Solid {
    /// Whether it has the same shape. No result may depend on which solids share their memory.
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
        ColliderShape::Sphere { radius } => Convex::Sphere {
            radius: positive("sphere's radius", radius)?,
        },
        ColliderShape::Cuboid { size } => Convex::Cuboid {
            half_size: 0.5
                * Vec3::new(
                    positive("cuboid's size along X", size.x)?,
                    positive("cuboid's size along Y", size.y)?,
                    positive("cuboid's size along Z", size.z)?,
                ),
        },
        ColliderShape::Capsule { radius, length } => Convex::Capsule {
            radius: positive("capsule's radius", radius)?,
            half_length: if length == 0.0 {
                0.0
            } else {
                0.5 * positive("capsule's length", length)?
            },
        },
        ColliderShape::Cylinder { radius, height } => Convex::Cylinder {
            radius: positive("cylinder's radius", radius)?,
            half_height: 0.5 * positive("cylinder's height", height)?,
        },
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

/// A rotation that takes Y to `normal`. An arc of nearly half a turn would be inexact.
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

fn positive(dimension: &'static str, value: f32) -> Result<f32, ShapeError> {
    if value > 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(ShapeError::BadSize { dimension, value })
    }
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
