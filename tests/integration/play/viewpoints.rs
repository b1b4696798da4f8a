//! Queries that choose their world, and the place that they measure from.

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{NoCollision, StepCommands};

use super::{ALL, REMOTE, ask, move_origin};
use crate::support::*;

/// A far world with a ball of radius 0.5 on a floor, and the main world with only a floor, a metre lower.
fn two_worlds() -> (Rig, [Entity; 3]) {
    let mut rig = Rig::new();
    let world = rig.spawn(SeparateWorld);
    let floor = |depth| {
        (
            Collider::cuboid(9.0, 1.0, 9.0),
            ExactPosition(REMOTE - DVec3::Y * depth),
        )
    };
    rig.spawn(floor(1.5));
    let floor = rig.spawn((floor(0.5), ChildOf(world)));
    let ball = rig.spawn((
        RigidBody::Dynamic,
        Collider::sphere(0.5),
        ExactPosition(REMOTE + DVec3::Y * 0.5),
        ChildOf(world),
    ));
    rig.step(10);
    (rig, [world, floor, ball])
}

#[test]
fn a_query_answers_for_the_world_and_the_place_that_it_chooses() {
    let (mut rig, [world, floor, ball]) = two_worlds();
    let down =
        |space: SpatialQuery| space.cast_ray(vec3(2.0, 3.0, 0.0), Dir3::NEG_Y, 9.0, true, ALL);
    ask(&mut rig, |space| {
        assert_eq!(down(space.clone()), None);
        assert_near(
            down(space.around(REMOTE)).unwrap().point,
            vec3(2.0, -1.0, 0.0),
            1e-5,
        );
        for space in [
            space.around(REMOTE).in_world(world),
            space.in_world_of(ball).around(REMOTE),
        ] {
            assert_near(down(space).unwrap().point, Vec3::X * 2.0, 1e-5);
        }
        let hit = down(space.around_body(ball)).unwrap();
        assert_eq!(hit.entity, floor);
        assert_near(hit.point, vec3(2.0, -0.5, 0.0), 1e-3);
        assert_eq!(
            space
                .around_body(ball)
                .point_intersections(Vec3::Y * 0.49, ALL),
            [ball]
        );
        assert!(space.can_collide(ball, floor));

        for lost in [
            space.around(DVec3::NAN),
            space.around(REMOTE).in_world(ball),
            space.around(REMOTE).around_body(world),
        ] {
            assert_eq!(down(lost), None);
        }
    });
    move_origin(&mut rig, world.into(), REMOTE);
    assert_near(
        ask(&mut rig, |it| down(it.in_world(world))).unwrap().point,
        Vec3::X * 2.0,
        1e-5,
    );
    assert_eq!(ask(&mut rig, down), None);
}

#[test]
fn what_names_an_entity_finds_its_world() {
    let (mut rig, [world, floor, ball]) = two_worlds();
    move_origin(&mut rig, world.into(), REMOTE + DVec3::X);
    rig.collisions(|all| {
        assert_eq!(
            [all.iter().count(), all.in_world(world).iter().count()],
            [0, 1]
        );
        let point = |all: &Collisions| all.get(ball, floor).unwrap().manifolds[0].points[0].point;
        assert_near(point(all), Vec3::NEG_X, 1e-3);
        assert_near(point(&all.around_body(ball)), Vec3::Y * -0.5, 1e-3);
    });
    let slide = move |slider: MoveAndSlide| {
        let (config, time) = (
            MoveAndSlideConfig::default().with_collider(ball),
            Duration::from_secs(1),
        );
        slider.move_and_slide(
            &Collider::sphere(0.5),
            Vec3::Y,
            Quat::IDENTITY,
            vec3(1.0, -3.0, 0.0),
            time,
            &config,
            ALL,
        )
    };
    let end = rig.world_mut().run_system_once(slide).unwrap();
    assert_near(end.position, vec3(1.0, 0.51, 0.0), 1e-3);

    let stranger = rig.cube(0.0, 0.0, 0.0);
    rig.step(1);
    assert_eq!(why_not_colliding(rig.world(), ball, floor), None);
    assert_eq!(
        why_not_colliding(rig.world(), ball, stranger),
        Some(NoCollision::DifferentWorlds)
    );
}

#[test]
fn a_step_command_acts_in_the_world_of_its_body() {
    let (mut rig, [world, _, ball]) = two_worlds();
    rig.insert(world, PerWorld(Gravity::ZERO));
    rig.insert(ball, (Mass(2.0), ExactPosition(REMOTE + DVec3::Y * 5.0)));
    let kick = move |mut step: StepCommands| {
        let mut body = step.body(ball).unwrap();
        step.apply_impulse(&mut body, Vec3::X * 4.0, Vec3::Y * 0.25)
            .unwrap();
    };
    let kick = kick
        .after(PhysicsSystems::Prepare)
        .before(PhysicsSystems::Integrate);
    rig.add_systems(FixedUpdate, kick.run_if(run_once)).update();
    assert_near(rig.velocity(ball), Vec3::X * 2.0, 1e-3);
    assert_near(rig.spin(ball), Vec3::Z * -5.0, 1e-3);
}

#[test]
fn a_wave_is_where_it_is_wherever_the_origin_is() {
    let mut rig = Rig::new();
    let world = rig.spawn(SeparateWorld);
    let sea = Fluid::default().with_wave(Wave::new(0.5, 10.0, Vec3::X));
    rig.spawn((
        sea,
        Collider::cuboid(40.0, 10.0, 40.0),
        ExactPosition(REMOTE - DVec3::Y * 5.0),
        ChildOf(world),
    ));
    rig.step(30);
    let (number, seconds) = (std::f64::consts::TAU / 10.0, 30.0 * f64::from(DT));
    let height = 0.5 * libm::cos(number * (REMOTE.x + 3.0) - (9.81 * number).sqrt() * seconds);
    for shift in [Vec3::ZERO, vec3(-7.3, 2.0, 100.0)] {
        move_origin(&mut rig, world.into(), REMOTE + shift.as_dvec3());
        let look = move |fluids: Fluids| {
            assert_eq!(fluids.around(REMOTE).at(Vec3::NEG_Y), None);
            fluids
                .in_world(world)
                .surface_at(vec3(3.0, 2.0, 0.0) - shift)
                .unwrap()
                .surface
        };
        assert_near(
            rig.world_mut().run_system_once(look).unwrap() + shift,
            vec3(3.0, height as f32, 0.0),
            1e-4,
        );
    }
}
