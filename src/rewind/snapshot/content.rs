//! What a snapshot holds.

use std::sync::Arc;

use bevy::ecs::world::WorldId as AppId;

use super::buffer_pool::Buffers;
use super::entry::Entries;
use super::functions::Sources;
use super::globals::Globals;
use super::ticks::LongTick;
use crate::world::WorldId;

pub struct Content {
    pub origin: Origin,
    pub buffers: Buffers,
    pub entries: Arc<Entries>,
    pub globals: Globals,
}

pub enum Origin {
    /// It was saved in this world, at this moment.
    World((AppId, WorldId), LongTick),
    /// It was read from bytes, so it lacks the functions of its hooks and fields.
    Bytes(Sources),
}
