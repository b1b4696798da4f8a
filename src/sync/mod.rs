//! Keeps the components and the simulation in agreement.
//!
//! Components are the game's interface, and the simulation in [`PhysicsWorld`](crate::PhysicsWorld) is the working
//! copy. Before a step, [`inbound`] turns what the game changed into commands. After it, [`outbound`] writes the
//! results to the components, and [`events`] reports what happened.
//!
//! # The path of a changed `Transform`
//!
//! These stages run in `Prepare`: [`find_changes`] once for the app, and the rest as [`sync_in`] in each world. Each
//! hands its result to the next.
//!
//! | Stage | In | Does | Hands on |
//! | --- | --- | --- | --- |
//! | 1. Detect | `inbound/detect.rs`, [`routing`] | finds the write by its change tick | the entity, in its world's `ChangeQueue` |
//! | 2. Undo interpolation | [`interpolation`] | puts exact poses back, but keeps the game's write | |
//! | 3. Order | `inbound/work_list.rs` | adds its descendants, and sorts parents first | the `WorkList` |
//! | 4. Read | `inbound/read_body.rs` | compares with `LastSynced`, validates, and finds the world pose | a `DesiredBody`, or a fault |
//! | 5. Apply | `inbound/apply_body.rs` | gives `Command::Teleport`, or sets a [`kinematic`] target | the body, in `StaleComponents` |
//! | 6. Write back | `outbound/refresh.rs` | makes `Position` and `Rotation` agree | |
//! | 7. Report | [`errors`] | sends each new fault as a `PhysicsError` | |

mod ancestry;
mod change_scan;
mod closing;
mod columns;
mod edits;
mod errors;
mod events;
mod exact_places;
mod far_children;
mod frame_forces;
mod in_use;
mod inbound;
mod interpolation;
mod kinematic;
mod loading;
mod origin;
mod outbound;
mod pipeline;
mod routing;
mod run;
mod walk;

pub use ancestry::Hierarchy;
pub use change_scan::{ChangeScan, OwnWrites};
pub use closing::close_world;
pub use edits::write_edit;
pub use errors::report_faults;
pub use events::{
    CollisionEnd, CollisionStart, JointBroken, gather_collision_events, retire_broken_joints,
};
pub use exact_places::place_exactly;
pub use far_children::draw_far_children;
pub use frame_forces::{TimedForces, apply_frame_forces, keep_tick_forces, time_frame_forces};
pub use inbound::{WorkList, check_load, observe_changes, observe_disabling, sync_loads};
pub use interpolation::{
    apply_interpolation, interpolate_all, undo_all_interpolation, undo_interpolation,
};
pub use origin::move_origin;
pub use outbound::{
    follow_moving_ancestors, refresh_stale, show_all_bodies, show_restored, show_steps,
};
pub use pipeline::{
    deliver_changes, find_changes, is_in_sync, is_shown, move_origin_if_idle, sync_after_tick,
    sync_if_between_steps, sync_in, sync_physics,
};
pub use run::run;
