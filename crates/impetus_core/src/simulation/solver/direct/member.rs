//! What the direct solver is given of each constraint.

use crate::simulation::solver::colouring::Link;
use crate::simulation::state::Articulation;

/// A joint or a contact of an assembly.
#[derive(Clone, Copy)]
pub struct Member {
    pub link: Link,
    /// Those that are dynamic, numbered within the assembly.
    pub bodies: [Option<u32>; 2],
    /// `None` for a contact.
    pub articulation: Option<Articulation>,
}
