//! The direct solver: all joints of an assembly at once, with its limits, motors, springs and loaded
//! contacts, by a sparse factorisation in every substep.
//!
//! Gauss-Seidel needs about as many sweeps as a load is heavier than what holds it. This needs one
//! solve at any ratio of masses, and for a tree its cost is linear in the bodies (Baraff 1996,
//! "Linear-time dynamics using Lagrange multipliers").
//!
//! Read [`system`] for the equation, [`rows`] for bounds, [`bodies`] for geometric stiffness, and
//! [`assembly`] for the order in which they are used.

mod assembly;
mod bodies;
mod contacts;
mod curvature;
mod joints;
mod matrix;
mod member;
mod rows;
mod springs;
mod system;
mod updates;
mod weights;
mod workload;

pub use self::member::Member;
pub use self::workload::Workload;
