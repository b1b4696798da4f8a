//! The list of convex shapes, and static dispatch to them.

use std::sync::Arc;

use glam::Vec4;

use super::half_space::HalfSpace;
use super::traits::ConvexShape;
use super::triangle::Triangle;
use super::{Capsule, Cone, Cuboid, Cylinder, FacePlane, Rounded, Roundness, Sphere};
use crate::geometry::ray::Ray;
use crate::geometry::{Hull, MassProperties};
use crate::math::{Aabb, Pose, Vec3};

/// Any convex shape. Each variant holds the fields of the [`ConvexShape`] of the same name.
#[derive(Clone, Debug)]
pub enum Convex {
    Sphere {
        radius: f32,
    },
    Cuboid {
        half_size: Vec3,
    },
    Capsule {
        radius: f32,
        half_length: f32,
    },
    Cylinder {
        radius: f32,
        half_height: f32,
    },
    Cone {
        radius: f32,
        half_height: f32,
    },
    /// A cuboid as the core, with `border` around it.
    RoundCuboid {
        half_size: Vec3,
        border: f32,
    },
    /// A cylinder as the core, with `border` around it.
    RoundCylinder {
        radius: f32,
        half_height: f32,
        border: f32,
    },
    Hull(Arc<Hull>),
    /// It has two sides and no thickness.
    Triangle([Vec3; 3]),
    /// All that lies below the plane `y = 0`.
    HalfSpace,
}

/// Calls a method of [`ConvexShape`] on whichever shape a [`Convex`] holds.
macro_rules! dispatch {
    ($convex:ident.$($call:tt)*) => {
        match *$convex {
            Convex::Sphere { radius } => Sphere { radius }.$($call)*,
            Convex::Cuboid { half_size } => Cuboid { half_size }.$($call)*,
            Convex::Capsule { radius, half_length } => Capsule { radius, half_length }.$($call)*,
            Convex::Cylinder { radius, half_height } => Cylinder { radius, half_height }.$($call)*,
            Convex::Cone { radius, half_height } => Cone { radius, half_height }.$($call)*,
            Convex::RoundCuboid { half_size, border } => {
                Rounded { core: Cuboid { half_size }, radius: border }.$($call)*
            }
            Convex::RoundCylinder { radius, half_height, border } => {
                Rounded { core: Cylinder { radius, half_height }, radius: border }.$($call)*
            }
            Convex::Hull(ref hull) => hull.$($call)*,
            Convex::Triangle(ref corners) => Triangle(corners).$($call)*,
            Convex::HalfSpace => HalfSpace.$($call)*,
        }
    };
}

/// What follows from the methods of [`ConvexShape`].
impl Convex {
    /// How far the surface reaches along a unit direction.
    #[inline(always)]
    pub fn support_distance(&self, direction: Vec3) -> f32 {
        self.core_support_distance(direction) + self.convex_radius()
    }

    /// The distance from a point to the farthest point of the shape.
    pub fn bounding_radius_about(&self, point: Vec3) -> f32 {
        self.core_radius_about(point) + self.convex_radius()
    }

    /// The radius that it rolls on, if it rolls.
    #[inline]
    pub fn rolling_radius(&self) -> Option<f32> {
        match self.roundness() {
            Roundness::Faceted => None,
            Roundness::Edges { radius }
            | Roundness::Axial { radius }
            | Roundness::Spherical { radius } => Some(radius),
        }
    }

    #[inline]
    pub fn is_spherical(&self) -> bool {
        matches!(self.roundness(), Roundness::Spherical { .. })
    }

    /// The normal and a point of the face toward `direction`, if there is such a face and the shape
    /// is bounded.
    pub fn plane_toward(&self, direction: Vec3) -> Option<(Vec3, Vec3)> {
        let face = self.support_face(direction).0?;
        let (mut point, radius) = (self.support(face.normal).0, self.convex_radius());
        if radius > 0.0 {
            point += face.normal * radius;
        }
        self.is_bounded().then_some((face.normal, point))
    }

    /// Tolerances must stay well under this, or they would confuse its opposite faces.
    #[inline]
    pub(in crate::geometry) fn half_thickness(&self) -> f32 {
        if self.has_volume() {
            self.inner_ball().1
        } else {
            f32::INFINITY
        }
    }
}

/// The methods of [`ConvexShape`], which says what each one means.
impl Convex {
    #[inline]
    pub fn is_bounded(&self) -> bool {
        dispatch!(self.is_bounded())
    }

    #[inline]
    pub(in crate::geometry) fn has_volume(&self) -> bool {
        dispatch!(self.has_volume())
    }

    #[inline]
    pub(in crate::geometry) fn has_curved_core(&self) -> bool {
        dispatch!(self.has_curved_core())
    }

    #[inline]
    pub fn narrow_phase_group(&self) -> u8 {
        dispatch!(self.narrow_phase_group())
    }

    #[inline]
    pub(in crate::geometry) fn convex_radius(&self) -> f32 {
        dispatch!(self.convex_radius())
    }

    #[inline]
    pub fn roundness(&self) -> Roundness {
        dispatch!(self.roundness())
    }

    pub(in crate::geometry) fn mass(&self) -> MassProperties {
        dispatch!(self.mass())
    }

    #[inline(always)]
    pub fn aabb(&self, pose: Pose) -> Aabb {
        dispatch!(self.aabb(pose))
    }

    #[inline(always)]
    pub(in crate::geometry) fn extent(&self) -> f32 {
        dispatch!(self.extent())
    }

    #[inline]
    pub fn inner_ball(&self) -> (Vec3, f32) {
        dispatch!(self.inner_ball())
    }

    pub fn core_radius_about(&self, point: Vec3) -> f32 {
        dispatch!(self.core_radius_about(point))
    }

    #[inline(always)]
    pub(in crate::geometry) fn support(&self, direction: Vec3) -> (Vec3, u16) {
        dispatch!(self.support(direction))
    }

    #[inline(always)]
    pub(in crate::geometry) fn support_by_id(&self, id: u16) -> Vec3 {
        dispatch!(self.support_by_id(id))
    }

    #[inline(always)]
    pub(in crate::geometry) fn core_support_distance(&self, direction: Vec3) -> f32 {
        dispatch!(self.core_support_distance(direction))
    }

    #[inline(always)]
    pub(in crate::geometry) fn face(&self, index: usize) -> Option<FacePlane> {
        dispatch!(self.face(index))
    }

    #[inline(always)]
    pub(in crate::geometry) fn support_face(&self, direction: Vec3) -> (Option<FacePlane>, f32) {
        dispatch!(self.support_face(direction))
    }

    #[inline(always)]
    pub(in crate::geometry) fn support_feature(
        &self,
        face: Option<FacePlane>,
        direction: Vec3,
        add: impl FnMut(Vec4, u32, u32),
    ) -> f32 {
        dispatch!(self.support_feature(face, direction, add))
    }

    #[inline(always)]
    pub(in crate::geometry) fn face_contains(
        &self,
        face: FacePlane,
        point: Vec3,
        inset: f32,
    ) -> bool {
        dispatch!(self.face_contains(face, point, inset))
    }

    #[inline(always)]
    pub(in crate::geometry) fn face_bluntness(&self, face: FacePlane) -> f32 {
        dispatch!(self.face_bluntness(face))
    }

    pub fn angle_to_a_face(&self, direction: Vec3) -> f32 {
        dispatch!(self.angle_to_a_face(direction))
    }

    pub(in crate::geometry) fn each_face(&self, visit: impl FnMut(Vec3, Vec3)) {
        dispatch!(self.each_face(visit))
    }

    pub(in crate::geometry) fn vertices(&self) -> Vec<Vec3> {
        dispatch!(self.vertices())
    }

    pub(in crate::geometry) fn clip_ray(&self, ray: Ray) -> Option<Ray> {
        dispatch!(self.clip_ray(ray))
    }

    #[inline(always)]
    pub fn point_distance(&self, point: Vec3) -> Option<(Vec3, f32)> {
        dispatch!(self.point_distance(point))
    }
}
