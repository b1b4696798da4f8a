//! The optional components of a body, as scene files read and write them.

use bevy::prelude::*;

use super::insert::insert_some;
use crate::components::*;

macro_rules! properties {
    ($($field:ident: $Type:ident,)*) => {
        #[derive(Clone, Copy, Debug, Default)]
        pub struct Properties {
            $(pub $field: Option<$Type>,)*
        }

        impl Properties {
            pub fn of(entity: EntityRef) -> Self {
                Self {
                    $($field: entity.get().copied(),)*
                }
            }

            pub fn insert(self, entity: &mut EntityWorldMut) {
                $(insert_some(entity, self.$field);)*
            }
        }
    };
}

with_properties!(properties! {});
