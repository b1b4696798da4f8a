use bevy::prelude::*;
use bevy_impetus::prelude::*;

#[derive(Component)]
pub struct FootstepSounds(pub Vec<&'static str>);

pub fn footstep(
    walker: Entity,
    ankle: Vec3,
    space: &SpatialQuery,
    grounds: &Query<&FootstepSounds>,
) -> Option<&'static str> {
    let others = SpatialQueryFilter::from_excluded_entities([walker]);
    let hit = space.cast_ray(ankle, Dir3::NEG_Y, 0.3, true, &others)?;
    let material = hit.sub_shape.material.unwrap_or(0);
    grounds
        .get(hit.entity)
        .ok()?
        .0
        .get(material as usize)
        .copied()
}
