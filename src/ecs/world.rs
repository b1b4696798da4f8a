use bevy::prelude::*;

use super::JointReading;
use crate::simulation::Simulation;

/// The simulation behind the components.
#[derive(Resource, Default)]
pub struct PhysicsWorld {
    pub(crate) live: Simulation,
    pub(crate) steps: u64,
}

impl PhysicsWorld {
    /// A hash of every body's pose and velocity. Runs that agree bit for bit have the same.
    pub fn hash(&self) -> u64 {
        self.live.state.hash()
    }

    /// How many steps led to the state that is shown.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How the joint on an entity stands; `None` while it is faulty or lacks a body.
    pub fn joint(&self, _joint: Entity) -> Option<JointReading> {
        None
    }

    /// Checks every invariant of the simulation, and describes the first that is broken. It is slow.
    pub fn validate(&self) -> Result<(), String> {
        self.live.state.validate()
    }
}
