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

use super::bodies::{DirectBody, column};
use super::contacts::DirectContact;
use super::coupled::CoupledJoint;
use super::curvature::JointLanes;
use super::joints::{DirectJoint, JointRow, Role};
use super::member::Member;
use super::rows::{CURVATURE, Ends, POSITION, RowKind, VELOCITY, friction_work};
use super::system::System;
use super::updates::StateUpdates;
use super::weights::Weights;
use super::wheels::{DirectWheel, couple_partners, find_partners};
use crate::math::Vec3;
use crate::math::lanes::{LANES, Lanes, in_lanes};
use crate::simulation::assemblies::{Ordering, Pattern};
use crate::simulation::six_axis::SixAxis;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::DUMMY_BODY;
use crate::simulation::state::{Articulation, SpringMasses};
use crate::simulation::tuning::{
    MAX_CORRECTION_PER_ERROR, MAX_CORRECTION_TURN, MAX_JOINT_CORRECTION_SPEED,
};
use crate::simulation::{JointId, JointKind, PairId, SpringDef, SpringRate, WheelId};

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
    /// Joints come first among the members. They take the lanes of `joint_lanes` from `first_place` on.
    pub fn prepare<L: Lanes>(
        &mut self,
        members: &[Member],
        (joint_lanes, first_place): (&mut [JointLanes<L>], usize),
        ordering: &mut Ordering,
        context: &Context,
    ) {
        let ends = members.iter().flat_map(|member| member.bodies);
        self.dynamic_count = ends.flatten().max().map_or(0, |last| last as usize + 1);
        let couples = members
            .iter()
            .filter_map(|member| Some([member.bodies[0]?, member.bodies[1]?]));
        ordering.find(self.dynamic_count, couples, usize::MAX);
        ordering.write_pattern(&mut self.pattern);
        self.bodies.clear();
        self.bodies
            .resize(self.dynamic_count + 1, DirectBody::default());
        self.joints.clear();
        self.joint_rows.clear();
        self.wheels.clear();
        self.contacts.clear();
        self.curvature_cooldown = 0;

        let mut is_grounded = false;
        for member in members {
            let (ends, index) = (
                self.add_bodies(member, ordering, context),
                member.constraint.id().unwrap_or(0),
            );
            if member.is_wheel {
                let id = WheelId::from(index);
                self.wheels
                    .push(DirectWheel::new(id, &member.constraint, ends, context));
                continue;
            }
            if member.articulation.is_none() {
                self.contacts.push(DirectContact::new(
                    PairId::from(index),
                    &member.constraint,
                    ends,
                    context,
                ));
                continue;
            }
            let (id, forces) = (JointId::from(index), context.joint_forces.get(index));
            let (def, place) = (context.state.joint(id), first_place + self.joints.len());
            let has_play = member.articulation.is_some_and(|it| it.has_loop);
            let mut axes = SixAxis::default();
            def.set_axes(&mut axes);
            JointLanes::set(
                joint_lanes,
                place,
                &member.constraint,
                (def, &axes),
                &forces,
                context,
            );
            let coupled = def.kind.is_coupled().then(|| {
                let phase = if def.kind.has_phase() {
                    forces.twist
                } else {
                    0.0
                };
                let joint = CoupledJoint::new(id, member.constraint.indices, phase, context);
                axes = def.axes_with(&joint.rows);
                let list = &mut joint_lanes[place / LANES].coupled;
                list.push(joint);
                list.len() - 1
            });
            let mut joint = DirectJoint::new(
                (id, def, &axes),
                &forces,
                has_play,
                &mut self.joint_rows,
                context,
            );
            (joint.ends, joint.place, joint.coupled) = (ends, place, coupled);
            for body in ends.bodies {
                self.bodies[body].joint_count += 1;
            }
            self.joints.push(joint);
            is_grounded |= ends.block.is_none();
        }
        self.has_loop = !self.contacts.is_empty()
            || self.joints.len() >= self.dynamic_count + usize::from(is_grounded);
        if !self.wheels.is_empty() {
            // Wheels add bodies without joints, so the count above can miss a loop.
            let mut articulations = members.iter().filter_map(|member| member.articulation);
            self.has_loop |= articulations.any(|it| it.has_loop);
            find_partners(&mut self.wheels, context);
        }
        self.find_weights(context);
    }

    /// Adds a member's bodies, if they are new, and returns their places in the matrix.
    fn add_bodies(&mut self, member: &Member, ordering: &Ordering, context: &Context) -> Ends {
        let [a, b] = [0, 1].map(|side| {
            let (id, solver_index) = (
                member.constraint.bodies[side],
                member.constraint.indices[side],
            );
            if let Some(local) = member.bodies[side] {
                let rank = ordering.rank_of(local);
                if self.bodies[rank].solver_index == DUMMY_BODY as usize {
                    self.bodies[rank] = DirectBody::new(id, solver_index, context);
                }
                let other = &context.state.bodies[member.constraint.bodies[1 - side]];
                // A wheel holds its body up, whatever that dominates.
                let is_mutual = member.articulation.is_some() || (member.is_wheel && side == 1);
                if is_mutual || !context.state.bodies[id].dominates(other) {
                    return rank;
                }
                // The contact reads a dominant body's velocity as it would a kinematic one's. The body
                // is still in this assembly, so no other thread writes it meanwhile.
            }
            if context.state.bodies[id].is_static() {
                self.dynamic_count
            } else {
                self.bodies.push(DirectBody::new(id, solver_index, context));
                self.bodies.len() - 1
            }
        });
        let bodies = [a.min(b), a.max(b)];
        Ends {
            bodies,
            block: (bodies[1] < self.dynamic_count).then(|| self.pattern.block_between(bodies)),
            is_flipped: a > b,
        }
    }

    /// Finds the weights, from the assembly's mass, its radius, its strongest motor and its gears.
    fn find_weights(&mut self, context: &Context) {
        let (state, substep) = (context.state, context.substep);
        let (mut strongest, mut reduction) = (0.0_f32, 1.0);
        for joint in &self.joints {
            if joint.coupled.is_some()
                && let JointKind::Gear { ratio } = state.joint(joint.id).kind
            {
                reduction *= f64::from(ratio.abs().max(ratio.abs().recip()));
            }
            for joint_row in &self.joint_rows[joint.joint_rows.clone()] {
                if let Role::Motor(motor) = joint_row.role {
                    strongest = strongest.max(motor.max_force * substep);
                }
            }
        }
        let ids = self.bodies[..self.dynamic_count].iter().map(|body| body.id);
        (self.weights, self.external_velocity_norm) =
            Weights::of_bodies(ids, strongest, reduction, context);
    }

    /// Once the joints have been measured: finds their springs' effective masses, and their tension.
    pub fn finish_preparing<L: Lanes>(
        &mut self,
        members: &[Member],
        joint_lanes: &[JointLanes<L>],
        system: &mut System,
        updates: &mut StateUpdates,
        context: &Context,
    ) {
        let mut is_factored = false;
        for (index, member) in members.iter().enumerate().take(self.joints.len()) {
            let (id, joint_rows) = (
                self.joints[index].id,
                &self.joint_rows[self.joints[index].joint_rows.clone()],
            );
            if !joint_rows.iter().any(JointRow::needs_mass) {
                continue;
            }
            let articulation: Articulation = member.articulation.unwrap_or_default();
            let is_flexible_weld = matches!(
                context.state.joint(id).kind,
                JointKind::Fixed(Some(SpringDef {
                    rate: SpringRate::Frequency { .. },
                    ..
                }))
            );
            let known = context.state.spring_masses[id].as_deref();
            let measured = match known
                .filter(|known| known.are_valid(articulation, joint_rows, is_flexible_weld))
            {
                Some(&known) => known,
                None => {
                    if !std::mem::replace(&mut is_factored, true) {
                        self.factor_rigid_rows(joint_lanes, system, context);
                    }
                    let (joint, size) = (&self.joints[index], (articulation, self.weights.radius));
                    let measured = SpringMasses::measure::<L>(
                        joint,
                        &self.joint_rows,
                        size,
                        is_flexible_weld,
                        system,
                        &self.pattern,
                    );
                    updates.spring_masses.push((id, measured));
                    measured
                }
            };
            self.joints[index].spring_masses = Some(measured);
        }
        for joint in &mut self.joints {
            let size_of = |index: usize| self.joint_rows[index].impulse();
            joint.add_tension(
                &self.joint_rows,
                size_of,
                joint_lanes,
                &mut self.bodies[..self.dynamic_count],
                context.substep,
            );
        }
    }

    /// Factorises with the locks alone, to measure the springs' effective masses.
    fn factor_rigid_rows<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        system: &mut System,
        context: &Context,
    ) {
        self.write_system(joint_lanes, system, false, context);
        for (index, row) in system.rows.iter_mut().enumerate() {
            row.activity = self
                .joint_rows
                .get(index)
                .is_some_and(JointRow::is_rigid)
                .into();
        }
        system.factor::<L>(&self.pattern);
    }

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
            for wheel in self.wheels.iter_mut().filter(|_| is_substep) {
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
