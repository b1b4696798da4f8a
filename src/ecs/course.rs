//! Kinematic bodies that the game moves by their `Transform`s.
//!
//! A write sets a goal, and each step gives the body the velocity that leads there. A write in a fixed
//! tick is reached in one step. One from a frame is given as long as the frames took, so that the
//! velocity is steady however the frames fall between the steps.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::PhysicsWorld;
use super::gate::FASTEST;
use crate::math::{Pose, Rot};
use crate::simulation::{BodyId, Command};

/// The share of the delay left by a long frame that each later write makes up.
const CATCH_UP: f32 = 0.05;

/// A write that would speed a body's surface up by more than this at once, in m/s, is a teleport.
const SUDDEN_SPEED: f32 = 30.0;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Courses {
    pub by_body: BTreeMap<BodyId, Course>,
    /// The simulated time that the game's frames have stood for, in seconds.
    pub now: f64,
    /// `now` when the last step began. What is written later and at the same time is from a tick.
    pub stepped_at: f64,
    #[serde(default)]
    pub leaps: BTreeMap<BodyId, Leap>,
}

/// A write that is faster than [`SUDDEN_SPEED`]. If the next goes on at its pace, the body is only fast.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Leap {
    velocity: Vec3,
    /// What turning adds to the speed of its surface.
    turning_speed: f32,
    /// The step from which a write no longer counts as the next.
    until: u64,
    pub is_teleport: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Course {
    pub position: Option<Goal<Vec3, Vec3>>,
    pub rotation: Option<Goal<Rot, Quat>>,
    /// The linear and angular velocity that the game gave it, which it has when there is no goal.
    pub own: [Vec3; 2],
    /// Those that it was last given here. Any other is the game's.
    pub given: [Vec3; 2],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Goal<World, Local> {
    pub world: World,
    /// What the `Transform` says, and goes on saying until the body is there.
    pub local: Local,
    /// It was written outside the fixed ticks, so the `Transform` moves in every frame by itself.
    pub is_from_frame: bool,
    pub written_at: f64,
    pub seconds_left: f32,
}

impl Courses {
    #[inline]
    pub fn get(&self, id: BodyId) -> Option<&Course> {
        self.by_body.get(&id)
    }

    pub fn ids(&self) -> impl Iterator<Item = BodyId> {
        self.by_body.keys().copied()
    }

    /// For a body that has been put at its goal.
    pub fn forget_position(&mut self, id: BodyId) {
        if let Some(course) = self.by_body.get_mut(&id) {
            course.position = None;
        }
    }

    pub fn pass_frame(&mut self, seconds: f32) {
        self.now += f64::from(seconds);
    }

    pub fn begin_step(&mut self) {
        self.stepped_at = self.now;
    }

    fn goal<W, L>(&self, old: Option<Goal<W, L>>, world: W, local: L, step: f32) -> Goal<W, L> {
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
    /// Spends a step, and gives the share of the way that it covers; `None` after the arrival.
    fn advance(goal: &mut Option<Self>, step: f32) -> Option<(&W, f32)> {
        goal.take_if(|goal| goal.seconds_left < 0.0);
        let goal = goal.as_mut()?;
        // The slack keeps rounding from leaving a sliver of the way for another step.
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

impl Course {
    pub fn is_turning(&self) -> bool {
        self.rotation.is_some()
    }

    /// Where a body that is at `pose` is going.
    pub fn destination(&self, pose: Pose) -> Pose {
        Pose::new(
            self.position.map_or(pose.position, |goal| goal.world),
            self.rotation.map_or(pose.rotation, |goal| goal.world),
        )
    }

    /// The `Transform`'s fields for a body that is at `local`.
    pub fn shown(&self, local: Pose) -> Pose {
        Pose::new(
            self.position.map_or(local.position, |goal| goal.local),
            self.rotation
                .map_or(local.rotation, |goal| goal.local.into()),
        )
    }

    /// What the game moves from frame to frame of the one pose, and the rest of the other.
    pub fn mix(&self, written: Pose, other: Pose) -> Pose {
        let moves = self.position.is_some_and(|goal| goal.is_from_frame);
        let turns = self.rotation.is_some_and(|goal| goal.is_from_frame);
        Pose::new(
            if moves { written } else { other }.position,
            if turns { written } else { other }.rotation,
        )
    }

    fn notice_writes(&mut self, velocities: [Vec3; 2]) {
        for (index, velocity) in velocities.into_iter().enumerate() {
            if velocity != self.given[index] {
                (self.own[index], self.given[index]) = (velocity, velocity);
            }
        }
    }
}

impl PhysicsWorld {
    /// Where a live body's `Transform` says that it is.
    pub(super) fn intended_pose(&self, id: BodyId) -> Pose {
        let pose = self.live_body(id).pose();
        let course = self.registry.courses.get(id);
        course.map_or(pose, |course| course.destination(pose))
    }

    /// The same for a body that is not static.
    pub(super) fn moving_pose(&self, id: BodyId) -> Option<Pose> {
        (!self.live_body(id).is_static()).then(|| self.intended_pose(id))
    }

    /// Whether a body can get to a pose in one step, at a speed that is allowed.
    pub(super) fn can_reach(&self, id: BodyId, pose: Pose) -> bool {
        let distance = self.live_body(id).pose().position.distance(pose.position);
        distance < FASTEST * self.live.state.settings().time_step
    }

    /// `None` if the way to a pose is short.
    pub(super) fn leap_to(&self, id: BodyId, pose: Pose) -> Option<Leap> {
        let (body, courses) = (self.live_body(id), &self.registry.courses);
        let (from, step) = (self.intended_pose(id), self.live.state.settings().time_step);
        let frames = (courses.now - courses.stepped_at) as f32;
        let seconds = if frames > 0.0 { frames } else { step };
        let turning_speed = |spin| body.travel_by(Vec3::ZERO, spin).angle * body.extent.swing;
        let turn = (pose.rotation * from.rotation.inverse()).to_scaled_axis();
        let mut leap = Leap {
            is_teleport: false,
            velocity: (pose.position - from.position) / seconds,
            turning_speed: turning_speed(turn / seconds),
            until: self.live_steps + 2 * (seconds / step).ceil() as u64,
        };
        let speed = body.linear_velocity.length() + turning_speed(body.angular_velocity);
        let goes_on = courses.leaps.get(&id).is_some_and(|last| {
            last.velocity.distance(leap.velocity) + (last.turning_speed - leap.turning_speed).abs()
                < SUDDEN_SPEED
        });
        let pace = leap.velocity.length() + leap.turning_speed;
        // However short the frame, the body takes a step to get there.
        leap.is_teleport = pace * (seconds / step).min(1.0) > speed + SUDDEN_SPEED && !goes_on;
        (pace > SUDDEN_SPEED).then_some(leap)
    }

    /// Sends a body to the position, the rotation or both of a pose, which `transform` stands for.
    pub(super) fn set_course(
        &mut self,
        id: BodyId,
        pose: Pose,
        transform: &Transform,
        [moves, turns]: [bool; 2],
    ) {
        let step = self.live.state.settings().time_step;
        let courses = &mut self.registry.courses;
        let mut course = courses.get(id).copied().unwrap_or_default();
        if moves {
            let local = transform.translation;
            course.position = Some(courses.goal(course.position, pose.position, local, step));
        }
        if turns {
            let local = transform.rotation;
            course.rotation = Some(courses.goal(course.rotation, pose.rotation, local, step));
        }
        courses.by_body.insert(id, course);
    }

    /// Gives each body that has a course its velocities for the coming step.
    pub(super) fn follow_courses(&mut self) {
        let step = self.live.state.settings().time_step;
        (self.registry.courses.leaps).retain(|_, leap| leap.until > self.live_steps + 1);
        let mut courses = std::mem::take(&mut self.registry.courses.by_body);
        for (&id, course) in &mut courses {
            course.notice_writes(self.velocities(id));
            let body = self.live_body(id);
            let (pose, [mut linear, mut angular]) = (body.pose(), course.own);
            if let Some((&goal, share)) = Goal::advance(&mut course.position, step) {
                linear = (goal - pose.position) * (share / step);
            }
            if let Some((&goal, share)) = Goal::advance(&mut course.rotation, step) {
                angular = (goal * pose.rotation.inverse()).to_scaled_axis() * (share / step);
            }
            if course.position.is_some() || course.rotation.is_some() {
                // A `Transform` turns about the origin, and a velocity is the centre of mass's.
                let arm = body.frame.position - pose.position;
                linear += (Rot::from_scaled_axis(angular * step) * arm - arm) / step;
            }
            course.given = [linear, angular];
            self.set_velocities(id, course.given);
        }
        self.registry.courses.by_body = courses;
    }

    /// Forgets a body's goals, and gives it back the velocities that it had before them.
    pub(super) fn end_course(&mut self, id: BodyId) {
        if let Some(mut course) = self.registry.courses.by_body.remove(&id) {
            course.notice_writes(self.velocities(id));
            self.set_velocities(id, course.own);
        }
    }

    /// Forgets a body's goals, and lets it fly on.
    pub(super) fn let_go(&mut self, id: BodyId) {
        self.registry.courses.by_body.remove(&id);
    }

    /// Takes the velocities of a past state that has become the live one for those of old goals.
    pub(super) fn forget_goals(&mut self) {
        for id in Vec::from_iter(self.registry.courses.ids()) {
            let given = self.velocities(id);
            let course = self.registry.courses.by_body.entry(id).or_default();
            (course.position, course.rotation, course.given) = (None, None, given);
        }
    }

    fn velocities(&self, id: BodyId) -> [Vec3; 2] {
        let body = self.live_body(id);
        [body.linear_velocity, body.angular_velocity]
    }

    fn set_velocities(&mut self, id: BodyId, [linear, angular]: [Vec3; 2]) {
        let old = self.velocities(id);
        if linear != old[0] {
            self.command(Command::SetLinearVelocity(id, linear));
        }
        if angular != old[1] {
            self.command(Command::SetAngularVelocity(id, angular));
        }
    }
}
