//! Draws a rod for every distance joint, which would otherwise be invisible.

use bevy::prelude::*;

use super::paint::{Paints, Pattern};
use crate::gameplay::rope::RopePart;
use crate::{DistanceJoint, JointAnchor, JointFrame};

const COLOR: [u8; 3] = [0x4d, 0x58, 0x66];

/// Marks the rod that draws a joint. It is despawned with the joint's entity.
#[derive(Component)]
#[relationship(relationship_target = Rod)]
pub struct RodOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = RodOf, linked_spawn)]
pub struct Rod(Entity);

pub fn give_rods(
    mut commands: Commands,
    joints: Populated<Entity, (With<DistanceJoint>, Without<Rod>, Without<RopePart>)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut paints: ResMut<Paints>,
    mut mesh: Local<Option<Handle<Mesh>>>,
) {
    let mesh = mesh.get_or_insert_with(|| meshes.add(Cylinder::new(1.0, 1.0).mesh().resolution(8)));
    for joint in joints.iter() {
        commands.spawn((
            RodOf(joint),
            Mesh3d(mesh.clone()),
            paints.get(COLOR, Pattern::Plain, &mut materials),
        ));
    }
}

/// Runs after transforms have propagated, so that rods end on the bodies as they are drawn.
pub fn place_rods(
    mut rods: Query<(&RodOf, &mut GlobalTransform)>,
    joints: Query<&DistanceJoint>,
    bodies: Query<&GlobalTransform, Without<RodOf>>,
) {
    let end = |body, frame: JointFrame| match frame.anchor {
        JointAnchor::Local(anchor) => Some(bodies.get(body).ok()?.transform_point(anchor)),
        JointAnchor::FromGlobal(anchor) => Some(anchor),
    };
    for (RodOf(joint), mut transform) in &mut rods {
        let ends = joints
            .get(*joint)
            .ok()
            .and_then(|joint| end(joint.body1, joint.frame1).zip(end(joint.body2, joint.frame2)));
        let (from, to) = ends.unwrap_or_default();
        transform.set_if_neq(between(from, to).into());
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
