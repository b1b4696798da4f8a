//! Linkages, motors and wheels.

use std::f32::consts::TAU;

use bevy::math::{Vec3, vec3};

use super::run_still;
use crate::{
    accuracy::{measure::*, trial::*},
    draft::*,
    outcome::{Frame, State},
};

const BAR_WIDTH: f32 = 0.05;

/// A bar in the plane of X and Y, which collides with nothing.
fn bar(draft: &mut Draft, from: Vec3, to: Vec3, mass: f32) -> usize {
    let turn = turned(Vec3::Z * (to - from).truncate().to_angle().to_degrees());
    let more = format!("{turn}, mass: {mass}, collides_with: []");
    draft.body(
        &cuboid(from.distance(to), BAR_WIDTH, BAR_WIDTH),
        from.midpoint(to),
        &more,
    )
}

/// Five stages of 2 kg bars bear 500 kg. Both feet are pinned, so it cannot move.
pub fn scissor_lift(trial: &Trial) -> Measured {
    let mut draft = Draft::sleepless();
    let base = draft.fixed(&sphere(0.01), Vec3::NEG_Y);
    let ends = |stage: u32| [-1.0, 1.0].map(|x| vec3(x, 0.6 * stage as f32, 0.0));
    let [left, right] = (0..5).fold([base; 2], |[left, right], stage| {
        let ([low_left, low_right], [high_left, high_right]) = (ends(stage), ends(stage + 1));
        let rising = bar(&mut draft, low_left, high_right, 2.0);
        let falling = bar(&mut draft, low_right, high_left, 2.0);
        draft.hinge([left, rising], low_left, "");
        draft.hinge([right, falling], low_right, "");
        draft.hinge([rising, falling], low_left.midpoint(high_right), "");
        [falling, rising]
    });
    let place = Vec3::Y * 3.1;
    let deck = draft.body(&cuboid(2.4, 0.2, 1.0), place, "mass: 500");
    draft.hinge([left, deck], ends(5)[0], "");
    draft.hinge([right, deck], ends(5)[1], "");
    Ok(100.0 * stray(&run_still(trial, &mut draft, 4, OFTEN)?, deck, place))
}

/// A crank and a rod of 1 kg drive a piston of 500 kg, at three turns a second.
pub fn crank_and_piston(trial: &Trial) -> Measured {
    let (mut draft, pin, head) = (Draft::sleepless(), Vec3::X * 0.3, Vec3::X * 1.3);
    let frame = draft.fixed(&sphere(0.01), Vec3::Y * -2.0);
    let crank = bar(&mut draft, Vec3::ZERO, pin, 1.0);
    let rod = bar(&mut draft, pin, head, 1.0);
    let piston = draft.body(&cuboid(0.3, 0.3, 0.3), head, "mass: 500");
    draft.hinge(
        [frame, crank],
        Vec3::ZERO,
        "motor: (degrees_per_second: 1080, max_torque: 1e6)",
    );
    draft.hinge([crank, rod], pin, "");
    draft.hinge([rod, piston], head, "");
    draft.joint("Prismatic", [frame, piston], head, "axis: (1, 0, 0)");
    let run = trial.run(&draft, 3, 1)?;
    let pins = || run.track(crank).map(|state| state.rotation * pin);
    expect(
        percent_off(swept(pins(), Vec3::Z), 9.0 * TAU) < 2.0,
        "the motor to keep its speed",
    )?;
    // The rod is a metre long.
    let exact = pins().map(|pin| pin.x + (1.0 - pin.y * pin.y).sqrt());
    Ok(1e3
        * most(
            run.path(piston)
                .zip(exact)
                .map(|(place, x)| (place.x - x).abs()),
        ))
}

/// Brakes with ten times the torque that they need hold a level arm of 1 kg links.
pub fn robot_arm(trial: &Trial) -> Measured {
    let (masses, link) = ([1.0, 1.0, 1.0, 1.0, 1.0, 200.0], Vec3::X * 0.5);
    let enough = G * masses.iter().sum::<f32>() * link.x * masses.len() as f32;
    let brake = format!("motor: (max_torque: {})", 10.0 * enough);
    let mut draft = Draft::sleepless();
    let shoulder = draft.fixed(&sphere(0.01), Vec3::ZERO);
    let hand = masses
        .iter()
        .enumerate()
        .fold(shoulder, |last, (index, &mass)| {
            let start = link * index as f32;
            let next = bar(&mut draft, start, start + link, mass);
            draft.hinge([last, next], start, &brake);
            next
        });
    Ok(100.0
        * most(
            run_still(trial, &mut draft, 10, 5)?
                .heights(hand)
                .map(f32::abs),
        ))
}

pub fn gyroscope(trial: &Trial) -> Measured {
    let (radius, arm, spin) = (0.3, 0.2, 150.0);
    let precession = G * arm / (0.5 * radius * radius * spin);
    let more = format!(
        "rotation: Degrees(0, 0, -90), mass: 2, {}, {}",
        spinning(vec3(spin, precession, 0.0)),
        moving(Vec3::NEG_Z * arm * precession),
    );
    let mut draft = Draft::sleepless();
    let pivot = draft.fixed(&sphere(0.005), Vec3::ZERO);
    let wheel = draft.body(&cylinder(radius, 0.05), Vec3::X * arm, &more);
    draft.joint("Spherical", [pivot, wheel], Vec3::ZERO, "");
    let run = trial.run(&draft, 8, 6)?;
    expect(least(run.heights(wheel)) > -0.02, "the wheel to stay level")?;
    Ok(percent_off(
        swept(run.path(wheel), Vec3::Y),
        8.0 * precession,
    ))
}

/// Two bars of a metre start level, with an energy of zero.
pub fn double_pendulum(trial: &Trial) -> Measured {
    let (mut draft, light, heavy) = (Draft::sleepless(), 1.0, 10.0);
    let pivot = draft.fixed_with(&sphere(0.01), Vec3::ZERO, "collides_with: []");
    let upper = bar(&mut draft, Vec3::ZERO, Vec3::X, light);
    let lower = bar(&mut draft, Vec3::X, Vec3::X * 2.0, heavy);
    draft.hinge([pivot, upper], Vec3::ZERO, "");
    draft.hinge([upper, lower], Vec3::X, "");
    let run = trial.run(&draft, 20, 10)?;
    expect(least(run.heights(lower)) < -1.2, "it to swing")?;
    let inertia = (1.0 + BAR_WIDTH * BAR_WIDTH) / 12.0;
    let per_kilogram = |State {
                            position,
                            velocity,
                            spin,
                            ..
                        }| {
        G * position.y + 0.5 * (velocity.length_squared() + inertia * spin.z * spin.z)
    };
    let energy =
        |frame: &Frame| light * per_kilogram(frame[upper]) + heavy * per_kilogram(frame[lower]);
    let whole_fall = G * (0.5 * light + 1.5 * heavy);
    Ok(100.0 * most(run.frames.iter().map(energy).map(f32::abs)) / whole_fall)
}

/// 1,500 kg coast on four wheels of 10 kg, with nothing to slow or turn them.
pub fn cart_at_speed(trial: &Trial) -> Measured {
    const RIDE_HEIGHT: f32 = 0.6;

    let (mut draft, velocity) = (Draft::sleepless(), Vec3::X * 50.0);
    ground_with(&mut draft, 2000.0, "friction: 1");
    let (coasting, rolling) = (
        moving(velocity),
        spinning(Vec3::Y.cross(velocity) / WHEEL_RADIUS),
    );
    let chassis = draft.body(
        &cuboid(4.0, 0.4, 1.5),
        Vec3::Y * RIDE_HEIGHT,
        &format!("mass: 1500, {coasting}"),
    );
    wheels(
        &mut draft,
        chassis,
        0.0,
        &format!("mass: 10, friction: 1, {coasting}, {rolling}"),
    );
    let run = trial.run(&draft, 8, 4)?;
    let is_level = run
        .heights(chassis)
        .all(|height| (height - RIDE_HEIGHT).abs() < 0.02);
    expect(is_level, "it to ride level, within 2 cm")?;
    Ok(100.0 * run.last()[chassis].velocity.distance(velocity) / velocity.length())
}
