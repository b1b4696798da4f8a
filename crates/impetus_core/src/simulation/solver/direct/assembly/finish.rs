//! What follows an assembly's last substep: projection, restitution, and storing the forces.

use super::Assembly;
use crate::math::lanes::Lanes;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::direct::bodies::DirectBody;
use crate::simulation::solver::direct::contacts::DirectContact;
use crate::simulation::solver::direct::curvature::JointLanes;
use crate::simulation::solver::direct::rows::{RowKind, VELOCITY};
use crate::simulation::solver::direct::system::System;
use crate::simulation::solver::direct::updates::StateUpdates;
use crate::simulation::solver::solver_bodies::DUMMY_BODY;

impl Assembly {
    /// Position projection, after the last substep. If a joint is visibly open, writes one more correction
    /// and returns `true`.
    pub fn project<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        system: &mut System,
        context: &Context,
    ) -> bool {
        let is_open = self
            .joints
            .iter()
            .any(|joint| joint.is_open(&self.joint_rows, joint_lanes))
            && (context.pinned.is_empty()
                || self.bodies.iter().any(|body| {
                    body.solver_index != DUMMY_BODY as usize
                        && context.pinned.binary_search(&body.id).is_ok()
                }));
        if is_open {
            self.bodies
                .iter_mut()
                .for_each(DirectBody::clear_prediction);
            self.write_system(joint_lanes, system, false, context);
            self.solve_active_set(joint_lanes, system, context);
            self.correct(system, context);
        }
        is_open
    }

    /// Restitution: one more solve, in which the contacts that were hit have their rebound speeds as
    /// targets.
    pub fn apply_restitution<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        system: &mut System,
        context: &Context,
    ) {
        if self
            .contacts
            .iter()
            .all(|contact| contact.rebounds().next().is_none())
        {
            return;
        }
        self.bodies
            .iter_mut()
            .for_each(DirectBody::clear_prediction);
        self.write_system(joint_lanes, system, false, context);
        // No time passes, so springs, motors and added inertia must not act.
        for inertia in &mut system.inertias {
            inertia.added_impulse = Default::default();
        }
        for row in system.rows.iter_mut() {
            let rhs = match row.kind {
                _ if row.is_compliant => 0.0,
                RowKind::Friction(_) | RowKind::SecondTangent | RowKind::Unilateral { .. } => {
                    row.rhs[VELOCITY]
                }
                RowKind::Lock | RowKind::Soft | RowKind::Bounded(_) => 0.0,
            };
            (row.rhs, row.base_impulse, row.impulse) = ([rhs, 0.0, 0.0, 0.0], 0.0, [0.0; 4]);
        }
        for (index, speed) in self.contacts.iter().flat_map(DirectContact::rebounds) {
            let row = &mut system.rows[index];
            if let RowKind::Unilateral { closing } =
                std::mem::replace(&mut row.kind, RowKind::Unilateral { closing: 0.0 })
            {
                row.rhs[VELOCITY] += closing + f64::from(speed);
            }
        }
        system
            .rows
            .iter_mut()
            .for_each(|row| row.residual = row.rhs);
        system.solve_active_set::<L>(&self.pattern, |_| false);
        self.take_solution(joint_lanes, system, 0.0, false, context);
    }

    pub fn store<L: Lanes>(
        &self,
        joint_lanes: &[JointLanes<L>],
        updates: &mut StateUpdates,
        context: &Context,
    ) {
        for joint in &self.joints {
            joint.store(
                &self.joint_rows,
                joint_lanes,
                self.curvature_cooldown == 0,
                context,
            );
        }
        self.contacts
            .iter()
            .for_each(|contact| contact.store(context));
        let wheels = self.wheels.iter();
        (updates.wheels).extend(wheels.filter_map(|it| Some((it.id, it.result(context)?))));
        for body in &self.bodies[..self.dynamic_count] {
            if body.added_inertia != context.state.bodies[body.id].added_inertia {
                updates.added_inertias.push((body.id, body.added_inertia));
            }
        }
    }
}
