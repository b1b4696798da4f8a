//! Stand-ins: small shapes that match a vast one near one place.
//!
//! An `f32` coordinate on the Earth's surface is rounded to half a metre. So a vast shape is never
//! collided as it is. Its region around a *focus* is placed in `f64`, and given as an ordinary shape
//! with small coordinates:
//!
//! | Shape | Stand-in |
//! | --- | --- |
//! | box, triangle | the same, with its far sides drawn in |
//! | sphere, or the side of a capsule or a cylinder | the tangent plane under the focus |
//! | a face of any other, away from its edges | that face's plane |
//!
//! At a distance s from where it touches, a tangent plane is above a surface of radius R by
//!
//! ```text
//! sag = s² / 2 R
//! ```
//!
//! The method is this project's own.

use super::Convex;
use super::shapes::triangle;
use super::solid::upright_along;
use crate::math::{DVec3, Rot, Vec3};

/// A shape that reaches farther than this from its body's centre is vast, in metres. Within it, an
/// `f32` resolves 0.03 mm.
pub const VAST: f32 = 500.0;
/// A stand-in reaches at least this far, so that it is plainly larger than what touches it.
const LEAST_REACH: f64 = 16.0;
/// A curved surface is flat under a shape if its sag is less, in metres.
const MAX_SAG: f64 = 1e-3;
/// The sag that is left when a cast or a sweep has converged on a curved surface.
const SETTLED_SAG: f32 = 1e-5;

/// The region of a vast shape's frame that a stand-in must get right.
#[derive(Clone, Copy)]
pub struct Focus {
    pub center: DVec3,
    /// The bounding radius of the small shape that is there.
    pub size: f32,
    /// How much farther that may reach, by moving or with its margin.
    pub travel: f32,
}

/// How a stand-in differs from its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    Exact,
    /// It is right only within the focus.
    Trimmed,
    /// It contains the shape, which curves away from it on this radius.
    Tangent {
        radius: f32,
    },
}

/// A shape, and its pose in the vast one's frame.
pub struct StandIn {
    pub shape: Convex,
    pub origin: DVec3,
    pub rotation: Rot,
    pub fit: Fit,
}

impl Focus {
    /// All that matters of a convex shape is within this of its nearest point.
    fn reach(&self) -> f64 {
        LEAST_REACH.max(2.0 * (f64::from(self.size) + f64::from(self.travel)))
    }

    /// Whether a plane is good enough, or at least better than a surface of this radius in `f32`.
    fn finds_flat(&self, radius: f32) -> bool {
        let (size, radius) = (f64::from(self.size), f64::from(radius));
        let rounding = 8.0 * f64::from(f32::EPSILON) * radius;
        radius > 0.5 * f64::from(VAST) && size * size / (2.0 * radius) <= MAX_SAG.max(rounding)
    }
}

impl Fit {
    /// Whether a hit this far from the focus is on the true surface. If not, move the focus there
    /// and try again, which is Newton's method.
    pub fn holds_at(self, distance: f32) -> bool {
        match self {
            Self::Tangent { radius } => distance * distance <= 2.0 * radius * SETTLED_SAG,
            Self::Exact | Self::Trimmed => true,
        }
    }
}

impl StandIn {
    fn at(origin: DVec3, shape: Convex, is_trimmed: bool) -> Self {
        Self {
            shape,
            origin,
            rotation: Rot::IDENTITY,
            fit: if is_trimmed { Fit::Trimmed } else { Fit::Exact },
        }
    }

    fn plane(origin: DVec3, normal: DVec3, fit: Fit) -> Self {
        Self {
            shape: Convex::HalfSpace,
            origin,
            rotation: upright_along(normal.as_vec3()).unwrap_or_default(),
            fit,
        }
    }

    /// The plane that touches a ball under a point.
    fn tangent(center: DVec3, radius: f32, point: DVec3) -> Self {
        let normal = (point - center).normalize_or(DVec3::Y);
        let origin = center + normal * f64::from(radius);
        Self::plane(origin, normal, Fit::Tangent { radius })
    }
}

impl Convex {
    /// Whether its own coordinates are too large for `f32`. A half-space has none.
    #[inline]
    pub fn is_vast(&self) -> bool {
        self.is_bounded() && self.extent() > 0.5 * VAST
    }

    /// Where no smaller shape will do, as at the edge of a vast hull, it is the shape itself.
    #[inline(always)]
    pub fn stand_in(&self, focus: Focus) -> StandIn {
        let (point, reach) = (focus.center, focus.reach());
        let special = match *self {
            Self::HalfSpace => Some(StandIn::at(point.with_y(0.0), Self::HalfSpace, false)),
            Self::Triangle(ref corners) => {
                let (corners, is_trimmed) = trimmed_triangle(corners, focus);
                Some(StandIn::at(point, Self::Triangle(corners), is_trimmed))
            }
            _ if !self.is_vast() => None,
            Self::Cuboid { half_size } => Some(trimmed_box(half_size, focus, |half_size| {
                Self::Cuboid { half_size }
            })),
            Self::RoundCuboid { half_size, border } => {
                Some(trimmed_box(half_size, focus, |half_size| {
                    Self::RoundCuboid { half_size, border }
                }))
            }
            Self::Sphere { radius } => {
                (focus.finds_flat(radius)).then(|| StandIn::tangent(DVec3::ZERO, radius, point))
            }
            Self::Capsule {
                radius,
                half_length,
            } => Some(if focus.finds_flat(radius) {
                let half_length = f64::from(half_length);
                let on_axis = DVec3::Y * point.y.clamp(-half_length, half_length);
                StandIn::tangent(on_axis, radius, point)
            } else {
                trimmed_box(Vec3::Y * half_length, focus, |half| Self::Capsule {
                    radius,
                    half_length: half.y,
                })
            }),
            Self::Cylinder {
                radius,
                half_height,
            } => {
                let depth = (f64::from(radius) - point.with_y(0.0).length()).max(0.0);
                let is_beside = point.y.abs() + reach + depth < f64::from(half_height);
                if is_beside && focus.finds_flat(radius) {
                    Some(StandIn::tangent(DVec3::Y * point.y, radius, point))
                } else {
                    (radius <= 0.5 * VAST).then(|| {
                        trimmed_box(Vec3::Y * half_height, focus, |half| Self::Cylinder {
                            radius,
                            half_height: half.y,
                        })
                    })
                }
            }
            Self::Cone { .. } | Self::RoundCylinder { .. } | Self::Hull(_) => None,
        };
        special
            .or_else(|| self.is_vast().then(|| self.face_under(focus))?)
            .unwrap_or_else(|| StandIn::at(DVec3::ZERO, self.clone(), false))
    }

    /// The plane of the nearest face, if the focus is well within its edges.
    fn face_under(&self, focus: Focus) -> Option<StandIn> {
        // A cylinder's caps have the numbers of a box's, so there may be gaps among the first few.
        let faces = (0..).map(|index| (index, self.face(index)));
        let faces = faces.take_while(|(index, face)| *index < 6 || face.is_some());
        let heights = faces.filter_map(|(_, face)| {
            let (face, normal) = face.map(|it| (it, it.normal.as_dvec3()))?;
            let height = (normal.dot(focus.center) - f64::from(face.offset)) / normal.length();
            Some((height, face, normal.normalize()))
        });
        let (height, face, normal) = heights.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let foot = focus.center - normal * height;
        let inset = focus.reach() - height.min(0.0);
        let origin = foot + normal * f64::from(self.convex_radius());
        self.face_contains(face, foot.as_vec3(), inset as f32)
            .then(|| StandIn::plane(origin, normal, Fit::Trimmed))
    }
}

/// Cuts a box down to the focus. From inside, its nearest face stays the nearest.
#[inline(always)]
fn trimmed_box(half_size: Vec3, focus: Focus, shape: impl Fn(Vec3) -> Convex) -> StandIn {
    let half = half_size.as_dvec3();
    let nearest = focus.center.clamp(-half, half);
    let reach = focus.reach() + (half - nearest.abs()).min_element();
    let (min, max) = ((nearest - reach).max(-half), (nearest + reach).min(half));
    let kept = (0.5 * (max - min)).as_vec3();
    StandIn::at(0.5 * (min + max), shape(kept), kept != half_size)
}

/// A triangle relative to the focus, with each edge moved to within its reach, and whether any was.
/// Moving an edge keeps the other two, and shrinks the triangle about the opposite corner.
pub(super) fn trimmed_triangle(corners: &[Vec3; 3], focus: Focus) -> ([Vec3; 3], bool) {
    let mut near = corners.map(|corner| corner.as_dvec3() - focus.center);
    let mut is_trimmed = false;
    if triangle::longest_side(corners) > 0.5 * VAST {
        let area = triangle::doubled_area(corners);
        for apex in 0..3 {
            let [top, from, to] = [0, 1, 2].map(|it| near[(apex + it) % 3]);
            let inward = area.cross(to - from).normalize_or_zero();
            // From the apex towards the edge: how far that is, and how far the focus reaches.
            let height = inward.dot(top - from);
            let needed = inward.dot(top).max(0.0) + focus.reach() + distance_outside(&near, area);
            if needed < height {
                near = near.map(|corner| top + (corner - top) * (needed / height));
                is_trimmed = true;
            }
        }
    }
    (near.map(|corner| corner.as_vec3()), is_trimmed)
}

/// How far zero is from a triangle, within its plane.
fn distance_outside(corners: &[DVec3; 3], area: DVec3) -> f64 {
    let foot = corners[0].project_onto(area);
    let sides = (0..3).map(|it| (foot - corners[it], corners[(it + 1) % 3] - corners[it]));
    let facing = sides.filter(|&(to_foot, along)| area.cross(along).dot(to_foot) < 0.0);
    let distances = facing.map(|(to_foot, along)| {
        let share = (to_foot.dot(along) / along.length_squared()).clamp(0.0, 1.0);
        to_foot.distance(along * share)
    });
    distances.reduce(f64::min).unwrap_or(0.0)
}
