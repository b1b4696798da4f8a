//! Shapes as a game describes them.

use glam::Quat;
use serde::{Deserialize, Serialize};

use crate::math::Vec3;

/// Scale factors that differ by less than this fraction count as equal. Exported models round them.
pub(super) const SCALE_TOLERANCE: f32 = 1e-3;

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
