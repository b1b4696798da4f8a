//! What an island needs to know of a constraint.

use crate::simulation::state::State;
use crate::simulation::{BodyId, BodyKind, JointId, PairId};

/// A contact or a joint with an awake dynamic body.
#[derive(Clone, Copy)]
pub struct Edge {
    pub id: u32,
    pub bodies: [BodyId; 2],
    pub kinds: [BodyKind; 2],
    /// A contact's. Joints are coloured once their groups are known.
    pub colour: u8,
    /// Under four, and the same for constraints with the same rows to solve: one less than a
    /// contact's points, or a number for a joint's kind.
    pub shape: u8,
    pub can_break: bool,
    /// By a motor, or a kinematic body.
    pub(super) is_driven: bool,
}

impl Edge {
    #[inline]
    pub(super) fn of_contact(state: &State, id: PairId) -> Option<Self> {
        let pair = &state.pairs[id];
        let edge = Self {
            id: id.0,
            bodies: pair.bodies,
            kinds: pair.kinds,
            colour: pair.colour.unwrap_or(0),
            shape: pair.point_count - 1,
            is_driven: false,
            can_break: false,
        };
        edge.if_active(state)
    }

    /// Only one of a joint's two bodies lists it.
    #[inline]
    pub(super) fn of_joint(state: &State, id: JointId, body: BodyId) -> Option<Self> {
        let joint = state.joint(id);
        let edge = Self {
            id: id.0,
            bodies: joint.bodies,
            kinds: joint.bodies.map(|body| state.bodies[body].def.kind),
            colour: 0,
            shape: joint.kind.shape(),
            is_driven: false,
            can_break: joint.can_break(),
        };
        let mut edge = edge
            .if_active(state)
            .filter(|edge| edge.dynamic_body() == body)?;
        edge.is_driven |= joint.is_driven();
        Some(edge)
    }

    #[inline]
    fn if_active(mut self, state: &State) -> Option<Self> {
        if self.kinds.contains(&BodyKind::Kinematic) {
            self.is_driven = self.bodies.iter().any(|&id| state.bodies[id].is_driven());
        }
        let is_dynamic = self.kinds.contains(&BodyKind::Dynamic);
        (is_dynamic && state.awake_bodies.contains(self.dynamic_body())).then_some(self)
    }

    /// A body of the island that the edge belongs to.
    #[inline]
    pub fn dynamic_body(&self) -> BodyId {
        self.bodies[usize::from(self.kinds[0] != BodyKind::Dynamic)]
    }
}
