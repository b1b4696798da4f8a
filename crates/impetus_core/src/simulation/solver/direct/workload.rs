//! One thread's share of the direct solver: a few assemblies, whose joints are measured together in SIMD batches.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::assembly::Assembly;
use super::curvature::JointLanes;
use super::member::Member;
use super::system::System;
use super::trees::{Forest, TreeShape, Workspace};
use super::updates::StateUpdates;
use crate::math::doubles::{Doubles, MAX_WIDTH, WideDouble};
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::assemblies::Ordering;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::pool::reuse;

/// One assembly of a group.
#[derive(Clone)]
pub struct Span {
    /// Its range of the group's members.
    pub members: Range<usize>,
    pub shape: Option<TreeShape>,
}

impl Span {
    /// Splits assemblies into those that are solved together: up to `width` trees of one shape.
    pub fn batches<'a>(
        spans: &'a [Self],
        members: &'a [Member],
        width: usize,
    ) -> impl Iterator<Item = &'a [Self]> {
        let are_alike = |a: &Self, b: &Self| {
            a.shape.is_some()
                && a.shape == b.shape
                && TreeShape::matches(&members[a.members.clone()], &members[b.members.clone()])
        };
        spans
            .chunk_by(are_alike)
            .flat_map(move |run| run.chunks(width))
    }
}

#[derive(Clone, Default)]
pub struct Workload<L: Lanes> {
    /// Those on the general path. Any that have no span are kept for their memory, as are the batches past
    /// `batch_count`.
    assemblies: Vec<Assembly>,
    joint_lanes: Vec<JointLanes<L>>,
    batch_count: usize,
    wide_trees: Forest<WideDouble<L>>,
    lone_trees: Forest<f64>,
    /// Which of its spans each assembly is.
    spans: Vec<usize>,
    ordering: Ordering,
    pub updates: StateUpdates,
}

/// Working memory, which holds nothing from one job to the next.
#[derive(Default)]
pub struct Workspaces<L: Lanes> {
    system: System,
    wide_trees: Workspace<WideDouble<L>>,
    lone_trees: Workspace<f64>,
}

impl<L: Lanes> Workload<L> {
    pub fn prepare(
        &mut self,
        spans: &[Span],
        members: &[Member],
        memory: &mut Workspaces<L>,
        context: &Context,
    ) {
        let members_of = |span: &Span| &members[span.members.clone()];
        let (mut place, mut next_span) = (0_usize, 0);
        self.batch_count = 0;
        self.spans.clear();
        self.wide_trees.clear();
        self.lone_trees.clear();
        let full_width = WideDouble::<L>::WIDTH;
        for batch in Span::batches(spans, members, full_width) {
            let trees = ArrayVec::<_, MAX_WIDTH>::from_iter(batch.iter().map(members_of));
            // Only the general path can pin a body.
            let is_general = batch[0].shape.is_none() || !context.pinned.is_empty();
            let width = if is_general || batch.len() == 1 {
                batch.len()
            } else {
                full_width
            };
            let joint_count = Member::joints_among(trees[0]);
            place = place.next_multiple_of(if is_general { 1 } else { width });
            self.make_room(place + width * joint_count);
            let joint_lanes = &mut self.joint_lanes[..self.batch_count];
            if is_general {
                for (index, members) in trees.iter().enumerate() {
                    self.spans.push(next_span + index);
                    let assembly =
                        &mut reuse(&mut self.assemblies, self.spans.len())[self.spans.len() - 1];
                    let places = (&mut *joint_lanes, place + index * joint_count);
                    assembly.prepare(members, places, &mut self.ordering, context);
                }
            } else if width == full_width {
                self.wide_trees.add(&trees, (joint_lanes, place), context);
            } else {
                self.lone_trees.add(&trees, (joint_lanes, place), context);
            }
            (place, next_span) = (place + width * joint_count, next_span + batch.len());
        }
        let joint_lanes = &mut self.joint_lanes[..self.batch_count];
        Self::update(joint_lanes, context);
        for (assembly, &span) in self.assemblies.iter_mut().zip(&self.spans) {
            assembly.finish_preparing(
                members_of(&spans[span]),
                joint_lanes,
                &mut memory.system,
                &mut self.updates,
                context,
            );
        }
    }

    /// Adds empty batches of joints, until there are so many lanes.
    fn make_room(&mut self, places: usize) {
        let first = std::mem::replace(&mut self.batch_count, places.div_ceil(L::COUNT));
        for batch in &mut reuse(&mut self.joint_lanes, self.batch_count)[first..] {
            batch.geometry.clear();
            batch.coupled.clear();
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

    /// Before the iterative sweep.
    pub fn predict_velocities(&mut self, is_first: bool, context: &Context) {
        for assembly in &mut self.assemblies[..self.spans.len()] {
            assembly.predict_velocities(is_first, context);
        }
        self.wide_trees.predict_velocities::<L>(is_first, context);
        self.lone_trees.predict_velocities::<L>(is_first, context);
    }

    /// After the sweep, and before the bodies move.
    pub fn solve(&mut self, memory: &mut Workspaces<L>, context: &Context) {
        for assembly in &mut self.assemblies[..self.spans.len()] {
            assembly.solve(&self.joint_lanes, &mut memory.system, context);
        }
        self.wide_trees
            .solve(&self.joint_lanes, &mut memory.wide_trees, context);
        self.lone_trees
            .solve(&self.joint_lanes, &mut memory.lone_trees, context);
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
    pub fn project(&mut self, memory: &mut Workspaces<L>, context: &Context) -> bool {
        let mut any = self
            .wide_trees
            .project(&self.joint_lanes, &mut memory.wide_trees, context);
        any |= self
            .lone_trees
            .project(&self.joint_lanes, &mut memory.lone_trees, context);
        for assembly in &mut self.assemblies[..self.spans.len()] {
            any |= assembly.project(&self.joint_lanes, &mut memory.system, context);
        }
        any
    }

    /// Applies restitution, and stores the impulses.
    pub fn finish(&mut self, memory: &mut Workspaces<L>, context: &Context) {
        for assembly in &mut self.assemblies[..self.spans.len()] {
            assembly.apply_restitution(&self.joint_lanes, &mut memory.system, context);
            assembly.store(&self.joint_lanes, &mut self.updates, context);
        }
        self.wide_trees
            .store(&self.joint_lanes, &mut self.updates, context);
        self.lone_trees
            .store(&self.joint_lanes, &mut self.updates, context);
    }
}
