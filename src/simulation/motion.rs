//! What can be seen of a body after a step. History, predictions and recordings are lists of these.

use super::{BodyId, Simulation, State};
use crate::math::{Pose, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub id: BodyId,
    /// Of the origin.
    pub pose: Pose,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
}

impl Motion {
    /// Looks in a list that is in order of id.
    pub fn find(motions: &[Self], id: BodyId) -> Option<&Self> {
        let index = motions.binary_search_by_key(&id, |it| it.id).ok()?;
        Some(&motions[index])
    }
}

impl State {
    #[inline]
    pub fn motion(&self, id: BodyId) -> Motion {
        let body = &self.bodies[id];
        Motion {
            id,
            pose: body.pose(),
            linear_velocity: body.linear_velocity,
            angular_velocity: body.angular_velocity,
        }
    }
}

impl Simulation {
    /// Of the bodies that the last step moved, in order of id.
    pub fn motions(&self) -> Vec<Motion> {
        let stepped = self.stepped_bodies().iter();
        stepped.map(|&id| self.state.motion(id)).collect()
    }
}
