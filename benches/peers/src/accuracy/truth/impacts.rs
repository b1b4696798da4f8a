//! Fast and elastic impacts, without gravity.

use bevy::math::{Quat, Vec3, vec3};

use crate::{
    accuracy::{measure::*, trial::*},
    draft::*,
};

/// The fields of an elastic body that flies along X.
fn elastic(speed: f32) -> String {
    format!("restitution: 1, {}", moving(Vec3::X * speed))
}

pub fn newtons_cradle(trial: &Trial) -> Measured {
    let mut draft = Draft::sleepless().weightless();
    draft.body(&sphere(0.5), Vec3::X * -2.0, &elastic(3.0));
    let [.., last] =
        [0.0, 1.001, 2.002, 3.003].map(|x| draft.body(&sphere(0.5), Vec3::X * x, &elastic(0.0)));
    Ok(percent_off(
        trial.run(&draft, 1, 1)?.last()[last].velocity.x,
        3.0,
    ))
}

/// Where the balls are the blade moves at 150 m/s. One that leaves at under half of that was missed.
pub fn rotator_hits(trial: &Trial) -> Measured {
    let missed = (0..12).map(|ball| {
        let (mut draft, angle) = (Draft::may_sleep().weightless(), 0.3 + 0.21 * ball as f32);
        let driven = "kind: Kinematic, angular_velocity: (0, 60, 0)";
        draft.any_body(&cuboid(6.0, 1.0, 0.1), Vec3::ZERO, driven);
        let out = Quat::from_rotation_y(angle) * Vec3::X;
        let ball = draft.body(&sphere(0.15), 2.5 * out, "");
        // The blade turns about a radian a step.
        let run = trial.steps(&draft, angle.ceil() as u32 + 1, 1)?;
        Ok(f32::from(
            run.last()[ball].velocity.dot(Vec3::Y.cross(out)) < 75.0,
        ))
    });
    missed.sum()
}

/// Fires small bodies at 20 to 400 m/s at a thin wall across X, and counts those that end behind it.
fn volley(trial: &Trial, wall: &str, more: &str) -> Measured {
    let (mut draft, mut dice) = (Draft::may_sleep().weightless(), Dice::new(2));
    let wall = draft.any_body(wall, Vec3::ZERO, more);
    let shapes = [
        sphere(0.03),
        cuboid(0.06, 0.06, 0.06),
        capsule(0.02, 0.1),
        diamond(0.05),
    ];
    for shot in 0..100 {
        let lane = cell(shot, 10) - 4.5;
        let place = vec3(-dice.between(3.0, 9.0), lane.z, lane.x);
        let more = format!(
            "{}, {}",
            moving(Vec3::X * dice.between(20.0, 400.0)),
            dice.turn()
        );
        draft.body(&shapes[shot % 4], place, &more);
    }
    let run = trial.steps(&draft, trial.rate() / 2, 1)?;
    let end = run.last();
    let arrived =
        |&shot: &usize| end[shot].velocity.x < 0.0 || run.path(shot).any(|place| place.x > -2.5);
    expect(
        draft.movers.iter().all(arrived),
        "every shot to reach the wall",
    )?;
    Ok(count(&draft.movers, |shot| {
        end[shot].position.x > end[wall].position.x + 0.02
    }))
}

pub fn bullets_static_wall(trial: &Trial) -> Measured {
    volley(trial, &cuboid(0.02, 400.0, 400.0), "kind: Static")
}

pub fn bullets_mesh_wall(trial: &Trial) -> Measured {
    volley(
        trial,
        &flat_mesh(40, 10.0),
        "kind: Static, rotation: Degrees(0, 0, 90)",
    )
}

pub fn bullets_dynamic_wall(trial: &Trial) -> Measured {
    volley(trial, &cuboid(0.02, 400.0, 400.0), "")
}

pub fn bullets_head_on(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep().weightless();
    let left = draft.body(&sphere(0.05), Vec3::X * -4.1, &elastic(150.0));
    draft.body(&sphere(0.05), Vec3::X * 4.0, &elastic(-100.0));
    Ok(percent_off(
        trial.steps(&draft, 6, 1)?.last()[left].velocity.x,
        -100.0,
    ))
}

/// A ball crosses a gap of a metre two or three times a step, and loses no time at a wall.
pub fn ricochet(trial: &Trial) -> Measured {
    const SPEED: f32 = 137.0;

    let mut draft = Draft::may_sleep().weightless();
    for x in [-0.6, 0.6] {
        draft.fixed_with(&cuboid(0.1, 4.0, 4.0), Vec3::X * x, "restitution: 1");
    }
    let ball = draft.body(&sphere(0.05), Vec3::ZERO, &elastic(SPEED));
    let run = trial.steps(&draft, 5, 1)?;
    let errors = run.path(ball).enumerate().map(|(step, place)| {
        let flown = SPEED * step as f32 / trial.rate() as f32;
        let exact = ((flown + 1.5) % 2.0 - 1.0).abs() - 0.5;
        (place.x - exact).abs()
    });
    Ok(100.0 * most(errors))
}

/// A ball clears a cube by 5 cm.
pub fn near_miss(trial: &Trial) -> Measured {
    let (mut draft, velocity) = (Draft::may_sleep().weightless(), Vec3::X * 100.0);
    draft.fixed(&cuboid(1.0, 1.0, 1.0), Vec3::ZERO);
    let ball = draft.body(&sphere(0.1), vec3(-5.0, 0.65, 0.0), &moving(velocity));
    let end = trial.steps(&draft, 10, 1)?.last()[ball];
    expect(end.position.x > 1.0, "the ball to pass")?;
    Ok(100.0 * end.velocity.distance(velocity) / velocity.length())
}
