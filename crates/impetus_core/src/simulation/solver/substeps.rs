//! The recipe: sequential impulses over substeps, after Erin Catto's soft step.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Context;
use super::bodies::BodyBundle;
use super::colours::Constraints;
use super::contacts::ContactBundle;
use super::given::prefetch_contacts;
use super::hauling::haul;
use super::joints::{JointBundle, prefetch_joints};
use super::schedule::{Group, Piles};
use super::seats::Rows;
use crate::math::lanes::{LANES, Lanes, in_lanes};
use crate::simulation::JointForces;
use crate::simulation::state::{ContactForces, State};
use crate::simulation::workers::{Shared, Team, chunks};

/// What all groups share.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub state: &'a State,
    pub piles: &'a [Piles],
    pub contact_forces: &'a Shared<'a, ContactForces>,
    pub joint_forces: &'a Shared<'a, JointForces>,
}

/// Solves groups with one instruction set.
pub trait Kernel: Send + Sync {
    fn solve(&mut self, group: &mut Group, task: Task, team: Team);
}

pub fn kernel<L: Lanes>(_: L) -> Box<dyn Kernel> {
    Box::<Bundles<L>>::default()
}

/// A thread reuses these from group to group, so they stay in its cache.
#[derive(Default)]
struct Bundles<L: Lanes> {
    bodies: Vec<BodyBundle<L>>,
    contacts: Vec<ContactBundle<L>>,
    joints: Vec<JointBundle<L>>,
    colours_taken: Vec<u64>,
}

/// Evaluates an expression for each of some bundles, which share no seat that they write.
macro_rules! each {
    ($team:expr, $bundles:expr, |$index:pat_param, $bundle:ident| $work:expr) => {{
        let bundles = &mut $bundles[..];
        let size = block_size(bundles.len(), $team);
        $team.for_each(chunks(bundles, size), |block, bundles| {
            in_lanes!(
                L,
                for ($index, $bundle) in (block * size..).zip(bundles) {
                    $work
                }
            )
        });
    }};
}

/// The same for constraints, one colour after another. Work that needs no colours goes by them too,
/// so that a bundle stays with one thread, and in its cache, for the whole step.
macro_rules! by_colour {
    ($team:expr, $bundles:expr, $constraints:expr, |$bundle:ident| $work:expr) => {
        by_colour!($team, $bundles, $constraints, |_, $bundle| $work)
    };
    ($team:expr, $bundles:expr, $constraints:expr, |$index:pat_param, $bundle:ident| $work:expr) => {
        for colour in &$constraints.colours {
            each!($team, $bundles[colour.clone()], |place, $bundle| {
                let $index = colour.start + place;
                $work
            });
        }
    };
}

/// The same for the bodies that keep pace with the joints, which are too few to share among threads.
macro_rules! jointed {
    ($bundles:expr, |$bundle:ident| $work:expr) => {
        each!(
            Team::ALONE,
            $bundles,
            |_, $bundle| if $bundle.follows_joints {
                $work
            }
        )
    };
}

/// A few blocks for each thread even out their speeds. Under four bundles are not worth a barrier.
fn block_size(bundles: usize, team: Team) -> usize {
    if team.size() == 1 {
        bundles.max(1)
    } else {
        bundles.div_ceil(4 * team.size()).max(4)
    }
}

/// Only the first thread to raise a flag writes to it, so that the others keep it in their caches.
#[inline(always)]
fn raise(flag: &AtomicBool, condition: bool) {
    if condition && !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

fn first<T: Default + Clone>(bundles: &mut Vec<T>, count: usize) -> &mut [T] {
    if bundles.len() < count {
        bundles.resize(count, T::default());
    }
    &mut bundles[..count]
}

impl<L: Lanes> Kernel for Bundles<L> {
    fn solve(&mut self, group: &mut Group, task: Task, team: Team) {
        group.arrange(task.piles, &mut self.colours_taken, team);
        let Group {
            substeps,
            joint_rounds,
            has_load,
            bodies: seated,
            contacts: touching,
            joints: joined,
            ..
        } = group;
        let rows = [
            &mut group.velocities,
            &mut group.displacements,
            &mut group.attitudes,
        ];
        let context = &Context::new(
            task,
            *substeps,
            rows.map(|rows| Rows::shared_by_colour(rows)),
        );
        let fine = &context.finer(*joint_rounds);
        let (touching, joined): (&Constraints, &Constraints) = (touching, joined);
        let bodies = first(&mut self.bodies, seated.len() / LANES);
        let contacts = first(&mut self.contacts, touching.bundle_count());
        let joints = first(&mut self.joints, joined.bundle_count());

        let (has_locks, bounces) = (AtomicBool::new(false), AtomicBool::new(false));
        each!(team, bodies, |index, bundle| {
            bundle.prepare(index, seated, [context, fine]);
            raise(&has_locks, bundle.has_locks());
        });
        by_colour!(team, joints, joined, |index, bundle| {
            prefetch_joints(joined.after(index), fine);
            bundle.prepare(joined.bundle(index), fine);
        });
        let context = &Context {
            has_locks: has_locks.into_inner(),
            ..*context
        };
        by_colour!(team, contacts, touching, |index, bundle| {
            bundle.prefetch_next();
            prefetch_contacts(touching.after(index), context);
            bundle.prepare(touching.bundle(index), context);
            raise(&bounces, bundle.bounces());
        });

        let mut work = Work {
            bodies,
            contacts,
            joints,
            touching,
            joined,
            team,
            has_load: *has_load,
        };
        for substep in 0..*substeps {
            if *joint_rounds == 1 {
                work.substep(context, substep == 0);
            } else {
                work.substep_with_finer_joints(context, fine, *joint_rounds);
            }
        }

        if bounces.into_inner() {
            by_colour!(team, contacts, touching, |bundle| bundle.bounce(context));
        }
        by_colour!(team, joints, joined, |index, bundle| bundle
            .store(joined.bundle(index), fine));
        by_colour!(team, contacts, touching, |index, bundle| bundle
            .store(touching.bundle(index), context));
    }
}

/// One group's bundles.
struct Work<'a, L: Lanes> {
    bodies: &'a mut [BodyBundle<L>],
    contacts: &'a mut [ContactBundle<L>],
    joints: &'a mut [JointBundle<L>],
    touching: &'a Constraints,
    joined: &'a Constraints,
    team: Team<'a>,
    has_load: bool,
}

impl<L: Lanes> Work<'_, L> {
    fn substep(&mut self, context: &Context, is_first: bool) {
        // What a body got from joints cannot be told from what it got from contacts.
        let warm_by_body = !is_first && self.joints.is_empty();
        each!(self.team, self.bodies, |_, bundle| bundle
            .accelerate(context, warm_by_body));
        if !warm_by_body {
            self.warm_start_joints(context);
            self.warm_start_contacts(context);
        }
        self.solve_joints(context);
        self.solve_contacts(context);
        each!(self.team, self.bodies, |_, bundle| bundle.advance(context));
        self.relax_joints(context);
        self.relax_contacts(context);
    }

    /// For a loaded chain that touches a large heap. The contacts are solved once, against a forecast
    /// of what the joints will do, and then act as steady forces through the joints' `rounds`.
    fn substep_with_finer_joints(&mut self, coarse: &Context, fine: &Context, rounds: u32) {
        each!(
            self.team,
            self.bodies,
            |_, bundle| if bundle.follows_joints {
                bundle.hold(fine);
                bundle.accelerate(fine, false);
            } else {
                bundle.accelerate(coarse, false);
            }
        );
        self.warm_start_joints(fine);
        jointed!(self.bodies, |bundle| bundle.extrapolate(fine, rounds));
        self.warm_start_contacts(coarse);
        self.solve_contacts(coarse);
        jointed!(self.bodies, |bundle| bundle.defer_contacts(fine, rounds));
        for _ in 0..rounds {
            jointed!(self.bodies, |bundle| bundle.accelerate_with_contacts(fine));
            self.warm_start_joints(fine);
            self.solve_joints(fine);
            jointed!(self.bodies, |bundle| bundle.advance(fine));
            self.relax_joints(fine);
        }
        each!(
            self.team,
            self.bodies,
            |_, bundle| if !bundle.follows_joints {
                bundle.advance(coarse);
            }
        );
        self.relax_contacts(coarse);
    }

    fn warm_start_joints(&mut self, context: &Context) {
        by_colour!(self.team, self.joints, self.joined, |bundle| bundle
            .warm_start(context));
    }

    fn warm_start_contacts(&mut self, context: &Context) {
        by_colour!(self.team, self.contacts, self.touching, |bundle| bundle
            .warm_start(context));
    }

    fn solve_joints(&mut self, context: &Context) {
        by_colour!(self.team, self.joints, self.joined, |bundle| bundle
            .solve(context));
    }

    fn solve_contacts(&mut self, context: &Context) {
        by_colour!(self.team, self.contacts, self.touching, |bundle| bundle
            .solve(context));
    }

    fn relax_joints(&mut self, context: &Context) {
        by_colour!(self.team, self.joints, self.joined, |bundle| bundle
            .relax(context));
        if self.has_load {
            haul(self.joints, context);
        }
    }

    fn relax_contacts(&mut self, context: &Context) {
        by_colour!(self.team, self.contacts, self.touching, |bundle| bundle
            .relax(context));
    }
}
