//! One substep of a batch of trees that have one shape, with a tree in each lane of `T`.

use super::links::Link;
use super::pivots::Pivot;
use super::shape::{Action, Rooting};
use super::supports::Support;
use super::system::{TreeSystem, Workspace};
use super::turn_rows::TurnRow;
use crate::math::doubles::{Choice, Doubles, MAX_WIDTH};
use crate::math::lanes::{Lanes, in_lanes, prefetch};
use crate::math::triple::Triple;
use crate::simulation::six_axis::RIM;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::direct::Member;
use crate::simulation::solver::direct::curvature::JointLanes;
use crate::simulation::solver::direct::rows::{POSITION, VELOCITY};
use crate::simulation::solver::direct::updates::StateUpdates;
use crate::simulation::solver::direct::weights::Weights;
use crate::simulation::solver::joints::prefetch_joints;
use crate::simulation::solver::pool::reuse;
use crate::simulation::solver::solver_bodies::DUMMY_BODY;
use crate::simulation::storage::set_bits;
use crate::simulation::tuning::{
    MAX_CORRECTION_PER_ERROR, MAX_CORRECTION_TURN, MAX_JOINT_CORRECTION_SPEED,
};

#[derive(Clone, Default)]
pub struct TreeBatch<T> {
    tree_count: usize,
    /// How many links a tree has, from its leaves to its root. If a joint holds the root, the ground follows.
    link_count: usize,
    links: Vec<Link<T>>,
    pivots: Vec<Pivot<T>>,
    rows: Vec<TurnRow<T>>,
    supports: [Vec<Support>; MAX_WIDTH],
    weights: [Weights; MAX_WIDTH],
    /// The size of the velocity that gravity and forces add in a substep, weighted by mass.
    external_velocity_norm: T,
    /// For how many more substeps to ignore the curvature, after a large position correction.
    curvature_cooldown: T,
}

/// Keeps the items that a list has, since they are large and will be overwritten.
fn resize<T: Clone + Default>(items: &mut Vec<T>, count: usize) {
    items.resize_with(count, T::default);
}

#[inline(always)]
fn prefetch_all<T>(items: &[T]) {
    items.iter().for_each(|it| prefetch(it, size_of::<T>()));
}

impl<T: Doubles> TreeBatch<T> {
    /// Each tree has its joints first. They take the lanes of `joint_lanes` from `first_place` on.
    #[inline(never)]
    pub fn prepare<L: Lanes>(
        &mut self,
        trees: &[&[Member]],
        (joint_lanes, first_place): (&mut [JointLanes<L>], usize),
        rooting: &mut Rooting,
        context: &Context,
    ) {
        let joints = &trees[0][..Member::joints_among(trees[0])];
        for member in trees.iter().flat_map(|tree| &tree[..joints.len()]) {
            prefetch_joints(std::slice::from_ref(&member.constraint), context);
        }
        rooting.find(joints);
        self.lay_out(trees, joints.len(), rooting, first_place);
        for (lane, supports) in self.supports.iter_mut().enumerate() {
            let contacts = trees
                .get(lane)
                .map_or(&[][..], |tree| &tree[joints.len()..]);
            supports.clear();
            supports.extend(
                contacts
                    .iter()
                    .map(|it| Support::new(it, &rooting.ranks, context)),
            );
        }
        in_lanes!(L, {
            self.curvature_cooldown = T::default();
            for link in &mut self.links {
                link.prepare(context);
            }
            let members = rooting.order.iter().filter_map(|it| it.1);
            for (child, (pivot, (member, _))) in self.pivots.iter_mut().zip(members).enumerate() {
                let members = trees.iter().map(|tree| &tree[member]);
                let force = pivot.prepare(members, &mut self.rows, joint_lanes, context);
                let mut squares = T::default();
                for row in &self.rows[pivot.rows.clone()] {
                    squares = squares + row.impulse * row.impulse;
                }
                let rate = T::from(context.substep_rate.into());
                pivot.add_tension([force, squares.sqrt()], child, &mut self.links, rate);
            }
        });
        for lane in 0..trees.len() {
            self.find_weights(lane, context);
        }
    }

    /// Says which bodies, joints and rows the links have.
    fn lay_out(
        &mut self,
        trees: &[&[Member]],
        joint_count: usize,
        rooting: &Rooting,
        first_place: usize,
    ) {
        (self.tree_count, self.link_count) = (trees.len(), rooting.order.len());
        resize(&mut self.links, joint_count + 1);
        resize(&mut self.pivots, joint_count);
        for link in &mut self.links {
            (link.ids, link.indices) = (
                [trees[0][0].constraint.bodies[0]; MAX_WIDTH],
                [DUMMY_BODY; MAX_WIDTH],
            );
            link.joint_count = 0;
        }
        let mut row_count = 0;
        for (child, (index, side)) in rooting.order.iter().filter_map(|it| it.1).enumerate() {
            let (pivot, member) = (&mut self.pivots[child], &trees[0][index]);
            let parent =
                member.bodies[1 - side].map_or(self.link_count, |it| rooting.ranks[it as usize]);
            (pivot.parent, pivot.side, pivot.place) =
                (parent, side, first_place + child * T::WIDTH);
            for (link, side) in [(child, side), (parent, 1 - side)] {
                let link = &mut self.links[link];
                link.joint_count += 1;
                for (lane, tree) in trees.iter().enumerate() {
                    let constraint = &tree[index].constraint;
                    (link.ids[lane], link.indices[lane]) =
                        (constraint.bodies[side], constraint.indices[side]);
                }
            }
            let first = row_count;
            for (coordinate, action) in member.turn_rows.rows() {
                row_count += 1;
                let row = &mut reuse(&mut self.rows, row_count)[row_count - 1];
                (row.coordinate, row.action) = (coordinate, action);
            }
            pivot.rows = first..row_count;
        }
        self.rows.truncate(row_count);
    }

    /// Finds one tree's weights, from its mass, its radius and its strongest motor.
    fn find_weights(&mut self, lane: usize, context: &Context) {
        let motors = self
            .rows
            .iter()
            .filter(|it| it.action == Action::Drive && it.coordinate != RIM);
        let strongest = motors.fold(0.0_f64, |most, row| most.max(row.strength.lane(lane)));
        let ids = self.links[..self.link_count]
            .iter()
            .map(|link| link.ids[lane]);
        let (weights, norm) = Weights::of_bodies(ids, strongest as f32, 1.0, context);
        self.weights[lane] = weights;
        self.external_velocity_norm.set(lane, norm);
        for pivot in self.pivots.iter_mut().filter(|it| !it.rows.is_empty()) {
            let [_, angular] = weights.hard(pivot.bounding_radius.lane(lane) as f32);
            pivot.weight.set(lane, angular);
        }
    }

    /// Asks for all that a solve will read of it. A large group's batches do not stay in a core's cache.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_all(&self.links);
        prefetch_all(&self.pivots);
        prefetch_all(&self.rows);
    }

    fn used_lanes(&self) -> u64 {
        (1 << self.tree_count) - 1
    }

    #[inline(always)]
    pub fn predict_velocities(&mut self, is_first: bool, context: &Context) {
        for link in &mut self.links[..self.link_count] {
            link.predict_velocities(is_first, context);
        }
    }

    /// Writes the links and the rows, and solves `lanes`. Returns the work that friction does.
    #[inline(never)]
    fn solve_lanes<L: Lanes>(
        &mut self,
        lanes: u64,
        joint_lanes: &[JointLanes<L>],
        workspace: &mut Workspace<T>,
        context: &Context,
    ) -> T {
        let mut system = TreeSystem {
            nodes: reuse(&mut workspace.nodes, self.link_count),
            link_solves: reuse(&mut workspace.links, self.links.len()),
            rows: reuse(&mut workspace.rows, self.rows.len()),
            support_systems: &mut workspace.supports,
            links: &mut self.links,
            pivots: &self.pivots,
            supports: &Default::default(),
            substep: context.substep.into(),
            solved_lanes: lanes,
        };
        in_lanes!(L, {
            for (index, (link, solve)) in system
                .links
                .iter()
                .zip(&mut *system.link_solves)
                .enumerate()
            {
                link.begin(solve, context);
                solve.center = match self.pivots.get(index) {
                    Some(pivot) => -pivot.arm(pivot.side, joint_lanes),
                    None => Triple::default(),
                };
            }
            let root = &mut system.nodes[self.link_count - 1];
            (root.parent, root.gaps) = (self.link_count, [Triple::default(); 3]);
            let curved = !self.curvature_cooldown.gt(0.0);
            for (child, (pivot, node)) in self.pivots.iter().zip(&mut *system.nodes).enumerate() {
                node.parent = pivot.parent;
                let links = [&system.links[child], &system.links[pivot.parent]];
                let solves = [
                    &system.link_solves[child],
                    &system.link_solves[pivot.parent],
                ];
                let rows = (&self.rows[..], &mut *system.rows);
                pivot.begin(
                    (links, solves),
                    node,
                    rows,
                    joint_lanes,
                    (curved, system.substep),
                );
                for row in &mut system.rows[pivot.rows.clone()] {
                    row.link = child;
                }
            }
        });
        for lane in set_bits(lanes) {
            if !self.supports[lane].is_empty() {
                let (links, own) = (
                    (&*system.links, &*system.link_solves),
                    &mut system.support_systems[lane],
                );
                Support::begin::<L, T>(
                    &mut self.supports[lane],
                    links,
                    (lane, self.weights[lane]),
                    own,
                    context,
                );
            }
        }
        system.supports = &self.supports;
        system.solve_active_set::<L>();
        in_lanes!(L, system.friction_work())
    }

    /// One substep's velocities, and its correction of positions.
    #[inline(never)]
    pub fn solve<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        workspace: &mut Workspace<T>,
        context: &Context,
    ) {
        let friction_work = self.solve_lanes(self.used_lanes(), joint_lanes, workspace, context);
        in_lanes!(L, {
            let share = self.curvature_share(workspace, friction_work);
            for (link, solve) in self.links[..self.link_count]
                .iter_mut()
                .zip(&workspace.links)
            {
                link.take_solution(solve, share, context);
            }
            for (pivot, child) in self.pivots.iter_mut().zip(&workspace.links) {
                pivot.take_solution(child, (&mut self.rows, &workspace.rows), share);
            }
            for (lane, (supports, system)) in self
                .supports
                .iter_mut()
                .zip(&mut workspace.supports)
                .enumerate()
            {
                for support in supports {
                    support.take_solution(&mut system.rows, share.lane(lane));
                }
            }
        });
        self.correct::<L>(self.used_lanes(), workspace, context);
    }

    /// The curvature column may give back the energy that the velocity column took, and no more.
    #[inline(always)]
    fn curvature_share(&self, workspace: &Workspace<T>, friction_work: T) -> T {
        let (mut taken, mut given) = (T::default(), T::default());
        for (link, solve) in self.links[..self.link_count].iter().zip(&workspace.links) {
            taken = taken + link.norm_squared(solve, solve.changes[VELOCITY]);
            given = given + link.curvature_norm_squared(solve);
        }
        let taken = (taken - friction_work.max(0.0) * T::from(2.0)).max(0.0);
        ((taken.sqrt() + self.external_velocity_norm) / given.sqrt()).min(1.0)
    }

    /// Writes the position corrections of some lanes, limited to what linearised rows can follow.
    #[inline(never)]
    fn correct<L: Lanes>(&mut self, lanes: u64, workspace: &Workspace<T>, context: &Context) {
        in_lanes!(L, {
            let links = self.links[..self.link_count].iter().zip(&workspace.links);
            let [mut speed, mut spin, mut own_spin, mut error, mut bend] = [T::default(); 5];
            for ((link, solve), node) in links.clone().zip(&workspace.nodes) {
                let (change, gap) = (solve.changes[POSITION], node.gaps[POSITION].abs());
                speed = speed.max(change.linear.dot(change.linear));
                spin = spin.max(change.angular.dot(change.angular));
                own_spin = own_spin.max(link.solved.angular.dot(link.solved.angular));
                error = error + (gap.x + gap.y + gap.z);
            }
            for row in &workspace.rows[..self.rows.len()] {
                bend = bend + row.rhs[POSITION].abs();
            }
            for lane in set_bits(lanes) {
                let mut more = bend.lane(lane) * f64::from(self.weights[lane].radius);
                if !self.supports[lane].is_empty() {
                    more += workspace.supports[lane]
                        .rows
                        .iter()
                        .map(|it| it.rhs[POSITION])
                        .sum::<f64>();
                }
                error.add_to_lane(lane, more);
            }
            let substep = T::from(context.substep.into());
            let fastest = (error * T::from(MAX_CORRECTION_PER_ERROR))
                .min(f64::from(MAX_JOINT_CORRECTION_SPEED));
            let seconds = (fastest * substep / speed.sqrt()).min(substep);
            let seconds = (T::from(MAX_CORRECTION_TURN.into()) / spin.sqrt()).min(seconds);
            for (link, solve) in links {
                link.correct(solve, seconds, lanes, context);
            }
            let is_mostly_correction = (spin * seconds * seconds).gt(own_spin * substep * substep);
            let cooldown =
                is_mostly_correction.select(2.0, (self.curvature_cooldown - T::from(1.0)).max(0.0));
            self.curvature_cooldown =
                T::Mask::from_bits(lanes).select(cooldown, self.curvature_cooldown);
        });
    }

    /// Position projection, after the last substep. Tells whether any tree was open, and got a correction.
    pub fn project<L: Lanes>(
        &mut self,
        joint_lanes: &[JointLanes<L>],
        workspace: &mut Workspace<T>,
        context: &Context,
    ) -> bool {
        let mut open = 0;
        in_lanes!(
            L,
            for pivot in &self.pivots {
                open |= pivot.open_lanes(&self.rows, joint_lanes) & self.used_lanes();
            }
        );
        if open != 0 {
            for link in &mut self.links {
                link.prediction = Default::default();
            }
            self.solve_lanes(open, joint_lanes, workspace, context);
            self.correct::<L>(open, workspace, context);
        }
        open != 0
    }

    pub fn store<L: Lanes>(
        &self,
        joint_lanes: &[JointLanes<L>],
        updates: &mut StateUpdates,
        context: &Context,
    ) {
        for lane in 0..self.tree_count {
            let keeps_curvatures = self.curvature_cooldown.lane(lane) == 0.0;
            for pivot in &self.pivots {
                pivot.store((lane, keeps_curvatures), &self.rows, joint_lanes, context);
            }
            for link in &self.links[..self.link_count] {
                link.store(lane, updates, context);
            }
            for support in &self.supports[lane] {
                support.store(context);
            }
        }
    }
}
