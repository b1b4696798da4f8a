//! Cars, lorries and trailers.
//!
//! Before each step, a vehicle [steers](steering), finds each wheel's [ground], and works out its
//! [drive](drivetrain). It gives the solver the wheels as constraints, and afterwards [reads](readings) what they did.

mod carrier;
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

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;

use crate::{
    ControllerSystems, HistoryApp, PhysicsSystems, ProblemReporter, RigidBody, SnapshotApp,
    SpatialQuery, StepCommands, Viewpoint,
};
use plan::Plan;
use setup::{Basis, CachedSetup};

pub use components::{Differential, Vehicle, VehicleInput, Wheel, WheelVisual};
pub use state::{VehicleState, WheelGround, WheelState};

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
            .run_if(any_with_component::<CachedSetup>);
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
    // On the main thread, it leaves the whole pool free to help.
    _: NonSendMarker,
) {
    // Run all queries before any command, since each command invalidates the queries' search trees.
    let space = physics.p0();
    let stepping =
        |entity| Some(space.in_world_of(entity)).filter(|it| it.view().physics().is_stepping());
    let mut work = Vec::new();
    for vehicle in &mut vehicles {
        match stepping(vehicle.0) {
            Some(space) => work.push((vehicle, space, None, Ok(()))),
            None => problems.skip(vehicle.0),
        }
    }
    space.par_for_each(
        &mut work,
        |((entity, (vehicle, input, transform), (cache, state)), space, plan, checked)| {
            let bodies = space.bodies();
            let body = bodies
                .get(*entity)
                .filter(|it| it.kind == RigidBody::Dynamic);
            let Some((body, scale)) = body.zip(bodies.total_scale(*entity, transform.scale)) else {
                return;
            };
            (*plan, *checked) = match cache.update(vehicle, Basis::of(&body, scale)) {
                Ok(setup) => {
                    let input = input.checked(setup.gear_ratios.len());
                    let plan = plan::plan(
                        &space.around(body.exact_position),
                        body.around(body.exact_position),
                        setup,
                        input.clone().unwrap_or_default(),
                        state,
                    );
                    (plan, input.map(drop))
                }
                Err(problem) => (Plan::let_down(bodies, body), Err(problem)),
            };
        },
    );
    let mut plans = Vec::with_capacity(work.len());
    for ((entity, ..), _, plan, checked) in work {
        problems.check(entity, checked);
        plans.extend(plan);
    }
    // Wheels that are not given again lapse, but only once their body is awake.
    plans.extend(former.iter().filter_map(|entity| {
        let space = stepping(entity)?;
        let body = space.bodies().get(entity).filter(|it| it.is_asleep)?;
        Plan::let_down(space.bodies(), body)
    }));
    plans.sort_by_cached_key(|plan| plan.body.index());
    let mut step = physics.p1();
    for plan in &plans {
        problems.check(plan.body.entity, step.set_wheels(&plan.body, &plan.wheels));
        if plan.stays_awake {
            step.wake(&plan.body);
        }
    }
}
