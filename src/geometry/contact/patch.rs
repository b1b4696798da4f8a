//! From a contact normal to the patch where two shapes face each other.
//!
//! Each shape gives the face, edge or point that it turns toward the other. Where their outlines
//! overlap, seen along the normal, is the patch, and the gap at each of its corners is measured
//! along the normal too.

use arrayvec::ArrayVec;

use super::clip::View;
use super::face::{Face, Flat, MAX_CORNERS};
use super::feature::Feature;
use super::{Manifold, ManifoldPoint};
use crate::geometry::Convex;
use crate::geometry::distance::Proximity;
use crate::geometry::pair::{Pair, greatest, least};
use crate::math::Vec3;

/// The cosine of 2 degrees: a normal this near to a face's may be replaced by it.
const NEARLY_SQUARE: f32 = 0.9994;
/// The cosine of 87 degrees: a face that is turned further away is seen edge-on.
const EDGE_ON: f32 = 0.05;
/// The cosine of 10 degrees: round sides at a wider angle cross at a point.
const NEARLY_PARALLEL: f32 = 0.985;

/// Room for each edge of a face to cross a rim twice, and for the rim's own points.
type Points = ArrayVec<ManifoldPoint, { 3 * MAX_CORNERS }>;

/// The manifold of two shapes that are within `margin` of each other at `nearest`.
pub fn around(pair: &Pair, nearest: Proximity, margin: f32) -> Manifold {
    if matches!(pair.a, Convex::Sphere { .. }) || matches!(pair.b, Convex::Sphere { .. }) {
        return Manifold::at_one_point(nearest, margin);
    }
    let mut patch = Patch::new(pair, pair.a_is_larger, nearest.normal, nearest.separation);
    patch.snap_to_a_face();
    let mut points = Points::new();
    let deepest = patch.gather(margin, &mut points);
    if points.is_empty() {
        return Manifold::at_one_point(nearest, margin);
    }
    if deepest > nearest.separation + 2.0 * pair.tolerance() {
        points.push(nearest.into());
    }
    Manifold::from_points(patch.normal, patch.gap, &points, pair.tolerance())
}

/// The manifold on the face with this normal, or `None` if the shapes are nearer somewhere beside
/// it. Their signed distance is at least `widest`.
#[inline]
pub fn on_face(
    pair: &Pair,
    of_a: bool,
    normal: Vec3,
    gap: f32,
    widest: f32,
    margin: f32,
) -> Option<Manifold> {
    let mut points = Points::new();
    let deepest = Patch::new(pair, of_a, normal, gap).gather(margin, &mut points);
    (deepest <= widest + 2.0 * pair.tolerance())
        .then(|| Manifold::from_points(normal, gap, &points, pair.tolerance()))
}

struct Patch<'a> {
    pair: &'a Pair<'a>,
    normal: Vec3,
    gap: f32,
    /// Each in its own shape's frame.
    flat_a: Option<Flat>,
    flat_b: Option<Flat>,
    /// Whose face is the window, if both are polygons.
    a_leads: bool,
}

impl<'a> Patch<'a> {
    #[inline]
    fn new(pair: &'a Pair, a_leads: bool, normal: Vec3, gap: f32) -> Self {
        let flat_a = Flat::toward(pair.a, normal);
        let flat_b = Flat::toward(pair.b, pair.direction_in_b(-normal));
        Self {
            pair,
            normal,
            gap,
            flat_a,
            flat_b,
            a_leads,
        }
    }

    /// Takes a face's exact normal if it parts the shapes about as well. Between resting faces,
    /// rounding would otherwise pick a different normal every step.
    #[inline]
    fn snap_to_a_face(&mut self) {
        let pair = self.pair;
        for of_a in [pair.a_is_larger, !pair.a_is_larger] {
            let Some(flat) = (if of_a { self.flat_a } else { self.flat_b }) else {
                continue;
            };
            let normal = if of_a {
                flat.normal
            } else {
                pair.b_axes * -flat.normal
            };
            if normal.distance_squared(self.normal) < 1e-12 {
                (self.normal, self.a_leads) = (normal, of_a);
                return;
            }
            if normal.dot(self.normal) > NEARLY_SQUARE {
                let other = if of_a {
                    pair.b.height_along(pair.direction_in_b(-normal))
                } else {
                    pair.a.height_along(normal)
                };
                let gap = pair.b_position.dot(normal) - flat.offset - other - pair.rounding;
                if gap >= self.gap - pair.tolerance() {
                    *self = Self::new(pair, of_a, normal, gap);
                    return;
                }
            }
        }
    }

    /// Finds the patch's corners that are within `margin`, and gives the least separation of them.
    #[inline]
    fn gather(&self, margin: f32, points: &mut Points) -> f32 {
        let pair = self.pair;
        let (mut a, mut b) = (Face::new(self.flat_a), Face::new(self.flat_b));
        a.trace(pair.a, self.normal);
        b.trace(pair.b, pair.direction_in_b(-self.normal));
        b.place(&pair.b_axes, pair.b_position);
        let (skin, mut deepest) = (self.normal * pair.a.rounding(), f32::INFINITY);
        let mut keep = |on_core: Vec3, core_gap: f32, feature: u32| {
            let separation = greatest(core_gap - pair.rounding, self.gap);
            if separation <= margin {
                points.push(ManifoldPoint {
                    on_a: on_core + skin,
                    separation,
                    feature,
                });
                deepest = least(deepest, separation);
            }
        };
        if a.flat.is_none() && b.flat.is_none() {
            self.along_sides(&a, &b, &mut keep);
        } else {
            self.through_window(&a, &b, &mut keep);
        }
        deepest
    }

    #[inline]
    fn through_window(&self, a: &Face, b: &Face, keep: &mut impl FnMut(Vec3, f32, u32)) {
        let a_is_window = if a.disc_radius() != b.disc_radius() {
            a.disc_radius() > b.disc_radius()
        } else {
            b.flat.is_none() || a.flat.is_some() && self.a_leads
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
        let view = View {
            window,
            plane,
            subject,
            toward,
            slack: 2.0 * self.pair.tolerance(),
        };
        let mut report = |point: Vec3, gap: f32, on_window: Feature, on_subject: Feature| {
            if a_is_window {
                keep(point - toward * gap, gap, on_window.meeting(on_subject));
            } else {
                keep(point, gap, on_subject.meeting(on_window));
            }
        };
        if window.radius > 0.0 {
            view.clip_to_cap(&mut report)
        } else {
            view.clip(&mut report)
        }
    }

    /// Round sides that lie along each other touch at both ends of the stretch that they share.
    fn along_sides(&self, a: &Face, b: &Face, keep: &mut impl FnMut(Vec3, f32, u32)) {
        let ([low_a, high_a], [first, second]) = (&a.corners[..], &b.corners[..]) else {
            return;
        };
        let (low_b, high_b) = if first.point.y < second.point.y {
            (first, second)
        } else {
            (second, first)
        };
        let (along_b, slack) = (high_b.point - low_b.point, 2.0 * self.pair.tolerance());
        let shared = least(high_a.point.y, high_b.point.y) - greatest(low_a.point.y, low_b.point.y);
        if self.pair.b_axes.y_axis.y.abs() < NEARLY_PARALLEL || shared <= slack {
            return;
        }
        for (end_a, end_b, outward) in [(low_a, low_b, -1.0), (high_a, high_b, 1.0)] {
            let (y, feature) = if (end_b.point.y - end_a.point.y) * outward > -slack {
                (end_a.point.y, end_a.vertex.meeting(end_b.edge))
            } else {
                (end_b.point.y, end_a.edge.meeting(end_b.vertex))
            };
            let on_a = end_a.point.with_y(y);
            let offset = low_b.point + along_b * ((y - low_b.point.y) / along_b.y) - on_a;
            // Where one side has strayed off the crest of the other, they curve away from each other.
            let (gap, radii) = (offset.dot(self.normal), a.radius + b.radius);
            let stray_squared = offset.length_squared() - gap * gap;
            if stray_squared < 0.01 * radii * radii {
                keep(on_a, gap + stray_squared / (2.0 * radii), feature);
            }
        }
    }
}
