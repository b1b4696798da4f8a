use bevy::prelude::*;
use bevy_impetus::prelude::*;

pub fn dig(
    ray: Ray3d,
    radius: f32,
    space: &SpatialQuery,
    places: &Query<&GlobalTransform>,
    commands: &mut Commands,
) {
    if let Some(hit) = space.cast_ray(ray.origin, ray.direction, 5.0, true, &default())
        && hit.sub_shape.voxel.is_some()
        && let Ok(place) = places.get(hit.entity)
    {
        let center = place.affine().inverse().transform_point3(hit.point);
        commands
            .entity(hit.entity)
            .edit_voxels(move |grid| grid.dig_sphere(center, radius));
    }
}
