//! Lists which colliders touched in the last step, among sensors and the colliders that report.
//!
//! The result is a sorted list in the state. Comparing two such lists gives the start and end
//! events, with exactly one end for each start, whatever was edited or rewound in between.

use super::ccd::{Impact, fastest_closing};
use super::state::{State, middle_of};
use super::{ColliderId, ExternalContact, PairId, Touch};

/// Working memory for listing touches.
#[derive(Default)]
pub struct TouchListing {
    found: Vec<Touch>,
    /// Each one's colliders, and its place in `found`.
    order: Vec<([ColliderId; 2], usize)>,
}

impl TouchListing {
    /// Lists the touches of the step that has just been solved.
    pub fn run(&mut self, state: &mut State, impacts: &[Impact]) {
        let Self { found, order } = self;
        found.clear();
        found.extend((state.external_contacts.iter()).filter_map(|it| of_external(state, it)));
        state.external_contacts.clear();
        found.extend(impacts.iter().filter_map(|impact| of_impact(state, impact)));
        found.extend((state.watched_pairs.iter()).filter_map(|id| of_pair(state, id)));
        order.extend(found.iter().map(|touch| touch.colliders).zip(0..));
        order.sort_unstable();
        // Keep one touch for two colliders: the earliest. A new touch sums the impulses of them
        // all.
        order.dedup_by(|&mut (colliders, other), &mut (kept, first)| {
            if colliders == kept && last_touch(state, &found[first]).is_none() {
                found[first].impulse += found[other].impulse;
            }
            colliders == kept
        });
        // Wake what a character has stepped off, which may have been in balance only under its
        // weight.
        let has_ended = |old: &&Touch| {
            old.is_external
                && order
                    .binary_search_by_key(&old.colliders, |it| it.0)
                    .is_err()
        };
        for id in Vec::from_iter(
            state
                .touches
                .iter()
                .filter(has_ended)
                .flat_map(|it| it.bodies),
        ) {
            if state.has_body(id) && state.bodies[id].is_dynamic() {
                state.wake(id);
            }
        }
        state.touches.clear();
        state
            .touches
            .extend(order.drain(..).map(|(_, place)| found[place]));
    }
}

fn last_touch<'a>(state: &'a State, touch: &Touch) -> Option<&'a Touch> {
    let found = state
        .touches
        .binary_search_by_key(&touch.colliders, |old| old.colliders);
    Some(&state.touches[found.ok()?]).filter(|old| old.tags == touch.tags)
}

/// `Ok` with the touch that these two had in the last step, or else `Err` with the new one.
fn continued(state: &State, touch: Touch) -> Result<Touch, Touch> {
    let mut touch = touch.ordered();
    touch.tags = touch
        .colliders
        .map(|id| state.colliders[id].as_ref().map(|def| def.tag));
    let go_on = |old: &Touch| Touch {
        bodies: touch.bodies,
        is_sensor: touch.is_sensor,
        is_external: false,
        ..*old
    };
    last_touch(state, &touch).map(go_on).ok_or(touch)
}

fn of_external(state: &State, contact: &ExternalContact) -> Option<Touch> {
    let [a, b] = contact.colliders.map(|id| state.collider(id));
    let mut touch = Touch {
        colliders: contact.colliders,
        bodies: [a?.body, b?.body],
        tags: [None; 2],
        point: contact.point,
        normal: contact.normal,
        approach_speed: contact.approach_speed,
        impulse: contact.impulse,
        is_sensor: false,
        is_external: true,
    }
    .ordered();
    touch.tags = touch.colliders.map(|id| Some(state.collider(id)?.tag));
    Some(touch)
}

fn of_impact(state: &State, impact: &Impact) -> Option<Touch> {
    let [a, b] = impact.parts.map(|id| &state.parts[id]);
    let touch = Touch {
        colliders: impact.colliders,
        bodies: impact.bodies,
        tags: [None; 2],
        point: impact.point,
        normal: impact.normal,
        approach_speed: impact.approach_speed,
        impulse: impact.impulse,
        is_sensor: a.filter.is_sensor || b.filter.is_sensor,
        is_external: false,
    };
    (touch.is_sensor || a.filter.reports || b.filter.reports)
        .then(|| continued(state, touch).unwrap_or_else(|new| new))
}

/// A touch starts when the surfaces meet, but lasts while they are within the margin, so that a
/// body that trembles on another is not announced again and again.
fn of_pair(state: &State, id: PairId) -> Option<Touch> {
    let pair = &state.pairs[id];
    if pair.point_count == 0 && !pair.overlaps {
        return None;
    }
    let (contact, bodies) = (&state.contacts[id], state.bodies_of(pair));
    let points = &contact.points[..pair.point_count.max(1).into()];
    let closing = fastest_closing(contact, points, bodies, |body| body.previous);
    let touch = Touch {
        colliders: pair.parts.map(|part| state.parts[part].collider),
        bodies: pair.bodies,
        tags: [None; 2],
        point: contact.previous_second_frame(bodies[1]) * middle_of(points),
        normal: bodies[1].previous.rotation * contact.normal,
        approach_speed: closing.max(0.0) / state.settings.time_step,
        impulse: state.contact_impulses[id].normal().iter().sum(),
        is_sensor: pair.is_sensor,
        is_external: false,
    };
    let have_met = touch.impulse > 0.0 || closing >= pair.separation.max(0.0);
    match continued(state, touch) {
        Ok(old) => Some(old),
        Err(new) => (have_met || pair.separation < 0.0).then_some(new),
    }
}
