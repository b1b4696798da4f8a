use super::distance::nearest;
use super::*;
use crate::geometry::{Sweep, time_of_impact};

pub const STEP: f32 = 1.0 / 60.0;
const TOLERANCE: f32 = 1e-3;

pub fn moving(start: Pose, velocity: Vec3, angular_velocity: Vec3) -> Sweep {
    Sweep {
        start,
        local: Pose::IDENTITY,
        velocity,
        acceleration: Vec3::ZERO,
        angular_velocity,
    }
}

pub fn still(start: Pose) -> Sweep {
    moving(start, Vec3::ZERO, Vec3::ZERO)
}

/// Checks the answer against the distance at many times. Running out of iterations fails it.
#[track_caller]
pub fn checked(a: &Convex, sweep_a: Sweep, b: &Convex, sweep_b: Sweep, target: f32) -> Option<f32> {
    let found = time_of_impact(a, &sweep_a, b, &sweep_b, STEP, target, TOLERANCE);
    let distance =
        |time| nearest(a, b, sweep_a.pose_at(time).to_local(sweep_b.pose_at(time))).separation;
    let story = || format!("{found:?} {target} {a:?} {sweep_a:?} {b:?} {sweep_b:?}");
    if let Some(time) = found {
        assert!(
            distance(time) <= target + 1.1 * TOLERANCE,
            "early at {}: {}",
            distance(time),
            story()
        );
    }
    if found != Some(0.0) {
        let end = found.unwrap_or(STEP);
        assert!(
            (0..=40).all(|i| distance(end * i as f32 / 40.0) >= target - 0.1 * TOLERANCE),
            "late: {}",
            story()
        );
    }
    found
}

#[test]
fn tumbling_shapes_stop_at_the_target_and_never_pass_it() {
    let (mut random, mut hits) = (Dice(23), 0);
    for case in 0..2000 {
        let (a, b) = (random.shape(1.0), random.shape(0.5));
        let mut sweep = |position: Vec3| {
            let spin = [0.0, 3.0, 60.0][random.below(3)];
            Sweep {
                start: Pose::new(position, random.rotation()),
                local: if case % 3 == 0 {
                    random.pose(0.5)
                } else {
                    Pose::IDENTITY
                },
                velocity: random.vector(40.0) - position * 60.0,
                acceleration: random.vector(if case % 5 == 0 { 3000.0 } else { 10.0 }),
                angular_velocity: random.vector(spin),
            }
        };
        let found = checked(
            &a,
            sweep(Vec3::ZERO),
            &b,
            sweep(Vec3::new(2.0, 0.5, 0.0)),
            [0.0, 0.01, -0.01][case % 7 % 3],
        );
        hits += usize::from(found.is_some_and(|time| time > 0.0));
    }
    assert!(hits > 1000, "{hits}");
}

#[test]
fn bullets_meet_on_time_even_ten_kilometres_out() {
    let ball = Convex::Sphere { radius: 0.05 };
    for x in [0.0, 10_000.0] {
        let [a, b] = [-1.0, 1.0].map(|side| {
            moving(
                at(x + 5.0 * side, x, x),
                Vec3::X * -200.0 * side,
                Vec3::ZERO,
            )
        });
        assert_near(
            time_of_impact(&ball, &a, &ball, &b, 0.1, 0.0, 1e-4).unwrap(),
            0.02475,
            3e-7,
        );
    }
}

#[test]
fn a_thrown_ball_lands_when_its_parabola_does() {
    let (ball, ground) = (
        Convex::Sphere { radius: 0.5 },
        Convex::Cuboid {
            half_size: Vec3::new(600.0, 0.5, 600.0),
        },
    );
    let throw = Sweep {
        acceleration: Vec3::Y * -10.0,
        ..moving(at(0.0, 4.0, 0.0), Vec3::new(7.0, 2.0, 0.0), Vec3::X * 500.0)
    };
    // 3 + 2 t - 5 t² = 0
    assert_near(
        time_of_impact(
            &ball,
            &throw,
            &ground,
            &still(Pose::IDENTITY),
            2.0,
            0.0,
            1e-4,
        )
        .unwrap(),
        1.0,
        2e-5,
    );
}

#[test]
fn a_thin_blade_strikes_a_ball_in_its_path() {
    let (blade, ball) = (
        Convex::Cuboid {
            half_size: Vec3::new(0.5, 0.025, 0.025),
        },
        Convex::Sphere { radius: 0.03 },
    );
    let swing = Sweep {
        local: at(0.5, 0.0, 0.0),
        ..moving(Pose::IDENTITY, Vec3::ZERO, Vec3::Y * -60.0)
    };
    let ahead = on_circle(TAU / 12.0) * 0.8;
    let time = checked(
        &blade,
        swing,
        &ball,
        still(Pose::new(ahead, Rot::IDENTITY)),
        0.0,
    )
    .unwrap();
    assert_near(
        time * 60.0,
        TAU / 12.0 - libm::asinf(0.055 / 0.8),
        TOLERANCE / 0.8,
    );
    assert_eq!(
        checked(
            &blade,
            swing,
            &ball,
            still(Pose::new(ahead.with_y(0.057), Rot::IDENTITY)),
            0.0
        ),
        None
    );
}

#[test]
fn what_glides_or_spins_just_clear_of_a_surface_never_hits_it() {
    let ground = Convex::Cuboid {
        half_size: Vec3::new(200.0, 0.01, 200.0),
    };
    let wheel = Convex::Cylinder {
        radius: 0.5,
        half_height: 0.1,
    };
    let on_edge = Pose::new(Vec3::Y * 0.512, Rot::from_scaled_axis(Vec3::X * TAU / 4.0));
    for (shape, start, spin) in [
        (&CUBE, at(0.0, 0.512, 0.0), Vec3::ZERO),
        (&CUBE, at(0.0, 0.512, 0.0), Vec3::Y * 500.0),
        (&CUBE, at(0.0, 0.88, 0.0), Vec3::splat(2000.0)),
        (&wheel, on_edge, Vec3::Z * -600.0),
    ] {
        assert_eq!(
            checked(
                shape,
                moving(start, Vec3::X * 300.0, spin),
                &ground,
                still(Pose::IDENTITY),
                0.0
            ),
            None
        );
    }
}

#[test]
fn a_huge_turning_plate_is_judged_by_its_speed_at_the_body() {
    let (mut random, plate) = (
        Dice(24),
        Convex::Cuboid {
            half_size: Vec3::new(200.0, 0.01, 200.0),
        },
    );
    let mut hits = 0;
    for _ in 0..300 {
        let body = random.shape(0.03);
        let start = Pose::new(random.vector(3.0).with_y(0.06), random.rotation());
        let sweep = moving(start, random.vector(3.0), random.vector(20.0));
        hits += usize::from(
            checked(
                &plate,
                moving(Pose::IDENTITY, Vec3::ZERO, random.vector(1.0)),
                &body,
                sweep,
                0.0,
            )
            .is_some(),
        );
    }
    assert!((30..270).contains(&hits), "{hits}");
}

#[test]
fn grazing_passes_are_told_from_hits() {
    let post = Convex::Cylinder {
        radius: 0.5,
        half_height: 2.0,
    };
    for shape in [
        CUBE,
        Convex::Sphere { radius: 0.5 },
        Convex::Cylinder {
            radius: 0.5,
            half_height: 0.5,
        },
    ] {
        let pass = |gap: f32| moving(at(-5.0, 0.0, 1.0 + gap), Vec3::X * 600.0, Vec3::ZERO);
        assert_eq!(
            checked(&post, still(Pose::IDENTITY), &shape, pass(0.0015), 0.0),
            None
        );
        assert!(checked(&post, still(Pose::IDENTITY), &shape, pass(-0.0005), 0.0).is_some());
    }
}
