//! A convex hull as a shape. [`crate::geometry::hull`] builds the polyhedron and searches it.

use glam::Vec4;

use super::traits::{ConvexShape, FacePlane, MAX_FACE_VERTICES, Roundness};
use crate::geometry::ray::Ray;
use crate::geometry::{Hull, MassProperties};
use crate::math::{Aabb, Pose, Vec3};

impl ConvexShape for Hull {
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
    fn convex_radius(&self) -> f32 {
        0.0
    }

    #[inline]
    fn roundness(&self) -> Roundness {
        Roundness::Faceted
    }

    fn mass(&self) -> MassProperties {
        self.mass
    }

    #[inline(always)]
    fn aabb(&self, pose: Pose) -> Aabb {
        let rows = pose.rotation.to_mat3().transpose();
        let (x, y, z) = (
            self.span_along(rows.x_axis),
            self.span_along(rows.y_axis),
            self.span_along(rows.z_axis),
        );
        Aabb {
            min: pose.position + Vec3::new(x[0], y[0], z[0]),
            max: pose.position + Vec3::new(x[1], y[1], z[1]),
        }
    }

    #[inline]
    fn extent(&self) -> f32 {
        self.bounding_radius
    }

    #[inline]
    fn inner_ball(&self) -> (Vec3, f32) {
        (self.mass.frame.position, self.inner_radius)
    }

    #[inline]
    fn core_radius_about(&self, point: Vec3) -> f32 {
        self.bounding_radius_about(point)
    }

    #[inline(always)]
    fn support(&self, direction: Vec3) -> (Vec3, u16) {
        let index = self.support_vertex(direction);
        (self.vertex(index), index as u16)
    }

    #[inline(always)]
    fn support_by_id(&self, id: u16) -> Vec3 {
        self.vertex(id.into())
    }

    #[inline(always)]
    fn core_support_distance(&self, direction: Vec3) -> f32 {
        self.support_distance(direction)
    }

    #[inline(always)]
    fn face(&self, index: usize) -> Option<FacePlane> {
        self.faces().get(index).map(|face| FacePlane {
            index: index as u32,
            normal: face.normal,
            offset: face.offset,
        })
    }

    #[inline(always)]
    fn support_face(&self, direction: Vec3) -> (Option<FacePlane>, f32) {
        let vertex = self.support_vertex(direction);
        (
            self.face(self.face_at(vertex, direction)),
            self.vertex(vertex).dot(direction),
        )
    }

    /// A face with too many vertices gives every second or third of them.
    #[inline(always)]
    fn support_feature(
        &self,
        face: Option<FacePlane>,
        _direction: Vec3,
        mut add: impl FnMut(Vec4, u32, u32),
    ) -> f32 {
        let index = face.map_or(0, |face| face.index as usize);
        let corners = self.corners_of(&self.faces()[index]);
        let (mut next, stride) = (0, corners.len().div_ceil(MAX_FACE_VERTICES));
        while let Some(corner) = corners.get(next) {
            add(
                self.vertex(corner.vertex as usize).extend(0.0),
                corner.vertex,
                corner.edge,
            );
            next += stride;
        }
        0.0
    }

    #[inline(always)]
    fn face_contains(&self, face: FacePlane, point: Vec3, inset: f32) -> bool {
        let corners = self.corners_of(&self.faces()[face.index as usize]);
        let mut from = corners
            .last()
            .map_or(point, |it| self.vertex(it.vertex as usize));
        corners.iter().all(|corner| {
            let to = self.vertex(corner.vertex as usize);
            let inward = face.normal.cross(to - std::mem::replace(&mut from, to));
            inward.dot(point - to) >= inset * inward.length()
        })
    }

    #[inline(always)]
    fn face_bluntness(&self, face: FacePlane) -> f32 {
        self.faces()[face.index as usize].bluntness
    }

    fn angle_to_a_face(&self, direction: Vec3) -> f32 {
        let face = self.face_at(self.support_vertex(direction), direction);
        self.faces()[face].normal.distance(direction)
    }

    fn each_face(&self, mut visit: impl FnMut(Vec3, Vec3)) {
        for (normal, corners) in self.polygons() {
            visit(normal, corners.iter().sum::<Vec3>() / corners.len() as f32);
        }
    }

    fn vertices(&self) -> Vec<Vec3> {
        self.polygons().flat_map(|(_, corners)| corners).collect()
    }

    #[inline]
    fn clip_ray(&self, ray: Ray) -> Option<Ray> {
        self.faces().iter().try_fold(ray, |ray, face| {
            ray.clip_to_half_space(face.normal.as_dvec3(), face.offset)
        })
    }
}
