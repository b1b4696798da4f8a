//! Lays the islands out for solving: islands into groups, and a group's constraints into colours.

use std::ops::Range;

use crate::math::lanes::{LANES, Row};
use crate::simulation::integrators::Arrival;
use crate::simulation::islands::{Edge, Islands};
use crate::simulation::state::OVERFLOW_COLOUR;
use crate::simulation::storage::Table;
use crate::simulation::tuning::{GROUP_SIZE, MAX_SUBSTEP_DOUBLINGS};
use crate::simulation::{BodyId, BodyKind, Settings};

/// The seat of whatever stands still and has no inverse mass. It is read by many, and never written.
pub const NOBODY: u32 = 0;

const COLOURS: usize = OVERFLOW_COLOUR as usize + 1;
/// Within a colour, constraints with the same rows to solve are kept together.
const SHAPES: usize = 4;

#[derive(Default)]
pub struct Schedule {
    /// Those past `group_count` are kept for their memory.
    groups: Vec<Group>,
    group_count: usize,
    group_of_island: Vec<u32>,
    seats: Table<BodyId, u32>,
}

/// Whole islands that are solved together.
#[derive(Default)]
pub struct Group {
    pub substeps: u32,
    /// How many substeps the joints take for each of those.
    pub joint_rounds: u32,
    pub size: usize,
    /// The body in each seat. A static or kinematic body gets a copy for each constraint that needs
    /// its motion, so that it ties no constraints together and needs no colours.
    pub bodies: Vec<Option<BodyId>>,
    pub contacts: Constraints,
    pub joints: Constraints,
    /// For each seat: its velocities, how far it has moved and turned, and its rotation and inverse mass.
    pub velocities: Vec<Row>,
    pub displacements: Vec<Row>,
    pub attitudes: Vec<Row>,
}

#[derive(Default)]
pub struct Constraints {
    unsorted: Vec<Link>,
    /// Eight for each bundle.
    pub links: Vec<Link>,
    /// The bundles of each colour in use. No two bundles of a colour share a seat, nor do two lanes.
    pub colours: Vec<Range<usize>>,
}

/// A contact or a joint between two seats.
#[derive(Clone, Copy)]
pub struct Link {
    id: u32,
    order: u16,
    pub seats: [u32; 2],
}

impl Link {
    const PADDING: Self = Self {
        id: u32::MAX,
        order: 0,
        seats: [NOBODY; 2],
    };

    /// `None` in a lane that is not used.
    #[inline(always)]
    pub fn id(&self) -> Option<usize> {
        (self.id != u32::MAX).then_some(self.id as usize)
    }
}

impl Schedule {
    pub fn groups(&mut self) -> &mut [Group] {
        &mut self.groups[..self.group_count]
    }

    /// An awake body's group, and its seat there.
    #[inline]
    pub fn seat_of(&self, id: BodyId, islands: &Islands) -> (&Group, usize) {
        (
            &self.groups[self.group_of_island[islands.index_of(id)] as usize],
            self.seats[id] as usize,
        )
    }

    /// Puts another integrator's result in place of the solver's.
    pub fn overrule(&mut self, id: BodyId, islands: &Islands, arrival: Arrival) {
        let group = &mut self.groups[self.group_of_island[islands.index_of(id)] as usize];
        let seat = self.seats[id] as usize;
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

    pub fn build(&mut self, islands: &Islands, settings: &Settings) {
        self.form_groups(islands, settings);
        for &id in &islands.bodies {
            let group = &mut self.groups[self.group_of_island[islands.index_of(id)] as usize];
            *self.seats.slot(id) = group.seat(id);
        }
        for edge in &islands.contacts {
            // A contact needs nothing of a static body once it is prepared.
            let (group, link) = self.link(edge, islands, |kind| kind == BodyKind::Kinematic);
            group.contacts.unsorted.push(link);
        }
        for edge in &islands.joints {
            let (group, link) = self.link(edge, islands, |_| true);
            group.joints.unsorted.push(link);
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
            let index = if island.size >= GROUP_SIZE || island.joint_doublings > 0 {
                self.add_group(substeps)
            } else {
                let has_room = open.filter(|&index: &usize| self.groups[index].size < GROUP_SIZE);
                *open.insert(has_room.unwrap_or_else(|| self.add_group(substeps)))
            };
            self.groups[index].size += island.size;
            self.groups[index].joint_rounds = 1 << island.joint_doublings;
            self.group_of_island.push(index as u32);
        }
    }

    fn add_group(&mut self, substeps: u32) -> usize {
        if self.group_count == self.groups.len() {
            self.groups.push(Group::default());
        }
        let group = &mut self.groups[self.group_count];
        (group.substeps, group.size) = (substeps, 0);
        group.bodies.clear();
        group.bodies.push(None);
        group.contacts.unsorted.clear();
        group.joints.unsorted.clear();
        self.group_count += 1;
        self.group_count - 1
    }

    #[inline]
    fn link(
        &mut self,
        edge: &Edge,
        islands: &Islands,
        needs_copy: impl Fn(BodyKind) -> bool,
    ) -> (&mut Group, Link) {
        let group =
            &mut self.groups[self.group_of_island[islands.index_of(edge.dynamic_body())] as usize];
        let seats = [0, 1].map(|side| match edge.kinds[side] {
            BodyKind::Dynamic => self.seats[edge.bodies[side]],
            kind if needs_copy(kind) => group.seat(edge.bodies[side]),
            _ => NOBODY,
        });
        (
            group,
            Link {
                id: edge.id,
                order: edge.order,
                seats,
            },
        )
    }
}

impl Group {
    #[inline]
    fn seat(&mut self, id: BodyId) -> u32 {
        self.bodies.push(Some(id));
        self.bodies.len() as u32 - 1
    }

    /// Fills up the last bundle of bodies, and sorts the constraints into bundles.
    pub fn arrange(&mut self, colours_taken: &mut Vec<u64>) {
        let seats = self.bodies.len().next_multiple_of(LANES);
        self.bodies.resize(seats, None);
        for rows in [
            &mut self.velocities,
            &mut self.displacements,
            &mut self.attitudes,
        ] {
            rows.resize(seats, Row::default());
        }
        self.colour_joints(colours_taken);
        self.contacts.sort();
        self.joints.sort();
    }

    /// Joints seldom come and go, so the same greedy choice in each step is as steady as a kept colour.
    fn colour_joints(&mut self, taken: &mut Vec<u64>) {
        taken.clear();
        taken.resize(self.bodies.len(), 0);
        for link in &mut self.joints.unsorted {
            let [a, b] = link.seats.map(|seat| seat as usize);
            let colour = (taken[a] | taken[b]).trailing_ones();
            let bit = 1_u64.checked_shl(colour).unwrap_or(0);
            (taken[a], taken[b]) = (taken[a] | bit, taken[b] | bit);
            link.order += (colour as usize * SHAPES) as u16;
        }
    }
}

impl Constraints {
    pub fn bundle_count(&self) -> usize {
        self.links.len() / LANES
    }

    #[inline(always)]
    pub fn bundle(&self, index: usize) -> &[Link; LANES] {
        &self.links.as_chunks().0[index]
    }

    /// A counting sort, in which each colour starts a new bundle.
    fn sort(&mut self) {
        let overflows =
            |link: &Link| usize::from(link.order) / SHAPES == usize::from(OVERFLOW_COLOUR);
        let mut next = [0; COLOURS * SHAPES];
        self.unsorted
            .iter()
            .for_each(|link| next[usize::from(link.order)] += 1);
        self.colours.clear();
        let mut end = 0;
        for counts in next.chunks_mut(SHAPES).take(OVERFLOW_COLOUR.into()) {
            let start = end;
            counts
                .iter_mut()
                .for_each(|count| end += std::mem::replace(count, end));
            end = usize::next_multiple_of(end, LANES);
            if end > start {
                self.colours.push(start / LANES..end / LANES);
            }
        }
        self.links.clear();
        self.links.resize(end, Link::PADDING);
        for link in &self.unsorted {
            if overflows(link) {
                // It may share a body with any other, so it is a colour by itself.
                self.colours
                    .push(self.links.len() / LANES..self.links.len() / LANES + 1);
                self.links.push(*link);
                self.links.extend([Link::PADDING; LANES - 1]);
            } else {
                self.links[next[usize::from(link.order)]] = *link;
                next[usize::from(link.order)] += 1;
            }
        }
    }
}
