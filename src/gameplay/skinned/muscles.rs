//! How hard and how fast a ragdoll's motors work.
//!
//! Each motor is given the animation's speed, plus a speed that closes its error `e` and that it can brake from:
//!
//! ```text
//! speed = animation's speed + e · min(gain, √(acceleration to spare / |e|))
//! ```
//!
//! Its torque is bounded by what the animation takes, plus a reserve. What the animation takes comes from inverse
//! dynamics, by the backward pass of the recursive Newton-Euler algorithm (Luh, Walker and Paul 1980). Summed over the
//! parts that a joint carries, with `r` from the joint to each:
//!
//! ```text
//! force  = Σ m (a - g)        torque = Σ I α + ω × I ω + r × m (a - g)
//! ```
//!
//! So a figure of any size follows any animation, and has only its reserve to meet a blow with. The reserve is in
//! proportion to the torque of holding the limb out level on Earth.

use bevy::prelude::*;

use super::blend::Motion;
use super::settings::BoneMode;
use super::spawned::{SkinnedPart, SpawnedSkinnedRagdoll};

/// Muscles do not grow weaker in space.
const STANDARD_GRAVITY: f32 = 9.81;
/// The reserve of a joint and that of the hold on the root, in weights.
const JOINT_RESERVE: f32 = 0.6;
const HOLD_RESERVE: f32 = 0.4;
/// The damping of a limp joint, as a share of the frequency at which the figure would swing.
const LIMP_DAMPING: f32 = 1.3;
/// The target's velocity changes all at once, so a motor needs this much more than the step's mean to keep up.
const PEAK: f32 = 2.0;
/// Covers what the inverse dynamics leaves out.
const SAFETY_FACTOR: f32 = 1.1;
/// Below this strength, a motor gets only a share of what the animation takes.
pub const SELF_SUPPORTING: f32 = 0.25;
/// The rate at which a small error dies away, per second.
const GAIN: f32 = 15.0;

/// What one joint carries.
#[derive(Clone, Copy, Default)]
pub struct Load {
    force: Vec3,
    torque: Vec3,
    /// The shares of those that go to speeding it up.
    inertial_force: Vec3,
    inertial_torque: Vec3,
    mass: f32,
    /// Σ m r, and Σ m |r|².
    first_moment: Vec3,
    second_moment: f32,
}

impl SpawnedSkinnedRagdoll {
    /// Each joint's load, if the parts are to reach these velocities in a step.
    pub(super) fn loads(
        &self,
        bodies: &[Motion],
        velocities: &[[Vec3; 2]],
        step: f32,
    ) -> Vec<Load> {
        let mut loads = vec![Load::default(); bodies.len()];
        for (index, part) in self.layout.parts.iter().enumerate().rev() {
            let (state, Motion { pose, gravity, .. }) = (&self.parts[index], bodies[index]);
            let [linear, angular] = [0, 1]
                .map(|it| (velocities[index][it] - state.velocities[it]) * (state.power() / step));
            let inertia = |spin| pose.rotation * (part.inertia * (pose.rotation.inverse() * spin));
            let spin = velocities[index][1] * state.power();
            let own = Load {
                force: (linear - gravity) * part.mass,
                torque: inertia(angular) + spin.cross(inertia(spin)),
                inertial_force: linear * part.mass,
                inertial_torque: inertia(angular),
                mass: part.mass,
                first_moment: Vec3::ZERO,
                second_moment: 0.5 * part.inertia.diagonal().element_sum(),
            };
            loads[index].add(own, pose.rotation * part.center_of_mass);
            if let Some(parent) = part.parent.filter(|_| state.mode != BoneMode::Animated) {
                let carried = loads[index];
                loads[parent].add(carried, pose.position - bodies[parent].pose.position);
            }
        }
        loads
    }
}

impl SkinnedPart {
    /// The share of its strength that it has. One that gets up has it all, since its target starts where it lies. One
    /// that goes limp loses most of it early, so that it soon starts to fall.
    pub(super) fn power(&self) -> f32 {
        match self.mode {
            BoneMode::Animated => 0.0,
            BoneMode::Powered => 1.0,
            BoneMode::Limp => self.weight * self.weight,
        }
    }
}

impl Load {
    /// Adds a load that is measured about a point at `arm`.
    fn add(&mut self, other: Self, arm: Vec3) {
        self.force += other.force;
        self.torque += other.torque + arm.cross(other.force);
        self.inertial_force += other.inertial_force;
        self.inertial_torque += other.inertial_torque + arm.cross(other.inertial_force);
        self.mass += other.mass;
        self.first_moment += other.first_moment + arm * other.mass;
        self.second_moment +=
            other.second_moment + arm.dot(2.0 * other.first_moment + arm * other.mass);
    }

    /// Its weight times its radius of gyration.
    fn level_torque(&self) -> f32 {
        STANDARD_GRAVITY * self.mass.sqrt() * self.second_moment.sqrt()
    }

    pub fn max_torque(&self, strength: f32) -> f32 {
        let needed = self.torque.length() + PEAK * self.inertial_torque.length();
        needed * support(strength) + strength * JOINT_RESERVE * self.level_torque()
    }

    /// Along each of the world's axes.
    pub fn max_force(&self, strength: f32) -> Vec3 {
        let reserve = strength * HOLD_RESERVE * STANDARD_GRAVITY * self.mass;
        (self.force.abs() + PEAK * self.inertial_force.abs()) * support(strength) + reserve
    }

    pub fn turning_speed(&self, error: Vec3, strength: f32, step: f32) -> Vec3 {
        let spare = strength * JOINT_RESERVE * self.level_torque() / self.second_moment;
        closing_speed(error, spare, step)
    }

    pub fn moving_speed(error: Vec3, strength: f32, step: f32) -> Vec3 {
        closing_speed(error, strength * HOLD_RESERVE * STANDARD_GRAVITY, step)
    }
}

/// Per second. Dry friction in every joint would cost the solver several times as much, and come to rest no sooner.
pub fn limp_damping(size: f32) -> f32 {
    LIMP_DAMPING * (STANDARD_GRAVITY / size).sqrt()
}

fn support(strength: f32) -> f32 {
    SAFETY_FACTOR * (strength / SELF_SUPPORTING).min(1.0)
}

/// It plans to brake with half of the acceleration that it has to spare.
fn closing_speed(error: Vec3, spare: f32, step: f32) -> Vec3 {
    error * GAIN.min(0.5 / step).min((spare / error.length()).sqrt())
}
