//! Articulations: the sets of bodies that joints alone connect, such as a ragdoll or a crane.

use super::components::Components;
use crate::simulation::BodyId;
use crate::simulation::islands::Edge;
use crate::simulation::state::{Articulation, State};

/// The joints of nets are left out.
#[derive(Default)]
pub struct Articulations {
    pub components: Components,
    list: Vec<Articulation>,
}

impl Articulations {
    #[inline]
    pub fn of(&self, body: BodyId) -> Option<Articulation> {
        self.components.index_of(body).map(|index| self.list[index])
    }

    pub fn are_one(&self, [a, b]: [BodyId; 2]) -> bool {
        self.components.index_of(a) == self.components.index_of(b)
    }

    pub fn find(&mut self, state: &State, joints: impl Iterator<Item = Edge> + Clone) {
        let Self { components, list } = self;
        components.find(joints);
        list.clear();
        list.extend(components.list.iter().map(|component| Articulation {
            mass: 0.0,
            joint_count: components.edges_of(component).len() as u32,
        }));
        for (body, index) in components.bodies() {
            list[index].mass += state.bodies[body].mass;
        }
    }
}
