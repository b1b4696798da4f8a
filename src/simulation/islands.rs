//! Islands: the sets of dynamic bodies that contacts and joints connect.
//!
//! Nothing passes between two islands within a step, so each can be solved, and can sleep, by itself.

use super::state::State;
use super::storage::Table;
use super::tuning::TIME_TO_SLEEP;
use super::{BodyId, BodyKind, JointId};

/// Found anew in each step, among the awake bodies. A kinematic body is an island alone.
#[derive(Default)]
pub struct Islands {
    /// The awake bodies, in order of id.
    pub bodies: Vec<BodyId>,
    pub contacts: Vec<Edge>,
    pub joints: Vec<Edge>,
    pub list: Vec<Island>,
    /// While searching, a lower body of the same island; then the island's index.
    index_of: Table<BodyId, u32>,
}

/// A contact or a joint with an awake dynamic body.
#[derive(Clone, Copy)]
pub struct Edge {
    pub id: u32,
    pub bodies: [BodyId; 2],
    pub kinds: [BodyKind; 2],
    /// A contact's colour and number of points; a joint's kind.
    pub order: u16,
}

#[derive(Clone, Copy, Default)]
pub struct Island {
    /// Its bodies, contacts and joints.
    pub size: usize,
    pub joint_count: usize,
    /// The square of the substeps that its most loaded contact asks for, and its most strained joint.
    pub squared_demands: [f32; 2],
    /// How many times it doubles the settings' substeps.
    pub doublings: u32,
    /// How many more times its joints alone do.
    pub joint_doublings: u32,
    /// Whether a motor or a kinematic body moves it.
    is_driven: bool,
    stays_awake: bool,
}

impl Edge {
    /// A body of the island that the edge belongs to.
    #[inline]
    pub fn dynamic_body(&self) -> BodyId {
        self.bodies[usize::from(self.kinds[0] != BodyKind::Dynamic)]
    }
}

impl Islands {
    #[inline]
    pub fn index_of(&self, id: BodyId) -> usize {
        self.index_of[id] as usize
    }

    #[inline]
    pub fn of_mut(&mut self, id: BodyId) -> &mut Island {
        &mut self.list[self.index_of[id] as usize]
    }

    pub fn find(&mut self, state: &State) {
        self.collect(state);
        for &id in &self.bodies {
            *self.index_of.slot(id) = id.0;
        }
        for edge in self.contacts.iter().chain(&self.joints) {
            if edge.kinds == [BodyKind::Dynamic; 2] {
                let (a, b) = (
                    root(&mut self.index_of, edge.bodies[0]),
                    root(&mut self.index_of, edge.bodies[1]),
                );
                self.index_of[a.max(b)] = a.min(b).0;
            }
        }
        self.list.clear();
        for &id in &self.bodies {
            let lower = BodyId(self.index_of[id]);
            if lower == id {
                self.list.push(Island::default());
            }
            self.index_of[id] = if lower == id {
                self.list.len() as u32 - 1
            } else {
                self.index_of[lower]
            };
            self.list[self.index_of[id] as usize].size += 1;
        }
        for edge in self.contacts.iter().chain(&self.joints) {
            let island = &mut self.list[self.index_of[edge.dynamic_body()] as usize];
            island.size += 1;
            if edge.kinds.contains(&BodyKind::Kinematic) {
                island.is_driven |= edge
                    .bodies
                    .iter()
                    .any(|&body| state.bodies[body].is_driven());
            }
        }
        for edge in self
            .joints
            .iter()
            .filter(|edge| state.joint(JointId(edge.id)).is_driven())
        {
            self.list[self.index_of[edge.dynamic_body()] as usize].is_driven = true;
        }
    }

    fn collect(&mut self, state: &State) {
        let is_active = |edge: &Edge| {
            edge.kinds.contains(&BodyKind::Dynamic)
                && state.awake_bodies.contains(edge.dynamic_body())
        };
        self.bodies.clear();
        state
            .awake_bodies
            .iter()
            .for_each(|id| self.bodies.push(id));
        self.contacts.clear();
        let contacts = state
            .awake_pairs
            .intersection(&state.touching_pairs)
            .map(|id| {
                let pair = &state.pairs[id];
                let order =
                    u16::from(pair.colour.unwrap_or(0)) * 4 + u16::from(pair.point_count - 1);
                Edge {
                    id: id.0,
                    bodies: pair.bodies,
                    kinds: pair.kinds,
                    order,
                }
            });
        contacts
            .filter(is_active)
            .for_each(|edge| self.contacts.push(edge));
        self.joints.clear();
        for &body in &self.bodies {
            for id in state.joints_of_body.of(body) {
                let joint = state.joint(id);
                let kinds = joint.bodies.map(|body| state.bodies[body].def.kind);
                let edge = Edge {
                    id: id.0,
                    bodies: joint.bodies,
                    kinds,
                    order: joint.kind.order(),
                };
                if edge.dynamic_body() == body && is_active(&edge) {
                    self.joints.push(edge);
                }
            }
        }
    }

    /// Puts to sleep the islands whose every body has been calm for long enough, and those that were asked to.
    pub fn sleep(&mut self, state: &mut State) {
        if !state.settings.sleeping && state.sleep_requests.is_empty() {
            return;
        }
        for &id in &self.bodies {
            let island = &mut self.list[self.index_of[id] as usize];
            let body = &mut state.bodies[id];
            if island.is_driven || !state.settings.sleeping {
                body.calm_time = 0.0;
            }
            island.stays_awake |= body.calm_time < TIME_TO_SLEEP;
        }
        for id in state
            .sleep_requests
            .drain(..)
            .filter(|id| self.bodies.binary_search(id).is_ok())
        {
            let island = &mut self.list[self.index_of[id] as usize];
            island.stays_awake = island.is_driven;
        }
        for &id in self
            .bodies
            .iter()
            .filter(|&&id| !self.list[self.index_of(id)].stays_awake)
        {
            state.put_to_sleep(id);
        }
    }
}

/// The lowest body of a set. The path to it is halved on the way.
#[inline]
fn root(lower: &mut Table<BodyId, u32>, mut id: BodyId) -> BodyId {
    while lower[id] != id.0 {
        lower[id] = lower[BodyId(lower[id])];
        id = BodyId(lower[id]);
    }
    id
}
