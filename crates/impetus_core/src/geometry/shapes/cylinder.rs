//! A true cylinder along Y. Its caps are faces 2 and 3, as a cuboid's would be.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec4;

use super::cuboid::{Cuboid, NORMALS, face_on_axis};
use super::revolution::{
    add_cap, add_side, cylinder_mass, disc_half_size, radial, rim_direction, rim_id, rings,
    stays_round,
};
use super::traits::{ConvexShape, FacePlane, Primitive, Roundness};
use crate::geometry::error::check_size;
use crate::geometry::ray::Ray;
use crate::geometry::{ColliderShape, MassProperties, ShapeError};
use crate::math::{Aabb, Pose, Vec3, with_sign};

pub struct Cylinder {
    pub radius: f32,
    pub half_height: f32,
}

impl ConvexShape for Cylinder {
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
        true
    }

    #[inline]
    fn convex_radius(&self) -> f32 {
        0.0
    }

    #[inline]
    fn roundness(&self) -> Roundness {
        Roundness::Axial {
            radius: self.radius,
        }
    }

    fn mass(&self) -> MassProperties {
        let (mass, inertia) = cylinder_mass(self.radius.into(), self.half_height.into());
        MassProperties::centered(mass, inertia)
    }

    #[inline]
    fn aabb(&self, pose: Pose) -> Aabb {
        let axes = pose.rotation.to_mat3();

        let half_size = axes.y_axis.abs() * self.half_height + disc_half_size(axes, self.radius);
        Aabb::from_center(pose.position, half_size)
    }

    #[inline]
    fn extent(&self) -> f32 {
        self.radius.max(self.half_height)
    }

    #[inline]
    fn inner_ball(&self) -> (Vec3, f32) {
        (Vec3::ZERO, self.radius.min(self.half_height))
    }

    #[inline]
    fn core_radius_about(&self, point: Vec3) -> f32 {
        let across = point.with_y(0.0).length() + self.radius;
        Vec3::new(across, point.y.abs() + self.half_height, 0.0).length()
    }

    #[inline(always)]
    fn support(&self, direction: Vec3) -> (Vec3, u16) {
        let outward = radial(direction);
        let point = (outward * self.radius).with_y(with_sign(self.half_height, direction.y > 0.0));
        (point, rim_id(outward, direction.y > 0.0))
    }

    #[inline(always)]
    fn support_by_id(&self, id: u16) -> Vec3 {
        (rim_direction(id) * self.radius).with_y(with_sign(self.half_height, id & 1 != 0))
    }

    #[inline(always)]
    fn core_support_distance(&self, direction: Vec3) -> f32 {
        self.radius * direction.with_y(0.0).length() + self.half_height * direction.y.abs()
    }

    #[inline(always)]
    fn face(&self, index: usize) -> Option<FacePlane> {
        (index / 2 == 1).then(|| FacePlane {
            index: index as u32,
            normal: NORMALS[index],
            offset: self.half_height,
        })
    }

    #[inline(always)]
    fn support_face(&self, direction: Vec3) -> (Option<FacePlane>, f32) {
        let cap = if direction.y.abs() > FRAC_1_SQRT_2 {
            self.face(face_on_axis(1, direction))
        } else {
            None
        };
        (cap, self.core_support_distance(direction))
    }

    #[inline(always)]
    fn support_feature(
        &self,
        face: Option<FacePlane>,
        direction: Vec3,
        add: impl FnMut(Vec4, u32, u32),
    ) -> f32 {
        match face {
            Some(cap) => add_cap(cap, self.radius, direction, add),
            None => add_side(radial(direction) * self.radius, self.half_height, add),
        }
        self.radius
    }

    #[inline(always)]
    fn face_contains(&self, _face: FacePlane, point: Vec3, inset: f32) -> bool {
        point.with_y(0.0).length() + inset <= self.radius
    }

    #[inline(always)]
    fn face_bluntness(&self, _face: FacePlane) -> f32 {
        1.0
    }

    fn angle_to_a_face(&self, direction: Vec3) -> f32 {
        direction.y.abs().min(direction.with_y(0.0).length())
    }

    fn each_face(&self, mut visit: impl FnMut(Vec3, Vec3)) {
        for normal in [Vec3::Y, Vec3::NEG_Y] {
            visit(normal, normal * self.half_height);
        }
    }

    fn vertices(&self) -> Vec<Vec3> {
        Vec::new()
    }

    #[inline]
    fn clip_ray(&self, ray: Ray) -> Option<Ray> {
        ray.clip_to_cylinder(self.radius, self.half_height)
    }

    #[inline(always)]
    fn point_distance(&self, point: Vec3) -> Option<(Vec3, f32)> {
        // In the plane through the axis and the point, a cylinder is a rectangle.
        let outward = radial(point);
        let section = Cuboid {
            half_size: Vec3::new(self.radius, self.half_height, f32::INFINITY),
        };
        let (normal, distance) =
            section.point_distance(Vec3::new(point.dot(outward), point.y, 0.0))?;
        Some(((outward * normal.x).with_y(normal.y), distance))
    }
}

impl Primitive for Cylinder {
    /// The radius and the height.
    type Sizes = (f32, f32);

    fn check((radius, height): Self::Sizes) -> Result<(), ShapeError> {
        check_size("cylinder's radius", radius)?;
        check_size("cylinder's height", height)
    }

    fn scaled((radius, height): Self::Sizes, factors: Vec3) -> Option<ColliderShape> {
        stays_round(factors).then_some(ColliderShape::Cylinder {
            radius: radius * factors.x,
            height: height * factors.y,
        })
    }

    fn hull_points((radius, height): Self::Sizes) -> Option<Vec<Vec3>> {
        (radius > 0.0 && height > 0.0).then(|| rings(radius, 0.5 * height).collect())
    }
}
