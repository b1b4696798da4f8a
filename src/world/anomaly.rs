//! What looked wrong in a step.

use std::fmt;

use bevy::prelude::*;

/// Why [`AutoPause`](crate::AutoPause) paused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Anomaly {
    /// A number was not finite.
    #[error("entity {entity} has a number that is not finite")]
    NotFinite {
        /// The entity that it belongs to.
        entity: Entity,
    },
    /// A body sped up suddenly.
    #[error("body {body} gained {gain:.1} m/s in one step")]
    SpeedSpike {
        /// The body that gained most.
        body: Entity,
        /// In metres per second.
        gain: f32,
    },
    /// Two bodies overlapped deeply.
    #[error("bodies {} and {} overlap by {depth:.3} m", bodies[0], bodies[1])]
    Penetration {
        /// The bodies that overlapped most.
        bodies: [Entity; 2],
        /// In metres.
        depth: f32,
    },
    /// A joint came apart.
    #[error("joint {joint} is stretched by {error:.3} m")]
    JointStretch {
        /// The joint that came farthest apart.
        joint: Entity,
        /// In metres.
        error: f32,
    },
    /// A body gained energy from no known source.
    #[error("body {body} gained {} J from nowhere in one step", Joules(*gain))]
    EnergyJump {
        /// The body that gained most.
        body: Entity,
        /// In joules.
        gain: f32,
    },
}

impl Anomaly {
    /// Describes the anomaly, using the caller's names for entities.
    pub(crate) fn describe(self, name: impl Fn(Entity) -> String) -> String {
        match self {
            Self::NotFinite { entity } => {
                format!("{} has a number that is not finite", name(entity))
            }
            Self::SpeedSpike { body, gain } => {
                format!("{} gained {gain:.1} m/s in one step", name(body))
            }
            Self::Penetration {
                bodies: [a, b],
                depth,
            } => format!("{} is {depth:.3} m deep in {}", name(a), name(b)),
            Self::JointStretch { joint, error } => {
                format!("{} is stretched by {error:.3} m", name(joint))
            }
            Self::EnergyJump { body, gain } => {
                format!(
                    "{} gained {} J from nowhere in one step",
                    name(body),
                    Joules(gain)
                )
            }
        }
    }
}

/// Formats an energy. A bead's energy needs decimals, and a lorry's does not.
struct Joules(f32);

impl fmt::Display for Joules {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            joules if (1.0..1e7).contains(&joules) => write!(f, "{joules:.0}"),
            joules => write!(f, "{joules:.1e}"),
        }
    }
}
