//! A box, centred on the origin. Its faces are numbered -X, +X, -Y, +Y, -Z, +Z.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{DVec3, Vec4};

use super::traits::{ConvexShape, FacePlane, Primitive, Roundness};
use crate::geometry::error::check_size;
use crate::geometry::ray::Ray;
use crate::geometry::{ColliderShape, MassProperties, ShapeError};
use crate::math::{Aabb, Pose, Vec3, direction_and_length, with_sign};

pub struct Cuboid {
    pub half_size: Vec3,
}

impl ConvexShape for Cuboid {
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
        1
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
        let half_size = self.half_size.as_dvec3();
        let mass = 8.0 * half_size.element_product();
        let DVec3 { x, y, z } = half_size * half_size;
        MassProperties::centered(mass, DVec3::new(y + z, x + z, x + y) * (mass / 3.0))
    }

    #[inline(always)]
    fn aabb(&self, pose: Pose) -> Aabb {
        Aabb::from_center(
            pose.position,
            pose.rotation.to_mat3().abs() * self.half_size,
        )
    }

    #[inline]
    fn extent(&self) -> f32 {
        self.half_size.max_element()
    }

    #[inline]
    fn inner_ball(&self) -> (Vec3, f32) {
        (Vec3::ZERO, self.half_size.min_element())
    }

    #[inline]
    fn core_radius_about(&self, point: Vec3) -> f32 {
        (point.abs() + self.half_size).length()
    }

    #[inline(always)]
    fn support(&self, direction: Vec3) -> (Vec3, u16) {
        let id = direction.cmpgt(Vec3::ZERO).bitmask() as u16;
        (self.support_by_id(id), id)
    }

    #[inline(always)]
    fn support_by_id(&self, id: u16) -> Vec3 {
        self.half_size * CORNERS[usize::from(id) % 8].truncate()
    }

    #[inline(always)]
    fn core_support_distance(&self, direction: Vec3) -> f32 {
        self.half_size.dot(direction.abs())
    }

    #[inline(always)]
    fn face(&self, index: usize) -> Option<FacePlane> {
        Some(FacePlane {
            index: index as u32,
            normal: *NORMALS.get(index)?,
            offset: self.half_size[index / 2],
        })
    }

    #[inline(always)]
    fn support_face(&self, direction: Vec3) -> (Option<FacePlane>, f32) {
        let index = face_on_axis(direction.abs().max_position(), direction);
        (self.face(index), self.core_support_distance(direction))
    }

    #[inline(always)]
    fn support_feature(
        &self,
        face: Option<FacePlane>,
        _direction: Vec3,
        mut add: impl FnMut(Vec4, u32, u32),
    ) -> f32 {
        for &(vertex, edge) in &FACES[face.map_or(0, |face| face.index as usize)] {
            let point = self.half_size.extend(0.0) * CORNERS[usize::from(vertex) % 8];
            add(point, vertex.into(), edge.into());
        }
        0.0
    }

    #[inline(always)]
    fn face_contains(&self, face: FacePlane, point: Vec3, inset: f32) -> bool {
        let spare = self.half_size - point.abs() - inset;
        (spare.cmpge(Vec3::ZERO) | face.normal.cmpne(Vec3::ZERO)).all()
    }

    #[inline(always)]
    fn face_bluntness(&self, _face: FacePlane) -> f32 {
        FRAC_1_SQRT_2
    }

    fn angle_to_a_face(&self, direction: Vec3) -> f32 {
        Vec3::from(Vec3::AXES.map(|axis| axis.cross(direction).length())).min_element()
    }

    fn each_face(&self, mut visit: impl FnMut(Vec3, Vec3)) {
        for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            visit(normal, normal * self.half_size);
        }
    }

    fn vertices(&self) -> Vec<Vec3> {
        CORNERS
            .map(|corner| corner.truncate() * self.half_size)
            .into()
    }

    #[inline]
    fn clip_ray(&self, ray: Ray) -> Option<Ray> {
        (0..3).try_fold(ray, |ray, axis| {
            ray.clip_to_slab(DVec3::AXES[axis], self.half_size[axis])
        })
    }

    #[inline(always)]
    fn point_distance(&self, point: Vec3) -> Option<(Vec3, f32)> {
        let beyond = point.abs() - self.half_size;
        let outside = direction_and_length(beyond.max(Vec3::ZERO).copysign(point));
        Some(outside.unwrap_or_else(|| {
            let axis = beyond.max_position();
            (
                Vec3::AXES[axis] * with_sign(1.0, point[axis] >= 0.0),
                beyond[axis],
            )
        }))
    }
}

impl Primitive for Cuboid {
    /// The lengths of its edges.
    type Sizes = Vec3;

    fn check(size: Vec3) -> Result<(), ShapeError> {
        check_size("cuboid's size along X", size.x)?;
        check_size("cuboid's size along Y", size.y)?;
        check_size("cuboid's size along Z", size.z)
    }

    fn scaled(size: Vec3, factors: Vec3) -> Option<ColliderShape> {
        Some(ColliderShape::Cuboid {
            size: size * factors,
        })
    }

    fn hull_points(size: Vec3) -> Option<Vec<Vec3>> {
        let corners = CORNERS.map(|corner| 0.5 * size * corner.truncate());
        size.cmpgt(Vec3::ZERO).all().then(|| corners.into())
    }
}

/// Of the two faces across an axis, the one toward `direction`.
#[inline(always)]
pub fn face_on_axis(axis: usize, direction: Vec3) -> usize {
    2 * axis + (direction.cmpgt(Vec3::ZERO).bitmask() as usize >> axis & 1)
}

pub const NORMALS: [Vec3; 6] = [
    Vec3::NEG_X,
    Vec3::X,
    Vec3::NEG_Y,
    Vec3::Y,
    Vec3::NEG_Z,
    Vec3::Z,
];

/// Bits 0, 1 and 2 of the index pick the positive side along X, Y and Z.
pub const CORNERS: [Vec4; 8] = [
    Vec4::new(-1.0, -1.0, -1.0, 0.0),
    Vec4::new(1.0, -1.0, -1.0, 0.0),
    Vec4::new(-1.0, 1.0, -1.0, 0.0),
    Vec4::new(1.0, 1.0, -1.0, 0.0),
    Vec4::new(-1.0, -1.0, 1.0, 0.0),
    Vec4::new(1.0, -1.0, 1.0, 0.0),
    Vec4::new(-1.0, 1.0, 1.0, 0.0),
    Vec4::new(1.0, 1.0, 1.0, 0.0),
];

/// The vertices of each face, each with the edge that leaves it. Edges 0 to 3 lie along X, 4 to 7
/// along Y, and 8 to 11 along Z.
const FACES: [[(u8, u8); 4]; 6] = [
    [(0, 8), (4, 6), (6, 10), (2, 4)],
    [(1, 5), (3, 11), (7, 7), (5, 9)],
    [(0, 0), (1, 9), (5, 2), (4, 8)],
    [(2, 10), (6, 3), (7, 11), (3, 1)],
    [(0, 4), (2, 1), (3, 5), (1, 0)],
    [(4, 2), (5, 7), (7, 3), (6, 6)],
];
