//! Where hooks, observers and searches leave word of the entities that need another look.

use bevy::ecs::entity_disabling::{DefaultQueryFilters, Disabled};
use bevy::ecs::{lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;

use super::components::Tracked;

/// A needless entry costs only time: each entity is compared with what the simulation holds.
#[derive(Resource, Default)]
pub struct Inbox {
    /// Those whose body, collider or joint may have come, gone or changed. New ones are in the order
    /// in which they were made, which is the order that they get their ids in.
    pub redefined: Vec<Entity>,
    /// Those whose pose, velocity or sleep may have been written.
    pub moved: Vec<Entity>,
}

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.redefined.is_empty() && self.moved.is_empty()
    }
}

/// The hook of every component that defines a body, a collider or a joint.
pub fn redefine(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut inbox) = world.get_resource_mut::<Inbox>()
        && inbox.redefined.last() != Some(&context.entity)
    {
        inbox.redefined.push(context.entity);
    }
}

/// Does for Bevy's own components what hooks do for ours.
pub fn observe(app: &mut App) {
    app.add_observer(note_if_tracked::<Insert, ChildOf>)
        .add_observer(note_if_tracked::<Remove, (ChildOf, Transform)>);
    observe_disabling(app.world_mut());
}

/// Follows the components that hide an entity from queries: Bevy's `Disabled`, and those that other
/// plugins have registered by now.
pub fn observe_disabling(world: &mut World) {
    #[derive(Resource, Default)]
    struct Observed(usize);

    fn note<E: EntityEvent>(on: On<E>, mut inbox: ResMut<Inbox>) {
        inbox.redefined.push(on.event_target());
    }
    let disabling = world.resource::<DefaultQueryFilters>().disabling_ids();
    let disabling = Vec::from_iter(disabling);
    let observed = &mut world.get_resource_or_init::<Observed>().into_inner().0;
    let new = std::mem::replace(observed, disabling.len());
    for id in disabling.into_iter().skip(new) {
        world.spawn(Observer::new(note::<Add>).with_component(id));
        world.spawn(Observer::new(note::<Remove>).with_component(id));
    }
}

fn note_if_tracked<E: EntityEvent, B: Bundle>(
    on: On<E, B>,
    tracked: Query<(), (With<Tracked>, Allow<Disabled>)>,
    mut inbox: ResMut<Inbox>,
) {
    if tracked.contains(on.event_target()) {
        inbox.redefined.push(on.event_target());
    }
}
