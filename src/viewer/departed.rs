//! Meshes for the colliders of a past step whose entities have been despawned since.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::prelude::*;

use super::meshes::solid_mesh;
use super::paint::{Paints, Pattern};
use crate::PhysicsWorld;
use crate::geometry::Solid;
use crate::simulation::ColliderId;

const PALE: [u8; 3] = [0xf2, 0xef, 0xe6];

pub fn show_departed(
    physics: Res<PhysicsWorld>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut paints: ResMut<Paints>,
    mut stand_ins: Local<BTreeMap<ColliderId, (Entity, Arc<Solid>)>>,
    mut commands: Commands,
) {
    let (state, mut old) = (&physics.shown().state, std::mem::take(&mut *stand_ins));
    let ids = state.collider_ids().take_while(|_| !physics.is_live());
    for id in ids.filter(|&id| physics.collider_entity(id).is_none()) {
        let Some(def) = state.collider(id) else {
            continue;
        };
        let is_known = old
            .get(&id)
            .is_some_and(|(_, solid)| Arc::ptr_eq(solid, &def.solid));
        let known = is_known.then(|| old.remove(&id)).flatten();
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
            let pose = state.body(def.body).pose() * def.pose;
            let place = Transform::from_translation(pose.position);
            commands
                .entity(stand_in.0)
                .try_insert(place.with_rotation(pose.rotation.into()));
            stand_ins.insert(id, stand_in);
        }
    }
    for (entity, _) in old.into_values() {
        commands.entity(entity).try_despawn();
    }
}
