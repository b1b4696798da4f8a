//! What there is to know of one triangle. It is worked in `f64`, since a level's triangles can be
//! thousands of times as long as they are wide, or as the things that touch them.

use glam::DVec3;

use crate::math::Vec3;

/// Unit, toward the side from which the corners run counter-clockwise.
#[inline]
pub fn normal(corners: &[Vec3; 3]) -> Vec3 {
    doubled_area(corners).normalize_or(DVec3::Y).as_vec3()
}

/// Along the normal.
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
pub fn bluntness(corners: &[Vec3; 3]) -> f32 {
    let [a, b, c] = sides(corners).map(|(_, along)| along.length_squared());
    let longest_two = DVec3::new(a * b, b * c, c * a).max_element();
    0.5 * (doubled_area(corners).length_squared() / longest_two).sqrt() as f32
}

/// How far each corner lies beyond the first along `direction`.
#[inline]
pub fn heights([a, b, c]: &[Vec3; 3], direction: Vec3) -> Vec3 {
    Vec3::new(0.0, direction.dot(*b - *a), direction.dot(*c - *a))
}

/// Whether a point lies over the triangle, at least `inset` from its edges.
#[inline]
pub fn surrounds(corners: &[Vec3; 3], point: Vec3, inset: f32) -> bool {
    let (area, inset) = (doubled_area(corners), f64::from(inset));
    sides(corners).into_iter().all(|(start, along)| {
        let inward = area.cross(along);
        let room = inward.dot(point.as_dvec3() - start);
        room >= 0.0 && room * room >= inset * inset * inward.length_squared()
    })
}

/// The unit direction from the triangle's nearest point to `point`, and the distance.
#[inline]
pub fn point_outside(corners: &[Vec3; 3], point: Vec3) -> (Vec3, f32) {
    let (area, point) = (doubled_area(corners), point.as_dvec3());
    let (mut offset, mut least) = (DVec3::ZERO, f64::INFINITY);
    for (start, along) in sides(corners) {
        if area.cross(along).dot(point - start) < 0.0 {
            let share = (along.dot(point - start) / along.length_squared()).clamp(0.0, 1.0);
            let from_side = point - start - along * share;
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

/// Where each side starts, and the way to its end.
#[inline]
fn sides(corners: &[Vec3; 3]) -> [(DVec3, DVec3); 3] {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    [(a, b - a), (b, c - b), (c, a - c)]
}
