//! The convex hull of a piece, as the search uses it.

use glam::DVec3;

use super::plane::{Plane, area, bounds, ends, farthest};
use super::work::Work;
use crate::geometry::hull::quickhull;
use crate::math::Aabb;

/// A triangle narrower than this fraction of its length has no reliable plane.
const SLIVER: f64 = 1e-6;
/// The units of work that Quickhull takes for each point, and for each vertex that it finds.
const WORK_PER_POINT: usize = 25;
const WORK_PER_VERTEX: usize = 200;

pub struct Polytope {
    pub corners: Vec<DVec3>,
    pub triangles: Vec<[DVec3; 3]>,
    pub planes: Vec<Plane>,
    pub bounds: Aabb,
}

impl Polytope {
    /// With at most `budget` corners, and about `thickness` thick if it would be thinner. `None`
    /// if there are no points.
    pub fn around(points: &[DVec3], thickness: f64, budget: usize) -> Option<Self> {
        if points.is_empty() {
            return None;
        }
        let points = thickened(points, thickness);
        let mesh = quickhull::triangulate_within(&points, budget)?;
        let mut used = Vec::from_iter(mesh.triangles.iter().flat_map(|it| it.corners));
        used.sort_unstable();
        used.dedup();
        let corners = Vec::from_iter(used.into_iter().map(|index| points[index]));
        let triangles = mesh.triangles.iter();
        let triangles = Vec::from_iter(triangles.map(|it| it.corners.map(|index| points[index])));
        let planes = triangles.iter().filter_map(|&[a, b, c]| {
            let normal = (b - a).cross(c - a);
            let length_squared = a.distance_squared(b) + a.distance_squared(c);
            (normal.length() > SLIVER * length_squared)
                .then(|| Plane::through(a, normal.normalize()))
        });
        Some(Self {
            planes: planes.collect(),
            bounds: bounds(&corners),
            corners,
            triangles,
        })
    }

    /// As [`Self::around`], and counts the work.
    pub fn counted(points: &[DVec3], thickness: f64, budget: usize, work: &Work) -> Option<Self> {
        let hull = Self::around(points, thickness, budget)?;
        work.spend(WORK_PER_POINT * points.len() + WORK_PER_VERTEX * hull.corners.len());
        Some(hull)
    }

    pub fn volume(&self) -> f64 {
        let cone = |it: &[DVec3; 3]| area(it).dot(it[0] - self.corners[0]) / 3.0;
        self.triangles.iter().map(cone).sum()
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.planes.iter().all(|plane| plane.height(point) < 0.0)
    }

    /// How far a ray from inside goes before it leaves.
    pub fn exit(&self, origin: DVec3, direction: DVec3) -> f64 {
        /// A face is parallel to the ray if it rises by less than this.
        const GRAZING: f64 = 0.01;

        let mut nearest = 1.0;
        for plane in &self.planes {
            let (depth, rate) = (-plane.height(origin), plane.normal.dot(direction));
            if rate > GRAZING && depth < nearest * rate {
                nearest = depth / rate;
            }
        }
        if nearest > 0.0 { nearest } else { 0.0 }
    }
}

/// The directions in which a cloud is thinnest, wider and longest, roughly, each with its extent.
pub fn extents(points: &[DVec3]) -> [(DVec3, f64); 3] {
    let (a, b) = ends(points);
    let along = (b - a).normalize_or(DVec3::X);
    let (c, _) = farthest(points, |point| along.cross(point - a).length_squared());
    let aside = (c - a).reject_from_normalized(along);
    // For points in a line, what is left is rounding, and may point along the line.
    let normal = (along.cross(aside).try_normalize()).unwrap_or(along.any_orthonormal_vector());
    [normal, normal.cross(along), along].map(|axis| {
        let reach = |axis: DVec3| farthest(points, |point| axis.dot(point)).1;
        (axis, reach(axis) + reach(-axis))
    })
}

/// Sweeps a cloud both ways along each direction in which it is thinner than `thickness`.
pub fn thickened(points: &[DVec3], thickness: f64) -> Vec<DVec3> {
    let mut swept = points.to_vec();
    for (axis, extent) in extents(points) {
        if extent < thickness {
            let shift = 0.5 * (thickness - extent) * axis;
            let copies = swept.iter().flat_map(|&it| [it - shift, it + shift]);
            swept = copies.collect();
        }
    }
    swept
}
