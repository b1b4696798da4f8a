//! One thread's share of the direct solver: a few assemblies, whose joints are measured together in SIMD batches.

use std::ops::Range;

use super::assembly::Assembly;
use super::curvature::JointLanes;
use super::member::Member;
use super::system::System;
use super::updates::StateUpdates;
use crate::math::lanes::{LANES, Lanes, in_lanes};
use crate::simulation::assemblies::Ordering;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::pool::reuse;

#[derive(Clone, Default)]
pub struct Workload<L: Lanes> {
    /// Those past `count` are kept for their memory, as are the batches past `batch_count`.
    assemblies: Vec<Assembly>,
    count: usize,
    joint_lanes: Vec<JointLanes<L>>,
    batch_count: usize,
    ordering: Ordering,
    system: System,
    pub updates: StateUpdates,
}

impl<L: Lanes> Workload<L> {
    /// Each of `spans` is one assembly's range of `members`.
    pub fn prepare(&mut self, spans: &[Range<usize>], members: &[Member], context: &Context) {
        let joints_in = |span: &Range<usize>| {
            members[span.clone()].partition_point(|member| member.articulation.is_some())
        };
        self.count = spans.len();
        self.batch_count = spans.iter().map(joints_in).sum::<usize>().div_ceil(LANES);
        let joint_lanes = reuse(&mut self.joint_lanes, self.batch_count);
        let assemblies = reuse(&mut self.assemblies, self.count);
        for batch in &mut *joint_lanes {
            batch.geometry.clear();
            batch.coupled.clear();
        }
        let mut place = 0;
        for (assembly, span) in assemblies.iter_mut().zip(spans) {
            assembly.prepare(
                &members[span.clone()],
                (joint_lanes, place),
                &mut self.ordering,
                context,
            );
            place += joints_in(span);
        }
        Self::update(joint_lanes, context);
        for (assembly, span) in assemblies.iter_mut().zip(spans) {
            assembly.finish_preparing(
                &members[span.clone()],
                joint_lanes,
                &mut self.system,
                &mut self.updates,
                context,
            );
        }
    }

    #[inline(never)]
    fn update(joint_lanes: &mut [JointLanes<L>], context: &Context) {
        in_lanes!(
            L,
            for batch in joint_lanes {
                batch.geometry.update(context);
            }
        );
    }

    fn each(&mut self, mut work: impl FnMut(&mut Assembly, &[JointLanes<L>], &mut System)) {
        for assembly in &mut self.assemblies[..self.count] {
            work(assembly, &self.joint_lanes, &mut self.system);
        }
    }

    /// Before the iterative sweep.
    pub fn predict_velocities(&mut self, is_first: bool, context: &Context) {
        self.each(|assembly, _, _| assembly.predict_velocities(is_first, context));
    }

    /// After the sweep, and before the bodies move.
    pub fn solve(&mut self, context: &Context) {
        self.each(|assembly, joint_lanes, system| assembly.solve(joint_lanes, system, context));
        in_lanes!(
            L,
            for batch in &mut self.joint_lanes[..self.batch_count] {
                batch.predict_linearly(context);
            }
        );
    }

    /// After the bodies have moved.
    pub fn measure(&mut self, is_first: bool, context: &Context) {
        self.update_geometry(context);
        in_lanes!(
            L,
            for batch in &mut self.joint_lanes[..self.batch_count] {
                batch.find_curvatures(is_first, context);
            }
        );
    }

    pub fn update_geometry(&mut self, context: &Context) {
        let joint_lanes = &mut self.joint_lanes[..self.batch_count];
        Self::update(joint_lanes, context);
        for joint in joint_lanes.iter_mut().flat_map(|batch| &mut batch.coupled) {
            joint.update(context);
        }
    }

    /// Tells whether any joint is open, and so whether corrections were written.
    pub fn project(&mut self, context: &Context) -> bool {
        let mut any = false;
        self.each(|assembly, joint_lanes, system| {
            any |= assembly.project(joint_lanes, system, context)
        });
        any
    }

    /// Applies restitution, and stores the impulses.
    pub fn finish(&mut self, context: &Context) {
        for assembly in &mut self.assemblies[..self.count] {
            assembly.apply_restitution(&self.joint_lanes, &mut self.system, context);
            assembly.store(&self.joint_lanes, &mut self.updates, context);
        }
    }
}
