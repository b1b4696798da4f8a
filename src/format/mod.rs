//! Reads snapshots and recordings of every version of their format.
//!
//! The newest version is what today's types serialise to. Each older one has a module with structs of
//! its own, which say what its files hold and how that becomes today's types. So renaming or reshaping
//! a type stops that module from compiling, rather than stopping old files from opening.
//!
//! Before changing what a released version stores, give it such a module and raise
//! [`archive::VERSION`]. The samples in `tests/data` fail to open if that is forgotten.

#[macro_use]
mod upgrade;
mod v1;

use serde::{Deserialize, Deserializer, de};
use serde_bytes::ByteBuf;

use crate::simulation::archive::{self, Kind};
use crate::{ColliderShape, DecodeError, PhysicsRecording, PhysicsSnapshot};

impl PhysicsSnapshot {
    /// Reads and checks what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let container = archive::open(Kind::Snapshot, bytes)?;
        Self::checked(match container.version {
            1 => v1::read_snapshot(&container)?,
            _ => container.read::<ColliderShape, _>()?,
        })
    }
}

impl PhysicsRecording {
    /// Reads and checks what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let container = archive::open(Kind::Recording, bytes)?;
        let stored = match container.version {
            1 => v1::read_recording(&container)?,
            _ => container.read::<ColliderShape, _>()?,
        };
        Self::checked(stored, bytes.len())
    }
}

impl<'de> Deserialize<'de> for PhysicsSnapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(&ByteBuf::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
