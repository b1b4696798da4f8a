//! One physics world: the simulation, which entity is what in it, and the resources that a game sets.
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

pub use active_collisions::{Announced, Meeting};
pub use anomaly::Anomaly;
pub use body_edit::BodyEdit;
pub use control::{PhysicsControl, Request, physics_is_paused, physics_is_stepping};
pub use diagnostics::PhysicsDiagnostics;
pub use energy::{PhysicsEnergy, kinetic_energy};
pub use faults::{Faults, Standing, Subject};
pub use kinematic_targets::{Course, Courses, Goal, Leap};
pub use loading::{Level, Loading};
pub use parent_frame::Mount;
pub use physics_world::{Phase, PhysicsWorld, WorldState};
pub use registry::{Order, Registry, Roles};
pub use scenery::{Birthplace, Scenery, size_of_shape};
pub use sent_events::Occasion;
pub use settings::{Clock, Gravity, PhysicsSettings};
pub use stale::{Appearance, Refresh};
