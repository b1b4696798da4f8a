//! What the direct solver is given of each constraint.

use super::trees::RowSet;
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
    /// Of a joint in a [tree](super::trees).
    pub turn_rows: RowSet,
}

impl Member {
    /// How many of an assembly's members are joints. They come first.
    pub fn joints_among(members: &[Self]) -> usize {
        members.partition_point(|member| member.articulation.is_some())
    }
}
