//! Physics under `bevy_ggrs`.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy_ggrs::{
    GgrsComponentSnapshots, GgrsSchedule, GgrsSnapshots, LoadWorld, LoadWorldSystems, RollbackApp,
    RollbackFrameCount, RollbackId, SaveWorld, SaveWorldSystems,
};

use crate::world::WorldIndex;
use crate::{PhysicsPlugins, PhysicsSnapshot, PhysicsWorld, WorldId, with_world};

/// Runs physics in `bevy_ggrs`'s schedule, rolls all of it back with the rest of the game, and adds
/// [`PhysicsWorld::hash`] to the checksum. Add it after `GgrsPlugin`, in place of [`PhysicsPlugins`].
///
/// Separate worlds are rolled back too, as long as their entities last. The checksum has only the main world's hash.
///
/// Do not register physics components or a body's `Transform` for rollback. The physics snapshot already holds them.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsRollbackPlugin;

type Snapshots = GgrsSnapshots<PhysicsSnapshot, Vec<(WorldId, PhysicsSnapshot)>>;

impl Plugin for PhysicsRollbackPlugin {
    fn build(&self, app: &mut App) {
        let save = (
            Snapshots::sync_depth,
            Snapshots::discard_old_snapshots,
            save,
        );
        app.add_plugins(PhysicsPlugins::new(GgrsSchedule))
            .init_resource::<Snapshots>()
            .checksum_resource(PhysicsWorld::hash)
            .add_systems(SaveWorld, save.chain().in_set(SaveWorldSystems::Snapshot))
            .add_systems(LoadWorld, load.after(LoadWorldSystems::Mapping));
    }
}

fn save(world: &mut World) -> Result {
    let mut snapshots = Vec::new();
    for id in world.resource::<WorldIndex>().ids() {
        snapshots.extend(
            with_world(world, id, PhysicsSnapshot::save)
                .transpose()?
                .map(|it| (id, it)),
        );
    }
    let frame = world.resource::<RollbackFrameCount>().0;
    world.resource_mut::<Snapshots>().push(frame, snapshots);
    Ok(())
}

/// By now `bevy_ggrs` has despawned its newer entities, and respawned its lost ones under new `Entity` values.
fn load(world: &mut World, entities: &mut QueryState<(Entity, &RollbackId)>) -> Result {
    // Its own `RollbackEntityMap` is backwards for an entity that an earlier rollback spawned.
    let saved = world.resource::<GgrsComponentSnapshots<Entity>>().get();
    let pairs = entities
        .iter(world)
        .filter_map(|(now, id)| Some((*saved.get(id)?, now)));
    let replacements: EntityHashMap<Entity> = pairs.filter(|(saved, now)| saved != now).collect();

    let frame = world.resource::<RollbackFrameCount>().0;
    let snapshots = world
        .resource_mut::<Snapshots>()
        .rollback(frame)
        .get()
        .clone();
    for (id, snapshot) in snapshots {
        with_world(world, id, |world| {
            snapshot.restore_onto(world, replacements.clone())
        })
        .transpose()?;
    }
    Ok(())
}
