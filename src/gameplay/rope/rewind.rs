//! Rewinds a rope to a past step, even if its winch has spawned and despawned segments since.

use bevy::math::DVec3;
use bevy::prelude::*;

use super::place::Knot;
use super::{Segment, SpawnedRope};
use crate::{PhysicsWorld, Rewind};

impl SpawnedRope {
    /// How many of its first segments a later rope lacks. The last is never wound in.
    fn wound_in(&self, later: &Self) -> usize {
        let is_gone = |segment: &&Segment| !later.segments.contains(segment);
        let count = self.segments.iter().take_while(is_gone).count();
        count.min(self.segments.len() - 1)
    }

    /// The ends of a segment whose entity is gone, but whose body exists in the state that is shown.
    fn past_ends(&self, world: &World, segment: Entity) -> Option<(DVec3, [Knot; 2])> {
        let body = world.resource::<PhysicsWorld>().find_shown_body(segment)?;
        let body = body.around(body.exact_position);
        let ends = [-self.tip(), self.tip()].map(|end| {
            let position = body.pose * end;
            Knot {
                position,
                velocity: body.velocity_at(position),
            }
        });
        Some((body.base(), ends))
    }
}

impl Rewind for SpawnedRope {
    /// The lead stands in for the segments that have no entities.
    fn shown(&self, live: &Self) -> Self {
        let (mut rope, gone) = (self.clone(), self.wound_in(live));
        rope.segments.drain(..gone);
        rope.lead_length += gone as f32 * self.segment_length;
        rope
    }

    fn resumed(&self, live: &Self, root: Entity, world: &mut World) -> Self {
        let mut rope = self.shown(live);
        for segment in live.segments.iter().take(live.wound_in(&rope)) {
            if let Ok(body) = world.get_entity_mut(segment.body) {
                body.despawn();
            }
        }
        for segment in self.segments.iter().take(self.wound_in(live)).rev() {
            let Some(ends) = self.past_ends(world, segment.body) else {
                break;
            };
            rope.prepend(world, root, ends);
        }
        rope.drive_lead(world, rope.lead_length, None);
        rope
    }
}
