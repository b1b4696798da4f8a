//! What a snapshot holds.

use std::sync::Arc;

use bevy::ecs::world::WorldId;

use super::buffer_pool::Bulk;
use super::entry::Entries;
use super::functions::Sources;
use super::globals::Surroundings;
use super::ticks::Moment;

pub struct Content {
    pub origin: Origin,
    pub bulk: Bulk,
    pub entries: Arc<Entries>,
    pub surroundings: Surroundings,
}

pub enum Origin {
    /// It was saved in this world, at this moment.
    World(WorldId, Moment),
    /// It was read from bytes, and so lacks its functions.
    Bytes(Sources),
}
