//! Reads a character's skinned meshes.

use std::sync::Arc;

use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::mesh::{PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;

use crate::PhysicsProblem;
use crate::validation::Checked;

/// A mesh, and the bones that move it.
#[derive(Clone)]
pub struct Skin {
    pub joints: Vec<Entity>,
    /// For each joint, from the mesh's space to the joint's own.
    pub inverse_binds: Vec<Mat4>,
    pub mesh: Arc<SkinMesh>,
}

#[derive(Debug)]
pub struct SkinMesh {
    pub positions: Vec<Vec3>,
    /// For each vertex, four indices into the skin's joints, and their weights.
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
    pub triangles: Vec<[u32; 3]>,
}

/// The skins of a character that was spawned without Bevy's assets.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub struct Skins(pub Vec<Skin>);

/// The entities that one entity's skins name as joints.
pub fn joints_of(world: &World, entity: Entity) -> Vec<Entity> {
    match (world.get::<Skins>(entity), world.get::<SkinnedMesh>(entity)) {
        (Some(skins), _) => Vec::from_iter(skins.0.iter().flat_map(|it| &it.joints).copied()),
        (None, Some(skinned)) => skinned.joints.clone(),
        (None, None) => Vec::new(),
    }
}

/// The skins of these entities, or `None` while one is loading.
pub fn read(world: &World, entities: &[Entity]) -> Option<Checked<Vec<Skin>>> {
    let mut skins = Vec::new();
    for &entity in entities {
        if let Some(own) = world.get::<Skins>(entity) {
            skins.extend_from_slice(&own.0);
        } else if let Some(skinned) = world.get::<SkinnedMesh>(entity)
            && let Some(Mesh3d(mesh)) = world.get(entity)
        {
            let binds = world.get_resource::<Assets<SkinnedMeshInverseBindposes>>()?;
            let inverse_binds = binds.get(&skinned.inverse_bindposes)?.to_vec();
            let Some(mesh) = vertices_of(world.get_resource::<Assets<Mesh>>()?.get(mesh)?) else {
                return Some(Err(PhysicsProblem::Ragdoll(
                    "a skinned mesh has no positions, joints and weights in the main world".into(),
                )));
            };
            skins.push(Skin {
                joints: skinned.joints.clone(),
                inverse_binds,
                mesh: Arc::new(mesh),
            });
        }
    }
    Some(Ok(skins))
}

fn vertices_of(mesh: &Mesh) -> Option<SkinMesh> {
    use VertexAttributeValues::{Float32x3, Float32x4, Uint16x4};
    let (Ok(Float32x3(positions)), Ok(Uint16x4(joints)), Ok(Float32x4(weights))) = (
        mesh.try_attribute(Mesh::ATTRIBUTE_POSITION),
        mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_INDEX),
        mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT),
    ) else {
        return None;
    };
    let indices: Vec<u32> = match mesh.try_indices_option().ok()? {
        _ if mesh.primitive_topology() != PrimitiveTopology::TriangleList => Vec::new(),
        Some(indices) => indices.iter().map(|it| it as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    Some(SkinMesh {
        positions: positions.iter().copied().map(Vec3::from).collect(),
        joints: joints.clone(),
        weights: weights.clone(),
        triangles: indices.as_chunks().0.to_vec(),
    })
}
