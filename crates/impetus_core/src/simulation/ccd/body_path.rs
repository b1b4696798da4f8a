//! A body during CCD.

use super::trajectory::Trajectory;
use crate::math::Vec3;
use crate::simulation::BodyKind;
use crate::simulation::contact_filter::SupportPlane;
use crate::simulation::tuning::{MAX_IMPACTS_PER_BODY, MAX_SLIDES_PER_BODY};

pub const LAST_IMPACT: u32 = MAX_IMPACTS_PER_BODY + MAX_SLIDES_PER_BODY;
pub const LAST_RIDE: u32 = LAST_IMPACT + MAX_SLIDES_PER_BODY;

/// What the queue knows of a body.
#[derive(Clone, Copy)]
pub struct BodyPath {
    pub trajectory: Trajectory,
    /// How often its path has changed.
    pub impacts: u32,
    /// The plane of its last impact, if that was with something immovable.
    pub support: Option<SupportPlane>,
}

impl BodyPath {
    pub fn has_stopped(&self) -> bool {
        self.impacts > LAST_IMPACT
    }

    /// Whether an impact with a body of this kind can change it. What has stopped still rides on a lift.
    pub fn yields_to(&self, kind: BodyKind) -> bool {
        match kind {
            BodyKind::Dynamic => !self.has_stopped(),
            BodyKind::Kinematic => self.impacts < LAST_RIDE,
            BodyKind::Static => !self.has_stopped() || self.trajectory.velocity != Vec3::ZERO,
        }
    }
}
