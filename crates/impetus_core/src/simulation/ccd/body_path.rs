//! What the time-of-impact queue remembers of each body during a step.

use std::collections::HashMap;

use super::trajectory::Trajectory;
use crate::math::Vec3;
use crate::simulation::contact_filter::SupportPlane;
use crate::simulation::state::State;
use crate::simulation::tuning::{MAX_IMPACTS_PER_BODY, MAX_SLIDES_PER_BODY};
use crate::simulation::{BodyId, BodyKind};

/// A body with more impacts than this has stopped.
pub const LAST_IMPACT: u32 = MAX_IMPACTS_PER_BODY + MAX_SLIDES_PER_BODY;
/// With this many, not even a kinematic body moves it.
pub const LAST_RIDE: u32 = LAST_IMPACT + MAX_SLIDES_PER_BODY;

/// A body's current trajectory, and what led to it.
#[derive(Clone, Copy)]
pub struct BodyPath {
    pub trajectory: Trajectory,
    /// How many impacts have changed its path in this step.
    pub impacts: u32,
    /// The plane of its last impact, if that was with something immovable.
    pub support: Option<SupportPlane>,
}

impl BodyPath {
    pub fn has_stopped(&self) -> bool {
        self.impacts > LAST_IMPACT
    }

    /// Whether an impact with a body of this kind can still change the path. A body that has
    /// stopped can still be carried by a kinematic one, such as a lift.
    pub fn yields_to(&self, kind: BodyKind) -> bool {
        match kind {
            BodyKind::Dynamic => !self.has_stopped(),
            BodyKind::Kinematic => self.impacts < LAST_RIDE,
            BodyKind::Static => !self.has_stopped() || self.trajectory.velocity != Vec3::ZERO,
        }
    }
}

/// The paths that impacts have changed in this step. It is never iterated, so its order does not matter.
#[derive(Default)]
pub struct Paths(pub HashMap<BodyId, BodyPath>);

impl Paths {
    /// A body's current path: the one that the solver moved it along, until an impact changes it.
    pub fn of(&self, state: &State, id: BodyId) -> BodyPath {
        self.0.get(&id).copied().unwrap_or_else(|| {
            let body = &state.bodies[id];
            let falls = body.is_dynamic() && !state.is_idle(id) && state.is_free(id);
            let acceleration = if falls {
                body.acceleration(state.settings.gravity)
            } else {
                Vec3::ZERO
            };
            BodyPath {
                trajectory: Trajectory::over_step(
                    body,
                    body.fine_previous(),
                    &body.displacement,
                    acceleration,
                    &state.settings,
                ),
                impacts: 0,
                support: None,
            }
        })
    }
}
