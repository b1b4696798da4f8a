//! Helpers for Bevy's hierarchy that know nothing of physics: poses under scaled parents, and cloning trees.

mod cloning;
mod depth;
mod global_pose;
mod placement;

pub use cloning::{Clones, clone_list, clone_names, finish_clones};
pub use depth::DEEPEST;
pub use global_pose::Space;
pub use placement::Placement;
