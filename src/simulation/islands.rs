//! Islands: the sets of dynamic bodies that contacts and joints connect.
//!
//! Nothing passes between two islands within a step, so each can be solved, and can sleep, by itself.

use super::state::State;
use super::storage::{Outboxes, Table, set_bits};
use super::tuning::TIME_TO_SLEEP;
use super::workers::{Team, chunks};
use super::{BLOCK, BodyId, BodyKind, JointId, PairId};

/// Listing a pair is so little work that a thread takes more of them at a time.
const PAIR_BLOCK: usize = 4 * BLOCK;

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
    found: Outboxes<Edge>,
}

/// A contact or a joint with an awake dynamic body.
#[derive(Clone, Copy)]
pub struct Edge {
    pub id: u32,
    pub bodies: [BodyId; 2],
    pub kinds: [BodyKind; 2],
    /// A contact's colour and number of points; a joint's kind.
    pub order: u16,
    /// The square of the substeps that a contact's load asks for, once that has been worked out.
    pub squared_demand: f32,
    /// By a motor, or a kinematic body.
    is_driven: bool,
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
    /// Whether a joint holds a heavy body by a light one.
    pub has_load: bool,
    /// Whether a motor or a kinematic body moves it.
    is_driven: bool,
    stays_awake: bool,
}

impl Edge {
    #[inline]
    fn of_contact(state: &State, id: PairId) -> Option<Self> {
        let pair = &state.pairs[id];
        let edge = Self {
            id: id.0,
            bodies: pair.bodies,
            kinds: pair.kinds,
            order: u16::from(pair.colour.unwrap_or(0)) * 4 + u16::from(pair.point_count - 1),
            is_driven: false,
            squared_demand: 0.0,
        };
        edge.if_active(state)
    }

    /// Only one of a joint's two bodies lists it.
    #[inline]
    fn of_joint(state: &State, id: JointId, body: BodyId) -> Option<Self> {
        let joint = state.joint(id);
        let edge = Self {
            id: id.0,
            bodies: joint.bodies,
            kinds: joint.bodies.map(|body| state.bodies[body].def.kind),
            order: joint.kind.order(),
            is_driven: false,
            squared_demand: 0.0,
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

impl Islands {
    #[inline]
    pub fn index_of(&self, id: BodyId) -> usize {
        self.index_of[id] as usize
    }

    #[inline]
    pub fn of_mut(&mut self, id: BodyId) -> &mut Island {
        &mut self.list[self.index_of[id] as usize]
    }

    pub fn find(&mut self, state: &State, team: Team) {
        self.collect(state, team);
        for &id in &self.bodies {
            *self.index_of.slot(id) = id.0;
        }
        for edges in [&self.contacts, &self.joints] {
            for edge in edges
                .iter()
                .filter(|edge| edge.kinds == [BodyKind::Dynamic; 2])
            {
                unite(&mut self.index_of, edge.bodies);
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
        for edges in [&self.contacts, &self.joints] {
            for edge in edges {
                let island = &mut self.list[self.index_of[edge.dynamic_body()] as usize];
                island.size += 1;
                island.is_driven |= edge.is_driven;
            }
        }
        for edge in &self.joints {
            self.list[self.index_of[edge.dynamic_body()] as usize].joint_count += 1;
        }
    }

    fn collect(&mut self, state: &State, team: Team) {
        self.bodies.clear();
        state
            .awake_bodies
            .iter()
            .for_each(|id| self.bodies.push(id));

        let outboxes = self
            .found
            .open(state.touching_pairs.block_count(PAIR_BLOCK));
        team.for_each(chunks(outboxes, 1), |block, outbox| {
            for word in block * PAIR_BLOCK / 64..(block + 1) * PAIR_BLOCK / 64 {
                for bit in set_bits(state.touching_pairs.word(word) & state.awake_pairs.word(word))
                {
                    outbox[0]
                        .0
                        .extend(Edge::of_contact(state, PairId::from(word * 64 + bit)));
                }
            }
        });
        self.found.join_into(&mut self.contacts);

        let jointed = if state.live_joints.len() == 0 {
            &[]
        } else {
            &self.bodies[..]
        };
        let outboxes = self.found.open(jointed.len().div_ceil(BLOCK));
        team.for_each(chunks(outboxes, 1), |block, outbox| {
            for &body in jointed[block * BLOCK..].iter().take(BLOCK) {
                let joints = state.joints_of_body.of(body);
                outbox[0]
                    .0
                    .extend(joints.filter_map(|id| Edge::of_joint(state, id, body)));
            }
        });
        self.found.join_into(&mut self.joints);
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

/// Merges two bodies' sets by Rem's algorithm, which shortens both paths as it climbs them.
#[inline]
fn unite(lower: &mut Table<BodyId, u32>, [mut high, mut low]: [BodyId; 2]) {
    while lower[high] != lower[low] {
        if lower[high] < lower[low] {
            (high, low) = (low, high);
        }
        let next = BodyId(lower[high]);
        lower[high] = lower[low];
        high = next;
    }
}
