//! Checks a [`ColliderShape`], and turns it into the convex pieces and meshes that collide.

use std::sync::{Arc, OnceLock};

use glam::{Quat, UVec2};
use serde::{Serialize, Serializer};

use super::boundary::Boundaries;
use super::decomposition::MAX_PIECES;
use super::error::check_size;
use super::mass::check_mass;
use super::mesh::{Labels, nominal_thickness, triangulate_height_field};
use super::shapes::{Capsule, Cone, Cuboid, Cylinder, Primitive, Rounded, Sphere, triangle};
use super::{
    ColliderShape, Convex, ElementId, ElementMesh, Hull, MAX_NESTING, MassProperties, ShapeError,
    SubShape, SurfaceMaterial, TriangleMesh, VoxelMesh,
};
use crate::math::{Aabb, Pose, Rot, Vec3};

/// A segment collides as a square bar, at most this many metres thick. With no thickness it would
/// slip through meshes, and a round one would never stop rolling.
const MAX_SEGMENT_THICKNESS: f32 = 0.002;

/// A checked shape: its pieces, nested compounds flattened, and its mass at density 1.
/// An empty grid of voxels has neither. It serialises as its `ColliderShape`.
#[derive(Debug)]
pub struct Solid {
    pub shape: ColliderShape,
    pub parts: Vec<Piece>,
    pub mass: MassProperties,
    /// If a mesh of it has no convex pieces, the place for [a copy that has](Self::decomposed).
    pub(super) decomposition: Option<Box<Decomposition>>,
    pub(super) boundaries: Boundaries,
}

type Decomposition = OnceLock<Result<Arc<Solid>, ShapeError>>;

/// A convex shape or a mesh, and its place in a solid.
#[derive(Clone, Debug)]
pub struct Piece {
    pub pose: Pose,
    /// For a mesh, a box around it.
    pub shape: Convex,
    pub mesh: Option<Arc<ElementMesh>>,
    /// If the solid is a compound, the index of the part that this comes from.
    pub part: Option<u32>,
    /// Its density, if the solid's is 1. Only a segment's differs.
    pub(super) density: f32,
}

/// Pieces, each with its mass in the frame of their solid.
type Weighed = Vec<(MassProperties, Piece)>;

impl Piece {
    fn convex(pose: Pose, shape: Convex) -> Self {
        Self {
            pose,
            shape,
            mesh: None,
            part: None,
            density: 1.0,
        }
    }

    fn mesh(
        pose: Pose,
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        labels: Labels,
    ) -> Result<Self, ShapeError> {
        let (mesh, center) = TriangleMesh::new(vertices, triangles, labels)?;
        Ok(Self::of_elements(
            pose,
            ElementMesh::Triangles(mesh),
            center,
        ))
    }

    fn of_elements(pose: Pose, mesh: ElementMesh, center: Vec3) -> Self {
        Self {
            pose: Pose::new(pose * center, pose.rotation),
            shape: mesh.bounding_cuboid(),
            mesh: Some(Arc::new(mesh)),
            part: None,
            density: 1.0,
        }
    }

    pub fn voxels(&self) -> Option<&VoxelMesh> {
        self.mesh.as_ref()?.as_voxels()
    }

    /// The convex decomposition of its mesh, if it has one, in its own frame.
    pub fn hulls(&self) -> &[Convex] {
        match self.mesh.as_deref() {
            Some(ElementMesh::Triangles(mesh)) => &mesh.pieces,
            _ => &[],
        }
    }

    /// Gives a new mesh its decomposition, whose points are in `frame`.
    fn with_hulls(mut self, pieces: &[Vec<Vec3>], frame: Pose) -> Result<Self, ShapeError> {
        let (center, mut hulls) = (frame.to_local_point(self.pose.position), Vec::new());
        for points in pieces.iter().take(MAX_PIECES as usize + 1) {
            match Hull::new(&Vec::from_iter(points.iter().map(|&at| at - center))) {
                Ok(hull) => hulls.push(Convex::Hull(Arc::new(hull))),
                // A scale may have flattened a sliver.
                Err(ShapeError::FlatHull) => {}
                Err(error) => return Err(error),
            }
        }
        if hulls.is_empty() || pieces.len() > MAX_PIECES as usize {
            return Err(ShapeError::BadPieces);
        }
        if let Some(ElementMesh::Triangles(mesh)) = self.mesh.as_mut().and_then(Arc::get_mut) {
            mesh.pieces = hulls;
        }
        Ok(self)
    }

    /// In its own frame.
    fn mass(&self) -> MassProperties {
        match &self.mesh {
            Some(mesh) => mesh.mass(),
            None => self.shape.mass(),
        }
    }

    fn add_to(self, pieces: &mut Weighed) -> Result<(), ShapeError> {
        self.add_at_density(1.0, pieces)
    }

    fn add_at_density(self, density: f32, pieces: &mut Weighed) -> Result<(), ShapeError> {
        let mass = self.mass().scaled(density);
        check_mass(mass)?;
        pieces.push((mass.placed(self.pose), Self { density, ..self }));
        Ok(())
    }
}

impl Solid {
    /// Whether it has the same shape. It compares by value, since no result may depend on which
    /// solids share memory.
    pub fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.shape == other.shape
    }

    /// Names a piece, and an element of it. For a grid, that element is a single voxel.
    pub fn sub_shape(&self, piece: u32, element: Option<ElementId>) -> SubShape {
        let Some(piece) = self.parts.get(piece as usize) else {
            return SubShape::default();
        };
        let named = piece
            .mesh
            .as_ref()
            .zip(element)
            .map(|(mesh, id)| mesh.name(id));
        SubShape {
            part: piece.part,
            ..named.unwrap_or_default()
        }
    }

    /// A box around it at a pose. An empty grid has none.
    pub fn aabb(&self, pose: Pose) -> Option<Aabb> {
        let boxes = self.parts.iter().map(|it| it.shape.aabb(pose * it.pose));
        boxes.reduce(|all, it| all.union(&it))
    }

    pub fn has_voxels(&self) -> bool {
        self.parts.iter().any(|piece| piece.voxels().is_some())
    }

    pub fn new(shape: &ColliderShape) -> Result<Self, ShapeError> {
        let mut parts = Vec::new();
        flatten(shape, Pose::IDENTITY, 0, &mut parts)?;
        let masses = parts.iter().map(|&(mass, _)| mass);
        let mass = MassProperties::combine(masses);
        mass.map(check_mass).transpose()?;
        let mass = mass.unwrap_or_default();
        Ok(Self {
            shape: shape.clone(),
            parts: parts.into_iter().map(|(_, piece)| piece).collect(),
            mass,
            decomposition: shape.lacks_pieces().then(Box::default),
            boundaries: Boundaries::default(),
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
    into: &mut Weighed,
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
        ColliderShape::Cone { radius, height } => {
            Cone::check((radius, height))?;
            Convex::Cone {
                radius,
                half_height: 0.5 * height,
            }
        }
        ColliderShape::RoundCuboid {
            size,
            border_radius: border,
        } => {
            Rounded::<Cuboid>::check((size, border))?;
            let half_size = 0.5 * size;
            if border == 0.0 {
                Convex::Cuboid { half_size }
            } else {
                Convex::RoundCuboid { half_size, border }
            }
        }
        ColliderShape::RoundCylinder {
            radius,
            height,
            border_radius: border,
        } => {
            Rounded::<Cylinder>::check((radius, height, border))?;
            let half_height = 0.5 * height;
            if border == 0.0 {
                Convex::Cylinder {
                    radius,
                    half_height,
                }
            } else {
                Convex::RoundCylinder {
                    radius,
                    half_height,
                    border,
                }
            }
        }
        ColliderShape::CapsuleEndpoints { radius, a, b } => {
            let (middle, length) = between(a, b)?;
            return flatten(
                &ColliderShape::Capsule { radius, length },
                pose * middle,
                depth,
                into,
            );
        }
        ColliderShape::Segment { a, b } => return add_segment([a, b], pose, into),
        ColliderShape::Triangle { a, b, c } => return add_triangle([a, b, c], pose, into),
        ColliderShape::ConvexHull { ref points } => Convex::Hull(Arc::new(Hull::new(points)?)),
        ColliderShape::TriangleMesh { .. }
        | ColliderShape::HeightField { .. }
        | ColliderShape::Detailed { .. } => return surface(shape, pose)?.add_to(into),
        ColliderShape::Decomposed {
            ref shape,
            ref pieces,
        } => return surface(shape, pose)?.with_hulls(pieces, pose)?.add_to(into),
        ColliderShape::Voxels(ref grid) => {
            grid.check()?;
            return VoxelMesh::new(grid).map_or(Ok(()), |(mesh, center)| {
                Piece::of_elements(pose, ElementMesh::Voxels(mesh), center).add_to(into)
            });
        }
        ColliderShape::HalfSpace { outward_normal } => {
            let pose = pose * Pose::new(Vec3::ZERO, upright_along(outward_normal)?);
            return Piece::convex(pose, Convex::HalfSpace).add_to(into);
        }
        ColliderShape::Compound { ref parts } => return flatten_parts(parts, pose, depth, into),
    };
    Piece::convex(pose, convex).add_to(into)
}

/// A triangle mesh or a height field, with any materials and holes.
fn surface(shape: &ColliderShape, pose: Pose) -> Result<Piece, ShapeError> {
    let (shape, materials, indices, holes): (_, &[SurfaceMaterial], &[u32], &[UVec2]) = match shape
    {
        ColliderShape::Detailed {
            shape,
            materials,
            material_indices,
            holes,
        } => (&**shape, materials, material_indices, holes),
        plain => (plain, &[], &[], &[]),
    };
    match *shape {
        ColliderShape::TriangleMesh {
            ref vertices,
            ref triangles,
        } if holes.is_empty() => {
            let labels = Labels::new(triangles.len(), None, materials, indices)?;
            Piece::mesh(pose, vertices, triangles, labels)
        }
        ColliderShape::HeightField { ref heights, scale } => {
            let (vertices, triangles) = triangulate_height_field(heights, scale, holes)?;
            let columns = Some(heights[0].len() as u32 - 1);
            let labels = Labels::new(triangles.len(), columns, materials, indices)?;
            Piece::mesh(pose, &vertices, &triangles, labels)
        }
        _ => Err(ShapeError::NoSurface),
    }
}

fn add_segment([a, b]: [Vec3; 2], pose: Pose, into: &mut Weighed) -> Result<(), ShapeError> {
    let (middle, length) = between(a, b)?;
    check_size("segment's length", length)?;
    let nominal = nominal_thickness(length);
    let side = nominal.min(MAX_SEGMENT_THICKNESS);
    let half_size = 0.5 * Vec3::new(side, length, side);
    Piece::convex(pose * middle, Convex::Cuboid { half_size })
        .add_at_density((nominal / side) * (nominal / side), into)
}

/// The triangle lies flat in its own frame, so that the box around it is as thin as it is.
fn add_triangle(corners: [Vec3; 3], pose: Pose, into: &mut Weighed) -> Result<(), ShapeError> {
    let refuse = |error| match error {
        ShapeError::TooLarge => error,
        _ => ShapeError::BadTriangle,
    };
    let turn = upright_along(triangle::normal(&corners)).map_err(refuse)?;
    let frame = Pose::new(corners[0], turn);
    let flat = corners.map(|corner| frame.to_local_point(corner));
    let piece =
        Piece::mesh(pose * frame, &flat, &[[0, 1, 2]], Labels::default()).map_err(refuse)?;
    piece.add_to(into)
}

/// The pose halfway between two points, with its Y axis along them, and their distance.
pub(super) fn between(a: Vec3, b: Vec3) -> Result<(Pose, f32), ShapeError> {
    if !(a.is_finite() && b.is_finite()) {
        return Err(ShapeError::BadEnd);
    }
    let rotation = upright_along(b - a).unwrap_or_default();
    Ok((Pose::new(a.midpoint(b), rotation), a.distance(b)))
}

/// A rotation that takes Y to `normal`. The shortest arc is imprecise near half a turn, so a normal
/// that points down starts from -Y.
pub(super) fn upright_along(normal: Vec3) -> Result<Rot, ShapeError> {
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
    into: &mut Weighed,
) -> Result<(), ShapeError> {
    if parts.is_empty() {
        return Err(ShapeError::EmptyCompound);
    }
    if depth == MAX_NESTING {
        return Err(ShapeError::NestedTooDeeply);
    }
    for (index, (position, rotation, shape)) in parts.iter().enumerate() {
        let first = into.len();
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
        // The outermost compound is the last to get here.
        for (_, piece) in &mut into[first..] {
            piece.part = Some(index as u32);
        }
    }
    Ok(())
}
