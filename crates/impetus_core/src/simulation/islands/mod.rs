//! Islands: the connected components of the graph of dynamic bodies, contacts, joints and wheels.
//!
//! No force passes between two islands within a step, so each can be solved, and can sleep, by
//! itself. They are found anew in each step, by [`union_find`].

mod edge;
mod references;
mod sleep;
mod union_find;

pub use edge::Edge;
pub use references::References;
pub use sleep::Sleep;

use self::union_find::UnionFind;
use super::state::{Body, Pair, State};
use super::storage::{BLOCK, IdSet, Outboxes, Versioned, set_bits};
use super::tuning::{DIRECT_COST, ISLAND_WORK_BUDGET};
use super::workers::{Count, Workers, chunks, runs};
use super::{BodyId, BodyKind, PairId};
use crate::math::fast_max;
use crate::math::lanes::prefetch;

/// Listing a pair is so little work that a thread takes more of them at a time.
const PAIR_BLOCK: usize = 4 * BLOCK;

/// The islands of the awake bodies. A kinematic body is an island by itself.
#[derive(Default)]
pub struct Islands {
    /// The awake bodies, in order of id.
    pub bodies: Vec<BodyId>,
    pub contacts: Outboxes<Edge>,
    pub joints: Outboxes<Edge>,
    /// Those of one body are next to each other.
    pub wheels: Vec<Edge>,
    pub list: Vec<Island>,
    /// The indices of those that have a constraint, in no set order. Bodies in flight can far outnumber them.
    constrained: Vec<usize>,
    sets: UnionFind,

    /// Partial sums from the threads, each with the index of its island.
    shares: Outboxes<(usize, Island)>,
}

/// Totals and maxima over an island, or one member's share of them.
#[derive(Clone, Copy, Default)]
pub struct Island {
    /// How many bodies and constraints it has.
    pub size: u32,
    pub body_count: u32,
    pub joint_count: u32,
    pub wheel_count: u32,
    /// How many of its joints the direct solver takes.
    pub direct_joints: u32,
    /// The greatest [strain](Edge::strain) of its constraints, and of those that are left to the iterative solver.
    pub strain: f32,
    pub iterative_strain: f32,
    /// The greatest [`Edge::own_strain`].
    pub own_strain: f32,
    /// How many of its constraints have a strain of over one.
    pub loaded: u32,
    /// How many of its contacts are [low in a tall column](Edge::is_low_in_a_column).
    pub low_column_contacts: u32,
    /// How many are in a column that was [just placed](Edge::is_in_a_placed_column).
    pub placed_column_contacts: u32,
    /// How many of its contacts are [overlaps](Edge::is_overlap).
    pub overlaps: u32,
    /// How many times it doubles the settings' substeps.
    pub doublings: u32,
    /// Whether the direct solver takes any of its contacts.
    pub has_load_path: bool,
    /// Whether any of its contacts is found anew in each substep.
    pub is_turning: bool,
    /// Whether a heavy body touches a light one.
    pub has_high_mass_ratio: bool,
    /// The greatest strain of such a contact, or of a joint in a net.
    pub crushing_strain: f32,
    /// Whether a motor or a kinematic body moves it.
    pub is_driven: bool,
    /// Whether it has a constraint with a static body, and with a kinematic one.
    pub meets_static: bool,
    pub meets_kinematic: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edges {
    Contacts,
    Joints,
}

impl Island {
    /// Its size, in which a joint of the direct solver counts for more.
    #[inline]
    pub fn work(&self) -> usize {
        self.size as usize + DIRECT_COST * self.direct_joints as usize
    }

    /// Only sums of integers and maxima, so the order of the shares does not matter.
    #[inline(always)]
    fn add(&mut self, share: Self) {
        self.size += share.size;
        self.joint_count += share.joint_count;
        self.wheel_count += share.wheel_count;
        self.strain = fast_max(share.strain, self.strain);
        self.iterative_strain = fast_max(share.iterative_strain, self.iterative_strain);
        self.crushing_strain = fast_max(share.crushing_strain, self.crushing_strain);
        self.own_strain = fast_max(share.own_strain, self.own_strain);
        self.loaded += share.loaded;
        self.overlaps += share.overlaps;
        self.low_column_contacts += share.low_column_contacts;
        self.placed_column_contacts += share.placed_column_contacts;
        self.doublings = self.doublings.max(share.doublings);
        self.has_high_mass_ratio |= share.has_high_mass_ratio;
        self.is_turning |= share.is_turning;
        self.is_driven |= share.is_driven;
        self.meets_static |= share.meets_static;
        self.meets_kinematic |= share.meets_kinematic;
    }
}

impl Islands {
    #[inline]
    pub fn index_of(&self, id: BodyId) -> usize {
        self.sets.number_of(id)
    }

    #[inline]
    pub fn of(&self, id: BodyId) -> &Island {
        &self.list[self.index_of(id)]
    }

    /// The islands that have a constraint, in no set order.
    pub fn constrained(&self) -> impl Iterator<Item = &Island> {
        self.constrained.iter().map(|&index| &self.list[index])
    }

    pub fn for_each_constrained(&mut self, change: impl Fn(&mut Island)) {
        (self.constrained.iter()).for_each(|&index| change(&mut self.list[index]));
    }

    pub fn edges(&self, edges: Edges) -> &Outboxes<Edge> {
        match edges {
            Edges::Contacts => &self.contacts,
            Edges::Joints => &self.joints,
        }
    }

    pub fn find(&mut self, state: &State, workers: Workers) {
        self.bodies.clear();
        state
            .awake_bodies
            .iter()
            .for_each(|id| self.bodies.push(id));
        self.sets.make_sets(&self.bodies);
        self.list_contacts(state, workers);
        self.list_joints(state, workers);
        self.list_wheels(state);

        self.list.clear();
        self.constrained.clear();
        self.list
            .resize(self.sets.number(&self.bodies), Island::default());
        for &id in &self.bodies {
            let island = &mut self.list[self.sets.number_of(id)];
            island.size += 1;
            island.body_count += 1;
        }
        for place in 0..self.wheels.len() {
            let edge = self.wheels[place];
            let share = Island {
                size: 1,
                wheel_count: 1,
                is_driven: edge.is_driven,
                meets_static: edge.meets(BodyKind::Static),
                meets_kinematic: edge.meets(BodyKind::Kinematic),
                ..Island::default()
            };
            let index = self.sets.number_of(edge.dynamic_body());
            self.add_share(index, share);
        }
        for edges in [Edges::Contacts, Edges::Joints] {
            self.accumulate_edges(
                edges,
                workers,
                #[inline(always)]
                |edge, island| {
                    // A larger island could afford no more substeps, so its bodies need not be read.
                    let is_small = island.body_count as usize <= ISLAND_WORK_BUDGET / 16;
                    Some(Island {
                        low_column_contacts: (is_small && edge.is_low_in_a_column(state)).into(),
                        placed_column_contacts: (is_small && edge.is_in_a_placed_column(state))
                            .into(),
                        size: 1,
                        joint_count: edge.is_joint.into(),
                        strain: edge.strain,
                        own_strain: edge.own_strain,
                        loaded: (edge.strain > 1.0).into(),
                        overlaps: edge.is_overlap.into(),
                        has_high_mass_ratio: edge.has_high_mass_ratio,
                        crushing_strain: if edge.has_high_mass_ratio || edge.is_joint {
                            edge.strain
                        } else {
                            0.0
                        },
                        is_turning: edge.is_turning,
                        is_driven: edge.is_driven,
                        meets_static: edge.meets(BodyKind::Static),
                        meets_kinematic: edge.meets(BodyKind::Kinematic),
                        ..Island::default()
                    })
                },
            );
        }
    }

    fn list_contacts(&mut self, state: &State, workers: Workers) {
        let blocks = Count(state.touching_pairs.block_count(PAIR_BLOCK));
        workers.collect(&mut self.contacts, blocks, |block, (), edges| {
            let ids_in = |word: usize| {
                let bits = state.touching_pairs.word(word) & state.awake_pairs.word(word);
                set_bits(bits).map(move |bit| PairId::from(word * 64 + bit))
            };
            for word in block * PAIR_BLOCK / 64..(block + 1) * PAIR_BLOCK / 64 {
                for id in ids_in(word + 1) {
                    prefetch(&state.pairs[id], size_of::<Pair>());
                    prefetch(&state.contact_forces[id], 1);
                }
                for id in ids_in(word) {
                    edges.extend(Edge::of_contact(state, id));
                }
            }
            unite_ends(&self.sets, edges);
        });
    }

    fn list_joints(&mut self, state: &State, workers: Workers) {
        if state.live_joints.len() == 0 {
            return self.joints.clear();
        }
        workers.collect(
            &mut self.joints,
            runs(&self.bodies, BLOCK),
            |_, bodies, edges| {
                for &body in bodies {
                    for id in state.joints_of_body.of(body) {
                        edges.extend(Edge::of_joint(state, id, body));
                    }
                }
                unite_ends(&self.sets, edges);
            },
        );
    }

    fn list_wheels(&mut self, state: &State) {
        self.wheels.clear();
        if state.wheel_ids.in_use() > 0 {
            let ids = self
                .bodies
                .iter()
                .flat_map(|&it| state.wheels_of_body.of(it));
            self.wheels
                .extend(ids.filter_map(|id| Edge::of_wheel(state, id)));
            unite_ends(&self.sets, &self.wheels);
        }
    }

    /// Adds a share to an island for each of its contacts, or each of its joints.
    pub fn accumulate_edges(
        &mut self,
        edges: Edges,
        workers: Workers,
        share_of: impl Fn(&Edge, &Island) -> Option<Island> + Sync,
    ) {
        let mut shares = std::mem::take(&mut self.shares);
        let blocks = self.edges(edges).blocks();
        workers.collect(&mut shares, Count(blocks.len()), |block, (), shares| {
            let edges = blocks[block].items.iter();
            self.sum_runs(
                edges.map(|it| (it, it.dynamic_body())),
                shares,
                #[inline(always)]
                |edge, island| share_of(edge, island),
            );
        });
        self.add_shares(shares);
    }

    /// The same for its bodies.
    pub fn accumulate_bodies(
        &mut self,
        bodies: &mut Versioned<BodyId, Body>,
        awake: &IdSet<BodyId>,
        workers: Workers,
        share_of: impl Fn(BodyId, &mut Body, &Island) -> Option<Island> + Sync,
    ) {
        let mut shares = std::mem::take(&mut self.shares);
        let stride = workers.stride();
        let blocks = chunks(bodies.slots_to_write(awake), stride);
        workers.collect(&mut shares, blocks, |block, bodies, shares| {
            let members = awake
                .in_block(block, stride)
                .map(|(slot, id)| ((slot, id), id));
            self.sum_runs(
                members,
                shares,
                #[inline(always)]
                |(slot, id), island| share_of(id, &mut bodies[slot], island),
            );
        });
        self.add_shares(shares);
    }

    /// Lists the shares of some members, each of which comes with a body of its island. Consecutive ones are
    /// mostly of one island, and are summed here, which leaves little for the single thread.
    #[inline(always)]
    fn sum_runs<T>(
        &self,
        members: impl Iterator<Item = (T, BodyId)>,
        shares: &mut Vec<(usize, Island)>,
        mut share_of: impl FnMut(T, &Island) -> Option<Island>,
    ) {
        let (mut current, mut sum) = (None, Island::default());
        for (member, body) in members {
            let index = self.index_of(body);
            if let Some(share) = share_of(member, &self.list[index]) {
                if let Some(last) = current.replace(index).filter(|&last| last != index) {
                    shares.push((last, std::mem::take(&mut sum)));
                }
                sum.add(share);
            }
        }
        shares.extend(current.map(|last| (last, sum)));
    }

    fn add_shares(&mut self, shares: Outboxes<(usize, Island)>) {
        shares
            .iter()
            .for_each(|(index, share)| self.add_share(index, share));
        self.shares = shares;
    }

    #[inline(always)]
    fn add_share(&mut self, index: usize, share: Island) {
        let island = &mut self.list[index];
        if island.size == island.body_count && share.size > 0 {
            self.constrained.push(index);
        }
        island.add(share);
    }
}

fn unite_ends(sets: &UnionFind, edges: &[Edge]) {
    for edge in edges
        .iter()
        .filter(|edge| edge.kinds == [BodyKind::Dynamic; 2])
    {
        sets.unite(edge.bodies);
    }
}
