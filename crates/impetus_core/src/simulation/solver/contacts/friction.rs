//! Coulomb friction at the centre of a manifold: along its two tangents, and twisting about its normal.
//!
//! ```text
//! sliding   |λ| ≤ μ Σ λₙ            a circle, not a box, so that no direction is favoured
//! twist     |λ| ≤ μ Σ λₙ distance
//! ```
//!
//! One constraint for the whole manifold costs less than one for each point. It sticks if the impulse that
//! stops the slip is within the static limit. Otherwise it slides at the dynamic one.

use crate::math::lanes::{Lanes, Wide};
use crate::math::wide::{WideMat3, WideTensor, WideVec3};

#[derive(Clone, Copy, Default)]
pub struct Friction<L: Lanes> {
    pub coefficient: Wide<L>,
    pub static_coefficient: Wide<L>,
    /// The slip that a moving surface, such as a conveyor's, adds along the tangents.
    pub surface_slip: [Wide<L>; 2],
    /// The accumulated impulse: along the two tangents, and about the normal.
    pub impulse: WideVec3<L>,
    /// The change of the friction part of the velocity for each unit of the normal part of the impulse.
    pub normal_coupling: WideMat3<L>,
    /// The effective mass: a 2 by 2 block for the tangents, and last on the diagonal that of the twist.
    mass: WideTensor<L>,
    /// A scalar effective mass that overshoots in no direction.
    sliding_mass: Wide<L>,
    /// The change of the slip along the tangents for a unit twist impulse.
    slide_per_twist: [Wide<L>; 2],
}

impl<L: Lanes> Friction<L> {
    /// `k` is the lower triangle of the manifold's `J M⁻¹ Jᵀ`. Its rows 3 to 5 are friction's.
    #[inline(always)]
    pub fn find_effective_masses(&mut self, k: &[[Wide<L>; 6]; 6]) {
        for (i, column) in self.normal_coupling.0.iter_mut().enumerate() {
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

    /// Stops the slip as far as the normal impulse `load` allows, and returns the change of impulse.
    #[inline(always)]
    pub fn solve(&mut self, slip: WideVec3<L>, load: Wide<L>, max_twist: Wide<L>) -> WideVec3<L> {
        let (old, max_impulse, max_static_impulse) = (
            self.impulse,
            load * self.coefficient,
            load * self.static_coefficient,
        );
        let twist = (old.z - slip.z * self.mass.diagonal.z)
            .min(max_twist)
            .max(-max_twist);
        let x = slip.x + self.surface_slip[0] + self.slide_per_twist[0] * (twist - old.z);
        let y = slip.y + self.surface_slip[1] + self.slide_per_twist[1] * (twist - old.z);

        let [needed_x, needed_y] = self.impulse_for([x, y]);
        let (stuck_x, stuck_y) = (old.x - needed_x, old.y - needed_y);
        let sticks =
            (stuck_x * stuck_x + stuck_y * stuck_y).le(max_static_impulse * max_static_impulse);
        if sticks.all() {
            self.impulse = WideVec3::new(stuck_x, stuck_y, twist);
            return self.impulse - old;
        }
        // Sliding friction must oppose the slip exactly. The 2 by 2 mass would turn it, so use the scalar
        // one.
        let (sliding_x, sliding_y) = (old.x - self.sliding_mass * x, old.y - self.sliding_mass * y);
        let scale = (max_impulse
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
