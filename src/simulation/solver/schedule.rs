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
/// In a large group they are first sorted into regions of so many seats. A thread then works on much
/// the same bodies in every colour, and finds them in its own cache.
const SEATS_PER_REGION: usize = 256;
const MAX_REGIONS: usize = 32;

#[derive(Default)]
pub struct Schedule {
    /// Those past `group_count` are kept for their memory.
    groups: Vec<Group>,
    group_count: usize,
    group_of_island: Vec<u32>,
    places: Table<BodyId, Place>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    group: u32,
    seat: u32,
}

/// Whole islands that are solved together.
#[derive(Default)]
pub struct Group {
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
    /// For each seat: its velocities, how far it has moved and turned, and its rotation and inverse mass.
    pub velocities: Vec<Row>,
    pub displacements: Vec<Row>,
    pub attitudes: Vec<Row>,
}

#[derive(Default)]
pub struct Constraints {
    unsorted: Vec<Link>,
    /// While sorting, where the next link of each kind goes.
    next: Vec<u32>,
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
    pub bodies: [BodyId; 2],
}

impl Link {
    const PADDING: Self = Self {
        id: u32::MAX,
        order: 0,
        seats: [NOBODY; 2],
        bodies: [BodyId(0); 2],
    };

    /// `None` in a lane that is not used.
    #[inline(always)]
    pub fn id(&self) -> Option<usize> {
        (self.id != u32::MAX).then_some(self.id as usize)
    }

    #[inline(always)]
    fn colour(&self) -> usize {
        usize::from(self.order) / SHAPES
    }

    /// Of a contact.
    #[inline(always)]
    pub fn point_count(&self) -> usize {
        self.id()
            .map_or(0, |_| usize::from(self.order) % SHAPES + 1)
    }
}

impl Schedule {
    pub fn groups(&mut self) -> &mut [Group] {
        &mut self.groups[..self.group_count]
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

    pub fn build(&mut self, islands: &Islands, settings: &Settings) {
        self.form_groups(islands, settings);
        for &id in &islands.bodies {
            let group = self.group_of_island[islands.index_of(id)];
            let seat = self.groups[group as usize].seat(id);
            *self.places.slot(id) = Place { group, seat };
        }
        for edge in &islands.contacts {
            // A contact needs nothing of a static body once it is prepared.
            let (group, link) = self.link(edge, |kind| kind == BodyKind::Kinematic);
            group.contacts.unsorted.push(link);
        }
        for edge in &islands.joints {
            let (group, link) = self.link(edge, |_| true);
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

    #[inline(always)]
    fn link(&mut self, edge: &Edge, needs_copy: impl Fn(BodyKind) -> bool) -> (&mut Group, Link) {
        let group = &mut self.groups[self.places[edge.dynamic_body()].group as usize];
        let mut seat = |side: usize| match edge.kinds[side] {
            BodyKind::Dynamic => self.places[edge.bodies[side]].seat,
            kind if needs_copy(kind) => group.seat(edge.bodies[side]),
            _ => NOBODY,
        };
        let seats = [seat(0), seat(1)];
        (
            group,
            Link {
                id: edge.id,
                order: edge.order,
                seats,
                bodies: edge.bodies,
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
        self.contacts.sort(seats);
        self.joints.sort(seats);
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

    /// The bundle after this one, or nothing.
    #[inline(always)]
    pub fn after(&self, index: usize) -> &[Link] {
        let next = (index + 1) * LANES;
        self.links.get(next..next + LANES).unwrap_or_default()
    }

    /// A counting sort, in which each colour starts a new bundle.
    fn sort(&mut self, seats: usize) {
        let Self {
            unsorted,
            next,
            links,
            colours,
        } = self;
        colours.clear();
        links.clear();
        if unsorted.is_empty() {
            return;
        }
        let shift = (seats / MAX_REGIONS)
            .max(SEATS_PER_REGION)
            .next_power_of_two()
            .ilog2();
        // A small group is solved by one thread.
        let last_region = if unsorted.len() > 2 * GROUP_SIZE {
            seats >> shift
        } else {
            0
        };
        let kinds = (last_region + 1) * SHAPES;
        let kind_of = |link: &Link| {
            let region = (link.seats[0] as usize >> shift).min(last_region);
            link.colour() * kinds + region * SHAPES + usize::from(link.order) % SHAPES
        };
        next.clear();
        next.resize(COLOURS * kinds, 0);
        unsorted.iter().for_each(|link| next[kind_of(link)] += 1);
        let mut end = 0;
        for counts in next.chunks_mut(kinds).take(OVERFLOW_COLOUR.into()) {
            let start = end;
            for count in counts {
                end += std::mem::replace(count, end as u32) as usize;
            }
            end = usize::next_multiple_of(end, LANES);
            if end > start {
                colours.push(start / LANES..end / LANES);
            }
        }
        links.resize(end, Link::PADDING);
        for link in &*unsorted {
            if link.colour() == usize::from(OVERFLOW_COLOUR) {
                // It may share a body with any other, so it is a colour by itself.
                colours.push(links.len() / LANES..links.len() / LANES + 1);
                links.push(*link);
                links.extend([Link::PADDING; LANES - 1]);
            } else {
                let place = &mut next[kind_of(link)];
                links[*place as usize] = *link;
                *place += 1;
            }
        }
    }
}
