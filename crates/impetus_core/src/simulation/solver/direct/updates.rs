//! Results for the state, which cannot be written while threads are reading it.

use super::wheels::WheelResult;
use crate::simulation::state::{AddedInertia, SpringMasses, State};
use crate::simulation::{BodyId, JointId, WheelId};

#[derive(Clone, Default)]
pub struct StateUpdates {
    pub spring_masses: Vec<(JointId, SpringMasses)>,
    pub added_inertias: Vec<(BodyId, AddedInertia)>,
    pub wheels: Vec<(WheelId, WheelResult)>,
}

impl StateUpdates {
    pub fn write_to(&mut self, state: &mut State) {
        for (id, masses) in self.spring_masses.drain(..) {
            state.spring_masses[id] = Some(Box::new(masses));
        }
        for (id, added_inertia) in self.added_inertias.drain(..) {
            state.bodies[id].added_inertia = added_inertia;
        }
        for (
            id,
            WheelResult {
                normal,
                depth,
                motion,
            },
        ) in self.wheels.drain(..)
        {
            if let Some(wheel) = &mut state.wheels[id] {
                let own = &mut wheel.constraint;
                (own.normal, own.depth, own.motion) = (normal, depth, motion);
            }
        }
    }
}
