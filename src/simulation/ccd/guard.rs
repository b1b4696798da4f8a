//! The last guard against passing through, for parts whose contact belongs to the solver.

use super::meeting::Meeting;
use crate::geometry::Convex;
use crate::math::{Pose, Rot};
use crate::simulation::PartId;
use crate::simulation::state::{Couple, Part, State};

/// Whether either part's body has joints, or the solver is pressing the two together.
pub fn is_held(state: &State, couple: Couple) -> bool {
    let parts = couple.parts;
    let is_dynamic = |part: PartId| state.bodies[state.parts[part].body].is_dynamic();
    let mut pairs = state
        .pairs_of_part
        .of(parts[usize::from(!is_dynamic(parts[0]))]);
    parts
        .into_iter()
        .any(|part| is_dynamic(part) && state.has_joints(state.parts[part].body))
        || pairs.any(|pair| {
            state.pairs[pair].couple() == couple && state.contact_forces[pair].bears_load()
        })
}

/// Whether the guard would do more harm than good. It tears the joints of a body that it stops, so
/// such a body is left to the solver unless it could get through what it meets.
pub fn would_tear(state: &State, meeting: &Meeting) -> bool {
    let is_limb = |part: &Part| state.bodies[part.body].is_dynamic() && state.has_joints(part.body);
    let ([part, other], [own, others]) = (meeting.parts, meeting.flights);
    let speed = own.velocity.distance(others.velocity)
        + own.angular_velocity.length() * part.extent.swing
        + others.angular_velocity.length() * other.extent.swing;
    let way = speed * (meeting.settings.time_step - meeting.time());
    match (is_limb(part), is_limb(other)) {
        (true, false) => way < other.shape.inner_ball().1,
        (is_first_a_limb, _) => is_first_a_limb,
    }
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

/// When the first part's core hits the second part, and the core's radius. The core is chosen to
/// start clear, so the part's middle can come closer with each step but never cross.
pub fn core_impact(meeting: &Meeting) -> Option<(f32, f32)> {
    let [part, other] = meeting.parts;
    let largest = 0.5 * part.extent.inner_radius;
    let probe = core_of(part, largest);
    let gap = Meeting {
        parts: [&probe, other],
        ..*meeting
    }
    .contact(largest)
    .0
    .separation;
    let radius = largest.min(0.5 * (largest + gap));
    let core = (radius > 0.05 * largest).then(|| core_of(part, radius))?;
    Some((
        Meeting {
            parts: [&core, other],
            ..*meeting
        }
        .when_gap_is(0.0)?,
        radius,
    ))
}
