//! Materials and collision filters.

use serde::{Deserialize, Serialize};

pub use crate::geometry::CombineRule;
use crate::geometry::SurfaceMaterial;
use crate::math::Vec3;

/// Above 1, a bounce gains speed, as off a pinball bumper.
pub const MAX_RESTITUTION: f32 = 10.0;

/// A surface's friction and restitution.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// The coefficient of kinetic friction.
    pub friction: f32,
    /// The coefficient of static friction. If it is less than `friction`, that is used.
    pub static_friction: f32,
    pub restitution: f32,
    /// The force that resists rolling, divided by the load. The larger of two surfaces' values is
    /// used.
    pub rolling_resistance: f32,
    pub friction_rule: CombineRule,
    pub restitution_rule: CombineRule,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            friction: 0.5,
            static_friction: 0.5,
            restitution: 0.0,
            rolling_resistance: 0.0,
            friction_rule: CombineRule::Average,
            restitution_rule: CombineRule::Average,
        }
    }
}

impl CombineRule {
    #[inline]
    fn apply(self, a: f32, b: f32) -> f32 {
        match self {
            Self::Average | Self::AverageFirst => 0.5 * (a + b),
            Self::GeometricMean => (a * b).sqrt(),
            Self::Min | Self::MinFirst => a.min(b),
            Self::Multiply => a * b,
            Self::Max => a.max(b),
        }
    }
}

/// The mixed material of a contact between two surfaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct MixedMaterial {
    pub friction: f32,
    pub static_friction: f32,
    pub restitution: f32,
    /// The greatest torque against rolling, divided by the load, in metres.
    pub rolling_arm: f32,
    /// The second surface's velocity relative to the first's with the bodies still, in world axes.
    pub surface_velocity: Vec3,
}

impl Material {
    /// With the values that a triangle's own material sets.
    #[inline]
    pub fn overridden_by(&self, own: &SurfaceMaterial) -> Self {
        Self {
            friction: own.friction.unwrap_or(self.friction),
            static_friction: (own.static_friction.or(own.friction)).unwrap_or(self.static_friction),
            restitution: own.restitution.unwrap_or(self.restitution),
            rolling_resistance: own.rolling_resistance.unwrap_or(self.rolling_resistance),
            friction_rule: own.friction_combine.unwrap_or(self.friction_rule),
            restitution_rule: own.restitution_combine.unwrap_or(self.restitution_rule),
        }
    }

    #[inline]
    pub fn restitution_with(&self, other: &Self) -> f32 {
        self.restitution_rule
            .max(other.restitution_rule)
            .apply(self.restitution, other.restitution)
    }

    /// Mixes two materials. `radius` is that of the shape that rolls, or zero.
    #[inline(always)]
    pub fn mixed_with(&self, other: &Self, radius: f32) -> MixedMaterial {
        let rule = self.friction_rule.max(other.friction_rule);
        let friction = rule.apply(self.friction, other.friction);
        let rolling = self.rolling_resistance.max(other.rolling_resistance);
        MixedMaterial {
            friction,
            static_friction: rule
                .apply(self.static_friction, other.static_friction)
                .max(friction),
            restitution: self.restitution_with(other),
            // With more rolling resistance than friction, a ball would skid rather than roll.
            rolling_arm: rolling.min(friction) * radius,
            surface_velocity: Vec3::ZERO,
        }
    }
}

/// What a collider collides with, and what is reported of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    /// The layers that it is in.
    pub memberships: u32,
    /// The layers that it collides with.
    pub mask: u32,
    /// A sensor stops nothing and weighs nothing. Its overlaps are always listed as touches.
    pub is_sensor: bool,
    /// Whether its contacts are listed as touches.
    pub reports: bool,
    /// Whether it is hidden from all pairs and queries. It keeps its mass.
    pub is_disabled: bool,
}

impl Default for Filter {
    fn default() -> Self {
        Self {
            memberships: 1,
            mask: u32::MAX,
            is_sensor: false,
            reports: false,
            is_disabled: false,
        }
    }
}

impl Filter {
    /// Whether each is enabled, and in a layer that the other collides with.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.memberships & other.mask != 0
            && other.memberships & self.mask != 0
            && !(self.is_disabled | other.is_disabled)
    }
}
