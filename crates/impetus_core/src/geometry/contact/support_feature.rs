//! The support feature: the face, edge or vertex that a shape turns toward a contact.

use arrayvec::ArrayVec;
use glam::Vec4;

use super::feature_id::FeatureId;
use crate::geometry::Convex;
use crate::geometry::shapes::{FacePlane, MAX_FACE_VERTICES, SIDE_EDGE};
use crate::math::Vec3;

/// Each side plane of the reference face can add a vertex to the incident face.
pub const MAX_CLIP_VERTICES: usize = 2 * MAX_FACE_VERTICES;

/// Counter-clockwise from outside.
pub type Polygon = ArrayVec<ClipVertex, MAX_CLIP_VERTICES>;

#[derive(Clone, Copy)]
pub struct ClipVertex {
    /// X, Y, Z and a spare lane, to fill one register. Only lane-wise arithmetic is done on it,
    /// which gives the same bits on every platform.
    pub lanes: Vec4,
    pub vertex: FeatureId,
    /// The edge to the next vertex.
    pub edge: FeatureId,
    /// For a vertex made by clipping, the feature of the reference face that made it.
    pub clipped_by: Option<FeatureId>,
    /// If the next edge lies in a side plane of the reference face, the index of that side.
    pub along_side: Option<u8>,
}

impl ClipVertex {
    #[inline]
    pub fn new(lanes: Vec4, vertex: u32, edge: u32) -> Self {
        Self {
            lanes,
            vertex: FeatureId::vertex(vertex),
            edge: FeatureId::edge(edge),
            clipped_by: None,
            along_side: None,
        }
    }

    #[inline]
    pub fn point(&self) -> Vec3 {
        self.lanes.truncate()
    }
}

/// A polygon, segment or point of a shape's core.
pub struct SupportFeature<'a> {
    /// `None` for a segment or a point.
    pub plane: Option<FacePlane>,
    /// Empty for the plane of a half-space.
    pub vertices: &'a [ClipVertex],
    /// The radius of a round side or a disc, and otherwise zero.
    pub radius: f32,
    /// The origin of the shape's frame.
    pub origin: Vec3,
}

impl<'a> SupportFeature<'a> {
    /// Collects the vertices of `face`, or of the edge or point toward `direction`, in `polygon`.
    /// `transform` takes each of them out of the shape's frame; `plane` and `origin` are left in it.
    #[inline(always)]
    pub fn of(
        shape: &Convex,
        face: Option<FacePlane>,
        direction: Vec3,
        transform: impl Fn(Vec4) -> Vec4,
        polygon: &'a mut Polygon,
    ) -> Self {
        let radius = shape.support_feature(face, direction, |point, vertex, edge| {
            _ = polygon.try_push(ClipVertex::new(transform(point), vertex, edge));
        });
        Self {
            plane: face,
            vertices: polygon,
            radius,
            origin: Vec3::ZERO,
        }
    }

    #[inline]
    pub fn feature(&self) -> FeatureId {
        self.plane.map_or(FeatureId::edge(SIDE_EDGE), |plane| {
            FeatureId::face(plane.index)
        })
    }

    /// The radius if it is a disc, and otherwise zero.
    #[inline]
    pub fn disc_radius(&self) -> f32 {
        if self.plane.is_some() {
            self.radius
        } else {
            0.0
        }
    }
}

/// The face, edge or point of a shape's surface that a manifold is clipped from, in the shape's
/// frame. `direction` is the unit contact normal in that frame, pointing out of the shape.
pub fn contact_face(shape: &Convex, direction: Vec3) -> Vec<Vec3> {
    let mut polygon = Polygon::new();
    let face = shape.support_face(direction).0;
    let feature = SupportFeature::of(shape, face, direction, |point| point, &mut polygon);
    (feature.vertices.iter())
        .map(|corner| corner.point() + direction * shape.convex_radius())
        .collect()
}
