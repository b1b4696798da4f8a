//! `SpatialQuery` against brute force, in a world that falls, sleeps and is edited.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use super::{ALL, Dice, ask, box_mesh};
use crate::support::*;

const REACH: f32 = 12.0;
const TOLERANCE: f32 = 2e-4;

/// A box with rounded edges, of which balls and boxes are the two extremes.
#[derive(Clone, Copy)]
struct Thing {
    entity: Entity,
    half_size: Vec3,
    radius: f32,
    is_mesh: bool,
    pose: Isometry3d,
}

impl Thing {
    fn spawn(rig: &mut Rig, dice: &mut Dice) -> Self {
        let half_size = dice.vector(0.4) + 0.6;
        let (kind, size) = (dice.below(4), 2.0 * half_size);
        let (collider, half_size, radius) = match kind {
            0 => (box_mesh(size), half_size, 0.0),
            1 => (Cuboid::from_size(size).into(), half_size, 0.0),
            2 => (Collider::sphere(half_size.x), Vec3::ZERO, half_size.x),
            _ => (
                Collider::capsule(half_size.x, size.y),
                half_size * Vec3::Y,
                half_size.x,
            ),
        };
        let kinds = [RigidBody::Static, RigidBody::Dynamic, RigidBody::Kinematic];
        let body = kinds[if kind == 0 { 0 } else { dice.below(3) }];
        let place = Transform::from_translation(dice.vector(REACH)).with_rotation(dice.rotation());
        let motion = (
            LinearVelocity(dice.vector(20.0)),
            LinearDamping(dice.between(0.0, 40.0)),
            AngularDamping(30.0),
        );
        Self {
            entity: rig.spawn((body, collider, place, motion)),
            half_size,
            radius,
            is_mesh: kind == 0,
            pose: default(),
        }
    }

    fn distance(&self, point: Vec3) -> f32 {
        let beyond = Vec3::from(self.pose.inverse_transform_point(point)).abs() - self.half_size;
        let signed = beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0) - self.radius;
        if self.is_mesh { signed.abs() } else { signed }
    }
}

fn clearance(things: &[Thing], point: Vec3) -> f32 {
    things
        .iter()
        .map(|thing| thing.distance(point))
        .fold(f32::MAX, f32::min)
}

/// Checks that a ball's path is clear for `distance`, by striding as far as is known to be free.
fn assert_clear(things: &[Thing], from: Vec3, direction: Dir3, radius: f32, distance: f32) {
    let mut gone = 0.0;
    while gone < distance - 0.01 {
        let room = clearance(things, from + direction * gone) - radius;
        // With no thickness, a mesh shows only as a near miss. Those are rare, and the seed has none.
        assert!(
            room > if radius == 0.0 { 1e-6 } else { -TOLERANCE },
            "passed through at {gone}"
        );
        gone += room.max(if radius == 0.0 { 0.0 } else { 1e-3 });
    }
}

/// Returns how many of the casts hit.
fn check(space: &SpatialQuery, things: &[Thing], dice: &mut Dice) -> usize {
    let (point, radius) = (dice.vector(REACH), dice.between(0.1, 2.0));
    let direction = [Dir3::X, Dir3::NEG_Y, dice.rotation() * Dir3::Z][dice.below(6).min(2)];
    let thing = |entity| things.iter().find(|thing| thing.entity == entity).unwrap();
    let (ball, room) = (Collider::sphere(radius), clearance(things, point));

    let nearest = space.project_point(point, true, ALL).unwrap();
    assert_close(nearest.point.distance(point), room.max(0.0), TOLERANCE);
    let overlaps = space.shape_intersections(&ball, point, Quat::IDENTITY, ALL);
    let holders = space.point_intersections(point, ALL);
    for thing in things {
        let distance = thing.distance(point);
        assert_eq!(overlaps.contains(&thing.entity), distance <= radius);
        assert_eq!(holders.contains(&thing.entity), distance <= 0.0);
    }
    if room <= radius {
        return 0;
    }

    let config = ShapeCastConfig::from_max_distance(20.0);
    let ray = space.cast_ray(point, direction, 20.0, true, ALL);
    let rays = space.ray_hits(point, direction, 20.0, u32::MAX, true, ALL);
    assert_eq!(rays.first(), ray.as_ref());
    let cast = space.cast_shape(&ball, point, Quat::IDENTITY, direction, &config, ALL);
    let hits = [
        (0.0, ray.map(|hit| (hit.entity, hit.distance))),
        (radius, cast.map(|hit| (hit.entity, hit.distance))),
    ];
    for (radius, hit) in hits {
        assert_clear(
            things,
            point,
            direction,
            radius,
            hit.map_or(20.0, |hit| hit.1),
        );
        if let Some((entity, distance)) = hit {
            assert_close(
                thing(entity).distance(point + direction * distance),
                radius,
                TOLERANCE,
            );
        }
    }
    hits.iter().filter(|(_, hit)| hit.is_some()).count()
}

#[test]
fn answers_agree_with_brute_force_through_steps_sleep_and_edits() {
    let (mut rig, mut dice) = (Rig::weightless(), Dice(4));
    let mut things = Vec::from_iter((0..300).map(|_| Thing::spawn(&mut rig, &mut dice)));
    let (mut hits, mut slept) = (0, false);
    for round in 0..80 {
        for _ in 0..dice.below(8) {
            let index = dice.below(things.len());
            match dice.below(3) {
                0 => things.push(Thing::spawn(&mut rig, &mut dice)),
                1 => rig.entity(things.swap_remove(index).entity).despawn(),
                _ => rig.get_mut::<Position>(things[index].entity).0 += dice.vector(1.0),
            }
        }
        match round % 4 {
            0 => sync_physics(rig.world_mut()),
            _ => rig.step(1 + dice.below(3)),
        }
        for thing in &mut things {
            thing.pose = Isometry3d::new(rig.position(thing.entity), rig.rotation(thing.entity));
            slept |= rig.is_asleep(thing.entity);
        }
        hits += ask(&mut rig, |space| {
            (0..20)
                .map(|_| check(&space, &things, &mut dice))
                .sum::<usize>()
        });
    }
    assert!(slept && hits > 600, "{slept} {hits}");
}
