//! The body and the contact that are selected.

use bevy::prelude::*;

use crate::PhysicsWorld;
use crate::simulation::BodyId;
use crate::simulation::inspect::ManifoldKey;

/// A static body this many times the size of the selected one is a floor or a level.
const SCENERY_RATIO: f32 = 10.0;

/// What the debugger is looking at. A game may select a body itself.
#[derive(Resource, Clone, Debug, Default)]
pub struct DebugSelection {
    /// The body that is outlined, and whose contacts and joints show through the scene.
    pub body: Option<Entity>,
    /// A second entity. The inspector says why `body` does not collide with it.
    pub other: Option<Entity>,
    /// The next body that is picked becomes `other`.
    #[cfg(feature = "inspector")]
    pub(super) is_choosing_other: bool,
    pub(super) contact: Option<Contact>,
    /// The only manifold to draw.
    pub(super) isolated: Option<ManifoldKey>,
}

/// A manifold, or one of its points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Contact {
    pub manifold: ManifoldKey,
    pub point: Option<usize>,
}

impl DebugSelection {
    pub(super) fn body_id(&self, physics: &PhysicsWorld) -> Option<BodyId> {
        physics.body_id(self.body?)
    }

    pub(super) fn is_scenery(&self, id: BodyId, physics: &PhysicsWorld) -> bool {
        let simulation = physics.shown();
        let dwarfs = |own| {
            simulation.bounding_radius_of(id) > SCENERY_RATIO * simulation.bounding_radius_of(own)
        };
        simulation.state.body(id).is_static() && self.body_id(physics).is_some_and(dwarfs)
    }

    /// The selected body and those that it touches, or the two of an isolated manifold, in order.
    pub(super) fn neighbourhood(&self, physics: &PhysicsWorld) -> Vec<BodyId> {
        let (simulation, body) = (physics.shown(), self.body_id(physics));
        let mut bodies = Vec::from_iter(body);
        match self.isolated {
            Some(key) => bodies.extend(key.bodies.iter().filter(|&&id| simulation.holds(id))),
            None => {
                let manifolds = body.into_iter().flat_map(|id| simulation.manifolds_of(id));
                bodies.extend(manifolds.flat_map(|key| key.bodies));
            }
        }
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }
}
