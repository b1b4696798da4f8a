//! The components of one entity that a sync in reads.

use bevy::ecs::component::ComponentMutability;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::stored_forms::{self, StoredCollider};
use crate::components::*;
use crate::hierarchy::PreciseTranslation;
use crate::world::WorldId;

macro_rules! components {
    (
        place: { $($(#[$place_how:meta])* $place:ident: $Place:ty,)* }
        $($(#[$how:meta])* $field:ident: $Type:ty,)*
    ) => {
        /// They are boxed, since an entity has few of them.
        #[derive(Clone, Default, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Components {
            $(
                $(#[$place_how])*
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $place: Option<Box<$Place>>,
            )*
            $(
                $(#[$how])*
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $field: Option<Box<$Type>>,
            )*
            /// Replaces `collider` during serialisation and deserialisation.
            #[serde(rename = "collider", skip_serializing_if = "Option::is_none")]
            pub stored_collider: Option<Box<StoredCollider>>,
        }

        impl Components {
            pub fn of(entity: EntityRef) -> Self {
                Self {
                    $($place: entity.get().cloned().map(Box::new),)*
                    $($field: entity.get().cloned().map(Box::new),)*
                    stored_collider: None,
                }
            }

            pub fn has_physics(&self) -> bool {
                $(self.$field.is_some())||*
            }

            /// Bodies, colliders and joints come last, so that observers of them find the rest.
            pub fn put_physics(&self, entity: &mut EntityWorldMut) {
                $(put(entity, self.$field.as_deref());)*
            }

            /// Inserting a component also inserts its required components. This removes those that the game had
            /// removed.
            pub fn remove_required(&self, entity: &mut EntityWorldMut) {
                if self.transform.is_none() {
                    put::<Transform>(entity, None);
                }
                $(if self.$field.is_none() {
                    put::<$Type>(entity, None);
                })*
            }

            pub fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
                $(self.$place.iter_mut().for_each(|it| <$Place>::map_entities(it, mapper));)*
                $(self.$field.iter_mut().for_each(|it| <$Type>::map_entities(it, mapper));)*
            }
        }
    };
}

/// All that is saved, in the order in which it is put back.
macro_rules! saved {
    ($($field:ident: $Type:ident,)*) => {
        with_joints!(components! {
            // Having these does not make an entity part of physics.
            place: {
                name: Name,
                parent: ChildOf,
                transform: Transform,
                precise_translation: PreciseTranslation,
                exact_position: ExactPosition,
                last_exact_position: LastExactPosition,
                #[serde(with = "stored_forms::disabled")]
                disabled: Disabled,
            }
            tracked: Tracked,
            id: PhysicsId,
            position: Position,
            rotation: Rotation,
            linear_velocity: LinearVelocity,
            angular_velocity: AngularVelocity,
            last_synced: LastSynced,
            sleeping: Sleeping,
            teleport: Teleport,
            $($field: $Type,)*
            density: ColliderDensity,
            friction: Friction,
            restitution: Restitution,
            rolling_resistance: RollingResistance,
            layers: CollisionLayers,
            sensor: Sensor,
            events_enabled: CollisionEventsEnabled,
            loading: ColliderLoading,
            margin: CollisionMargin,
            collider_disabled: ColliderDisabled,
            contact_data: ContactData,
            #[serde(with = "stored_forms::hook")]
            hook: ContactHook,
            #[serde(with = "stored_forms::field")]
            field: ForceField,
            #[serde(skip)]
            collider: Collider,
            computed_mass: ComputedMass,
            computed_center: ComputedCenterOfMass,
            computed_inertia: ComputedAngularInertia,
            body: RigidBody,
            joint_disabled: JointDisabled,
            joint_collision_disabled: JointCollisionDisabled,
            joint_damping: JointDamping,
        });
    };
}

with_properties!(saved! {});

impl Components {
    pub fn parent(&self) -> Option<Entity> {
        self.parent.as_deref().map(ChildOf::parent)
    }

    /// The entities that [`Self::map_entities`] would map.
    pub fn names(&self) -> impl Iterator<Item = Entity> {
        macro_rules! joined {
            ($($field:ident: $Type:ident,)*) => { [$(self.$field.as_deref().map(Joint::bodies),)*] };
        }
        let joined = with_joints!(joined! {});
        let listed = self.contact_data.iter().flat_map(|it| it.entities());
        joined
            .into_iter()
            .flatten()
            .flatten()
            .chain(self.parent())
            .chain(listed)
    }

    /// A name has no effect on physics, so an entity that has one keeps it.
    pub fn put_place(&self, entity: &mut EntityWorldMut) {
        if entity.is_despawned() {
            return;
        }
        if let Some(name) = self.name.as_deref().filter(|_| !entity.contains::<Name>()) {
            entity.insert(name.clone());
        }
        let exists = |it: &&ChildOf| entity.world().get_entity(it.parent()).is_ok();
        let here = WorldId::current(entity.world());
        // A joint is in its bodies' world without being below it.
        let is_loose =
            !entity.contains::<ChildOf>() && WorldId::of(entity.world(), entity.id()) == here;
        let root = here.entity().filter(|_| !is_loose).map(ChildOf);
        put(
            entity,
            self.parent.as_deref().filter(exists).or(root.as_ref()),
        );
        put(entity, self.exact_position.as_deref());
        put(entity, self.last_exact_position.as_deref());
        put(entity, self.precise_translation.as_deref());
        put(entity, self.transform.as_deref());
        put_if(entity, self.disabled.as_deref(), |_, _| false);
    }
}

/// An immutable component that already has the saved value is left alone, so its hooks do not run. A mutable one is
/// always written, since equal numbers may differ in the sign of a zero.
pub fn put<C: Component + Clone + PartialEq>(entity: &mut EntityWorldMut, saved: Option<&C>) {
    put_if(entity, saved, |a, b| C::Mutability::MUTABLE || a != b);
}

fn put_if<C: Component + Clone>(
    entity: &mut EntityWorldMut,
    saved: Option<&C>,
    differ: impl Fn(&C, &C) -> bool,
) {
    // An observer may have despawned it.
    if entity.is_despawned() {
        return;
    }
    match (entity.get::<C>(), saved) {
        (Some(_), None) => _ = entity.remove::<C>(),
        (now, Some(saved)) if now.is_none_or(|now| differ(now, saved)) => {
            entity.insert(saved.clone());
        }
        _ => {}
    }
}
