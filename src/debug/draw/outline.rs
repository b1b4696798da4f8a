//! The outlines of colliders' parts. Of a large mesh, only the patch that the camera looks at is drawn.

use bevy::prelude::*;

use super::pen::Pen;
use crate::debug::lens::Lens;
use crate::geometry::{ElementId, ElementMesh, Obstacle};
use crate::math::{Aabb, DVec3, Pose};
use crate::simulation::inspect::PartView;

/// The triangle budget, shared by all the meshes of one call.
const MOST_TRIANGLES: usize = 12_000;
/// A box of voxels has as many edges to draw as this many triangles.
const TRIANGLES_PER_BOX: usize = 4;
/// A patch starts at this fraction of its mesh's size, and grows by the factor below until it is full.
const FIRST_PATCH: f32 = 1e-3;
const PATCH_GROWTH: f32 = 1.3;

pub fn outline<'a>(
    parts: impl IntoIterator<Item = (PartView<'a>, Color)>,
    origin: DVec3,
    lens: Option<Lens>,
    pen: &mut Pen,
) {
    let parts = Vec::from_iter(parts);
    let meshes = parts.iter().filter(|(part, _)| part.mesh.is_some());
    let share = MOST_TRIANGLES / meshes.count().max(1);
    for (part, color) in parts {
        let pose = part.pose.relative_to(origin);
        pen.color(color);
        let Some(mesh) = part.mesh else {
            pen.shape(part.shape, pose);
            continue;
        };
        let center = lens.map_or(Vec3::ZERO, |lens| looked_at(pose, mesh, lens));
        let share = mesh
            .as_voxels()
            .map_or(share, |_| share / TRIANGLES_PER_BOX);
        for id in patch(mesh, center, part.size, share) {
            let (shape, site) = mesh.element(id);
            pen.shape(&shape, site.within(pose));
        }
    }
}

/// The point of a mesh at the centre of the view, or else the one nearest to the camera, in the mesh's local space.
fn looked_at(pose: Pose, mesh: &ElementMesh, lens: Lens) -> Vec3 {
    let eye = pose.to_local_point(lens.transform.translation());
    let sight = pose.rotation.inverse() * *lens.transform.forward();
    let surface = Obstacle::Mesh(mesh);
    let ahead = surface.cast_ray(eye, sight, f32::MAX, false);
    ahead
        .map(|hit| eye + sight * hit.distance)
        .or_else(|| Some(surface.nearest_to(eye, f32::MAX)?.on_a))
        .unwrap_or_default()
}

/// The elements of the largest box around a point that holds no more than `most`.
fn patch(mesh: &ElementMesh, center: Vec3, mesh_size: f32, most: usize) -> Vec<ElementId> {
    let within = |reach: f32| {
        let (around, mut found) = (Aabb::from_center(center, Vec3::splat(reach)), Vec::new());
        mesh.elements_along(around, Vec3::ZERO, |id| found.push(id));
        found
    };
    let mut reach = FIRST_PATCH * mesh_size;
    let mut kept = within(reach);
    while reach < 2.0 * mesh_size {
        reach *= PATCH_GROWTH;
        match within(reach) {
            more if more.len() <= most => kept = more,
            _ => break,
        }
    }
    kept.truncate(most);
    kept
}
