//! Keeps the components and the simulation in agreement.
//!
//! Components are the game's interface, and the simulation in [`PhysicsWorld`](crate::PhysicsWorld) is the working
//! copy. Before a step, [`inbound`] turns what the game changed into commands. After it, [`outbound`] writes the
//! results to the components, and [`events`] reports what happened.
//!
//! # The path of a changed `Transform`
//!
//! [`sync_in`] runs these stages in `Prepare`. Each hands its result to the next, and none
//! calls an earlier one.
//!
//! | Stage | In | Does | Hands on |
//! | --- | --- | --- | --- |
//! | 1. Undo interpolation | [`interpolation`] | puts exact poses back, but keeps the game's write | |
//! | 2. Detect | `inbound/detect.rs` | finds the write by its change tick | the entity, in the `ChangeQueue` |
//! | 3. Order | `inbound/work_list.rs` | adds its descendants, and sorts parents first | the `WorkList` |
//! | 4. Read | `inbound/read_body.rs` | compares with `LastSynced`, validates, and finds the world pose | a `DesiredBody`, or a fault |
//! | 5. Apply | `inbound/apply_body.rs` | gives `Command::Teleport`, or sets a [`kinematic`] target | the body, in `StaleComponents` |
//! | 6. Write back | `outbound/refresh.rs` | makes `Position` and `Rotation` agree | |
//! | 7. Report | [`errors`] | sends each new fault as a `PhysicsError` | |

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

pub use ancestry::Hierarchy;
pub use change_scan::{ChangeScan, OwnWrites};
pub use edits::write_edit;
pub use errors::report_faults;
pub use events::{
    CollisionEnd, CollisionStart, JointBroken, gather_collision_events, retire_broken_joints,
};
pub use frame_forces::{apply_frame_forces, keep_tick_forces, time_frame_forces};
pub use inbound::{
    Definitions, Poses, WorkList, check_load, observe_changes, observe_disabling, sync_loads,
};
pub use interpolation::{apply_interpolation, undo_interpolation};
pub use outbound::{show_all_bodies, show_restored, show_step};
pub use pipeline::{sync_after_tick, sync_between_ticks, sync_in, sync_physics};
pub use run::run;
