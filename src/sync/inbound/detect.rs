//! The part of intake that runs in every step, changes or none.

use bevy::ecs::query::ArchetypeFilter;
use bevy::ecs::system::{SystemChangeTick, SystemParam};
use bevy::prelude::*;

use super::motion::Steering;
use super::settings::SettingsIntake;
use crate::components::{
    AngularDamping, ConstantForce, ConstantTorque, DistanceJoint, FixedJoint, GravityScale, Inbox,
    LinearDamping, LockedAxes, Mass, Position, PrismaticJoint, RevoluteJoint, Rotation, Seen,
    SphericalJoint, Tracked,
};
use crate::sync::change_scan::{OwnWrites, Watch};
use crate::world::PhysicsWorld;

/// The only components of static bodies that must be searched.
#[derive(SystemParam)]
pub struct Poses<'w, 's, F: ArchetypeFilter + 'static>(
    Watch<'w, 's, Transform, F>,
    Watch<'w, 's, Position, F>,
    Watch<'w, 's, Rotation, F>,
);

#[derive(SystemParam)]
pub struct Definitions<'w, 's>(
    Watch<'w, 's, Mass>,
    Watch<'w, 's, GravityScale>,
    Watch<'w, 's, LinearDamping>,
    Watch<'w, 's, AngularDamping>,
    Watch<'w, 's, LockedAxes>,
    Watch<'w, 's, ConstantForce>,
    Watch<'w, 's, ConstantTorque>,
    Watch<'w, 's, DistanceJoint>,
    Watch<'w, 's, SphericalJoint>,
    Watch<'w, 's, RevoluteJoint>,
    Watch<'w, 's, PrismaticJoint>,
    Watch<'w, 's, FixedJoint>,
);

/// Calls `find` on the numbered fields.
macro_rules! find_in {
    ($watches:ident, $own:expr, $written:expr; $($field:tt)*) => {
        $($watches.$field.find($own, $written);)*
    };
}

impl<F: ArchetypeFilter> Poses<'_, '_, F> {
    pub fn find(&self, own: OwnWrites, written: &mut Vec<Entity>) {
        find_in!(self, own, written; 0 1 2);
    }
}

impl Definitions<'_, '_> {
    pub fn find(&self, own: OwnWrites, written: &mut Vec<Entity>) {
        find_in!(self, own, written; 0 1 2 3 4 5 6 7 8 9 10 11);
    }
}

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
