//! Static friction, rules that combine, rolling resistance and hooks.

use super::*;

/// Gravity is tilted rather than the floor, so the slope runs along X.
fn slope(tangent: f32) -> Rig {
    Rig::new().with(|settings| settings.gravity = Vec3::new(tangent, -1.0, 0.0).normalize() * G)
}

fn hooked(thing: Thing, hook: impl Fn(&mut HookedContact) + Send + Sync + 'static) -> Thing {
    let hook = Some(Hook::Custom(HookFn::new(hook)));
    Thing { hook, ..thing }
}

#[test]
fn static_friction_holds_what_dynamic_friction_cannot_stop() {
    let sticky = |mut thing: Thing| {
        (thing.material.friction, thing.material.static_friction) = (0.3, 0.6);
        thing
    };
    for (tangent, speed, slides) in [(0.5, 0.0, false), (0.5, 1.0, true), (0.65, 0.0, true)] {
        let mut rig = slope(tangent);
        rig.add(sticky(floor()));
        let body = rig.add(
            sticky(block(2.0, 0.5, 2.0))
                .at(0.0, 0.25, 0.0)
                .moving(Vec3::X * speed),
        );
        rig.run(2.0);
        let gain = (tangent - 0.3) * G / libm::hypotf(1.0, tangent) * 2.0;
        let expected = if slides { speed + gain } else { 0.0 };
        assert_close(
            rig[body].linear_velocity.x,
            expected,
            0.02 * expected + 1e-3,
        );
    }
}

#[test]
fn the_stronger_rule_combines_two_frictions() {
    use CombineRule::*;
    for (rules, friction) in [
        ([Average, Average], 0.5),
        ([Average, GeometricMean], 0.4),
        ([Min, GeometricMean], 0.2),
        ([Min, Multiply], 0.16),
        ([Max, Multiply], 0.8),
    ] {
        let mut things = [
            floor().rough(0.2),
            block(2.0, 0.5, 2.0).at(0.0, 0.25, 0.0).rough(0.8),
        ];
        (
            things[0].material.friction_rule,
            things[1].material.friction_rule,
        ) = rules.into();
        let mut rig = Rig::new();
        let [_, body] = things.map(|thing| rig.add(thing));
        rig.apply(Command::SetLinearVelocity(body, Vec3::X * 10.0));
        rig.run(1.0);
        assert_close(rig[body].linear_velocity.x, 10.0 - friction * G, 0.03);
    }
}

#[test]
fn rolling_resistance_slows_a_roller_by_its_share_of_the_weight() {
    let wheel = thing(ColliderShape::Cylinder {
        radius: 0.3,
        height: 0.5,
    });
    // The shape, and its mass with what its turning adds.
    for (mut roller, inertia) in [
        (ball(0.3), 1.4),
        (wheel.turned(Vec3::X * std::f32::consts::FRAC_PI_2), 1.5),
    ] {
        roller.material.rolling_resistance = 0.05;
        let mut rig = Rig::new();
        rig.add(floor());
        let body = rig.add(
            roller
                .at(0.0, 0.3, 0.0)
                .moving(Vec3::X * 1.5)
                .spinning(Vec3::Z * -5.0),
        );
        rig.run(2.0);
        assert_close(
            rig[body].linear_velocity.x,
            1.5 - 2.0 * 0.05 * G / inertia,
            0.01,
        );
        rig.run(3.0);
        assert_near(rig[body].linear_velocity, Vec3::ZERO, 1e-3);
    }
}

#[test]
fn rolling_resistance_holds_a_ball_on_a_slope_up_to_its_own_value() {
    for (tangent, rolls) in [(0.09, false), (0.12, true)] {
        let (mut rig, mut body) = (slope(tangent), ball(0.3).at(0.0, 0.3, 0.0));
        body.material.rolling_resistance = 0.1;
        rig.add(floor());
        let body = rig.add(body);
        rig.run(4.0);
        assert_eq!(rig.position(body).x > 0.005, rolls);
    }
}

#[test]
fn a_belt_brings_its_load_up_to_speed_whichever_is_the_larger() {
    for size in [0.5, 60.0] {
        let mut rig = Rig::sleepy();
        let belt = block(20.0, 1.0, 20.0).at(0.0, -0.5, 0.0).fixed();
        rig.add(hooked(belt, |contact| {
            contact.surface_velocity = Vec3::X * 2.0
        }));
        let body = rig.add(block(size, 0.2, size).at(0.0, 0.1, 0.0));
        rig.run(0.2);
        assert_close(rig[body].linear_velocity.x, 0.5 * G * 0.2, 0.03);
        rig.run(1.0);
        assert_near(rig[body].linear_velocity, Vec3::X * 2.0, 1e-3);
    }
}

#[test]
fn a_one_way_platform_lets_a_body_up_and_then_bears_it() {
    for speed in [7.0, 40.0] {
        let mut rig = Rig::sleepy();
        rig.add(hooked(
            block(4.0, 0.2, 4.0).at(0.0, 1.4, 0.0).fixed(),
            |contact| {
                contact.keep = contact.normal.y > 0.7 && (contact.was_kept || contact.depth < 0.01);
            },
        ));
        let body = rig.add(ball(0.25).moving(Vec3::Y * speed));
        let apex = rig.most(2.2 * speed / G + 1.0, |rig| rig.position(body).y);
        assert_close(apex / (speed * speed / (2.0 * G)), 1.0, 0.01);
        assert_close(rig.position(body).y, 1.75, 0.005);
    }
}

#[test]
fn a_hook_can_make_a_bumper() {
    let mut rig = Rig::weightless();
    rig.add(hooked(floor(), |contact| contact.restitution = 1.5));
    let id = rig.add(ball(0.5).at(0.0, 0.6, 0.0).moving(Vec3::NEG_Y));
    rig.run(0.5);
    assert_close(rig[id].linear_velocity.y, 1.5, 0.01);
}

#[test]
fn nonsense_from_a_hook_is_ignored() {
    let mut rig = Rig::new();
    rig.add(hooked(floor(), |contact| {
        (contact.friction, contact.restitution) = (f32::NAN, -3.0);
        contact.surface_velocity = Vec3::INFINITY;
    }));
    let body = rig.add(cube().at(0.0, 2.0, 0.0));
    rig.run(2.0);
    assert_near(rig.position(body), Vec3::Y * 0.5, 0.005);
}
