//! Checks a file's joints, and fixes their frames to their bodies.

use bevy::prelude::{Entity, EntityWorldMut};

use super::body::Bodies;
use super::fault::{
    Checked, Fault, direction, inside, not_negative, optional, ordered, point, positive, signed,
    strength, within,
};
use super::format::{self, AngularMotor, AngularSpring, LinearMotor, LinearSpring, Spring, Turn};
use super::shape::pose;
use crate::gameplay::ragdoll::Articulation;
use crate::math::{Pose, Vec3};
use crate::{
    DistanceJoint, FixedJoint, JointAnchor, JointBasis, JointFrame, JointFreedom, JointMotor,
    JointSpring, PrismaticJoint, RevoluteJoint, SphericalJoint,
};

pub const DEFAULT_DAMPING_RATIO: f32 = 0.5;

/// A checked joint.
#[derive(Clone, Debug)]
pub struct Joint {
    /// Indices of the scene's bodies.
    bodies: [usize; 2],
    /// Unless the file gives them, both have the scene's axes: then its pose is zero, and its axes
    /// can be used as written.
    frames: [JointFrame; 2],
    collide: bool,
    break_force: Option<f32>,
    break_torque: Option<f32>,
    kind: Kind,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Distance(JointFreedom),
    Spherical(Vec3, Socket),
    Revolute(Vec3, JointFreedom),
    Prismatic(Vec3, JointFreedom),
    Fixed(Option<JointSpring>),
    /// It has frames of its own.
    Ragdoll(Articulation),
}

#[derive(Clone, Copy, Debug)]
struct Socket {
    swing: Option<f32>,
    twist: Option<(f32, f32)>,
    friction: Option<f32>,
    spring: Option<JointSpring>,
    /// The twist and the two swings. What they give counts before the fields above.
    turns: [JointFreedom; 3],
}

impl Joint {
    pub fn check(joint: &format::Joint, bodies: &Bodies) -> Checked<Self> {
        use format::Joint::*;
        let (Distance {
            a,
            b,
            collide,
            break_force,
            break_torque,
            ..
        }
        | Spherical {
            a,
            b,
            collide,
            break_force,
            break_torque,
            ..
        }
        | Revolute {
            a,
            b,
            collide,
            break_force,
            break_torque,
            ..
        }
        | Prismatic {
            a,
            b,
            collide,
            break_force,
            break_torque,
            ..
        }
        | Fixed {
            a,
            b,
            collide,
            break_force,
            break_torque,
            ..
        }) = joint;
        let indices = [bodies.find("a", a)?, bodies.find("b", b)?];
        if a == b {
            return Err(Fault::of("b", format!("{b:?} cannot be joined to itself")));
        }
        Ok(Self {
            bodies: indices,
            frames: frames(joint, indices.map(|index| bodies.list[index].pose))?,
            collide: collide.unwrap_or(false),
            break_force: optional("break_force", *break_force, strength)?,
            break_torque: optional("break_torque", *break_torque, strength)?,
            kind: kind(joint)?,
        })
    }

    pub fn of_ragdoll(bodies: [usize; 2], joint: Articulation) -> Self {
        Self {
            bodies,
            frames: Default::default(),
            collide: false,
            break_force: None,
            break_torque: None,
            kind: Kind::Ragdoll(joint),
        }
    }

    /// Puts the joint's component on an entity, given the entities of the scene's bodies.
    pub fn insert(&self, entity: &mut EntityWorldMut, bodies: &[Entity]) {
        let [body1, body2] = self.bodies.map(|index| bodies[index]);
        let ([frame1, frame2], collide) = (self.frames, self.collide);
        let (break_force, break_torque) = (self.break_force, self.break_torque);
        macro_rules! joint {
            ($type:ident { $($field:ident),* }) => {
                $type {
                    frame1, frame2, collide, break_force, break_torque, $($field,)*
                    ..$type::new(body1, body2)
                }
            };
        }
        match self.kind {
            Kind::Distance(distance) => _ = entity.insert(joint!(DistanceJoint { distance })),
            Kind::Spherical(twist_axis, socket) => {
                entity.insert(socket.fit(joint!(SphericalJoint { twist_axis })));
            }
            Kind::Revolute(hinge_axis, angle) => {
                entity.insert(joint!(RevoluteJoint { hinge_axis, angle }));
            }
            Kind::Prismatic(slider_axis, travel) => {
                entity.insert(joint!(PrismaticJoint {
                    slider_axis,
                    travel
                }));
            }
            Kind::Fixed(spring) => _ = entity.insert(joint!(FixedJoint { spring })),
            Kind::Ragdoll(joint) => joint.insert(entity, [body1, body2]),
        }
    }
}

impl Socket {
    fn fit(self, mut joint: SphericalJoint) -> SphericalJoint {
        joint.swing_limit = self.swing;
        joint.twist.limits = self.twist;
        let joint = self
            .friction
            .map_or(joint, |torque| joint.with_friction(torque));
        let mut joint = self
            .spring
            .map_or(joint, |spring| joint.with_spring(spring));
        let [swing_y, swing_z] = &mut joint.swing;
        for (turn, own) in [&mut joint.twist, swing_y, swing_z]
            .into_iter()
            .zip(self.turns)
        {
            turn.limits = own.limits.or(turn.limits);
            turn.motor = own.motor.or(turn.motor);
            turn.spring = own.spring.or(turn.spring);
        }
        joint
    }
}

fn frames(joint: &format::Joint, [a, b]: [Pose; 2]) -> Checked<[JointFrame; 2]> {
    use format::Joint::*;
    let (anchor, frame_a, frame_b) = match *joint {
        Distance {
            anchor_a, anchor_b, ..
        } => {
            return Ok([
                frame(a, point("anchor_a", anchor_a)?),
                frame(b, point("anchor_b", anchor_b)?),
            ]);
        }
        Spherical {
            anchor,
            frame_a,
            frame_b,
            ..
        }
        | Revolute {
            anchor,
            frame_a,
            frame_b,
            ..
        }
        | Prismatic {
            anchor,
            frame_a,
            frame_b,
            ..
        }
        | Fixed {
            anchor,
            frame_a,
            frame_b,
            ..
        } => (anchor, frame_a, frame_b),
    };
    let anchor = optional("anchor", anchor, point)?;
    match (
        anchor,
        inside("frame_a", frame_a, own_frame)?,
        inside("frame_b", frame_b, own_frame)?,
    ) {
        (Some(anchor), None, None) => Ok([frame(a, anchor), frame(b, anchor)]),
        (Some(_), ..) => Err(Fault::of(
            "anchor",
            "give `anchor` or the two frames, not both",
        )),
        (None, Some(a), Some(b)) => Ok([a, b]),
        (None, None, None) => Err(Fault::missing("anchor")),
        (None, None, _) => Err(Fault::missing("frame_a")),
        (None, _, None) => Err(Fault::missing("frame_b")),
    }
}

fn own_frame(given: format::Frame) -> Checked<JointFrame> {
    let pose = pose(given.position, given.rotation)?;
    Ok(JointFrame {
        anchor: JointAnchor::Local(pose.position),
        basis: JointBasis::Local(pose.rotation.into()),
    })
}

fn frame(body: Pose, anchor: Vec3) -> JointFrame {
    JointFrame {
        anchor: JointAnchor::Local(body.to_local_point(anchor)),
        basis: JointBasis::Local(body.rotation.inverse().into()),
    }
}

fn kind(joint: &format::Joint) -> Checked<Kind> {
    use format::Joint::*;
    Ok(match *joint {
        Distance {
            anchor_a,
            anchor_b,
            limits,
            motor,
            spring,
            ..
        } => Kind::Distance(distance(
            anchor_a.distance(anchor_b),
            limits,
            motor,
            spring,
        )?),
        Spherical {
            axis,
            swing_degrees,
            twist_degrees,
            friction_torque,
            twist: own_twist,
            swing_y,
            swing_z,
            spring,
            ..
        } => {
            let cone = |field, degrees| within(field, degrees, 0.0..=180.0).map(f32::to_radians);
            let socket = Socket {
                swing: optional("swing_degrees", swing_degrees, cone)?,
                twist: optional("twist_degrees", twist_degrees, twist)?,
                friction: optional("friction_torque", friction_torque, strength)?,
                spring: inside("spring", spring, plain_spring)?,
                turns: [
                    turn("twist", own_twist)?,
                    turn("swing_y", swing_y)?,
                    turn("swing_z", swing_z)?,
                ],
            };
            Kind::Spherical(
                optional("axis", axis, direction)?.unwrap_or(Vec3::Y),
                socket,
            )
        }
        Revolute {
            axis,
            limits_degrees,
            motor,
            spring,
            ..
        } => Kind::Revolute(
            direction("axis", axis)?,
            angular(limits_degrees, motor, spring)?,
        ),
        Prismatic {
            axis,
            limits,
            motor,
            spring,
            ..
        } => Kind::Prismatic(
            direction("axis", axis)?,
            linear(0.0, limits, motor, spring)?,
        ),
        Fixed { spring, .. } => Kind::Fixed(inside("spring", spring, plain_spring)?),
    })
}

fn distance(
    length: f32,
    limits: Option<(f32, f32)>,
    motor: Option<LinearMotor>,
    spring: Option<LinearSpring>,
) -> Checked<JointFreedom> {
    optional("limits", limits.map(|(least, _)| least), not_negative)?;
    inside("spring", spring, |spring| {
        optional("target", spring.target, not_negative)
    })?;
    let freedom = linear(length, limits, motor, spring)?;
    if freedom != JointFreedom::FREE {
        return Ok(freedom);
    }
    if length == 0.0 {
        let cause = "the anchors are at one point; part them, or use a `Spherical` joint";
        return Err(Fault::of("anchor_b", cause));
    }
    Ok(JointFreedom {
        limits: Some((length, length)),
        ..freedom
    })
}

/// `rest` is the coordinate in the file's pose.
fn linear(
    rest: f32,
    limits: Option<(f32, f32)>,
    motor: Option<LinearMotor>,
    spring: Option<LinearSpring>,
) -> Checked<JointFreedom> {
    Ok(JointFreedom {
        limits: optional("limits", limits, ordered)?,
        motor: inside("motor", motor, |LinearMotor { speed, max_force }| {
            let speed = signed("speed", speed.unwrap_or(0.0))?;
            Ok(JointMotor::new(speed, strength("max_force", max_force)?))
        })?,
        spring: inside(
            "spring",
            spring,
            |LinearSpring {
                 frequency,
                 damping_ratio,
                 target,
             }| {
                let target = signed("target", target.unwrap_or(rest))?;
                Ok(plain_spring(Spring {
                    frequency,
                    damping_ratio,
                })?
                .with_target(target))
            },
        )?,
    })
}

fn angular(
    limits: Option<(f32, f32)>,
    motor: Option<AngularMotor>,
    spring: Option<AngularSpring>,
) -> Checked<JointFreedom> {
    Ok(JointFreedom {
        limits: optional("limits_degrees", limits, angles)?,
        motor: inside(
            "motor",
            motor,
            |AngularMotor {
                 degrees_per_second,
                 max_torque,
             }| {
                let speed = signed("degrees_per_second", degrees_per_second.unwrap_or(0.0))?;
                Ok(JointMotor::new(
                    speed.to_radians(),
                    strength("max_torque", max_torque)?,
                ))
            },
        )?,
        spring: inside(
            "spring",
            spring,
            |AngularSpring {
                 frequency,
                 damping_ratio,
                 target_degrees,
             }| {
                let target = signed("target_degrees", target_degrees.unwrap_or(0.0))?;
                Ok(plain_spring(Spring {
                    frequency,
                    damping_ratio,
                })?
                .with_target(target.to_radians()))
            },
        )?,
    })
}

fn turn(field: &'static str, turn: Option<Turn>) -> Checked<JointFreedom> {
    let freedom = |it: Turn| angular(it.limits_degrees, it.motor, it.spring);
    Ok(inside(field, turn, freedom)?.unwrap_or_default())
}

fn plain_spring(spring: Spring) -> Checked<JointSpring> {
    let damping_ratio = spring.damping_ratio.unwrap_or(DEFAULT_DAMPING_RATIO);
    Ok(JointSpring::new(
        positive("frequency", spring.frequency)?,
        not_negative("damping_ratio", damping_ratio)?,
    ))
}

fn angles(field: &'static str, degrees: (f32, f32)) -> Checked<(f32, f32)> {
    ordered(field, degrees).map(|(low, high)| (low.to_radians(), high.to_radians()))
}

fn twist(field: &'static str, (low, high): (f32, f32)) -> Checked<(f32, f32)> {
    angles(
        field,
        (
            within(field, low, -180.0..=180.0)?,
            within(field, high, -180.0..=180.0)?,
        ),
    )
}
