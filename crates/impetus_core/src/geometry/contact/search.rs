//! The ways to a manifold for pairs that no one formula serves, from the cheapest to the surest.
//!
//! Any axis can be put to the test. The gap along it is at most the signed distance. If the patch
//! has a point with just that gap, then the shapes really are that near, and no axis close by is better.

use super::neighbours::Neighbours;
use super::patch::{Patch, Points};
use super::{Manifold, sides};
use crate::geometry::distance::{self, Cuboids, Proximity};
use crate::geometry::pair::Pair;
use crate::geometry::{Convex, PairCache};
use crate::math::{Vec3, fast_max};

/// How far apart shapes may be and still have points.
#[derive(Clone, Copy)]
pub struct Margins {
    /// Shapes that are nowhere this near have none.
    pub touch: f32,
    /// Those that are have one wherever they are this near. It is no less than `touch`.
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

pub struct Search<'a> {
    pub pair: &'a Pair<'a>,
    pub margins: Margins,
    pub cache: &'a mut PairCache,
}

impl<'a> Search<'a> {
    #[inline(always)]
    pub fn by_shortcuts(&mut self) -> Manifold {
        let pair = self.pair;
        if let (Convex::Cuboid { half_size: half_a }, Convex::Cuboid { half_size: half_b }) =
            (pair.a, pair.b)
        {
            return self.between_cuboids(*half_a, *half_b);
        }
        if let Some(nearest) = distance::with_half_space(pair)
            .or_else(|| distance::over_triangle(pair, self.margins.touch))
        {
            return self.around(nearest);
        }
        if let Some(nearest) = distance::between_rods(pair) {
            let crossed = pair.b_axes.y_axis.y.abs() < sides::NEARLY_PARALLEL;
            return if crossed {
                Manifold::at_one_point(nearest, self.margins.touch)
            } else {
                self.around(nearest)
            };
        }
        if let Some(patch) = self.on_last_features()
            && let Some(manifold) =
                self.try_patch(&patch, patch.gap, |points| patch.is_clear_of_edges(points))
        {
            return manifold;
        }
        match distance::follow_overlap(pair, self.cache) {
            Some(nearest) => self.around(nearest),
            None => self.by_gjk_and_epa(),
        }
    }

    pub fn by_gjk_and_epa(&mut self) -> Manifold {
        let nearest = distance::measure(self.pair, self.margins.touch, self.cache);
        self.around(nearest)
    }

    /// The patch on the face, or across the two edges, that met last time.
    #[inline(always)]
    fn on_last_features(&self) -> Option<Patch<'a>> {
        let patch = if let Some((owner, index)) = self.cache.face() {
            Patch::on_face(self.pair, owner, index)?
        } else {
            let (normal, gap) = self.cache.across_last_edges(self.pair)?;
            let mut patch = Patch::along(self.pair, normal);
            if patch.gap < gap - 0.1 * self.pair.tolerance() {
                return None;
            }
            patch.snap_to_a_face();
            patch
        };
        self.cache.may_follow(self.pair, patch.gap).then_some(patch)
    }

    #[inline(always)]
    fn between_cuboids(&mut self, half_a: Vec3, half_b: Vec3) -> Manifold {
        let (pair, margin) = (self.pair, self.margins.touch);
        let cuboids = Cuboids::new(pair, half_a, half_b);
        let face_gap = cuboids.face_gap();
        let edges = (face_gap <= margin).then(|| cuboids.widest_edges());
        let widest = edges.map_or(face_gap, |edges| fast_max(face_gap, edges.gap));
        // Within the margin, a face that is nearly as good as two edges makes the steadier contact.
        let enough = if widest > margin {
            widest
        } else {
            widest - pair.tolerance()
        };
        let patch = if let Some(edges) = edges.filter(|_| face_gap < enough) {
            Some(Patch::along(pair, cuboids.normal_across(edges)))
        } else {
            let (owner, index) = cuboids.face_with_gap(enough);
            Patch::on_face(pair, owner, index)
        };
        let manifold = patch.and_then(|patch| self.try_patch(&patch, widest, |_| true));
        // The nearest features are corners, whose axis is not among the fifteen.
        manifold.unwrap_or_else(|| self.by_gjk_and_epa())
    }

    /// `None` if the patch has no point as near as `widest`, the widest gap known on any axis.
    #[inline(always)]
    fn try_patch(
        &mut self,
        patch: &Patch,
        widest: f32,
        is_sound: impl Fn(&Points) -> bool,
    ) -> Option<Manifold> {
        if patch.gap > self.margins.touch {
            return Some(self.apart(patch.normal, patch.gap));
        }
        let mut points = Points::new();
        let deepest = patch.gather(self.margins.points, &mut points);
        (deepest <= widest + self.pair.tolerance() && is_sound(&points))
            .then(|| self.conclude(patch, &mut points, deepest))
    }

    fn around(&mut self, nearest: Proximity) -> Manifold {
        let pair = self.pair;
        if nearest.separation > self.margins.touch {
            return self.apart(nearest.normal, nearest.separation);
        }
        self.cache.remember_face(None);
        if pair.a.is_spherical() || pair.b.is_spherical() {
            return Manifold::at_one_point(nearest, self.margins.touch);
        }
        let (mut patch, mut points) = (Patch::along(pair, nearest.normal), Points::new());
        patch.snap_to_a_face();
        let deepest = patch.gather(self.margins.points, &mut points);
        if points.is_empty() {
            // The shapes meet beside the faces that they turn to each other.
            patch = Patch::along(pair, nearest.normal);
        }
        if deepest > nearest.separation + 2.0 * pair.tolerance() {
            points.push(nearest.into());
        }
        self.conclude(&patch, &mut points, deepest)
    }

    #[inline]
    fn apart(&mut self, normal: Vec3, gap: f32) -> Manifold {
        self.cache.remember_axis(self.pair, normal, gap);
        Manifold::empty(normal, gap)
    }

    /// A face is worth trying next time only if it would have passed the test this time.
    #[inline(always)]
    fn conclude(&mut self, patch: &Patch, points: &mut Points, deepest: f32) -> Manifold {
        let tolerance = self.pair.tolerance();
        self.cache.remember_axis(self.pair, patch.normal, patch.gap);
        self.cache
            .remember_face(patch.face().filter(|_| deepest <= patch.gap + tolerance));
        let has_hull = [self.pair.a, self.pair.b]
            .iter()
            .any(|shape| matches!(shape, Convex::Hull(_)));
        let neighbours = has_hull.then(|| Neighbours::gather(patch, self.margins.points, points));
        let mut manifold = Manifold::from_points(patch.normal, patch.gap, points, tolerance);
        if let Some(neighbours) = &neighbours {
            neighbours.complete(&mut manifold);
        }
        manifold
    }
}
