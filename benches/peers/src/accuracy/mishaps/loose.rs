//! Bodies without joints.

use bevy::math::{Quat, Vec3, Vec3Swizzles, vec3};

use crate::{
    accuracy::{measure::*, trial::*},
    draft::*,
};

/// In steps of ten degrees, so that some land flat or on an edge.
fn round_turn(dice: &mut Dice) -> String {
    turned(Vec3::from([(); 3].map(|()| 10.0 * dice.below(9) as f32)))
}

fn card() -> String {
    cuboid(0.063, 0.0003, 0.088)
}

pub fn dropped_stick(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    ground(&mut draft, 200.0);
    let stick = draft.body(
        &cuboid(0.01, 1.0, 0.01),
        Vec3::Y * 1.5,
        "rotation: Degrees(20, 30, 60)",
    );
    Ok(100.0 * (most(trial.run(&draft, 3, OFTEN)?.heights(stick)) - 1.5))
}

/// Pencils, arrows, spears and battens at 10 m/s. Their fall and their spin cannot bring them to 15 m/s.
pub fn thrown_rods(trial: &Trial) -> Measured {
    let (mut draft, mut dice) = (Draft::may_sleep(), Dice::new(5));
    ground(&mut draft, 400.0);
    let shapes = [
        cuboid(0.007, 0.18, 0.007),
        capsule(0.004, 0.75),
        cylinder(0.015, 2.0),
        cuboid(0.02, 2.4, 0.04),
    ];
    for rod in 0..160 {
        let (turn, spin) = (
            round_turn(&mut dice),
            spinning(dice.vector(Vec3::splat(3.0))),
        );
        let more =
            format!("{turn}, {spin}, linear_velocity: (10, 0, 0), layers: [1], collides_with: [0]");
        draft.body(
            &shapes[rod / 40],
            4.0 * cell(rod, 13) + vec3(-35.0, 2.0, -25.0),
            &more,
        );
    }
    let run = trial.run(&draft, 2, OFTEN)?;
    Ok(count(&draft.movers, |rod| top_speed(&run, &[rod]) > 15.0))
}

/// Cards, rulers and blades.
pub fn thin_things_land_200_m_out(trial: &Trial) -> Measured {
    let (mut draft, mut dice) = (Draft::may_sleep(), Dice::new(5));
    ground(&mut draft, 500.0);
    let shapes = [card(), cuboid(0.03, 0.3, 0.002), cuboid(0.05, 1.0, 0.005)];
    for thing in 0..120 {
        let place = 2.0 * cell(thing, 11) + vec3(190.0, 1.15, -10.0);
        draft.body(&shapes[thing / 40], place, &round_turn(&mut dice));
    }
    let run = trial.run(&draft, 4, trial.rate())?;
    Ok(count(&draft.movers, |thing| {
        run.last()[thing].speed() > 1.0
    }))
}

pub fn coins_and_cards_on_a_mesh(trial: &Trial) -> Measured {
    let (mut draft, mut dice) = (Draft::may_sleep(), Dice::new(5));
    draft.fixed(&flat_mesh(1, 100.0), Vec3::ZERO);
    let shapes = [card(), cylinder(0.012, 0.002)];
    for thing in 0..200 {
        let place = 0.53 * cell(thing, 15) + vec3(-4.0, 1.5, -4.0);
        draft.body(&shapes[thing % 2], place, &round_turn(&mut dice));
    }
    let run = trial.run(&draft, 2, trial.rate())?;
    Ok(count(&draft.movers, |thing| {
        run.last()[thing].position.y < -0.01
    }))
}

/// Adds equal bodies on each other, exactly centred, and gives the top one.
fn stack(
    draft: &mut Draft,
    shape: &str,
    levels: u32,
    pitch: f32,
    bottom: f32,
    more: &str,
) -> usize {
    for level in 0..levels {
        draft.body(
            shape,
            Vec3::Y * (bottom + pitch * (level as f32 + 0.5)),
            more,
        );
    }
    draft.shapes.len() - 1
}

pub fn stack_of_chips(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    ground(&mut draft, 10.0);
    stack(&mut draft, &cylinder(0.02, 0.0033), 10, 0.0033, 0.0, "");
    let run = trial.run(&draft, 3, trial.rate())?;
    let moved = |&chip: &usize| {
        run.first()[chip]
            .position
            .distance(run.last()[chip].position)
    };
    Ok(1e3 * most(draft.movers.iter().map(moved)))
}

/// It has two seconds to settle.
pub fn awake_stack_stays_put(trial: &Trial) -> Measured {
    let mut draft = Draft::sleepless();
    ground(&mut draft, 200.0);
    let top = stack(&mut draft, &cuboid(0.5, 0.5, 0.5), 4, 0.5, 0.0, "");
    let run = trial.run(&draft, 62, 2 * trial.rate())?;
    Ok(1e3
        * run.frames[1][top]
            .position
            .distance(run.last()[top].position))
}

/// Five crates land together at 15 m/s, without restitution.
pub fn stack_lands_dead(trial: &Trial) -> Measured {
    let mut draft = Draft::may_sleep();
    ground(&mut draft, 200.0);
    let top = stack(
        &mut draft,
        &cuboid(0.5, 0.5, 0.5),
        5,
        0.5,
        0.75,
        "linear_velocity: (0, -15, 0)",
    );
    let run = trial.run(&draft, 2, OFTEN)?;
    // Eight frames are a quarter of a second, and it lands in a fifth of that.
    Ok(100.0 * (most(run.heights(top).skip(8)) - 2.25))
}

pub fn shard_comes_to_rest(trial: &Trial) -> Measured {
    const CORNERS: [Vec3; 8] = [
        vec3(0.16, 0.06, -0.08),
        vec3(-0.24, 0.05, -0.38),
        vec3(-0.04, -0.01, 0.06),
        vec3(0.28, 0.0, 0.43),
        vec3(0.5, -0.03, 0.45),
        vec3(0.1, 0.03, -0.27),
        vec3(0.46, 0.05, -0.32),
        vec3(0.3, -0.02, 0.28),
    ];

    let mut draft = Draft::may_sleep();
    ground(&mut draft, 200.0);
    let shard = draft.body(&hull(CORNERS.into_iter()), Vec3::Y * 0.2, "");
    let end = trial.run(&draft, 15, 15 * trial.rate())?.last()[shard];
    expect(end.sleeping, "it to sleep")?;
    Ok(1e3 * least(CORNERS.map(|corner| (end.pose() * corner).y)).abs())
}

pub fn wheel_on_a_flat_mesh(trial: &Trial) -> Measured {
    const SPEED: f32 = 30.0;
    const RADIUS: f32 = 0.35;

    let (mut draft, start) = (Draft::may_sleep(), vec3(-90.0, RADIUS, 0.3));
    draft.fixed(&flat_mesh(100, 2.0), Vec3::ZERO);
    let (velocity, spin) = (
        moving(Vec3::X * SPEED),
        spinning(Vec3::NEG_Z * SPEED / RADIUS),
    );
    let more = format!("rotation: Degrees(90, 0, 0), mass: 20, {velocity}, {spin}");
    let wheel = draft.body(&cylinder(RADIUS, 0.25), start, &more);
    let run = trial.run(&draft, 3, OFTEN)?;
    let rolled = run.last()[wheel].position.x - start.x;
    expect(percent_off(rolled, 3.0 * SPEED) < 1.0, "it to roll on")?;
    Ok(100.0 * most(run.path(wheel).map(|place| place.yz().distance(start.yz()))))
}

/// A metre in radius, with walls of 4 cm, at 12 rad/s.
pub fn spinning_drum(trial: &Trial) -> Measured {
    let staves = (0..12).map(|stave| {
        let degrees = -30.0 * stave as f32;
        let place = Quat::from_rotation_z(degrees.to_radians()) * Vec3::Y;
        (cuboid(0.58, 0.04, 1.0), place, turned(Vec3::Z * degrees))
    });
    let lids = [-0.5, 0.5].map(|z| (cuboid(2.2, 2.2, 0.04), Vec3::Z * z, String::new()));
    let mut draft = Draft::may_sleep();
    let driven = "kind: Kinematic, angular_velocity: (0, 0, 12)";
    draft.any_body(&compound(staves.chain(lids)), Vec3::ZERO, driven);
    let shapes = [sphere(0.04), cuboid(0.08, 0.08, 0.08), capsule(0.02, 0.1)];
    for thing in 0..9 {
        draft.body(
            &shapes[thing % 3],
            0.2 * cell(thing, 3) - vec3(0.2, 0.5, 0.2),
            "",
        );
    }
    let run = trial.run(&draft, 5, trial.rate())?;
    Ok(count(&draft.movers, |thing| {
        run.last()[thing].position.length() > 1.3
    }))
}

pub fn slow_billiards(trial: &Trial) -> Measured {
    const SPEED: f32 = 0.45;

    let (mut draft, ivory) = (
        Draft::may_sleep().weightless(),
        "restitution: 1, friction: 0",
    );
    draft.body(
        &sphere(0.028),
        Vec3::ZERO,
        &format!("{ivory}, {}", moving(Vec3::X * SPEED)),
    );
    let struck = draft.body(&sphere(0.028), Vec3::X * 0.1, ivory);
    Ok(percent_off(
        trial.run(&draft, 1, trial.rate())?.last()[struck]
            .velocity
            .x,
        SPEED,
    ))
}
