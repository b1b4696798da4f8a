//! Finds the components that the game wrote. This part of a sync in runs in every step, even if nothing changed.

use bevy::ecs::query::ArchetypeFilter;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

use super::motion::VelocityWrites;
use super::settings::SettingsSync;
use crate::components::*;
use crate::sync::change_scan::{ChangeScan, OwnWrites};
use crate::world::PhysicsWorld;

/// The pose components, which are the only ones that must be scanned on static bodies.
#[derive(SystemParam)]
pub struct Poses<'w, 's, F: ArchetypeFilter + 'static>(
    ChangeScan<'w, 's, Transform, F>,
    ChangeScan<'w, 's, Position, F>,
    ChangeScan<'w, 's, Rotation, F>,
    ChangeScan<'w, 's, ExactPosition, F>,
);

impl<F: ArchetypeFilter> Poses<'_, '_, F> {
    pub fn find(&self, own: OwnWrites, written: &mut Vec<Entity>) {
        self.0.find(own, written);
        self.1.find(own, written);
        self.2.find(own, written);
        self.3.find(own, written);
    }
}

macro_rules! scans {
    ($name:ident; $($field:ident: $Type:ident,)*) => {
        #[derive(SystemParam)]
        pub struct $name<'w, 's> {
            $($field: ChangeScan<'w, 's, $Type>,)*
        }

        impl $name<'_, '_> {
            fn find(&self, own: OwnWrites, written: &mut Vec<Entity>) {
                $(self.$field.find(own, written);)*
            }
        }
    };
}

with_mutable_properties!(scans! { PropertyScans; });

macro_rules! shared_scan {
    ($($field:ident: $Type:ident,)*) => {
        #[derive(SystemParam)]
        pub struct RareScan<'w, 's> {
            query: Query<'w, 's, (Entity, AnyOf<($(Ref<'static, $Type>,)*)>)>,
            ticks: SystemChangeTick,
        }

        impl RareScan<'_, '_> {
            fn find(&self, own: OwnWrites, written: &mut Vec<Entity>) {
                for (entity, ($($field,)*)) in &self.query {
                    let mut ticks = [$($field.map(|it| it.last_changed()),)*].into_iter().flatten();
                    if ticks.any(|tick| tick.is_newer_than(own.searched, self.ticks.this_run())) {
                        written.push(entity);
                    }
                }
            }
        }
    };
}

with_rare_properties!(shared_scan! {});
with_joints!(scans! { JointScans; damping: JointDamping, });

/// The components that define a body or a joint, and can be written in place.
#[derive(SystemParam)]
pub struct Definitions<'w, 's>(PropertyScans<'w, 's>, JointScans<'w, 's>, RareScan<'w, 's>);

impl Definitions<'_, '_> {
    pub fn find(&self, own: OwnWrites, written: &mut Vec<Entity>) {
        self.0.find(own, written);
        self.2.find(own, written);
        self.1.find(own, written);
    }
}

/// Finds everything that the game has written, in any world.
pub fn detect_changes(
    mut changes: ResMut<ChangeQueue>,
    (mut own, ticks): (ResMut<OwnWrites>, SystemChangeTick),
    poses: Poses<With<Tracked>>,
    definitions: Definitions,
    linear: ChangeScan<LinearVelocity, With<Movable>>,
    angular: ChangeScan<AngularVelocity, With<Movable>>,
) {
    poses.find(*own, &mut changes.placed);
    definitions.find(*own, &mut changes.redefined);
    linear.find(*own, &mut changes.steered);
    angular.find(*own, &mut changes.steered);
    own.searched = ticks.this_run();
}

/// A quicker scan, for moving bodies and ancestors whose pose was written. The next full scan finds them again.
pub fn peek_at_moves(
    own: Res<OwnWrites>,
    poses: Poses<With<Movable>>,
    ancestors: ChangeScan<Transform, (With<Tracked>, Without<LastSynced>)>,
) -> Vec<Entity> {
    let mut moved = Vec::new();
    poses.find(*own, &mut moved);
    ancestors.find(*own, &mut moved);
    moved
}

/// These need no work list.
pub fn sync_settings_and_velocities(
    mut physics: ResMut<PhysicsWorld>,
    mut settings: SettingsSync,
    mut velocities: VelocityWrites,
) {
    settings.sync(&mut physics);
    velocities.sync(&mut physics);
}
