//! The kinds of spatial query. All are given in world axes, relative to the query's base, and with
//! finite numbers.

use std::cmp::Ordering;

use crate::geometry::{Cast, CastHit, Convex, ElementId, Obstacle, Proximity};
use crate::math::lanes::{LANES, baseline};
use crate::math::{Aabb, DVec3, Pose, Vec3, WorldAabb};
use crate::simulation::broad_phase::WideAabb;

/// Where a query hit a part, relative to the query's base.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// How far a cast went, or for other queries the separation.
    pub distance: f32,
    /// On the part.
    pub point: Vec3,
    /// Unit, from the part to the probe.
    pub normal: Vec3,
    /// From `point` to the probe, along `normal`.
    pub gap: f32,
    /// Of a mesh.
    pub element: Option<ElementId>,
}

impl Hit {
    /// The nearer comes first, and of two at the same distance the deeper.
    pub fn order(&self, other: &Self) -> Ordering {
        let by_distance = self.distance.total_cmp(&other.distance);
        by_distance.then(self.gap.total_cmp(&other.gap))
    }
}

/// A spatial query.
pub trait Probe {
    /// A function that gives a lower bound on the distance to anything in each AABB. It may give
    /// zero for a penetration. `base` is relative to what those boxes are relative to.
    fn box_distances(&self, base: DVec3) -> impl Fn(&WideAabb) -> [f32; LANES];

    /// The centre and radius of a ball around it, before it moves.
    fn bounding_sphere(&self) -> (Vec3, f32);

    /// How it moves.
    fn path(&self) -> Path<'_> {
        Path::None
    }

    /// Its shape, pose and clearance, if it needs to know how it penetrates each collider.
    fn solid(&self) -> Option<(&Convex, Pose, f32)> {
        None
    }

    /// Where it hits a collider of one part, in that part's frame, if it can tell without its penetrations.
    fn meet_quickly(
        &self,
        _obstacle: Obstacle,
        _pose: Pose,
        _max_distance: f32,
    ) -> Option<Option<Hit>> {
        None
    }

    /// Reports where it hits a part, in the part's frame.
    fn meet(&self, part: Target, max_distance: f32, found: impl FnMut(Hit));
}

/// How a [`Probe`] moves.
pub enum Path<'a> {
    None,
    Ray(&'a Ray),
    Cast(&'a Cast<'a>),
}

/// One part that a query is tested against.
pub struct Target<'a> {
    pub(super) obstacle: Obstacle<'a>,
    pub(super) pose: Pose,
    /// How the query's shape penetrates the part's collider, if that is a mesh or a compound.
    pub(super) penetrations: &'a [Proximity],
}

pub struct Ray {
    pub origin: Vec3,
    /// Unit.
    pub direction: Vec3,
    /// Whether a ray that starts inside a part hits at once, rather than at the surface.
    pub solid: bool,
}

impl Probe for Ray {
    fn bounding_sphere(&self) -> (Vec3, f32) {
        (self.origin, 0.0)
    }

    fn path(&self) -> Path<'_> {
        Path::Ray(self)
    }

    fn box_distances(&self, base: DVec3) -> impl Fn(&WideAabb) -> [f32; LANES] {
        along(base, Aabb::around([self.origin]), self.direction)
    }

    fn meet(&self, part: Target, max_distance: f32, mut found: impl FnMut(Hit)) {
        let origin = part.pose.to_local_point(self.origin);
        let direction = part.pose.rotation.inverse() * self.direction;
        if let Some(hit) = part
            .obstacle
            .cast_ray(origin, direction, max_distance, self.solid)
        {
            found(Hit {
                distance: hit.distance,
                point: origin + direction * hit.distance,
                normal: hit.normal,
                gap: 0.0,
                element: hit.element,
            });
        }
    }
}

impl Probe for Cast<'_> {
    fn bounding_sphere(&self) -> (Vec3, f32) {
        sphere_around(self.shape, self.start, self.clearance)
    }

    fn path(&self) -> Path<'_> {
        Path::Cast(self)
    }

    fn box_distances(&self, base: DVec3) -> impl Fn(&WideAabb) -> [f32; LANES] {
        along(base, self.bounds(), self.direction)
    }

    fn solid(&self) -> Option<(&Convex, Pose, f32)> {
        Some((self.shape, self.start, self.clearance))
    }

    fn meet_quickly(
        &self,
        obstacle: Obstacle,
        pose: Pose,
        max_distance: f32,
    ) -> Option<Option<Hit>> {
        Some(
            obstacle
                .cast_clear_shape(&self.in_frame(pose), max_distance)?
                .map(Hit::of_cast),
        )
    }

    fn meet(&self, part: Target, max_distance: f32, found: impl FnMut(Hit)) {
        let hit =
            part.obstacle
                .cast_shape(&self.in_frame(part.pose), part.penetrations, max_distance);
        hit.map(Hit::of_cast).into_iter().for_each(found);
    }
}

/// Finds the point of each part's surface that is nearest to a point. The gap is negative inside.
pub struct Nearest {
    pub point: Vec3,
    /// Whether a point inside is at no distance, rather than at that of the surface.
    pub solid: bool,
}

impl Probe for Nearest {
    fn bounding_sphere(&self) -> (Vec3, f32) {
        (self.point, 0.0)
    }

    fn box_distances(&self, base: DVec3) -> impl Fn(&WideAabb) -> [f32; LANES] {
        around(base, Aabb::around([self.point]))
    }

    fn meet(&self, part: Target, max_distance: f32, mut found: impl FnMut(Hit)) {
        if let Some((nearest, element)) = part
            .obstacle
            .project(part.pose.to_local_point(self.point), max_distance)
        {
            let gap = nearest.separation;
            let distance = if self.solid { gap.max(0.0) } else { gap.abs() };
            found(Hit {
                distance,
                ..Hit::at(nearest, element)
            });
        }
    }
}

/// Finds each convex part and each element of a mesh that is near a shape. The distance is the gap.
pub struct Touch<'a> {
    pub shape: &'a Convex,
    pub pose: Pose,
    /// Whether penetration is measured from the whole collider's surface, rather than from each
    /// piece's.
    pub finds_penetrations: bool,
}

impl Probe for Touch<'_> {
    fn bounding_sphere(&self) -> (Vec3, f32) {
        sphere_around(self.shape, self.pose, 0.0)
    }

    fn box_distances(&self, base: DVec3) -> impl Fn(&WideAabb) -> [f32; LANES] {
        around(base, self.shape.aabb(self.pose))
    }

    fn solid(&self) -> Option<(&Convex, Pose, f32)> {
        self.finds_penetrations
            .then_some((self.shape, self.pose, 0.0))
    }

    fn meet(&self, part: Target, max_distance: f32, mut found: impl FnMut(Hit)) {
        part.obstacle.each_contact(
            self.shape,
            part.pose.to_local(self.pose),
            part.penetrations,
            max_distance,
            |nearest, element| found(Hit::at(nearest, element)),
        );
    }
}

impl Hit {
    /// From a part's frame to the one in which the part has this pose.
    #[inline]
    pub(super) fn moved_by(self, pose: Pose) -> Self {
        Self {
            point: pose * self.point,
            normal: pose.rotation * self.normal,
            ..self
        }
    }

    fn of_cast(hit: CastHit) -> Self {
        Self {
            distance: hit.distance,
            ..Self::at(hit.nearest, hit.element)
        }
    }

    fn at(nearest: Proximity, element: Option<ElementId>) -> Self {
        Self {
            distance: nearest.separation,
            point: nearest.on_a,
            normal: nearest.normal,
            gap: nearest.separation,
            element,
        }
    }
}

pub(super) fn sphere_around(shape: &Convex, pose: Pose, clearance: f32) -> (Vec3, f32) {
    let middle = shape.inner_ball().0;
    (
        pose * middle,
        shape.bounding_radius_about(middle) + clearance,
    )
}

fn along(base: DVec3, start: Aabb, direction: Vec3) -> impl Fn(&WideAabb) -> [f32; LANES] {
    let start = WorldAabb::at(base, start).enclosure_from(DVec3::ZERO);
    let inverse_velocity = direction.recip();
    move |boxes| boxes.entry_times(baseline(), &start, inverse_velocity)
}

pub(super) fn around(base: DVec3, aabb: Aabb) -> impl Fn(&WideAabb) -> [f32; LANES] {
    let aabb = WorldAabb::at(base, aabb).enclosure_from(DVec3::ZERO);
    move |boxes| boxes.distances(&aabb)
}
