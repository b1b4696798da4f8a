use bevy::app::FixedMain;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;

use super::api::*;
use super::collisions::events::Announced;
use super::collisions::replays::SentEvents;
use super::components::{IdHolders, Seen};
use super::faults::Faults;
use super::inbox::{self, Inbox};
use super::intake::{Clock, Visits};
use super::watch::OwnWrites;
use super::writeback::Refresh;
use super::{cloning, control, frame_forces, history, interpolation, snapshot, step};
use crate::simulation::Simulation;

/// The part of [`PhysicsPlugins`](crate::PhysicsPlugins) that steps the bodies.
pub struct SimulationPlugin {
    pub schedule: InternedScheduleLabel,
}

/// The stages of a step, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PhysicsSystems {
    /// Checks and takes in what the game changed. Systems that steer bodies go before it.
    Prepare,
    /// Applies forces and impulses, and predicts each body's motion.
    Integrate,
    /// Finds the pairs of shapes whose bounds overlap.
    BroadPhase,
    /// Finds the points at which they touch.
    NarrowPhase,
    /// Finds the times at which fast pairs will meet.
    Ccd,
    /// Resolves contacts, joints and impacts, and moves the bodies.
    Solve,
    /// Shows the result in the components. Systems that read it go after this.
    Writeback,
}

/// The end of [`PhysicsSystems::Prepare`]. This crate's own systems that steer bodies come before it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Intake;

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
            .init_resource::<Gravity>()
            .init_resource::<PhysicsSettings>()
            .init_resource::<PhysicsControl>()
            .init_resource::<PhysicsDiagnostics>()
            .init_resource::<PhysicsWorld>()
            .init_resource::<Faults>()
            .init_resource::<Inbox>()
            .init_resource::<interpolation::ExactTransforms>()
            .init_resource::<OwnWrites>()
            .init_resource::<Refresh>()
            .init_resource::<step::Timings>()
            .init_resource::<Visits>()
            .init_resource::<Announced>()
            .init_resource::<SentEvents>()
            .init_resource::<IdHolders>()
            .init_resource::<cloning::Clones>()
            .init_resource::<frame_forces::Lingering>()
            .init_resource::<history::Memories>()
            .add_message::<CollisionStart>()
            .add_message::<CollisionEnd>()
            .add_message::<JointBroken>()
            .add_message::<PhysicsError>();
        register_types(app);
        inbox::observe(app);
        snapshot::plugin(app);
        self.add_stages(app);

        // These two schedules run on one thread, where a system costs next to nothing.
        app.add_systems(
            RunFixedMainLoop,
            control::serve_frame.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
        );
        if clock == Clock::Fixed {
            let begin = step::begin_fixed_tick.before(FixedMain::run_fixed_main);
            let end = step::end_fixed_tick.after(FixedMain::run_fixed_main);
            app.add_systems(FixedMain, (begin, end)).add_systems(
                RunFixedMainLoop,
                (
                    step::begin_fixed_loop
                        .after(RunFixedMainLoopSystems::BeforeFixedMainLoop)
                        .before(RunFixedMainLoopSystems::FixedMainLoop),
                    step::end_fixed_loop
                        .after(RunFixedMainLoopSystems::FixedMainLoop)
                        .before(RunFixedMainLoopSystems::AfterFixedMainLoop),
                ),
            );
        }
    }

    fn finish(&self, app: &mut App) {
        inbox::observe_disabling(app.world_mut());
    }
}

impl SimulationPlugin {
    fn add_stages(&self, app: &mut App) {
        use PhysicsSystems::*;
        let systems = (
            step::prepare.in_set(Prepare).in_set(Intake),
            step::integrate.in_set(Integrate),
            step::simulate(Simulation::broad_phase, |times| &mut times.broad_phase)
                .in_set(BroadPhase),
            step::simulate(Simulation::narrow_phase, |times| &mut times.narrow_phase)
                .in_set(NarrowPhase),
            step::simulate(Simulation::ccd, |times| &mut times.ccd).in_set(Ccd),
            step::simulate(Simulation::solve, |times| &mut times.solve).in_set(Solve),
            step::write_back.in_set(Writeback),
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
        app.configure_sets(self.schedule, sets.chain())
            .add_systems(self.schedule, systems);
    }
}

/// Bevy does this by itself only with its `reflect_auto_register` feature.
fn register_types(app: &mut App) {
    macro_rules! register {
        ($($type:ty),*) => { $(app.register_type::<$type>();)* };
    }
    register!(
        RigidBody,
        PhysicsId,
        Position,
        Rotation,
        LinearVelocity,
        AngularVelocity,
        Sleeping,
        SleepingDisabled,
        Teleport,
        NoAutoTeleport,
        NoTransformEasing,
        Seen
    );
    register!(
        GravityScale,
        LockedAxes,
        BodyIntegrator,
        ForceField,
        LinearDamping,
        AngularDamping,
        ConstantForce,
        ConstantTorque
    );
    register!(
        Collider,
        ColliderDensity,
        ColliderLoading,
        Friction,
        Restitution,
        RollingResistance,
        Sensor,
        CollisionLayers,
        CollisionEventsEnabled,
        ContactHook
    );
    register!(
        Mass,
        ComputedMass,
        ComputedCenterOfMass,
        ComputedAngularInertia
    );
    register!(
        DistanceJoint,
        SphericalJoint,
        RevoluteJoint,
        PrismaticJoint,
        FixedJoint,
        JointDisabled
    );
    register!(Gravity, PhysicsSettings, PhysicsDiagnostics, AutoPause);
}
