//! Shows a skinned ragdoll by its skin, rather than by its bodies.

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;

use crate::RagdollBone;
use crate::gameplay::skinned::{Skeleton, SkinMesh};
use crate::gltf_physics::DrawnByGltf;
use crate::scene::FigureModel;

/// Gives a scene file's figures their meshes, in their materials' base colours.
pub fn give_skins(
    mut commands: Commands,
    figures: Populated<(Entity, &FigureModel), Added<FigureModel>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut binds: ResMut<Assets<SkinnedMeshInverseBindposes>>,
) {
    for (character, FigureModel(model, entities)) in figures.iter() {
        for skin in model
            .skins
            .iter()
            .filter(|it| !it.mesh.triangles.is_empty())
        {
            let joints = skin.joints.iter().map(|it| entities.get(it).copied());
            let Some(joints) = joints.collect() else {
                continue;
            };
            let material = StandardMaterial {
                perceptual_roughness: 0.8,
                ..Color::from(skin.color).into()
            };
            commands.spawn((
                Mesh3d(meshes.add(mesh_of(&skin.mesh))),
                MeshMaterial3d(materials.add(material)),
                SkinnedMesh {
                    inverse_bindposes: binds.add(skin.inverse_binds.clone()),
                    joints,
                },
                NoFrustumCulling,
                ChildOf(character),
            ));
        }
    }
}

/// A recording has no models, so there the bodies are drawn.
pub fn hide_bodies(
    mut commands: Commands,
    bodies: Populated<(Entity, &RagdollBone), Added<RagdollBone>>,
    skinned: Query<(), With<Skeleton>>,
) {
    for (body, _) in bodies.iter().filter(|it| skinned.contains(it.1.character)) {
        commands.entity(body).try_insert(DrawnByGltf);
    }
}

fn mesh_of(skin: &SkinMesh) -> Mesh {
    let joints = VertexAttributeValues::Uint16x4(skin.joints.clone());
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, skin.positions.clone())
    .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints)
    .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, skin.weights.clone())
    .with_inserted_indices(Indices::U32(skin.triangles.concat()))
    .with_computed_area_weighted_normals()
}
