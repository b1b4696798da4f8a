//! A skinned ragdoll's entities, and all that it keeps from step to step.

use std::sync::Arc;

use bevy::ecs::entity::MapEntities;
use bevy::math::DVec3;
use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::layout::Layout;
use super::playback::{Pace, Track};
use super::range::Range;
use super::settings::BoneMode;
use crate::{Pose, Rewind, WorldPose};

/// Marks a body of a [`SkinnedRagdoll`](super::SkinnedRagdoll). Use it to tell whose bone a ray or a collision hit.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct RagdollBone {
    /// The entity that has the `SkinnedRagdoll`.
    #[entities]
    pub character: Entity,
    /// The bone's `Name`.
    pub name: String,
}

/// Marks the parent of a ragdoll's bodies and joints, and names the character.
#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "inspector", require(Visibility))]
pub struct RagdollOf(#[entities] pub Entity);

/// One body of a [`SpawnedSkinnedRagdoll`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SkinnedPart {
    /// The body, which has the collider and a [`RagdollBone`]. Its origin and axes are the bone's.
    pub body: Entity,
    /// The `SphericalJoint` that it hangs by. For the first part, the `SixAxisJoint` that holds it to the animation.
    pub joint: Entity,
    /// The index of the part that it hangs from.
    pub parent: Option<usize>,
    /// The mode that it is in, or is blending to.
    pub mode: BoneMode,
    /// How far it follows the animation, from 0 when it is limp to 1. It is in between during a blend.
    pub weight: f32,
    /// Where the animation wanted it at the end of the last step, relative to the world's origin.
    pub target: Pose,
    /// The same, relative to the ragdoll's base.
    pub(super) goal: Pose,
    /// The most torque that its joint's motors had about each axis in the last step, in newton metres.
    pub max_torque: f32,
    /// For the first part, the most force that held it along each of the world's axes, in newtons.
    pub max_force: Vec3,
    /// The target's linear and angular velocity.
    pub(super) velocities: [Vec3; 2],
    /// How it differed from the animation when its mode changed, and how much of the blend from there is left.
    pub(super) offset: Pose,
    pub(super) blend_left: f32,
    /// Where its joint is on its parent. The animation moves this through any bones in between.
    pub(super) anchor: Vec3,
    pub(super) range: Range,
}

/// The current state of a [`SkinnedRagdoll`](super::SkinnedRagdoll). It is inserted on the same entity, once the
/// bodies exist.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(map_entities, clone_behavior = Ignore)]
#[serde(remote = "Self")]
pub struct SpawnedSkinnedRagdoll {
    pub(super) layout: Arc<Layout>,
    pub(super) root: Entity,
    pub(super) parts: Vec<SkinnedPart>,
    /// The exact place of the root. Poses in the world are relative to it.
    pub(super) base: DVec3,
    /// The character's pose in the world, and each part's relative to its parent.
    pub(super) character: Track,
    pub(super) animation: Track,
    /// Of the character in the last frame, and of the first part's target in the last step.
    pub(super) frame_pace: Pace,
    pub(super) step_pace: Pace,
    /// The fastest that any joint was animated in the last step, in radians per second.
    pub(super) fastest_turn: f32,
    /// How much longer it stays animated whatever its settings, in seconds.
    pub(super) warm_up: f32,
    /// Whether it has yet to take a step in the modes of its settings.
    pub(super) is_new: bool,
    /// A scale of the model that it has not been fitted to, and for how long that has been still.
    pub(super) new_scale: (Mat3, f32),
    /// The pairs of parts that pass through each other, in order.
    pub(super) overlapping: Vec<[usize; 2]>,
}

impl SpawnedSkinnedRagdoll {
    /// Its parts with their bones' names, parents first. The first is the root, such as the hips.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = (&str, &SkinnedPart)> {
        let bones = self.layout.parts.iter().map(|it| it.bone);
        (bones.map(|it| self.layout.bones[it].name.as_str())).zip(&self.parts)
    }

    /// The part that the named bone belongs to. For a finger that is the hand's.
    pub fn part(&self, bone: &str) -> Option<&SkinnedPart> {
        let bone = self.layout.bones.iter().position(|it| it.name == bone)?;
        Some(&self.parts[self.layout.owners[bone]?])
    }

    /// The first part, which all the others hang from.
    pub fn root_part(&self) -> &SkinnedPart {
        &self.parts[0]
    }

    /// The parent of its bodies and joints. It is a static body with no shape.
    pub fn root(&self) -> Entity {
        self.root
    }

    fn is_whole(&self) -> bool {
        let (count, animation, character) = (self.parts.len(), &self.animation, &self.character);
        self.layout.is_whole()
            && [animation.goal.len(), animation.played.len()] == [count; 2]
            && [character.goal.len(), character.played.len()] == [1; 2]
            && self.layout.parts.len() == count
            && (self.parts.iter().zip(&self.layout.parts)).all(|(a, b)| a.parent == b.parent)
            && self.overlapping.iter().flatten().all(|&it| it < count)
    }
}

impl Serialize for SpawnedSkinnedRagdoll {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for SpawnedSkinnedRagdoll {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let whole = Some(Self::deserialize(deserializer)?).filter(Self::is_whole);
        whole.ok_or_else(|| de::Error::custom("a ragdoll's parts do not match its bones"))
    }
}

impl MapEntities for SpawnedSkinnedRagdoll {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.root.map_entities(mapper);
        for part in &mut self.parts {
            part.body.map_entities(mapper);
            part.joint.map_entities(mapper);
        }
    }
}

impl Rewind for SpawnedSkinnedRagdoll {
    /// A ragdoll that has been fitted again since has lost the bodies of its past.
    fn shown(&self, live: &Self) -> Self {
        if self.root == live.root { self } else { live }.clone()
    }

    fn resumed(&self, live: &Self, _: Entity, _: &mut World) -> Self {
        self.shown(live)
    }

    fn follow_origin(&mut self, origin: DVec3) {
        for part in &mut self.parts {
            part.target = WorldPose::at(self.base, part.goal).relative_to(origin);
        }
    }
}
