//! Snapshots as bytes, for a file or a late joiner.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize, Serializer, ser};

use super::entry::Entry;
use super::functions::Sources;
use super::ledger::Entries;
use super::motion::Motion;
use super::spares::Bulk;
use super::surroundings::Surroundings;
use super::{Content, Origin, PhysicsSnapshot, SnapshotError};
use crate::ecs::gate;
use crate::ecs::registry::Roles;
use crate::simulation::State;
use crate::simulation::archive::{self, DecodeError, Kind};

#[derive(Serialize, Deserialize)]
pub struct StoredSnapshot<'a> {
    pub state: Cow<'a, State>,
    #[serde(with = "crate::ecs::stored")]
    pub motion: Motion,
    pub entries: Vec<Cow<'a, Entry>>,
    pub surroundings: Cow<'a, Surroundings>,
    pub sources: Sources,
}

impl PhysicsSnapshot {
    /// The snapshot with a version and a checksum. Its serde form is these bytes.
    ///
    /// They cannot hold the functions given to [`ContactHook::new`](crate::ContactHook::new) and
    /// [`ForceField::new`](crate::ForceField::new). Restoring takes each from the entity that stands
    /// for its owner, and sends a [`PhysicsError`](crate::PhysicsError) if that has none.
    ///
    /// # Errors
    ///
    /// When serde refuses a component that was [added](crate::SnapshotApp), or another has its name.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SnapshotError> {
        let (bytes, refusals) = self.encode();
        refusals.into_iter().next().map_or(Ok(bytes), Err)
    }

    /// A recording is worth having without a component of the game's.
    pub(crate) fn serialize_for_replay<S: Serializer>(
        &self,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let (bytes, refusals) = self.encode();
        refusals.first().inspect(|refusal| log::warn!("{refusal}"));
        serializer.serialize_bytes(&bytes)
    }

    /// With why each component that is left out could not be written.
    fn encode(&self) -> (Vec<u8>, Vec<SnapshotError>) {
        let mut refusals = Vec::new();
        let Content {
            origin,
            bulk,
            entries,
            surroundings,
        } = &*self.0;
        let mut ordered = Vec::from_iter(entries.values().map(|entry| &**entry));
        ordered.sort_unstable_by_key(|entry| entry.order());
        let stored = StoredSnapshot {
            state: Cow::Borrowed(&bulk.state),
            motion: bulk.motion.clone(),
            sources: match origin {
                Origin::Bytes(sources) => sources.clone(),
                Origin::World(..) => Sources::of(&bulk.state, entries, &ordered),
            },
            entries: ordered
                .into_iter()
                .map(|entry| entry.encoded(&mut refusals))
                .collect(),
            surroundings: Cow::Borrowed(surroundings),
        };
        (archive::encode(Kind::Snapshot, &stored), refusals)
    }

    pub(crate) fn checked(stored: StoredSnapshot) -> Result<Self, DecodeError> {
        let entries = stored.entries.into_iter().map(Cow::into_owned);
        let content = Content {
            entries: Arc::new(entries.map(|it| (it.entity, Arc::new(it))).collect()),
            bulk: Bulk::new(stored.state.into_owned(), stored.motion),
            surroundings: stored.surroundings.into_owned(),
            origin: Origin::Bytes(stored.sources),
        };
        content.check().map_err(DecodeError::Invalid)?;
        Ok(Self(Arc::new(content)))
    }

    /// Whether it goes on bit for bit. One that another version of the simulation stored, even under
    /// the same number, has only its bodies, colliders and joints, and finds their contacts anew.
    pub fn is_exact(&self) -> bool {
        self.0.bulk.state.is_exact()
    }
}

impl Content {
    /// The state has been checked by itself, and intake checks the components.
    fn check(&self) -> Result<(), String> {
        let (state, entries) = (&self.bulk.state, &self.entries);
        check_claims("bodies", entries, |roles| roles.body, state.body_ids())?;
        check_claims("colliders", entries, |it| it.collider, state.collider_ids())?;
        check_claims("joints", entries, |roles| roles.joint, state.joint_ids())?;
        let bodies = BTreeSet::from_iter(state.body_ids());
        if !self.surroundings.bodies().all(|id| bodies.contains(&id)) {
            return Err("a force or a goal is for no body".into());
        }
        if matches!(&self.origin, Origin::Bytes(sources) if !sources.fit(state)) {
            return Err("its hooks and fields are not those of its state".into());
        }
        let serials = entries.values().filter_map(|it| Some(it.roles?.serial));
        let mut counts = serials.chain([self.surroundings.steps]);
        if counts.any(|count| count >= u64::MAX / 2) {
            return Err("it counts its steps or its entities too high".into());
        }
        // Intake reports a step that is too long, but Bevy's clock would hang on one too short.
        let step = gate::TIME_STEP.check(self.surroundings.time_step.as_secs_f32().min(1.0));
        step.map(drop).map_err(|problem| problem.to_string())
    }
}

fn check_claims<Id: Ord>(
    noun: &str,
    entries: &Entries,
    claim: fn(Roles) -> Option<Id>,
    ids: impl Iterator<Item = Id>,
) -> Result<(), String> {
    let mut claimed = Vec::from_iter(entries.values().filter_map(|it| it.roles.and_then(claim)));
    claimed.sort_unstable();
    let agree = claimed.into_iter().eq(ids).then_some(());
    agree.ok_or_else(|| format!("its {noun} are not those of its entities"))
}

impl Serialize for PhysicsSnapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.to_bytes().map_err(ser::Error::custom)?)
    }
}
