//! The convex pieces that every shape is made of.
//!
//! Each is a *core* wrapped in a skin of even thickness, its *rounding*. A sphere's core is a point
//! and a capsule's a segment; the others are all core. Queries work on the cores, which seldom
//! overlap where there is a skin, and take the rounding off at the end.

use std::sync::Arc;

use glam::{BVec3, Vec4};

use super::{Hull, triangle};
use crate::math::{Aabb, Pose, Vec3};

/// Where a half-space needs a size, it is a box that reaches this many metres each way: beyond any body.
const HALF_SPACE_EXTENT: f32 = 1e7;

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
    Hull(Arc<Hull>),
    /// It has two sides and no thickness.
    Triangle([Vec3; 3]),
    /// All that lies below the plane `y = 0`.
    HalfSpace,
}

impl Convex {
    /// The tightest box around the shape at `pose`.
    #[inline]
    pub fn aabb(&self, pose: Pose) -> Aabb {
        let half_size = match *self {
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Cuboid { half_size } => pose.rotation.to_mat3().abs() * half_size,
            Self::Capsule {
                radius,
                half_length,
            } => pose.rotation.to_mat3().y_axis.abs() * half_length + radius,
            Self::Cylinder {
                radius,
                half_height,
            } => {
                let axes = pose.rotation.to_mat3();
                let across = axes.x_axis * axes.x_axis + axes.z_axis * axes.z_axis;
                axes.y_axis.abs() * half_height + across.map(f32::sqrt) * radius
            }
            Self::Hull(ref hull) => return hull.aabb(pose),
            Self::Triangle(corners) => return Aabb::around(corners.map(|corner| pose * corner)),
            Self::HalfSpace => return half_space_aabb(pose),
        };
        Aabb::from_center(pose.position, half_size)
    }

    /// Centre and radius of a large ball inside the shape.
    #[inline]
    pub fn inner_ball(&self) -> (Vec3, f32) {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => (Vec3::ZERO, radius),
            Self::Cuboid { half_size } => (Vec3::ZERO, half_size.min_element()),
            Self::Cylinder {
                radius,
                half_height,
            } => (Vec3::ZERO, radius.min(half_height)),
            Self::Hull(ref hull) => hull.inner_ball(),
            Self::Triangle([a, b, c]) => ((a + b + c) / 3.0, 0.0),
            Self::HalfSpace => (Vec3::NEG_Y * HALF_SPACE_EXTENT, HALF_SPACE_EXTENT),
        }
    }

    /// How far the surface reaches along a unit direction.
    #[inline]
    pub fn farthest_along(&self, direction: Vec3) -> f32 {
        self.height_along(direction) + self.rounding()
    }

    /// From a unit direction to the nearest normal of a face or a smooth surface. It is exact only if small.
    pub fn angle_to_a_face(&self, direction: Vec3) -> f32 {
        match *self {
            Self::Sphere { .. } | Self::Capsule { .. } => 0.0,
            Self::Cuboid { .. } => {
                Vec3::from(Vec3::AXES.map(|axis| axis.cross(direction).length())).min_element()
            }
            Self::Cylinder { .. } => direction.y.abs().min(direction.with_y(0.0).length()),
            Self::Hull(ref hull) => {
                let face = hull.face_at(hull.farthest_vertex(direction), direction);
                hull.faces()[face].normal.distance(direction)
            }
            Self::Triangle(ref corners) => triangle::normal(corners).cross(direction).length(),
            Self::HalfSpace => Vec3::Y.distance(direction),
        }
    }

    /// The farthest that the shape reaches from a point of its frame.
    pub fn bounding_radius_about(&self, point: Vec3) -> f32 {
        self.swing_about(point) + self.rounding()
    }

    /// The most that the surface advances per radian of turn about a point: zero for a sphere about
    /// its centre. It is the reach of the core, since a turning skin only slides over itself.
    pub fn swing_about(&self, point: Vec3) -> f32 {
        match *self {
            Self::Sphere { .. } => point.length(),
            Self::Cuboid { half_size } => (point.abs() + half_size).length(),
            Self::Capsule { half_length, .. } => (point.abs() + Vec3::Y * half_length).length(),
            Self::Cylinder {
                radius,
                half_height,
            } => Vec3::new(
                point.with_y(0.0).length() + radius,
                point.y.abs() + half_height,
                0.0,
            )
            .length(),
            Self::Hull(ref hull) => hull.bounding_radius_about(point),
            Self::Triangle(corners) => {
                Vec3::from(corners.map(|corner| corner.distance(point))).max_element()
            }
            Self::HalfSpace => 3.0 * HALF_SPACE_EXTENT,
        }
    }

    #[inline]
    pub(super) fn rounding(&self) -> f32 {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => radius,
            _ => 0.0,
        }
    }

    /// About half the shape's longest side.
    #[inline]
    pub(super) fn extent(&self) -> f32 {
        match *self {
            Self::Sphere { radius } => radius,
            Self::Cuboid { half_size } => half_size.max_element(),
            Self::Capsule {
                radius,
                half_length,
            } => radius + half_length,
            Self::Cylinder {
                radius,
                half_height,
            } => radius.max(half_height),
            Self::Hull(ref hull) => hull.extent(),
            Self::Triangle(ref corners) => 0.5 * triangle::longest_side(corners),
            Self::HalfSpace => HALF_SPACE_EXTENT,
        }
    }

    /// The half thickness that tolerances must stay well under. A triangle has no two sides to confuse.
    #[inline]
    pub(super) fn thinness(&self) -> f32 {
        match self {
            Self::Triangle(_) => f32::INFINITY,
            _ => self.inner_ball().1,
        }
    }

    /// The point of the core that lies farthest along `direction`, and a label to find it again by.
    #[inline(always)]
    pub(super) fn support(&self, direction: Vec3) -> (Vec3, u16) {
        let label = match *self {
            Self::Sphere { .. } => 0,
            Self::Cuboid { .. } | Self::HalfSpace => direction.cmpgt(Vec3::ZERO).bitmask() as u16,
            Self::Triangle(ref corners) => {
                triangle::heights(corners, direction).max_position() as u16
            }
            Self::Capsule { .. } => u16::from(direction.y > 0.0),
            Self::Cylinder {
                radius,
                half_height,
            } => {
                let outward = radial(direction);
                let point = (outward * radius).with_y(signed(half_height, direction.y > 0.0));
                return (point, rim_label(outward, direction.y > 0.0));
            }
            Self::Hull(ref hull) => {
                let index = hull.farthest_vertex(direction);
                return (hull.vertex(index), index as u16);
            }
        };
        (self.labelled_point(label), label)
    }

    /// Any label gives a point of the core, so a stale or truncated one is only a poor first guess.
    #[inline(always)]
    pub(super) fn labelled_point(&self, label: u16) -> Vec3 {
        match *self {
            Self::Sphere { .. } => Vec3::ZERO,
            Self::Cuboid { half_size } => {
                half_size * CUBOID_CORNERS[usize::from(label) % 8].truncate()
            }
            Self::Capsule { half_length, .. } => {
                Vec3::new(0.0, signed(half_length, label & 1 != 0), 0.0)
            }
            Self::Cylinder {
                radius,
                half_height,
            } => (rim_direction(label) * radius).with_y(signed(half_height, label & 1 != 0)),
            Self::Hull(ref hull) => hull.vertex(label.into()),
            Self::Triangle(ref corners) => corners[usize::from(label) % 3],
            Self::HalfSpace => {
                (CUBOID_CORNERS[usize::from(label) % 8].truncate() - Vec3::Y) * HALF_SPACE_EXTENT
            }
        }
    }

    /// How far the core reaches along `direction`, times the length of `direction`.
    #[inline(always)]
    pub(super) fn height_along(&self, direction: Vec3) -> f32 {
        match *self {
            Self::Cuboid { half_size } => half_size.dot(direction.abs()),
            Self::Sphere { .. } => 0.0,
            Self::Capsule { half_length, .. } => half_length * direction.y.abs(),
            Self::Cylinder {
                radius,
                half_height,
            } => radius * direction.with_y(0.0).length() + half_height * direction.y.abs(),
            Self::Hull(ref hull) => hull.height_along(direction),
            Self::Triangle(corners) => {
                Vec3::from(corners.map(|corner| corner.dot(direction))).max_element()
            }
            Self::HalfSpace => half_space_height(direction),
        }
    }
}

/// It has a bound only along its normal.
fn half_space_aabb(pose: Pose) -> Aabb {
    let up = pose.rotation.to_mat3().y_axis;
    let is_square = up.cmpne(Vec3::ZERO).bitmask().count_ones() == 1;
    let reach = |outward: Vec3| {
        let is_open = outward.cmple(Vec3::ZERO) | BVec3::splat(!is_square);
        Vec3::select(is_open, Vec3::splat(HALF_SPACE_EXTENT), Vec3::ZERO)
    };
    Aabb {
        min: pose.position - reach(-up),
        max: pose.position + reach(up),
    }
}

fn half_space_height(direction: Vec3) -> f32 {
    /// A normal that has been to another frame and back leans by less than this.
    const ROUNDING: f32 = 1e-5;

    let lean = direction.x.abs() + direction.z.abs();
    if lean <= ROUNDING * direction.y {
        0.0
    } else {
        (lean + direction.y.abs() - direction.y) * HALF_SPACE_EXTENT
    }
}

/// Bits 0, 1 and 2 of the index pick the positive side along X, Y and Z.
pub(super) const CUBOID_CORNERS: [Vec4; 8] = [
    Vec4::new(-1.0, -1.0, -1.0, 0.0),
    Vec4::new(1.0, -1.0, -1.0, 0.0),
    Vec4::new(-1.0, 1.0, -1.0, 0.0),
    Vec4::new(1.0, 1.0, -1.0, 0.0),
    Vec4::new(-1.0, -1.0, 1.0, 0.0),
    Vec4::new(1.0, -1.0, 1.0, 0.0),
    Vec4::new(-1.0, 1.0, 1.0, 0.0),
    Vec4::new(1.0, 1.0, 1.0, 0.0),
];

/// Flips the sign bit, since a branch here would be mispredicted half the time.
#[inline]
pub(super) fn signed(size: f32, positive: bool) -> f32 {
    f32::from_bits(size.to_bits() ^ (u32::from(!positive) << 31))
}

/// The unit vector at right angles to Y that is nearest to `direction`.
#[inline]
pub(super) fn radial(direction: Vec3) -> Vec3 {
    let across = direction.with_y(0.0);
    if across.length_squared() > f32::MIN_POSITIVE {
        across.normalize()
    } else {
        Vec3::X
    }
}

/// A rim has no vertices to number, so its label holds the cap, the sign of Z, and in the other 14
/// bits the place along X on the diamond `|x| + |z| = 1`.
#[inline]
fn rim_label(outward: Vec3, top: bool) -> u16 {
    let x = outward.x / (outward.x.abs() + outward.z.abs());
    (((x + 1.0) * RIM_STEPS + 0.5) as u16) << 2 | u16::from(outward.z > 0.0) << 1 | u16::from(top)
}

#[inline]
fn rim_direction(label: u16) -> Vec3 {
    let x = f32::from(label >> 2) / RIM_STEPS - 1.0;
    Vec3::new(x, 0.0, signed(1.0 - x.abs(), label & 2 != 0)).normalize()
}

const RIM_STEPS: f32 = 8191.0;
