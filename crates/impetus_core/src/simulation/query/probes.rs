//! The kinds of question. All are put in the world's frame, with finite numbers.

use super::Hit;
use crate::geometry::{Cast, CastHit, Convex, Obstacle, Proximity};
use crate::math::lanes::{LANES, baseline};
use crate::math::{Aabb, Pose, Vec3};
use crate::simulation::broad_phase::BoxPack;

pub trait Probe {
    /// Measures boxes. Nothing in a box may be nearer than the box is, unless that is zero.
    fn box_distances(&self) -> impl Fn(&BoxPack) -> [f32; LANES];

    /// Reports where it meets an obstacle at `pose`, in the obstacle's frame.
    fn meet(&self, obstacle: Obstacle, pose: Pose, max_distance: f32, found: impl FnMut(Hit));
}

pub struct Ray {
    pub origin: Vec3,
    /// Unit.
    pub direction: Vec3,
    /// Otherwise a ray that starts inside a part goes on to its surface.
    pub solid: bool,
}

impl Probe for Ray {
    fn box_distances(&self) -> impl Fn(&BoxPack) -> [f32; LANES] {
        along(Aabb::around([self.origin]), self.direction)
    }

    fn meet(&self, obstacle: Obstacle, pose: Pose, max_distance: f32, mut found: impl FnMut(Hit)) {
        let origin = pose.to_local_point(self.origin);
        let direction = pose.rotation.inverse() * self.direction;
        if let Some(hit) = obstacle.cast_ray(origin, direction, max_distance, self.solid) {
            found(Hit {
                distance: hit.distance,
                point: origin + direction * hit.distance,
                normal: hit.normal,
                gap: 0.0,
            });
        }
    }
}

impl Probe for Cast<'_> {
    fn box_distances(&self) -> impl Fn(&BoxPack) -> [f32; LANES] {
        along(self.bounds(), self.direction)
    }

    fn meet(&self, obstacle: Obstacle, pose: Pose, max_distance: f32, mut found: impl FnMut(Hit)) {
        let hit = obstacle.cast_shape(&self.in_frame(pose), max_distance);
        if let Some(CastHit { distance, nearest }) = hit {
            found(Hit {
                distance,
                ..nearest.into()
            });
        }
    }
}

/// Finds the point of each part's surface that is nearest to a point. The gap is negative inside.
pub struct Nearest {
    pub point: Vec3,
    /// Whether a point inside is at no distance, rather than at that of the surface.
    pub solid: bool,
}

impl Probe for Nearest {
    fn box_distances(&self) -> impl Fn(&BoxPack) -> [f32; LANES] {
        around(Aabb::around([self.point]))
    }

    fn meet(&self, obstacle: Obstacle, pose: Pose, max_distance: f32, mut found: impl FnMut(Hit)) {
        if let Some(nearest) = obstacle.nearest_to(pose.to_local_point(self.point), max_distance) {
            let gap = nearest.separation;
            let distance = if self.solid { gap.max(0.0) } else { gap.abs() };
            found(Hit {
                distance,
                ..nearest.into()
            });
        }
    }
}

/// Finds each convex part and each triangle that is near a shape. The distance is the gap.
pub struct Touch<'a> {
    pub shape: &'a Convex,
    pub pose: Pose,
}

impl Probe for Touch<'_> {
    fn box_distances(&self) -> impl Fn(&BoxPack) -> [f32; LANES] {
        around(self.shape.aabb(self.pose))
    }

    fn meet(&self, obstacle: Obstacle, pose: Pose, max_distance: f32, mut found: impl FnMut(Hit)) {
        obstacle.each_near(
            self.shape,
            pose.to_local(self.pose),
            max_distance,
            |nearest| found(nearest.into()),
        );
    }
}

impl From<Proximity> for Hit {
    fn from(nearest: Proximity) -> Self {
        Self {
            distance: nearest.separation,
            point: nearest.on_a,
            normal: nearest.normal,
            gap: nearest.separation,
        }
    }
}

fn along(start: Aabb, direction: Vec3) -> impl Fn(&BoxPack) -> [f32; LANES] {
    let slowness = direction.recip();
    move |boxes| boxes.times_met(baseline(), &start, slowness)
}

fn around(aabb: Aabb) -> impl Fn(&BoxPack) -> [f32; LANES] {
    move |boxes| boxes.distances(&aabb)
}
