//! The boundary representation of a solid: polygons that enclose exactly the volume that its mass
//! comes from. Cutting it with planes gives what a floating body displaces.
//!
//! [`build`] makes it from each kind of shape, with [`lathe`] for the round ones, and [`clip`] cuts it.

mod build;
mod clip;
mod lathe;

use std::ops::Range;
use std::sync::OnceLock;

use glam::{DAffine3, DVec3};

pub use clip::{ClipPlane, Clipped, Patch};

/// The closed surface of one piece of a collider, in a frame of its own.
///
/// A round shape has facets, which are sized to give it its true volume.
#[derive(Clone, Debug)]
pub struct Boundary {
    /// Its frame, in the collider's.
    pub pose: DAffine3,
    /// The middle of the box around it, in its frame.
    pub center: DVec3,
    /// Half the size of that box.
    pub half_size: DVec3,
    /// In cubic metres.
    pub volume: f64,
    /// In square metres.
    pub area: f64,
    corners: Vec<DVec3>,
    faces: Vec<Face>,
    symmetry: Symmetry,
}

#[derive(Clone, Debug)]
struct Face {
    /// Counter-clockwise from outside.
    corners: Range<usize>,
    normal: DVec3,
    area: f64,
    kind: FaceKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum FaceKind {
    /// One point can stand for it in an integral.
    Small,
    Large,
    /// It closes the volume, but is no part of the outside.
    Hidden,
    /// It was made by the plane with this index.
    Cut(usize),
}

#[derive(Clone, Copy, Debug)]
enum Symmetry {
    None,
    /// About Y.
    Axial,
    Spherical {
        radius: f64,
    },
}

/// What a solid keeps once it has been asked for.
#[derive(Default)]
pub(super) struct Boundaries {
    pieces: OnceLock<Box<[Boundary]>>,
    cells: OnceLock<Box<[Boundary]>>,
}

/// A solid prints the same whether or not these have been built.
impl std::fmt::Debug for Boundaries {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("..")
    }
}

impl Boundary {
    /// The outward normal of each face, and its corners, counter-clockwise from outside.
    pub fn faces(&self) -> impl Iterator<Item = (DVec3, &[DVec3])> {
        (self.faces.iter()).map(|face| (face.normal, &self.corners[face.corners.clone()]))
    }

    /// The projected area of all the faces that look along a unit direction, even if one hides another.
    pub fn area_facing(&self, direction: DVec3) -> f64 {
        let outside = self.faces.iter().filter(|it| it.kind != FaceKind::Hidden);
        outside
            .map(|face| face.area * face.normal.dot(direction).max(0.0))
            .sum()
    }

    /// How far its box reaches from [`center`](Self::center) along a unit direction, when it is at `pose`.
    pub fn reach(&self, pose: &DAffine3, direction: DVec3) -> f64 {
        (pose.matrix3.transpose() * direction)
            .abs()
            .dot(self.half_size)
    }
}

/// A convex polygon's normal, times its area.
fn vector_area(corners: &[DVec3]) -> DVec3 {
    0.5 * fan(corners)
        .map(|[a, b, c]| (b - a).cross(c - a))
        .sum::<DVec3>()
}

/// The triangles of a convex polygon.
fn fan(corners: &[DVec3]) -> impl Iterator<Item = [DVec3; 3]> {
    (2..corners.len()).map(|last| [corners[0], corners[last - 1], corners[last]])
}
