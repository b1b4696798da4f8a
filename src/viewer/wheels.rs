//! A mesh for each wheel of a vehicle that has none.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;

use super::paint::{Paints, Pattern};
use crate::{VehicleState, WheelVisual};

const RUBBER: [u8; 3] = [0x26, 0x27, 0x2b];
const SPOKE: [u8; 3] = [0xc9, 0xcd, 0xd4];

/// A wheel that the viewer made, and may resize or remove.
#[derive(Component)]
pub struct GivenWheel;

pub fn give_wheels(
    mut commands: Commands,
    vehicles: Populated<
        (Entity, &VehicleState, &GlobalTransform, Option<&Children>),
        Changed<VehicleState>,
    >,
    mut visuals: Query<(&WheelVisual, &mut Transform, Has<GivenWheel>)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    (mut paints, mut shapes): (ResMut<Paints>, Local<Option<[Handle<Mesh>; 2]>>),
) {
    for (vehicle, state, place, children) in vehicles.iter() {
        let mut lacking = Vec::from_iter(0..state.wheels.len());
        for &child in children.into_iter().flatten() {
            let Ok((&WheelVisual(index), mut transform, is_given)) = visuals.get_mut(child) else {
                continue;
            };
            lacking.retain(|&it| is_given && it != index);
            match state.wheels.get(index) {
                Some(wheel) if is_given => {
                    transform.scale = wheel.size.yxx() / place.scale().abs().xyy()
                }
                None if is_given => commands.entity(child).despawn(),
                _ => {}
            }
        }
        for index in lacking {
            let [tyre, spoke] = shapes.get_or_insert_with(|| {
                let tyre = Mesh::from(Cylinder::new(1.0, 1.0))
                    .rotated_by(Quat::from_rotation_z(FRAC_PI_2));
                [tyre, Cuboid::new(1.04, 1.5, 0.25).into()].map(|it| meshes.add(it))
            });
            let [rubber, metal] =
                [RUBBER, SPOKE].map(|it| paints.get(it, Pattern::Plain, &mut materials));
            let size = state.wheels[index].size.yxx() / place.scale().abs().xyy();
            commands
                .entity(vehicle)
                .insert_if_new(Visibility::default())
                .with_child((
                    (WheelVisual(index), GivenWheel, Transform::from_scale(size)),
                    (
                        Mesh3d(tyre.clone()),
                        rubber,
                        children![(Mesh3d(spoke.clone()), metal)],
                    ),
                ));
        }
    }
}
