//! Helpers for Bevy's hierarchy that know nothing of physics: poses under scaled parents, and cloning trees.

mod cloning;
mod depth;
mod global_pose;
mod placement;

pub use cloning::{Clones, clone_descendant_list, clone_entity_references, finish_clones};
pub use depth::MAX_HIERARCHY_DEPTH;
pub use global_pose::GlobalPose;
pub use placement::Placement;
