//! Integrates eight bodies at a time, by semi-implicit Euler.

use super::Context;
use super::seats::{Attitude, Motion, Side};
use crate::math::lanes::{LANES, Lanes, Wide};
use crate::math::wide::{WideRot, WideVec3, half_tangent_ratio};
use crate::simulation::BodyId;

#[derive(Clone, Default)]
pub struct BodyBundle<L: Lanes> {
    seats: Side,
    attitude: Attitude<L>,
    /// What gravity and forces add to the velocity in a substep.
    gain: Motion<L>,
    /// The shares of the velocity and angular velocity that damping leaves in a substep.
    kept: [Wide<L>; 2],
    /// What the velocity would be had no constraint acted in this substep.
    unconstrained: Motion<L>,
    displacement: Motion<L>,
}

impl<L: Lanes> BodyBundle<L> {
    #[inline(always)]
    pub fn prepare(&mut self, index: usize, bodies: &[Option<BodyId>], context: &Context) {
        *self = Self::default();
        let mut velocity = Motion::<L>::default();
        for lane in 0..LANES {
            self.seats[lane] = (index * LANES + lane) as u32;
            let Some(id) = bodies[index * LANES + lane] else {
                continue;
            };
            let body = &context.state.bodies[id];
            self.attitude.set(lane, body);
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
        self.gain = Motion {
            linear: self.gain.linear * context.substep,
            angular: self.gain.angular * context.substep,
        };
        for kept in &mut self.kept {
            *kept = Wide::splat(1.0) / (*kept * context.substep + 1.0);
        }
        velocity.scatter(&context.velocities, &self.seats);
        self.displacement
            .scatter(&context.displacements, &self.seats);
        self.attitude.scatter(&context.attitudes, &self.seats);
    }

    /// Contacts keep their directions through a step. So with `warm_start`, each body is given again
    /// what they gave it in the last substep, which is far less work than visiting the contacts.
    #[inline(always)]
    pub fn accelerate(&mut self, context: &Context, warm_start: bool) {
        let before = Motion::<L>::gather(&context.velocities, &self.seats);
        let free = Motion {
            linear: (before.linear + self.gain.linear) * self.kept[0],
            angular: (before.angular + self.gain.angular) * self.kept[1],
        };
        let mut velocity = free;
        if warm_start {
            velocity.linear += before.linear - self.unconstrained.linear;
            velocity.angular += before.angular - self.unconstrained.angular;
        }
        self.unconstrained = free;
        velocity.scatter(&context.velocities, &self.seats);
    }

    #[inline(always)]
    pub fn advance(&mut self, context: &Context) {
        let mut velocity = Motion::<L>::gather(&context.velocities, &self.seats);
        let turn = velocity.angular * context.substep;
        self.displacement.linear += velocity.linear * context.substep;
        self.displacement.angular += turn;
        self.displacement
            .scatter(&context.displacements, &self.seats);

        let mut rotation = (WideRot::from_scaled_axis(turn) * self.attitude.rotation).normalize();
        let WideVec3 { x, y, z } = self.attitude.inverse_inertia;
        let tumbles = x.max(y).max(z).gt(x.min(y).min(z) * 1.0001);
        if tumbles.any() {
            let (tumbled, angular) = tumble(&self.attitude, velocity.angular, context.substep);
            let from_constraints = velocity.angular - self.unconstrained.angular;
            rotation.xyz = WideVec3::select(tumbles, tumbled.xyz, rotation.xyz);
            rotation.w = tumbles.select(tumbled.w, rotation.w);
            velocity.angular = WideVec3::select(tumbles, angular, velocity.angular);
            self.unconstrained.angular = WideVec3::select(
                tumbles,
                angular - from_constraints,
                self.unconstrained.angular,
            );
            velocity.scatter(&context.velocities, &self.seats);
        }
        self.attitude.rotation = rotation;
        self.attitude.scatter(&context.attitudes, &self.seats);
    }
}

/// Turns bodies whose moments of inertia differ, and gives their new rotation and angular velocity.
///
/// Free rotation splits into a turn about the angular momentum and turns about the body's own axes
/// (McLachlan, 1993). Each keeps the momentum exactly, at any speed. If two moments are equal the
/// split is exact too, and otherwise the energy wavers but does not drift.
#[inline(always)]
fn tumble<L: Lanes>(
    attitude: &Attitude<L>,
    angular: WideVec3<L>,
    substep: f32,
) -> (WideRot<L>, WideVec3<L>) {
    let WideVec3 { x, y, z } = attitude.inverse_inertia;
    let median = x.min(y).max(x.max(y).min(z));
    let rates = [
        (x - median) * substep,
        (y - median) * substep,
        (z - median) * substep,
    ];
    let own = attitude.rotation.inverse().rotate(angular);
    let mut momentum = [
        own.x * x.recip_or_zero(),
        own.y * y.recip_or_zero(),
        own.z * z.recip_or_zero(),
    ];
    let WideRot { xyz, mut w } = attitude.rotation;
    let mut xyz = [xyz.x, xyz.y, xyz.z];
    for (i, share) in [(0, 0.5), (1, 0.5), (2, 1.0), (1, 0.5), (0, 0.5)] {
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        let angle = rates[i] * momentum[i] * share;
        let tangent = (angle * half_tangent_ratio(angle * angle))
            .min(100.0)
            .max(-100.0);
        let scale = Wide::splat(2.0) / (tangent * tangent + 1.0);
        let (sine, versine) = (tangent * scale, tangent * tangent * scale);
        let (along_j, along_k) = (momentum[j], momentum[k]);
        momentum[j] += along_k * sine - along_j * versine;
        momentum[k] -= along_j * sine + along_k * versine;
        (xyz[i], xyz[j], xyz[k], w) = (
            xyz[i] + w * tangent,
            xyz[j] + xyz[k] * tangent,
            xyz[k] - xyz[j] * tangent,
            w - xyz[i] * tangent,
        );
    }
    let momentum = WideVec3::new(momentum[0], momentum[1], momentum[2]);
    let about_momentum = WideRot::from_scaled_axis(momentum * (median * substep));
    let rotation = (WideRot {
        xyz: WideVec3::new(xyz[0], xyz[1], xyz[2]),
        w,
    } * about_momentum)
        .normalize();
    (
        rotation,
        rotation.rotate(momentum.scale(attitude.inverse_inertia)),
    )
}
