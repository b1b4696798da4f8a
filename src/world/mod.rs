//! A physics world: the simulation, its mapping to entities, and the resources that a game sets. An app may have several.
//!
//! This is data. The systems that work on it are in `sync`, `rewind` and `step`.

mod active_collisions;
mod anomaly;
mod body_edit;
mod control;
mod diagnostics;
mod energy;
mod exact_transforms;
mod extensions;
mod faults;
mod global_pose;
mod kinematic_targets;
mod loading;
mod origin;
mod params;
mod parent_frame;
mod physics_world;
mod registry;
mod scenery;
mod sent_events;
mod separate_world;
mod settings;
mod stale;
mod swap;
mod world_id;

pub use active_collisions::{ActiveCollision, ActiveCollisions};
pub use anomaly::Anomaly;
pub use body_edit::BodyEdit;
pub use control::{PhysicsControl, Request, physics_is_paused, physics_is_stepping};
pub use diagnostics::PhysicsDiagnostics;
pub use energy::{PhysicsEnergy, kinetic_energy};
pub use exact_transforms::ExactTransform;
pub use faults::{Faults, Standing, Subject};
pub use global_pose::{GlobalPose, exact_translation};
pub use kinematic_targets::{FastWrite, Goal, KinematicTarget, KinematicTargets};
pub use loading::{Level, Loading};
pub use origin::{IgnoresOrigin, OriginMoved, PhysicsOrigin};
pub use params::{
    PhysicsWorlds, PhysicsWorldsMut, WorldFinder, WorldResource, WorldResourceMut,
    any_world_is_stepping,
};
pub use parent_frame::ParentFrame;
pub use physics_world::{Phase, PhysicsWorld, WorldState};
pub use registry::{Handles, Order, Registry};
pub use scenery::{Scenery, SpawnPoint, size_of_shape};
pub use sent_events::EventKey;
pub use separate_world::{PerWorld, SeparateWorld, parent_within_world};
pub use settings::{Clock, Gravity, PhysicsSettings, SubstepCount, TimeToSleep};
pub use stale::BodyOutput;
pub use swap::{PerWorldApp, for_each_world, with_world};
pub use world_id::{WorldId, WorldIndex};
