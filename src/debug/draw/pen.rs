//! Lines, arcs and the outlines of shapes.

use std::f32::consts::{PI, TAU};

use bevy::gizmos::gizmos::GizmoBuffer;
use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::geometry::Convex;
use crate::math::{Aabb, Pose};

const SEGMENTS_PER_TURN: f32 = 24.0;
const MOST_STRIPS: f32 = 8.0;
/// How many metres of a half-space's plane are drawn each way.
const GRID_REACH: i32 = 20;

/// Writes lines of one colour at a time into the buffer of any gizmo group.
pub struct Pen<'a> {
    positions: &'a mut Vec<Vec3>,
    colors: &'a mut Vec<LinearRgba>,
    color: LinearRgba,
    /// Where the world that the lines belong to is drawn.
    stage: Affine3A,
}

impl<'a> Pen<'a> {
    pub fn new<Group: GizmoConfigGroup>(
        buffer: &'a mut GizmoBuffer<Group, ()>,
        stage: Affine3A,
    ) -> Self {
        Self {
            positions: &mut buffer.list_positions,
            colors: &mut buffer.list_colors,
            color: LinearRgba::WHITE,
            stage,
        }
    }

    pub fn color(&mut self, color: impl Into<LinearRgba>) -> &mut Self {
        self.color = color.into();
        self
    }

    pub fn line(&mut self, from: Vec3, to: Vec3) {
        self.positions
            .extend([from, to].map(|it| self.stage.transform_point3(it)));
        self.colors.extend([self.color; 2]);
    }

    pub fn path(&mut self, points: impl IntoIterator<Item = Vec3>) {
        points.into_iter().reduce(|from, to| {
            self.line(from, to);
            to
        });
    }

    pub fn polygon(&mut self, corners: &[Vec3]) {
        self.path(corners.iter().chain(corners.first()).copied());
    }

    pub fn arrow(&mut self, from: Vec3, vector: Vec3) {
        let Some(direction) = vector.try_normalize() else {
            return;
        };
        let (tip, head) = (from + vector, (0.25 * vector.length()).min(0.25));
        let (u, v) = direction.any_orthonormal_pair();
        self.line(from, tip);
        for side in [u, -u, v, -v] {
            self.line(tip, tip + (0.35 * side - direction) * head);
        }
    }

    /// The angles run from the radius `u` toward the radius `v`.
    pub fn arc(&mut self, center: Vec3, [u, v]: [Vec3; 2], from: f32, to: f32) {
        let span = (to - from).clamp(-TAU, TAU);
        let count = (span.abs() / TAU * SEGMENTS_PER_TURN).ceil().max(1.0);
        let angles = (0..=count as u32).map(|index| from + span * index as f32 / count);
        self.path(angles.map(|angle| center + spoke([u, v], angle)));
    }

    pub fn circle(&mut self, center: Vec3, radii: [Vec3; 2]) {
        self.arc(center, radii, 0.0, TAU);
    }

    pub fn cube(&mut self, center: Vec3, side: f32) {
        self.aabb(Aabb::from_center(center, Vec3::splat(0.5 * side)));
    }

    /// Fills a cube's faces with lines `gap` apart, since gizmos have no surfaces.
    pub fn fill_cube(&mut self, center: Vec3, side: f32, gap: f32) {
        let [x, y, z] = Vec3::AXES.map(|axis| axis * 0.5 * side);
        let strips = (side / gap).round().min(MOST_STRIPS) as u32;
        for share in (1..strips).map(|line| 2.0 * line as f32 / strips as f32 - 1.0) {
            for (out, along, across) in [(x, y, z), (z, y, x), (y, x, z)] {
                for middle in [out, -out].map(|out| center + out + across * share) {
                    self.line(middle - along, middle + along);
                }
            }
        }
    }

    pub fn aabb(&mut self, aabb: Aabb) {
        let half = 0.5 * aabb.size();
        self.cuboid(aabb.center(), Vec3::AXES.map(|axis| axis * half));
    }

    fn cuboid(&mut self, center: Vec3, [x, y, z]: [Vec3; 3]) {
        for (along, u, v) in [(x, y, z), (y, z, x), (z, x, y)] {
            for across in [u + v, u - v, v - u, -u - v] {
                self.line(center + across - along, center + across + along);
            }
        }
    }

    pub fn shape(&mut self, shape: &Convex, pose: Pose) {
        let (center, axes) = (pose.position, axes_of(pose));
        match *shape {
            Convex::Sphere { radius } => {
                let [x, y, z] = axes.map(|axis| axis * radius);
                for radii in [[x, y], [y, z], [z, x]] {
                    self.circle(center, radii);
                }
            }
            Convex::Cuboid { half_size } => {
                self.cuboid(center, [0, 1, 2].map(|axis| axes[axis] * half_size[axis]));
            }
            Convex::Capsule {
                radius,
                half_length,
            } => {
                let ([x, y, z], up) = (axes.map(|axis| axis * radius), axes[1] * half_length);
                self.tube(center, up, [x, z]);
                for across in [x, z] {
                    self.arc(center + up, [across, y], 0.0, PI);
                    self.arc(center - up, [across, -y], 0.0, PI);
                }
            }
            Convex::Cylinder {
                radius,
                half_height,
            } => self.tube(
                center,
                axes[1] * half_height,
                [axes[0] * radius, axes[2] * radius],
            ),
            Convex::Cone {
                radius,
                half_height,
            } => self.cone(pose, radius, half_height),
            Convex::RoundCuboid { half_size, border } => self.round_cuboid(pose, half_size, border),
            Convex::RoundCylinder {
                radius,
                half_height,
                border,
            } => self.round_cylinder(pose, radius, half_height, border),
            Convex::Hull(ref hull) => {
                for (_, corners) in hull.polygons() {
                    // Two faces share each edge, and run along it in opposite directions.
                    let once = edges(&corners).filter(|(from, to)| from.to_array() < to.to_array());
                    once.for_each(|(from, to)| self.line(pose * from, pose * to));
                }
            }
            Convex::Triangle(corners) => self.polygon(&corners.map(|corner| pose * corner)),
            Convex::HalfSpace => {
                for step in -GRID_REACH..=GRID_REACH {
                    for (along, across) in [(axes[0], axes[2]), (axes[2], axes[0])] {
                        let (middle, half) =
                            (center + across * step as f32, along * GRID_REACH as f32);
                        self.line(middle - half, middle + half);
                    }
                }
            }
        }
    }

    fn cone(&mut self, pose: Pose, radius: f32, half_height: f32) {
        let [x, y, z] = axes_of(pose);
        let (base, apex) = (
            pose.position - y * half_height,
            pose.position + y * half_height,
        );
        self.circle(base, [x * radius, z * radius]);
        for side in [x, -x, z, -z] {
            self.line(base + side * radius, apex);
        }
    }

    fn round_cuboid(&mut self, pose: Pose, half_size: Vec3, border: f32) {
        let axes = axes_of(pose);
        for [i, j, k] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            for out in [axes[i], -axes[i]].map(|out| pose.position + out * half_size[i]) {
                self.round_rectangle(out, [j, k].map(|it| (axes[it], half_size[it])), border);
            }
        }
    }

    fn round_cylinder(&mut self, pose: Pose, radius: f32, half_height: f32, border: f32) {
        let [x, y, z] = axes_of(pose);
        for (out, up) in [
            (radius, half_height + border),
            (radius + border, half_height),
        ] {
            self.circle(pose.position + y * up, [x * out, z * out]);
            self.circle(pose.position - y * up, [x * out, z * out]);
        }
        for across in [x, z] {
            self.round_rectangle(pose.position, [(across, radius), (y, half_height)], border);
        }
    }

    /// Each side is a direction and half a length, without the border.
    fn round_rectangle(&mut self, center: Vec3, [(u, a), (v, b)]: [(Vec3, f32); 2], border: f32) {
        for (u, a, v, b) in [(u, a, v, b), (v, b, -u, a), (-u, a, -v, b), (-v, b, u, a)] {
            let corner = center + u * a + v * b;
            self.arc(corner, [u * border, v * border], 0.0, 0.5 * PI);
            self.line(corner + v * border, corner + v * border - u * (2.0 * a));
        }
    }

    fn tube(&mut self, center: Vec3, up: Vec3, [u, v]: [Vec3; 2]) {
        self.circle(center + up, [u, v]);
        self.circle(center - up, [u, v]);
        for side in [u, -u, v, -v] {
            self.line(center + side - up, center + side + up);
        }
    }
}

pub fn axes_of(pose: Pose) -> [Vec3; 3] {
    Vec3::AXES.map(|axis| pose.rotation * axis)
}

/// The radius at an angle from `u` toward `v`.
pub fn spoke([u, v]: [Vec3; 2], angle: f32) -> Vec3 {
    let (sin, cos) = ops::sin_cos(angle);
    u * cos + v * sin
}

pub fn edges(corners: &[Vec3]) -> impl Iterator<Item = (Vec3, Vec3)> {
    let next = corners.iter().cycle().skip(1);
    corners.iter().copied().zip(next.copied())
}
