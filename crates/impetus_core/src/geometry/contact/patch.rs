//! From a contact normal to the patch where two shapes face each other.
//!
//! Each shape gives the face, edge or point that it turns toward the other. Where their outlines
//! overlap, seen along the normal, is the patch, and the gap at each of its corners is measured
//! along the normal too.

use arrayvec::ArrayVec;
use glam::Vec4;

use super::clip::View;
use super::face::{self, Face, MAX_CORNERS, Outline};
use super::feature::Feature;
use super::{ManifoldPoint, sides};
use crate::geometry::Convex;
use crate::geometry::pair::{Pair, Which};
use crate::geometry::shapes::FacePlane;
use crate::math::{Vec3, fast_max, fast_min};

/// The cosine of 2 degrees: a normal this near to a face's may be replaced by it.
const NEARLY_SQUARE: f32 = 0.9994;
/// The cosine of 87 degrees: a face that is turned further away is seen edge-on.
pub const EDGE_ON: f32 = 0.05;

/// Room for each edge of a face to cross a rim twice, and for the rim's own points.
pub type Points = ArrayVec<ManifoldPoint, { 2 * MAX_CORNERS }>;

pub struct Patch<'a> {
    pub pair: &'a Pair<'a>,
    pub normal: Vec3,
    /// Between the shapes' shadows on `normal`.
    pub gap: f32,
    /// How far each core reaches toward the other, from its own origin.
    pub heights: [f32; 2],
    /// Each in its own shape's frame.
    flat_a: Option<FacePlane>,
    flat_b: Option<FacePlane>,
    /// The shape whose face gave the normal.
    owner: Option<Which>,
}

impl<'a> Patch<'a> {
    #[inline(always)]
    pub fn along(pair: &'a Pair, normal: Vec3) -> Self {
        let (flat_a, height_a) = pair.a.support_face(normal);
        let (flat_b, height_b) = pair.b.support_face(pair.direction_in_b(-normal));
        let gap = pair.b_position.dot(normal) - height_b - height_a - pair.rounding;
        Self {
            pair,
            normal,
            gap,
            heights: [height_a, height_b],
            flat_a,
            flat_b,
            owner: None,
        }
    }

    /// `None` if the shape has no such face.
    #[inline(always)]
    pub fn on_face(pair: &'a Pair, owner: Which, index: usize) -> Option<Self> {
        let (normal, (flat_a, height_a), (flat_b, height_b)) = match owner {
            Which::A => {
                let flat = pair.a.face(index)?;
                (
                    flat.normal,
                    (Some(flat), flat.offset),
                    pair.b.support_face(pair.direction_in_b(-flat.normal)),
                )
            }
            Which::B => {
                let flat = pair.b.face(index)?;
                let normal = pair.b_axes * -flat.normal;
                (
                    normal,
                    pair.a.support_face(normal),
                    (Some(flat), flat.offset),
                )
            }
        };
        let gap = pair.b_position.dot(normal) - height_b - height_a - pair.rounding;
        Some(Self {
            pair,
            normal,
            gap,
            heights: [height_a, height_b],
            flat_a,
            flat_b,
            owner: Some(owner),
        })
    }

    /// The face that gave the normal, if one did.
    #[inline]
    pub fn face(&self) -> Option<(Which, usize)> {
        Some((self.owner?, self.flat(self.owner?)?.index as usize))
    }

    #[inline]
    pub fn flat(&self, of: Which) -> Option<FacePlane> {
        if of == Which::A {
            self.flat_a
        } else {
            self.flat_b
        }
    }

    /// Takes a face's exact normal if it parts the shapes about as well. Between resting faces,
    /// rounding would otherwise pick a different normal every step.
    #[inline(always)]
    pub fn snap_to_a_face(&mut self) {
        let pair = self.pair;
        let is_square = |flat: Option<FacePlane>, normal| {
            flat.is_some_and(|flat| flat.normal.dot(normal) > NEARLY_SQUARE)
        };
        let square = [
            is_square(self.flat_a, self.normal),
            is_square(self.flat_b, pair.direction_in_b(-self.normal)),
        ];
        for owner in pair.by_size() {
            if square[owner as usize] && self.try_face_of(owner) {
                return;
            }
        }
    }

    fn try_face_of(&mut self, owner: Which) -> bool {
        let on_face = self
            .flat(owner)
            .and_then(|flat| Self::on_face(self.pair, owner, flat.index as usize));
        let as_good = on_face.filter(|patch| patch.gap >= self.gap - self.pair.tolerance());
        as_good.map(|patch| *self = patch).is_some()
    }

    /// Finds the patch's corners that are within `margin`, and gives the least separation of them.
    pub fn gather(&self, margin: f32, points: &mut Points) -> f32 {
        let pair = self.pair;
        let (mut outline_a, mut outline_b) = (Outline::new(), Outline::new());
        let (a, b) = (
            self.face_of_a(&mut outline_a),
            self.face_of_b(&mut outline_b),
        );
        let mut found = Found {
            points,
            skin: self.normal * pair.a.convex_radius(),
            rounding: pair.rounding,
            gap: self.gap,
            margin,
            deepest: f32::INFINITY,
        };
        if a.flat.is_none() && b.flat.is_none() {
            sides::shared_stretch(&a, &b, self.normal, self.slack(), |point, gap, feature| {
                found.add(point, gap, feature)
            });
        } else {
            self.through_window(&a, &b, &mut found);
        }
        found.deepest
    }

    /// Whether the middle of the points is farther inside the owner's face than it is deep. If not,
    /// the shorter way out may be over the edge of that face.
    #[inline(always)]
    pub fn is_clear_of_edges(&self, points: &[ManifoldPoint]) -> bool {
        let depth = -self.gap - self.pair.rounding;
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
        self.flat(owner)
            .is_some_and(|flat| shape.face_contains(flat, middle, depth))
    }

    #[inline]
    fn slack(&self) -> f32 {
        2.0 * self.pair.tolerance()
    }

    #[inline(always)]
    fn face_of_a<'b>(&self, outline: &'b mut Outline) -> Face<'b> {
        let radius = face::trace(
            self.pair.a,
            self.flat_a,
            self.normal,
            |point| point,
            outline,
        );
        Face {
            flat: self.flat_a,
            corners: outline,
            radius,
            origin: Vec3::ZERO,
        }
    }

    #[inline(always)]
    fn face_of_b<'b>(&self, outline: &'b mut Outline) -> Face<'b> {
        let Pair {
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
        let place = |point: Vec4| x * point.x + y * point.y + z * point.z + origin.extend(0.0);
        let radius = face::trace(
            b,
            self.flat_b,
            self.pair.direction_in_b(-self.normal),
            place,
            outline,
        );
        let flat = self.flat_b.map(|flat| {
            let normal = b_axes * flat.normal;
            FacePlane {
                normal,
                offset: flat.offset + normal.dot(origin),
                ..flat
            }
        });
        Face {
            flat,
            corners: outline,
            radius,
            origin,
        }
    }

    /// The window is a half-space's plane if there is one, else the wider cap, else the face that gave
    /// the normal, else the larger shape's.
    #[inline(always)]
    fn through_window(&self, a: &Face, b: &Face, found: &mut Found) {
        let a_leads = self
            .owner
            .map_or(self.pair.a_is_larger, |owner| owner == Which::A);
        let a_is_window = if a.corners.is_empty() || b.corners.is_empty() {
            a.corners.is_empty()
        } else if a.disc_radius() != b.disc_radius() {
            a.disc_radius() > b.disc_radius()
        } else {
            b.flat.is_none() || a.flat.is_some() && a_leads
        };
        let (window, subject, toward) = if a_is_window {
            (a, b, self.normal)
        } else {
            (b, a, -self.normal)
        };
        let Some(plane) = window
            .flat
            .filter(|plane| plane.normal.dot(toward) > EDGE_ON)
        else {
            return;
        };
        // The straight sides that points are held against are the window's, unless it is round.
        let share = if a_is_window == (window.radius == 0.0) {
            self.flat_a.map(|flat| slop_fraction(self.pair.a, flat))
        } else {
            self.flat_b.map(|flat| slop_fraction(self.pair.b, flat))
        };
        // A steep face is foreshortened, and so is its slack.
        let facing = plane.normal.dot(toward);
        let view = View {
            window,
            plane,
            subject,
            toward,
            slant: 1.0 / facing,
            slack: self.slack() * facing * share.unwrap_or(1.0),
        };
        let report = |point: Vec3, gap: f32, on_window: Feature, on_subject: Feature| {
            let (on_a, feature) = if a_is_window {
                (point - toward * gap, on_window.meeting(on_subject))
            } else {
                (point, on_subject.meeting(on_window))
            };
            found.add(on_a, gap, feature);
        };
        if window.radius > 0.0 {
            view.clip_to_cap(report)
        } else {
            view.clip(report)
        }
    }
}

/// The fraction of the usual slop that a face's side planes may have. Planes that are moved outward
/// meet far beyond a sharp corner, where there is nothing to rest on.
#[inline(always)]
fn slop_fraction(shape: &Convex, face: FacePlane) -> f32 {
    /// In slops. Corners of over 42 degrees keep within this by themselves.
    const MAX_OVERHANG: f32 = 3.0;

    fast_min(MAX_OVERHANG * shape.face_bluntness(face), 1.0)
}

/// Turns points between the cores into points between the surfaces.
struct Found<'a> {
    points: &'a mut Points,
    /// From the first shape's core to its surface.
    skin: Vec3,
    rounding: f32,
    gap: f32,
    margin: f32,
    deepest: f32,
}

impl Found<'_> {
    #[inline(always)]
    fn add(&mut self, on_core: Vec3, core_gap: f32, feature: u32) {
        let separation = fast_max(core_gap - self.rounding, self.gap);
        if separation <= self.margin {
            self.points.push(ManifoldPoint {
                on_a: on_core + self.skin,
                separation,
                feature,
            });
            self.deepest = fast_min(self.deepest, separation);
        }
    }
}
