//! Keeps the components and the simulation in agreement.

mod ancestry;
mod change_scan;
mod edits;
mod errors;
mod events;
mod frame_forces;
mod inbound;
mod interpolation;
mod kinematic;
mod loading;
mod outbound;
mod pipeline;
mod run;

pub use change_scan::{OwnWrites, Watch};
pub use edits::write_edit;
pub use errors::report_faults;
pub use events::{
    CollisionEnd, CollisionStart, JointBroken, gather_collision_events, retire_broken_joints,
};
pub use frame_forces::{Lingering, apply_frame_forces, keep_tick_forces, time_frame_forces};
pub use inbound::{
    Definitions, Poses, Visits, check_load, observe_changes, observe_disabling, take_loads,
};
pub use interpolation::{ExactTransforms, apply_interpolation, undo_interpolation};
pub use outbound::{refresh_stale, show_all_bodies, show_step};
pub use pipeline::{sync_after_tick, sync_between_ticks, sync_physics, take_in};
pub use run::run;
