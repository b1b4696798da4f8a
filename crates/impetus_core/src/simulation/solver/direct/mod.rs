//! The direct solver: all joints of an assembly at once, with its limits, motors, springs and loaded
//! contacts, by a sparse factorisation in every substep.
//!
//! Gauss-Seidel needs about as many sweeps as a load is heavier than what holds it. This needs one
//! solve at any ratio of masses, and for a tree its cost is linear in the bodies (Baraff 1996,
//! "Linear-time dynamics using Lagrange multipliers").
//!
//! Read [`system`] for the equation, [`rows`] for bounds, [`bodies`] for geometric stiffness, and
//! [`assembly`] for the order in which they are used.

mod assembly;
mod bodies;
mod contacts;
mod joints;
mod matrix;
mod measures;
mod rows;
mod springs;
mod system;

use std::ops::Range;

use self::assembly::Assembly;
use self::measures::Measures;
use self::system::{RowDef, System};
use super::Context;
use super::colours::Link;

use crate::math::lanes::{LANES, Lanes, in_lanes};
use crate::simulation::assemblies::Ordering;

use crate::simulation::state::{AddedInertia, Articulation, SpringMasses, State};
use crate::simulation::tuning::{
    BOUNDED_WEIGHT, HARD_WEIGHT, MAX_CARRIED_SPEED, MAX_LEVER_PER_RADIUS, MAX_MOTOR_WEIGHT,
};
use crate::simulation::{BodyId, JointId};

/// A joint or a contact of an assembly.
#[derive(Clone, Copy)]
pub struct Member {
    pub link: Link,
    /// Those that are dynamic, numbered within the assembly.
    pub bodies: [Option<u32>; 2],
    /// `None` for a contact.
    pub articulation: Option<Articulation>,
}

/// What the solver has found for the state, which it cannot write while threads read it.
#[derive(Clone, Default)]
pub struct Findings {
    spring_masses: Vec<(JointId, SpringMasses)>,
    flywheels: Vec<(BodyId, AddedInertia)>,
}

impl Findings {
    pub fn write_to(&mut self, state: &mut State) {
        for (id, moved) in self.spring_masses.drain(..) {
            state.spring_masses[id] = Some(Box::new(moved));
        }
        for (id, flywheel) in self.flywheels.drain(..) {
            state.bodies[id].added_inertia = flywheel;
        }
    }
}

/// The weights `W` of an assembly's rows. They follow its whole mass, so any load is borne alike.
#[derive(Clone, Copy, Default)]
pub struct Weights {
    linear: f64,
    radius: f32,
}

impl Weights {
    /// A motor's impulse in a substep counts as the mass that it would give a metre a second.
    fn new(mass: f64, radius: f32, strongest_motor: f32) -> Self {
        let load = f64::from(strongest_motor)
            .min(MAX_MOTOR_WEIGHT * mass)
            .max(mass);
        Self {
            linear: HARD_WEIGHT * load,
            radius,
        }
    }

    /// Of a lock or a limit on a body of this reach: along, and about.
    #[inline(always)]
    fn hard(self, reach: f32) -> [f64; 2] {
        let lever = f64::from(self.radius.min(MAX_LEVER_PER_RADIUS * reach));
        [self.linear, self.linear * lever * lever]
    }

    /// Makes a hard row a motor's or friction's, which must lose against a limit. It would then creep,
    /// so it goes on from its last impulse, as in the augmented Lagrangian method.
    #[inline(always)]
    fn soften(row: &mut RowDef, last_impulse: f32) {
        row.weight *= BOUNDED_WEIGHT / HARD_WEIGHT;
        let most = row.weight * MAX_CARRIED_SPEED;
        row.carried = f64::from(last_impulse).min(most).max(-most);
    }
}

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
        let measures = super::first(&mut self.measures, self.batch_count);
        let assemblies = super::first(&mut self.assemblies, self.count);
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
