//! x

use super::solver_bodies::Rows;
use crate::simulation::state::{ContactForces, ContactImpulses, State};
use crate::simulation::workers::Shared;
use crate::simulation::{BodyId, JointForces};

/// What all groups share.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub state: &'a State,
    /// If there are any, no time passes: the joints are only closed around these bodies. They are in order.
    pub pinned: &'a [BodyId],
    pub contact_forces: &'a Shared<'a, ContactForces>,
    pub contact_impulses: &'a Shared<'a, ContactImpulses>,
    pub joint_forces: &'a Shared<'a, JointForces>,
}

/// What the batches of one group read and write.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub state: &'a State,
    pub pinned: &'a [BodyId],
    pub contact_forces: &'a Shared<'a, ContactForces>,
    pub contact_impulses: &'a Shared<'a, ContactImpulses>,
    pub joint_forces: &'a Shared<'a, JointForces>,
    pub velocities: Rows<'a>,
    pub displacements: Rows<'a>,
    pub attitudes: Rows<'a>,
    pub swings: Rows<'a>,
    /// The shift and the turn that the direct solver asks for.
    pub corrections: Rows<'a>,
    /// Whether any body of the group has a locked axis, and whether any is slender.
    pub has_locks: bool,
    pub has_slender: bool,
    /// In seconds, and its reciprocal.
    pub substep: f32,
    pub substep_rate: f32,
}

impl<'a> Context<'a> {
    pub fn new(
        task: Task<'a>,
        substeps: u32,
        [velocities, displacements, attitudes, swings, corrections]: [Rows<'a>; 5],
    ) -> Self {
        let Task {
            state,
            pinned,
            contact_forces,
            contact_impulses,
            joint_forces,
        } = task;
        let substep = state.settings.time_step / substeps as f32;
        Self {
            state,
            pinned,
            contact_forces,
            contact_impulses,
            joint_forces,
            velocities,
            displacements,
            attitudes,
            swings,
            corrections,
            has_locks: true,
            has_slender: true,
            substep,
            substep_rate: substep.recip(),
        }
    }

    /// Turns the last step's forces into this one's first guess of impulses.
    #[inline(always)]
    pub fn warmth(&self) -> f32 {
        if self.state.settings.warm_starting {
            self.substep
        } else {
            0.0
        }
    }
}
