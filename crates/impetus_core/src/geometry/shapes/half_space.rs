//! All that lies below the plane `y = 0`.

use glam::{BVec3, DVec3, Vec4};

use super::cuboid::CORNERS;
use super::traits::{ConvexShape, FacePlane, Roundness};
use crate::geometry::MassProperties;
use crate::geometry::ray::Ray;
use crate::math::{Aabb, MAX_COORDINATE, Pose, Vec3};

/// Where a half-space needs a shape, it is a box of this half width, in metres.
const EXTENT: f32 = 1e7;
/// Its bounds reach across the world from anywhere in it.
const REACH: f32 = 4.0 * MAX_COORDINATE as f32;

pub struct HalfSpace;

impl ConvexShape for HalfSpace {
    #[inline]
    fn is_bounded(&self) -> bool {
        false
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
    fn convex_radius(&self) -> f32 {
        0.0
    }

    #[inline]
    fn roundness(&self) -> Roundness {
        Roundness::Faceted
    }

    fn mass(&self) -> MassProperties {
        MassProperties::unit_cube()
    }

    /// It has a bound only along its normal, and only if that is a coordinate axis.
    fn aabb(&self, pose: Pose) -> Aabb {
        let up = pose.rotation.to_mat3().y_axis;
        let is_aligned = up.cmpne(Vec3::ZERO).bitmask().count_ones() == 1;
        let extent = |outward: Vec3| {
            let is_open = outward.cmple(Vec3::ZERO) | BVec3::splat(!is_aligned);
            Vec3::select(is_open, Vec3::splat(REACH), Vec3::ZERO)
        };
        Aabb {
            min: pose.position - extent(-up),
            max: pose.position + extent(up),
        }
    }

    #[inline]
    fn extent(&self) -> f32 {
        EXTENT
    }

    #[inline]
    fn inner_ball(&self) -> (Vec3, f32) {
        (Vec3::NEG_Y * EXTENT, EXTENT)
    }

    #[inline]
    fn core_radius_about(&self, _point: Vec3) -> f32 {
        REACH
    }

    #[inline(always)]
    fn support(&self, direction: Vec3) -> (Vec3, u16) {
        let id = direction.cmpgt(Vec3::ZERO).bitmask() as u16;
        (self.support_by_id(id), id)
    }

    #[inline(always)]
    fn support_by_id(&self, id: u16) -> Vec3 {
        (CORNERS[usize::from(id) % 8].truncate() - Vec3::Y) * EXTENT
    }

    #[inline]
    fn core_support_distance(&self, direction: Vec3) -> f32 {
        // A normal that has been to another frame and back tilts by less than this.
        const ROUNDING: f32 = 1e-5;

        let tilt = direction.x.abs() + direction.z.abs();
        if tilt <= ROUNDING * direction.y {
            0.0
        } else {
            (tilt + direction.y.abs() - direction.y) * EXTENT
        }
    }

    #[inline(always)]
    fn face(&self, index: usize) -> Option<FacePlane> {
        (index == 0).then_some(FacePlane {
            index: 0,
            normal: Vec3::Y,
            offset: 0.0,
        })
    }

    #[inline(always)]
    fn support_face(&self, direction: Vec3) -> (Option<FacePlane>, f32) {
        (self.face(0), self.core_support_distance(direction))
    }

    #[inline(always)]
    fn support_feature(
        &self,
        _face: Option<FacePlane>,
        _direction: Vec3,
        _add: impl FnMut(Vec4, u32, u32),
    ) -> f32 {
        0.0
    }

    #[inline(always)]
    fn face_contains(&self, _face: FacePlane, _point: Vec3, _inset: f32) -> bool {
        true
    }

    #[inline(always)]
    fn face_bluntness(&self, _face: FacePlane) -> f32 {
        1.0
    }

    fn angle_to_a_face(&self, direction: Vec3) -> f32 {
        Vec3::Y.distance(direction)
    }

    fn each_face(&self, _visit: impl FnMut(Vec3, Vec3)) {}

    fn vertices(&self) -> Vec<Vec3> {
        Vec::new()
    }

    #[inline]
    fn clip_ray(&self, ray: Ray) -> Option<Ray> {
        ray.clip_to_half_space(DVec3::Y, 0.0)
    }

    #[inline(always)]
    fn point_distance(&self, point: Vec3) -> Option<(Vec3, f32)> {
        Some((Vec3::Y, point.y))
    }
}
