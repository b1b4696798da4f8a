//! The world's energy, and pausing when it jumps.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_impetus::prelude::*;
use bevy_impetus::{Anomaly, AnomalyLimits};

use crate::support::*;

/// Has it pause on an energy jump, and on nothing else.
pub fn watch(rig: &mut Rig) {
    let mut pause = AutoPause::default();
    let AnomalyLimits {
        speed_spike,
        penetration,
        joint_stretch,
        energy_jump,
        ..
    } = &mut pause.limits;
    (*speed_spike, *penetration, *joint_stretch, *energy_jump) = (None, None, None, Some(10.0));
    rig.insert_resource(pause);
}

/// A cube of 1 kg, 0.1 m from the rest of its spring.
pub fn on_a_spring(rig: &mut Rig, spring: JointSpring, z: f32) -> Entity {
    let (hook, cube) = (
        rig.spawn((RigidBody::Static, at(0.0, 0.0, z))),
        rig.cube(5.1, 0.0, z),
    );
    rig.spawn(DistanceJoint::new(hook, cube).with_spring(spring.with_target(5.0)));
    cube
}

#[test]
fn the_energy_counts_motion_spin_height_and_gravity_scale() {
    let mut rig = Rig::new();
    let turned = at(0.0, 3.0, 0.0).with_rotation(Quat::from_rotation_z(0.25 * TAU));
    let motion = (
        LinearVelocity(Vec3::X * 2.0),
        AngularVelocity(Vec3::Y * 3.0),
    );
    rig.spawn((
        RigidBody::Dynamic,
        Collider::cuboid(4.0, 1.0, 2.0),
        Mass(6.0),
        GravityScale(0.5),
        turned,
        motion,
    ));
    rig.spawn((
        RigidBody::Kinematic,
        Collider::default(),
        at(9.0, 9.0, 9.0),
        motion,
    ));
    rig.control().pause();
    rig.step(1);
    let energy = rig.physics().energy();
    let inertia = 6.0 * (1.0 + 4.0) / 12.0;
    assert_close(
        energy.kinetic as f32,
        0.5 * 6.0 * 4.0 + 0.5 * inertia * 9.0,
        1e-3,
    );
    assert_close(energy.gravitational as f32, 6.0 * 0.5 * G * 3.0, 1e-3);
    assert_eq!(energy.total(), energy.kinetic + energy.gravitational);
}

#[test]
fn a_spring_at_rest_under_a_load_holds_half_of_the_work_done_on_it() {
    type Join = fn(&mut Rig, Entity, Entity, JointSpring) -> Entity;
    let joints: [Join; 4] = [
        |rig, a, b, it| rig.spawn(PrismaticJoint::new(a, b).with_spring(it)),
        |rig, a, b, it| rig.spawn(RevoluteJoint::new(a, b).with_spring(it)),
        |rig, a, b, it| rig.spawn(SphericalJoint::new(a, b).with_spring(it)),
        |rig, a, b, it| rig.spawn(FixedJoint::new(a, b).with_spring(it)),
    ];
    for join in joints {
        for spring in [
            JointSpring::from_stiffness(100.0, 20.0),
            JointSpring::new(2.0, 1.0),
        ] {
            let mut rig = Rig::weightless();
            let (post, cube) = (rig.spawn(RigidBody::Static), rig.cube(0.0, 0.0, 0.0));
            let (force, torque) = (Vec3::X * 20.0, Vec3::Z * 8.0);
            rig.insert(cube, (ConstantForce(force), ConstantTorque(torque)));
            join(&mut rig, post, cube, spring);
            rig.run_for(3.0);
            let work =
                force.dot(rig.position(cube)) + torque.dot(rig.rotation(cube).to_scaled_axis());
            assert!(work > 0.1);
            assert_close(
                rig.physics().energy().elastic as f32,
                0.5 * work,
                0.01 * work,
            );
        }
    }
}

#[test]
fn a_jump_pauses_and_names_the_body_that_gained_most() {
    let mut rig = Rig::weightless();
    watch(&mut rig);
    // Explicit Euler multiplies a spring's energy by 1 + (ω h)² in each substep.
    rig.settings().integrator = Integrator::ExplicitEuler;
    let cubes = [0.0, 5.0, 10.0].map(|z| on_a_spring(&mut rig, JointSpring::new(10.0, 0.0), z));
    rig.insert(cubes[1], Mass(3.0));
    let mut before = 0.0;
    for _ in 0..60 {
        rig.step(1);
        let total = rig.physics().energy().total() as f32;
        if let Some(anomaly) = rig.control().anomaly() {
            let Anomaly::EnergyJump { body, gain } = anomaly else {
                panic!("{anomaly}")
            };
            assert_eq!(body, cubes[1]);
            assert!(
                30.0 < gain && gain <= 0.6 * (total - before),
                "{gain} of {before} to {total}"
            );
            return assert!(rig.control().is_paused());
        }
        before = total;
    }
    panic!("it did not pause");
}

/// Runs for a second, in which the body must gain far more than the limit and physics must not pause.
#[track_caller]
fn assert_ordinary(set_up: impl FnOnce(&mut Rig) -> Entity) {
    let mut rig = Rig::new();
    watch(&mut rig);
    rig.step(2);
    let body = set_up(&mut rig);
    let mut fastest = 0.0_f32;
    for _ in 0..60 {
        rig.step(1);
        assert_eq!(rig.control().anomaly(), None);
        fastest = fastest.max(rig.velocity(body).length() + 0.4 * rig.spin(body).length());
    }
    assert!(fastest > 15.0, "it reached only {fastest} m/s");
}

fn resting_cube(rig: &mut Rig) -> Entity {
    rig.floor();
    let cube = rig.cube(0.0, 0.5, 0.0);
    rig.run_for(1.5);
    assert!(rig.is_asleep(cube));
    cube
}

#[test]
fn what_the_game_does_is_no_jump() {
    assert_ordinary(|rig| rig.ball(1.0, Vec3::Y * 1000.0, Vec3::NEG_Y * 200.0));
    let acts: [fn(&mut Rig, Entity); 6] = [
        |rig, it| rig.insert(it, (at(0.0, 500.0, 0.0), LinearVelocity(Vec3::X * 40.0))),
        |rig, it| {
            rig.push(it, |it| {
                it.apply_linear_impulse_at_point(Vec3::Y * 40.0, Vec3::X * 0.3)
            })
        },
        |rig, it| rig.push(it, |it| it.apply_force(Vec3::Y * 3000.0)),
        |rig, it| rig.insert(it, (at(0.0, 50.0, 0.0), ConstantTorque(Vec3::Y * 50.0))),
        |rig, _| _ = rig.spawn(ForceField::new(|_| Vec3::Y * 500.0)),
        |rig, _| _ = rig.insert_resource(Gravity(Vec3::Y * 500.0)),
    ];
    for act in acts {
        assert_ordinary(|rig| {
            let cube = resting_cube(rig);
            act(rig, cube);
            rig.entity(cube).remove::<Sleeping>();
            cube
        });
    }
}

#[test]
fn a_blow_from_another_body_is_no_jump() {
    for kind in [RigidBody::Dynamic, RigidBody::Kinematic] {
        assert_ordinary(|rig| {
            let cube = resting_cube(rig);
            let bat = rig.ball(0.4, vec3(-3.0, 0.6, 0.0), Vec3::X * 40.0);
            rig.insert(bat, (kind, Mass(100.0), Restitution::new(1.0)));
            cube
        });
    }
}

#[test]
fn the_work_of_motors_springs_and_surfaces_is_no_jump() {
    let joints: [fn(&mut Rig, Entity, Entity) -> Entity; 4] = [
        |rig, a, b| {
            rig.spawn(RevoluteJoint::new(a, b).with_motor(JointMotor::new(60.0, f32::INFINITY)))
        },
        |rig, a, b| {
            rig.spawn(PrismaticJoint::new(a, b).with_motor(JointMotor::to_position(10.0, 1000.0)))
        },
        |rig, a, b| {
            rig.spawn(
                PrismaticJoint::new(a, b).with_spring(JointSpring::new(3.0, 0.0).with_target(3.0)),
            )
        },
        |rig, a, b| {
            let weld = rig.spawn(FixedJoint::new(a, b));
            rig.step(5);
            rig.insert(a, (RigidBody::Kinematic, LinearVelocity(Vec3::X * 30.0)));
            weld
        },
    ];
    for join in joints {
        assert_ordinary(|rig| {
            let (post, cube) = (rig.spawn(RigidBody::Static), rig.cube(0.0, 0.0, 0.0));
            join(rig, post, cube);
            cube
        });
    }
    assert_ordinary(|rig| {
        let bumper = rig.floor();
        let ball = rig.ball(0.5, Vec3::Y, Vec3::NEG_Y * 8.0);
        for body in [bumper, ball] {
            rig.insert(body, Restitution::new(3.0));
        }
        ball
    });
}

#[test]
fn an_overlap_at_spawn_and_a_teleported_link_are_no_jump() {
    let mut rig = Rig::new();
    watch(&mut rig);
    rig.floor();
    for y in [0.2, 0.4, 0.6] {
        rig.cube(5.0, y, 0.0);
    }
    let mut links = vec![rig.spawn((RigidBody::Static, at(0.0, 10.0, 0.0)))];
    for y in [9.0, 8.0, 7.0] {
        links.push(rig.cube(0.0, y, 0.0));
        let [.., above, link] = links[..] else {
            unreachable!()
        };
        rig.spawn(SphericalJoint::new(above, link).with_anchor(Vec3::Y * (y + 0.5)));
    }
    rig.run_for(0.5);
    rig.insert(links[2], at(3.0, 8.0, 0.0));
    rig.run_for(3.0);
    assert_eq!(rig.control().anomaly(), None);
    assert!(rig.position(links[2]).distance(Vec3::Y * 9.5) < 1.6);
}
