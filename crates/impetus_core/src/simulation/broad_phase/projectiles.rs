//! Culls the pairs of *projectiles*: parts that move many times their own size in a step,
//! relative to their zones.
//!
//! Their swept AABBs are long and nearly empty. In crossfire each overlaps many others, though few
//! are ever in one place at one time. So a projectile is paired only where the two bounding spheres
//! meet. With their offset d and relative translation Δ, that needs
//!
//! ```text
//! min over 0 ≤ t ≤ 1 of |d + t Δ|  ≤  r_a + r_b
//! ```

use crate::math::WorldAabb;
use crate::simulation::PartId;
use crate::simulation::state::{Bounds, State};
use crate::simulation::tuning::PROJECTILE_PER_RADIUS;

#[inline(always)]
fn is_projectile(state: &State, id: PartId) -> bool {
    is_projectile_in(state, id, &state.bounds[id])
}

#[inline(always)]
pub fn is_projectile_in(state: &State, id: PartId, bounds: &Bounds) -> bool {
    let part = &state.parts[id];
    let (body, least) = (
        &state.bodies[part.body],
        PROJECTILE_PER_RADIUS * part.extent.bounding_radius,
    );
    let mut shift = body.predicted.shift;
    if state.zones.are_several() {
        shift -= state.zones[bounds.zone].velocity * state.settings.time_step;
    }
    shift.length_squared() > least * least && body.is_dynamic() && state.awake_parts.contains(id)
}

/// Whether either is a projectile, and their bounding spheres stay apart throughout the step.
#[inline]
pub fn stay_apart(state: &State, ids: [PartId; 2]) -> bool {
    /// On a planet's radius, it comes to metres.
    const ROUNDING: f32 = 8.0 * f32::EPSILON;

    if !(is_projectile(state, ids[0]) || is_projectile(state, ids[1])) {
        return false;
    }
    let parts = ids.map(|id| &state.parts[id]);
    let [a, b] = parts.map(|part| &state.bodies[part.body]);
    let (offset, shift) = (
        a.frame.offset_to(b.frame.position),
        b.predicted.shift - a.predicted.shift,
    );
    // A parabola lies between its chord and its first tangent.
    let bend = shift - (b.linear_velocity - a.linear_velocity) * state.settings.time_step;
    let radii = parts.map(|part| part.extent.bounding_radius + part.margin());
    let share =
        (-offset.dot(shift) / shift.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    (offset + shift * share).length() > (radii[0] + radii[1]) * (1.0 + ROUNDING) + bend.length()
}

/// Whether the two have a pair already. The previous AABBs cannot tell that for a projectile.
#[inline]
pub fn are_paired(state: &State, ids: [PartId; 2]) -> bool {
    let was_projectile = |id: &PartId| state.bounds[*id].paired == WorldAabb::EMPTY;
    (ids.into_iter().find(was_projectile)).is_some_and(|own| has_pair(state, own, ids))
}

/// Looks for the pair of `ids` among those of one of them.
#[inline]
pub fn has_pair(state: &State, own: PartId, ids: [PartId; 2]) -> bool {
    (state.pairs_of_part.of(own))
        .any(|pair| ids.iter().all(|id| state.pairs[pair].parts.contains(id)))
}
