//! The components that every step writes. They are copied whole, and restored over the entries' values.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use super::cache::SnapshotCache;
use crate::components::{
    AngularVelocity, AppliedLoads, LastSynced, LinearVelocity, Movable, Position, Rotation,
    Sleeping,
};
use crate::world::{PhysicsWorld, WorldIndex};

/// What the components of each dynamic and kinematic body held. With one world, they are in the order of Bevy's
/// tables.
pub type MovingBodies = Vec<(Entity, LastSynced)>;
/// The forces and impulses that were queued for the next step.
pub type Loads = Vec<(Entity, AppliedLoads)>;

pub fn save(world: &mut World, motion: &mut MovingBodies) -> Loads {
    let loads = world.run_system_cached_with(copy_out, motion);
    loads.unwrap_or_default()
}

pub fn restore(world: &mut World, motion: &[(Entity, LastSynced)]) {
    if let Err(error) = world.run_system_cached_with(copy_in, motion) {
        log::error!("bodies could not be put back: {error}");
    }
}

fn copy_out(
    InMut(motion): InMut<MovingBodies>,
    bodies: Query<(Entity, &LastSynced, &AppliedLoads), With<Movable>>,
    (physics, index): (Res<PhysicsWorld>, Res<WorldIndex>),
) -> Loads {
    let mut waiting = Loads::new();
    motion.clear();
    let copy = |(entity, last_synced, loads): (Entity, &LastSynced, &AppliedLoads)| {
        motion.push((entity, last_synced.clone()));
        if !loads.is_empty() {
            waiting.push((entity, loads.clone()));
        }
    };
    match physics
        .extensions
        .get::<SnapshotCache>()
        .filter(|_| !index.is_single())
    {
        Some(cache) => {
            let present = cache.entries.values().filter(|it| !it.is_gone);
            bodies.iter_many(present.map(|it| it.entity)).for_each(copy);
        }
        None => bodies.iter().for_each(copy),
    }
    waiting
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Moving {
    entity: Entity,
    last_synced: &'static mut LastSynced,
    loads: &'static mut AppliedLoads,
    transform: &'static mut Transform,
    position: &'static mut Position,
    rotation: &'static mut Rotation,
    linear_velocity: &'static mut LinearVelocity,
    angular_velocity: &'static mut AngularVelocity,
}

fn copy_in(
    InRef(motion): InRef<[(Entity, LastSynced)]>,
    mut bodies: Query<Moving, With<Movable>>,
    index: Res<WorldIndex>,
    mut commands: Commands,
) {
    if !index.is_single() {
        for (entity, last_synced) in motion {
            if let Ok(mut body) = bodies.get_mut(*entity) {
                body.clear_loads();
                body.put(last_synced, &mut commands);
            }
        }
        return;
    }
    // The tables are mostly as they were, and walking them is faster than looking entities up.
    let (mut saved, mut displaced) = (motion.iter(), Vec::new());
    bodies.iter_mut().for_each(|mut body| {
        body.clear_loads();
        match saved.next() {
            Some((entity, last_synced)) if *entity == body.entity => {
                body.put(last_synced, &mut commands)
            }
            other => displaced.extend(other),
        }
    });
    for (entity, last_synced) in displaced.into_iter().chain(saved) {
        if let Ok(body) = bodies.get_mut(*entity) {
            body.put(last_synced, &mut commands);
        }
    }
}

impl MovingItem<'_, '_> {
    #[inline(always)]
    fn clear_loads(&mut self) {
        let loads = self.loads.bypass_change_detection();
        loads.clear();
        loads.timed.clear();
    }

    #[inline(always)]
    fn put(mut self, last_synced: &LastSynced, commands: &mut Commands) {
        let transform = Transform {
            translation: last_synced.local_translation,
            rotation: last_synced.local_rotation,
            scale: last_synced.local_scale,
        };
        put(self.transform, transform);
        put(self.position, Position(last_synced.position));
        put(self.rotation, Rotation(last_synced.rotation));
        put(
            self.linear_velocity,
            LinearVelocity(last_synced.linear_velocity),
        );
        put(
            self.angular_velocity,
            AngularVelocity(last_synced.angular_velocity),
        );
        match (self.last_synced.asleep, last_synced.asleep) {
            (false, true) => _ = commands.entity(self.entity).try_insert(Sleeping),
            (true, false) => _ = commands.entity(self.entity).try_remove::<Sleeping>(),
            _ => {}
        }
        *self.last_synced.bypass_change_detection() = last_synced.clone();
    }
}

/// Unlike `set_if_neq`, it also puts back the sign of a zero.
#[inline(always)]
fn put<T: PartialEq>(mut component: Mut<T>, saved: T) {
    if *component != saved {
        component.set_changed();
    }
    *component.bypass_change_detection() = saved;
}
