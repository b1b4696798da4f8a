//! Rolling resistance: a torque against the two tilts of a contact, bounded like Coulomb friction.
//!
//! ```text
//! |torque| ≤ arm · normal force        arm = coefficient · radius
//! ```

use super::friction::Friction;
use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::WideVec3;

#[derive(Clone, Copy, Default)]
pub struct Rolling<L: Lanes> {
    pub arm: Wide<L>,
    /// The accumulated angular impulse, about the two tilt axes.
    impulse: [Wide<L>; 2],
    /// The effective inertia about the contact point, on which friction makes the body pivot.
    mass: Wide<L>,
}

impl<L: Lanes> Rolling<L> {
    /// `free_inverse_mass` is each tilt's inverse effective mass without friction.
    #[inline(always)]
    pub fn find_effective_masses(
        &mut self,
        free_inverse_mass: [Wide<L>; 2],
        friction: &Friction<L>,
    ) {
        let mut inverse_mass = Wide::zero();
        for (free, slip) in free_inverse_mass
            .into_iter()
            .zip(&friction.normal_coupling.0[1..])
        {
            let [x, y] = friction.impulse_for([slip.x, slip.y]);
            inverse_mass = inverse_mass.max(free - (slip.x * x + slip.y * y));
        }
        self.mass = inverse_mass.recip_or_zero();
    }

    /// Sets the impulse, clamped to what the normal impulse `load` allows.
    #[inline(always)]
    pub fn set_clamped(&mut self, [x, y]: [Wide<L>; 2], load: Wide<L>) {
        let scale = (load * self.arm / (x * x + y * y).sqrt().max(1e-30)).min(1.0);
        self.impulse = [x * scale, y * scale];
    }

    /// Its impulse, in the coordinates of the normal part.
    #[inline(always)]
    pub fn normal_part(&self) -> WideVec3<L> {
        WideVec3::new(Wide::zero(), self.impulse[0], self.impulse[1])
    }

    /// Opposes the tilt that will be left once friction has stopped the slip. Returns the change of
    /// impulse.
    #[inline(always)]
    pub fn solve(
        &mut self,
        normal_part: WideVec3<L>,
        slip: WideVec3<L>,
        load: Wide<L>,
        friction: &Friction<L>,
    ) -> WideVec3<L> {
        let old = self.normal_part();
        let [x, y] = friction.impulse_for([
            slip.x + friction.surface_slip[0],
            slip.y + friction.surface_slip[1],
        ]);
        let [_, first, second] = friction.normal_coupling.0;
        let wanted = [
            old.y - self.mass * (normal_part.y - (first.x * x + first.y * y)),
            old.z - self.mass * (normal_part.z - (second.x * x + second.y * y)),
        ];
        self.set_clamped(wanted, load);
        self.normal_part() - old
    }
}
