//! A capsule: a segment along Y with a convex radius.

use glam::Vec4;

use super::revolution::{add_side, capsule_mass, capsule_points, is_uniform};
use super::traits::{ConvexShape, FacePlane, Primitive, Roundness};
use crate::geometry::error::{check_size, check_size_or_zero};
use crate::geometry::ray::Ray;
use crate::geometry::{ColliderShape, MassProperties, ShapeError};
use crate::math::{Aabb, Pose, Vec3, clamp_abs, direction_and_length, with_sign};

pub struct Capsule {
    pub radius: f32,
    /// Of the segment, so without the caps.
    pub half_length: f32,
}

impl ConvexShape for Capsule {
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
        2
    }

    #[inline]
    fn convex_radius(&self) -> f32 {
        self.radius
    }

    #[inline]
    fn roundness(&self) -> Roundness {
        Roundness::Axial {
            radius: self.radius,
        }
    }

    fn mass(&self) -> MassProperties {
        capsule_mass(self.radius.into(), self.half_length.into())
    }

    #[inline]
    fn aabb(&self, pose: Pose) -> Aabb {
        let half_size = pose.rotation.to_mat3().y_axis.abs() * self.half_length + self.radius;
        Aabb::from_center(pose.position, half_size)
    }

    #[inline]
    fn extent(&self) -> f32 {
        self.radius + self.half_length
    }

    #[inline]
    fn inner_ball(&self) -> (Vec3, f32) {
        (Vec3::ZERO, self.radius)
    }

    #[inline]
    fn core_radius_about(&self, point: Vec3) -> f32 {
        (point.abs() + Vec3::Y * self.half_length).length()
    }

    #[inline(always)]
    fn support(&self, direction: Vec3) -> (Vec3, u16) {
        let id = u16::from(direction.y > 0.0);
        (self.support_by_id(id), id)
    }

    #[inline(always)]
    fn support_by_id(&self, id: u16) -> Vec3 {
        Vec3::new(0.0, with_sign(self.half_length, id & 1 != 0), 0.0)
    }

    #[inline(always)]
    fn core_support_distance(&self, direction: Vec3) -> f32 {
        self.half_length * direction.y.abs()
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
        add_side(Vec3::ZERO, self.half_length, add);
        self.radius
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

    /// Only the entry is right: that of whichever of its three parts the ray enters first.
    #[inline]
    fn clip_ray(&self, ray: Ray) -> Option<Ray> {
        let parts = [
            ray.clip_to_ball(-self.half_length, self.radius),
            ray.clip_to_ball(self.half_length, self.radius),
            ray.clip_to_cylinder(self.radius, self.half_length),
        ];
        let entered = parts.into_iter().flatten();
        entered.min_by(|a, b| a.enter.total_cmp(&b.enter))
    }

    #[inline(always)]
    fn point_distance(&self, point: Vec3) -> Option<(Vec3, f32)> {
        let offset = point.with_y(point.y - clamp_abs(point.y, self.half_length));
        let (normal, distance) = direction_and_length(offset).unwrap_or((Vec3::X, 0.0));
        Some((normal, distance - self.radius))
    }
}

impl Primitive for Capsule {
    /// The radius and the length.
    type Sizes = (f32, f32);

    fn check((radius, length): Self::Sizes) -> Result<(), ShapeError> {
        check_size("capsule's radius", radius)?;
        check_size_or_zero("capsule's length", length)
    }

    fn scaled((radius, length): Self::Sizes, factors: Vec3) -> Option<ColliderShape> {
        is_uniform(factors).then_some(ColliderShape::Capsule {
            radius: radius * factors.y,
            length: length * factors.y,
        })
    }

    fn hull_points((radius, length): Self::Sizes) -> Option<Vec<Vec3>> {
        (radius > 0.0 && length >= 0.0).then(|| capsule_points(radius, 0.5 * length))
    }
}
