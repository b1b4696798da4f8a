//! Physics under `bevy_ggrs`.

use bevy::prelude::*;
use bevy_ggrs::{
    GgrsComponentSnapshots, GgrsSchedule, GgrsSnapshots, LoadWorld, LoadWorldSystems, RollbackApp,
    RollbackFrameCount, RollbackId, SaveWorld, SaveWorldSystems,
};

use crate::{PhysicsPlugins, PhysicsSnapshot, PhysicsWorld};

/// Runs physics in `bevy_ggrs`'s schedule, rolls all of it back with the rest of the game, and adds
/// [`PhysicsWorld::hash`] to the checksum. Add it after `GgrsPlugin`, in place of [`PhysicsPlugins`].
///
/// Do not register physics components or a body's `Transform` for rollback. The physics snapshot already holds them.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsRollbackPlugin;

type Snapshots = GgrsSnapshots<PhysicsSnapshot>;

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
    let snapshot = PhysicsSnapshot::save(world)?;
    let frame = world.resource::<RollbackFrameCount>().0;
    world.resource_mut::<Snapshots>().push(frame, snapshot);
    Ok(())
}

/// By now `bevy_ggrs` has despawned its newer entities, and respawned its lost ones under new `Entity` values.
fn load(world: &mut World, entities: &mut QueryState<(Entity, &RollbackId)>) -> Result {
    // Its own `RollbackEntityMap` is backwards for an entity that an earlier rollback spawned.
    let saved = world.resource::<GgrsComponentSnapshots<Entity>>().get();
    let pairs = entities
        .iter(world)
        .filter_map(|(now, id)| Some((*saved.get(id)?, now)));
    let replacements = pairs.filter(|(saved, now)| saved != now).collect();

    let frame = world.resource::<RollbackFrameCount>().0;
    let snapshot = world
        .resource_mut::<Snapshots>()
        .rollback(frame)
        .get()
        .clone();
    snapshot.restore_onto(world, replacements)?;
    Ok(())
}
