//! The components that other modules, and games, have added to snapshots.

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_bytes::ByteBuf;

use super::outcome::{Purpose, SnapshotError};
use super::saved_components::put;
use crate::simulation::archive::{self, DecodeError, ShapeTable};
use crate::sync::run;
use crate::world::PhysicsWorldsMut;

/// Lets a game have its own components saved along with physics.
pub trait SnapshotApp {
    /// Makes each [`PhysicsSnapshot`](crate::PhysicsSnapshot) save this component, and the entities that have it.
    /// `name` identifies the type in stored snapshots, and must be unique. Names that begin with `impetus::` are
    /// reserved for this crate.
    ///
    /// [`to_bytes`](crate::PhysicsSnapshot::to_bytes) fails if serde rejects a value, or if the name is already taken.
    /// Fields marked `#[entities]` are remapped when their entities are replaced. A write that bypasses change
    /// detection may be missed.
    fn add_to_snapshots<C>(&mut self, name: &'static str) -> &mut Self
    where
        C: Component + Clone + PartialEq + Serialize + DeserializeOwned;

    /// Declares that a body with this component is not scenery, even if it is static or kinematic. Loading a saved
    /// game that lacks such a body despawns it, whereas scenery added by a game update is kept.
    fn exclude_from_scenery<C: Component>(&mut self) -> &mut Self;
}

impl SnapshotApp for App {
    fn exclude_from_scenery<C: Component>(&mut self) -> &mut Self {
        let mut excluded = self.world_mut().get_resource_or_init::<NotScenery>();
        excluded.0.push(TypeId::of::<C>());
        self
    }

    fn add_to_snapshots<C>(&mut self, name: &'static str) -> &mut Self
    where
        C: Component + Clone + PartialEq + Serialize + DeserializeOwned,
    {
        let mut kind = Kind {
            name: name.into(),
            type_id: TypeId::of::<C>(),
            capture: |entity| Some(Arc::new(entity.get::<C>()?.clone())),
            decode: |bytes| Ok(Arc::new(archive::decode::<C>(CONTAINER, bytes)?.1)),
            remove: |entity| put::<C>(entity, None),
            mark_changed: |world| run(world, mark_changed::<C>),
            holders: |world| {
                world
                    .query_filtered::<Entity, (With<C>, Allow<Disabled>)>()
                    .iter(world)
                    .collect()
            },
        };
        let mut kinds = self.world_mut().get_resource_or_init::<ExtraTypes>();
        match kinds.named(name) {
            Some(other) if other.type_id == kind.type_id => return self,
            Some(_) => {
                log::error!("another component has already been added to snapshots as \"{name}\"");
                kind.name = format!("{TAKEN}{}:{name}", kinds.0.len()).into();
            }
            None => {}
        }
        Arc::make_mut(&mut kinds.0).push(kind);
        self.add_observer(|on: On<Remove, C>, worlds: Option<PhysicsWorldsMut>| {
            worlds
                .into_iter()
                .for_each(|mut it| mark_dirty(&mut it, on.entity));
        })
    }
}

const CONTAINER: archive::Kind = archive::Kind::Snapshot;

/// The name prefix for a component whose name was already taken. In-memory snapshots still save it.
const TAKEN: &str = "impetus::taken ";

fn mark_changed<C: Component>(
    changed: Query<Entity, (Changed<C>, Allow<Disabled>)>,
    mut worlds: PhysicsWorldsMut,
) {
    changed.iter().for_each(|it| mark_dirty(&mut worlds, it));
}

pub fn mark_dirty(worlds: &mut PhysicsWorldsMut, entity: Entity) {
    if let Some(physics) = worlds.of_mut(entity) {
        physics.registry.mark_dirty(entity);
    }
}

#[derive(Resource, Clone, Default)]
pub struct ExtraTypes(Arc<Vec<Kind>>);

/// The type-erased operations for one component type.
#[derive(Clone)]
struct Kind {
    name: Cow<'static, str>,
    type_id: TypeId,
    capture: fn(EntityRef) -> Option<Arc<dyn Saved>>,
    decode: fn(&[u8]) -> Result<Arc<dyn Saved>, DecodeError>,
    remove: fn(&mut EntityWorldMut),
    mark_changed: fn(&mut World),
    holders: fn(&mut World) -> Vec<Entity>,
}

/// A component of any type.
pub trait Saved: Send + Sync {
    fn put(&self, entity: &mut EntityWorldMut);
    fn mapped(&self, mapper: &mut dyn EntityMapper) -> Arc<dyn Saved>;
    fn encode(&self) -> Result<Vec<u8>, String>;
}

impl<C: Component + Clone + PartialEq + Serialize> Saved for C {
    fn put(&self, entity: &mut EntityWorldMut) {
        put(entity, Some(self));
    }

    fn mapped(&self, mut mapper: &mut dyn EntityMapper) -> Arc<dyn Saved> {
        let mut component = self.clone();
        C::map_entities(&mut component, &mut mapper);
        Arc::new(component)
    }

    fn encode(&self) -> Result<Vec<u8>, String> {
        archive::try_encode(CONTAINER, &ShapeTable::default(), self)
    }
}

/// The added components of one entity, by name.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Extras(pub Vec<(Cow<'static, str>, Extra)>);

#[derive(Clone)]
pub enum Extra {
    Typed(Arc<dyn Saved>),
    /// Still in bytes, because its type is unknown until an app restores it.
    Encoded(ByteBuf),
}

impl Extra {
    fn encode(&self) -> Result<ByteBuf, String> {
        match self {
            Self::Typed(component) => component.encode().map(ByteBuf::from),
            Self::Encoded(bytes) => Ok(bytes.clone()),
        }
    }
}

impl Serialize for Extra {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.encode()
            .map_err(ser::Error::custom)?
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Extra {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ByteBuf::deserialize(deserializer).map(Self::Encoded)
    }
}

impl Extras {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| &**name)
    }

    /// Encodes the components as bytes. Those that cannot be encoded are left out, and reported in `refusals`.
    pub fn encoded(&self, refusals: &mut Vec<SnapshotError>) -> Self {
        let encoded = self.0.iter().filter_map(|(name, value)| {
            let (shown, bytes) = match name.strip_prefix(TAKEN).and_then(|it| it.split_once(':')) {
                Some((_, own)) => (own, Err("another component has that name".into())),
                None => (&**name, value.encode()),
            };
            let bytes = bytes.map_err(|why| {
                refusals.push(SnapshotError::UnwritableComponent(shown.into(), why))
            });
            Some((name.clone(), Extra::Encoded(bytes.ok()?)))
        });
        Self(encoded.collect())
    }

    pub fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        for (_, value) in &mut self.0 {
            if let Extra::Typed(component) = value {
                *component = component.mapped(mapper);
            }
        }
    }
}

impl ExtraTypes {
    fn named(&self, name: &str) -> Option<&Kind> {
        self.0.iter().find(|kind| kind.name == name)
    }

    pub fn capture(&self, entity: EntityRef) -> Extras {
        let of_kind =
            |kind: &Kind| Some((kind.name.clone(), Extra::Typed((kind.capture)(entity)?)));
        Extras(self.0.iter().filter_map(of_kind).collect())
    }

    /// Marks the entities on which an added component was inserted or written since the last call, each in its world.
    pub fn mark_changed(&self, world: &mut World) {
        self.0.iter().for_each(|kind| (kind.mark_changed)(world));
    }

    /// Every entity that has an added component.
    pub fn holders(&self, world: &mut World) -> Vec<Entity> {
        self.0
            .iter()
            .flat_map(|kind| (kind.holders)(world))
            .collect()
    }

    pub fn names(&self) -> Vec<Cow<'static, str>> {
        self.0.iter().map(|kind| kind.name.clone()).collect()
    }

    /// Decodes components from another app, and lists in `unknown` those that this app has not registered.
    pub(super) fn decode(
        &self,
        extras: &mut Extras,
        purpose: Purpose,
        unknown: &mut BTreeSet<String>,
    ) -> Result<(), SnapshotError> {
        for (name, value) in std::mem::take(&mut extras.0) {
            let value = match (self.named(&name), value) {
                (None, _) => {
                    unknown.insert(name.into());
                    continue;
                }
                (Some(kind), Extra::Encoded(bytes)) => (kind.decode)(&bytes).map(Extra::Typed),
                (Some(_), typed) => Ok(typed),
            };
            match value.map_err(|why| SnapshotError::UnreadableComponent(name.to_string(), why)) {
                Ok(value) => extras.0.push((name, value)),
                Err(error) if purpose == Purpose::Play => return Err(error),
                Err(error) => log::warn!("{error}"),
            }
        }
        Ok(())
    }

    pub fn put(&self, extras: &Extras, entity: &mut EntityWorldMut) {
        for kind in self.0.iter() {
            match extras.0.iter().find(|(name, _)| *name == kind.name) {
                Some((_, Extra::Typed(component))) => component.put(entity),
                _ => (kind.remove)(entity),
            }
        }
    }
}

/// The components that were given to [`SnapshotApp::exclude_from_scenery`].
#[derive(Resource, Default)]
pub struct NotScenery(Vec<TypeId>);

impl NotScenery {
    pub fn marks(world: &World, entity: Entity) -> bool {
        let (Some(excluded), Ok(entity)) = (world.get_resource::<Self>(), world.get_entity(entity))
        else {
            return false;
        };
        excluded.0.iter().any(|&id| entity.contains_type_id(id))
    }
}
