//! Decides which islands fall asleep: those that are slow, and are not drifting.
//!
//! An island that hangs, flies, slides or rolls has nothing to stop it, so each of its bodies must
//! have come to rest. But a pile that friction holds on the ground always creeps a little, and some
//! piece rocks between its neighbours. There it is enough that the pile as a whole goes nowhere:
//!
//! ```text
//! Σ mass · drift  ≤  Σ mass · tolerated creep
//! ```
//!
//! A fast island is judged relative to its reference velocity, and coasts in place of sleeping.
//!
//! This test is the project's own. Each body's drift comes from its sleep timer.

use super::{Edge, Islands};
use crate::simulation::state::{Body, State};
use crate::simulation::tuning::{
    CREEP_PER_ACCELERATION, GROUNDED_CREEP_FACTOR, MAX_JOINT_GAP, MIN_CREEP, SETTLING_TIME,
    SLEEP_RADIUS,
};
use crate::simulation::{BodyId, BodyKind, JointId, PairId, WheelId};

/// As many as a stool has legs. On fewer, a body can roll or topple.
const POINTS_TO_STAND: usize = 3;

/// What decides whether one island sleeps.
#[derive(Clone, Copy, Default)]
struct SleepCheck {
    stays_awake: bool,
    /// Whether it was asked to sleep, and nothing carries it on.
    stops: bool,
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
            let (index, timer) = (islands.index_of(id), &mut state.sleep_timers[id]);
            if islands.list[index].is_driven || !state.settings.sleeping {
                timer.reset();
            }
            self.checks[index].stays_awake |= !timer.has_run_out(&state.settings);
        }
        if self.checks.iter().any(|check| !check.stays_awake) {
            self.count_ground_points(islands, state);
            self.check_drifts(islands, state);
        }
        let requests = state.sleep_requests.drain(..);
        for id in requests.filter(|id| islands.bodies.binary_search(id).is_ok()) {
            let index = islands.index_of(id);
            self.checks[index].stays_awake = islands.list[index].is_driven;
            self.checks[index].stops = !islands.list[index].meets_kinematic;
        }
        for &id in &islands.bodies {
            let check = &self.checks[islands.index_of(id)];
            if check.stays_awake {
                continue;
            }
            if check.stops || state.bodies[id].cruise.is_none() {
                state.put_to_sleep(id);
            } else if islands.of(id).wheel_count == 0 {
                // A vehicle that counts as awake gives new wheels in every step, which would wake it.
                state.let_coast(id);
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
        for edge in islands.wheels.iter().copied().filter(is_on_ground) {
            let wheel = &state.wheel(WheelId(edge.id)).constraint;
            self.checks[islands.index_of(edge.dynamic_body())].ground_points += usize::from(
                wheel.motion.load > 0.0 && wheel.motion.rim_speed == 0.0 && wheel.tyre.has_grip(),
            );
        }
        // Joints that cannot all hold pull against each other, and creep as friction does.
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
            let drift = state.sleep_timers[id].drift(&state.settings);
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

/// The drift that is put down to solver error, in m/s. That error grows with the load, so less is
/// tolerated in weak gravity.
fn tolerated_creep(state: &State, body: &Body, is_grounded: bool) -> f32 {
    let acceleration = body.acceleration(state.settings.gravity).length();
    let creep = MIN_CREEP.max(CREEP_PER_ACCELERATION * acceleration);
    let factor = if is_grounded {
        GROUNDED_CREEP_FACTOR
    } else {
        1.0
    };
    creep * factor * body.sleep_radius() / SLEEP_RADIUS
}

/// How many of a contact's points bear load. None count if it has too little friction to have
/// stopped a real slide by now.
fn gripping_points(state: &State, id: PairId) -> usize {
    const MIN_FRICTION: f32 = GROUNDED_CREEP_FACTOR * CREEP_PER_ACCELERATION / SETTLING_TIME;
    let grips = state.touching_pairs.contains(id)
        && state.contacts[id].mixed_material.friction > MIN_FRICTION;
    let loads = state.contact_forces[id].normal().iter();
    let count = loads.filter(|&&force| grips && force > 0.0).count();
    // With rolling resistance, one point is enough for a ball to stand on.
    if count > 0 && state.contacts[id].mixed_material.rolling_arm > 0.0 {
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
        let joint_axes = state.joint(joint).kind.six_axis();
        let mut loads = joint_axes
            .axes
            .iter()
            .zip(state.joint_forces[joint].warm_start);
        !joint_axes.is_radial
            && loads.any(|(axis, force)| {
                force.z != 0.0 && axis.limits.is_some_and(|(lower, upper)| lower < upper)
            })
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
