//! The direct solver: all joints of an assembly at once, with their limits, motors and springs and the
//! heavily loaded contacts, by a sparse factorisation in every substep.
//!
//! Gauss-Seidel needs about as many sweeps as the ratio of a load's mass to the mass that holds it. This
//! needs one solve at any ratio. For a tree its cost is linear in the bodies (Baraff 1996, "Linear-time
//! dynamics using Lagrange multipliers").
//!
//! Read in this order:
//!
//! 1. [`system`]: the linear system, and [`weights`]: how hard each row is.
//! 2. [`rows`]: bounds on impulses, by an active set.
//! 3. [`assembly`]: what one substep does with these.
//! 4. [`joints`], [`contacts`] and [`wheels`]: the rows of each constraint. [`coupled`] measures gears and the like.
//! 5. [`bodies`] and [`curvature`]: two corrections for the joints' nonlinearity.
//! 6. [`play`]: why a loop of joints that are slightly out of line does not bind.
//! 7. [`trees`]: the same, but quicker, for ragdolls and chains.

mod assembly;
mod bodies;
mod contacts;
mod coupled;
mod curvature;
mod joints;
mod matrix;
mod member;
mod play;
mod row_list;
mod rows;
mod springs;
mod system;
mod trees;
mod updates;
mod weights;
mod wheels;
mod workload;

pub use self::member::Member;
pub use self::trees::{RowSet, TreeShape};
pub use self::workload::{Span, Workload, Workspaces};
