//! The weights `W` of an assembly's rows: a penalty on each row's velocity error, in units of mass.
//!
//! A row of weight `w` that holds a mass `m` leaves `m / (m + w)` of its error. `1 / w` is what other engines
//! call compliance or constraint force mixing. The weights are multiples of the assembly's *whole* mass, so
//! a light link holds a heavy load as well as a heavy link does.

use super::system::RowDef;
use crate::simulation::BodyId;
use crate::simulation::solver::context::Context;
use crate::simulation::tuning::{
    BOUNDED_WEIGHT, HARD_WEIGHT, MAX_BASE_IMPULSE_SPEED, MAX_LEVER_PER_RADIUS, MAX_MOTOR_WEIGHT,
    PLAIN_REDUCTION,
};

#[derive(Clone, Copy, Default)]
pub struct Weights {
    /// The weight of a hard linear row.
    linear: f64,
    /// By how much gears have raised that. A motor's weight must not follow, or it would beat a limit again.
    pub gearing: f64,
    /// The radius of the whole assembly.
    pub radius: f32,
}

impl Weights {
    /// The weights of an assembly with these dynamic bodies. Also returns the size of the velocity that
    /// gravity and forces add to them in a substep, as `√(Δvᵀ M Δv)`.
    pub fn of_bodies(
        ids: impl Iterator<Item = BodyId>,
        strongest_motor: f32,
        reduction: f64,
        context: &Context,
    ) -> (Self, f64) {
        let (state, mut origin) = (context.state, None);
        let (mut mass, mut radius, mut squares) = (0.0, 0.0_f32, 0.0);
        for body in ids.map(|id| &state.bodies[id]) {
            let offset = origin
                .get_or_insert(body.frame)
                .offset_to(body.frame.position);
            mass += f64::from(body.mass);
            radius = radius.max(offset.length() + body.extent.bounding_radius);
            squares += f64::from(body.mass)
                * f64::from(body.acceleration(state.settings.gravity).length_squared());
        }
        let weights = Self::new(mass, radius, strongest_motor, reduction);
        (weights, squares.sqrt() * f64::from(context.substep))
    }

    /// `strongest_motor` is an impulse per substep. It counts as the mass that it would speed up by 1 m/s,
    /// so that a limit beats any motor. Through gears of a `reduction`, a row seems softer by its square.
    fn new(mass: f64, radius: f32, strongest_motor: f32, reduction: f64) -> Self {
        let leverage = (reduction / PLAIN_REDUCTION).max(1.0);
        let most = MAX_MOTOR_WEIGHT * mass;
        let direct = f64::from(strongest_motor).min(most).max(mass);
        let load = (direct * leverage * leverage).min(most);
        Self {
            linear: HARD_WEIGHT * load,
            gearing: load / direct,
            radius,
        }
    }

    /// The linear and the angular weight of a lock or a limit on a body of this bounding radius.
    #[inline(always)]
    pub fn hard(self, bounding_radius: f32) -> [f64; 2] {
        let lever = f64::from(self.radius.min(MAX_LEVER_PER_RADIUS * bounding_radius));
        [self.linear, self.linear * lever * lever]
    }

    /// Lowers a hard row's weight to that of a motor or of friction, which must lose against a limit. Such
    /// a row would creep, so it starts from its last impulse, as in the augmented Lagrangian method.
    #[inline(always)]
    pub fn make_bounded(row: &mut RowDef, last_impulse: f32) {
        row.weight *= BOUNDED_WEIGHT / HARD_WEIGHT;
        let max = row.weight * MAX_BASE_IMPULSE_SPEED;
        row.base_impulse = f64::from(last_impulse).min(max).max(-max);
    }
}
