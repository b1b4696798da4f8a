//! Writing one body's components.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use crate::components::{
    AngularVelocity, ChangeQueue, ExactPosition, LastExactPosition, LastSynced, LinearVelocity,
    Position, Rotation, Sleeping,
};
use crate::world::BodyOutput;

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub struct BodyComponents {
    pub entity: Entity,
    pub last_synced: &'static mut LastSynced,
    pub transform: &'static mut Transform,
    pub position: &'static mut Position,
    pub exact: Option<(&'static mut ExactPosition, &'static mut LastExactPosition)>,
    pub rotation: &'static mut Rotation,
    pub linear_velocity: &'static mut LinearVelocity,
    pub angular_velocity: &'static mut AngularVelocity,
}

impl BodyComponentsItem<'_, '_> {
    #[inline(always)]
    pub fn show(mut self, new: &BodyOutput) -> Option<FollowUp> {
        let last_synced = self.last_synced.bypass_change_detection();
        let position = self.position.map_unchanged(|it| &mut it.0);
        let rotation = self.rotation.map_unchanged(|it| &mut it.0);
        let linear = self.linear_velocity.map_unchanged(|it| &mut it.0);
        let angular = self.angular_velocity.map_unchanged(|it| &mut it.0);
        let mut written = put(
            position,
            &mut last_synced.position,
            (new.pose.position - new.origin).as_vec3(),
        );
        if let Some((exact, mut last)) = self.exact {
            let last = last.bypass_change_detection().0.as_mut();
            written |= last.is_none_or(|last| {
                put(exact.map_unchanged(|it| &mut it.0), last, new.pose.position)
            });
        }
        written |= put(
            rotation,
            &mut last_synced.rotation,
            new.pose.rotation.into(),
        );
        written |= put(
            linear,
            &mut last_synced.linear_velocity,
            new.linear_velocity,
        );
        written |= put(
            angular,
            &mut last_synced.angular_velocity,
            new.angular_velocity,
        );
        if let Some(local) = new.local {
            written |= self.transform.scale != last_synced.local_scale;
            let translation = self
                .transform
                .reborrow()
                .map_unchanged(|it| &mut it.translation);
            if put(
                translation,
                &mut last_synced.local_translation,
                (local.position - new.base).as_vec3(),
            ) {
                written = true;
            } else {
                last_synced.exact_translation = local.position;
            }
            let rotation = self.transform.map_unchanged(|it| &mut it.rotation);
            written |= put(
                rotation,
                &mut last_synced.local_rotation,
                local.rotation.into(),
            );
        }
        let was_asleep = std::mem::replace(&mut last_synced.asleep, new.asleep);
        let asleep = (new.asleep != was_asleep).then_some(new.asleep);
        (written || asleep.is_some()).then_some(FollowUp {
            entity: self.entity,
            written,
            asleep,
        })
    }
}

/// Writes a changed value, unless the game has written its own. Returns whether the game has.
#[inline(always)]
fn put<T: Copy + PartialEq>(mut shown: Mut<T>, last_synced: &mut T, new: T) -> bool {
    // A synced NaN was overridden by another component. Only a NaN differs from itself.
    let was_overruled = || T::ne(last_synced, last_synced);
    let written = *shown != *last_synced && !was_overruled();
    if !written && *last_synced != new {
        (*shown, *last_synced) = (new, new);
    }
    written
}

/// Occasional extra work after writing a body's components, which cannot be done in parallel.
pub struct FollowUp {
    entity: Entity,
    /// The game had written a component, and our change tick now hides that from change detection.
    pub written: bool,
    /// Whether it sleeps, if that has changed.
    asleep: Option<bool>,
}

impl FollowUp {
    pub fn carry_out(self, changes: &mut ChangeQueue, commands: &mut Commands) {
        if self.written {
            changes.moved.push(self.entity);
        }
        match self.asleep {
            Some(true) => _ = commands.entity(self.entity).try_insert(Sleeping),
            Some(false) => _ = commands.entity(self.entity).try_remove::<Sleeping>(),
            None => {}
        }
    }
}
