//! A triangle with two sides and no thickness. Face 0 is its front, and face 1 its back.
//!
//! Most of this is in `f64`, since a level's triangles can be thousands of times as long as they are
//! wide, or as the things that touch them.

use glam::{DVec3, Vec4};

use super::traits::{ConvexShape, FacePlane, Roundness};
use crate::geometry::MassProperties;
use crate::geometry::ray::Ray;
use crate::math::{Aabb, Pose, Vec3};

/// The cosine of 75 degrees: a triangle that is turned further away shows an edge, not its face.
pub const EDGE_ON: f32 = 0.26;

pub struct Triangle<'a>(pub &'a [Vec3; 3]);

impl ConvexShape for Triangle<'_> {
    #[inline]
    fn is_bounded(&self) -> bool {
        true
    }

    #[inline]
    fn has_volume(&self) -> bool {
        false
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

    #[inline]
    fn aabb(&self, pose: Pose) -> Aabb {
        Aabb::around(self.0.map(|corner| pose * corner))
    }

    #[inline]
    fn extent(&self) -> f32 {
        0.5 * longest_side(self.0)
    }

    #[inline]
    fn inner_ball(&self) -> (Vec3, f32) {
        let [a, b, c] = *self.0;
        ((a + b + c) / 3.0, 0.0)
    }

    #[inline]
    fn core_radius_about(&self, point: Vec3) -> f32 {
        Vec3::from(self.0.map(|corner| corner.distance(point))).max_element()
    }

    #[inline(always)]
    fn support(&self, direction: Vec3) -> (Vec3, u16) {
        let id = heights(self.0, direction).max_position() as u16;
        (self.support_by_id(id), id)
    }

    #[inline(always)]
    fn support_by_id(&self, id: u16) -> Vec3 {
        self.0[usize::from(id) % 3]
    }

    #[inline(always)]
    fn core_support_distance(&self, direction: Vec3) -> f32 {
        Vec3::from(self.0.map(|corner| corner.dot(direction))).max_element()
    }

    #[inline(always)]
    fn face(&self, index: usize) -> Option<FacePlane> {
        (index < 2).then(|| plane(self.0, normal(self.0), index))
    }

    #[inline(always)]
    fn support_face(&self, direction: Vec3) -> (Option<FacePlane>, f32) {
        let front = normal(self.0);
        let facing = front.dot(direction);
        let face =
            (facing.abs() > EDGE_ON).then(|| plane(self.0, front, usize::from(facing < 0.0)));
        (face, self.core_support_distance(direction))
    }

    #[inline(always)]
    fn support_feature(
        &self,
        face: Option<FacePlane>,
        direction: Vec3,
        add: impl FnMut(Vec4, u32, u32),
    ) -> f32 {
        add_face_or_edge(self.0, face, direction, add);
        0.0
    }

    #[inline(always)]
    fn face_contains(&self, _face: FacePlane, point: Vec3, inset: f32) -> bool {
        contains(self.0, point, inset)
    }

    #[inline(always)]
    fn face_bluntness(&self, _face: FacePlane) -> f32 {
        bluntness(self.0)
    }

    #[inline]
    fn angle_to_a_face(&self, direction: Vec3) -> f32 {
        angle_to_normal(self.0, direction)
    }

    fn each_face(&self, mut visit: impl FnMut(Vec3, Vec3)) {
        let (front, center) = (normal(self.0), self.inner_ball().0);
        visit(front, center);
        visit(-front, center);
    }

    fn vertices(&self) -> Vec<Vec3> {
        self.0.to_vec()
    }

    /// By scalar triple products (Ericson 2005, "Real-Time Collision Detection"). Two triangles get
    /// the same product for the edge that they share, so no ray slips between them.
    #[inline]
    fn clip_ray(&self, ray: Ray) -> Option<Ray> {
        let [a, b, c] = self.0.map(|corner| corner.as_dvec3() - ray.origin);
        let volumes = [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.dot(ray.direction));
        let (volumes, area) = (DVec3::from(volumes), doubled_area(self.0));
        let rate = area.dot(ray.direction);
        if rate == 0.0 || volumes.min_element() < 0.0 && volumes.max_element() > 0.0 {
            return None;
        }
        let distance = area.dot(a) / rate;
        ray.clip(distance, distance, area.normalize() * -rate.signum())
    }

    #[inline(always)]
    fn point_distance(&self, point: Vec3) -> Option<(Vec3, f32)> {
        Some(point_distance(self.0, point))
    }
}

#[inline]
fn plane(corners: &[Vec3; 3], front: Vec3, index: usize) -> FacePlane {
    let normal = if index == 0 { front } else { -front };
    FacePlane {
        index: index as u32,
        normal,
        offset: normal.dot(corners[0]),
    }
}

/// Edge `i` runs from corner `i` to the next, as the front sees it.
#[inline]
fn add_face_or_edge(
    corners: &[Vec3; 3],
    face: Option<FacePlane>,
    direction: Vec3,
    mut add: impl FnMut(Vec4, u32, u32),
) {
    let mut add =
        |(vertex, edge): (u32, u32)| add(corners[vertex as usize].extend(0.0), vertex, edge);
    match face {
        Some(FacePlane { index: 0, .. }) => [(0, 0), (1, 1), (2, 2)].into_iter().for_each(add),
        Some(_) => [(0, 2), (2, 1), (1, 0)].into_iter().for_each(add),
        None => {
            let edge = (heights(corners, direction).min_position() as u32 + 1) % 3;
            add((edge, edge));
            add(((edge + 1) % 3, edge));
        }
    }
}

/// Unit, toward the side from which the corners run counter-clockwise.
#[inline]
pub fn normal(corners: &[Vec3; 3]) -> Vec3 {
    doubled_area(corners).normalize_or(DVec3::Y).as_vec3()
}

/// The sine of the angle between a unit direction and either normal.
#[inline(always)]
pub fn angle_to_normal(corners: &[Vec3; 3], direction: Vec3) -> f32 {
    let area = doubled_area(corners);
    let across = area.cross(direction.as_dvec3()).length_squared();
    ((across / area.length_squared().max(f64::MIN_POSITIVE)) as f32).sqrt()
}

/// The normal, times twice the area.
#[inline]
pub fn doubled_area(corners: &[Vec3; 3]) -> DVec3 {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    (b - a).cross(c - a)
}

#[inline]
pub fn longest_side([a, b, c]: &[Vec3; 3]) -> f32 {
    let squares = [*b - *a, *c - *b, *a - *c].map(Vec3::length_squared);
    Vec3::from(squares).max_element().sqrt()
}

/// Half the sine of its sharpest corner's angle, which is just under the sine of half that angle.
#[inline]
fn bluntness(corners: &[Vec3; 3]) -> f32 {
    let [a, b, c] = sides(corners).map(|(_, along)| along.length_squared());
    let longest_two = DVec3::new(a * b, b * c, c * a).max_element();
    0.5 * (doubled_area(corners).length_squared() / longest_two).sqrt() as f32
}

/// How far each corner lies beyond the first along `direction`.
#[inline]
fn heights([a, b, c]: &[Vec3; 3], direction: Vec3) -> Vec3 {
    Vec3::new(0.0, direction.dot(*b - *a), direction.dot(*c - *a))
}

/// Whether a point projects onto the triangle, at least `inset` from its edges.
#[inline]
pub fn contains(corners: &[Vec3; 3], point: Vec3, inset: f32) -> bool {
    let (area, inset) = (doubled_area(corners), f64::from(inset));
    sides(corners).into_iter().all(|(start, along)| {
        let inward = area.cross(along);
        let margin = inward.dot(point.as_dvec3() - start);
        margin >= 0.0 && margin * margin >= inset * inset * inward.length_squared()
    })
}

/// The unit direction from the triangle's nearest point to `point`, and the distance.
#[inline]
fn point_distance(corners: &[Vec3; 3], point: Vec3) -> (Vec3, f32) {
    let (area, point) = (doubled_area(corners), point.as_dvec3());
    let (mut offset, mut least) = (DVec3::ZERO, f64::INFINITY);
    for (start, along) in sides(corners) {
        if area.cross(along).dot(point - start) < 0.0 {
            let fraction = (along.dot(point - start) / along.length_squared()).clamp(0.0, 1.0);
            let from_side = point - start - along * fraction;
            if from_side.length_squared() < least {
                (offset, least) = (from_side, from_side.length_squared());
            }
        }
    }
    if let Some(direction) = offset.try_normalize() {
        return (direction.as_vec3(), least.sqrt() as f32);
    }
    let normal = area.normalize_or(DVec3::Y);
    let height = normal.dot(point - corners[0].as_dvec3());
    let outward = if height < 0.0 { -normal } else { normal };
    (outward.as_vec3(), height.abs() as f32)
}

/// Where each side starts, and the vector to its end.
#[inline]
fn sides(corners: &[Vec3; 3]) -> [(DVec3, DVec3); 3] {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    [(a, b - a), (b, c - b), (c, a - c)]
}
