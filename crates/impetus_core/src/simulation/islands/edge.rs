//! An edge of the constraint graph: what islands and the solver's schedule need to know of a
//! contact, a joint or a wheel.

use crate::simulation::batch_class::BatchClass;
use crate::simulation::state::{Body, State};
use crate::simulation::tuning::{MAX_STOCKY_HEIGHT, OVERLAP_PER_MARGIN};
use crate::simulation::{BodyId, BodyKind, JointId, PairId, WheelId};

/// A contact, a joint or a wheel with an awake dynamic body.
#[derive(Clone, Copy)]
pub struct Edge {
    pub id: u32,
    pub bodies: [BodyId; 2],
    pub kinds: [BodyKind; 2],
    /// A contact's graph colour. Joints are coloured later, once their groups are known.
    pub colour: u8,
    pub class: BatchClass,
    pub is_joint: bool,
    pub is_wheel: bool,
    pub can_break: bool,
    pub is_damped: bool,
    /// Whether it is a joint with [coupled rows](crate::simulation::coupling).
    pub is_coupled: bool,
    /// How far a soft constraint gives way under its last load, divided by how far it may.
    pub strain: f32,
    /// For a contact between two dynamic bodies, the strain that the lighter one's weight would
    /// cause.
    pub own_strain: f32,
    /// Whether it is a contact between a heavy and a light body.
    pub has_high_mass_ratio: bool,
    pub is_turning: bool,
    /// Whether it is a contact between two dynamic bodies that are noticeably inside each other.
    pub is_overlap: bool,
    /// Whether a motor or a kinematic body moves it.
    pub(super) is_driven: bool,
}

impl Edge {
    #[inline]
    pub fn of_contact(state: &State, id: PairId) -> Option<Self> {
        let (pair, substep) = (&state.pairs[id], state.settings.substep());
        let per_newton = pair.compliance * substep * substep;
        let mut force: f32 = state.contact_forces[id].normal().iter().sum();
        if force * per_newton > 1.0 {
            // An impact in the last substep is not a lasting load, so take the step's mean if that
            // is less.
            let impulse: f32 = state.contact_impulses[id].normal().iter().sum();
            force = force.min(impulse / state.settings.time_step);
        }
        // The masses of two jointed bodies say nothing of the articulations behind them.
        let has_high_mass_ratio =
            pair.has_high_mass_ratio && !pair.bodies.iter().all(|&body| state.has_joints(body));
        if has_high_mass_ratio {
            force = force.max(weight_on(state, id));
        }
        let pull = pair.axis.dot(state.settings.gravity).abs();
        let edge = Self {
            id: id.0,
            bodies: pair.bodies,
            kinds: pair.kinds,
            colour: pair.colour.unwrap_or(0),
            class: BatchClass::of_contact(pair.point_count),
            is_driven: false,
            is_joint: false,
            is_wheel: false,
            can_break: false,
            is_damped: false,
            is_coupled: false,
            strain: force * per_newton,
            own_strain: pair.lighter_mass * pull * per_newton,
            is_turning: pair.is_turning,
            is_overlap: (pair.lighter_mass > 0.0)
                & (pair.separation < -OVERLAP_PER_MARGIN * pair.margin),
            has_high_mass_ratio,
        };
        edge.if_active(state)
    }

    /// `None` unless `body` is the joint's first dynamic body, so that each joint is listed once.
    #[inline(always)]
    pub(super) fn of_joint(state: &State, id: JointId, body: BodyId) -> Option<Self> {
        let joint = &state.joint_summaries[id];
        let is_listed = joint.bodies[0] == body || !state.bodies[joint.bodies[0]].is_dynamic();
        if joint.only_filters || !is_listed {
            return None;
        }
        let edge = Self {
            id: id.0,
            bodies: joint.bodies,
            kinds: joint.bodies.map(|body| state.bodies[body].def.kind),
            colour: 0,
            class: joint.batch_class,
            is_driven: false,
            is_joint: true,
            is_wheel: false,
            can_break: joint.can_break,
            is_damped: joint.is_damped,
            is_coupled: joint.is_coupled,
            strain: 0.0,
            own_strain: 0.0,
            is_turning: false,
            is_overlap: false,
            has_high_mass_ratio: false,
        };
        let mut edge = edge
            .if_active(state)
            .filter(|edge| edge.dynamic_body() == body)?;
        edge.is_driven |= joint.is_driven || state.joint_forces[id].is_travelling;
        edge.strain = state.joint_forces[id].strain;
        Some(edge)
    }

    /// The ground is its first body. `None` for a wheel in the air.
    pub(super) fn of_wheel(state: &State, id: WheelId) -> Option<Self> {
        let wheel = state.wheel(id);
        let bodies = [wheel.ground?.1, wheel.body];
        let edge = Self {
            id: id.0,
            bodies,
            kinds: bodies.map(|body| state.bodies[body].def.kind),
            colour: 0,
            class: BatchClass::A,
            is_driven: false,
            is_joint: false,
            is_wheel: true,
            can_break: false,
            is_damped: false,
            is_coupled: false,
            strain: 0.0,
            own_strain: 0.0,
            is_turning: false,
            is_overlap: false,
            has_high_mass_ratio: false,
        };
        edge.if_active(state)
            .filter(|it| it.kinds[1] == BodyKind::Dynamic)
    }

    /// Whether it is a contact within a column of single bodies, and each of its two passes a test.
    #[inline(always)]
    fn is_in_a_column(&self, state: &State, test: impl Fn(&Body) -> bool) -> bool {
        let mut bodies = self.bodies.iter().map(|&id| &state.bodies[id]);
        self.own_strain > 0.0 && bodies.all(|it| it.colours.count_ones() <= 2 && test(it))
    }

    /// Whether it bears more of a column than a stocky one has.
    #[inline]
    pub(super) fn is_low_in_a_column(&self, state: &State) -> bool {
        let bears = |height: f32| self.strain > height * self.own_strain;
        // One for a cube.
        let flatness =
            |it: &Body| it.extent.bounding_radius / (3.0_f32.sqrt() * it.extent.inner_radius);
        bears(MAX_STOCKY_HEIGHT)
            && self.is_in_a_column(state, |it| bears(MAX_STOCKY_HEIGHT * flatness(it)))
    }

    /// Whether it is in a column that has not taken a step yet.
    #[inline]
    pub(super) fn is_in_a_placed_column(&self, state: &State) -> bool {
        self.strain == 0.0 && self.is_in_a_column(state, |it| it.strain_history.substeps == 0)
    }

    #[inline]
    pub fn is_contact(&self) -> bool {
        !(self.is_joint || self.is_wheel)
    }

    #[inline]
    pub fn meets(&self, kind: BodyKind) -> bool {
        (self.kinds[0] == kind) | (self.kinds[1] == kind)
    }

    #[inline(always)]
    fn if_active(mut self, state: &State) -> Option<Self> {
        if self.meets(BodyKind::Kinematic) {
            let [a, b] = self.bodies.map(|id| &state.bodies[id]);
            self.is_driven = a.drives(b) || b.drives(a);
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

/// The heavy body's weight on the light one. It is estimated ahead, since the light one would be
/// crushed before the solver's force had built up.
fn weight_on(state: &State, id: PairId) -> f32 {
    let [a, b] = state.bodies_of(&state.pairs[id]);
    let normal = b.frame.rotation * state.contacts[id].normal;
    let (heavy, to_light) = if a.mass > b.mass {
        (a, normal)
    } else {
        (b, -normal)
    };
    // A body has one colour for each contact, and they may all share the load.
    let sharers = heavy.colours.count_ones().max(1) as f32;
    heavy.mass * heavy.acceleration(state.settings.gravity).dot(to_light) / sharers
}
