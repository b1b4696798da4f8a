//! The materials of single triangles and cells.

use serde::{Deserialize, Serialize};

use super::ShapeError;

/// The greatest friction or rolling resistance. The solver squares them.
const MAX_COEFFICIENT: f32 = 1e6;

/// How two surfaces' values make one. Of two rules, the later in this list wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum CombineRule {
    #[default]
    Average,
    GeometricMean,
    Min,
    Multiply,
    Max,
    MinFirst,
    AverageFirst,
}

/// What some triangles of a mesh, or cells of a height field, are made of. Whatever it leaves unset
/// is the collider's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SurfaceMaterial {
    /// The coefficient of friction, from 0 to a million.
    pub friction: Option<f32>,
    /// The coefficient of static friction. If only `friction` is set, it is that.
    pub static_friction: Option<f32>,
    /// From 0 to 1.
    pub restitution: Option<f32>,
    /// From 0 to a million.
    pub rolling_resistance: Option<f32>,
    #[doc(hidden)]
    pub friction_combine: Option<CombineRule>,
    #[doc(hidden)]
    pub restitution_combine: Option<CombineRule>,
}

impl SurfaceMaterial {
    /// Sets the friction.
    pub const fn with_friction(mut self, coefficient: f32) -> Self {
        self.friction = Some(coefficient);
        self
    }

    /// Sets the static friction.
    pub const fn with_static_friction(mut self, coefficient: f32) -> Self {
        self.static_friction = Some(coefficient);
        self
    }

    /// Sets the restitution.
    pub const fn with_restitution(mut self, coefficient: f32) -> Self {
        self.restitution = Some(coefficient);
        self
    }

    /// Sets the rolling resistance.
    pub const fn with_rolling_resistance(mut self, coefficient: f32) -> Self {
        self.rolling_resistance = Some(coefficient);
        self
    }

    /// Sets the `CoefficientCombine` by which its friction meets another collider's.
    pub fn with_friction_combine(mut self, rule: impl Into<CombineRule>) -> Self {
        self.friction_combine = Some(rule.into());
        self
    }

    /// Sets the `CoefficientCombine` by which its restitution meets another collider's.
    pub fn with_restitution_combine(mut self, rule: impl Into<CombineRule>) -> Self {
        self.restitution_combine = Some(rule.into());
        self
    }

    /// `index` is its place in its list.
    pub(super) fn check(&self, index: usize) -> Result<(), ShapeError> {
        let values = [
            ("friction", self.friction, MAX_COEFFICIENT),
            ("static friction", self.static_friction, MAX_COEFFICIENT),
            ("restitution", self.restitution, 1.0),
            (
                "rolling resistance",
                self.rolling_resistance,
                MAX_COEFFICIENT,
            ),
        ];
        values
            .into_iter()
            .try_for_each(|(quantity, value, most)| match value {
                Some(value) if !(0.0..=most).contains(&value) => Err(ShapeError::BadMaterial {
                    index,
                    quantity,
                    value,
                    most,
                }),
                _ => Ok(()),
            })
    }
}
