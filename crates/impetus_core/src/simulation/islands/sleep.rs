//! Which islands fall asleep: those that are slow, and in balance.
//!
//! What hangs, flies, slides or rolls has nothing to stop it, so each of its bodies must have come to
//! rest. A pile that friction holds on the ground always creeps a little, and has some piece that
//! rocks or turns between its neighbours. There it is enough that the whole goes nowhere.

use super::{Edge, Islands};
use crate::simulation::state::{Body, State};
use crate::simulation::tuning::{
    CREEP_PER_ACCELERATION, GROUNDED_CREEP_FACTOR, LEAST_CREEP, MAX_JOINT_GAP, SETTLING_TIME,
    SLEEP_RADIUS,
};
use crate::simulation::{BodyId, BodyKind, JointId, PairId};

/// As many as a stool has legs. On fewer, a body can roll or topple.
const POINTS_TO_STAND: usize = 3;

/// What decides whether one island sleeps.
#[derive(Clone, Copy, Default)]
struct SleepCheck {
    stays_awake: bool,
    /// The points at which friction holds it on something that is not dynamic.
    ground_points: usize,
    /// Sums over its bodies of mass times drift, and of mass times the creep that is tolerated.
    drift: f32,
    creep: f32,
}

/// Working memory for deciding which islands sleep.
#[derive(Default)]
pub struct Sleep {
    /// By island.
    checks: Vec<SleepCheck>,
}

impl Sleep {
    /// Puts to sleep the islands that rest, and those that were asked to.
    pub fn run(&mut self, islands: &Islands, state: &mut State) {
        if !state.settings.sleeping && state.sleep_requests.is_empty() {
            return;
        }
        self.checks.clear();
        self.checks
            .resize(islands.list.len(), SleepCheck::default());
        for &id in &islands.bodies {
            let (index, timer) = (islands.index_of(id), &mut state.bodies[id].sleep_timer);
            if islands.list[index].is_driven || !state.settings.sleeping {
                timer.reset();
            }
            self.checks[index].stays_awake |= !timer.has_run_out();
        }
        if self.checks.iter().any(|check| !check.stays_awake) {
            self.count_ground_points(islands, state);
            self.check_drifts(islands, state);
        }
        let requests = state.sleep_requests.drain(..);
        for id in requests.filter(|id| islands.bodies.binary_search(id).is_ok()) {
            let index = islands.index_of(id);
            self.checks[index].stays_awake = islands.list[index].is_driven;
        }
        for &id in &islands.bodies {
            if !self.checks[islands.index_of(id)].stays_awake {
                state.put_to_sleep(id);
            }
        }
    }

    fn count_ground_points(&mut self, islands: &Islands, state: &State) {
        let is_on_ground = |edge: &Edge| edge.kinds != [BodyKind::Dynamic; 2];
        for edge in islands.contacts.iter().filter(is_on_ground) {
            let check = &mut self.checks[islands.index_of(edge.dynamic_body())];
            if !check.stays_awake && check.ground_points < POINTS_TO_STAND {
                check.ground_points += gripping_points(state, PairId(edge.id));
            }
        }
        // Joints that cannot all hold strain against each other, and creep as friction does.
        for edge in islands.joints.iter().filter(is_on_ground) {
            let check = &mut self.checks[islands.index_of(edge.dynamic_body())];
            if !check.stays_awake
                && state.joint_reading(JointId(edge.id)).linear_error > MAX_JOINT_GAP
            {
                check.ground_points = POINTS_TO_STAND;
            }
        }
    }

    fn check_drifts(&mut self, islands: &Islands, state: &State) {
        for &id in &islands.bodies {
            let check = &mut self.checks[islands.index_of(id)];
            if check.stays_awake {
                continue;
            }
            let (body, is_grounded) = (&state.bodies[id], check.ground_points >= POINTS_TO_STAND);
            let drift = body.sleep_timer.drift();
            let creep = tolerated_creep(state, body, is_grounded);
            check.stays_awake = drift > creep && !(is_grounded && is_propped(state, id));
            check.drift += body.mass * drift;
            check.creep += body.mass * creep;
        }
        for check in &mut self.checks {
            check.stays_awake |= check.drift > check.creep;
        }
    }
}

/// The solver's error goes with the load, so in weak gravity a slower drift is a true one.
fn tolerated_creep(state: &State, body: &Body, is_grounded: bool) -> f32 {
    let acceleration = body.acceleration(state.settings.gravity).length();
    let creep = LEAST_CREEP.max(CREEP_PER_ACCELERATION * acceleration);
    let factor = if is_grounded {
        GROUNDED_CREEP_FACTOR
    } else {
        1.0
    };
    creep * factor * body.sleep_radius() / SLEEP_RADIUS
}

/// Those of a contact's points that bear load, unless it is too smooth to have stopped a true creep by now.
fn gripping_points(state: &State, id: PairId) -> usize {
    const LEAST_FRICTION: f32 = GROUNDED_CREEP_FACTOR * CREEP_PER_ACCELERATION / SETTLING_TIME;
    let grips =
        state.touching_pairs.contains(id) && state.contacts[id].grip.friction > LEAST_FRICTION;
    let loads = state.contact_forces[id].normal().iter();
    let count = loads.filter(|&&force| grips && force > 0.0).count();
    // Rolling resistance stands in for the legs that a ball lacks.
    if count > 0 && state.contacts[id].grip.rolling_arm > 0.0 {
        POINTS_TO_STAND
    } else {
        count
    }
}

/// Whether it leans on a joint's limit, or at least two other bodies touch it or are jointed to it.
fn is_propped(state: &State, id: BodyId) -> bool {
    let joints = state.joints_of_body.of(id);
    // The limit of a distance joint is a taut rope, on which a body swings freely.
    let leans = joints.clone().any(|joint| {
        !state.joint(joint).kind.six_axis().is_radial
            && (state.joint_forces[joint].warm_start.iter()).any(|force| force.z != 0.0)
    });
    let touched = state
        .pairs_of_body(id)
        .filter(|&pair| state.touching_pairs.contains(pair))
        .flat_map(|pair| state.pairs[pair].bodies);
    let jointed = joints.flat_map(|joint| state.joint(joint).bodies);
    let mut props = touched.chain(jointed).filter(|&other| other != id);
    let first = props.next();
    leans || props.any(|other| Some(other) != first)
}
