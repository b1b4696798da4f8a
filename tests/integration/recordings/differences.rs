//! Where two runs part.

use bevy_impetus::PhysicsRecording;

use super::*;

/// Records 60 steps of a wall, a sleeper and a ball, and lets a test meddle after the 45th.
fn run(frames: usize, meddle: impl FnOnce(&mut Rig, [Entity; 3])) -> PhysicsRecording {
    let mut rig = Rig::new();
    rig.insert_resource(PhysicsHistory::new(frames));
    rig.floor();
    let wall = rig.spawn((Collider::default(), at(9.0, 0.5, 0.0), PhysicsId(7)));
    let sleeper = rig.cube(5.0, 0.5, 0.0);
    let ball = rig.ball(0.5, Vec3::Y * 100.0, Vec3::X);
    rig.insert(sleeper, Name::new("sleeper"));
    rig.insert(ball, Name::new("ball"));
    rig.step(45);
    assert!(rig.is_asleep(sleeper));
    meddle(&mut rig, [wall, sleeper, ball]);
    rig.step(15);
    capture(&mut rig)
}

#[test]
fn the_first_step_body_and_field_are_named() {
    let plain = run(60, |_, _| ());
    let parts = |meddle: fn(&mut Rig, [Entity; 3]), body: &str, field| {
        let found = plain.first_difference(&run(60, meddle)).unwrap();
        assert_eq!((found.step, &*found.body, found.field), (46, body, field));
        found.values
    };
    let nudge = |rig: &mut Rig, [.., ball]: [Entity; 3]| {
        rig.get_mut::<LinearVelocity>(ball).x = 1.0_f32.next_up()
    };
    // The least change of speed moves it by 2 nm in a step, which `f64` shows.
    let [before, after] = parts(nudge, "\"ball\"", "position").map(|it| {
        let (x, _) = it.trim_start_matches('[').split_once(',').unwrap();
        x.parse::<f64>().unwrap()
    });
    assert!((before - 46.0 / 60.0).abs() < 1e-6 && (1e-10..4e-9).contains(&(after - before)));
    parts(
        |rig, [.., it]| rig.insert(it, AngularVelocity(Vec3::X)),
        "\"ball\"",
        "rotation",
    );
    parts(
        |rig, [.., it]| rig.entity(it).despawn(),
        "\"ball\"",
        "existence",
    );
    parts(
        |rig, [_, it, _]| _ = rig.entity(it).remove::<Sleeping>(),
        "\"sleeper\"",
        "activity",
    );
    parts(
        |rig, [it, ..]| rig.insert(it, at(9.0, 0.5, 0.01)),
        "PhysicsId(7)",
        "position",
    );
}

#[test]
fn equal_runs_agree_over_whatever_steps_both_hold() {
    let (whole, end) = (run(60, |_, _| ()), run(5, |_, _| ()));
    let common = whole.steps_in_common(&end).unwrap();
    assert!(*common.start() > 1 && *common.end() == 60, "{common:?}");
    assert_eq!(whole.first_difference(&end), None);
    assert_eq!(end.first_difference(&whole), None);
}
