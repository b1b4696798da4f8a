//! The recipe: Erin Catto's soft step, with one direct solve in each substep.
//!
//! The direct solver has the last word before the bodies move, so joints hold whatever contacts do.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::colouring::Constraints;
use super::contacts::{ContactBatch, TurningBatch, prefetch_contacts};
use super::context::{Context, Task};
use super::direct::Workload;
use super::integrate::BodyBatch;
use super::joints::{JointBatch, prefetch_joints};
use super::pool::reuse;
use super::schedule::{Group, Piles};
use super::solver_bodies::Rows;
use crate::math::lanes::{LANES, Lanes, in_lanes};
use crate::simulation::BodyId;
use crate::simulation::state::State;
use crate::simulation::tuning::MAX_PROJECTIONS;
use crate::simulation::workers::{Workers, chunks};

/// Solves groups with one instruction set.
pub trait Kernel: Send + Sync {
    fn solve(&mut self, group: &mut Group, piles: &[Piles], task: Task, workers: Workers);

    fn write_findings(&mut self, state: &mut State);
}

pub fn kernel<L: Lanes>(_: L) -> Box<dyn Kernel> {
    Box::<Batches<L>>::default()
}

/// A thread reuses these from group to group, so they stay in its cache.
#[derive(Default)]
struct Batches<L: Lanes> {
    bodies: Vec<BodyBatch<L>>,
    contacts: Vec<ContactBatch<L>>,
    turning: Vec<TurningBatch<L>>,
    joints: Vec<JointBatch<L>>,
    workloads: Vec<Workload<L>>,
    colours_taken: Vec<u64>,
}

/// Evaluates an expression for each of some batches, which share no solver body that they write.
macro_rules! each {
    ($workers:expr, $batches:expr, |$index:pat_param, $batch:ident| $work:expr) => {{
        let batches = &mut $batches[..];
        let size = block_size(batches.len(), $workers);
        $workers.for_each(chunks(batches, size), |block, batches| {
            in_lanes!(
                L,
                for ($index, $batch) in (block * size..).zip(batches) {
                    $work
                }
            )
        });
    }};
}

/// The same for constraints, one colour after another. Work that needs no colours goes by them too,
/// so that a batch stays with one thread, and in its cache, for the whole step.
macro_rules! by_colour {
    ($workers:expr, $batches:expr, $constraints:expr, |$batch:ident| $work:expr) => {
        by_colour!($workers, $batches, $constraints, |_, $batch| $work)
    };
    ($workers:expr, $batches:expr, $constraints:expr, |$index:pat_param, $batch:ident| $work:expr) => {
        for colour in &$constraints.colours {
            each!($workers, $batches[colour.clone()], |place, $batch| {
                let $index = colour.start + place;
                $work
            });
        }
    };
}

/// A few blocks for each thread even out their speeds. Under four batches are not worth a barrier.
fn block_size(batches: usize, workers: Workers) -> usize {
    if workers.size() == 1 {
        batches.max(1)
    } else {
        batches.div_ceil(4 * workers.size()).max(4)
    }
}

/// Only the first thread to raise a flag writes to it, so that the others keep it in their caches.
#[inline(always)]
fn raise(flag: &AtomicBool, condition: bool) {
    if condition && !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

impl<L: Lanes> Kernel for Batches<L> {
    #[allow(unsafe_code)]
    fn solve(&mut self, group: &mut Group, piles: &[Piles], task: Task, workers: Workers) {
        let is_step = task.pinned.is_empty();
        if is_step {
            group.arrange(piles, &mut self.colours_taken, workers);
        } else if group.workloads.is_empty() {
            return;
        }
        let rows = [
            &mut group.velocities,
            &mut group.displacements,
            &mut group.attitudes,
            &mut group.swings,
            &mut group.corrections,
        ];
        // SAFETY: every job below runs the batches of bodies, the batches of one colour, or the
        // assemblies. No two of those share a solver body except the dummy, which is never written.
        let rows = rows.map(|rows| unsafe { Rows::new(rows) });
        let mut context = Context::new(task, group.substeps, rows);
        let mut work = Work {
            bodies: reuse(&mut self.bodies, group.bodies.len() / LANES),
            contacts: reuse(&mut self.contacts, group.contacts.batch_count()),
            turning: reuse(&mut self.turning, group.turning.batch_count()),
            joints: reuse(&mut self.joints, group.joints.batch_count()),
            workloads: reuse(&mut self.workloads, group.workloads.len()),
            touching: &group.contacts,
            turned: &group.turning,
            joined: &group.joints,
            workers,
        };
        work.prepare_bodies(&group.bodies, &mut context);
        work.directly(|index, workload| {
            workload.prepare(
                &group.assemblies[group.workloads[index].clone()],
                &group.members,
                &context,
            );
        });
        if !is_step {
            return work.close_joints(&context);
        }
        let bounces = work.prepare_batches(&context);
        for substep in 0..group.substeps {
            work.substep(&context, substep == 0);
        }
        work.close_joints(&context);
        work.finish(&context, bounces);
    }

    fn write_findings(&mut self, state: &mut State) {
        for workload in &mut self.workloads {
            workload.findings.write_to(state);
        }
    }
}

/// One group's batches and assemblies.
struct Work<'a, L: Lanes> {
    bodies: &'a mut [BodyBatch<L>],
    contacts: &'a mut [ContactBatch<L>],
    turning: &'a mut [TurningBatch<L>],
    joints: &'a mut [JointBatch<L>],
    workloads: &'a mut [Workload<L>],
    touching: &'a Constraints,
    turned: &'a Constraints,
    joined: &'a Constraints,
    workers: Workers<'a>,
}

impl<L: Lanes> Work<'_, L> {
    fn directly(&mut self, work: impl Fn(usize, &mut Workload<L>) + Sync) {
        (self.workers).for_each(chunks(self.workloads, 1), |index, workload| {
            work(index, &mut workload[0])
        });
    }

    fn prepare_bodies(&mut self, members: &[Option<BodyId>], context: &mut Context) {
        let (has_locks, has_slender) = (AtomicBool::new(false), AtomicBool::new(false));
        each!(self.workers, self.bodies, |index, batch| {
            batch.prepare(index, members, context);
            raise(&has_locks, batch.has_locks());
            raise(&has_slender, batch.is_slender);
        });
        (context.has_locks, context.has_slender) =
            (has_locks.into_inner(), has_slender.into_inner());
        if context.has_slender {
            each!(self.workers, self.bodies, |_, batch| batch
                .clear_swing(context));
        }
    }

    /// Tells whether any contact may bounce.
    fn prepare_batches(&mut self, context: &Context) -> bool {
        let (touching, joined, bounces) = (self.touching, self.joined, AtomicBool::new(false));
        by_colour!(self.workers, self.joints, joined, |index, batch| {
            prefetch_joints(joined.after(index), context);
            batch.prepare(joined.batch(index), context);
        });
        by_colour!(self.workers, self.contacts, touching, |index, batch| {
            batch.prefetch_next();
            prefetch_contacts(touching.after(index), context);
            batch.prepare(touching.batch(index), context);
            raise(&bounces, batch.bounces());
        });
        by_colour!(self.workers, self.turning, self.turned, |index, turning| {
            turning.prepare(self.turned.batch(index), context);
            raise(&bounces, turning.batch.bounces());
        });
        bounces.into_inner()
    }

    fn substep(&mut self, context: &Context, is_first: bool) {
        let (workers, touching, joined) = (self.workers, self.touching, self.joined);
        let has_assemblies = !self.workloads.is_empty();
        // What a body got from those cannot be told from what it got from contacts.
        let warm_by_body =
            !is_first && !has_assemblies && self.joints.is_empty() && self.turning.is_empty();
        each!(workers, self.bodies, |_, batch| batch
            .accelerate(context, warm_by_body));
        if !warm_by_body {
            by_colour!(workers, self.joints, joined, |batch| batch
                .warm_start(context));
            by_colour!(workers, self.contacts, touching, |batch| batch
                .warm_start(context));
            by_colour!(workers, self.turning, self.turned, |it| it
                .batch
                .warm_start(context));
        }
        self.directly(|_, workload| workload.anticipate(is_first, context));

        by_colour!(workers, self.joints, joined, |batch| batch.solve(context));
        by_colour!(workers, self.turning, self.turned, |it| it
            .batch
            .solve(context));
        by_colour!(workers, self.contacts, touching, |batch| batch
            .solve(context));
        self.directly(|_, workload| workload.solve(context));

        if has_assemblies {
            each!(workers, self.bodies, |_, batch| batch.correct(context));
        }
        each!(workers, self.bodies, |_, batch| batch.advance(context));
        self.directly(|_, workload| workload.measure(is_first, context));

        by_colour!(workers, self.joints, joined, |batch| batch.relax(context));
        by_colour!(workers, self.turning, self.turned, |index, it| it
            .relax(self.turned.batch(index), context));
        by_colour!(workers, self.contacts, touching, |batch| batch
            .relax(context));
    }

    /// A blow in the last substep may have turned a link too far for its joints' rows.
    fn close_joints(&mut self, context: &Context) {
        for _ in 0..MAX_PROJECTIONS {
            let any_open = AtomicBool::new(false);
            self.directly(|_, workload| raise(&any_open, workload.project(context)));
            if !any_open.into_inner() {
                break;
            }
            each!(self.workers, self.bodies, |_, batch| batch.correct(context));
            self.directly(|_, workload| workload.update_geometry(context));
        }
    }

    fn finish(&mut self, context: &Context, bounces: bool) {
        let (workers, touching, joined) = (self.workers, self.touching, self.joined);
        if bounces {
            by_colour!(workers, self.turning, self.turned, |index, it| it
                .bounce(self.turned.batch(index), context));
            by_colour!(workers, self.contacts, touching, |batch| batch
                .bounce(context));
        }
        self.directly(|_, workload| workload.finish(context));
        by_colour!(workers, self.turning, self.turned, |index, it| it
            .store(self.turned.batch(index), context));
        by_colour!(workers, self.joints, joined, |index, batch| batch
            .store(joined.batch(index), context));
        by_colour!(workers, self.contacts, touching, |index, batch| batch
            .store(touching.batch(index), context));
    }
}
