//! A sphere: a point with a convex radius.

use glam::Vec4;

use super::revolution::{add_side, capsule_mass, capsule_points, is_uniform};
use super::traits::{ConvexShape, FacePlane, Primitive, Roundness};
use crate::geometry::error::check_size;
use crate::geometry::ray::Ray;
use crate::geometry::{ColliderShape, MassProperties, ShapeError};
use crate::math::{Aabb, Pose, Vec3, direction_and_length};

pub struct Sphere {
    pub radius: f32,
}

impl ConvexShape for Sphere {
    #[inline]
    fn is_bounded(&self) -> bool {
        true
    }

    #[inline]
    fn has_volume(&self) -> bool {
        true
    }

    #[inline]
    fn has_curved_core(&self) -> bool {
        false
    }

    #[inline]
    fn narrow_phase_group(&self) -> u8 {
        0
    }

    #[inline]
    fn convex_radius(&self) -> f32 {
        self.radius
    }

    #[inline]
    fn roundness(&self) -> Roundness {
        Roundness::Spherical {
            radius: self.radius,
        }
    }

    fn mass(&self) -> MassProperties {
        capsule_mass(self.radius.into(), 0.0)
    }

    #[inline]
    fn aabb(&self, pose: Pose) -> Aabb {
        Aabb::from_center(pose.position, Vec3::splat(self.radius))
    }

    #[inline]
    fn extent(&self) -> f32 {
        self.radius
    }

    #[inline]
    fn inner_ball(&self) -> (Vec3, f32) {
        (Vec3::ZERO, self.radius)
    }

    #[inline]
    fn core_radius_about(&self, point: Vec3) -> f32 {
        point.length()
    }

    #[inline(always)]
    fn support(&self, _direction: Vec3) -> (Vec3, u16) {
        (Vec3::ZERO, 0)
    }

    #[inline(always)]
    fn support_by_id(&self, _id: u16) -> Vec3 {
        Vec3::ZERO
    }

    #[inline(always)]
    fn core_support_distance(&self, _direction: Vec3) -> f32 {
        0.0
    }

    #[inline(always)]
    fn face(&self, _index: usize) -> Option<FacePlane> {
        None
    }

    #[inline(always)]
    fn support_face(&self, direction: Vec3) -> (Option<FacePlane>, f32) {
        (None, self.core_support_distance(direction))
    }

    #[inline(always)]
    fn support_feature(
        &self,
        _face: Option<FacePlane>,
        _direction: Vec3,
        add: impl FnMut(Vec4, u32, u32),
    ) -> f32 {
        add_side(Vec3::ZERO, 0.0, add);
        0.0
    }

    #[inline(always)]
    fn face_contains(&self, _face: FacePlane, _point: Vec3, _inset: f32) -> bool {
        false
    }

    #[inline(always)]
    fn face_bluntness(&self, _face: FacePlane) -> f32 {
        1.0
    }

    fn angle_to_a_face(&self, _direction: Vec3) -> f32 {
        0.0
    }

    fn each_face(&self, _visit: impl FnMut(Vec3, Vec3)) {}

    fn vertices(&self) -> Vec<Vec3> {
        Vec::new()
    }

    #[inline]
    fn clip_ray(&self, ray: Ray) -> Option<Ray> {
        ray.clip_to_ball(0.0, self.radius)
    }

    #[inline(always)]
    fn point_distance(&self, point: Vec3) -> Option<(Vec3, f32)> {
        let (normal, distance) = direction_and_length(point).unwrap_or((Vec3::Y, 0.0));
        Some((normal, distance - self.radius))
    }
}

impl Primitive for Sphere {
    /// The radius.
    type Sizes = f32;

    fn check(radius: f32) -> Result<(), ShapeError> {
        check_size("sphere's radius", radius)
    }

    fn scaled(radius: f32, factors: Vec3) -> Option<ColliderShape> {
        is_uniform(factors).then_some(ColliderShape::Sphere {
            radius: radius * factors.y,
        })
    }

    fn hull_points(radius: f32) -> Option<Vec<Vec3>> {
        (radius > 0.0).then(|| capsule_points(radius, 0.0))
    }
}
