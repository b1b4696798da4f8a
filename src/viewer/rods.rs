//! Draws a rod for every distance joint, and one for each strand of a pulley's cable. They would
//! otherwise be invisible.

use bevy::prelude::*;

use super::paint::{Paints, Pattern};
use crate::gameplay::rope::RopePart;
use crate::{DistanceJoint, JointAnchor, JointFrame, PhysicsOrigin, PulleyJoint, WorldResource};

const COLOR: [u8; 3] = [0x4d, 0x58, 0x66];

/// Marks a rod that draws a joint. It is despawned with the joint's entity.
#[derive(Component)]
#[relationship(relationship_target = Rods)]
pub struct RodOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = RodOf, linked_spawn)]
pub struct Rods(Vec<Entity>);

type NeedsRods = (
    Or<(With<DistanceJoint>, With<PulleyJoint>)>,
    Without<Rods>,
    Without<RopePart>,
);

pub fn give_rods(
    mut commands: Commands,
    joints: Populated<(Entity, Has<PulleyJoint>), NeedsRods>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut paints: ResMut<Paints>,
    mut mesh: Local<Option<Handle<Mesh>>>,
) {
    let mesh = mesh.get_or_insert_with(|| meshes.add(Cylinder::new(1.0, 1.0).mesh().resolution(8)));
    for (joint, is_pulley) in joints.iter() {
        for _ in 0..if is_pulley { 3 } else { 1 } {
            commands.spawn((
                RodOf(joint),
                Mesh3d(mesh.clone()),
                paints.get(COLOR, Pattern::Plain, &mut materials),
            ));
        }
    }
}

/// Runs after transforms have propagated, so that rods end on the bodies as they are drawn.
pub fn place_rods(
    joints: Populated<(&Rods, Option<&DistanceJoint>, Option<&PulleyJoint>)>,
    mut rods: Query<&mut GlobalTransform, With<RodOf>>,
    bodies: Query<&GlobalTransform, Without<RodOf>>,
    origins: WorldResource<PhysicsOrigin>,
) {
    let end = |body, frame: JointFrame| match frame.anchor {
        JointAnchor::Local(anchor) => Some(bodies.get(body).ok()?.transform_point(anchor)),
        JointAnchor::FromGlobal(anchor) => Some(anchor),
    };
    let bar = |it: &DistanceJoint| Some([end(it.body1, it.frame1)?, end(it.body2, it.frame2)?]);
    for (Rods(own), distance, pulley) in &joints {
        let cable = |it: &PulleyJoint| {
            let base = origins.of(it.body1)?.to_relative(it.base?);
            let [first, second] = [it.pulley1, it.pulley2].map(|point| base + point);
            Some([
                end(it.body1, it.frame1)?,
                first,
                second,
                end(it.body2, it.frame2)?,
            ])
        };
        let (bar, cable) = (distance.and_then(bar), pulley.and_then(cable));
        let path = bar.as_ref().map_or(&[][..], |it| it);
        let mut strands = cable.as_ref().map_or(path, |it| it).windows(2);
        for &rod in own {
            let [from, to] = strands.next().map_or([Vec3::ZERO; 2], |it| [it[0], it[1]]);
            if let Ok(mut transform) = rods.get_mut(rod) {
                transform.set_if_neq(between(from, to).into());
            }
        }
    }
}

fn between(from: Vec3, to: Vec3) -> Transform {
    let (direction, length) = (to - from).normalize_and_length();
    // Never quite zero, since a mesh's matrix is inverted for its normals.
    let length = length.max(1e-4);
    let radius = (0.1 * length).min(0.02);
    Transform {
        translation: from.midpoint(to),
        rotation: Quat::from_rotation_arc(Vec3::Y, direction),
        scale: vec3(radius, length, radius),
    }
}
