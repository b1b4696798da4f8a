//! The part of intake that runs in every step, changes or none.

use bevy::ecs::query::ArchetypeFilter;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

use super::motion::Steering;
use super::settings::SettingsIntake;
use crate::components::*;
use crate::sync::change_scan::{OwnWrites, Watch};
use crate::world::PhysicsWorld;

/// The only components of static bodies that must be searched.
#[derive(SystemParam)]
pub struct Poses<'w, 's, F: ArchetypeFilter + 'static>(
    Watch<'w, 's, Transform, F>,
    Watch<'w, 's, Position, F>,
    Watch<'w, 's, Rotation, F>,
);

impl<F: ArchetypeFilter> Poses<'_, '_, F> {
    pub fn find(&self, own: OwnWrites, written: &mut Vec<Entity>) {
        self.0.find(own, written);
        self.1.find(own, written);
        self.2.find(own, written);
    }
}

macro_rules! scans {
    ($name:ident; $($field:ident: $Type:ident,)*) => {
        #[derive(SystemParam)]
        pub struct $name<'w, 's> {
            $($field: Watch<'w, 's, $Type>,)*
        }

        impl $name<'_, '_> {
            fn find(&self, own: OwnWrites, written: &mut Vec<Entity>) {
                $(self.$field.find(own, written);)*
            }
        }
    };
}

with_mutable_properties!(scans! { PropertyScans; });
with_joints!(scans! { JointScans; });

/// The components that define a body or a joint, and can be written in place.
#[derive(SystemParam)]
pub struct Definitions<'w, 's>(PropertyScans<'w, 's>, JointScans<'w, 's>);

impl Definitions<'_, '_> {
    pub fn find(&self, own: OwnWrites, written: &mut Vec<Entity>) {
        self.0.find(own, written);
        self.1.find(own, written);
    }
}

/// Finds all that the game has written, and syncs the settings and plain writes to velocities in.
pub fn search(
    (mut physics, mut inbox): (ResMut<PhysicsWorld>, ResMut<Inbox>),
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
    settings: SettingsIntake,
    poses: Poses<With<Tracked>>,
    definitions: Definitions,
    mut steering: Steering,
) {
    settings.take(&mut physics);
    let Inbox { redefined, moved } = &mut *inbox;
    poses.find(*own, moved);
    definitions.find(*own, redefined);
    steering.take(&mut physics, *own, moved);
    own.searched = ticks.this_run();
}

/// Looks only for the writes whose order matters, among these bodies and the ancestors. Writes to
/// velocities give the same state in any order.
pub fn glance<F: ArchetypeFilter + 'static>(
    mut inbox: ResMut<Inbox>,
    own: Res<OwnWrites>,
    poses: Poses<F>,
    ancestors: Watch<Transform, (With<Tracked>, Without<Seen>)>,
    definitions: Definitions,
) {
    let Inbox { redefined, moved } = &mut *inbox;
    poses.find(*own, moved);
    definitions.find(*own, redefined);
    ancestors.find(*own, moved);
}
