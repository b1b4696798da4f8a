//! The active set of a batch of trees. Each lane goes through the phases of the
//! [general one](System::solve_active_set) by itself, and keeps its result once it has one.

use super::articulated::{Base, Column, FILTERED, Node, factor, substitute};
use super::links::{Link, LinkSolve};
use super::pivots::Pivot;
use super::supports::Support;
use super::turn_rows::RowSolve;
use crate::math::doubles::{Choice, Doubles, MAX_WIDTH};
use crate::math::lanes::{Lanes, in_lanes};
use crate::math::triple::Triple;
use crate::simulation::solver::direct::rows::{
    CURVATURE, HARD, POSITION, VELOCITY, friction_work, make_passive, only_pushes,
    update_friction_rows, update_normal_rows, update_passive,
};
use crate::simulation::solver::direct::system::System;
use crate::simulation::storage::set_bits;
use crate::simulation::tuning::MAX_SOLVES;

/// Working memory, which is used for one batch after another.
#[derive(Clone, Default)]
pub struct Workspace<T> {
    pub nodes: Vec<Node<T>>,
    pub links: Vec<LinkSolve<T>>,
    pub rows: Vec<RowSolve<T>>,
    pub supports: [System; MAX_WIDTH],
}

/// A batch while it is solved. Sets of lanes are bits.
pub struct TreeSystem<'a, T> {
    /// The ground, if a joint holds the root, is one more link and one more solve.
    pub links: &'a mut [Link<T>],
    pub pivots: &'a [Pivot<T>],
    pub supports: &'a [Vec<Support>; MAX_WIDTH],
    pub nodes: &'a mut [Node<T>],
    pub link_solves: &'a mut [LinkSolve<T>],
    pub rows: &'a mut [RowSolve<T>],
    pub support_systems: &'a mut [System; MAX_WIDTH],
    pub substep: f64,
    /// The lanes whose rows have been written.
    pub solved_lanes: u64,
}

/// It is not inlined, so that its two uses share the code.
#[inline(never)]
fn substitute_in<L: Lanes, T: Doubles>(
    nodes: &mut [Node<T>],
    base: &Base<T>,
    columns: std::ops::Range<usize>,
) {
    in_lanes!(L, substitute(nodes, base, columns));
}

impl<T: Doubles> TreeSystem<'_, T> {
    /// Contacts can be redundant, so they need the filter. All trees of a batch have some, or none has.
    #[inline(always)]
    fn has_supports(&self) -> bool {
        !self.supports[0].is_empty()
    }

    /// One linear solve of the `pending` lanes, with the present active set.
    #[inline(never)]
    fn solve<L: Lanes>(&mut self, pending: u64, filtered: u64) {
        let has_supports = self.has_supports();
        let columns = if has_supports { FILTERED } else { HARD };
        let base = in_lanes!(L, {
            for ((link, solve), node) in self
                .links
                .iter()
                .zip(&*self.link_solves)
                .zip(&mut *self.nodes)
            {
                link.write_node(solve, node, columns);
            }
            for row in &*self.rows {
                row.assemble(&mut self.nodes[row.link], has_supports);
            }
            for lane in set_bits(pending) {
                for support in &self.supports[lane] {
                    support.assemble(&self.support_systems[lane].rows, self.nodes, lane);
                }
            }
            let is_free = self.pivots.len() < self.nodes.len();
            factor(
                self.nodes,
                is_free.then_some(self.links[self.nodes.len() - 1].mass),
            )
        });
        substitute_in::<L, T>(self.nodes, &base, 0..columns);
        if has_supports {
            self.filter_redundancy::<L>(&base, pending, filtered);
        }
        in_lanes!(L, {
            let (pending, filtered) = (Choice::from_bits(pending), Choice::from_bits(filtered));
            for row in &mut *self.rows {
                row.take_rates(
                    &self.nodes[row.link],
                    pending,
                    has_supports.then_some(filtered),
                );
            }
        });
    }

    /// Finds `y = A⁻¹ M x`, as the general path's filter does.
    #[inline(never)]
    fn filter_redundancy<L: Lanes>(&mut self, base: &Base<T>, pending: u64, filtered: u64) {
        in_lanes!(L, {
            for ((link, solve), node) in self
                .links
                .iter()
                .zip(&*self.link_solves)
                .zip(&mut *self.nodes)
            {
                for (to, from) in (FILTERED..).zip([HARD, CURVATURE, POSITION]) {
                    node.columns[to] = Column {
                        whole: link.momentum(solve, node.columns[from].whole),
                        relative: Triple::default(),
                    };
                }
            }
            for row in &*self.rows {
                row.assemble_filter(&mut self.nodes[row.link]);
            }
            for lane in set_bits(pending) {
                for support in &self.supports[lane] {
                    support.take_rates(&mut self.support_systems[lane].rows, self.nodes, lane);
                }
            }
        });
        substitute_in::<L, T>(self.nodes, base, FILTERED..FILTERED + 3);
        in_lanes!(
            L,
            for lane in set_bits(pending & filtered) {
                for support in &self.supports[lane] {
                    support.take_filtered_rates(
                        &mut self.support_systems[lane].rows,
                        self.nodes,
                        lane,
                    );
                }
            }
        );
    }

    /// Updates the active set, and returns the lanes to solve again. Friction waits for the other rows.
    #[inline(always)]
    fn update(&mut self, switching: u64, passive: u64, rounds: &[usize; MAX_WIDTH]) -> u64 {
        let (masks, mut changed) = (
            [Choice::from_bits(switching), Choice::from_bits(passive)],
            0,
        );
        for row in &mut *self.rows {
            changed |= row.update(masks[0], masks[1]);
        }
        let supported = if self.has_supports() {
            switching | passive
        } else {
            0
        };
        for lane in set_bits(supported) {
            let rows = &mut self.support_systems[lane].rows;
            let has_changed = match passive >> lane & 1 {
                0 => update_normal_rows(rows),
                _ => update_passive(rows, rounds[lane] < MAX_SOLVES / 4),
            };
            changed |= u64::from(has_changed) << lane;
        }
        let steady = switching & !changed;
        if steady != 0 {
            let (mask, mut load) = (Choice::from_bits(steady), T::default());
            for row in &mut *self.rows {
                changed |= row.update_friction(load, mask);
                load = row.total();
            }
            for lane in set_bits(steady & supported) {
                changed |=
                    u64::from(update_friction_rows(&mut self.support_systems[lane].rows)) << lane;
            }
        }
        changed
    }

    /// Keeps the solution of some lanes, and finds each joint's force from the momentum of the links beyond it.
    #[inline(always)]
    fn keep_solution(&mut self, lanes: u64, filtered: u64) {
        let (has_supports, mask, filtered) = (
            self.has_supports(),
            Choice::from_bits(lanes),
            Choice::from_bits(filtered),
        );
        for ((link, solve), node) in self
            .links
            .iter()
            .zip(&mut *self.link_solves)
            .zip(&*self.nodes)
        {
            for column in [VELOCITY, CURVATURE, POSITION] {
                let mut change = node.columns[column].whole;
                if has_supports {
                    change = (change - node.columns[FILTERED + column].whole)
                        .where_else(filtered, change);
                }
                let change = change
                    .at(solve.center)
                    .where_else(mask, solve.changes[column]);
                (solve.changes[column], solve.forces[column]) = (change, change.linear * link.mass);
            }
        }
        for lane in set_bits(self.solved_lanes) {
            for support in &self.supports[lane] {
                support.relieve_joint(&self.support_systems[lane].rows, self.link_solves, lane);
            }
        }
        for link in &mut *self.links {
            link.tension = Triple::default();
        }
        let rate = T::from(self.substep.recip());
        for (child, pivot) in self.pivots.iter().enumerate() {
            for column in [VELOCITY, CURVATURE, POSITION] {
                let force = self.link_solves[child].forces[column];
                self.link_solves[pivot.parent].forces[column] += force;
            }
            pivot.add_tension(
                pivot.loads(&self.link_solves[child], self.rows),
                child,
                self.links,
                rate,
            );
        }
    }

    #[inline(always)]
    fn raise_inertia_if_needed(&mut self, lanes: u64) -> u64 {
        let mut jumped = 0;
        for (link, solve) in self
            .links
            .iter()
            .zip(&mut self.link_solves[..self.nodes.len()])
        {
            jumped |= link.raise_inertia_if_needed(solve, lanes, self.substep.into());
        }
        jumped
    }

    /// The work that sliding friction does in the velocity column. It ought to be negative.
    #[inline(always)]
    pub fn friction_work(&self) -> T {
        let mut sum = T::default();
        for row in &*self.rows {
            if let Some(work) = row.friction_work() {
                sum = sum + work;
            }
        }
        for lane in set_bits(self.solved_lanes).filter(|_| self.has_supports()) {
            sum.add_to_lane(lane, friction_work(&self.support_systems[lane].rows));
        }
        sum
    }

    /// Those of `lanes` whose rows can add energy, because friction drives or a contact pulls.
    #[inline(always)]
    fn suspects(&self, lanes: u64) -> u64 {
        let mut suspects = self.friction_work().gt(0.0).bits();
        for lane in set_bits(lanes).filter(|_| self.has_supports()) {
            suspects |= u64::from(!only_pushes(&self.support_systems[lane].rows)) << lane;
        }
        suspects & lanes
    }

    /// Those of `lanes` in which the velocity column raises the kinetic energy.
    #[inline(always)]
    fn gaining_energy(&self, lanes: u64) -> u64 {
        if lanes == 0 {
            return 0;
        }
        let mut gain = T::default();
        for (link, solve) in self.links.iter().zip(&self.link_solves[..self.nodes.len()]) {
            let after = link.norm_squared(solve, solve.velocity + solve.changes[VELOCITY]);
            gain = gain + (after - link.norm_squared(solve, solve.velocity));
        }
        gain.gt(0.0).bits() & lanes
    }

    /// Solves the lanes until their rows keep to their bounds, and their links have enough inertia. A lane for
    /// which that fails falls back on passive rows, and last of all on no filter.
    #[inline(never)]
    pub fn solve_active_set<L: Lanes>(&mut self) {
        let (mut switching, mut passive, mut unfiltered, mut rounds) =
            (self.solved_lanes, 0, 0, [0; MAX_WIDTH]);
        while let pending @ 1.. = switching | passive | unfiltered {
            self.solve::<L>(pending, !unfiltered);
            in_lanes!(L, {
                let at_end = set_bits(pending).filter(|&lane| rounds[lane] + 1 == MAX_SOLVES);
                let spent: u64 = at_end.map(|lane| 1 << lane).sum();
                let mut again = self.update(switching, passive & !spent, &rounds);
                let (mut failed, mut ended) = (0, 0);
                if let settled @ 1.. = pending & !again {
                    self.keep_solution(settled, !unfiltered);
                    again |=
                        self.raise_inertia_if_needed(settled & (switching | (passive & !spent)));
                    failed = self.gaining_energy(self.suspects(switching & !again));
                    ended = passive & !again;
                }
                // The filter counts the drags as inertia, and can turn their work into motion.
                unfiltered = self.gaining_energy(if self.has_supports() { ended } else { 0 });
                failed |= switching & again & spent;
                (switching, passive) = (switching & again & !spent, (passive & again) | failed);
                for (lane, round) in rounds.iter_mut().enumerate() {
                    *round = if failed >> lane & 1 == 1 {
                        0
                    } else {
                        *round + 1
                    };
                }
                if failed != 0 {
                    for row in &mut *self.rows {
                        row.make_passive(Choice::from_bits(failed));
                    }
                    for lane in set_bits(failed).filter(|&lane| !self.supports[lane].is_empty()) {
                        make_passive(&mut self.support_systems[lane].rows);
                    }
                }
            });
        }
    }
}
