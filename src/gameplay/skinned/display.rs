//! Once a frame: takes the animation's pose as the goal, and then poses the bones like the bodies.
//!
//! The bodies' `Transform`s are interpolated, so the bones move smoothly at any frame rate. They lag the animation by
//! a frame or two, so an animated bone is left as it is, and a change of mode fades from one to the other.

use bevy::prelude::*;

use super::playback::{approach, mix, smooth};
use super::settings::{BoneMode, SkinnedRagdoll};
use super::skeleton::{Skeleton, lineage, placement_of};
use super::spawned::SpawnedSkinnedRagdoll;
use crate::{GlobalPose, PhysicsControl, PhysicsWorld, Placement, Pose, RigidBody, WorldId};

/// How long that fade takes, in seconds.
const FADE_TIME: f32 = 0.1;

/// What was drawn in the last frame.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub struct Shown {
    /// For each part, from 0 where its bone is the animation's to 1 where it is the body's.
    physical: Vec<f32>,
    /// Each bone's pose when it last followed the animation. A limp hand's fingers keep theirs.
    held: Vec<Pose>,
}

pub fn sample_and_show(
    world: &mut World,
    characters: &mut QueryState<Entity, (With<SpawnedSkinnedRagdoll>, With<Skeleton>)>,
) {
    for character in Vec::from_iter(characters.iter(world)) {
        update(world, character);
    }
}

/// A bad `Transform` leaves the goal as it was.
fn update(world: &mut World, character: Entity) -> Option<()> {
    let each_step = world.get::<SkinnedRagdoll>(character)?.posed_each_step;
    let mut state = world.get::<SpawnedSkinnedRagdoll>(character)?.clone();
    let skeleton = world.get::<Skeleton>(character);
    let skeleton = skeleton.filter(|it| it.bones == state.layout.bones && it.is_present(world))?;
    let site = placement_of(world, character, |_| None).ok()?;
    let place = site.relative_to(state.base);
    let locals = skeleton.locals(world).ok()?;
    let animated = skeleton.pose(world, place, &state.layout).ok()?;
    let entities = skeleton.entities.clone();

    let seconds = world.resource::<Time<Virtual>>().delta_secs();
    let id = WorldId::of(world, character);
    let is_sampled = !each_step && id.resource::<PhysicsWorld>(world)?.is_live();
    if is_sampled {
        let seconds = seconds * id.resource::<PhysicsControl>(world)?.speed();
        state.animation.push(animated.clone(), seconds);
        if !is_on_moving_body(world, character) && !state.has_leapt_to(site.position) {
            state.follow(place.pose, seconds);
        }
        let mut live = world.get_mut::<SpawnedSkinnedRagdoll>(character)?;
        if *live != state {
            *live = state.clone();
        }
    }

    let shown = world.get_mut::<Shown>(character);
    let mut shown = shown
        .map(|mut it| std::mem::take(&mut *it))
        .unwrap_or_default();
    shown.fade(&state, is_sampled, seconds);
    let poses = shown.part_poses(world, &state, place.pose, &animated);
    let mut overwritten = Vec::new();
    for (bone, pose) in shown.bone_poses(&state, place, &locals, &poses) {
        let mut transform = world.get_mut::<Transform>(entities[bone])?;
        let own = *transform;
        (transform.translation, transform.rotation) = (pose.position, pose.rotation.into());
        overwritten.push((entities[bone], [own, *transform]));
    }
    world.get_mut::<Skeleton>(character)?.overwritten = overwritten;
    world.entity_mut(character).insert(shown);
    Some(())
}

/// Whether the character is a moving body, or is attached to one. Its `Transform` is then interpolated.
fn is_on_moving_body(world: &World, character: Entity) -> bool {
    lineage(world, character).any(|it| world.get(it).is_some_and(|it: &RigidBody| !it.is_static()))
}

impl SpawnedSkinnedRagdoll {
    /// Takes the character's pose in a frame. A teleport is not spread over several steps.
    fn follow(&mut self, pose: Pose, seconds: f32) {
        let (old, size) = (self.character.goal[0], self.layout.size);
        if seconds > 0.0 && self.frame_pace.is_teleport([old, pose], size, seconds) {
            self.character.set(vec![pose]);
        } else {
            self.character.push(vec![pose], seconds);
        }
    }
}

impl Shown {
    fn fade(&mut self, state: &SpawnedSkinnedRagdoll, is_sampled: bool, seconds: f32) {
        let mut goals = Vec::<f32>::new();
        for (part, fitted) in state.parts.iter().zip(&state.layout.parts) {
            let is_animated = part.mode == BoneMode::Animated && part.blend_left == 0.0;
            let is_plain = is_animated && fitted.parent.is_none_or(|it| goals[it] == 0.0);
            goals.push(f32::from(!(is_sampled && is_plain)));
        }
        if self.physical.len() != goals.len() || !is_sampled {
            self.physical.clone_from(&goals);
        }
        for (share, goal) in self.physical.iter_mut().zip(goals) {
            *share = approach(*share, goal, seconds / FADE_TIME);
        }
    }

    /// Each part's pose in the world, and whether that is not the animation's.
    fn part_poses(
        &self,
        world: &World,
        state: &SpawnedSkinnedRagdoll,
        character: Pose,
        animated: &[Pose],
    ) -> Vec<(Pose, bool)> {
        let root = (GlobalPose::of(world, state.root).exact.position - state.base).as_vec3();
        let drawn = |part: usize| {
            let transform = world.get::<Transform>(state.parts[part].body)?;
            Some(Pose::new(
                root + transform.translation,
                transform.rotation.into(),
            ))
        };
        let mut poses = Vec::<(Pose, bool)>::new();
        for (index, part) in state.layout.parts.iter().enumerate() {
            let (outer, is_moved) = part.parent.map_or((character, false), |it| poses[it]);
            let parent = part.parent.and_then(drawn).unwrap_or(outer);
            let real = drawn(index).map_or(animated[index], |it| parent.to_local(it));
            let share = smooth(self.physical[index]);
            poses.push((
                outer * mix(animated[index], real, share),
                is_moved || share > 0.0,
            ));
        }
        poses
    }

    /// The bones that are not to have the animation's pose, and the poses in their parents that they are to have.
    fn bone_poses(
        &mut self,
        state: &SpawnedSkinnedRagdoll,
        character: Placement,
        locals: &[Placement],
        parts: &[(Pose, bool)],
    ) -> Vec<(usize, Pose)> {
        if self.held.len() != locals.len() {
            self.held = locals.iter().map(|it| it.pose).collect();
        }
        let (layout, mut placements, mut poses) = (&state.layout, Vec::new(), Vec::new());
        for (bone, &local) in locals.iter().enumerate() {
            let parent = layout.bones[bone].parent;
            let parent: Placement = parent.map_or(character, |it| placements[it]);
            let pose = match layout.owners[bone] {
                Some(part) if layout.parts[part].bone == bone => {
                    parts[part].1.then(|| parent.to_local(parts[part].0))
                }
                Some(part) if state.parts[part].weight < 1.0 => Some(mix(
                    self.held[bone],
                    local.pose,
                    smooth(state.parts[part].weight),
                )),
                _ => {
                    self.held[bone] = local.pose;
                    None
                }
            };
            placements.push(parent * local.at(pose.unwrap_or(local.pose)));
            poses.extend(pose.map(|pose| (bone, pose)));
        }
        poses
    }
}
