//! The simulation as a whole, and the order of the stages of a step.

use super::broad_phase::{BroadPhase, Heap, Heaps};
use super::ccd::Ccd;
use super::contact_filter::ContactFilter;
use super::coplanar::CoplanarMerging;
use super::integration::Integration;
use super::islands::{Islands, Sleep};
use super::midphase::Midphase;
use super::narrow_phase::NarrowPhase;
use super::outcome::Outcome;
use super::query::{self, Hit, Index, Owner, Probe};
use super::solver::Solver;
use super::state::State;
use super::touch_listing::TouchListing;
use super::tuning::{QUERIES_COST, SWEEP_COST};
use super::workers::{Workers, chunks, dismiss_workers};
use super::{BodyId, BrokenJoint, ColliderDef, Command, Execution, JointDef, JointId, Motion};
use crate::math::{DVec3, Vec3};

/// A physics world. To continue from a saved state, call [`Self::go_back_to`] or build a new one
/// around it. Do not assign to `state`, since the scratch describes the state that it last saw.
#[derive(Default)]
pub struct Simulation {
    pub state: State,
    pub execution: Execution,
    pub scratch: Scratch,
}

/// Working memory, and indices that can be rebuilt from the state. It is never saved.
#[derive(Default)]
pub struct Scratch {
    integration: Integration,
    heaps: Heaps,
    pub(super) broad_phase: BroadPhase,
    pub(super) narrow_phase: NarrowPhase,
    midphase: Midphase,
    coplanar: CoplanarMerging,
    pub(super) ccd: Ccd,
    contact_filter: ContactFilter,
    pub(super) islands: Islands,
    pub(super) solver: Solver,
    index: Index,
    stepped: Vec<BodyId>,
    diverged: Vec<BodyId>,
    broken: Vec<BrokenJoint>,
    touches: TouchListing,
    sleep: Sleep,
}

/// The size of the last step's work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub bodies: usize,
    pub awake_bodies: usize,
    /// How many of those are at rest at a high speed, and so cost little.
    pub coasting_bodies: usize,
    pub pairs: usize,
    pub manifolds: usize,
    pub joints: usize,
    pub islands: usize,
    pub impacts: usize,
    /// How many contacts and joints give way under their load, because holding them would cost too
    /// much.
    pub overloaded: usize,
}

impl Simulation {
    /// Makes one change, between steps.
    pub fn apply(&mut self, command: &Command) {
        self.scratch.index.outdate();
        self.state.apply(command);
    }

    /// Continues from another state. It keeps only the working memory that is costly to rebuild.
    pub fn go_back_to(&mut self, state: &State) {
        let old = std::mem::take(&mut self.scratch);
        let scratch = &mut self.scratch;
        (scratch.broad_phase, scratch.solver, scratch.index) =
            (old.broad_phase, old.solver, old.index);
        let unlike = self.state.parts_unlike(state);
        scratch.broad_phase.outdate(&unlike);
        scratch.index.note(&unlike);
        scratch.solver.outcomes.clear();
        self.state.copy_from(state, self.execution);
    }

    /// Advances by one time step: all five stages, in order.
    pub fn step(&mut self) {
        self.integrate();
        self.broad_phase();
        self.narrow_phase();
        self.ccd();
        self.solve();
        dismiss_workers();
    }

    /// Stage 1: applies forces, predicts each body's motion, and refits the fat AABBs.
    pub fn integrate(&mut self) {
        self.state.remove_spent_wheels();
        self.scratch.integration.admit_parts(&mut self.state);
        self.scratch.heaps.update(&mut self.state);
        let threads = self.execution.threads_for(self.state.awake_parts.len() / 2);
        Workers::gather(threads, |workers| {
            self.scratch.integration.run(&mut self.state, workers)
        });
    }

    /// Stage 2: adds a pair wherever two fat AABBs have begun to overlap.
    pub fn broad_phase(&mut self) {
        self.scratch
            .broad_phase
            .run(&mut self.state, self.execution);
        self.scratch.index.note(&self.scratch.broad_phase.changed);
    }

    /// Stage 3: updates the contact manifolds, and notes which pairs are fast.
    pub fn narrow_phase(&mut self) {
        let Scratch {
            broad_phase,
            narrow_phase,
            midphase,
            coplanar,
            ..
        } = &mut self.scratch;
        let may_exceed_baseline = self.execution.may_exceed_baseline();
        let (pairs, with_meshes) = (self.state.awake_pairs.len(), self.state.mesh_pairs.len());
        let threads = (self.execution).threads_for(pairs / 2 + SWEEP_COST * with_meshes.min(pairs));
        Workers::gather(threads, |workers| {
            midphase.run(&mut self.state, workers);
            coplanar.refresh(&mut self.state, workers);
            narrow_phase.run(
                &mut self.state,
                &broad_phase.changed,
                may_exceed_baseline,
                workers,
            )
        });
    }

    /// Stage 4: sweeps the fast pairs, and then filters and merges the new contacts.
    pub fn ccd(&mut self) {
        let Scratch {
            narrow_phase,
            ccd,
            contact_filter,
            coplanar,
            ..
        } = &mut self.scratch;
        let threads = self.execution.threads_for(
            narrow_phase.fast_pairs.len() * SWEEP_COST + narrow_phase.unfiltered.len() / 2,
        );
        Workers::gather(threads, |workers| {
            ccd.sweep_fast_pairs(&mut self.state, &narrow_phase.fast_pairs, workers);
            narrow_phase.unfiltered.extend(ccd.changed_pairs());
            contact_filter.run(&mut self.state, &mut narrow_phase.unfiltered, workers);
            coplanar.merge(&mut self.state, contact_filter.merge_candidates(), workers);
        });
    }

    /// Stage 5: solves the constraints and moves the bodies, resolves impacts at their times of
    /// impact, breaks overloaded joints, and puts islands to sleep.
    pub fn solve(&mut self) {
        let Self {
            state,
            execution,
            scratch,
        } = self;
        scratch.solver.run(
            state,
            &mut scratch.islands,
            &scratch.narrow_phase.fast_pairs,
            &scratch.integration.fast_bodies,
            *execution,
        );
        state.carry_coasting();
        let outcomes = &scratch.solver.outcomes;
        scratch.ccd.resolve(
            state,
            &scratch.broad_phase,
            &scratch.islands,
            outcomes.iter(),
            *execution,
        );

        scratch.diverged.clear();
        let diverged = outcomes.iter().filter(|it| it.1 == Outcome::Diverged);
        scratch.diverged.extend(diverged.map(|(id, _)| id));
        scratch.solver.mend_joints(
            state,
            &scratch.islands,
            scratch.ccd.redirected_jointed_bodies(),
        );

        scratch.touches.run(state, scratch.ccd.impacts());
        let joints = scratch.islands.joints.iter().filter(|edge| edge.can_break);
        state.break_joints(joints.map(|edge| JointId(edge.id)), &mut scratch.broken);

        scratch.stepped.clear();
        state.awake_ids().for_each(|id| scratch.stepped.push(id));
        state.zones.advance(state.settings.time_step);
        for (id, _) in state.pushes.drain(..) {
            let body = &mut state.bodies[id];
            (body.linear_acceleration, body.angular_acceleration) = (Vec3::ZERO, Vec3::ZERO);
        }
        scratch.sleep.run(&scratch.islands, state);
        state.spend_wheels();
        scratch.heaps.notice_growth(state);
        scratch.index.outdate();
    }

    /// The bodies that were awake in the last step, in order of id, those that fell asleep at its end included.
    pub fn stepped_bodies(&self) -> &[BodyId] {
        &self.scratch.stepped
    }

    /// The bodies whose motion in the last step was not finite. Each was left at its last good pose, at rest.
    pub fn diverged_bodies(&self) -> &[BodyId] {
        &self.scratch.diverged
    }

    /// The heap that was found in the last step, unless an earlier one was still dispersing.
    pub fn new_heap(&self) -> Option<Heap> {
        self.scratch.heaps.new
    }

    /// The joints that broke in the last step. They are gone from the state.
    pub fn broken_joints(&self) -> &[BrokenJoint] {
        &self.scratch.broken
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.state.body_ids()
    }

    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        self.state.joint_ids()
    }

    pub fn joint(&self, id: JointId) -> &JointDef {
        self.state.joint(id)
    }

    pub fn colliders_of(&self, body: BodyId) -> impl Iterator<Item = &ColliderDef> {
        let ids = self.state.colliders_of_body.of(body);
        ids.filter_map(|id| self.state.colliders[id].as_ref())
    }

    pub fn joints_of(&self, body: BodyId) -> impl Iterator<Item = JointId> {
        self.state.joints_of_body.of(body)
    }

    pub fn counts(&self) -> Counts {
        Counts {
            bodies: self.state.live_bodies.len(),
            awake_bodies: self.state.awake_bodies.len() + self.state.coasting_bodies.len(),
            coasting_bodies: self.state.coasting_bodies.len(),
            pairs: self.state.pair_ids.in_use(),
            manifolds: self.state.touching_pairs.len(),
            joints: self.state.live_joints.len(),
            islands: self.scratch.islands.list.len(),
            impacts: self.scratch.ccd.impacts().len(),
            overloaded: self.scratch.solver.overloaded,
        }
    }
}

impl Simulation {
    /// The motion of each body that the last step moved, in order of id.
    pub fn motions(&self) -> Vec<Motion> {
        let (stepped, mut motions) = (self.stepped_bodies(), Vec::new());
        Workers::gather(self.execution.threads_for(stepped.len() / 2), |workers| {
            motions = workers.map(stepped, |&id| self.state.motion(id));
        });
        motions
    }

    /// Replaces the result of the last step with a recorded one. A body that is not listed goes
    /// back to where it began the step.
    pub fn overrule(&mut self, recorded: &[Motion]) {
        let state = &mut self.state;
        for &id in &self.scratch.stepped {
            if Motion::find(recorded, id).is_none() {
                if state.is_coasting(id) {
                    state.wake(id);
                }
                let body = &mut state.bodies[id];
                body.frame = body.previous;
                body.stop();
            }
        }
        for motion in recorded {
            if state.motion(motion.id) != *motion {
                state.set_motion(motion);
            }
        }
        self.scratch.index.outdate();
    }

    /// Calls `work` on each item, on as many of the step's threads as are worth it. Each should make a few queries.
    pub fn for_each<T: Send>(&self, items: &mut [T], work: impl Fn(&mut T) + Sync) {
        const ITEMS_PER_BLOCK: usize = 4;
        Workers::gather(
            self.execution.threads_for(QUERIES_COST * items.len()),
            |workers| {
                workers.for_each(chunks(items, ITEMS_PER_BLOCK), |_, items| {
                    items.iter_mut().for_each(&work)
                });
            },
        );
    }

    /// The first hit in [their order](Hit::order). Among equals the lowest collider wins.
    ///
    /// The probe and its hit are relative to `base`, which should be a point of the world near them.
    pub fn first_hit(
        &self,
        base: DVec3,
        probe: &impl Probe,
        max_distance: f32,
        accepts: impl Fn(Owner) -> bool,
    ) -> Option<(Owner, Hit)> {
        query::first_hit(
            &self.state,
            &self.scratch.index,
            base,
            probe,
            max_distance,
            accepts,
        )
    }

    /// Every hit, by rising distance, relative to `base`.
    pub fn all_hits(
        &self,
        base: DVec3,
        probe: &impl Probe,
        max_distance: f32,
        accepts: impl Fn(Owner) -> bool,
    ) -> Vec<(Owner, Hit)> {
        query::all_hits(
            &self.state,
            &self.scratch.index,
            base,
            probe,
            max_distance,
            accepts,
        )
    }
}
