use super::*;

/// Two cubes asleep on a pillar, whose top is at 2.
fn asleep_on_pillar(pillar: Thing) -> (Rig, [BodyId; 3]) {
    let mut rig = Rig::sleepy();
    let bodies = [
        pillar.at(0.0, 1.5, 0.0),
        cube().at(0.0, 2.5, 0.0),
        cube().at(0.0, 3.5, 0.0),
    ]
    .map(|body| rig.add(body));
    rig.run(1.0);
    assert_eq!(rig.simulation.counts().awake_bodies, 0);
    (rig, bodies)
}

#[test]
fn any_change_to_its_support_wakes_a_whole_island() {
    let pillar = BodyId(0);
    let changes = [
        Command::RemoveCollider(ColliderId(0)),
        Command::Teleport(pillar, Pose::new(Vec3::X * 9.0, Rot::IDENTITY)),
        Command::EditBody(pillar, BodyDef::default()),
        block(1.0, 0.01, 1.0).collider(pillar),
    ];
    for change in changes {
        for support in [cube().fixed(), cube().kinematic()] {
            let (mut rig, [.., top]) = asleep_on_pillar(support);
            rig.apply(change.clone());
            rig.run(0.25);
            assert_close(rig[top].linear_velocity.y, -0.25 * G, 0.05);
        }
    }
}

#[test]
fn a_change_of_gravity_wakes_everything() {
    let (rig, [.., top]) = asleep_on_pillar(cube().fixed());
    let mut rig = rig.with(|settings| settings.gravity = Vec3::Y);
    rig.run(1.0);
    assert_close(rig[top].linear_velocity.y, 1.0, 0.05);
}

#[test]
fn a_lift_keeps_its_riders_awake_however_slow_it_is() {
    let (mut rig, [lift, _, top]) = asleep_on_pillar(cube().kinematic());
    rig.apply(Command::SetLinearVelocity(lift, Vec3::NEG_Y * 0.002));
    assert!(
        rig.watch(10.0, |rig| rig.state().is_asleep(top))
            .iter()
            .all(|asleep| !asleep)
    );
    assert_close(rig.position(top).y, 3.48, 0.002);
}

#[test]
fn a_hit_wakes_the_island_that_it_hits_and_no_other() {
    let (mut rig, [_, lower, upper]) = asleep_on_pillar(cube().fixed());
    rig.add(cube().at(5.0, 1.5, 0.0).fixed());
    let other = rig.add(cube().at(5.0, 2.5, 0.0));
    rig.run(1.0);
    rig.add(ball(0.1).at(-2.0, 3.5, 0.0).moving(Vec3::X * 200.0));
    rig.step();
    assert_eq!(
        [lower, upper, other].map(|id| rig.state().is_asleep(id)),
        [false, false, true]
    );
    assert!(rig[upper].linear_velocity.x > 0.5);
}

#[test]
fn a_static_body_put_into_a_sleeper_pushes_it_out() {
    let (mut rig, [.., top]) = asleep_on_pillar(cube().fixed());
    rig.add(block(1.0, 0.5, 1.0).at(0.8, 3.5, 0.0).fixed());
    rig.run(1.0);
    assert_close(rig.position(top).x, -0.2, 0.02);
}

#[test]
fn a_slow_drift_does_not_fall_asleep() {
    let mut rig = Rig::sleepy().with(|settings| settings.gravity = Vec3::ZERO);
    let drifter = rig.add(cube().moving(Vec3::X * 0.04));
    rig.run(5.0);
    assert_close(rig.position(drifter).x, 0.2, 1e-4);
}
