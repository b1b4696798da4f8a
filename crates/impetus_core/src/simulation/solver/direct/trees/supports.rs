//! The heavily loaded contacts of one tree with the ground. They differ from tree to tree, so each has the
//! scalar rows of the general path, and adds them to its own lane.

use super::articulated::{FILTERED, Node, SpatialVector};
use super::links::{Link, LinkSolve};
use crate::math::DVec3;
use crate::math::doubles::Doubles;
use crate::math::lanes::{Lanes, in_lanes};
use crate::math::triple::Tensor;
use crate::simulation::PairId;
use crate::simulation::solver::context::Context;
use crate::simulation::solver::direct::Member;
use crate::simulation::solver::direct::bodies::column;
use crate::simulation::solver::direct::contacts::DirectContact;
use crate::simulation::solver::direct::matrix::{Block, Vectors, add_outer, dot};
use crate::simulation::solver::direct::rows::{
    CURVATURE, Ends, HARD, POSITION, Row, VELOCITY, guess_active_set,
};
use crate::simulation::solver::direct::system::{System, vector};
use crate::simulation::solver::direct::weights::Weights;
use crate::simulation::solver::solver_bodies::unpack_spatial;

#[derive(Clone, Default)]
pub struct Support {
    contact: DirectContact,
    link: usize,
    /// The solver index of the static or kinematic body.
    ground: usize,
    row_count: usize,
}

/// Some columns of one lane of a link's solution.
#[inline(always)]
fn solution<T: Doubles>(node: &Node<T>, lane: usize, columns: [usize; 4]) -> Vectors {
    let mut vectors = Vectors::default();
    for (to, from) in columns.into_iter().enumerate() {
        for (entry, number) in vectors
            .iter_mut()
            .zip(in_lane(&node.columns[from].whole, lane))
        {
            entry[to] = number;
        }
    }
    vectors
}

#[inline(always)]
fn in_lane<T: Doubles>(motion: &SpatialVector<T>, lane: usize) -> [f64; 6] {
    vector(motion.linear.in_lane(lane), motion.angular.in_lane(lane))
}

#[inline(always)]
fn add_impulse<T: Doubles>(to: &mut SpatialVector<T>, lane: usize, [linear, angular]: [DVec3; 2]) {
    to.linear.add_to_lane(lane, linear);
    to.angular.add_to_lane(lane, angular);
}

/// Adds the 3 by 3 part of a block that begins at `k` on its diagonal.
#[inline(always)]
fn add_tensor<T: Doubles>(to: &mut Tensor<T>, lane: usize, block: &Block, k: usize) {
    let diagonal = DVec3::new(block[k][k], block[k + 1][k + 1], block[k + 2][k + 2]);
    to.diagonal.add_to_lane(lane, diagonal);
    to.xy.add_to_lane(lane, block[k][k + 1]);
    to.xz.add_to_lane(lane, block[k][k + 2]);
    to.yz.add_to_lane(lane, block[k + 1][k + 2]);
}

impl Support {
    /// `ranks` gives the link of each of the tree's bodies.
    pub fn new(member: &Member, ranks: &[usize], context: &Context) -> Self {
        let side = usize::from(member.bodies[0].is_none());
        // The rows see the link as the first of two bodies.
        let ends = Ends {
            bodies: [0, 1],
            block: None,
            is_flipped: side == 1,
        };
        let id = PairId::from(member.constraint.id().unwrap_or(0));
        Self {
            contact: DirectContact::new(id, &member.constraint, ends, context),
            link: ranks[member.bodies[side].unwrap_or(0) as usize],
            ground: member.constraint.indices[1 - side] as usize,
            row_count: 0,
        }
    }

    /// Writes the rows of a tree's supports, with their Jacobians taken at the links' anchors.
    #[inline(never)]
    pub fn begin<L: Lanes, T: Doubles>(
        supports: &mut [Self],
        (links, solves): (&[Link<T>], &[LinkSolve<T>]),
        (lane, weights): (usize, Weights),
        system: &mut System,
        context: &Context,
    ) {
        system.rows.clear();
        in_lanes!(
            L,
            for support in supports {
                let solve = &solves[support.link];
                let (linear, angular) = unpack_spatial(context.velocities.get(support.ground));
                let ground = vector(linear.into(), angular.into());
                let own =
                    [&solve.velocity, &links[support.link].solved].map(|it| in_lane(it, lane));
                system.velocities.clear();
                for [now, last] in [own, [ground; 2]] {
                    system.velocities.push(Vectors(std::array::from_fn(|k| {
                        [now[k], last[k], 0.0, 0.0]
                    })));
                }
                support.contact.add_rows(weights, system, context);
                let (rows, center) = (
                    &mut system.rows[support.contact.first_row()..],
                    solve.center.in_lane(lane),
                );
                support.row_count = rows.len();
                for Row {
                    jacobian: [own, _], ..
                } in rows
                {
                    let turn = DVec3::from_slice(&own[3..]) + center.cross(DVec3::from_slice(own));
                    turn.write_to_slice(&mut own[3..]);
                }
            }
        );
        guess_active_set(&mut system.rows);
    }

    #[inline(always)]
    fn rows(&self) -> std::ops::Range<usize> {
        self.contact.first_row()..self.contact.first_row() + self.row_count
    }

    /// Adds `Jᵀ W J` and `Jᵀ λ` to its link.
    #[inline(always)]
    pub fn assemble<T: Doubles>(&self, rows: &[Row], nodes: &mut [Node<T>], lane: usize) {
        let (mut block, mut side, node) =
            (Block::default(), Vectors::default(), &mut nodes[self.link]);
        for row in &rows[self.rows()] {
            if let Some(impulse) = row.load() {
                let jacobian = &row.jacobian[0];
                add_outer(&mut side.0, jacobian, &impulse, 1.0);
                add_outer(&mut block, jacobian, jacobian, row.activity * row.weight);
            }
        }
        add_tensor(&mut node.inertia.linear, lane, &block, 0);
        add_tensor(&mut node.inertia.angular, lane, &block, 3);
        for (coupling, row) in node.inertia.coupling.iter_mut().zip(&block[3..]) {
            coupling.add_to_lane(lane, DVec3::from_slice(row));
        }
        for (index, to) in node.columns[..FILTERED].iter_mut().enumerate() {
            add_impulse(&mut to.whole, lane, column(&side, index));
        }
    }

    /// Finds its rows' residuals and impulses. For the redundancy filter, friction counts as inertia.
    #[inline(always)]
    pub fn take_rates<T: Doubles>(&self, rows: &mut [Row], nodes: &mut [Node<T>], lane: usize) {
        let (node, mut side) = (&mut nodes[self.link], Vectors::default());
        let changes = solution(node, lane, [VELOCITY, CURVATURE, POSITION, HARD]);
        for row in &mut rows[self.rows()] {
            let rates = dot(&row.jacobian[0], &changes);
            row.take_rates(&rates);
            if !row.is_hard() {
                add_outer(
                    &mut side.0,
                    &row.jacobian[0],
                    &rates,
                    row.activity * row.weight,
                );
            }
        }
        for (to, from) in node.columns[FILTERED..]
            .iter_mut()
            .zip([HARD, CURVATURE, POSITION])
        {
            add_impulse(&mut to.whole, lane, column(&side, from));
        }
    }

    #[inline(always)]
    pub fn take_filtered_rates<T: Doubles>(
        &self,
        rows: &mut [Row],
        nodes: &[Node<T>],
        lane: usize,
    ) {
        let columns = [VELOCITY, CURVATURE, POSITION, VELOCITY].map(|it| FILTERED + it);
        let taken = solution(&nodes[self.link], lane, columns);
        for row in &mut rows[self.rows()] {
            row.take_filtered_rates(dot(&row.jacobian[0], &taken));
        }
    }

    /// What it gives its link's momentum, that link's joint need not.
    #[inline(always)]
    pub fn relieve_joint<T: Doubles>(
        &self,
        rows: &[Row],
        solves: &mut [LinkSolve<T>],
        lane: usize,
    ) {
        let mut impulses = Vectors::default();
        for row in &rows[self.rows()] {
            add_outer(&mut impulses[..3], &row.jacobian[0], &row.impulse, -1.0);
        }
        for (index, force) in solves[self.link].forces.iter_mut().enumerate() {
            force.add_to_lane(lane, column(&impulses, index)[0]);
        }
    }

    #[inline(always)]
    pub fn take_solution(&mut self, rows: &mut [Row], curvature_share: f64) {
        let rows = &mut rows[self.rows()];
        for row in &mut *rows {
            row.impulse[CURVATURE] *= curvature_share;
        }
        self.contact.take_solution(rows, true);
    }

    pub fn store(&self, context: &Context) {
        self.contact.store(context);
    }
}
