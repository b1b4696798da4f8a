//! A ragdoll that is fitted to a skinned character, and follows its animation.
//!
//! Once the character has loaded, [`fit`] works out bodies and joints from its [`skin`], and [`assembly`] spawns them.
//! From then on the pose goes round this loop:
//!
//! | When | Module | Does |
//! | --- | --- | --- |
//! | after Bevy has animated the bones | [`display`], [`playback`] | takes their pose as the goal |
//! | before each step | [`base`] | keeps the place that poses are measured from near the bodies |
//! | | [`blend`] | finds each part's target, and eases changes of mode |
//! | | [`drive`], [`muscles`], [`overlaps`] | sets velocities, motors, limits and which parts collide |
//! | before the transforms propagate | [`display`] | poses the bones like the bodies |
//! | before the bones are next animated | [`skeleton`] | takes that back, so that it never becomes a goal |
//!
//! The bodies are not the character's descendants, since moving a parent would teleport them.

mod assembly;
mod base;
mod blend;
mod display;
mod drive;
mod fit;
mod layout;
mod muscles;
mod overlaps;
mod playback;
mod range;
mod settings;
mod skeleton;
mod skin;
mod spawned;

use bevy::app::AnimationSystems;
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

use crate::{
    HistoryApp, PhysicsControl, PrepareSystems, SnapshotApp, WorldResource, any_world_is_stepping,
};
use spawned::RagdollOf;

pub use assembly::{BoneMotion, Posture, assemble};
pub use settings::{
    BLEND_TIME, BoneLimits, BoneMode, BoneRole, BoneSettings, MASS, STRENGTH, SkinnedRagdoll,
};
pub use skeleton::{Skeleton, placement_of, take_back};
pub use skin::{Skin, SkinMesh, Skins};
pub use spawned::{RagdollBone, SkinnedPart, SpawnedSkinnedRagdoll};

pub struct SkinnedRagdollPlugin {
    pub schedule: InternedScheduleLabel,
}

impl Plugin for SkinnedRagdollPlugin {
    fn build(&self, app: &mut App) {
        let step = (assembly::clear_away, assembly::assemble_all, drive::drive)
            .chain()
            .in_set(PrepareSystems::Pose)
            .run_if(is_in_use)
            .run_if(any_world_is_stepping);
        let frame = (
            skeleton::take_back_all::<false>.before(AnimationSystems),
            (
                assembly::clear_away.run_if(any_world_is_paused),
                display::sample_and_show,
            )
                .chain()
                .after(AnimationSystems),
        )
            .chain()
            .before(TransformSystems::Propagate)
            .run_if(is_in_use);
        let before_steps = skeleton::take_back_all::<true>.run_if(any_with_component::<Skeleton>);
        app.add_to_history::<SpawnedSkinnedRagdoll>();
        app.register_type::<SkinnedRagdoll>()
            .register_type::<RagdollBone>()
            .add_to_snapshots::<SkinnedRagdoll>("impetus::SkinnedRagdoll")
            .add_to_snapshots::<SpawnedSkinnedRagdoll>("impetus::SpawnedSkinnedRagdoll")
            .add_to_snapshots::<RagdollBone>("impetus::RagdollBone")
            .add_to_snapshots::<RagdollOf>("impetus::RagdollOf")
            .exclude_from_scenery::<RagdollBone>()
            .exclude_from_scenery::<RagdollOf>()
            .add_systems(First, before_steps)
            .add_systems(self.schedule, step)
            .add_systems(PostUpdate, frame);
    }
}

fn is_in_use(
    users: Query<(), Or<(With<SkinnedRagdoll>, With<RagdollOf>, With<Skeleton>)>>,
) -> bool {
    !users.is_empty()
}

fn any_world_is_paused(controls: WorldResource<PhysicsControl>) -> bool {
    controls.iter().any(|(_, control)| control.is_paused())
}
