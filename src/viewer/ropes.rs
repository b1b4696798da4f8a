//! A tube and a material for every rope.

use bevy::prelude::*;

use super::RopeTube;
use super::paint::{Paints, Pattern};
use crate::SpawnedRope;
use crate::scene::BodyColor;

const HEMP: BodyColor = BodyColor([0xb5, 0x82, 0x48]);

pub fn give_tubes(
    mut commands: Commands,
    ropes: Populated<(Entity, Option<&BodyColor>), (With<SpawnedRope>, Without<RopeTube>)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut paints: ResMut<Paints>,
) {
    for (rope, color) in ropes.iter() {
        let material = paints.get(color.unwrap_or(&HEMP).0, Pattern::Plain, &mut materials);
        commands
            .entity(rope)
            .try_insert_if_new((RopeTube::default(), material));
    }
}
