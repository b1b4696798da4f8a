//! A joint's part in [geometric stiffness](super::super::bodies): the tension on its bodies, and the mass
//! that steadies a distance joint.

use super::{DirectJoint, JointRow, Role};
use crate::math::Vec3;
use crate::math::lanes::Lanes;
use crate::simulation::six_axis::{SLIDE, TWIST};
use crate::simulation::solver::direct::bodies::DirectBody;
use crate::simulation::solver::direct::curvature::JointLanes;
use crate::simulation::solver::direct::system::System;
use crate::simulation::tuning::{ADDED_MASS_RETENTION, MAX_JOINT_GAP, MAX_TENSION_JUMP};

impl DirectJoint {
    /// Adds to its bodies' tension, for geometric stiffness. `size_of` gives each row's impulse.
    #[inline(always)]
    pub fn add_tension<L: Lanes>(
        &mut self,
        joint_rows: &[JointRow],
        size_of: impl Fn(usize) -> f32,
        joint_lanes: &[JointLanes<L>],
        bodies: &mut [DirectBody],
        substep: f32,
    ) {
        let (batch, lane) = JointLanes::at(joint_lanes, self.place);
        if let Some(coupled) = self.coupled.map(|index| &batch.coupled[index]) {
            for index in self.joint_rows.clone() {
                let row = coupled.row(joint_rows[index].coordinate);
                for (side, linear) in row.linear.into_iter().enumerate() {
                    if let Some(body) = bodies.get_mut(self.ends.body(side)) {
                        body.tension +=
                            self.levers[side] * (size_of(index).abs() * linear.length());
                    }
                }
            }
            return;
        }
        let (mut squares, mut is_radial) = ([0.0; 2], false);
        for index in self.joint_rows.clone() {
            let (joint_row, size) = (&joint_rows[index], size_of(index));
            match joint_row.role {
                Role::TransverseMass => is_radial = true,
                _ => squares[usize::from(joint_row.coordinate >= TWIST)] += size * size,
            }
        }
        let (force, torque) = (f32::sqrt(squares[0]), f32::sqrt(squares[1]));
        let (geometry, mut rail) = (&batch.geometry, 0.0_f32);
        if is_radial {
            let length = geometry.values[SLIDE].lane(lane).max(MAX_JOINT_GAP);
            self.wanted_mass = force * substep / length;
        } else if geometry.locked[SLIDE].lane(lane) == 0.0 {
            for i in SLIDE..TWIST {
                if geometry.locked[i].lane(lane) == 0.0 {
                    rail = rail.max(geometry.values[i].lane(lane).abs());
                }
            }
        }
        for (side, rail) in [(0, rail), (1, 0.0)] {
            if let Some(body) = bodies.get_mut(self.ends.body(side)) {
                // A torque counts only if rotating would load another joint's axis, so not on a wheel.
                let torque = if body.joint_count > 1 { torque } else { 0.0 };
                let lever = self.levers[side] + rail;
                body.tension +=
                    lever * (force - lever * (self.held_mass / substep)).max(Vec3::ZERO) + torque;
            }
        }
    }

    /// Like a body's added inertia, it adds only what the real mass lacks, and new mass starts at rest.
    /// Tells whether the need has jumped above the `present` added mass.
    pub(super) fn add_transverse_mass(
        &self,
        system: &mut System,
        index: usize,
        present: f64,
    ) -> bool {
        let row = &system.rows[index];
        // Half of each body's mass is left for the joint on its other side.
        let own = 0.5 / system.inverse_mass(row);
        let (needed, last_rate) = (f64::from(self.wanted_mass), system.last_rate(row));
        let row = &mut system.rows[index];
        row.weight = (needed - own).max(present);
        row.base_impulse =
            row.weight.min(self.added_mass.into()) * last_rate * f64::from(ADDED_MASS_RETENTION);
        needed > (own + present) * f64::from(MAX_TENSION_JUMP)
    }

    /// If the tension has outgrown the transverse mass that the solve used, adds more and returns `true`.
    #[inline(always)]
    pub fn raise_inertia_if_needed(&self, joint_rows: &[JointRow], system: &mut System) -> bool {
        let mut has_jumped = false;
        for index in self.joint_rows.clone().filter(|_| self.wanted_mass > 0.0) {
            let (weight, base_impulse) =
                (system.rows[index].weight, system.rows[index].base_impulse);
            if matches!(joint_rows[index].role, Role::TransverseMass)
                && f64::from(self.wanted_mass) > weight
            {
                if self.add_transverse_mass(system, index, weight) {
                    has_jumped = true;
                } else {
                    (system.rows[index].weight, system.rows[index].base_impulse) =
                        (weight, base_impulse);
                }
            }
        }
        has_jumped
    }
}
