//! The contact manifold, and manifold reduction (Gregorius 2015, "Robust Contact Creation for
//! Physics Simulations").
//!
//! Of more than four points, it keeps a quadrilateral of large area: the ends p and q of a long
//! diagonal, and on each side of it the point r with the greatest
//!
//! ```text
//! area = |(normal × (q - p)) · (r - p)| / 2
//! ```
//!
//! If another point is clearly deeper than these, it replaces the nearest of them.

use super::feature_id::FeatureId;
use crate::geometry::distance::Proximity;
use crate::math::Vec3;

#[derive(Clone, Copy, Debug, Default)]
pub struct ManifoldPoint {
    /// On the surface of the first shape; `on_a + normal * separation` is on the second.
    pub on_a: Vec3,
    /// Negative where the shapes overlap.
    pub separation: f32,
    /// The ids of the two features that make it, by which it is recognised in the next step.
    pub feature: u32,
}

impl From<Proximity> for ManifoldPoint {
    #[inline]
    fn from(nearest: Proximity) -> Self {
        Self {
            on_a: nearest.on_a,
            separation: nearest.separation,
            feature: FeatureId::NEAREST.paired_with(FeatureId::NEAREST),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Manifold {
    /// Unit, from the first shape to the second. With no points, it is a separating axis.
    pub normal: Vec3,
    /// The gap along `normal`, so a lower bound on the distance. Valid with no points too.
    pub separation: f32,
    pub points: [ManifoldPoint; 4],
    pub count: usize,
    /// The height, over the deepest point, of the lowest hull vertex that may soon touch but has no
    /// contact point. Infinite if there is none.
    pub headroom: f32,
}

impl Manifold {
    #[inline]
    pub(super) fn empty(normal: Vec3, separation: f32) -> Self {
        Self {
            normal,
            separation,
            headroom: f32::INFINITY,
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn single_point(nearest: Proximity, margin: f32) -> Self {
        let mut manifold = Self::empty(nearest.normal, nearest.separation);
        manifold.points[0] = nearest.into();
        manifold.count = usize::from(nearest.separation <= margin);
        manifold
    }

    /// Turns a manifold of two bare shapes into that of their skins, which are this thick.
    #[inline]
    pub fn inflate(&mut self, [first, second]: [f32; 2]) {
        if first + second > 0.0 {
            self.separation -= first + second;
            for point in &mut self.points[..self.count] {
                point.on_a += self.normal * first;
                point.separation -= first + second;
            }
        }
    }

    /// Keeps at most four of `points`: a wide quadrilateral with the deepest among its corners.
    #[inline]
    pub fn from_points(
        normal: Vec3,
        separation: f32,
        points: &[ManifoldPoint],
        tolerance: f32,
    ) -> Self {
        let mut manifold = Self::empty(normal, separation);
        if points.len() <= 4 {
            points.iter().for_each(|&point| manifold.add(point));
        } else {
            manifold.keep_widest(points);
            manifold.include_deepest(points, 0.1 * tolerance);
        }
        manifold
    }

    #[inline]
    pub(super) fn add(&mut self, point: ManifoldPoint) {
        if self.points[..self.count]
            .iter()
            .all(|kept| kept.feature != point.feature)
        {
            self.points[self.count] = point;
            self.count += 1;
        }
    }

    /// A long diagonal, and the farthest point to each side of it. Depth plays no part, since on a
    /// resting face it is noise, and the choice would flicker.
    fn keep_widest(&mut self, points: &[ManifoldPoint]) {
        let end = highest(points, |at| at.distance_squared(points[0].on_a));
        let start = highest(points, |at| at.distance_squared(end.on_a));
        let sideways = self.normal.cross(end.on_a - start.on_a);
        let left = highest(points, |at| sideways.dot(at - start.on_a));
        let right = highest(points, |at| sideways.dot(start.on_a - at));
        for point in [start, right, end, left] {
            self.add(point);
        }
    }

    /// If a point is clearly deeper than those kept, it takes the place of the nearest.
    fn include_deepest(&mut self, points: &[ManifoldPoint], tolerance: f32) {
        let by_depth =
            |a: &&ManifoldPoint, b: &&ManifoldPoint| a.separation.total_cmp(&b.separation);
        let Some(&deepest) = points.iter().min_by(by_depth) else {
            return;
        };
        let kept = &mut self.points[..self.count];
        if kept.iter().any(|point| {
            point.separation <= deepest.separation + tolerance || point.feature == deepest.feature
        }) {
            return;
        }
        let distance = |point: &ManifoldPoint| point.on_a.distance_squared(deepest.on_a);
        if kept.len() < 4 {
            self.add(deepest);
        } else if let Some(nearest) = kept
            .iter_mut()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        {
            *nearest = deepest;
        }
    }
}

/// The point with the highest score. The first wins a near tie, so that a symmetric patch gives the
/// same answer at every step.
#[inline]
fn highest(points: &[ManifoldPoint], score: impl Fn(Vec3) -> f32) -> ManifoldPoint {
    let (mut best, mut to_beat) = (0, f32::NEG_INFINITY);
    for (index, point) in points.iter().enumerate() {
        let score = score(point.on_a);
        if score > to_beat {
            (best, to_beat) = (index, score + 0.02 * score.abs());
        }
    }
    points[best]
}
