//! Moves kinematic bodies to their targets: each step, `v = (target - position) / time left`.

use bevy::prelude::*;

use crate::math::{DVec3, Rot, WorldPose};
use crate::simulation::{BodyId, Command};
use crate::validation::MAX_SPEED;
use crate::world::{FastWrite, Goal, PhysicsWorld};

/// A write that would speed a body's surface up by more than this at once, in m/s, is a teleport.
const SUDDEN_SPEED: f32 = 30.0;

impl PhysicsWorld {
    /// Whether a body can get to a pose in one step, at a speed that is allowed.
    pub(crate) fn can_reach(&self, id: BodyId, pose: WorldPose) -> bool {
        let distance = self.live_body(id).pose().offset_to(pose.position).length();
        distance < MAX_SPEED * self.live.state.settings().time_step
    }

    /// `None` unless getting to the pose takes more than [`SUDDEN_SPEED`].
    pub(crate) fn fast_write_to(&self, id: BodyId, pose: WorldPose) -> Option<FastWrite> {
        let (body, kinematic_targets) = (self.live_body(id), &self.registry.kinematic_targets);
        let (from, step) = (self.intended_pose(id), self.live.state.settings().time_step);
        let frames = (kinematic_targets.now - kinematic_targets.stepped_at) as f32;
        let seconds = if frames > 0.0 { frames } else { step };
        let turning_speed =
            |spin| body.displacement_by(Vec3::ZERO, spin).angle * body.extent.rotation_radius;
        let turn = (pose.rotation * from.rotation.inverse()).to_scaled_axis();
        let mut fast_write = FastWrite {
            is_teleport: false,
            velocity: from.offset_to(pose.position) / seconds,
            turning_speed: turning_speed(turn / seconds),
            until: self.live.steps + 2 * (seconds / step).ceil() as u64,
        };
        let speed = body.linear_velocity.length() + turning_speed(body.angular_velocity);
        let goes_on = kinematic_targets.fast_writes.get(&id).is_some_and(|last| {
            last.velocity.distance(fast_write.velocity)
                + (last.turning_speed - fast_write.turning_speed).abs()
                < SUDDEN_SPEED
        });
        let pace = fast_write.velocity.length() + fast_write.turning_speed;
        // However short the frame, the body takes a step to get there.
        fast_write.is_teleport =
            pace * (seconds / step).min(1.0) > speed + SUDDEN_SPEED && !goes_on;
        (pace > SUDDEN_SPEED).then_some(fast_write)
    }

    /// Sets a body's target position, rotation or both from `pose`, the world pose that a `Transform` with these fields gives.
    pub(crate) fn set_target(
        &mut self,
        id: BodyId,
        pose: WorldPose,
        (translation, rotation): (DVec3, Quat),
        [moves, turns]: [bool; 2],
    ) {
        let step = self.live.state.settings().time_step;
        let kinematic_targets = &mut self.registry.kinematic_targets;
        let mut target = kinematic_targets.get(id).copied().unwrap_or_default();
        if moves {
            target.position =
                Some(kinematic_targets.goal(target.position, pose.position, translation, step));
        }
        if turns {
            target.rotation =
                Some(kinematic_targets.goal(target.rotation, pose.rotation, rotation, step));
        }
        kinematic_targets.by_body.insert(id, target);
    }

    /// Gives each body that has a target its velocities for the coming step.
    pub(crate) fn move_to_targets(&mut self) {
        let step = self.live.state.settings().time_step;
        (self.registry.kinematic_targets.fast_writes)
            .retain(|_, fast_write| fast_write.until > self.live.steps + 1);
        let mut kinematic_targets = std::mem::take(&mut self.registry.kinematic_targets.by_body);
        for (&id, target) in &mut kinematic_targets {
            target.notice_writes(self.velocities(id));
            let body = self.live_body(id);
            let (pose, [mut linear, mut angular]) = (body.pose(), target.own);
            if let Some((&goal, share)) = Goal::advance(&mut target.position, step) {
                linear = pose.offset_to(goal) * (share / step);
            }
            if let Some((&goal, share)) = Goal::advance(&mut target.rotation, step) {
                angular = (goal * pose.rotation.inverse()).to_scaled_axis() * (share / step);
            }
            if target.position.is_some() || target.rotation.is_some() {
                // A `Transform` rotates about the origin, but the velocity is that of the centre of mass.
                let arm = pose.offset_to(body.frame.position);
                linear += (Rot::from_scaled_axis(angular * step) * arm - arm) / step;
            }
            target.given = [linear, angular];
            self.set_velocities(id, target.given);
        }
        self.registry.kinematic_targets.by_body = kinematic_targets;
    }

    /// Forgets a body's targets, and gives it back the velocities that it had before them.
    pub(crate) fn clear_target(&mut self, id: BodyId) {
        if let Some(mut target) = self.registry.kinematic_targets.by_body.remove(&id) {
            target.notice_writes(self.velocities(id));
            self.set_velocities(id, target.own);
        }
    }

    /// Forgets a body's targets, and lets it keep its current velocity.
    pub(crate) fn drop_target(&mut self, id: BodyId) {
        self.registry.kinematic_targets.by_body.remove(&id);
    }

    /// Drops all goals after a past state becomes the live one. Its velocities count as coming from old targets, not
    /// from the game.
    pub(crate) fn forget_targets(&mut self) {
        for id in Vec::from_iter(self.registry.kinematic_targets.ids()) {
            let given = self.velocities(id);
            let target = self
                .registry
                .kinematic_targets
                .by_body
                .entry(id)
                .or_default();
            (target.position, target.rotation, target.given) = (None, None, given);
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
