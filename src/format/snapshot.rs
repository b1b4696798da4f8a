//! Snapshots as bytes, for a file or a late joiner.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_bytes::ByteBuf;

use super::v1;
use super::v2::{StoredSnapshot, StoredWheels};
use crate::geometry::ColliderShape;
use crate::rewind::{Buffers, Content, Entries, Origin, PhysicsSnapshot, SnapshotError, Sources};
use crate::simulation::archive::{self, DecodeError, Kind, ShapeTable, StoredState};
use crate::validation;
use crate::world::Handles;

impl PhysicsSnapshot {
    /// Encodes the snapshot, with a version and a checksum. Its serde form is these bytes.
    ///
    /// Bytes cannot hold the functions given to [`ContactHook::new`](crate::ContactHook::new) and
    /// [`ForceField::new`](crate::ForceField::new). Restoring takes each function from the entity that matches its
    /// saved owner, and sends a [`PhysicsError`](crate::PhysicsError) if that entity has none.
    ///
    /// # Errors
    ///
    /// Fails if serde rejects a component that was [added](crate::SnapshotApp), or if two were added under the same
    /// name.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SnapshotError> {
        let (bytes, refusals) = self.encode();
        refusals.into_iter().next().map_or(Ok(bytes), Err)
    }

    /// Encodes the snapshot, and returns an error for each component that had to be left out.
    pub(super) fn encode(&self) -> (Vec<u8>, Vec<SnapshotError>) {
        let mut refusals = Vec::new();
        let Content {
            origin,
            buffers,
            entries,
            globals,
        } = &*self.0;
        let mut ordered = Vec::from_iter(entries.values().map(|entry| &**entry));
        ordered.sort_unstable_by_key(|entry| entry.order());
        let mut shapes = ShapeTable::default();
        let stored = StoredSnapshot {
            state: StoredState::of(&buffers.state, &mut shapes),
            wheels: StoredWheels::of(&buffers.state),
            motion: buffers.motion.clone(),
            sources: match origin {
                Origin::Bytes(sources) => sources.clone(),
                Origin::World(..) => Sources::of(&buffers.state, entries, &ordered),
            },
            entries: ordered
                .into_iter()
                .map(|entry| entry.encoded(&mut shapes, &mut refusals))
                .collect(),
            globals: Cow::Borrowed(globals),
        };
        (archive::encode(Kind::Snapshot, &shapes, &stored), refusals)
    }

    /// Reads and checks what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let container = archive::open(Kind::Snapshot, bytes)?;
        let (shapes, stored) = match container.version {
            1 => v1::read_snapshot(&container)?,
            _ => container.read::<ColliderShape, _>()?,
        };
        Self::checked(stored, &shapes).map_err(DecodeError::Invalid)
    }

    fn checked(stored: StoredSnapshot, shapes: &ShapeTable) -> Result<Self, String> {
        let entries = stored.entries.into_iter().map(|entry| {
            let entry = entry.into_owned().decoded(shapes)?;
            Ok((entry.entity, Arc::new(entry)))
        });
        let mut state = stored.state.into_state(shapes)?;
        if !state.is_exact() {
            stored.wheels.put(&mut state)?;
        }
        let content = Content {
            entries: Arc::new(entries.collect::<Result<_, String>>()?),
            buffers: Buffers::new(state, stored.motion),
            globals: stored.globals.into_owned(),
            origin: Origin::Bytes(stored.sources),
        };
        content.check()?;
        Ok(Self(Arc::new(content)))
    }
}

impl Content {
    /// Checks that the parts agree. The state was already checked on its own, and a sync in checks the components.
    fn check(&self) -> Result<(), String> {
        let (state, entries) = (&self.buffers.state, &self.entries);
        check_claims("bodies", entries, |handles| handles.body, state.body_ids())?;
        check_claims("colliders", entries, |it| it.collider, state.collider_ids())?;
        check_claims(
            "joints",
            entries,
            |handles| handles.joint,
            state.joint_ids(),
        )?;
        let bodies = BTreeSet::from_iter(state.body_ids());
        if !self.globals.bodies().all(|id| bodies.contains(&id)) {
            return Err("a force or a goal is for no body".into());
        }
        if matches!(&self.origin, Origin::Bytes(sources) if !sources.fit(state)) {
            return Err("its hooks and fields are not those of its state".into());
        }
        let serials = entries.values().filter_map(|it| Some(it.handles?.serial));
        let mut counts = serials.chain([self.globals.steps]);
        if counts.any(|count| count >= u64::MAX / 2) {
            return Err("it counts its steps or its entities too high".into());
        }
        validation::exact_position("a coordinate of its origin", self.globals.origin)
            .map_err(|it| it.to_string())?;
        // A sync in reports a step that is too long, but Bevy's clock would hang on one too short.
        let step = validation::TIME_STEP.check(self.globals.time_step.as_secs_f32().min(1.0));
        step.map(drop).map_err(|problem| problem.to_string())
    }
}

fn check_claims<Id: Ord>(
    noun: &str,
    entries: &Entries,
    claim: fn(Handles) -> Option<Id>,
    ids: impl Iterator<Item = Id>,
) -> Result<(), String> {
    let mut claimed = Vec::from_iter(entries.values().filter_map(|it| it.handles.and_then(claim)));
    claimed.sort_unstable();
    let agree = claimed.into_iter().eq(ids).then_some(());
    agree.ok_or_else(|| format!("its {noun} are not those of its entities"))
}

impl Serialize for PhysicsSnapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.to_bytes().map_err(ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for PhysicsSnapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(&ByteBuf::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
