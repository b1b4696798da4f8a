//! Frames, pauses and step lengths that change: time as a game has it.

use std::time::Duration;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_impetus::prelude::*;

use crate::support::*;

fn pause_clock(rig: &mut Rig, is_paused: bool) {
    let mut clock = rig.world_mut().resource_mut::<Time<Virtual>>();
    if is_paused {
        clock.pause()
    } else {
        clock.unpause()
    }
}

#[test]
fn a_force_from_update_acts_for_as_long_as_the_frame_took() {
    for schedule in [Update.intern(), PreUpdate.intern()] {
        for hertz in [30, 64, 144, 240] {
            let mut rig = Rig::new();
            let cube = rig.cube(0.0, 0.0, 0.0);
            let push = |mut body: Single<Forces>| body.apply_force(vec3(2.0, G, 0.0));
            rig.render_at(hertz.into());
            rig.step(3);
            rig.add_systems(schedule, push);
            rig.step(10);
            let (first, steps) = (rig.velocity(cube), rig.physics().steps());
            for _ in 0..hertz {
                rig.step(1);
                let seconds = (rig.physics().steps() - steps) as f32 * DT;
                assert_near(rig.velocity(cube) - first, Vec3::X * 2.0 * seconds, 1e-4);
            }
        }
    }
}

#[test]
fn one_frames_force_gives_that_frames_impulse_and_one_from_a_tick_that_ticks() {
    for hertz in [25.0, 240.0] {
        let mut rig = Rig::weightless();
        let [by_frame, by_tick] = [0.0, 5.0].map(|z| rig.cube(0.0, 0.0, z));
        let late = move |mut bodies: Query<Forces>, mut is_done: Local<bool>| {
            if !std::mem::replace(&mut *is_done, true) {
                bodies.get_mut(by_tick).unwrap().apply_force(Vec3::X * 60.0);
            }
        };
        rig.add_systems(FixedUpdate, late.after(PhysicsSystems::Writeback));
        rig.render_at(hertz);
        rig.step(1);
        rig.push(by_frame, |it| it.apply_force(Vec3::X * 60.0));
        rig.step(30);
        assert_close(rig.velocity(by_frame).x, 60.0 / hertz as f32, 1e-4);
        assert_close(rig.velocity(by_tick).x, 60.0 * DT, 1e-4);
    }
}

#[test]
fn a_paused_virtual_clock_is_a_pause() {
    let mut rig = Rig::weightless();
    rig.render_at(50.0);
    let platform = rig.spawn((RigidBody::Kinematic, Collider::default()));
    let cube = rig.cube(2.0, 0.0, 0.0);
    let mover = rig.ball(0.1, Vec3::Y * 9.0, Vec3::X);
    rig.step(5);
    pause_clock(&mut rig, true);
    rig.step(1);
    assert!(rig.control().is_paused());

    let wall = rig.spawn((Collider::default(), at(0.0, 0.0, 20.0)));
    for _ in 0..40 {
        rig.get_mut::<Transform>(platform).translation.x += 0.1;
        rig.push(mover, |it| it.apply_force(Vec3::Y));
        rig.step(1);
    }
    assert_eq!(
        rig.ray(Vec3::Z * 10.0, Dir3::Z).map(|hit| hit.entity),
        Some(wall)
    );
    assert_close(rig.position(platform).x, 4.0, 1e-4);

    let steps = rig.physics().steps();
    rig.control().step();
    rig.control().step();
    rig.step(5);
    assert_eq!(rig.physics().steps(), steps + 2);
    assert_close(
        rig.velocity(mover).y,
        DT / rig.get::<ComputedMass>(mover).value(),
        1e-3,
    );

    rig.control().resume();
    pause_clock(&mut rig, false);
    rig.step(5);
    assert!(!rig.control().is_paused());
    assert_eq!(
        (rig.velocity(platform), rig.velocity(cube)),
        (Vec3::ZERO, Vec3::ZERO)
    );
}

#[test]
fn a_path_keeps_to_its_ends_when_the_length_of_a_step_varies() {
    let text = "(bodies: [(kind: Kinematic, shape: Sphere(radius: 1), path: (offset: (0, 4, 0), period: 2))])";
    let mut rig = Rig::with_plugins(PhysicsPlugins::new(Update));
    let root = rig.spawn(());
    let lift = text
        .parse::<PhysicsScene>()
        .unwrap()
        .spawn(rig.world_mut(), root)
        .bodies[0];
    let (mut dice, mut time) = (Dice(1), 0.0);
    for _ in 0..300 {
        let frame = dice.between(0.004, 0.04);
        rig.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
            frame,
        )));
        rig.step(1);
        time += frame;
        assert_close(
            rig.position(lift).y,
            2.0 - 2.0 * ops::cos(std::f32::consts::PI * time),
            1e-3,
        );
    }
}

#[test]
fn a_pause_between_two_changes_leaves_the_bits_as_they_are() {
    #[derive(Resource)]
    struct Due(Entity);

    let run = |schedule, pauses: bool| {
        let mut rig = Rig::with_plugins(PhysicsPlugins::new(schedule));
        let teleport =
            |due: If<Res<Due>>, mut places: Query<&mut Position>, mut commands: Commands| {
                places.get_mut(due.0.0).unwrap().x += 0.3;
                commands.remove_resource::<Due>();
            };
        let teleport = teleport
            .run_if(physics_is_stepping)
            .before(PhysicsSystems::Prepare);
        rig.add_systems(schedule, teleport);
        let cubes =
            Vec::from_iter((0..12).map(|it| rig.cube(0.6 * (it % 4) as f32, 0.5 + it as f32, 0.0)));
        let floor = rig.floor();
        rig.step(70);
        rig.get_mut::<Transform>(floor).translation.x += 0.1;
        rig.insert_resource(Due(cubes[1]));
        if pauses {
            rig.control().pause();
            rig.step(3);
            rig.control().resume();
        }
        rig.step(40);
        rig.physics().hash()
    };
    for schedule in [FixedUpdate.intern(), Update.intern()] {
        assert_eq!(run(schedule, true), run(schedule, false), "{schedule:?}");
    }
}

#[test]
fn the_sign_of_a_zero_that_the_game_writes_changes_no_bit() {
    let run = |zero: f32| {
        let mut rig = Rig::new();
        rig.insert_resource(Gravity(vec3(zero, -G, zero)));
        let place = at(zero, 1.0, zero).with_rotation(Quat::from_xyzw(zero, zero, zero, 1.0));
        rig.spawn((RigidBody::Static, Collider::default(), place));
        let motion = (
            LinearVelocity(vec3(zero, 1.0, zero)),
            AngularVelocity(vec3(1.0, zero, zero)),
        );
        rig.spawn((
            RigidBody::Dynamic,
            Collider::default(),
            at(zero, 3.0, zero),
            motion,
        ));
        Vec::from_iter((0..60).map(|_| {
            rig.step(1);
            rig.physics().hash()
        }))
    };
    assert_eq!(run(0.0), run(-0.0));
}
