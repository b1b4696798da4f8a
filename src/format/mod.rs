//! Snapshots and recordings as bytes and files, in every version of their format.
//!
//! The newest version is what today's types serialise to. Each older one has a module with structs of
//! its own, which say what its files hold and how that becomes today's types. So renaming or reshaping
//! a type stops that module from compiling, rather than stopping old files from opening.
//!
//! Before changing what a released version stores, give it such a module and raise
//! `archive::VERSION`. The samples in `tests/data` fail to open if that is forgotten.

#[macro_use]
mod upgrade;

mod file;
mod recording;
mod snapshot;
mod v1;
mod v2;

pub use file::RecordingFileError;
