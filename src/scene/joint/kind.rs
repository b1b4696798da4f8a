//! Checks the fields that are specific to each kind of joint.

use bevy::prelude::Entity;

use super::freedom::{angular, distance, length, linear, slide, turn, twist};
use super::spring;
use crate::components::*;
use crate::gameplay::ragdoll::Articulation;
use crate::math::{DVec3, Vec3, WorldPose};
use crate::scene::fault::{
    Checked, Fault, direction, exact_point, inside, not_negative, number, optional, strength,
    within,
};
use crate::scene::format;
use crate::validation::{GEAR_RATIO, PINION_RADIUS, PULLEY_RATIO};

/// A body that is filled in when the scene is spawned.
const UNSET: Entity = Entity::PLACEHOLDER;

macro_rules! kinds {
    ($($field:ident: $Type:ident,)*) => {
        /// A joint component whose bodies and other shared fields are not filled in yet.
        #[derive(Clone, Copy, Debug)]
        #[allow(clippy::large_enum_variant, reason = "a scene holds each joint once")]
        pub enum Kind {
            $($Type($Type),)*
            /// A ragdoll's joint, which supplies its own frames.
            Ragdoll(Articulation),
        }
    };
}

with_plain_joints!(kinds! {});

/// A component with these fields.
macro_rules! joint {
    ($Type:ident { $($field:ident: $value:expr),* $(,)? }) => {
        $Type { $($field: $value,)* ..$Type::new(UNSET, UNSET) }
    };
}

#[derive(Clone, Copy, Debug)]
struct Socket {
    swing: Option<f32>,
    cone_friction: f32,
    twist: Option<(f32, f32)>,
    friction: Option<f32>,
    spring: Option<JointSpring>,
    /// The twist and the two swings. Their values override the fields above.
    turns: [JointFreedom; 3],
}

impl Socket {
    fn fit(self, mut joint: SphericalJoint) -> SphericalJoint {
        joint.swing_limit = self.swing;
        joint.cone_friction = self.cone_friction;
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

fn cone(field: &'static str, degrees: f32) -> Checked<f32> {
    within(field, degrees, 0.0..=180.0).map(f32::to_radians)
}

/// `bodies` are their poses in the file. A pulley's points are made relative to the first.
pub fn kind(joint: &format::Joint, bodies: [WorldPose; 2]) -> Checked<Kind> {
    use format::Joint::*;
    Ok(match *joint {
        Distance {
            anchor_a,
            anchor_b,
            limits,
            motor,
            spring,
            ..
        } => {
            let apart = anchor_a.distance(anchor_b) as f32;
            let distance = distance(apart, length(apart, limits, motor, spring)?)?;
            Kind::DistanceJoint(joint!(DistanceJoint { distance: distance }))
        }
        Spherical {
            axis,
            swing_degrees,
            cone_friction,
            twist_degrees,
            friction_torque,
            twist: own_twist,
            swing_y,
            swing_z,
            spring,
            ..
        } => {
            if cone_friction.is_some() && swing_degrees.is_none() {
                let cause = "`cone_friction` needs the cone of `swing_degrees`; \
                    `friction_torque` resists every turn";
                return Err(Fault::of("cone_friction", cause));
            }
            let socket = Socket {
                swing: optional("swing_degrees", swing_degrees, cone)?,
                cone_friction: not_negative("cone_friction", cone_friction.unwrap_or(0.0))?,
                twist: optional("twist_degrees", twist_degrees, twist)?,
                friction: optional("friction_torque", friction_torque, strength)?,
                spring: inside("spring", spring, spring::plain)?,
                turns: [
                    turn("twist", own_twist)?,
                    turn("swing_y", swing_y)?,
                    turn("swing_z", swing_z)?,
                ],
            };
            let axis = optional("axis", axis, direction)?.unwrap_or(Vec3::Y);
            Kind::SphericalJoint(socket.fit(joint!(SphericalJoint { twist_axis: axis })))
        }
        Revolute {
            axis,
            limits_degrees,
            motor,
            spring,
            ..
        } => Kind::RevoluteJoint(joint!(RevoluteJoint {
            hinge_axis: direction("axis", axis)?,
            angle: angular(limits_degrees, motor, spring)?
        })),
        Prismatic {
            axis,
            limits,
            motor,
            spring,
            ..
        } => Kind::PrismaticJoint(joint!(PrismaticJoint {
            slider_axis: direction("axis", axis)?,
            travel: linear(0.0, limits, motor, spring)?
        })),
        Fixed { spring, .. } => Kind::FixedJoint(joint!(FixedJoint {
            spring: inside("spring", spring, spring::plain)?
        })),
        SixAxis {
            slide_x,
            slide_y,
            slide_z,
            turn_x,
            turn_y,
            turn_z,
            swing_degrees,
            ..
        } => {
            let slide =
                |field, given| Ok(inside(field, given, slide)?.unwrap_or(JointFreedom::LOCKED));
            let turn = |field, given: Option<_>| {
                given.map_or(Ok(JointFreedom::LOCKED), |_| turn(field, given))
            };
            Kind::SixAxisJoint(joint!(SixAxisJoint {
                linear: [
                    slide("slide_x", slide_x)?,
                    slide("slide_y", slide_y)?,
                    slide("slide_z", slide_z)?
                ],
                angular: [
                    turn("turn_x", turn_x)?,
                    turn("turn_y", turn_y)?,
                    turn("turn_z", turn_z)?
                ],
                swing_limit: optional("swing_degrees", swing_degrees, cone)?
            }))
        }
        Gear {
            axis_a,
            axis_b,
            ratio,
            ..
        } => {
            number(GEAR_RATIO)("ratio", ratio.abs())?;
            let gear = GearJoint::new(UNSET, UNSET, ratio);
            Kind::GearJoint(
                gear.with_axes(direction("axis_a", axis_a)?, direction("axis_b", axis_b)?),
            )
        }
        RackAndPinion {
            axis_a,
            axis_b,
            radius,
            ..
        } => {
            number(PINION_RADIUS)("radius", radius.abs())?;
            let rack = RackAndPinionJoint::new(UNSET, UNSET, radius);
            Kind::RackAndPinionJoint(
                rack.with_axes(direction("axis_a", axis_a)?, direction("axis_b", axis_b)?),
            )
        }
        Pulley {
            anchor_a,
            anchor_b,
            over_a,
            over_b,
            ratio,
            limits,
            motor,
            spring,
            ..
        } => {
            let relative = |point: DVec3| bodies[0].offset_to(point);
            let mut pulley = PulleyJoint::new(
                UNSET,
                UNSET,
                relative(exact_point("over_a", over_a)?),
                relative(exact_point("over_b", over_b)?),
            );
            pulley.ratio = number(PULLEY_RATIO)("ratio", ratio.unwrap_or(1.0))?;
            let rest = pulley.length_between(
                relative(anchor_a.unwrap_or(bodies[0].position)),
                relative(anchor_b.unwrap_or(bodies[1].position)),
            );
            pulley.length = length(rest, limits, motor, spring)?;
            Kind::PulleyJoint(pulley)
        }
    })
}
