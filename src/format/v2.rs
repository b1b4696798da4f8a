//! Format 2, the newest, which is what today's types serialise to.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::rewind::{Entry, Globals, MovingBodies, ReplayLog, Sources};
use crate::simulation::State;

#[derive(Serialize, Deserialize)]
pub struct StoredSnapshot<'a> {
    pub state: Cow<'a, State>,
    pub motion: MovingBodies,
    pub entries: Vec<Cow<'a, Entry>>,
    pub globals: Cow<'a, Globals>,
    pub sources: Sources,
}

#[derive(Serialize, Deserialize)]
pub struct StoredRecording<'a> {
    pub replay_log: Cow<'a, ReplayLog>,
    /// A snapshot, in a container of its own.
    pub end: ByteBuf,
    pub labels: BTreeMap<u64, String>,
    pub anomaly: Option<String>,
}
