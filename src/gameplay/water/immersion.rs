//! [`Immersion`], which says how a body lies in a fluid.

use bevy::math::DVec3;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{PhysicsWorld, Rewind};

/// How a body lay in [`Fluid`](super::Fluid)s during the last step. Vectors are in world axes.
///
/// A dynamic or kinematic body gets it on first touching a fluid. It stays, and reads zero, while the body is dry. It is
/// removed once the world has no fluid. A kinematic body, such as a character, is not moved by these forces.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[serde(default)]
pub struct Immersion {
    /// The entity of the fluid that holds most of the body.
    #[entities]
    pub fluid: Option<Entity>,
    /// The share of the body's volume that is submerged, from 0 to 1.
    pub fraction: f32,
    /// The submerged volume, in cubic metres.
    pub volume: f32,
    /// The mass of the fluid that is displaced, in kilograms.
    pub displaced_mass: f32,
    /// The centre of that mass, relative to the world's origin.
    pub center_of_buoyancy: Vec3,
    /// The same, exactly.
    pub exact_center_of_buoyancy: DVec3,
    /// The force that acts there, in newtons.
    pub buoyancy: Vec3,
    /// The sum of the drag on the wetted surface, in newtons.
    pub drag: Vec3,
    /// The fluid's mean velocity around the body, in metres per second.
    pub flow: Vec3,
    /// How far the lower metacentre is above the centre of mass, in metres. If it is negative, the body cannot stay at
    /// this angle on its own.
    pub metacentric_height: f32,
    /// The number of steps before the one that added it.
    pub(super) since: u64,
    /// The sum of the fingerprints of the fluids that were near.
    pub(super) surroundings: u64,
    /// Whether the body was asleep when the last step began.
    pub(super) was_asleep: bool,
}

impl Immersion {
    /// Whether any of the body is in a fluid.
    pub fn is_wet(&self) -> bool {
        self.fluid.is_some()
    }

    /// Whether it describes the state that is shown. Rewinding does not remove components, so it does not in a step
    /// from before the body first got wet.
    pub fn is_current(&self, physics: &PhysicsWorld) -> bool {
        self.since < physics.steps()
    }

    pub(super) fn dry(since: u64) -> Self {
        Self { since, ..default() }
    }
}

impl Rewind for Immersion {
    fn follow_origin(&mut self, origin: DVec3) {
        if self.is_wet() {
            self.center_of_buoyancy = (self.exact_center_of_buoyancy - origin).as_vec3();
        }
    }
}
