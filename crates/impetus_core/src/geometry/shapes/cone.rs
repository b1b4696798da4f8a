//! A true cone along Y, centred on the middle of its height, with its apex at the top. Its base is
//! face 2, as a cuboid's would be.
//!
//! With the radius r and the height h, its side is where
//!
//! ```text
//! x² + z² = (r / h)² (h / 2 - y)²
//! ```

use std::f64::consts::PI;

use glam::{DVec3, Quat, Vec2, Vec4};

use super::revolution::{
    SIDE_EDGE, add_cap, disc_half_size, radial, rim_direction, rim_id, rings, stays_round,
};
use super::traits::{ConvexShape, FacePlane, Primitive, Roundness};
use crate::geometry::error::check_size;
use crate::geometry::ray::Ray;
use crate::geometry::{ColliderShape, MassProperties, ShapeError};
use crate::math::{Aabb, Pose, Rot, Vec3, fast_max};

const BASE: usize = 2;

pub struct Cone {
    /// Of the base.
    pub radius: f32,
    pub half_height: f32,
}

impl Cone {
    #[inline]
    fn apex(&self) -> Vec3 {
        Vec3::Y * self.half_height
    }

    #[inline]
    fn rim(&self, outward: Vec3) -> Vec3 {
        (outward * self.radius).with_y(-self.half_height)
    }

    /// A quarter of the height above the base.
    #[inline]
    fn center_of_mass(&self) -> Vec3 {
        Vec3::Y * (-0.5 * self.half_height)
    }

    /// The side's normal, in a [`section`].
    #[inline]
    fn side_normal(&self) -> Vec2 {
        Vec2::new(2.0 * self.half_height, self.radius).normalize()
    }
}

/// A vector in the plane through it and the axis: its distance from the axis, and its height.
#[inline]
fn section(vector: Vec3) -> Vec2 {
    Vec2::new(vector.with_y(0.0).length(), vector.y)
}

// The larger methods are kept out of line, so that they do not swell the common shapes' loops.
impl ConvexShape for Cone {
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

    /// It rolls on its radius at the centre of mass.
    #[inline]
    fn roundness(&self) -> Roundness {
        Roundness::Axial {
            radius: 0.75 * self.radius,
        }
    }

    fn mass(&self) -> MassProperties {
        let (radius, height) = (f64::from(self.radius), 2.0 * f64::from(self.half_height));
        let mass = PI * radius * radius * height / 3.0;
        let along = 0.3 * radius * radius;
        let across = 0.5 * along + 3.0 / 80.0 * height * height;
        MassProperties::centered(mass, DVec3::new(across, along, across) * mass)
            .placed(Pose::new(self.center_of_mass(), Rot::IDENTITY))
    }

    #[inline(never)]
    fn aabb(&self, pose: Pose) -> Aabb {
        let axes = pose.rotation.to_mat3();
        let up = axes.y_axis * self.half_height;
        Aabb::from_center(pose.position - up, disc_half_size(axes, self.radius))
            .union(&Aabb::around([pose.position + up]))
    }

    #[inline]
    fn extent(&self) -> f32 {
        self.radius.max(self.half_height)
    }

    #[inline(never)]
    fn inner_ball(&self) -> (Vec3, f32) {
        let to_side = 1.5 * self.half_height * self.side_normal().y;
        (self.center_of_mass(), to_side.min(0.5 * self.half_height))
    }

    #[inline(never)]
    fn core_radius_about(&self, point: Vec3) -> f32 {
        let to_rim = point.distance(self.rim(-radial(point)));
        to_rim.max(point.distance(self.apex()))
    }

    #[inline(never)]
    fn support(&self, direction: Vec3) -> (Vec3, u16) {
        let outward = radial(direction);
        let rim = self.rim(outward);
        if direction.dot(self.apex() - rim) > 0.0 {
            (self.apex(), 1)
        } else {
            (rim, rim_id(outward, false))
        }
    }

    #[inline(never)]
    fn support_by_id(&self, id: u16) -> Vec3 {
        if id & 1 != 0 {
            self.apex()
        } else {
            self.rim(rim_direction(id))
        }
    }

    #[inline(never)]
    fn core_support_distance(&self, direction: Vec3) -> f32 {
        let of_apex = self.half_height * direction.y;
        fast_max(of_apex, self.radius * section(direction).x - of_apex)
    }

    #[inline(never)]
    fn face(&self, index: usize) -> Option<FacePlane> {
        (index == BASE).then_some(FacePlane {
            index: BASE as u32,
            normal: Vec3::NEG_Y,
            offset: self.half_height,
        })
    }

    #[inline(never)]
    fn support_face(&self, direction: Vec3) -> (Option<FacePlane>, f32) {
        let shows_base = -direction.y > self.side_normal().dot(section(direction));
        (
            self.face(BASE).filter(|_| shows_base),
            self.core_support_distance(direction),
        )
    }

    #[inline(never)]
    fn support_feature(
        &self,
        face: Option<FacePlane>,
        direction: Vec3,
        mut add: impl FnMut(Vec4, u32, u32),
    ) -> f32 {
        /// The side's radius shrinks to nothing at the apex. With this share of the base's, another
        /// round side must lie nearly along it to touch at both ends.
        const SIDE_RADIUS: f32 = 0.1;

        if let Some(base) = face {
            add_cap(base, self.radius, direction, add);
            return self.radius;
        }
        add(
            self.rim(radial(direction)).extend(0.0),
            SIDE_EDGE,
            SIDE_EDGE,
        );
        add(self.apex().extend(0.0), SIDE_EDGE + 1, SIDE_EDGE);
        SIDE_RADIUS * self.radius
    }

    #[inline(never)]
    fn face_contains(&self, _face: FacePlane, point: Vec3, inset: f32) -> bool {
        section(point).x + inset <= self.radius
    }

    #[inline(never)]
    fn face_bluntness(&self, _face: FacePlane) -> f32 {
        1.0
    }

    fn angle_to_a_face(&self, direction: Vec3) -> f32 {
        let to_side = self.side_normal().distance(section(direction));
        to_side.min(direction.distance(Vec3::NEG_Y))
    }

    fn each_face(&self, mut visit: impl FnMut(Vec3, Vec3)) {
        visit(Vec3::NEG_Y, -self.apex());
    }

    fn vertices(&self) -> Vec<Vec3> {
        Vec::new()
    }

    fn clip_ray(&self, ray: Ray) -> Option<Ray> {
        let slope = 0.5 * f64::from(self.radius) / f64::from(self.half_height);
        ray.clip_to_slab(DVec3::Y, self.half_height)?
            .clip_to_cone(self.half_height, slope)
    }

    /// In the plane through the axis and the point, half a cone is a right triangle.
    #[inline(never)]
    fn point_distance(&self, point: Vec3) -> Option<(Vec3, f32)> {
        let (at, side) = (section(point), self.side_normal());
        let apex = Vec2::new(0.0, self.half_height);
        let rim = Vec2::new(self.radius, -self.half_height);
        let (over_side, under_base) = (side.dot(at - apex), rim.y - at.y);
        let from = |corner: Vec2| ((at - corner).normalize_or(side), at.distance(corner));
        let (normal, distance) = if at.x <= rim.x && under_base >= over_side.min(0.0) {
            (Vec2::NEG_Y, under_base)
        } else if (at - apex).dot(apex - rim) > 0.0 {
            from(apex)
        } else if (at - rim).dot(rim - apex) > 0.0 {
            from(rim)
        } else {
            (side, over_side)
        };
        Some(((radial(point) * normal.x).with_y(normal.y), distance))
    }
}

impl Primitive for Cone {
    /// The radius and the height.
    type Sizes = (f32, f32);

    fn check((radius, height): Self::Sizes) -> Result<(), ShapeError> {
        check_size("cone's radius", radius)?;
        check_size("cone's height", height)
    }

    fn scaled((radius, height): Self::Sizes, factors: Vec3) -> Option<ColliderShape> {
        stays_round(factors).then_some(ColliderShape::Cone {
            radius: radius * factors.x,
            height: height * factors.y,
        })
    }

    fn upside_down(shape: ColliderShape) -> ColliderShape {
        let half_turn = Quat::from_xyzw(1.0, 0.0, 0.0, 0.0);
        ColliderShape::Compound {
            parts: vec![(Vec3::ZERO, half_turn, shape)],
        }
    }

    fn hull_points((radius, height): Self::Sizes) -> Option<Vec<Vec3>> {
        let base = rings(radius, 0.5 * height).filter(|point| point.y < 0.0);
        (radius > 0.0 && height > 0.0).then(|| base.chain([Vec3::Y * (0.5 * height)]).collect())
    }
}
