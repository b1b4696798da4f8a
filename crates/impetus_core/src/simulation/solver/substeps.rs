//! The substep loop: Erin Catto's soft step (Catto 2024, "Solver2D"), with one direct solve added.
//!
//! Many small steps of one iteration converge better than many iterations of one step (Macklin and others
//! 2019, "Small steps in physics simulation"). Collision detection still runs only once a step.
//!
//! ```text
//! prepare the constraints: Jacobians and effective masses
//! for each substep of length h:
//!     integrate velocities    v += h g
//!     warm start              v += M⁻¹ Jᵀ λ
//!     predict                 add the direct solver's last change of velocity, for the sweep to see
//!     solve                   one Gauss-Seidel sweep, with the bias that pushes overlaps out
//!     direct solve            joints and heavily loaded contacts
//!     correct positions       the direct solver's split impulse
//!     integrate positions     x += h v
//!     measure the joints      their new errors and Jacobians
//!     relax                   one sweep with no bias, which takes the push-out speed back; friction
//! project joints that are still open
//! apply restitution
//! store the impulses
//! ```
//!
//! The direct solve comes last before the bodies move, so joints hold whatever the contacts do.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::colouring::{ColouredConstraints, Constraint};
use super::contacts::{ContactBatch, TurningBatch, prefetch_contacts};
use super::context::{Context, StepData};
use super::direct::{Workload, Workspaces};
use super::integrate::BodyBatch;
use super::joints::{JointBatch, prefetch_joints};
use super::pool::{Lender, reuse, reuse_blank};
use super::schedule::{Group, Hosts, Sources};
use super::solver_bodies::BodyTable;
use crate::math::lanes::{Lanes, in_lanes};
use crate::simulation::BodyId;
use crate::simulation::state::State;
use crate::simulation::tuning::MAX_PROJECTIONS;
use crate::simulation::workers::{Workers, chunks};

/// Solves groups. The trait hides which instruction set, `L`, the code was compiled for.
pub trait Kernel: Send + Sync {
    fn solve(&mut self, group: &mut Group, sources: Sources, step_data: StepData, workers: Workers);

    fn write_updates(&mut self, state: &mut State);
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
    workspaces: Lender<Workspaces<L>>,
    colours_taken: Vec<u64>,
}

/// Runs an expression on each of some batches, in parallel. They must not share a solver body that they
/// write. It is a macro because a closure would not inherit the instruction set.
macro_rules! each {
    ($workers:expr, $batches:expr, |$index:pat_param, $batch:ident| $work:expr) => {{
        let batches = &mut $batches[..];
        let size = block_size::<L>(batches.len(), $workers);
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

/// Runs an expression on each batch of constraints, one colour after another. Work that needs no colours
/// goes by colour too, so that a batch stays in one thread's cache for the whole step.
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

/// A few blocks for each thread even out their speeds. Under 32 constraints are not worth a barrier.
fn block_size<L: Lanes>(batches: usize, workers: Workers) -> usize {
    if workers.size() == 1 {
        batches.max(1)
    } else {
        batches.div_ceil(4 * workers.size()).max(32 / L::COUNT)
    }
}

/// It is not inlined, so that its two uses share the code.
#[inline(never)]
fn solve_contacts<L: Lanes>(batches: &mut [ContactBatch<L>], context: &Context) {
    in_lanes!(
        L,
        for batch in batches {
            batch.solve(context)
        }
    );
}

/// Sets a flag that threads share. Only the first one writes, so that the others keep its cache line.
#[inline(always)]
fn raise(flag: &AtomicBool, condition: bool) {
    if condition && !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

impl<L: Lanes> Kernel for Batches<L> {
    #[allow(unsafe_code)]
    fn solve(
        &mut self,
        group: &mut Group,
        sources: Sources,
        step_data: StepData,
        workers: Workers,
    ) {
        let only_projects = !step_data.pinned.is_empty();
        if !only_projects {
            group.arrange(
                (sources, step_data.state),
                &mut self.colours_taken,
                L::COUNT,
                workers,
            );
        } else if group.workloads.is_empty() {
            return;
        }
        let rows = [
            &mut group.velocities,
            &mut group.displacements,
            &mut group.mass_frames,
            &mut group.swings,
            &mut group.corrections,
        ];
        // SAFETY: every job below runs the batches of bodies, the batches of one colour, or the
        // assemblies. No two of those share a solver body except the dummy, which is never written.
        let rows = rows.map(|rows| unsafe { BodyTable::new(rows) });
        let mut context = Context::new(step_data, group.substeps, rows);
        let mut work = GroupSolver {
            bodies: reuse(&mut self.bodies, group.bodies.len() / L::COUNT),
            contacts: reuse_blank(&mut self.contacts, group.contacts.batch_count()),
            turning: reuse(&mut self.turning, group.turning.batch_count()),
            joints: reuse(&mut self.joints, group.joints.batch_count()),
            workloads: reuse(&mut self.workloads, group.workloads.len()),
            workspaces: &self.workspaces,
            contact_order: &group.contacts,
            turning_order: &group.turning,
            joint_order: &group.joints,
            workers,
        };
        work.prepare_bodies(&group.bodies, &group.hosts, &mut context);
        work.for_each_with_memory(|index, workload, memory| {
            workload.prepare(
                &group.assemblies[group.workloads[index].clone()],
                &group.members,
                memory,
                &context,
            );
        });
        if only_projects {
            return work.project_joints(&context);
        }
        let has_restitution = work.prepare_batches(&context);
        for substep in 0..group.substeps {
            work.substep(&context, substep == 0);
        }
        work.project_joints(&context);
        work.finish(&context, has_restitution);
    }

    fn write_updates(&mut self, state: &mut State) {
        for workload in &mut self.workloads {
            workload.updates.write_to(state);
        }
    }
}

/// One group's batches and assemblies, while it is solved.
struct GroupSolver<'a, L: Lanes> {
    bodies: &'a mut [BodyBatch<L>],
    contacts: &'a mut [ContactBatch<L>],
    turning: &'a mut [TurningBatch<L>],
    joints: &'a mut [JointBatch<L>],
    workloads: &'a mut [Workload<L>],
    workspaces: &'a Lender<Workspaces<L>>,
    /// Which constraint is in which lane of those batches.
    contact_order: &'a ColouredConstraints,
    turning_order: &'a ColouredConstraints,
    joint_order: &'a ColouredConstraints,
    workers: Workers<'a>,
}

impl<L: Lanes> GroupSolver<'_, L> {
    /// Runs the direct solver's workloads in parallel.
    fn for_each_workload(&mut self, work: impl Fn(&mut Workload<L>) + Sync) {
        (self.workers).for_each(chunks(self.workloads, 1), |_, it| work(&mut it[0]));
    }

    /// The same, with each one's index and some working memory.
    fn for_each_with_memory(
        &mut self,
        work: impl Fn(usize, &mut Workload<L>, &mut Workspaces<L>) + Sync,
    ) {
        (self.workers).for_each(chunks(self.workloads, 1), |index, workload| {
            self.workspaces
                .lend(|memory| work(index, &mut workload[0], memory))
        });
    }

    /// Each turning batch runs the narrow phase, which is work enough for a thread.
    fn for_each_turning(&mut self, work: impl Fn(&[Constraint], &mut TurningBatch<L>) + Sync) {
        let order = self.turning_order;
        (self.workers).for_each(chunks(self.turning, 1), |index, it| {
            work(order.batch::<L>(index), &mut it[0])
        });
    }

    fn prepare_bodies(&mut self, members: &[Option<BodyId>], hosts: &Hosts, context: &mut Context) {
        let (has_locks, has_slender) = (AtomicBool::new(false), AtomicBool::new(false));
        each!(self.workers, self.bodies, |index, batch| {
            batch.prepare(index, members, hosts, context);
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
        let (contact_order, joint_order, has_restitution) =
            (self.contact_order, self.joint_order, AtomicBool::new(false));
        by_colour!(self.workers, self.joints, joint_order, |index, batch| {
            prefetch_joints(joint_order.after::<L>(index), context);
            batch.prepare(joint_order.batch::<L>(index), context);
        });
        by_colour!(
            self.workers,
            self.contacts,
            contact_order,
            |index, batch| {
                batch.prefetch_next();
                prefetch_contacts(contact_order.after::<L>(index), context);
                batch.prepare(contact_order.batch::<L>(index), context);
                raise(&has_restitution, batch.has_restitution());
            }
        );
        self.for_each_turning(|constraints, turning| {
            in_lanes!(L, turning.prepare(constraints, context));
            raise(&has_restitution, turning.batch.has_restitution());
        });
        has_restitution.into_inner()
    }

    fn substep(&mut self, context: &Context, is_first: bool) {
        let (workers, contact_order, joint_order) =
            (self.workers, self.contact_order, self.joint_order);
        let has_assemblies = !self.workloads.is_empty();
        // A body can be warm-started as a whole only if plain contacts are all that act on it.
        let warm_by_body =
            !is_first && !has_assemblies && self.joints.is_empty() && self.turning.is_empty();
        each!(workers, self.bodies, |_, batch| batch
            .integrate_velocities(context, warm_by_body));
        if !warm_by_body {
            by_colour!(workers, self.joints, joint_order, |batch| batch
                .warm_start(context));
            by_colour!(workers, self.contacts, contact_order, |batch| batch
                .warm_start(context));
            by_colour!(workers, self.turning, self.turning_order, |it| it
                .batch
                .warm_start(context));
        }
        // The sweep then sees bodies that their joints already hold.
        self.for_each_workload(|workload| workload.predict_velocities(is_first, context));

        by_colour!(workers, self.joints, joint_order, |batch| batch
            .solve(context));
        by_colour!(workers, self.turning, self.turning_order, |it| {
            solve_contacts(std::slice::from_mut(&mut it.batch), context)
        });
        self.sweep_contacts(|batches| solve_contacts(batches, context));
        self.for_each_with_memory(|_, workload, memory| workload.solve(memory, context));

        if has_assemblies {
            each!(workers, self.bodies, |_, batch| batch.correct(context));
        }
        each!(workers, self.bodies, |_, batch| batch
            .integrate_positions(context));
        self.for_each_workload(|workload| workload.measure(is_first, context));

        by_colour!(workers, self.joints, joint_order, |batch| batch
            .relax(context));
        self.for_each_turning(|constraints, it| in_lanes!(L, it.renew(constraints, context)));
        by_colour!(workers, self.turning, self.turning_order, |index, it| it
            .relax(self.turning_order.batch::<L>(index), context));
        by_colour!(workers, self.contacts, contact_order, |batch| batch
            .relax(context));
    }

    /// Calls `work` on runs of contact batches, one colour after another.
    fn sweep_contacts(&mut self, work: impl Fn(&mut [ContactBatch<L>]) + Sync) {
        for colour in &self.contact_order.colours {
            let size = block_size::<L>(colour.len(), self.workers);
            let runs = chunks(&mut self.contacts[colour.clone()], size);
            self.workers.for_each(runs, |_, batches| work(batches));
        }
    }

    /// Position projection. An impact in the last substep may have turned a link so far that the joint's
    /// linearised rows left it open.
    fn project_joints(&mut self, context: &Context) {
        for _ in 0..MAX_PROJECTIONS {
            let any_open = AtomicBool::new(false);
            self.for_each_with_memory(|_, workload, memory| {
                raise(&any_open, workload.project(memory, context))
            });
            if !any_open.into_inner() {
                break;
            }
            each!(self.workers, self.bodies, |_, batch| batch.correct(context));
            self.for_each_workload(|workload| workload.update_geometry(context));
        }
    }

    /// Applies restitution, and stores the impulses.
    fn finish(&mut self, context: &Context, has_restitution: bool) {
        let (workers, contact_order, joint_order) =
            (self.workers, self.contact_order, self.joint_order);
        if has_restitution {
            by_colour!(workers, self.turning, self.turning_order, |index, it| it
                .apply_restitution(self.turning_order.batch::<L>(index), context));
            by_colour!(workers, self.contacts, contact_order, |batch| batch
                .apply_restitution(context));
        }
        self.for_each_with_memory(|_, workload, memory| workload.finish(memory, context));
        by_colour!(workers, self.turning, self.turning_order, |index, it| it
            .store(self.turning_order.batch::<L>(index), context));
        by_colour!(workers, self.joints, joint_order, |index, batch| batch
            .store(joint_order.batch::<L>(index), context));
        by_colour!(workers, self.contacts, contact_order, |index, batch| batch
            .store(contact_order.batch::<L>(index), context));
    }
}
