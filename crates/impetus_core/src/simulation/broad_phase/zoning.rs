//! Puts each part into a [zone](crate::simulation::state::Zone), and keeps the moving zones with their parts.
//!
//! A part stays in its zone while it is near the zone's centre and has about its velocity. Otherwise
//! it changes to one that fits. If none does, it is a *stray*, and makes do with the nearest, until
//! a [`census`](super::census) finds that it is one of a crowd. Zones only affect the cost: parts of
//! any two zones collide. This scheme is the project's own.

use std::cmp::Ordering;

use crate::math::{DVec3, Vec3, WorldAabb};
use crate::simulation::PartId;
use crate::simulation::state::{Body, Bounds, Part, State, Zone, ZoneId, Zones};
use crate::simulation::tuning::{CRUISE_SPEED, MIN_ZONE_SPEED, ZONE_RADIUS, ZONE_SPEED_RANGE};

/// What decides a part's zone.
#[derive(Clone, Copy)]
pub struct Course {
    pub position: DVec3,
    pub velocity: Vec3,
}

impl Course {
    #[inline]
    pub fn new(part: &Part, body: &Body) -> Self {
        Self {
            position: part.pose_in(body.frame).position,
            velocity: body.linear_velocity,
        }
    }

    pub fn of(state: &State, id: PartId) -> Self {
        let part = &state.parts[id];
        Self::new(part, &state.bodies[part.body])
    }

    /// Along the axis on which that is farthest.
    #[inline(always)]
    pub fn distance_from(&self, zone: &Zone) -> f32 {
        (self.position - zone.origin())
            .as_vec3()
            .abs()
            .max_element()
    }

    #[inline(always)]
    pub fn fits(&self, zone: &Zone) -> bool {
        let range = if zone.is_still() {
            CRUISE_SPEED
        } else {
            ZONE_SPEED_RANGE
        };
        self.velocity.distance_squared(zone.velocity) <= range * range
            && self.distance_from(zone) <= ZONE_RADIUS
    }

    /// The best zone, and whether it is a stray there. A static or sleeping part needs a still one.
    pub fn search(&self, zones: &Zones, is_awake: bool) -> (ZoneId, bool) {
        /// A stray would stretch a zone's hull, so from farther than this it goes home.
        const REACH: f32 = 8.0 * ZONE_RADIUS;
        /// About one step, in seconds.
        const SWEPT_FOR: f32 = 0.02;

        let mut best = (ZoneId::HOME, f32::INFINITY);
        for (id, zone) in zones.iter().filter(|(_, it)| is_awake || it.is_still()) {
            let distance = self.distance_from(zone);
            if distance > REACH && id != ZoneId::HOME {
                continue;
            } else if self.fits(zone) {
                return (id, false);
            }
            // How much larger its box would look there.
            let blur = SWEPT_FOR * self.velocity.distance(zone.velocity) + f32::EPSILON * distance;
            if blur < best.1 {
                best = (id, blur);
            }
        }
        (best.0, true)
    }
}

/// Changes a part's zone. Unless both are still, it needs a new box, and all its overlaps count as new.
#[inline]
pub fn relocate(bounds: &mut Bounds, zone: ZoneId, zones: &Zones) {
    if !zones.move_together(bounds.zone, zone) {
        (bounds.current, bounds.paired) = (WorldAabb::EMPTY, WorldAabb::EMPTY);
    }
    bounds.zone = zone;
}

/// Chooses a part's zone again.
pub fn rezone(state: &mut State, id: PartId) {
    let (own, is_awake) = (state.bounds[id].zone, state.awake_parts.contains(id));
    let course = Course::of(state, id);
    let (zone, is_stray) = if course.fits(&state.zones[own]) {
        (own, false)
    } else {
        course.search(&state.zones, is_awake)
    };
    state.zones.strays.set(id, is_stray);
    if zone != own {
        relocate(&mut state.bounds[id], zone, &state.zones);
        state.changed_parts.insert(id);
    }
}

/// Before a step: finds zones for the parts that were added, teleported or put to sleep.
pub fn admit_parts(state: &mut State, arrivals: &mut Vec<PartId>) {
    let changed = state.changed_parts.intersection(&state.live_parts);
    arrivals.extend(changed.filter(|&id| {
        !state.awake_parts.contains(id) || state.bounds[id].current == WorldAabb::EMPTY
    }));
    arrivals.drain(..).for_each(|id| rezone(state, id));
}

/// Gives each moving zone its pilot's velocity. One that has slowed down, or lost its parts, is closed.
pub fn steer_zones(state: &mut State) {
    for id in (1..state.zones.list.len() as u16).rev().map(ZoneId) {
        let Some(&zone) = state.zones.list.get(id.index()).filter(|it| !it.is_still()) else {
            continue;
        };
        let can_lead = |&part: &PartId| {
            state.bounds[part].zone == id
                && state.awake_parts.contains(part)
                && Course::of(state, part).fits(&zone)
        };
        let pilot = (zone.pilot.filter(can_lead))
            .or_else(|| (state.awake_parts.iter().filter(can_lead)).max_by(by_size(state)));
        match pilot.map(|it| Course::of(state, it).velocity) {
            Some(velocity) if velocity.length() >= MIN_ZONE_SPEED => {
                state.zones.list[id.index()] = Zone {
                    velocity,
                    pilot,
                    ..zone
                };
            }
            _ => close(state, id),
        }
    }
}

/// The largest part of a crowd is most likely the ship's.
pub fn by_size(state: &State) -> impl Fn(&PartId, &PartId) -> Ordering {
    let size = |id: PartId| state.bodies[state.parts[id].body].extent.bounding_radius;
    move |&a, &b| size(a).total_cmp(&size(b))
}

fn close(state: &mut State, id: ZoneId) {
    let members = (state.live_parts.iter()).filter(|&part| state.bounds[part].zone == id);
    let members = Vec::from_iter(members);
    for &part in &members {
        relocate(&mut state.bounds[part], ZoneId::HOME, &state.zones);
        state.changed_parts.insert(part);
    }
    state.zones.vacate(id);
    members.into_iter().for_each(|part| rezone(state, part));
    // They may be a crowd that needs another zone at once.
    state.zones.counted_strays = 0;
}
