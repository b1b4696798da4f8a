//! The rigid-body simulation. It knows no entities: bodies are ids, and changes are [`Command`]s.
//!
//! A step has five stages. [`step`] runs them, and is the place to start reading.
//!
//! | Stage | Modules | What it does |
//! | --- | --- | --- |
//! | Integrate | [`integration`] | applies forces, predicts motion, and refits the fat AABBs |
//! | Broad phase | [`broad_phase`] | pairs the shapes whose AABBs overlap |
//! | Narrow phase | [`midphase`], [`narrow_phase`], [`coplanar`] | finds the pairs' contact manifolds |
//! | CCD | [`ccd`], [`contact_filter`] | sweeps fast pairs, then runs hooks and disables internal edges |
//! | Solve | [`islands`], [`solver`], [`ccd`] | solves the constraints, moves the bodies, and resolves impacts |
//!
//! The stages work on one [`State`], which is built from the containers in [`storage`]. Three words
//! are used throughout:
//!
//! - A *part* is one convex piece of a collider, or one mesh. Box2D would call it a shape.
//! - A *pair* is two parts whose fat AABBs overlap. It lasts from step to step.
//! - A body's *frame* is its centre of mass and principal axes, as opposed to its origin.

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
mod constraint;
mod contact_filter;
mod coplanar;
mod coupling;
mod external;
mod fields;
mod general_joint;
mod hook;
mod hook_data;
mod ids;
pub mod inspect;
mod integration;
mod integrators;
mod islands;
mod joint;
mod joint_axis;
mod joint_damping;
mod joint_reading;
mod locks;
pub mod manifolds;
mod midphase;
pub mod motion;
mod narrow_phase;
mod outcome;
mod placeholders;
pub mod query;
mod settings;
mod side_by_side;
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
mod tyre;
mod wheel;
mod workers;

pub use aliases::Aliases;
pub use broad_phase::Heap;
pub use command::*;
pub use constraint::{Constraint, ConstraintFn, ConstraintRow, ConstraintRows};
pub use contact_filter::ColliderContact;
pub use external::ExternalContact;
pub use fields::{Field, Sample};
pub use general_joint::GeneralJoint;
pub use hook::*;
pub use hook_data::HookData;
pub use ids::*;
pub use joint::*;
pub use joint_axis::*;
pub use joint_reading::JointReading;
pub use locks::AxisLocks;
pub use motion::Motion;
pub use settings::*;
pub use side_by_side::side_by_side;
pub use state::{Body, State};
pub use step::{Counts, Scratch, Simulation};
pub use storage::IdSet;
pub use surface::*;
pub use touch::Touch;
pub use tyre::Tyre;
pub use wheel::{MAX_WHEELS, Suspension, Wheel, WheelConstraint, WheelMotion};
pub use workers::{dismiss_workers, share_out, shared_time};
