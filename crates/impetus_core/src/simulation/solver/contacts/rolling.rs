//! Rolling resistance: a torque against a contact's tilt, of at most its load times an arm.

use super::friction::Friction;
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::WideVec3;

#[derive(Clone, Copy, Default)]
pub struct Rolling<L: Lanes> {
    pub arm: Wide<L>,
    /// Of the two tilts.
    impulse: [Wide<L>; 2],
    /// About the point of contact, on which friction makes the body pivot.
    mass: Wide<L>,
}

impl<L: Lanes> Rolling<L> {
    /// `free_give` is how each tilt would answer to its own impulse without friction.
    #[inline(always)]
    pub fn find_effective_masses(
        &mut self,
        free_inverse_mass: [Wide<L>; 2],
        friction: &Friction<L>,
    ) {
        let mut inverse_mass = Wide::zero();
        for (free, slip) in free_inverse_mass
            .into_iter()
            .zip(&friction.slip_per_normal.0[1..])
        {
            let [x, y] = friction.impulse_for([slip.x, slip.y]);
            inverse_mass = inverse_mass.max(free - (slip.x * x + slip.y * y));
        }
        self.mass = inverse_mass.recip_or_zero();
    }

    /// Takes on as much of an impulse as the load allows.
    #[inline(always)]
    pub fn limit(&mut self, [x, y]: [Wide<L>; 2], load: Wide<L>) {
        let scale = (load * self.arm / (x * x + y * y).sqrt().max(1e-30)).min(1.0);
        self.impulse = [x * scale, y * scale];
    }

    /// Its impulse, as a normal impulse.
    #[inline(always)]
    pub fn normal_part(&self) -> WideVec3<L> {
        WideVec3::new(Wide::zero(), self.impulse[0], self.impulse[1])
    }

    /// Opposes the tilt that will be left once friction has stopped the slip, and gives the change of impulse.
    #[inline(always)]
    pub fn resist(
        &mut self,
        normal_part: WideVec3<L>,
        slip: WideVec3<L>,
        load: Wide<L>,
        friction: &Friction<L>,
    ) -> WideVec3<L> {
        let old = self.normal_part();
        let [x, y] = friction.impulse_for([slip.x + friction.drift[0], slip.y + friction.drift[1]]);
        let [_, first, second] = friction.slip_per_normal.0;
        let wanted = [
            old.y - self.mass * (normal_part.y - (first.x * x + first.y * y)),
            old.z - self.mass * (normal_part.z - (second.x * x + second.y * y)),
        ];
        self.limit(wanted, load);
        self.normal_part() - old
    }
}
