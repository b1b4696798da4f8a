//! Which assemblies take the quick path, and the order in which their links are eliminated.

use crate::math::Vec3;
use crate::simulation::islands::Edge;
use crate::simulation::six_axis::{CONE, RIM, TWIST};
use crate::simulation::solver::direct::Member;
use crate::simulation::solver::joint_geometry::NO_LIMIT;
use crate::simulation::state::State;
use crate::simulation::{BodyKind, JointAxis, JointDef, JointId, JointKind, PairId};

/// What one row does to a turn of its joint.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Action {
    #[default]
    Lock,
    /// A motor that has a speed and no target, or friction along the cone's rim.
    Drive,
    Lower,
    Upper,
}

/// A joint's rows on its turns, as four bits for each coordinate.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct RowSet(u32);

impl RowSet {
    /// `None` unless it holds its anchors together, and all its other rows are [`Action`]s.
    #[inline]
    pub fn of(joint: &JointDef) -> Option<Self> {
        let rows = Self::default();
        let hinge = rows
            .with(TWIST + 1, Action::Lock)
            .with(TWIST + 2, Action::Lock);
        match &joint.kind {
            _ if !joint.compliance.is_rigid() => None,
            JointKind::Fixed(None) => Some(hinge.with(TWIST, Action::Lock)),
            JointKind::Revolute(axis) => hinge.with_axis(TWIST, axis),
            JointKind::Spherical {
                swing_limit,
                cone_friction,
                turns,
            } => {
                let rows = match swing_limit {
                    Some(limit) if *limit >= NO_LIMIT => return None,
                    Some(_) if *cone_friction > 0.0 => {
                        rows.with(CONE, Action::Upper).with(RIM, Action::Drive)
                    }
                    Some(_) => rows.with(CONE, Action::Upper),
                    None => rows,
                };
                let mut turns = (TWIST..).zip(turns);
                turns.try_fold(rows, |rows, (turn, axis)| rows.with_axis(turn, axis))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn with(self, coordinate: usize, action: Action) -> Self {
        Self(self.0 | 1 << (4 * (coordinate - TWIST) + action as usize))
    }

    #[inline(always)]
    fn with_axis(mut self, coordinate: usize, axis: &JointAxis) -> Option<Self> {
        if let Some(motor) = &axis.motor {
            motor.target.is_none().then_some(())?;
            self = self.with(coordinate, Action::Drive);
        }
        if let Some((lower, upper)) = axis.limits {
            (lower < upper).then_some(())?;
            for (bound, action) in [(lower, Action::Lower), (upper, Action::Upper)] {
                if bound.abs() < NO_LIMIT {
                    self = self.with(coordinate, action);
                }
            }
        }
        axis.spring.is_none().then_some(self)
    }

    /// Each row's coordinate and action, in order.
    pub fn rows(self) -> impl Iterator<Item = (usize, Action)> {
        const ACTIONS: [Action; 4] = [Action::Lock, Action::Drive, Action::Lower, Action::Upper];
        crate::simulation::storage::set_bits(self.0.into())
            .map(|bit| (TWIST + bit / 4, ACTIONS[bit % 4]))
    }
}

/// A hash of a tree's joints and their rows, and of whether it has contacts. It brings like trees together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TreeShape(u64);

impl TreeShape {
    /// `None` if the assembly needs the general path. Otherwise it also notes each joint's rows in its member.
    pub fn of(
        edges: &[Edge],
        members: &mut [Member],
        body_count: usize,
        state: &State,
    ) -> Option<Self> {
        let (joints, others) = edges.split_at(edges.partition_point(|edge| edge.is_joint));
        let (mut hash, mut grounds) = (u64::from(others.is_empty()), 0);
        for (edge, member) in joints.iter().zip(members) {
            member.turn_rows = state.joint_summaries[JointId(edge.id)].turn_rows?;
            if edge.bodies.iter().any(|&id| state.bodies[id].locks().any()) {
                return None;
            }
            grounds += usize::from(edge.kinds != [BodyKind::Dynamic; 2]);
            let [a, b] = member.bodies.map(|it| it.unwrap_or(u32::MAX));
            for word in [a, b, member.turn_rows.0] {
                hash = (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3);
            }
        }
        let is_tree =
            !joints.is_empty() && grounds <= 1 && joints.len() + 1 == body_count + grounds;
        (is_tree && (others.is_empty() || (grounds == 0 && are_supports(others, state))))
            .then_some(Self(hash))
    }

    /// Whether two trees with one hash really have one shape.
    pub fn matches(a: &[Member], b: &[Member]) -> bool {
        let key = |it: &Member| (it.bodies, it.turn_rows);
        let [a_joints, b_joints] = [a, b].map(|it| &it[..Member::joints_among(it)]);
        (a.len() == a_joints.len()) == (b.len() == b_joints.len())
            && a_joints.iter().map(key).eq(b_joints.iter().map(key))
    }
}

/// Whether all are contacts with static or kinematic bodies that push from one side, and do not bounce. The
/// tree can then always give way, so no joint is ever forced open.
fn are_supports(edges: &[Edge], state: &State) -> bool {
    /// The cosine of the most that a push may differ from their mean direction.
    const LEAST_AGREEMENT: f32 = 0.3;
    let contact = |edge: &Edge| &state.contacts[PairId(edge.id)];
    let push = |edge: &Edge| {
        let normal = state.bodies[edge.bodies[1]].frame.rotation * contact(edge).normal;
        if edge.kinds[1] == BodyKind::Dynamic {
            normal
        } else {
            -normal
        }
    };
    let is_plain = |edge: &Edge| {
        edge.is_contact()
            && edge.kinds != [BodyKind::Dynamic; 2]
            && contact(edge).mixed_material.restitution == 0.0
    };
    edges.iter().all(is_plain) && {
        let mean = edges.iter().map(push).sum::<Vec3>().normalize_or_zero();
        edges
            .iter()
            .all(|edge| push(edge).dot(mean) > LEAST_AGREEMENT)
    }
}

/// Orders a tree's bodies from its leaves to its root. That is the one with a joint to the ground, if any has.
#[derive(Clone, Default)]
pub struct Rooting {
    /// Each body in that order, with the member that joins it to its parent and its own side of that.
    pub order: Vec<(u32, Option<(usize, usize)>)>,
    /// Each body's place in the order.
    pub ranks: Vec<usize>,
    /// Each body's count of joints, and the exclusive or of their indices. For a leaf, that is its one joint.
    tallies: Vec<[usize; 2]>,
}

impl Rooting {
    pub fn find(&mut self, joints: &[Member]) {
        const WAITING: usize = usize::MAX;
        let is_grounded = joints.iter().any(|it| it.bodies.contains(&None));
        let count = joints.len() + usize::from(!is_grounded);
        self.order.clear();
        self.ranks.clear();
        self.ranks.resize(count, WAITING);
        self.tallies.clear();
        self.tallies.resize(count, [0; 2]);
        for (index, joint) in joints.iter().enumerate() {
            for body in joint.bodies.into_iter().flatten() {
                let [degree, others] = self.tallies[body as usize];
                self.tallies[body as usize] = [degree + 1, others ^ index];
            }
        }
        for mut body in (0..count).rev() {
            while let [degree @ ..=1, index] = self.tallies[body]
                && self.ranks[body] == WAITING
            {
                let side = usize::from(joints[index].bodies[1] == Some(body as u32));
                self.ranks[body] = self.order.len();
                self.order
                    .push((body as u32, (degree == 1).then_some((index, side))));
                if let Some(parent) = joints[index].bodies[1 - side].filter(|_| degree == 1) {
                    body = parent as usize;
                    let [degree, others] = self.tallies[body];
                    self.tallies[body] = [degree - 1, others ^ index];
                }
            }
        }
    }
}
