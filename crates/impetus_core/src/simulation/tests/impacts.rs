//! Bounces, and bodies too fast for a step.

use super::*;
use crate::common::Dice;

fn apexes(mut rig: Rig, shape: Thing, restitution: f32, seconds: f32) -> Vec<f32> {
    rig.add(floor().bouncy(restitution));
    let dropped = rig.add(shape.at(0.0, 2.5, 0.0).bouncy(restitution));
    let heights = rig.watch(seconds, |rig| rig.position(dropped).y - 0.5);
    heights
        .windows(3)
        .filter(|y| y[0] < y[1] && y[1] >= y[2] && y[1] > 0.05)
        .map(|y| y[1])
        .collect()
}

#[test]
fn a_bounce_reaches_the_square_of_the_restitution_whatever_the_settings() {
    for restitution in [0.3, 0.5, 0.8, 0.95] {
        for (substeps, ccd) in [(1, true), (4, true), (12, true), (4, false)] {
            for shape in [ball(0.5), cube()] {
                let rig =
                    Rig::new().with(|settings| (settings.substeps, settings.ccd) = (substeps, ccd));
                assert_close(
                    apexes(rig, shape, restitution, 1.5)[0],
                    2.0 * restitution * restitution,
                    0.03,
                );
            }
        }
    }
}

#[test]
fn an_elastic_ball_keeps_its_height_for_a_hundred_bounces() {
    let heights = apexes(Rig::new(), ball(0.5), 1.0, 130.0);
    assert!(heights.len() >= 100);
    heights
        .into_iter()
        .for_each(|height| assert_close(height, 2.0, 0.005));
}

#[test]
fn bullets_that_meet_head_on_stop_or_swap_their_speeds() {
    for restitution in [0.0, 1.0] {
        let mut rig = Rig::weightless();
        let [left, right] = [-1.0, 1.0].map(|side| {
            rig.add(
                ball(0.05)
                    .at(5.0 * side, 0.0, 0.0)
                    .moving(Vec3::X * -200.0 * side)
                    .bouncy(restitution),
            )
        });
        rig.run(2.0 * STEP);
        let met = 4.95 / 200.0;
        assert_close(
            STEP + rig.simulation.scratch.ccd.impacts()[0].time,
            met,
            1e-5,
        );
        assert_close(rig[right].linear_velocity.x, 200.0 * restitution, 0.01);
        assert_close(
            rig.position(left).x,
            -0.05 - 200.0 * restitution * (2.0 * STEP - met),
            0.002,
        );
    }
}

#[test]
fn a_ricochet_loses_no_time_at_its_impacts() {
    let mut rig = Rig::weightless();
    for x in [-0.6, 0.6] {
        rig.add(block(0.1, 4.0, 4.0).at(x, 0.0, 0.0).fixed().bouncy(1.0));
    }
    let shot = rig.add(ball(0.05).moving(Vec3::X * 211.0).bouncy(1.0));
    for (step, x) in rig
        .watch(0.1, |rig| rig.position(shot).x)
        .into_iter()
        .enumerate()
    {
        let flown = 211.0 * STEP * (step + 1) as f32;
        assert_close(x, ((flown - 0.5).rem_euclid(2.0) - 1.0).abs() - 0.5, 0.01);
    }
}

#[test]
fn a_body_that_runs_out_of_impacts_stays_between_its_walls() {
    let mut rig = Rig::weightless();
    for x in [-0.07, 0.07] {
        rig.add(block(0.02, 4.0, 4.0).at(x, 0.0, 0.0).fixed().bouncy(1.0));
    }
    let shot = rig.add(ball(0.05).moving(Vec3::X * 900.0).bouncy(1.0));
    assert!(rig.most(1.0, |rig| rig.position(shot).x.abs()) < 0.011);
    assert_close(rig[shot].linear_velocity.length(), 900.0, 1.0);
}

#[test]
fn a_cradle_hands_its_speed_to_the_last_ball() {
    for gap in [0.0, 0.001, 0.03] {
        let mut rig = Rig::weightless();
        let mut row = vec![
            rig.add(
                ball(0.5)
                    .at(-2.0, 0.0, 0.0)
                    .moving(Vec3::X * 3.0)
                    .bouncy(1.0),
            ),
        ];
        row.extend(
            (0..5).map(|i| rig.add(ball(0.5).at(i as f32 * (1.0 + gap), 0.0, 0.0).bouncy(1.0))),
        );
        rig.run(1.0);
        for (id, speed) in row.into_iter().zip([0.0, 0.0, 0.0, 0.0, 0.0, 3.0]) {
            assert_close(rig[id].linear_velocity.x, speed, 0.01);
        }
    }
}

#[test]
fn no_shape_passes_a_thin_wall_of_any_kind() {
    let wall = block(0.02, 400.0, 400.0);
    for (seed, wall) in [
        wall.clone().fixed(),
        wall.clone().kinematic().moving(Vec3::NEG_X * 5.0),
        wall,
    ]
    .into_iter()
    .enumerate()
    {
        let (mut rig, mut dice) = (Rig::weightless(), Dice(seed as u64));
        let wall = rig.add(wall);
        let shots: Vec<_> = (0..180)
            .map(|i| {
                let shot = shapes([0.03, 0.1, 0.3][i / 6 % 3])[i % 6].clone().at(
                    -dice.between(3.0, 9.0),
                    (i / 12) as f32 * 2.0 - 15.0,
                    (i % 12) as f32 * 2.0 - 12.0,
                );
                rig.add(
                    shot.turned(dice.vector(3.0))
                        .spinning(dice.vector(20.0))
                        .moving(Vec3::X * dice.between(20.0, 400.0)),
                )
            })
            .collect();
        let beyond = rig.most(0.5, |rig| {
            shots
                .iter()
                .map(|&shot| rig[wall].frame.to_local_point(rig[shot].frame.position).x)
                .fold(f32::MIN, f32::max)
        });
        assert!(
            (-0.05..0.0).contains(&beyond),
            "the foremost shot came to {beyond}"
        );
    }
}

#[test]
fn without_ccd_a_bullet_does_pass() {
    let mut rig = Rig::weightless().with(|settings| settings.ccd = false);
    rig.add(block(0.02, 4.0, 4.0).fixed());
    let shot = rig.add(ball(0.05).at(-1.0, 0.0, 0.0).moving(Vec3::X * 100.0));
    rig.run(0.1);
    assert_close(rig.position(shot).x, 9.0, 1e-3);
}

#[test]
fn what_the_solver_sets_flying_does_not_pass_a_wall() {
    let mut rig = Rig::new();
    rig.add(floor());
    rig.add(block(0.02, 40.0, 40.0).at(1.0, 0.0, 0.0).fixed());
    let puck = rig.add(block(0.2, 0.2, 0.2).at(0.0, 0.1, 0.0));
    rig.run(0.2);
    rig.add(
        ball(0.09)
            .at(-0.5, 0.1, 0.0)
            .moving(Vec3::X * 300.0)
            .weighing(0.05),
    );
    assert!((0.85..1.0).contains(&rig.most(0.5, |rig| rig.position(puck).x)));
}

#[test]
fn a_paddle_that_turns_a_radian_a_step_strikes_its_ball() {
    let mut rig = Rig::weightless();
    rig.add(
        block(2.0, 0.05, 0.05)
            .kinematic()
            .spinning(Vec3::Y * 60.0)
            .rough(0.0),
    );
    let struck = rig.add(ball(0.03).placed(heading(-30.0) * 0.8).rough(0.0));
    rig.run(0.1);
    assert!(rig[struck].linear_velocity.length() > 0.95 * 48.0);
}

#[test]
fn a_near_miss_is_not_deflected_wherever_the_steps_fall() {
    for (radius, clearance) in [(0.1, 0.05), (0.1, 0.005), (0.01, 0.001), (2.0, 0.005)] {
        for offset in 0..50 {
            let mut rig = Rig::weightless();
            rig.add(cube().fixed());
            let shot = rig.add(
                ball(radius)
                    .at(-5.0 - offset as f32 / 30.0, 0.5 + radius + clearance, 0.0)
                    .moving(Vec3::X * 100.0),
            );
            rig.run(0.15);
            assert_eq!(rig[shot].linear_velocity, Vec3::X * 100.0);
        }
    }
}

#[test]
fn impacts_keep_momentum_and_add_no_energy() {
    let mut dice = Dice(7);
    for round in 0..150 {
        let (mut rig, restitution) = (Rig::weightless(), dice.between(0.2, 1.0));
        let pair = [(-1.0, round % 6), (1.0, round / 6 % 6)].map(|(side, shape)| {
            let body = shapes(0.3)[shape]
                .clone()
                .placed(Vec3::X * side + dice.vector(0.1))
                .turned(dice.vector(3.0));
            rig.add(
                body.moving(Vec3::X * -side * dice.between(2.0, 60.0))
                    .weighing(dice.between(1.0, 5.0))
                    .bouncy(restitution),
            )
        });
        let totals = |rig: &Rig| {
            let momentum = pair.map(|id| rig[id].linear_velocity * rig[id].mass);
            (
                momentum[0] + momentum[1],
                rig.kinetic_energy(pair[0]) + rig.kinetic_energy(pair[1]),
                momentum[0],
            )
        };
        let before = totals(&rig);
        rig.run(0.6);
        let after = totals(&rig);
        assert_near(after.0, before.0, 1e-3);
        assert!(
            after.1 <= before.1 * 1.001,
            "round {round}: {} J became {} J",
            before.1,
            after.1
        );
        assert!(after.2.x < before.2.x, "round {round}: they did not meet");
    }
}

#[test]
fn a_falling_body_does_not_sink_into_the_floor() {
    for (i, shape) in shapes(0.5).into_iter().enumerate() {
        let mut rig = Rig::new();
        rig.add(floor());
        rig.add(
            shape
                .at(0.0, 3.0 + 2.0 * i as f32, 0.0)
                .turned(Vec3::new(0.3, 0.1, 0.5)),
        );
        let depth = rig.most(3.0, |rig| {
            rig.state()
                .deepest_contact()
                .map_or(0.0, |(_, depth)| depth)
        });
        assert!(depth < 0.021, "shape {i} sank {depth} m");
    }
}

#[test]
fn balls_that_nothing_presses_together_bounce_however_slowly_they_meet() {
    for (speed, is_on_a_table) in [(0.45, false), (0.02, false), (0.3, true), (0.02, true)] {
        let mut rig = if is_on_a_table {
            Rig::new()
        } else {
            Rig::weightless()
        };
        rig.add(
            floor()
                .rough(0.0)
                .at(0.0, if is_on_a_table { -0.528 } else { -1.0 }, 0.0),
        );
        let billiard = ball(0.028).bouncy(1.0).rough(0.0);
        let cue = rig.add(billiard.clone().moving(Vec3::X * speed));
        let struck = rig.add(billiard.at(0.056 + 0.5 * speed, 0.0, 0.0));
        rig.run(1.0);
        assert_close(rig[struck].linear_velocity.x, speed, 0.01 * speed);
        assert_close(rig[cue].linear_velocity.x, 0.0, 0.01 * speed);
    }
}

#[test]
fn bouncy_balls_come_to_rest_on_each_other() {
    let mut rig = Rig::sleepy();
    rig.add(floor().bouncy(0.8));
    let balls = [0.3, 0.9, 1.5].map(|y| rig.add(ball(0.2).at(0.0, y, 0.0).bouncy(0.8)));
    rig.run(12.0);
    assert!(balls.iter().all(|&id| rig.state().is_asleep(id)));
}

#[test]
fn a_body_that_runs_out_of_impacts_still_falls_between_its_walls() {
    let mut rig = Rig::new();
    for x in [-0.07, 0.07] {
        rig.add(
            block(0.02, 40.0, 4.0)
                .at(x, 0.0, 0.0)
                .fixed()
                .bouncy(1.0)
                .rough(0.0),
        );
    }
    let shot = rig.add(ball(0.05).moving(Vec3::X * 900.0).bouncy(1.0).rough(0.0));
    rig.run(1.0);
    assert_close(rig.position(shot).y, -0.5 * G, 0.05);
    assert_close(rig[shot].linear_velocity.y, -G, 0.05);
}

#[test]
fn a_truck_is_not_held_up_by_a_hail_of_bullets() {
    let (mut rig, mut dice) = (Rig::weightless(), Dice(3));
    let truck = rig.add(block(2.0, 4.0, 4.0).weighing(1e4).moving(Vec3::X * 20.0));
    for i in 0..100 {
        let place = Vec3::new(
            dice.between(2.0, 5.0),
            (i / 10) as f32 * 0.3 - 1.35,
            (i % 10) as f32 * 0.3 - 1.35,
        );
        rig.add(
            ball(0.01)
                .placed(place)
                .moving(Vec3::NEG_X * 300.0)
                .weighing(0.01),
        );
    }
    rig.run(3.0 * STEP);
    assert_close(
        rig[truck].linear_velocity.x,
        (2e5 - 300.0) / 10_001.0,
        0.002,
    );
    assert_close(rig.position(truck).x, 1.0, 0.005);
}
