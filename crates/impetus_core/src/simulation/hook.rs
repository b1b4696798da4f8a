//! Contact hooks, by which a collider drops or modifies its contacts.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Aliases, HookData};
use crate::math::{DVec3, Vec3, WorldPose};

/// The cosine of the steepest slope at which a one-way platform still supports a body.
const ONE_WAY_COSINE: f32 = 0.5;
/// How far a body may be inside a one-way platform and still land on it, in metres.
const ONE_WAY_DEPTH: f32 = 0.02;
/// It may be deeper by as far as it falls in this many seconds.
const ONE_WAY_FALL_TIME: f32 = 1.0 / 30.0;

/// A contact hook. The common ones are plain data, so that they can be stored. Their vectors are in
/// the collider's axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hook {
    OneWay { up: Vec3 },
    Conveyor { velocity: Vec3 },
    Custom(HookFn),
}

impl Hook {
    pub fn apply(&self, contact: &mut HookedContact) {
        match *self {
            Self::OneWay { up } => {
                let up = contact.pose.rotation * up;
                let falling = -contact.relative_velocity.dot(up);
                let lands =
                    falling >= 0.0 && contact.depth < ONE_WAY_DEPTH + falling * ONE_WAY_FALL_TIME;
                contact.keep =
                    contact.normal.dot(up) > ONE_WAY_COSINE && (contact.was_kept || lands);
            }
            Self::Conveyor { velocity } => {
                contact.surface_velocity = contact.pose.rotation * velocity
            }
            Self::Custom(HookFn(ref function, ref aliases)) => {
                contact.other_tag = aliases.of(contact.other_tag);
                function(contact);
            }
        }
    }

    pub fn aliases_mut(&mut self) -> Option<&mut Aliases> {
        match self {
            Self::Custom(function) => Some(&mut function.1),
            Self::OneWay { .. } | Self::Conveyor { .. } => None,
        }
    }
}

/// A game's own hook. It must be a pure function of the contact, since a replayed step calls it
/// again.
#[derive(Clone)]
pub struct HookFn(
    pub Arc<dyn Fn(&mut HookedContact) + Send + Sync>,
    pub Aliases,
);

impl HookFn {
    pub fn new(function: impl Fn(&mut HookedContact) + Send + Sync + 'static) -> Self {
        Self(Arc::new(function), Aliases::default())
    }
}

impl fmt::Debug for HookFn {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("HookFn")
    }
}

impl PartialEq for HookFn {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) && self.1 == other.1
    }
}

/// A contact as the collider with the hook sees it, in world axes.
/// The fields from `keep` on may be changed; a value that makes no sense is ignored.
#[derive(Clone, Copy, Debug)]
pub struct HookedContact<'a> {
    /// This collider's data, and the other's.
    pub data: [&'a HookData; 2],
    /// The current tags of this collider and its body, and those of the other.
    pub tags: [[u64; 2]; 2],
    /// The other collider's tag and layers.
    pub other_tag: u64,
    pub other_memberships: u32,
    /// The pose of the collider with the hook.
    pub pose: WorldPose,
    pub point: DVec3,
    /// Towards the other collider.
    pub normal: Vec3,
    /// The penetration, which is negative across a gap.
    pub depth: f32,
    /// The other body's velocity relative to this one's, at the point.
    pub relative_velocity: Vec3,
    /// Whether the two were in contact in the last step, and no hook dropped it.
    pub was_kept: bool,
    pub keep: bool,
    pub friction: f32,
    pub static_friction: f32,
    pub restitution: f32,
    /// The velocity of this collider's surface, as on a conveyor belt.
    pub surface_velocity: Vec3,
}
