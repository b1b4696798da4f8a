//! History that can be saved to a file: its steps, and a snapshot of the world that they led to.

mod difference;
mod functions;
mod physics_recording;

pub use difference::RecordingDifference;
pub use physics_recording::{OpenedRecording, PhysicsRecording, label};
