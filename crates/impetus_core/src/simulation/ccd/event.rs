//! Predicts the next impact of two shapes, for the [queue](super::queue).

use super::body_path::BodyPath;
use super::impact::{constraint_at, is_hard};
use super::inner_sphere::{inner_sphere_impact, is_held};
use super::moving_pair::MovingPair;
use crate::simulation::BodyKind;
use crate::simulation::state::{ShapePair, State};

/// A predicted impact. Events sort by time, and then by pair so that ties are deterministic.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    /// The time of impact. The bits of a non-negative float sort as the float does.
    pub time_bits: u32,
    pub shape_pair: ShapePair,
    /// How many impacts each body had had when this was queued. If either has had more, this is
    /// stale.
    pub impacts: [u32; 2],
    /// The bits of the inner sphere's radius, if that was swept in place of the first part.
    pub sphere_bits: Option<u32>,
}

/// Whether to sweep the whole of a pair's first part, or only its inner sphere.
#[derive(Clone, Copy, PartialEq)]
pub enum Swept {
    Whole,
    InnerSphere,
}

impl Event {
    /// The first from `now` on, if there is one in this step.
    pub fn predict(
        state: &State,
        shape_pair: ShapePair,
        paths: [BodyPath; 2],
        now: f32,
        swept: Swept,
    ) -> Option<Self> {
        let shapes = shape_pair.shapes(&state.parts);
        let parts = [&*shapes[0], &*shapes[1]];
        let bodies = parts.map(|part| part.body);
        let kinds = bodies.map(|id| state.bodies[id].def.kind);
        let can_move = |side: usize| {
            kinds[side] == BodyKind::Dynamic && paths[side].yields_to(kinds[1 - side])
        };
        let is_sensor = parts.iter().any(|part| part.filter.is_sensor);
        if !(can_move(0) || can_move(1) || is_sensor) || state.joint_forbids_contact(bodies) {
            return None;
        }
        let moving = MovingPair::at(
            now,
            parts,
            paths.map(|body_path| body_path.trajectory),
            &state.settings,
        );
        let (manifold, contact) = moving.contact(moving.touch_distance());
        // Stopping one jointed body would tear its joints, and what is pressed together is the
        // solver's to hold. In those cases only the inner sphere is swept, which still prevents
        // tunnelling.
        let (time, sphere) = if is_sensor {
            // The entry is taken well inside, so that the next step still finds them overlapping.
            let entry = || moving.time_at_separation(-0.5 * moving.allowed_penetration());
            ((manifold.separation > 0.0).then(entry).flatten(), None)
        } else if swept == Swept::InnerSphere
            || manifold.separation < -moving.allowed_penetration()
                && paths.iter().all(|it| it.impacts == 0)
            || is_held(state, shape_pair)
        {
            inner_sphere_impact(&moving).unzip()
        } else if manifold.separation > moving.touch_distance() {
            let axis =
                parts[0].rotation_in(moving.trajectories[0].frame.rotation) * manifold.normal;
            (moving.time_of_touch(axis, manifold.separation), None)
        } else if is_hard(
            state,
            &moving,
            &constraint_at(state, &moving, &contact, manifold.count),
            &contact,
        ) {
            (Some(now), None)
        } else {
            // They touch gently, so sweep for when they get too deep. On a large body, rounding
            // may allow more than half the part's thickness, so sweep the inner sphere too.
            let whole = moving
                .time_at_separation(manifold.separation.min(0.0) - moving.allowed_penetration());
            let sphere =
                inner_sphere_impact(&moving).filter(|&(time, _)| whole.is_none_or(|it| time < it));
            sphere.map_or((whole, None), |(time, radius)| (Some(time), Some(radius)))
        };
        Some(Self {
            time_bits: time?.to_bits(),
            shape_pair,
            impacts: paths.map(|body_path| body_path.impacts),
            sphere_bits: sphere.map(f32::to_bits),
        })
    }
}
