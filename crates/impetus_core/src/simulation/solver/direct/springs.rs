//! The mass that a spring moves, which turns its frequency into a stiffness.
//!
//! It is the coordinate's effective mass with every lock of its articulation in place, `1 / (J A⁻¹ Jᵀ)`.
//! It is found once, and again only when the articulation changes: a stiffness that followed the pose
//! could be pumped for energy.

use arrayvec::ArrayVec;

use super::joints::{DirectJoint, JointPart};
use super::system::System;
use crate::math::lanes::Lanes;
use crate::simulation::assemblies::Pattern;
use crate::simulation::six_axis::TWIST;
use crate::simulation::state::{Articulation, SpringMasses};

impl SpringMasses {
    /// Whether they still serve these parts of a joint.
    pub fn serve(&self, articulation: Articulation, parts: &[JointPart], mixes: bool) -> bool {
        let mut needy = parts.iter().filter(|part| part.needs_mass());
        self.articulation == articulation
            && needy.all(|part| self.masses[part.coordinate] > 0.0)
            && (mixes || self.mixing == [[0.0; 6]; 6])
    }

    /// The system has been factored with its rigid rows alone. `radius` is the assembly's.
    pub fn measure<L: Lanes>(
        joint: &DirectJoint,
        parts: &[JointPart],
        (articulation, radius): (Articulation, f32),
        mixes: bool,
        system: &mut System,
        pattern: &Pattern,
    ) -> Self {
        let mut rows = ArrayVec::<usize, 6>::new();
        for row in joint.parts.clone().filter(|&row| parts[row].needs_mass()) {
            if rows
                .last()
                .is_none_or(|&last| parts[last].coordinate != parts[row].coordinate)
            {
                rows.push(row);
            }
        }
        let mut coupling = [[0.0; 6]; 6];
        let mut mixing = [[0.0; 6]; 6];
        for (i, &row) in rows.iter().enumerate() {
            (coupling[i], mixing[i][i]) = (system.response::<L>(pattern, row, &rows), 1.0);
        }
        let mut moved = Self {
            articulation,
            ..Self::default()
        };
        for (i, &row) in rows.iter().enumerate() {
            // A coordinate that other joints lock would seem to move a boundless mass.
            let coordinate = parts[row].coordinate;
            let most = articulation.mass
                * if coordinate < TWIST {
                    1.0
                } else {
                    radius * radius
                };
            let inverse_mass = coupling[i][i].max(1e-2 / f64::from(most));
            moved.masses[coordinate] = inverse_mass.recip() as f32;
            moved.mixing[coordinate][..i]
                .iter_mut()
                .zip(mixing[i])
                .for_each(|(to, from)| *to = from as f32);
            for later in (i + 1..rows.len()).filter(|_| mixes) {
                let (share, above) = (coupling[later][i] / inverse_mass, (coupling[i], mixing[i]));
                super::matrix::add_scaled(&mut coupling[later], &above.0, -share);
                super::matrix::add_scaled(&mut mixing[later], &above.1, -share);
            }
        }
        moved
    }
}
