//! The little that each step asks of every joint. Its definition takes several cache lines.

use crate::simulation::batch_class::BatchClass;
use crate::simulation::solver::RowSet;
use crate::simulation::{BodyId, JointDef};

/// Most fields are what the definition's field or method of that name gives.
#[derive(Clone, Copy, Default)]
pub struct JointSummary {
    pub bodies: [BodyId; 2],
    pub batch_class: BatchClass,
    pub collide: bool,
    pub only_filters: bool,
    pub can_break: bool,
    pub is_damped: bool,
    pub is_coupled: bool,
    pub is_driven: bool,
    /// Its rows in a tree, if it can be in one.
    pub turn_rows: Option<RowSet>,
}

impl JointSummary {
    pub fn of(joint: &JointDef) -> Self {
        Self {
            bodies: joint.bodies,
            batch_class: joint.kind.batch_class(),
            collide: joint.collide,
            only_filters: joint.only_filters(),
            can_break: joint.can_break(),
            is_damped: joint.damping != [0.0; 2],
            is_coupled: joint.kind.is_coupled(),
            is_driven: joint.is_driven(),
            turn_rows: RowSet::of(joint),
        }
    }
}
