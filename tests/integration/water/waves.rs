//! Waves, against linear theory.

use std::f32::consts::TAU;

use super::*;
use crate::support::{G, assert_close, assert_near};

#[test]
fn the_surface_and_the_orbits_are_those_of_airy_waves() {
    let mut rig = rig_at(30.0);
    let water = sea(
        &mut rig,
        Fluid::default().with_wave(Wave::new(0.2, 10.0, Vec3::X)),
    );
    pass(&mut rig, 1.0);
    // The clock goes on smoothly when the step changes.
    rig.insert_resource(Time::<Fixed>::from_hz(100.0));
    pass(&mut rig, 0.5);
    let (number, frequency) = (TAU / 10.0, (G * TAU / 10.0).sqrt());
    for x in [0.0, 1.3, 7.0] {
        let (sine, cosine) = libm::sincosf(number * x - frequency * 1.5);
        let deep = ask(&mut rig, |it| it.at(vec3(x, -2.0, 4.0))).unwrap();
        assert_eq!(deep.entity, water);
        assert_close(deep.depth, 2.0 + 0.2 * cosine, 1e-4);
        let speed = 0.2 * frequency * libm::expf(-number * deep.depth);
        assert_near(deep.velocity, vec3(cosine, sine, 0.0) * speed, 1e-4);
        let above = vec3(x, 5.0, 4.0);
        assert_eq!(ask(&mut rig, |it| it.at(above)), None);
        let surface = ask(&mut rig, |it| it.surface_at(above)).unwrap();
        assert_near(surface.surface, above.with_y(0.2 * cosine), 1e-4);
        assert_near(
            surface.normal,
            vec3(0.2 * number * sine, 1.0, 0.0).normalize(),
            1e-4,
        );
    }
    for outside in [vec3(1001.0, -1.0, 0.0), Vec3::Y * -401.0, Vec3::NAN] {
        assert_eq!(ask(&mut rig, |it| it.surface_at(outside)), None);
    }
}

/// The water moves at 0.18 m/s. Linear theory leaves out 3% of that, and a velocity lags by half a step.
#[test]
fn a_small_float_follows_the_water_round_its_orbit() {
    for hertz in [30.0, 60.0] {
        let mut rig = rig_at(hertz);
        sea(
            &mut rig,
            Fluid::default().with_wave(Wave::new(0.1, 20.0, Vec3::X)),
        );
        let floats = [1.0, 500.0].map(|it| {
            body(
                &mut rig,
                Collider::cuboid(0.4, 0.1, 0.4),
                it,
                at(0.0, 0.15, it / 100.0),
            )
        });
        pass(&mut rig, 5.0);
        for _ in 0..8 {
            pass(&mut rig, 0.45);
            for (float, freeboard) in floats.into_iter().zip([0.05, 0.0]) {
                let place = rig.position(float);
                let water = ask(&mut rig, |it| it.surface_at(place)).unwrap();
                assert_close(-water.depth, freeboard, 0.001);
                assert_near(rig.velocity(float), water.velocity, 0.012);
                assert_near(rig.rotation(float) * Vec3::Y, water.normal, 0.004);
            }
        }
    }
}

#[test]
fn a_long_hull_rides_over_short_waves() {
    let mut rig = rig_at(60.0);
    sea(
        &mut rig,
        Fluid::default().with_wave(Wave::new(0.1, 2.7, Vec3::Z)),
    );
    let [barge, cork] = [(20.0, 0.0), (0.3, 9.0)].map(|(length, x): (f32, f32)| {
        let shape = Collider::cuboid(0.2 * length.max(1.5), 0.05 * length.max(2.0), length);
        body(&mut rig, shape, 500.0, at(x, 0.0, 0.0))
    });
    pass(&mut rig, 4.0);
    let track = watch(&mut rig, 4.0, |rig| {
        [
            rig.position(barge).y,
            heel(rig, barge),
            rig.position(cork).y,
        ]
    });
    let [heave, pitch, tossing] =
        [0, 1, 2].map(|index| greatest(track.iter().map(|it| it[index].abs())));
    assert!(
        heave < 0.005 && pitch < 0.1 && tossing > 0.08,
        "{heave} {pitch} {tossing}"
    );
}

#[test]
fn waves_do_not_pull_a_weightless_body_under() {
    let mut rig = rig_at(30.0);
    sea(
        &mut rig,
        Fluid::default().with_wave(Wave::new(0.3, 12.0, Vec3::X)),
    );
    let float = body(&mut rig, Collider::cuboid(1.0, 0.5, 1.0), 500.0, default());
    rig.insert(float, GravityScale(0.0));
    let depths = watch(&mut rig, 15.0, |rig| -rig.position(float).y);
    // It is within reach of the troughs.
    let deepest = greatest(depths);
    assert!(deepest < 0.55, "{deepest}");
}
