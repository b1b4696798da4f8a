//! Coulomb friction at a manifold's centre: along its two tangents, and about its normal.

use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::{WideMat3, WideTensor, WideVec3};

#[derive(Clone, Copy, Default)]
pub struct Friction<L: Lanes> {
    pub coefficient: Wide<L>,
    pub static_coefficient: Wide<L>,
    /// The slip that running surfaces add, along the tangents.
    pub drift: [Wide<L>; 2],
    /// Along the tangents, and about the normal.
    pub impulse: WideVec3<L>,
    /// The change of the slip velocities for each unit of normal impulse.
    pub slip_per_normal: WideMat3<L>,
    /// The inverse of the tangents' 2 by 2 block, and the twist's mass on the diagonal's end.
    mass: WideTensor<L>,
    /// One mass that is safe in every direction.
    sliding_mass: Wide<L>,
    /// The change of the tangents' velocities for a unit of twist.
    slide_per_twist: [Wide<L>; 2],
}

impl<L: Lanes> Friction<L> {
    /// `k` is the lower triangle of the coupling between the normal and slip velocities and impulses.
    #[inline(always)]
    pub fn find_effective_masses(&mut self, k: &[[Wide<L>; 6]; 6]) {
        for (i, column) in self.slip_per_normal.0.iter_mut().enumerate() {
            *column = WideVec3::new(k[3][i], k[4][i], k[5][i]);
        }
        self.slide_per_twist = [k[5][3], k[5][4]];
        self.sliding_mass = (k[3][3].max(k[4][4]) + k[4][3].abs()).recip_or_zero();
        // Scaled first, so that the determinant neither overflows nor underflows at any mass.
        let (xx, yy, xy) = (
            k[3][3] * self.sliding_mass,
            k[4][4] * self.sliding_mass,
            k[4][3] * self.sliding_mass,
        );
        let scale = (xx * yy - xy * xy).recip_or_zero() * self.sliding_mass;
        self.mass.diagonal = WideVec3::new(yy * scale, xx * scale, k[5][5].recip_or_zero());
        self.mass.xy = -xy * scale;
    }

    /// The impulse that causes this slip along the tangents.
    #[inline(always)]
    pub fn impulse_for(&self, [x, y]: [Wide<L>; 2]) -> [Wide<L>; 2] {
        [
            self.mass.diagonal.x * x + self.mass.xy * y,
            self.mass.xy * x + self.mass.diagonal.y * y,
        ]
    }

    /// Stops the slip as far as the load allows, and gives the change of impulse.
    #[inline(always)]
    pub fn resist(&mut self, slip: WideVec3<L>, load: Wide<L>, most_twist: Wide<L>) -> WideVec3<L> {
        let (old, most, most_at_rest) = (
            self.impulse,
            load * self.coefficient,
            load * self.static_coefficient,
        );
        let twist = (old.z - slip.z * self.mass.diagonal.z)
            .min(most_twist)
            .max(-most_twist);
        let x = slip.x + self.drift[0] + self.slide_per_twist[0] * (twist - old.z);
        let y = slip.y + self.drift[1] + self.slide_per_twist[1] * (twist - old.z);

        let [needed_x, needed_y] = self.impulse_for([x, y]);
        let (stuck_x, stuck_y) = (old.x - needed_x, old.y - needed_y);
        let sticks = (stuck_x * stuck_x + stuck_y * stuck_y).le(most_at_rest * most_at_rest);
        // Sliding friction opposes the slip exactly, which takes the same mass in every direction.
        let (sliding_x, sliding_y) = (old.x - self.sliding_mass * x, old.y - self.sliding_mass * y);
        let scale = (most
            / (sliding_x * sliding_x + sliding_y * sliding_y)
                .sqrt()
                .max(1e-30))
        .min(1.0);
        let (x, y) = (
            sticks.select(stuck_x, sliding_x * scale),
            sticks.select(stuck_y, sliding_y * scale),
        );
        self.impulse = WideVec3::new(x, y, twist);
        self.impulse - old
    }
}
