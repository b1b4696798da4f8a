//! Joints in the colours of their loads.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

const BLUE: Srgba = Srgba::rgb(0.15, 0.3, 0.95);
const CYAN: Srgba = Srgba::rgb(0.0, 0.75, 0.9);
const GREEN: Srgba = Srgba::rgb(0.2, 0.8, 0.2);
const YELLOW: Srgba = Srgba::rgb(1.0, 0.8, 0.1);
const RED: Srgba = Srgba::rgb(0.95, 0.1, 0.1);

/// Welds a weight of so many newtons to the world at `x`, 1 m to the side of its centre.
fn hang(rig: &mut Rig, x: f32, weight: f32, fit: impl FnOnce(FixedJoint) -> FixedJoint) {
    let (hook, cube) = (
        rig.spawn((RigidBody::Static, at(x, 0.0, 0.0))),
        rig.cube(x, 0.0, 1.0),
    );
    rig.insert(cube, Mass(weight / G));
    rig.spawn(fit(FixedJoint::new(hook, cube).with_anchor(Vec3::X * x)));
}

#[track_caller]
fn assert_mark(rig: &Rig, x: f32, expected: Srgba) {
    let mut lines = rig.lines();
    lines.retain(|([from, _], _)| from.distance(Vec3::X * x) < 0.5);
    assert!(!lines.is_empty());
    for (_, color) in lines {
        assert_near(Srgba::from(color).to_vec3(), expected.to_vec3(), 0.03);
    }
}

#[test]
fn a_force_is_coloured_on_a_logarithmic_scale() {
    let mut rig = super::rig(PhysicsDebugPlugin);
    let marks = [(-2.0, 2.0, BLUE), (0.0, 316.0, GREEN), (2.0, 9_900.0, RED)];
    for (x, weight, _) in marks {
        hang(&mut rig, x, weight, |it| it);
    }
    rig.step(30);
    assert_eq!(rig.lines(), []);
    rig.draw().joint_loads = true;
    rig.step(1);
    for (x, _, color) in marks {
        assert_mark(&rig, x, color);
    }
    rig.draw().full_load = Some(316.0);
    rig.step(1);
    assert_mark(&rig, 0.0, RED);
}

#[test]
fn a_joint_that_can_break_is_coloured_by_how_near_it_is_to_that() {
    let mut rig = super::rig(PhysicsDebugPlugin);
    hang(&mut rig, -2.0, 1000.0, |it| it.with_break_force(4000.0));
    hang(&mut rig, 0.0, 10.0, |it| it.with_break_force(20.0));
    hang(&mut rig, 2.0, 30.0, |it| {
        it.with_break_force(1000.0).with_break_torque(40.0)
    });
    rig.draw().joint_loads = true;
    rig.step(30);
    for (x, color) in [(-2.0, CYAN), (0.0, GREEN), (2.0, YELLOW)] {
        assert_mark(&rig, x, color);
    }
}
