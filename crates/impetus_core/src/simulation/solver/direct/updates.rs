//! Results for the state, which cannot be written while threads are reading it.

use crate::simulation::state::{AddedInertia, SpringMasses, State};
use crate::simulation::{BodyId, JointId};

/// What the solver has found for the state, which it cannot write while threads read it.
#[derive(Clone, Default)]
pub struct Findings {
    pub spring_masses: Vec<(JointId, SpringMasses)>,
    pub flywheels: Vec<(BodyId, AddedInertia)>,
}

impl Findings {
    pub fn write_to(&mut self, state: &mut State) {
        for (id, moved) in self.spring_masses.drain(..) {
            state.spring_masses[id] = Some(Box::new(moved));
        }
        for (id, flywheel) in self.flywheels.drain(..) {
            state.bodies[id].added_inertia = flywheel;
        }
    }
}
