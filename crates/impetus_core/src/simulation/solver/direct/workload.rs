//! x

use std::ops::Range;

use super::assembly::Assembly;
use super::curvature::Measures;
use super::member::Member;
use super::system::System;
use super::updates::Findings;
use crate::math::lanes::{LANES, Lanes, in_lanes};
use crate::simulation::assemblies::Ordering;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::pool::reuse;

/// Some assemblies, which one thread solves in turn.
#[derive(Clone, Default)]
pub struct Workload<L: Lanes> {
    /// Those past the counts are kept for their memory.
    assemblies: Vec<Assembly>,
    count: usize,
    measures: Vec<Measures<L>>,
    batch_count: usize,
    ordering: Ordering,
    system: System,
    pub findings: Findings,
}

impl<L: Lanes> Workload<L> {
    /// Each of `spans` is one assembly's part of the members.
    pub fn prepare(&mut self, spans: &[Range<usize>], members: &[Member], context: &Context) {
        let joints_in = |span: &Range<usize>| {
            members[span.clone()].partition_point(|member| member.articulation.is_some())
        };
        self.count = spans.len();
        self.batch_count = spans.iter().map(joints_in).sum::<usize>().div_ceil(LANES);
        let measures = reuse(&mut self.measures, self.batch_count);
        let assemblies = reuse(&mut self.assemblies, self.count);
        measures.iter_mut().for_each(|batch| batch.geometry.clear());
        let mut place = 0;
        for (assembly, span) in assemblies.iter_mut().zip(spans) {
            assembly.prepare(
                &members[span.clone()],
                (measures, place),
                &mut self.ordering,
                context,
            );
            place += joints_in(span);
        }
        Self::update(measures, context);
        for (assembly, span) in assemblies.iter_mut().zip(spans) {
            assembly.finish_preparing(
                &members[span.clone()],
                measures,
                &mut self.system,
                &mut self.findings,
                context,
            );
        }
    }

    #[inline(never)]
    fn update(measures: &mut [Measures<L>], context: &Context) {
        in_lanes!(
            L,
            for batch in measures {
                batch.geometry.update(context);
            }
        );
    }

    fn each(&mut self, mut work: impl FnMut(&mut Assembly, &[Measures<L>], &mut System)) {
        for assembly in &mut self.assemblies[..self.count] {
            work(assembly, &self.measures, &mut self.system);
        }
    }

    pub fn anticipate(&mut self, is_first: bool, context: &Context) {
        self.each(|assembly, _, _| assembly.anticipate(is_first, context));
    }

    pub fn solve(&mut self, context: &Context) {
        self.each(|assembly, measures, system| assembly.solve(measures, system, context));
        in_lanes!(
            L,
            for batch in &mut self.measures[..self.batch_count] {
                batch.look_ahead(context);
            }
        );
    }

    /// After the bodies have moved.
    pub fn measure(&mut self, is_first: bool, context: &Context) {
        self.update_geometry(context);
        in_lanes!(
            L,
            for batch in &mut self.measures[..self.batch_count] {
                batch.find_curvatures(is_first, context);
            }
        );
    }

    pub fn update_geometry(&mut self, context: &Context) {
        Self::update(&mut self.measures[..self.batch_count], context);
    }

    /// Tells whether any body is to be moved.
    pub fn project(&mut self, context: &Context) -> bool {
        let mut any = false;
        self.each(|assembly, measures, system| any |= assembly.project(measures, system, context));
        any
    }

    pub fn finish(&mut self, context: &Context) {
        for assembly in &mut self.assemblies[..self.count] {
            assembly.bounce(&self.measures, &mut self.system, context);
            assembly.store(&self.measures, &mut self.findings, context);
        }
    }
}
