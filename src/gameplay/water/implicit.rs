//! The impulse that a fluid gives one body in a step, by the θ-method and Newton's method.
//!
//! Water is a very stiff spring and damper to a beach ball or a sheet of foam, which an explicit step would fling away.
//! So the force F is taken at the velocity e, part of the way to the new one, and at the pose that e leads to:
//!
//! ```text
//! impulse     p = Δt F(x + lead · e, e)
//! velocity    e = v + w M⁻¹ (p + all other impulses)          lead = (1 + w) Δt / 2
//! ```
//!
//! The implicitness is `w = max(0, 1 - M / A)`, where A bounds the damping and stiffness `Δt D + Δt² K`. It is the
//! least that makes the step stable. For most bodies it is zero, which takes one evaluation, and keeps the period and
//! nearly all the energy of bobbing. For the lightest it nears one, which is the backward Euler method.
//!
//! Buoyancy levels off at both ends of its range, where Newton's method would cycle. So each step has a line search
//! (Nocedal and Wright, "Numerical Optimization", chapter 3).

use super::floater::{Floater, inverse_mass};
use super::forces::Load;
use super::spatial::{Matrix6, Vector6};
use crate::clipping::Clipped;
use crate::{BodyState, StepLoad};

/// The most times that one solve may evaluate the forces. A body at rest needs one.
const MAX_EVALUATIONS: usize = 48;
/// The error that is left in the velocity, as a share of the speeds in play.
const TOLERANCE: f64 = 1e-4;
/// The force is taken to be linear over this many times that error.
const LINEAR_RANGE: f64 = 100.0;
/// The same for a mild force: one on a body that is wholly submerged, or that is less implicit than [`MILD`].
const MILD_RANGE: f64 = 500.0;
const MILD: f64 = 0.95;
/// The most that one of Newton's steps may turn the body, in radians. Farther round there are other solutions.
const MAX_TURN: f64 = 0.5;
/// A line search ends once the slope along it has fallen to this share.
const FLAT_ENOUGH: f64 = 0.1;

/// A dynamic body's step, as far as it is known.
#[derive(Clone)]
pub struct Forecast<'a> {
    pub body: BodyState,
    /// `None` for a dry body that only touches a floating one.
    pub floater: Option<&'a Floater<'a>>,
    /// The last evaluation.
    pub load: Option<Load>,
    /// The change of velocity per unit of further impulse, once the fluid has answered it.
    pub response: Matrix6,
    inverse_mass: Matrix6,
    start: Vector6,
    /// The impulse of gravity, forces and constraints.
    others: Vector6,
    impulse: Vector6,
    /// The impulse that the fluid takes back per unit of velocity gained.
    resistance: Matrix6,
    /// The velocity for which the force was last evaluated.
    evaluated: Vector6,
    /// Whether the force there was mild, and was taken to be linear.
    is_rough: bool,
}

impl<'a> Forecast<'a> {
    /// `start` is the velocity after the step's impulses, and `force` is all that acts but gravity and the fluid.
    pub fn new(
        body: BodyState,
        floater: Option<&'a Floater<'a>>,
        start: Vector6,
        mut force: Vector6,
    ) -> Self {
        force.linear += body.gravity.as_dvec3() * f64::from(body.mass);
        Self {
            body,
            floater,
            load: None,
            response: inverse_mass(&body),
            inverse_mass: inverse_mass(&body),
            start,
            others: force * f64::from(body.time_step),
            impulse: Vector6::default(),
            resistance: Matrix6::default(),
            evaluated: start,
            is_rough: false,
        }
    }

    pub fn implicitness(&self) -> f64 {
        self.floater.map_or(0.0, |it| it.implicitness)
    }

    /// At the end of the step.
    pub fn velocity(&self) -> Vector6 {
        self.start + self.inverse_mass * (self.impulse + self.others)
    }

    /// That of its fastest point, at the end of the step.
    pub fn speed(&self) -> f64 {
        (self.velocity()).speed_within(self.body.bounding_radius.into())
    }

    /// The error in velocity that does not matter.
    pub fn tolerance(&self) -> f64 {
        let fall = f64::from(self.body.gravity.length() * self.body.time_step);
        TOLERANCE * (fall + self.start.speed_within(self.body.bounding_radius.into()))
    }

    /// Whether the fluid's force is linear over a change of velocity.
    pub fn is_slight(&self, change: Vector6) -> bool {
        let range = if self.is_rough {
            MILD_RANGE
        } else {
            LINEAR_RANGE
        };
        change.speed_within(self.body.bounding_radius.into()) <= range * self.tolerance()
    }

    /// Whether the last evaluation still holds.
    pub fn is_as_evaluated(&self) -> bool {
        self.implicitness() == 0.0 || self.is_slight(self.velocity() - self.evaluated)
    }

    /// Adds a constraint's impulse, and the fluid's answer to it as the last solve foresees that.
    pub fn push(&mut self, impulse: Vector6) {
        self.others += impulse;
        self.impulse = self.impulse - self.resistance * (self.response * impulse);
    }

    /// How far the fluid's impulse alone would move the body in a step, in radii.
    pub fn travel(&self) -> f64 {
        let radius = f64::from(self.body.bounding_radius);
        (self.inverse_mass * self.impulse).speed_within(radius) * f64::from(self.body.time_step)
            / radius
    }

    /// Has a constraint's impulse applied with the fluid's, in place of by the simulation.
    pub fn take_over(&mut self, impulse: Vector6) {
        self.impulse += impulse;
        self.others = self.others - impulse;
    }

    /// The greatest acceleration of any of its points.
    pub fn acceleration(&self) -> f64 {
        (self.velocity() - self.start).speed_within(self.body.bounding_radius.into())
            / f64::from(self.body.time_step)
    }

    /// Finds the fluid's impulse, given all the others.
    pub fn solve(&mut self, scratch: &mut Clipped) {
        self.iterate(false, scratch);
    }

    /// The same, while the impulses of joints are still being found. Those on a taut rope are far out of balance at
    /// first, so a mild force is only linearised.
    pub fn improve(&mut self, scratch: &mut Clipped) {
        self.iterate(true, scratch);
    }

    fn iterate(&mut self, may_be_rough: bool, scratch: &mut Clipped) {
        let Some(floater) = self.floater else { return };
        let step = f64::from(self.body.time_step);
        if floater.implicitness == 0.0 {
            let load = (self.load).get_or_insert_with(|| Load::on(floater, self.start, scratch));
            self.impulse = load.total() * step;
            return;
        }
        let (is_first, radius) = (self.load.is_none(), f64::from(self.body.bounding_radius));
        let has_strayed =
            (self.velocity() - self.start).speed_within(radius) * step > MAX_TURN * radius;
        if is_first || (self.is_rough && has_strayed) {
            // The first guess is that the velocity does not change.
            self.impulse = self.others * -1.0;
        }
        let mut budget = MAX_EVALUATIONS;
        let mut load = self.evaluate(floater, self.impulse, scratch);
        loop {
            self.resistance = load.resistance * (step * floater.implicitness);
            let softening = (Matrix6::IDENTITY + self.resistance * self.inverse_mass).inverse();
            self.response = self.inverse_mass * softening;
            let change = softening * (load.total() * step - self.impulse);
            let error = self.inverse_mass * change;
            let is_submerged = load.deepest.is_some() && load.waterplane.weight == 0.0;
            self.is_rough = may_be_rough && (is_submerged || floater.implicitness < MILD);
            self.evaluated = self.velocity();
            if error.speed_within(radius) <= self.tolerance()
                || (self.is_rough && (is_first || self.is_slight(error)))
            {
                self.impulse = match load.deepest {
                    Some(_) => self.impulse + change,
                    None => Vector6::default(),
                };
                break;
            } else if budget == 0 {
                break;
            }
            let turn = error.angular.length() * floater.lead();
            let change = change * (MAX_TURN / turn.max(MAX_TURN));
            load = self.search(floater, &load, change, &mut budget, scratch);
        }
        self.load = Some(load);
    }

    fn evaluate(&self, floater: &Floater, impulse: Vector6, scratch: &mut Clipped) -> Load {
        let gain = self.inverse_mass * (impulse + self.others);
        Load::on(floater, self.start + gain * floater.implicitness, scratch)
    }

    /// Adds as much of a change as zeroes the residual along it, by Newton's method within a bracket.
    fn search(
        &mut self,
        floater: &Floater,
        from: &Load,
        change: Vector6,
        budget: &mut usize,
        scratch: &mut Clipped,
    ) -> Load {
        let (step, direction) = (f64::from(self.body.time_step), self.inverse_mass * change);
        let enough = FLAT_ENOUGH * direction.dot(self.impulse - from.total() * step).abs();
        let (mut low, mut high, mut share) = (0.0, 1.0, 1.0);
        loop {
            let impulse = self.impulse + change * share;
            let load = self.evaluate(floater, impulse, scratch);
            let residual = direction.dot(impulse - load.total() * step);
            *budget -= 1;
            let is_short = residual < 0.0;
            if residual.abs() <= enough || (is_short && (share == 1.0 || *budget == 0)) {
                self.impulse = impulse;
                return load;
            } else if *budget == 0 {
                // An impulse that overshoots could add energy.
                self.impulse += change * low;
                return self.evaluate(floater, self.impulse, scratch);
            }
            *(if is_short { &mut low } else { &mut high }) = share;
            let slope =
                direction.dot(change + load.resistance * direction * (step * floater.implicitness));
            let newton = share - residual / slope;
            // A step that hardly narrows the bracket is replaced by bisection.
            let margin = 0.01 * (high - low);
            share = match low + margin < newton && newton < high - margin {
                true => newton,
                false => low.midpoint(high),
            };
        }
    }

    /// The fluid's impulse, as the simulation must apply it.
    ///
    /// A force changes the velocity gradually, and so would carry a body past the pose that was solved for. So the
    /// implicit share of the change is an impulse.
    pub fn step_load(&self) -> StepLoad {
        if self.impulse == Vector6::default() {
            return StepLoad::default();
        }
        let sudden = (self.impulse + self.others) * self.implicitness();
        let steady = (self.impulse - sudden) * f64::from(self.body.time_step).recip();
        StepLoad {
            force: steady.linear.as_vec3(),
            torque: steady.angular.as_vec3(),
            impulse: sudden.linear.as_vec3(),
            angular_impulse: sudden.angular.as_vec3(),
        }
    }
}
