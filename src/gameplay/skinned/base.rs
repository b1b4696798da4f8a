//! Keeps a ragdoll's base near its bodies. Its poses are `f32` offsets from that exact place, so they are precise
//! anywhere, and owe nothing to the origin.

use bevy::math::DVec3;
use bevy::prelude::*;

use super::settings::BoneMode;
use super::spawned::SpawnedSkinnedRagdoll;
use crate::gameplay::own_world::physics_of;
use crate::{BodyState, ExactPosition};

/// How far the bodies may get from the base, in metres. An `f32` is a tenth of a millimetre coarse there.
const RANGE: f32 = 1024.0;

impl SpawnedSkinnedRagdoll {
    /// One of its bodies, as seen from the base.
    pub(super) fn body(&self, world: &World, body: Entity) -> Option<BodyState> {
        physics_of(world, self.root)?
            .live_bodies()
            .around(self.base)
            .get(body)
    }

    /// Whether a teleport of the character takes the bodies along. A game moves the character to where a figure lies
    /// before it gets up, and that must not move the figure.
    pub(super) fn follows_teleports(&self) -> bool {
        self.parts[0].mode != BoneMode::Limp && self.parts[0].weight >= 0.5
    }

    /// Whether the character has been put too far away for `f32` to tell where.
    pub(super) fn has_leapt_to(&self, character: DVec3) -> bool {
        let before = self.base + self.character.goal[0].position.as_dvec3();
        before.distance(character) > f64::from(RANGE)
    }

    /// Moves the base if the bodies have left it behind, or along with them if the character has leapt. Returns how far
    /// that teleports the bodies.
    pub(super) fn keep_base_near(&mut self, world: &mut World, character: Option<DVec3>) -> DVec3 {
        let first = self.body(world, self.parts[0].body);
        let offset = first.map_or(Vec3::ZERO, |it| it.pose.position);
        let leap = match character.filter(|&it| self.has_leapt_to(it) && self.follows_teleports()) {
            Some(place) => place - (self.base + self.character.played[0].position.as_dvec3()),
            None if offset.length() > RANGE => DVec3::ZERO,
            None => return DVec3::ZERO,
        };
        let shift = offset.round();
        self.base += leap + shift.as_dvec3();
        let poses = self
            .character
            .goal
            .iter_mut()
            .chain(&mut self.character.played);
        for pose in poses.chain(self.parts.iter_mut().map(|it| &mut it.goal)) {
            pose.position -= shift;
        }
        // The bodies would otherwise go with their parent.
        put(world, self.root, self.base);
        for part in &self.parts {
            if let Some(body) = self.body(world, part.body) {
                put(world, part.body, body.exact_position + leap);
            }
        }
        leap
    }
}

/// Teleports a body. A new component counts as a write, even if the place is the same.
pub fn put(world: &mut World, body: Entity, place: DVec3) {
    if let Ok(mut body) = world.get_entity_mut(body) {
        body.remove::<ExactPosition>().insert(ExactPosition(place));
    }
}
