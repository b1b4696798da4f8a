//! Points the camera at the bodies that matter.

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;

use super::OrbitCamera;
use crate::debug::DebugSelection;
use crate::debug::shown_world::WorldPlaces;
use crate::{Collider, MAX_HIERARCHY_DEPTH, PhysicsWorlds, RigidBody};

/// The size of the view around a selected body, as a multiple of the body's size.
const ROOM: f32 = 3.0;

/// A view from far off is rough, since `Transform`s are. It is found again for this many frames, as the origin follows.
pub const REFINEMENTS: u32 = 3;
/// From this many times the camera's distance, rounding shows.
const FAR: f32 = 100.0;

type Corners = [Vec3; 8];

/// Frames the scene when it first appears, and whenever Home is pressed. A reload keeps the view.
pub fn frame_bodies(
    camera: Single<(&mut OrbitCamera, &Projection)>,
    meshes: Query<(Entity, &GlobalTransform, &Aabb, Has<Collider>)>,
    scenes: Query<(), With<WorldAssetRoot>>,
    (parents, kinds): (Query<&ChildOf>, Query<&RigidBody>),
    keys: Res<ButtonInput<KeyCode>>,
    mut refinements: Local<u32>,
) {
    let is_asked = *camera.0 == OrbitCamera::default() || keys.just_pressed(KeyCode::Home);
    if !is_asked && *refinements == 0 {
        return;
    }
    *refinements = refinements.saturating_sub(1);
    let (mut camera, Projection::Perspective(lens)) = camera.into_inner() else {
        return;
    };
    let (mut moving, mut fixed) = (Vec::new(), Vec::new());
    for (entity, transform, bounds, is_collider) in &meshes {
        let lineage = || {
            std::iter::once(entity)
                .chain(parents.iter_ancestors(entity))
                .take(MAX_HIERARCHY_DEPTH)
        };
        // A glTF node's meshes are on its children.
        if is_collider || lineage().any(|it| scenes.contains(it)) {
            let kind = lineage().find_map(|it| kinds.get(it).ok());
            let moves = kind.is_some_and(|kind| *kind != RigidBody::Static);
            if moves { &mut moving } else { &mut fixed }.push(corners(transform, bounds));
        }
    }
    if moving.is_empty() && fixed.is_empty() {
        return;
    }
    camera.frame(&subject(moving, fixed), lens);
    if is_asked && is_rough(&camera) {
        *refinements = REFINEMENTS;
    }
}

/// F brings the camera up to the debugger's selected body, with room for what it touches.
pub fn frame_selection(
    camera: Single<(&mut OrbitCamera, &Projection)>,
    (selection, worlds, places): (If<Res<DebugSelection>>, PhysicsWorlds, WorldPlaces),
    keys: Res<ButtonInput<KeyCode>>,
    mut refinements: Local<u32>,
) -> Option<()> {
    let is_asked = keys.just_pressed(KeyCode::KeyF);
    if !is_asked {
        *refinements = refinements.checked_sub(1)?;
    }
    let (mut camera, Projection::Perspective(lens)) = camera.into_inner() else {
        return None;
    };
    let world = worlds.id_of(selection.body?);
    let (physics, stage) = (worlds.get(world)?, places.of(world));
    let id = physics.body_id(selection.body?)?;
    let center = physics
        .shown()
        .state
        .body(id)
        .frame
        .relative_to(physics.origin());
    let radius = physics.shown().bounding_radius_of(id).max(0.05) * stage.matrix3.y_axis.length();
    camera.close_in(stage.transform_point3(center.position), ROOM * radius, lens);
    if is_asked && is_rough(&camera) {
        *refinements = REFINEMENTS;
    }
    Some(())
}

fn is_rough(camera: &OrbitCamera) -> bool {
    camera.focus.length() > FAR * camera.distance
}

fn corners(transform: &GlobalTransform, bounds: &Aabb) -> Corners {
    std::array::from_fn(|corner| {
        let high = BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
        transform.transform_point(Vec3::select(high, bounds.max().into(), bounds.min().into()))
    })
}

/// The points to frame: the corners of the moving bodies and of nearby scenery. That includes all of a post that they
/// hang from, but only the patch of ground below them.
fn subject(moving: Vec<Corners>, fixed: Vec<Corners>) -> Vec<Vec3> {
    if moving.is_empty() {
        return fixed.into_flattened();
    }
    let mut points = moving.into_flattened();
    let (low, high) = extremes(&points);
    let reach = (0.8 * low.distance(high)).max(2.0);
    for corners in fixed {
        let (min, max) = extremes(&corners);
        if min.cmpge(low - reach).all() && max.cmple(high + reach).all() {
            points.extend(corners);
        } else if max.y <= low.y + 0.1 * reach && max.y >= low.y - 10.0 * reach {
            let below = low.midpoint(high).with_y(max.y);
            points.extend((below.clamp(min, max) == below).then_some(below));
        }
    }
    points
}

fn extremes(points: &[Vec3]) -> (Vec3, Vec3) {
    let widen = |(low, high): (Vec3, Vec3), point: &Vec3| (low.min(*point), high.max(*point));
    points
        .iter()
        .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), widen)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subject_reaches_down_to_the_ground_but_not_out_to_its_edges() {
        let cuboid = |min, max| corners(&default(), &Aabb::from_min_max(min, max));
        let ball = cuboid(vec3(-1.0, 8.0, -1.0), vec3(1.0, 10.0, 1.0));
        let ground = cuboid(vec3(-100.0, -1.0, -100.0), vec3(100.0, 0.0, 100.0));
        let far_prop = cuboid(vec3(50.0, 0.0, 0.0), vec3(51.0, 1.0, 1.0));
        let points = subject(vec![ball], vec![ground, far_prop]);
        assert_eq!(
            extremes(&points),
            (vec3(-1.0, 0.0, -1.0), vec3(1.0, 10.0, 1.0))
        );
    }
}
