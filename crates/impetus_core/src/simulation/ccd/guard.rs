//! The last guard against passing through: the middle of a part never crosses a surface.
//!
//! A contact pushes a part out on the side where its middle is. So as long as that holds, whatever has
//! sunk in comes out the way that it came. The guard sweeps a small ball there, the part's *core*.

use super::meeting::Meeting;
use crate::geometry::Convex;
use crate::math::{Pose, Rot};
use crate::simulation::islands::Islands;
use crate::simulation::state::{Couple, Pair, Part, State};
use crate::simulation::tuning::{CORE_PER_INNER_RADIUS, MAX_DEPTH_PER_INNER_RADIUS, MAX_SAG};
use crate::simulation::{BodyId, BodyKind};

/// Whether either part's body has joints, or the solver is pressing the two together.
pub fn is_held(state: &State, couple: Couple) -> bool {
    let is_limb = |body: BodyId| state.bodies[body].is_dynamic() && state.has_joints(body);
    let bodies = couple.parts.map(|part| state.parts[part].body);
    bodies.into_iter().any(is_limb) || is_pressed(state, couple)
}

/// Whether the solver is pressing the two together.
pub fn is_pressed(state: &State, couple: Couple) -> bool {
    let is_dynamic = state.bodies[state.parts[couple.parts[0]].body].is_dynamic();
    let mut pairs = state
        .pairs_of_part
        .of(couple.parts[usize::from(!is_dynamic)]);
    pairs
        .any(|pair| state.pairs[pair].couple() == couple && state.contact_forces[pair].bears_load())
}

/// The bodies whose load could press them through something that cannot yield, however slowly.
pub fn pressed_bodies(islands: &Islands) -> impl Iterator<Item = BodyId> {
    const STRAIN: f32 = MAX_DEPTH_PER_INNER_RADIUS / MAX_SAG;
    let any = islands.list.iter().any(|island| island.strain > STRAIN);
    let contacts = any.then(|| islands.contacts.iter()).into_iter().flatten();
    contacts
        .filter(|edge| edge.strain > STRAIN && edge.kinds != [BodyKind::Dynamic; 2])
        .map(|edge| edge.dynamic_body())
}

/// Whether the solver has let a pair close by enough to bring the first part's core to the second.
pub fn has_sunk(state: &State, pair: &Pair) -> bool {
    let ([a, b], part) = (state.bodies_of(pair), &state.parts[pair.parts[0]]);
    let (turn, others_turn) = (
        a.travelled.angle * part.local.position.length(),
        b.travelled.angle * pair.swings[1],
    );
    let closed = pair.axis.dot(a.travelled.shift - b.travelled.shift) + turn + others_turn;
    closed > pair.clearance + (1.0 - CORE_PER_INNER_RADIUS) * part.extent.inner_radius
}

/// A ball in the middle of a part.
pub fn core_of(part: &Part, radius: f32) -> Part {
    let mut core = Part {
        shape: Convex::Sphere { radius },
        ..part.clone()
    };
    core.place(part.local * Pose::new(part.shape.inner_ball().0, Rot::IDENTITY));
    core
}

/// When the first part's core hits the second part, and the core's radius then.
pub fn core_impact(meeting: &Meeting) -> Option<(f32, f32)> {
    /// A core that starts too near is shrunk to this share of its room.
    const SHRUNK: f32 = 0.9;

    let [part, other] = meeting.parts;
    let full = CORE_PER_INNER_RADIUS * part.extent.inner_radius;
    let with = |core| Meeting {
        parts: [core, other],
        // Which side it is on is worth knowing even where rounding may be wrong about that.
        rounding: 0.0,
        ..*meeting
    };
    let probe = core_of(part, full);
    let (manifold, _) = with(&probe).contact(full);
    let room = full + manifold.separation;
    let core = (room > 0.05 * full).then(|| core_of(part, full.min(SHRUNK * room)))?;
    let time = with(&core).when_gap_is(0.0)?;
    // If it could go on to the shrunken core's impact, it would get a little deeper in every step.
    let normal = probe.pose_in(meeting.flights[0].frame).rotation * manifold.normal;
    let middle = meeting.flights[0].frame * probe.local.position;
    let [own, others] = meeting.flights.map(|flight| flight.velocity_at(middle));
    let sinks = normal.dot(own - others) * (time - meeting.time()) > 0.5 * (1.0 - SHRUNK) * room;
    Some(if room <= full && sinks {
        (meeting.time(), room)
    } else {
        (time, core.size)
    })
}
