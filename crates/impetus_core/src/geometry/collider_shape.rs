//! Shapes as a game describes them.

use glam::{Quat, UVec2};
use serde::{Deserialize, Serialize};

use super::{SurfaceMaterial, Voxels};
use crate::math::Vec3;

/// Scale factors that differ by less than this fraction count as equal. Exported models round them.
pub(super) const SCALE_TOLERANCE: f32 = 1e-3;

/// What a collider looks like, in full sizes. Capsules, cylinders and cones lie along Y.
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
    /// A true cone, centred on the middle of its height, with its apex at the top.
    Cone {
        /// Of its base, in metres.
        radius: f32,
        /// From the base to the apex, in metres.
        height: f32,
    },
    /// A box with a border all around it, which rounds its edges.
    RoundCuboid {
        /// The lengths of its edges without the border, in metres.
        size: Vec3,
        /// How thick the border is, in metres. It may be zero.
        border_radius: f32,
    },
    /// A cylinder with a border all around it, which rounds its rims.
    RoundCylinder {
        /// Without the border, in metres.
        radius: f32,
        /// Without the border, in metres.
        height: f32,
        /// How thick the border is, in metres. It may be zero.
        border_radius: f32,
    },
    /// A capsule between two points.
    CapsuleEndpoints {
        /// In metres.
        radius: f32,
        /// The centre of one cap.
        a: Vec3,
        /// The centre of the other. It may be the same point.
        b: Vec3,
    },
    /// A straight line between two points. It collides as a bar 2 mm thick, and weighs as much as
    /// one 1 cm thick. Neither is thicker than a hundredth of its length.
    Segment {
        /// One end.
        a: Vec3,
        /// The other end.
        b: Vec3,
    },
    /// A triangle mesh of one triangle.
    Triangle {
        /// The first corner.
        a: Vec3,
        /// The second corner.
        b: Vec3,
        /// The third corner.
        c: Vec3,
    },
    /// A grid of boxes, which collides as one solid with no seams. It may be empty.
    Voxels(Voxels),
    /// A triangle mesh or a height field, with materials or holes.
    Detailed {
        /// The mesh or the height field.
        shape: Box<ColliderShape>,
        /// It may be empty, if `material_indices` is too.
        materials: Vec<SurfaceMaterial>,
        /// An index into `materials` for each triangle, or for each cell in the order of the heights.
        material_indices: Vec<u32>,
        /// The cells of a height field that are left out, each as `(x, z)`.
        holes: Vec<UVec2>,
    },
    /// A triangle mesh or a height field with its convex decomposition. On a dynamic body, the
    /// pieces stand in for it against other meshes.
    Decomposed {
        /// The mesh or the height field, which may be [`Detailed`](Self::Detailed).
        shape: Box<ColliderShape>,
        /// The vertices of each convex piece, in the mesh's coordinates.
        pieces: Vec<Vec<Vec3>>,
    },
}

impl ColliderShape {
    /// The same mesh or height field, with these materials in place of any that it had.
    pub fn with_materials(
        self,
        materials: Vec<SurfaceMaterial>,
        material_indices: Vec<u32>,
    ) -> Self {
        let (shape, holes) = match self {
            Self::Detailed { shape, holes, .. } => (shape, holes),
            Self::Decomposed { shape, pieces } => {
                let shape = Box::new(shape.with_materials(materials, material_indices));
                return Self::Decomposed { shape, pieces };
            }
            plain => (Box::new(plain), Vec::new()),
        };
        Self::Detailed {
            shape,
            materials,
            material_indices,
            holes,
        }
    }

    /// The same height field, with these holes in place of any that it had.
    pub fn with_holes(self, holes: Vec<UVec2>) -> Self {
        let (shape, materials, material_indices) = match self {
            Self::Detailed {
                shape,
                materials,
                material_indices,
                ..
            } => (shape, materials, material_indices),
            // The old pieces would cover the new holes.
            Self::Decomposed { shape, .. } => return shape.with_holes(holes),
            plain => (Box::new(plain), Vec::new(), Vec::new()),
        };
        Self::Detailed {
            shape,
            materials,
            material_indices,
            holes,
        }
    }

    /// The grid, if it is one.
    pub fn as_voxels(&self) -> Option<&Voxels> {
        match self {
            Self::Voxels(grid) => Some(grid),
            _ => None,
        }
    }
}
