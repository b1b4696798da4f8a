//! Integrates eight bodies at a time, by semi-implicit Euler, with the gyroscopic term.
//!
//! A contact keeps its levers and inertia tensors through a step. For a slender body that is unsound:
//! a blow gives it a great spin about its long axis, which a moment later would be a great spin across
//! it. So its *swing*, the turn of that axis since the step began, is kept for contacts to follow.

use super::axis_locks::WideAxisLocks;
use super::context::Context;
use super::gyroscopic::gyroscopic_step;
use super::solver_bodies::{Attitude, Indices, Spatial};
use crate::math::lanes::{LANES, Lanes, Wide};
use crate::math::wide::{WideRot, WideVec3};
use crate::simulation::BodyId;
use crate::simulation::tuning::LEAST_TUMBLE;

#[derive(Clone, Default)]
pub struct BodyBatch<L: Lanes> {
    indices: Indices,
    attitude: Attitude<L>,
    /// What gravity and forces add to the velocity in a substep.
    gain: Spatial<L>,
    /// The shares of the velocity and angular velocity that damping leaves in a substep.
    kept: [Wide<L>; 2],
    /// Times the spin's square, the push of constraints beside which its tumble is too small to count.
    tumble_per_spin: Wide<L>,
    /// What the velocity would be had no constraint acted in this substep.
    unconstrained: Spatial<L>,
    displacement: Spatial<L>,
    axis_locks: WideAxisLocks<L>,
    /// Whether any lane is slender. Then its long axis, in its own frame, or zero in a lane that is not.
    pub is_slender: bool,
    long_axis: WideVec3<L>,
    swing: WideRot<L>,
}

impl<L: Lanes> BodyBatch<L> {
    #[inline(always)]
    pub fn prepare(&mut self, index: usize, bodies: &[Option<BodyId>], context: &Context) {
        (self.attitude, self.axis_locks) = (Attitude::zero(), WideAxisLocks::free());
        (self.gain, self.displacement) = (Spatial::zero(), Spatial::zero());
        (self.unconstrained, self.kept) = (Spatial::zero(), [Wide::zero(); 2]);
        let mut velocity = Spatial::<L>::zero();
        for lane in 0..LANES {
            self.indices[lane] = (index * LANES + lane) as u32;
            let Some(id) = bodies[index * LANES + lane] else {
                continue;
            };
            let body = &context.state.bodies[id];
            self.attitude.set(lane, body);
            self.axis_locks.set(lane, body);
            velocity.linear.set(lane, body.linear_velocity);
            velocity.angular.set(lane, body.angular_velocity);
            if body.is_dynamic() {
                self.gain
                    .linear
                    .set(lane, body.acceleration(context.state.settings.gravity));
                self.gain.angular.set(lane, body.angular_acceleration);
                self.kept[0].set(lane, body.def.linear_damping);
                self.kept[1].set(lane, body.def.angular_damping);
            }
        }
        self.gain = Spatial {
            linear: self.gain.linear * context.substep,
            angular: self.gain.angular * context.substep,
        };
        for kept in &mut self.kept {
            *kept = Wide::splat(1.0) / (*kept * context.substep + 1.0);
        }
        let WideVec3 { x, y, z } = self.attitude.inverse_inertia;
        let least = x.min(y).min(z);
        let is_uneven = x.max(y).max(z).gt(least * 1.0001) & self.axis_locks.turns_freely();
        let radius = (self.attitude.inverse_mass * least.recip_or_zero()).sqrt();
        self.tumble_per_spin = is_uneven.select(radius * (context.substep / LEAST_TUMBLE), 0.0);
        velocity.scatter(&context.velocities, &self.indices);
        self.displacement
            .scatter(&context.displacements, &self.indices);
        self.attitude.scatter(&context.attitudes, &self.indices);

        let is_slender = self.attitude.is_slender() & self.axis_locks.turns_freely();
        self.is_slender = is_slender.any();
        if self.is_slender {
            let most = is_slender.select(x.max(y).max(z), f32::INFINITY);
            let is_long = |inverse: Wide<L>| most.le(inverse).select(1.0, 0.0);
            self.long_axis = WideVec3::new(is_long(x), is_long(y), is_long(z));
        }
    }

    /// For a group with any slender body.
    #[inline(always)]
    pub fn clear_swing(&mut self, context: &Context) {
        self.swing = WideRot {
            xyz: WideVec3::zero(),
            w: 1.0.into(),
        };
        self.scatter_swing(context);
    }

    #[inline(always)]
    fn scatter_swing(&self, context: &Context) {
        Attitude {
            rotation: self.swing,
            ..Attitude::zero()
        }
        .scatter(&context.swings, &self.indices);
    }

    /// Turns to `rotation`. Gives the least turn that takes the long axis along, if any lane has one.
    #[inline(always)]
    fn turn_to(&mut self, rotation: WideRot<L>, context: &Context) -> Option<WideRot<L>> {
        let old = std::mem::replace(&mut self.attitude.rotation, rotation);
        self.attitude.scatter(&context.attitudes, &self.indices);
        if !self.is_slender {
            return None;
        }
        let (from, to) = (old.rotate(self.long_axis), rotation.rotate(self.long_axis));
        let arc = WideRot {
            xyz: from.cross(to),
            w: (from.dot(to) + 1.0).max(1e-6),
        }
        .normalize();
        self.swing = (arc * self.swing).normalize();
        self.scatter_swing(context);
        Some(arc)
    }

    /// Adds to the way that it has come in this step, as its contacts see that.
    #[inline(always)]
    fn displace(&mut self, shift: WideVec3<L>, turn: WideVec3<L>, context: &Context) {
        self.displacement.linear += shift;
        self.displacement.angular += if self.is_slender {
            self.swing.inverse().rotate(turn)
        } else {
            turn
        };
        self.displacement
            .scatter(&context.displacements, &self.indices);
    }

    /// Moves as the direct solver has asked. The spin is turned too, which keeps its energy.
    #[inline(always)]
    pub fn correct(&mut self, context: &Context) {
        let mut correction = Spatial::<L>::gather(&context.corrections, &self.indices);
        let Spatial { linear, angular } = correction;
        let stays = (linear.dot(linear) + angular.dot(angular)).le(0.0);
        if stays.bits().count_ones() as usize == LANES {
            return;
        }
        Spatial::<L>::zero().scatter(&context.corrections, &self.indices);
        let mut velocity = Spatial::<L>::gather(&context.velocities, &self.indices);
        if self.axis_locks.any {
            correction = self.axis_locks.allow(correction);
        }
        self.displace(correction.linear, correction.angular, context);
        let (turn, old) = (
            WideRot::unnormalised(correction.angular).normalize(),
            self.attitude.rotation,
        );
        velocity.angular = turn.rotate(velocity.angular);
        velocity.scatter(&context.velocities, &self.indices);
        self.turn_to(
            WideRot::select(stays, old, (turn * old).normalize()),
            context,
        );
    }

    pub fn has_locks(&self) -> bool {
        self.axis_locks.any
    }

    /// Contacts keep their directions through a step. So with `warm_start`, each body is given again
    /// what they gave it in the last substep, which is far less work than visiting the contacts.
    #[inline(always)]
    pub fn accelerate(&mut self, context: &Context, warm_start: bool) {
        let before = Spatial::<L>::gather(&context.velocities, &self.indices);
        let free = Spatial {
            linear: (before.linear + self.gain.linear) * self.kept[0],
            angular: (before.angular + self.gain.angular) * self.kept[1],
        };
        let mut velocity = free;
        if warm_start {
            velocity.linear += before.linear - self.unconstrained.linear;
            velocity.angular += before.angular - self.unconstrained.angular;
        }
        self.unconstrained = free;
        velocity.scatter(&context.velocities, &self.indices);
    }

    #[inline(always)]
    pub fn advance(&mut self, context: &Context) {
        let mut velocity = Spatial::<L>::gather(&context.velocities, &self.indices);
        if self.axis_locks.any {
            velocity = self.axis_locks.allow(velocity);
        }
        let spin = velocity.angular.length();
        let turn = velocity.angular * context.substep;
        self.displace(velocity.linear * context.substep, turn, context);

        let mut from_constraints = velocity.angular - self.unconstrained.angular;
        let mut rotation = (WideRot::unnormalised(turn) * self.attitude.rotation).normalize();
        let held_back = velocity.linear - self.unconstrained.linear;
        let whirl = spin * spin * self.tumble_per_spin;
        let tumbles = (whirl * whirl).gt(held_back.dot(held_back));
        if tumbles.any() {
            let (tumbled, angular) =
                gyroscopic_step(&self.attitude, velocity.angular, context.substep);
            rotation = WideRot::select(tumbles, tumbled, rotation);
            velocity.angular = WideVec3::select(tumbles, angular, velocity.angular);
        }
        let mut has_turned = tumbles;
        if let Some(arc) = self.turn_to(rotation, context) {
            from_constraints = arc.rotate(from_constraints);
            has_turned = has_turned | self.long_axis.dot(self.long_axis).gt(0.0);
        }
        if has_turned.any() || self.axis_locks.any {
            self.unconstrained.angular = WideVec3::select(
                has_turned,
                velocity.angular - from_constraints,
                self.unconstrained.angular,
            );
            velocity.scatter(&context.velocities, &self.indices);
        }
    }
}
