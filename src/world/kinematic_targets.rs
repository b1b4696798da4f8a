//! Kinematic targets: where a game has sent each kinematic body by writing its `Transform`.
//!
//! Each step gives the body the velocity that takes it there, so it pushes and carries what it touches. A target
//! written in a fixed tick is reached in one step. A target written once per frame is reached over the time that the
//! frames took, so the velocity is steady however frames and steps line up.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::math::{DVec3, Rot, WorldPose};
use crate::simulation::BodyId;

/// A long frame leaves the body lagging. Each later write makes up this fraction of the lag.
const CATCH_UP: f32 = 0.05;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct KinematicTargets {
    pub by_body: BTreeMap<BodyId, KinematicTarget>,
    /// The simulated time that the game's frames add up to, in seconds.
    pub now: f64,
    /// The value of `now` when the last step began. A later write with the same `now` comes from a fixed tick.
    pub stepped_at: f64,
    #[serde(default)]
    pub fast_writes: BTreeMap<BodyId, FastWrite>,
}

/// A write that moves a body suspiciously fast. It is a teleport, unless the next write continues at the same speed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FastWrite {
    pub velocity: Vec3,
    /// The surface speed that comes from the body's rotation.
    pub turning_speed: f32,
    /// The step from which a write no longer counts as the next.
    pub until: u64,
    pub is_teleport: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct KinematicTarget {
    pub position: Option<Goal<DVec3, DVec3>>,
    pub rotation: Option<Goal<Rot, Quat>>,
    /// The linear and angular velocity that the game set. The body uses them when it has no goal.
    pub own: [Vec3; 2],
    /// The velocities that it was last given to reach its goals. Any other value is the game's write.
    pub given: [Vec3; 2],
}

/// A target's position or its rotation.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Goal<World, Local> {
    pub world: World,
    /// The value written to the `Transform`, which keeps it until the body arrives.
    pub local: Local,
    /// It was written outside the fixed ticks, so the game already moves the `Transform` in every frame.
    pub is_from_frame: bool,
    pub written_at: f64,
    pub seconds_left: f32,
}

impl KinematicTargets {
    #[inline]
    pub fn get(&self, id: BodyId) -> Option<&KinematicTarget> {
        self.by_body.get(&id)
    }

    pub fn ids(&self) -> impl Iterator<Item = BodyId> {
        self.by_body.keys().copied()
    }

    /// For a body that has been put at its goal.
    pub fn forget_position(&mut self, id: BodyId) {
        if let Some(target) = self.by_body.get_mut(&id) {
            target.position = None;
        }
    }

    pub fn pass_frame(&mut self, seconds: f32) {
        self.now += f64::from(seconds);
    }

    pub fn begin_step(&mut self) {
        self.stepped_at = self.now;
    }

    pub fn goal<W, L>(&self, old: Option<Goal<W, L>>, world: W, local: L, step: f32) -> Goal<W, L> {
        let (written_at, left) = old.map_or((0.0, 0.0), |it| (it.written_at, it.seconds_left));
        let frames = (self.now - self.stepped_at.max(written_at)) as f32;
        let is_from_frame = self.now > self.stepped_at;
        let delay = (left - frames - step).max(0.0);
        let seconds_left = left.max(0.0) + frames - CATCH_UP * delay;
        Goal {
            world,
            local,
            is_from_frame,
            written_at: self.now,
            seconds_left: if is_from_frame { seconds_left } else { 0.0 },
        }
    }
}

impl<W, L> Goal<W, L> {
    /// Advances by one step, and returns the fraction of the remaining distance that it covers. `None` after arrival.
    pub fn advance(goal: &mut Option<Self>, step: f32) -> Option<(&W, f32)> {
        goal.take_if(|goal| goal.seconds_left < 0.0);
        let goal = goal.as_mut()?;
        // The margin stops rounding errors from leaving a tiny remainder for another step.
        let arrives = goal.seconds_left < 1.001 * step;
        let share = if arrives {
            1.0
        } else {
            step / goal.seconds_left
        };
        goal.seconds_left = if arrives {
            -step
        } else {
            goal.seconds_left - step
        };
        Some((&goal.world, share))
    }
}

impl KinematicTarget {
    pub fn is_turning(&self) -> bool {
        self.rotation.is_some()
    }

    /// Where a body that is at `pose` is going.
    pub fn destination(&self, pose: WorldPose) -> WorldPose {
        WorldPose::new(
            self.position.map_or(pose.position, |goal| goal.world),
            self.rotation.map_or(pose.rotation, |goal| goal.world),
        )
    }

    /// The `Transform`'s fields for a body that is at `local`.
    pub fn shown(&self, local: WorldPose) -> WorldPose {
        WorldPose::new(
            self.position.map_or(local.position, |goal| goal.local),
            self.rotation
                .map_or(local.rotation, |goal| goal.local.into()),
        )
    }

    /// Takes the position or rotation that the game writes in each frame from `written`, and the rest
    /// from `other`.
    pub fn mix(&self, written: WorldPose, other: WorldPose) -> WorldPose {
        let moves = self.position.is_some_and(|goal| goal.is_from_frame);
        let turns = self.rotation.is_some_and(|goal| goal.is_from_frame);
        WorldPose::new(
            if moves { written } else { other }.position,
            if turns { written } else { other }.rotation,
        )
    }

    pub fn notice_writes(&mut self, velocities: [Vec3; 2]) {
        for (index, velocity) in velocities.into_iter().enumerate() {
            if velocity != self.given[index] {
                (self.own[index], self.given[index]) = (velocity, velocity);
            }
        }
    }
}
