//! Adds a step's resources and systems to an app.

use bevy::app::FixedMain;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;

use super::reflection::register_types;
use super::{requests, stages};
use crate::anomaly::{AutoPause, AutoRecord};
use crate::casters::update_casters;
use crate::components::{ChangeQueue, ExactPosition, IdHolders};
use crate::error::PhysicsError;
use crate::hierarchy::Clones;
use crate::rewind::{PhysicsHistory, RewoundTypes, add_snapshots};
use crate::schedule::{ControllerSystems, PhysicsSystems, PrepareSystems};
use crate::simulation::Simulation;
use crate::sync::{
    CollisionEnd, CollisionStart, JointBroken, OwnWrites, TimedForces, WorkList, close_world,
    draw_far_children, observe_changes, observe_disabling, place_exactly,
};
use crate::world::{
    Clock, Gravity, OriginMoved, PerWorldApp, PhysicsControl, PhysicsDiagnostics, PhysicsOrigin,
    PhysicsSettings, PhysicsWorld, SubstepCount, TimeToSleep, WorldIndex,
};

/// The part of [`PhysicsPlugins`](crate::PhysicsPlugins) that steps the bodies.
pub struct SimulationPlugin {
    pub schedule: InternedScheduleLabel,
}

impl Plugin for SimulationPlugin {
    fn build(&self, app: &mut App) {
        let fixed_schedules = [
            FixedFirst.intern(),
            FixedPreUpdate.intern(),
            FixedUpdate.intern(),
            FixedPostUpdate.intern(),
            FixedLast.intern(),
        ];
        let frame_schedules = [
            First.intern(),
            PreUpdate.intern(),
            Update.intern(),
            PostUpdate.intern(),
            Last.intern(),
        ];
        let clock = if fixed_schedules.contains(&self.schedule) {
            Clock::Fixed
        } else if frame_schedules.contains(&self.schedule) {
            Clock::Frame
        } else {
            Clock::Schedule
        };
        app.insert_resource(clock)
            .init_per_world::<Gravity>()
            .init_per_world::<PhysicsSettings>()
            .init_per_world::<SubstepCount>()
            .init_per_world::<TimeToSleep>()
            .init_per_world::<PhysicsControl>()
            .init_per_world::<PhysicsDiagnostics>()
            .init_per_world::<PhysicsWorld>()
            .init_per_world::<PhysicsOrigin>()
            .add_per_world::<PhysicsHistory>()
            .add_per_world::<AutoPause>()
            .add_per_world::<AutoRecord>()
            .init_resource::<WorldIndex>()
            .init_resource::<TimedForces>()
            .init_resource::<ChangeQueue>()
            .init_resource::<OwnWrites>()
            .init_resource::<WorkList>()
            .init_resource::<IdHolders>()
            .init_resource::<Clones>()
            .init_resource::<RewoundTypes>()
            .add_message::<CollisionStart>()
            .add_message::<CollisionEnd>()
            .add_message::<JointBroken>()
            .add_message::<OriginMoved>()
            .add_message::<PhysicsError>()
            .add_observer(close_world)
            .add_observer(|_: On<OriginMoved>, mut commands: Commands| {
                commands.queue(update_casters)
            });
        register_types(app);
        observe_changes(app);
        draw_far_children(app);
        add_snapshots(app);
        self.add_stages(app);

        // These two schedules run on one thread, where a system costs next to nothing.
        app.add_systems(
            RunFixedMainLoop,
            requests::serve_frame.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
        );
        app.add_systems(
            PostUpdate,
            place_exactly
                .run_if(any_with_component::<ExactPosition>)
                .before(TransformSystems::Propagate),
        );
        if clock == Clock::Fixed {
            let begin = stages::begin_fixed_tick.before(FixedMain::run_fixed_main);
            let end = stages::end_fixed_tick.after(FixedMain::run_fixed_main);
            app.add_systems(FixedMain, (begin, end)).add_systems(
                RunFixedMainLoop,
                (
                    stages::begin_fixed_loop
                        .after(RunFixedMainLoopSystems::BeforeFixedMainLoop)
                        .before(RunFixedMainLoopSystems::FixedMainLoop),
                    stages::end_fixed_loop
                        .after(RunFixedMainLoopSystems::FixedMainLoop)
                        .before(RunFixedMainLoopSystems::AfterFixedMainLoop),
                ),
            );
        }
    }

    fn finish(&self, app: &mut App) {
        observe_disabling(app.world_mut());
    }
}

impl SimulationPlugin {
    fn add_stages(&self, app: &mut App) {
        use PhysicsSystems::*;
        let systems = (
            requests::begin_ticks::<false>
                .run_if(requests::any_world_is_between_ticks)
                .in_set(PrepareSystems::Decide),
            stages::prepare.in_set(PrepareSystems::SyncIn),
            stages::integrate.in_set(Integrate),
            stages::simulate(Simulation::broad_phase, |times| &mut times.broad_phase)
                .in_set(BroadPhase),
            stages::simulate(Simulation::narrow_phase, |times| &mut times.narrow_phase)
                .in_set(NarrowPhase),
            stages::simulate(Simulation::ccd, |times| &mut times.ccd).in_set(Ccd),
            stages::simulate(Simulation::solve, |times| &mut times.solve).in_set(Solve),
            stages::write_back.in_set(Writeback),
        );
        let sets = (
            Prepare,
            Integrate,
            BroadPhase,
            NarrowPhase,
            Ccd,
            Solve,
            Writeback,
        );
        let parts = (
            PrepareSystems::Decide,
            PrepareSystems::Shape,
            PrepareSystems::Animate,
            PrepareSystems::Assemble,
            PrepareSystems::Pose,
            PrepareSystems::Steer,
            PrepareSystems::SyncIn,
        );
        let controllers = (
            ControllerSystems::Characters,
            ControllerSystems::Vehicles,
            ControllerSystems::Fluids,
        );
        app.configure_sets(self.schedule, sets.chain())
            .configure_sets(
                self.schedule,
                controllers.chain().after(Prepare).before(Integrate),
            )
            .configure_sets(self.schedule, parts.chain().in_set(Prepare))
            .add_systems(self.schedule, systems);
    }
}
