//! Writing one body's components.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use crate::ecs::components::*;
use crate::ecs::hierarchy::Placement;
use crate::ecs::inbox::Inbox;
use crate::math::Pose;
use crate::simulation::{BodyId, State};

/// What a body's components are to show.
#[derive(Clone, Copy)]
pub struct Appearance {
    pub pose: Pose,
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
    pub asleep: bool,
    /// The pose relative to the parent; `None` to leave the `Transform` alone.
    pub local: Option<Pose>,
}

impl Appearance {
    #[inline(always)]
    pub fn of(state: &State, id: BodyId, parent: Option<&Placement>) -> Self {
        let body = state.body(id);
        let pose = body.pose();
        Self {
            pose,
            linear_velocity: body.linear_velocity,
            angular_velocity: body.angular_velocity,
            asleep: state.is_asleep(id),
            local: Some(parent.map_or(pose, |parent| parent.to_local(pose))),
        }
    }
}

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
        (written || asleep.is_some()).then_some(FollowUp {
            entity: self.entity,
            written,
            asleep,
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
}

impl FollowUp {
    pub fn carry_out(self, inbox: &mut Inbox, commands: &mut Commands) {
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
