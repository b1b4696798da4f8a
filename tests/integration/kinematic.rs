//! Kinematic bodies that are moved by their `Transform`s.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

#[derive(Component)]
struct Moved;

#[derive(Clone, Copy, Debug)]
enum Writer {
    BeforeStep,
    AfterStep,
    /// In `Update`, at this many frames a second.
    Frame(f64),
}

const WRITERS: [Writer; 6] = [
    Writer::BeforeStep,
    Writer::AfterStep,
    Writer::Frame(144.0),
    Writer::Frame(60.0),
    Writer::Frame(47.0),
    Writer::Frame(25.0),
];

/// Has `place` set the `Transform` of what is `Moved` from the time, and gives the frame rate.
fn animate(rig: &mut Rig, writer: Writer, place: fn(&mut Transform, f32)) -> usize {
    let write = move |mut moved: Single<&mut Transform, With<Moved>>, time: Res<Time>| {
        place(&mut moved, time.elapsed_secs());
    };
    let mut hertz = 100.0;
    match writer {
        Writer::BeforeStep => rig.add_systems(FixedUpdate, write.before(PhysicsSystems::Prepare)),
        Writer::AfterStep => rig.add_systems(FixedUpdate, write.after(PhysicsSystems::Writeback)),
        Writer::Frame(rate) => {
            hertz = rate;
            rig.add_systems(Update, write)
        }
    };
    rig.render_at(hertz);
    hertz as usize
}

/// A slab 4 m square whose top is at y = 0.
fn platform(rig: &mut Rig) -> Entity {
    let platform = rig.spawn((RigidBody::Kinematic, Moved));
    let slab = Collider::cuboid(4.0, 0.2, 4.0);
    rig.spawn((slab, at(0.0, -0.1, 0.0), ChildOf(platform)));
    platform
}

#[test]
fn a_platform_has_a_steady_velocity_and_carries_its_load_whoever_moves_it() {
    for writer in WRITERS {
        let mut rig = Rig::new();
        let (platform, cube) = (platform(&mut rig), rig.cube(0.0, 0.5, 0.0));
        let second = animate(&mut rig, writer, |it, time| it.translation.x = 2.0 * time);
        rig.step(second);
        let offset = rig.position(cube) - rig.position(platform);
        for _ in 0..second {
            rig.step(1);
            assert_near(rig.velocity(platform), Vec3::X * 2.0, 0.05);
            assert_near(rig.position(cube) - rig.position(platform), offset, 0.002);
        }
        // A load slips by v² / 2μg before it has the speed.
        assert_close(offset.x, -4.0 / G, 0.04);
    }
}

#[test]
fn a_lift_keeps_its_load_on_its_floor() {
    for (writer, seconds) in [(Writer::BeforeStep, 60), (Writer::Frame(144.0), 7)] {
        let mut rig = Rig::new();
        let (lift, cube) = (platform(&mut rig), rig.cube(0.0, 0.5, 0.0));
        let second = animate(&mut rig, writer, |it, time| {
            it.translation.y = 2.0 * ops::sin(time);
        });
        rig.step(second);
        for _ in 0..seconds * second {
            rig.step(1);
            assert_close(rig.position(cube).y - rig.position(lift).y, 0.5, 0.005);
        }
    }
}

#[test]
fn a_turntable_takes_its_load_round() {
    for writer in WRITERS {
        let mut rig = Rig::new();
        let (table, cube) = (platform(&mut rig), rig.cube(1.0, 0.5, 0.0));
        let second = animate(&mut rig, writer, |it, time| {
            it.rotation = Quat::from_rotation_y(time);
        });
        let place = |rig: &Rig| rig.rotation(table).inverse() * rig.position(cube);
        rig.step(second);
        let start = place(&rig);
        rig.step(3 * second);
        assert_near(rig.spin(table), Vec3::Y, 0.02);
        assert_near(place(&rig), start, 0.01);
    }
}

#[test]
fn a_door_turns_about_its_origin_and_strikes_with_the_speed_of_its_edge() {
    // The hinge is the body itself, or a plain entity above it.
    for hinge_is_body in [true, false] {
        let mut rig = Rig::weightless();
        let hinge = rig.spawn((Transform::IDENTITY, Moved));
        let leaf = (Collider::cuboid(2.0, 1.0, 0.02), at(1.0, 0.0, 0.0));
        let leaf = rig.spawn((leaf, Friction::ZERO, ChildOf(hinge)));
        let door = if hinge_is_body { hinge } else { leaf };
        rig.insert(door, RigidBody::Kinematic);
        let ball = (Collider::sphere(0.1), Friction::ZERO, at(1.5, 0.0, -0.3));
        let ball = rig.spawn((RigidBody::Dynamic, ball));
        animate(&mut rig, Writer::BeforeStep, |it, time| {
            it.rotation = Quat::from_rotation_y(2.0 * time);
        });
        rig.step(12);
        assert_close(rig.velocity(ball).length(), 2.0 * 1.53, 0.1);
        let pivot = rig.position(door) - rig.rotation(door) * Vec3::X * f32::from(!hinge_is_body);
        assert_near(pivot, Vec3::ZERO, 1e-4);
    }
}

#[test]
fn what_is_under_a_moved_body_keeps_its_offset_after_every_step() {
    for kind in [None, Some(RigidBody::Kinematic), Some(RigidBody::Static)] {
        let mut rig = Rig::weightless();
        let parent = rig.spawn((RigidBody::Kinematic, Moved));
        let child = rig.spawn((Collider::default(), at(1.0, 0.0, 0.0), ChildOf(parent)));
        if let Some(kind) = kind {
            rig.insert(child, kind);
        }
        rig.step(1);
        for step in 1..30 {
            rig.get_mut::<Transform>(parent).translation.x += 6.0 * DT;
            rig.step(1);
            assert_close(rig.position(parent).x, 0.1 * step as f32, 1e-4);
            let near_face = rig.ray(rig.position(parent), Dir3::X).unwrap();
            assert_close(near_face.distance, 0.5, 1e-4);
            assert_near(rig.get::<Transform>(child).translation, Vec3::X, 1e-5);
        }
    }
}

#[test]
fn a_transform_that_frames_move_is_left_as_they_wrote_it_and_the_body_stops_there() {
    let mut rig = Rig::weightless();
    let platform = platform(&mut rig);
    rig.render_at(144.0);
    rig.step(5);
    let mut x = 0.0;
    for _ in 0..50 {
        x += 0.01;
        rig.get_mut::<Transform>(platform).translation.x += 0.01;
        rig.step(1);
        assert_eq!(rig.get::<Transform>(platform).translation.x, x);
        assert!(rig.position(platform).x <= x + 1e-6);
    }
    rig.step(144);
    assert_close(rig.position(platform).x, x, 1e-6);
    assert_eq!(rig.velocity(platform), Vec3::ZERO);
    assert!(rig.is_asleep(platform));
}

#[test]
fn a_transform_that_ticks_move_is_drawn_evenly() {
    let mut rig = Rig::weightless();
    let platform = platform(&mut rig);
    animate(&mut rig, Writer::BeforeStep, |it, _| {
        it.translation.x += 6.0 * DT
    });
    rig.step(10);
    for _ in 0..30 {
        let before = rig.get::<Transform>(platform).translation.x;
        rig.step(1);
        assert_close(
            rig.get::<Transform>(platform).translation.x - before,
            0.06,
            1e-4,
        );
    }
}

#[test]
fn a_body_that_is_turned_by_its_transform_keeps_its_own_velocity() {
    let mut rig = Rig::weightless();
    let platform = platform(&mut rig);
    rig.insert(platform, LinearVelocity(Vec3::X));
    for step in 0..60 {
        if step < 30 {
            rig.get_mut::<Transform>(platform).rotate_z(0.05);
        }
        rig.step(1);
    }
    assert_near(rig.position(platform), Vec3::X, 1e-4);
    assert_eq!(
        (rig.velocity(platform), rig.spin(platform)),
        (Vec3::X, Vec3::ZERO)
    );
}

#[test]
fn a_teleported_body_passes_what_a_moved_one_strikes() {
    fn shift(rig: &mut Rig, entity: Entity) {
        rig.get_mut::<Transform>(entity).translation.x = 10.0;
    }
    let ways: [(fn(&mut Rig, Entity, Entity), bool); 6] = [
        (|rig, _, body| shift(rig, body), true),
        (|rig, root, _| shift(rig, root), true),
        (
            |rig, _, body| rig.insert(body, Position(Vec3::X * 10.0)),
            false,
        ),
        (
            |rig, _, body| rig.insert(body, (at(10.0, 0.0, 0.0), Teleport)),
            false,
        ),
        (
            |rig, root, _| rig.insert(root, (at(10.0, 0.0, 0.0), Teleport)),
            false,
        ),
        (
            |rig, _, body| {
                let other = rig.spawn(at(10.0, 0.0, 0.0));
                rig.insert(body, ChildOf(other));
            },
            false,
        ),
    ];
    for (index, (way, strikes)) in ways.into_iter().enumerate() {
        let mut rig = Rig::weightless();
        let root = rig.spawn((Transform::IDENTITY, NoAutoTeleport));
        let body = rig.spawn((RigidBody::Kinematic, Collider::default(), ChildOf(root)));
        let cube = rig.cube(5.0, 0.0, 0.0);
        rig.step(1);
        way(&mut rig, root, body);
        rig.step(1);
        assert_near(rig.position(body), Vec3::X * 10.0, 1e-4);
        assert_eq!(rig.velocity(cube) != Vec3::ZERO, strikes, "way {index}");
        assert!(
            [root, body]
                .iter()
                .all(|&it| !rig.entity(it).contains::<Teleport>())
        );
    }
}

#[test]
fn a_sudden_write_is_a_teleport_and_strikes_nothing_on_the_way() {
    for (distance, moves_root) in [(10.0, false), (4000.0, true), (3.0, true)] {
        for hertz in [60.0, 25.0, 144.0] {
            let mut rig = Rig::weightless();
            let root = rig.spawn(Transform::IDENTITY);
            let body = rig.spawn((RigidBody::Kinematic, Collider::default(), ChildOf(root)));
            let cube = rig.cube(1.5, 0.0, 0.0);
            rig.render_at(hertz);
            for goal in [distance, 0.0, distance] {
                rig.step(20);
                rig.get_mut::<Transform>(if moves_root { root } else { body })
                    .translation
                    .x = goal;
                rig.step(4);
                assert_eq!(
                    (rig.position(body).x, rig.velocity(cube)),
                    (goal, Vec3::ZERO)
                );
            }
        }
    }
}

#[test]
fn a_body_that_is_moved_fast_in_every_step_or_frame_is_not_teleported_after_its_first() {
    for writer in WRITERS.into_iter().chain([Writer::Frame(90.0)]) {
        let mut rig = Rig::weightless();
        rig.spawn((RigidBody::Kinematic, Collider::default(), Moved));
        let cube = rig.cube(40.0, 0.0, 0.0);
        let second = animate(&mut rig, writer, |it, time| it.translation.x = 100.0 * time);
        rig.step(second);
        assert!(
            rig.velocity(cube).x > 95.0,
            "{writer:?}: {}",
            rig.velocity(cube)
        );
    }
}

#[test]
fn a_moved_body_does_not_run_on_after_it_is_disabled_teleported_or_rewound() {
    let interruptions: [fn(&mut Rig, Entity); 3] = [
        |rig, body| {
            rig.insert(body, Disabled);
            rig.step(1);
            rig.entity(body).remove::<Disabled>();
        },
        |rig, body| rig.insert(body, Position(Vec3::Y)),
        |rig, _| {
            rig.control().scrub_to(4);
            rig.control().continue_from_here();
        },
    ];
    for interrupt in interruptions {
        let mut rig = Rig::with_history();
        let platform = platform(&mut rig);
        for step in 0..10 {
            rig.get_mut::<Transform>(platform).translation.x += 0.01 * step as f32;
            rig.step(1);
        }
        interrupt(&mut rig, platform);
        rig.step(1);
        assert_eq!(rig.velocity(platform), Vec3::ZERO);
    }
}

#[test]
fn a_moved_body_that_becomes_dynamic_is_thrown() {
    let mut rig = Rig::weightless();
    let platform = platform(&mut rig);
    for _ in 0..5 {
        rig.get_mut::<Transform>(platform).translation.x += 3.0 * DT;
        rig.step(1);
    }
    rig.insert(platform, RigidBody::Dynamic);
    rig.step(5);
    assert_near(rig.velocity(platform), Vec3::X * 3.0, 1e-3);
}

#[test]
fn uneven_frames_give_an_even_velocity_and_the_delay_of_a_long_one_is_made_up() {
    let mut rig = Rig::weightless();
    let platform = platform(&mut rig);
    animate(&mut rig, Writer::Frame(5.0), |it, time| {
        it.translation.x = 2.0 * time
    });
    rig.step(2);
    for frame in 0..400 {
        rig.render_at([90.0, 140.0, 70.0, 110.0, 100.0][frame % 5]);
        rig.step(1);
        if frame > 200 {
            assert_near(rig.velocity(platform), Vec3::X * 2.0, 0.05);
            let behind = rig.get::<Transform>(platform).translation - rig.position(platform);
            assert!(behind.x < 2.0 * (2.0 / 70.0 + 2.0 * DT), "{behind}");
        }
    }
}

#[test]
fn a_pause_with_a_rewind_and_single_steps_does_not_change_a_moved_platforms_run() {
    let run = |is_disturbed: bool| {
        let mut rig = Rig::with_history();
        let (platform, _) = (platform(&mut rig), rig.cube(1.0, 0.5, 0.0));
        let advance = |mut moved: Single<&mut Transform, With<Moved>>| {
            moved.translation.x += 0.013;
            moved.rotate_y(0.011);
        };
        let advance = advance.run_if(physics_is_stepping);
        rig.add_systems(FixedUpdate, advance.before(PhysicsSystems::Prepare));
        rig.step(30);
        if is_disturbed {
            rig.control().scrub_to(10);
            rig.step(2);
            assert_close(rig.get::<Transform>(platform).translation.x, 0.13, 1e-5);
            rig.control().scrub_to(30);
            rig.control().step();
            rig.step(3);
            rig.control().resume();
        }
        rig.step(60 - rig.physics().steps() as usize);
        rig.physics().hash()
    };
    assert_eq!(run(true), run(false));
}
