//! Cuts space into columns along the sweep axis, from statistics of the awake parts' AABBs.

use std::ops::Range;

use glam::DVec3;

use crate::math::{Aabb, Vec3};
use crate::simulation::tuning::ZONE_RADIUS;

const BOXES_PER_COLUMN: f32 = 200.0;
/// Narrower columns, in mean box sizes, would hold most boxes more than once.
const MIN_COLUMN_WIDTH: f32 = 4.0;
const MAX_COLUMNS_PER_AXIS: f32 = 64.0;
/// New columns mean a whole new sort, so the old ones stay until they are off by this share.
const GRID_HYSTERESIS: f32 = 0.25;
/// In metres from the zone's centre.
const FARTHEST: f32 = 8.0 * ZONE_RADIUS;

/// Sums over some boxes, from which their mean and variance follow.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    count: f64,
    centers: DVec3,
    squares: DVec3,
    sizes: Vec3,
}

/// Columns along the sweep axis, made by cutting the other two axes.
#[derive(Clone, Copy, Default)]
pub struct Grid([Cuts; 2]);

/// How one axis is cut into equal intervals. The outer two extend to infinity.
#[derive(Clone, Copy, Default)]
struct Cuts {
    axis: usize,
    origin: f32,
    per_metre: f32,
    count: usize,
}

impl Spread {
    /// One stray that is far from the others would put all of those into one column, so it does not count.
    #[inline]
    pub fn of(aabb: &Aabb) -> Self {
        if !aabb.center().abs().cmple(Vec3::splat(FARTHEST)).all() {
            return Self::default();
        }
        let center = aabb.center().as_dvec3();
        Self {
            count: 1.0,
            centers: center,
            squares: center * center,
            sizes: aabb.size(),
        }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            centers: self.centers + other.centers,
            squares: self.squares + other.squares,
            sizes: self.sizes + other.sizes,
        }
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    pub fn variance(&self) -> Vec3 {
        let variance = self.squares / self.count.max(1.0) - self.mean() * self.mean();
        variance.max(DVec3::ZERO).as_vec3()
    }

    fn mean(&self) -> DVec3 {
        self.centers / self.count.max(1.0)
    }

    fn cut(&self, axis: usize, wanted: f32) -> Cuts {
        // The width of a uniform distribution with this variance.
        let width = (12.0 * self.variance()[axis]).sqrt();
        let most = width * self.count as f32 / (MIN_COLUMN_WIDTH * self.sizes[axis]);
        let count = (wanted.min(most).min(MAX_COLUMNS_PER_AXIS) as usize).max(1);
        Cuts {
            axis,
            origin: self.mean()[axis] as f32 - 0.5 * width,
            per_metre: if count > 1 { count as f32 / width } else { 0.0 },
            count,
        }
    }
}

impl Grid {
    pub fn along(axis: usize, spread: &Spread) -> Self {
        let axes = [(axis + 1) % 3, (axis + 2) % 3];
        let narrow = usize::from(spread.variance()[axes[0]] > spread.variance()[axes[1]]);
        let wanted = spread.count as f32 / BOXES_PER_COLUMN;
        let mut cuts = [spread.cut(axes[narrow], wanted.sqrt()); 2];
        cuts[1 - narrow] = spread.cut(axes[1 - narrow], wanted / cuts[narrow].count as f32);
        Self(cuts)
    }

    /// Whether it serves about as well as the best one.
    pub fn is_near(&self, best: &Self) -> bool {
        self.0.iter().zip(&best.0).all(|(own, best)| {
            let slack = GRID_HYSTERESIS * best.count as f32;
            let in_place = (own.origin - best.origin).abs() * best.per_metre <= slack
                && (own.per_metre - best.per_metre).abs() <= GRID_HYSTERESIS * best.per_metre;
            own.axis == best.axis
                && own.count.abs_diff(best.count) as f32 <= slack
                && (best.count == 1 || in_place)
        })
    }

    pub fn column_count(&self) -> usize {
        self.0[0].count * self.0[1].count
    }

    /// Visits the index of each column that a box crosses.
    #[inline(always)]
    pub fn each_crossed(&self, aabb: &Aabb, mut visit: impl FnMut(usize)) {
        let [rows, places] = &self.0;
        let (rows, span) = (rows.span(aabb), places.span(aabb));
        for row in rows {
            for place in span.clone() {
                visit(row * places.count + place);
            }
        }
    }
}

impl Cuts {
    #[inline(always)]
    fn span(&self, aabb: &Aabb) -> Range<usize> {
        let column = |place: f32| {
            (((place - self.origin) * self.per_metre) as u32 as usize).min(self.count - 1)
        };
        column(aabb.min[self.axis])..column(aabb.max[self.axis]) + 1
    }
}
