//! [`PhysicsHistory`], and recording each step into it.

use std::fmt;
use std::ops::RangeInclusive;

use bevy::prelude::*;

use super::branch::Branch;
use super::rewound_components::{self, RewoundValues};
use super::timeline::{Frame, Timeline};
use crate::math::Pose;
use crate::world::PhysicsWorld;

/// The most recent steps, which [`PhysicsControl`](crate::PhysicsControl) can rewind to. Physics records steps while
/// this resource exists. You can insert or remove it while the game runs.
///
/// A step's number is the value of [`PhysicsWorld::steps`] after it.
#[derive(Resource)]
pub struct PhysicsHistory {
    /// How many steps to keep; 120 by default.
    pub frames: usize,
    /// The maximum memory use in bytes, 512 MiB by default. Fewer steps are kept if they would need more.
    pub memory_budget: usize,
    pub(super) timeline: Timeline,
    /// What was done in the past state that is shown.
    pub(super) branch: Option<Branch>,
    /// Steps were dropped to meet the budget, and the window has not been full since.
    pub(super) is_shortened: bool,
}

impl Default for PhysicsHistory {
    fn default() -> Self {
        Self::new(120)
    }
}

impl fmt::Debug for PhysicsHistory {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("PhysicsHistory")
            .field("frames", &self.frames)
            .field("memory_budget", &self.memory_budget)
            .field("steps", &self.steps())
            .finish_non_exhaustive()
    }
}

impl PhysicsHistory {
    /// Keeps this many steps.
    pub fn new(frames: usize) -> Self {
        Self {
            frames,
            memory_budget: 512 << 20,
            timeline: default(),
            branch: None,
            is_shortened: false,
        }
    }

    /// The steps that can be scrubbed to. The last is the live one. `None` until a step has been recorded.
    pub fn steps(&self) -> Option<RangeInclusive<u64>> {
        let (first, last) = self.timeline.steps()?.into_inner();
        Some(first.max(self.first_wanted(last))..=last).filter(|steps| !steps.is_empty())
    }

    /// The memory in use.
    pub fn memory_bytes(&self) -> usize {
        self.timeline.memory_bytes()
    }

    /// Whether the memory budget keeps fewer steps than were asked for.
    pub fn is_shortened(&self) -> bool {
        self.is_shortened
    }

    /// If the shown state is speculative, the recorded step at which an edit or a step branched off.
    pub fn branched_at(&self) -> Option<u64> {
        self.branch.as_ref().map(|branch| branch.origin)
    }

    /// Whether the shown state results from edits or steps that resuming would discard.
    pub fn is_speculative(&self) -> bool {
        self.branch.is_some()
    }

    /// A body's recorded pose after each step in which it was awake, oldest first, relative to today's origin.
    /// Speculative steps do not change it, so it can be drawn as a ghost beside them.
    pub fn recorded_path(&self, physics: &PhysicsWorld, body: Entity) -> Vec<(u64, Isometry3d)> {
        let steps = self.steps().into_iter().flatten();
        steps
            .filter_map(|step| Some((step, isometry(self.pose_if_awake(physics, body, step)?))))
            .collect()
    }

    /// A body's recorded pose after a step. `None` if the step is not in the history, if the body had not been spawned
    /// yet, or if it has not been awake since the oldest keyframe.
    pub fn recorded_pose(
        &self,
        physics: &PhysicsWorld,
        body: Entity,
        step: u64,
    ) -> Option<Isometry3d> {
        self.steps().filter(|steps| steps.contains(&step))?;
        let earlier = *self.timeline.steps()?.start()..=step;
        earlier
            .rev()
            .find_map(|step| self.pose_if_awake(physics, body, step))
            .map(isometry)
    }

    /// How many bodies a step moved.
    #[cfg(feature = "inspector")]
    pub(crate) fn awake_bodies(&self, step: u64) -> usize {
        self.timeline.frame(step).map_or(0, |it| it.motions.len())
    }

    fn pose_if_awake(&self, physics: &PhysicsWorld, body: Entity, step: u64) -> Option<Pose> {
        let id = physics.registry.body(body)?;
        let frame = self.timeline.frame(step)?;
        frame
            .pose(id)
            .filter(|_| physics.registry.bodies[id].since < frame.commands_had)
            .map(|pose| pose.relative_to(physics.origin))
    }

    fn first_wanted(&self, last: u64) -> u64 {
        (last + 1).saturating_sub(self.frames as u64)
    }

    fn record(&mut self, physics: &mut PhysicsWorld, components: RewoundValues) {
        let Some(journal) = &mut physics.journal else {
            return;
        };
        let commands = std::mem::replace(journal, Vec::with_capacity(journal.len().min(64)));
        self.timeline.push_frame(Frame {
            components,
            ..Frame::new(commands, physics.live.commands_had, &physics.live)
        });
        self.timeline
            .forget_before(self.first_wanted(physics.live.steps));
        let mut over_budget = self.timeline.shrink_to(self.memory_budget);
        if self.timeline.wants_keyframe(physics.live.counts().bodies) {
            over_budget |= self.take_keyframe(physics);
        }
        let is_full = self.steps().map_or(0, Iterator::count) == self.frames;
        if over_budget && !is_full && !self.is_shortened {
            let (frames, budget) = (self.frames, self.memory_budget);
            log::warn!(
                "physics history keeps fewer than {frames} steps, to stay within its {budget} bytes"
            );
        }
        self.is_shortened = (self.is_shortened || over_budget) && !is_full;
    }

    /// Frees memory for a keyframe, then takes it if it fits. Returns whether the budget forced anything to be
    /// dropped.
    pub(super) fn take_keyframe(&mut self, physics: &PhysicsWorld) -> bool {
        let Some(room) = self
            .memory_budget
            .checked_sub(physics.live.state.memory_bytes())
        else {
            return true;
        };
        let dropped = self.timeline.shrink_to(room);
        self.timeline
            .push_keyframe(physics.live.steps, &physics.live);
        dropped
    }
}

fn isometry(pose: Pose) -> Isometry3d {
    Isometry3d::new(pose.position, pose.rotation.into())
}

/// Records the step that has just been taken.
pub fn record_step(world: &mut World) {
    if world.contains_resource::<PhysicsHistory>() {
        let components = rewound_components::capture_all(world);
        // `resource_scope` would mark it as newly added in every step.
        let mut history: PhysicsHistory = std::mem::take(&mut *world.resource_mut());
        history.record(&mut world.resource_mut(), components);
        *world.resource_mut() = history;
    }
}

/// Forgets every step, since they do not lead to the state that has been restored.
pub fn restart_history(world: &mut World) {
    if let Some(journal) = &mut world.resource_mut::<PhysicsWorld>().journal {
        journal.clear();
    }
    if let Some(mut history) = world.get_resource_mut::<PhysicsHistory>() {
        (history.timeline, history.branch, history.is_shortened) = (default(), None, false);
    }
}
