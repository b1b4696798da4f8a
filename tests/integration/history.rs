//! Scrubbing, speculative branches, and what they must leave untouched.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

fn recording() -> Rig {
    Rig::with_history()
}

fn history(rig: &Rig) -> &PhysicsHistory {
    rig.world().resource()
}

/// Makes a request, and lets a frame pass.
fn ask(rig: &mut Rig, request: impl FnOnce(&mut PhysicsControl)) {
    request(&mut rig.control());
    rig.update();
}

#[derive(Component)]
struct Bullet {
    fired: u64,
}

#[derive(Component)]
struct Driven;

/// Fires a bullet at the stack now and then, clears old ones away, and stirs the pendulum.
fn play(
    physics: Res<PhysicsWorld>,
    bullets: Query<(Entity, &Bullet)>,
    mut driven: Query<Forces, With<Driven>>,
    mut commands: Commands,
) {
    let now = physics.steps();
    if now % 45 == 44 && now > 60 {
        let flight = (at(-6.0, 1.5, 0.0), LinearVelocity(Vec3::X * 150.0));
        commands.spawn((
            RigidBody::Dynamic,
            Collider::sphere(0.1),
            Bullet { fired: now },
            flight,
        ));
    }
    for (entity, _) in bullets
        .iter()
        .filter(|(_, bullet)| now == bullet.fired + 30)
    {
        commands.entity(entity).despawn();
    }
    driven
        .iter_mut()
        .for_each(|mut body| body.apply_force(Vec3::Z * (now % 10) as f32));
}

/// A game with sleepers, a joint, nested bodies, bullets, spawns and despawns. Gives the stack's top.
fn game() -> (Rig, Entity) {
    let mut rig = recording();
    rig.add_systems(
        FixedUpdate,
        play.run_if(physics_is_stepping)
            .before(PhysicsSystems::Prepare),
    );
    rig.floor();
    let stack = [0.5, 1.5, 2.5].map(|y| rig.cube(0.0, y, 0.0));
    let (hook, bob) = (
        rig.spawn((RigidBody::Static, at(9.0, 6.0, 0.0))),
        rig.cube(11.0, 6.0, 0.0),
    );
    rig.insert(bob, Driven);
    rig.spawn(SphericalJoint::new(hook, bob).with_anchor(Vec3::new(9.0, 6.0, 0.0)));
    rig.spawn((
        RigidBody::Dynamic,
        Collider::sphere(0.3),
        at(0.0, 0.0, 4.0),
        ChildOf(bob),
    ));
    rig.spawn((
        RigidBody::Static,
        Collider::sphere(0.1),
        at(0.0, 0.0, -2.0),
        ChildOf(bob),
    ));
    (rig, stack[2])
}

/// The hash after each of so many steps, by the step's number.
fn play_and_hash(rig: &mut Rig, steps: usize) -> Vec<u64> {
    let hashes = (0..steps).map(|_| {
        rig.step(1);
        rig.physics().hash()
    });
    [0].into_iter().chain(hashes).collect()
}

#[test]
fn stepping_on_from_every_frame_reproduces_the_recorded_states() {
    let (mut rig, top) = game();
    let mut hashes = play_and_hash(&mut rig, 85);
    assert!(rig.is_asleep(top));
    hashes.extend(&play_and_hash(&mut rig, 95)[1..]);
    assert_eq!(history(&rig).steps(), Some(61..=180));
    for start in (61..180).rev() {
        ask(&mut rig, |control| control.scrub_to(start));
        assert_eq!(
            (rig.physics().steps(), rig.physics().hash()),
            (start, hashes[start as usize])
        );
        let end = if start % 40 == 21 {
            180
        } else {
            (start + 3).min(180)
        };
        for step in start + 1..=end {
            ask(&mut rig, PhysicsControl::step);
            assert_eq!(
                rig.physics().hash(),
                hashes[step as usize],
                "step {step} from {start}"
            );
        }
    }
}

#[test]
fn pause_scrub_edit_step_and_resume_end_as_an_undisturbed_run_does() {
    let undisturbed = play_and_hash(&mut game().0, 260)[260];
    let (mut rig, top) = game();
    rig.step(150);
    for step in [140, 40, 100] {
        ask(&mut rig, |control| control.scrub_to(step));
    }
    let edits = [
        BodyEdit::Position(Vec3::Y * 9.0),
        BodyEdit::Rotation(Quat::from_rotation_x(1.0)),
        BodyEdit::AngularVelocity(Vec3::X),
        BodyEdit::Mass(50.0),
        BodyEdit::Friction(0.0),
        BodyEdit::Restitution(1.0),
        BodyEdit::Sleeping(true),
        BodyEdit::Kind(RigidBody::Kinematic),
    ];
    for edit in edits {
        ask(&mut rig, |control| control.edit(top, edit));
        (0..8).for_each(|_| ask(&mut rig, PhysicsControl::step));
    }
    assert_eq!(
        (history(&rig).branched_at(), rig.physics().steps()),
        (Some(100), 164)
    );
    rig.control().resume();
    rig.step(110);
    assert!(!history(&rig).is_speculative() && rig.physics().is_live());
    assert_eq!(
        (rig.physics().steps(), rig.physics().hash()),
        (260, undisturbed)
    );
}

#[test]
fn the_components_show_the_frame_that_is_scrubbed_to() {
    let mut rig = recording();
    rig.floor();
    let root = rig.spawn(at(3.0, 0.0, 0.0));
    let cube = rig.spawn((
        RigidBody::Dynamic,
        Collider::default(),
        at(0.0, 2.0, 0.0),
        ChildOf(root),
    ));
    let look = |rig: &Rig| {
        (
            *rig.get::<Transform>(cube),
            rig.position(cube),
            rig.velocity(cube),
            rig.is_asleep(cube),
        )
    };
    rig.step(20);
    let falling = look(&rig);
    rig.step(90);
    let asleep = look(&rig);
    assert!(asleep.3);
    for (step, expected) in [
        (20, falling),
        (110, asleep),
        (20, falling),
        (u64::MAX, asleep),
    ] {
        ask(&mut rig, |control| control.scrub_to(step));
        assert_eq!(look(&rig), expected);
    }
}

#[test]
fn a_speculative_edit_shows_at_once_beside_the_recorded_path() {
    let mut rig = recording();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(60);
    ask(&mut rig, |control| control.scrub_to(30));
    assert!(!history(&rig).is_speculative());
    ask(&mut rig, |control| {
        control.edit(cube, BodyEdit::LinearVelocity(Vec3::X))
    });
    assert!(history(&rig).is_speculative());
    assert_eq!(rig.velocity(cube), Vec3::X);
    (0..30).for_each(|_| ask(&mut rig, PhysicsControl::step));
    assert_near(rig.position(cube), Vec3::new(0.5, -G / 4.0, 0.0), 0.03);

    let path = history(&rig).recorded_path(rig.physics(), cube);
    assert_eq!(path.len(), 60);
    for (step, pose) in path {
        let time = step as f32 * DT;
        assert_near(
            pose.translation.into(),
            Vec3::NEG_Y * G * time * time / 2.0,
            0.03,
        );
        assert_eq!(
            history(&rig).recorded_pose(rig.physics(), cube, step),
            Some(pose)
        );
    }
}

#[test]
fn a_faulty_speculative_edit_is_reported_and_changes_nothing() {
    let mut rig = recording();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(10);
    ask(&mut rig, |control| control.scrub_to(5));
    ask(&mut rig, |control| {
        control.edit(cube, BodyEdit::Mass(f32::NAN))
    });
    assert_eq!(
        Vec::from_iter(rig.errors().iter().map(|error| error.entity)),
        [Some(cube)]
    );
    assert!(!history(&rig).is_speculative());
}

#[test]
fn what_the_game_does_while_the_past_is_shown_goes_to_the_live_state() {
    let run = |scrub: bool| {
        let mut rig = recording();
        let cubes = [0.0, 3.0, 6.0, 9.0].map(|x| rig.cube(x, 0.0, 0.0));
        rig.step(30);
        ask(&mut rig, |control| {
            if scrub {
                control.scrub_to(10)
            } else {
                control.pause()
            }
        });
        let shown = rig.physics().hash();
        rig.get_mut::<Transform>(cubes[0]).rotation = Quat::from_rotation_y(1.0);
        rig.get_mut::<LinearVelocity>(cubes[1]).0 = Vec3::Z;
        rig.entity(cubes[2]).despawn();
        rig.insert(cubes[3], bevy::ecs::entity_disabling::Disabled);
        rig.cube(0.0, 20.0, 0.0);
        rig.step(3);
        assert_eq!(rig.physics().hash() == shown, scrub);
        rig.control().resume();
        rig.entity(cubes[3])
            .remove::<bevy::ecs::entity_disabling::Disabled>();
        rig.step(30);
        assert_close(rig.velocity(cubes[1]).z, 1.0, 1e-6);
        rig.physics().hash()
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn a_body_is_absent_from_frames_before_its_spawn_even_under_a_reused_id() {
    let mut rig = recording();
    let old = rig.cube(0.0, 0.0, 0.0);
    rig.step(10);
    rig.entity(old).despawn();
    rig.step(10);
    let new = rig.cube(50.0, 0.0, 0.0);
    rig.step(10);
    let live = rig.position(new);
    ask(&mut rig, |control| control.scrub_to(5));
    assert!(!rig.physics().has_body(new));
    assert_eq!(rig.position(new), live);
    assert_eq!(history(&rig).recorded_path(rig.physics(), new)[0].0, 21);
    ask(&mut rig, |control| control.scrub_to(21));
    assert!(rig.physics().has_body(new));
    assert_near(rig.position(new), Vec3::X * 50.0, 0.003);
}

#[test]
fn continuing_makes_the_branch_live_and_keeps_the_entities_as_they_are() {
    let mut rig = recording();
    rig.insert_resource(Gravity::ZERO);
    let [edited, doomed] = [0.0, 5.0].map(|y| rig.cube(0.0, y, 0.0));
    rig.insert(edited, LinearVelocity(Vec3::X * 6.0));
    rig.step(30);
    rig.entity(doomed).despawn();
    rig.step(1);
    let newcomer = rig.cube(0.0, 10.0, 0.0);
    rig.insert(newcomer, LinearVelocity(Vec3::Z * 6.0));
    rig.step(20);

    rig.control().scrub_to(10);
    rig.control()
        .edit(edited, BodyEdit::LinearVelocity(Vec3::NEG_Y * 6.0));
    rig.control().edit(edited, BodyEdit::Mass(4.0));
    (0..5).for_each(|_| rig.control().step());
    rig.control().continue_from_here();
    let hashes = play_and_hash(&mut rig, 15);
    assert_near(rig.position(edited), Vec3::new(1.0, -2.0, 0.0), 1e-4);
    assert_near(rig.position(newcomer), Vec3::new(0.0, 10.0, 3.5), 1e-4);
    assert_eq!(
        (rig.get::<Mass>(edited).0, rig.diagnostics().bodies),
        (4.0, 2)
    );
    assert_eq!(
        (history(&rig).steps(), rig.physics().validate()),
        (Some(1..=30), Ok(()))
    );

    ask(&mut rig, |control| control.scrub_to(12));
    assert_near(rig.position(edited), Vec3::new(1.0, -0.2, 0.0), 1e-4);
    ask(&mut rig, |control| control.scrub_to(25));
    assert_eq!(rig.physics().hash(), hashes[10]);
}

#[test]
fn a_memory_budget_shortens_the_window_and_says_so() {
    let (mut rig, _) = game();
    rig.step(150);
    let full_size = history(&rig).memory_bytes();
    assert!(!history(&rig).is_shortened());
    for budget in [full_size / 3, 0] {
        rig.world_mut()
            .resource_mut::<PhysicsHistory>()
            .memory_budget = budget;
        rig.step(100);
        let kept = history(&rig).steps().map_or(0, Iterator::count);
        assert!(history(&rig).is_shortened() && history(&rig).memory_bytes() <= budget);
        assert!(
            kept < 120 && (kept > 0) == (budget > 0),
            "{kept} steps are kept in {budget} bytes"
        );
    }
    rig.world_mut()
        .resource_mut::<PhysicsHistory>()
        .memory_budget = usize::MAX;
    rig.step(125);
    assert!(!history(&rig).is_shortened());
}

#[test]
fn recording_can_be_started_and_stopped_in_a_running_game() {
    let mut rig = Rig::new();
    let cube = rig.cube(0.0, 0.0, 0.0);
    rig.step(10);
    ask(&mut rig, |control| control.scrub_to(5));
    assert_eq!(rig.physics().steps(), 10);
    rig.insert_resource(PhysicsHistory::new(50))
        .world_mut()
        .resource_mut::<PhysicsControl>()
        .resume();
    rig.step(10);
    ask(&mut rig, |control| control.scrub_to(0));
    assert_close(rig.velocity(cube).y, -11.0 * G * DT, 1e-4);
    rig.world_mut().remove_resource::<PhysicsHistory>();
    rig.step(1);
    assert_close(rig.velocity(cube).y, -20.0 * G * DT, 1e-4);
}

#[test]
fn speculative_edits_of_friction_and_restitution_add_up() {
    let mut rig = recording();
    let floor = rig.floor();
    rig.insert(floor, (Friction::ZERO, Restitution::new(1.0)));
    let ball = rig.spawn((
        RigidBody::Dynamic,
        Collider::sphere(0.5),
        at(0.0, 2.0, 0.0),
        LinearVelocity(Vec3::X),
    ));
    rig.step(10);
    rig.control().scrub_to(1);
    rig.control().edit(ball, BodyEdit::Friction(0.0));
    rig.control().edit(ball, BodyEdit::Restitution(1.0));
    (1..66).for_each(|_| rig.control().step());
    rig.update();
    assert_near(rig.position(ball), Vec3::new(1.1, 2.0, 0.0), 0.05);
    assert_near(rig.spin(ball), Vec3::ZERO, 1e-4);
    assert!(rig.world().get::<Friction>(ball).is_none());
}

#[test]
fn showing_a_past_value_that_is_not_a_number_keeps_the_live_one() {
    use bevy_impetus::{HistoryApp, Rewind};

    #[derive(Component, Clone, PartialEq)]
    struct Fuel(f32);
    impl Rewind for Fuel {}

    let mut rig = recording();
    rig.add_to_history::<Fuel>();
    let tank = rig.spawn(Fuel(f32::NAN));
    rig.step(5);
    rig.get_mut::<Fuel>(tank).0 = 3.0;
    rig.step(5);
    ask(&mut rig, |control| control.scrub_to(3));
    assert!(rig.get_mut::<Fuel>(tank).0.is_nan());
    ask(&mut rig, |control| control.resume());
    assert_eq!(rig.get_mut::<Fuel>(tank).0, 3.0);
}
