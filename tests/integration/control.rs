//! Pause, single steps and slow motion.

use bevy::prelude::*;
use bevy_impetus::Anomaly;
use bevy_impetus::prelude::*;

use crate::support::*;

fn thrust(mut bodies: Query<Forces>) {
    bodies
        .iter_mut()
        .for_each(|mut body| body.apply_force(Vec3::X * 60.0));
}

#[test]
fn a_pause_holds_everything_and_single_steps_go_one_at_a_time() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(10);
    rig.control().pause();
    rig.step(10);
    assert_close(rig.velocity(cube).y, -10.0 * G * DT, 1e-4);
    rig.control().step();
    rig.control().step();
    rig.step(10);
    assert_close(rig.velocity(cube).y, -12.0 * G * DT, 1e-4);
    rig.control().resume();
    rig.step(10);
    assert_eq!(rig.physics().steps(), 22);
}

#[test]
fn gated_systems_run_once_for_each_step_whether_before_or_after_it() {
    #[derive(Resource, Default)]
    struct Runs([u64; 2]);

    let mut rig = Rig::new();
    let before = (|mut runs: ResMut<Runs>| runs.0[0] += 1).before(PhysicsSystems::Prepare);
    let after = (|mut runs: ResMut<Runs>| runs.0[1] += 1).after(PhysicsSystems::Writeback);
    rig.init_resource::<Runs>()
        .add_systems(FixedUpdate, (before, after).run_if(physics_is_stepping));
    rig.step(3);
    rig.control().step();
    rig.step(5);
    rig.control().resume();
    rig.control().set_speed(0.25);
    rig.step(40);
    assert_eq!(
        (rig.physics().steps(), rig.world().resource::<Runs>().0),
        (14, [14, 14])
    );
}

#[test]
fn a_pause_between_two_stages_lets_the_step_finish() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 0.0, 0.0);
    let pause =
        (|mut control: ResMut<PhysicsControl>| control.pause()).run_if(not(physics_is_paused));
    rig.add_systems(
        FixedUpdate,
        pause
            .after(PhysicsSystems::Integrate)
            .before(PhysicsSystems::BroadPhase),
    );
    rig.step(5);
    assert_close(rig.velocity(cube).y, -G * DT, 1e-5);
}

#[test]
fn forces_are_neither_piled_up_nor_lost_in_a_pause() {
    let ways_to_add: [fn(&mut Rig); 4] = [
        |rig| _ = rig.add_systems(FixedUpdate, thrust.before(PhysicsSystems::Prepare)),
        |rig| _ = rig.add_systems(FixedUpdate, thrust.after(PhysicsSystems::Writeback)),
        |rig| {
            _ = rig.add_systems(
                FixedUpdate,
                thrust
                    .after(PhysicsSystems::Writeback)
                    .run_if(physics_is_stepping),
            )
        },
        |rig| _ = rig.add_systems(Update, thrust),
    ];
    for add_thrust in ways_to_add {
        let speed_after_pause = |updates: usize| {
            let mut rig = Rig::weightless();
            let cube = rig.cube(0.0, 0.0, 0.0);
            add_thrust(&mut rig);
            rig.step(5);
            rig.control().pause();
            rig.step(updates);
            rig.control().resume();
            rig.step(5);
            rig.velocity(cube).x
        };
        assert!(speed_after_pause(0) > 8.9);
        assert_eq!(speed_after_pause(30), speed_after_pause(0));
    }
}

#[test]
fn what_the_game_does_in_a_pause_shows_at_once_and_is_kept() {
    let mut rig = Rig::new();
    let floor = rig.floor();
    let sleeper = rig.cube(0.0, 0.5, 0.0);
    rig.run_for(1.5);
    assert!(rig.is_asleep(sleeper));
    rig.control().pause();
    let newcomer = rig.cube(5.0, 9.0, 0.0);
    rig.push(newcomer, |body| body.apply_linear_impulse(Vec3::X));
    rig.get_mut::<Position>(floor).y = -50.0;
    rig.step(1);
    assert_eq!(rig.position(newcomer), Vec3::new(5.0, 9.0, 0.0));
    assert_eq!(rig.get::<Transform>(floor).translation.y, -50.0);
    assert!(!rig.is_asleep(sleeper));
    rig.step(10);
    rig.control().resume();
    rig.run_for(1.0);
    assert_near(rig.velocity(newcomer), Vec3::new(1.0, -G, 0.0), 1e-3);
    assert_close(rig.velocity(sleeper).y, -G, 1e-3);
}

#[test]
fn an_edit_of_the_newest_state_goes_into_the_components() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 0.0, 0.0);
    let child = rig.spawn((Collider::default(), Friction::ZERO, ChildOf(cube)));
    rig.control().pause();
    for edit in [
        BodyEdit::Position(Vec3::X),
        BodyEdit::Mass(7.0),
        BodyEdit::Friction(0.9),
    ] {
        rig.control().edit(cube, edit);
    }
    rig.step(1);
    assert_near(rig.get::<Transform>(cube).translation, Vec3::X, 1e-6);
    assert_eq!(
        (
            rig.get::<Mass>(cube).0,
            rig.get::<ComputedMass>(cube).value()
        ),
        (7.0, 7.0)
    );
    assert_eq!(
        [cube, child].map(|entity| rig.get::<Friction>(entity).dynamic_coefficient),
        [0.9; 2]
    );
}

/// Steps until physics pauses itself.
fn anomaly(rig: &mut Rig) -> Anomaly {
    rig.init_resource::<AutoPause>();
    rig.step(10);
    assert!(rig.control().is_paused());
    rig.control().anomaly().unwrap()
}

#[test]
fn physics_pauses_itself_on_a_nan_and_on_a_speed_spike() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.insert(cube, LinearVelocity(Vec3::NAN));
    assert_eq!(anomaly(&mut rig), Anomaly::NotFinite { entity: cube });

    rig.control().resume();
    rig.insert(cube, LinearVelocity(Vec3::X * 300.0));
    rig.step(5);
    assert!(
        !rig.control().is_paused(),
        "a velocity that the game wrote is no spike"
    );
    rig.push(cube, |body| body.apply_linear_impulse(Vec3::X * 100.0));
    assert!(
        matches!(anomaly(&mut rig), Anomaly::SpeedSpike { body, gain } if body == cube && (gain - 100.0).abs() < 0.1)
    );
}

#[test]
fn physics_pauses_itself_once_on_a_deep_overlap() {
    let mut rig = Rig::weightless();
    let cubes = [rig.cube(0.0, 0.0, 0.0), rig.cube(0.2, 0.0, 0.0)];
    let Anomaly::Penetration { bodies, depth } = anomaly(&mut rig) else {
        panic!("another anomaly")
    };
    assert!(cubes.iter().all(|cube| bodies.contains(cube)));
    assert_close(depth, 0.8, 0.01);
    rig.control().resume();
    rig.step(60);
    assert_eq!((rig.physics().steps(), rig.control().anomaly()), (61, None));
}

#[test]
fn physics_pauses_itself_on_a_stretched_joint() {
    let mut rig = Rig::weightless();
    let (hook, cube) = (rig.spawn(RigidBody::Static), rig.cube(5.0, 0.0, 0.0));
    let rod = rig.spawn(DistanceJoint::new(hook, cube).with_length(1.0));
    assert!(
        matches!(anomaly(&mut rig), Anomaly::JointStretch { joint, error } if joint == rod && error > 1.0)
    );
}

#[test]
fn single_steps_give_the_same_bits_when_the_game_edits_on_both_sides_of_a_step() {
    #[derive(Resource, Default)]
    struct Heap(Vec<Entity>);

    fn before(
        physics: Res<PhysicsWorld>,
        mut heap: ResMut<Heap>,
        mut poses: Query<&mut Transform>,
        mut commands: Commands,
    ) {
        let step = physics.steps();
        if step.is_multiple_of(4) {
            let place = at(
                0.13 * (step % 7) as f32,
                0.5 + 0.3 * (step % 5) as f32,
                0.11 * (step % 9) as f32,
            );
            heap.0.push(
                commands
                    .spawn((RigidBody::Dynamic, Collider::default(), place))
                    .id(),
            );
        } else {
            poses.get_mut(heap.0[0]).unwrap().translation.x += 0.001;
        }
    }

    fn after(
        physics: Res<PhysicsWorld>,
        mut heap: ResMut<Heap>,
        mut poses: Query<&mut Transform>,
        mut commands: Commands,
    ) {
        if physics.steps().is_multiple_of(12) {
            commands.entity(heap.0.remove(0)).despawn();
        } else {
            poses
                .get_mut(*heap.0.last().unwrap())
                .unwrap()
                .translation
                .z += 0.001;
        }
    }

    let run = |single_steps: bool| {
        let mut rig = Rig::new();
        let game = (
            before.before(PhysicsSystems::Prepare),
            after.after(PhysicsSystems::Writeback),
        );
        rig.init_resource::<Heap>()
            .add_systems(FixedUpdate, game.run_if(physics_is_stepping));
        rig.floor();
        for _ in 0..80 {
            if single_steps {
                rig.control().step();
                rig.update();
            }
            rig.update();
        }
        sync_physics(rig.world_mut());
        (rig.physics().steps(), rig.physics().hash())
    };
    assert_eq!(run(true), run(false));
}
