//! The last guard against passing through, for parts whose contact belongs to the solver.

use super::meeting::Meeting;
use crate::geometry::Convex;
use crate::math::{Pose, Rot};
use crate::simulation::BodyId;
use crate::simulation::state::{Couple, Part, State};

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
