//! A quick path for the commonest assemblies: ragdolls and chains.
//!
//! Such an assembly is a tree of ball joints, hinges and welds. Every joint holds two anchors together, so
//! a link has three unknowns rather than six. And trees of one shape take the same steps, so four or eight are solved
//! at a time, one in each lane.
//!
//! The rows, the active set and the corrections are those of the [general path](super::assembly), which
//! explains them. The tests compare the two.
//!
//! 1. [`shape`]: which assemblies are such trees.
//! 2. [`articulated`]: the linear solve.
//! 3. [`links`], [`pivots`], [`turn_rows`] and [`supports`]: the bodies, the joints, their rows, and contacts.
//! 4. [`system`]: the active set. [`batch`]: what one substep does. [`forest`]: a workload's batches.

mod articulated;
mod batch;
mod forest;
mod links;
mod pivots;
mod shape;
mod supports;
mod system;
mod turn_rows;

pub use self::forest::Forest;
pub use self::shape::{RowSet, TreeShape};
pub use self::system::Workspace;
