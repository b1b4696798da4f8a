//! Looks for crowds among the strays, and founds a zone for each.
//!
//! The strays are sorted into the cells of a grid, once for each kind of [`Crowd`]. A cell with
//! enough of them is a crowd. A census costs those sorts, so it is taken only when the strays have
//! multiplied, or have moved for a while.

use std::cmp::Reverse;

use super::zoning::{Course, by_size, rezone};
use crate::math::Vec3;
use crate::simulation::PartId;
use crate::simulation::state::{State, Zone, ZoneId};
use crate::simulation::tuning::{
    CROWD_SPEED_RANGE, CROWD_WIDTH, CRUISE_SPEED, MIN_CROWD, STEPS_PER_CENSUS, SWARM_SPEED_RATIO,
    ZONE_RADIUS, ZONE_RADIUS_PER_RADIUS, ZONES_PER_CROWD_PART,
};

/// A hash of a cell's place in its grid.
type Cell = u64;

#[derive(Clone, Copy, PartialEq)]
enum Crowd {
    /// Fast parts that have about one place and one velocity, such as a ship's cargo.
    Convoy,
    /// Fast parts that scatter around the largest of them, such as a ship's bullets.
    Swarm,
    /// Parts that are in one far place.
    Colony,
}

#[derive(Default)]
pub struct Census {
    cells: Vec<(Cell, PartId)>,
    /// Each crowd's size, and its largest part.
    crowds: Vec<(usize, PartId)>,
}

impl Census {
    /// Counts one more step of the strays that are awake.
    pub fn note_step(state: &mut State) {
        let zones = &mut state.zones;
        if zones.strays.len() >= MIN_CROWD {
            zones.stray_steps += zones.strays.intersection(&state.awake_parts).count();
        }
    }

    /// Returns whether it founded any zone. Its parts then need new boxes.
    pub fn take_if_due(&mut self, state: &mut State) -> bool {
        let (count, zones) = (state.zones.strays.len(), &mut state.zones);
        let known = zones.counted_strays.min(count);
        zones.counted_strays = known;
        let is_due = count > known + known / 8 || zones.stray_steps >= STEPS_PER_CENSUS * count;
        if count < MIN_CROWD || !is_due {
            return false;
        }
        close_empty_zones(state);
        let mut has_founded = false;
        for kind in [Crowd::Convoy, Crowd::Swarm, Crowd::Colony] {
            has_founded |= self.settle(state, kind);
        }
        (state.zones.counted_strays, state.zones.stray_steps) = (state.zones.strays.len(), 0);
        has_founded
    }

    /// Founds zones for the crowds of one kind, the largest first, and moves the strays in.
    fn settle(&mut self, state: &mut State, kind: Crowd) -> bool {
        let moves = kind != Crowd::Colony;
        self.cells.clear();
        let strays = state.zones.strays.iter();
        (self.cells).extend(strays.filter_map(|id| Some((cell_of(state, id, kind)?, id))));
        self.cells.sort_unstable();
        let cells = self.cells.chunk_by(|a, b| a.0 == b.0);
        let crowds = cells.filter(|it| it.len() >= MIN_CROWD).filter_map(|cell| {
            let largest = cell.iter().map(|it| it.1).max_by(by_size(state))?;
            let parts = cell.iter().map(|it| it.1);
            (kind != Crowd::Swarm || mostly_follow(state, parts, largest))
                .then_some((cell.len(), largest))
        });
        self.crowds.extend(crowds);
        (self.crowds).sort_unstable_by_key(|&(size, id)| (Reverse(size), id));

        let mut has_founded = false;
        for (size, id) in self.crowds.drain(..) {
            let (course, zones) = (Course::of(state, id), &mut state.zones);
            // A crowd that lies across two cells needs only one zone.
            let is_served = |(_, zone): (ZoneId, &Zone)| {
                let velocity = if moves { course.velocity } else { Vec3::ZERO };
                Course { velocity, ..course }.fits(zone)
            };
            if size >= MIN_CROWD + zones.iter().count() / ZONES_PER_CROWD_PART
                && !zones.iter().any(is_served)
            {
                zones.add(Zone {
                    center: course.position,
                    velocity: if moves { course.velocity } else { Vec3::ZERO },
                    pilot: moves.then_some(id),
                    ..Zone::default()
                });
                has_founded = true;
            }
        }
        if has_founded {
            let strays = Vec::from_iter(state.zones.strays.iter());
            strays.into_iter().for_each(|id| rezone(state, id));
        }
        has_founded
    }
}

fn cell_of(state: &State, id: PartId, kind: Crowd) -> Option<Cell> {
    let course = Course::of(state, id);
    let is_fast = course.velocity.length() > CRUISE_SPEED;
    let place = |width: f32| (course.position / f64::from(width)).to_array();
    match kind {
        Crowd::Convoy => is_fast.then(|| {
            let pace = (course.velocity / CROWD_SPEED_RANGE).as_dvec3();
            hash(place(CROWD_WIDTH).into_iter().chain(pace.to_array()))
        }),
        Crowd::Swarm => is_fast.then(|| hash(place(CROWD_WIDTH))),
        Crowd::Colony => {
            let zone = &state.zones[state.bounds[id].zone];
            let limit = ZONE_RADIUS.max(ZONE_RADIUS_PER_RADIUS * state.parts[id].size);
            let is_left_behind = !zone.is_still() && !is_fast;
            (course.distance_from(zone) > limit || is_left_behind).then(|| hash(place(ZONE_RADIUS)))
        }
    }
}

/// Whether most of these parts are far slower relative to the pilot than to their zones.
fn mostly_follow(
    state: &State,
    parts: impl ExactSizeIterator<Item = PartId>,
    pilot: PartId,
) -> bool {
    let (count, lead) = (parts.len(), Course::of(state, pilot).velocity);
    let follows = |&id: &PartId| {
        let velocity = Course::of(state, id).velocity;
        let zone = &state.zones[state.bounds[id].zone];
        SWARM_SPEED_RATIO * velocity.distance(lead) < velocity.distance(zone.velocity)
    };
    2 * parts.filter(follows).count() > count
}

/// Of the nearest whole numbers. Two cells that share a hash only make a crowd seem larger.
fn hash(coordinates: impl IntoIterator<Item = f64>) -> Cell {
    /// 2⁶⁴ divided by the golden ratio.
    const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;
    coordinates.into_iter().fold(0, |hash, it| {
        let nearest = (it + 0.5_f64.copysign(it)) as i64;
        (hash.rotate_left(29) ^ nearest as u64).wrapping_mul(SCRAMBLE)
    })
}

fn close_empty_zones(state: &mut State) {
    if !state.zones.are_several() {
        return;
    }
    let mut is_empty = Vec::from_iter(state.zones.list.iter().map(|it| !it.is_vacant));
    for bounds in state.bounds.slots() {
        is_empty[bounds.zone.index()] = false;
    }
    for index in (1..is_empty.len()).rev().filter(|&index| is_empty[index]) {
        state.zones.vacate(ZoneId(index as u16));
    }
}
