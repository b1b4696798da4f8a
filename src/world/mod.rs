//! One physics world: the simulation, its mapping to entities, and the resources that a game sets.
//!
//! This is data. The systems that work on it are in `sync`, `rewind` and `step`.

mod active_collisions;
mod anomaly;
mod body_edit;
mod control;
mod diagnostics;
mod energy;
mod extensions;
mod faults;
mod kinematic_targets;
mod loading;
mod parent_frame;
mod physics_world;
mod registry;
mod scenery;
mod sent_events;
mod settings;
mod stale;

pub use active_collisions::{ActiveCollision, ActiveCollisions};
pub use anomaly::Anomaly;
pub use body_edit::BodyEdit;
pub use control::{PhysicsControl, Request, physics_is_paused, physics_is_stepping};
pub use diagnostics::PhysicsDiagnostics;
pub use energy::{PhysicsEnergy, kinetic_energy};
pub use faults::{Faults, Standing, Subject};
pub use kinematic_targets::{FastWrite, Goal, KinematicTarget, KinematicTargets};
pub use loading::{Level, Loading};
pub use parent_frame::ParentFrame;
pub use physics_world::{Phase, PhysicsWorld, WorldState};
pub use registry::{Handles, Order, Registry};
pub use scenery::{Scenery, SpawnPoint, size_of_shape};
pub use sent_events::EventKey;
pub use settings::{Clock, Gravity, PhysicsSettings, SubstepCount, TimeToSleep};
pub use stale::{BodyOutput, StaleComponents};
