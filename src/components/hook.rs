//! Dropping and changing contacts before they are solved.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::change_queue::redefine;
use super::filter::LayerMask;
use crate::simulation::{self, Hook, HookFn};

/// A function that is given each contact of a collider, or of all a body's colliders, in each step,
/// and may drop or change it. Insert another to change it.
///
/// It must depend on nothing but the contact and the values that it was made with: it is called from
/// any thread, several times a step for a fast body, and again when history is replayed.
///
/// ```
/// # use bevy_impetus::prelude::*;
/// // Glass that stops slow things only.
/// let pane = ContactHook::new(|contact| {
///     contact.keep = contact.was_kept || contact.relative_velocity.length() < 20.0;
/// });
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[component(immutable, on_insert = redefine, on_remove = redefine)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_impetus"]
pub struct ContactHook(pub(crate) Hook);

/// A contact as the collider with the [`ContactHook`] sees it, in world axes.
///
/// Changes to the fields from `keep` on are heeded, but for numbers that are out of range.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HookedContact {
    /// The other collider. If a restore has spawned it anew since the hook was made, its earlier number.
    pub other: Entity,
    /// The layers that it is in.
    pub other_memberships: LayerMask,
    /// Where this collider is.
    pub position: Vec3,
    /// How this collider is turned.
    pub rotation: Quat,
    /// The middle of the contact.
    pub point: Vec3,
    /// Towards the other collider.
    pub normal: Vec3,
    /// How far they overlap; negative across a gap.
    pub penetration: f32,
    /// Of the other body against this one, at the point.
    pub relative_velocity: Vec3,
    /// Whether the two were in contact in the last step, and no hook dropped it.
    pub was_kept: bool,
    /// Clear this, and the two pass through each other and send no event.
    pub keep: bool,
    /// The two colliders' combined friction in sliding.
    pub dynamic_friction: f32,
    /// The same at rest.
    pub static_friction: f32,
    /// Their combined restitution, from 0 to 10.
    pub restitution: f32,
    /// How this collider's surface runs while its body keeps still.
    pub surface_velocity: Vec3,
}

impl ContactHook {
    /// A hook that calls this function.
    pub fn new(hook: impl Fn(&mut HookedContact) + Send + Sync + 'static) -> Self {
        Self(Hook::Custom(HookFn::new(move |original| {
            let mut contact = HookedContact::of(original);
            hook(&mut contact);
            contact.write_to(original);
        })))
    }

    /// A platform that bears what comes down on it, and lets all else through. `up` is in the
    /// collider's own axes.
    pub fn one_way(up: Dir3) -> Self {
        Self(Hook::OneWay { up: *up })
    }

    /// A belt that drags what touches it towards this velocity, in the collider's own axes.
    pub fn conveyor(velocity: Vec3) -> Self {
        Self(Hook::Conveyor { velocity })
    }
}

const NO_DATA: &str = "a `ContactHook::new` holds a function, which cannot be stored";

impl Serialize for ContactHook {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Hook::Custom(_) => Err(ser::Error::custom(NO_DATA)),
            data => data.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for ContactHook {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Hook::deserialize(deserializer)? {
            Hook::Custom(_) => Err(de::Error::custom(NO_DATA)),
            data => Ok(Self(data)),
        }
    }
}

impl HookedContact {
    fn of(contact: &simulation::HookedContact) -> Self {
        Self {
            other: Entity::from_bits(contact.other_tag),
            other_memberships: LayerMask(contact.other_memberships),
            position: contact.pose.position,
            rotation: contact.pose.rotation.into(),
            point: contact.point,
            normal: contact.normal,
            penetration: contact.depth,
            relative_velocity: contact.relative_velocity,
            was_kept: contact.was_kept,
            keep: contact.keep,
            dynamic_friction: contact.friction,
            static_friction: contact.static_friction,
            restitution: contact.restitution,
            surface_velocity: contact.surface_velocity,
        }
    }

    fn write_to(self, contact: &mut simulation::HookedContact) {
        contact.keep = self.keep;
        contact.friction = self.dynamic_friction;
        contact.static_friction = self.static_friction;
        contact.restitution = self.restitution;
        contact.surface_velocity = self.surface_velocity;
    }
}
