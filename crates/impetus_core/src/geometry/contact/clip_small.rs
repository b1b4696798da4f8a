//! Clips faces of up to four vertices, as those of boxes and meshes are, with hardly a branch.
//!
//! [Sutherland-Hodgman](super::clip) takes one side plane after another, and which way each vertex goes cannot be
//! predicted. But the overlap of two convex faces has only three kinds of vertex, and each can be found alone:
//!
//! - an incident vertex that is inside the reference face;
//! - a point where an incident edge enters that face or leaves it (Liang and Barsky 1984, "A new concept and method
//!   for line clipping");
//! - a reference vertex that is inside the incident face.

use std::hint::select_unpredictable;

use arrayvec::ArrayVec;
use glam::{BVec4A, Mat4, Vec4, Vec4Swizzles};

use super::clip::{Clipper, FourSidePlanes};
use super::feature_id::FeatureId;
use super::support_feature::SupportFeature;
use crate::geometry::shapes::FacePlane;
use crate::math::Vec3;

/// Over an incident face that is steeper than this cosine, rounding would misplace a reference vertex.
const LEAST_FACING: f32 = 0.2;

/// Where each incident edge crosses the reference face's border one way. A lane is an edge.
struct Crossings {
    /// As a share of the way from its start to its end.
    shares: Vec4,
    sides: Vec4,
}

impl Crossings {
    #[inline(always)]
    fn replace(&mut self, lanes: BVec4A, shares: Vec4, side: usize) {
        self.shares = Vec4::select(lanes, shares, self.shares);
        self.sides = Vec4::select(lanes, Vec4::splat(side as f32), self.sides);
    }
}

/// What the reference face keeps of the incident one's outline.
struct Outline {
    /// Each edge's start, its entry and its exit, as shares of it, and the sides that those last two are on.
    shares: [Vec4; 3],
    sides: [Vec4; 3],
    /// A bit for each of those twelve points that is a vertex of the overlap.
    kept: u32,
    /// Whether the incident face is all inside.
    is_whole: bool,
}

impl Clipper<'_> {
    /// The plane of the incident face, if both faces suit this method.
    #[inline(always)]
    pub(super) fn small_incident_face(&self) -> Option<FacePlane> {
        let is_small = |face: &SupportFeature| (3..=4).contains(&face.vertices.len());
        let is_facing = |plane: &FacePlane| plane.normal.dot(self.toward) < -LEAST_FACING;
        (self.incident.plane)
            .filter(|it| is_small(self.reference) && is_small(self.incident) && is_facing(it))
    }

    /// As [`Self::clip`].
    #[inline(always)]
    pub(super) fn clip_small_faces(
        &self,
        plane: FacePlane,
        mut report: impl FnMut(Vec3, f32, FeatureId, FeatureId),
    ) {
        let (reference, incident) = (self.reference.vertices, self.incident.vertices);
        let at = |lane: usize| incident.get(lane).unwrap_or(&incident[0]);
        let corners = [at(0), at(1), at(2), at(3)];
        let sides = FourSidePlanes::of(reference, 0, self.toward, self.slop);
        let outline = self.outline(corners.map(|it| it.lanes), &sides);

        let (mut left, mut found) = (outline.kept, ArrayVec::<Vec4, 12>::new());
        while left != 0 {
            let bit = left.trailing_zeros() as usize;
            let (kind, edge) = (bit / 4, bit % 4);
            let (from, to) = (corners[edge], corners[(edge + 1) % 4]);
            let point = from.lanes + (to.lanes - from.lanes) * outline.shares[kind].as_ref()[edge];
            let side = &reference[outline.sides[kind].as_ref()[edge] as u8 as usize];
            let (on_reference, on_incident) = select_unpredictable(
                kind == 0,
                (FeatureId::face(self.plane.index), from.vertex),
                (side.edge, from.edge),
            );
            report(
                point.truncate(),
                self.gap(point.truncate()),
                on_reference,
                on_incident,
            );
            _ = found.try_push(point);
            left &= left - 1;
        }

        if outline.is_whole {
            return;
        }
        let borders = FourSidePlanes::of(incident, 0, -self.toward, 0.0);
        for corner in reference {
            if borders.heights(corner.lanes).cmpgt(Vec4::ZERO).any() {
                continue;
            }
            let gap =
                (plane.offset - plane.normal.dot(corner.point())) / plane.normal.dot(self.toward);
            let point = corner.point() + self.toward * gap;
            // Between flush faces, a point of the outline stands for it.
            let is_known =
                |it: &Vec4| it.truncate().distance_squared(point) <= 4.0 * self.slop * self.slop;
            if !found.iter().any(is_known) {
                report(
                    point,
                    self.gap(point),
                    corner.vertex,
                    self.incident.feature(),
                );
            }
        }
    }

    /// Unused lanes of `corners` repeat the first, so each edge ends in the next lane.
    #[inline(always)]
    fn outline(&self, [a, b, c, d]: [Vec4; 4], sides: &FourSidePlanes) -> Outline {
        let Mat4 {
            x_axis: x,
            y_axis: y,
            z_axis: z,
            ..
        } = Mat4::from_cols(a, b, c, d).transpose();
        let [mut entries, mut exits] =
            [Vec4::NEG_INFINITY, Vec4::INFINITY].map(|shares| Crossings {
                shares,
                sides: Vec4::ZERO,
            });
        let (mut is_outside, mut is_missed) = (BVec4A::FALSE, BVec4A::FALSE);
        // Whether an edge's end, and its start, is on the side plane that it enters or leaves by.
        let (mut ends_on_side, mut starts_on_side) = (BVec4A::FALSE, BVec4A::FALSE);
        for side in 0..4 {
            let [along_x, along_y, along_z] = sides.outward.map(|it| it[side]);
            let starts = x * along_x + y * along_y + z * along_z - sides.offset[side];
            let (ends, slop) = (starts.yzwx(), Vec4::splat(sides.slop[side]));
            let (starts_out, ends_out) = (starts.cmpgt(slop), ends.cmpgt(slop));
            let shares = starts / (starts - ends);
            entries.replace(starts_out & shares.cmpgt(entries.shares), shares, side);
            exits.replace(ends_out & shares.cmplt(exits.shares), shares, side);
            (is_outside, is_missed) = (is_outside | starts_out, is_missed | starts_out & ends_out);
            ends_on_side |= starts_out & ends.cmpge(-slop);
            starts_on_side |= ends_out & starts.cmpge(-slop);
        }
        let count = self.incident.vertices.len();
        let outside = is_outside.bitmask();
        let ends_outside = (outside >> 1 | outside << 3) & 15;
        let has_length = (entries.shares.max(Vec4::ZERO)).cmplt(exits.shares.min(Vec4::ONE));
        let edges = (has_length & !is_missed).bitmask() & ((1 << count) - 1);
        let vertices = !outside & ((1 << count) - 1);
        let entering = edges & outside & !(ends_on_side.bitmask() & !ends_outside);
        let leaving = edges & ends_outside & !(starts_on_side.bitmask() & !outside);

        let normal = self.plane.normal;
        let gaps =
            (x * normal.x + y * normal.y + z * normal.z - self.plane.offset) * self.gap_per_height;
        let is_near = |shares: Vec4| {
            let gaps = gaps + (gaps.yzwx() - gaps) * shares;
            gaps.cmple(Vec4::splat(self.max_gap + self.slop)).bitmask()
        };
        Outline {
            shares: [Vec4::ZERO, entries.shares, exits.shares],
            sides: [Vec4::ZERO, entries.sides, exits.sides],
            kept: vertices & is_near(Vec4::ZERO)
                | (entering & is_near(entries.shares)) << 4
                | (leaving & is_near(exits.shares)) << 8,
            is_whole: outside == 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;
    use crate::common::Dice;
    use crate::geometry::contact::support_feature::ClipVertex;

    const SLOP: f32 = 1e-4;

    /// The overlap of two level polygons, which are counter-clockwise from above: by this method, and by
    /// Sutherland-Hodgman.
    fn overlaps(lower: &[Vec2], upper: &[Vec2]) -> [Vec<Vec2>; 2] {
        let numbered =
            |(index, at): (u32, &Vec2)| ClipVertex::new(at.extend(0.0).extend(0.0), index, index);
        let lower = Vec::from_iter((0..).zip(lower).map(numbered));
        let upper = Vec::from_iter((0..).zip(upper.iter().rev()).map(numbered));
        let planes = [Vec3::Z, Vec3::NEG_Z].map(|normal| FacePlane {
            index: 0,
            normal,
            offset: 0.0,
        });
        let face = |plane, vertices| SupportFeature {
            plane: Some(plane),
            vertices,
            radius: 0.0,
            origin: Vec3::ZERO,
        };
        let clipper = Clipper {
            reference: &face(planes[0], &lower),
            plane: planes[0],
            incident: &face(planes[1], &upper),
            toward: Vec3::Z,
            gap_per_height: 1.0,
            slop: SLOP,
            max_gap: 1.0,
        };
        let (mut small, mut general) = (Vec::new(), Vec::new());
        clipper.clip_small_faces(planes[1], |at, _, _, _| small.push(at.truncate()));
        clipper.clip_side_by_side(|at, _, _, _| general.push(at.truncate()));
        [small, general]
    }

    #[test]
    fn random_triangles_and_quadrilaterals_overlap_as_by_sutherland_hodgman() {
        let (mut random, mut overlapping) = (Dice(7), 0);
        for case in 0..4000 {
            let [lower, upper] = [3 + case % 2, 3 + case / 2 % 2].map(|count| {
                let center = Vec2::new(random.between(-1.0, 1.0), random.between(-1.0, 1.0));
                let size = Vec2::new(random.between(0.2, 2.0), random.between(0.2, 2.0));
                let (turn, step) = (
                    random.between(0.0, 7.0),
                    std::f32::consts::TAU / count as f32,
                );
                let angles =
                    (0..count).map(|it| turn + step * (it as f32 + random.between(0.0, 0.6)));
                Vec::from_iter(angles.map(|it| center + size * Vec2::from_angle(it)))
            });
            let [small, general] = overlaps(&lower, &upper);
            let are_all_in = |some: &[Vec2], others: &[Vec2]| {
                (some.iter()).all(|it| others.iter().any(|other| it.distance(*other) < 0.01))
            };
            assert!(
                are_all_in(&small, &general) && are_all_in(&general, &small),
                "{case}"
            );
            overlapping += usize::from(small.len() >= 3);
        }
        assert!(overlapping > 2000, "{overlapping}");
    }

    #[test]
    fn flush_rectangles_give_each_corner_of_their_overlap_once_however_they_are_rounded() {
        let corners = |low: Vec2, high: Vec2| {
            [
                low,
                Vec2::new(high.x, low.y),
                high,
                Vec2::new(low.x, high.y),
            ]
        };
        let mut random = Dice(8);
        for case in 0..900 {
            let low = Vec2::new((case % 3) as f32, (case / 3 % 3) as f32) - 1.0;
            let high = Vec2::new((case / 9 % 3) as f32, (case / 27 % 3) as f32) + 2.0;
            let mut noise = || random.between(-0.4, 0.4) * SLOP;
            let upper = corners(low, high).map(|it| it + Vec2::new(noise(), noise()));
            let [found, _] = overlaps(&corners(Vec2::ZERO, Vec2::splat(3.0)), &upper);
            assert_eq!(found.len(), 4, "{case}: {found:?}");
            for corner in corners(low.max(Vec2::ZERO), high.min(Vec2::splat(3.0))) {
                assert!(
                    found.iter().any(|it| it.distance(corner) < 2.0 * SLOP),
                    "{case}"
                );
            }
        }
    }
}
