//! The contact patch: the area in which two shapes face each other along a given normal.
//!
//! Each shape gives its support feature. One is the reference face, and the other, the incident
//! face, is clipped to it. Each vertex p of the result is a candidate contact point. With the
//! contact normal n, and the reference plane's normal m and offset d:
//!
//! ```text
//! separation = (m · p - d) / (m · n) - convex radii
//! ```

use arrayvec::ArrayVec;
use glam::Vec4;

use super::clip::Clipper;
use super::feature_id::FeatureId;
use super::support_feature::{MAX_CLIP_VERTICES, Polygon, SupportFeature};
use super::{ManifoldPoint, parallel_edges};
use crate::geometry::Convex;
use crate::geometry::posed_shapes::{PosedShapes, Which};
use crate::geometry::shapes::FacePlane;
use crate::math::{Vec3, fast_max, fast_min};

/// The cosine of 2 degrees: a normal this near to a face's may be replaced by it.
pub const NEARLY_ALIGNED: f32 = 0.9994;
/// The cosine of 87 degrees: a face that is turned further away is seen edge-on.
pub const EDGE_ON: f32 = 0.05;

/// Room for each edge of a face to cross a rim twice, and for the rim's own points.
pub type Points = ArrayVec<ManifoldPoint, { 2 * MAX_CLIP_VERTICES }>;

pub struct Patch<'a> {
    pub pair: &'a PosedShapes<'a>,
    pub normal: Vec3,
    /// The separation along `normal`.
    pub gap: f32,
    /// Each core's support distance toward the other.
    pub support_distances: [f32; 2],
    /// The support faces, each in its own shape's frame.
    plane_a: Option<FacePlane>,
    plane_b: Option<FacePlane>,
    /// The shape whose face gave the normal.
    owner: Option<Which>,
}

impl<'a> Patch<'a> {
    #[inline(always)]
    pub fn along(pair: &'a PosedShapes, normal: Vec3) -> Self {
        let (plane_a, support_a) = pair.a.support_face(normal);
        let (plane_b, support_b) = pair.b.support_face(pair.direction_in_b(-normal));
        let gap = pair.b_position.dot(normal) - support_b - support_a - pair.convex_radii;
        Self {
            pair,
            normal,
            gap,
            support_distances: [support_a, support_b],
            plane_a,
            plane_b,
            owner: None,
        }
    }

    /// `None` if the shape has no such face.
    #[inline(always)]
    pub fn on_face(pair: &'a PosedShapes, owner: Which, index: usize) -> Option<Self> {
        let (normal, (plane_a, support_a), (plane_b, support_b)) = match owner {
            Which::A => {
                let plane = pair.a.face(index)?;
                (
                    plane.normal,
                    (Some(plane), plane.offset),
                    pair.b.support_face(pair.direction_in_b(-plane.normal)),
                )
            }
            Which::B => {
                let plane = pair.b.face(index)?;
                let normal = pair.b_axes * -plane.normal;
                (
                    normal,
                    pair.a.support_face(normal),
                    (Some(plane), plane.offset),
                )
            }
        };
        let gap = pair.b_position.dot(normal) - support_b - support_a - pair.convex_radii;
        Some(Self {
            pair,
            normal,
            gap,
            support_distances: [support_a, support_b],
            plane_a,
            plane_b,
            owner: Some(owner),
        })
    }

    /// The face that gave the normal, if one did.
    #[inline]
    pub fn face(&self) -> Option<(Which, usize)> {
        Some((self.owner?, self.plane(self.owner?)?.index as usize))
    }

    #[inline]
    pub fn plane(&self, of: Which) -> Option<FacePlane> {
        if of == Which::A {
            self.plane_a
        } else {
            self.plane_b
        }
    }

    /// Switches to a face's exact normal if that separates the shapes about as well. Between
    /// resting faces, rounding would otherwise give a different normal at every step.
    #[inline(always)]
    pub fn snap_to_a_face(&mut self) {
        let pair = self.pair;
        let is_aligned = |plane: Option<FacePlane>, normal| {
            plane.is_some_and(|plane| plane.normal.dot(normal) > NEARLY_ALIGNED)
        };
        let aligned = [
            is_aligned(self.plane_a, self.normal),
            is_aligned(self.plane_b, pair.direction_in_b(-self.normal)),
        ];
        for owner in pair.by_size() {
            if aligned[owner as usize] && self.try_face_of(owner) {
                return;
            }
        }
    }

    fn try_face_of(&mut self, owner: Which) -> bool {
        let on_face = self
            .plane(owner)
            .and_then(|plane| Self::on_face(self.pair, owner, plane.index as usize));
        let as_good = on_face.filter(|patch| patch.gap >= self.gap - self.pair.tolerance());
        as_good.map(|patch| *self = patch).is_some()
    }

    /// Finds the patch's vertices that are within `margin`, and returns their least separation.
    #[inline(always)]
    pub fn gather(&self, margin: f32, points: &mut Points) -> f32 {
        let pair = self.pair;
        let (mut polygon_a, mut polygon_b) = (Polygon::new(), Polygon::new());
        let (a, b) = (
            self.feature_of_a(&mut polygon_a),
            self.feature_of_b(&mut polygon_b),
        );
        let mut collector = PointCollector {
            points,
            core_to_surface: self.normal * pair.a.convex_radius(),
            convex_radii: pair.convex_radii,
            gap: self.gap,
            margin,
            deepest: f32::INFINITY,
        };
        if a.plane.is_none() && b.plane.is_none() {
            parallel_edges::clip_parallel_edges(
                &a,
                &b,
                self.normal,
                self.slop(),
                |point, gap, feature| collector.add(point, gap, feature),
            );
        } else {
            self.clip_faces(&a, &b, &mut collector);
        }
        collector.deepest
    }

    /// Whether the points' centroid is farther inside the owner's face than it is deep. If not, the
    /// axis of least penetration may point past the edge of that face.
    #[inline(always)]
    pub fn is_clear_of_edges(&self, points: &[ManifoldPoint]) -> bool {
        let depth = -self.gap - self.pair.convex_radii;
        let Some(owner) = self.owner.filter(|_| depth > 0.0) else {
            return true;
        };
        let middle = points.iter().map(|point| point.on_a).sum::<Vec3>() / points.len() as f32;
        let (shape, middle) = match owner {
            Which::A => (self.pair.a, middle),
            Which::B => (
                self.pair.b,
                self.pair.direction_in_b(middle - self.pair.b_position),
            ),
        };
        self.plane(owner)
            .is_some_and(|plane| shape.face_contains(plane, middle, depth))
    }

    #[inline]
    fn slop(&self) -> f32 {
        2.0 * self.pair.tolerance()
    }

    #[inline(always)]
    fn feature_of_a<'b>(&self, polygon: &'b mut Polygon) -> SupportFeature<'b> {
        SupportFeature::of(
            self.pair.a,
            self.plane_a,
            self.normal,
            |point| point,
            polygon,
        )
    }

    #[inline(always)]
    fn feature_of_b<'b>(&self, polygon: &'b mut Polygon) -> SupportFeature<'b> {
        let PosedShapes {
            b,
            b_axes,
            b_position: origin,
            ..
        } = *self.pair;
        let (x, y, z) = (
            b_axes.x_axis.extend(0.0),
            b_axes.y_axis.extend(0.0),
            b_axes.z_axis.extend(0.0),
        );
        let transform = |point: Vec4| x * point.x + y * point.y + z * point.z + origin.extend(0.0);
        let direction = self.pair.direction_in_b(-self.normal);
        let feature = SupportFeature::of(b, self.plane_b, direction, transform, polygon);
        let plane = self.plane_b.map(|plane| {
            let normal = b_axes * plane.normal;
            FacePlane {
                normal,
                offset: plane.offset + normal.dot(origin),
                ..plane
            }
        });
        SupportFeature {
            plane,
            origin,
            ..feature
        }
    }

    /// Chooses the reference face, and clips the other to it. The choice is a half-space's plane,
    /// else the wider disc, else the face that gave the normal, else the larger shape's.
    #[inline(always)]
    fn clip_faces(&self, a: &SupportFeature, b: &SupportFeature, collector: &mut PointCollector) {
        let a_leads = self
            .owner
            .map_or(self.pair.a_is_larger, |owner| owner == Which::A);
        let a_is_reference = if a.vertices.is_empty() || b.vertices.is_empty() {
            a.vertices.is_empty()
        } else if a.disc_radius() != b.disc_radius() {
            a.disc_radius() > b.disc_radius()
        } else {
            b.plane.is_none() || a.plane.is_some() && a_leads
        };
        let (reference, incident, toward) = if a_is_reference {
            (a, b, self.normal)
        } else {
            (b, a, -self.normal)
        };
        let Some(plane) = reference
            .plane
            .filter(|plane| plane.normal.dot(toward) > EDGE_ON)
        else {
            return;
        };
        // The slop applies to the reference face's edges. If that face is a disc, it applies to the
        // incident face's.
        let fraction = if a_is_reference == (reference.radius == 0.0) {
            self.plane_a.map(|plane| slop_fraction(self.pair.a, plane))
        } else {
            self.plane_b.map(|plane| slop_fraction(self.pair.b, plane))
        };
        // A steep face is foreshortened, and so is its slop.
        let facing = plane.normal.dot(toward);
        let clipper = Clipper {
            reference,
            plane,
            incident,
            toward,
            gap_per_height: 1.0 / facing,
            max_gap: collector.margin + collector.convex_radii,
            slop: self.slop() * facing * fraction.unwrap_or(1.0),
        };
        let report = |point: Vec3, gap: f32, on_reference: FeatureId, on_incident: FeatureId| {
            let (on_a, feature) = if a_is_reference {
                (point - toward * gap, on_reference.paired_with(on_incident))
            } else {
                (point, on_incident.paired_with(on_reference))
            };
            collector.add(on_a, gap, feature);
        };
        if reference.radius > 0.0 {
            clipper.clip_to_disc(report)
        } else {
            clipper.clip(report)
        }
    }
}

/// The fraction of the usual slop that a face's side planes may have. Planes that are moved outward
/// meet far beyond a sharp corner, where there is nothing to rest on.
#[inline(always)]
pub fn slop_fraction(shape: &Convex, face: FacePlane) -> f32 {
    /// In slops. Corners of over 42 degrees keep within this by themselves.
    const MAX_OVERHANG: f32 = 3.0;

    fast_min(MAX_OVERHANG * shape.face_bluntness(face), 1.0)
}

/// Moves points from the cores to the surfaces, and keeps those within the margin.
struct PointCollector<'a> {
    points: &'a mut Points,
    /// From the first shape's core to its surface.
    core_to_surface: Vec3,
    convex_radii: f32,
    gap: f32,
    margin: f32,
    deepest: f32,
}

impl PointCollector<'_> {
    #[inline(always)]
    fn add(&mut self, on_core: Vec3, core_gap: f32, feature: u32) {
        let separation = fast_max(core_gap - self.convex_radii, self.gap);
        if separation <= self.margin {
            _ = self.points.try_push(ManifoldPoint {
                on_a: on_core + self.core_to_surface,
                separation,
                feature,
            });
            self.deepest = fast_min(self.deepest, separation);
        }
    }
}
