//! Clipping with a cylinder's cap as the window. Its rim is a true circle, so a small thing stands
//! as firmly at the edge of a wide cylinder as in the middle.

use super::clip::View;
use super::face::Corner;
use super::feature::Feature;
use crate::geometry::shapes::RIM_CROSSINGS;
use crate::math::Vec3;

impl View<'_> {
    /// Reports the subject's corners over the cap, its edges' crossings of the rim, and the rim's
    /// points under the subject, as [`View::clip`] does.
    pub fn clip_to_cap(&self, mut report: impl FnMut(Vec3, f32, Feature, Feature)) {
        let origin = self.window.origin;
        let center =
            origin + self.plane.normal * (self.plane.offset - self.plane.normal.dot(origin));
        let from_center =
            |corner: &Corner| corner.point() - self.toward * self.gap(corner.point()) - center;
        let corners = self.subject.corners;
        let edges = if corners.len() > 2 {
            corners.len()
        } else {
            corners.len() - 1
        };
        for (index, from) in corners.iter().enumerate() {
            let to = corners.get(index + 1).unwrap_or(&corners[0]);
            let ends = [from_center(from), from_center(to)];
            if self.is_on_cap(ends[0]) {
                report(
                    from.point(),
                    self.gap(from.point()),
                    self.window.feature(),
                    from.vertex,
                );
            }
            for (share, rim) in self.rim_crossings(ends).into_iter().zip(RIM_CROSSINGS) {
                if let Some(share) = share.filter(|_| index < edges) {
                    let point = from.point() + (to.point() - from.point()) * share;
                    report(point, self.gap(point), Feature::edge(rim), from.edge);
                }
            }
        }
        let Some(flat) = self.subject.flat else {
            return;
        };
        // A steep subject is foreshortened, and so is its slack.
        let slack = self.slack * flat.normal.dot(self.toward).abs();
        for rim in self
            .window
            .corners
            .iter()
            .filter(|rim| self.is_under_subject(rim.point(), slack))
        {
            let gap = (flat.offset - flat.normal.dot(rim.point())) / flat.normal.dot(self.toward);
            report(
                rim.point() + self.toward * gap,
                gap,
                rim.vertex,
                self.subject.feature(),
            );
        }
    }

    fn is_on_cap(&self, from_center: Vec3) -> bool {
        from_center.length() <= self.window.radius + self.slack
    }

    /// How far along an edge it comes onto the cap, and leaves. Grazing the rim does not count.
    fn rim_crossings(&self, [start, end]: [Vec3; 2]) -> [Option<f32>; 2] {
        let (along, radius) = (end - start, self.window.radius);
        let middle = -start.dot(along) / along.length_squared();
        let nearest = (start + along * middle).length();
        if nearest >= radius - self.slack {
            return [None; 2];
        }
        let half_chord = ((radius - nearest) * (radius + nearest) / along.length_squared()).sqrt();
        [(middle - half_chord, start), (middle + half_chord, end)].map(|(share, corner)| {
            ((0.0..=1.0).contains(&share) && !self.is_on_cap(corner)).then_some(share)
        })
    }

    fn is_under_subject(&self, point: Vec3, slack: f32) -> bool {
        let corners = self.subject.corners;
        corners
            .iter()
            .zip(corners.iter().cycle().skip(1))
            .all(|(from, to)| {
                let outward = self.toward.cross(to.point() - from.point());
                outward.dot(point - from.point()) <= slack * outward.length()
            })
    }
}
