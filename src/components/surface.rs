//! How colliders grip, bounce and roll.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use crate::simulation::{CombineRule, Material};

/// How two colliders' coefficients make one. If their rules differ, the later in this list wins.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub enum CoefficientCombine {
    /// Half their sum.
    #[default]
    Average,
    /// The root of their product.
    GeometricMean,
    /// The smaller.
    Min,
    /// Their product.
    Multiply,
    /// The larger.
    Max,
}

impl From<CoefficientCombine> for CombineRule {
    fn from(rule: CoefficientCombine) -> Self {
        match rule {
            CoefficientCombine::Average => Self::Average,
            CoefficientCombine::GeometricMean => Self::GeometricMean,
            CoefficientCombine::Min => Self::Min,
            CoefficientCombine::Multiply => Self::Multiply,
            CoefficientCombine::Max => Self::Max,
        }
    }
}

/// How a collider grips: by default as its body does, or else with 0.5. Insert it again to change it.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct Friction {
    /// The sideways force per unit of pressing force while it slides; zero or more.
    pub dynamic_coefficient: f32,
    /// The most such force until it slides. Less than the dynamic coefficient counts as that.
    pub static_coefficient: f32,
    /// How they combine with another collider's.
    pub combine_rule: CoefficientCombine,
}

impl Friction {
    /// No grip of its own. To slide on anything, combine it by [`CoefficientCombine::Min`].
    pub const ZERO: Self = Self::new(0.0);

    /// The same coefficient at rest and in sliding.
    pub const fn new(coefficient: f32) -> Self {
        Self {
            dynamic_coefficient: coefficient,
            static_coefficient: coefficient,
            combine_rule: CoefficientCombine::Average,
        }
    }

    /// Replaces the coefficient in sliding.
    pub const fn with_dynamic_coefficient(mut self, coefficient: f32) -> Self {
        self.dynamic_coefficient = coefficient;
        self
    }

    /// Replaces the coefficient at rest.
    pub const fn with_static_coefficient(mut self, coefficient: f32) -> Self {
        self.static_coefficient = coefficient;
        self
    }

    /// Replaces the rule.
    pub const fn with_combine_rule(mut self, rule: CoefficientCombine) -> Self {
        self.combine_rule = rule;
        self
    }
}

impl Default for Friction {
    fn default() -> Self {
        Self::new(Material::default().friction)
    }
}

/// How a collider bounces: by default as its body does, or else not at all. Insert it again to
/// change it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct Restitution {
    /// The speed of parting per unit of the speed of approach. Above 1 it adds energy.
    pub coefficient: f32,
    /// How it combines with another collider's.
    pub combine_rule: CoefficientCombine,
}

impl Restitution {
    /// No bounce of its own.
    pub const ZERO: Self = Self::new(0.0);

    /// Restitution with this coefficient.
    pub const fn new(coefficient: f32) -> Self {
        Self {
            coefficient,
            combine_rule: CoefficientCombine::Average,
        }
    }

    /// Replaces the rule.
    pub const fn with_combine_rule(mut self, rule: CoefficientCombine) -> Self {
        self.combine_rule = rule;
        self
    }
}

/// The force that holds back a rolling sphere, capsule or cylinder, per unit of its load: about 0.01
/// for a tyre on a road, and 0.3 in sand. The larger of two colliders' counts, up to their friction.
/// By default it is the body's, or else zero. Insert it again to change it.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, Serialize, Deserialize,
)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct RollingResistance(pub f32);
