//! Semi-implicit (symplectic) Euler, for a batch of bodies.
//!
//! ```text
//! v ← (v + h a) / (1 + h damping)     before the constraints are solved
//! x ← x + h v                         after
//! q ← normalise(exp(h ω) q)           
//! ```
//!
//! A body whose moments of inertia differ is rotated by [`super::gyroscopic`] instead, unless its
//! constraints dwarf that term.
//!
//! A contact keeps its Jacobian and inertia tensors for a whole step. That fails for a slender body. An
//! impact gives it a huge spin about its long axis, and once that axis has turned a little, the old tensor
//! takes this for a huge spin across it. So the *swing* is tracked: the rotation of the long axis since the
//! step began. Contacts undo it when they read the spin, and redo it when they write.

use std::mem::offset_of;

use super::axis_locks::WideAxisLocks;
use super::context::Context;
use super::gyroscopic::gyroscopic_step;
use super::schedule::Hosts;
use super::solver_bodies::{Indices, MassFrame, Spatial, pack_mass_frame, pack_spatial};
use super::speed_limits::SpeedLimits;
use crate::math::Vec3;
use crate::math::lanes::{Lanes, Row, Rows, Wide, prefetch};
use crate::math::wide::{WideRot, WideVec3};
use crate::simulation::BodyId;
use crate::simulation::state::Body;
use crate::simulation::tuning::MIN_GYROSCOPIC_SHARE;

#[derive(Clone, Default)]
pub struct BodyBatch<L: Lanes> {
    indices: Indices,
    mass_frame: MassFrame<L>,
    /// `h a`: what gravity and forces add to the velocity in a substep.
    velocity_gain: Spatial<L>,
    /// `1 / (1 + h damping)`, linear and angular.
    damping_factors: [Wide<L>; 2],
    /// The gyroscopic term is skipped while constraints change the velocity by more than this times `|ω|²`.
    gyroscopic_threshold: Wide<L>,
    /// The velocity before any constraint acted in this substep.
    unconstrained: Spatial<L>,
    displacement: Spatial<L>,
    axis_locks: WideAxisLocks<L>,
    speed_limits: SpeedLimits<L>,
    has_dominance: bool,
    /// Whether any lane is slender.
    pub is_slender: bool,
    /// In the body's own frame. Zero in a lane that is not slender.
    long_axis: WideVec3<L>,
    swing: WideRot<L>,
}

impl<L: Lanes> BodyBatch<L> {
    /// Copies the bodies of batch `index` from the state into the solver's tables.
    #[inline(always)]
    pub fn prepare(
        &mut self,
        index: usize,
        bodies: &[Option<BodyId>],
        hosts: &Hosts,
        context: &Context,
    ) {
        let (first, gravity) = (index * L::COUNT, context.state.settings.gravity);
        (self.indices, self.axis_locks) = (Indices::default(), WideAxisLocks::free());
        (self.unconstrained, self.displacement) = (Spatial::zero(), Spatial::zero());
        (self.speed_limits.any, self.has_dominance) = (false, false);
        let (mut locked_by_inertia, mut pulls) = (Wide::<L>::zero(), Rows::default());
        for (lane, solver_index) in (first..first + L::COUNT).enumerate() {
            if let Some(&Some(later)) = bodies.get(solver_index + L::COUNT) {
                prefetch(
                    &context.state.bodies[later],
                    offset_of!(Body, def.sleep_threshold),
                );
            }
            let Some(id) = bodies[solver_index] else {
                continue;
            };
            let body = &context.state.bodies[id];
            self.indices.set(lane, solver_index as u32);
            self.axis_locks.set(lane, body);
            let (mut linear, mut pull) = (body.linear_velocity, body.acceleration(gravity));
            if body.is_dynamic() {
                self.speed_limits.set(lane, body);
                self.has_dominance |= body.def.dominance != 0;
                if body.free_principal_axes() != Vec3::ONE {
                    locked_by_inertia.set(lane, 1.0);
                }
            }
            if context.any_cruises
                && let Some(cruise) =
                    &context.state.bodies[hosts.of(solver_index).unwrap_or(id)].cruise
            {
                linear = body.velocity_relative_to(cruise.reference);
                // Damping and speed limits act on the velocity in the world, whatever it is solved relative to.
                let reference = cruise.reference.as_vec3();
                if body.def.linear_damping > 0.0 {
                    pull -= reference * body.def.linear_damping;
                }
                self.speed_limits.set_reference(lane, reference);
            }
            if body.is_dynamic() {
                let (Vec3 { x, y, z }, def) = (body.angular_acceleration, &body.def);
                pulls[lane] = Row([
                    pull.x,
                    pull.y,
                    pull.z,
                    def.linear_damping,
                    x,
                    y,
                    z,
                    def.angular_damping,
                ]);
            }
            (context.velocities).set(solver_index, pack_spatial(linear, body.angular_velocity));
            context.displacements.set(solver_index, Row::default());
            context.mass_frames.set(solver_index, pack_mass_frame(body));
        }
        self.mass_frame = MassFrame::gather(&context.mass_frames, &self.indices);
        let [
            x,
            y,
            z,
            linear_damping,
            about_x,
            about_y,
            about_z,
            angular_damping,
        ] = Wide::from_rows(&pulls);
        self.velocity_gain = Spatial {
            linear: WideVec3::new(x, y, z) * context.substep,
            angular: WideVec3::new(about_x, about_y, about_z) * context.substep,
        };
        self.damping_factors = [linear_damping, angular_damping];
        for damping_factors in &mut self.damping_factors {
            *damping_factors = Wide::splat(1.0) / (*damping_factors * context.substep + 1.0);
        }
        let WideVec3 { x, y, z } = self.mass_frame.inverse_inertia;
        let min = x.min(y).min(z);
        let rotates_freely = self.axis_locks.rotates_freely() & locked_by_inertia.le(0.0);
        let is_uneven = x.max(y).max(z).gt(min * 1.0001) & rotates_freely;
        let radius_of_gyration = (self.mass_frame.inverse_mass * min.recip_or_zero()).sqrt();
        self.gyroscopic_threshold = is_uneven.select(
            radius_of_gyration * (context.substep / MIN_GYROSCOPIC_SHARE),
            0.0,
        );

        let is_slender = self.mass_frame.is_slender() & rotates_freely;
        self.is_slender = is_slender.any();
        if self.is_slender {
            let max = is_slender.select(x.max(y).max(z), f32::INFINITY);
            let is_long = |inverse: Wide<L>| max.le(inverse).select(1.0, 0.0);
            // An inertia that was given may have two least moments, and then the first counts.
            let (x, y, z) = (is_long(x), is_long(y), is_long(z));
            self.long_axis = WideVec3::new(x, (y - x).max(0.0), (z - y - x).max(0.0));
        }
    }

    /// Starts the step with no swing. Only a group with a slender body needs this.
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
        MassFrame {
            rotation: self.swing,
            ..MassFrame::zero()
        }
        .scatter(&context.swings, &self.indices);
    }

    /// Sets the rotation. If any lane is slender, returns the shortest rotation between its old and its new
    /// long axis.
    #[inline(always)]
    fn turn_to(&mut self, rotation: WideRot<L>) -> Option<WideRot<L>> {
        let old = std::mem::replace(&mut self.mass_frame.rotation, rotation);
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
        Some(arc)
    }

    #[inline(always)]
    fn scatter_rotations(&self, context: &Context) {
        self.mass_frame.scatter(&context.mass_frames, &self.indices);
        if self.is_slender {
            self.scatter_swing(context);
        }
    }

    /// Adds to the step's displacement, from which contacts update their gaps.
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

    /// Applies the direct solver's position correction. The spin is rotated with the body, which keeps its
    /// energy.
    #[inline(always)]
    pub fn correct(&mut self, context: &Context) {
        let mut correction = Spatial::<L>::gather(&context.corrections, &self.indices);
        let Spatial { linear, angular } = correction;
        let stays = linear.is_zero() & angular.is_zero();
        if stays.all() {
            return;
        }
        Spatial::<L>::zero().scatter(&context.corrections, &self.indices);
        let mut velocity = Spatial::<L>::gather(&context.velocities, &self.indices);
        if self.axis_locks.any {
            correction = self.axis_locks.allow(correction);
        }
        self.displace(correction.linear, correction.angular, context);
        let (turn, old) = (
            WideRot::exp_unnormalised(correction.angular).normalize(),
            self.mass_frame.rotation,
        );
        velocity.angular = turn.rotate(velocity.angular);
        velocity.scatter(&context.velocities, &self.indices);
        let old_swing = self.swing;
        self.turn_to(WideRot::select(stays, old, (turn * old).normalize()));
        self.swing = WideRot::select(stays, old_swing, self.swing);
        self.scatter_rotations(context);
    }

    /// Whether contacts must look at its bodies to learn how they yield.
    pub fn has_locks(&self) -> bool {
        self.axis_locks.any || self.has_dominance
    }

    /// Adds gravity and forces, and damps.
    ///
    /// Contacts keep their Jacobians for the step, so their warm start repeats the last substep's change of
    /// velocity. With `warm_start` that change is added here, which is far less work than visiting the
    /// contacts.
    #[inline(always)]
    pub fn integrate_velocities(&mut self, context: &Context, warm_start: bool) {
        let before = Spatial::<L>::gather(&context.velocities, &self.indices);
        let mut free = Spatial {
            linear: (before.linear + self.velocity_gain.linear) * self.damping_factors[0],
            angular: (before.angular + self.velocity_gain.angular) * self.damping_factors[1],
        };
        if self.speed_limits.any {
            free = self.speed_limits.apply(free);
        }
        let mut velocity = free;
        if warm_start {
            velocity.linear += before.linear - self.unconstrained.linear;
            velocity.angular += before.angular - self.unconstrained.angular;
        }
        self.unconstrained = free;
        velocity.scatter(&context.velocities, &self.indices);
    }

    /// Moves and rotates the bodies by one substep.
    #[inline(always)]
    pub fn integrate_positions(&mut self, context: &Context) {
        let mut velocity = Spatial::<L>::gather(&context.velocities, &self.indices);
        if self.axis_locks.any {
            velocity = self.axis_locks.allow(velocity);
        }
        let spin = velocity.angular.length();
        let turn = velocity.angular * context.substep;
        self.displace(velocity.linear * context.substep, turn, context);

        let mut from_constraints = velocity.angular - self.unconstrained.angular;
        let mut rotation = (WideRot::exp_unnormalised(turn) * self.mass_frame.rotation).normalize();
        let constraint_change = velocity.linear - self.unconstrained.linear;
        let gyroscopic_size = spin * spin * self.gyroscopic_threshold;
        let is_gyroscopic =
            (gyroscopic_size * gyroscopic_size).gt(constraint_change.dot(constraint_change));
        if is_gyroscopic.any() {
            let (free_rotation, angular) =
                gyroscopic_step(&self.mass_frame, velocity.angular, context.substep);
            rotation = WideRot::select(is_gyroscopic, free_rotation, rotation);
            velocity.angular = WideVec3::select(is_gyroscopic, angular, velocity.angular);
        }
        let mut has_turned = is_gyroscopic;
        if let Some(arc) = self.turn_to(rotation) {
            from_constraints = arc.rotate(from_constraints);
            has_turned = has_turned | self.long_axis.dot(self.long_axis).gt(0.0);
        }
        self.scatter_rotations(context);
        // Keeps `velocity - unconstrained` equal to what the constraints gave, for the next warm start.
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
