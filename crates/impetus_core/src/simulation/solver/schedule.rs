//! Lays the islands out for solving: islands into groups, and each group's bodies into seats.

use std::cmp::Reverse;

use super::colours::{Constraints, Link, colour_joints};
use crate::math::lanes::{LANES, Row};
use crate::simulation::integrators::Arrival;
use crate::simulation::islands::{Edge, Islands};
use crate::simulation::storage::Table;
use crate::simulation::tuning::{GROUP_SIZE, MAX_SUBSTEP_DOUBLINGS};
use crate::simulation::workers::{Team, chunks, even_share};
use crate::simulation::{BodyId, BodyKind, Settings};

/// The seat of whatever stands still and has no inverse mass. It is read by many, and never written.
pub const NOBODY: u32 = 0;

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
    seat: u32,
}

/// Whole islands that are solved together.
#[derive(Default)]
pub struct Group {
    index: usize,
    pub substeps: u32,
    /// How many substeps the joints take for each of those.
    pub joint_rounds: u32,
    /// Whether it is one island, whose joints hold a heavy body by a light one.
    pub has_load: bool,
    pub size: usize,
    /// The body in each seat. A static or kinematic body gets a copy for each constraint that needs
    /// its motion, so that it ties no constraints together and needs no colours.
    pub bodies: Vec<Option<BodyId>>,
    pub contacts: Constraints,
    pub joints: Constraints,
    unsorted_joints: Vec<Link>,
    /// For each seat: its velocities, how far it has moved and turned, and its rotation and inverse mass.
    pub velocities: Vec<Row>,
    pub displacements: Vec<Row>,
    pub attitudes: Vec<Row>,
}

/// The contacts that one thread has dealt out.
#[derive(Default)]
pub struct Piles {
    by_group: Vec<Vec<Link>>,
    /// These need a seat of their own, which only one thread can hand out.
    with_kinematic: Vec<Edge>,
}

impl Schedule {
    /// With the piles from which each takes its contacts.
    pub fn groups(&mut self) -> (&mut [Group], &[Piles]) {
        (
            &mut self.groups[..self.group_count],
            &self.piles[..self.pile_count],
        )
    }

    /// An awake body's group, and its seat there.
    #[inline]
    pub fn seat_of(&self, id: BodyId) -> (&Group, usize) {
        let Place { group, seat } = self.places[id];
        (&self.groups[group as usize], seat as usize)
    }

    /// Puts another integrator's result in place of the solver's.
    pub fn overrule(&mut self, id: BodyId, arrival: Arrival) {
        let Place { group, seat } = self.places[id];
        let (group, seat) = (&mut self.groups[group as usize], seat as usize);
        arrival
            .shift
            .write_to_slice(&mut group.displacements[seat].0);
        arrival
            .velocity
            .write_to_slice(&mut group.velocities[seat].0);
        if let Some((rotation, spin)) = arrival.turning {
            spin.write_to_slice(&mut group.velocities[seat].0[4..]);
            rotation
                .xyz
                .extend(rotation.w)
                .write_to_slice(&mut group.attitudes[seat].0);
        }
    }

    pub fn build(&mut self, islands: &Islands, settings: &Settings, team: Team) {
        self.form_groups(islands, settings);
        self.sort_groups(team.size());
        for &id in &islands.bodies {
            let group = self.group_of_island[islands.index_of(id)];
            let seat = self.groups[group as usize].seat(id);
            *self.places.slot(id) = Place { group, seat };
        }
        self.deal_contacts(islands, team);
        for edge in islands.joints.iter() {
            let (group, link) = self.link_with_copies(&edge);
            self.groups[group].unsorted_joints.push(link);
        }
    }

    fn deal_contacts(&mut self, islands: &Islands, team: Team) {
        let (blocks, dealers) = (islands.contacts.blocks(), team.size());
        if self.piles.len() <= dealers {
            self.piles.resize_with(dealers + 1, Piles::default);
        }
        self.pile_count = dealers + 1;
        team.for_each(chunks(&mut self.piles[..dealers], 1), |dealer, piles| {
            let piles = &mut piles[0];
            piles.clear(self.group_count);
            let own = &blocks[even_share(blocks.len(), dealers, dealer)];
            let edges = own.iter().flat_map(|block| &block.items);
            edges.for_each(|edge| {
                if edge.kinds.contains(&BodyKind::Kinematic) {
                    return piles.with_kinematic.push(*edge);
                }
                // A contact needs nothing of a static body once it is prepared.
                let seats = [0, 1].map(|side| match edge.kinds[side] {
                    BodyKind::Dynamic => self.places[edge.bodies[side]].seat,
                    _ => NOBODY,
                });
                let group = self.places[edge.dynamic_body()].group;
                piles.by_group[group as usize].push(Link::new(edge, seats));
            });
        });
        self.piles[dealers].clear(self.group_count);
        for dealer in 0..dealers {
            for index in 0..self.piles[dealer].with_kinematic.len() {
                let edge = self.piles[dealer].with_kinematic[index];
                let (group, link) = self.link_with_copies(&edge);
                self.piles[dealers].by_group[group].push(link);
            }
        }
    }

    /// The grouping depends on the islands alone, never on the threads.
    fn form_groups(&mut self, islands: &Islands, settings: &Settings) {
        self.group_count = 0;
        self.group_of_island.clear();
        let mut open = [None; MAX_SUBSTEP_DOUBLINGS as usize + 1];
        for island in &islands.list {
            let (substeps, open) = (
                settings.substeps << island.doublings,
                &mut open[island.doublings as usize],
            );
            let is_alone =
                island.size >= GROUP_SIZE || island.joint_doublings > 0 || island.has_load;
            let index = if is_alone {
                self.add_group(substeps)
            } else {
                let has_room = open.filter(|&index: &usize| self.groups[index].size < GROUP_SIZE);
                *open.insert(has_room.unwrap_or_else(|| self.add_group(substeps)))
            };
            self.groups[index].size += island.size;
            self.groups[index].joint_rounds = 1 << island.joint_doublings;
            self.groups[index].has_load = island.has_load;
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
        self.group_count += 1;
        self.group_count - 1
    }

    /// The edge's group, and its link, in which a body that is not dynamic has a seat of its own.
    #[inline(always)]
    fn link_with_copies(&mut self, edge: &Edge) -> (usize, Link) {
        let group = self.places[edge.dynamic_body()].group as usize;
        let seats = [0, 1].map(|side| match edge.kinds[side] {
            BodyKind::Dynamic => self.places[edge.bodies[side]].seat,
            _ => self.groups[group].seat(edge.bodies[side]),
        });
        (group, Link::new(edge, seats))
    }
}

impl Group {
    /// Roughly how long it takes to solve, in powers of two, so that like groups keep their order.
    fn work(&self) -> u32 {
        (self.size as u64 * u64::from(self.substeps * self.joint_rounds)).ilog2()
    }

    #[inline]
    fn seat(&mut self, id: BodyId) -> u32 {
        self.bodies.push(Some(id));
        self.bodies.len() as u32 - 1
    }

    /// Fills up the last bundle of bodies, and sorts the constraints into bundles.
    pub fn arrange(&mut self, piles: &[Piles], colours_taken: &mut Vec<u64>, team: Team) {
        let seats = self.bodies.len().next_multiple_of(LANES);
        self.bodies.resize(seats, None);
        for rows in [
            &mut self.velocities,
            &mut self.displacements,
            &mut self.attitudes,
        ] {
            rows.resize(seats, Row::default());
        }
        let own = piles.iter().map(|piles| &piles.by_group[self.index][..]);
        self.contacts.sort(own, seats, team);
        colour_joints(&mut self.unsorted_joints, seats, colours_taken);
        self.joints
            .sort([&self.unsorted_joints[..]].into_iter(), seats, team);
    }
}

impl Piles {
    fn clear(&mut self, groups: usize) {
        if self.by_group.len() < groups {
            self.by_group.resize_with(groups, Vec::new);
        }
        self.by_group[..groups].iter_mut().for_each(Vec::clear);
        self.with_kinematic.clear();
    }
}
