//! Dropping and changing contacts before they are solved.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::change_queue::redefine;
use super::contact_data::ContactSide;
use super::filter::LayerMask;
use crate::math::DVec3;
use crate::simulation::{self, Hook, HookFn};

/// A callback that can drop or modify contacts before they are solved. In every step it is called for each contact of
/// its collider, or of all its body's colliders. To change it, insert another.
///
/// It must depend only on the contact, the colliders' [data](Self::with_data), and the values that it captured.
/// It can be called from any thread, several times
/// per step for a fast body, and again when history is replayed.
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
/// A hook can change `keep` and the fields after it. Values that are out of range are ignored.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HookedContact {
    /// The other collider. If a restore has respawned it since the hook was created, this is its earlier `Entity`.
    pub other: Entity,
    /// The layers that the other collider is in.
    pub other_memberships: LayerMask,
    /// [`Self::exact_position`], rounded. It is not relative to the [origin](crate::PhysicsOrigin), so moving that
    /// changes no contact.
    pub position: Vec3,
    /// This collider's place in the world.
    pub exact_position: DVec3,
    /// This collider's rotation.
    pub rotation: Quat,
    /// [`Self::exact_point`], rounded likewise.
    pub point: Vec3,
    /// The middle of the contact.
    pub exact_point: DVec3,
    /// The contact normal, pointing towards the other collider.
    pub normal: Vec3,
    /// The overlap depth. It is negative if there is a gap.
    pub penetration: f32,
    /// The velocity of the other body relative to this one, at the contact point.
    pub relative_velocity: Vec3,
    /// Whether the two were in contact in the last step, and no hook dropped it.
    pub was_kept: bool,
    /// Set this to `false` to let the two pass through each other without sending an event.
    pub keep: bool,
    /// The two colliders' combined coefficient of dynamic friction.
    pub dynamic_friction: f32,
    /// Their combined coefficient of static friction.
    pub static_friction: f32,
    /// Their combined restitution, from 0 to 10.
    pub restitution: f32,
    /// The velocity of this collider's surface relative to its body, as on a conveyor belt.
    pub surface_velocity: Vec3,
}

impl ContactHook {
    /// A hook that calls this function.
    pub fn new(hook: impl Fn(&mut HookedContact) + Send + Sync + 'static) -> Self {
        Self::with_data(move |contact, _, _| hook(contact))
    }

    /// A hook that is also given the [`ContactData`](super::ContactData) of its own collider, and then of the other.
    pub fn with_data(
        hook: impl Fn(&mut HookedContact, ContactSide, ContactSide) + Send + Sync + 'static,
    ) -> Self {
        Self(Hook::Custom(HookFn::new(move |original| {
            let mut contact = HookedContact::of(original);
            let [own, other] = [0, 1].map(|side| ContactSide {
                data: original.data[side],
                across: original.tags[1 - side],
            });
            hook(&mut contact, own, other);
            contact.write_to(original);
        })))
    }

    /// A one-way platform. It supports what lands on it from above, and lets everything else through. `up` is in the
    /// collider's local axes.
    pub fn one_way(up: Dir3) -> Self {
        Self(Hook::OneWay { up: *up })
    }

    /// A conveyor belt, which drags what touches it towards this velocity, given in the collider's local axes.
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
            position: contact.pose.position.as_vec3(),
            exact_position: contact.pose.position,
            rotation: contact.pose.rotation.into(),
            point: contact.point.as_vec3(),
            exact_point: contact.point,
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
