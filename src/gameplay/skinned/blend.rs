//! Finds each part's target for a step, and eases changes of mode.
//!
//! When a part's mode changes, its difference from the animation is kept as an offset that then dies away. So its
//! target starts where it is, and moves with the animation from the first step (Bollo 2018, "Inertialization"):
//!
//! ```text
//! target = animation · offset^w        w goes smoothly from 1 to 0
//! ```

use bevy::prelude::*;

use super::playback::{approach, smooth};
use super::settings::{BoneMode, SkinnedRagdoll};
use super::spawned::SpawnedSkinnedRagdoll;
use crate::{Pose, Rot};

/// A joint that suddenly turns this fast, in radians per second, has cut to another animation.
const CUT_SPEED: f32 = 40.0;

/// A body at the start of a step.
#[derive(Clone, Copy)]
pub struct Motion {
    pub pose: Pose,
    pub gravity: Vec3,
    pub is_asleep: bool,
}

/// The parts' targets at one moment.
pub struct Targets {
    pub world: Vec<Pose>,
    /// Relative to their parents.
    pub local: Vec<Pose>,
}

pub struct Plan {
    /// At the start of the step, and at its end.
    pub from: Targets,
    pub to: Targets,
    /// The rotation by which the bodies were teleported, if they were.
    pub teleport: Option<Rot>,
    /// Whether any part has changed its mode.
    pub has_changed: bool,
}

impl SpawnedSkinnedRagdoll {
    /// Plays one step of the animation. A teleport moves `bodies` along.
    pub(super) fn plan(
        &mut self,
        settings: &SkinnedRagdoll,
        bodies: &mut [Motion],
        step: f32,
    ) -> Plan {
        let (mut character, mut locals) = (self.character.played[0], self.animation.played.clone());
        self.character.advance(step);
        self.animation.advance(step);
        let root = self.character.played[0] * self.animation.played[0];
        let (old_root, old_pace) = (character * locals[0], self.step_pace);

        let (mut teleport, mut restarts) = (None, self.is_new && self.warm_up == 0.0);
        if (self.step_pace).is_teleport([old_root, root], self.layout.size, step) {
            // It goes on as fast as it went, unless that was a teleport too.
            let velocity = self.parts[0].velocities[0];
            let shift = old_pace.velocity.clamp_length_max(velocity.length()) * step;
            let expected = Pose::new(old_root.position + shift, old_root.rotation);
            let carry = |pose| {
                let Pose { position, rotation } = root * expected.to_local(pose);
                Pose::new(position, rotation.normalize())
            };
            character = carry(character);
            if self.follows_teleports() {
                bodies.iter_mut().for_each(|it| it.pose = carry(it.pose));
                teleport = Some((root.rotation * expected.rotation.inverse()).normalize());
            } else {
                restarts = true;
            }
        }
        if let Some(turn) = teleport {
            for index in 0..self.parts.len() {
                let (is_top, part) = (self.is_top(index), &mut self.parts[index]);
                part.velocities = part.velocities.map(|it| turn * it);
                if is_top {
                    part.offset.position = turn * part.offset.position;
                }
            }
        }
        if self.is_cut(&locals, step) {
            locals[1..].copy_from_slice(&self.animation.played[1..]);
        }

        let has_changed = self.change_modes(settings, restarts, bodies, (character, &locals));
        let from = self.targets(character, &locals);
        let share = step / settings.blend_time;
        for part in &mut self.parts {
            part.blend_left = approach(part.blend_left, 0.0, share);
            part.weight = approach(part.weight, f32::from(part.mode != BoneMode::Limp), share);
        }
        self.is_new &= self.warm_up > 0.0;
        self.warm_up = approach(self.warm_up, 0.0, step);
        Plan {
            from,
            to: self.targets(self.character.played[0], &self.animation.played),
            teleport,
            has_changed,
        }
    }

    fn is_cut(&mut self, before: &[Pose], step: f32) -> bool {
        let turns = (before.iter().zip(&self.animation.played))
            .map(|(from, to)| (from.rotation.inverse() * to.rotation).to_scaled_axis());
        let fastest = turns.map(Vec3::length).fold(0.0, f32::max) / step;
        fastest > std::mem::replace(&mut self.fastest_turn, fastest) + CUT_SPEED
    }

    /// Whether a part's target is in the world, rather than on its parent.
    fn is_top(&self, part: usize) -> bool {
        let is_animated = |it: usize| self.parts[it].mode == BoneMode::Animated;
        let parent = self.layout.parts[part].parent;
        parent.is_none_or(|parent| is_animated(part) && !is_animated(parent))
    }

    fn change_modes(
        &mut self,
        settings: &SkinnedRagdoll,
        restarts: bool,
        bodies: &[Motion],
        (character, locals): (Pose, &[Pose]),
    ) -> bool {
        let (layout, mut changed) = (self.layout.clone(), Vec::new());
        for (index, part) in self.parts.iter_mut().enumerate() {
            let wanted = layout.inherited(index, settings, |it| it.mode);
            let wanted = Some(wanted.unwrap_or(settings.mode)).filter(|_| self.warm_up == 0.0);
            let wanted = wanted.unwrap_or(BoneMode::Animated);
            changed.push(std::mem::replace(&mut part.mode, wanted) != wanted || restarts);
            if self.is_new && wanted == BoneMode::Limp {
                part.weight = 0.0;
            }
        }
        if !changed.contains(&true) {
            return false;
        }
        let world = layout.compose(character, locals);
        for (index, part) in layout.parts.iter().enumerate() {
            if !(changed[index] || part.parent.is_some_and(|it| changed[it])) {
                continue;
            }
            let (animated, real) = match part.parent.filter(|_| !self.is_top(index)) {
                Some(parent) => (
                    locals[index],
                    bodies[parent].pose.to_local(bodies[index].pose),
                ),
                None => (world[index], bodies[index].pose),
            };
            let part = &mut self.parts[index];
            part.offset = Pose::new(
                real.position - animated.position,
                animated.rotation.inverse() * real.rotation,
            );
            let is_there = real.is_near(animated, layout.size, 1e-3 * layout.size);
            part.blend_left = f32::from(settings.blend_time > 0.0 && !is_there);
        }
        true
    }

    fn targets(&self, character: Pose, locals: &[Pose]) -> Targets {
        let (mut world, mut local) = (self.layout.compose(character, locals), locals.to_vec());
        for (index, part) in self.parts.iter().enumerate() {
            let ease = |pose: Pose| {
                if part.blend_left == 0.0 {
                    return pose;
                }
                let share = smooth(part.blend_left);
                let turn = Rot::from_scaled_axis(part.offset.rotation.to_scaled_axis() * share);
                Pose::new(
                    pose.position + part.offset.position * share,
                    pose.rotation * turn,
                )
            };
            match self.layout.parts[index]
                .parent
                .filter(|_| !self.is_top(index))
            {
                Some(parent) => {
                    local[index] = ease(local[index]);
                    world[index] = world[parent] * local[index];
                }
                None => world[index] = ease(world[index]),
            }
        }
        Targets { world, local }
    }
}
