//! Walking on a ball as big as the Earth.

use bevy::math::DVec3;

use super::*;

const EARTH: f64 = 6.371e6;

/// Gravity is a field, and a system keeps the character upright.
fn planet(spin: Vec3, place: DVec3) -> (Rig, Entity) {
    let mut rig = Rig::weightless();
    let kind = if spin == Vec3::ZERO {
        RigidBody::Static
    } else {
        RigidBody::Kinematic
    };
    rig.spawn((kind, Collider::sphere(EARTH as f32), AngularVelocity(spin)));
    rig.spawn(ForceField::new(|it| {
        it.exact_position.normalize().as_vec3() * (-G * it.mass)
    }));
    let stand_up = |character: Single<(&mut Transform, &ExactPosition)>| {
        let (mut transform, place) = character.into_inner();
        let turn = Quat::from_rotation_arc(*transform.up(), place.normalize().as_vec3());
        transform.rotation = (turn * transform.rotation).normalize();
    };
    rig.add_systems(FixedUpdate, stand_up.before(PhysicsSystems::Prepare));
    let upright = Transform::from_rotation(Quat::from_rotation_arc(Vec3::Y, place.as_vec3()));
    let person = rig.spawn((
        CharacterController::default(),
        upright,
        ExactPosition(place * (EARTH + 1.2)),
    ));
    rig.step(30);
    (rig, person)
}

#[test]
fn it_stands_walks_and_jumps_anywhere_on_it() {
    let mut dice = Dice(3);
    let places = Vec::from_iter((0..2).map(|_| dice.vector(1.0).as_dvec3().normalize()));
    for place in places.into_iter().chain([DVec3::NEG_Y]) {
        let (mut rig, person) = planet(Vec3::ZERO, place);
        let height = |rig: &Rig| (rig.exact_position(person).length() - EARTH) as f32 - STANDING;
        let start = rig.exact_position(person);
        rig.step_grounded(person, 30);
        assert!(rig.exact_position(person).distance(start) < 1e-4);

        let way = place.any_orthonormal_vector();
        rig.walk(person, way.as_vec3() * 4.0);
        for _ in 0..120 {
            rig.step_grounded(person, 1);
            assert_close(height(&rig), 0.0, MM);
        }
        assert!(rig.exact_position(person).distance(start + way * 8.0) < 5e-3);

        rig.jump(person, 5.0);
        let heights = Vec::from_iter((0..90).map(|_| {
            rig.step(1);
            height(&rig)
        }));
        assert_close(
            heights.iter().copied().fold(0.0, f32::max),
            25.0 / (2.0 * G),
            0.01,
        );
        assert_close(heights[89], 0.0, MM);
        assert_eq!(rig.errors(), []);
    }
}

#[test]
fn a_planet_that_turns_carries_it() {
    let (rate, place) = (7.292e-5, DVec3::new(0.6, 0.48, 0.64));
    let (mut rig, person) = planet(Vec3::Y * rate, place);
    let start = rig.exact_position(person);
    rig.step_grounded(person, 300);
    rig.jump(person, 4.0);
    rig.step(300);
    let expected = bevy::math::DQuat::from_rotation_y(10.0 * f64::from(rate)) * start;
    let error = rig.exact_position(person).distance(expected);
    assert!(
        error < 0.05 && rig.ground(person).is_some(),
        "{error} m off"
    );
}
