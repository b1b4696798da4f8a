//! Joints and their limits. Limits are drawn in the first body's frame, and a needle in the second's.

use std::f32::consts::{FRAC_PI_4, TAU};

use bevy::prelude::*;

use super::palette;
use super::pen::{Pen, axes_of, spoke};
use super::subject::Subject;
use crate::math::{Pose, Rot};
use crate::simulation::{GeneralJoint, JointDef, JointId, JointKind};

const DIAL_PIXELS: f32 = 36.0;
/// In metres or radians. A limit beyond this is drawn as open-ended.
const FARTHEST_LIMIT: f32 = 100.0;

pub fn draw(subject: &Subject, pen: &mut Pen) {
    let simulation = subject.simulation;
    let joints: Vec<JointId> = match subject.selected {
        _ if subject.settings.joints => simulation.joints().collect(),
        Some(body) => simulation.joints_of(body).collect(),
        None => return,
    };
    let anchor = |&id: &JointId| (frames(subject, simulation.joint(id))[0].position, 0.0);
    for id in subject.nearest(joints.into_iter(), anchor) {
        joint(subject, id, pen);
    }
}

pub(super) fn frames(subject: &Subject, joint: &JointDef) -> [Pose; 2] {
    let state = &subject.simulation.state;
    [0, 1].map(|side| subject.pose(state.body(joint.bodies[side]).pose() * joint.frames[side]))
}

/// Draws the line from anchor to anchor, which for a pulley is its cable.
pub(super) fn link(subject: &Subject, joint: &JointDef, [first, second]: [Vec3; 2], pen: &mut Pen) {
    match joint.kind {
        JointKind::Pulley {
            pulleys: [a, b], ..
        } => pen.path([first, subject.point(a), subject.point(b), second]),
        _ => pen.line(first, second),
    }
}

fn joint(subject: &Subject, id: JointId, pen: &mut Pen) {
    let joint = subject.simulation.joint(id);
    let [first, second] = frames(subject, joint);
    let size = dial_size(subject, joint, first.position);
    link(
        subject,
        joint,
        [first.position, second.position],
        pen.color(palette::JOINT),
    );
    for (body, frame) in joint.bodies.into_iter().zip([first, second]) {
        pen.cube(frame.position, 0.15 * size);
        if !subject.simulation.state.body(body).is_static() {
            pen.line(subject.center_of(body), frame.position);
        }
    }
    let axis = first.rotation * Vec3::X;
    match joint.kind {
        JointKind::Distance(length) => {
            let along = (second.position - first.position).normalize_or(axis);
            track(first.position, along, length.limits, size, pen);
        }
        JointKind::Prismatic(slide) => {
            pen.arrow(second.position, axis * size);
            track(first.position, axis, slide.limits, size, pen);
        }
        JointKind::Revolute(hinge) => {
            pen.line(first.position - axis * size, first.position + axis * size);
            dial([first, second], hinge.limits, size, pen);
        }
        JointKind::Spherical {
            swing_limit, turns, ..
        } => {
            if turns[0].limits.is_some() {
                dial([first, second], turns[0].limits, 0.6 * size, pen);
            }
            if let Some(half_angle) = swing_limit {
                let needle = second.rotation * Vec3::X * 1.3 * size;
                pen.color(palette::JOINT)
                    .line(first.position, first.position + needle);
                cone(first, half_angle, size, pen.color(palette::LIMIT));
            }
        }
        JointKind::Fixed(_) => pen.cube(first.position, 0.4 * size),
        JointKind::General(general) => six_axes([first, second], &general, size, pen),
        JointKind::Gear { ratio } => {
            // The radii at which two wheels would mesh.
            let apart = (second.position - first.position)
                .reject_from_normalized(axis)
                .length();
            let radius = apart.max(size) / (1.0 + ratio.abs());
            wheel(first, radius * ratio.abs(), pen);
            wheel(second, radius, pen);
        }
        JointKind::RackAndPinion { radius } => {
            wheel(first, radius.abs(), pen);
            pen.arrow(second.position, second.rotation * Vec3::X * size);
        }
        JointKind::Pulley { pulleys, .. } => pulleys
            .into_iter()
            .for_each(|it| pen.cube(subject.point(it), 0.4 * size)),
        JointKind::Custom => {
            // The direction in which each row pushes the second body, and the axis about which it turns it.
            let rows = subject.simulation.state.coupled_rows(id, |body| body.frame);
            for [linear, angular] in rows.as_slice().iter().map(|row| row.jacobian()) {
                for way in [linear[1], angular[1]]
                    .into_iter()
                    .filter_map(Vec3::try_normalize)
                {
                    pen.color(palette::LIMIT).arrow(second.position, way * size);
                }
            }
        }
    }
}

/// Draws a track for each free slide, and a dial for each free turn.
fn six_axes(frames: [Pose; 2], joint: &GeneralJoint, size: f32, pen: &mut Pen) {
    let back = joint.basis().inverse();
    for (index, axis) in Vec3::AXES.into_iter().enumerate() {
        let turn = back * Rot::from_arc(Vec3::X, axis);
        let [first, second] = frames.map(|frame| frame * Pose::new(Vec3::ZERO, turn));
        if !joint.linear[index].is_locked() {
            let along = first.rotation * Vec3::X;
            pen.color(palette::JOINT)
                .arrow(second.position, along * size);
            track(first.position, along, joint.linear[index].limits, size, pen);
        }
        if !joint.angular[index].is_locked() {
            dial(
                [first, second],
                joint.angular[index].limits,
                size,
                pen.color(palette::JOINT),
            );
        }
    }
    if let Some(half_angle) = joint.swing_limit {
        cone(frames[0], half_angle, size, pen.color(palette::LIMIT));
    }
}

/// Draws a circle about X, with one spoke.
fn wheel(frame: Pose, radius: f32, pen: &mut Pen) {
    let [_, y, z] = axes_of(frame).map(|axis| axis * radius);
    pen.circle(frame.position, [y, z]);
    pen.line(frame.position, frame.position + y);
}

/// A dial is no larger than the moving bodies, or a distant ragdoll would be a tangle.
fn dial_size(subject: &Subject, joint: &JointDef, at: Vec3) -> f32 {
    let bodies = joint.bodies.map(|id| subject.simulation.state.body(id));
    let radii = bodies
        .iter()
        .filter(|it| !it.is_static())
        .map(|it| it.extent.bounding_radius);
    radii.fold(subject.pixels(DIAL_PIXELS, at), f32::min)
}

/// Draws the range along a line that the second anchor may be in, with a ring at each end.
fn track(origin: Vec3, along: Vec3, limits: Option<(f32, f32)>, size: f32, pen: &mut Pen) {
    let Some((lower, upper)) = limits else {
        return;
    };
    let (u, v) = along.any_orthonormal_pair();
    let ends = [lower, upper].map(|limit| origin + along * within_reach(limit));
    pen.color(palette::LIMIT).line(ends[0], ends[1]);
    for limit in real_ends(lower, upper) {
        pen.circle(
            origin + along * limit,
            [u, v].map(|radius| radius * 0.3 * size),
        );
    }
}

fn within_reach(limit: f32) -> f32 {
    limit.clamp(-FARTHEST_LIMIT, FARTHEST_LIMIT)
}

fn real_ends(lower: f32, upper: f32) -> impl Iterator<Item = f32> {
    [lower, upper]
        .into_iter()
        .filter(|limit| limit.abs() < FARTHEST_LIMIT)
}

/// Draws the allowed range of rotation about X, and a needle at the current angle.
fn dial([first, second]: [Pose; 2], limits: Option<(f32, f32)>, size: f32, pen: &mut Pen) {
    let (center, [_, y, z]) = (first.position, axes_of(first).map(|axis| axis * size));
    pen.line(center, center + second.rotation * Vec3::Y * 1.2 * size);
    let Some((lower, upper)) = limits else {
        return pen.arc(center, [y, z], 0.0, TAU);
    };
    pen.color(palette::LIMIT)
        .arc(center, [y, z], within_reach(lower), within_reach(upper));
    for limit in real_ends(lower, upper) {
        pen.line(center, center + spoke([y, z], limit));
    }
}

fn cone(frame: Pose, half_angle: f32, size: f32, pen: &mut Pen) {
    let (sin, cos) = ops::sin_cos(half_angle);
    let [x, y, z] = axes_of(frame).map(|axis| axis * size);
    let (mouth, radii) = (frame.position + x * cos, [y * sin, z * sin]);
    pen.circle(mouth, radii);
    for eighth in [1.0, 3.0, 5.0, 7.0] {
        pen.line(frame.position, mouth + spoke(radii, eighth * FRAC_PI_4));
    }
}
