//! What a step does with one assembly.

use super::bodies::{DirectBody, part};
use super::contacts::DirectContact;
use super::curvature::Measures;
use super::joints::{DirectJoint, JointPart, Role};
use super::member::Member;
use super::rows::{CURVATURE, Ends, Law, POSITION, VELOCITY, friction_work};
use super::system::System;
use super::updates::Findings;
use super::weights::Weights;
use crate::math::Vec3;
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::assemblies::{Ordering, Pattern};
use crate::simulation::solver::context::Context;
use crate::simulation::solver::solver_bodies::DUMMY;
use crate::simulation::state::{Articulation, SpringMasses};
use crate::simulation::tuning::{
    MAX_CORRECTION_PER_ERROR, MAX_CORRECTION_TURN, MAX_JOINT_CORRECTION_SPEED,
};
use crate::simulation::{JointId, JointKind, PairId, SpringDef, SpringRate};

#[derive(Clone, Default)]
pub struct Assembly {
    /// The dynamic ones in their order of elimination, and then those that do not yield.
    bodies: Vec<DirectBody>,
    dynamic_count: usize,
    pattern: Pattern,
    joints: Vec<DirectJoint>,
    parts: Vec<JointPart>,
    contacts: Vec<DirectContact>,
    weights: Weights,
    /// Whether its constraints close a loop, among themselves or through the ground.
    has_loop: bool,
    /// The size of what gravity and forces add in a substep, measured as [`System::sizes`] does.
    kick: f64,
    /// For how many more substeps its curvatures tell of a correction rather than of its motion.
    doubts: u8,
}

impl Assembly {
    /// Joints come first among the members. They take the lanes from `first_place` on.
    pub fn prepare<L: Lanes>(
        &mut self,
        members: &[Member],
        (measures, first_place): (&mut [Measures<L>], usize),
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
        self.parts.clear();
        self.contacts.clear();
        self.doubts = 0;

        let mut is_grounded = false;
        for member in members {
            let (ends, index) = (
                self.add_ends(member, ordering, context),
                member.link.id().unwrap_or(0),
            );
            if member.articulation.is_none() {
                self.contacts.push(DirectContact::new(
                    PairId::from(index),
                    &member.link,
                    ends,
                    context,
                ));
                continue;
            }
            let (id, forces) = (JointId::from(index), context.joint_forces.get(index));
            let (def, place) = (context.state.joint(id), first_place + self.joints.len());
            let axes = def.kind.six_axis();
            Measures::set(
                measures,
                place,
                &member.link,
                (def, &axes),
                &forces,
                context,
            );
            let mut joint = DirectJoint::new((id, def, &axes), &forces, &mut self.parts, context);
            (joint.ends, joint.place) = (ends, place);
            for body in ends.bodies {
                self.bodies[body].joint_count += 1;
            }
            self.joints.push(joint);
            is_grounded |= ends.block.is_none();
        }
        self.has_loop = !self.contacts.is_empty()
            || self.joints.len() >= self.dynamic_count + usize::from(is_grounded);
        self.size_up(context);
    }

    fn add_ends(&mut self, member: &Member, ordering: &Ordering, context: &Context) -> Ends {
        let [a, b] = [0, 1].map(|side| {
            let (id, solver_index) = (member.link.bodies[side], member.link.indices[side]);
            if let Some(local) = member.bodies[side] {
                let rank = ordering.rank_of(local);
                if self.bodies[rank].solver_index == DUMMY as usize {
                    self.bodies[rank] = DirectBody::new(id, solver_index, context);
                }
                rank
            } else if context.state.bodies[id].is_static() {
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

    fn size_up(&mut self, context: &Context) {
        let (state, substep) = (context.state, context.substep);
        let origin = state.bodies[self.bodies[0].id].frame.position;
        let (mut mass, mut radius, mut kick) = (0.0, 0.0_f32, 0.0);
        for member in &self.bodies[..self.dynamic_count] {
            let body = &state.bodies[member.id];
            mass += f64::from(body.mass);
            radius = radius.max(body.frame.position.distance(origin) + body.extent.bounding_radius);
            kick += f64::from(body.mass)
                * f64::from(body.acceleration(state.settings.gravity).length_squared());
        }
        let mut strongest = 0.0_f32;
        for joint in &self.joints {
            for part in &self.parts[joint.parts.clone()] {
                if let Role::Motor(motor) = part.role {
                    strongest = strongest.max(motor.max_force * substep);
                }
            }
        }
        self.weights = Weights::new(mass, radius, strongest);
        self.kick = kick.sqrt() * f64::from(substep);
    }

    /// Once the joints have been measured: finds their tension and the masses that their springs move.
    pub fn finish_preparing<L: Lanes>(
        &mut self,
        members: &[Member],
        measures: &[Measures<L>],
        system: &mut System,
        findings: &mut Findings,
        context: &Context,
    ) {
        let mut is_factored = false;
        for (index, member) in members.iter().enumerate().take(self.joints.len()) {
            let (id, parts) = (
                self.joints[index].id,
                &self.parts[self.joints[index].parts.clone()],
            );
            if !parts.iter().any(JointPart::needs_mass) {
                continue;
            }
            let articulation: Articulation = member.articulation.unwrap_or_default();
            let mixes = matches!(
                context.state.joint(id).kind,
                JointKind::Fixed(Some(SpringDef {
                    rate: SpringRate::Frequency { .. },
                    ..
                }))
            );
            let known = context.state.spring_masses[id].as_deref();
            let moved = match known.filter(|known| known.serve(articulation, parts, mixes)) {
                Some(&known) => known,
                None => {
                    if !std::mem::replace(&mut is_factored, true) {
                        self.factor_rigid_rows(measures, system, context);
                    }
                    let (joint, size) = (&self.joints[index], (articulation, self.weights.radius));
                    let moved = SpringMasses::measure::<L>(
                        joint,
                        &self.parts,
                        size,
                        mixes,
                        system,
                        &self.pattern,
                    );
                    findings.spring_masses.push((id, moved));
                    moved
                }
            };
            self.joints[index].moved = Some(moved);
        }
        for joint in &mut self.joints {
            let size_of = |index: usize| self.parts[index].impulse();
            joint.add_tension(
                &self.parts,
                size_of,
                measures,
                &mut self.bodies[..self.dynamic_count],
                context.substep,
            );
        }
    }

    fn factor_rigid_rows<L: Lanes>(
        &mut self,
        measures: &[Measures<L>],
        system: &mut System,
        context: &Context,
    ) {
        self.write_system(measures, system, context);
        for (index, row) in system.rows.iter_mut().enumerate() {
            row.share = self
                .parts
                .get(index)
                .is_some_and(JointPart::is_rigid)
                .into();
        }
        system.factor::<L>(&self.pattern);
    }

    pub fn anticipate(&mut self, is_first: bool, context: &Context) {
        for body in &mut self.bodies[..self.dynamic_count] {
            body.anticipate(is_first, context);
        }
    }

    #[inline(never)]
    fn write_system<L: Lanes>(
        &mut self,
        measures: &[Measures<L>],
        system: &mut System,
        context: &Context,
    ) {
        system.velocities.clear();
        system.inertias.clear();
        system.rows.clear();
        system.is_redundant = self.has_loop;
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
                joint.add_rows(&self.parts, measures, self.weights, system, context.substep);
            }
            if self.doubts > 0 {
                system.forget_curvatures();
            }
            for contact in &mut self.contacts {
                contact.add_rows(self.weights, system, context);
            }
        });
    }

    /// Solves until the rows keep to their bounds, and the bodies' inertia is a match for their tension.
    fn settle<L: Lanes>(
        &mut self,
        measures: &[Measures<L>],
        system: &mut System,
        context: &Context,
    ) {
        let pattern = std::mem::take(&mut self.pattern);
        system.settle::<L>(&pattern, |system| {
            self.measure_tension(measures, system, context);
            self.keep_up(system, context)
        });
        self.pattern = pattern;
    }

    fn measure_tension<L: Lanes>(
        &mut self,
        measures: &[Measures<L>],
        system: &System,
        context: &Context,
    ) {
        let bodies = &mut self.bodies[..self.dynamic_count];
        bodies.iter_mut().for_each(|body| body.tension = Vec3::ZERO);
        let size_of = |index: usize| {
            let row = &system.rows[index];
            (row.total().abs() + row.impulse[POSITION].abs() + row.conflict.abs()) as f32
        };
        for joint in &mut self.joints {
            joint.add_tension(&self.parts, size_of, measures, bodies, context.substep);
        }
    }

    fn keep_up(&self, system: &mut System, context: &Context) -> bool {
        let mut has_jumped = false;
        for ((body, inertia), velocities) in self
            .bodies
            .iter()
            .zip(&mut system.inertias)
            .zip(&system.velocities)
        {
            has_jumped |= body.keep_up(inertia, velocities, context.substep);
        }
        for joint in &self.joints {
            has_jumped |= joint.keep_up(&self.parts, system);
        }
        has_jumped
    }

    /// One substep's velocities, and its correction of positions.
    pub fn solve<L: Lanes>(
        &mut self,
        measures: &[Measures<L>],
        system: &mut System,
        context: &Context,
    ) {
        self.write_system(measures, system, context);
        self.settle(measures, system, context);
        // Following a curve gives back the energy that stopping along its tangent took, and no more.
        let mut sizes = system.sizes::<L>();
        let work = friction_work(&system.rows);
        if work > 0.0 {
            // Friction opposes the slip with the curvature in it, which in a jam can be the reverse
            // of the slip without. Then stopping took less energy, or none.
            let taken = sizes[VELOCITY] * sizes[VELOCITY] - 2.0 * work;
            sizes[VELOCITY] = taken.max(0.0).sqrt();
        }
        let curvature = ((sizes[VELOCITY] + self.kick) / sizes[CURVATURE]).min(1.0);
        system
            .rows
            .iter_mut()
            .for_each(|row| row.impulse[CURVATURE] *= curvature);
        self.accept(measures, system, curvature, true, context);
        for (body, inertia) in self.bodies.iter_mut().zip(&system.inertias) {
            body.spin_flywheel(inertia);
        }
        self.correct(system, context);
    }

    fn accept<L: Lanes>(
        &mut self,
        measures: &[Measures<L>],
        system: &System,
        curvature: f64,
        is_substep: bool,
        context: &Context,
    ) {
        let results = system.velocities.iter().zip(&system.changes);
        for (body, (velocities, changes)) in
            self.bodies[..self.dynamic_count].iter_mut().zip(results)
        {
            body.accept(velocities, changes, curvature, context);
        }
        for joint in &mut self.joints {
            joint.accept(&mut self.parts, &system.rows, measures, is_substep);
        }
        let mut end = system.rows.len();
        for contact in self.contacts.iter_mut().rev() {
            contact.accept(&system.rows[contact.first_row()..end], is_substep);
            end = contact.first_row();
        }
    }

    /// A row is a straight line, which fits only a short way. So a large error takes several substeps.
    fn correct(&mut self, system: &System, context: &Context) {
        let (mut speed, mut spin) = (0.0_f64, 0.0_f64);
        for changes in &system.changes {
            let [linear, angular] = part(changes, POSITION);
            (speed, spin) = (
                speed.max(linear.length_squared()),
                spin.max(angular.length_squared()),
            );
        }
        let substep = f64::from(context.substep);
        // Near a pose in which it locks, closing a small error would move it far.
        let (mut error, radius) = (0.0, f64::from(self.weights.radius));
        for row in system.rows.iter().filter(|row| row.wanted[POSITION] != 0.0) {
            error += row.wanted[POSITION].abs() * if row.is_turn { radius } else { 1.0 };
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
        self.doubts = if is_mostly_correction {
            2
        } else {
            self.doubts.saturating_sub(1)
        };
    }

    /// After the last substep: asks for joints that a sudden turn has opened to be closed, if any are.
    pub fn project<L: Lanes>(
        &mut self,
        measures: &[Measures<L>],
        system: &mut System,
        context: &Context,
    ) -> bool {
        let is_open = self
            .joints
            .iter()
            .any(|joint| joint.is_open(&self.parts, measures))
            && (context.pinned.is_empty()
                || self.bodies.iter().any(|body| {
                    body.solver_index != DUMMY as usize
                        && context.pinned.binary_search(&body.id).is_ok()
                }));
        if is_open {
            self.bodies.iter_mut().for_each(DirectBody::forget_forecast);
            self.write_system(measures, system, context);
            self.settle(measures, system, context);
            self.correct(system, context);
        }
        is_open
    }

    /// Sends the contacts that were hit apart again, with the whole assembly behind them.
    pub fn bounce<L: Lanes>(
        &mut self,
        measures: &[Measures<L>],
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
        self.bodies.iter_mut().for_each(DirectBody::forget_forecast);
        self.write_system(measures, system, context);
        // No time passes, so nothing else is to act.
        for inertia in &mut system.inertias {
            inertia.flywheel = Default::default();
        }
        for row in &mut system.rows {
            let wanted = match row.law {
                Law::Friction(_) | Law::Across | Law::OneSided { .. } => row.wanted[VELOCITY],
                Law::Lock | Law::Soft | Law::Bounded(_) => 0.0,
            };
            (row.wanted, row.carried, row.impulse) = ([wanted, 0.0, 0.0, 0.0], 0.0, [0.0; 4]);
        }
        for (index, speed) in self.contacts.iter().flat_map(DirectContact::rebounds) {
            let row = &mut system.rows[index];
            if let Law::OneSided { closing } =
                std::mem::replace(&mut row.law, Law::OneSided { closing: 0.0 })
            {
                row.wanted[VELOCITY] += closing + f64::from(speed);
            }
        }
        system
            .rows
            .iter_mut()
            .for_each(|row| row.residual = row.wanted);
        system.settle::<L>(&self.pattern, |_| false);
        self.accept(measures, system, 0.0, false, context);
    }

    pub fn store<L: Lanes>(
        &self,
        measures: &[Measures<L>],
        findings: &mut Findings,
        context: &Context,
    ) {
        for joint in &self.joints {
            joint.store(&self.parts, measures, self.doubts == 0, context);
        }
        self.contacts
            .iter()
            .for_each(|contact| contact.store(context));
        for body in &self.bodies[..self.dynamic_count] {
            if body.added_inertia != context.state.bodies[body.id].added_inertia {
                findings.flywheels.push((body.id, body.added_inertia));
            }
        }
    }
}
