//! What can be read of a joint: its position, error, load and stored energy.

use std::f32::consts::TAU;

use super::six_axis::{CONE, SLIDE, TWIST};
use super::state::{Body, State};
use super::{ConstraintRows, JointAxis, JointId, JointKind};
use crate::math::{Pose, Vec3, WorldPose};

/// A joint's position, error and load.
pub struct JointReading {
    /// The hinge's or twist's angle, turns included, or the slide's travel, or the distance, or the
    /// value of a coupled joint's first row.
    pub coordinate: f32,
    /// How far the joint is from holding, in metres and in radians.
    pub linear_error: f32,
    pub angular_error: f32,
    /// On the second body, in world axes.
    pub force: Vec3,
    pub torque: Vec3,
    /// The force or torque of its first motor, at the end of the step.
    pub motor_force: f32,
}

impl State {
    pub fn joint_reading(&self, id: JointId) -> JointReading {
        let (joint, forces) = (self.joint(id), &self.joint_forces[id]);
        let [a, b] = joint.bodies.map(|body| &self.bodies[body]);
        let b_in_a = a.frame.to_local(b.frame) * (b.origin * joint.frames[1]);
        let relative = (a.origin * joint.frames[0]).to_local(b_in_a);
        let rows = self.coupled_rows(id, |body| body.frame);
        let (coordinate, linear_error, angular_error) =
            coordinate_and_errors(&joint.kind, relative, forces.twist, &rows);
        let axes = joint.kind.six_axis().axes;
        let has_motor = |axis: &JointAxis| axis.motor.is_some();
        let motor = (axes.iter().position(has_motor))
            .or_else(|| rows.as_slice().iter().position(|row| has_motor(&row.axis)));
        JointReading {
            coordinate,
            linear_error,
            angular_error,
            force: forces.force,
            torque: forces.torque,
            motor_force: motor.map_or(0.0, |coordinate| forces.warm_start[coordinate].y),
        }
    }

    /// A joint's coupled rows, if it has any. `frame_of` gives the frame at which to take each body.
    pub fn coupled_rows(
        &self,
        id: JointId,
        frame_of: impl Fn(&Body) -> WorldPose,
    ) -> ConstraintRows {
        let joint = self.joint(id);
        if !joint.kind.is_coupled() {
            return ConstraintRows::default();
        }
        let frames = self.joint_frames(id, frame_of);
        let base = frames[0].position;
        joint.coupled_rows(
            base,
            frames.map(|it| it.relative_to(base)),
            self.joint_forces[id].twist,
        )
    }

    fn joint_frames(&self, id: JointId, frame_of: impl Fn(&Body) -> WorldPose) -> [WorldPose; 2] {
        let joint = self.joint(id);
        [0, 1].map(|side| {
            let body = &self.bodies[joint.bodies[side]];
            frame_of(body) * body.origin * joint.frames[side]
        })
    }

    /// The energy in a joint's springs and in its compliance, ½ k x². `frame_of` gives the frame at
    /// which to take each body.
    pub fn spring_energy(&self, id: JointId, frame_of: impl Fn(&Body) -> WorldPose) -> f32 {
        let (joint, rows) = (self.joint(id), self.coupled_rows(id, &frame_of));
        let axes = joint.axes_with(&rows);
        if axes.axes.iter().all(|axis| axis.spring.is_none()) && joint.compliance.is_rigid() {
            return 0.0;
        }
        let bodies = joint.bodies.map(|id| &self.bodies[id]);
        let frames = self.joint_frames(id, &frame_of);
        let twist = if axes.counts_turns() {
            self.joint_forces[id].twist
        } else {
            axes.expected_twist()
        };
        let relative = frames[0].to_local(frames[1]);
        let mut values = coordinates(relative, twist);
        let mut directions = Vec3::AXES.map(|axis| frames[0].rotation * axis);
        if axes.is_radial {
            values[SLIDE] = relative.position.length();
            directions[SLIDE] = frames[0].rotation * relative.position.normalize_or(Vec3::X);
        }
        for (value, row) in values.iter_mut().zip(rows.as_slice()) {
            *value = row.value;
        }
        // If the articulation's effective masses have not been measured, those of the two bodies
        // are used.
        let inverse_mass = |coordinate: usize, side: usize| {
            let (body, direction) = (bodies[side], directions[coordinate % 3]);
            let (linear, angular) = match rows.as_slice().get(coordinate) {
                Some(row) => (row.linear[side], row.angular[side]),
                None if coordinate < TWIST => (direction, Vec3::ZERO),
                None => (Vec3::ZERO, direction),
            };
            let frame = frame_of(body);
            let angular = angular + frame.offset_to(frames[side].position).cross(linear);
            linear.dot(body.inverse_masses() * linear)
                + angular.dot(body.inverse_inertia_at(frame.rotation) * angular)
        };
        let moved = self.spring_masses[id].as_deref();
        let springs = (0..CONE).filter_map(|coordinate| {
            let spring = axes.axes[coordinate].spring?;
            let (mass, mixing) = match moved {
                Some(moved) => (moved.masses[coordinate], moved.mixing[coordinate]),
                None => (
                    (inverse_mass(coordinate, 0) + inverse_mass(coordinate, 1)).recip(),
                    [0.0; 6],
                ),
            };
            let mixed: f32 = (0..coordinate)
                .map(|other| mixing[other] * values[other])
                .sum();
            let stretch = values[coordinate] + mixed - spring.target;
            mass.is_finite()
                .then(|| 0.5 * spring.rate.coefficients(mass).0 * stretch * stretch)
        });
        let compliant = (0..=CONE).filter(|&coordinate| axes.compliances[coordinate] > 0.0);
        let strains = compliant.map(|coordinate| {
            let excess = axes.axes[coordinate].excess(values[coordinate]);
            0.5 * excess * excess / axes.compliances[coordinate]
        });
        springs.chain(strains).sum()
    }
}

/// The three slides, the three turns and the cone's angle, given the second frame's pose in the first.
/// Of the twist angles that differ by whole turns, it takes the one nearest to `near`.
fn coordinates(Pose { position, rotation }: Pose, near: f32) -> [f32; 7] {
    let (Vec3 { x, y, z }, w) = (rotation.xyz, rotation.w);
    let twist = 2.0 * libm::atan2f(x, w);
    let twist = twist + TAU * ((near - twist) / TAU).round();
    let cone = 2.0 * libm::atan2f(libm::hypotf(y, z), libm::hypotf(x, w));
    let swing = Vec3::X.cross(rotation * Vec3::X).normalize_or(Vec3::Y) * cone;
    let Vec3 { x, y, z } = position;
    [x, y, z, twist, swing.y, swing.z, cone]
}

/// The coordinate, linear error and angular error, given the second frame's pose in the first.
fn coordinate_and_errors(
    kind: &JointKind,
    relative: Pose,
    last_twist: f32,
    rows: &ConstraintRows,
) -> (f32, f32, f32) {
    let (Pose { position, rotation }, values) = (relative, coordinates(relative, last_twist));
    let (twist, swing, distance) = (values[TWIST], values[CONE], position.length());
    let turn = 2.0 * libm::atan2f(rotation.xyz.length(), rotation.w.abs());
    let rows = rows.as_slice();
    let first_value = rows.first().map_or(0.0, |row| row.value);
    let row_error = (rows.iter().map(|row| row.axis.excess(row.value))).fold(0.0, f32::max);
    match *kind {
        JointKind::Distance(length) => (distance, length.excess(distance), 0.0),
        JointKind::Spherical {
            swing_limit, turns, ..
        } => {
            let beyond_cone = swing_limit.map_or(0.0, |limit| swing - limit);
            (twist, distance, turns[0].excess(twist).max(beyond_cone))
        }
        JointKind::Revolute(hinge) => (twist, distance, hinge.excess(twist).max(swing)),
        JointKind::Prismatic(slide) => (
            position.x,
            position.with_x(slide.excess(position.x)).length(),
            turn,
        ),
        JointKind::Fixed(_) => (0.0, distance, turn),
        JointKind::General(general) => {
            let joint = general.six_axis();
            let errors: [f32; 7] = std::array::from_fn(|it| match joint.is_locked(it) {
                true => values[it],
                false => joint.axes[it].excess(values[it]),
            });
            let [linear, angular] = [SLIDE, TWIST].map(|it| Vec3::from_slice(&errors[it..]));
            let turns = !general.angular.iter().all(JointAxis::is_locked);
            let coordinate = if turns { twist } else { position.x };
            (
                coordinate,
                linear.length(),
                angular.length().max(errors[CONE]),
            )
        }
        JointKind::Gear { .. } => (first_value, 0.0, row_error),
        JointKind::RackAndPinion { .. } | JointKind::Pulley { .. } | JointKind::Custom => {
            (first_value, row_error, 0.0)
        }
    }
}
