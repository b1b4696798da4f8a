use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

use super::inbox::Inbox;
use super::{Gravity, PhysicsDiagnostics, PhysicsError, PhysicsSettings, PhysicsWorld};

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

impl Plugin for SimulationPlugin {
    fn build(&self, app: &mut App) {
        use PhysicsSystems::*;
        app.init_resource::<Gravity>()
            .init_resource::<PhysicsSettings>()
            .init_resource::<PhysicsDiagnostics>()
            .init_resource::<PhysicsWorld>()
            .init_resource::<Inbox>()
            .add_message::<PhysicsError>()
            .configure_sets(
                self.schedule,
                (
                    Prepare,
                    Integrate,
                    BroadPhase,
                    NarrowPhase,
                    Ccd,
                    Solve,
                    Writeback,
                )
                    .chain(),
            );
    }
}

/// Takes in the game's changes now, without stepping.
pub fn sync_physics(_world: &mut World) {}
