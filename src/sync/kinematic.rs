//! Moves kinematic bodies to their targets: each step, `v = (target - position) / time left`.

use bevy::prelude::*;

use crate::math::{Pose, Rot};
use crate::simulation::{BodyId, Command};
use crate::validation::FASTEST;
use crate::world::{Goal, Leap, PhysicsWorld};

/// A write that would speed a body's surface up by more than this at once, in m/s, is a teleport.
const SUDDEN_SPEED: f32 = 30.0;

impl PhysicsWorld {
    /// Whether a body can get to a pose in one step, at a speed that is allowed.
    pub(crate) fn can_reach(&self, id: BodyId, pose: Pose) -> bool {
        let distance = self.live_body(id).pose().position.distance(pose.position);
        distance < FASTEST * self.live.state.settings().time_step
    }

    /// `None` if the way to a pose is short.
    pub(crate) fn leap_to(&self, id: BodyId, pose: Pose) -> Option<Leap> {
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
            until: self.live.steps + 2 * (seconds / step).ceil() as u64,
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
    pub(crate) fn set_course(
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
    pub(crate) fn follow_courses(&mut self) {
        let step = self.live.state.settings().time_step;
        (self.registry.courses.leaps).retain(|_, leap| leap.until > self.live.steps + 1);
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
    pub(crate) fn end_course(&mut self, id: BodyId) {
        if let Some(mut course) = self.registry.courses.by_body.remove(&id) {
            course.notice_writes(self.velocities(id));
            self.set_velocities(id, course.own);
        }
    }

    /// Forgets a body's goals, and lets it fly on.
    pub(crate) fn let_go(&mut self, id: BodyId) {
        self.registry.courses.by_body.remove(&id);
    }

    /// Takes the velocities of a past state that has become the live one for those of old goals.
    pub(crate) fn forget_goals(&mut self) {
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
