//! Cars, lorries and trailers.
//!
//! Before each step, a vehicle [steers](steering), finds each wheel's [ground], and works out its
//! [drive](drivetrain). It gives the solver the wheels as constraints, and afterwards [reads](readings) what they did.

mod checks;
mod components;
mod drivetrain;
mod ground;
mod plan;
mod probe;
mod readings;
mod setup;
mod state;
mod steering;

use bevy::ecs::batching::BatchingStrategy;
use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use bevy::utils::Parallel;

use crate::{
    ControllerSystems, HistoryApp, PhysicsProblem, PhysicsSystems, ProblemReporter, RigidBody,
    SnapshotApp, SpatialQuery, StepCommands, physics_is_stepping,
};
use plan::Plan;
use setup::{Basis, CachedSetup};

pub use components::{Differential, Vehicle, VehicleInput, Wheel, WheelVisual};
pub use state::{VehicleState, WheelGround, WheelState};

/// Fewer vehicles than this are not worth another thread.
const LEAST_BATCH: usize = 8;

pub struct VehiclePlugin {
    pub schedule: InternedScheduleLabel,
}

impl Plugin for VehiclePlugin {
    fn build(&self, app: &mut App) {
        let systems = (
            drive_vehicles.in_set(ControllerSystems::Vehicles),
            readings::read_wheels
                .after(PhysicsSystems::Solve)
                .before(PhysicsSystems::Writeback),
        )
            .run_if(any_with_component::<CachedSetup>.and_then(physics_is_stepping));
        app.add_to_history::<VehicleState>();
        app.register_type::<Vehicle>()
            .register_type::<VehicleInput>()
            .register_type::<VehicleState>()
            .register_type::<WheelVisual>()
            .add_to_snapshots::<Vehicle>("impetus::Vehicle")
            .add_to_snapshots::<VehicleInput>("impetus::VehicleInput")
            .add_to_snapshots::<VehicleState>("impetus::VehicleState")
            .add_systems(self.schedule, systems)
            .add_systems(
                PostUpdate,
                (readings::place_visuals.run_if(any_with_component::<WheelVisual>))
                    .before(TransformSystems::Propagate),
            );
    }
}

type Vehicles<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        (&'static Vehicle, &'static VehicleInput, &'static Transform),
        (&'static mut CachedSetup, &'static mut VehicleState),
    ),
>;

fn drive_vehicles(
    mut physics: ParamSet<(SpatialQuery, StepCommands)>,
    mut vehicles: Vehicles,
    former: Query<Entity, (With<CachedSetup>, Without<Vehicle>)>,
    mut problems: ProblemReporter,
    (mut plans, mut faults): (
        Local<Parallel<Vec<Plan>>>,
        Local<Parallel<Vec<(Entity, PhysicsProblem)>>>,
    ),
) {
    // Run all queries before any command, since each command invalidates the queries' search trees.
    let space = physics.p0();
    let batches = BatchingStrategy::new()
        .min_batch_size(LEAST_BATCH)
        .batches_per_thread(2);
    vehicles.par_iter_mut().batching_strategy(batches).for_each(
        |(entity, (vehicle, input, transform), (mut cache, mut state))| {
            let bodies = space.bodies();
            let body = bodies
                .get(entity)
                .filter(|it| it.kind == RigidBody::Dynamic);
            let Some((body, scale)) = body.zip(bodies.total_scale(entity, transform.scale)) else {
                return;
            };
            let report = |problem| faults.borrow_local_mut().push((entity, problem));
            let plan = match cache
                .update(vehicle, Basis::of(&body, scale))
                .map_err(report)
            {
                Ok(setup) => {
                    let input = input.checked(setup.gear_ratios.len()).map_err(report);
                    plan::plan(&space, body, setup, input.unwrap_or_default(), &mut state)
                }
                Err(()) => Plan::let_down(bodies, body),
            };
            plans.borrow_local_mut().extend(plan);
        },
    );
    let mut plans = Vec::from_iter(plans.iter_mut().flat_map(|it| it.drain(..)));
    // Wheels that are not given again lapse, but only once their body is awake.
    let sleepers = former
        .iter()
        .filter_map(|it| space.bodies().get(it))
        .filter(|it| it.is_asleep);
    plans.extend(sleepers.filter_map(|it| Plan::let_down(space.bodies(), it)));
    plans.sort_unstable_by_key(|plan| plan.body.index());
    let mut faults = Vec::from_iter(faults.drain());
    let mut step = physics.p1();
    for plan in &plans {
        faults.extend(
            step.set_wheels(&plan.body, &plan.wheels)
                .err()
                .map(|it| (plan.body.entity, it)),
        );
        if plan.stays_awake {
            step.wake(&plan.body);
        }
    }
    faults.sort_by_key(|&(entity, _)| entity);
    for (entity, problem) in faults {
        problems.check::<()>(entity, Err(problem));
    }
}
