//! x

use super::system::RowDef;
use crate::simulation::tuning::{
    BOUNDED_WEIGHT, HARD_WEIGHT, MAX_CARRIED_SPEED, MAX_LEVER_PER_RADIUS, MAX_MOTOR_WEIGHT,
};

/// The weights `W` of an assembly's rows. They follow its whole mass, so any load is borne alike.
#[derive(Clone, Copy, Default)]
pub struct Weights {
    linear: f64,
    pub radius: f32,
}

impl Weights {
    /// A motor's impulse in a substep counts as the mass that it would give a metre a second.
    pub fn new(mass: f64, radius: f32, strongest_motor: f32) -> Self {
        let load = f64::from(strongest_motor)
            .min(MAX_MOTOR_WEIGHT * mass)
            .max(mass);
        Self {
            linear: HARD_WEIGHT * load,
            radius,
        }
    }

    /// Of a lock or a limit on a body of this reach: along, and about.
    #[inline(always)]
    pub fn hard(self, reach: f32) -> [f64; 2] {
        let lever = f64::from(self.radius.min(MAX_LEVER_PER_RADIUS * reach));
        [self.linear, self.linear * lever * lever]
    }

    /// Makes a hard row a motor's or friction's, which must lose against a limit. It would then creep,
    /// so it goes on from its last impulse, as in the augmented Lagrangian method.
    #[inline(always)]
    pub fn soften(row: &mut RowDef, last_impulse: f32) {
        row.weight *= BOUNDED_WEIGHT / HARD_WEIGHT;
        let most = row.weight * MAX_CARRIED_SPEED;
        row.carried = f64::from(last_impulse).min(most).max(-most);
    }
}
