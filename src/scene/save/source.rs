//! What the parts of the writer read.

use bevy::prelude::*;

use super::names::Names;
use super::ropes::Ropes;
use crate::PhysicsWorld;
use crate::simulation::BodyId;

/// What the parts of the writer read.
pub struct Source<'a> {
    pub world: &'a World,
    pub physics: &'a PhysicsWorld,
    pub ropes: Ropes,
    #[cfg(feature = "gltf")]
    pub figures: super::figures::Figures,
    /// All the bodies except those of the ropes.
    pub bodies: Vec<BodyId>,
    pub names: Names,
}
