//! Works out what the fluids do to each body near them in one step.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::coupling::Island;
use super::diagnostics::FluidDiagnostics;
use super::floater::{Floater, inverse_mass};
use super::forces::Load;
use super::immersion::Immersion;
use super::implicit::Forecast;
use super::sleep::Waters;
use super::spatial::Vector6;
use crate::clipping::Clipped;
use crate::{BodyState, LiveBodies, PhysicsWorld, RigidBody, StepLoad};

pub struct Outcome {
    pub body: BodyState,
    pub load: StepLoad,
    pub is_stirred: bool,
    pub immersion: Immersion,
}

/// One outcome for each body that is `near`, and for each that is solved with one. `last` gives a body's immersion in the last step.
pub fn plan(
    physics: &PhysicsWorld,
    waters: &Waters,
    near: &[BodyState],
    last: impl Fn(Entity) -> Option<Immersion>,
    scratch: &mut Clipped,
) -> (Vec<Outcome>, FluidDiagnostics) {
    if near.is_empty() {
        return default();
    }
    let bodies = physics.live_bodies();
    let mut given = bodies.pending_loads();
    let colliders = Vec::from_iter(near.iter().map(|it| physics.placed_colliders(it.entity)));
    let (mut floaters, mut arrears) = (BTreeMap::new(), BTreeMap::new());
    for (body, colliders) in near.iter().zip(&colliders) {
        let reach = body.bounding_radius
            + (body.linear_velocity.length() + body.gravity.length() * body.time_step)
                * body.time_step;
        let volumes = Vec::from_iter((waters.volumes.iter()).filter(|it| {
            it.collider.body != body.entity && it.is_near(body.exact_center_of_mass, reach)
        }));
        let start = start_velocity(body, &given);
        let mut floater = Floater::new(*body, start, colliders, &volumes, scratch);
        if let Some(missed) = last(body.entity).and_then(|it| missed_load(&floater, &it, bodies)) {
            *given.entry(body.index()).or_default() += missed;
            arrears.insert(body.index(), missed);
            floater.velocity = start_velocity(body, &given);
        }
        floaters.insert(body.index(), floater);
    }

    let forecast = |body: BodyState| {
        let load = given.get(&body.index()).copied().unwrap_or_default();
        let force = Vector6::new(load.force + bodies.kinematic_loads(&body).0, load.torque);
        let floater = floaters.get(&body.index());
        Forecast::new(body, floater, start_velocity(&body, &given), force)
    };
    let (mut solved, mut row_solves) = (BTreeMap::new(), 0);
    for (index, floater) in &floaters {
        let is_reached = floater.pieces.iter().any(|it| !it.regions.is_empty());
        if floater.implicitness > 0.0 && is_reached && !solved.contains_key(index) {
            let mut island = Island::around(floater.body, bodies, forecast);
            island.solve(scratch);
            row_solves += island.work;
            solved.extend(island.members.into_iter().map(|it| (it.body.index(), it)));
        }
    }
    let outcomes = floaters.iter().map(|(index, floater)| {
        let forecast = solved.remove(index).unwrap_or_else(|| {
            let mut alone = forecast(floater.body);
            alone.solve(scratch);
            alone
        });
        let mut load = forecast.step_load();
        load += arrears.get(index).copied().unwrap_or_default();
        let is_stirred = floater.is_stirred(waters, bodies) || forecast.is_unbalanced(bodies);
        let immersion = forecast.load.and_then(|it| measure(floater, &it, waters));
        Outcome {
            body: floater.body,
            load,
            is_stirred,
            immersion: immersion.unwrap_or_default(),
        }
    });
    let mut outcomes = Vec::from_iter(outcomes);
    outcomes.extend(solved.into_values().map(|dry| Outcome {
        body: dry.body,
        load: dry.step_load(),
        is_stirred: false,
        immersion: default(),
    }));
    let clips = floaters.values().map(|it| it.clips.get()).sum();
    (outcomes, FluidDiagnostics { clips, row_solves })
}

fn start_velocity(body: &BodyState, given: &BTreeMap<usize, StepLoad>) -> Vector6 {
    let load = given.get(&body.index()).copied().unwrap_or_default();
    Vector6::new(body.linear_velocity, body.angular_velocity)
        + inverse_mass(body) * Vector6::new(load.impulse, load.angular_impulse)
}

/// A body that a contact wakes takes that step with its weight but no buoyancy. This makes up for it.
fn missed_load(floater: &Floater, last: &Immersion, bodies: LiveBodies) -> Option<StepLoad> {
    let body = &floater.body;
    let was_woken =
        last.was_asleep && body.kind == RigidBody::Dynamic && bodies.has_just_moved(body);
    let force = last.buoyancy + last.drag;
    let torque = body
        .arm_to(last.exact_center_of_buoyancy)
        .cross(last.buoyancy);
    // What holds up a light raft's cargo would fling the raft, if it came all at once.
    let steady = floater.implicitness as f32;
    let sudden = (1.0 - steady) * body.time_step;
    was_woken.then_some(StepLoad {
        force: force * steady,
        torque: torque * steady,
        impulse: force * sudden,
        angular_impulse: torque * sudden,
    })
}

/// `None` if the body is dry.
fn measure(floater: &Floater, load: &Load, waters: &Waters) -> Option<Immersion> {
    let (fluid, up, _) = load.deepest?;
    let center = floater.body.exact_center_of_mass + (load.shift + load.moment / load.mass);
    Some(Immersion {
        fluid: Some(fluid),
        fraction: (load.volume / floater.volume).min(1.0) as f32,
        volume: load.volume as f32,
        displaced_mass: load.mass as f32,
        center_of_buoyancy: (center - floater.body.base()).as_vec3(),
        exact_center_of_buoyancy: center,
        buoyancy: load.buoyancy.linear.as_vec3(),
        drag: load.drag.linear.as_vec3(),
        flow: (load.momentum / load.mass).as_vec3(),
        metacentric_height: load.metacentric_height(up) as f32,
        surroundings: waters.surroundings(&floater.body),
        ..default()
    })
}
