//! Helpers for Bevy's hierarchy that know nothing of physics: poses under scaled parents, and cloning trees.

mod cloning;
mod depth;
mod placement;
mod precise_translation;
mod world_placement;

pub use cloning::{Clones, clone_descendant_list, clone_entity_references, finish_clones};
pub use depth::MAX_HIERARCHY_DEPTH;
pub use placement::Placement;
pub use precise_translation::{PreciseTranslation, refine};
pub use world_placement::{WorldPlacement, rotate};
