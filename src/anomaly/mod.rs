//! Noticing a step that looks wrong, and then pausing or writing a recording.

mod auto_pause;
mod auto_record;
mod detector;
mod energy_jump;
mod step_start;

pub use auto_pause::{AutoPause, pause_on_anomaly};
pub use auto_record::{AutoRecord, notice_anomaly, write_if_due};
pub use detector::AnomalyLimits;
pub use step_start::note_step_starts;
