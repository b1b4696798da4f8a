//! Colliders from Bevy's meshes.

use bevy::mesh::{MeshAccessError, PrimitiveTopology};
use bevy::prelude::*;

use super::collider::Collider;
use crate::geometry::decomposition::DecompositionOptions;
use crate::geometry::{ColliderShape, ShapeError};

impl Collider {
    /// Builds a triangle mesh collider on the calling thread. Returns `None` if the mesh is unreadable or invalid.
    pub fn trimesh_from_mesh(mesh: &Mesh) -> Option<Self> {
        usable(Self::read_trimesh(mesh))
    }

    /// Builds the convex hull of a mesh's vertices on the calling thread. Returns `None` if they are unreadable or
    /// invalid.
    pub fn convex_hull_from_mesh(mesh: &Mesh) -> Option<Self> {
        usable(Self::read_convex_hull(&[mesh]))
    }

    /// Builds a triangle mesh collider and [decomposes](Self::decomposed) it, on the calling thread. Returns `None` if
    /// the mesh is unreadable or invalid.
    pub fn convex_decomposition_from_mesh(mesh: &Mesh) -> Option<Self> {
        Self::convex_decomposition_from_mesh_with_config(mesh, &default())
    }

    /// The same, with more or fewer pieces than usual.
    pub fn convex_decomposition_from_mesh_with_config(
        mesh: &Mesh,
        options: &DecompositionOptions,
    ) -> Option<Self> {
        let whole = Self::trimesh_from_mesh(mesh)?;
        let solid = whole.solid().ok()?.decomposed_with(*options).ok()?;
        Some(Self::of_solid(solid.into()))
    }

    /// Copies a mesh's triangles. The slow part, `Collider::from`, can then run on another thread.
    pub fn read_trimesh(mesh: &Mesh) -> Result<ColliderShape, ShapeError> {
        let vertices = vertices(&[mesh])?;
        Ok(ColliderShape::TriangleMesh {
            triangles: triangles(mesh, vertices.len())?,
            vertices,
        })
    }

    /// Copies the vertices of several meshes, for one convex hull around them all. As with `read_trimesh`, the slow
    /// part can then run on another thread.
    pub fn read_convex_hull(meshes: &[&Mesh]) -> Result<ColliderShape, ShapeError> {
        vertices(meshes).map(|points| ColliderShape::ConvexHull { points })
    }
}

fn usable(shape: Result<ColliderShape, ShapeError>) -> Option<Collider> {
    let collider = Collider::from(shape.ok()?);
    collider.error().is_none().then_some(collider)
}

fn vertices(meshes: &[&Mesh]) -> Result<Vec<Vec3>, ShapeError> {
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
    Ok(vertices)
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

/// Converts a strip to a triangle list. Every second triangle of a strip has reversed winding.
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
