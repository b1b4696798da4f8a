//! Checks a file's ragdolls, and adds their parts to its bodies and joints.

use super::body::{Bodies, Body, BodyColor, color};
use super::fault::{Checked, exact_point, number, optional, vector};
use super::format;
use super::joint::Joint;
use super::properties::Properties;
use super::shape::exact_pose;
use crate::gameplay::ragdoll::{HEIGHT, MASS};
use crate::math::WorldPose;
use crate::{Mass, Ragdoll, RagdollPart, validation};

const SHIRT: BodyColor = BodyColor([0xe8, 0x60, 0x4c]);
const SKIN: BodyColor = BodyColor([0xef, 0xc3, 0x9c]);
const TROUSERS: BodyColor = BodyColor([0x34, 0x49, 0x6e]);
const SHOES: BodyColor = BodyColor([0xf3, 0xeb, 0xdb]);

/// Adds a ragdoll's parts to `bodies`, and returns its joints.
pub fn add(entry: &format::Ragdoll, bodies: &mut Bodies) -> Checked<Vec<Joint>> {
    let usual = Ragdoll::default();
    let ragdoll = Ragdoll::new(
        optional("height", entry.height, number(HEIGHT))?.unwrap_or(usual.height),
        optional("mass", entry.mass, number(MASS))?.unwrap_or(usual.mass),
    );
    let place = exact_pose(entry.position, entry.rotation)?;
    let velocity = vector(validation::LINEAR_VELOCITY);
    let velocity = optional("linear_velocity", entry.linear_velocity, velocity)?;
    let shirt = optional("color", entry.color.as_deref(), color)?.unwrap_or(SHIRT);

    let first = bodies.list.len();
    let index = |part: RagdollPart| first + part as usize;
    let mut joints = Vec::new();
    for bone in ragdoll.bones() {
        let position = exact_point("position", place * bone.origin)?;
        let parent = bone.joint.filter(|_| entry.nested == Some(true));
        let body = Body {
            collider: Some(bone.collider),
            pose: WorldPose { position, ..place },
            parent: parent.map(|joint| index(joint.parent)),
            linear_velocity: velocity.unwrap_or_default(),
            properties: Properties {
                mass: Some(Mass(bone.mass)),
                ..Properties::default()
            },
            color: Some(clothing(bone.part, shirt)),
            ..Body::default()
        };
        let name = entry.name.as_ref();
        bodies.push(
            name.map(|name| format!("{name} {}", bone.part.name())),
            body,
        )?;
        joints.extend(
            bone.joint
                .map(|joint| Joint::of_ragdoll([joint.parent, bone.part].map(index), joint)),
        );
    }
    Ok(joints)
}

fn clothing(part: RagdollPart, shirt: BodyColor) -> BodyColor {
    use RagdollPart::*;
    match part {
        Belly | Chest | LeftArm | RightArm => shirt,
        Head | LeftForearm | RightForearm => SKIN,
        Pelvis | LeftThigh | LeftShin | RightThigh | RightShin => TROUSERS,
        LeftFoot | RightFoot => SHOES,
    }
}
