//! Pressing on dynamic ground.
//!
//! The force that keeps a mass `m` on ground that accelerates by `a` is `m (g + a)`, and `a` depends on that force.
//! Each step makes one Gauss-Seidel update of the force, using the ground body's own inverse effective mass `w`.
//! Joints and contacts only make the true `w` smaller, so the update never overshoots, however light the plank.
//!
//! ```text
//! F' = F + (m (g + a) - F) / (1 + m w)
//! ```

use bevy::prelude::*;

use super::CharacterGround;
use super::components::GroundLoad;
use super::context::CharacterContext;
use super::impacts::Impact;
use crate::{BodyState, RigidBody};

/// Ground that accelerates by less than this fraction of gravity is firm. On it, the force may double in one step.
const FIRM: f32 = 0.1;
/// If the ground slips out from under the character, the last step's force sends it flying. So the force is capped at
/// what would give it this speed, in m/s: first without joints, then with. This only matters below about 3 kg.
const MOST_KICK: [f32; 2] = [4.0, 20.0];
/// The ground may sleep once the force is within this fraction of the weight.
const SETTLED: f32 = 0.02;

impl CharacterContext<'_, '_, '_> {
    fn loose(&self, body: Entity) -> Option<BodyState> {
        self.space
            .bodies()
            .get(body)
            .filter(|it| it.kind == RigidBody::Dynamic)
    }

    fn rising_speed(&self, ground: CharacterGround) -> f32 {
        self.velocity_of(ground.body, ground.point).dot(self.up)
    }

    /// The new load on the ground, given the `old` load on the `last` ground, and whether the ground must stay awake.
    /// `gravity` is the character's total downward acceleration.
    pub fn press_on(
        &self,
        ground: CharacterGround,
        last: Option<CharacterGround>,
        old: GroundLoad,
        gravity: f32,
    ) -> (GroundLoad, bool) {
        let (speed, weight) = (self.rising_speed(ground), self.mass * gravity.max(0.0));
        let Some(body) = self.loose(ground.body) else {
            return (
                GroundLoad {
                    force: weight,
                    speed,
                },
                false,
            );
        };
        let inverse_mass = body.inverse_mass_at(ground.point, self.up);
        let most = MOST_KICK[usize::from(self.space.bodies().has_joints(&body))]
            / (inverse_mass * body.time_step);
        let before = last.and_then(|last| self.loose(last.body));
        let goes_on = before.is_some_and(|it| {
            it.entity == body.entity || self.space.bodies().are_jointed(&it, &body)
        });
        let old_force = if goes_on { old.force } else { 0.0 };
        let acceleration = (speed - old.speed) / body.time_step;
        let lack = weight + self.mass * acceleration - old_force;
        let mut force = old_force + lack / (1.0 + self.mass * inverse_mass);
        // A carrier is always at rest in its own frame, even as it falls.
        let is_firm = acceleration.abs() < FIRM * gravity;
        let is_still = self.moving_body(ground.body).is_none()
            && (is_firm || body.frame_velocity() == Vec3::ZERO);
        if old_force > 0.0 && is_still {
            force = weight.min(force.max(2.0 * old_force));
        } else if is_firm {
            force = force.max(((1.0 - FIRM) * weight).min(2.0 * old_force));
        }
        let (force, weight) = (force.max(0.0).min(most), weight.min(most));
        (
            GroundLoad { force, speed },
            !goes_on || (force - weight).abs() > SETTLED * weight,
        )
    }

    /// The speed at which it flies off dynamic ground that has stopped rising, like a seesaw. It is zero unless that
    /// would lift it higher than its snap distance.
    pub fn launch(&self, ground: CharacterGround, old: GroundLoad, gravity: f32) -> f32 {
        let parting = old.speed - self.rising_speed(ground);
        let least = (2.0 * gravity.max(0.0) * self.controller.snap_distance).sqrt();
        if self.is_dynamic(ground.body) && parting.min(old.speed) > least {
            parting
        } else {
            0.0
        }
    }

    /// The reaction impulse of a jump on dynamic ground.
    pub fn kick_off(&self, ground: CharacterGround, speed: f32) -> Option<Impact> {
        let body = self.loose(ground.body).filter(|_| speed > 0.0)?;
        let impulse = speed / (self.mass.recip() + body.inverse_mass_at(ground.point, self.up));
        Some(Impact {
            contact: self.contact_with(ground),
            impulse: -self.up * impulse,
            speed: 0.0,
            plane: None,
        })
    }
}
