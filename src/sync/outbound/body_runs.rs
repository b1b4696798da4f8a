//! The bodies' components, as runs of rows that different threads can write.

use bevy::prelude::*;

use super::write_body::{BodyComponentsContiguousItem, BodyComponentsItem};
use crate::components::{
    AngularVelocity, ExactPosition, LastExactPosition, LastSynced, LinearVelocity, Position,
    Rotation,
};
use crate::sync::columns::{Column, ROWS_PER_RUN, Run};

macro_rules! bodies {
    ($($field:ident: $Type:ident),*) => {
        pub struct BodyTable<'w> {
            entities: &'w [Entity],
            exact: Option<(Column<'w, ExactPosition>, Column<'w, LastExactPosition>)>,
            $($field: Column<'w, $Type>,)*
        }

        pub struct BodyRun<'a> {
            entities: &'a [Entity],
            exact: Option<(Run<'a, ExactPosition>, Run<'a, LastExactPosition>)>,
            $($field: Run<'a, $Type>,)*
        }

        impl<'w> BodyTable<'w> {
            pub fn new(table: BodyComponentsContiguousItem<'w, '_>) -> Self {
                Self {
                    entities: table.entity,
                    exact: table.exact.map(|(own, last)| (own.into(), last.into())),
                    $($field: table.$field.into(),)*
                }
            }

            pub fn runs(&mut self) -> impl Iterator<Item = BodyRun<'_>> {
                let mut exact = (self.exact.as_mut())
                    .map(|(own, last)| own.runs().zip(last.runs()));
                $(let mut $field = self.$field.runs();)*
                self.entities.chunks(ROWS_PER_RUN).map_while(move |entities| {
                    Some(BodyRun {
                        entities,
                        exact: exact.as_mut().and_then(Iterator::next),
                        $($field: $field.next()?,)*
                    })
                })
            }
        }

        impl BodyRun<'_> {
            #[inline(always)]
            pub fn for_each(&mut self, mut visit: impl FnMut(BodyComponentsItem)) {
                for (row, &entity) in self.entities.iter().enumerate() {
                    visit(BodyComponentsItem {
                        entity,
                        exact: self.exact.as_mut().map(|(own, last)| (own.row(row), last.row(row))),
                        $($field: self.$field.row(row),)*
                    });
                }
            }
        }
    };
}

bodies! {
    last_synced: LastSynced,
    transform: Transform,
    position: Position,
    rotation: Rotation,
    linear_velocity: LinearVelocity,
    angular_velocity: AngularVelocity
}
