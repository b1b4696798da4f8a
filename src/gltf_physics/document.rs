//! A glTF document whose indices are all in range, and the lists that the extensions add to it.

use gltf::Document;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::schema::{BODIES, Parsed, parse};

/// Earlier drafts and rival extensions, which are named rather than ignored.
const OTHER_PHYSICS: [&str; 8] = [
    "KHR_rigid_bodies",
    "KHR_collision_shapes",
    "MSFT_rigid_bodies",
    "MSFT_collision_primitives",
    "OMI_collider",
    "OMI_physics_body",
    "OMI_physics_joint",
    "OMI_physics_shape",
];

/// Whether the file has physics of any kind.
pub fn has_physics(document: &Document) -> bool {
    let is_physical = |node: gltf::Node| node.extension_value(BODIES).is_some();
    document.nodes().any(is_physical) || other_physics(document).next().is_some()
}

pub fn other_physics(document: &Document) -> impl Iterator<Item = &str> {
    let used = document.extensions_used();
    used.filter(|name| OTHER_PHYSICS.contains(name))
}

/// One of the lists at the top of the file.
#[derive(Clone, Copy)]
pub struct List<'a> {
    key: &'static str,
    pub items: &'a [Value],
}

impl<'a> List<'a> {
    pub fn new(document: &'a Document, extension: &str, key: &'static str) -> Self {
        let list = document.extension_value(extension);
        let items = list.and_then(|it| it.get(key)?.as_array());
        Self {
            key,
            items: items.map_or(&[], Vec::as_slice),
        }
    }

    /// Reads an item and makes something of it. An error names the item.
    pub fn read<T: DeserializeOwned, U>(
        self,
        index: usize,
        notes: &mut Vec<String>,
        make: impl FnOnce(T, &mut Vec<String>) -> Parsed<U>,
    ) -> Parsed<U> {
        let (key, count) = (self.key, self.items.len());
        let item = self.items.get(index);
        let item =
            item.ok_or_else(|| format!("there is no {key}[{index}]: the file has {count}"))?;
        let made = parse(item, notes).and_then(|item| make(item, notes));
        made.map_err(|cause| format!("{key}[{index}]: {cause}"))
    }
}
