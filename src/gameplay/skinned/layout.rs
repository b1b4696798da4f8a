//! What is fixed when a ragdoll is fitted: its parts, and the bones that they stand for.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::range::Range;
use super::settings::{BoneSettings, SkinnedRagdoll};
use crate::validation::Checked;
use crate::{PhysicsProblem, Pose, Rot};

/// A joint of a skin, or a node between one and the character. Lists of them have parents first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
}

/// One body. Its origin and axes are those of its bone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub bone: usize,
    /// The part that it hangs from. Only the first has none.
    pub parent: Option<usize>,
    pub mass: f32,
    pub center_of_mass: Vec3,
    pub inertia: Mat3,
    /// The joint's axes on the parent, and on this part.
    pub bases: [Rot; 2],
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub bones: Vec<Bone>,
    /// The part that each bone belongs to.
    pub owners: Vec<Option<usize>>,
    /// Parents first.
    pub parts: Vec<Part>,
    /// The figure's greatest extent, in metres.
    pub size: f32,
    /// What it was fitted with, and the skeleton's scale at the time.
    pub settings: SkinnedRagdoll,
    pub stretch: Mat3,
}

impl Layout {
    /// Whether every index is in range. One that was read from bytes could hold anything.
    pub fn is_whole(&self) -> bool {
        let is_before = |parent: Option<usize>, index| parent.is_none_or(|it| it < index);
        let is_part = |(index, part): (usize, &Part)| {
            is_before(part.parent, index)
                && part.parent.is_none() == (index == 0)
                && part.bone < self.bones.len()
        };
        !self.parts.is_empty()
            && self.owners.len() == self.bones.len()
            && self.parts.iter().enumerate().all(is_part)
            && (self.bones.iter().enumerate()).all(|(index, it)| is_before(it.parent, index))
            && (self.owners.iter()).all(|&it| is_before(it, self.parts.len()))
    }

    /// The setting of a part's bone, or else of the nearest bone above it that has one.
    pub fn inherited<T>(
        &self,
        part: usize,
        settings: &SkinnedRagdoll,
        pick: impl Fn(&BoneSettings) -> Option<T>,
    ) -> Option<T> {
        std::iter::successors(Some(self.parts[part].bone), |&it| self.bones[it].parent)
            .find_map(|bone| pick(settings.bones.get(&self.bones[bone].name)?))
    }

    /// The parts' poses in the world, from the character's and each part's relative to its parent.
    pub fn compose(&self, character: Pose, locals: &[Pose]) -> Vec<Pose> {
        let mut poses = Vec::with_capacity(locals.len());
        for (part, &local) in self.parts.iter().zip(locals) {
            poses.push(part.parent.map_or(character, |it| poses[it]) * local);
        }
        poses
    }
}

impl Part {
    /// The rotation of the joint's second frame in its first, when the part has this rotation relative to its parent.
    pub fn joint_turn(&self, local: Rot) -> Rot {
        self.bases[0].inverse() * local * self.bases[1]
    }

    /// The velocity of the centre of mass, and the angular velocity, that take it from one pose to another.
    pub fn velocities(&self, from: Pose, to: Pose, seconds: f32) -> [Vec3; 2] {
        if from == to {
            return [Vec3::ZERO; 2];
        }
        let arms = [from, to].map(|it| it.rotation * self.center_of_mass);
        let turn = (to.rotation * from.rotation.inverse()).to_scaled_axis();
        [(to.position - from.position) + (arms[1] - arms[0]), turn].map(|it| it / seconds)
    }
}

/// Fails at the first name in the settings that no bone has.
pub fn check_names(bones: &[Bone], settings: &SkinnedRagdoll) -> Checked<()> {
    let is_unknown = |name: &&String| bones.iter().all(|bone| bone.name != **name);
    let Some(name) = settings.bones.keys().find(is_unknown) else {
        return Ok(());
    };
    // Exporters add prefixes, such as "mixamorig:".
    let wanted = name.to_lowercase();
    let is_like = |bone: &&Bone| bone.name.to_lowercase().ends_with(&wanted);
    let hint = bones.iter().find(is_like);
    let hint = hint.map(|bone| format!("; did you mean {:?}?", bone.name));
    Err(PhysicsProblem::Ragdoll(format!(
        "its skeleton has no bone named {name:?}{}",
        hint.unwrap_or_default()
    )))
}
