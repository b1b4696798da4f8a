//! The simulation itself. It knows no entities: bodies are ids, and changes are [`Command`]s.
//!
//! A step is the five stages of [`Simulation`], in the order in which they are written.

mod aliases;
pub mod archive;
mod assemblies;
mod batch_class;
mod bounce;
mod broad_phase;
mod ccd;
mod command;
mod external;
mod fields;
mod floors;
mod hook;
mod ids;
pub mod inspect;
mod integration;
mod integrators;
mod islands;
mod joint;
mod locks;
pub mod manifolds;
pub mod motion;
mod narrow_phase;
mod outcome;
pub mod query;
mod screening;
mod settings;
mod six_axis;
mod solver;
mod state;
mod storage;
mod substepping;
mod surface;
#[cfg(test)]
mod tests;
mod touches;
mod triangles;
mod tuning;
mod unbound;
mod workers;

pub use aliases::Aliases;
pub use broad_phase::Heap;
pub use command::*;
pub use external::ExternalContact;
pub use fields::{Field, Sample};
pub use hook::*;
pub use ids::*;
pub use integrators::Integrator;
pub use joint::*;
pub use locks::AxisLocks;
pub use motion::Motion;
pub use screening::Encounter;
pub use settings::*;
pub use state::{Body, State};
pub use surface::*;
pub use touches::Touch;

use self::outcome::Outcome;
use self::storage::BLOCK;
use self::workers::Workers;
use crate::math::Vec3;

/// To go on from a saved state, build a new one around it: the scratch belongs to the state it has seen.
#[derive(Default)]
pub struct Simulation {
    pub state: State,
    pub execution: Execution,
    pub scratch: Scratch,
}

/// Working memory, and indices that can be rebuilt from the state. It is never saved.
#[derive(Default)]
pub struct Scratch {
    heaps: broad_phase::Heaps,
    broad_phase: broad_phase::BroadPhase,
    narrow_phase: narrow_phase::NarrowPhase,
    triangles: triangles::Triangles,
    floors: floors::Floors,
    ccd: ccd::Ccd,
    screening: screening::Screening,
    islands: islands::Islands,
    solver: solver::Solver,
    index: query::Index,
    stepped: Vec<BodyId>,
    diverged: Vec<BodyId>,
    broken: Vec<BrokenJoint>,
    touches: touches::Listing,
}

/// The size of the last step's work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub bodies: usize,
    pub awake_bodies: usize,
    pub pairs: usize,
    pub manifolds: usize,
    pub joints: usize,
    pub islands: usize,
    pub impacts: usize,
    /// The contacts and joints that give way under their load, because holding them would cost too much.
    pub overloaded: usize,
}

impl Simulation {
    pub fn apply(&mut self, command: &Command) {
        self.scratch.index.outdate();
        self.state.apply(command);
    }

    /// Goes on from another state. Of the scratch it keeps only what is costly to make anew.
    pub fn go_back_to(&mut self, state: &State) {
        let old = std::mem::take(&mut self.scratch);
        let scratch = &mut self.scratch;
        (scratch.broad_phase, scratch.solver, scratch.index) =
            (old.broad_phase, old.solver, old.index);
        scratch.broad_phase.outdate();
        scratch.solver.outcomes.clear();
        scratch.index.note(&self.state.live_parts);
        scratch.index.note(&self.state.changed_parts);
        scratch.index.note(&state.live_parts);
        self.state.copy_from(state);
    }

    /// All five stages.
    pub fn step(&mut self) {
        self.integrate();
        self.broad_phase();
        self.narrow_phase();
        self.ccd();
        self.solve();
    }

    pub fn integrate(&mut self) {
        self.scratch.heaps.update(&mut self.state);
        let threads = self.execution.threads_for(self.state.awake_parts.len() / 2);
        Workers::gather(threads, |workers| {
            integration::run(&mut self.state, workers)
        });
    }

    pub fn broad_phase(&mut self) {
        self.scratch
            .broad_phase
            .run(&mut self.state, self.execution);
        self.scratch.index.note(&self.scratch.broad_phase.changed);
    }

    pub fn narrow_phase(&mut self) {
        let Scratch {
            broad_phase,
            narrow_phase,
            triangles,
            floors,
            ..
        } = &mut self.scratch;
        let use_widest = self.execution.uses_widest_lanes();
        let threads = self.execution.threads_for(self.state.awake_pairs.len() / 2);
        Workers::gather(threads, |workers| {
            triangles.run(&mut self.state, workers);
            floors.renew(&mut self.state, workers);
            narrow_phase.run(&mut self.state, &broad_phase.changed, use_widest, workers)
        });
    }

    pub fn ccd(&mut self) {
        let Scratch {
            narrow_phase,
            ccd,
            screening,
            floors,
            ..
        } = &mut self.scratch;
        let threads = self
            .execution
            .threads_for(narrow_phase.fast_pairs.len() * 4 + narrow_phase.unsettled.len() / 2);
        Workers::gather(threads, |workers| {
            ccd.forecast(&mut self.state, &narrow_phase.fast_pairs, workers);
            narrow_phase.unsettled.extend(ccd.changed_pairs());
            screening.run(&mut self.state, &mut narrow_phase.unsettled, workers);
            floors.form(&mut self.state, screening.likely_floors(), workers);
        });
    }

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
            *execution,
        );
        Workers::dismiss();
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
        scratch
            .solver
            .mend_joints(state, scratch.ccd.stopped_limbs());

        scratch.touches.run(state, scratch.ccd.impacts());
        let joints = scratch.islands.joints.iter().filter(|edge| edge.can_break);
        state.break_joints(joints.map(|edge| JointId(edge.id)), &mut scratch.broken);

        scratch.stepped.clear();
        state
            .awake_bodies
            .iter()
            .for_each(|id| scratch.stepped.push(id));
        for (id, _) in state.pushes.drain(..) {
            let body = &mut state.bodies[id];
            (body.linear_acceleration, body.angular_acceleration) = (Vec3::ZERO, Vec3::ZERO);
        }
        scratch.islands.sleep(state);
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

    /// The heap that was found in the last step, unless another was still parting.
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
            awake_bodies: self.state.awake_bodies.len(),
            pairs: self.state.pair_ids.in_use(),
            manifolds: self.state.touching_pairs.len(),
            joints: self.state.live_joints.len(),
            islands: self.scratch.islands.list.len(),
            impacts: self.scratch.ccd.impacts().len(),
            overloaded: self.scratch.solver.overloaded,
        }
    }
}
