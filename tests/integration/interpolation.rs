//! What is drawn when frames and steps have different rates.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

/// A cube that flies along X at 6 m/s and turns about Y at 3 rad/s.
fn flyer(rig: &mut Rig) -> Entity {
    let cube = rig.cube(0.0, 0.0, 0.0);
    let motion = (
        LinearVelocity(Vec3::X * 6.0),
        AngularVelocity(Vec3::Y * 3.0),
    );
    rig.insert(cube, motion);
    cube
}

#[test]
fn motion_is_drawn_evenly_at_any_frame_rate_and_in_slow_motion() {
    for (hertz, speed) in [
        (144.0, 1.0),
        (50.0, 1.0),
        (23.0, 1.0),
        (60.0, 0.25),
        (144.0, 0.5),
    ] {
        let mut rig = Rig::weightless();
        let cube = flyer(&mut rig);
        rig.render_at(hertz);
        rig.control().set_speed(speed);
        rig.step(10);
        let seconds = speed / hertz as f32;
        for _ in 0..40 {
            let before = *rig.get::<Transform>(cube);
            rig.step(1);
            let after = *rig.get::<Transform>(cube);
            assert_near(
                after.translation - before.translation,
                Vec3::X * 6.0 * seconds,
                1e-4,
            );
            let turn = (after.rotation * before.rotation.inverse()).to_scaled_axis();
            assert_near(turn, Vec3::Y * 3.0 * seconds, 1e-3);
            let exact = 6.0 * DT * rig.physics().steps() as f32;
            assert_close(rig.position(cube).x, exact, 1e-3);
        }
    }
}

#[test]
fn the_exact_pose_is_drawn_when_asked_for_and_in_a_pause() {
    let ways: [fn(&mut Rig, Entity); 3] = [
        |rig, cube| rig.insert(cube, NoTransformEasing),
        |rig, _| rig.settings().interpolation = false,
        |rig, _| rig.control().pause(),
    ];
    for way in ways {
        let mut rig = Rig::weightless();
        let cube = flyer(&mut rig);
        rig.render_at(144.0);
        rig.step(10);
        assert_ne!(rig.get::<Transform>(cube).translation, rig.position(cube));
        way(&mut rig, cube);
        for _ in 0..5 {
            rig.step(1);
            assert_eq!(rig.get::<Transform>(cube).translation, rig.position(cube));
        }
    }
}

#[test]
fn fixed_systems_see_the_exact_pose() {
    let mut rig = Rig::weightless();
    flyer(&mut rig);
    rig.render_at(144.0);
    let check = |it: Single<(&Transform, &Position)>| assert_eq!(it.0.translation, it.1.0);
    rig.add_systems(FixedPreUpdate, check);
    rig.step(25);
    assert_eq!(rig.physics().steps(), 10);
}

#[test]
fn a_teleport_in_any_frame_holds_and_draws_no_pose_on_the_way() {
    let mut rig = Rig::new();
    rig.render_at(144.0);
    rig.spawn((Collider::cuboid(1.0, 1000.0, 20.0), at(50.0, 0.0, 0.0)));
    for frames in 0..100 {
        let cube = rig.cube(0.0, 10.0, 0.0);
        let born = rig.physics().steps();
        rig.step(3 + frames % 7);
        rig.get_mut::<Transform>(cube).translation = Vec3::new(100.0, 10.0, 0.0);
        for _ in 0..4 {
            rig.step(1);
            let drawn = rig.get::<Transform>(cube).translation;
            assert_eq!(drawn.xz(), Vec2::new(100.0, 0.0));
            assert_close(drawn.y, 9.98, 0.021);
        }
        let falling = G * DT * (rig.physics().steps() - born) as f32;
        assert_near(rig.velocity(cube), Vec3::NEG_Y * falling, 1e-4);
        rig.entity(cube).despawn();
    }
}

#[test]
fn writing_one_part_of_a_drawn_pose_leaves_the_others_exact() {
    let mut rig = Rig::weightless();
    let cube = flyer(&mut rig);
    rig.render_at(144.0);
    for frame in 0..48 {
        let mut transform = rig.get_mut::<Transform>(cube);
        transform.rotate_z(0.01);
        transform.translation.y = frame as f32;
        if frame % 5 == 0 {
            sync_physics(rig.world_mut());
        }
        rig.step(1);
    }
    let exact = 6.0 * DT * rig.physics().steps() as f32;
    assert_close(rig.position(cube).x, exact, 1e-4);
}

#[test]
fn syncing_in_a_frame_leaves_the_picture_as_it_is() {
    let mut rig = Rig::weightless();
    let cube = flyer(&mut rig);
    rig.render_at(144.0);
    rig.step(10);
    let drawn = *rig.get::<Transform>(cube);
    sync_physics(rig.world_mut());
    assert_eq!(*rig.get::<Transform>(cube), drawn);
}

#[test]
fn a_body_under_a_moving_one_is_drawn_as_a_flat_one_even_asleep() {
    let mut rig = Rig::weightless();
    let parent = flyer(&mut rig);
    let [moving, resting] = [5.0, 10.0].map(|y| rig.cube(1.0, y, 0.0));
    rig.insert(moving, (ChildOf(parent), LinearVelocity(Vec3::X * 6.0)));
    rig.insert(resting, ChildOf(parent));
    rig.render_at(144.0);
    for _ in 0..144 {
        rig.step(1);
        let offset = rig.drawn(moving).translation() - rig.drawn(parent).translation();
        assert_near(offset, Vec3::new(1.0, 5.0, 0.0), 1e-4);
        assert_near(
            rig.drawn(resting).translation(),
            Vec3::new(1.0, 10.0, 0.0),
            1e-4,
        );
    }
    assert!(rig.is_asleep(resting));
}

#[test]
fn neither_the_frame_rate_nor_interpolation_changes_a_bit() {
    let run = |hertz: f64, interpolation: bool| {
        let mut rig = Rig::new();
        rig.floor();
        let root = rig.spawn(at(1.0, 3.0, 0.0).with_rotation(Quat::from_rotation_z(0.7)));
        let cube = flyer(&mut rig);
        rig.insert(cube, (ChildOf(root), SleepingDisabled));
        rig.settings().interpolation = interpolation;
        rig.render_at(hertz);
        let stop = |physics: Res<PhysicsWorld>, mut control: ResMut<PhysicsControl>| {
            if physics.steps() == 600 {
                control.pause();
            }
        };
        rig.add_systems(FixedLast, stop);
        rig.step(11 * hertz as usize);
        (rig.physics().steps(), rig.physics().hash())
    };
    let expected = run(60.0, false);
    assert_eq!(expected.0, 600);
    for hertz in [30.0, 60.0, 144.0] {
        assert_eq!(run(hertz, true), expected);
    }
}

#[test]
fn a_crowd_is_drawn_and_put_back_while_bodies_come_and_go_and_change_tables() {
    #[derive(Component)]
    struct Marked;

    let mut rig = Rig::weightless();
    let spawn = |rig: &mut Rig, place: usize| {
        let cube = rig.cube(0.0, 2.0 * (place / 50) as f32, 2.0 * (place % 50) as f32);
        rig.insert(cube, LinearVelocity(Vec3::X * 6.0));
        cube
    };
    // Enough for several threads.
    let mut cubes = Vec::from_iter((0..2100).map(|place| spawn(&mut rig, place)));
    rig.render_at(144.0);
    let check = |bodies: Query<(&Transform, &Position)>| {
        assert!(bodies.iter().all(|it| it.0.translation == it.1.0));
    };
    rig.add_systems(FixedPostUpdate, check);
    rig.step(10);
    for frame in 0..24 {
        let chosen = frame * 331 % cubes.len();
        match frame % 4 {
            0 => rig.entity(cubes.swap_remove(chosen)).despawn(),
            1 => rig.insert(cubes[chosen], Marked),
            2 => rig.insert(cubes.swap_remove(chosen), RigidBody::Static),
            _ => _ = spawn(&mut rig, 2100 + frame),
        }
        let before = rig.get::<Transform>(cubes[0]).translation.x;
        rig.step(1);
        for &cube in &cubes {
            let drawn = rig.get::<Transform>(cube).translation.x;
            assert_close(drawn, before + 6.0 / 144.0, 1e-4);
        }
    }
}
