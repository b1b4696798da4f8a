//! Draws ropes as smooth tubes.

use std::f32::consts::TAU;

use bevy::asset::AssetEventSystems;
use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;

use super::meshes::mesh_of;
use crate::SpawnedRope;

const SIDES: u32 = 10;
/// Each round of smoothing doubles the rings.
const SMOOTHING_ROUNDS: usize = 2;

/// Updates the mesh of every rope that has a [`RopeTube`]. It needs Bevy's `DefaultPlugins`, and no other part of the
/// viewer.
#[derive(Clone, Copy, Debug, Default)]
pub struct RopeTubePlugin;

impl Plugin for RopeTubePlugin {
    fn build(&self, app: &mut App) {
        // After propagation, so that tubes end on the bodies as they are drawn.
        let shape = shape_tubes
            .after(TransformSystems::Propagate)
            .before(AssetEventSystems)
            .before(VisibilitySystems::CalculateBounds);
        app.register_type::<RopeTube>()
            .add_systems(PostUpdate, shape);
    }
}

/// Put this on a [`Rope`](crate::Rope)'s root to give it a `Mesh3d` that follows the rope. Add a material of your own.
/// A texture's U goes once round the rope, and its V counts metres from the rope's end.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[require(Transform, Visibility)]
#[reflect(Component, Clone, Debug, Default)]
#[type_path = "bevy_impetus::viewer"]
pub struct RopeTube {
    /// The centre line that the mesh shows, in the root's space.
    #[reflect(ignore)]
    line: Vec<Vec3>,
    #[reflect(ignore)]
    mesh: Option<Handle<Mesh>>,
}

fn shape_tubes(
    mut commands: Commands,
    mut ropes: Populated<(Entity, &SpawnedRope, &GlobalTransform, &mut RopeTube)>,
    bodies: Query<&GlobalTransform>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    for (root, rope, place, mut tube) in ropes.iter_mut() {
        let to_root = place.affine().inverse();
        let drawn = rope.points().filter_map(|(body, point)| {
            let (_, rotation, origin) = bodies.get(body).ok()?.to_scale_rotation_translation();
            Some(to_root.transform_point3(origin + rotation * point))
        });
        let mut line: Vec<_> = drawn.collect();
        // Winding changes the start, so the texture and the seam are fixed to the end.
        line.reverse();
        if line == tube.line || line.len() < 2 {
            continue;
        }
        let smooth = (0..SMOOTHING_ROUNDS).fold(line.clone(), |line, _| cut_corners(&line));
        let mesh = sweep(&smooth, rope.radius() / place.scale().abs().max_element());
        tube.line = line;
        if let Some(mut old) = tube.mesh.as_ref().and_then(|it| meshes.get_mut(it)) {
            *old = mesh;
            continue;
        }
        let handle = tube.mesh.insert(meshes.add(mesh));
        commands.entity(root).try_insert(Mesh3d(handle.clone()));
    }
}

/// Chaikin's rule. The result still touches the middle of each segment, where it rests on a post.
fn cut_corners(line: &[Vec3]) -> Vec<Vec3> {
    let cuts = line.windows(2);
    let cuts = cuts.flat_map(|ends| [0.25, 0.75].map(|share| ends[0].lerp(ends[1], share)));
    let (first, last) = (line[0], line[line.len() - 1]);
    [first].into_iter().chain(cuts).chain([last]).collect()
}

fn sweep(line: &[Vec3], radius: f32) -> Mesh {
    let (mut positions, mut normals, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    let circle: Vec<_> = (0..=SIDES)
        .map(|side| side as f32 / SIDES as f32)
        .map(|share| (share, Quat::from_rotation_y(TAU * share) * Vec3::X))
        .collect();
    let (mut frame, mut along, last) = (Quat::IDENTITY, 0.0, line.len() - 1);
    for (index, &centre) in line.iter().enumerate() {
        let (before, after) = (line[index.saturating_sub(1)], line[last.min(index + 1)]);
        // Rotating each ring as little as possible keeps the tube from twisting.
        let old = frame * Vec3::Y;
        let tangent = (after - before).normalize_or(old);
        frame = (Quat::from_rotation_arc(old, tangent) * frame).normalize();
        along += centre.distance(before);
        // A ring with no radius closes each end.
        let rings = [
            (index == 0).then_some((0.0, Some(-tangent))),
            Some((radius, None)),
            (index == last).then_some((0.0, Some(tangent))),
        ];
        for (radius, normal) in rings.into_iter().flatten() {
            for &(share, outward) in &circle {
                positions.push(centre + frame * outward * radius);
                normals.push(normal.unwrap_or(frame * outward));
                uvs.push(vec2(share, along));
            }
        }
    }
    let ring = SIDES + 1;
    let corners = (0..positions.len() as u32 - ring).filter(|corner| corner % ring != SIDES);
    let indices = corners.flat_map(|it| [it, it + 1, it + ring, it + 1, it + ring + 1, it + ring]);
    mesh_of(positions, normals, uvs, indices.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bent_tube_is_closed_and_faces_outwards() {
        let line = cut_corners(&cut_corners(&[Vec3::ZERO, Vec3::X, vec3(1.0, -1.0, 1.0)]));
        let mesh = sweep(&line, 0.02);
        let cone = |Triangle3d {
                        vertices: [a, b, c],
                    }| (a - Vec3::Y).dot((b - a).cross(c - a));
        let volume = mesh.triangles().unwrap().map(cone).sum::<f32>() / 6.0;
        let length: f32 = line.windows(2).map(|it| it[0].distance(it[1])).sum();
        let section = 0.5 * SIDES as f32 * libm::sinf(TAU / SIDES as f32) * 0.02 * 0.02;
        assert!((volume / (section * length) - 1.0).abs() < 0.02, "{volume}");
    }
}
