//! Joints, as the simulation held them and as components.

use glam::{Quat, Vec3};
use serde::Deserialize;

use super::basics::{Entity, Pose};
use crate::format::upgrade::Upgrade;
use crate::simulation as today;

structs! {
    JointDef => today::JointDef {
        bodies: [u32; 2],
        frames: [Pose; 2],
        kind: JointKind,
        collide: bool,
        break_force: Option<f32>,
        break_torque: Option<f32>,
    } + { compliance: today::Compliance::default(), damping: [0.0; 2], constraint: None }
    JointAxis => today::JointAxis {
        limits: Option<(f32, f32)>,
        motor: Option<MotorDef>,
        spring: Option<Spring>,
    }
    MotorDef => today::MotorDef { velocity: f32, max_force: f32 } + { target: None }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub enum JointKind {
    Distance(JointAxis),
    Spherical {
        swing_limit: Option<f32>,
        turns: [JointAxis; 3],
    },
    Revolute(JointAxis),
    Prismatic(JointAxis),
    Fixed(Option<Spring>),
}

impl Upgrade<today::JointKind> for JointKind {
    fn upgrade(self) -> today::JointKind {
        match self {
            Self::Distance(length) => today::JointKind::Distance(length.upgrade()),
            Self::Spherical { swing_limit, turns } => today::JointKind::Spherical {
                swing_limit,
                // Release 0.1 had friction on every cone, but no game had asked for it.
                cone_friction: 0.0,
                turns: turns.upgrade(),
            },
            Self::Revolute(hinge) => today::JointKind::Revolute(hinge.upgrade()),
            Self::Prismatic(slide) => today::JointKind::Prismatic(slide.upgrade()),
            Self::Fixed(spring) => today::JointKind::Fixed(spring.upgrade()),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spring {
    target: f32,
    frequency: f32,
    damping_ratio: f32,
}

impl Upgrade<today::SpringDef> for Spring {
    fn upgrade(self) -> today::SpringDef {
        today::SpringDef {
            target: self.target,
            rate: today::SpringRate::Frequency {
                frequency: self.frequency,
                damping_ratio: self.damping_ratio,
            },
        }
    }
}

impl Upgrade<crate::JointSpring> for Spring {
    fn upgrade(self) -> crate::JointSpring {
        crate::JointSpring::new(self.frequency, self.damping_ratio).with_target(self.target)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JointMotor {
    target_velocity: f32,
    max_force: f32,
}

impl Upgrade<crate::JointMotor> for JointMotor {
    fn upgrade(self) -> crate::JointMotor {
        crate::JointMotor::new(self.target_velocity, self.max_force)
    }
}

structs! {
    JointFrame => crate::JointFrame { anchor: JointAnchor, basis: JointBasis }
    JointFreedom => crate::JointFreedom {
        limits: Option<(f32, f32)>,
        motor: Option<JointMotor>,
        spring: Option<Spring>,
    }
}

enums! {
    JointAnchor => crate::JointAnchor { Local(point: Vec3), FromGlobal(point: Vec3) }
    JointBasis => crate::JointBasis { Local(turn: Quat), FromGlobal(turn: Quat) }
}

/// Adds the fields that every joint component has.
macro_rules! joints {
    ($($name:ident { $($own:tt)* } $(+ { $($gained:tt)* })?)*) => {
        structs! {$(
            $name => crate::$name {
                body1: Entity,
                body2: Entity,
                frame1: JointFrame,
                frame2: JointFrame,
                collide: bool,
                break_force: Option<f32>,
                break_torque: Option<f32>,
                $($own)*
            } + { compliance: crate::JointCompliance::RIGID, $($($gained)*)? }
        )*}
    };
}

joints! {
    DistanceJoint { distance: JointFreedom }
    RevoluteJoint { hinge_axis: Vec3, angle: JointFreedom }
    PrismaticJoint { slider_axis: Vec3, travel: JointFreedom }
    SphericalJoint {
        twist_axis: Vec3,
        swing_limit: Option<f32>,
        twist: JointFreedom,
        swing: [JointFreedom; 2],
    } + { cone_friction: 0.0 }
    FixedJoint { spring: Option<Spring> }
}
