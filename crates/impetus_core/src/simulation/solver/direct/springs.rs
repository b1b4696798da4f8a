//! The effective mass `m` of a spring, which turns its frequency `f` into the stiffness `m (2π f)²`.
//!
//! It is `1 / (J A⁻¹ Jᵀ)`, where `A` is the assembly's matrix with all its locks, so it counts whatever is
//! rigidly attached. It is measured once, and again only when the articulation changes. A stiffness that
//! followed the pose could be pumped for energy.

use arrayvec::ArrayVec;

use super::joints::{DirectJoint, JointRow};
use super::system::System;
use crate::math::lanes::Lanes;
use crate::simulation::assemblies::Pattern;
use crate::simulation::six_axis::TWIST;
use crate::simulation::state::{Articulation, SpringMasses};

impl SpringMasses {
    /// Whether they are still valid for these rows of a joint.
    pub fn are_valid(
        &self,
        articulation: Articulation,
        joint_rows: &[JointRow],
        is_flexible_weld: bool,
    ) -> bool {
        let mut users = joint_rows.iter().filter(|joint_row| joint_row.needs_mass());
        self.articulation == articulation
            && users.all(|joint_row| self.masses[joint_row.coordinate] > 0.0)
            && (is_flexible_weld || self.mixing == [[0.0; 6]; 6])
    }

    /// `system` has been factorised with its locks alone, and `radius` is the assembly's. For a flexible weld, the
    /// rows are also decoupled from each other by Gaussian elimination.
    pub fn measure<L: Lanes>(
        joint: &DirectJoint,
        joint_rows: &[JointRow],
        (articulation, radius): (Articulation, f32),
        is_flexible_weld: bool,
        system: &mut System,
        pattern: &Pattern,
    ) -> Self {
        let mut rows = ArrayVec::<usize, 6>::new();
        for row in joint
            .joint_rows
            .clone()
            .filter(|&row| joint_rows[row].needs_mass())
        {
            if rows
                .last()
                .is_none_or(|&last| joint_rows[last].coordinate != joint_rows[row].coordinate)
            {
                rows.push(row);
            }
        }
        let mut coupling = [[0.0; 6]; 6];
        let mut mixing = [[0.0; 6]; 6];
        for (i, &row) in rows.iter().enumerate() {
            (coupling[i], mixing[i][i]) = (system.response::<L>(pattern, row, &rows), 1.0);
        }
        let mut measured = Self {
            articulation,
            ..Self::default()
        };
        for (i, &row) in rows.iter().enumerate() {
            // A coordinate that other joints lock would seem to have infinite mass.
            let coordinate = joint_rows[row].coordinate;
            let max = articulation.mass
                * if coordinate < TWIST {
                    1.0
                } else {
                    radius * radius
                };
            let inverse_mass = coupling[i][i].max(1e-2 / f64::from(max));
            measured.masses[coordinate] = inverse_mass.recip() as f32;
            measured.mixing[coordinate][..i]
                .iter_mut()
                .zip(mixing[i])
                .for_each(|(to, from)| *to = from as f32);
            for later in (i + 1..rows.len()).filter(|_| is_flexible_weld) {
                let (share, above) = (coupling[later][i] / inverse_mass, (coupling[i], mixing[i]));
                super::matrix::add_scaled(&mut coupling[later], &above.0, -share);
                super::matrix::add_scaled(&mut mixing[later], &above.1, -share);
            }
        }
        measured
    }
}
