//! Packs islands into groups, gives each body a solver index, and hands each constraint to its group.
//!
//! A group is the unit of work. Small islands share one, so that they fill the SIMD lanes, and it is small
//! enough to stay in a core's cache for all its substeps.

use std::cmp::Reverse;
use std::ops::Range;

use arrayvec::ArrayVec;

use super::colouring::{ColouredConstraints, Constraint, colour_joints};
use super::direct::{Member, Span, TreeShape};
use super::solver_bodies::DUMMY_BODY;
use crate::math::doubles::MAX_WIDTH;
use crate::math::lanes::Row;
use crate::simulation::assemblies::Assemblies;
use crate::simulation::integrators::Arrival;
use crate::simulation::islands::{Edge, Island, Islands};
use crate::simulation::state::State;
use crate::simulation::storage::Table;
use crate::simulation::tuning::{GROUP_SIZE, MAX_SUBSTEP_DOUBLINGS, WHEEL_COST};
use crate::simulation::workers::{MAX_THREADS, Workers, chunks, even_share};
use crate::simulation::{BodyId, BodyKind, Settings};

#[derive(Default)]
pub struct Schedule {
    /// In the order of `groups`.
    plans: Vec<Plan>,
    /// Those past the plans are kept for their memory.
    groups: Vec<Group>,
    /// The first so many groups are each solved by all threads together.
    pub large_count: usize,
    group_of_island: Vec<u32>,
    /// Each group's index after sorting.
    ranks: Vec<u32>,
    places: Table<BodyId, Place>,
    /// One for each thread, and one for the deferred contacts. Those past `bucket_count` are kept for their
    /// memory.
    buckets: Vec<ContactBuckets>,
    bucket_count: usize,
}

/// Where an awake body is in the solver.
#[derive(Clone, Copy, Default)]
struct Place {
    group: u32,
    solver_index: u32,
}

/// A group before it has memory. Sorting these, and not the groups, leaves the largest buffers with the largest
/// group. Otherwise every group's would in time grow to that size.
#[derive(Clone, Copy)]
struct Plan {
    /// Its place before sorting.
    index: usize,
    substeps: u32,
    /// Its bodies and constraints, as a measure of work.
    size: usize,
    jointed_islands: usize,
}

impl Plan {
    /// A full group still takes the islands that may fill its last SIMD batch of trees.
    fn has_room_for(&self, island: &Island) -> bool {
        self.size < GROUP_SIZE
            || !self.jointed_islands.is_multiple_of(MAX_WIDTH)
                && island.direct_joints > 0
                && self.size + island.work() <= 2 * GROUP_SIZE
    }

    /// The logarithm of the time that it takes to solve. It is coarse so that similar groups keep their
    /// order.
    fn work(&self) -> u32 {
        (self.size as u64 * u64::from(self.substeps)).ilog2()
    }
}

/// Whole islands that take the same number of substeps, and are solved together.
#[derive(Default)]
pub struct Group {
    index: usize,
    pub substeps: u32,
    /// The body at each solver index. A static or kinematic body gets a copy for each constraint that needs
    /// its pose or velocity. No two constraints then share it, so it uses up no colours.
    pub bodies: Vec<Option<BodyId>>,
    /// For each of those copies, which come last, the dynamic body that it meets.
    pub hosts: Hosts,
    pub contacts: ColouredConstraints,
    pub turning: ColouredConstraints,
    unsorted_turning: Vec<Constraint>,
    pub joints: ColouredConstraints,
    unsorted_joints: Vec<Constraint>,
    /// The indices of its assemblies among all.
    components: Vec<usize>,
    /// The direct solver's constraints.
    pub members: Vec<Member>,
    /// Trees of one shape are next to each other.
    pub assemblies: Vec<Span>,
    /// Ranges of `assemblies`. Each is one thread's job.
    pub workloads: Vec<Range<usize>>,
    /// This and the rest are indexed by solver body. [`Context`](super::context::Context) describes them.
    pub velocities: Vec<Row>,
    pub displacements: Vec<Row>,
    pub mass_frames: Vec<Row>,
    pub swings: Vec<Row>,
    /// Zero, except between a direct solve and the moving of the bodies.
    pub corrections: Vec<Row>,
}

/// Tells which island a copy of a static or kinematic body belongs to.
#[derive(Default)]
pub struct Hosts {
    /// The solver index of the first copy.
    first: usize,
    ids: Vec<BodyId>,
}

impl Hosts {
    /// A dynamic body of its island, if this solver body is a copy.
    #[inline]
    pub fn of(&self, solver_index: usize) -> Option<BodyId> {
        self.ids.get(solver_index.wrapping_sub(self.first)).copied()
    }
}

/// The contacts that one thread has distributed.
#[derive(Default)]
struct ContactBuckets {
    by_group: Vec<Vec<Constraint>>,
    /// Contacts that add solver bodies to their group, which only one thread may do: turning contacts, and
    /// those with a kinematic body.
    deferred: Vec<Edge>,
}

/// Where a group finds its constraints.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    buckets: &'a [ContactBuckets],
    places: &'a Table<BodyId, Place>,
    assemblies: &'a Assemblies,
}

impl Schedule {
    /// The groups, and what they are arranged from.
    pub fn groups<'a>(&'a mut self, assemblies: &'a Assemblies) -> (&'a mut [Group], Sources<'a>) {
        let sources = Sources {
            buckets: &self.buckets[..self.bucket_count],
            places: &self.places,
            assemblies,
        };
        (&mut self.groups[..self.plans.len()], sources)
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

    /// Replaces the solver's result for a body with that of another integrator.
    pub fn replace_result(&mut self, id: BodyId, arrival: Arrival) {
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
                .write_to_slice(&mut group.mass_frames[solver_index].0);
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
        self.place_bodies(islands);
        self.distribute_contacts(islands, assemblies, workers);
        let components = assemblies.components();
        for (index, component) in components.list.iter().enumerate() {
            let group = self.places[components.edges_of(component)[0].dynamic_body()].group;
            self.groups[group as usize].components.push(index);
        }
        for edge in islands
            .joints
            .iter()
            .filter(|edge| assemblies.is_iterative(edge))
        {
            let (group, constraint) = self.constraint_with_copies(&edge);
            self.groups[group].unsorted_joints.push(constraint);
        }
    }

    /// Drops the workloads that contain none of `bodies`, which are sorted.
    pub fn keep_assemblies_of(&mut self, bodies: &[BodyId]) {
        for Group {
            members,
            assemblies,
            workloads,
            ..
        } in &mut self.groups[..self.plans.len()]
        {
            workloads.retain(|workload| {
                (assemblies[workload.clone()].iter())
                    .flat_map(|span| &members[span.members.clone()])
                    .flat_map(|member| member.constraint.bodies)
                    .any(|id| bodies.binary_search(&id).is_ok())
            });
        }
    }

    fn place_bodies(&mut self, islands: &Islands) {
        let group_of = |&id: &BodyId| self.group_of_island[islands.index_of(id)];
        // Bodies of one group mostly follow each other, and are then added in one go.
        for run in islands.bodies.chunk_by(|a, b| group_of(a) == group_of(b)) {
            let group = group_of(&run[0]);
            let bodies = &mut self.groups[group as usize].bodies;
            for (solver_index, &id) in (bodies.len() as u32..).zip(run) {
                *self.places.slot(id) = Place {
                    group,
                    solver_index,
                };
            }
            bodies.extend(run.iter().copied().map(Some));
        }
    }

    fn distribute_contacts(
        &mut self,
        islands: &Islands,
        assemblies: &Assemblies,
        workers: Workers,
    ) {
        let (blocks, threads) = (islands.contacts.blocks(), workers.size());
        if self.buckets.len() <= threads {
            self.buckets
                .resize_with(threads + 1, ContactBuckets::default);
        }
        self.bucket_count = threads + 1;
        workers.for_each(
            chunks(&mut self.buckets[..threads], 1),
            |thread, buckets| {
                let buckets = &mut buckets[0];
                buckets.clear(self.plans.len());
                let own = &blocks[even_share(blocks.len(), threads, thread)];
                for block in own {
                    for edge in block
                        .items
                        .iter()
                        .filter(|edge| assemblies.is_iterative(edge))
                    {
                        if edge.is_turning || edge.kinds.contains(&BodyKind::Kinematic) {
                            buckets.deferred.push(*edge);
                            continue;
                        }
                        // A contact needs nothing of a static body once it is prepared.
                        let place = |side: usize| match edge.kinds[side] {
                            BodyKind::Dynamic => self.places[edge.bodies[side]],
                            _ => Place {
                                group: 0,
                                solver_index: DUMMY_BODY,
                            },
                        };
                        let (a, b) = (place(0), place(1));
                        let bucket = &mut buckets.by_group[a.group.max(b.group) as usize];
                        bucket.extend([Constraint::new(edge, [a.solver_index, b.solver_index])]);
                    }
                }
            },
        );
        self.buckets[threads].clear(self.plans.len());
        for thread in 0..threads {
            for index in 0..self.buckets[thread].deferred.len() {
                let edge = self.buckets[thread].deferred[index];
                let (group, constraint) = self.constraint_with_copies(&edge);
                if edge.is_turning {
                    self.groups[group].unsorted_turning.push(constraint);
                } else {
                    self.buckets[threads].by_group[group].push(constraint);
                }
            }
        }
    }

    /// The grouping depends on the islands alone, never on the threads.
    fn form_groups(&mut self, islands: &Islands, settings: &Settings) {
        self.plans.clear();
        self.group_of_island.clear();
        let mut open = [[None; 2]; MAX_SUBSTEP_DOUBLINGS as usize + 1];
        for island in &islands.list {
            // A group of soft contacts alone has a quicker warm start.
            let is_plain = island.joint_count == 0
                && island.wheel_count == 0
                && !island.has_load_path
                && !island.is_turning;
            let (substeps, open) = (
                settings.substeps << island.doublings,
                &mut open[island.doublings as usize][usize::from(is_plain)],
            );
            let index = if island.size as usize >= GROUP_SIZE {
                self.add_plan(substeps)
            } else {
                let has_room = open.filter(|&index: &usize| self.plans[index].has_room_for(island));
                *open.insert(has_room.unwrap_or_else(|| self.add_plan(substeps)))
            };
            self.plans[index].size += island.work() + WHEEL_COST * island.wheel_count as usize;
            self.plans[index].jointed_islands += usize::from(island.direct_joints > 0);
            self.group_of_island.push(index as u32);
        }
    }

    /// Groups that are too large for one thread come first. The rest go longest first, since all threads
    /// would wait for one that began a long group last.
    fn sort_groups(&mut self, threads: usize) {
        let plans = &mut self.plans;
        let total: usize = plans.iter().map(|plan| plan.size).sum();
        let is_small = |plan: &Plan| plan.size <= (2 * GROUP_SIZE).max(total / (4 * threads));
        plans.sort_unstable_by_key(|plan| (is_small(plan), Reverse(plan.work()), plan.index));
        self.large_count = plans.partition_point(|plan| !is_small(plan));
        self.ranks.resize(plans.len(), 0);
        if self.groups.len() < plans.len() {
            self.groups.resize_with(plans.len(), Group::default);
        }
        for (rank, (plan, group)) in plans.iter().zip(&mut self.groups).enumerate() {
            self.ranks[plan.index] = rank as u32;
            group.reset(rank, plan.substeps);
        }
        for group in &mut self.group_of_island {
            *group = self.ranks[*group as usize];
        }
    }

    fn add_plan(&mut self, substeps: u32) -> usize {
        let index = self.plans.len();
        self.plans.push(Plan {
            index,
            substeps,
            size: 0,
            jointed_islands: 0,
        });
        index
    }

    /// Returns the edge's group and its constraint.
    #[inline(always)]
    fn constraint_with_copies(&mut self, edge: &Edge) -> (usize, Constraint) {
        let group = self.places[edge.dynamic_body()].group as usize;
        (
            group,
            self.groups[group].constraint_with_copies(edge, &self.places),
        )
    }
}

impl Group {
    fn reset(&mut self, index: usize, substeps: u32) {
        (self.index, self.substeps) = (index, substeps);
        self.bodies.clear();
        self.bodies.push(None);
        self.hosts.ids.clear();
        self.unsorted_joints.clear();
        self.unsorted_turning.clear();
        self.components.clear();
        self.members.clear();
        self.assemblies.clear();
        self.workloads.clear();
    }

    #[inline]
    fn add_body(&mut self, id: BodyId) -> u32 {
        self.bodies.push(Some(id));
        self.bodies.len() as u32 - 1
    }

    #[inline]
    fn add_copy(&mut self, id: BodyId, host: BodyId) -> u32 {
        self.hosts.first = self.bodies.len() - self.hosts.ids.len();
        self.hosts.ids.push(host);
        self.add_body(id)
    }

    /// A body that is not dynamic gets a new solver body.
    #[inline(always)]
    fn constraint_with_copies(&mut self, edge: &Edge, places: &Table<BodyId, Place>) -> Constraint {
        let mut index_of = |side: usize| match edge.kinds[side] {
            BodyKind::Dynamic => places[edge.bodies[side]].solver_index,
            _ => self.add_copy(edge.bodies[side], edge.dynamic_body()),
        };
        Constraint::new(edge, [index_of(0), index_of(1)])
    }

    /// Lists the members of its assemblies.
    fn list_members(
        &mut self,
        Sources {
            places, assemblies, ..
        }: Sources,
        state: &State,
    ) {
        let components = assemblies.components();
        for place in 0..self.components.len() {
            let component = &components.list[self.components[place]];
            let (edges, first) = (components.edges_of(component), self.members.len());
            for edge in edges {
                let articulation = assemblies.articulations().of(edge.dynamic_body());
                let member = Member {
                    constraint: self.constraint_with_copies(edge, places),
                    bodies: components.numbers_of(edge),
                    articulation: articulation.filter(|_| edge.is_joint),
                    is_wheel: edge.is_wheel,
                    turn_rows: Default::default(),
                };
                self.members.push(member);
            }
            self.assemblies.push(Span {
                members: first..self.members.len(),
                shape: TreeShape::of(
                    edges,
                    &mut self.members[first..],
                    component.body_count,
                    state,
                ),
            });
        }
    }

    /// Brings trees of one shape together, and divides the assemblies among jobs.
    fn form_workloads(&mut self, lanes: usize) {
        /// Enough to fill its batches of joints, and little enough to share among threads.
        const MEMBERS_PER_WORKLOAD: usize = 64;
        /// A tree's members are about this many times cheaper.
        const TREE_DISCOUNT: usize = 3;
        self.assemblies
            .sort_unstable_by_key(|span| (span.shape, span.members.start));
        let (mut end, mut size) = (0, 0);
        for batch in Span::batches(&self.assemblies, &self.members, lanes / 2) {
            let start = end;
            end += batch.len();
            match self.workloads.last_mut() {
                Some(last) if size < MEMBERS_PER_WORKLOAD => last.end = end,
                _ => {
                    self.workloads.push(start..end);
                    size = 0;
                }
            }
            let count: usize = batch.iter().map(|span| span.members.len()).sum();
            size += count.div_ceil(batch[0].shape.map_or(1, |_| TREE_DISCOUNT));
        }
    }

    /// Pads the last batch of bodies, and sorts the constraints into batches of so many lanes.
    pub fn arrange(
        &mut self,
        (sources, state): (Sources, &State),
        colours_taken: &mut Vec<u64>,
        lanes: usize,
        workers: Workers,
    ) {
        self.list_members(sources, state);
        self.form_workloads(lanes);
        let count = self.bodies.len().next_multiple_of(lanes);
        self.bodies.resize(count, None);
        for rows in [
            &mut self.velocities,
            &mut self.displacements,
            &mut self.mass_frames,
            &mut self.swings,
            &mut self.corrections,
        ] {
            rows.resize(count, Row::default());
        }
        let own = sources
            .buckets
            .iter()
            .map(|buckets| &buckets.by_group[self.index][..]);
        let own: ArrayVec<_, { MAX_THREADS + 1 }> = own.collect();
        self.contacts.sort(&own, count, lanes, workers);
        self.turning
            .sort(&[&self.unsorted_turning], count, lanes, workers);
        colour_joints(&mut self.unsorted_joints, count, colours_taken);
        self.joints
            .sort(&[&self.unsorted_joints], count, lanes, workers);
    }
}

impl ContactBuckets {
    fn clear(&mut self, groups: usize) {
        if self.by_group.len() < groups {
            self.by_group.resize_with(groups, Vec::new);
        }
        self.by_group[..groups].iter_mut().for_each(Vec::clear);
        self.deferred.clear();
    }
}
