//! Inserting a component that a file may have left out.

use bevy::prelude::*;

pub(super) fn insert_some(entity: &mut EntityWorldMut, component: Option<impl Component>) {
    if let Some(component) = component {
        entity.insert(component);
    }
}
