//! Moving the origin.

use bevy::math::{DVec3, dvec3};
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use super::{REMOTE, assert_at};
use crate::support::{Dice, FAR, Rig, assert_near, at};

/// A turned level with a pile, a swing, a pulley and a lift, and a ship with a body below it.
fn build(rig: &mut Rig) -> [Entity; 3] {
    let tilted = at(0.3, 0.1, 0.7).with_rotation(Quat::from_rotation_y(0.4));
    let level = rig.spawn(tilted);
    let cube = || (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0));
    let ground = rig.spawn((
        RigidBody::Static,
        Collider::cuboid(60.0, 1.0, 60.0),
        at(0.1, -0.6, 0.2),
    ));
    rig.spawn((Collider::sphere(1.0), at(3.0, 0.0, 3.0), ChildOf(ground)));
    rig.spawn((cube(), at(-7.0, 3.0, 0.1), ChildOf(ground)));
    for height in 0..4 {
        rig.spawn((
            cube(),
            at(0.1 * height as f32, 0.6 + 1.1 * height as f32, 0.0),
            ChildOf(level),
        ));
    }
    let bob = rig.cube(8.0, 5.0, 0.3);
    rig.spawn(SphericalJoint::new(ground, bob).with_anchor(vec3(6.1, 5.0, 0.3)));
    let [light, heavy] = [rig.cube(12.0, 4.0, 0.0), rig.cube(15.0, 4.0, 0.0)];
    rig.insert(heavy, Mass(1.1));
    let pulley = rig.spawn(PulleyJoint::new(
        light,
        heavy,
        vec3(12.1, 9.0, 0.0),
        vec3(15.0, 9.0, 0.1),
    ));
    let ship = rig.spawn((
        RigidBody::Kinematic,
        Collider::cuboid(4.0, 0.5, 4.0),
        at(-15.0, 2.0, 0.1),
    ));
    rig.insert(ship, LinearVelocity(vec3(0.3, 0.1, 0.0)));
    rig.spawn((cube(), at(0.1, 0.8, 0.0), ChildOf(ship)));
    [level, pulley, bob]
}

#[test]
fn moving_it_anywhere_at_any_time_changes_no_bit() {
    for seed in 0..6 {
        let mut dice = Dice(seed);
        let mut rigs = [Rig::with_history(), Rig::with_history()];
        let [[level, pulley, bob], twins] = rigs.each_mut().map(build);
        assert_eq!([level, pulley, bob], twins);
        for rig in &mut rigs {
            rig.step(1);
            rig.render_at([60.0, 144.0, 25.0][seed as usize % 3]);
        }
        for frame in 0..150 {
            if frame % 3 == seed % 3 {
                let reach = 10f64.powi(frame as i32 % 11);
                rigs[1]
                    .origin()
                    .move_to(dice.vector(1.0).as_dvec3() * reach);
            }
            for rig in &mut rigs {
                match frame {
                    // Each of these has the level or the joint read again.
                    20 | 71 => rig.get_mut::<Transform>(level).set_changed(),
                    30 | 82 => rig.get_mut::<PulleyJoint>(pulley).set_changed(),
                    40 | 91 => {
                        _ = rig.spawn((
                            RigidBody::Dynamic,
                            Collider::sphere(0.3),
                            at(1.0, 6.0, 0.0),
                            ChildOf(level),
                        ))
                    }
                    50..60 => rig.push(bob, |it| it.apply_force(Vec3::Z * 3.0)),
                    100 => rig.control().scrub_to(20),
                    110 => rig.control().resume(),
                    _ => {}
                }
                rig.step(1);
            }
            let [still, moved] = rigs.each_ref().map(|it| it.physics().hash());
            assert_eq!(still, moved, "seed {seed}, frame {frame}");
        }
        rigs[1].set_origin(DVec3::ZERO);
        for entity in [level, bob] {
            let [still, moved] = rigs.each_ref().map(|it| *it.get::<Transform>(entity));
            assert_eq!(still, moved);
        }
        assert_eq!(rigs[1].errors(), []);
    }
}

#[test]
fn it_shifts_every_root_and_wakes_nothing() {
    let mut rig = Rig::with_plugins((PhysicsPlugins::default(), TransformPlugin));
    rig.floor();
    let cube = rig.cube(0.0, 0.5, 0.0);
    let [lamp, sky] = [
        rig.spawn(at(1.0, 2.0, 3.0)),
        rig.spawn((at(1.0, 2.0, 3.0), IgnoresOrigin)),
    ];
    let bulb = rig.spawn((at(0.0, 1.0, 0.0), ChildOf(lamp)));
    rig.world_mut().query::<&ColliderAabb>();
    rig.run_for(2.0);
    assert!(rig.is_asleep(cube));

    let shift = vec3(100.0, -20.0, 3.0);
    rig.set_origin(shift.as_dvec3());
    assert_near(rig.position(cube), Vec3::Y * 0.5 - shift, 1e-3);
    assert_eq!(rig.get::<Transform>(cube).translation, rig.position(cube));
    assert_near(
        rig.get::<ColliderAabb>(cube).center(),
        rig.position(cube),
        1e-4,
    );
    assert_eq!(rig.get::<Transform>(sky).translation, vec3(1.0, 2.0, 3.0));
    assert_eq!(rig.get::<Transform>(bulb).translation, Vec3::Y);
    assert_eq!(
        rig.get::<GlobalTransform>(bulb).translation(),
        vec3(1.0, 3.0, 3.0) - shift
    );
    assert_eq!(
        rig.ray(Vec3::Y * 5.0 - shift, Dir3::NEG_Y).unwrap().entity,
        cube
    );
    let sent = Vec::from_iter(
        rig.world_mut()
            .resource_mut::<Messages<OriginMoved>>()
            .drain(),
    );
    assert_eq!(
        Vec::from_iter(sent.iter().map(|it| (it.world, it.shift))),
        [(WorldId::Main, shift.as_dvec3())]
    );
    rig.step(1);
    assert!(rig.is_asleep(cube));
    assert_eq!(rig.diagnostics().awake_bodies, 0);
}

#[test]
fn a_followed_body_stays_near_it_and_is_drawn_without_a_jump() {
    for hertz in [144.0, 47.0] {
        let mut rig = Rig::weightless();
        let velocity = vec3(2000.0, 0.0, -300.0);
        let ship = rig.spawn((
            RigidBody::Dynamic,
            ExactPosition(REMOTE),
            LinearVelocity(velocity),
        ));
        rig.origin().follow(ship);
        rig.step(1);
        rig.render_at(hertz);
        rig.step(5);
        let mut places = Vec::new();
        for _ in 0..200 {
            rig.step(1);
            let drawn = rig.get::<Transform>(ship).translation;
            assert!(drawn.length() < 600.0);
            places.push(rig.origin().to_exact(drawn));
        }
        for pair in places.windows(2) {
            assert_at(pair[1] - pair[0], velocity.as_dvec3() / hertz, 1e-3);
        }
    }
}

#[test]
fn what_waits_for_a_step_survives_a_move() {
    let spins = [DVec3::ZERO, FAR].map(|place| {
        let mut rig = Rig::weightless();
        let [cube, moved, late] = [
            rig.cube(0.0, 0.0, 0.0),
            rig.cube(5.0, 0.0, 0.0),
            rig.spawn(at(0.0, 0.0, 9.0)),
        ];
        let joint = rig.spawn(SphericalJoint::new(moved, late).with_anchor(vec3(5.0, 0.0, 9.0)));
        rig.step(1);
        rig.push(cube, |it| {
            it.apply_linear_impulse_at_point(Vec3::X, Vec3::Y * 0.5)
        });
        rig.get_mut::<Transform>(moved).translation.y = 0.25;
        let new = rig.cube(-5.0, 0.125, 0.0);
        rig.origin().move_to(place / 1e5);
        rig.step(1);
        assert_eq!(rig.exact_position(moved), dvec3(5.0, 0.25, 0.0));
        assert_eq!(rig.exact_position(new), dvec3(-5.0, 0.125, 0.0));
        rig.insert(late, RigidBody::Static);
        rig.push(cube, |it| it.apply_linear_impulse(Vec3::Z));
        rig.origin().move_to(place);
        rig.step(1);
        assert!(rig.physics().joint(joint).unwrap().linear_error < 1e-3);
        assert_eq!(
            rig.get::<SphericalJoint>(joint).frame2.anchor,
            bevy_impetus::JointAnchor::Local(Vec3::X * 5.0)
        );
        rig.spin(cube)
    });
    assert_near(spins[0], Vec3::NEG_Z * 3.0, 1e-4);
    assert_eq!(spins[0], spins[1]);
}

#[test]
fn a_kinematic_body_on_its_way_keeps_its_target() {
    let mut rig = Rig::weightless();
    let lift = rig.spawn((RigidBody::Kinematic, Collider::sphere(1.0)));
    rig.step(1);
    rig.get_mut::<Transform>(lift).translation.y = 0.25;
    rig.origin().move_to(FAR);
    rig.step(1);
    assert_near(rig.velocity(lift), Vec3::Y * 15.0, 1e-3);
    rig.step(2);
    assert_at(rig.exact_position(lift), DVec3::Y * 0.25, 1e-6);
}

#[test]
fn a_restore_takes_the_origin_back() {
    let mut rig = Rig::new();
    rig.set_origin(FAR);
    let [level, ..] = build(&mut rig);
    let camera = rig.spawn(at(0.0, 2.5, 0.0));
    rig.step(20);
    let snapshot = PhysicsSnapshot::save(rig.world_mut()).unwrap();
    let saved = *rig.get::<Transform>(level);
    rig.step(30);
    let hash = rig.physics().hash();
    rig.set_origin(REMOTE);
    snapshot.restore(rig.world_mut()).unwrap();
    assert_eq!(
        (rig.origin().position(), *rig.get::<Transform>(level)),
        (FAR, saved)
    );
    assert_eq!(*rig.get::<Transform>(camera), at(0.0, 2.5, 0.0));

    let mut other = Rig::new();
    let read = PhysicsSnapshot::from_bytes(&snapshot.to_bytes().unwrap()).unwrap();
    read.restore(other.world_mut()).unwrap();
    for rig in [&mut rig, &mut other] {
        rig.step(30);
        assert_eq!((rig.physics().origin(), rig.physics().hash()), (FAR, hash));
    }
}

#[test]
fn a_bad_place_is_reported_and_moves_nothing() {
    for bad in [f64::NAN, 1e13] {
        let mut rig = Rig::weightless();
        let cube = rig.cube(1.0, 2.0, 3.0);
        rig.origin().move_to(DVec3::Y * bad);
        rig.step(3);
        let errors = rig.errors();
        assert!(
            matches!(&errors[..], [only] if only.to_string().contains("origin")),
            "{errors:?}"
        );
        assert_eq!(
            (rig.origin().position(), rig.position(cube)),
            (DVec3::ZERO, vec3(1.0, 2.0, 3.0))
        );
    }
}
