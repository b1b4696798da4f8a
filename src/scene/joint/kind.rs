//! Checks the fields that are specific to each kind of joint.

use bevy::prelude::Entity;

use super::freedom::{angular, distance, linear, turn, twist};
use super::spring;
use crate::components::*;
use crate::gameplay::ragdoll::Articulation;
use crate::math::Vec3;
use crate::scene::fault::{
    Checked, Fault, direction, inside, not_negative, optional, strength, within,
};
use crate::scene::format;
use crate::{
    DistanceJoint, FixedJoint, JointFreedom, JointSpring, PrismaticJoint, RevoluteJoint,
    SphericalJoint,
};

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

with_joints!(kinds! {});

/// A component with these fields.
macro_rules! joint {
    ($Type:ident { $($field:ident: $value:expr),* $(,)? }) => {
        $Type { $($field: $value,)* ..$Type::new(Entity::PLACEHOLDER, Entity::PLACEHOLDER) }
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

pub fn kind(joint: &format::Joint) -> Checked<Kind> {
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
            let distance = distance(anchor_a.distance(anchor_b), limits, motor, spring)?;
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
            let cone = |field, degrees| within(field, degrees, 0.0..=180.0).map(f32::to_radians);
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
    })
}
