//! The convex pieces that every shape is made of.
//!
//! Each is a *core* wrapped in a skin of even thickness, its *rounding*. A sphere's core is a point
//! and a capsule's a segment; the others are all core. Queries work on the cores, which seldom
//! overlap where there is a skin, and take the rounding off at the end.

use std::sync::Arc;

use glam::Vec4;

use super::Hull;
use crate::math::{Aabb, Pose, Vec3};

#[derive(Clone, Debug)]
pub enum Convex {
    Sphere { radius: f32 },
    Cuboid { half_size: Vec3 },
    Capsule { radius: f32, half_length: f32 },
    Cylinder { radius: f32, half_height: f32 },
    Hull(Arc<Hull>),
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
        }
    }

    /// The farthest that the shape reaches from a point of its frame.
    pub fn reach_from(&self, point: Vec3) -> f32 {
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
            Self::Hull(ref hull) => hull.reach_from(point),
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
        }
    }

    /// The point of the core that lies farthest along `direction`, and a label to find it again by.
    #[inline(always)]
    pub(super) fn support(&self, direction: Vec3) -> (Vec3, u16) {
        let label = match *self {
            Self::Sphere { .. } => 0,
            Self::Cuboid { .. } => direction.cmpgt(Vec3::ZERO).bitmask() as u16,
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
        }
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
