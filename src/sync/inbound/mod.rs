//! Sync in: turns what the game changed into commands.
//!
//! Nothing here replays individual changes. Hooks and change ticks only say which entities to look at. Each is then
//! compared with what the simulation holds, and the differences become commands. So the order of spawning, inserting,
//! removing and despawning does not matter.

mod apply_body;
mod colliders;
mod detect;
mod joint_kinds;
mod joints;
mod loads;
mod motion;
mod observers;
mod pass;
mod properties;
mod read_body;
mod reconcile;
mod scaled_shapes;
mod scenery;
mod settings;
mod surfaces;
mod work_list;

pub use detect::{detect_changes, peek_at_moves, sync_settings_and_velocities};
pub use joints::set_joint;
pub use loads::{check_load, sync_loads};
pub use observers::{observe_changes, observe_disabling};
pub use reconcile::reconcile;
pub use settings::are_settings_synced;
pub use work_list::{WorkList, build_work_list};
