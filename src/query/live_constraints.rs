//! The contacts and joints on a body, as rows of a Jacobian, for a controller that must foresee how they will answer it.

use bevy::prelude::*;

use super::body_state::BodyState;
use super::live_bodies::LiveBodies;
use crate::components::RigidBody;
use crate::math::Pose;
use crate::simulation::manifolds::{ManifoldKey, Source};
use crate::simulation::{BodyId, JointAxis, JointId, Wheel};

/// A contact, a wheel or a joint, as the last step left it. It comes from [`LiveBodies::constraints_of`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LiveConstraint {
    /// The two bodies.
    pub bodies: [BodyState; 2],
    /// Whether it is a joint, and not a contact.
    pub is_joint: bool,
    /// Whether it moves each body. It does not move one that is not dynamic, or that [dominates](crate::Dominance).
    pub yields: [bool; 2],
    /// For a joint whose force acts between two anchors, each anchor from its body's centre of mass.
    pub arms: Option<[Vec3; 2]>,
    /// One for each motion that it resists.
    pub rows: Vec<LiveRow>,
}

/// One motion that a [`LiveConstraint`] resists. Its speed is the sum over both bodies of
/// `linear · v + angular · ω`, with `v` at the centre of mass.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LiveRow {
    /// For each body.
    pub linear: [Vec3; 2],
    /// For each body.
    pub angular: [Vec3; 2],
    /// The speed that it tries to reach.
    pub target: f32,
    /// Its impulse in the last step. That of friction is not known, and is zero.
    pub impulse: f32,
    /// The impulse that it may use.
    pub bounds: RowBounds,
}

/// The range of a [`LiveRow`]'s impulse.
#[derive(Clone, Copy, Debug)]
pub enum RowBounds {
    /// The least and the greatest. They may be infinite.
    Between(f32, f32),
    /// Either way, up to a multiple of another row's impulse.
    Friction {
        /// The index of that row in the constraint.
        normal: usize,
        /// The coefficient of friction.
        coefficient: f32,
    },
    /// It is soft: its impulse is this many kilograms times the speed by which it falls short of its target.
    Soft(f32),
}

const LOCKED: RowBounds = RowBounds::Between(f32::NEG_INFINITY, f32::INFINITY);

impl LiveRow {
    /// The speed of the second body's point away from the first's, along a direction.
    fn along(direction: Vec3, arms: [Vec3; 2]) -> Self {
        Self {
            linear: [-direction, direction],
            angular: [direction.cross(arms[0]), arms[1].cross(direction)],
            ..Self::about(Vec3::ZERO)
        }
    }

    fn about(axis: Vec3) -> Self {
        Self {
            linear: [Vec3::ZERO; 2],
            angular: [-axis, axis],
            target: 0.0,
            impulse: 0.0,
            bounds: LOCKED,
        }
    }

    fn speed(&self, bodies: &[BodyState; 2]) -> f32 {
        let of = |side: usize| {
            self.linear[side].dot(bodies[side].linear_velocity)
                + self.angular[side].dot(bodies[side].angular_velocity)
        };
        of(0) + of(1)
    }

    /// A limit that bore a load goes on resisting in that direction.
    fn at_limit(self, impulse: f32) -> Option<Self> {
        let bounds = match impulse > 0.0 {
            true => RowBounds::Between(0.0, f32::INFINITY),
            false => RowBounds::Between(f32::NEG_INFINITY, 0.0),
        };
        (impulse != 0.0).then_some(Self {
            impulse,
            bounds,
            ..self
        })
    }

    /// Friction stops the joint if it can, another motor keeps its speed, and a spring keeps its force.
    fn of_axis(self, axis: &JointAxis, impulse: f32, bodies: &[BodyState; 2]) -> Option<Self> {
        let (target, bounds) = match (axis.limits, axis.motor, axis.spring) {
            (Some((min, max)), ..) if min == max => (0.0, LOCKED),
            (_, Some(motor), None) if motor.velocity == 0.0 && motor.target.is_none() => {
                let most = motor.max_force * bodies[0].time_step;
                // Any more than that, and its rounding, came from a limit.
                let bound = |load: f32| {
                    if load > 1.05 * most {
                        f32::INFINITY
                    } else {
                        most
                    }
                };
                (0.0, RowBounds::Between(-bound(-impulse), bound(impulse)))
            }
            (_, Some(motor), _) => {
                let most = impulse.abs().max(motor.max_force * bodies[0].time_step);
                (self.speed(bodies), RowBounds::Between(-most, most))
            }
            (.., Some(_)) => (0.0, RowBounds::Between(impulse, impulse)),
            _ => return self.at_limit(impulse),
        };
        Some(Self {
            target,
            impulse,
            bounds,
            ..self
        })
    }
}

impl LiveBodies<'_> {
    /// Whether the body has a contact, a wheel or a joint.
    pub fn is_constrained(self, body: &BodyState) -> bool {
        let is_held = |id| {
            self.physics.live.state.wheels_meeting(id).next().is_some()
                || !self.contacts(id).is_empty()
        };
        self.has_joints(body) || self.id_of(body).is_some_and(is_held)
    }

    /// A body's contacts and joints, in an order that is the same in every run. They approximate those that the coming
    /// step will solve: new contacts are missing, and all of them are rigid.
    pub fn constraints_of(self, body: &BodyState) -> Vec<LiveConstraint> {
        let Some(id) = self.id_of(body) else {
            return Vec::new();
        };
        let mut joints = Vec::from_iter(self.physics.live.joints_of(id));
        joints.sort_unstable();
        let joints = joints.into_iter().filter_map(|it| self.joint_rows(it));
        let contacts = self.contacts(id).into_iter();
        let wheels = self.physics.live.state.wheels_meeting(id);
        joints
            .chain(wheels.filter_map(|it| self.wheel_rows(it)))
            .chain(contacts.filter_map(|it| self.contact_rows(it)))
            .collect()
    }

    /// The other body of each of a body's joints, wheels and contacts.
    pub fn neighbours_of(self, body: &BodyState) -> Vec<BodyState> {
        let (Some(id), live) = (self.id_of(body), &self.physics.live) else {
            return Vec::new();
        };
        let mut ids = Vec::from_iter(live.joints_of(id).flat_map(|it| live.joint(it).bodies));
        let wheels = live.state.wheels_meeting(id);
        ids.extend(
            wheels
                .filter_map(|it| Some([it.ground?.1, it.body]))
                .flatten(),
        );
        let contacts = self.contacts(id).into_iter();
        ids.extend(
            contacts
                .filter_map(|it| live.manifold(it))
                .flat_map(|it| it.bodies),
        );
        ids.sort_unstable();
        let others = ids.into_iter().filter(|&it| it != id);
        others
            .filter_map(|it| self.get(self.physics.registry.bodies.get(it)?.entity))
            .collect()
    }

    /// Whether a contact between two bodies moves each.
    fn yielding(self, ids: [BodyId; 2]) -> [bool; 2] {
        let [a, b] = ids.map(|id| self.physics.live.state.body(id));
        [(a, b), (b, a)].map(|(own, other)| own.is_dynamic() && !own.dominates(other))
    }

    fn contacts(self, body: BodyId) -> Vec<ManifoldKey> {
        let all = self.physics.live.manifolds_of(body);
        let mut lasting = Vec::from_iter(all.filter(|it| matches!(it.source, Source::Parts(..))));
        lasting.sort_unstable();
        lasting
    }

    fn both(self, ids: [BodyId; 2]) -> Option<[BodyState; 2]> {
        let [a, b] = ids.map(|id| self.get(self.physics.registry.bodies.get(id)?.entity));
        Some([a?, b?])
    }

    fn contact_rows(self, key: ManifoldKey) -> Option<LiveConstraint> {
        let view = self.physics.live.manifold(key)?;
        let bodies = self.both(view.bodies)?;
        let [a, b] = view
            .colliders
            .map(|id| self.physics.live.state.collider(id));
        let coefficient = a?.material.mixed_with(&b?.material, 0.0).friction;
        let (normal, step) = (-view.normal, bodies[0].time_step);
        let mut rows = Vec::new();
        for point in &view.points {
            let arms = bodies.map(|it| it.arm_to(point.position));
            let mut row = LiveRow::along(normal, arms);
            // The depth is from before the last step.
            let gap = row.speed(&bodies) * step - point.depth;
            if point.impulse <= 0.0 {
                row.target = -gap.max(0.0) / step;
            }
            (row.impulse, row.bounds) = (point.impulse, RowBounds::Between(0.0, f32::INFINITY));
            let bounds = RowBounds::Friction {
                normal: rows.len(),
                coefficient,
            };
            rows.push(row);
            let tangents = <[Vec3; 2]>::from(normal.normalize_or(Vec3::Y).any_orthonormal_pair());
            rows.extend(tangents.map(|tangent| LiveRow {
                bounds,
                ..LiveRow::along(tangent, arms)
            }));
        }
        Some(LiveConstraint {
            bodies,
            is_joint: false,
            yields: self.yielding(view.bodies),
            arms: None,
            rows,
        })
    }

    /// A wheel keeps its force, and its suspension adds to that as it is compressed.
    fn wheel_rows(self, wheel: &Wheel) -> Option<LiveConstraint> {
        let ids = [wheel.ground?.1, wheel.body];
        let bodies = self.both(ids)?;
        let (constraint, pose) = (&wheel.constraint, bodies[1].exact_pose());
        let point = pose * (constraint.contact + constraint.up * constraint.motion.compression);
        let (direction, force) = constraint.force(pose.rotation).normalize_and_length();
        let impulse = force * bodies[1].time_step;
        let arms = bodies.map(|it| it.arm_to(point));
        let mut rows = vec![LiveRow {
            impulse,
            bounds: RowBounds::Between(impulse, impulse),
            ..LiveRow::along(direction, arms)
        }];
        let (suspension, step) = (constraint.suspension, bodies[1].time_step);
        let rate = suspension.damping + suspension.stiffness * step;
        if constraint.motion.load > 0.0 && rate > 0.0 {
            let row = LiveRow::along(constraint.normal, arms);
            rows.push(LiveRow {
                target: row.speed(&bodies) * suspension.damping / rate,
                bounds: RowBounds::Soft(rate * step),
                ..row
            });
        }
        Some(LiveConstraint {
            bodies,
            is_joint: false,
            // A wheel holds its body up, whatever that dominates.
            yields: [self.yielding(ids)[0], bodies[1].kind == RigidBody::Dynamic],
            arms: None,
            rows,
        })
    }

    fn joint_rows(self, id: JointId) -> Option<LiveConstraint> {
        let state = &self.physics.live.state;
        let (joint, reading) = (state.joint(id), state.joint_reading(id));
        let bodies = self.both(joint.bodies)?;
        let [force, torque] = [reading.force, reading.torque].map(|it| it * bodies[0].time_step);
        let frames = [0, 1].map(|side| {
            let body = state.body(joint.bodies[side]);
            Pose::new(Vec3::ZERO, body.frame.rotation) * (body.origin * joint.frames[side])
        });
        let arms = frames.map(|it| it.position);
        let offset = bodies[0].arm_to(bodies[1].exact_center_of_mass) + (arms[1] - arms[0]);
        let (axes, coupled) = (joint.kind.six_axis(), state.coupled_rows(id, |it| it.frame));
        let mut rows = Vec::from_iter(coupled.as_slice().iter().filter_map(|row| {
            let [linear, angular] = row.jacobian();
            let size = linear[1].length_squared() + angular[1].length_squared();
            let impulse = (linear[1].dot(force) + angular[1].dot(torque)) / size;
            let row = LiveRow {
                linear,
                angular: [0, 1].map(|side| angular[side] + arms[side].cross(linear[side])),
                ..LiveRow::about(Vec3::ZERO)
            };
            row.at_limit(impulse).filter(|_| size > 0.0)
        }));
        if axes.is_radial {
            let line = offset.normalize_or(Vec3::X);
            let row = LiveRow::along(line, arms);
            rows.extend(row.of_axis(&axes.axes[0], force.dot(line), &bodies));
        } else if coupled.as_slice().is_empty() {
            rows.extend((0..6).filter_map(|index| {
                let axis = frames[0].rotation * Vec3::AXES[index % 3];
                let (row, impulse) = match index {
                    0..3 => (
                        LiveRow::along(axis, [arms[0] + offset, arms[1]]),
                        force.dot(axis),
                    ),
                    _ => (LiveRow::about(axis), torque.dot(axis)),
                };
                // A free axis has only rounding for its impulse, unless a swing cone acts on it.
                let is_swing = index > 3 && axes.acts_on(6);
                match axes.is_locked(index) {
                    true => Some(LiveRow { impulse, ..row }),
                    false if axes.acts_on(index) || is_swing => {
                        row.of_axis(&axes.axes[index], impulse, &bodies)
                    }
                    false => None,
                }
            }));
        }
        Some(LiveConstraint {
            bodies,
            is_joint: true,
            yields: bodies.map(|it| it.kind == RigidBody::Dynamic),
            arms: coupled.as_slice().is_empty().then_some(arms),
            rows,
        })
    }
}
