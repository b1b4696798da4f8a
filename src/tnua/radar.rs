//! Lists the colliders around each character that has an obstacle radar.

use bevy::prelude::*;
use bevy_tnua_physics_integration_layer::obstacle_radar::TnuaObstacleRadar;

use super::tracker::Characters;
use crate::{
    Collider, PhysicsProblem, ProblemReporter, SpatialQuery, SpatialQueryFilter, Viewpoint,
};

pub fn scan(
    mut radars: Query<(Entity, &mut TnuaObstacleRadar)>,
    characters: Characters,
    space: SpatialQuery,
    mut problems: ProblemReporter,
) {
    for (entity, mut radar) in &mut radars {
        let Some(body) = characters.sensing(entity) else {
            problems.skip(entity);
            continue;
        };
        let up = Dir3::new(-characters.gravity(&body)).unwrap_or(Dir3::Y);
        radar.pre_marking_update(entity, body.pose.position, up);
        let range = Collider::cylinder(radar.radius, radar.height);
        if let Some(error) = range.error() {
            problems.check::<()>(entity, Err(PhysicsProblem::Shape(error.clone())));
        }
        let (upright, others) = (
            Quat::from_rotation_arc(Vec3::Y, *up),
            SpatialQueryFilter::from_excluded_entities([entity]),
        );
        let space = space.in_world(body.world).around(body.exact_position);
        for obstacle in space.shape_intersections(&range, Vec3::ZERO, upright, &others) {
            radar.mark_seen(obstacle);
        }
    }
}
