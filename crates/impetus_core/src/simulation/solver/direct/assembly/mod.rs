//! One assembly's substep: write the rows, solve them, and hand velocities and position corrections to the
//! bodies.
//!
//! One factorisation serves four right-hand sides, called columns:
//!
//! ```text
//! VELOCITY    J v = target         the constraint impulses
//! CURVATURE   J v = -h J̇ v / 2     follow the joint's curve rather than its tangent
//! POSITION    J v = -C / h         moves the bodies and is then dropped: a split impulse
//! HARD        as VELOCITY          but from the hard rows alone; only loops use it
//! ```
//!
//! No position error ever enters the velocities, so correcting one adds no kinetic energy.

mod finish;
mod prepare;

use super::bodies::{DirectBody, column};
use super::contacts::DirectContact;
use super::curvature::JointLanes;
use super::joints::{DirectJoint, JointRow};
use super::rows::{CURVATURE, POSITION, VELOCITY, friction_work};
use super::system::System;
use super::weights::Weights;
use super::wheels::{DirectWheel, couple_partners};
use crate::math::Vec3;
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::assemblies::Pattern;
use crate::simulation::solver::context::Context;
use crate::simulation::tuning::{
    MAX_CORRECTION_PER_ERROR, MAX_CORRECTION_TURN, MAX_JOINT_CORRECTION_SPEED,
};

#[derive(Clone, Default)]
pub struct Assembly {
    /// The dynamic ones in their order of elimination, then the dummy, then the kinematic ones and a
    /// copy of each contact's dominant body.
    bodies: Vec<DirectBody>,
    dynamic_count: usize,
    pattern: Pattern,
    joints: Vec<DirectJoint>,
    /// One for each joint row, in the order of the rows.
    joint_rows: Vec<JointRow>,
    wheels: Vec<DirectWheel>,
    contacts: Vec<DirectContact>,
    weights: Weights,
    /// Whether its constraints close a loop, among themselves or through the ground.
    has_loop: bool,
    /// Whether any of its joints has taken up play.
    is_in_play: bool,
    /// The size of the velocity that gravity and forces add in a substep, in the norm of [`System::energy_norms`].
    external_velocity_norm: f64,
    /// For how many more substeps to ignore the curvature. After a large position correction it measures
    /// that correction, not the motion.
    curvature_cooldown: u8,
}

impl Assembly {
    pub fn predict_velocities(&mut self, is_first: bool, context: &Context) {
        for body in &mut self.bodies[..self.dynamic_count] {
            body.predict_velocities(is_first, context);
        }
    }

    /// Writes `M`, `v` and all rows. Wheels act only in a substep, while time passes.
    #[inline(never)]
    fn write_system<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        system: &mut System,
        is_substep: bool,
        context: &Context,
    ) {
        system.velocities.clear();
        system.inertias.clear();
        system.rows.clear();
        system.is_redundant = self.has_loop;
        self.is_in_play =
            self.has_loop && self.joints.iter().any(|it| it.is_in_play(&self.joint_rows));
        in_lanes!(L, {
            let lock_weights = self.weights.hard(f32::MAX);
            for (index, body) in self.bodies.iter().enumerate() {
                let velocities = body.velocities(context);
                if index < self.dynamic_count {
                    system
                        .inertias
                        .push(body.inertia(&velocities, lock_weights, context));
                }
                system.velocities.push(velocities);
            }
            for joint in &self.joints {
                joint.add_rows(
                    &self.joint_rows,
                    joint_lanes,
                    self.weights,
                    system,
                    context.substep,
                );
            }
            if self.curvature_cooldown > 0 {
                system.forget_curvatures();
            }
            let wheels = if is_substep {
                &mut self.wheels[..]
            } else {
                &mut []
            };
            for wheel in &mut *wheels {
                wheel.update_geometry(context);
            }
            for wheel in wheels {
                wheel.add_rows(&self.bodies, self.weights, system, context);
            }
            for contact in &mut self.contacts {
                contact.add_rows(self.weights, system, context);
            }
        });
    }

    /// Solves until the rows keep to their bounds, and the bodies have enough inertia for their tension.
    fn solve_active_set<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        system: &mut System,
        context: &Context,
    ) {
        let pattern = std::mem::take(&mut self.pattern);
        system.solve_active_set::<L>(&pattern, |system| {
            if self.joints.is_empty() {
                return false;
            }
            self.measure_tension(joint_lanes, system, context);
            self.raise_inertia_if_needed(system, context)
        });
        self.pattern = pattern;
    }

    fn measure_tension<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        system: &System,
        context: &Context,
    ) {
        let bodies = &mut self.bodies[..self.dynamic_count];
        bodies.iter_mut().for_each(|body| body.tension = Vec3::ZERO);
        for joint in &mut self.joints {
            let joint_has_play = joint.play_radius.is_some();
            let size_of = |index: usize| {
                let row = &system.rows[index];
                // Within its play, a loop's rows only push against each other. Counting that would add
                // inertia, which would take a harder push, and so on.
                let is_play =
                    self.is_in_play && joint_has_play && row.rhs[POSITION].abs() < row.clearance;
                let correction = if is_play { 0.0 } else { row.impulse[POSITION] };
                (row.total().abs() + correction.abs() + row.conflict.abs()) as f32
            };
            joint.add_tension(
                &self.joint_rows,
                size_of,
                joint_lanes,
                bodies,
                context.substep,
            );
        }
    }

    /// Adds inertia where the tension has jumped. Tells whether to solve again.
    fn raise_inertia_if_needed(&self, system: &mut System, context: &Context) -> bool {
        let mut has_jumped = false;
        for ((body, inertia), velocities) in self
            .bodies
            .iter()
            .zip(&mut system.inertias)
            .zip(&system.velocities)
        {
            has_jumped |= body.raise_inertia_if_needed(inertia, velocities, context.substep);
        }
        for joint in &self.joints {
            has_jumped |= joint.raise_inertia_if_needed(&self.joint_rows, system);
        }
        has_jumped
    }

    /// One substep's velocities, and its correction of positions.
    pub fn solve<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        system: &mut System,
        context: &Context,
    ) {
        self.write_system(joint_lanes, system, true, context);
        self.solve_active_set(joint_lanes, system, context);
        let curvature_share = self.limit_curvature::<L>(system);
        self.take_solution(joint_lanes, system, curvature_share, true, context);
        for wheel in &mut self.wheels {
            wheel.take_solution(&system.rows, context);
        }
        couple_partners(&mut self.wheels);
        for joint in self
            .joints
            .iter()
            .filter(|joint| joint.play_radius.is_some())
        {
            joint.update_play(
                &mut self.joint_rows,
                joint_lanes,
                system,
                self.is_in_play,
                context.substep,
            );
        }
        for (body, inertia) in self.bodies.iter_mut().zip(&system.inertias) {
            body.update_added_spin(inertia);
        }
        let only_rolls = self.joints.is_empty() && self.contacts.is_empty();
        if !only_rolls || self.wheels.iter().any(DirectWheel::is_at_its_stop) {
            self.correct(system, context);
        }
    }

    /// Scales the curvature column's impulses, and returns by how much.
    fn limit_curvature<L: Lanes>(&self, system: &mut System) -> f64 {
        if self.joints.is_empty() {
            return 1.0;
        }
        // Projecting the velocity onto the joints' tangents lost kinetic energy, `|Δv|² / 2`. The curvature
        // column may give that much back, and no more.
        let mut energy_norms = system.energy_norms::<L>();
        let work = friction_work(&system.rows);
        if work > 0.0 {
            // Friction opposes the slip of both columns together. In a jam that can be the reverse of the
            // velocity column's slip, which then lost less energy, or none.
            let taken = energy_norms[VELOCITY] * energy_norms[VELOCITY] - 2.0 * work;
            energy_norms[VELOCITY] = taken.max(0.0).sqrt();
        }
        let curvature_share = ((energy_norms[VELOCITY] + self.external_velocity_norm)
            / energy_norms[CURVATURE])
            .min(1.0);
        system
            .rows
            .iter_mut()
            .for_each(|row| row.impulse[CURVATURE] *= curvature_share);
        curvature_share
    }

    /// Takes the solution, with `curvature_share` of the curvature column.
    fn take_solution<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        system: &System,
        curvature_share: f64,
        is_substep: bool,
        context: &Context,
    ) {
        let results = system.velocities.iter().zip(&system.changes);
        for (body, (velocities, changes)) in
            self.bodies[..self.dynamic_count].iter_mut().zip(results)
        {
            body.take_solution(velocities, changes, curvature_share, context);
        }
        for joint in &mut self.joints {
            joint.take_solution(&mut self.joint_rows, &system.rows, joint_lanes, is_substep);
        }
        let mut end = system.rows.len();
        for contact in self.contacts.iter_mut().rev() {
            contact.take_solution(&system.rows[contact.first_row()..end], is_substep);
            end = contact.first_row();
        }
    }

    /// Writes the position corrections. The rows are linearised and fit only a short way, so the step is
    /// limited, and a large error takes several substeps.
    fn correct(&mut self, system: &System, context: &Context) {
        let (mut speed, mut spin) = (0.0_f64, 0.0_f64);
        for changes in &system.changes {
            let [linear, angular] = column(changes, POSITION);
            (speed, spin) = (
                speed.max(linear.length_squared()),
                spin.max(angular.length_squared()),
            );
        }
        let substep = f64::from(context.substep);
        // Near a singular pose, correcting a small error would move the bodies far.
        let (mut error, radius) = (0.0, f64::from(self.weights.radius));
        for row in system.rows.iter().filter(|row| row.rhs[POSITION] != 0.0) {
            error += row.rhs[POSITION].abs() * if row.is_angular { radius } else { 1.0 };
        }
        let fastest = f64::from(MAX_JOINT_CORRECTION_SPEED).min(MAX_CORRECTION_PER_ERROR * error);
        let seconds = substep
            .min(fastest * substep / speed.sqrt())
            .min(f64::from(MAX_CORRECTION_TURN) / spin.sqrt());
        let mut own_spin = 0.0_f32;
        for (body, changes) in self.bodies[..self.dynamic_count]
            .iter()
            .zip(&system.changes)
        {
            body.correct(changes, seconds, context);
            own_spin = own_spin.max(body.spin_squared());
        }
        let is_mostly_correction =
            spin * seconds * seconds > f64::from(own_spin) * substep * substep;
        self.curvature_cooldown = if is_mostly_correction {
            2
        } else {
            self.curvature_cooldown.saturating_sub(1)
        };
    }
}
