//! The interface shared by all kinds of joint.

use bevy::ecs::component::Mutable;
use bevy::prelude::*;

use super::couplings::*;
use super::kinds::*;
use super::parts::{JointCompliance, JointFrame};
use crate::components::lists::with_joints;

/// The fields that every joint component has.
pub trait Joint: Component<Mutability = Mutable> {
    fn bodies(&self) -> [Entity; 2];
    fn collides(&self) -> bool;
    /// The force and the torque that break it.
    fn strength(&self) -> [Option<f32>; 2];
    fn compliance(&self) -> JointCompliance;
    fn frames_mut(&mut self) -> [&mut JointFrame; 2];
}

macro_rules! joints {
    ($($field:ident: $Type:ident,)*) => {
        /// A query filter for the entities with a joint of any kind.
        pub type HasJoint = Or<($(With<$Type>,)*)>;

        /// The bodies of an entity's joint, if it has one.
        pub fn joined_bodies(entity: EntityRef) -> Option<[Entity; 2]> {
            None$(.or_else(|| entity.get::<$Type>().map(Joint::bodies)))*
        }

        /// The frames of an entity's joint, if it has one.
        pub fn joint_frames_mut<'a>(entity: &'a mut EntityWorldMut) -> Option<[&'a mut JointFrame; 2]> {
            $(if entity.contains::<$Type>() {
                return Some(entity.get_mut::<$Type>()?.into_inner().frames_mut());
            })*
            None
        }

        $(impl Joint for $Type {
            fn bodies(&self) -> [Entity; 2] {
                [self.body1, self.body2]
            }

            fn collides(&self) -> bool {
                self.collide
            }

            fn strength(&self) -> [Option<f32>; 2] {
                [self.break_force, self.break_torque]
            }

            fn compliance(&self) -> JointCompliance {
                self.compliance
            }

            fn frames_mut(&mut self) -> [&mut JointFrame; 2] {
                [&mut self.frame1, &mut self.frame2]
            }
        })*
    };
}

with_joints!(joints! {});
