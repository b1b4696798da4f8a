//! Observers that queue an entity when one of Bevy's own components comes or goes.

use bevy::ecs::entity_disabling::{DefaultQueryFilters, Disabled};
use bevy::prelude::*;

use crate::components::{ChangeQueue, Tracked};

/// Does for Bevy's own components what hooks do for ours.
pub fn observe_changes(app: &mut App) {
    app.add_observer(note_if_tracked::<Insert, ChildOf>)
        .add_observer(note_if_tracked::<Remove, (ChildOf, Transform)>);
    observe_disabling(app.world_mut());
}

/// Observes the components that hide an entity from queries: Bevy's `Disabled`, and any that other plugins have
/// registered so far.
pub fn observe_disabling(world: &mut World) {
    #[derive(Resource, Default)]
    struct Observed(usize);

    fn note<E: EntityEvent>(on: On<E>, mut changes: ResMut<ChangeQueue>) {
        changes.redefined.push(on.event_target());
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
    mut changes: ResMut<ChangeQueue>,
) {
    if tracked.contains(on.event_target()) {
        changes.redefined.push(on.event_target());
    }
}
