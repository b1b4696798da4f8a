//! The container of everything that is stored: a header, the shapes, a value, and a checksum.
//!
//! | Bytes | Hold |
//! | --- | --- |
//! | 8 | `IMPETUS`, and a letter for the [`Kind`] |
//! | 4 | the format's version, little-endian like the rest |
//! | 8 | the length of the next row |
//! | any | the shapes and then the value, in MessagePack with named fields |
//! | 4 | the CRC-32 of all before it |
//!
//! If some grids of voxels are stored as differences from others, a map of those follows the value.
//! If some meshes have been decomposed, a map from each to its decomposition follows that.
//!
//! Every version has this container. `bevy_impetus` says what each holds, in its module `format`.

use std::io::Cursor;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ShapeTable;
use super::shape_table::{Bases, Decompositions};
use crate::geometry::ColliderShape;

const MAGIC: &[u8; 7] = b"IMPETUS";
/// The version that is written.
pub const VERSION: u32 = 2;
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;
/// Allows the most deeply nested compound, and keeps worse from overflowing the stack.
const MAX_DEPTH: usize = 80;

/// What a container holds.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Kind {
    Snapshot = b'S',
    Recording = b'R',
}

/// Why stored bytes cannot be read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// They are something else.
    #[error("it is not a physics {expected}")]
    WrongKind {
        /// "snapshot" or "recording".
        expected: &'static str,
    },
    /// They stop early.
    #[error("it is cut short: it ends after {length} bytes")]
    CutShort {
        /// How many bytes there are.
        length: usize,
    },
    /// They are not as they were written.
    #[error("it is damaged: its checksum is wrong")]
    Damaged,
    /// A later release wrote them, in a format that this one does not know.
    #[error("it has format {version}, and this release reads formats up to {VERSION}")]
    TooNew {
        /// The version of their format.
        version: u32,
    },
    /// The checksum is right, but what they describe cannot be simulated.
    #[error("its content is not valid: {0}")]
    Invalid(String),
}

impl Kind {
    /// How many bytes tell the kind.
    pub const MARK_BYTES: u64 = MAGIC.len() as u64 + 1;

    /// Whether the bytes begin as a container of this kind does.
    pub fn begins(self, bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC) && bytes.get(MAGIC.len()) == Some(&(self as u8))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Snapshot => "snapshot",
            Self::Recording => "recording",
        }
    }
}

/// `shapes` holds the shapes whose indices are in the value.
pub fn encode(kind: Kind, shapes: &ShapeTable, value: &impl Serialize) -> Vec<u8> {
    try_encode(kind, shapes, value).expect("what this crate stores can be written to memory")
}

/// For a game's own types, whose `Serialize` may refuse.
pub fn try_encode(
    kind: Kind,
    shapes: &ShapeTable,
    value: &impl Serialize,
) -> Result<Vec<u8>, String> {
    let refusal = |error: rmp_serde::encode::Error| error.to_string();
    let (decompositions, (shapes, bases)) = (shapes.decompositions(), shapes.written());
    let mut content = rmp_serde::to_vec_named(&shapes).map_err(refusal)?;
    content.extend(rmp_serde::to_vec_named(value).map_err(refusal)?);
    if !(bases.is_empty() && decompositions.is_empty()) {
        content.extend(rmp_serde::to_vec(&bases).map_err(refusal)?);
    }
    if !decompositions.is_empty() {
        content.extend(rmp_serde::to_vec(decompositions).map_err(refusal)?);
    }
    let length = (content.len() as u64).to_le_bytes();
    let header = [&MAGIC[..], &[kind as u8], &VERSION.to_le_bytes(), &length].concat();
    let mut bytes = [header, content].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Ok(bytes)
}

/// Bytes whose header and checksum are right.
pub struct Container<'a> {
    /// From 1 to [`VERSION`].
    pub version: u32,
    content: &'a [u8],
}

impl Container<'_> {
    /// Reads the shapes and the value, as the types that its version has for them.
    pub fn read<Shape, T>(&self) -> Result<(ShapeTable, T), DecodeError>
    where
        Shape: DeserializeOwned + Into<ColliderShape>,
        T: DeserializeOwned,
    {
        let mut reader = reader(self.content);
        let shapes = Vec::<Shape>::deserialize(&mut reader).map_err(invalid)?;
        let value = T::deserialize(&mut reader).map_err(invalid)?;
        let mut next_map = || {
            let is_there = reader.position() < self.content.len() as u64;
            let map = is_there.then(|| Deserialize::deserialize(&mut reader));
            map.transpose()
                .map(Option::unwrap_or_default)
                .map_err(invalid)
        };
        let (bases, decompositions): (Bases, Decompositions) = (next_map()?, next_map()?);
        let shapes =
            ShapeTable::read(shapes.into_iter().map(Into::into), &bases).map_err(invalid)?;
        shapes.adopt(&decompositions).map_err(invalid)?;
        Ok((shapes, value))
    }
}

fn invalid(error: impl ToString) -> DecodeError {
    DecodeError::Invalid(error.to_string())
}

/// For a type that is the same in every version, as a game's own are.
pub fn decode<T: DeserializeOwned>(
    kind: Kind,
    bytes: &[u8],
) -> Result<(ShapeTable, T), DecodeError> {
    open(kind, bytes)?.read::<ColliderShape, T>()
}

type Reader<'a> = rmp_serde::Deserializer<rmp_serde::decode::ReadReader<Cursor<&'a [u8]>>>;

/// It takes memory only as bytes arrive, whatever lengths they claim.
pub(super) fn reader(bytes: &[u8]) -> Reader<'_> {
    let mut reader = rmp_serde::Deserializer::new(Cursor::new(bytes));
    reader.set_max_depth(MAX_DEPTH);
    reader
}

pub fn open(kind: Kind, bytes: &[u8]) -> Result<Container<'_>, DecodeError> {
    let start = MAGIC.iter().copied().chain([kind as u8]);
    if !start.zip(bytes).all(|(expected, &byte)| expected == byte) {
        let expected = kind.name();
        return Err(DecodeError::WrongKind { expected });
    }
    let cut_short = DecodeError::CutShort {
        length: bytes.len(),
    };
    let Some((sealed, checksum)) = bytes.split_last_chunk::<CHECKSUM_BYTES>() else {
        return Err(cut_short);
    };
    let Some((header, content)) = sealed.split_first_chunk::<HEADER_BYTES>() else {
        return Err(cut_short);
    };
    let [_, _, _, _, _, _, _, _, a, b, c, d, length @ ..] = *header;
    let version = u32::from_le_bytes([a, b, c, d]);
    if u64::from_le_bytes(length) > content.len() as u64 {
        Err(cut_short)
    } else if crc32fast::hash(sealed) != u32::from_le_bytes(*checksum) {
        Err(DecodeError::Damaged)
    } else if version > VERSION {
        Err(DecodeError::TooNew { version })
    } else if version == 0 {
        Err(invalid("there is no format 0"))
    } else {
        Ok(Container { version, content })
    }
}
