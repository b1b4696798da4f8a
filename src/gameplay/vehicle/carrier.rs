//! Finds what a wheel in the air will come down on, so that its motion can be measured against that.
//!
//! A car that jumps on the deck of a fast ship hardly moves relative to the deck. Cast ahead by its speed through the
//! world, its wheels would look for their ground at the far end of the ship.

use super::setup::Setup;
use super::state::VehicleState;
use crate::{BodyState, RigidBody, SpatialQuery, SpatialQueryFilter};

/// A vehicle that moves less than this in a step, in radii of its wheels, needs no carrier.
const SLOW: f32 = 0.25;
/// A dynamic body can be a carrier if it has this many times the vehicle's mass.
const HEAVY: f32 = 4.0;

/// The nearest firm body, if the vehicle travels along with it. Another wheel's ground saves the search.
pub fn find_carrier(
    space: &SpatialQuery,
    (body, filter): (&BodyState, &SpatialQueryFilter),
    setup: &Setup,
    state: &VehicleState,
) -> Option<BodyState> {
    let (bodies, own) = (space.bodies(), body.linear_velocity);
    let is_fast = own.length() * body.time_step > SLOW * setup.driven_radius;
    (is_fast && state.wheels.iter().any(|it| it.ground.is_none())).then_some(())?;
    let is_firm = |entity| {
        let other = bodies.get_movable(entity);
        other.is_none_or(|it| {
            it.kind != RigidBody::Dynamic || bodies.outweighs(&it, HEAVY * body.mass)
        })
    };
    let nearest = || {
        let counts = |collider| bodies.owner_of(collider).is_some_and(is_firm);
        let found = space.project_point_predicate(body.center_of_mass, true, filter, &counts);
        Some(found?.body)
    };
    let mut grounds = state.wheels.iter().filter_map(|it| Some(it.ground?.body));
    let found = bodies.get_movable(grounds.find(|&it| is_firm(it)).or_else(nearest)?);
    found.filter(|it| it.velocity_at(body.center_of_mass).distance(own) < 0.5 * own.length())
}
