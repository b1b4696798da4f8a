//! The side that a shape turns toward a contact.

use arrayvec::ArrayVec;
use glam::Vec4;

use super::feature::Feature;
use crate::geometry::Convex;
use crate::geometry::shapes::{FacePlane, MAX_FACE_VERTICES, SIDE_EDGE};
use crate::math::Vec3;

/// Each side plane of the reference face can add a vertex to the incident face.
pub const MAX_CORNERS: usize = 2 * MAX_FACE_VERTICES;

/// Counter-clockwise from outside.
pub type Outline = ArrayVec<Corner, MAX_CORNERS>;

#[derive(Clone, Copy)]
pub struct Corner {
    /// X, Y, Z and a spare lane, so that it moves in one piece. It meets only lane-wise arithmetic.
    pub lanes: Vec4,
    pub vertex: Feature,
    /// The edge to the next corner.
    pub edge: Feature,
    /// For a corner made by clipping, the feature of the other face that made it.
    pub cut_by: Option<Feature>,
    /// If the outline goes on along a side of the other face, that side's place in it.
    pub follows: Option<u8>,
}

impl Corner {
    #[inline]
    fn new(lanes: Vec4, vertex: u32, edge: u32) -> Self {
        Self {
            lanes,
            vertex: Feature::vertex(vertex),
            edge: Feature::edge(edge),
            cut_by: None,
            follows: None,
        }
    }

    #[inline]
    pub fn point(&self) -> Vec3 {
        self.lanes.truncate()
    }
}

/// A polygon, segment or point of a shape's core.
pub struct Face<'a> {
    /// `None` for a segment or a point.
    pub flat: Option<FacePlane>,
    /// None for the plane of a half-space.
    pub corners: &'a [Corner],
    /// The radius of a capsule or cylinder, and zero for other shapes.
    pub radius: f32,
    /// The origin of the shape's frame.
    pub origin: Vec3,
}

impl Face<'_> {
    #[inline]
    pub fn feature(&self) -> Feature {
        self.flat
            .map_or(Feature::edge(SIDE_EDGE), |flat| Feature::face(flat.index))
    }

    /// The radius of a cylinder's cap, and zero for any other face.
    #[inline]
    pub fn disc_radius(&self) -> f32 {
        if self.flat.is_some() {
            self.radius
        } else {
            0.0
        }
    }
}

/// Looks up the corners of `flat`, or of the round side toward `direction`, and has `place` carry
/// each out of the shape's frame. Gives the radius of a capsule or cylinder.
#[inline(always)]
pub fn trace(
    shape: &Convex,
    flat: Option<FacePlane>,
    direction: Vec3,
    place: impl Fn(Vec4) -> Vec4,
    outline: &mut Outline,
) -> f32 {
    shape.support_feature(flat, direction, |point, vertex, edge| {
        outline.push(Corner::new(place(point), vertex, edge))
    })
}

/// The face, edge or point of a shape's surface that a manifold is clipped from, in the shape's
/// frame. `direction` is the unit contact normal in that frame, pointing out of the shape.
pub fn contact_face(shape: &Convex, direction: Vec3) -> Vec<Vec3> {
    let mut outline = Outline::new();
    trace(
        shape,
        shape.support_face(direction).0,
        direction,
        |point| point,
        &mut outline,
    );
    outline
        .iter()
        .map(|corner| corner.point() + direction * shape.convex_radius())
        .collect()
}
