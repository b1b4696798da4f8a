//! The data that a game puts on a collider for contact hooks to read.
//!
//! Values are kept as bytes, so the state can be stored and read without knowing their types. A
//! hook is always given what those bytes decode to, and so sees the same before and after a restore.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// How deeply a value may nest. It keeps damaged bytes from overflowing the stack.
const MAX_DEPTH: usize = 64;

/// Values by the names of their types, and a set of tags. Clones share them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HookData(Option<Arc<Content>>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Content {
    values: BTreeMap<String, Value>,
    tags: BTreeSet<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Value {
    bytes: ByteBuf,
    /// Filled by the first read.
    #[serde(skip)]
    decoded: OnceLock<Option<Arc<dyn Any + Send + Sync>>>,
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

fn decode_value<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    reader.set_max_depth(MAX_DEPTH);
    T::deserialize(&mut reader).map_err(|it| it.to_string())
}

impl HookData {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    fn content_mut(&mut self) -> &mut Content {
        Arc::make_mut(self.0.get_or_insert_default())
    }

    /// Adds or replaces the value with this name. It fails unless the value can be stored and read
    /// back.
    pub fn set<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        value: &T,
    ) -> Result<(), String> {
        let bytes = rmp_serde::to_vec_named(value).map_err(|it| it.to_string())?;
        decode_value::<T>(&bytes)?;
        let value = Value {
            bytes: bytes.into(),
            decoded: OnceLock::new(),
        };
        self.content_mut().values.insert(name.into(), value);
        Ok(())
    }

    /// A name must always be read as the same type.
    pub fn get<T: DeserializeOwned + Any + Send + Sync>(&self, name: &str) -> Option<&T> {
        let Value { bytes, decoded } = self.0.as_ref()?.values.get(name)?;
        let decoded = decoded.get_or_init(|| Some(Arc::new(decode_value::<T>(bytes).ok()?)));
        decoded.as_deref()?.downcast_ref()
    }

    pub fn tags(&self) -> impl Iterator<Item = u64> {
        self.0.iter().flat_map(|it| &it.tags).copied()
    }

    pub fn has_tag(&self, tag: u64) -> bool {
        self.0.as_ref().is_some_and(|it| it.tags.contains(&tag))
    }

    pub fn set_tags(&mut self, tags: BTreeSet<u64>) {
        if !self.tags().eq(tags.iter().copied()) {
            self.content_mut().tags = tags;
        }
    }

    /// Renames its tags.
    pub fn retag(&mut self, rename: impl FnMut(u64) -> u64) {
        let tags = self.tags().map(rename).collect();
        self.set_tags(tags);
    }
}
