//! The ways in which a shape can be invalid.

use crate::math::Vec3;

/// How many compounds may lie inside each other.
pub const MAX_NESTING: usize = 16;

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

/// A size must be positive and finite.
pub(super) fn check_size(dimension: &'static str, value: f32) -> Result<(), ShapeError> {
    if value > 0.0 && value.is_finite() {
        Ok(())
    } else {
        Err(ShapeError::BadSize { dimension, value })
    }
}
