//! Finds the contact normal, trying the cheapest methods first and ending with GJK and EPA.
//!
//! Any candidate axis n can be verified, because
//!
//! ```text
//! separation along n  ≤  signed distance
//! ```
//!
//! If the patch along n has a point at just that separation, the shapes really are that close. If
//! they overlap, n is then a local minimum of the penetration depth. A pair that no fast path knows
//! goes through its cached features, and then GJK and EPA.

use super::neighbours::Neighbours;
use super::patch::{Patch, Points};
use super::{Manifold, parallel_edges};
use crate::geometry::PairCache;
use crate::geometry::distance::{self, CuboidSat, Proximity};
use crate::geometry::posed_shapes::PosedShapes;
use crate::math::{Vec3, fast_max};

/// Speculative margins: how far apart shapes may be and still have contact points.
#[derive(Clone, Copy)]
pub struct Margins {
    /// Shapes that are farther apart than this have no points.
    pub touch: f32,
    /// Shapes that are nearer keep every point within this. It is at least `touch`.
    pub points: f32,
}

impl From<f32> for Margins {
    #[inline]
    fn from(margin: f32) -> Self {
        Self {
            touch: margin,
            points: margin,
        }
    }
}

impl Margins {
    /// For bare shapes whose skins are this thick together.
    #[inline]
    pub fn beyond(self, skins: f32) -> Self {
        Self {
            touch: self.touch + skins,
            points: self.points + skins,
        }
    }
}

pub struct Search<'a> {
    pub pair: &'a PosedShapes<'a>,
    pub margins: Margins,
    pub cache: &'a mut PairCache,
}

impl<'a> Search<'a> {
    #[inline(always)]
    pub fn by_fast_paths(&mut self) -> Manifold {
        let pair = self.pair;
        if let Some(nearest) = distance::with_half_space(pair)
            .or_else(|| distance::over_triangle(pair, self.margins.touch))
        {
            return self.around_nearest(nearest);
        }
        if let Some(nearest) = distance::between_axes(pair) {
            let crossed = pair.b_axes.y_axis.y.abs() < parallel_edges::NEARLY_PARALLEL;
            return if crossed {
                Manifold::single_point(nearest, self.margins.touch)
            } else {
                self.around_nearest(nearest)
            };
        }
        if let Some(patch) = self.on_cached_features()
            && let Some(manifold) =
                self.try_patch(&patch, patch.gap, |points| patch.is_clear_of_edges(points))
        {
            return manifold;
        }
        match distance::track_penetration(pair, self.cache) {
            Some(nearest) => self.around_nearest(nearest),
            None => self.by_gjk_and_epa(),
        }
    }

    pub fn by_gjk_and_epa(&mut self) -> Manifold {
        let nearest = distance::gjk_epa(self.pair, self.margins.touch, self.cache);
        self.around_nearest(nearest)
    }

    /// The patch on the cached face, or across the two cached edges.
    #[inline(always)]
    fn on_cached_features(&self) -> Option<Patch<'a>> {
        let patch = if let Some((owner, index)) = self.cache.face() {
            Patch::on_face(self.pair, owner, index)?
        } else {
            let (normal, gap) = self.cache.cached_edge_axis(self.pair)?;
            let mut patch = Patch::along(self.pair, normal);
            if patch.gap < gap - 0.1 * self.pair.tolerance() {
                return None;
            }
            patch.snap_to_a_face();
            patch
        };
        self.cache.may_track(self.pair, patch.gap).then_some(patch)
    }

    /// `None` if the boxes are apart, and nearest at a vertex and an edge or at two vertices. That axis is not
    /// among the fifteen.
    #[inline(always)]
    pub fn between_cuboids(&mut self, half_a: Vec3, half_b: Vec3) -> Option<Manifold> {
        let (pair, margin) = (self.pair, self.margins.touch);
        let cuboids = CuboidSat::new(pair, half_a, half_b);
        let face_gap = cuboids.face_gap();
        let edges = (face_gap <= margin).then(|| cuboids.best_edge_axis());
        let max_gap = edges.map_or(face_gap, |edges| fast_max(face_gap, edges.gap));
        // Prefer a face axis that is nearly as good as an edge axis, since its contact is steadier.
        let acceptable_face_gap = if max_gap > margin {
            max_gap
        } else {
            max_gap - pair.tolerance()
        };
        let patch = if let Some(edges) = edges.filter(|_| face_gap < acceptable_face_gap) {
            Some(Patch::along(pair, cuboids.normal_across(edges)))
        } else {
            let (owner, index) = cuboids.face_with_gap(acceptable_face_gap);
            Patch::on_face(pair, owner, index)
        };
        self.try_patch(&patch?, max_gap, |_| true)
    }

    /// `None` if the patch has no point as near as `max_gap`, the greatest separation on any axis
    /// tried.
    #[inline(always)]
    fn try_patch(
        &mut self,
        patch: &Patch,
        max_gap: f32,
        is_valid: impl Fn(&Points) -> bool,
    ) -> Option<Manifold> {
        if patch.gap > self.margins.touch {
            return Some(self.apart(patch.normal, patch.gap));
        }
        let mut points = Points::new();
        let deepest = patch.gather(self.margins.points, &mut points);
        if deepest <= max_gap + self.pair.tolerance() && is_valid(&points) {
            Some(self.finish(patch, &mut points, deepest))
        } else {
            None
        }
    }

    fn around_nearest(&mut self, nearest: Proximity) -> Manifold {
        let pair = self.pair;
        if nearest.separation > self.margins.touch {
            return self.apart(nearest.normal, nearest.separation);
        }
        self.cache.store_face(None);
        if pair.a.is_spherical() || pair.b.is_spherical() {
            return Manifold::single_point(nearest, self.margins.touch);
        }
        let (mut patch, mut points) = (Patch::along(pair, nearest.normal), Points::new());
        patch.snap_to_a_face();
        let deepest = patch.gather(self.margins.points, &mut points);
        if points.is_empty() {
            // The closest points lie outside the support faces.
            patch = Patch::along(pair, nearest.normal);
        }
        if deepest > nearest.separation + 2.0 * pair.tolerance() {
            points.push(nearest.into());
        }
        self.finish(&patch, &mut points, deepest)
    }

    #[inline]
    fn apart(&mut self, normal: Vec3, gap: f32) -> Manifold {
        self.cache.store_axis(self.pair, normal, gap);
        Manifold::empty(normal, gap)
    }

    /// Builds the manifold. The face is cached only if it would have passed [`Self::try_patch`]
    /// now.
    #[inline(always)]
    fn finish(&mut self, patch: &Patch, points: &mut Points, deepest: f32) -> Manifold {
        let tolerance = self.pair.tolerance();
        self.cache.store_axis(self.pair, patch.normal, patch.gap);
        self.cache
            .store_face(patch.face().filter(|_| deepest <= patch.gap + tolerance));
        let mut neighbours = Neighbours::NONE;
        neighbours.gather(patch, self.margins.points, points);
        let mut manifold = Manifold::from_points(patch.normal, patch.gap, points, tolerance);
        neighbours.complete(&mut manifold);
        manifold
    }
}
