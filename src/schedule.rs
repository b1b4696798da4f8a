//! The system sets of a step.

use bevy::prelude::*;

/// The stages of a step, in the order in which they run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PhysicsSystems {
    /// Validates what the game changed, and syncs it into the simulation. Run systems that control bodies before it.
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
    /// Writes the results to the components. Run systems that read them after it.
    Writeback,
}

/// The parts of [`PhysicsSystems::Prepare`], in the order in which they run. They are for plugins: a
/// game's own systems need only come before `Prepare`, and so before all of these.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PrepareSystems {
    /// Decides which worlds step, unless the fixed tick has done so.
    Decide,
    /// Gives entities their colliders, as a character that crouches does.
    Shape,
    /// Plays the animations of a scene's figures.
    Animate,
    /// Spawns and despawns bodies and joints, as a winch does.
    Assemble,
    /// Fits skinned ragdolls, and aims their motors at the animation.
    Pose,
    /// Writes velocities and forces.
    Steer,
    /// Validates what has changed, and hands it to the simulation.
    SyncIn,
}

/// When the bundled controllers act, in the order in which they do. They run between
/// [`Prepare`](PhysicsSystems::Prepare) and [`Integrate`](PhysicsSystems::Integrate). Order a game's own controller
/// against them, or the results may differ from run to run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ControllerSystems {
    /// Characters walk.
    Characters,
    /// Vehicles find their ground.
    Vehicles,
    /// Fluids buoy bodies up, and drag on them. They allow for the other loads on a body, so a game's controller
    /// should come before them.
    Fluids,
}
