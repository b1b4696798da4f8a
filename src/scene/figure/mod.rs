//! A scene file's skinned ragdolls. Their glTF files are read without Bevy's loader, and their animations are played
//! step by step, so that a scene runs alike with or without a window.

mod entry;
mod load;
mod spawn;

pub use entry::Figure;
#[cfg(feature = "viewer")]
pub use spawn::FigureModel;
pub use spawn::{FigurePlugin, SceneFigure};
