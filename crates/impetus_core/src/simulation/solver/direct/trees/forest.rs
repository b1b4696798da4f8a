//! One workload's batches of one width.

use super::batch::TreeBatch;
use super::shape::Rooting;
use super::system::Workspace;
use crate::math::doubles::Doubles;
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::solver::context::Context;
use crate::simulation::solver::direct::Member;
use crate::simulation::solver::direct::curvature::JointLanes;
use crate::simulation::solver::direct::updates::StateUpdates;
use crate::simulation::solver::pool::reuse;

#[derive(Clone, Default)]
pub struct Forest<T> {
    /// Those past `count` are kept for their memory.
    batches: Vec<TreeBatch<T>>,
    count: usize,
    rooting: Rooting,
}

impl<T: Doubles> Forest<T> {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Adds a batch, whose joints take the lanes of `joint_lanes` from `first_place` on.
    pub fn add<L: Lanes>(
        &mut self,
        trees: &[&[Member]],
        places: (&mut [JointLanes<L>], usize),
        context: &Context,
    ) {
        self.count += 1;
        let batch = &mut reuse(&mut self.batches, self.count)[self.count - 1];
        batch.prepare(trees, places, &mut self.rooting, context);
    }

    pub fn predict_velocities<L: Lanes>(&mut self, is_first: bool, context: &Context) {
        for batch in &mut self.batches[..self.count] {
            in_lanes!(L, batch.predict_velocities(is_first, context));
        }
    }

    pub fn solve<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        workspace: &mut Workspace<T>,
        context: &Context,
    ) {
        for batch in &mut self.batches[..self.count] {
            batch.prefetch();
            batch.solve(joint_lanes, workspace, context);
        }
    }

    /// Tells whether any joint is open, and so whether corrections were written.
    pub fn project<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        workspace: &mut Workspace<T>,
        context: &Context,
    ) -> bool {
        let batches = self.batches[..self.count].iter_mut();
        batches.fold(false, |any, batch| {
            batch.project(joint_lanes, workspace, context) | any
        })
    }

    pub fn store<L: Lanes>(
        &self,
        joint_lanes: &[JointLanes<L>],
        updates: &mut StateUpdates,
        context: &Context,
    ) {
        for batch in &self.batches[..self.count] {
            batch.store(joint_lanes, updates, context);
        }
    }
}
