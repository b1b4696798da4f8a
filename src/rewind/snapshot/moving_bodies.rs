//! The components that every step writes. They are copied whole, and outrank the entries.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;

use crate::components::{
    AngularVelocity, AppliedLoads, LinearVelocity, Movable, Position, Rotation, Seen, Sleeping,
};

/// What the components of each dynamic and kinematic body held, in the order of Bevy's tables.
pub type MovingBodies = Vec<(Entity, Seen)>;
/// The forces and impulses that waited for the next step.
pub type Loads = Vec<(Entity, AppliedLoads)>;

pub fn save(world: &mut World, motion: &mut MovingBodies) -> Loads {
    let loads = world.run_system_cached_with(copy_out, motion);
    loads.unwrap_or_default()
}

pub fn restore(world: &mut World, motion: &[(Entity, Seen)]) {
    if let Err(error) = world.run_system_cached_with(copy_in, motion) {
        log::error!("bodies could not be put back: {error}");
    }
}

fn copy_out(
    InMut(motion): InMut<MovingBodies>,
    bodies: Query<(Entity, &Seen, &AppliedLoads), With<Movable>>,
) -> Loads {
    let mut waiting = Loads::new();
    motion.clear();
    bodies.iter().for_each(|(entity, seen, loads)| {
        motion.push((entity, seen.clone()));
        if !loads.is_empty() {
            waiting.push((entity, loads.clone()));
        }
    });
    waiting
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Moving {
    entity: Entity,
    seen: &'static mut Seen,
    loads: &'static mut AppliedLoads,
    transform: &'static mut Transform,
    position: &'static mut Position,
    rotation: &'static mut Rotation,
    linear_velocity: &'static mut LinearVelocity,
    angular_velocity: &'static mut AngularVelocity,
}

fn copy_in(
    InRef(motion): InRef<[(Entity, Seen)]>,
    mut bodies: Query<Moving, With<Movable>>,
    mut commands: Commands,
) {
    // The tables are mostly as they were, and walking them is faster than looking entities up.
    let (mut saved, mut displaced) = (motion.iter(), Vec::new());
    bodies.iter_mut().for_each(|mut body| {
        let loads = body.loads.bypass_change_detection();
        loads.clear();
        loads.timed.clear();
        match saved.next() {
            Some((entity, seen)) if *entity == body.entity => body.put(seen, &mut commands),
            other => displaced.extend(other),
        }
    });
    for (entity, seen) in displaced.into_iter().chain(saved) {
        if let Ok(body) = bodies.get_mut(*entity) {
            body.put(seen, &mut commands);
        }
    }
}

impl MovingItem<'_, '_> {
    #[inline(always)]
    fn put(mut self, seen: &Seen, commands: &mut Commands) {
        let transform = Transform {
            translation: seen.local_translation,
            rotation: seen.local_rotation,
            scale: seen.local_scale,
        };
        put(self.transform, transform);
        put(self.position, Position(seen.position));
        put(self.rotation, Rotation(seen.rotation));
        put(self.linear_velocity, LinearVelocity(seen.linear_velocity));
        put(
            self.angular_velocity,
            AngularVelocity(seen.angular_velocity),
        );
        match (self.seen.asleep, seen.asleep) {
            (false, true) => _ = commands.entity(self.entity).try_insert(Sleeping),
            (true, false) => _ = commands.entity(self.entity).try_remove::<Sleeping>(),
            _ => {}
        }
        *self.seen.bypass_change_detection() = seen.clone();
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
