use bevy::prelude::*;
use bevy_impetus::prelude::*;

#[derive(Event)]
pub struct Explosion {
    pub center: Vec3,
    pub radius: f32,
    /// On a body at the centre, in N s. It falls to zero at the radius.
    pub impulse: f32,
}

pub fn explode(blast: On<Explosion>, space: SpatialQuery, mut bodies: Query<Forces>) {
    let Explosion {
        center,
        radius,
        impulse,
    } = *blast;
    let all = SpatialQueryFilter::default();
    for collider in
        space.shape_intersections(&Collider::sphere(radius), center, Quat::IDENTITY, &all)
    {
        let Some(nearest) =
            space.project_point_predicate(center, false, &all, &|it| it == collider)
        else {
            continue;
        };
        if let Ok((way, distance)) = Dir3::new_and_length(nearest.point - center)
            && space
                .cast_ray(center, way, distance, true, &all)
                .is_none_or(|hit| hit.body == nearest.body)
            && let Ok(mut body) = bodies.get_mut(nearest.body)
        {
            let push = way * impulse * (1.0 - distance / radius);
            body.apply_linear_impulse_at_point(push, nearest.point);
        }
    }
}
