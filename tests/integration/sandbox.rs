//! The examples' own scene files, run without a window.

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{JointAnchor, JointBasis, JointFrame, JointFreedom};

use crate::scene_format::load;
use crate::support::*;

const SANDBOX: &str = include_str!("../../assets/sandbox.physics.ron");

/// The bodies whose names start with `prefix`, in the file's order.
fn named(rig: &Rig, scene: &SpawnedScene, prefix: &str) -> Vec<Entity> {
    let matches = |body: &Entity| rig.get::<Name>(*body).starts_with(prefix);
    let bodies: Vec<_> = scene.bodies.iter().copied().filter(matches).collect();
    assert!(!bodies.is_empty(), "no body is named {prefix}");
    bodies
}

/// The most that `measure` gives after any step.
fn worst(rig: &mut Rig, seconds: f32, mut measure: impl FnMut(&Rig) -> f32) -> f32 {
    let measured = (0..(seconds / DT).round() as usize).map(|_| {
        rig.step(1);
        measure(rig)
    });
    largest(measured)
}

/// A NaN counts as the largest.
fn largest(values: impl Iterator<Item = f32>) -> f32 {
    values
        .map(|value| if value.is_nan() { f32::INFINITY } else { value })
        .fold(0.0, f32::max)
}

fn anchor(rig: &Rig, body: Entity, frame: JointFrame) -> Vec3 {
    let JointAnchor::Local(anchor) = frame.anchor else {
        panic!("scenes give local anchors")
    };
    rig.position(body) + rig.rotation(body) * anchor
}

/// The joints of one type that `keep` picks.
fn joints<J: Component + Copy>(
    rig: &Rig,
    scene: &SpawnedScene,
    keep: impl Fn(&J) -> bool,
) -> Vec<J> {
    scene
        .joints
        .iter()
        .filter_map(|joint| rig.world().get(*joint).copied())
        .filter(keep)
        .collect()
}

/// The farthest that any stacked box gets from its place in ten seconds, kept awake.
fn stack_drift(warm_starting: bool) -> f32 {
    let (mut rig, scene) = load(SANDBOX);
    rig.settings().sleeping = false;
    rig.settings().warm_starting = warm_starting;
    let boxes = [named(&rig, &scene, "tower"), named(&rig, &scene, "pyramid")].concat();
    let places: Vec<_> = boxes.iter().map(|body| rig.position(*body)).collect();
    worst(&mut rig, 10.0, |rig| {
        largest(
            boxes
                .iter()
                .zip(&places)
                .map(|(body, place)| rig.position(*body).distance(*place)),
        )
    })
}

#[test]
fn the_stack_stands_still_and_is_worse_without_warm_starting() {
    let (warm, cold) = (stack_drift(true), stack_drift(false));
    assert!(warm < 0.015, "a box moved {warm} m");
    assert!(
        cold > 2.0 * warm,
        "a box moved {cold} m cold and {warm} m warm"
    );
}

#[test]
fn the_chain_keeps_its_length() {
    let (mut rig, scene) = load(SANDBOX);
    let ball = named(&rig, &scene, "wrecking ball")[0];
    let links = [named(&rig, &scene, "link"), vec![ball]].concat();
    let chain = joints(&rig, &scene, |joint: &SphericalJoint| {
        links.contains(&joint.body2)
    });
    // From the gantry's anchor through every other, across both the links and the gaps between them.
    let length = |rig: &Rig| {
        let ends = |joint: &SphericalJoint| {
            [
                anchor(rig, joint.body1, joint.frame1),
                anchor(rig, joint.body2, joint.frame2),
            ]
        };
        let points: Vec<_> = chain.iter().flat_map(ends).collect();
        points
            .windows(2)
            .map(|pair| pair[0].distance(pair[1]))
            .sum::<f32>()
    };
    let (rest, mut lowest) = (length(&rig), f32::INFINITY);
    let stretch = worst(&mut rig, 10.0, |rig| {
        lowest = lowest.min(rig.position(ball).y);
        length(rig) / rest - 1.0
    });
    assert!(lowest < 0.8, "the ball swung no lower than {lowest} m");
    assert!(
        stretch < 0.01,
        "the chain stretched by {}%",
        stretch * 100.0
    );
}

#[test]
fn the_platform_carries_its_load() {
    let (mut rig, scene) = load(SANDBOX);
    let platform = named(&rig, &scene, "platform")[0];
    let cargo = [named(&rig, &scene, "load"), named(&rig, &scene, "barrel")].concat();
    let seat = |rig: &Rig, body: &Entity| rig.position(*body) - rig.position(platform);
    let seats: Vec<_> = cargo.iter().map(|body| seat(&rig, body)).collect();
    let (start, mut travel) = (rig.position(platform), 0f32);
    let slip = worst(&mut rig, 12.0, |rig| {
        travel = travel.max(rig.position(platform).distance(start));
        largest(
            cargo
                .iter()
                .zip(&seats)
                .map(|(body, first)| seat(rig, body).distance(*first)),
        )
    });
    assert!(travel > 3.0, "the platform went {travel} m");
    assert_near(rig.position(platform), start, 1e-3);
    assert!(slip < 0.01, "the load slipped {slip} m");
}

#[test]
fn the_rotator_throws_what_it_hits() {
    let (mut rig, scene) = load(SANDBOX);
    let rotator = named(&rig, &scene, "rotator")[0];
    let (hub, spin) = (rig.position(rotator), rig.spin(rotator));
    let balls = [named(&rig, &scene, "ball"), named(&rig, &scene, "marble")].concat();
    let radius = |rig: &Rig, ball| (rig.position(ball) - hub).xz().length();
    let blade_speeds: Vec<_> = balls
        .iter()
        .map(|ball| spin.y * radius(&rig, *ball))
        .collect();
    let mut tracks = vec![(0f32, 0f32); balls.len()];
    for _ in 0..360 {
        rig.step(1);
        for (&ball, (speed, reach)) in balls.iter().zip(&mut tracks) {
            let onward = spin.cross(rig.position(ball) - hub).normalize();
            *speed = speed.max(rig.velocity(ball).dot(onward));
            *reach = reach.max(radius(&rig, ball));
        }
    }
    for ((speed, reach), blade_speed) in tracks.into_iter().zip(blade_speeds) {
        assert!(
            speed > blade_speed,
            "a ball reached {speed} m/s from a blade at {blade_speed}"
        );
        assert!(
            reach > 1.5,
            "a ball got {reach} m out, short of the blade's tip"
        );
    }
    assert_eq!(rig.spin(rotator), spin);
}

/// The second frame's turn as the first sees it.
fn relative_turn(rig: &Rig, bodies: [Entity; 2], frames: [JointFrame; 2]) -> Quat {
    let [first, second] = [0, 1].map(|side| {
        let JointBasis::Local(basis) = frames[side].basis else {
            panic!("scenes give local bases")
        };
        rig.rotation(bodies[side]) * basis
    });
    first.inverse() * second
}

/// By how many radians the turn about `axis` is outside the limits.
fn excess_twist(turn: Quat, axis: Vec3, freedom: JointFreedom) -> f32 {
    let twist = 2.0 * libm::atanf(turn.xyz().dot(axis) / turn.w);
    let (low, high) = freedom.limits.unwrap();
    (low - twist).max(twist - high)
}

#[test]
fn the_ragdoll_keeps_its_limits_and_comes_to_rest() {
    let (mut rig, scene) = load(SANDBOX);
    let parts = named(&rig, &scene, "ragdoll");
    let sockets = joints(&rig, &scene, |joint: &SphericalJoint| {
        parts.contains(&joint.body2)
    });
    let hinges = joints(&rig, &scene, |joint: &RevoluteJoint| {
        parts.contains(&joint.body2)
    });
    assert_eq!(sockets.len() + hinges.len(), parts.len() - 1);
    let excess = worst(&mut rig, 10.0, |rig| {
        let of_sockets = sockets.iter().flat_map(|joint| {
            let turn = relative_turn(
                rig,
                [joint.body1, joint.body2],
                [joint.frame1, joint.frame2],
            );
            let swing = joint.twist_axis.angle_between(turn * joint.twist_axis);
            [
                swing - joint.swing_limit.unwrap(),
                excess_twist(turn, joint.twist_axis, joint.twist),
            ]
        });
        let of_hinges = hinges.iter().map(|joint| {
            let turn = relative_turn(
                rig,
                [joint.body1, joint.body2],
                [joint.frame1, joint.frame2],
            );
            excess_twist(turn, joint.hinge_axis, joint.angle)
        });
        largest(of_sockets.chain(of_hinges))
    });
    assert!(
        excess.to_degrees() < 5.0,
        "a limit gave by {} degrees",
        excess.to_degrees()
    );
    for part in parts {
        let (name, height) = (rig.get::<Name>(part), rig.position(part).y);
        assert!(rig.is_asleep(part), "{name} is awake");
        assert!(
            (0.0..2.4).contains(&height),
            "{name} is at a height of {height} m"
        );
    }
}

#[test]
fn every_example_runs_with_no_error_and_nothing_under_the_ground() {
    for text in [
        SANDBOX,
        include_str!("../../assets/stacks.physics.ron"),
        include_str!("../../assets/chain.physics.ron"),
        include_str!("../../assets/ragdoll.physics.ron"),
        include_str!("../../assets/rope.physics.ron"),
    ] {
        let (mut rig, scene) = load(text);
        rig.run_for(5.0);
        assert_eq!(rig.errors(), []);
        for body in scene.bodies {
            let sunk =
                *rig.get::<RigidBody>(body) == RigidBody::Dynamic && rig.position(body).y < 0.0;
            assert!(!sunk, "{} is under the ground", rig.get::<Name>(body));
        }
    }
}
