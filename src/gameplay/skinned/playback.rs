//! Turns poses that arrive once a frame into poses for each step.
//!
//! Frames and steps do not line up, so taking the newest pose in each step would make the bodies lurch and stall.
//! Instead the newest pose is a goal that lies some time ahead, as in a jitter buffer:
//!
//! ```text
//! each frame   lead += frame time
//! each step    pose += (goal - pose) · h / lead      lead -= h
//! ```
//!
//! The lead grows by itself until it never runs out, which is at most a frame and a step.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Pose, Rot};

/// The most that the goal may lie ahead, in seconds, as it does after a pause or a slow frame.
const MAX_LEAD: f32 = 0.25;
/// The share of a needless lead that is made up in a second.
const CATCHING_UP: f32 = 4.0;
/// A move that would speed something up by this much at once, in m/s, is a teleport, as it is for a kinematic body.
const SUDDEN_SPEED: f32 = 30.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub goal: Vec<Pose>,
    /// As of the end of the last step.
    pub played: Vec<Pose>,
    lead: f32,
    frame_time: f32,
}

impl Track {
    pub fn new(poses: Vec<Pose>) -> Self {
        Self {
            goal: poses.clone(),
            played: poses,
            lead: 0.0,
            frame_time: 0.0,
        }
    }

    /// Takes the poses of a frame that lasted so many seconds.
    pub fn push(&mut self, poses: Vec<Pose>, seconds: f32) {
        if poses != self.goal {
            (self.goal, self.frame_time) = (poses, seconds);
            self.lead = (self.lead + seconds).min(MAX_LEAD);
        }
    }

    /// Takes the poses for the end of the coming step.
    pub fn set(&mut self, poses: Vec<Pose>) {
        (self.goal, self.lead) = (poses, 0.0);
    }

    pub fn advance(&mut self, step: f32) {
        let needless = (self.lead - self.frame_time - step).max(0.0);
        let seconds = step * (1.0 + CATCHING_UP * needless);
        if seconds >= self.lead {
            self.played.clone_from(&self.goal);
            self.lead = 0.0;
            return;
        }
        for (played, &goal) in self.played.iter_mut().zip(&self.goal) {
            *played = mix(*played, goal, seconds / self.lead);
        }
        self.lead -= seconds;
    }
}

/// How fast a figure's pose last changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    pub velocity: Vec3,
    /// The speed that turning gave its outermost parts.
    turning: f32,
}

impl Pace {
    /// Notes a move of a figure of this size, and tells whether it was a teleport. A fast move that goes on is not.
    pub fn is_teleport(&mut self, [from, to]: [Pose; 2], size: f32, seconds: f32) -> bool {
        let angle = (from.rotation.inverse() * to.rotation).to_scaled_axis();
        let new = Self {
            velocity: (to.position - from.position) / seconds,
            turning: 0.5 * size * angle.length() / seconds,
        };
        let old = std::mem::replace(self, if from == to { default() } else { new });
        let change = new.velocity.distance(old.velocity) + (new.turning - old.turning).abs();
        change.min(new.velocity.length() + new.turning) > SUDDEN_SPEED
    }
}

/// The pose that is a share of the way from one to another, by the shortest turn.
pub fn mix(from: Pose, to: Pose, share: f32) -> Pose {
    if from == to || share == 1.0 {
        return to;
    }
    let turn = (from.rotation.inverse() * to.rotation).to_scaled_axis();
    Pose::new(
        from.position + (to.position - from.position) * share,
        (from.rotation * Rot::from_scaled_axis(turn * share)).normalize(),
    )
}

/// Moves a number towards a goal, by at most `most`.
pub fn approach(value: f32, goal: f32, most: f32) -> f32 {
    goal.max(value - most).min(value + most)
}

/// Smoothstep, which starts and ends at rest.
pub fn smooth(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}
