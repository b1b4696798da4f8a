//! What the solver's batches read and write while they solve a group.

use super::solver_bodies::BodyTable;
use crate::simulation::islands::Islands;
use crate::simulation::state::{ContactForces, ContactImpulses, State};
use crate::simulation::workers::Shared;
use crate::simulation::{BodyId, JointForces};

/// What all groups of a step share.
#[derive(Clone, Copy)]
pub struct StepData<'a> {
    pub state: &'a State,
    pub islands: &'a Islands,
    /// Bodies that the CCD has stopped, and that must stay where they are. They are sorted. If there are
    /// any, no time passes, and joints are only projected shut around them.
    pub pinned: &'a [BodyId],
    pub any_cruises: bool,
    /// The last substep's forces, which warm-start the next step.
    pub contact_forces: &'a Shared<'a, ContactForces>,
    /// The whole step's impulses, which the game reads.
    pub contact_impulses: &'a Shared<'a, ContactImpulses>,
    pub joint_forces: &'a Shared<'a, JointForces>,
}

/// The step's data, and one group's solver bodies.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub state: &'a State,
    pub islands: &'a Islands,
    pub pinned: &'a [BodyId],
    /// Whether any island has a reference velocity. Its velocities and displacements are relative to that.
    pub any_cruises: bool,
    pub contact_forces: &'a Shared<'a, ContactForces>,
    pub contact_impulses: &'a Shared<'a, ContactImpulses>,
    pub joint_forces: &'a Shared<'a, JointForces>,
    /// Linear and angular velocity.
    pub velocities: BodyTable<'a>,
    /// The translation and the summed rotation vector since the step began.
    pub displacements: BodyTable<'a>,
    /// Rotation, inverse mass and inverse inertia.
    pub mass_frames: BodyTable<'a>,
    /// For a slender body, the rotation of its long axis since the step began. See [`super::integrate`].
    pub swings: BodyTable<'a>,
    /// The position correction that the direct solver asks for.
    pub corrections: BodyTable<'a>,
    /// Whether any body of the group has a locked axis or a dominance, and whether any is slender.
    pub has_locks: bool,
    pub has_slender: bool,
    /// The substep's length `h` in seconds, and `1 / h`.
    pub substep: f32,
    pub substep_rate: f32,
}

impl<'a> Context<'a> {
    pub fn new(
        step_data: StepData<'a>,
        substeps: u32,
        [velocities, displacements, mass_frames, swings, corrections]: [BodyTable<'a>; 5],
    ) -> Self {
        let StepData {
            state,
            islands,
            pinned,
            any_cruises,
            contact_forces,
            contact_impulses,
            joint_forces,
        } = step_data;
        let substep = state.settings.time_step / substeps as f32;
        Self {
            state,
            islands,
            pinned,
            any_cruises,
            contact_forces,
            contact_impulses,
            joint_forces,
            velocities,
            displacements,
            mass_frames,
            swings,
            corrections,
            has_locks: true,
            has_slender: true,
            substep,
            substep_rate: substep.recip(),
        }
    }

    /// Turns the last step's forces into warm-start impulses: `h`, or zero if warm starting is off.
    #[inline(always)]
    pub fn warm_start_scale(&self) -> f32 {
        if self.state.settings.warm_starting {
            self.substep
        } else {
            0.0
        }
    }
}
