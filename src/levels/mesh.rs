//! Reading a Bevy mesh.

use bevy::mesh::{MeshAccessError, PrimitiveTopology};
use bevy::prelude::*;

use super::constructor::ColliderConstructor;
use crate::{Collider, ColliderShape, ShapeError};

impl Collider {
    /// A mesh's triangles, at once; `None` if they cannot be read or used.
    pub fn trimesh_from_mesh(mesh: &Mesh) -> Option<Self> {
        Self::from_mesh(mesh, ColliderConstructor::TrimeshFromMesh)
    }

    /// The convex hull of a mesh's vertices, at once; `None` if they cannot be read or used.
    pub fn convex_hull_from_mesh(mesh: &Mesh) -> Option<Self> {
        Self::from_mesh(mesh, ColliderConstructor::ConvexHullFromMesh)
    }

    fn from_mesh(mesh: &Mesh, constructor: ColliderConstructor) -> Option<Self> {
        let collider = Self::from(shape(&[mesh], constructor).ok()?);
        collider.error().is_none().then_some(collider)
    }
}

/// Only copies. Checking and building are left to whoever makes a collider of it.
pub fn shape(
    meshes: &[&Mesh],
    constructor: ColliderConstructor,
) -> Result<ColliderShape, ShapeError> {
    let mut vertices = Vec::new();
    for mesh in meshes {
        let positions = mesh
            .try_attribute(Mesh::ATTRIBUTE_POSITION)
            .map_err(explain)?;
        let positions = positions.as_float3().ok_or(ShapeError::UnreadableMesh(
            "its positions are not three floats each",
        ))?;
        vertices.extend(positions.iter().copied().map(Vec3::from));
    }
    Ok(match (constructor, meshes) {
        (ColliderConstructor::TrimeshFromMesh, [mesh]) => ColliderShape::TriangleMesh {
            triangles: triangles(mesh, vertices.len())?,
            vertices,
        },
        _ => ColliderShape::ConvexHull { points: vertices },
    })
}

fn triangles(mesh: &Mesh, vertex_count: usize) -> Result<Vec<[u32; 3]>, ShapeError> {
    let indices: Vec<_> = match mesh.try_indices_option().map_err(explain)? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..vertex_count as u32).collect(),
    };
    match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => Ok(indices.as_chunks().0.to_vec()),
        PrimitiveTopology::TriangleStrip => {
            let restart = match mesh.try_indices() {
                Ok(bevy::mesh::Indices::U16(_)) => u16::MAX.into(),
                _ => u32::MAX,
            };
            Ok(indices
                .split(|&index| index == restart)
                .flat_map(unstrip)
                .collect())
        }
        _ => Err(ShapeError::UnreadableMesh("it is made of lines or points")),
    }
}

/// Every other triangle of a strip is listed the wrong way round.
fn unstrip(strip: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let triangles = strip.windows(3).enumerate();
    triangles.map(|(place, it)| [it[place % 2], it[1 - place % 2], it[2]])
}

fn explain(error: MeshAccessError) -> ShapeError {
    ShapeError::UnreadableMesh(match error {
        MeshAccessError::ExtractedToRenderWorld => {
            "the renderer has taken its data: give it `RenderAssetUsages::MAIN_WORLD`"
        }
        _ => "it has no positions",
    })
}
