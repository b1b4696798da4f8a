//! Modules for `#[serde(with)]`, for the components that a snapshot stores in a different form.

use bevy::ecs::entity_disabling::Disabled;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::components::{Collider, ContactHook, ForceField};
use crate::geometry::{ColliderShape, MAX_NESTING};
use crate::simulation::archive::ShapeTable;
use crate::simulation::{Field, Hook};

/// Declares a module that stores an optional, boxed component as the `$form` that it converts to.
macro_rules! stored_as {
    ($module:ident: $component:ty => $form:ty, $to:expr, $from:expr) => {
        pub mod $module {
            use super::*;

            type Saved = Option<Box<$component>>;

            pub fn serialize<S: Serializer>(saved: &Saved, to: S) -> Result<S::Ok, S::Error> {
                saved.as_deref().map($to).serialize(to)
            }

            pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Saved, D::Error> {
                Ok(Option::<$form>::deserialize(from)?.map($from).map(Box::new))
            }
        }
    };
}

// A snapshot stores only that there was a function, and takes it from the app that restores.
stored_as!(hook: ContactHook => Hook, |it| &it.0, ContactHook);
stored_as!(field: ForceField => Field, |it| &it.0, ForceField);
// Bevy does not implement serde for `Disabled`.
stored_as!(disabled: Disabled => bool, |_| true, |_| Disabled);

/// A collider as a snapshot stores it. Unlike a collider's own serde form, it keeps a shared shape shared.
#[derive(Clone, Serialize, Deserialize)]
pub enum StoredCollider {
    /// An index in the container's shapes.
    Sound(u32),
    Refused(ColliderShape),
}

impl StoredCollider {
    pub fn of(collider: &Collider, shapes: &mut ShapeTable) -> Self {
        match collider.solid() {
            Ok(solid) => Self::Sound(shapes.index_of(solid)),
            Err(_) => Self::Refused(pruned(collider.shape(), MAX_NESTING)),
        }
    }

    pub fn into_collider(self, shapes: &ShapeTable) -> Result<Collider, String> {
        match self {
            Self::Sound(index) => shapes.get(index).map(Collider::of_solid),
            Self::Refused(shape) => Ok(shape.into()),
        }
    }
}

/// The stored format limits nesting depth. Compounds beyond this depth are emptied, so they are still invalid.
fn pruned(shape: &ColliderShape, depth: usize) -> ColliderShape {
    let ColliderShape::Compound { parts } = shape else {
        return shape.clone();
    };
    let parts = parts.iter().filter_map(|(position, rotation, part)| {
        Some((*position, *rotation, pruned(part, depth.checked_sub(1)?)))
    });
    ColliderShape::Compound {
        parts: parts.collect(),
    }
}
