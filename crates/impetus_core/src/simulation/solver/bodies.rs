//! Integrates eight bodies at a time, by semi-implicit Euler.

use super::Context;
use super::restraint::Restraint;
use super::seats::{Attitude, Motion, Side};
use crate::math::lanes::{LANES, Lanes, Wide};
use crate::math::wide::{WideRot, WideVec3, half_tangent_ratio};
use crate::simulation::BodyId;
use crate::simulation::tuning::{
    LEAST_TUMBLE, MAX_JOINTED_TURN_PER_SUBSTEP, MAX_TUMBLE_PIECES, TUMBLE_PIECE,
};

#[derive(Clone, Default)]
pub struct BodyBundle<L: Lanes> {
    seats: Side,
    attitude: Attitude<L>,
    /// What gravity and forces add to the velocity in a substep.
    gain: Motion<L>,
    /// The shares of the velocity and angular velocity that damping leaves in a substep.
    kept: [Wide<L>; 2],
    /// Infinite unless the body has joints.
    most_spin: Wide<L>,
    /// Times the spin's square, the push of constraints beside which its tumble is too small to count.
    tumble_per_spin: Wide<L>,
    /// What the velocity would be had no constraint acted in this substep.
    unconstrained: Motion<L>,
    displacement: Motion<L>,
    restraint: Restraint<L>,
    /// Whether it keeps pace with joints that take more substeps than the contacts.
    pub follows_joints: bool,
    /// If so, its velocities when a contacts' substep began, and then what they add in a joints' one.
    held: Motion<L>,
}

impl<L: Lanes> BodyBundle<L> {
    #[inline(always)]
    pub fn prepare(
        &mut self,
        index: usize,
        bodies: &[Option<BodyId>],
        [coarse, fine]: [&Context; 2],
    ) {
        let mut seated = bodies[index * LANES..][..LANES].iter().flatten();
        let follows_joints =
            fine.substep < coarse.substep && seated.any(|&id| fine.state.has_joints(id));
        let context = if follows_joints { fine } else { coarse };
        (self.follows_joints, self.most_spin) = (follows_joints, f32::INFINITY.into());
        (self.attitude, self.restraint) = (Attitude::zero(), Restraint::free());
        (self.gain, self.displacement) = (Motion::zero(), Motion::zero());
        (self.unconstrained, self.kept) = (Motion::zero(), [Wide::zero(); 2]);
        let mut velocity = Motion::<L>::zero();
        for lane in 0..LANES {
            self.seats[lane] = (index * LANES + lane) as u32;
            let Some(id) = bodies[index * LANES + lane] else {
                continue;
            };
            let body = &context.state.bodies[id];
            self.attitude.set(lane, body);
            self.restraint.set(lane, body);
            velocity.linear.set(lane, body.linear_velocity);
            velocity.angular.set(lane, body.angular_velocity);
            if body.is_dynamic() {
                self.gain
                    .linear
                    .set(lane, body.acceleration(context.state.settings.gravity));
                self.gain.angular.set(lane, body.angular_acceleration);
                self.kept[0].set(lane, body.def.linear_damping);
                self.kept[1].set(lane, body.def.angular_damping);
                if context.state.has_joints(id) {
                    self.most_spin
                        .set(lane, MAX_JOINTED_TURN_PER_SUBSTEP * context.substep_rate);
                }
            }
        }
        self.gain = Motion {
            linear: self.gain.linear * context.substep,
            angular: self.gain.angular * context.substep,
        };
        for kept in &mut self.kept {
            *kept = Wide::splat(1.0) / (*kept * context.substep + 1.0);
        }
        let WideVec3 { x, y, z } = self.attitude.inverse_inertia;
        let least = x.min(y).min(z);
        let is_uneven = x.max(y).max(z).gt(least * 1.0001) & self.restraint.turns_freely();
        let radius = (self.attitude.inverse_mass * least.recip_or_zero()).sqrt();
        self.tumble_per_spin = is_uneven.select(radius * (context.substep / LEAST_TUMBLE), 0.0);
        velocity.scatter(&context.velocities, &self.seats);
        self.displacement
            .scatter(&context.displacements, &self.seats);
        self.attitude.scatter(&context.attitudes, &self.seats);
    }

    pub fn has_locks(&self) -> bool {
        self.restraint.any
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
    pub fn hold(&mut self, context: &Context) {
        self.held = Motion::gather(&context.velocities, &self.seats);
    }

    /// Shows the contacts what `rounds` such substeps as the one since [`Self::hold`] would do.
    #[inline(always)]
    pub fn extrapolate(&mut self, context: &Context, rounds: u32) {
        let now = Motion::gather(&context.velocities, &self.seats);
        self.unconstrained = self.held.plus_change(self.held, now, rounds as f32);
        self.unconstrained.scatter(&context.velocities, &self.seats);
    }

    /// Goes back to the held velocities, and keeps what the contacts have added, to be dealt out in `rounds`.
    #[inline(always)]
    pub fn defer_contacts(&mut self, context: &Context, rounds: u32) {
        let now = Motion::gather(&context.velocities, &self.seats);
        self.held.scatter(&context.velocities, &self.seats);
        self.held = Motion::default().plus_change(self.unconstrained, now, (rounds as f32).recip());
    }

    #[inline(always)]
    pub fn accelerate_with_contacts(&mut self, context: &Context) {
        self.accelerate(context, false);
        let velocity = self
            .unconstrained
            .plus_change(Motion::default(), self.held, 1.0);
        velocity.scatter(&context.velocities, &self.seats);
    }

    #[inline(always)]
    pub fn advance(&mut self, context: &Context) {
        let mut velocity = Motion::<L>::gather(&context.velocities, &self.seats);
        if self.restraint.any {
            velocity = self.restraint.allow(velocity);
        }
        let spin = velocity.angular.length();
        let is_too_fast = spin.gt(self.most_spin);
        velocity.angular = velocity.angular * is_too_fast.select(self.most_spin / spin, 1.0);
        let turn = velocity.angular * context.substep;
        self.displacement.linear += velocity.linear * context.substep;
        self.displacement.angular += turn;
        self.displacement
            .scatter(&context.displacements, &self.seats);

        let mut rotation = (WideRot::unnormalised(turn) * self.attitude.rotation).normalize();
        let held_back = velocity.linear - self.unconstrained.linear;
        let whirl = spin * spin * self.tumble_per_spin;
        let tumbles = (whirl * whirl).gt(held_back.dot(held_back));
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
        }
        if (tumbles | is_too_fast).any() || self.restraint.any {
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
    let own = attitude.rotation.inverse().rotate(angular);
    let mut momentum = [
        own.x * x.recip_or_zero(),
        own.y * y.recip_or_zero(),
        own.z * z.recip_or_zero(),
    ];
    let rates = WideVec3::new(x - median, y - median, z - median) * substep;
    let angle = rates
        .scale(WideVec3::new(momentum[0], momentum[1], momentum[2]))
        .length();
    let pieces = (angle * TUMBLE_PIECE.recip() + 0.5).round().max(1.0);
    let mut rotation = attitude.rotation;
    for piece in 0..MAX_TUMBLE_PIECES {
        let goes_on = pieces.gt(piece as f32);
        if !goes_on.any() {
            break;
        }
        let rates = rates * goes_on.select(Wide::splat(1.0) / pieces, 0.0);
        turn_about::<L, 0>(rates.x * 0.5, &mut momentum, &mut rotation);
        turn_about::<L, 1>(rates.y * 0.5, &mut momentum, &mut rotation);
        turn_about::<L, 2>(rates.z, &mut momentum, &mut rotation);
        turn_about::<L, 1>(rates.y * 0.5, &mut momentum, &mut rotation);
        turn_about::<L, 0>(rates.x * 0.5, &mut momentum, &mut rotation);
    }
    let momentum = WideVec3::new(momentum[0], momentum[1], momentum[2]);
    let about_momentum = WideRot::unnormalised(momentum * (median * substep));
    let rotation = (rotation * about_momentum).normalize();
    (
        rotation,
        rotation.rotate(momentum.scale(attitude.inverse_inertia)),
    )
}

/// Turns a body about its own axis `I`, and its momentum, which is in its own frame, the other way.
/// The rotation is left unnormalised.
#[inline(always)]
fn turn_about<L: Lanes, const I: usize>(
    rate: Wide<L>,
    momentum: &mut [Wide<L>; 3],
    rotation: &mut WideRot<L>,
) {
    // Most shapes have two equal moments.
    if !rate.abs().gt(0.0).any() {
        return;
    }
    let (j, k) = ((I + 1) % 3, (I + 2) % 3);
    let angle = rate * momentum[I];
    let tangent = (angle * half_tangent_ratio(angle * angle))
        .min(0.5)
        .max(-0.5);
    let sine = tangent * 2.0 / (tangent * tangent + 1.0);
    let (versine, along_j, along_k) = (sine * tangent, momentum[j], momentum[k]);
    momentum[j] += along_k * sine - along_j * versine;
    momentum[k] -= along_j * sine + along_k * versine;

    let (WideVec3 { x, y, z }, w) = (rotation.xyz, rotation.w);
    let (old, mut new) = ([x, y, z], [x, y, z]);
    new[I] += w * tangent;
    new[j] += old[k] * tangent;
    new[k] -= old[j] * tangent;
    *rotation = WideRot {
        xyz: WideVec3::new(new[0], new[1], new[2]),
        w: w - old[I] * tangent,
    };
}
