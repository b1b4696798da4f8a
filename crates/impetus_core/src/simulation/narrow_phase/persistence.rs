//! A persistent manifold, as in Bullet, for hulls that nearly touch at more than four points.
//!
//! Geometry cannot tell which of those points bear the load, but the solver's last forces can. So
//! the points that were loaded stay, and the deepest new one joins them. Within a few steps this
//! finds the points that the hull really rests on.

use arrayvec::ArrayVec;

use crate::simulation::state::{Contact, ContactForces, ContactPoint};

struct Candidate {
    point: ContactPoint,
    gap: f32,
    load: f32,
}

impl Contact {
    /// Chooses up to four points from its `count` new ones and the `old` ones, and returns how
    /// many. It takes the deepest first, then the most loaded, then the nearest. An old point is
    /// dropped once its anchors have slid apart by more than `drift`.
    pub fn keep_loaded_points(
        &mut self,
        count: usize,
        old: &[ContactPoint],
        forces: &ContactForces,
        drift: f32,
    ) -> usize {
        let offset = |point: &ContactPoint| point.anchors[1] - self.found_at * point.anchors[0];
        let candidate = |point: &ContactPoint, load| Candidate {
            point: *point,
            gap: self.normal.dot(offset(point)),
            load,
        };
        let mut pool = ArrayVec::<_, 8>::new();
        pool.extend(self.points[..count].iter().map(|new| candidate(new, 0.0)));
        for (old, &load) in old.iter().zip(forces.normal()) {
            if let Some(same) = pool.iter_mut().find(|it| it.point.feature == old.feature) {
                same.load = load;
            } else if old.extra_gap == 0.0 && offset(old).cross(self.normal).length() <= drift {
                pool.push(candidate(old, load));
            }
        }
        pool.sort_unstable_by(|a, b| a.gap.total_cmp(&b.gap));
        pool[1..].sort_unstable_by(|a, b| b.load.total_cmp(&a.load).then(a.gap.total_cmp(&b.gap)));
        for (point, chosen) in self.points.iter_mut().zip(&pool) {
            *point = chosen.point;
        }
        pool.len().min(self.points.len())
    }
}
