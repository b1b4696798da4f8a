//! Gathers an assembly's bodies and constraints for a step.

use super::Assembly;
use crate::math::lanes::Lanes;
use crate::simulation::assemblies::Ordering;
use crate::simulation::six_axis::SixAxis;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::direct::bodies::DirectBody;
use crate::simulation::solver::direct::contacts::DirectContact;
use crate::simulation::solver::direct::coupled::CoupledJoint;
use crate::simulation::solver::direct::curvature::JointLanes;
use crate::simulation::solver::direct::joints::{DirectJoint, JointRow, Role};
use crate::simulation::solver::direct::member::Member;
use crate::simulation::solver::direct::rows::Ends;
use crate::simulation::solver::direct::system::System;
use crate::simulation::solver::direct::updates::StateUpdates;
use crate::simulation::solver::direct::weights::Weights;
use crate::simulation::solver::direct::wheels::{DirectWheel, find_partners};
use crate::simulation::solver::solver_bodies::DUMMY_BODY;
use crate::simulation::state::{Articulation, SpringMasses};
use crate::simulation::{JointId, JointKind, PairId, SpringDef, SpringRate, WheelId};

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
                let list = &mut joint_lanes[place / L::COUNT].coupled;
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
}
