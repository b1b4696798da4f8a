//! Meshes for the colliders of a past step whose entities have been despawned since.

use std::collections::HashMap;
use std::sync::Arc;

use bevy::prelude::*;

use super::meshes::solid_mesh;
use super::paint::{Paints, Pattern};
use crate::debug::shown_world::WorldPlaces;
use crate::geometry::Solid;
use crate::simulation::ColliderId;
use crate::{PhysicsWorlds, WorldId};

const PALE: [u8; 3] = [0xf2, 0xef, 0xe6];

pub fn show_departed(
    (worlds, places): (PhysicsWorlds, WorldPlaces),
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut paints: ResMut<Paints>,
    mut stand_ins: Local<HashMap<(WorldId, ColliderId), (Entity, Arc<Solid>)>>,
    mut commands: Commands,
) {
    let mut old = std::mem::take(&mut *stand_ins);
    let past = worlds.iter().filter(|(_, physics)| !physics.is_live());
    let departed = past.flat_map(|(world, physics)| {
        let ids = physics.shown().state.collider_ids();
        let gone = ids.filter(|&id| physics.collider_entity(id).is_none());
        gone.map(move |id| ((world, id), physics))
    });
    for (key @ (world, id), physics) in departed {
        let state = &physics.shown().state;
        let Some(def) = state.collider(id) else {
            continue;
        };
        let is_known = old
            .get(&key)
            .is_some_and(|(_, solid)| Arc::ptr_eq(solid, &def.solid));
        let known = is_known.then(|| old.remove(&key)).flatten();
        let stand_in = known.or_else(|| {
            let mesh = Mesh3d(meshes.add(solid_mesh(&def.solid)?));
            let pattern = if def.filter.is_sensor {
                Pattern::Glass
            } else {
                Pattern::Plain
            };
            let material = paints.get(PALE, pattern, &mut materials);
            Some((commands.spawn((mesh, material)).id(), def.solid.clone()))
        });
        if let Some(stand_in) = stand_in {
            let pose = (state.body(def.body).pose() * def.pose).relative_to(physics.origin());
            let place =
                Transform::from_translation(pose.position).with_rotation(pose.rotation.into());
            let drawn = GlobalTransform::from(places.of(world)) * place;
            commands
                .entity(stand_in.0)
                .try_insert(drawn.compute_transform());
            stand_ins.insert(key, stand_in);
        }
    }
    for (entity, _) in old.into_values() {
        commands.entity(entity).try_despawn();
    }
}
