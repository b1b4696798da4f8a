//! Checks a file's joints, and makes their components.

mod frames;
mod freedom;
mod kind;
mod motor;
mod scale;
mod spring;

use bevy::prelude::{Entity, EntityWorldMut};

use super::body::Bodies;
use super::fault::{Checked, Fault, inside, number, optional, strength};
use super::format;
use super::insert::insert_some;
use crate::JointFrame;
use crate::components::*;
use crate::gameplay::ragdoll::Articulation;
use crate::validation::{COMPLIANCE, JOINT_DAMPING};
use frames::frames;
use kind::{Kind, kind};

pub use scale::{place_joint, scale_joint, scaled_point};
pub use spring::DEFAULT_DAMPING_RATIO;

/// A checked joint.
#[derive(Clone, Debug)]
pub struct Joint {
    /// Indices of the scene's bodies.
    pub bodies: [usize; 2],
    /// Unless the file gives frames, both are aligned with the scene's axes. The pose in the file is then the joint's
    /// zero, and its axes can be used as written.
    frames: [JointFrame; 2],
    collide: bool,
    break_force: Option<f32>,
    break_torque: Option<f32>,
    compliance: JointCompliance,
    damping: Option<JointDamping>,
    kind: Kind,
}

impl Joint {
    pub fn check(joint: &format::Joint, bodies: &Bodies) -> Checked<Self> {
        let format::SharedFields {
            a,
            b,
            collide,
            break_force,
            break_torque,
            compliance,
            damping,
        } = joint.shared();
        let indices = [bodies.find("a", a)?, bodies.find("b", b)?];
        if a == b {
            return Err(Fault::of("b", format!("{b:?} cannot be joined to itself")));
        }
        let poses = indices.map(|index| bodies.list[index].pose);
        Ok(Self {
            bodies: indices,
            frames: frames(joint, poses)?,
            collide: collide.unwrap_or(false),
            break_force: optional("break_force", break_force, strength)?,
            break_torque: optional("break_torque", break_torque, strength)?,
            compliance: inside("compliance", compliance, check_compliance)?.unwrap_or_default(),
            damping: inside("damping", damping, check_damping)?,
            kind: kind(joint, poses)?,
        })
    }

    pub fn of_ragdoll(bodies: [usize; 2], joint: Articulation) -> Self {
        Self {
            bodies,
            frames: Default::default(),
            collide: false,
            break_force: None,
            break_torque: None,
            compliance: JointCompliance::RIGID,
            damping: None,
            kind: Kind::Ragdoll(joint),
        }
    }

    /// Puts the joint's component on an entity, given the entities of the scene's bodies.
    pub fn insert(&self, entity: &mut EntityWorldMut, bodies: &[Entity]) {
        let [body1, body2] = self.bodies.map(|index| bodies[index]);
        let ([frame1, frame2], collide) = (self.frames, self.collide);
        let (break_force, break_torque) = (self.break_force, self.break_torque);
        let compliance = self.compliance;
        macro_rules! insert {
            ($($field:ident: $Type:ident,)*) => {
                match self.kind {
                    $(Kind::$Type(own) => _ = entity.insert($Type {
                        body1, body2, frame1, frame2, collide, break_force, break_torque, compliance, ..own
                    }),)*
                    Kind::Ragdoll(joint) => joint.insert(entity, [body1, body2]),
                }
            };
        }
        with_plain_joints!(insert! {});
        insert_some(entity, self.damping);
    }
}

fn check_compliance(given: format::Compliance) -> Checked<JointCompliance> {
    let check = |field, value: Option<f32>| number(COMPLIANCE)(field, value.unwrap_or(0.0));
    Ok(JointCompliance {
        point: check("point", given.point)?,
        angle: check("angle", given.angle)?,
        limit: check("limit", given.limit)?,
        swing: check("swing", given.swing)?,
    })
}

fn check_damping(given: format::Damping) -> Checked<JointDamping> {
    let check = |field, value: Option<f32>| number(JOINT_DAMPING)(field, value.unwrap_or(0.0));
    Ok(JointDamping {
        linear: check("linear", given.linear)?,
        angular: check("angular", given.angular)?,
    })
}
