//! For `#[serde(with)]`: stores a solid once however many share it, and shares it again when read.
//!
//! Serde hands no context down to a field, so the container's list of solids is kept by the thread.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serializer, de, ser};

use crate::geometry::Solid;

#[derive(Default)]
struct Page {
    solids: Vec<Arc<Solid>>,
    places: HashMap<*const Solid, u32>,
}

thread_local! {
    static SHELF: RefCell<Option<Page>> = const { RefCell::new(None) };
}

fn with_shelf<T>(solids: Vec<Arc<Solid>>, work: impl FnOnce() -> T) -> (Vec<Arc<Solid>>, T) {
    let places = HashMap::new();
    let outer = SHELF.replace(Some(Page { solids, places }));
    let result = work();
    (SHELF.replace(outer).unwrap_or_default().solids, result)
}

/// Gives the solids that `write` has named, in the order in which it first did.
pub(super) fn collect<T>(write: impl FnOnce() -> T) -> (Vec<Arc<Solid>>, T) {
    with_shelf(Vec::new(), write)
}

pub(super) fn offer<T>(solids: Vec<Arc<Solid>>, read: impl FnOnce() -> T) -> T {
    with_shelf(solids, read).1
}

pub fn serialize<S: Serializer>(solid: &Arc<Solid>, serializer: S) -> Result<S::Ok, S::Error> {
    let place = SHELF.with_borrow_mut(|page| {
        let Page { solids, places } = page.as_mut()?;
        Some(*places.entry(Arc::as_ptr(solid)).or_insert_with(|| {
            solids.push(solid.clone());
            solids.len() as u32 - 1
        }))
    });
    let place = place.ok_or_else(|| ser::Error::custom("a shape is stored only in a container"))?;
    serializer.serialize_u32(place)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Solid>, D::Error> {
    let place = u32::deserialize(deserializer)?;
    let solid = SHELF.with_borrow(|page| page.as_ref()?.solids.get(place as usize).cloned());
    solid.ok_or_else(|| de::Error::custom(format_args!("there is no shape {place}")))
}
