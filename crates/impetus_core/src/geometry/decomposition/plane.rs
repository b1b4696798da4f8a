//! Planes, and small sums on points and polygons. Polygons are clipped by the method of Sutherland
//! and Hodgman 1974, "Reentrant Polygon Clipping".

use glam::DVec3;

use crate::math::Aabb;

#[derive(Clone, Copy)]
pub struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        let offset = normal.dot(point);
        Self { normal, offset }
    }

    pub fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// Itself and its reverse: what is cut by a plane lies behind one or the other.
    pub fn both_ways(self) -> [Self; 2] {
        let (normal, offset) = (-self.normal, -self.offset);
        [self, Self { normal, offset }]
    }

    /// The part of a convex polygon that is behind it. A corner within `margin` counts as on it.
    pub fn clip(&self, polygon: &[DVec3], margin: f64) -> Vec<DVec3> {
        let mut kept = Vec::with_capacity(polygon.len() + 1);
        for (from, to) in edges(polygon) {
            let (start, end) = (self.height(from), self.height(to));
            if start <= margin {
                kept.push(from);
            }
            // Always from the same end, so that both polygons at an edge get the same bits.
            if start < -margin && end > margin {
                kept.push(from + (to - from) * (start / (start - end)));
            } else if start > margin && end < -margin {
                kept.push(to + (from - to) * (end / (end - start)));
            }
        }
        kept
    }
}

pub fn edges(polygon: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    let next = polygon.iter().skip(1).chain(polygon.first());
    polygon.iter().copied().zip(next.copied())
}

/// Along the normal, and as long as the area.
pub fn area(polygon: &[DVec3]) -> DVec3 {
    let doubled = edges(polygon).map(|(from, to)| (from - polygon[0]).cross(to - polygon[0]));
    0.5 * doubled.sum::<DVec3>()
}

pub fn mean(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

pub fn bounds(points: &[DVec3]) -> Aabb {
    /// More than the rounding to `f32`.
    const MARGIN: f32 = 1e-6;
    Aabb::around(points.iter().map(|point| point.as_vec3())).grown(MARGIN)
}

/// The first point with the greatest measure, and that measure.
pub fn farthest(points: &[DVec3], measure: impl Fn(DVec3) -> f64) -> (DVec3, f64) {
    let measured = points.iter().map(|&point| (point, measure(point)));
    measured.fold((DVec3::ZERO, f64::NEG_INFINITY), |best, next| {
        if next.1 > best.1 { next } else { best }
    })
}

/// Two of the points that are about as far apart as any.
pub fn ends(points: &[DVec3]) -> (DVec3, DVec3) {
    let opposite = |from: DVec3| farthest(points, |point| point.distance_squared(from)).0;
    let first = opposite(mean(points));
    (first, opposite(first))
}

pub fn nearest_on_segment(point: DVec3, from: DVec3, to: DVec3) -> DVec3 {
    let along = to - from;
    let fraction = along.dot(point - from) / (along.length_squared() + f64::MIN_POSITIVE);
    from + along * fraction.clamp(0.0, 1.0)
}

/// How far along a line it meets a triangle, by the method of Möller and Trumbore 1997, "Fast,
/// Minimum Storage Ray/Triangle Intersection".
pub fn crossing(origin: DVec3, direction: DVec3, &[a, b, c]: &[DVec3; 3]) -> Option<f64> {
    let (ab, ac, start) = (b - a, c - a, origin - a);
    let (p, q) = (direction.cross(ac), start.cross(ab));
    let scale = ab.dot(p).recip();
    let (u, v) = (start.dot(p) * scale, direction.dot(q) * scale);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| ac.dot(q) * scale)
}

/// Sorts points by their bits, and leaves each once.
pub fn distinct(mut points: Vec<DVec3>) -> Vec<DVec3> {
    points.sort_unstable_by_key(|point| point.to_array().map(f64::to_bits));
    points.dedup();
    points
}
