//! Lays the islands out for solving: islands into groups, and each group's bodies into solver bodies.

use std::cmp::Reverse;
use std::ops::Range;

use arrayvec::ArrayVec;

use super::colouring::{Constraints, Link, colour_joints};
use super::direct::Member;
use super::solver_bodies::DUMMY;
use crate::math::lanes::{LANES, Row};
use crate::simulation::assemblies::Assemblies;
use crate::simulation::integrators::Arrival;
use crate::simulation::islands::{Edge, Islands};
use crate::simulation::storage::Table;
use crate::simulation::tuning::{DIRECT_COST, GROUP_SIZE, MAX_SUBSTEP_DOUBLINGS};
use crate::simulation::workers::{MAX_THREADS, Workers, chunks, even_share};
use crate::simulation::{BodyId, BodyKind, Settings};

#[derive(Default)]
pub struct Schedule {
    /// Those past `group_count` are kept for their memory.
    groups: Vec<Group>,
    group_count: usize,
    /// The first so many are shared among the threads.
    pub large_count: usize,
    group_of_island: Vec<u32>,
    /// Where sorting put each group.
    ranks: Vec<u32>,
    places: Table<BodyId, Place>,
    /// Those past `pile_count` are kept for their memory too.
    piles: Vec<Piles>,
    pile_count: usize,
}

#[derive(Clone, Copy, Default)]
struct Place {
    group: u32,
    solver_index: u32,
}

/// Whole islands that are solved together.
#[derive(Default)]
pub struct Group {
    index: usize,
    pub substeps: u32,
    pub size: usize,
    /// The body at each solver index. A static or kinematic body gets a copy for each constraint that needs
    /// its motion, so that it ties no constraints together and needs no colours.
    pub bodies: Vec<Option<BodyId>>,
    pub contacts: Constraints,
    pub turning: Constraints,
    unsorted_turning: Vec<Link>,
    pub joints: Constraints,
    unsorted_joints: Vec<Link>,
    /// What the direct solver takes, each assembly's part of that, and each workload's part of those.
    pub members: Vec<Member>,
    pub assemblies: Vec<Range<usize>>,
    pub workloads: Vec<Range<usize>>,
    /// For each solver body: its velocities, how far it has moved and turned, and its rotation and inverse mass.
    pub velocities: Vec<Row>,
    pub displacements: Vec<Row>,
    pub attitudes: Vec<Row>,
    pub swings: Vec<Row>,
    /// Zero but from a direct solve until the bodies have moved.
    pub corrections: Vec<Row>,
}

/// The contacts that one thread has dealt out.
#[derive(Default)]
pub struct Piles {
    by_group: Vec<Vec<Link>>,
    /// One thread deals those that are turning, and those that need a solver body for a kinematic one.
    special: Vec<Edge>,
}

impl Schedule {
    /// With the piles from which each takes its contacts.
    pub fn groups(&mut self) -> (&mut [Group], &[Piles]) {
        (
            &mut self.groups[..self.group_count],
            &self.piles[..self.pile_count],
        )
    }

    /// An awake body's group, and its solver index there.
    #[inline]
    pub fn place_of(&self, id: BodyId) -> (&Group, usize) {
        let Place {
            group,
            solver_index,
        } = self.places[id];
        (&self.groups[group as usize], solver_index as usize)
    }

    /// Puts another integrator's result in place of the solver's.
    pub fn overrule(&mut self, id: BodyId, arrival: Arrival) {
        let Place {
            group,
            solver_index,
        } = self.places[id];
        let (group, solver_index) = (&mut self.groups[group as usize], solver_index as usize);
        arrival
            .shift
            .write_to_slice(&mut group.displacements[solver_index].0);
        arrival
            .velocity
            .write_to_slice(&mut group.velocities[solver_index].0);
        if let Some((rotation, spin)) = arrival.turning {
            spin.write_to_slice(&mut group.velocities[solver_index].0[4..]);
            rotation
                .xyz
                .extend(rotation.w)
                .write_to_slice(&mut group.attitudes[solver_index].0);
        }
    }

    pub fn build(
        &mut self,
        islands: &Islands,
        assemblies: &Assemblies,
        settings: &Settings,
        workers: Workers,
    ) {
        self.form_groups(islands, settings);
        self.sort_groups(workers.size());
        for &id in &islands.bodies {
            let group = self.group_of_island[islands.index_of(id)];
            let solver_index = self.groups[group as usize].add_body(id);
            *self.places.slot(id) = Place {
                group,
                solver_index,
            };
        }
        self.deal_contacts(islands, assemblies, workers);
        self.deal_assemblies(assemblies);
        for edge in islands.joints.iter().filter(|edge| assemblies.leaves(edge)) {
            let (group, link) = self.link_with_copies(&edge);
            self.groups[group].unsorted_joints.push(link);
        }
    }

    /// Drops the workloads that have none of these bodies, which are in order.
    pub fn keep_assemblies_of(&mut self, bodies: &[BodyId]) {
        for Group {
            members,
            assemblies,
            workloads,
            ..
        } in &mut self.groups[..self.group_count]
        {
            workloads.retain(|workload| {
                let own =
                    &members[assemblies[workload.start].start..assemblies[workload.end - 1].end];
                own.iter()
                    .flat_map(|member| member.link.bodies)
                    .any(|id| bodies.binary_search(&id).is_ok())
            });
        }
    }

    fn deal_assemblies(&mut self, assemblies: &Assemblies) {
        /// Enough to fill its batches of joints, and little enough to stay in a core's cache.
        const MEMBERS_PER_WORKLOAD: usize = 64;
        let components = assemblies.components();
        for component in &components.list {
            let edges = components.edges_of(component);
            let index = self.places[edges[0].dynamic_body()].group as usize;
            let first = self.groups[index].members.len();
            for edge in edges {
                let member = Member {
                    link: self.link_with_copies(edge).1,
                    bodies: components.numbers_of(edge),
                    articulation: assemblies
                        .articulations()
                        .of(edge.dynamic_body())
                        .filter(|_| edge.is_joint),
                };
                self.groups[index].members.push(member);
            }
            let Group {
                assemblies,
                workloads,
                ..
            } = &mut self.groups[index];
            match workloads.last_mut() {
                Some(last) if first - assemblies[last.start].start < MEMBERS_PER_WORKLOAD => {
                    last.end += 1
                }
                _ => workloads.push(assemblies.len()..assemblies.len() + 1),
            }
            assemblies.push(first..first + edges.len());
        }
    }

    fn deal_contacts(&mut self, islands: &Islands, assemblies: &Assemblies, workers: Workers) {
        let (blocks, dealers) = (islands.contacts.blocks(), workers.size());
        if self.piles.len() <= dealers {
            self.piles.resize_with(dealers + 1, Piles::default);
        }
        self.pile_count = dealers + 1;
        workers.for_each(chunks(&mut self.piles[..dealers], 1), |dealer, piles| {
            let piles = &mut piles[0];
            piles.clear(self.group_count);
            let own = &blocks[even_share(blocks.len(), dealers, dealer)];
            let edges = own.iter().flat_map(|block| &block.items);
            edges
                .filter(|edge| assemblies.leaves(edge))
                .for_each(|edge| {
                    if edge.is_turning || edge.kinds.contains(&BodyKind::Kinematic) {
                        return piles.special.push(*edge);
                    }
                    // A contact needs nothing of a static body once it is prepared.
                    let indices = [0, 1].map(|side| match edge.kinds[side] {
                        BodyKind::Dynamic => self.places[edge.bodies[side]].solver_index,
                        _ => DUMMY,
                    });
                    let group = self.places[edge.dynamic_body()].group;
                    piles.by_group[group as usize].push(Link::new(edge, indices));
                });
        });
        self.piles[dealers].clear(self.group_count);
        for dealer in 0..dealers {
            for index in 0..self.piles[dealer].special.len() {
                let edge = self.piles[dealer].special[index];
                let (group, link) = self.link_with_copies(&edge);
                if edge.is_turning {
                    self.groups[group].unsorted_turning.push(link);
                } else {
                    self.piles[dealers].by_group[group].push(link);
                }
            }
        }
    }

    /// The grouping depends on the islands alone, never on the threads.
    fn form_groups(&mut self, islands: &Islands, settings: &Settings) {
        self.group_count = 0;
        self.group_of_island.clear();
        let mut open = [[None; 2]; MAX_SUBSTEP_DOUBLINGS as usize + 1];
        for island in &islands.list {
            // A group of soft contacts alone has a quicker warm start.
            let is_plain = island.joint_count == 0 && !island.has_load_path && !island.is_turning;
            let (substeps, open) = (
                settings.substeps << island.doublings,
                &mut open[island.doublings as usize][usize::from(is_plain)],
            );
            let index = if island.size >= GROUP_SIZE {
                self.add_group(substeps)
            } else {
                let has_room = open.filter(|&index: &usize| self.groups[index].size < GROUP_SIZE);
                *open.insert(has_room.unwrap_or_else(|| self.add_group(substeps)))
            };
            self.groups[index].size += island.size + DIRECT_COST * island.direct_joints;
            self.group_of_island.push(index as u32);
        }
    }

    /// First come the groups that are too large for one thread. Of the others the longest come first,
    /// since all threads would wait for one that began such a group last.
    fn sort_groups(&mut self, threads: usize) {
        let groups = &mut self.groups[..self.group_count];
        let total: usize = groups.iter().map(|group| group.size).sum();
        let is_small = |group: &Group| group.size <= (2 * GROUP_SIZE).max(total / (4 * threads));
        groups.sort_unstable_by_key(|group| (is_small(group), Reverse(group.work()), group.index));
        self.large_count = groups.partition_point(|group| !is_small(group));
        self.ranks.resize(groups.len(), 0);
        for (rank, group) in groups.iter_mut().enumerate() {
            self.ranks[std::mem::replace(&mut group.index, rank)] = rank as u32;
        }
        for group in &mut self.group_of_island {
            *group = self.ranks[*group as usize];
        }
    }

    fn add_group(&mut self, substeps: u32) -> usize {
        if self.group_count == self.groups.len() {
            self.groups.push(Group::default());
        }
        let group = &mut self.groups[self.group_count];
        (group.index, group.substeps, group.size) = (self.group_count, substeps, 0);
        group.bodies.clear();
        group.bodies.push(None);
        group.unsorted_joints.clear();
        group.unsorted_turning.clear();
        group.members.clear();
        group.assemblies.clear();
        group.workloads.clear();
        self.group_count += 1;
        self.group_count - 1
    }

    /// The edge's group, and its link, in which a body that is not dynamic has a solver body of its own.
    #[inline(always)]
    fn link_with_copies(&mut self, edge: &Edge) -> (usize, Link) {
        let group = self.places[edge.dynamic_body()].group as usize;
        let indices = [0, 1].map(|side| match edge.kinds[side] {
            BodyKind::Dynamic => self.places[edge.bodies[side]].solver_index,
            _ => self.groups[group].add_body(edge.bodies[side]),
        });
        (group, Link::new(edge, indices))
    }
}

impl Group {
    /// Roughly how long it takes to solve, in powers of two, so that like groups keep their order.
    fn work(&self) -> u32 {
        (self.size as u64 * u64::from(self.substeps)).ilog2()
    }

    #[inline]
    fn add_body(&mut self, id: BodyId) -> u32 {
        self.bodies.push(Some(id));
        self.bodies.len() as u32 - 1
    }

    /// Fills up the last batch of bodies, and sorts the constraints into batches.
    pub fn arrange(&mut self, piles: &[Piles], colours_taken: &mut Vec<u64>, workers: Workers) {
        let count = self.bodies.len().next_multiple_of(LANES);
        self.bodies.resize(count, None);
        for rows in [
            &mut self.velocities,
            &mut self.displacements,
            &mut self.attitudes,
            &mut self.swings,
            &mut self.corrections,
        ] {
            rows.resize(count, Row::default());
        }
        let own = piles.iter().map(|piles| &piles.by_group[self.index][..]);
        let own: ArrayVec<_, { MAX_THREADS + 1 }> = own.collect();
        self.contacts.sort(&own, count, workers);
        self.turning.sort(&[&self.unsorted_turning], count, workers);
        colour_joints(&mut self.unsorted_joints, count, colours_taken);
        self.joints.sort(&[&self.unsorted_joints], count, workers);
    }
}

impl Piles {
    fn clear(&mut self, groups: usize) {
        if self.by_group.len() < groups {
            self.by_group.resize_with(groups, Vec::new);
        }
        self.by_group[..groups].iter_mut().for_each(Vec::clear);
        self.special.clear();
    }
}
