//! What the direct solver is given of each constraint.

use crate::simulation::solver::colouring::Constraint;
use crate::simulation::state::Articulation;

/// A joint, a wheel or a contact of an assembly.
#[derive(Clone, Copy)]
pub struct Member {
    pub constraint: Constraint,
    /// Its dynamic bodies, numbered within the assembly.
    pub bodies: [Option<u32>; 2],
    /// The articulation that a joint is in. `None` for the others.
    pub articulation: Option<Articulation>,
    pub is_wheel: bool,
}
