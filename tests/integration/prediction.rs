//! Looking ahead.

use bevy::prelude::*;
use bevy_impetus::Prediction;
use bevy_impetus::prelude::*;

use crate::support::*;

const THROW: [BodyEdit; 3] = [
    BodyEdit::Kind(RigidBody::Dynamic),
    BodyEdit::LinearVelocity(vec3(9.0, 2.0, 0.3)),
    BodyEdit::AngularVelocity(vec3(1.0, 4.0, -6.0)),
];

/// A grenade that is held, and then the other bodies: a sleeping stack in its way, a belt, a load
/// that will break its joint, and a rocket.
fn yard() -> (Rig, Vec<Entity>) {
    let mut rig = Rig::new();
    let floor = rig.floor();
    rig.insert(floor, CollisionEventsEnabled);
    let grenade = rig.spawn((
        RigidBody::Kinematic,
        Collider::capsule(0.1, 0.1),
        Restitution::new(0.8),
        Mass(2.0),
        at(-6.0, 1.5, 0.0),
    ));
    let mut bodies = vec![grenade];
    bodies.extend((0..4).map(|level| rig.cube(3.0, 0.5 + level as f32, 0.0)));
    rig.run_for(1.5);
    assert!(rig.is_asleep(bodies[1]));

    let belt = ContactHook::conveyor(Vec3::X);
    rig.spawn((Collider::cuboid(9.0, 0.2, 2.0), belt, at(0.0, 0.1, 6.0)));
    let [parcel, load, rocket] = [6.0, -6.0, -12.0].map(|z| rig.cube(0.0, 3.0, z));
    let mut tether = DistanceJoint::new(floor, load);
    (tether.distance.limits, tether.break_force) = (Some((0.0, 9.0)), Some(5.0));
    rig.spawn(tether);
    rig.insert(load, LinearVelocity(Vec3::NEG_Z * 6.0));
    rig.insert(rocket, ConstantForce(vec3(0.0, 12.0, -1.0)));
    rig.spawn(ForceField::new(|body| body.velocity * -0.02));
    bodies.extend([parcel, load, rocket]);
    rig.step(2);
    rig.messages::<CollisionStart>();
    (rig, bodies)
}

fn predict_throw(rig: &Rig, grenade: Entity, steps: usize) -> Prediction {
    let throw = THROW.map(|edit| (grenade, edit));
    rig.physics().predict(steps, throw).unwrap()
}

#[test]
fn what_is_predicted_then_happens_bit_for_bit() {
    let (mut rig, bodies) = yard();
    let prediction = predict_throw(&rig, bodies[0], 200);
    for edit in THROW {
        rig.control().edit(bodies[0], edit);
    }
    let mut paths = Vec::from_iter(bodies.iter().map(|&body| prediction.path(body).skip(1)));
    for step in 1..=200 {
        rig.step(1);
        for (&body, path) in bodies.iter().zip(&mut paths) {
            let it = path.next().unwrap();
            assert_eq!(
                (
                    it.position,
                    it.rotation,
                    it.linear_velocity,
                    it.angular_velocity
                ),
                (
                    rig.position(body),
                    rig.rotation(body),
                    rig.velocity(body),
                    rig.spin(body)
                ),
                "step {step}"
            );
        }
    }
    assert!(paths.iter_mut().all(|path| path.next().is_none()));
    assert_eq!(prediction.hash(), rig.physics().hash());
    assert_eq!(rig.messages::<JointBroken>().len(), 1);
    assert!(rig.position(bodies[1]).x > 3.01, "the stack was not hit");
}

#[test]
fn a_throw_by_writing_components_is_as_predicted_too() {
    let (mut rig, bodies) = yard();
    let prediction = predict_throw(&rig, bodies[0], 120);
    let [
        _,
        BodyEdit::LinearVelocity(linear),
        BodyEdit::AngularVelocity(angular),
    ] = THROW
    else {
        unreachable!()
    };
    let motion = (LinearVelocity(linear), AngularVelocity(angular));
    rig.insert(bodies[0], (RigidBody::Dynamic, motion));
    rig.step(120);
    assert_eq!(prediction.hash(), rig.physics().hash());
}

#[test]
fn predicting_leaves_the_run_and_its_messages_alone() {
    let [plain, asked] = [false, true].map(|asks| {
        let (mut rig, bodies) = yard();
        let steps = (0..90).map(|step| {
            if asks && step % 10 == 0 {
                predict_throw(&rig, bodies[0], 90);
            }
            rig.step(1);
            let starts = rig.messages::<CollisionStart>();
            let others = (
                rig.messages::<CollisionEnd>(),
                rig.messages::<JointBroken>(),
            );
            (rig.physics().hash(), starts, others)
        });
        Vec::from_iter(steps)
    });
    assert!(plain.iter().any(|(_, starts, _)| !starts.is_empty()));
    assert_eq!(plain, asked);
}

#[test]
fn a_predicted_ball_bounces_to_the_square_of_its_restitution() {
    let mut rig = Rig::new();
    let (floor, ball) = (rig.floor(), rig.ball(0.5, Vec3::Y * 0.5, Vec3::ZERO));
    rig.step(1);
    let what_if = [
        (ball, BodyEdit::Position(Vec3::Y * 5.5)),
        (
            ball,
            BodyEdit::Rotation(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)),
        ),
        (ball, BodyEdit::LinearVelocity(Vec3::ZERO)),
        (ball, BodyEdit::Restitution(0.8)),
        (floor, BodyEdit::Restitution(0.8)),
    ];
    let prediction = rig.physics().predict(140, what_if).unwrap();
    let heights = Vec::from_iter(prediction.path(ball).map(|it| it.position.y - 0.5));
    assert_eq!((heights.len(), heights[0]), (141, 5.0));
    let apex = heights[70..].iter().copied().fold(0.0, f32::max);
    assert_close(apex, 0.64 * 5.0, 0.05);
}

#[test]
fn a_bad_edit_names_its_body_and_what_is_no_body_has_no_path() {
    let mut rig = Rig::new();
    let (cube, other) = (rig.cube(0.0, 0.0, 0.0), rig.spawn(()));
    rig.step(1);
    let bad = [(cube, BodyEdit::LinearVelocity(Vec3::NAN))];
    let error = rig.physics().predict(5, bad).unwrap_err();
    assert_eq!(error.entity, Some(cube));
    let prediction = rig.physics().predict(5, [(other, BodyEdit::Mass(1.0))]);
    assert_eq!(prediction.unwrap().path(other).count(), 0);
}
