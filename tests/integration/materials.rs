//! Friction, restitution and rolling resistance, and how two surfaces combine them.

use bevy::prelude::*;
use bevy_impetus::prelude::*;

use crate::support::*;

/// Each rule, and what it makes of 0.2 and 0.8.
const RULES: [(CoefficientCombine, f32); 5] = [
    (CoefficientCombine::Average, 0.5),
    (CoefficientCombine::GeometricMean, 0.4),
    (CoefficientCombine::Min, 0.2),
    (CoefficientCombine::Multiply, 0.16),
    (CoefficientCombine::Max, 0.8),
];

fn flat_box(rig: &mut Rig, friction: Friction) -> Entity {
    let shape = Collider::cuboid(1.0, 0.2, 1.0);
    rig.spawn((RigidBody::Dynamic, shape, friction, at(0.0, 0.1, 0.0)))
}

#[test]
fn a_box_holds_by_its_static_friction_and_slides_by_its_dynamic() {
    for degrees in [25.0f32, 35.0] {
        let mut rig = Rig::new();
        rig.settings().sleeping = false;
        let (sine, cosine) = ops::sin_cos(degrees.to_radians());
        rig.insert_resource(Gravity(G * Vec3::new(sine, -cosine, 0.0)));
        let friction = Friction::new(0.3).with_static_coefficient(0.6);
        let (ramp, slider) = (rig.floor(), flat_box(&mut rig, friction));
        rig.insert(ramp, friction);
        rig.run_for(1.0);
        let (place, speed) = (rig.position(slider), rig.velocity(slider).x);
        if degrees < 30.0 {
            rig.run_for(10.0);
            assert_near(rig.position(slider), place, 1e-3);
        } else {
            rig.run_for(1.0);
            assert_close(
                rig.velocity(slider).x - speed,
                G * (sine - 0.3 * cosine),
                0.03,
            );
        }
    }
}

#[test]
fn the_later_of_two_rules_decides_the_friction() {
    for (index, (rule, expected)) in RULES.into_iter().enumerate() {
        let mut rig = Rig::new();
        let floor = rig.floor();
        let weaker = RULES[index.saturating_sub(1)].0;
        rig.insert(floor, Friction::new(0.2).with_combine_rule(weaker));
        let slider = flat_box(&mut rig, Friction::new(0.8).with_combine_rule(rule));
        rig.insert(slider, LinearVelocity(Vec3::X * 10.0));
        rig.run_for(1.0);
        assert_close(10.0 - rig.velocity(slider).x, expected * G, 0.05);
    }
}

#[test]
fn the_rule_decides_the_bounce() {
    for (rule, expected) in RULES {
        let mut rig = Rig::weightless();
        let floor = rig.floor();
        rig.insert(floor, Restitution::new(0.2).with_combine_rule(rule));
        let ball = rig.ball(0.5, Vec3::Y, Vec3::NEG_Y * 5.0);
        rig.insert(ball, Restitution::new(0.8));
        rig.run_for(0.5);
        assert_close(rig.velocity(ball).y, 5.0 * expected, 0.01);
    }
}

#[test]
fn rolling_resistance_slows_a_ball_by_its_share_of_the_weight_and_stops_it() {
    let mut rig = Rig::new();
    let floor = rig.floor();
    let ball = rig.ball(0.5, Vec3::Y * 0.5, Vec3::X * 2.0);
    rig.insert(ball, AngularVelocity(Vec3::NEG_Z * 4.0));
    rig.run_for(1.0);
    assert_close(rig.velocity(ball).x, 2.0, 0.005);
    rig.insert(floor, RollingResistance(0.1));
    rig.run_for(1.0);
    // The spin adds two fifths to the mass that is to be slowed.
    assert_close(2.0 - rig.velocity(ball).x, 0.1 * G / 1.4, 0.02);
    rig.run_for(3.0);
    assert!(rig.is_asleep(ball));
}

#[test]
fn the_inspectors_edit_keeps_the_rule() {
    let mut rig = Rig::new();
    let rule = CoefficientCombine::Min;
    let slider = flat_box(&mut rig, Friction::ZERO.with_combine_rule(rule));
    rig.control().edit(slider, BodyEdit::Friction(0.3));
    rig.step(1);
    assert_eq!(
        *rig.get::<Friction>(slider),
        Friction::new(0.3).with_combine_rule(rule)
    );
}
