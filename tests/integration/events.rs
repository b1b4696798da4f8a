//! Starts and ends of collisions, sensors and layers.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

/// How many starts and ends have come since this was last called.
fn counts(rig: &mut Rig) -> [usize; 2] {
    [
        rig.messages::<CollisionStart>().len(),
        rig.messages::<CollisionEnd>().len(),
    ]
}

/// Steps until a collision starts.
fn next_start(rig: &mut Rig) -> CollisionStart {
    for _ in 0..300 {
        rig.step(1);
        if let [start] = rig.messages()[..] {
            return start;
        }
    }
    panic!("no single collision started");
}

#[test]
fn a_start_tells_where_and_how_hard_a_ball_lands() {
    for (height, restitution) in [(0.2, 0.0), (2.0, 0.0), (2.0, 0.8), (50.0, 0.5)] {
        let mut rig = Rig::new();
        let floor = rig.floor();
        let ball = rig.ball(0.25, Vec3::new(3.0, height + 0.25, 1.0), Vec3::ZERO);
        rig.insert(
            ball,
            (CollisionEventsEnabled, Restitution::new(restitution)),
        );
        let start = next_start(&mut rig);
        assert_eq!(
            (start.entity, start.collider1, start.collider2),
            (ball, ball, floor)
        );
        assert_eq!(
            (start.body1, start.body2, start.is_sensor),
            (Some(ball), Some(floor), false)
        );
        assert_near(start.point, Vec3::new(3.0, 0.0, 1.0), 0.01);
        assert_near(start.normal, Vec3::NEG_Y, 1e-3);
        assert_close(start.approach_speed, (2.0 * G * height).sqrt(), G * DT);
    }
}

#[test]
fn a_resting_body_starts_once_and_does_not_end_in_its_sleep() {
    let mut rig = Rig::new();
    rig.floor();
    let (cube, _silent) = (rig.cube(0.0, 1.0, 0.0), rig.cube(5.0, 1.0, 0.0));
    rig.insert(cube, CollisionEventsEnabled);
    rig.run_for(3.0);
    assert!(rig.is_asleep(cube));
    assert_eq!(counts(&mut rig), [1, 0]);
    rig.insert(cube, LinearVelocity(Vec3::Y * 3.0));
    rig.step(5);
    assert_eq!(counts(&mut rig), [0, 1]);
}

#[test]
fn a_near_miss_starts_nothing() {
    let mut rig = Rig::weightless();
    rig.floor();
    let ball = rig.ball(0.5, Vec3::Y * 0.51, Vec3::X * 5.0);
    rig.insert(ball, CollisionEventsEnabled);
    rig.run_for(1.0);
    assert_eq!(counts(&mut rig), [0, 0]);
    assert_eq!(rig.collisions(|all| all.iter().count()), 0);
}

#[test]
fn each_side_that_asks_is_told_from_its_own_side_and_one_message_is_sent() {
    #[derive(Resource, Default)]
    struct Heard(Vec<(Entity, Entity, Option<Vec3>)>);

    let mut rig = Rig::weightless();
    rig.init_resource::<Heard>();
    let body = rig.spawn(RigidBody::Static);
    let wall = rig.spawn((Collider::default(), at(2.0, 0.0, 0.0), ChildOf(body)));
    let ball = rig.ball(0.5, Vec3::ZERO, Vec3::X * 5.0);
    for entity in [body, ball] {
        rig.entity(entity)
            .insert((CollisionEventsEnabled, Restitution::new(1.0)))
            .observe(|on: On<CollisionStart>, mut heard: ResMut<Heard>| {
                heard
                    .0
                    .push((on.entity, on.collider2, Some(on.normal.round())));
            })
            .observe(|on: On<CollisionEnd>, mut heard: ResMut<Heard>| {
                heard.0.push((on.entity, on.collider2, None));
            });
    }
    rig.run_for(1.0);
    let heard = &rig.world().resource::<Heard>().0;
    let by = |entity| {
        Vec::from_iter(
            heard
                .iter()
                .filter(|it| it.0 == entity)
                .map(|it| (it.1, it.2)),
        )
    };
    assert_eq!(by(ball), [(wall, Some(Vec3::X)), (wall, None)]);
    assert_eq!(by(body), [(ball, Some(Vec3::NEG_X)), (ball, None)]);
    assert_eq!(counts(&mut rig), [1, 1]);
}

#[test]
fn a_fast_ball_enters_and_leaves_a_thin_sensor_once_wherever_the_steps_fall() {
    let mut rig = Rig::weightless();
    rig.spawn((Collider::cuboid(0.2, 4.0, 4.0), Sensor));
    for offset in 0..100 {
        let start = Vec3::X * (-3.0 - offset as f32 * DT);
        let ball = rig.ball(0.25, start, Vec3::X * 100.0);
        rig.step(6);
        assert_eq!(counts(&mut rig), [1, 1], "offset {offset}");
        assert_eq!(rig.velocity(ball), Vec3::X * 100.0);
        rig.entity(ball).despawn();
    }
}

#[test]
fn a_start_has_one_end_however_and_whenever_a_collider_goes() {
    let removals: [fn(&mut Rig, Entity); 5] = [
        |rig, it| rig.entity(it).despawn(),
        |rig, it| rig.insert(it, Disabled),
        |rig, it| _ = rig.entity(it).remove::<Collider>(),
        |rig, it| rig.insert(it, Mass(f32::NAN)),
        |rig, it| rig.insert(it, CollisionLayers::NONE),
    ];
    for (remove, is_sensor, frames) in removals
        .into_iter()
        .flat_map(|remove| [(remove, true), (remove, false)])
        .flat_map(|(remove, is_sensor)| [0, 1, 10].map(|frames| (remove, is_sensor, frames)))
    {
        let mut rig = Rig::weightless();
        let zone = rig.spawn((Collider::cuboid(2.0, 2.0, 2.0), CollisionEventsEnabled));
        if is_sensor {
            rig.insert(zone, Sensor);
        }
        let ball = rig.ball(0.5, Vec3::X * -2.0, Vec3::X * 4.0);
        let start = next_start(&mut rig);
        assert_eq!((start.body1, start.is_sensor), (None, is_sensor));
        rig.step(frames);
        remove(&mut rig, ball);
        let next = rig.ball(0.5, Vec3::Y * 10.0, Vec3::ZERO);
        rig.step(3);
        let ends = rig.messages::<CollisionEnd>();
        let ends = Vec::from_iter(ends.iter().map(|it| (it.collider1, it.collider2)));
        assert_eq!((ends, counts(&mut rig)), (vec![(zone, ball)], [0, 0]));
        assert_eq!(rig.collisions(|all| all.iter().count()), 0);
        assert_eq!(rig.velocity(next), Vec3::ZERO);
    }
}

#[test]
fn a_body_that_takes_the_place_of_another_has_a_start_of_its_own() {
    let mut rig = Rig::weightless();
    rig.spawn((Collider::cuboid(2.0, 2.0, 2.0), Sensor));
    let old = rig.ball(0.5, Vec3::X * -2.0, Vec3::X * 4.0);
    next_start(&mut rig);
    rig.entity(old).despawn();
    sync_physics(rig.world_mut());
    let new = rig.ball(0.5, Vec3::Y * 1.4, Vec3::ZERO);
    sync_physics(rig.world_mut());
    assert_eq!(rig.collisions(|all| all.iter().count()), 0);
    let start = next_start(&mut rig);
    assert_eq!((start.collider2, start.approach_speed), (new, 0.0));
    assert_near(start.normal, Vec3::Y, 1e-3);
    assert_eq!(rig.messages::<CollisionEnd>()[0].collider2, old);
}

#[test]
fn an_observer_may_despawn_its_own_entity() {
    let mut rig = Rig::weightless();
    let coin = rig.spawn((Collider::sphere(0.3), Sensor));
    let collect =
        |on: On<CollisionStart>, mut commands: Commands| commands.entity(on.entity).try_despawn();
    rig.entity(coin).observe(collect);
    for side in [-1.0, 1.0] {
        let place = at(1.0, 0.5 * side, 0.0);
        rig.spawn((
            RigidBody::Kinematic,
            Collider::sphere(0.4),
            place,
            LinearVelocity(Vec3::NEG_X),
        ));
    }
    rig.run_for(1.0);
    assert!(rig.world().get_entity(coin).is_err());
    assert_eq!(counts(&mut rig), [2, 2]);
}

#[test]
fn a_change_of_layers_ends_a_contact_and_the_change_back_starts_it_afresh() {
    let mut rig = Rig::new();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 0.5, 0.0));
    rig.insert(floor, CollisionEventsEnabled);
    rig.run_for(1.0);
    assert_eq!(counts(&mut rig), [1, 0]);
    rig.insert(cube, CollisionLayers::new(0b10, 0b10));
    rig.step(1);
    assert_eq!(counts(&mut rig), [0, 1]);
    rig.entity(cube).remove::<CollisionLayers>();
    rig.step(1);
    assert_eq!(counts(&mut rig), [1, 0]);
}

#[test]
fn both_colliders_must_accept_the_others_layer_and_children_have_their_bodys() {
    for (layers, meets) in [
        ((2, 1), true),
        ((2, 2), false),
        ((4, 1), false),
        ((6, 3), true),
    ] {
        let mut rig = Rig::new();
        let floor = rig.floor();
        rig.insert(floor, CollisionLayers::new(1, [1, 2]));
        let layers = CollisionLayers::new(layers.0, layers.1);
        assert_eq!(layers.interacts_with(*rig.get(floor)), meets);
        let body = rig.spawn((RigidBody::Dynamic, layers, at(0.0, 1.0, 0.0)));
        rig.spawn((Collider::default(), ChildOf(body)));
        rig.run_for(1.0);
        assert_eq!(rig.position(body).y > 0.0, meets);
    }
}

#[test]
fn a_sensor_on_a_body_weighs_nothing_and_notices_static_and_sleeping_things() {
    let mut rig = Rig::new();
    let (floor, sleeper) = (rig.floor(), rig.cube(2.0, 0.5, 0.0));
    rig.run_for(1.0);
    let cube = rig.cube(0.0, 0.5, 0.0);
    let aura = rig.spawn((Collider::sphere(2.0), Sensor, ChildOf(cube)));
    rig.run_for(1.0);
    assert_eq!(rig.get::<ComputedMass>(cube).value(), 1.0);
    assert_near(rig.position(cube), Vec3::Y * 0.5, 0.005);
    let noticed = rig.collisions(|all| Vec::from_iter(all.entities_colliding_with(aura)));
    assert_eq!((noticed, counts(&mut rig)), (vec![floor, sleeper], [2, 0]));
}

#[test]
fn a_bodys_sensor_is_for_its_own_collider_or_else_for_all() {
    for has_own in [true, false] {
        let mut rig = Rig::new();
        let body = rig.spawn((RigidBody::Static, Sensor));
        rig.spawn((Collider::default(), ChildOf(body)));
        if has_own {
            rig.insert(body, Collider::sphere(0.1));
        }
        let cube = rig.cube(0.0, 1.0, 0.0);
        rig.run_for(1.0);
        assert_eq!(rig.position(cube).y > 0.9, has_own);
    }
}

#[test]
fn replayed_and_speculative_steps_send_nothing_and_a_rewind_keeps_the_count() {
    let mut rig = Rig::with_history();
    let (floor, cube) = (rig.floor(), rig.cube(0.0, 1.0, 0.0));
    rig.insert(cube, CollisionEventsEnabled);
    rig.step(40);
    assert_eq!(counts(&mut rig), [1, 0]);
    for (steps, touches) in [(30, true), (0, false)] {
        rig.control().scrub_to(5);
        (0..steps).for_each(|_| rig.control().step());
        rig.step(2);
        assert_eq!(rig.collisions(|all| all.contains(cube, floor)), touches);
        assert_eq!(counts(&mut rig), [0, 0]);
    }
    rig.control().continue_from_here();
    rig.step(1);
    assert_eq!(counts(&mut rig), [0, 1]);
    rig.step(40);
    assert_eq!(counts(&mut rig), [1, 0]);
}

#[test]
fn a_start_carries_the_impulse_that_stopped_the_body() {
    for (mass, height, restitution) in [(100.0, 10.0, 0.0), (2.0, 1.0, 0.0), (2.0, 3.0, 0.8)] {
        let mut rig = Rig::new();
        let floor = rig.floor();
        let cube = rig.cube(0.0, height + 0.5, 0.0);
        rig.insert(floor, Restitution::new(restitution));
        rig.insert(
            cube,
            (
                CollisionEventsEnabled,
                Mass(mass),
                Restitution::new(restitution),
            ),
        );
        let start = next_start(&mut rig);
        let expected = mass * (1.0 + restitution) * (2.0 * G * height).sqrt();
        // Its weight adds to the impulse for the rest of the step.
        assert_close(start.impulse, expected, 0.01 * expected + mass * G * DT);
    }
}

#[test]
fn a_sensors_start_has_no_impulse() {
    let mut rig = Rig::new();
    rig.spawn((Collider::cuboid(4.0, 0.2, 4.0), Sensor));
    rig.cube(0.0, 5.0, 0.0);
    assert_eq!(next_start(&mut rig).impulse, 0.0);
}
