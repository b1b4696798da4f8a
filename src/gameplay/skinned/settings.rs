//! [`SkinnedRagdoll`], which is what a game writes.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::validation::{self, Checked, Quantity};
use crate::{Collider, CollisionLayers, PhysicsProblem};

pub const MASS: Quantity = Quantity::new("the ragdoll's mass", 1e-6, 1e9);
pub const STRENGTH: Quantity = Quantity::new("the ragdoll's strength", 0.0, 1e3);
pub const BLEND_TIME: Quantity = Quantity::new("the ragdoll's blend time", 0.0, 1e3);
const SWING: Quantity = Quantity::new("the bone's swing", 0.0, PI);
const TWIST: Quantity = Quantity::new("the bone's twist", 0.0, PI);

/// Gives a skinned character bodies and joints that fit its skin. Put it on the entity that has the model, or on an
/// ancestor. It waits for the model to load, and then the entity gets a
/// [`SpawnedSkinnedRagdoll`](super::SpawnedSkinnedRagdoll).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_impetus::prelude::*;
/// fn setup(mut commands: Commands, assets: Res<AssetServer>) {
///     let model = WorldAssetRoot(assets.load("figure.glb#Scene0"));
///     commands.spawn((model, SkinnedRagdoll::new(BoneMode::Powered).with_mass(75.0)));
/// }
///
/// fn faint(mut ragdoll: Single<&mut SkinnedRagdoll>) {
///     ragdoll.mode = BoneMode::Limp;
/// }
/// ```
///
/// The fields may be changed at any time. A change to a mass, a shape, limits, a role or the layers replaces the
/// bodies with new ones, in the same pose.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[require(Transform)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct SkinnedRagdoll {
    /// The mode of every bone that [`bones`](Self::bones) gives no other.
    pub mode: BoneMode,
    /// How long a change of mode takes, in seconds; 0.3 by default.
    pub blend_time: f32,
    /// How hard powered joints resist a blow; 1 by default, at any size and mass. Under 0.25 they cannot carry their
    /// own limbs.
    pub strength: f32,
    /// Likewise, how hard a powered root is held to the animation. At 0 the figure falls, and its limbs go on moving.
    pub hold: f32,
    /// The total mass, in kilograms. By default the shapes have the density of water.
    pub mass: Option<f32>,
    /// The parts' coefficient of friction; 0.6 by default. Powered parts of a figure that is held up have none, or
    /// its feet would catch on the ground.
    pub friction: f32,
    /// The parts' collision layers.
    pub layers: CollisionLayers,
    /// Reads the bones before each step, rather than after each frame's animation. Set it if you pose them in the
    /// schedule that physics runs in, as a rollback game must.
    pub posed_each_step: bool,
    /// Settings for single bones, by their `Name`s.
    pub bones: BTreeMap<String, BoneSettings>,
}

/// What moves a bone of a [`SkinnedRagdoll`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub enum BoneMode {
    /// The animation alone. The body is a kinematic hit box.
    #[default]
    Animated,
    /// Motors that track the animation, and give way to a blow.
    Powered,
    /// Only gravity, contacts and its joints.
    Limp,
}

/// What a [`SkinnedRagdoll`] does with one bone. Whatever is left unset is inherited or fitted.
#[derive(Reflect, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct BoneSettings {
    /// The mode of this bone and those below it.
    pub mode: Option<BoneMode>,
    /// The [strength](SkinnedRagdoll::strength) of this bone and those below it.
    pub strength: Option<f32>,
    /// Its body's mass, in kilograms.
    pub mass: Option<f32>,
    /// Its body's shape, in metres along the bone's own axes.
    pub shape: Option<Collider>,
    /// How far it can turn.
    pub limits: Option<BoneLimits>,
    /// Whether it has a body. A mass, a shape or limits give it one.
    pub role: Option<BoneRole>,
}

/// Whether a bone of a [`SkinnedRagdoll`] has a body.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub enum BoneRole {
    /// It has one of its own, however small it is.
    Body,
    /// Its skin is part of its parent's body.
    Merged,
    /// It and the bones below it have no shape and stay animated, as a cape might.
    LeftOut,
}

/// How far a bone can turn from its bind pose, in radians.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_impetus"]
pub enum BoneLimits {
    /// About one axis.
    Hinge {
        /// In the bone's own axes.
        axis: Vec3,
        /// The least right-handed rotation, from -π.
        min: f32,
        /// The greatest, up to π.
        max: f32,
    },
    /// About any axis.
    Ball {
        /// The half angle of the cone that the bone stays in.
        swing: f32,
        /// How far it turns about its own length, each way.
        twist: f32,
    },
}

impl Default for SkinnedRagdoll {
    fn default() -> Self {
        Self::new(BoneMode::Animated)
    }
}

impl SkinnedRagdoll {
    /// A ragdoll with all its bones in this mode.
    pub const fn new(mode: BoneMode) -> Self {
        Self {
            mode,
            blend_time: 0.3,
            strength: 1.0,
            hold: 1.0,
            mass: None,
            friction: 0.6,
            layers: CollisionLayers::DEFAULT,
            posed_each_step: false,
            bones: BTreeMap::new(),
        }
    }

    /// Sets the total mass.
    pub const fn with_mass(mut self, mass: f32) -> Self {
        self.mass = Some(mass);
        self
    }

    /// Replaces [`strength`](Self::strength).
    pub const fn with_strength(mut self, strength: f32) -> Self {
        self.strength = strength;
        self
    }

    /// Replaces [`blend_time`](Self::blend_time).
    pub const fn with_blend_time(mut self, seconds: f32) -> Self {
        self.blend_time = seconds;
        self
    }

    /// Sets [`posed_each_step`](Self::posed_each_step).
    pub const fn posed_each_step(mut self) -> Self {
        self.posed_each_step = true;
        self
    }

    /// The settings of the bone with this `Name`, to change. A name that the skeleton lacks is a
    /// [`PhysicsError`](crate::PhysicsError).
    pub fn bone(&mut self, name: impl Into<String>) -> &mut BoneSettings {
        self.bones.entry(name.into()).or_default()
    }

    pub(super) fn check(&self) -> Checked<()> {
        BLEND_TIME.check(self.blend_time)?;
        STRENGTH.check(self.strength)?;
        STRENGTH.check(self.hold)?;
        validation::FRICTION.check(self.friction)?;
        self.mass.map(|mass| MASS.check(mass)).transpose()?;
        self.bones.iter().try_for_each(|(name, bone)| {
            bone.check()
                .map_err(|problem| PhysicsProblem::Ragdoll(format!("bone {name:?}: {problem}")))
        })
    }

    /// Whether the two give the same bodies and joints.
    pub(super) fn fits_like(&self, other: &Self) -> bool {
        (self.mass, self.layers) == (other.mass, other.layers)
            && self.fitting_bones().eq(other.fitting_bones())
    }

    fn fitting_bones(&self) -> impl Iterator<Item = impl PartialEq> {
        let fitting = self.bones.iter().filter(|(_, it)| it.role().is_some());
        fitting.map(|(name, it)| (name, it.mass, &it.shape, it.limits, it.role))
    }
}

impl BoneSettings {
    pub(super) fn role(&self) -> Option<BoneRole> {
        self.role.or(self.needs_body().then_some(BoneRole::Body))
    }

    fn needs_body(&self) -> bool {
        self.mass.is_some() || self.shape.is_some() || self.limits.is_some()
    }

    pub(crate) fn check(&self) -> Checked<()> {
        self.strength.map(|it| STRENGTH.check(it)).transpose()?;
        self.mass.map(|it| MASS.check(it)).transpose()?;
        if let Some(error) = self.shape.as_ref().and_then(Collider::error) {
            return Err(PhysicsProblem::Shape(error.clone()));
        }
        match self.limits {
            Some(BoneLimits::Hinge { axis, min, max }) => {
                validation::axis("the hinge axis", axis)?;
                Quantity::signed("the hinge's lower limit", PI).check(min)?;
                Quantity::new("the hinge's upper limit", min, PI).check(max)?;
            }
            Some(BoneLimits::Ball { swing, twist }) => {
                _ = SWING.check(swing).and(TWIST.check(twist))?
            }
            None => {}
        }
        if self.needs_body() && self.role() != Some(BoneRole::Body) {
            return Err(PhysicsProblem::ConflictingFields(
                "it has a mass, a shape or limits, but its role gives it no body",
            ));
        }
        Ok(())
    }
}
