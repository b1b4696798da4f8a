//! Articulations: the sets of bodies that joints alone connect, such as a ragdoll or a crane.

use super::components::Components;
use crate::simulation::islands::Edge;
use crate::simulation::state::{Articulation, State};
use crate::simulation::{BodyId, BodyKind};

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

    pub fn find(&mut self, joints: impl Iterator<Item = Edge> + Clone) {
        let Self { components, list } = self;
        components.find(joints);
        list.clear();
        list.extend(components.list.iter().map(|component| {
            let edges = components.edges_of(component);
            let holding = edges.iter().filter(|edge| !edge.is_coupled);
            let is_grounded = holding.clone().any(|it| it.kinds != [BodyKind::Dynamic; 2]);
            Articulation {
                mass: 0.0,
                joint_count: edges.len() as u32,
                has_loop: holding.count() >= component.body_count + usize::from(is_grounded),
            }
        }));
    }

    pub fn weigh(&mut self, state: &State) {
        self.list.iter_mut().for_each(|it| it.mass = 0.0);
        for (body, index) in self.components.bodies() {
            self.list[index].mass += state.bodies[body].mass;
        }
    }
}
