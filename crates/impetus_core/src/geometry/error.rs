//! The ways in which a shape can be invalid.

use glam::UVec2;

use crate::math::Vec3;

/// How many compounds may lie inside each other.
pub const MAX_NESTING: usize = 16;

/// How far a voxel's cell may be from zero along each axis.
pub const MAX_CELL: i32 = 100_000;
/// How many chunks of 8 × 8 × 8 cells a grid's voxels may be spread over.
pub const MAX_CHUNKS: u64 = 1 << 19;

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
    /// An end of a segment or a capsule is NaN or infinite.
    #[error("both ends must be finite")]
    BadEnd,
    /// A triangle has no area, or a corner that is NaN or infinite.
    #[error("a triangle's corners must be finite, and not in one line")]
    BadTriangle,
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
    /// A hole is outside its height field.
    #[error("hole {index} is at {cell}, but the height field has no such cell")]
    BadHole {
        /// Its place in the list, from zero.
        index: usize,
        /// The cell that it names.
        cell: UVec2,
    },
    /// Holes or materials were given to a shape that cannot have them.
    #[error("only a height field can have holes, and only it or a triangle mesh materials")]
    NoSurface,
    /// A mesh's stored decomposition has no piece with a volume, or too many pieces.
    #[error("a decomposed mesh needs from 1 to 512 convex pieces with a volume")]
    BadPieces,
    /// One of a material's values is out of range.
    #[error("the {quantity} of material {index} is {value}, but must be from 0 to {most}")]
    BadMaterial {
        /// The material's place in the list, from zero.
        index: usize,
        /// Which value, such as "friction".
        quantity: &'static str,
        /// What it was given as.
        value: f32,
        /// The most that it may be.
        most: f32,
    },
    /// There is not one material index for each triangle or cell.
    #[error("there are {count} material indices, but {expected} triangles or cells")]
    BadMaterialCount {
        /// How many indices there are.
        count: usize,
        /// How many there must be.
        expected: usize,
    },
    /// A triangle or a cell names a material that is not there.
    #[error("triangle or cell {place} names material {index}, but there are {count} materials")]
    BadMaterialIndex {
        /// The index's place in the list, from zero.
        place: usize,
        /// The material that it names.
        index: u32,
        /// How many materials there are.
        count: usize,
    },
    /// A voxel is too far from its grid's origin.
    #[error("a voxel's coordinates must be from -{MAX_CELL} to {MAX_CELL}")]
    VoxelTooFar,
    /// A grid has too many voxels.
    #[error("a grid's voxels may be spread over at most {MAX_CHUNKS} chunks of 8 × 8 × 8 cells")]
    TooManyVoxels,
    /// One of the points that voxels were to be made from is NaN or infinite.
    #[error("point {index} of the voxels is not finite")]
    BadVoxelPoint {
        /// Its place in the list, from zero.
        index: usize,
    },
    /// A sphere of voxels that was to be dug or filled is not finite, or has a negative radius.
    #[error("a sphere of voxels needs a finite centre, and a finite radius of zero or more")]
    BadVoxelSphere,
    /// Voxels were to be edited in a collider that has none.
    #[error("its voxels cannot be edited: it has no collider that is a grid of voxels")]
    NotVoxels,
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

impl ShapeError {
    /// Whether a hull's points enclose no volume, as those of a plane do. Its triangles can still be a collider.
    pub fn is_flat_hull(&self) -> bool {
        matches!(self, Self::FlatHull | Self::TooFewPoints { .. })
    }
}

/// A size must be positive and finite.
pub(super) fn check_size(dimension: &'static str, value: f32) -> Result<(), ShapeError> {
    if value > 0.0 && value.is_finite() {
        Ok(())
    } else {
        Err(ShapeError::BadSize { dimension, value })
    }
}

/// The same, for a size that may also be zero.
pub(super) fn check_size_or_zero(dimension: &'static str, value: f32) -> Result<(), ShapeError> {
    if value == 0.0 {
        Ok(())
    } else {
        check_size(dimension, value)
    }
}
