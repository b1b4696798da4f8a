//! Clipping for a reference face that is a disc, such as a cylinder's cap.
//!
//! The rim is a true circle, so a small shape stands as firmly at the edge of a wide cylinder as in
//! its middle. An edge from p to q, projected on the disc, crosses the rim where
//!
//! ```text
//! |p + (q - p) t - centre| = radius
//! ```

use super::clip::Clipper;
use super::feature_id::FeatureId;
use super::support_feature::ClipVertex;
use crate::geometry::shapes::RIM_CROSSINGS;
use crate::math::Vec3;

impl Clipper<'_> {
    /// Reports, as [`Clipper::clip`] does: the incident vertices over the disc, the incident edges'
    /// crossings of the rim, and the rim's points under the incident face.
    pub fn clip_to_disc(&self, mut report: impl FnMut(Vec3, f32, FeatureId, FeatureId)) {
        let origin = self.reference.origin;
        let center =
            origin + self.plane.normal * (self.plane.offset - self.plane.normal.dot(origin));
        let from_center =
            |corner: &ClipVertex| corner.point() - self.toward * self.gap(corner.point()) - center;
        let vertices = self.incident.vertices;
        let edges = if vertices.len() > 2 {
            vertices.len()
        } else {
            vertices.len() - 1
        };
        for (index, from) in vertices.iter().enumerate() {
            let to = vertices.get(index + 1).unwrap_or(&vertices[0]);
            let ends = [from_center(from), from_center(to)];
            if self.is_on_disc(ends[0]) {
                report(
                    from.point(),
                    self.gap(from.point()),
                    self.reference.feature(),
                    from.vertex,
                );
            }
            for (fraction, rim) in self.rim_crossings(ends).into_iter().zip(RIM_CROSSINGS) {
                if let Some(fraction) = fraction.filter(|_| index < edges) {
                    let point = from.point() + (to.point() - from.point()) * fraction;
                    report(point, self.gap(point), FeatureId::edge(rim), from.edge);
                }
            }
        }
        let Some(plane) = self.incident.plane else {
            return;
        };
        // A steep incident face is foreshortened, and so is its slop.
        let slop = self.slop * plane.normal.dot(self.toward).abs();
        for rim in self
            .reference
            .vertices
            .iter()
            .filter(|rim| self.is_under_incident(rim.point(), slop))
        {
            let gap =
                (plane.offset - plane.normal.dot(rim.point())) / plane.normal.dot(self.toward);
            report(
                rim.point() + self.toward * gap,
                gap,
                rim.vertex,
                self.incident.feature(),
            );
        }
    }

    fn is_on_disc(&self, from_center: Vec3) -> bool {
        from_center.length() <= self.reference.radius + self.slop
    }

    /// The fractions along an edge at which it enters and leaves the disc. Grazing does not count.
    fn rim_crossings(&self, [start, end]: [Vec3; 2]) -> [Option<f32>; 2] {
        let (along, radius) = (end - start, self.reference.radius);
        let middle = -start.dot(along) / along.length_squared();
        let nearest = (start + along * middle).length();
        if nearest >= radius - self.slop {
            return [None; 2];
        }
        let half_chord = ((radius - nearest) * (radius + nearest) / along.length_squared()).sqrt();
        [(middle - half_chord, start), (middle + half_chord, end)].map(|(fraction, corner)| {
            ((0.0..=1.0).contains(&fraction) && !self.is_on_disc(corner)).then_some(fraction)
        })
    }

    fn is_under_incident(&self, point: Vec3, slop: f32) -> bool {
        let vertices = self.incident.vertices;
        vertices
            .iter()
            .zip(vertices.iter().cycle().skip(1))
            .all(|(from, to)| {
                let outward = self.toward.cross(to.point() - from.point());
                outward.dot(point - from.point()) <= slop * outward.length()
            })
    }
}
