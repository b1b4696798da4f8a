//! Going back and looking ahead: snapshots, history, recordings and prediction.

mod edit;
mod history;
mod prediction;
mod recording;
mod snapshot;

pub use history::{
    HistoryApp, LoggedStep, PhysicsHistory, ReplayLog, Rewind, RewoundTypes, continue_from_here,
    edit_past, history_has_changed, record_step, scrub_to, show_all, start_or_stop_history,
    step_past,
};
pub use prediction::{PredictedMotion, Prediction};
pub use recording::{OpenedRecording, PhysicsRecording, RecordingDifference, label};
pub use snapshot::{
    Buffers, Components, Content, Entries, Entry, Extra, Extras, Globals, MovingBodies, Origin,
    Pending, PhysicsSnapshot, Restored, SnapshotApp, SnapshotError, Sources, StoredCollider,
    add_snapshots,
};
