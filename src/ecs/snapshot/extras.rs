//! The components that other modules, and games, have added to snapshots.

use std::borrow::Cow;
use std::sync::Arc;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::SnapshotError;
use super::components::put;
use crate::ecs::PhysicsWorld;
use crate::simulation::archive::{self, DecodeError};

/// Lets a game have its own components saved along with physics.
pub trait SnapshotApp {
    /// Has each [`PhysicsSnapshot`](crate::PhysicsSnapshot) hold this component, and the entities
    /// that have it. The name stands for the type in bytes, and must be its own; those that begin
    /// with `impetus::` are this crate's.
    ///
    /// A value that serde refuses to write is left out of the bytes, with an error in the log.
    /// Fields marked `#[entities]` follow their entities when those are replaced. A write that
    /// bypasses change detection may be missed.
    fn add_to_snapshots<C>(&mut self, name: &'static str) -> &mut Self
    where
        C: Component + Clone + PartialEq + Serialize + DeserializeOwned;
}

impl SnapshotApp for App {
    fn add_to_snapshots<C>(&mut self, name: &'static str) -> &mut Self
    where
        C: Component + Clone + PartialEq + Serialize + DeserializeOwned,
    {
        add::<C>(self, name, false)
    }
}

/// The same for a component that only lists what is below its entity, and so is no reason to
/// despawn that entity when another app's snapshot lacks it.
pub fn add_index_to_snapshots<C>(app: &mut App, name: &'static str)
where
    C: Component + Clone + PartialEq + Serialize + DeserializeOwned,
{
    add::<C>(app, name, true);
}

fn add<'a, C>(app: &'a mut App, name: &'static str, is_index: bool) -> &'a mut App
where
    C: Component + Clone + PartialEq + Serialize + DeserializeOwned,
{
    let kind = Kind {
        name,
        is_index,
        capture: |entity| Some(Arc::new(entity.get::<C>()?.clone())),
        decode: |bytes| Ok(Arc::new(archive::decode::<C>(CONTAINER, bytes)?)),
        remove: |entity| put::<C>(entity, None),
        find_changed: |world| world.run_system_cached(changed::<C>).unwrap_or_default(),
    };
    let mut kinds = app.world_mut().get_resource_or_init::<Kinds>();
    if kinds.named(name).is_some() {
        log::error!("a component has already been added to snapshots as \"{name}\"");
        return app;
    }
    Arc::make_mut(&mut kinds.0).push(kind);
    app.add_observer(|on: On<Remove, C>, physics: Option<ResMut<PhysicsWorld>>| {
        physics
            .into_iter()
            .for_each(|mut it| it.registry.touch(on.entity));
    })
}

const CONTAINER: archive::Kind = archive::Kind::Snapshot;

fn changed<C: Component>(changed: Query<Entity, (Changed<C>, Allow<Disabled>)>) -> Vec<Entity> {
    changed.iter().collect()
}

#[derive(Resource, Clone, Default)]
pub struct Kinds(Arc<Vec<Kind>>);

/// What is done about a saved component that the app has not added to snapshots, or cannot read.
#[derive(Clone, Copy, PartialEq)]
pub enum Unknown {
    Refuse,
    LeaveOut,
}

/// What is done with one type of component.
#[derive(Clone)]
struct Kind {
    name: &'static str,
    is_index: bool,
    capture: fn(EntityRef) -> Option<Arc<dyn Saved>>,
    decode: fn(&[u8]) -> Result<Arc<dyn Saved>, DecodeError>,
    remove: fn(&mut EntityWorldMut),
    find_changed: fn(&mut World) -> Vec<Entity>,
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
        archive::try_encode(CONTAINER, self)
    }
}

/// Those of one entity, by name.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Extras(pub Vec<(Cow<'static, str>, Extra)>);

#[derive(Clone)]
pub enum Extra {
    Typed(Arc<dyn Saved>),
    /// Its type is not known until it meets an app.
    Encoded(ByteBuf),
}

impl Serialize for Extras {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let encoded = self.0.iter().filter_map(|(name, value)| {
            let bytes = match value {
                Extra::Typed(component) => component.encode().map(ByteBuf::from),
                Extra::Encoded(bytes) => Ok(bytes.clone()),
            };
            let bytes = bytes.inspect_err(|why| log::error!("a \"{name}\" is not stored: {why}"));
            Some((name, bytes.ok()?))
        });
        serializer.collect_seq(Vec::from_iter(encoded))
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

    pub fn map_entities(&mut self, mapper: &mut impl EntityMapper) {
        for (_, value) in &mut self.0 {
            if let Extra::Typed(component) = value {
                *component = component.mapped(mapper);
            }
        }
    }
}

impl Kinds {
    fn named(&self, name: &str) -> Option<&Kind> {
        self.0.iter().find(|kind| kind.name == name)
    }

    pub fn are_only_indexes(&self, extras: &Extras) -> bool {
        let is_index = |name| self.named(name).is_some_and(|kind| kind.is_index);
        extras.0.iter().all(|(name, _)| is_index(name))
    }

    pub fn capture(&self, entity: EntityRef) -> Extras {
        let of_kind = |kind: &Kind| Some((kind.name.into(), Extra::Typed((kind.capture)(entity)?)));
        Extras(self.0.iter().filter_map(of_kind).collect())
    }

    /// The entities on which one has been inserted or written since the last call.
    pub fn find_changed(&self, world: &mut World) -> Vec<Entity> {
        let found = self.0.iter().flat_map(|kind| (kind.find_changed)(world));
        found.collect()
    }

    /// Gives components from another app their types.
    pub fn decode(&self, extras: &mut Extras, unknown: Unknown) -> Result<(), SnapshotError> {
        for (name, value) in std::mem::take(&mut extras.0) {
            match self.typed(&name, value) {
                Ok(value) => extras.0.push((name, value)),
                Err(error) if unknown == Unknown::Refuse => return Err(error),
                Err(SnapshotError::UnknownComponent(_)) => {}
                Err(error) => log::warn!("{error}"),
            }
        }
        Ok(())
    }

    fn typed(&self, name: &str, value: Extra) -> Result<Extra, SnapshotError> {
        let kind = self.named(name);
        let kind = kind.ok_or_else(|| SnapshotError::UnknownComponent(name.into()))?;
        let Extra::Encoded(bytes) = value else {
            return Ok(value);
        };
        let component = (kind.decode)(&bytes).map(Extra::Typed);
        component.map_err(|why| SnapshotError::UnreadableComponent(name.into(), why))
    }

    pub fn put(&self, extras: &Extras, entity: &mut EntityWorldMut) {
        for kind in self.0.iter() {
            match extras.0.iter().find(|(name, _)| name == kind.name) {
                Some((_, Extra::Typed(component))) => component.put(entity),
                _ => (kind.remove)(entity),
            }
        }
    }
}
