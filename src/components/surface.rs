//! Surface materials: friction, restitution and rolling resistance.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::change_queue::redefine;
use crate::simulation::{CombineRule, Material};

/// How the coefficients of two colliders are combined. If their rules differ, the one later in this list wins.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub enum CoefficientCombine {
    /// Half their sum.
    #[default]
    Average,
    /// The square root of their product.
    GeometricMean,
    /// The smaller.
    Min,
    /// Their product.
    Multiply,
    /// The larger.
    Max,
    /// The smaller, even against `Multiply` and `Max`. This is glTF's `minimum`.
    MinFirst,
    /// Half their sum, against any other rule. This is glTF's `average`.
    AverageFirst,
}

impl From<CoefficientCombine> for CombineRule {
    fn from(rule: CoefficientCombine) -> Self {
        match rule {
            CoefficientCombine::Average => Self::Average,
            CoefficientCombine::GeometricMean => Self::GeometricMean,
            CoefficientCombine::Min => Self::Min,
            CoefficientCombine::Multiply => Self::Multiply,
            CoefficientCombine::Max => Self::Max,
            CoefficientCombine::MinFirst => Self::MinFirst,
            CoefficientCombine::AverageFirst => Self::AverageFirst,
        }
    }
}

/// A collider's friction. A collider without this component uses its body's, or else 0.5. To change it, insert it
/// again.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct Friction {
    /// The friction force per unit of normal force while sliding. It must be zero or more.
    pub dynamic_coefficient: f32,
    /// The maximum friction force per unit of normal force before sliding starts. A value below the dynamic
    /// coefficient is raised to it.
    pub static_coefficient: f32,
    /// How they combine with another collider's.
    pub combine_rule: CoefficientCombine,
}

impl Friction {
    /// No friction of its own. To slide on anything, combine it with [`CoefficientCombine::Min`].
    pub const ZERO: Self = Self::new(0.0);

    /// Uses the same coefficient for static and dynamic friction.
    pub const fn new(coefficient: f32) -> Self {
        Self {
            dynamic_coefficient: coefficient,
            static_coefficient: coefficient,
            combine_rule: CoefficientCombine::Average,
        }
    }

    /// Sets the coefficient of dynamic friction.
    pub const fn with_dynamic_coefficient(mut self, coefficient: f32) -> Self {
        self.dynamic_coefficient = coefficient;
        self
    }

    /// Sets the coefficient of static friction.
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

/// How much a collider bounces. A collider without this component uses its body's, or else does not bounce. To change
/// it, insert it again.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
#[non_exhaustive]
pub struct Restitution {
    /// The separation speed divided by the approach speed. A value above 1 adds energy.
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

/// The force that slows a rolling shape, such as a sphere, divided by the normal force. It is about 0.01 for a
/// tyre on a road, and 0.3 in sand. The larger of the two colliders' values is used, capped at their friction
/// coefficient. A collider without this component uses its body's, or else zero. To change it, insert it again.
#[derive(
    Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, Serialize, Deserialize,
)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_impetus"]
pub struct RollingResistance(pub f32);
