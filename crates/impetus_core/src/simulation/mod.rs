//! The simulation itself. It knows no entities: bodies are ids, and changes are [`Command`]s.
//!
//! A step is the five stages of [`Simulation`], in the order in which they are written.

#[macro_use]
mod checks;

mod aliases;
pub mod archive;
mod assemblies;
mod batch_class;
mod bounce;
mod broad_phase;
mod ccd;
mod command;
mod contact_filter;
mod coplanar;
mod external;
mod fields;
mod hook;
mod ids;
pub mod inspect;
mod integration;
mod integrators;
mod islands;
mod joint;
mod joint_axis;
mod locks;
pub mod manifolds;
mod midphase;
pub mod motion;
mod narrow_phase;
mod outcome;
mod placeholders;
pub mod query;
mod settings;
mod six_axis;
mod solver;
mod state;
mod step;
mod storage;
mod substepping;
mod surface;
#[cfg(test)]
mod tests;
mod touch;
mod touch_listing;
mod tuning;
mod workers;

pub use aliases::Aliases;
pub use broad_phase::Heap;
pub use command::*;
pub use external::ExternalContact;
pub use fields::{Field, Sample};
pub use hook::*;
pub use ids::*;

pub use contact_filter::Encounter;
pub use joint::*;
pub use joint_axis::*;
pub use locks::AxisLocks;
pub use motion::Motion;
pub use settings::*;
pub use state::{Body, State};
pub use step::{Counts, Scratch, Simulation};
pub use surface::*;
pub use touch::Touch;
