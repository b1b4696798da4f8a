//! What the solver remembers from step to step, besides the forces that warm-start it.

use serde::{Deserialize, Serialize};

use crate::math::Vec3;

/// The recent strain of a body's island, from which the island's substeps are chosen.
/// It is kept on the body because islands last only a step.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct StrainHistory {
    /// The strain in the last step. A load must last for two steps to count, which an impact does not.
    pub latest: f32,
    /// The highest strain that has counted. It fades, so that a swinging load does not flip the choice.
    pub held: f32,
    /// For how many steps the strain has hardly changed.
    pub steady_steps: u8,
    /// Like `held`, for strain that crushes one spot. Zero if there is none.
    pub crushing: f32,
    /// How many times the body asked for the substeps to be doubled in the last step.
    pub doublings: u8,
    /// How many substeps its island then took.
    pub substeps: u16,
}

impl StrainHistory {
    pub fn is_crushed(&self) -> bool {
        self.crushing > 0.0
    }
}

/// The inertia that geometric stiffness added to a body in the last substep, about its principal axes.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct AddedInertia {
    pub moments: Vec3,
    /// The added inertia's own angular velocity, which lags the body's.
    pub spin: Vec3,
}

/// A set of bodies that joints connect, such as a ragdoll or a crane.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Articulation {
    pub mass: f32,
    pub joint_count: u32,
    /// Whether its joints close a loop, among themselves or through the ground. Gears and the like
    /// do not count.
    pub has_loop: bool,
}

/// The effective masses that turn a joint's spring frequencies into stiffnesses.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SpringMasses {
    /// The articulation that they were measured in. They are measured again when it changes.
    pub articulation: Articulation,
    /// By joint coordinate. Zero for one that has no spring or position motor.
    pub masses: [f32; 6],
    /// A sprung weld's coordinates move each other. So each spring acts on its own coordinate plus these
    /// multiples of the earlier ones, and then every mode has the same frequency.
    pub mixing: [[f32; 6]; 6],
}
