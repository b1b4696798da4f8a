//! Lets parts that overlap pass through each other, so that they do not fight the animation or spring apart.
//!
//! A pair that overlaps in the animation is ignored for as long as both follow it. Once either is limp, the pair
//! collides again as soon as it has come apart. The character's own collider is always ignored. Each ignored pair has
//! a joint that leaves all six motions free, which costs the solver nothing.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::blend::{Motion, Plan};
use super::settings::BoneMode;
use super::skeleton::lineage;
use super::spawned::SpawnedSkinnedRagdoll;
use crate::gameplay::own_world::physics_of;
use crate::{CharacterController, Collider, JointFreedom, Pose, RigidBody, SixAxisJoint};

/// Parts that are nearer than this share of the figure's size count as overlapping.
const CLEARANCE: f32 = 0.005;

impl SpawnedSkinnedRagdoll {
    pub(super) fn find_overlaps(&mut self, world: &World, bodies: &[Motion], plan: &Plan) {
        let (parts, mut found) = (&self.parts, Vec::new());
        let shapes = Vec::from_iter(parts.iter().map(|it| world.get::<Collider>(it.body)));
        let is_near = |[a, b]: [usize; 2], [from, to]: [Pose; 2], clearance: f32| {
            let reach = clearance * self.layout.size;
            (shapes[a].zip(shapes[b]))
                .is_some_and(|(a, b)| a.is_within(reach, b, from.to_local(to)))
        };
        for pair @ [a, b] in
            (0..parts.len()).flat_map(|a| (a + 1..parts.len()).map(move |b| [a, b]))
        {
            let (modes, poses) = (
                pair.map(|it| parts[it].mode),
                pair.map(|it| bodies[it].pose),
            );
            let follows = !modes.contains(&BoneMode::Limp);
            let overlaps = if self.overlapping.binary_search(&pair).is_ok() {
                let is_asleep = bodies[a].is_asleep && bodies[b].is_asleep;
                follows || is_asleep || is_near(pair, poses, CLEARANCE)
            } else {
                self.layout.parts[b].parent != Some(a)
                    && modes != [BoneMode::Animated; 2]
                    && ((plan.has_changed && is_near(pair, poses, 0.0))
                        || (follows && is_near(pair, pair.map(|it| plan.to.world[it]), CLEARANCE)))
            };
            found.extend(overlaps.then_some(pair));
        }
        self.overlapping = found;
    }

    /// Spawns and despawns joints, until there is one for each pair that is to be ignored.
    pub(super) fn filter_contacts(&self, world: &mut World, character: Entity) {
        let own = (self.overlapping.iter()).map(|pair| pair.map(|it| self.parts[it].body));
        let carrier = carrier_of(world, character, self.layout.size);
        let carried = (self.parts.iter()).filter_map(|part| Some([carrier?, part.body]));
        let wanted = Vec::from_iter(own.chain(carried));
        let (mut missing, mut stale) = (BTreeSet::from_iter(wanted.iter().copied()), Vec::new());
        for &entity in world.get::<Children>(self.root).into_iter().flatten() {
            if let Some(joint) = world.get::<SixAxisJoint>(entity)
                && entity != self.parts[0].joint
                && !missing.remove(&[joint.body1, joint.body2])
            {
                stale.push(entity);
            }
        }
        stale.into_iter().for_each(|it| _ = world.despawn(it));
        for [a, b] in wanted.into_iter().filter(|it| missing.contains(it)) {
            let free = [JointFreedom::FREE; 3];
            let joint = SixAxisJoint::new(a, b).with_linear(free).with_angular(free);
            world.spawn((joint, ChildOf(self.root)));
        }
    }
}

/// The body that stands for the character. An ancestor that is much bigger is something that it rides on.
fn carrier_of(world: &World, character: Entity, size: f32) -> Option<Entity> {
    let body = lineage(world, character).find(|&it| world.get::<RigidBody>(it).is_some());
    let is_capsule = |&body: &Entity| {
        let state = physics_of(world, body).and_then(|it| it.live_bodies().get(body));
        body == character
            || world.get::<CharacterController>(body).is_some()
            || state.is_some_and(|it| it.kind != RigidBody::Static && it.bounding_radius < size)
    };
    (body.filter(is_capsule)).or(world.get::<Collider>(character).map(|_| character))
}
