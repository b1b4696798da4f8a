//! Writing one body's components.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use crate::components::{
    AngularVelocity, Inbox, LinearVelocity, Position, Rotation, Seen, Sleeping,
};
use crate::error::PhysicsProblem;
use crate::world::{Appearance, Faults};

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Display {
    pub entity: Entity,
    pub seen: &'static mut Seen,
    transform: &'static mut Transform,
    position: &'static mut Position,
    rotation: &'static mut Rotation,
    linear_velocity: &'static mut LinearVelocity,
    angular_velocity: &'static mut AngularVelocity,
}

impl DisplayItem<'_, '_> {
    #[inline(always)]
    pub fn show(mut self, new: &Appearance) -> Option<FollowUp> {
        let seen = self.seen.bypass_change_detection();
        let position = self.position.map_unchanged(|it| &mut it.0);
        let rotation = self.rotation.map_unchanged(|it| &mut it.0);
        let linear = self.linear_velocity.map_unchanged(|it| &mut it.0);
        let angular = self.angular_velocity.map_unchanged(|it| &mut it.0);
        let mut written = put(position, &mut seen.position, new.pose.position);
        written |= put(rotation, &mut seen.rotation, new.pose.rotation.into());
        written |= put(linear, &mut seen.linear_velocity, new.linear_velocity);
        written |= put(angular, &mut seen.angular_velocity, new.angular_velocity);
        if let Some(local) = new.local {
            written |= self.transform.scale != seen.local_scale;
            let translation = self
                .transform
                .reborrow()
                .map_unchanged(|it| &mut it.translation);
            written |= put(translation, &mut seen.local_translation, local.position);
            let rotation = self.transform.map_unchanged(|it| &mut it.rotation);
            written |= put(rotation, &mut seen.local_rotation, local.rotation.into());
        }
        let was_asleep = std::mem::replace(&mut seen.asleep, new.asleep);
        let asleep = (new.asleep != was_asleep).then_some(new.asleep);
        let went_far = new.is_far && !seen.is_far;
        seen.is_far = new.is_far;
        (written || went_far || asleep.is_some()).then_some(FollowUp {
            entity: self.entity,
            written,
            asleep,
            went_far,
        })
    }
}

/// Writes a value that is new, unless the game has written its own; returns whether it has.
#[inline(always)]
fn put<T: Copy + PartialEq>(mut shown: Mut<T>, seen: &mut T, new: T) -> bool {
    // A NaN that has been seen was overruled by another component. It alone differs from itself.
    let was_overruled = || T::ne(seen, seen);
    let written = *shown != *seen && !was_overruled();
    if !written && *seen != new {
        (*shown, *seen) = (new, new);
    }
    written
}

/// The rare work that showing a body leaves, which cannot be done in parallel.
pub struct FollowUp {
    entity: Entity,
    /// The game had written a component, and our change tick now hides that from the search.
    pub written: bool,
    /// Whether it sleeps, if that has changed.
    asleep: Option<bool>,
    went_far: bool,
}

impl FollowUp {
    pub fn carry_out(self, inbox: &mut Inbox, faults: &mut Faults, commands: &mut Commands) {
        if self.went_far {
            faults.note(self.entity, PhysicsProblem::FarFromOrigin);
        }
        if self.written {
            inbox.moved.push(self.entity);
        }
        match self.asleep {
            Some(true) => _ = commands.entity(self.entity).try_insert(Sleeping),
            Some(false) => _ = commands.entity(self.entity).try_remove::<Sleeping>(),
            None => {}
        }
    }
}
