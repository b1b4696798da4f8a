//! The arrows that move the selected body and the rings that turn it, in world axes.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;

use super::picking::REACH_PIXELS;
use crate::debug::draw::palette;
use crate::debug::draw::pen::{Pen, edges, spoke};
use crate::debug::lens::Lens;
use crate::math::{DVec3, Pose, Rot, WorldPose};

const ARROW_PIXELS: [f32; 2] = [20.0, 105.0];
const RING_PIXELS: f32 = 62.0;
const HUB_PIXELS: f32 = 7.0;
const GUIDE_PIXELS: f32 = 600.0;
const RING_SEGMENTS: u32 = 48;
const SNAP_METRES: f32 = 0.1;
const SNAP_RADIANS: f32 = PI / 12.0;
/// The sine of the smallest usable viewing angle. With an arrow that points almost at the camera, or a ring seen
/// almost edge on, one pixel of drag would cause a large jump.
const LEAST_OBLIQUITY: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    /// Moves across the view.
    Hub,
    Arrow(usize),
    Ring(usize),
}

impl Handle {
    const ALL: [Self; 7] = {
        use self::Handle::{Arrow, Hub, Ring};
        [Ring(0), Ring(1), Ring(2), Arrow(0), Arrow(1), Arrow(2), Hub]
    };

    /// The handle at a pixel. Where a ring crosses an arrow, the arrow wins.
    pub fn at(lens: Lens, center: Vec3, pixel: Vec2) -> Option<Self> {
        let misses = Self::ALL.into_iter().filter_map(|handle| {
            let lines = handle.lines(lens, center).into_iter();
            let on_screen = lines.filter_map(|(a, b)| Some((lens.project(a)?, lens.project(b)?)));
            let miss = on_screen
                .map(|line| distance_to_segment(pixel, line))
                .reduce(f32::min)?;
            let handicap = if matches!(handle, Self::Ring(_)) {
                REACH_PIXELS
            } else {
                0.0
            };
            (miss <= REACH_PIXELS).then_some((handle, miss + handicap))
        });
        misses
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(handle, _)| handle)
    }

    /// Draws them all, or during a drag only the one that is held.
    pub fn draw_all(lens: Lens, center: Vec3, lit: Option<Self>, is_held: bool, pen: &mut Pen) {
        for handle in Self::ALL
            .into_iter()
            .filter(|&it| !is_held || Some(it) == lit)
        {
            pen.color(match handle {
                _ if Some(handle) == lit => palette::HIGHLIGHT,
                Self::Hub => palette::SELECTED,
                Self::Arrow(axis) | Self::Ring(axis) => palette::AXES[axis],
            });
            for (from, to) in handle.lines(lens, center) {
                pen.line(from, to);
            }
        }
    }

    /// The handle's line segments, used both to draw it and to pick it.
    fn lines(self, lens: Lens, center: Vec3) -> Vec<(Vec3, Vec3)> {
        let Some(sight) = line_of_sight(lens, center) else {
            return Vec::new();
        };
        let pixel = lens.metres_per_pixel(center);
        let circle = |normal: Vec3, radius: f32| {
            let radii =
                <[Vec3; 2]>::from(normal.any_orthonormal_pair()).map(|it| it * radius * pixel);
            let angles = (0..RING_SEGMENTS).map(|index| TAU * index as f32 / RING_SEGMENTS as f32);
            edges(&Vec::from_iter(
                angles.map(|angle| center + spoke(radii, angle)),
            ))
            .collect::<Vec<_>>()
        };
        match self {
            Self::Hub => circle(sight, HUB_PIXELS),
            Self::Arrow(axis) if Vec3::AXES[axis].cross(sight).length() < LEAST_OBLIQUITY => {
                Vec::new()
            }
            Self::Arrow(axis) => {
                let along = Vec3::AXES[axis] * pixel;
                let [tail, tip] = ARROW_PIXELS.map(|length| center + along * length);
                let (neck, side) = (
                    tip - along * 15.0,
                    along.cross(sight).normalize_or_zero() * pixel,
                );
                // Lines close enough to merge into a solid head.
                let head = (-3..=3).map(|line| (neck + side * 1.8 * line as f32, tip));
                head.chain([(tail, tip)]).collect()
            }
            Self::Ring(axis) => {
                // The far half would only clutter, unless the ring faces the camera.
                let is_near = |point: Vec3| (point - center).dot(sight) < 0.3 * RING_PIXELS * pixel;
                let mut ring = circle(Vec3::AXES[axis], RING_PIXELS);
                ring.retain(|&(from, _)| is_near(from));
                ring
            }
        }
    }
}

/// A handle that is being dragged.
#[derive(Clone, Copy)]
pub struct Grip {
    pub handle: Handle,
    /// The body's pose and the pointer's position at the press.
    pub start: WorldPose,
    pub pressed_at: Vec2,
}

impl Grip {
    /// Shows how far the drag has gone: the line that the body moves on, or the angle that it has turned.
    pub fn draw_guide(&self, lens: Lens, origin: DVec3, now: Pose, pen: &mut Pen) -> Option<()> {
        let center = self.start.relative_to(origin).position;
        let pixel = lens.metres_per_pixel(center);
        match self.handle {
            Handle::Hub => pen.color(palette::SELECTED).line(center, now.position),
            Handle::Arrow(axis) => {
                let reach = Vec3::AXES[axis] * GUIDE_PIXELS * pixel;
                pen.color(palette::AXES[axis]);
                pen.line(center - reach, center + reach);
                pen.cube(center, HUB_PIXELS * pixel);
            }
            Handle::Ring(index) => {
                let axis = Vec3::AXES[index];
                let from = arm(lens, self.pressed_at, center, axis)?;
                let from = from.try_normalize()? * RING_PIXELS * pixel;
                let to = (now.rotation * self.start.rotation.inverse()) * from;
                let angle = ops::atan2(from.cross(to).dot(axis), from.dot(to));
                let count = (angle.abs() / TAU * RING_SEGMENTS as f32).ceil().max(1.0);
                pen.color(palette::AXES[index]);
                for share in (0..=count as u32).map(|line| line as f32 / count) {
                    let rim = spoke([from, axis.cross(from)], angle * share);
                    pen.line(center, center + rim);
                }
            }
        }
        Some(())
    }

    /// The pose that puts what was grabbed under the pointer; `None` beyond the horizon.
    pub fn pose(&self, lens: Lens, origin: DVec3, pixel: Vec2, snaps: bool) -> Option<WorldPose> {
        let Pose { position, rotation } = self.start.relative_to(origin);
        let sight = line_of_sight(lens, position)?;
        let travel = |normal| {
            Some(
                arm(lens, pixel, position, normal)? - arm(lens, self.pressed_at, position, normal)?,
            )
        };
        let snap = |value: f32, step: f32| {
            if snaps {
                (value / step).round() * step
            } else {
                value
            }
        };
        let change = match self.handle {
            Handle::Hub => {
                let shift = travel(*lens.transform.forward())?;
                Pose::new(shift.map(|metres| snap(metres, SNAP_METRES)), rotation)
            }
            Handle::Arrow(axis) => {
                // Of the planes through the arrow, the one that faces the camera best.
                let along = Vec3::AXES[axis];
                let metres = travel(sight.reject_from_normalized(along))?.dot(along);
                Pose::new(along * snap(metres, SNAP_METRES), rotation)
            }
            Handle::Ring(axis) => {
                let angle = snap(
                    self.angle(lens, pixel, position, Vec3::AXES[axis], sight)?,
                    SNAP_RADIANS,
                );
                let turn = Rot::from_scaled_axis(Vec3::AXES[axis] * angle);
                Pose::new(Vec3::ZERO, (turn * rotation).normalize())
            }
        };
        Some(WorldPose::at(self.start.position, change))
    }

    fn angle(&self, lens: Lens, pixel: Vec2, center: Vec3, axis: Vec3, sight: Vec3) -> Option<f32> {
        let is_edge_on = axis.dot(sight).abs() < LEAST_OBLIQUITY;
        let plane = if is_edge_on { sight } else { axis };
        let (from, to) = (
            arm(lens, self.pressed_at, center, plane)?,
            arm(lens, pixel, center, plane)?,
        );
        Some(if is_edge_on {
            // The pointer rolls the ring by its near side, like a thumb on a wheel.
            (to - from).dot(sight.cross(axis)) / (RING_PIXELS * lens.metres_per_pixel(center))
        } else {
            ops::atan2(from.cross(to).dot(axis), from.dot(to))
        })
    }
}

/// The vector from `center` to where a pixel's ray meets the plane through `center`.
pub fn arm(lens: Lens, pixel: Vec2, center: Vec3, normal: Vec3) -> Option<Vec3> {
    let plane = InfinitePlane3d {
        normal: Dir3::new(normal).ok()?,
    };
    Some(lens.ray(pixel)?.plane_intersection_point(center, plane)? - center)
}

fn line_of_sight(lens: Lens, point: Vec3) -> Option<Vec3> {
    Some(*lens.ray(lens.project(point)?)?.direction)
}

fn distance_to_segment(point: Vec2, (from, to): (Vec2, Vec2)) -> f32 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f32::EPSILON);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

/// The gizmo group of the handle that moves and turns a body.
#[derive(Default, Reflect, GizmoConfigGroup)]
#[type_path = "bevy_impetus::debug"]
pub struct HandleGizmos;
