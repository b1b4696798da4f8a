use super::*;

#[test]
fn it_falls_freely_and_lands() {
    let mut rig = Rig::new();
    let floor = rig.floor();
    let person = rig.spawn((CharacterController::default(), at(0.0, 10.0, 0.0)));
    rig.run_for(1.0);
    assert_close(rig.position(person).y, 10.0 - 0.5 * G, MM);
    assert_near(
        rig.get::<CharacterState>(person).velocity,
        Vec3::NEG_Y * G,
        1e-3,
    );
    assert_eq!(rig.ground(person), None);
    rig.run_for(1.0);
    assert_near(rig.soles(person), Vec3::ZERO, 0.1 * MM);
    assert_eq!(rig.ground(person).unwrap().entity, floor);
    assert_eq!(rig.velocity(person), Vec3::ZERO);
}

#[test]
fn a_jump_follows_a_parabola_at_any_rate_and_gravity() {
    for (rate, scale) in [(30, 1.0), (60, 2.0), (300, 1.0)] {
        let mut rig = Rig::new();
        rig.insert_resource(Time::<Fixed>::from_hz(rate as f64));
        rig.floor();
        let person = rig.person(Vec3::ZERO);
        rig.insert(person, GravityScale(scale));
        rig.walk(person, Vec3::X * 2.0);
        rig.jump(person, 0.5 * G * scale);
        rig.step(rate / 2);
        assert_near(rig.soles(person), vec3(1.0, G * scale / 8.0, 0.0), MM);
        rig.step(rate / 2 + 1);
        assert!(rig.ground(person).is_some());
    }
}

#[test]
fn a_jump_in_the_air_is_dropped_but_it_can_be_thrown_anywhere() {
    let mut rig = Rig::new();
    rig.floor();
    let person = rig.person(Vec3::Y);
    rig.jump(person, 5.0);
    rig.run_for(0.6);
    assert_near(rig.soles(person), Vec3::ZERO, MM);
    rig.get_mut::<CharacterState>(person).velocity = vec3(3.0, G, 0.0);
    rig.run_for(1.0);
    assert_near(rig.soles(person), vec3(3.0, 0.5 * G, 0.0), MM);
}

#[test]
fn a_ceiling_ends_a_jump() {
    for make in BOXES {
        let mut rig = Rig::new();
        rig.floor();
        rig.slab(make, Vec3::Y * (2.0 * STANDING + 0.2), Vec3::NEG_Y);
        let person = rig.person(Vec3::ZERO);
        rig.jump(person, 7.0);
        rig.step(2);
        assert_close(rig.soles(person).y, 0.2, MM);
        rig.step(6);
        assert_close(rig.soles(person).y, 0.2 - 0.5 * G * 0.01, MM);
    }
}

#[test]
fn pressing_on_a_wall_does_not_slow_a_jump_or_a_fall() {
    let mut rig = Rig::new();
    rig.floor();
    rig.spawn((
        tiled(16),
        at(REACH, 0.0, 0.0).with_rotation(Quat::from_rotation_z(90f32.to_radians())),
    ));
    let person = rig.person(Vec3::ZERO);
    rig.walk(person, Vec3::X * 5.0);
    rig.jump(person, 0.5 * G);
    for step in 1..60 {
        rig.step(1);
        let time = step as f32 * DT;
        assert_near(
            rig.soles(person),
            Vec3::Y * 0.5 * G * time * (1.0 - time),
            MM,
        );
    }
}

#[test]
fn it_lands_on_a_slope_where_it_fell() {
    let mut rig = Rig::new();
    rig.slab(BOXES[0], Vec3::ZERO, tilted(Vec3::Y, 40.0));
    let person = rig.person(Vec3::Y * 8.0);
    rig.run_for(2.0);
    assert!(rig.ground(person).is_some());
    assert_close(rig.position(person).x, 0.0, 0.1 * MM);
}

#[test]
fn it_falls_when_its_ground_goes() {
    let mut rig = Rig::new();
    let floor = rig.floor();
    let person = rig.person(Vec3::ZERO);
    rig.run_for(2.0);
    rig.entity(floor).despawn();
    rig.run_for(1.0);
    assert_eq!(rig.ground(person), None);
    assert_close(rig.soles(person).y, -0.5 * G, MM);
}

#[test]
fn its_own_y_axis_is_up() {
    let mut rig = Rig::new();
    rig.insert_resource(Gravity(Vec3::X * G));
    rig.slab(BOXES[0], Vec3::ZERO, Vec3::NEG_X);
    rig.block(BOXES[0], vec3(-0.2, 1.0, -2.0), vec3(0.0, 9.0, 2.0));
    let place = at(-2.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(90f32.to_radians()));
    let person = rig.spawn((
        CharacterController::default(),
        CharacterInput::walking(Vec3::Y),
        place,
    ));
    rig.run_for(2.0);
    assert_near(
        rig.position(person),
        vec3(-0.2 - STANDING, 2.0, 0.0),
        5.0 * MM,
    );
    assert_near(rig.ground(person).unwrap().normal, Vec3::NEG_X, 1e-3);
}
