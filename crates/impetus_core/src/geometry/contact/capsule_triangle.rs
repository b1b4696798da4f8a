//! A closed form for a capsule on a triangle, which is how characters and limbs meet a level.
//!
//! While the capsule's core segment is on one side of the triangle's plane, it is nearest either at its lower end,
//! over the face, or to one of the three edges. The segment is then clipped as a [patch](super::patch) would be.

use glam::DVec3;

use super::feature_id::FeatureId;
use super::patch::{NEARLY_ALIGNED, slop_fraction};
use super::{Manifold, ManifoldPoint, Margins};
use crate::geometry::shapes::SIDE_EDGE;
use crate::geometry::shapes::triangle::{self, EDGE_ON};
use crate::geometry::{Convex, Proximity};
use crate::math::{Pose, Rot, Vec3};

/// Everything is in the triangle's axes, and measured from the capsule's centre.
struct CapsuleOverTriangle<'a> {
    triangle: &'a Convex,
    corners: [DVec3; 3],
    /// The normal of the face that the capsule is over, and its index.
    up: DVec3,
    face: u32,
    /// The ends of the core, and their heights over that face.
    ends: [DVec3; 2],
    heights: [f64; 2],
    radius: f64,
    tolerance: f64,
}

/// A point of the core, as a share of the way from its first end to its second.
#[derive(Clone, Copy)]
struct CorePoint {
    share: f64,
    feature: u32,
}

/// `None` for other shapes, for a core that reaches the plane, and for a contact that meets the triangle edge-on.
#[inline(always)]
pub fn capsule_on_triangle(
    a: &Convex,
    b: &Convex,
    b_in_a: Pose,
    margins: Margins,
) -> Option<Manifold> {
    let (
        &Convex::Capsule {
            radius,
            half_length,
        },
        Convex::Triangle(corners),
    ) = (a, b)
    else {
        return None;
    };
    CapsuleOverTriangle::new([radius, half_length], (b, corners), b_in_a)?
        .manifold(b_in_a.rotation, margins)
}

impl<'a> CapsuleOverTriangle<'a> {
    #[inline(always)]
    fn new(
        [radius, half_length]: [f32; 2],
        (triangle, own_corners): (&'a Convex, &[Vec3; 3]),
        b_in_a: Pose,
    ) -> Option<Self> {
        let to_b = b_in_a.rotation.inverse();
        let (origin, end) = (
            (to_b * b_in_a.position).as_dvec3(),
            (to_b * Vec3::Y * half_length).as_dvec3(),
        );
        let [a, b, c] = own_corners;
        let corners = [
            origin + a.as_dvec3(),
            origin + b.as_dvec3(),
            origin + c.as_dvec3(),
        ];
        let front = triangle::doubled_area(own_corners).try_normalize()?;
        let (height, rise) = (-front.dot(corners[0]), front.dot(end));
        let side = height.signum();
        let heights = [side * (height - rise), side * (height + rise)];
        let tolerance = f64::from(1e-3 * (radius + half_length).min(4.0 * radius));
        (heights[0].min(heights[1]) > tolerance && half_length > 0.0).then_some(Self {
            triangle,
            corners,
            up: front * side,
            face: u32::from(side < 0.0),
            ends: [-end, end],
            heights,
            radius: radius.into(),
            tolerance,
        })
    }

    #[inline(never)]
    fn manifold(&self, to_a: Rot, margins: Margins) -> Option<Manifold> {
        let (lowest, reach) = (
            self.heights[0].min(self.heights[1]),
            self.radius + f64::from(margins.touch),
        );
        let (mut on_core, mut toward, mut distance) = (self.lower_end(), self.up, lowest);
        if lowest <= reach
            && let Some((point, offset)) = self.nearest_to_edges()
        {
            (on_core, distance) = (point, offset.length());
            toward = offset / distance;
        }
        let normal = |toward: DVec3| to_a * -toward.as_vec3();
        if distance > reach {
            return Some(Manifold::empty(
                normal(toward),
                (distance - self.radius) as f32,
            ));
        }
        let nearest = Proximity {
            normal: normal(toward),
            separation: (distance - self.radius) as f32,
            on_a: to_a * (on_core - toward * self.radius).as_vec3(),
        };
        if toward.dot(self.up) > NEARLY_ALIGNED.into() && lowest >= distance - self.tolerance {
            (toward, distance) = (self.up, lowest);
        }
        let facing = toward.dot(self.up);
        (facing > EDGE_ON.into()).then_some(())?;

        let mut manifold = Manifold::empty(normal(toward), (distance - self.radius) as f32);
        let mut deepest = f32::INFINITY;
        for CorePoint { share, feature } in self.clip(toward, facing).into_iter().flatten() {
            let height = self.heights[0] + (self.heights[1] - self.heights[0]) * share;
            let separation = ((height / facing).max(distance) - self.radius) as f32;
            if separation <= margins.points {
                let on_core = self.ends[1] * (2.0 * share - 1.0);
                let on_a = to_a * (on_core - toward * self.radius).as_vec3();
                manifold.add(ManifoldPoint {
                    on_a,
                    separation,
                    feature,
                });
                deepest = deepest.min(separation);
            }
        }
        if manifold.count == 0 {
            return Some(Manifold::single_point(nearest, margins.touch));
        } else if deepest > nearest.separation + 2.0 * self.tolerance as f32 {
            manifold.add(nearest.into());
        }
        Some(manifold)
    }

    #[inline(always)]
    fn lower_end(&self) -> DVec3 {
        self.ends[usize::from(self.heights[1] < self.heights[0])]
    }

    /// Where an edge starts, the vector to its end, and its outward normal as seen along `toward`. That is not unit.
    #[inline(always)]
    fn edge(&self, index: usize, toward: DVec3) -> (DVec3, DVec3, DVec3) {
        let (start, along) = (
            self.corners[index],
            self.corners[(index + 1) % 3] - self.corners[index],
        );
        let outward = along.cross(toward);
        (
            start,
            along,
            if self.face == 0 { outward } else { -outward },
        )
    }

    /// The core's point that is nearest to an edge, and its offset from that. `None` if the face is nearer.
    #[inline(always)]
    fn nearest_to_edges(&self) -> Option<(DVec3, DVec3)> {
        let (mut nearest, mut least, mut is_over_face) = (None, f64::INFINITY, true);
        let mut is_beyond = [false; 3];
        for (index, is_beyond) in is_beyond.iter_mut().enumerate() {
            let (start, _, outward) = self.edge(index, self.up);
            is_over_face &= outward.dot(self.lower_end() - start) <= 0.0;
            *is_beyond = outward.dot(self.ends[1]).abs() > outward.dot(start);
        }
        for index in (0..3).filter(|&it| !is_over_face && is_beyond[it]) {
            let (start, along, _) = self.edge(index, self.up);
            let (on_core, on_edge) = closest_points(self.ends[1], start, along);
            let offset = on_core - on_edge;
            if offset.length_squared() < least {
                (nearest, least) = (Some((on_core, offset)), offset.length_squared());
            }
        }
        nearest
    }

    /// The ends of what is over the face, as seen along `toward`.
    #[inline(always)]
    fn clip(&self, toward: DVec3, facing: f64) -> Option<[CorePoint; 2]> {
        let mut kept = [0, 1].map(|end| CorePoint {
            share: end.into(),
            feature: FeatureId::vertex(SIDE_EDGE + end).paired_with(FeatureId::face(self.face)),
        });
        let mut slop = None;
        for index in 0..3 {
            let (start, _, outward) = self.edge(index, toward);
            let (first, rate) = (
                outward.dot(self.ends[0] - start),
                2.0 * outward.dot(self.ends[1]),
            );
            let heights = [first + rate * kept[0].share, first + rate * kept[1].share];
            let outer = usize::from(heights[1] > heights[0]);
            if heights[outer] <= 0.0 {
                continue;
            }
            let slop = outward.length() * *slop.get_or_insert_with(|| self.slop() * facing);
            if heights[1 - outer] > slop {
                return None;
            } else if heights[outer] <= slop {
                continue;
            }
            kept[outer] = if heights[1 - outer] >= -slop {
                kept[1 - outer]
            } else {
                CorePoint {
                    share: -first / rate,
                    feature: FeatureId::edge(SIDE_EDGE).paired_with(FeatureId::edge(index as u32)),
                }
            };
        }
        Some(kept)
    }

    /// As [`Clipper::slop`](super::clip::Clipper::slop).
    fn slop(&self) -> f64 {
        let fraction = (self.triangle.face(0)).map_or(1.0, |it| slop_fraction(self.triangle, it));
        2.0 * self.tolerance * f64::from(fraction)
    }
}

/// Of the segment from `-end` to `end`, and that from `start` to `start + along` (Ericson 2005, "Real-Time
/// Collision Detection", section 5.1.9).
#[inline(always)]
fn closest_points(end: DVec3, start: DVec3, along: DVec3) -> (DVec3, DVec3) {
    let share =
        |vector: DVec3, of: DVec3| vector.dot(of) / of.length_squared().max(f64::MIN_POSITIVE);
    let guess = end * share(start.cross(along), end.cross(along)).clamp(-1.0, 1.0);
    let on_edge = start + along * share(guess - start, along).clamp(0.0, 1.0);
    (end * share(on_edge, end).clamp(-1.0, 1.0), on_edge)
}
